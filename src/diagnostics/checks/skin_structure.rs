use rustc_hash::FxHashSet;

use crate::diagnostics::{Check, Finding, Severity, Study, View, defects};
use crate::scene::{DefectKind, Effect, NodeId, listed};

pub static CHECK: Check = Check {
    code: "skin-structure",
    title: "The skin is not declared correctly",
    severity: Severity::Error,
    why: "Data that the skin needs is missing or unreadable, so an engine refuses the file, or leaves the mesh behind.",
    cure: "Export the armature together with its meshes.",
    view: View::Skeletons,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    let (rig, nodes) = (study.rig, &study.rig.nodes);
    let declared = study.defects(|kind| match kind {
        DefectKind::Skin(skin) => Some(skin),
        DefectKind::MissingBindMatrices(skin) => Some(Some(skin)),
        _ => None,
    });
    let mut findings: Vec<Finding> = declared
        .map(|(skin, defect)| Finding {
            skin,
            ..defects::finding(&CHECK, "skin", defect.effect, &[], &defect.message)
        })
        .collect();
    let mut roots: Vec<NodeId> = nodes.iter().map(|(node, _)| node).collect();
    for &node in nodes.parents_first() {
        roots[node.index()] = nodes[node].parent.map_or(node, |parent| roots[parent.index()]);
    }
    let shown: FxHashSet<usize> = nodes
        .iter()
        .filter(|(node, _)| rig.in_default_scene[node.index()])
        .filter_map(|(_, node)| node.skin)
        .collect();
    for (at, skin) in rig.skins.iter().enumerate() {
        let mut report = |fault: &str, effect, joints: Vec<NodeId>| {
            let message =
                format!("Skin {at} {fault}: {}", listed(joints.iter().map(|&joint| nodes.label(joint))));
            findings.push(Finding {
                skin: Some(at),
                ..defects::finding(&CHECK, "skin", effect, &joints, &message)
            });
        };
        let mut seen = FxHashSet::default();
        let tops: Vec<NodeId> =
            skin.joints.iter().map(|joint| roots[joint.index()]).filter(|&root| seen.insert(root)).collect();
        if tops.len() > 1 {
            report("has no common root. Its bones hang under", Effect::RuleOnly, tops);
        }
        let outside: Vec<NodeId> =
            skin.joints.iter().copied().filter(|joint| !rig.in_default_scene[joint.index()]).collect();
        if shown.contains(&at) && !outside.is_empty() {
            report("has bones outside the scene that its mesh is in", Effect::Ambiguous, outside);
        }
    }
    findings
}
