//! The list of clips, where one is chosen or laid over another.

use egui::{Id, Rect, Ui};

use super::renaming;
use super::renaming::Renaming;
use crate::editor::{Cached, EditCommand, GhostSource, PoseCommand};
use crate::inspect::shortened;
use crate::model::{Clip, Revision};
use crate::ops::AnyEdit;
use crate::ops::Named;
use crate::ops::clips::edits::{DeleteClip, DuplicateClip, KeepBorrowed};
use crate::render::GHOST_COLOUR;
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{VirtualList, button, cut_left};

#[derive(Default)]
pub struct ClipList {
    list: VirtualList,
    names: Cached<Revision, Vec<String>>,
    seen: Option<usize>,
}

impl ClipList {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        wanted: &str,
        renaming: &mut Renaming,
        cx: &mut PanelContext,
    ) {
        let character = &cx.editor.character;
        let rig = &character.scene.rig;
        let names = self.names.get(rig.revision, || short_names(&rig.clips));
        let listed: Vec<usize> = (0..names.len())
            .filter(|&clip| wanted.is_empty() || names[clip].to_lowercase().contains(wanted))
            .collect();
        if let Some(chosen) = widgets::newly(&mut self.seen, Some(character.view.playback.clip)) {
            self.list
                .reveal(listed.iter().position(|&clip| clip == chosen));
        }
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, listed.len(), |ui, at, rect| {
                row(ui, rect, &names, listed[at], renaming, cx)
            });
        if listed.is_empty() {
            widgets::advice(
                ui,
                space,
                if names.is_empty() {
                    "This file has no clips."
                } else {
                    "No clip has that in its name."
                },
            );
        }
    }
}

/// The clips' names without what they share, such as `Armature|`.
fn short_names(clips: &[Clip]) -> Vec<String> {
    let labels: Vec<String> = clips.iter().map(Clip::label).collect();
    let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
    let has_take_names = labels.iter().all(|label| label.contains('|'));
    let names = if has_take_names {
        shortened(&labels)
    } else {
        labels
    };
    names.into_iter().map(str::to_owned).collect()
}

fn row(
    ui: &mut Ui,
    mut rect: Rect,
    names: &[String],
    at: usize,
    renaming: &mut Renaming,
    cx: &mut PanelContext,
) {
    let named = Named::Clip(cx.editor.character.scene.rig.clips[at].id);
    if renaming.show(ui, rect, named, cx) {
        return;
    }
    let character = &cx.editor.character;
    let clip = &character.scene.rig.clips[at];
    let playback = &character.view.playback;
    let fill = (playback.clip == at).then_some(theme::selected());
    let response = widgets::row(
        ui,
        rect,
        Id::unique(("clip", at)),
        &format!("Clip {}", names[at]),
        fill,
    );
    if response.clicked() {
        cx.send(PoseCommand::ChooseClip(at));
    }
    response.context_menu(|ui| {
        menu(ui, at, cx);
        if button(ui, true, "Rename It", renaming::TIP) {
            renaming.begin(named, &character.scene.rig);
        }
    });
    if response.double_clicked() {
        renaming.begin(named, &character.scene.rig);
    }
    response.on_hover_ui(|ui| {
        ui.label(format!(
            "{}\nClick to choose it, or right-click for more.",
            clip.label()
        ));
    });
    cut_left(&mut rect, 5.0);
    widgets::trailing_figure(
        ui,
        &mut rect,
        format!(
            "{}{:.2} s ",
            if clip.is_borrowed { "borrowed, " } else { "" },
            clip.length_secs()
        ),
    );
    let is_ghost = playback.ghost == Some(GhostSource::Clip(at));
    widgets::elided_among(
        ui.painter(),
        rect,
        names,
        at,
        if is_ghost {
            theme::ink(GHOST_COLOUR)
        } else {
            theme::text()
        },
    );
}

fn menu(ui: &mut Ui, at: usize, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    if button(ui, true, "Play It", "Play this clip from its start") {
        cx.send(PoseCommand::ChooseClip(at));
        if !character.view.playback.playing {
            cx.send(PoseCommand::TogglePlay);
        }
    }
    let is_ghost = character.view.playback.ghost == Some(GhostSource::Clip(at));
    let label = if is_ghost {
        "Remove the Ghost"
    } else {
        "Show as Ghost"
    };
    if button(
        ui,
        true,
        label,
        "Draw this clip over the chosen one, in the viewport and in the curves",
    ) {
        cx.send(PoseCommand::Ghost(
            (!is_ghost).then_some(GhostSource::Clip(at)),
        ));
    }
    let clip = &character.scene.rig.clips[at];
    let edit = |edit: AnyEdit| EditCommand::Make(edit.of_clips([clip.id]));
    if clip.is_borrowed && button(ui, true, "Keep It", "Have a save write this borrowed clip") {
        cx.send(edit(KeepBorrowed.into()));
    }
    if button(ui, true, "Duplicate It", "Add a copy of this clip") {
        cx.send(edit(DuplicateClip.into()));
    }
    if button(ui, true, "Delete It", "Take this clip out of the file") {
        cx.send(edit(DeleteClip.into()));
    }
    if button(
        ui,
        true,
        "Copy Its Name",
        "Copy the name as the file has it",
    ) {
        ui.ctx().copy_text(clip.name.clone());
    }
}
