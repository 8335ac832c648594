//! What the picture cannot say by itself: why it looks as it does.

use super::Viewport;
use crate::animation::Method;
use crate::editor::{Editor, ErrorSource};
use crate::model::PartId;
use crate::render::Mode;
use crate::text::listed;

impl Viewport {
    pub(super) fn notices(&self, editor: &Editor) -> Vec<String> {
        let character = &editor.character;
        let mut notices = self.feedback.read().problems;
        notices.extend(editor.harm_of_last_step());
        if character.view.shows_before
            && let Some(label) = character.history.undo_label()
        {
            notices.push(format!("Before: {label}"));
        }
        if self.options.look.mode == Mode::Joint
            && character.view.selection.bone.is_none()
            && character.derived.vertex_count > 0
        {
            notices.push(
                "To see weights, select a bone in the tree, or hold S and click the skin."
                    .to_owned(),
            );
        }
        notices.extend(self.override_notice());
        let shown = character.shown_parts();
        let hidden =
            PartId::all(shown.len()).filter(|&part| character.view.visible[part] && !shown[part]);
        let hidden: Vec<String> = hidden
            .map(|part| character.scene.rig.part_label(part))
            .collect();
        if !hidden.is_empty() {
            let names = listed(hidden.iter().map(String::as_str));
            notices.push(format!(
                "The file hides {names} in this pose. The bind pose shows every mesh."
            ));
        }
        if !character.view.cutaway.hidden.is_empty() {
            notices.push("Some faces are hidden. View > Reveal Faces shows them.".to_owned());
        }
        if let Some(ghost) = editor
            .ghost()
            .filter(|ghost| editor.ghost_pose(ghost).is_none())
        {
            notices.push(format!(
                "The ghost of {} has no pose for this moment.",
                ghost.name
            ));
        }
        let spec = &character.view.playback.spec;
        if !spec.offsets.is_empty() {
            let posed = listed(
                spec.offsets
                    .keys()
                    .map(|&bone| character.scene.rig.nodes.label(bone)),
            );
            notices.push(format!(
                "Posed by hand: {posed}. Pose > Reset Posing takes it back."
            ));
        }
        let shows_error = self.options.look.mode == Mode::Error;
        if shows_error
            && let Some(compared) = &character.derived.analysis.compared
            && compared.comparison.counterpart(spec).is_none()
        {
            notices.push(format!("{} has no clip of this name.", compared.name));
        }
        let uses_dqs = self.side_by_side
            || editor.settings.method == Method::Dqs
            || (shows_error && matches!(editor.error_source(), ErrorSource::OtherMethod));
        if uses_dqs && let Some(joint) = character.pose().oddly_scaled_joint(&character.scene.rig) {
            let name = character.scene.rig.nodes.label(joint);
            notices.push(format!(
                "{name} is scaled unlike the other bones. Engines differ on scale under \
                 DQS, so this comparison is unreliable near it."
            ));
        }
        notices
    }
}
