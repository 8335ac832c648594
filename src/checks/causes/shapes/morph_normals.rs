//! Morph targets that change the shading of skin which they do not move.

use super::lists::{mend_lists, morph_lists, with_target_on};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Scene};
use crate::ops::morphs::{MorphList, stray_shading};
use crate::ops::{Context, EditError, Edited};
use crate::text::{count_vertices, listed};

pub static CHECK: Check = Check {
    code: "morph-normals",
    title: "A morph changes the shading of still skin",
    severity: Severity::Warning,
    why: "The whole face changes shade on a blink. The morph's normals were worked out \
     without the edited or hard normals of the base shape.",
    cure: "Work out the morph's normals again, so that only what moves changes shade.",
    view: View::Normals,
    find,
    repair: Repair::exact(Tier::All, "Mend their normals", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |(node, list): (NodeId, MorphList)| {
        let strays = stray_shading(rig, &list);
        let worst = strays.iter().max_by_key(|stray| stray.vertices)?;
        let names = listed(
            strays
                .iter()
                .map(|stray| list.targets[stray.target].name.as_str()),
        );
        let verb = if strays.len() == 1 { "turns" } else { "turn" };
        let message = format!(
            "{names} {verb} the normals of up to {} of {} that stay still, by {:.0}°",
            count_vertices(worst.vertices),
            rig.mesh_label(node),
            worst.mean_degrees
        );
        Some(Finding {
            node: Some(node),
            worst: with_target_on(rig, node, worst.target),
            misplaces: false,
            ..CHECK.finding(message)
        })
    };
    morph_lists(rig).filter_map(finding).collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    Ok(mend_lists(scene, findings, |list| {
        let targets: Vec<usize> = stray_shading(&scene.rig, list)
            .iter()
            .map(|stray| stray.target)
            .collect();
        list.renew_normals(&scene.rig, &targets);
    }))
}
