//! From a description of a pose to world matrices and skin palettes.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{Mat4, Quat, Vec3};

use super::playback::constraints::constrained_rotation;
use super::playback::play::Playhead;
use super::{BindPose, ClipReach, DualJoint, Motion};
use crate::engines::Anchor;
use crate::engines::Engine;
use crate::model::{Clip, Local, Node, NodeId, Property, Revision, Rig, Skin, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PoseSource {
    /// Where the bind matrices say the joints were when the mesh was bound.
    Bind,
    /// The nodes' own transforms.
    #[default]
    Rest,
    Clip {
        clip: usize,
        time_secs: f32,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PoseSpec {
    pub base: PoseSource,
    /// On top of the base: a move in the parent's space, then a turn and a scale in the node's own.
    pub offsets: BTreeMap<NodeId, Transform>,
    /// By node and target, in place of the base's weight.
    pub morph_weights: BTreeMap<(NodeId, usize), f32>,
    pub motion: Option<Motion>,
    /// The whole character stands this far along x from where the file has it.
    pub away_metres: f32,
}

impl PoseSpec {
    fn world_from_scene(&self) -> Mat4 {
        Mat4::from_translation(Vec3::X * self.away_metres)
            * self.motion.map_or(Mat4::IDENTITY, |motion| motion.travel())
    }

    /// The same moment in a later state of the rig. `None` if its clip is gone.
    pub fn carried(mut self, from: &Rig, to: &Rig) -> Option<Self> {
        if let PoseSource::Clip { clip, .. } = &mut self.base {
            *clip = to.clip_place(from.clips[*clip].id)?;
        }
        Some(self)
    }

    /// Ends a sentence: "at 0.40 s of Run".
    pub fn describe(&self, rig: &Rig) -> String {
        match (
            self.motion.and_then(|motion| motion.describe(rig)),
            self.base,
        ) {
            (Some(turned), _) => turned,
            (None, PoseSource::Bind) => "in the bind pose".to_owned(),
            (None, PoseSource::Rest) => "in the rest pose".to_owned(),
            (None, PoseSource::Clip { clip, time_secs }) => {
                format!("at {time_secs:.2} s of {}", rig.clips[clip].label())
            }
        }
    }
}

impl From<PoseSource> for PoseSpec {
    fn from(base: PoseSource) -> Self {
        Self {
            base,
            ..Self::default()
        }
    }
}

/// Lists are by node index, except those of skins.
pub struct Pose {
    pub revision: Revision,
    pub spec: PoseSpec,
    /// Whose way of playing and blending it follows.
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

/// What a pose sets on each node, before the hierarchy is walked.
struct NodeStates {
    locals: Vec<Local>,
    morph_weights: Vec<Vec<f32>>,
    is_visible: Vec<bool>,
}

impl NodeStates {
    fn at_rest(rig: &Rig, engine: &Engine) -> Self {
        let nodes = || rig.nodes.iter().map(|(_, node)| node);
        Self {
            locals: nodes().map(|node| rest_local(node, engine)).collect(),
            morph_weights: nodes().map(|node| node.morph_weights.clone()).collect(),
            is_visible: nodes()
                .map(|node| is_visible_at_rest(node, engine))
                .collect(),
        }
    }

    fn put_to_rest(&mut self, rig: &Rig, nodes: &[NodeId], engine: &Engine) {
        for &id in nodes {
            let (node, at) = (&rig.nodes[id], id.index());
            self.locals[at] = rest_local(node, engine);
            self.morph_weights[at].clone_from(&node.morph_weights);
            self.is_visible[at] = is_visible_at_rest(node, engine);
        }
    }

    fn as_bound(rig: &Rig) -> Self {
        Self {
            locals: BindPose::new(rig).locals,
            morph_weights: rig
                .nodes
                .iter()
                .map(|(_, node)| vec![0.0; node.morph_weights.len()])
                .collect(),
            is_visible: vec![true; rig.nodes.len()],
        }
    }

    /// A value that is not finite leaves the rest value in place.
    fn play(&mut self, clip: &Clip, time_secs: f32, engine: &Engine) {
        for channel in clip
            .channels
            .iter()
            .filter(|channel| engine.plays_extensions || !channel.by_pointer)
        {
            let playhead = Playhead::new(channel, time_secs, clip.end_secs, engine);
            let node = channel.node.index();
            let mut play_morphs = |first: usize| {
                for (component, weight) in self.morph_weights[node][first..]
                    .iter_mut()
                    .take(channel.width)
                    .enumerate()
                {
                    *weight = Some(playhead.component(component))
                        .filter(|value| value.is_finite())
                        .unwrap_or(*weight);
                }
            };
            let mut parts = self.locals[node].parts();
            match channel.property {
                Property::Translation => parts.translation = playhead.vector(),
                Property::Rotation => parts.rotation = playhead.rotation(),
                Property::Scale => parts.scale = playhead.vector(),
                Property::MorphWeights => play_morphs(0),
                Property::MorphWeight(target) => play_morphs(target),
                Property::Other(_) => {}
                Property::Visibility => self.is_visible[node] = playhead.component(0) != 0.0,
            }
            let is_finite = parts.translation.is_finite()
                && parts.rotation.is_finite()
                && parts.scale.is_finite();
            if channel.property.is_transform() && is_finite {
                self.locals[node] = Local::Parts(parts);
            }
        }
    }

    fn pose_by_hand(&mut self, rig: &Rig, spec: &PoseSpec) {
        let swept = spec.motion.and_then(|motion| motion.turn(rig));
        let swept = swept.map(|(node, rotation)| {
            (
                node,
                Transform {
                    rotation,
                    ..Transform::IDENTITY
                },
            )
        });
        let offsets = spec
            .offsets
            .iter()
            .map(|(&node, &offset)| (node, offset))
            .chain(swept);
        for (node, offset) in offsets.clone() {
            self.locals[node.index()] = with_offset(&self.locals[node.index()], &offset);
        }
        for (&(node, target), &weight) in &spec.morph_weights {
            self.morph_weights[node.index()][target] = weight;
        }
        for constraint in rig
            .constraints
            .iter()
            .filter(|_| spec.base != PoseSource::Bind)
        {
            // A turn by hand stays on top, so that a constrained bone can be tried like any other.
            let own = offsets.clone().filter(|&(node, _)| node == constraint.node);
            let constrained = constrained_rotation(rig, constraint, &self.locals);
            let rotation = own.fold(constrained, |rotation, (_, offset)| {
                rotation * offset.rotation
            });
            let local = &mut self.locals[constraint.node.index()];
            *local = Local::Parts(Transform {
                rotation,
                ..local.parts()
            });
        }
    }
}

fn rest_local(node: &Node, engine: &Engine) -> Local {
    match (node.rest, node.raw_rotation) {
        (Local::Parts(parts), Some(rotation)) if engine.is_real => {
            Local::Parts(Transform { rotation, ..parts })
        }
        (rest, _) => rest,
    }
}

fn is_visible_at_rest(node: &Node, engine: &Engine) -> bool {
    node.is_visible || !engine.plays_extensions
}

impl Pose {
    /// As glTF defines it.
    pub fn new(rig: &Rig, spec: impl Into<PoseSpec>) -> Self {
        Self::in_engine(rig, spec, Engine::GLTF)
    }

    /// For the weights of an [`super::EngineView`] of the same engine.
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

    /// Goes to a moment of the clip that `reach` is of, or back to rest, and works out only what
    /// that clip moves. The pose must be at rest or in that clip, with nothing posed by hand.
    pub fn replay(&mut self, rig: &Rig, reach: &ClipReach, base: PoseSource) {
        let mut states = NodeStates {
            locals: std::mem::take(&mut self.locals),
            morph_weights: std::mem::take(&mut self.morph_weights),
            is_visible: std::mem::take(&mut self.is_visible),
        };
        (self.spec, self.revision) = (base.into(), Revision::next());
        states.put_to_rest(rig, &reach.nodes, &self.engine);
        if let PoseSource::Clip { clip, time_secs } = base {
            states.play(&rig.clips[clip], time_secs, &self.engine);
        }
        states.pose_by_hand(rig, &self.spec);
        NodeStates {
            locals: self.locals,
            morph_weights: self.morph_weights,
            is_visible: self.is_visible,
        } = states;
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
    pub fn anchor(&self, rig: &Rig, part: usize) -> Vec3 {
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

    pub fn dual_palette(&self, rig: &Rig, skin: usize) -> &[DualJoint] {
        self.dual_palettes[skin].get_or_init(|| {
            DualJoint::palette(&self.palettes[skin], &rig.skins[skin].joint_from_mesh)
        })
    }

    /// A joint that is scaled or sheared unlike the rest of its skin. Dual quaternions cannot carry
    /// that, engines work round it in different ways, and so the two methods no longer compare
    /// cleanly.
    pub fn oddly_scaled_joint(&self, rig: &Rig) -> Option<NodeId> {
        (0..rig.skins.len()).find_map(|skin| {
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

pub(super) fn rest_locals(rig: &Rig) -> Vec<Local> {
    rig.nodes.iter().map(|(_, node)| node.rest).collect()
}

pub(super) fn to_world(rig: &Rig, locals: &[Local], world_from_scene: Mat4) -> Vec<Mat4> {
    let mut world_from_node = vec![Mat4::IDENTITY; locals.len()];
    for &node in rig.nodes.parents_first() {
        let world_from_parent = rig.nodes[node]
            .parent
            .map_or(world_from_scene, |parent| world_from_node[parent.index()]);
        world_from_node[node.index()] = world_from_parent * locals[node.index()].parent_from_node();
    }
    world_from_node
}

fn with_offset(local: &Local, offset: &Transform) -> Local {
    match local {
        Local::Parts(base) => Local::Parts(Transform {
            translation: base.translation + offset.translation,
            rotation: (base.rotation * offset.rotation).normalize(),
            scale: base.scale * offset.scale,
        }),
        Local::Matrix(base) => {
            let own =
                Mat4::from_scale_rotation_translation(offset.scale, offset.rotation, Vec3::ZERO);
            Local::Matrix(Mat4::from_translation(offset.translation) * *base * own)
        }
    }
}
