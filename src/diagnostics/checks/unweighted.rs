use crate::diagnostics::finding::vertices_of;
use crate::diagnostics::rows::{having, sites_where};
use crate::diagnostics::{Check, Finding, Repair, Severity, Site, Study, Tier, View};
use crate::edit::{Rules, surrounding_rows};
use crate::scene::{NodeId, Progress, Rig, Scene};

pub static CHECK: Check = Check {
    code: "unweighted",
    title: "Vertices without weight",
    severity: Severity::Error,
    why: "They collapse to the world's origin or stay behind, and drag their triangles into spikes.",
    cure: "Fill them from the surface round them; a detached piece, from the nearest surface or bone.",
    view: View::Strain,
    find,
    repair: Some(Repair { tier: Tier::Safe, verb: "Fill", run: repair }),
};

/// Blender's exporter hangs the vertices that have no weight on a bone of this name, which never moves.
pub fn is_neutral(rig: &Rig, bone: NodeId) -> bool {
    rig.nodes[bone].name.starts_with("neutral_bone")
}

fn find(study: &Study) -> Vec<Finding> {
    let bare = sites_where(study, |weights, vertex, _| weights.used_count(vertex) == 0);
    let finding = |site: Site| Finding {
        tier: site.part.map(|_| Tier::Safe),
        ..having(study, &CHECK, site, "no weight at all")
    };
    let mut findings: Vec<Finding> = bare.into_iter().map(finding).collect();
    let neutral: Vec<_> = study.rig.bones().filter(|&bone| is_neutral(study.rig, bone)).collect();
    if !neutral.is_empty() {
        let hanging = sites_where(study, |weights, vertex, skin| {
            let is_neutral =
                |joint| skin.and_then(|skin| skin.node(joint)).is_some_and(|node| neutral.contains(&node));
            weights.used_count(vertex) > 0
                && weights.slots(vertex).all(|each| each.weight == 0.0 || is_neutral(each.joint))
        });
        let fault = "no weight but Blender's neutral_bone, which never moves";
        findings.extend(hanging.into_iter().map(|site| Finding {
            severity: Severity::Warning,
            tier: Some(Tier::All),
            ..having(study, &CHECK, site, fault)
        }));
    }
    findings
}

fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let vertices = vertices_of(findings);
    let filling = surrounding_rows(scene, &vertices);
    scene.with_rows(&vertices, |at, vertex| rules.settle_spread(scene, vertex, filling[at].clone()))
}
