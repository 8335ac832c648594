//! Meshes of one character on two copies of its skeleton. `ops::skeleton::duplicates` tells that
//! from a crowd.
//!
//! The mesh is on bones that no clip moves, which have the names and places of bones that clips do
//! move. Two skeletons that wear the same mesh are a crowd.

use crate::animation::{BindPose, worst_of};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, PartId, VertexId, sorted_set};
use crate::ops::skeleton::edits::MergeDuplicates;
use crate::ops::skeleton::{Duplicate, duplicates, require_whole_skins};
use crate::text::counted;

pub static CHECK: Check = Check {
    code: "duplicate-skeleton",
    title: "A mesh is on a second copy of the skeleton",
    severity: Severity::Warning,
    why: "The clips move only the first skeleton, so this mesh stays behind while the rest \
         of the character moves.",
    cure: "Merge the copy into the skeleton that the clips move.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Merge", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let left_behind = duplicates(context.rig)
        .into_iter()
        .filter(|duplicate| duplicate.is_left_behind);
    left_behind
        .map(|duplicate| finding(context, &duplicate))
        .collect()
}

fn finding(context: &CheckContext, duplicate: &Duplicate) -> Finding {
    let rig = context.rig;
    let parts: Vec<PartId> = rig
        .skinned_parts()
        .filter(|&part| rig.parts[part].skin == Some(duplicate.skin))
        .collect();
    let meshes = sorted_set(parts.iter().map(|&part| rig.parts[part].node).collect());
    let message = format!(
        "{} {} a copy of {} that no clip moves",
        rig.listed(&meshes),
        if meshes.len() == 1 {
            "follows"
        } else {
            "follow"
        },
        counted(duplicate.originals.len(), "bone", "bones")
    );
    let vertices: Vec<VertexId> = parts
        .iter()
        .flat_map(|&part| rig.vertices_of(part))
        .collect();
    let (damage, moment) = distance_from_original(context, duplicate, &vertices);
    let finding = Finding {
        skin: Some(duplicate.skin),
        joints: duplicate.originals.keys().copied().collect(),
        damage: Some(damage),
        worst: Some(context.poses()[moment].spec.clone()),
        ..CHECK.finding(message)
    };
    finding.mended_by(MergeDuplicates, require_whole_skins(rig).err())
}

/// How far the vertices are from where the original bones would carry them, with the moment.
fn distance_from_original(
    context: &CheckContext,
    duplicate: &Duplicate,
    vertices: &[VertexId],
) -> (f32, usize) {
    let rig = context.rig;
    let poses = context.poses();
    let bind = BindPose::new(rig);
    let original_of = |joint: &NodeId| {
        rig.nodes
            .lineage(*joint)
            .find_map(|above| duplicate.originals.get(&above))
            .copied()
            .unwrap_or(*joint)
    };
    let originals = rig.skins[duplicate.skin].joints.iter().map(original_of);
    let bound: Vec<_> = originals
        .map(|original| (original, bind.joint_from_mesh(original, duplicate.skin)))
        .collect();
    worst_of(poses.len(), vertices.len(), |moment, at| {
        let pose = &poses[moment];
        let vertex = vertices[at];
        let Some(row) = context.scene.unit_row(vertex) else {
            return 0.0;
        };
        let offsets = row.used().map(|each| {
            let (original, original_from_mesh) = bound[each.joint.index()];
            let change = pose.world(original) * original_from_mesh
                - pose.palettes[duplicate.skin][each.joint.index()];
            (change * rig.position(vertex).extend(1.0)).truncate() * each.weight
        });
        offsets.sum::<glam::Vec3>().length()
    })
}
