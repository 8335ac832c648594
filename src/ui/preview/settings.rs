//! The settings of the edit that is being previewed.

use egui::Ui;

use super::{binding, borrowing};
use crate::editor::EditPreview;
use crate::model::Clip;
use crate::ops::{AnyEdit, Subject};
use crate::ui::context::PanelContext;
use crate::ui::{edit_form, widgets};

pub fn show(ui: &mut Ui, edit: &mut AnyEdit, preview: &EditPreview, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    if let Some(borrowing) = edit.get_mut() {
        return borrowing::settings(ui, borrowing, cx);
    }
    if let Some(binding) = edit.get_mut() {
        return binding::settings(ui, binding, preview, character);
    }
    let declaration = edit.declaration();
    widgets::note(ui, format!("{}.", declaration.sentence));

    let clips = &preview.before.rig.clips;
    let in_timeline = character
        .scene
        .rig
        .clips
        .get(character.view.playback.clip)
        .map(|clip| clip.id);
    let own = edit
        .clips
        .as_ref()
        .and_then(|ids| ids.first().copied())
        .or(in_timeline);
    let clip = clips.iter().find(|clip| Some(clip.id) == own);
    if declaration.subject == Subject::Clips
        && clips.len() > 1
        && edit.fits_any_clip()
        && let Some(clip) = clip
    {
        clip_scope(ui, edit, clip);
    }
    edit_form::show(ui, edit, clip, cx);
}

fn clip_scope(ui: &mut Ui, edit: &mut AnyEdit, clip: &Clip) {
    let mut is_of_all = edit.clips.is_none();
    let name = clip.label();
    let scopes = [
        (false, "This clip", &name[..]),
        (true, "All clips", "Make the same edit to every clip"),
    ];
    if widgets::labelled(ui, "Edit", |ui| {
        widgets::choice(ui, &mut is_of_all, &scopes)
    }) {
        edit.clips = if is_of_all { None } else { Some(vec![clip.id]) };
    }
}
