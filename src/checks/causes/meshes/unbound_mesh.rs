//! A mesh on the skeleton that follows nothing. `ops::binding::unbound_meshes` tells it from
//! scenery.

use glam::Vec3;

use crate::anatomy::has_helper_name;
use crate::animation::{Pose, PoseSource, bone_segments, worst_of};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, VertexId};
use crate::ops::binding::{BindScope, Binding, Unbound, unbound_meshes};
use crate::ops::skeleton::require_whole_skins;
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "unbound-mesh",
    title: "A mesh does not follow the skeleton",
    severity: Severity::Warning,
    why: "It has no skin and hangs from no bone, so it stays behind when the bones move.",
    cure: "Bind it to the skeleton.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::Offered, "Bind", by_their_edits),
};

/// The damage is measured on about this many vertices.
const SAMPLES: usize = 2000;

fn find(context: &CheckContext) -> Vec<Finding> {
    unbound_meshes(context.scene)
        .iter()
        .map(|mesh| finding(context, mesh))
        .collect()
}

fn finding(context: &CheckContext, mesh: &Unbound) -> Finding {
    let rig = context.rig;
    let count: usize = mesh
        .parts
        .iter()
        .map(|&part| rig.surface_of(part).vertex_count())
        .sum();
    let message = format!(
        "{}, with {}, lies on the skeleton and follows none of its bones",
        rig.mesh_label(mesh.node),
        count_vertices(count)
    );
    let (damage, moment) = distance_from_nearest_bones(context, mesh, count);
    let finding = Finding {
        node: Some(mesh.node),
        damage: Some(damage),
        worst: Some(context.poses()[moment].spec.clone()),
        ..CHECK.finding(message)
    };
    finding.mended_by(
        Binding::of(BindScope::Unbound),
        require_whole_skins(rig).err(),
    )
}

/// A vertex as the bone nearest to it would carry it.
struct CarriedVertex {
    vertex: VertexId,
    bone: NodeId,
    position_in_bone: Vec3,
}

/// How far its vertices are from where their nearest bones would carry them, with the moment.
fn distance_from_nearest_bones(
    context: &CheckContext,
    mesh: &Unbound,
    count: usize,
) -> (f32, usize) {
    let rig = context.rig;
    let poses = context.poses();
    let rest = Pose::new(rig, PoseSource::Rest);
    let mut segments = bone_segments(rig, &rest.world_from_node);
    segments
        .retain(|(bone, ..)| mesh.bones.contains(bone) && !has_helper_name(&rig.nodes[*bone].name));
    let on_nearest_bone = |vertex: VertexId| {
        let position = rest.place(context.scene, vertex);
        let &(bone, ..) = segments.iter().min_by_key(|&&(_, head, tail)| {
            distance_to_segment(position, head, tail).abs().to_bits()
        })?;
        let position_in_bone = rest.world(bone).inverse().transform_point3(position);
        Some(CarriedVertex {
            vertex,
            bone,
            position_in_bone,
        })
    };
    let sample: Vec<CarriedVertex> = mesh
        .parts
        .iter()
        .flat_map(|&part| rig.vertices_of(part))
        .step_by(count / SAMPLES + 1)
        .filter_map(on_nearest_bone)
        .collect();
    worst_of(poses.len(), sample.len(), |moment, at| {
        let pose = &poses[moment];
        let carried = &sample[at];
        let on_bone = pose
            .world(carried.bone)
            .transform_point3(carried.position_in_bone);
        pose.place(context.scene, carried.vertex).distance(on_bone)
    })
}

fn distance_to_segment(point: Vec3, head: Vec3, tail: Vec3) -> f32 {
    let along =
        (point - head).dot(tail - head) / head.distance_squared(tail).max(f32::MIN_POSITIVE);
    point.distance(head.lerp(tail, along.clamp(0.0, 1.0)))
}
