//! A left and a right morph that are one shape, which moves both sides.

use super::lists::{mend_lists, morph_lists, with_target_on};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Scene};
use crate::ops::morphs::{MorphList, part_twins, twins};
use crate::ops::{Context, EditError, Edited};
use crate::text::counted;

pub static CHECK: Check = Check {
    code: "morph-twins",
    title: "Left and right morphs move both sides",
    severity: Severity::Warning,
    why: "Neither side can move alone, and both together move twice as far. The shapes were \
     told apart by vertex groups, which the exporter ignored.",
    cure: "Leave each its own side, with a soft middle. Together they are the old shape.",
    view: View::Morph,
    find,
    repair: Repair::exact(Tier::All, "Give each its side", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |(node, list): (NodeId, MorphList)| {
        let pairs = twins(context.scene, &list);
        let first = pairs.first()?;
        let [left, right] = [first.left, first.right].map(|target| &list.targets[target].name);
        let mut message = format!(
            "{left} and {right} of {} are the same shape",
            rig.mesh_label(node)
        );
        if pairs.len() > 1 {
            message += &format!(
                ", like {}",
                counted(pairs.len() - 1, "more pair", "more pairs")
            );
        }
        Some(Finding {
            node: Some(node),
            worst: with_target_on(rig, node, first.left),
            misplaces: false,
            ..CHECK.finding(message)
        })
    };
    morph_lists(rig).filter_map(finding).collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    Ok(mend_lists(scene, findings, |list| {
        let pairs = twins(scene, list);
        part_twins(scene, list, &pairs);
    }))
}
