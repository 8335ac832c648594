//! Which part of a human body each bone is: by a VRM's map, or by the names of Mixamo, VRM, Unreal,
//! Rigify and their kin.

use std::collections::BTreeMap;

use crate::animation::BodySide;
use crate::model::{NodeId, Rig};
use crate::text::words_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Hips,
    /// The lowest bone of the spine, one from its middle, and the highest.
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Jaw,
    Eye,
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
    /// From the thumb, and from the palm outward.
    Finger {
        finger: usize,
        joint: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub part: Part,
    pub side: Option<BodySide>,
}

impl Part {
    /// Whether its direction differs between an A pose and a T pose, and is the same in any two
    /// people who stand alike.
    pub fn is_limb(self) -> bool {
        matches!(
            self,
            Self::UpperArm
                | Self::LowerArm
                | Self::Hand
                | Self::UpperLeg
                | Self::LowerLeg
                | Self::Finger { .. }
        )
    }
}

const TRUNK: [(Part, &[&str]); 5] = [
    (Part::Hips, &["hips", "hip", "pelvis"]),
    (
        Part::Spine,
        &["spine", "chest", "upperchest", "abdomen", "torso", "waist"],
    ),
    (Part::Neck, &["neck"]),
    (Part::Head, &["head"]),
    (Part::Jaw, &["jaw"]),
];
const SIDED: [(Part, &[&str]); 9] = [
    (Part::Eye, &["eye"]),
    (Part::Shoulder, &["shoulder", "clavicle", "collar"]),
    (Part::UpperArm, &["arm", "upperarm"]),
    (Part::LowerArm, &["forearm", "lowerarm"]),
    (Part::Hand, &["hand", "wrist"]),
    (Part::UpperLeg, &["upleg", "upperleg", "thigh"]),
    (Part::LowerLeg, &["leg", "lowerleg", "calf", "shin"]),
    (Part::Foot, &["foot", "ankle"]),
    (Part::Toes, &["toebase", "toe", "toes", "ball"]),
];
const FINGERS: [&[&str]; 5] = [
    &["thumb"],
    &["index"],
    &["middle"],
    &["ring"],
    &["pinky", "little"],
];
/// What rigs put round the name of a part.
const DRESSING: [&str; 11] = [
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

/// The kind of a bone, before those of one kind are told apart by their order.
fn kind_of(name: &str) -> Option<Role> {
    let mut words = words_of(name.rsplit([':', '|']).next().unwrap_or(name));
    let has =
        |words: &[String], any: [&str; 2]| words.iter().any(|word| any.contains(&word.as_str()));
    let sides = [
        (["left", "l"], BodySide::Left),
        (["right", "r"], BodySide::Right),
    ];
    let side = sides
        .into_iter()
        .find(|(marks, _)| has(&words, *marks))
        .map(|(_, side)| side);
    let is_thumb = words.iter().any(|word| word == "thumb");
    words.retain(|word| {
        let is_place = ["proximal", "intermediate", "distal"].contains(&word.as_str())
            || (is_thumb && word == "metacarpal");
        let is_side = ["left", "l", "right", "r"].contains(&word.as_str());
        !(is_place
            || is_side
            || DRESSING.contains(&word.as_str())
            || word.starts_with(char::is_numeric))
    });
    let core = words.concat();
    let finger = FINGERS
        .iter()
        .position(|names| names.contains(&core.strip_prefix("hand").unwrap_or(&core)));
    let table = if side.is_some() { &SIDED[..] } else { &TRUNK };
    let named = table
        .iter()
        .find(|(_, names)| names.contains(&core.as_str()))
        .map(|&(part, _)| part);
    Some(Role {
        part: named.or(finger
            .filter(|_| side.is_some())
            .map(|finger| Part::Finger { finger, joint: 0 }))?,
        side,
    })
}

/// `nodes` are those that may have a role, each after its parent.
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
            None => (deforms(node) || !has_deformers).then(|| &rig.nodes[node].name),
        };
        if let Some(kind) = name.and_then(|name| kind_of(name)) {
            by_kind.entry(kind).or_default().push(node);
        }
    }
    let mut roles = BTreeMap::new();
    for (&kind, bones) in &by_kind {
        let in_order = match kind.part {
            Part::Spine => spine_parts(bones, by_kind.keys().any(|other| other.part == Part::Head)),
            Part::Finger { finger, .. } => (0..3)
                .map(|joint| Part::Finger { finger, joint })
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

fn spine_parts(bones: &[NodeId], has_head: bool) -> Vec<(Part, NodeId)> {
    if let ([hips, spine @ .., neck, _, head], false) =
        (bones, has_head || bones.len() < RIGIFY_SPINE)
    {
        return [
            spine_parts(spine, true),
            vec![
                (Part::Hips, *hips),
                (Part::Neck, *neck),
                (Part::Head, *head),
            ],
        ]
        .concat();
    }
    let places = [
        (Part::Spine, 0),
        (Part::UpperChest, bones.len() - 1),
        (Part::Chest, bones.len() / 2),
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
            assert_eq!(kind_of(name), left(Part::LowerArm), "{name}");
        }
        for name in [
            "LeftHandPinky2",
            "leftLittleDistal",
            "pinky_02_l",
            "f_pinky.03.L",
        ] {
            assert_eq!(
                kind_of(name),
                left(Part::Finger {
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
