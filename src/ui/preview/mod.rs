//! Takes the tabs' place while an edit of the whole rig is previewed: its settings, what it does,
//! and Apply or Cancel.

mod binding;
mod borrowing;
mod clips;
mod skeleton;

pub use binding::{ADD_MESH_TIP, BIND_SELECTION_TIP, BIND_TIP};
pub use borrowing::BORROW_TIP;
pub use clips::{
    CLOSE_LOOP_TIP, IN_PLACE_TIP, RESCALE_TIP, SIMPLIFY_TIP, SPEED_TIP, SPIKES_TIP, START_TIP,
    TRIM_TIP,
};
use egui::{Panel, RichText, ScrollArea, Ui};
pub use skeleton::{
    APPLY_SCALE_TIP, DROP_UNUSED_TIP, MERGE_TIP, REDUCE_TIP, REMOVE_TIP, RENAME_TIP,
};

use super::context::{PanelContext, ViewCommand};
use super::{theme, widgets};
use crate::editor::{Character, EditPreview, PoseCommand, PreviewCommand};
use crate::model::Revision;
use crate::ops::Rework;

pub const TURN_OUT_TIP: &str =
    "Turn the skinned pieces that show their inside, as mirrored copies do";

#[derive(Default)]
pub struct PreviewPanel {
    /// The distances that the viewport was last asked to colour.
    coloured: Option<Revision>,
}

impl PreviewPanel {
    /// Has the viewport colour how far the edit moves the skin, for as long as it is previewed.
    pub fn follow(&mut self, cx: &mut PanelContext) {
        let preview = cx
            .editor
            .proposal()
            .and_then(|proposal| proposal.outcome.as_ref()?.as_ref().ok());
        // The territories say more of a binding than how far it moves the skin.
        let is_binding = cx
            .editor
            .proposal()
            .is_some_and(|proposal| matches!(proposal.reworks[..], [Rework::Bind(_)]));
        let distances = preview
            .and_then(|preview| preview.distances.as_ref())
            .filter(|_| !is_binding);
        let revision = distances.map(|distances| distances.revision);
        if std::mem::replace(&mut self.coloured, revision) != revision {
            cx.view(ViewCommand::ShowPreview(
                distances
                    .and(preview)
                    .map(|preview| preview.movement.worst_metres),
            ));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, proposal: &EditPreview, cx: &mut PanelContext) {
        ui.take_available_space();
        Panel::bottom("preview buttons")
            .frame(theme::panel_frame())
            .show(ui, |ui| buttons(ui, proposal, cx));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.label(
                RichText::new(cx.editor.character.names.within(&proposal.label))
                    .heading()
                    .color(theme::strong()),
            );
            let mut reworks = proposal.reworks.clone();
            if let [only] = &mut reworks[..] {
                ui.push_id(proposal.id, |ui| {
                    settings(ui, only, proposal, &cx.editor.character)
                });
            }
            if reworks != proposal.reworks {
                cx.send(PreviewCommand::Revise(reworks));
            }
            ui.add_space(theme::GAP);
            theme::card().show(ui, |ui| outcome(ui, proposal, cx));
        });
    }
}

fn settings(ui: &mut Ui, rework: &mut Rework, proposal: &EditPreview, character: &Character) {
    let chosen_clip = character
        .scene
        .rig
        .clips
        .get(character.playback.clip)
        .map(|clip| clip.id);
    match rework {
        Rework::Clips(edit) => clips::settings(ui, edit, proposal, chosen_clip),
        Rework::Borrow(borrowing) => borrowing::settings(ui, borrowing, character),
        Rework::Bind(settings) => binding::settings(ui, settings, proposal, character),
        Rework::Skeleton(edit) => skeleton::settings(ui, edit, proposal),
        Rework::TurnRightSideOut => _ = widgets::note(ui, format!("{TURN_OUT_TIP}.")),
    }
}

fn outcome(ui: &mut Ui, proposal: &EditPreview, cx: &mut PanelContext) {
    ui.set_width(ui.available_width());
    if proposal.is_working() {
        ui.multiply_opacity(0.55);
    }
    match &proposal.outcome {
        None => _ = ui.label("Working it out…"),
        Some(Err(cause)) => _ = ui.colored_label(theme::error(), cause),
        Some(Ok(preview)) => {
            if proposal.changes_anything() && !proposal.reworks.iter().all(Rework::keeps_poses) {
                ui.label(RichText::new(preview.movement.sentence()).color(theme::strong()));
            }
            let tip = "Go to the moment at which a vertex moves furthest";
            if !preview.movement.is_nothing()
                && widgets::button(ui, !proposal.is_working(), "Show That Moment", tip)
            {
                cx.send(PoseCommand::Visit(preview.movement.worst.clone()));
            }
            for line in &preview.lines {
                ui.label(line);
            }
        }
    }
}

fn buttons(ui: &mut Ui, proposal: &EditPreview, cx: &mut PanelContext) {
    ui.horizontal(|ui| {
        if widgets::button(
            ui,
            proposal.changes_anything() || proposal.is_working(),
            "Apply",
            "Keep this edit, as one undo step",
        ) {
            cx.send(PreviewCommand::Apply);
        }
        if widgets::button(
            ui,
            true,
            "Cancel",
            "Go back to the character as it was. Escape does the same",
        ) {
            cx.send(PreviewCommand::Cancel);
        }
        if proposal.changes_anything() {
            widgets::note(ui, "The window shows the result.");
        }
    });
}
