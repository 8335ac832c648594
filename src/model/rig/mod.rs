//! The rig, which is all of a character but its weights, and the ways to look things up in it.

mod editing;
mod morph_controls;
pub mod weld;

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use self::weld::Weld;
use super::{
    AssetPack, Clip, ClipId, Constraint, Defect, DefectKind, Hierarchy, Humanoid, Image, JointSlot,
    Material, MeshId, MorphControl, NodeId, PartId, Pins, Revision, Shared, Skin, SkinId, Storage,
    Surface, SurfaceId, VertexId, VertexIndex,
};
use crate::text::listed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub name: String,
    pub morph_names: Vec<String>,
    /// For each morph target, the one of the file that it stems from. It is `None` until an edit
    /// changes the list.
    pub morph_sources: Option<Vec<Option<MorphSource>>>,
    /// A save stores every target sparse where that is smaller.
    pub compacts_morphs: bool,
    /// Where the mesh was copied from, if an edit added it.
    pub origin: Option<MeshOrigin>,
}

/// A morph target of the file. One that stems from it takes part in the same VRM expressions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphSource {
    pub mesh: MeshId,
    pub target: usize,
}

impl Mesh {
    /// `id` is this mesh's.
    pub fn morph_source(&self, id: MeshId, target: usize) -> Option<MorphSource> {
        match &self.morph_sources {
            Some(sources) => sources[target],
            None => Some(MorphSource { mesh: id, target }),
        }
    }

    /// The index in the file of the target whose place this one takes. Of several that stem from
    /// one, only the first does.
    pub fn stored_target(&self, id: MeshId, target: usize) -> Option<usize> {
        let source = self
            .morph_source(id, target)
            .filter(|source| source.mesh == id)?;
        let earlier = self
            .morph_sources
            .as_ref()
            .map_or(&[][..], |sources| &sources[..target]);
        (!earlier.contains(&Some(source))).then_some(source.target)
    }
}

/// The mesh that another is a copy of. A save takes from it whatever the scene does not hold, such
/// as a third UV set.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshOrigin {
    /// A place in [`Rig::packs`], or `None` for the open file.
    pub pack: Option<usize>,
    pub mesh: MeshId,
    /// The node that held it in another file.
    pub node: Option<usize>,
    /// For each primitive of the copy, its index in the original.
    pub primitives: Vec<usize>,
}

/// A surface placed by a node. A mesh under several nodes gives several parts with the same
/// weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub node: NodeId,
    pub surface: SurfaceId,
    /// `None` if the part is rigid and simply follows its node.
    pub skin: Option<SkinId>,
}

/// Everything about a character but its weights. A copy shares each field until it is written to.
///
/// Nodes, skins, meshes and surfaces are only ever added at the end, and a removed node or skin
/// keeps its place, so their numbers stay put through every edit and save.
#[derive(Clone)]
pub struct Rig {
    pub nodes: Shared<Hierarchy>,
    pub skins: Shared<Vec<Skin>>,
    pub meshes: Shared<Vec<Mesh>>,
    /// The surfaces are in the order of their meshes.
    pub surfaces: Shared<Vec<Shared<Surface>>>,
    pub clips: Shared<Vec<Clip>>,
    pub storage: Shared<Storage>,
    pub materials: Shared<Vec<Material>>,
    pub images: Shared<Vec<Image>>,
    /// There is one pack for each file that meshes were added from. The last of the materials and
    /// images are theirs.
    pub packs: Shared<Vec<Arc<AssetPack>>>,
    pub defects: Shared<Vec<Defect>>,
    /// Each constraint comes after those that it depends on.
    pub constraints: Shared<Vec<Constraint>>,
    pub humanoid: Shared<Option<Humanoid>>,
    pub pins: Shared<Pins>,
    /// The expressions of a VRM that move morph targets.
    pub expressions: Shared<Vec<MorphControl>>,
    /// glTF characters face +z, but those of VRM 0 face -z.
    pub faces_backward: bool,
    /// How many clips the file has, counting those that could not be read.
    pub clips_in_file: usize,
    /// No clip has had this id or a later one.
    pub next_clip_id: ClipId,

    /// The parts follow from the nodes, the surfaces and their weights.
    pub parts: Shared<Vec<Part>>,
    /// Names the opened file.
    pub file: Revision,
    /// Changes with anything above.
    pub revision: Revision,
    /// Changes with the geometry, the skins, or which bone hangs from which; not with keys, names
    /// or rest transforms.
    pub binding: Revision,
    pub derived: Derived,
}

/// What is worked out from a rig when it is first needed, and kept for as long as what it reads
/// stays the same.
#[derive(Clone, Default)]
pub struct Derived {
    /// For each node, the answer of [`Rig::bone_carrying`].
    carriers: Arc<OnceLock<Vec<Option<NodeId>>>>,
    weld: Arc<OnceLock<Weld>>,
}

impl Rig {
    pub fn new(nodes: Hierarchy) -> Self {
        Self {
            nodes: nodes.into(),
            skins: Shared::default(),
            meshes: Shared::default(),
            surfaces: Shared::default(),
            clips: Shared::default(),
            storage: Shared::default(),
            materials: Shared::default(),
            images: Shared::default(),
            packs: Shared::default(),
            defects: Shared::default(),
            constraints: Shared::default(),
            humanoid: Shared::default(),
            pins: Shared::default(),
            expressions: Shared::default(),
            faces_backward: false,
            clips_in_file: 0,
            next_clip_id: ClipId(0),
            parts: Shared::default(),
            file: Revision::next(),
            revision: Revision::next(),
            binding: Revision::next(),
            derived: Derived::default(),
        }
    }

    pub fn part_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = PartId> + ExactSizeIterator + Clone + use<> {
        PartId::all(self.parts.len())
    }

    pub fn skin_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = SkinId> + ExactSizeIterator + Clone + use<> {
        SkinId::all(self.skins.len())
    }

    pub fn mesh_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = MeshId> + ExactSizeIterator + Clone + use<> {
        MeshId::all(self.meshes.len())
    }

    pub fn surface_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = SurfaceId> + ExactSizeIterator + Clone + use<> {
        SurfaceId::all(self.surfaces.len())
    }

    /// Whether some of a skin's bind matrices stand in for ones that the file has lost.
    pub fn lacks_bind_matrices(&self, skin: SkinId) -> bool {
        let kinds = [
            DefectKind::MissingBindMatrices(skin),
            DefectKind::NonFiniteBindMatrix(skin),
        ];
        self.defects
            .iter()
            .any(|defect| kinds.contains(&defect.kind))
    }

    /// A clip's place in `clips`.
    pub fn clip_place(&self, id: ClipId) -> Option<usize> {
        self.clips.iter().position(|clip| clip.id == id)
    }

    pub fn surfaces_of_mesh(
        &self,
        mesh: MeshId,
    ) -> impl Iterator<Item = SurfaceId> + Clone + use<> {
        let first = self.surfaces.partition_point(|surface| surface.mesh < mesh);
        let end = self
            .surfaces
            .partition_point(|surface| surface.mesh <= mesh);
        (first..end).map(SurfaceId::new)
    }

    /// The nodes that show a mesh.
    pub fn holders_of(&self, mesh: MeshId) -> impl Iterator<Item = NodeId> {
        self.nodes
            .iter()
            .filter(move |(_, node)| node.mesh == Some(mesh))
            .map(|(id, _)| id)
    }

    pub fn surface_of(&self, part: PartId) -> &Surface {
        &self.surfaces[self.parts[part].surface]
    }

    pub fn skin_of(&self, part: PartId) -> Option<&Skin> {
        self.parts[part].skin.map(|skin| &self.skins[skin])
    }

    /// The number of vertices in all the parts together.
    pub fn vertex_count(&self) -> usize {
        self.parts
            .iter()
            .map(|part| self.surfaces[part.surface].vertex_count())
            .sum()
    }

    /// Whether a node, a part or a clip's place means the same in both.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        let parts = |rig: &Self| {
            rig.parts
                .iter()
                .map(|part| {
                    (
                        part.node,
                        part.surface,
                        rig.surfaces[part.surface].vertex_count(),
                    )
                })
                .collect::<Vec<_>>()
        };
        let clips = |rig: &Self| rig.clips.iter().map(|clip| clip.id).collect::<Vec<_>>();
        let nodes = |rig: &Self| {
            rig.nodes
                .iter()
                .map(|(_, node)| node.is_removed)
                .collect::<Vec<_>>()
        };
        nodes(self) == nodes(other)
            && self.skins.len() == other.skins.len()
            && parts(self) == parts(other)
            && clips(self) == clips(other)
    }

    /// Whether every [`VertexId`] of the `earlier` rig names the same vertex in this one.
    pub fn numbers_vertices_like(&self, earlier: &Self) -> bool {
        self.parts.len() >= earlier.parts.len()
            && self
                .parts
                .iter()
                .zip(earlier.parts.iter())
                .all(|(now, then)| {
                    now.surface == then.surface
                        && self.surfaces[now.surface].vertex_count()
                            >= earlier.surfaces[then.surface].vertex_count()
                })
    }

    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        self.part_ids().flat_map(|part| self.vertices_of(part))
    }

    pub fn vertices_of(&self, part: PartId) -> impl Iterator<Item = VertexId> + use<> {
        VertexIndex::all(self.surface_of(part).vertex_count())
            .map(move |index| VertexId::new(part, index))
    }

    /// About `most` vertices, spread evenly over the parts that are drawn when the file is opened.
    pub fn shown_sample(&self, most: usize) -> Vec<VertexId> {
        let is_shown = self.default_visibility();
        let stride = self.vertex_count().div_ceil(most).max(1);
        self.part_ids()
            .filter(|&part| is_shown[part])
            .flat_map(|part| self.vertices_of(part).step_by(stride))
            .collect()
    }

    pub fn skinned_parts(&self) -> impl Iterator<Item = PartId> + Clone {
        self.part_ids()
            .filter(|&part| self.parts[part].skin.is_some())
    }

    pub fn skinned_vertices(&self) -> impl Iterator<Item = VertexId> {
        self.skinned_parts().flat_map(|part| self.vertices_of(part))
    }

    /// Where a vertex lies in mesh space.
    #[inline]
    pub fn position(&self, vertex: VertexId) -> Vec3 {
        self.surface_of(vertex.part()).positions[vertex.index()]
    }

    /// For each part, the slot that a bone has in its skin.
    pub fn slots_of(&self, bone: NodeId) -> Vec<Option<JointSlot>> {
        let by_skin: Vec<_> = self.skins.iter().map(|skin| skin.slot(bone)).collect();
        self.parts.iter().map(|part| by_skin[part.skin?]).collect()
    }

    /// For each part, whether it is drawn when the file is first opened.
    pub fn default_visibility(&self) -> Vec<bool> {
        self.parts
            .iter()
            .map(|part| self.nodes[part.node].in_default_scene)
            .collect()
    }

    /// The label of the node or, if the node has no name, the name of its mesh.
    pub fn mesh_label(&self, node: NodeId) -> &str {
        let mesh_name = self.nodes[node]
            .mesh
            .map_or("", |mesh| &self.meshes[mesh].name);
        if self.nodes[node].name.is_empty() && !mesh_name.is_empty() {
            mesh_name
        } else {
            self.nodes.label(node)
        }
    }

    /// The label of the part's mesh, with the number of a primitive if its node has several parts.
    pub fn part_label(&self, part: PartId) -> String {
        let Part { node, surface, .. } = self.parts[part];
        let surface = &self.surfaces[surface];
        let name = self.mesh_label(node);
        // The parts of a node are neighbours in the list.
        let neighbours = [part.index().wrapping_sub(1), part.index() + 1];
        let has_sibling = neighbours.iter().any(|&other| {
            self.parts
                .get(other)
                .is_some_and(|other| other.node == node)
        });
        match surface.primitives.first() {
            Some(primitive) if has_sibling => format!("{name} [{}]", primitive.file_index),
            _ => name.to_owned(),
        }
    }

    pub fn joint_label(&self, part: PartId, slot: JointSlot) -> String {
        match self.skin_of(part).and_then(|skin| skin.node(slot)) {
            Some(node) => self.nodes.label(node).to_owned(),
            None => format!("missing bone {}", slot.0),
        }
    }

    /// A bone is a joint of some skin or, in a file without skins, any node that a clip moves.
    pub fn is_bone(&self, node: NodeId) -> bool {
        self.bone_carrying(node) == Some(node)
    }

    /// All the nodes that no edit has removed, parents first.
    pub fn present_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes
            .parents_first()
            .iter()
            .copied()
            .filter(|&node| !self.nodes[node].is_removed)
    }

    /// All the bones, parents first.
    pub fn bones(&self) -> impl Iterator<Item = NodeId> {
        self.nodes
            .parents_first()
            .iter()
            .copied()
            .filter(|&node| self.is_bone(node))
    }

    /// The node itself if it is a bone, else the nearest bone above it.
    pub fn bone_carrying(&self, node: NodeId) -> Option<NodeId> {
        self.derived.carriers.get_or_init(|| self.find_carriers())[node.index()]
    }

    /// The labels of the first few of these nodes, for a sentence.
    pub fn listed(&self, nodes: &[NodeId]) -> String {
        listed(nodes.iter().map(|&node| self.nodes.label(node)))
    }

    pub fn parent_bone(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node]
            .parent
            .and_then(|parent| self.bone_carrying(parent))
    }

    pub fn weld(&self) -> &Weld {
        self.derived.weld.get_or_init(|| Weld::new(self))
    }

    fn find_carriers(&self) -> Vec<Option<NodeId>> {
        let mut carriers = vec![None; self.nodes.len()];
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        let moved = channels.filter(|each| self.skins.is_empty() && each.property.is_transform());
        let joints = self
            .skins
            .iter()
            .flat_map(|skin| skin.joints.iter().copied());
        for node in joints.chain(moved.map(|each| each.node)) {
            carriers[node.index()] = Some(node);
        }
        for &node in self.nodes.parents_first() {
            if carriers[node.index()].is_none()
                && let Some(parent) = self.nodes[node].parent
            {
                carriers[node.index()] = carriers[parent.index()];
            }
        }
        carriers
    }
}
