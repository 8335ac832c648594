//! A bone that has weight where it has no business. `checks::strays` finds the places.

use std::collections::BTreeMap;

use crate::anatomy::Anatomy;
use crate::checks::context::StrayPatch;
use crate::checks::strays::flank::{CLIFF_SHARE, is_top_of_limb, with_flank};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Row, Scene, VertexId, bone_weight};
use crate::ops::{Context, EditError, Edited};
use crate::ops::{Rules, grown, refill, surrounding_rows};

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
        let mut vertices = weld.vertices_of(&with_flank(context, patch));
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
    let mut repaired = refill(scene, rules, &vertices, |vertex, bone| {
        strays[&vertex].contains(&bone)
    });
    let anatomy = Anatomy::of(scene);
    for finding in findings
        .iter()
        .filter(|each| is_top_of_limb(anatomy.as_ref(), each.joints[0]))
    {
        repaired = faded_in(scene, &repaired, rules, finding);
    }
    Ok(repaired.into())
}

/// Where a patch borders on the bone's true territory, lets the bone fade out over it as softly as
/// the skin round it suggests.
fn faded_in(before: &Scene, cleared: &Scene, rules: &Rules, finding: &Finding) -> Scene {
    /// A smaller share than this is left out.
    const FAINTEST_SHARE: f32 = 0.02;
    /// The bone loses no more than this along one edge.
    const STEEPEST_STEP: f32 = 0.5;
    let bone = finding.joints[0];
    let vertices: Vec<VertexId> = finding.vertices().collect();
    let around = grown(before.rig.weld(), &vertices);
    if !around
        .iter()
        .any(|&vertex| bone_weight(cleared, bone, vertex) > CLIFF_SHARE)
    {
        return cleared.clone();
    }
    let suggested = surrounding_rows(cleared, &vertices);
    let weld = before.rig.weld();
    let beside = |vertex: VertexId| {
        let neighbours = weld
            .point(vertex)
            .into_iter()
            .flat_map(|point| weld.neighbours(point));
        neighbours
            .map(|&point| bone_weight(cleared, bone, weld.vertex(point)))
            .fold(0.0, f32::max)
    };
    cleared.with_rows(&vertices, |at, vertex| {
        let slot = before.rig.skin_of(vertex.part())?.slot(bone)?;
        let share = suggested[at]
            .weight_of(slot)
            .max(beside(vertex) - STEEPEST_STEP)
            .min(bone_weight(before, bone, vertex));
        if share < FAINTEST_SHARE {
            return None;
        }
        let wanted = Row::mix([
            (&cleared.unit_row(vertex)?, 1.0 - share),
            (&Row::rigid(slot), share),
        ]);
        rules.settle_spread(cleared, vertex, wanted)
    })
}
