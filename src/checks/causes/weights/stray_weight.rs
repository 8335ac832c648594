//! A bone that has weight where it has no business. `checks::strays` finds the places.

use std::collections::BTreeMap;

use crate::checks::context::StrayPatch;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Scene, VertexId};
use crate::ops::refill;
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "stray-weight",
    title: "Stray weights",
    severity: Severity::Warning,
    why: "They leave the surface around them whenever the two bones move apart, as a spike \
         or a web.",
    cure: "Remove the stray bone, and fill from the surface around the patch.",
    view: View::Territory,
    find,
    repair: Repair::judged(Tier::All, "Remove and fill", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let weld = context.rig.weld();
    let findings_of = |patch: &StrayPatch| {
        let bone = context.rig.skins[patch.skin].joints[patch.joint.index()];
        let mut vertices = weld.vertices_of(&patch.points);
        vertices.retain(|&vertex| context.scene.row(vertex).weight_of(patch.joint) > 0.0);
        context.sites(&vertices).into_iter().map(move |site| {
            let message = format!(
                "{} {}",
                context.subject(&site, ["follows", "follow"]),
                context.rig.nodes.label(bone)
            );
            Finding {
                site: Some(site),
                joints: vec![bone],
                ..CHECK.finding(message)
            }
        })
    };
    context.strays().iter().flat_map(findings_of).collect()
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let mut strays: BTreeMap<VertexId, Vec<NodeId>> = BTreeMap::new();
    for finding in findings {
        for vertex in finding.vertices() {
            strays.entry(vertex).or_default().extend(&finding.joints);
        }
    }
    let vertices: Vec<VertexId> = strays.keys().copied().collect();
    let repaired = refill(scene, rules, &vertices, |vertex, bone| {
        strays[&vertex].contains(&bone)
    });
    Ok(repaired.into())
}
