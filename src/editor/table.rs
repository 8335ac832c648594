//! Which vertices the weight table lists, and in what order.

use rayon::prelude::*;

use crate::scene::{NodeId, Scene, VertexId, bone_weight, dominant_bone, moves_vertex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SortBy {
    #[default]
    Vertex,
    /// The selected bone's weight or, without one, the largest weight.
    Weight,
    DominantBone,
    InfluenceCount,
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableQuery {
    pub only_bone: bool,
    pub only_selection: bool,
    pub only_bad_sums: bool,
    pub sort_by: SortBy,
    pub descending: bool,
}

impl Default for TableQuery {
    fn default() -> Self {
        Self {
            only_bone: true,
            only_selection: false,
            only_bad_sums: false,
            sort_by: SortBy::Vertex,
            descending: false,
        }
    }
}

impl TableQuery {
    pub(super) fn rows(self, scene: &Scene, bone: Option<NodeId>, selected: &[VertexId]) -> Vec<VertexId> {
        let rig = &scene.rig;
        let mut rows: Vec<VertexId> = match self.only_selection {
            true => selected.to_vec(),
            false => rig.vertices().collect(),
        };
        rows.retain(|&vertex| {
            bone.filter(|_| self.only_bone).is_none_or(|bone| moves_vertex(scene, bone, vertex))
                && (!self.only_bad_sums || scene.has_bad_sum(vertex))
        });
        if self.sort_by != SortBy::Vertex {
            let mut by_name: Vec<NodeId> = rig.bones().collect();
            by_name.sort_by_key(|&bone| rig.nodes.label(bone));
            let mut ranks = vec![0.0; rig.nodes.len()];
            by_name.iter().enumerate().for_each(|(rank, bone)| ranks[bone.index()] = rank as f32);
            let mut keyed: Vec<(f32, VertexId)> =
                rows.par_iter().map(|&vertex| (self.key(scene, bone, &ranks, vertex), vertex)).collect();
            keyed.par_sort_by(|a, b| a.0.total_cmp(&b.0));
            rows = keyed.into_iter().map(|(_, vertex)| vertex).collect();
        }
        if self.descending {
            rows.reverse();
        }
        rows
    }

    fn key(self, scene: &Scene, bone: Option<NodeId>, name_ranks: &[f32], vertex: VertexId) -> f32 {
        let influences = scene.rig.skin_of(vertex.part()).map(|_| scene.influences(vertex.part()));
        match self.sort_by {
            SortBy::Vertex => 0.0,
            SortBy::Weight => bone
                .or_else(|| dominant_bone(scene, vertex))
                .map_or(0.0, |bone| bone_weight(scene, bone, vertex)),
            SortBy::DominantBone => {
                dominant_bone(scene, vertex).map_or(-1.0, |bone| name_ranks[bone.index()])
            }
            SortBy::InfluenceCount => influences.map_or(0.0, |each| each.used_count(vertex.index()) as f32),
            SortBy::Sum => influences.map_or(1.0, |each| each.total(vertex.index())),
        }
    }
}
