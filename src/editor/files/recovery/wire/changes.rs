//! All that a scene has and its file lacks, in versions 2 and 3 of the recovery format.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clip::Clip;
use super::convert_all;
use super::mesh::{Mesh, Surface};
use super::skeleton::{Humanoid, Node, Skin};
use super::weights::SurfaceWeights;
use crate::formats;
use crate::formats::ChangeSet;
use crate::model::{ClipId, MeshId, NodeId, Scene, SkinId, SurfaceId};

#[derive(Serialize, Deserialize)]
pub struct Changes {
    pub(super) rig: RigChanges,
    pub(super) weights: Vec<SurfaceWeights>,
}

impl From<ChangeSet> for Changes {
    fn from(ChangeSet { rig, weights }: ChangeSet) -> Self {
        Self {
            rig: rig.into(),
            weights: convert_all(weights),
        }
    }
}

impl Changes {
    /// Makes these changes to the scene that they were taken against.
    pub fn applied_to(self, stored: &Scene) -> Scene {
        let rig_changes = formats::RigChanges::from(self.rig);
        stored.with_rig_and_weights(|rig, weights| {
            rig_changes.apply(rig);
            weights.resize(rig.surfaces.len(), Arc::default());
            for changed in &self.weights {
                changed.apply(Arc::make_mut(&mut weights[changed.surface()]));
            }
        })
    }
}

/// Each map holds the new value of what changed or was added, under its number.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RigChanges {
    nodes: BTreeMap<u32, Node>,
    skins: BTreeMap<u32, Skin>,
    meshes: BTreeMap<u32, Mesh>,
    surfaces: BTreeMap<u32, Surface>,
    /// The glTF text of each pack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    material_packs: Vec<String>,
    clips: Vec<Clip>,
    deleted_clips: BTreeSet<u32>,
    stored_plainly: Vec<Feature>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    made_optional: Vec<String>,
    dropped_lists: Vec<EmptyList>,
    #[serde(skip_serializing_if = "Option::is_none")]
    humanoid: Option<Humanoid>,
}

impl From<formats::RigChanges> for RigChanges {
    fn from(rig_changes: formats::RigChanges) -> Self {
        let formats::RigChanges {
            nodes,
            skins,
            meshes,
            surfaces,
            packs,
            clips,
            deleted_clips,
            stored_plainly,
            made_optional,
            dropped_lists,
            humanoid,
        } = rig_changes;
        Self {
            nodes: convert_map(nodes, |id| id.0),
            skins: convert_map(skins, |id| id.0),
            meshes: convert_map(meshes, |id| id.0),
            surfaces: convert_map(surfaces, |id| id.0),
            material_packs: packs,
            clips: convert_all(clips),
            deleted_clips: deleted_clips.into_iter().map(|id| id.0).collect(),
            stored_plainly: convert_all(stored_plainly),
            made_optional,
            dropped_lists: convert_all(dropped_lists),
            humanoid: humanoid.map(Into::into),
        }
    }
}

impl From<RigChanges> for formats::RigChanges {
    fn from(rig_changes: RigChanges) -> Self {
        let RigChanges {
            nodes,
            skins,
            meshes,
            surfaces,
            material_packs,
            clips,
            deleted_clips,
            stored_plainly,
            made_optional,
            dropped_lists,
            humanoid,
        } = rig_changes;
        Self {
            nodes: convert_map(nodes, NodeId),
            skins: convert_map(skins, SkinId),
            meshes: convert_map(meshes, MeshId),
            surfaces: convert_map(surfaces, SurfaceId),
            packs: material_packs,
            clips: convert_all(clips),
            deleted_clips: deleted_clips.into_iter().map(ClipId).collect(),
            stored_plainly: convert_all(stored_plainly),
            made_optional,
            dropped_lists: convert_all(dropped_lists),
            humanoid: humanoid.map(Into::into),
        }
    }
}

/// Converts the keys of a map with `convert_key`, and its values to or from their type in the
/// format.
fn convert_map<K, L: Ord, A, B: From<A>>(
    map: BTreeMap<K, A>,
    convert_key: impl Fn(K) -> L,
) -> BTreeMap<L, B> {
    map.into_iter()
        .map(|(key, value)| (convert_key(key), value.into()))
        .collect()
}

wire_enum! {
    Feature for Feature {
        Draco = Draco,
        MeshoptExt = MeshoptExt,
        MeshoptKhr = MeshoptKhr,
        Quantization = Quantization,
        WebpTextures = WebpTextures,
        Ktx2Textures = Ktx2Textures,
        NodePointers = NodePointers,
        EmptyAccessors = EmptyAccessors,
        JpegTextures = JpegTextures,
        FansAndLoops = FansAndLoops,
        SparseData = SparseData,
        RequiredPointers = RequiredPointers,
    }
}

wire_enum! {
    EmptyList for EmptyList {
        Skins = Skins,
        Animations = Animations,
    }
}
