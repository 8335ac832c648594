//! The curves against time. Each kind of channel has a lane with a scale of its own.

use std::ops::Range;

use egui::{Align2, Pos2, Rect, Sense, Ui, UiBuilder, pos2, vec2};
use egui_plot::{Line, LineStyle, MarkerShape, PlotBounds, PlotUi, Points};

use super::axis::{Ticks, TimeAxis};
use super::tracks::{Kind, Track};
use crate::inspect::Curve;
use crate::ops::clips::KeyAddress;
use crate::ui::theme;

/// How near, in points, the pointer must be to a key or a curve.
pub const REACH: f32 = 7.0;
/// Closer than this, in points, key markers would only thicken the line.
const KEY_SPACING: f32 = 6.0;
const LABEL_SPACING: f32 = 20.0;
/// The room above the curves, in points. It holds the lane's title.
const HEADROOM: f32 = 16.0;
const FOOTROOM: f32 = 6.0;
const GAP: f32 = 4.0;
/// A lane spans at least this many times its unit's noise, so that a faint tremor does not fill it.
const LEAST_SPAN: f64 = 50.0;
/// The same limit for curves that are stretched to run from 0 to 1.
const LEAST_STRETCHED_SPAN: f64 = 0.1;
/// The same limit as a share of the values themselves, so that rounding does not fill a lane.
const LEAST_RELATIVE_SPAN: f64 = 1e-4;
/// Each side of a tangent is this share of the time in view.
const TANGENT_SHARE: f64 = 0.025;
/// Most of what goes wrong in a clip is in its rotations, so their lane is this much higher.
const ROTATION_LANE_SHARE: f32 = 1.5;

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Every curve is stretched to the full height.
    pub fills_lane: bool,
    pub tangents: bool,
}

/// A track as it is drawn.
struct Trace<'a> {
    track: &'a Track,
    /// A track's value times `scale`, plus `shift`, is its value in the lane.
    scale: f64,
    shift: f64,
    line: Vec<[f64; 2]>,
    ghost_line: Vec<[f64; 2]>,
    /// The keys in view, or none if they are too dense to mark.
    keys: Range<usize>,
}

impl<'a> Trace<'a> {
    fn new(track: &'a Track, axis: &TimeAxis, style: Style) -> Self {
        let keys = &track.curve.keys;
        let in_view = keys.partition_point(|key| key[0] < axis.from_secs)
            ..keys.partition_point(|key| key[0] <= axis.to_secs);
        let keys = if in_view.len() as f32 * KEY_SPACING < axis.x_range.span() {
            in_view
        } else {
            0..0
        };
        let mut trace = Self {
            track,
            scale: 1.0,
            shift: 0.0,
            line: Vec::new(),
            ghost_line: Vec::new(),
            keys,
        };
        if style.fills_lane
            && let Some([low, high]) = track.curve.extent()
        {
            trace.scale = if high - low > track.unit.noise {
                1.0 / (high - low)
            } else {
                0.0
            };
            trace.shift = 0.5 - low.midpoint(high) * trace.scale;
        }
        trace.line = trace.outline(&track.curve, 0.0, axis);
        if let Some(ghost) = &track.ghost {
            trace.ghost_line = trace.outline(&ghost.curve, ghost.lead_secs, axis);
        }
        trace
    }

    /// The line runs from edge to edge, since a channel holds its first and last value for the rest
    /// of the clip.
    fn outline(&self, curve: &Curve, lead_secs: f64, axis: &TimeAxis) -> Vec<[f64; 2]> {
        let from = axis.from_secs + lead_secs;
        let to = axis.to_secs + lead_secs;
        let held = |time: f64| curve.value_at(time).map(|value| [time, value]);
        let inner = curve
            .outline(from, to, axis.x_range.span() as usize / 2)
            .iter()
            .filter(|point| (from..=to).contains(&point[0]));
        let points = held(from).into_iter().chain(inner.copied()).chain(held(to));
        points
            .map(|[time, value]| self.place([time - lead_secs, value]))
            .collect()
    }

    fn place(&self, [time, value]: [f64; 2]) -> [f64; 2] {
        [time, value * self.scale + self.shift]
    }

    fn draw(&self, plot: &mut PlotUi, tangent_secs: Option<f64>) {
        let curve = &self.track.curve;
        let colour = self.track.colour();
        if !self.ghost_line.is_empty() {
            let ghost = Line::new("", self.ghost_line.clone()).color(colour.gamma_multiply(0.65));
            plot.line(ghost.style(LineStyle::dashed_dense()).width(1.2));
        }
        plot.line(Line::new("", self.line.clone()).color(colour).width(1.5));
        let keys: Vec<_> = curve.keys[self.keys.clone()]
            .iter()
            .map(|&key| self.place(key))
            .collect();
        if let Some(reach) = tangent_secs {
            for (&[time, value], slopes) in
                keys.iter().zip(curve.slopes.iter().skip(self.keys.start))
            {
                let arriving = [time - reach, value - slopes[0] * self.scale * reach];
                let leaving = [time + reach, value + slopes[1] * self.scale * reach];
                plot.line(
                    Line::new("", vec![arriving, [time, value], leaving])
                        .color(theme::weak())
                        .width(1.0),
                );
                plot.points(
                    Points::new("", vec![arriving, leaving])
                        .color(theme::text())
                        .radius(1.5),
                );
            }
        }
        plot.points(
            Points::new("", keys)
                .color(colour)
                .shape(MarkerShape::Diamond)
                .radius(2.8),
        );
    }
}

struct Lane<'a> {
    rect: Rect,
    traces: Vec<Trace<'a>>,
    /// The values at the bottom and the top.
    range: [f64; 2],
    ticks: Ticks,
}

impl<'a> Lane<'a> {
    fn held_at(self, range: [f64; 2]) -> Self {
        let ticks = Ticks::within(
            range[0],
            range[1],
            (self.rect.height() / LABEL_SPACING) as usize,
        );
        Self {
            range,
            ticks,
            ..self
        }
    }

    fn new(rect: Rect, traces: Vec<Trace<'a>>, style: Style) -> Self {
        let values = traces
            .iter()
            .flat_map(|trace| trace.line.iter().chain(&trace.ghost_line))
            .map(|point| [point[1]; 2]);
        let [low, high] = values
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or_default();
        let least = if style.fills_lane {
            LEAST_STRETCHED_SPAN
        } else {
            traces[0].track.unit.noise * LEAST_SPAN
        };
        let half_span = (high - low)
            .max(least)
            .max(high.abs() * LEAST_RELATIVE_SPAN)
            / 2.0;
        let middle = low.midpoint(high);
        let low = middle - half_span;
        let high = middle + half_span;
        let ticks = Ticks::around(low, high, (rect.height() / LABEL_SPACING) as usize);
        let [lowest_tick, highest_tick] = ticks.ends();
        let low = low.min(lowest_tick);
        let high = high.max(highest_tick);
        let per_point =
            (high - low) / f64::from((rect.height() - HEADROOM - FOOTROOM).max(FOOTROOM));
        let range = [
            low - per_point * f64::from(FOOTROOM),
            high + per_point * f64::from(HEADROOM),
        ];
        Self {
            rect,
            traces,
            range,
            ticks,
        }
    }

    fn y(&self, value: f64) -> f32 {
        let [low, high] = self.range;
        self.rect.bottom() - ((value - low) / (high - low)) as f32 * self.rect.height()
    }

    fn draw(&self, ui: &mut Ui, axis: &TimeAxis, style: Style) {
        self.draw_grid(ui, axis, style);
        self.draw_traces(ui, axis, style);
    }

    fn draw_grid(&self, ui: &Ui, axis: &TimeAxis, style: Style) {
        let track = self.traces[0].track;
        let painter = ui.painter();
        painter.rect_filled(self.rect, 0.0, theme::well());
        painter.hline(
            self.rect.x_range(),
            self.rect.bottom(),
            (1.0, theme::control_hover()),
        );
        for (x, _) in axis.ticks() {
            painter.vline(x, self.rect.y_range(), (1.0, theme::grid()));
        }
        let suffix = if style.fills_lane {
            ""
        } else {
            track.unit.suffix
        };
        for value in self.ticks.values() {
            let y = self.y(value);
            let label = self.ticks.label(value);
            let colour = if label == "0" {
                theme::control_hover()
            } else {
                theme::grid()
            };
            painter.hline(self.rect.x_range(), y, (1.0, colour));
            painter.text(
                pos2(self.rect.left() - 5.0, y),
                Align2::RIGHT_CENTER,
                label + suffix,
                theme::TINY,
                theme::weak(),
            );
        }
        let title = if style.fills_lane {
            "Each curve from its lowest to its highest"
        } else {
            track.unit.title
        };
        painter.text(
            self.rect.left_top() + vec2(18.0, 0.0),
            Align2::LEFT_TOP,
            title,
            theme::TINY,
            theme::weak(),
        );
    }

    fn draw_traces(&self, ui: &mut Ui, axis: &TimeAxis, style: Style) {
        let track = self.traces[0].track;
        let plot = egui_plot::Plot::new(("lane", track.source.kind))
            .min_size(vec2(0.0, 0.0))
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .sense(Sense::hover());
        let tangent_secs = style
            .tangents
            .then_some((axis.to_secs - axis.from_secs) * TANGENT_SHARE);
        let shown = plot.show(
            &mut ui.new_child(UiBuilder::new().max_rect(self.rect)),
            |plot| {
                plot.set_plot_bounds(PlotBounds::from_min_max(
                    [axis.from_secs, self.range[0]],
                    [axis.to_secs, self.range[1]],
                ));
                for trace in &self.traces {
                    trace.draw(plot, tangent_secs);
                }
            },
        );
        let label = || format!("Lane: {}", track.unit.title);
        shown
            .response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, label()));
    }
}

pub struct Lanes<'a> {
    lanes: Vec<Lane<'a>>,
    axis: &'a TimeAxis,
    style: Style,
}

pub struct PlottedKey<'a> {
    pub track: &'a Track,
    pub key: usize,
    pub at: Pos2,
    /// How much one point of height is, in the track's own unit.
    pub value_per_point: f64,
}

/// A point of a curve that the pointer is on.
pub struct Near<'a> {
    pub track: &'a Track,
    pub time_secs: f64,
    value: f64,
    pub key: Option<usize>,
    pub at: Pos2,
}

impl Near<'_> {
    pub fn describe(&self, axis: &TimeAxis) -> String {
        let key = match self.key {
            Some(key) => {
                format!(
                    "\nClick to select key {key}, or drag it. Shift keeps a drag level or upright."
                )
            }
            None => "\nDouble-click to add a key.".to_owned(),
        };
        format!(
            "{} is {} at {}.{key}",
            self.track.name,
            self.track.format(self.value),
            axis.describe(self.time_secs)
        )
    }
}

impl<'a> Lanes<'a> {
    pub fn new(rect: Rect, axis: &'a TimeAxis, tracks: &[&'a Track], style: Style) -> Self {
        let groups: Vec<&[&Track]> = tracks
            .chunk_by(|a, b| a.source.kind == b.source.kind)
            .collect();
        let share = |group: &[&Track]| {
            if group[0].source.kind == Kind::Rotation {
                ROTATION_LANE_SHARE
            } else {
                1.0
            }
        };
        let height_per_share = rect.height() / groups.iter().map(|group| share(group)).sum::<f32>();
        let mut lanes = Vec::new();
        let mut top = rect.top();
        for group in groups {
            let bottom = top + share(group) * height_per_share;
            let traces = group
                .iter()
                .map(|track| Trace::new(track, axis, style))
                .collect();
            lanes.push(Lane::new(
                rect.with_min_y(top + GAP)
                    .with_max_y(bottom.max(top + GAP + 1.0)),
                traces,
                style,
            ));
            top = bottom;
        }
        Self { lanes, axis, style }
    }

    /// The values at the bottom and the top of each lane.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        self.lanes.iter().map(|lane| lane.range).collect()
    }

    /// Keeps earlier ranges, so that a dragged key stays under the pointer.
    pub fn held_at(mut self, ranges: &[[f64; 2]]) -> Self {
        if ranges.len() == self.lanes.len() {
            self.lanes = self
                .lanes
                .into_iter()
                .zip(ranges)
                .map(|(lane, &range)| lane.held_at(range))
                .collect();
        }
        self
    }

    fn traces(&self) -> impl Iterator<Item = (&Lane<'a>, &Trace<'a>)> {
        self.lanes
            .iter()
            .flat_map(|lane| lane.traces.iter().map(move |trace| (lane, trace)))
    }

    /// Gives `None` if no plotted curve has that key.
    pub fn find(&self, address: &KeyAddress) -> Option<PlottedKey<'a>> {
        self.traces().find_map(|(lane, trace)| {
            let key = trace.track.key_at(address)?;
            let point = trace.track.curve.keys[key];
            let per_point =
                (lane.range[1] - lane.range[0]) / f64::from(lane.rect.height()) / trace.scale;
            let at = pos2(self.axis.x(point[0]), lane.y(trace.place(point)[1]));
            Some(PlottedKey {
                track: trace.track,
                key,
                at,
                value_per_point: if per_point.is_finite() {
                    per_point
                } else {
                    0.0
                },
            })
        })
    }

    pub fn keys_in(&self, area: Rect) -> Vec<KeyAddress> {
        let times = self.axis.time_at(area.left())..=self.axis.time_at(area.right());
        let mut inside = Vec::new();
        for (lane, trace) in self.traces() {
            for &key in &trace.track.curve.keys {
                if times.contains(&key[0]) && area.y_range().contains(lane.y(trace.place(key)[1])) {
                    inside.extend(trace.track.address(key[0]));
                }
            }
        }
        inside
    }

    pub fn draw(&self, ui: &mut Ui) {
        for lane in &self.lanes {
            lane.draw(ui, self.axis, self.style);
        }
    }

    /// Finds a key in reach of the pointer or, failing that, a curve.
    pub fn nearest(&self, pointer: Pos2) -> Option<Near<'a>> {
        let lane = self.lanes.iter().find(|lane| lane.rect.contains(pointer))?;
        let time_secs = self.axis.time_at(pointer.x);
        let mut candidates = Vec::new();
        for trace in &lane.traces {
            let curve = &trace.track.curve;
            let keys = trace.keys.clone().map(|key| (curve.keys[key], Some(key)));
            let on_curve = curve
                .value_at(time_secs)
                .map(|value| ([time_secs, value], None));
            for (point, key) in keys.chain(on_curve) {
                let at = pos2(self.axis.x(point[0]), lane.y(trace.place(point)[1]));
                if at.distance(pointer) <= REACH {
                    candidates.push(Near {
                        track: trace.track,
                        time_secs: point[0],
                        value: point[1],
                        key,
                        at,
                    });
                }
            }
        }
        let rank =
            |near: &Near| near.at.distance(pointer) + if near.key.is_some() { 0.0 } else { REACH };
        candidates
            .into_iter()
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }
}
