//! The curves against time, with the playhead.

use egui::{Align2, PointerButton, Pos2, Stroke, Ui, pos2, vec2};
use egui_plot::{Line, MarkerShape, PlotBounds, PlotPoint, PlotTransform, PlotUi, Points};

use super::tracks::Track;
use crate::editor::{Editor, Outbox, PoseCommand, State};
use crate::pose::{format_numbers, thin};
use crate::scene::Clip;
use crate::ui::theme;

/// How near, in points, the pointer must be to a key or a curve.
const REACH: f32 = 7.0;
/// Closer than this, in points, key markers would only thicken the line.
const KEY_SPACING: f32 = 4.0;
const AXIS_WIDTH: f32 = 40.0;

#[derive(Default)]
pub struct Plot {
    pub normalized: bool,
    pub tangents: bool,
    /// The clip that was zoomed into, and the times in view.
    zoomed: Option<(usize, [f64; 2])>,
}

/// A track as it is drawn.
struct Trace<'a> {
    track: &'a Track,
    scale: f64,
    shift: f64,
    line: Vec<[f64; 2]>,
    /// The keys in view, or none if they are too dense to mark.
    keys: std::ops::Range<usize>,
}

impl<'a> Trace<'a> {
    fn new(track: &'a Track, normalized: bool, [from, to]: [f64; 2], width: f32) -> Self {
        let [low, high] = track.extent;
        let scale = match high - low {
            _ if !normalized => 1.0,
            span if span > 1e-6 * high.abs().max(1.0) => 2.0 / span,
            _ => 0.0,
        };
        let keys = &track.curve.keys;
        let in_view = keys.partition_point(|key| key[0] < from)..keys.partition_point(|key| key[0] <= to);
        let keys = if in_view.len() as f32 * KEY_SPACING < width { in_view } else { 0..0 };
        let mut trace = Self {
            track,
            scale,
            shift: if normalized { -low.midpoint(high) * scale } else { 0.0 },
            line: Vec::new(),
            keys,
        };
        // A channel holds its first and last value for the rest of the clip.
        let held = |time: f64| track.curve.value_at(time).map(|value| [time, value]);
        let inner = thin(&track.curve.line, from, to, width as usize)
            .into_iter()
            .filter(|point| (from..=to).contains(&point[0]));
        trace.line =
            held(from).into_iter().chain(inner).chain(held(to)).map(|point| trace.place(point)).collect();
        trace
    }

    fn place(&self, [time, value]: [f64; 2]) -> [f64; 2] {
        [time, value * self.scale + self.shift]
    }

    fn draw(&self, plot: &mut PlotUi, tangent_secs: Option<f64>) {
        let Track { curve, colour, .. } = self.track;
        plot.line(Line::new("", self.line.clone()).color(*colour).width(1.4));
        let keys: Vec<_> = curve.keys[self.keys.clone()].iter().map(|&key| self.place(key)).collect();
        for (&[time, value], slopes) in keys.iter().zip(curve.slopes.iter().skip(self.keys.start)) {
            let Some(reach) = tangent_secs else { break };
            let ends = [
                [time - reach, value - slopes[0] * self.scale * reach],
                [time + reach, value + slopes[1] * self.scale * reach],
            ];
            plot.line(
                Line::new("", vec![ends[0], [time, value], ends[1]])
                    .color(theme::text().gamma_multiply(0.7))
                    .width(1.0),
            );
            plot.points(Points::new("", ends.to_vec()).color(theme::text()).radius(1.5));
        }
        plot.points(Points::new("", keys).color(*colour).shape(MarkerShape::Diamond).radius(3.0));
    }
}

impl Plot {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        clip: &Clip,
        tracks: &[&Track],
        outbox: &mut Outbox,
    ) {
        let playback = &editor.character.playback;
        let margin = (f64::from(clip.end_secs - clip.start_secs) * 0.01)
            .max(f64::from(clip.end_secs.abs()) * 1e-6)
            .max(1e-3);
        let whole = [f64::from(clip.start_secs) - margin, f64::from(clip.end_secs) + margin];
        let times =
            self.zoomed.filter(|&(zoomed, _)| zoomed == playback.clip).map_or(whole, |(_, times)| times);
        let traces: Vec<Trace> = tracks
            .iter()
            .map(|track| Trace::new(track, self.normalized, times, ui.available_width()))
            .collect();
        let values = traces.iter().flat_map(|trace| &trace.line).map(|point| point[1]);
        let [low, high] = values
            .fold(None, |extent: Option<[f64; 2]>, value| {
                Some(extent.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]))
            })
            .unwrap_or([-1.0, 1.0]);
        let pad = ((high - low) * 0.1).max(high.abs() * 0.01).max(1e-3);
        let (_, strip) = ui.allocate_space(vec2(ui.available_width(), super::strain_strip::HEIGHT));
        let plot = egui_plot::Plot::new("curves")
            .min_size(vec2(0.0, 0.0))
            .y_axis_min_width(AXIS_WIDTH)
            .grid_color(theme::control_hover())
            .grid_spacing(14.0..=160.0);
        let plot = plot
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_drag(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .allow_double_click_reset(false);
        let shown = plot.show_x(false).show_y(false).show_grid([true, !tracks.is_empty()]).show(ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([times[0], low - pad], [times[1], high + pad]));
            traces
                .iter()
                .for_each(|trace| trace.draw(plot, self.tangents.then_some((times[1] - times[0]) * 0.025)));
        });
        let (response, transform) = (shown.response.accessible_name("Curve plot"), shown.transform);
        super::strain_strip::show(ui, strip, &transform, editor, outbox);
        playhead(ui, &transform, playback.time_secs, playback.state() == State::Clip);
        let near = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .and_then(|pointer| nearest(&traces, &transform, pointer));
        if let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| response.clicked() || response.dragged_by(PointerButton::Primary))
        {
            let key = near.as_ref().filter(|near| near.key.is_some() && response.clicked());
            outbox.send(PoseCommand::Seek(
                key.map_or(transform.value_from_position(pointer).x, |near| near.point[0]) as f32,
            ));
        }
        self.zoomed = Some((playback.clip, navigate(ui, &response, &transform, times, whole)));
        if let Some(Near { track, point: [time, value], key, at }) = near.filter(|_| !response.dragged()) {
            ui.painter().circle_stroke(at, 4.5, Stroke::new(1.2, theme::strong()));
            let key = key.map(|key| format!("\nKey {key}: click to go there")).unwrap_or_default();
            response.on_hover_text_at_pointer(format!(
                "{} = {} at {time:.3} s{key}",
                track.name,
                format_numbers(&[value as f32]).trim()
            ));
        } else {
            response.on_hover_text_at_pointer("Drag the playhead. The wheel zooms, and a right drag pans");
        }
    }
}

fn navigate(
    ui: &Ui,
    response: &egui::Response,
    transform: &PlotTransform,
    [from, to]: [f64; 2],
    whole: [f64; 2],
) -> [f64; 2] {
    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return [from, to] };
    let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
    let dragged = if response.dragged_by(PointerButton::Primary) { 0.0 } else { response.drag_delta().x };
    let longest = whole[1] - whole[0];
    let span = ((to - from) * f64::from((-wheel.y * 0.004).exp() / pinch)).clamp(longest * 1e-5, longest);
    let anchor = transform.value_from_position(pointer).x;
    let start = anchor
        - (anchor - from) * span / (to - from)
        - f64::from((dragged + wheel.x) / transform.frame().width()) * span;
    let start = start.min(whole[1] - span).max(whole[0]);
    [start, start + span]
}

fn playhead(ui: &Ui, transform: &PlotTransform, time_secs: f32, is_shown: bool) {
    let (frame, x) = (*transform.frame(), transform.position_from_point_x(f64::from(time_secs)));
    let (painter, colour) =
        (ui.painter_at(frame), if is_shown { theme::accent() } else { theme::weak().gamma_multiply(0.6) });
    painter.vline(x, frame.y_range(), Stroke::new(1.5, colour));
    let grip = Align2::CENTER_TOP.anchor_size(pos2(x, frame.top()), vec2(11.0, 8.0));
    painter.add(egui::Shape::convex_polygon(
        vec![grip.left_top(), grip.right_top(), grip.center_bottom()],
        colour,
        Stroke::NONE,
    ));
}

struct Near<'a> {
    track: &'a Track,
    point: [f64; 2],
    key: Option<usize>,
    at: Pos2,
}

/// A key in reach of the pointer or, failing that, a curve.
fn nearest<'a>(traces: &[Trace<'a>], transform: &PlotTransform, pointer: Pos2) -> Option<Near<'a>> {
    let time = transform.value_from_position(pointer).x;
    let candidates = traces.iter().flat_map(|trace| {
        let curve = &trace.track.curve;
        let points = trace
            .keys
            .clone()
            .map(|key| (curve.keys[key], Some(key)))
            .chain(curve.value_at(time).map(|value| ([time, value], None)));
        points.map(|(point, key)| Near {
            track: trace.track,
            point,
            key,
            at: transform.position_from_point(&PlotPoint::from(trace.place(point))),
        })
    });
    let rank = |near: &Near| near.at.distance(pointer) + if near.key.is_some() { 0.0 } else { REACH };
    candidates.filter(|near| near.at.distance(pointer) <= REACH).min_by(|a, b| rank(a).total_cmp(&rank(b)))
}
