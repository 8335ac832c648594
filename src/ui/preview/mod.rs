//! Takes the tabs' place while an edit of the whole rig is previewed: its settings, what it does,
//! and Apply or Cancel.

mod binding;
mod borrowing;
mod settings;

pub use binding::{ADD_MESH_TIP, BIND_SELECTION_TIP, BIND_TIP};
pub use borrowing::BORROW_TIP;
use egui::{Panel, RichText, ScrollArea, Ui};

use super::context::{PanelContext, ViewCommand};
use super::{theme, widgets};
use crate::editor::{EditPreview, PoseCommand, PreviewCommand};
use crate::model::Revision;
use crate::ops::{AnyEdit, Value};

#[derive(Default)]
pub struct PreviewPanel {
    /// The distances that the viewport was last asked to colour.
    coloured: Option<Revision>,
}

impl PreviewPanel {
    /// Has the viewport colour how far the edit moves the skin, for as long as it is previewed.
    pub fn follow(&mut self, cx: &mut PanelContext) {
        let coloured = cx.editor.edit_preview().and_then(distances_to_colour);
        let revision = coloured.map(|(revision, _)| revision);
        if self.coloured != revision {
            self.coloured = revision;
            cx.view(ViewCommand::ShowPreview(coloured.map(|(_, metres)| metres)));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, preview: &EditPreview, cx: &mut PanelContext) {
        ui.take_available_space();
        Panel::bottom("preview buttons")
            .frame(theme::panel_frame())
            .show(ui, |ui| buttons(ui, preview, cx));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.label(
                RichText::new(cx.editor.character.derived.names.within(&preview.label))
                    .heading()
                    .color(theme::strong()),
            );
            let mut edits = preview.edits.clone();
            if let [only] = &mut edits[..] {
                ui.push_id(preview.id, |ui| settings::show(ui, only, preview, cx));
            }
            if edits != preview.edits {
                cx.send(PreviewCommand::Revise(edits));
            }
            ui.add_space(theme::GAP);
            theme::card().show(ui, |ui| outcome(ui, preview, cx));
        });
    }
}

/// The revision of the distances that the edit moves the skin, and the largest of them in metres.
fn distances_to_colour(preview: &EditPreview) -> Option<(Revision, f32)> {
    // The territories say more of a binding, of a morph or of what is moved by hand, than a
    // distance does.
    let is_by_hand = |edit: &AnyEdit| {
        edit.clone().parameters().iter().any(|each| {
            matches!(
                each.value,
                Value::Place(_) | Value::RestPose(_) | Value::Morphs(_)
            )
        })
    };
    if preview.is_binding() || preview.edits.iter().any(is_by_hand) {
        return None;
    }
    let result = preview.outcome.as_ref()?.as_ref().ok()?;
    let distances = result.distances.as_ref()?;
    Some((distances.revision, result.movement.worst_metres))
}

fn outcome(ui: &mut Ui, preview: &EditPreview, cx: &mut PanelContext) {
    ui.set_width(ui.available_width());
    if preview.is_working() {
        ui.multiply_opacity(theme::STALE_OPACITY);
    }
    match &preview.outcome {
        None => {
            ui.label("Working it out…");
        }
        Some(Err(cause)) => {
            ui.colored_label(theme::error(), format!("Rigscope {cause}."));
        }
        Some(Ok(result)) => {
            if let Some((warning, moment)) = &result.harm {
                ui.colored_label(theme::warning(), warning);
                let tip = "Go to the moment at which the skin is worst";
                if widgets::button(ui, !preview.is_working(), "Show the Harm", tip) {
                    cx.send(PoseCommand::Visit(moment.clone()));
                }
            }
            if preview.changes_anything() && !preview.keeps_poses() {
                ui.label(RichText::new(result.movement.sentence()).color(theme::strong()));
            }
            let tip = "Go to the moment at which a vertex moves furthest";
            if !result.movement.is_nothing()
                && widgets::button(ui, !preview.is_working(), "Show That Moment", tip)
            {
                cx.send(PoseCommand::Visit(result.movement.worst.clone()));
            }
            for line in &result.lines {
                ui.label(line);
            }
        }
    }
}

fn buttons(ui: &mut Ui, preview: &EditPreview, cx: &mut PanelContext) {
    ui.horizontal(|ui| {
        if widgets::button(
            ui,
            preview.changes_anything() || preview.is_working(),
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
        if preview.changes_anything() {
            widgets::note(ui, "The window shows the result.");
        }
    });
}
