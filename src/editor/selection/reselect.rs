//! Makes a new selection of vertices from the present one, or from the weights.

use super::{Combine, Selection};
use crate::editor::Editor;
use crate::model::{Rig, Scene, VertexId, bone_weight, dominant_bone};
use crate::ops;

/// A selection of vertices that is made from the present one, or from the weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reselect {
    All,
    Invert,
    Grow,
    Shrink,
    Connected,
    BadSums,
    /// The vertices on which the selected bone has the largest weight.
    Led,
    /// The vertices on which the selected bone has some weight, within these limits.
    WeightRange(f32, f32),
}

impl Reselect {
    /// The vertices that it finds, whether or not they are drawn.
    fn find(self, scene: &Scene, selection: &Selection) -> Vec<VertexId> {
        let rig = &scene.rig;
        let selected = &selection.vertices;
        match self {
            Self::All => rig.vertices().collect(),
            Self::Invert => vertices_where(rig, |vertex| !selection.contains(vertex)),
            Self::Grow => {
                let mut grown = ops::grown(rig.weld(), selected);
                grown.extend(on_rigid_parts(rig, selected));
                grown
            }
            Self::Shrink => ops::shrunk(rig.weld(), selected),
            Self::Connected => {
                let mut connected = ops::connected(rig.weld(), selected);
                // A mesh without a skin has no welded surface to walk, and counts as one piece.
                let rigid = on_rigid_parts(rig, selected);
                for same_part in rigid.chunk_by(|a, b| a.part() == b.part()) {
                    connected.extend(rig.vertices_of(same_part[0].part()));
                }
                connected
            }
            Self::BadSums => vertices_where(rig, |vertex| scene.has_bad_sum(vertex)),
            Self::Led => match selection.bone {
                Some(bone) => {
                    vertices_where(rig, |vertex| dominant_bone(scene, vertex) == Some(bone))
                }
                None => Vec::new(),
            },
            Self::WeightRange(low, high) => match selection.bone {
                Some(bone) => vertices_where(rig, |vertex| {
                    let weight = bone_weight(scene, bone, vertex);
                    weight != 0.0 && (low..=high).contains(&weight)
                }),
                None => Vec::new(),
            },
        }
    }
}

fn vertices_where(rig: &Rig, is_wanted: impl Fn(VertexId) -> bool) -> Vec<VertexId> {
    rig.vertices().filter(|&vertex| is_wanted(vertex)).collect()
}

fn on_rigid_parts(rig: &Rig, vertices: &[VertexId]) -> Vec<VertexId> {
    let is_rigid = |vertex: &VertexId| rig.skin_of(vertex.part()).is_none();
    vertices.iter().copied().filter(is_rigid).collect()
}

impl Editor {
    /// With nothing selected an operation takes all that is visible, so a search that finds nothing
    /// keeps the selection.
    pub(in crate::editor) fn reselect(&mut self, how: Reselect) {
        let found = how.find(&self.character.scene, &self.character.view.selection);
        let vertices = self.only_drawn(found);
        if vertices.is_empty() && how != Reselect::Invert {
            self.message =
                "That would select no visible vertex, so the selection stays as it was".to_owned();
            return;
        }
        let selection = &mut self.character.view.selection;
        let picked_before = selection.picked;
        selection.combine(vertices, Combine::Replace);
        if picked_before.is_some_and(|picked| selection.contains(picked)) {
            selection.picked = picked_before;
        }
    }

    fn only_drawn(&self, mut vertices: Vec<VertexId>) -> Vec<VertexId> {
        let shown_parts = self.character.shown_parts();
        let drawn = self.drawn();
        let is_drawn = drawn.test();
        vertices.retain(|&vertex| shown_parts[vertex.part()] && is_drawn(vertex));
        vertices
    }
}
