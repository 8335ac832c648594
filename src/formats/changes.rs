//! What a scene has that its file lacks. The save and the recovery file both start from this.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{
    AssetPack, Clip, ClipId, EmptyList, Feature, Humanoid, Influences, Mesh, MeshId, Node, NodeId,
    Rig, Scene, Shared, Skin, SkinId, Storage, Surface, SurfaceId, VertexIndex,
};

/// A change that no save could write. It is refused, so that an edit is never lost in silence.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unwritable {
    #[error("Rigscope cannot write a change to {0}")]
    Change(ReadOnly),
    #[error("Rigscope cannot write a change to the number of vertices or primitives of mesh {0}")]
    MeshShape(MeshId),
    #[error("Rigscope cannot write the removal of {0}")]
    Removal(Irremovable),
    #[error("Rigscope cannot write the clips in another order")]
    ClipOrder,
    #[error("the edits belong to another file")]
    OtherFile,
}

/// What a save cannot change.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadOnly {
    #[error("materials")]
    Materials,
    #[error("images")]
    Images,
    #[error("what the file lacks")]
    Defects,
    #[error("constraints")]
    Constraints,
    #[error("what extensions depend on")]
    Pins,
    #[error("expressions")]
    Expressions,
    #[error("the way that the character faces")]
    Facing,
    #[error("the file's compression or extensions, other than removing them")]
    Storage,
    #[error("a node's visibility")]
    NodeVisibility,
    #[error("the skeleton of a file that names a bone which it does not have")]
    SkeletonWithStandIn,
}

/// What a save cannot take out. The rig's lists never shrink: a removed entry is only marked.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Irremovable {
    #[error("nodes")]
    Nodes,
    #[error("skins")]
    Skins,
    #[error("meshes")]
    Meshes,
    #[error("surfaces")]
    Surfaces,
    #[error("a node that an extension may depend on")]
    PinnedNode,
}

pub struct ChangeSet {
    pub rig: RigChanges,
    pub weights: Vec<WeightChange>,
}

/// Each map holds the new value of what changed or was added, under its id.
#[derive(Default)]
pub struct RigChanges {
    pub nodes: BTreeMap<NodeId, Node>,
    pub skins: BTreeMap<SkinId, Skin>,
    pub meshes: BTreeMap<MeshId, Mesh>,
    pub surfaces: BTreeMap<SurfaceId, Surface>,
    /// The glTF text of each asset pack that was added.
    pub packs: Vec<String>,
    /// The clips that changed come first, and then those that were added.
    pub clips: Vec<Clip>,
    pub deleted_clips: BTreeSet<ClipId>,
    /// The storage features, such as Draco, that the save replaces with plain glTF.
    pub stored_plainly: Vec<Feature>,
    /// Extensions that are no longer required.
    pub made_optional: Vec<String>,
    pub dropped_lists: Vec<EmptyList>,
    /// A VRM's map of bones, if it has changed.
    pub humanoid: Option<Humanoid>,
}

pub struct WeightChange {
    pub surface: SurfaceId,
    pub edited: Arc<Influences>,
    /// The rows that differ. `None` where the weights are new, or of another shape.
    pub rows: Option<Vec<VertexIndex>>,
}

impl ChangeSet {
    pub fn between(stored: &Scene, edited: &Scene) -> Result<Self, Unwritable> {
        // The pattern has no `..`, so that a new field cannot be forgotten here.
        let Scene { rig, weights } = edited;
        let mut changed_weights = Vec::new();
        for (surface, edited) in SurfaceId::enumerate(weights) {
            let before = stored
                .weights
                .get(surface.index())
                .filter(|before| before.has_shape_of(edited));
            let rows = before.map(|before| edited.rows_unlike(before));
            if rows.as_ref().is_none_or(|rows| !rows.is_empty()) {
                changed_weights.push(WeightChange {
                    surface,
                    edited: edited.clone(),
                    rows,
                });
            }
        }
        Ok(Self {
            rig: RigChanges::between(&stored.rig, rig)?,
            weights: changed_weights,
        })
    }
}

impl RigChanges {
    fn between(stored: &Rig, edited: &Rig) -> Result<Self, Unwritable> {
        let Rig {
            nodes,
            skins,
            meshes,
            surfaces,
            clips,
            storage,
            materials,
            images,
            packs,
            defects,
            constraints,
            humanoid,
            pins,
            expressions,
            faces_backward,
            file,
            clips_in_file: _,
            next_clip_id: _,
            parts: _,
            revision: _,
            binding: _,
            derived: _,
        } = edited;
        if *file != stored.file {
            return Err(Unwritable::OtherFile);
        }
        let packed =
            |count: fn(&AssetPack) -> usize| packs.iter().map(|pack| count(pack)).sum::<usize>();
        let only_gains_packs = !packs.is_empty()
            && materials.len() == stored.materials.len() + packed(|pack| pack.materials.len())
            && images.len() == stored.images.len() + packed(|pack| pack.images.len());
        let new_map = if humanoid.is_same(&stored.humanoid) {
            None
        } else {
            Option::clone(humanoid)
        };
        let read_only = [
            (
                ReadOnly::Materials,
                only_gains_packs || materials.is_same(&stored.materials),
            ),
            (
                ReadOnly::Images,
                only_gains_packs || images.is_same(&stored.images),
            ),
            (ReadOnly::Defects, defects.is_same(&stored.defects)),
            (
                ReadOnly::Constraints,
                constraints.is_same(&stored.constraints),
            ),
            (
                ReadOnly::Pins,
                new_map.is_some() || pins.is_same(&stored.pins),
            ),
            (
                ReadOnly::Expressions,
                expressions.is_same(&stored.expressions),
            ),
            (ReadOnly::Facing, *faces_backward == stored.faces_backward),
        ];
        if let Some((what, _)) = read_only.into_iter().find(|(_, is_same)| !is_same) {
            return Err(Unwritable::Change(what));
        }
        let node_id = |index: usize| NodeId(index as u32);
        let mut changes = Self {
            nodes: changed(stored.nodes.as_slice(), nodes.as_slice(), node_id, Node::eq)
                .ok_or(Unwritable::Removal(Irremovable::Nodes))?,
            skins: changed(&stored.skins, skins, SkinId::new, Skin::eq)
                .ok_or(Unwritable::Removal(Irremovable::Skins))?,
            meshes: changed(&stored.meshes, meshes, MeshId::new, Mesh::eq)
                .ok_or(Unwritable::Removal(Irremovable::Meshes))?,
            packs: packs.iter().map(|pack| pack.gltf.clone()).collect(),
            humanoid: new_map,
            ..Self::default()
        };
        let changed_surfaces = changed(&stored.surfaces, surfaces, SurfaceId::new, Shared::is_same)
            .ok_or(Unwritable::Removal(Irremovable::Surfaces))?;
        for (id, surface) in changed_surfaces {
            changes.surfaces.insert(id, Surface::clone(&surface));
        }
        changes.add_clips(&stored.clips, clips)?;
        changes.add_storage(&stored.storage, storage)?;
        changes.check_against(stored)?;
        Ok(changes)
    }

    fn add_clips(&mut self, stored: &[Clip], edited: &[Clip]) -> Result<(), Unwritable> {
        if !edited.is_sorted_by(|a, b| a.id < b.id) {
            return Err(Unwritable::ClipOrder);
        }
        let mut before: FxHashMap<ClipId, &Clip> =
            stored.iter().map(|clip| (clip.id, clip)).collect();
        self.clips = edited
            .iter()
            .filter(|clip| before.remove(&clip.id) != Some(clip))
            .cloned()
            .collect();
        self.deleted_clips = before.into_keys().collect();
        Ok(())
    }

    fn add_storage(&mut self, stored: &Storage, edited: &Storage) -> Result<(), Unwritable> {
        let Storage {
            features,
            empty_lists,
            other_required,
            other_pointer,
            strict_fault,
            morph_bytes: _,
            morphs_more: _,
        } = edited;
        let only_drops = features.is_subset(&stored.features)
            && empty_lists.is_subset(&stored.empty_lists)
            && other_required
                .iter()
                .all(|extension| stored.other_required.contains(extension));
        let keeps_rest =
            *other_pointer == stored.other_pointer && *strict_fault == stored.strict_fault;
        if !(only_drops && keeps_rest) {
            return Err(Unwritable::Change(ReadOnly::Storage));
        }
        self.stored_plainly = stored.features.difference(features).copied().collect();
        let optional = stored
            .other_required
            .iter()
            .filter(|extension| !other_required.contains(extension));
        self.made_optional = optional.map(|extension| extension.name.clone()).collect();
        self.dropped_lists = stored
            .empty_lists
            .difference(empty_lists)
            .copied()
            .collect();
        Ok(())
    }

    /// Nodes, surfaces and meshes can be written, but some changes to them cannot. This refuses
    /// those.
    fn check_against(&self, stored: &Rig) -> Result<(), Unwritable> {
        for (&id, node) in &self.nodes {
            check_node(stored, id, node)?;
        }
        for (&id, surface) in &self.surfaces {
            let fits = match stored.surfaces.get(id.index()) {
                Some(before) => has_same_shape(before, surface),
                None => surface.mesh.index() >= stored.meshes.len(),
            };
            if !fits {
                return Err(Unwritable::MeshShape(surface.mesh));
            }
        }
        Ok(())
    }

    /// Whether these changes can leave keys, bind matrices or vertices in the file that nothing
    /// reads.
    pub fn can_free_data(&self) -> bool {
        !(self.clips.is_empty()
            && self.deleted_clips.is_empty()
            && self.skins.is_empty()
            && self.surfaces.is_empty())
    }
}

fn check_node(stored: &Rig, id: NodeId, node: &Node) -> Result<(), Unwritable> {
    let before = stored.nodes.as_slice().get(id.index());
    if node.is_visible != before.is_none_or(|before| before.is_visible) {
        return Err(Unwritable::Change(ReadOnly::NodeVisibility));
    }
    let is_pinned = stored.pins.by_node.contains_key(&id);
    if node.is_removed && (is_pinned || stored.pins.unknown_extension.is_some()) {
        return Err(Unwritable::Removal(Irremovable::PinnedNode));
    }
    if node.is_stand_in || (before.is_none() && stored.nodes.has_stand_in()) {
        return Err(Unwritable::Change(ReadOnly::SkeletonWithStandIn));
    }
    Ok(())
}

/// Whether two surfaces are the same primitives of the same mesh, with the same vertices but for
/// copies.
fn has_same_shape(before: &Surface, after: &Surface) -> bool {
    let primitives_before = before.primitives.iter().map(|each| each.file_index);
    let primitives_after = after.primitives.iter().map(|each| each.file_index);
    before.mesh == after.mesh
        && before.vertex_count() + after.copied_from.len() == after.vertex_count()
        && primitives_before.eq(primitives_after)
}

/// The items that differ or were added, by their ids. `None` if the list has become shorter.
fn changed<Id: Ord, T: Clone>(
    stored: &[T],
    edited: &[T],
    id_at: fn(usize) -> Id,
    is_same: fn(&T, &T) -> bool,
) -> Option<BTreeMap<Id, T>> {
    if edited.len() < stored.len() {
        return None;
    }
    let differing = edited
        .iter()
        .enumerate()
        .filter(|&(at, item)| stored.get(at).is_none_or(|before| !is_same(before, item)));
    Some(
        differing
            .map(|(at, item)| (id_at(at), item.clone()))
            .collect(),
    )
}
