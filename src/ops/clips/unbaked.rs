//! Finds IK targets that a clip moves while their limbs hang still, as they do when an exporter
//! leaves the constraints out.

use glam::Mat4;

use crate::anatomy::{Anatomy, Limb, origin_in};
use crate::animation::{Pose, PoseSource};
use crate::model::{Clip, NodeId, Property, Rig};

/// These are shares of the leg's length. A target rests this near to its ankle or wrist, and the
/// clip takes it at least this far away.
const RESTING_DISTANCE: f32 = 0.08;
const LEAST_LAG: f32 = 0.15;

pub struct UnbakedTarget {
    /// The hand or the foot.
    pub bone: NodeId,
    pub target: NodeId,
    /// The furthest that the two part, and the frame at which they do.
    pub metres: f32,
    pub frame: usize,
}

/// `poses` are frames of the clip.
pub fn unbaked_targets(
    rig: &Rig,
    anatomy: &Anatomy,
    clip: &Clip,
    poses: &[Vec<Mat4>],
) -> Vec<UnbakedTarget> {
    let moves = |node: NodeId, property| {
        clip.channel(node, property)
            .is_some_and(|channel| channel.moves())
    };
    let is_still = |limb: &&Limb| {
        limb.lower.is_some_and(|lower| {
            ![limb.upper, lower]
                .into_iter()
                .any(|bone| moves(bone, Property::Rotation))
        })
    };
    let still: Vec<&Limb> = anatomy.limbs.iter().filter(is_still).collect();
    if still.is_empty() {
        return Vec::new();
    }
    let rest = Pose::new(rig, PoseSource::Rest).world_from_node;
    let leg_length = anatomy.leg_length();
    let is_loose = |node: &NodeId| {
        !anatomy.bones.contains(node)
            && rig.nodes[*node].mesh.is_none()
            && moves(*node, Property::Translation)
    };
    let loose: Vec<NodeId> = NodeId::all(rig.nodes.len()).filter(is_loose).collect();
    let of_limb = |limb: &Limb| {
        let bone = limb.end?;
        let distance =
            |target: NodeId, pose: &[Mat4]| origin_in(pose, target).distance(origin_in(pose, bone));
        let is_apart = |target: &NodeId| {
            !rig.nodes
                .lineage(*target)
                .any(|above| above == limb.upper || above == bone)
        };
        let target = loose
            .iter()
            .copied()
            .filter(is_apart)
            .min_by_key(|&target| distance(target, &rest).to_bits())?;
        let carries_limb = rig.nodes.lineage(limb.upper).any(|above| above == target);
        let distances = poses.iter().map(|pose| distance(target, pose)).enumerate();
        let (frame, metres) = distances.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_unbaked = !carries_limb
            && distance(target, &rest) < RESTING_DISTANCE * leg_length
            && metres > LEAST_LAG * leg_length;
        is_unbaked.then_some(UnbakedTarget {
            bone,
            target,
            metres,
            frame,
        })
    };
    still.into_iter().filter_map(of_limb).collect()
}
