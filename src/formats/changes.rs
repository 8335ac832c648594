//! What a scene has that its file lacks. The save and the recovery file both start from this.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::{
    AssetPack, Clip, ClipId, EmptyList, Feature, Influences, Mesh, Node, NodeId, Rig, Scene,
    Shared, Skin, Storage, Surface,
};

/// A change that no save could write. It is refused, so that an edit is never lost in silence.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unwritable {
    #[error("Rigscope cannot write a change to {0}")]
    Kind(&'static str),
    #[error("Rigscope cannot write a change to the number of vertices or primitives of mesh {0}")]
    MeshShape(usize),
    #[error("Rigscope cannot write the removal of {0}")]
    Removal(&'static str),
    #[error("Rigscope cannot write the clips in another order")]
    ClipOrder,
    #[error("the edits belong to another file")]
    OtherFile,
}

pub struct ChangeSet {
    pub rig: RigChanges,
    pub weights: Vec<WeightChange>,
}

/// Each map holds the new value of what changed or was added, under its number.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RigChanges {
    pub nodes: BTreeMap<usize, Node>,
    pub skins: BTreeMap<usize, Skin>,
    pub meshes: BTreeMap<usize, Mesh>,
    pub surfaces: BTreeMap<usize, Surface>,
    /// The text of each.
    #[serde(rename = "material_packs", skip_serializing_if = "Vec::is_empty")]
    pub packs: Vec<String>,
    /// Those that changed, and then those that were added.
    pub clips: Vec<Clip>,
    pub deleted_clips: BTreeSet<ClipId>,
    pub stored_plainly: Vec<Feature>,
    /// Extensions that are no longer required.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub made_optional: Vec<String>,
    pub dropped_lists: Vec<EmptyList>,
}

pub struct WeightChange {
    pub surface: usize,
    pub edited: Arc<Influences>,
    /// The rows that differ. `None` where the weights are new, or of another shape.
    pub rows: Option<Vec<u32>>,
}

impl ChangeSet {
    pub fn between(stored: &Scene, edited: &Scene) -> Result<Self, Unwritable> {
        // Without `..`, so that a new field cannot be forgotten here.
        let Scene { rig, weights } = edited;
        let mut changed_weights = Vec::new();
        for (surface, edited) in weights.iter().enumerate() {
            let before = stored
                .weights
                .get(surface)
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
        let fixed = [
            (
                "materials",
                only_gains_packs || materials.is_same(&stored.materials),
            ),
            ("images", only_gains_packs || images.is_same(&stored.images)),
            ("what the file lacks", defects.is_same(&stored.defects)),
            ("constraints", constraints.is_same(&stored.constraints)),
            ("the humanoid map", humanoid.is_same(&stored.humanoid)),
            ("what extensions depend on", pins.is_same(&stored.pins)),
            ("expressions", expressions.is_same(&stored.expressions)),
            (
                "the way that the character faces",
                *faces_backward == stored.faces_backward,
            ),
        ];
        if let Some((kind, _)) = fixed.into_iter().find(|(_, is_same)| !is_same) {
            return Err(Unwritable::Kind(kind));
        }
        let mut changes = Self {
            nodes: changed("nodes", stored.nodes.as_slice(), nodes.as_slice(), Node::eq)?,
            skins: changed("skins", &stored.skins, skins, Skin::eq)?,
            meshes: changed("meshes", &stored.meshes, meshes, Mesh::eq)?,
            packs: packs.iter().map(|pack| pack.gltf.clone()).collect(),
            ..Self::default()
        };
        for (at, surface) in changed("surfaces", &stored.surfaces, surfaces, Shared::is_same)? {
            changes.surfaces.insert(at, Surface::clone(&surface));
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
        } = edited;
        let only_drops = features.is_subset(&stored.features)
            && empty_lists.is_subset(&stored.empty_lists)
            && other_required
                .iter()
                .all(|extension| stored.other_required.contains(extension));
        let keeps_rest =
            (other_pointer, strict_fault) == (&stored.other_pointer, &stored.strict_fault);
        if !(only_drops && keeps_rest) {
            return Err(Unwritable::Kind(
                "the file's compression or extensions, other than removing them",
            ));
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

    /// Refuses what is of a kind that can be written, but not in this way.
    fn check_against(&self, stored: &Rig) -> Result<(), Unwritable> {
        for (&at, node) in &self.nodes {
            let before = stored.nodes.as_slice().get(at);
            if node.is_visible != before.is_none_or(|before| before.is_visible) {
                return Err(Unwritable::Kind("a node's visibility"));
            }
            let is_pinned = stored.pins.by_node.contains_key(&NodeId(at as u32));
            if node.is_removed && (is_pinned || stored.pins.unknown_extension.is_some()) {
                return Err(Unwritable::Removal(
                    "a node that an extension may depend on",
                ));
            }
            if node.is_stand_in || (before.is_none() && stored.nodes.has_stand_in()) {
                return Err(Unwritable::Kind(
                    "the skeleton of a file that names a bone which it does not have",
                ));
            }
        }
        for (&at, surface) in &self.surfaces {
            let shape = |surface: &Surface| {
                let primitives: Vec<usize> = surface
                    .primitives
                    .iter()
                    .map(|each| each.file_index)
                    .collect();
                (surface.mesh, surface.vertex_count(), primitives)
            };
            let fits = match stored.surfaces.get(at) {
                Some(before) => shape(before) == shape(surface),
                None => surface.mesh >= stored.meshes.len(),
            };
            if !fits {
                return Err(Unwritable::MeshShape(surface.mesh));
            }
        }
        let changes_morphs = |(&at, mesh): (&usize, &Mesh)| {
            stored
                .meshes
                .get(at)
                .is_some_and(|before| before.morph_names != mesh.morph_names)
        };
        if self.meshes.iter().any(changes_morphs) {
            return Err(Unwritable::Kind("the list of a mesh's morph targets"));
        }
        Ok(())
    }

    /// Whether they can leave keys, bind matrices or vertices in the file that nothing reads.
    pub fn can_free_data(&self) -> bool {
        !(self.clips.is_empty()
            && self.deleted_clips.is_empty()
            && self.skins.is_empty()
            && self.surfaces.is_empty())
    }

    /// Makes these changes to the rig that they were taken against.
    pub fn apply(&self, rig: &mut Rig) {
        rig.edit_nodes(|nodes| put(nodes, self.nodes.clone()));
        if !self.skins.is_empty() {
            put(&mut rig.skins, self.skins.clone());
        }
        if !self.meshes.is_empty() {
            put(&mut rig.meshes, self.meshes.clone());
        }
        if !self.surfaces.is_empty() {
            put(
                &mut rig.surfaces,
                self.surfaces
                    .iter()
                    .map(|(&at, surface)| (at, surface.clone().into())),
            );
        }
        for gltf in &self.packs {
            rig.add_pack(super::gltf::asset_pack::read(gltf.clone()).into());
        }
        if !self.clips.is_empty() || !self.deleted_clips.is_empty() {
            let mut by_id: BTreeMap<ClipId, &Clip> = rig
                .clips
                .iter()
                .chain(&self.clips)
                .map(|clip| (clip.id, clip))
                .collect();
            by_id.retain(|id, _| !self.deleted_clips.contains(id));
            rig.clips = by_id.into_values().cloned().collect();
        }
        rig.store_plainly(&self.stored_plainly);
        rig.make_optional(&self.made_optional);
        for list in &self.dropped_lists {
            rig.storage.empty_lists.remove(list);
        }
    }
}

fn changed<T: Clone>(
    kind: &'static str,
    stored: &[T],
    edited: &[T],
    is_same: fn(&T, &T) -> bool,
) -> Result<BTreeMap<usize, T>, Unwritable> {
    if edited.len() < stored.len() {
        return Err(Unwritable::Removal(kind));
    }
    let differing = edited
        .iter()
        .enumerate()
        .filter(|&(at, item)| stored.get(at).is_none_or(|before| !is_same(before, item)));
    Ok(differing.map(|(at, item)| (at, item.clone())).collect())
}

fn put<T>(list: &mut Vec<T>, changes: impl IntoIterator<Item = (usize, T)>) {
    for (at, item) in changes {
        match list.get_mut(at) {
            Some(old) => *old = item,
            None => list.push(item),
        }
    }
}
