//! Normals that do not belong to their surface.

use glam::Mat3;

use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{MeshId, NodeId, Rig, Scene};
use crate::ops::facing::inside_out_pieces;
use crate::ops::normals::{NormalFault, mend_normals, normal_fault};
use crate::ops::{Context, EditError, Edited};
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "normals",
    title: "The normals light the mesh wrongly",
    severity: Severity::Warning,
    why: "It is lit from the wrong side, or black, in every engine. Blender can hide that by \
     working out normals of its own.",
    cure: "Put the normals back on their surface. The hard edges stay.",
    view: View::Normals,
    find,
    repair: Repair::exact(Tier::All, "Mend the normals", repair),
};

fn faults(rig: &Rig) -> Vec<(NodeId, MeshId, NormalFault)> {
    let is_shown = rig.default_visibility();
    let mut shown: Vec<(MeshId, NodeId)> = rig
        .part_ids()
        .filter(|&part| is_shown[part])
        .map(|part| (rig.surface_of(part).mesh, rig.parts[part].node))
        .collect();
    shown.sort_unstable();
    shown.dedup_by_key(|(mesh, _)| *mesh);
    let mut faults: Vec<_> = shown
        .into_iter()
        .filter_map(|(mesh, node)| Some((node, mesh, normal_fault(rig, mesh)?)))
        .collect();
    let is_reversed = |fault: &NormalFault| match fault {
        NormalFault::Turned { back, .. } => *back == -Mat3::IDENTITY,
        fault => matches!(fault, NormalFault::Backward(_)),
    };
    // A closed piece that faces inward has a finding of its own, which knows whether its triangles
    // or its normals are wrong.
    if faults.iter().any(|(.., fault)| is_reversed(fault)) {
        let turned: Vec<MeshId> = inside_out_pieces(rig)
            .iter()
            .map(|piece| rig.surface_of(piece.vertices[0].part()).mesh)
            .collect();
        faults.retain(|(_, mesh, fault)| !(is_reversed(fault) && turned.contains(mesh)));
    }
    faults
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let finding = |(node, _, fault): (NodeId, MeshId, NormalFault)| {
        let name = context.rig.mesh_label(node);
        let message = match fault {
            NormalFault::Turned { degrees, .. } => {
                format!("The normals of {name} are all turned, by {degrees:.0}° on average")
            }
            NormalFault::Backward(count) => format!(
                "The normals of {name} point into the surface at {}",
                count_vertices(count)
            ),
            NormalFault::Zero(count) => format!(
                "The normals of {name} have no direction at {}",
                count_vertices(count)
            ),
            NormalFault::Noise => format!("The normals of {name} point every way"),
        };
        Finding {
            node: Some(node),
            misplaces: false,
            ..CHECK.finding(message)
        }
    };
    faults(context.rig).into_iter().map(finding).collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let mended = scene.with_rig_and_weights(|rig, weights| {
        for (node, mesh, fault) in faults(&scene.rig) {
            if findings.iter().any(|finding| finding.node == Some(node)) {
                mend_normals(rig, weights, mesh, &fault);
            }
        }
    });
    Ok(mended.into())
}
