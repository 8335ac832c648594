//! Which vertices the weight table lists, and in what order.

use rayon::prelude::*;

use crate::model::{Influence, NodeId, PartId, Rig, Scene, Skin, VertexId, moves_vertex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SortBy {
    #[default]
    Vertex,
    /// The weight in this column.
    Weight(usize),
    /// The name of the bone in this column.
    Bone(usize),
    InfluenceCount,
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableQuery {
    pub only_bone: bool,
    pub only_selection: bool,
    pub only_bad_sums: bool,
    /// The only part to list, if any.
    pub part: Option<PartId>,
    pub sort_by: SortBy,
    pub descending: bool,
}

impl Default for TableQuery {
    fn default() -> Self {
        Self {
            only_bone: true,
            only_selection: false,
            only_bad_sums: false,
            part: None,
            sort_by: SortBy::Vertex,
            descending: false,
        }
    }
}

/// A row's cells, largest first. A selected bone has the first column in every row, which is empty
/// where it has no weight.
pub fn table_columns(
    influences: impl Iterator<Item = Influence>,
    skin: &Skin,
    bone: Option<NodeId>,
) -> Vec<Option<Influence>> {
    let mut columns: Vec<Option<Influence>> = influences.map(Some).collect();
    if bone.is_some() {
        let own = columns
            .iter()
            .flatten()
            .position(|each| skin.node(each.joint) == bone);
        let first = own.and_then(|at| columns.remove(at));
        columns.insert(0, first);
    }
    columns
}

impl TableQuery {
    /// The vertices of rigid meshes have no weights, so they come last in any order.
    pub(in crate::editor) fn rows(
        self,
        scene: &Scene,
        bone: Option<NodeId>,
        selected: &[VertexId],
    ) -> Vec<VertexId> {
        let rig = &scene.rig;
        let mut rows: Vec<VertexId> = if self.only_selection {
            selected.to_vec()
        } else {
            rig.vertices().collect()
        };
        let only_bone = if self.only_bone { bone } else { None };
        rows.retain(|&vertex| {
            self.part.is_none_or(|part| vertex.part() == part)
                && only_bone.is_none_or(|bone| moves_vertex(scene, bone, vertex))
                && (!self.only_bad_sums || scene.has_bad_sum(vertex))
        });
        let rigid: Vec<VertexId> = rows
            .extract_if(.., |vertex| rig.skin_of(vertex.part()).is_none())
            .collect();
        if self.sort_by != SortBy::Vertex {
            let ranks = ranks_by_name(rig);
            let mut keyed: Vec<(f32, VertexId)> = rows
                .par_iter()
                .map(|&vertex| (self.sort_key(scene, bone, &ranks, vertex), vertex))
                .collect();
            keyed.par_sort_by(|a, b| a.0.total_cmp(&b.0));
            rows = keyed.into_iter().map(|(_, vertex)| vertex).collect();
        }
        if self.descending {
            rows.reverse();
        }
        rows.extend(rigid);
        rows
    }

    fn sort_key(
        self,
        scene: &Scene,
        bone: Option<NodeId>,
        name_ranks: &[f32],
        vertex: VertexId,
    ) -> f32 {
        let Some(skin) = scene.rig.skin_of(vertex.part()) else {
            return 0.0;
        };
        let influences = scene.influences(vertex.part());
        let cell = |column: usize| {
            *table_columns(scene.row(vertex).largest_first().into_iter(), skin, bone).get(column)?
        };
        match self.sort_by {
            SortBy::Vertex => 0.0,
            SortBy::Weight(column) => cell(column).map_or(0.0, |each| each.weight),
            SortBy::Bone(column) => cell(column)
                .and_then(|each| skin.node(each.joint))
                .map_or(f32::MAX, |bone| name_ranks[bone.index()]),
            SortBy::InfluenceCount => influences.used_count(vertex.in_surface()) as f32,
            SortBy::Sum => influences.total(vertex.in_surface()),
        }
    }
}

/// For each node that is a bone, its place when the bones are sorted by name.
fn ranks_by_name(rig: &Rig) -> Vec<f32> {
    let mut by_name: Vec<NodeId> = rig.bones().collect();
    by_name.sort_by_key(|&bone| rig.nodes.label(bone));
    let mut ranks = vec![0.0; rig.nodes.len()];
    for (rank, bone) in by_name.iter().enumerate() {
        ranks[bone.index()] = rank as f32;
    }
    ranks
}
