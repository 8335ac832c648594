//! Of four or more bones, one has all the weight, and it is near the root or first in its skin.

use crate::checks::finding::by_rework;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{dominant_bone, sorted_set};
use crate::ops::binding::{BindScope, Binding};
use crate::ops::skeleton::require_whole_skins;

pub static CHECK: Check = Check {
    code: "single-bone",
    title: "The whole character is on one bone",
    severity: Severity::Warning,
    why: "It moves like a statue, whatever the other bones do. Most likely its weights were \
         not exported.",
    cure: "Bind it again, from the bones. If you have a file with the right weights, transfer \
         those instead.",
    view: View::Territory,
    find,
    repair: Repair::judged(Tier::Offered, "Bind again", by_rework),
};

const LEAST_BONES: usize = 4;
const WHOLE: f32 = 0.999;

fn find(context: &CheckContext) -> Vec<Finding> {
    let (scene, rig) = (context.scene, context.rig);
    let Some(bone) = rig
        .skinned_vertices()
        .find_map(|vertex| dominant_bone(scene, vertex))
        .filter(|_| rig.bones().count() >= LEAST_BONES)
    else {
        return Vec::new();
    };
    let slots = rig.slots_of(bone);
    // Rigid meshes on other bones make a character that does move.
    let is_on_it = |part: usize| match slots[part] {
        Some(joint) => rig.vertices_of(part).all(|vertex| {
            scene
                .unit_row(vertex)
                .is_none_or(|row| row.weight_of(joint) >= WHOLE)
        }),
        None => {
            rig.parts[part].skin.is_none()
                && rig
                    .bone_carrying(rig.parts[part].node)
                    .is_none_or(|carrier| carrier == bone)
        }
    };
    // A prop or a piece of armour in a file of its own hangs on a bone far down the skeleton, and
    // is normal.
    let is_near_root = std::iter::successors(Some(bone), |&bone| rig.parent_bone(bone)).count()
        <= 2
        || slots.contains(&Some(Default::default()));
    if !is_near_root || !(0..rig.parts.len()).all(is_on_it) {
        return Vec::new();
    }
    let binding = Binding::of(BindScope::Meshes(sorted_set(
        rig.skinned_parts()
            .map(|part| rig.parts[part].node)
            .collect(),
    )));
    let finding = |site: Site| {
        let message = format!(
            "{} only {}, of {} bones",
            context.subject(&site, ["follows", "follow"]),
            rig.nodes.label(bone),
            rig.bones().count()
        );
        // Measuring the damage would take a whole binding.
        let finding = Finding {
            site: Some(site),
            joints: vec![bone],
            misplaces: false,
            ..CHECK.finding(message)
        };
        finding.mended_by(binding.clone(), require_whole_skins(rig).err())
    };
    context
        .sites(&rig.skinned_vertices().collect::<Vec<_>>())
        .into_iter()
        .map(finding)
        .collect()
}
