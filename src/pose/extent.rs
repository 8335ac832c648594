//! Where a posed character is: its bones as segments, and the space that it fills.

use glam::Vec3;

use super::motion::joint_axes;
use super::{Base, Method, Pose, Posed};
use crate::scene::{Bounds, NodeId, Progress, Rig, Scene};

/// Each bone from its joint to each child joint. A last bone, which has no length in glTF, gets half
/// that of the bone before it.
pub fn bone_segments(rig: &Rig, world_from_node: &[glam::Mat4]) -> Vec<(NodeId, Vec3, Vec3)> {
    let origin = |node: NodeId| world_from_node[node.index()].w_axis.truncate();
    let mut has_child = vec![false; rig.nodes.len()];
    let mut segments = Vec::new();
    for bone in rig.bones() {
        if let Some(parent) = rig.parent_bone(bone) {
            has_child[parent.index()] = true;
            segments.push((parent, origin(parent), origin(bone)));
        }
    }
    let longest_stub = Bounds::of(rig.bones().map(origin)).diagonal() * 0.06;
    for bone in rig.bones().filter(|bone| !has_child[bone.index()]) {
        let length =
            rig.parent_bone(bone).map_or(longest_stub, |parent| origin(parent).distance(origin(bone)) * 0.5);
        let along =
            world_from_node[bone.index()].transform_vector3(joint_axes(rig, bone)[2]).normalize_or_zero();
        segments.push((bone, origin(bone), origin(bone) + along * length.min(longest_stub)));
    }
    segments
}

/// What a camera should take in: the visible meshes or, without any, the skeleton. Unweighted vertices
/// collapse to the origin, and are left out so that they do not pull the view away.
pub fn framing_points(scene: &Scene, pose: &Pose, posed: &Posed, visible: &[bool]) -> Vec<Vec3> {
    let meshes: Vec<Vec3> =
        posed.points(visible).filter(|point| point.is_finite() && *point != Vec3::ZERO).collect();
    if meshes.is_empty() { scene.rig.bones().map(|bone| pose.origin(bone)).collect() } else { meshes }
}

/// The box that holds the whole clip, from every key time and the moments halfway between. Beyond
/// `MAX_MOMENTS` of those, evenly spaced ones are taken. `None` if cancelled.
pub fn clip_bounds(
    scene: &Scene,
    clip: usize,
    method: Method,
    visible: &[bool],
    progress: &Progress,
) -> Option<Bounds> {
    const MAX_MOMENTS: usize = 512;
    const MIN_MOMENTS: usize = 64;
    let played = &scene.rig.clips[clip];
    let keys = std::iter::successors(Some(played.start_secs), |&time| played.neighbouring_key(time, true));
    let mut moments: Vec<f32> = keys.take(MAX_MOMENTS / 2 + 1).collect();
    let even_steps = if moments.len() > MAX_MOMENTS / 2 { MAX_MOMENTS } else { MIN_MOMENTS };
    moments.extend(moments.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect::<Vec<_>>());
    moments.extend((1..=even_steps).map(|step| {
        played.start_secs + (played.end_secs - played.start_secs) * step as f32 / even_steps as f32
    }));
    let mut bounds = Bounds::EMPTY;
    for (done, &time_secs) in moments.iter().enumerate() {
        progress.reached(done, moments.len())?;
        let pose = Pose::new(&scene.rig, Base::Clip { clip, time_secs });
        bounds = bounds.union(Posed::new(scene, &pose, method).bounds(visible));
    }
    Some(bounds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{assert_near, channel, tube_with};
    use crate::scene::{Clip, Interpolation, Property};

    #[test]
    fn the_clip_box_holds_a_one_key_spike() {
        let values = [0.0, 0.0, 5.0, 0.0, 0.0].map(|x| [x, 1.0, 0.0]);
        let spike = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 3.3, 3.301, 3.302, 10.0],
            values.as_flattened(),
        );
        let scene = tube_with(2, |rig| rig.clips.push(Clip::new(0, String::new(), vec![spike])));
        let bounds = clip_bounds(&scene, 0, Method::Lbs, &[true], &Progress::default()).unwrap();
        assert_near(bounds.max, [5.25, 2.0, 0.25]);
        assert_near(bounds.min, [-0.25, 0.0, -0.25]);
    }
}
