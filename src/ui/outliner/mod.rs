//! The panel at the left: the bones, and below them the meshes or the clips.

mod bone_menu;
mod bones;
mod clips;
mod lines;
mod meshes;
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
    shows_clips: bool,
    mesh_filter: String,
    clip_filter: String,
}

impl Outliner {
    pub fn rename_bone(&mut self, bone: NodeId, rig: &Rig) {
        self.bones.reveal_selected();
        self.renaming.begin(Named::Bone(bone), rig);
    }

    pub fn rename_clip(&mut self, clip: ClipId, rig: &Rig) {
        self.shows_clips = true;
        self.clip_filter.clear();
        self.renaming.begin(Named::Clip(clip), rig);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let rig = &cx.editor.character.scene.rig;
        let rows = rig.parts.len().max(rig.clips.len());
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
        let wanted = ui.horizontal(|ui| {
            let lists = [
                (false, "Meshes", "Hide, show or solo the meshes"),
                (true, "Clips", "Choose the clip to play"),
            ];
            widgets::choice(ui, &mut self.shows_clips, &lists);
            if self.shows_clips {
                widgets::filter(ui, &mut self.clip_filter, "Filter the clip list")
            } else {
                widgets::filter(ui, &mut self.mesh_filter, "Filter meshes")
            }
        });
        if self.shows_clips {
            self.clips.show(ui, &wanted.inner, &mut self.renaming, cx);
        } else {
            self.meshes.show(ui, &wanted.inner, &mut self.renaming, cx);
        }
    }
}
