//! The settings of the edits in the Clip menu.

use egui::Ui;

use crate::editor::EditPreview;
use crate::model::{Clip, ClipId};
use crate::ops::clips::{ClipChange, ClipEdit};
use crate::ui::widgets;
use crate::ui::widgets::Number;

pub const CLOSE_LOOP_TIP: &str = "Make the last pose the first, by spreading the difference over the clip so that \
     neither pose nor speed jumps";
pub const IN_PLACE_TIP: &str = "Take out the steady travel, and keep the sway and the bounce";
pub const SPIKES_TIP: &str = "Replace the keys that jump out of their curve, from their neighbours";
pub const RESCALE_TIP: &str = "Rescale translation keys that are in another unit than the skeleton";
pub const SIMPLIFY_TIP: &str = "Drop keys while no vertex moves by more than a given distance";
pub const START_TIP: &str = "Move the keys so that the first is at time zero";
pub const TRIM_TIP: &str = "Keep what lies between two times, and start it at zero";
pub const SPEED_TIP: &str = "Make the clip faster or slower in the file";

/// `chosen` is the clip that the timeline shows.
pub fn settings(ui: &mut Ui, edit: &mut ClipEdit, proposal: &EditPreview, chosen: Option<ClipId>) {
    let tip = match edit.change {
        ClipChange::CloseLoop => CLOSE_LOOP_TIP,
        ClipChange::InPlace => IN_PLACE_TIP,
        ClipChange::ReplaceSpikes(_) => SPIKES_TIP,
        ClipChange::RescaleKeys => RESCALE_TIP,
        ClipChange::Simplify { .. } => SIMPLIFY_TIP,
        ClipChange::StartAtZero => START_TIP,
        ClipChange::Trim { .. } => TRIM_TIP,
        ClipChange::Speed(_) => SPEED_TIP,
        _ => return,
    };
    widgets::note(ui, format!("{tip}."));
    let rig = &proposal.before.rig;
    let own = edit
        .clips
        .as_ref()
        .and_then(|ids| ids.first().copied())
        .or(chosen);
    let Some(clip) = own
        .and_then(|id| rig.clip_place(id))
        .map(|at| &rig.clips[at])
    else {
        return;
    };
    let is_of_one_moment = matches!(
        edit.change,
        ClipChange::Trim { .. } | ClipChange::ReplaceSpikes(Some(_))
    );
    if rig.clips.len() > 1 && !is_of_one_moment {
        let mut is_of_all = edit.clips.is_none();
        let name = clip.label();
        let scopes = [
            (false, "This clip", &name[..]),
            (true, "All clips", "Make the same edit to every clip"),
        ];
        if widgets::labelled(ui, "Edit", |ui| {
            widgets::choice(ui, &mut is_of_all, &scopes)
        }) {
            edit.clips = (!is_of_all).then(|| vec![clip.id]);
        }
    }
    match &mut edit.change {
        ClipChange::Simplify { metres } => {
            let mut millimetres = *metres * 1000.0;
            let number = Number::new("The furthest that a vertex may move", millimetres)
                .range(0.05..=50.0)
                .steps(0.02, 2)
                .suffix(" mm")
                .width(78.0);
            widgets::labelled(ui, "Within", |ui| {
                widgets::slide(ui, number, &mut millimetres, true)
            });
            if millimetres != *metres * 1000.0 {
                *metres = millimetres / 1000.0;
            }
        }
        ClipChange::Speed(factor) => {
            let number = Number::new("How many times as fast", *factor)
                .range(0.1..=10.0)
                .steps(0.01, 2)
                .suffix("×");
            widgets::labelled(ui, "Speed", |ui| widgets::slide(ui, number, factor, true));
        }
        ClipChange::Trim { from_secs, to_secs } => {
            *from_secs = frame_field(ui, "First frame", clip, from_secs.max(clip.start_secs))
                .unwrap_or(*from_secs);
            *to_secs =
                frame_field(ui, "Last frame", clip, to_secs.unwrap_or(clip.end_secs)).or(*to_secs);
        }
        _ => {}
    }
}

/// Gives the time of the frame that was chosen.
fn frame_field(ui: &mut Ui, label: &str, clip: &Clip, time_secs: f32) -> Option<f32> {
    let frames = clip.frames();
    let frame_at = |time_secs: f32| frames.frame_at(f64::from(time_secs)).round() as f32;
    let mut frame = frame_at(time_secs);
    let number = Number::new(label, frame)
        .range(frame_at(clip.start_secs)..=frame_at(clip.end_secs))
        .steps(0.2, 0);
    widgets::labelled(ui, label, |ui| {
        widgets::slide(ui, number, &mut frame, false)
    });
    (frame.round() != frame_at(time_secs))
        .then(|| clip.clamp(frames.time_of(f64::from(frame.round())) as f32))
}
