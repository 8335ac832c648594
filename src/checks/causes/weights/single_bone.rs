//! Of four or more bones, one has all the weight, and it is near the root or first in its skin.

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{JointSlot, NodeId, PartId, Scene, dominant_bone, sorted_set};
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
    repair: Repair::judged(Tier::Offered, "Bind again", by_their_edits),
};

const LEAST_BONES: usize = 4;
/// A vertex is wholly on a bone from this weight.
const WHOLE_WEIGHT: f32 = 0.999;
/// A bone is near the root if at most this many bones lie above it.
const MOST_BONES_ABOVE: usize = 1;

/// The bone that the whole character follows, if there is one.
fn only_bone(scene: &Scene) -> Option<NodeId> {
    let rig = &*scene.rig;
    if rig.bones().count() < LEAST_BONES {
        return None;
    }
    let bone = rig
        .skinned_vertices()
        .find_map(|vertex| dominant_bone(scene, vertex))?;
    let slots = rig.slots_of(bone);
    // Rigid meshes on other bones make a character that does move.
    let is_on_it = |part: PartId| match slots[part] {
        Some(joint) => rig.vertices_of(part).all(|vertex| {
            scene
                .unit_row(vertex)
                .is_none_or(|row| row.weight_of(joint) >= WHOLE_WEIGHT)
        }),
        None => {
            let carrier = rig.bone_carrying(rig.parts[part].node);
            rig.parts[part].skin.is_none() && carrier.is_none_or(|carrier| carrier == bone)
        }
    };
    // A prop or a piece of armour in a file of its own hangs on a bone far down the skeleton, and
    // is normal.
    let bones_above = std::iter::successors(rig.parent_bone(bone), |&bone| rig.parent_bone(bone));
    let is_near_root = bones_above.count() <= MOST_BONES_ABOVE;
    let is_first_in_skin = slots.contains(&Some(JointSlot(0)));
    ((is_near_root || is_first_in_skin) && rig.part_ids().all(is_on_it)).then_some(bone)
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let Some(bone) = only_bone(context.scene) else {
        return Vec::new();
    };
    let meshes = rig.skinned_parts().map(|part| rig.parts[part].node);
    let binding = Binding::of(BindScope::Meshes(sorted_set(meshes.collect())));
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
