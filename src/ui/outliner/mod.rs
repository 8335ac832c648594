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

/// Of the lower list, until the user drags it.
const SHARE_OF_HEIGHT: f32 = 0.32;

#[derive(Default)]
pub struct Outliner {
    bones: bones::BoneTree,
    meshes: meshes::MeshList,
    clips: clips::ClipList,
    renaming: renaming::Renaming,
    shows_clips: bool,
    /// One for each of the two lower lists.
    filters: [String; 2],
}

impl Outliner {
    pub fn rename_bone(&mut self, bone: NodeId, rig: &Rig) {
        self.bones.reveal_selected();
        self.renaming.begin(Named::Bone(bone), rig);
    }

    pub fn rename_clip(&mut self, clip: ClipId, rig: &Rig) {
        self.shows_clips = true;
        self.filters[1].clear();
        self.renaming.begin(Named::Clip(clip), rig);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext) {
        let rig = &cx.editor.character.scene.rig;
        let rows = rig.parts.len().max(rig.clips.len());
        if rows > 0 {
            let needed = (rows + 1) as f32 * theme::ROW_HEIGHT + 2.0 * theme::GAP;
            let height = needed.min(ui.available_height() * SHARE_OF_HEIGHT);
            Panel::bottom(egui::Id::unique(("meshes and clips", rig.file)))
                .frame(egui::Frame::new().inner_margin(egui::Margin {
                    top: 5,
                    ..Default::default()
                }))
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
            let label = if self.shows_clips {
                "Filter the clip list"
            } else {
                "Filter meshes"
            };
            widgets::filter(ui, &mut self.filters[usize::from(self.shows_clips)], label)
        });
        if self.shows_clips {
            self.clips.show(ui, &wanted.inner, &mut self.renaming, cx);
        } else {
            self.meshes.show(ui, &wanted.inner, &mut self.renaming, cx);
        }
    }
}
