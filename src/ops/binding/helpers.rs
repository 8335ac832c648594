//! Tells the bones that are meant to move skin from those that only help to animate: roots, IK
//! targets, poles and ends.

use super::posed_character::PosedCharacter;
use super::solid::Solid;
use crate::model::JointSlot;
use crate::text::words_of;

const HELPER_WORDS: [&str; 24] = [
    "ik",
    "fk",
    "pole",
    "target",
    "ctrl",
    "ctl",
    "control",
    "controller",
    "mch",
    "org",
    "end",
    "nub",
    "socket",
    "slot",
    "handslot",
    "attach",
    "attachment",
    "camera",
    "light",
    "locator",
    "null",
    "neutral",
    "tweak",
    "master",
];

pub fn has_helper_name(name: &str) -> bool {
    words_of(name)
        .iter()
        .any(|word| HELPER_WORDS.contains(&word.as_str()))
}

/// Whether most joints lie in the solid. They do not in a skeleton of loose bones, or in a garment
/// alone.
pub fn is_mostly_inside(character: &PosedCharacter, solid: &Solid, joints: &[JointSlot]) -> bool {
    2 * joints
        .iter()
        .filter(|&&joint| solid.touches(character.origin(joint)))
        .count()
        > joints.len()
}

/// `is_weighted` is by node. A bone that moves skin already is no helper, unless it is the only
/// one.
pub fn deforming_joints(
    character: &PosedCharacter,
    solid: &Solid,
    is_weighted: &[bool],
) -> Vec<JointSlot> {
    let all: Vec<JointSlot> = character.joints().collect();
    let node = |joint: JointSlot| character.skin.joints[joint.index()];
    let trusts_weights = all
        .iter()
        .filter(|&&joint| is_weighted[node(joint).index()])
        .count()
        > 1;
    let is_named_helper =
        |joint: JointSlot| has_helper_name(&character.rig.nodes[node(joint)].name);
    let unless_named: Vec<JointSlot> = all
        .iter()
        .copied()
        .filter(|&joint| !is_named_helper(joint))
        .collect();
    let trusts_solid = is_mostly_inside(character, solid, &unless_named);
    let is_helper = |joint: JointSlot| {
        is_named_helper(joint) || trusts_solid && !solid.touches(character.origin(joint))
    };
    let deforming = all
        .iter()
        .copied()
        .filter(|&joint| trusts_weights && is_weighted[node(joint).index()] || !is_helper(joint));
    Some(Vec::from_iter(deforming))
        .filter(|joints| !joints.is_empty())
        .unwrap_or(all)
}
