//! The pose state, the clip and the transport.

mod clip_menu;

use egui::{Sense, Ui, pos2, vec2};

use super::theme;
use super::widgets;
use super::widgets::{Icon, Number};
use crate::animation::Motion;
use crate::editor::{Editor, Outbox, PoseCommand, State};
use crate::model::Clip;

/// With less room than this, in points, only the frame or only the time is shown.
const NARROW_WIDTH: f32 = 300.0;
/// A playhead at least this far from a whole frame is shown with a decimal.
const FRAME_TOLERANCE: f32 = 0.05;
/// Dragging the time field this many points runs through the whole clip.
const DRAG_POINTS_PER_CLIP: f32 = 400.0;

pub fn show(ui: &mut Ui, editor: &Editor, in_seconds: bool, outbox: &mut Outbox) {
    let rig = &editor.character.scene.rig;
    let playback = &editor.character.view.playback;
    let clip = rig.clips.get(playback.clip);
    let motion = playback.spec.motion;
    ui.horizontal(|ui| {
        state_choice(ui, editor, clip.is_some(), outbox);
        let menu = |ui: &mut Ui| clip_menu::show(ui, &rig.clips, playback.clip);
        if let Some(chosen) = ui.add_enabled_ui(clip.is_some(), menu).inner {
            outbox.send(PoseCommand::ChooseClip(chosen));
        }
        ui.add_enabled_ui(clip.is_some() || motion.is_some(), |ui| {
            transport(ui, editor, outbox);
            if let Some(motion) = motion {
                test_motion(ui, editor, motion, outbox);
            } else if let Some(time_secs) =
                clip.and_then(|clip| time_fields(ui, editor, clip, in_seconds))
            {
                outbox.send(PoseCommand::Seek(time_secs));
            }
        });
        if clip.is_none()
            && motion.is_none()
            && editor.character.view.selection.bone.is_none()
            && !editor.is_opening()
        {
            let advice = "Select a bone and open the Pose tab to bend, twist or sweep it.";
            ui.add(egui::Label::new(egui::RichText::new(advice).color(theme::weak())).truncate());
        }
    });
}

fn state_choice(ui: &mut Ui, editor: &Editor, has_clip: bool, outbox: &mut Outbox) {
    let relation = if editor.character.derived.bind.differs_from_rest {
        "differs from"
    } else {
        "is the same as"
    };
    let bind_tip = format!(
        "The pose that the bind matrices describe. In this file it {relation} the rest pose"
    );
    let rest_tip = "The nodes' own transforms, which an engine shows when nothing plays";
    let states = [
        (State::Bind, "Bind", &bind_tip[..]),
        (State::Rest, "Rest", rest_tip),
        (State::Clip, "Clip", "The chosen clip, at the current time"),
    ];
    let offered = if has_clip { &states[..] } else { &states[..2] };
    let mut state = editor.character.view.playback.state();
    if widgets::choice(ui, &mut state, offered) {
        outbox.send(PoseCommand::Show(state));
    }
}

fn test_motion(ui: &mut Ui, editor: &Editor, motion: Motion, outbox: &mut Outbox) {
    let character = &editor.character;
    let playback = &character.view.playback;
    let tip = "A test motion is playing in place of the clip. Click to end it";
    if widgets::chip(ui, true, "End test motion", tip) {
        outbox.send(PoseCommand::Motion(None));
    }
    let description = playback.spec.describe(&character.scene.rig);
    let width = (ui.available_width() * 0.6).min(220.0);
    widgets::name(
        ui,
        &character.derived.names.within(&description),
        width,
        theme::weak(),
    );
    if let Some(phase) = scrubber(ui, motion.phase) {
        outbox.send(PoseCommand::Motion(Some(Motion { phase, ..motion })));
        if playback.playing {
            outbox.send(PoseCommand::TogglePlay);
        }
    }
}

/// Shows the playhead as a number. Gives the time that was typed or dragged to.
fn time_fields(ui: &mut Ui, editor: &Editor, clip: &Clip, in_seconds: bool) -> Option<f32> {
    let time_secs = editor.character.view.playback.time_secs;
    let frames = editor.character.frames();
    let frame_at = |time_secs: f32| frames.frame_at(f64::from(time_secs)) as f32;
    let is_narrow = ui.available_width() < NARROW_WIDTH;
    let mut chosen = None;
    if !in_seconds || !is_narrow {
        ui.weak("Frame");
        let frame = frame_at(time_secs);
        let decimals = usize::from(
            !editor.character.view.playback.playing
                && (frame - frame.round()).abs() >= FRAME_TOLERANCE,
        );
        let field = Number::new("Frame number", frame)
            .range(frame_at(clip.start_secs).floor()..=frame_at(clip.end_secs).ceil());
        chosen = field
            .steps(0.2, decimals)
            .width(48.0)
            .show(ui)
            .map(|change| frames.time_of(f64::from(change.value)) as f32);
    }
    if in_seconds || !is_narrow {
        let field = Number::new("Time", time_secs).range(clip.start_secs..=clip.end_secs);
        let typed = field
            .steps(clip.length_secs() / DRAG_POINTS_PER_CLIP, 3)
            .suffix(" s")
            .width(72.0)
            .show(ui);
        chosen = chosen.or(typed.map(|change| change.value));
    }
    let length = format!("of {:.2} s, at {} fps", clip.end_secs, frames.rate);
    if !is_narrow {
        ui.add(
            egui::Label::new(egui::RichText::new(length).small().color(theme::weak())).truncate(),
        );
    }
    chosen
}

fn transport(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let playback = &editor.character.view.playback;
    let (icon, label) = if playback.playing {
        (Icon::Pause, "Pause")
    } else {
        (Icon::Play, "Play")
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        let mut button = |icon: Icon, label: &str, key: &str, command: PoseCommand| {
            let tip = format!("{label} ({key})");
            if icon.button(ui, label, &tip).clicked() {
                outbox.send(command);
            }
        };
        let step = |forward| PoseCommand::StepKey { forward };
        button(Icon::StepBack, "Previous key", "Left", step(false));
        button(icon, label, "Space", PoseCommand::TogglePlay);
        button(Icon::StepForward, "Next key", "Right", step(true));
    });
    if widgets::chip(
        ui,
        playback.looping,
        "Loop",
        "Start again at the end of the clip",
    ) {
        outbox.send(PoseCommand::Loop(!playback.looping));
    }
    if let Some(change) = Number::new("Playback speed", playback.speed)
        .range(0.01..=8.0)
        .steps(0.01, 2)
        .suffix("×")
        .width(54.0)
        .show(ui)
    {
        outbox.send(PoseCommand::Speed(change.value));
    }
}

/// Fills the row. Takes and gives a share of the whole length.
fn scrubber(ui: &mut Ui, share: f32) -> Option<f32> {
    let (rect, response) = ui.allocate_exact_size(
        vec2(ui.available_width().max(40.0), theme::ROW_HEIGHT),
        Sense::CLICK | Sense::DRAG,
    );
    let rail = rect.shrink2(vec2(7.0, 8.0));
    let x = egui::lerp(rail.x_range(), share.clamp(0.0, 1.0));
    let colour = theme::accent();
    ui.painter().rect_filled(rail, 2.0, theme::control());
    ui.painter()
        .rect_filled(rail.with_max_x(x), 2.0, colour.gamma_multiply(0.6));
    ui.painter().circle_filled(
        pos2(x, rail.center().y),
        if response.hovered() { 7.0 } else { 6.0 },
        colour,
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Scrub"));
    response
        .on_hover_text("Drag to scrub")
        .interact_pointer_pos()
        .map(|at| egui::remap_clamp(at.x, rail.x_range(), 0.0..=1.0))
}
