//! A rest pose that is not the bind pose, which is legal. Bind matrices that are wrong in no known
//! way show as this too.

use crate::animation::BindPose;
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::ops::RestTarget;
use crate::ops::skeleton::edits::SetRestPose;

pub static CHECK: Check = Check {
    code: "bind-pose-differs",
    title: "The rest pose is not the bind pose",
    severity: Severity::Info,
    why: "This is legal. It matters to importers that take one for the other, as retargeting \
         often does.",
    cure: "Compare Bind and Rest. If they should agree, return the bones to the bind pose. No \
     clip changes.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Offered, "Rest in the bind pose", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    // Wrong bind matrices describe no pose at all.
    let differs = context.bind_faults().iter().all(Option::is_none)
        && BindPose::new(context.rig).differs_from_rest;
    if !differs {
        return Vec::new();
    }
    let message = "The bones do not rest where they were when the mesh was bound";
    let edit = SetRestPose {
        target: RestTarget::Bind,
    };
    vec![Finding {
        edit: Some(edit.into()),
        ..CHECK.finding(message.to_owned())
    }]
}
