//! Tells the bones that are meant to move skin from those that only help to animate: roots, IK
//! targets, poles and ends.

use super::posed_character::PosedCharacter;
use super::solid::Solid;
use crate::anatomy::has_helper_name;
use crate::model::JointSlot;

/// Whether most joints lie in the solid. They do not in a skeleton of loose bones, or in a garment
/// alone.
pub fn is_mostly_inside(character: &PosedCharacter, solid: &Solid, joints: &[JointSlot]) -> bool {
    let inside = joints
        .iter()
        .filter(|&&joint| solid.touches(character.origin(joint)));
    2 * inside.count() > joints.len()
}

/// The joints that are not helper bones, or all if that would leave none. `is_weighted` has an
/// entry for each node. A bone that moves skin already is not a helper, unless it is the only one.
pub fn deforming_joints(
    character: &PosedCharacter,
    solid: &Solid,
    is_weighted: &[bool],
) -> Vec<JointSlot> {
    let all: Vec<JointSlot> = character.joints().collect();
    let has_weight = |joint: JointSlot| is_weighted[character.bone(joint).index()];
    let trusts_weights = all.iter().filter(|&&joint| has_weight(joint)).count() > 1;

    let is_named_helper =
        |joint: JointSlot| has_helper_name(&character.rig.nodes[character.bone(joint)].name);
    let plainly_named: Vec<JointSlot> = all
        .iter()
        .copied()
        .filter(|&joint| !is_named_helper(joint))
        .collect();
    let trusts_solid = is_mostly_inside(character, solid, &plainly_named);
    let is_helper = |joint: JointSlot| {
        is_named_helper(joint) || (trusts_solid && !solid.touches(character.origin(joint)))
    };

    let deforming: Vec<JointSlot> = all
        .iter()
        .copied()
        .filter(|&joint| (trusts_weights && has_weight(joint)) || !is_helper(joint))
        .collect();
    if deforming.is_empty() { all } else { deforming }
}
