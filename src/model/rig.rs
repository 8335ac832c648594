use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::{
    AssetPack, Clip, ClipId, Constraint, Defect, DefectKind, Hierarchy, Humanoid, Image,
    Influences, JointSlot, Material, MorphControl, Node, NodeId, Pins, Revision, Shared, Skin,
    Storage, Surface, Weld,
};
use crate::text::listed;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mesh {
    pub name: String,
    pub morph_names: Vec<String>,
    /// Of a mesh that an edit added.
    #[serde(default)]
    pub origin: Option<MeshOrigin>,
}

/// The mesh that another is a copy of. A save takes from it whatever the scene does not hold, such
/// as a third UV set.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MeshOrigin {
    /// A place in [`Rig::packs`], or `None` for the open file.
    pub pack: Option<usize>,
    pub mesh: usize,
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
    pub surface: usize,
    /// `None` if the part is rigid and simply follows its node.
    pub skin: Option<usize>,
}

/// One vertex of one part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId {
    part: u32,
    index: u32,
}

impl VertexId {
    pub fn new(part: usize, index: usize) -> Self {
        Self {
            part: part as u32,
            index: index as u32,
        }
    }

    pub fn part(self) -> usize {
        self.part as usize
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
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
    /// In the order of their meshes.
    pub surfaces: Shared<Vec<Shared<Surface>>>,
    pub clips: Shared<Vec<Clip>>,
    pub storage: Shared<Storage>,
    pub materials: Shared<Vec<Material>>,
    pub images: Shared<Vec<Image>>,
    /// One for each file that meshes were added from. The last of the materials and images are
    /// theirs.
    pub packs: Shared<Vec<Arc<AssetPack>>>,
    pub defects: Shared<Vec<Defect>>,
    /// Each after those that it depends on.
    pub constraints: Shared<Vec<Constraint>>,
    pub humanoid: Shared<Option<Humanoid>>,
    pub pins: Shared<Pins>,
    /// Those of a VRM that move morph targets.
    pub expressions: Shared<Vec<MorphControl>>,
    /// glTF characters face +z, but those of VRM 0 face -z.
    pub faces_backward: bool,
    /// With those that could not be read.
    pub clips_in_file: usize,
    /// No clip has had this id or a later one.
    pub next_clip_id: ClipId,

    /// Follows from the nodes, the surfaces and their weights.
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

    /// Whether nothing was written to since the two were one.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let revisions = |rig: &Self| {
            let Self {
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
                faces_backward: _,
                clips_in_file: _,
                next_clip_id: _,
                parts,
                file: _,
                revision: _,
                binding: _,
                derived: _,
            } = rig;
            [
                nodes.revision(),
                skins.revision(),
                meshes.revision(),
                surfaces.revision(),
                clips.revision(),
                storage.revision(),
                materials.revision(),
                images.revision(),
                packs.revision(),
                defects.revision(),
                constraints.revision(),
                humanoid.revision(),
                pins.revision(),
                expressions.revision(),
                parts.revision(),
            ]
        };
        revisions(self) == revisions(other) && self.faces_backward == other.faces_backward
    }

    /// After an edit: renews whatever follows from the fields that it changed.
    pub(super) fn renew_since(
        &mut self,
        before: &Self,
        weights: &[Arc<Influences>],
        weights_keep_shape: bool,
    ) {
        self.revision = Revision::next();
        let parts = self.placed_parts(weights);
        if parts != *self.parts {
            self.parts = parts.into();
        }
        let keeps_skins = self.skins.is_same(&before.skins);
        let keeps_weld = keeps_skins
            && self.surfaces.is_same(&before.surfaces)
            && self.parts.is_same(&before.parts);
        if !keeps_weld {
            self.derived.weld = Arc::default();
        }
        let parents = |rig: &Self| {
            rig.nodes
                .iter()
                .map(|(_, node)| node.parent)
                .collect::<Vec<_>>()
        };
        let keeps_tree = self.nodes.is_same(&before.nodes) || parents(self) == parents(before);
        // Without skins, the clips say which nodes are bones.
        let keeps_bones = keeps_skins
            && keeps_tree
            && (!self.skins.is_empty() || self.clips.is_same(&before.clips));
        if !keeps_bones {
            self.derived.carriers = Arc::default();
        }
        if !(keeps_weld && keeps_bones && weights_keep_shape) {
            self.binding = Revision::next();
        }
    }

    pub(super) fn placed_parts(&self, weights: &[Arc<Influences>]) -> Vec<Part> {
        let mut parts = Vec::new();
        for (id, node) in self.nodes.iter() {
            let Some(mesh) = node.mesh else { continue };
            let first = self.surfaces.partition_point(|surface| surface.mesh < mesh);
            for surface in
                (first..self.surfaces.len()).take_while(|&at| self.surfaces[at].mesh == mesh)
            {
                let skin = node.skin.filter(|&skin| {
                    weights[surface].width() > 0 && !self.skins[skin].joints.is_empty()
                });
                parts.push(Part {
                    node: id,
                    surface,
                    skin,
                });
            }
        }
        parts
    }

    /// `change` may add nodes at the end. A change that makes a node its own ancestor is a fault,
    /// and is not made.
    pub fn edit_nodes(&mut self, change: impl FnOnce(&mut Vec<Node>)) {
        let mut nodes: Vec<Node> = self.nodes.iter().map(|(_, node)| node.clone()).collect();
        change(&mut nodes);
        if nodes.iter().eq(self.nodes.iter().map(|(_, node)| node)) {
            return;
        }
        match Hierarchy::new(nodes) {
            Ok(hierarchy) => self.nodes = hierarchy.into(),
            Err(node) => debug_assert!(false, "an edit made {node:?} its own ancestor"),
        }
    }

    /// Whether some of a skin's bind matrices stand in for ones that the file has lost.
    pub fn lacks_bind_matrices(&self, skin: usize) -> bool {
        let kinds = [
            DefectKind::MissingBindMatrices(skin),
            DefectKind::NonFiniteBindMatrix(skin),
        ];
        self.defects
            .iter()
            .any(|defect| kinds.contains(&defect.kind))
    }

    /// One that no clip has, or has had.
    fn take_clip_id(&mut self) -> ClipId {
        let unused = self.next_clip_id.0.max(self.clips_in_file as u32);
        let id = self
            .clips
            .iter()
            .map(|clip| clip.id.0 + 1)
            .fold(unused, u32::max);
        self.next_clip_id = ClipId(id + 1);
        ClipId(id)
    }

    /// With a new id, and a number after its name if another clip has that. Returns its name.
    pub fn add_clip(&mut self, clip: Clip) -> String {
        let numbered = (2..).map(|number| format!("{} {number}", clip.label()));
        let mut names = [clip.name.clone()].into_iter().chain(numbered);
        let name = names
            .find(|name| name.is_empty() || self.clips.iter().all(|other| other.name != *name));
        let name = name.unwrap_or_default();
        let added = Clip {
            id: self.take_clip_id(),
            name,
            ..clip
        };
        let label = added.label();
        self.clips.push(added);
        label
    }

    /// The pack's materials and images come after those that the rig has.
    pub fn add_pack(&mut self, pack: Arc<AssetPack>) {
        for mut material in pack.materials.iter().cloned() {
            for texture in material.textures.iter_mut().flatten() {
                texture.key.image += self.images.len();
            }
            self.materials.push(material);
        }
        self.images.extend(pack.images.iter().cloned());
        self.packs.push(pack);
    }

    /// Its place in `clips`.
    pub fn clip_place(&self, id: ClipId) -> Option<usize> {
        self.clips.iter().position(|clip| clip.id == id)
    }

    pub fn surface_of(&self, part: usize) -> &Surface {
        &self.surfaces[self.parts[part].surface]
    }

    pub fn skin_of(&self, part: usize) -> Option<&Skin> {
        self.parts[part].skin.map(|skin| &self.skins[skin])
    }

    /// Of all the parts.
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
                .map(|part| (part.node, part.surface))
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
                .all(|(now, then)| now.surface == then.surface)
    }

    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        (0..self.parts.len()).flat_map(|part| self.vertices_of(part))
    }

    pub fn vertices_of(&self, part: usize) -> impl Iterator<Item = VertexId> + use<> {
        (0..self.surface_of(part).vertex_count()).map(move |index| VertexId::new(part, index))
    }

    pub fn skinned_parts(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.parts.len()).filter(|&part| self.parts[part].skin.is_some())
    }

    pub fn skinned_vertices(&self) -> impl Iterator<Item = VertexId> {
        self.skinned_parts().flat_map(|part| self.vertices_of(part))
    }

    /// In mesh space.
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

    /// That of the node or, if it has no name, of its mesh.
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

    pub fn part_label(&self, part: usize) -> String {
        let Part { node, surface, .. } = self.parts[part];
        let surface = &self.surfaces[surface];
        let name = self.mesh_label(node);
        // The parts of a node are neighbours in the list.
        let has_sibling = [part.wrapping_sub(1), part + 1].iter().any(|&other| {
            self.parts
                .get(other)
                .is_some_and(|other| other.node == node)
        });
        match surface.primitives.first() {
            Some(primitive) if has_sibling => format!("{name} [{}]", primitive.file_index),
            _ => name.to_owned(),
        }
    }

    pub fn joint_label(&self, part: usize, slot: JointSlot) -> String {
        match self.skin_of(part).and_then(|skin| skin.node(slot)) {
            Some(node) => self.nodes.label(node).to_owned(),
            None => format!("missing bone {}", slot.0),
        }
    }

    /// A bone is a joint of some skin or, in a file without skins, any node that a clip moves.
    pub fn is_bone(&self, node: NodeId) -> bool {
        self.bone_carrying(node) == Some(node)
    }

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

    /// The first few of their labels, for a sentence.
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
        for node in self
            .skins
            .iter()
            .flat_map(|skin| skin.joints.iter().copied())
            .chain(moved.map(|each| each.node))
        {
            carriers[node.index()] = Some(node);
        }
        for &node in self.nodes.parents_first() {
            if let (None, Some(parent)) = (carriers[node.index()], self.nodes[node].parent) {
                carriers[node.index()] = carriers[parent.index()];
            }
        }
        carriers
    }
}
