//! Where a posed character is: its bones as segments, and the space that it fills.

use glam::{Mat4, Vec3};

use crate::animation::playback::motion::joint_axes;
use crate::animation::{BindPose, Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Scene};

/// A last bone is drawn no longer than this share of the skeleton's size.
const LONGEST_STUB: f32 = 0.06;

/// The bone, head and tail of a segment from each joint to each of its child joints. A last bone,
/// which has no length in glTF, gets half that of the bone before it.
pub fn bone_segments(rig: &Rig, world_from_node: &[Mat4]) -> Vec<(NodeId, Vec3, Vec3)> {
    let origin = |node: NodeId| world_from_node[node.index()].w_axis.truncate();
    let mut has_child = vec![false; rig.nodes.len()];
    let mut segments = Vec::new();
    for bone in rig.bones() {
        if let Some(parent) = rig.parent_bone(bone) {
            has_child[parent.index()] = true;
            segments.push((parent, origin(parent), origin(bone)));
        }
    }
    let longest_stub = Bounds::of(rig.bones().map(origin)).diagonal() * LONGEST_STUB;
    for bone in rig.bones().filter(|bone| !has_child[bone.index()]) {
        let length = rig.parent_bone(bone).map_or(longest_stub, |parent| {
            origin(parent).distance(origin(bone)) * 0.5
        });
        let [_, _, lengthwise] = joint_axes(rig, bone);
        let along = world_from_node[bone.index()]
            .transform_vector3(lengthwise)
            .normalize_or_zero();
        segments.push((
            bone,
            origin(bone),
            origin(bone) + along * length.min(longest_stub),
        ));
    }
    segments
}

/// What a camera should take in: the visible meshes or, without any, the skeleton. Unweighted
/// vertices collapse to the origin, and are left out so that they do not pull the view away.
pub fn framing_points(scene: &Scene, pose: &Pose, posed: &Posed, visible: &[bool]) -> Vec<Vec3> {
    let meshes: Vec<Vec3> = posed
        .points(visible)
        .filter(|point| point.is_finite() && *point != Vec3::ZERO)
        .collect();
    if meshes.is_empty() {
        scene.rig.bones().map(|bone| pose.origin(bone)).collect()
    } else {
        meshes
    }
}

/// The box round what is drawn when the file is opened.
pub fn rest_bounds(scene: &Scene) -> Bounds {
    let rest = Pose::new(&scene.rig, PoseSource::Rest);
    let visible = rest.shown_parts(&scene.rig, &scene.rig.default_visibility());
    let posed = Posed::new(scene, &rest, Method::Lbs);
    Bounds::of(framing_points(scene, &rest, &posed, &visible))
}

/// A character stands on its lowest point at rest.
pub fn floor_height(at_rest: &Bounds) -> f32 {
    if at_rest.is_empty() {
        0.0
    } else {
        at_rest.min.y
    }
}

/// The diagonal of the meshes in the bind pose, from a sample of them, or else of the bones.
pub fn character_size(rig: &Rig, bind: &BindPose) -> f32 {
    const SAMPLES: usize = 20_000;
    let step = rig.vertex_count() / SAMPLES + 1;
    let sample = rig
        .part_ids()
        .flat_map(|part| rig.vertices_of(part).step_by(step));
    let meshes = Bounds::of(sample.map(|vertex| bind.place(rig, vertex)));
    let bones = || {
        Bounds::of(
            rig.bones()
                .map(|bone| bind.world_from_node[bone.index()].w_axis.truncate()),
        )
    };
    if meshes.is_empty() {
        bones().size()
    } else {
        meshes.size()
    }
}
