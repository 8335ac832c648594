//! What a clip, posing by hand and constraints set on each node, before the hierarchy is walked.

use glam::{Mat4, Vec3};

use super::playback::constraints::constrained_rotation;
use super::{BindPose, Playhead, PoseSource, PoseSpec};
use crate::engines::Engine;
use crate::model::{Clip, Local, Node, NodeId, Property, Rig, Transform};

/// The lists are by node index.
pub(super) struct NodeStates {
    pub locals: Vec<Local>,
    pub morph_weights: Vec<Vec<f32>>,
    pub is_visible: Vec<bool>,
}

impl NodeStates {
    pub fn at_rest(rig: &Rig, engine: &Engine) -> Self {
        let nodes = || rig.nodes.iter().map(|(_, node)| node);
        Self {
            locals: nodes().map(|node| rest_local(node, engine)).collect(),
            morph_weights: nodes().map(|node| node.morph_weights.clone()).collect(),
            is_visible: nodes()
                .map(|node| is_visible_at_rest(node, engine))
                .collect(),
        }
    }

    pub fn put_to_rest(&mut self, rig: &Rig, nodes: &[NodeId], engine: &Engine) {
        for &id in nodes {
            let node = &rig.nodes[id];
            self.locals[id.index()] = rest_local(node, engine);
            self.morph_weights[id.index()].clone_from(&node.morph_weights);
            self.is_visible[id.index()] = is_visible_at_rest(node, engine);
        }
    }

    pub fn as_bound(rig: &Rig) -> Self {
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

    /// Sets what the clip animates. A value that is not finite leaves the rest value in place.
    pub fn play(&mut self, clip: &Clip, time_secs: f32, engine: &Engine) {
        for channel in clip
            .channels
            .iter()
            .filter(|channel| engine.plays_extensions || !channel.by_pointer)
        {
            let playhead = Playhead::new(channel, time_secs, clip.end_secs, engine);
            let node = channel.node.index();
            let morph_weights = &mut self.morph_weights[node];
            let mut parts = self.locals[node].parts();
            match channel.property {
                Property::Translation => parts.translation = playhead.vector(),
                Property::Rotation => parts.rotation = playhead.rotation(),
                Property::Scale => parts.scale = playhead.vector(),
                Property::MorphWeights => play_morphs(morph_weights, channel.width, &playhead),
                Property::MorphWeight(target) => {
                    play_morphs(&mut morph_weights[target..], channel.width, &playhead)
                }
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

    /// Applies the offsets, the motion and the morph weights of `spec`, and then the rig's
    /// constraints.
    pub fn pose_by_hand(&mut self, rig: &Rig, spec: &PoseSpec) {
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
            // An edit may have deleted the target since the pose was described.
            if let Some(own) = self
                .morph_weights
                .get_mut(node.index())
                .and_then(|weights| weights.get_mut(target))
            {
                *own = weight;
            }
        }
        if spec.base == PoseSource::Bind {
            return;
        }
        for constraint in &rig.constraints {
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

/// Sets the first `count` of these weights to those of the channel's values that are finite.
fn play_morphs(weights: &mut [f32], count: usize, playhead: &Playhead) {
    for (component, weight) in weights.iter_mut().take(count).enumerate() {
        let value = playhead.component(component);
        if value.is_finite() {
            *weight = value;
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
