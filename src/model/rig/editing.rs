//! The basic edits of a rig, and the upkeep of what follows from its fields.

use std::sync::Arc;

use super::{Part, Rig};
use crate::model::{
    AssetPack, Clip, ClipId, Feature, Hierarchy, Humanoid, Influences, Node, NodeId, Pin, Revision,
};

impl Rig {
    /// Whether neither rig has been written to since one was copied from the other.
    pub(in crate::model) fn is_same(&self, other: &Self) -> bool {
        self.field_revisions() == other.field_revisions()
            && self.faces_backward == other.faces_backward
    }

    /// The revision of every shared field. The pattern names all fields, so that a new one cannot
    /// be forgotten.
    fn field_revisions(&self) -> [Revision; 15] {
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
        } = self;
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
    }

    /// Renews whatever follows from the fields that an edit of `before` changed.
    pub(in crate::model) fn renew_since(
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

    /// One part for each surface of each node's mesh. A part is rigid unless its surface has
    /// weights and its skin has joints.
    pub(in crate::model) fn placed_parts(&self, weights: &[Arc<Influences>]) -> Vec<Part> {
        let mut parts = Vec::new();
        for (id, node) in self.nodes.iter() {
            let Some(mesh) = node.mesh else { continue };
            for surface in self.surfaces_of_mesh(mesh) {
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
        let mut nodes = self.nodes.as_slice().to_vec();
        change(&mut nodes);
        if nodes == self.nodes.as_slice() {
            return;
        }
        match Hierarchy::new(nodes) {
            Ok(hierarchy) => self.nodes = hierarchy.into(),
            Err(node) => debug_assert!(false, "an edit made {node:?} its own ancestor"),
        }
    }

    /// Adds a node, which is in the default scene if its parent is.
    pub fn add_node(&mut self, mut node: Node) -> NodeId {
        if let Some(parent) = node.parent {
            node.in_default_scene = self.nodes[parent].in_default_scene;
        }
        self.edit_nodes(|nodes| nodes.push(node));
        NodeId::new(self.nodes.len() - 1)
    }

    /// Replaces a VRM's map. No edit may delete the nodes that it names from then on.
    pub fn set_humanoid(&mut self, humanoid: Humanoid) {
        for node in humanoid.bones.iter().filter_map(|bone| bone.node) {
            self.pins.by_node.insert(node, Pin::Humanoid);
        }
        self.humanoid = Some(humanoid).into();
    }

    /// Gives out an id that no clip has, or has had.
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

    /// Adds the clip with a new id, and with a number after its name if another clip has that name.
    /// Returns its label.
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

    /// Adds the pack's materials and images after those that the rig has.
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

    /// Has the next save write plain glTF in place of these features.
    pub fn store_plainly(&mut self, features: &[Feature]) {
        if features.is_empty() {
            return;
        }
        // The two kinds of pointer are the same channels.
        let pointers = [Feature::NodePointers, Feature::RequiredPointers];
        let drops_pointers = features.iter().any(|feature| pointers.contains(feature));
        self.storage.features.retain(|feature| {
            !(features.contains(feature) || drops_pointers && pointers.contains(feature))
        });
        if drops_pointers {
            for channel in self.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
                channel.by_pointer &= !channel.property.has_plain_channel();
            }
        }
    }

    /// Has the next save take these out of the required extensions. What they say stays in the
    /// file.
    pub fn make_optional(&mut self, extensions: &[String]) {
        if !extensions.is_empty() {
            self.storage
                .other_required
                .retain(|extension| !extensions.contains(&extension.name));
        }
    }
}
