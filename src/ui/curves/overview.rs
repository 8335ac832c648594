//! Shows, while no bone is selected, where each bone has keys and where it moves fastest.

use egui::{Align2, Id, Rect, Ui, pos2, vec2};

use super::axis::TimeAxis;
use crate::editor::{Character, PoseCommand, SelectCommand};
use crate::inspect::BoneActivity;
use crate::model::{Clip, NodeId};
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{VirtualList, cut_left, cut_right};

const ROW_HEIGHT: f32 = 16.0;
/// Slices and keys that lie closer than this many points are merged or left out.
const FINEST: f32 = 5.0;
/// A bone that never turns faster is called still.
const STILL_DEGREES_PER_SEC: f32 = 0.5;

#[derive(Default)]
pub struct Overview {
    list: VirtualList,
}

impl Overview {
    pub fn show(&mut self, ui: &mut Ui, axis: &TimeAxis, cx: &mut PanelContext) {
        let character = &cx.editor.character;
        let frame = Rect::from_x_y_ranges(axis.x_range, ui.max_rect().y_range());
        ui.painter().rect_filled(frame, 0.0, theme::well());
        let Some(activity) = cx.editor.activity() else {
            return;
        };
        let clip = &character.scene.rig.clips[activity.clip];
        if activity.bones.is_empty() {
            widgets::advice(
                ui,
                frame,
                "No bone has keys in this clip. Its morphs are under Options.",
            );
        }
        self.list
            .show(ui, ROW_HEIGHT, activity.bones.len(), |ui, at, rect| {
                let moving = &activity.bones[at];
                take_clicks(ui, rect, axis, moving.bone, cx);
                let colour = widgets::bone_colour(character, Some(moving.bone));
                label(
                    ui,
                    rect.with_max_x(axis.x_range.min),
                    character,
                    moving,
                    colour,
                );

                let strip = Rect::from_x_y_ranges(axis.x_range, rect.y_range());
                let mut mesh = egui::Mesh::default();
                add_speeds(
                    &mut mesh,
                    strip,
                    axis,
                    clip,
                    moving,
                    activity.top_speed,
                    colour,
                );
                add_keys(&mut mesh, strip, axis, clip, moving);
                ui.painter_at(strip).add(mesh);
            });
    }
}

fn take_clicks(ui: &Ui, rect: Rect, axis: &TimeAxis, bone: NodeId, cx: &mut PanelContext) {
    let name = cx.editor.character.derived.names.of(bone);
    let id = Id::unique(("overview", bone));
    let response = widgets::row(ui, rect, id, &format!("Motion of {name}"), None);
    if response.clicked() {
        cx.send(SelectCommand::Bone(Some(bone)));
        if let Some(pointer) = response.interact_pointer_pos()
            && axis.x_range.contains(pointer.x)
        {
            cx.send(PoseCommand::Seek(axis.snapped_time_at(pointer.x) as f32));
        }
    }
    response.on_hover_text_at_pointer(format!(
        "{name}: a taller bar is a faster move, and a dot is a key.\nClick to see its curves."
    ));
}

/// Writes the bone's colour, name and highest speed.
fn label(
    ui: &Ui,
    mut rect: Rect,
    character: &Character,
    moving: &BoneActivity,
    colour: egui::Color32,
) {
    let painter = ui.painter();
    painter.rect_filled(
        cut_left(&mut rect, 15.0).shrink2(vec2(3.0, 3.5)),
        2.0,
        colour,
    );
    let peak = moving.speeds.iter().copied().fold(0.0, f32::max);
    let peak = if peak < STILL_DEGREES_PER_SEC {
        "still".to_owned()
    } else {
        format!("up to {peak:.0}°/s")
    };
    let at = cut_right(&mut rect, 92.0).right_center() - vec2(6.0, 0.0);
    painter.text(at, Align2::RIGHT_CENTER, peak, theme::SMALL, theme::weak());
    widgets::bone_name(
        painter,
        rect,
        character,
        moving.bone,
        theme::SMALL,
        theme::text(),
    );
}

fn add_speeds(
    mesh: &mut egui::Mesh,
    strip: Rect,
    axis: &TimeAxis,
    clip: &Clip,
    moving: &BoneActivity,
    top_speed: f32,
    colour: egui::Color32,
) {
    let left = axis.x(f64::from(clip.start_secs));
    let slice_width = (axis.x(f64::from(clip.end_secs)) - left) / moving.speeds.len() as f32;
    let merged = ((FINEST / slice_width).ceil() as usize).clamp(1, moving.speeds.len().max(1));
    let width = slice_width * merged as f32;
    for (at, speeds) in moving.speeds.chunks(merged).enumerate() {
        let x = left + at as f32 * width;
        // The square root lets a slow sway show beside a sudden jump.
        let height =
            (speeds.iter().copied().fold(0.0, f32::max) / top_speed).sqrt() * (ROW_HEIGHT - 2.0);
        if height >= 0.5 && x < strip.right() && x + width > strip.left() {
            mesh.add_colored_rect(
                Rect::from_x_y_ranges(x..=x + width, strip.bottom() - height..=strip.bottom()),
                colour.gamma_multiply(0.8),
            );
        }
    }
}

fn add_keys(
    mesh: &mut egui::Mesh,
    strip: Rect,
    axis: &TimeAxis,
    clip: &Clip,
    moving: &BoneActivity,
) {
    let own = clip
        .channels
        .iter()
        .filter(|channel| channel.node == moving.bone);
    let Some(times) = own
        .map(|channel| &channel.times_secs)
        .max_by_key(|times| times.len())
    else {
        return;
    };
    let index_at = |time_secs: f64| times.partition_point(|&time| f64::from(time) < time_secs);
    let in_view = &times[index_at(axis.from_secs)..index_at(axis.to_secs)];
    if in_view.len() as f32 * FINEST < strip.width() {
        for &time_secs in in_view {
            let dot = Rect::from_center_size(
                pos2(axis.x(f64::from(time_secs)).round(), strip.bottom() - 2.0),
                vec2(2.0, 2.0),
            );
            mesh.add_colored_rect(dot, theme::text());
        }
    }
}
