//! Limbs that hang still while their IK targets move. `ops::clips::unbaked_targets` finds them.

use crate::animation::PoseSource;
use crate::checks::walks::Walk;
use crate::model::Scene;
use crate::ops::clips::edits::FollowTarget;
use crate::ops::{AnyEdit, Context, EditError, Edited};

use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};

pub static CHECK: Check = Check {
    code: "ik-unbaked",
    title: "Limbs do not follow their IK targets",
    severity: Severity::Warning,
    why: "glTF has no IK. The exporter wrote the keys of the targets, and did not bake them \
     into the limbs.",
    cure: "Have the limbs follow their targets.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Follow the targets", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |(clip, walk): (usize, &Walk)| {
        let worst = walk
            .unbaked
            .iter()
            .max_by(|a, b| a.metres.total_cmp(&b.metres))?;
        let (bones, targets): (Vec<_>, Vec<_>) = walk
            .unbaked
            .iter()
            .map(|each| (each.bone, each.target))
            .unzip();
        let verb = if bones.len() == 1 { "does" } else { "do" };
        let message = format!(
            "{} {verb} not follow {}",
            rig.listed(&bones),
            rig.listed(&targets)
        );
        Some(Finding {
            joints: [bones, targets].concat(),
            clip: Some(rig.clips[clip].id),
            worst: Some(
                PoseSource::Clip {
                    clip,
                    time_secs: walk.steps.times_secs[worst.frame],
                }
                .into(),
            ),
            damage: Some(worst.metres),
            ..CHECK.finding(message)
        })
    };
    context.each_walk().filter_map(finding).collect()
}

/// A finding names its bones, and then the target of each.
fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let mut repaired = scene.clone();
    for finding in findings {
        let (bones, targets) = finding.joints.split_at(finding.joints.len() / 2);
        for (&bone, &target) in bones.iter().zip(targets) {
            let edit = AnyEdit::from(FollowTarget {
                bone: Some(bone),
                target: Some(target),
            });
            repaired = edit
                .of_clips(Vec::from_iter(finding.clip))
                .make(&repaired, context)?
                .scene;
        }
    }
    Ok(repaired.into())
}
