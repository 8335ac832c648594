//! What names say about bones: those of a VRM's map, and of Mixamo, Unreal, Rigify, Character
//! Creator, Daz, SMPL, Biped, Roblox and their kin.

use std::collections::BTreeMap;

use super::role::{BodyPart, Role};
use crate::animation::BodySide;
use crate::model::{NodeId, Rig};
use crate::text::words_of;

const TRUNK: [(BodyPart, &[&str]); 5] = [
    (BodyPart::Hips, &["hips", "hip", "pelvis", "lowertorso"]),
    (
        BodyPart::Spine,
        &[
            "spine",
            "chest",
            "upperchest",
            "abdomen",
            "torso",
            "waist",
            "uppertorso",
            "lowerback",
            "abdomenlower",
            "abdomenupper",
            "chestlower",
            "chestupper",
        ],
    ),
    (BodyPart::Neck, &["neck", "necklower", "necktwist"]),
    (BodyPart::Head, &["head"]),
    (BodyPart::Jaw, &["jaw"]),
];
const SIDED: [(BodyPart, &[&str]); 9] = [
    (BodyPart::Eye, &["eye"]),
    (BodyPart::Shoulder, &["shoulder", "clavicle", "collar"]),
    (BodyPart::UpperArm, &["arm", "upperarm", "shldr"]),
    (BodyPart::LowerArm, &["forearm", "lowerarm", "elbow"]),
    (BodyPart::Hand, &["hand", "wrist"]),
    (BodyPart::UpperLeg, &["upleg", "upperleg", "thigh", "hip"]),
    (
        BodyPart::LowerLeg,
        &["leg", "lowerleg", "calf", "shin", "knee"],
    ),
    (BodyPart::Foot, &["foot", "ankle"]),
    (BodyPart::Toes, &["toebase", "toe", "toes", "ball"]),
];
const FINGERS: [&[&str]; 5] = [
    &["thumb"],
    &["index"],
    &["middle", "mid"],
    &["ring"],
    &["pinky", "little"],
];
/// The words that rigs put before and after the name of a part.
const AFFIXES: [&str; 13] = [
    "bend",
    "armature",
    "mixamorig",
    "def",
    "j",
    "bip",
    "c",
    "cc",
    "base",
    "f",
    "finger",
    "b",
    "jnt",
];
/// Rigify numbers the hips, the neck and the head as bones of the spine.
const RIGIFY_SPINE: usize = 7;
const JOINTS_IN_A_FINGER: usize = 3;

/// These mark a bone that only helps to animate.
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

/// These mark a bone that hangs on the body and is no part of a limb, the trunk or the head.
const ACCESSORY_WORDS: [&str; 26] = [
    "twist",
    "roll",
    "share",
    "corrective",
    "breast",
    "bust",
    "hair",
    "skirt",
    "cape",
    "cloth",
    "coat",
    "ribbon",
    "ear",
    "horn",
    "wing",
    "weapon",
    "prop",
    "sword",
    "shield",
    "gun",
    "socket",
    "slot",
    "handslot",
    "attach",
    "attachment",
    "neutral",
];

fn has_word(name: &str, known: &[&str]) -> bool {
    words_of(name)
        .iter()
        .any(|word| known.contains(&word.as_str()))
}

pub fn has_helper_name(name: &str) -> bool {
    has_word(name, &HELPER_WORDS)
}

pub(super) fn has_accessory_name(name: &str) -> bool {
    has_word(name, &ACCESSORY_WORDS)
}

pub(super) fn side_named(name: &str) -> Option<BodySide> {
    if has_word(name, &["left", "l"]) {
        Some(BodySide::Left)
    } else if has_word(name, &["right", "r"]) {
        Some(BodySide::Right)
    } else {
        None
    }
}

/// The part that a node's name says it is, whatever its side.
pub(super) fn part_named(rig: &Rig, node: NodeId) -> Option<BodyPart> {
    kind_of(&rig.nodes[node].name).map(|role| role.part)
}

/// The kind of a bone, before those of one kind are told apart by their order.
pub(super) fn kind_of(name: &str) -> Option<Role> {
    let mut words = words_of(name.rsplit([':', '|']).next().unwrap_or(name));
    let side = side_named(name);
    let is_thumb = words.iter().any(|word| word == "thumb");
    words.retain(|word| {
        let is_place = ["proximal", "intermediate", "distal"].contains(&word.as_str())
            || (is_thumb && word == "metacarpal");
        let is_side = ["left", "l", "right", "r"].contains(&word.as_str());
        !(is_place
            || is_side
            || AFFIXES.contains(&word.as_str())
            || word.starts_with(char::is_numeric))
    });
    let core = words.concat();
    let table = if side.is_some() { &SIDED[..] } else { &TRUNK };
    if let Some(&(part, _)) = table
        .iter()
        .find(|(_, names)| names.contains(&core.as_str()))
    {
        return Some(Role { part, side });
    }
    // A finger always has a side.
    let side = side?;
    let finger_name = core.strip_prefix("hand").unwrap_or(&core);
    let finger = FINGERS
        .iter()
        .position(|names| names.contains(&finger_name))?;
    Some(Role {
        part: BodyPart::Finger { finger, joint: 0 },
        side: Some(side),
    })
}

/// Finds the bone of each role among `nodes`, which must list parents before their children.
pub fn roles_of(rig: &Rig, nodes: &[NodeId]) -> BTreeMap<Role, NodeId> {
    let mapped = |node: NodeId| {
        rig.humanoid
            .as_ref()?
            .bones
            .iter()
            .find(|bone| bone.node == Some(node))
    };
    // Where Rigify's whole rig was exported, only its deforming bones count.
    let deforms = |node: NodeId| rig.nodes[node].name.starts_with("DEF-");
    let has_deformers = nodes.iter().any(|&node| deforms(node));
    let mut by_kind = BTreeMap::<Role, Vec<NodeId>>::new();
    for &node in nodes {
        let name = match *rig.humanoid {
            Some(_) => mapped(node).map(|bone| &bone.role),
            None if deforms(node) || !has_deformers => Some(&rig.nodes[node].name),
            None => None,
        };
        if let Some(kind) = name.and_then(|name| kind_of(name)) {
            by_kind.entry(kind).or_default().push(node);
        }
    }
    let has_head = by_kind.keys().any(|kind| kind.part == BodyPart::Head);
    let mut roles = BTreeMap::new();
    for (&kind, bones) in &by_kind {
        let in_order = match kind.part {
            BodyPart::Spine => spine_parts(bones, has_head),
            BodyPart::Finger { finger, .. } => (0..JOINTS_IN_A_FINGER)
                .map(|joint| BodyPart::Finger { finger, joint })
                .zip(bones.iter().copied())
                .collect(),
            part => vec![(part, bones[0])],
        };
        for (part, bone) in in_order {
            roles.entry(Role { part, ..kind }).or_insert(bone);
        }
    }
    roles
}

/// Tells apart the bones that are all named as the spine, from the lowest up.
fn spine_parts(bones: &[NodeId], has_head: bool) -> Vec<(BodyPart, NodeId)> {
    let is_rigify = !has_head && bones.len() >= RIGIFY_SPINE;
    if is_rigify && let [hips, spine @ .., neck, _, head] = bones {
        let mut parts = spine_parts(spine, true);
        parts.extend([
            (BodyPart::Hips, *hips),
            (BodyPart::Neck, *neck),
            (BodyPart::Head, *head),
        ]);
        return parts;
    }
    let places = [
        (BodyPart::Spine, 0),
        (BodyPart::UpperChest, bones.len() - 1),
        (BodyPart::Chest, bones.len() / 2),
    ];
    places
        .into_iter()
        .take(bones.len())
        .map(|(part, at)| (part, bones[at]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_conventions_name_the_same_parts() {
        let left = |part| {
            Some(Role {
                part,
                side: Some(BodySide::Left),
            })
        };
        for name in [
            "mixamorig:LeftForeArm",
            "leftLowerArm",
            "J_Bip_L_LowerArm",
            "lowerarm_l",
            "DEF-forearm.L",
            "Bip01 L Forearm",
        ] {
            assert_eq!(kind_of(name), left(BodyPart::LowerArm), "{name}");
        }
        for name in [
            "LeftHandPinky2",
            "leftLittleDistal",
            "pinky_02_l",
            "f_pinky.03.L",
        ] {
            assert_eq!(
                kind_of(name),
                left(BodyPart::Finger {
                    finger: 4,
                    joint: 0
                }),
                "{name}"
            );
        }
        assert_eq!(
            [
                "lowerarm_twist_01_l",
                "ik_foot_l",
                "HeadTop_End",
                "index_metacarpal_l",
                "pelvis.L"
            ]
            .map(kind_of),
            [None; 5]
        );
    }
}
