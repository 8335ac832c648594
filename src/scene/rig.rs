use std::sync::{Arc, OnceLock};

use glam::{Mat4, Vec3};

use super::{
    Clip, Constraint, Defect, Hierarchy, Humanoid, Image, JointSlot, Material, MorphControl, NodeId,
    Revision, Storage, Surface, Weld,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    pub name: String,
    pub joints: Vec<NodeId>,
    /// The inverse bind matrices, one for each joint.
    pub joint_from_mesh: Vec<Mat4>,
}

impl Skin {
    pub fn node(&self, slot: JointSlot) -> Option<NodeId> {
        self.joints.get(slot.index()).copied()
    }

    pub fn slot(&self, node: NodeId) -> Option<JointSlot> {
        self.joints.iter().position(|&joint| joint == node).map(|slot| JointSlot(slot as u16))
    }
}

#[derive(Clone, Debug)]
pub struct Mesh {
    pub name: String,
    pub morph_names: Vec<String>,
}

/// A surface placed by a node. A mesh under several nodes gives several parts with the same weights.
#[derive(Clone, Copy, Debug)]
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
        Self { part: part as u32, index: index as u32 }
    }

    pub fn part(self) -> usize {
        self.part as usize
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// Everything about a character but its weights.
#[derive(Clone)]
pub struct Rig {
    /// Names the opened file.
    pub revision: Revision,
    /// Changes when a repair changes bind matrices, rotations or storage. Nothing else here ever changes.
    pub motion_revision: Revision,
    pub defects: Vec<Defect>,
    pub storage: Storage,
    pub nodes: Hierarchy,
    /// Each after those that it depends on.
    pub constraints: Vec<Constraint>,
    pub humanoid: Option<Humanoid>,
    /// Those of a VRM that move morph targets.
    pub expressions: Vec<MorphControl>,
    pub skins: Vec<Skin>,
    pub meshes: Vec<Mesh>,
    pub surfaces: Vec<Surface>,
    pub parts: Vec<Part>,
    /// For each node.
    pub in_default_scene: Vec<bool>,
    pub clips: Vec<Clip>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// glTF characters face +z, but those of VRM 0 face -z.
    pub faces_backward: bool,
    bones: OnceLock<Vec<Option<NodeId>>>,
    weld: Arc<OnceLock<Weld>>,
}

impl Rig {
    pub fn new(nodes: Hierarchy) -> Self {
        Self {
            revision: Revision::next(),
            in_default_scene: vec![true; nodes.len()],
            nodes,
            skins: Vec::new(),
            meshes: Vec::new(),
            surfaces: Vec::new(),
            parts: Vec::new(),
            clips: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
            faces_backward: false,
            bones: OnceLock::new(),
            weld: Arc::default(),
            motion_revision: Revision::next(),
            defects: Vec::new(),
            storage: Storage::default(),
            constraints: Vec::new(),
            humanoid: None,
            expressions: Vec::new(),
        }
    }

    pub fn surface_of(&self, part: usize) -> &Surface {
        &self.surfaces[self.parts[part].surface]
    }

    pub fn skin_of(&self, part: usize) -> Option<&Skin> {
        self.parts[part].skin.map(|skin| &self.skins[skin])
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
        self.parts.iter().map(|part| self.in_default_scene[part.node.index()]).collect()
    }

    pub fn part_label(&self, part: usize) -> String {
        let Part { node, surface, .. } = self.parts[part];
        let surface = &self.surfaces[surface];
        let mesh_name = &self.meshes[surface.mesh].name;
        let unnamed = self.nodes[node].name.is_empty() && !mesh_name.is_empty();
        let name = if unnamed { mesh_name } else { self.nodes.label(node) };
        // The parts of a node are neighbours in the list.
        let has_sibling = [part.wrapping_sub(1), part + 1]
            .iter()
            .any(|&other| self.parts.get(other).is_some_and(|other| other.node == node));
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
        self.nodes.parents_first().iter().copied().filter(|&node| self.is_bone(node))
    }

    /// The node itself if it is a bone, else the nearest bone above it.
    pub fn bone_carrying(&self, node: NodeId) -> Option<NodeId> {
        self.bones.get_or_init(|| self.find_carriers())[node.index()]
    }

    pub fn parent_bone(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node].parent.and_then(|parent| self.bone_carrying(parent))
    }

    pub fn weld(&self) -> &Weld {
        self.weld.get_or_init(|| Weld::new(self))
    }

    fn find_carriers(&self) -> Vec<Option<NodeId>> {
        let mut carriers = vec![None; self.nodes.len()];
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        let moved = channels.filter(|each| self.skins.is_empty() && each.property.is_transform());
        for node in
            self.skins.iter().flat_map(|skin| skin.joints.iter().copied()).chain(moved.map(|each| each.node))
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
