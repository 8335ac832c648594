//! A VRM's humanoid map that lacks a required bone, names a node that is missing or already taken,
//! or puts a bone outside its limb.

use crate::anatomy::vrm;
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::skeleton::edits::MapHumanoid;

pub static CHECK: Check = Check {
    code: "humanoid-map",
    title: "The VRM's humanoid map is wrong",
    severity: Severity::Error,
    why: "VRM players find the bones through this map. They refuse the avatar, or move the \
         wrong bones.",
    cure: "Fill the map in from the shape of the body, and correct it on the figure.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::Offered, "Fill in the map", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(humanoid) = &*context.rig.humanoid else {
        return Vec::new();
    };
    let finding = |fault: vrm::MapFault| Finding {
        joints: fault.nodes,
        edit: Some(MapHumanoid::default().into()),
        ..CHECK.finding(fault.message)
    };
    vrm::faults(humanoid, &context.rig.nodes)
        .into_iter()
        .map(finding)
        .collect()
}
