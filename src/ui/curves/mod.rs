//! The curve panel: one ruler and one playhead over the selected bones' lanes, or over an overview
//! of the clip.

mod axis;
mod channels;
mod key_bar;
mod key_editing;
mod key_table;
mod lane;
mod overview;
mod planted;
mod ruler;
mod strain_strip;
mod toolbar;
mod tracks;

use axis::TimeAxis;
use egui::{Align, Id, Layout, Rect, Sense, Ui, UiBuilder};
pub use key_bar::{DELETE_TIP, FLATTEN_TIP, SMOOTH_TIP};
use key_editing::KeySelection;
use lane::{Lanes, Style};
use serde::{Deserialize, Serialize};
pub use toolbar::SET_KEY_TIP;
use tracks::{Track, TrackQuery};

use super::context::PanelContext;
use super::theme;
use super::widgets;
use super::widgets::{VirtualList, cut_left, cut_right};
use crate::editor::{Cached, Editor};
use crate::model::Clip;

/// The channels' names lie at the left of the time axis, and then the labels of each lane's axis.
const NAMES_WIDTH: f32 = 214.0;
const LABELS_WIDTH: f32 = 54.0;

/// What is remembered between starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CurveOptions {
    /// Keys are plotted as the file stores them, and not as degrees and metres from the rest pose.
    #[serde(rename = "raw_curves", skip_serializing_if = "std::ops::Not::not")]
    pub raw: bool,
    #[serde(rename = "time_in_seconds", skip_serializing_if = "std::ops::Not::not")]
    pub in_seconds: bool,
}

#[derive(Default)]
pub struct Curves {
    pub is_maximized: bool,
    pub selection: KeySelection,
    shows_morphs: bool,
    shows_path: bool,
    as_table: bool,
    style: Style,
    /// The clip that was zoomed into, and the times in view.
    zoomed: Option<(usize, [f64; 2])>,
    tracks: Cached<TrackQuery, Vec<Track>>,
    channels: channels::ChannelList,
    overview: overview::Overview,
    table: key_table::KeyTable,
}

impl Curves {
    pub fn show(&mut self, ui: &mut Ui, options: CurveOptions, cx: &mut PanelContext) {
        let editor = cx.editor;
        let (_, whole) = ui.allocate_space(ui.available_size());
        let playback = &editor.character.view.playback;
        let Some(clip) = editor.character.scene.rig.clips.get(playback.clip) else {
            return;
        };
        let (ruler_row, below) = whole.split_top_bottom_at_y(whole.top() + ruler::HEIGHT);
        let (mut body, strain_row) =
            below.split_top_bottom_at_y(whole.bottom() - strain_strip::HEIGHT);
        let mut timed = whole;
        cut_left(&mut timed, NAMES_WIDTH + LABELS_WIDTH);
        cut_right(&mut timed, VirtualList::GUTTER);
        let zoomed = self
            .zoomed
            .filter(|(zoomed, _)| *zoomed == playback.clip)
            .map(|(_, times)| times);
        self.selection.follow(clip.id, options.raw);
        let zoomed = self.selection.held_view().map(|view| view.times).or(zoomed);
        let frames = (!options.in_seconds).then(|| editor.character.frames());
        let axis = TimeAxis::new(clip, zoomed, timed.x_range(), frames);

        planted::show(ui, &mut body, &axis, editor);

        let query = TrackQuery::new(editor, options.raw, self.shows_morphs, self.shows_path);
        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        let is_table = self.as_table && !query.is_empty();
        let tracks = self.tracks.get(query.clone(), || query.tracks(editor));
        if query.is_empty() || is_table {
            self.selection.keys.clear();
        }
        let title = if query.is_empty() {
            self.overview.show(&mut body_ui, &axis, cx);
            "Bones that move most come first".to_owned()
        } else {
            self.bone_curves(&mut body_ui, &axis, &tracks, clip, cx);
            query.title(editor)
        };
        ruler::show(ui, ruler_row, &axis, &title, cx);
        let mut under_playhead = if is_table { ruler_row } else { whole };
        if self.selection.keys.is_empty() {
            strain_strip::show(ui, strain_row, &axis, cx);
        } else {
            let row = strain_row.with_min_y(strain_row.bottom() - theme::ROW_HEIGHT);
            let bar = UiBuilder::new()
                .max_rect(row)
                .layout(Layout::left_to_right(Align::Center));
            key_bar::show(
                &mut ui.new_child(bar),
                &mut self.selection,
                &tracks,
                &axis,
                cx,
            );
            under_playhead.max.y = body.bottom();
        }
        ruler::playhead(ui, under_playhead, &axis, playback);

        // The wheel scrolls the rows of the overview and the table, so there it zooms only over the
        // ruler.
        let zoomable = if query.is_empty() || is_table {
            ruler_row
        } else {
            whole
        };
        if let Some(times) = axis.navigated(ui, zoomable.with_min_x(timed.left()), timed) {
            self.zoomed = Some((playback.clip, times));
            ui.ctx().request_repaint();
        }
    }

    fn bone_curves(
        &mut self,
        ui: &mut Ui,
        axis: &TimeAxis,
        tracks: &[Track],
        clip: &Clip,
        cx: &mut PanelContext,
    ) {
        let mut rect = ui.max_rect();
        let names = cut_left(&mut rect, NAMES_WIDTH);
        self.channels.show(
            &mut ui.new_child(UiBuilder::new().max_rect(names)),
            tracks,
            cx.editor.character.view.playback.time_secs,
        );
        let shown: Vec<&Track> = tracks
            .iter()
            .filter(|track| self.channels.is_plotted(track))
            .collect();
        if self.as_table {
            return self.table.show(
                &mut ui.new_child(UiBuilder::new().max_rect(rect)),
                cx.editor,
                &shown,
                cx.outbox,
            );
        }
        let frame = Rect::from_x_y_ranges(axis.x_range, rect.y_range());
        let lanes = Lanes::new(frame, axis, &shown, self.style);
        let lanes = lanes.held_at(self.selection.held_view().map_or(&[], |view| &view.ranges));
        lanes.draw(ui);
        if shown.is_empty() {
            ui.painter()
                .rect_filled(frame, theme::RADIUS, theme::well());
            widgets::advice(ui, frame, &self.why_empty(cx.editor, tracks, clip));
        }
        let response = ui.interact(frame, Id::unique("curve plot"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Curve plot"));
        let near = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .and_then(|pointer| lanes.nearest(pointer));
        self.selection.interact(ui, &response, &lanes, axis, cx);
        if !response.dragged()
            && let Some(near) = near
        {
            ui.painter()
                .circle_stroke(near.at, 4.5, (1.2, theme::strong()));
            response.on_hover_text_at_pointer(near.describe(axis));
        } else {
            response.on_hover_text_at_pointer(
                "Click to move the playhead, or drag a box round keys. The wheel zooms, and a \
                 right drag pans",
            );
        }
    }

    fn why_empty(&self, editor: &Editor, tracks: &[Track], clip: &Clip) -> String {
        let character = &editor.character;
        if tracks.iter().any(|track| !track.is_constant) {
            return "Every channel is hidden. Click one in the list to show it.".to_owned();
        }
        match character
            .view
            .selection
            .bone
            .map(|bone| character.derived.names.of(bone))
        {
            Some(bone) if tracks.is_empty() => {
                format!(
                    "{bone} has no keys in {}. Press Escape to see which bones do.",
                    clip.label()
                )
            }
            Some(bone) => format!(
                "{bone} holds still in {}: none of its channels changes.",
                clip.label()
            ),
            None if self.shows_path => "Click the mesh to plot the path of a vertex.".to_owned(),
            None => format!("No morph changes in {}.", clip.label()),
        }
    }
}
