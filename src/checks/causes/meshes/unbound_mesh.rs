//! A mesh on the skeleton that follows nothing. `edit::binding::unbound_meshes` tells it from
//! scenery.

use glam::Vec3;

use crate::animation::{Pose, PoseSource, bone_segments, worst_of};
use crate::checks::finding::by_rework;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::NodeId;
use crate::ops::binding::{BindScope, Binding, Unbound, has_helper_name, unbound_meshes};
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
    repair: Repair::judged(Tier::Offered, "Bind", by_rework),
};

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

/// How far its vertices are from where their nearest bones would carry them, with the moment.
fn distance_from_nearest_bones(
    context: &CheckContext,
    mesh: &Unbound,
    count: usize,
) -> (f32, usize) {
    let (rig, poses) = (context.rig, context.poses());
    let rest = Pose::new(rig, PoseSource::Rest);
    let mut segments = bone_segments(rig, &rest.world_from_node);
    segments
        .retain(|(bone, ..)| mesh.bones.contains(bone) && !has_helper_name(&rig.nodes[*bone].name));
    let nearest = |point: Vec3| {
        let distance = |&&(_, head, tail): &&(NodeId, Vec3, Vec3)| {
            let share = (point - head).dot(tail - head)
                / head.distance_squared(tail).max(f32::MIN_POSITIVE);
            point
                .distance(head.lerp(tail, share.clamp(0.0, 1.0)))
                .abs()
                .to_bits()
        };
        let &(bone, ..) = segments.iter().min_by_key(distance)?;
        Some((bone, rest.world(bone).inverse().transform_point3(point)))
    };
    let vertices = mesh
        .parts
        .iter()
        .flat_map(|&part| rig.vertices_of(part))
        .step_by(count / SAMPLES + 1);
    let carried: Vec<_> = vertices
        .filter_map(|vertex| Some((vertex, nearest(rest.place(context.scene, vertex))?)))
        .collect();
    worst_of(poses.len(), carried.len(), |moment, at| {
        let (pose, (vertex, (bone, in_bone))) = (&poses[moment], carried[at]);
        pose.place(context.scene, vertex)
            .distance(pose.world(bone).transform_point3(in_bone))
    })
}
