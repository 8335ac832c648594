//! The panel at the left: the bones, and below them the meshes, the clips or the morphs.

mod bone_menu;
mod bones;
mod clips;
mod lines;
mod meshes;
mod morphs;
mod renaming;

use egui::{Panel, Ui};

use super::context::PanelContext;
use super::{theme, widgets};
use crate::model::{ClipId, NodeId, Rig};
use crate::ops::Named;

/// The lower list takes at most this share of the height, until the user drags it.
const SHARE_OF_HEIGHT: f32 = 0.32;

#[derive(Default)]
pub struct Outliner {
    bones: bones::BoneTree,
    meshes: meshes::MeshList,
    clips: clips::ClipList,
    renaming: renaming::Renaming,
    morphs: morphs::MorphList,
    shown: List,
    mesh_filter: String,
    clip_filter: String,
    morph_filter: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum List {
    #[default]
    Meshes,
    Clips,
    Morphs,
}

impl Outliner {
    pub fn rename_bone(&mut self, bone: NodeId, rig: &Rig) {
        self.bones.reveal_selected();
        self.renaming.begin(Named::Bone(bone), rig);
    }

    pub fn rename_clip(&mut self, clip: ClipId, rig: &Rig) {
        self.shown = List::Clips;
        self.clip_filter.clear();
        self.renaming.begin(Named::Clip(clip), rig);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let rig = &cx.editor.character.scene.rig;
        let morph_rows = match cx.editor.character.morphs().len() {
            0 => 0,
            count => count + morphs::FURTHER_ROWS,
        };
        let rows = rig.parts.len().max(rig.clips.len()).max(morph_rows);
        if rows > 0 {
            let needed = (rows + 1) as f32 * theme::ROW_HEIGHT + 2.0 * theme::GAP;
            let height = needed.min(ui.available_height() * SHARE_OF_HEIGHT);
            Panel::bottom(egui::Id::unique(("meshes and clips", rig.file)))
                .frame(theme::inner_frame(5))
                .resizable(true)
                .default_size(height)
                .size_range(height.min(66.0)..=ui.available_height() * 0.75)
                .show(ui, |ui| self.lower_list(ui, cx));
        }
        self.bones.show(ui, &mut self.renaming, cx);
    }

    fn lower_list(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let has_morphs = !cx.editor.character.morphs().is_empty();
        if self.shown == List::Morphs && !has_morphs {
            self.shown = List::Meshes;
        }
        let lists = [
            (List::Meshes, "Meshes", "Hide, show or solo the meshes"),
            (List::Clips, "Clips", "Choose the clip to play"),
            (
                List::Morphs,
                "Morphs",
                "See what each morph moves, and edit it",
            ),
        ];
        // Three tabs leave no room for the filter beside them.
        if has_morphs {
            ui.horizontal(|ui| widgets::choice(ui, &mut self.shown, &lists));
        }
        let wanted = ui.horizontal(|ui| {
            if !has_morphs {
                widgets::choice(ui, &mut self.shown, &lists[..2]);
            }
            match self.shown {
                List::Meshes => widgets::filter(ui, &mut self.mesh_filter, "Filter meshes"),
                List::Clips => widgets::filter(ui, &mut self.clip_filter, "Filter the clip list"),
                List::Morphs => {
                    widgets::filter(ui, &mut self.morph_filter, "Filter the morph list")
                }
            }
        });
        match self.shown {
            List::Meshes => self.meshes.show(ui, &wanted.inner, &mut self.renaming, cx),
            List::Clips => self.clips.show(ui, &wanted.inner, &mut self.renaming, cx),
            List::Morphs => self.morphs.show(ui, &wanted.inner, cx),
        }
    }
}
