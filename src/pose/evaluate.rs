//! From a description of a pose to world matrices and skin palettes.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{Mat4, Quat};

use super::sample::Span;
use super::{BindPose, DualJoint, Motion};
use crate::scene::{Clip, Local, NodeId, Property, Revision, Rig, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Base {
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
    pub base: Base,
    /// On top of the base: a move in the parent's space, then a turn and a scale in the node's own.
    pub offsets: BTreeMap<NodeId, Transform>,
    /// By node and target, in place of the base's weight.
    pub morph_weights: BTreeMap<(NodeId, usize), f32>,
    pub motion: Option<Motion>,
    /// The whole character stands this far along x from where the file has it.
    pub away_metres: f32,
}

impl PoseSpec {
    /// Ends a sentence: "at 0.40 s of Run".
    pub fn describe(&self, rig: &Rig) -> String {
        match (self.motion.and_then(|motion| motion.describe(rig)), self.base) {
            (Some(turned), _) => turned,
            (None, Base::Bind) => "in the bind pose".to_owned(),
            (None, Base::Rest) => "in the rest pose".to_owned(),
            (None, Base::Clip { clip, time_secs }) => {
                format!("at {time_secs:.2} s of {}", rig.clips[clip].label())
            }
        }
    }
}

impl From<Base> for PoseSpec {
    fn from(base: Base) -> Self {
        Self { base, ..Self::default() }
    }
}

/// Lists are by node index, except those of skins.
pub struct Pose {
    pub revision: Revision,
    pub spec: PoseSpec,
    pub locals: Vec<Local>,
    pub world_from_node: Vec<Mat4>,
    pub morph_weights: Vec<Vec<f32>>,
    /// For each skin and joint slot, `world_from_joint * joint_from_mesh`.
    pub palettes: Vec<Vec<Mat4>>,
    dual_palettes: Vec<OnceLock<Vec<DualJoint>>>,
}

impl Pose {
    pub fn new(rig: &Rig, spec: impl Into<PoseSpec>) -> Self {
        let spec = spec.into();
        let mut morph_weights: Vec<_> =
            rig.nodes.iter().map(|(_, node)| node.morph_weights.clone()).collect();
        let mut locals = if spec.base == Base::Bind { BindPose::new(rig).locals } else { rest_locals(rig) };
        match spec.base {
            Base::Bind => morph_weights.iter_mut().for_each(|weights| weights.fill(0.0)),
            Base::Rest => {}
            Base::Clip { clip, time_secs } => {
                play(&rig.clips[clip], time_secs, &mut locals, &mut morph_weights)
            }
        }
        for (node, offset) in &spec.offsets {
            locals[node.index()] = with_offset(&locals[node.index()], offset);
        }
        for (&(node, target), &weight) in &spec.morph_weights {
            morph_weights[node.index()][target] = weight;
        }
        if let Some((node, rotation)) = spec.motion.and_then(|motion| motion.turn(rig)) {
            locals[node.index()] =
                with_offset(&locals[node.index()], &Transform { rotation, ..Transform::IDENTITY });
        }
        Self::of_locals(rig, spec, locals, morph_weights)
    }

    /// This pose in an engine that makes a matrix of each of these rotations without normalizing it.
    pub fn with_raw_rotations(&self, rig: &Rig, rotations: impl IntoIterator<Item = (NodeId, Quat)>) -> Self {
        let mut locals = self.locals.clone();
        for (node, rotation) in rotations {
            if let Local::Parts(parts) = &mut locals[node.index()] {
                parts.rotation = rotation;
            }
        }
        Self::of_locals(rig, self.spec.clone(), locals, self.morph_weights.clone())
    }

    fn of_locals(rig: &Rig, spec: PoseSpec, locals: Vec<Local>, morph_weights: Vec<Vec<f32>>) -> Self {
        let world_from_scene = Mat4::from_translation(glam::Vec3::X * spec.away_metres)
            * spec.motion.map_or(Mat4::IDENTITY, |motion| motion.travel());
        let world_from_node = to_world(rig, &locals, world_from_scene);
        let palettes = rig.skins.iter().map(|skin| {
            let pairs = skin.joints.iter().zip(&skin.joint_from_mesh);
            pairs.map(|(joint, joint_from_mesh)| world_from_node[joint.index()] * *joint_from_mesh).collect()
        });
        Self {
            revision: Revision::next(),
            palettes: palettes.collect(),
            dual_palettes: vec![OnceLock::new(); rig.skins.len()],
            spec,
            locals,
            world_from_node,
            morph_weights,
        }
    }

    pub fn world(&self, node: NodeId) -> Mat4 {
        self.world_from_node[node.index()]
    }

    pub fn origin(&self, node: NodeId) -> glam::Vec3 {
        self.world(node).w_axis.truncate()
    }

    pub fn dual_palette(&self, rig: &Rig, skin: usize) -> &[DualJoint] {
        self.dual_palettes[skin]
            .get_or_init(|| DualJoint::palette(&self.palettes[skin], &rig.skins[skin].joint_from_mesh))
    }

    /// A joint that is scaled or sheared unlike the rest of its skin. Dual quaternions cannot carry that,
    /// engines work round it in different ways, and so the two methods no longer compare cleanly.
    pub fn oddly_scaled_joint(&self, rig: &Rig) -> Option<NodeId> {
        (0..rig.skins.len()).find_map(|skin| {
            DualJoint::odd_one_out(self.dual_palette(rig, skin)).map(|slot| rig.skins[skin].joints[slot])
        })
    }
}

pub(super) fn rest_locals(rig: &Rig) -> Vec<Local> {
    rig.nodes.iter().map(|(_, node)| node.rest).collect()
}

pub(super) fn to_world(rig: &Rig, locals: &[Local], world_from_scene: Mat4) -> Vec<Mat4> {
    let mut world_from_node = vec![Mat4::IDENTITY; locals.len()];
    for &node in rig.nodes.parents_first() {
        let world_from_parent =
            rig.nodes[node].parent.map_or(world_from_scene, |parent| world_from_node[parent.index()]);
        world_from_node[node.index()] = world_from_parent * locals[node.index()].parent_from_node();
    }
    world_from_node
}

/// A value that is not finite leaves the rest value in place.
fn play(clip: &Clip, time_secs: f32, locals: &mut [Local], morph_weights: &mut [Vec<f32>]) {
    for channel in &clip.channels {
        let (span, node) = (Span::at(channel, time_secs), channel.node.index());
        let mut parts = locals[node].parts();
        match channel.property {
            Property::Translation => parts.translation = span.vector(channel),
            Property::Rotation => parts.rotation = span.rotation(channel),
            Property::Scale => parts.scale = span.vector(channel),
            Property::MorphWeights => {
                let played = morph_weights[node].iter_mut().zip(span.values(channel));
                played.filter(|(_, value)| value.is_finite()).for_each(|(weight, value)| *weight = value);
                continue;
            }
        }
        if parts.translation.is_finite() && parts.rotation.is_finite() && parts.scale.is_finite() {
            locals[node] = Local::Parts(parts);
        }
    }
}

fn with_offset(local: &Local, offset: &Transform) -> Local {
    match local {
        Local::Parts(base) => Local::Parts(Transform {
            translation: base.translation + offset.translation,
            rotation: (base.rotation * offset.rotation).normalize(),
            scale: base.scale * offset.scale,
        }),
        Local::Matrix(base) => {
            let own = Mat4::from_scale_rotation_translation(offset.scale, offset.rotation, glam::Vec3::ZERO);
            Local::Matrix(Mat4::from_translation(offset.translation) * *base * own)
        }
    }
}
