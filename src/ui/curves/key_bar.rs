//! The numbers and buttons of the selected keys. It takes the place of the strain strip.

use egui::Ui;

use super::axis::TimeAxis;
use super::key_editing::KeySelection;
use super::tracks::Track;
use crate::editor::Command;
use crate::model::{FrameGrid, Interpolation};
use crate::ops::clips::{KeyAddress, KeyChange};
use crate::text::counted;
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::Number;

pub const SMOOTH_TIP: &str = "Move each selected key halfway to the line between its neighbours";
pub const FLATTEN_TIP: &str =
    "Give the selected keys of each curve their mean value, and level tangents";
pub const DELETE_TIP: &str = "Delete the selected keys, with all their components";

pub fn show(
    ui: &mut Ui,
    selection: &mut KeySelection,
    tracks: &[Track],
    axis: &TimeAxis,
    cx: &mut PanelContext,
) {
    let Some(first) = selection.shown().next() else {
        return;
    };
    let Some((track, key)) = tracks
        .iter()
        .find_map(|track| Some((track, track.key_at(&first)?)))
    else {
        return;
    };
    ui.colored_label(
        theme::strong(),
        counted(selection.keys.len(), "key", "keys"),
    );

    time_field(ui, selection, first, axis, cx);
    value_field(ui, selection, first, track, key, cx);
    for (label, tip, change) in [
        ("Smooth", SMOOTH_TIP, KeyChange::Smooth),
        ("Flatten", FLATTEN_TIP, KeyChange::Flatten),
        ("Delete", DELETE_TIP, KeyChange::Delete),
    ] {
        if widgets::button(ui, true, label, tip) {
            send(selection, change, cx);
        }
    }
    interpolation_choice(ui, selection, track, cx);
}

/// Shows the time of the first key. Typing another moves all the selected keys by the difference.
fn time_field(
    ui: &mut Ui,
    selection: &mut KeySelection,
    first: KeyAddress,
    axis: &TimeAxis,
    cx: &mut PanelContext,
) {
    let grid = axis.frames.unwrap_or(FrameGrid::SECONDS);
    let (word, decimals) = if axis.frames.is_some() {
        ("Frame", 1)
    } else {
        ("Time", 3)
    };
    ui.weak(word);
    let time = Number::new(
        "Time of the key",
        grid.frame_at(f64::from(first.time_secs)) as f32,
    )
    .steps(0.0, decimals);
    if let Some(typed) = time.show(ui) {
        let secs =
            selection.room_to_move(grid.time_of(f64::from(typed.value)) as f32 - first.time_secs);
        send(
            selection,
            KeyChange::Move {
                secs,
                property: first.property,
                by: 0.0,
            },
            cx,
        );
        for key in &mut selection.keys {
            key.time_secs += secs;
        }
    }
}

fn value_field(
    ui: &mut Ui,
    selection: &mut KeySelection,
    first: KeyAddress,
    track: &Track,
    key: usize,
    cx: &mut PanelContext,
) {
    ui.weak("Value");
    let value = Number::new("Value of the key", track.curve.keys[key][1] as f32)
        .steps(track.unit.noise as f32 * 10.0, track.unit.decimals)
        .suffix(track.unit.suffix)
        .width(78.0);
    if let Some(change) = value.show(ui) {
        // Keys in another lane are in another unit.
        selection.keys.retain(|key| key.property == first.property);
        if let Some(edit) = selection.edit(KeyChange::SetValue(change.value)) {
            cx.send(if change.dragging {
                Command::Preview(edit)
            } else {
                Command::Edit(edit)
            });
        }
    }
}

fn interpolation_choice(
    ui: &mut Ui,
    selection: &KeySelection,
    track: &Track,
    cx: &mut PanelContext,
) {
    let kinds = [
        (
            Interpolation::Step,
            "Step",
            "Have the whole channel hold each key until the next",
        ),
        (
            Interpolation::Linear,
            "Linear",
            "Have the whole channel go straight from key to key",
        ),
        (
            Interpolation::CubicSpline,
            "Cubic",
            "Have the whole channel curve through its keys, with tangents that you can drag",
        ),
    ];
    let mut kind = kinds
        .iter()
        .map(|&(kind, ..)| kind)
        .find(|kind| kind.name() == track.interpolation)
        .unwrap_or(Interpolation::Linear);
    if widgets::choice(ui, &mut kind, &kinds) {
        send(selection, KeyChange::Interpolate(kind), cx);
    }
}

fn send(selection: &KeySelection, change: KeyChange, cx: &mut PanelContext) {
    if let Some(edit) = selection.edit(change) {
        cx.send(edit);
    }
}
