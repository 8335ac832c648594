//! From a description of a pose to world matrices and skin palettes.

use std::sync::OnceLock;

use glam::{Mat4, Quat, Vec3};

use super::matrices::to_world;
use super::node_states::NodeStates;
use super::{ClipReach, DualJoint, PoseSource, PoseSpec};
use crate::engines::{Anchor, Engine};
use crate::model::{Local, NodeId, PartId, Revision, Rig, Skin, SkinId};

/// The state of every node at one moment. The lists are by node index, except the palettes, which
/// are by skin.
pub struct Pose {
    pub revision: Revision,
    pub spec: PoseSpec,
    /// The engine whose way of playing and blending the pose follows.
    pub engine: Engine,
    pub locals: Vec<Local>,
    pub world_from_node: Vec<Mat4>,
    pub morph_weights: Vec<Vec<f32>>,
    /// False where `KHR_node_visibility` hides the node or one above it. The bind pose hides
    /// nothing.
    pub is_visible: Vec<bool>,
    /// For each skin and joint slot, `world_from_joint * joint_from_mesh`.
    pub palettes: Vec<Vec<Mat4>>,
    dual_palettes: Vec<OnceLock<Vec<DualJoint>>>,
}

impl Pose {
    /// The pose as glTF defines it.
    pub fn new(rig: &Rig, spec: impl Into<PoseSpec>) -> Self {
        Self::in_engine(rig, spec, Engine::GLTF)
    }

    /// The pose as an engine plays it. It goes with the weights of an [`super::EngineView`] of the
    /// same engine.
    pub fn in_engine(rig: &Rig, spec: impl Into<PoseSpec>, engine: Engine) -> Self {
        let spec = spec.into();
        let mut states = match spec.base {
            PoseSource::Bind => NodeStates::as_bound(rig),
            PoseSource::Rest | PoseSource::Clip { .. } => NodeStates::at_rest(rig, &engine),
        };
        if let PoseSource::Clip { clip, time_secs } = spec.base {
            states.play(&rig.clips[clip], time_secs, &engine);
        }
        states.pose_by_hand(rig, &spec);
        Self::of_states(rig, spec, engine, states)
    }

    /// Goes to a moment of the clip that `reach` was made for, or back to rest, and works out only
    /// what that clip moves. The pose must be at rest or in that clip, with nothing posed by hand.
    pub fn replay(&mut self, rig: &Rig, reach: &ClipReach, source: PoseSource) {
        let mut states = NodeStates {
            locals: std::mem::take(&mut self.locals),
            morph_weights: std::mem::take(&mut self.morph_weights),
            is_visible: std::mem::take(&mut self.is_visible),
        };
        self.spec = source.into();
        self.revision = Revision::next();
        states.put_to_rest(rig, &reach.nodes, &self.engine);
        if let PoseSource::Clip { clip, time_secs } = source {
            states.play(&rig.clips[clip], time_secs, &self.engine);
        }
        states.pose_by_hand(rig, &self.spec);
        self.locals = states.locals;
        self.morph_weights = states.morph_weights;
        self.is_visible = states.is_visible;
        for &node in &reach.nodes {
            let parent = rig.nodes[node].parent;
            let world_from_parent = parent.map_or(Mat4::IDENTITY, |parent| self.world(parent));
            self.world_from_node[node.index()] =
                world_from_parent * self.locals[node.index()].parent_from_node();
            self.is_visible[node.index()] &=
                parent.is_none_or(|parent| self.is_visible[parent.index()]);
        }
        for &skin in &reach.skins {
            self.palettes[skin] = palette(&rig.skins[skin], &self.world_from_node);
            self.dual_palettes[skin].take();
        }
    }

    /// This pose with other rotations on some nodes, which are not normalized.
    pub fn with_raw_rotations(
        &self,
        rig: &Rig,
        rotations: impl IntoIterator<Item = (NodeId, Quat)>,
    ) -> Self {
        let mut locals = self.locals.clone();
        for (node, rotation) in rotations {
            if let Local::Parts(parts) = &mut locals[node.index()] {
                parts.rotation = rotation;
            }
        }
        let states = NodeStates {
            locals,
            morph_weights: self.morph_weights.clone(),
            is_visible: self.is_visible.clone(),
        };
        Self::of_states(rig, self.spec.clone(), self.engine, states)
    }

    fn of_states(rig: &Rig, spec: PoseSpec, engine: Engine, states: NodeStates) -> Self {
        let NodeStates {
            locals,
            morph_weights,
            mut is_visible,
        } = states;
        let world_from_node = to_world(rig, &locals, spec.world_from_scene());
        if is_visible.contains(&false) {
            for &node in rig.nodes.parents_first() {
                is_visible[node.index()] &= rig.nodes[node]
                    .parent
                    .is_none_or(|parent| is_visible[parent.index()]);
            }
        }
        Self {
            revision: Revision::next(),
            palettes: rig
                .skins
                .iter()
                .map(|skin| palette(skin, &world_from_node))
                .collect(),
            dual_palettes: vec![OnceLock::new(); rig.skins.len()],
            spec,
            engine,
            locals,
            world_from_node,
            morph_weights,
            is_visible,
        }
    }

    /// Where the share that a skinned part's weights leave short of 1 pulls its vertices.
    #[inline]
    pub fn anchor(&self, rig: &Rig, part: PartId) -> Vec3 {
        let model = || self.spec.world_from_scene().w_axis.truncate();
        match self.engine.anchor {
            Anchor::World => Vec3::ZERO,
            Anchor::Model => model(),
            Anchor::MeshNode => self.origin(rig.parts[part].node),
            Anchor::Skeleton => {
                let first = rig
                    .skin_of(part)
                    .and_then(|skin| skin.joints.first().copied());
                let top = std::iter::successors(first, |&bone| rig.parent_bone(bone)).last();
                top.and_then(|top| rig.nodes[top].parent)
                    .map_or_else(model, |holder| self.origin(holder))
            }
        }
    }

    /// Of the `wanted` parts, those that the file does not hide in this pose.
    pub fn shown_parts(&self, rig: &Rig, wanted: &[bool]) -> Vec<bool> {
        rig.parts
            .iter()
            .zip(wanted)
            .map(|(part, &wanted)| wanted && self.is_visible[part.node.index()])
            .collect()
    }

    pub fn world(&self, node: NodeId) -> Mat4 {
        self.world_from_node[node.index()]
    }

    pub fn origin(&self, node: NodeId) -> Vec3 {
        self.world(node).w_axis.truncate()
    }

    /// A skin's palette as dual quaternions, which are worked out on first use.
    pub fn dual_palette(&self, rig: &Rig, skin: SkinId) -> &[DualJoint] {
        self.dual_palettes[skin].get_or_init(|| {
            DualJoint::palette(&self.palettes[skin], &rig.skins[skin].joint_from_mesh)
        })
    }

    /// A joint that is scaled or sheared unlike the rest of its skin. Dual quaternions cannot carry
    /// that, engines work round it in different ways, and so the two methods no longer compare
    /// cleanly.
    pub fn oddly_scaled_joint(&self, rig: &Rig) -> Option<NodeId> {
        rig.skin_ids().find_map(|skin| {
            DualJoint::odd_one_out(self.dual_palette(rig, skin))
                .map(|slot| rig.skins[skin].joints[slot])
        })
    }
}

fn palette(skin: &Skin, world_from_node: &[Mat4]) -> Vec<Mat4> {
    let pairs = skin.joints.iter().zip(&skin.joint_from_mesh);
    pairs
        .map(|(joint, joint_from_mesh)| world_from_node[joint.index()] * *joint_from_mesh)
        .collect()
}
