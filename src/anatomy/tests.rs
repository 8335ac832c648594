//! The parts that are found in the skeletons of common tools, with their names and without.

use super::fixtures::skeleton;
use super::*;
use crate::animation::BodySide;
use crate::model::Scene;

struct Convention {
    name: &'static str,
    sides: [&'static str; 2],
    bones: &'static str,
    /// The hips, the head, and the main bones of the left leg and the left arm.
    expected: &'static str,
}

const CONVENTIONS: [Convention; 9] = [
    Convention {
        name: "Mixamo under a helper",
        sides: ["Left", "Right"],
        bones: "- Hips_scale:0,1,0 Hips:0,1,0 Spine:0,1.1,0 Spine1:0,1.22,0 Spine2:0,1.35,0
            Spine2 Neck:0,1.5,0 Head:0,1.6,.02
            Spine2 *Shoulder:.06,1.44,0 *Arm:.19,1.44,0 *ForeArm:.46,1.44,0 *Hand:.74,1.44,0
            *Hand *HandThumb1:.77,1.42,.03 *HandThumb2:.8,1.4,.05 *HandThumb3:.83,1.39,.07
            *Hand *HandIndex1:.86,1.44,.03 *HandIndex2:.9,1.44,.03 *HandIndex3:.93,1.44,.03
            Hips *UpLeg:.09,.93,0 *Leg:.09,.53,0 *Foot:.09,.1,-.02 *ToeBase:.09,0,.1",
        expected: "Hips Head LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    },
    Convention {
        name: "Rigify's loose deforming bones",
        sides: [".L", ".R"],
        bones: "- DEF-spine:0,1.01,-.06 DEF-spine.001:0,1.16,-.02 DEF-spine.002:0,1.29,0
            DEF-spine.002 DEF-spine.003:0,1.47,0 DEF-spine.004:0,1.66,0 DEF-spine.006:0,1.78,.02
            - DEF-thigh*:.1,1.07,0 DEF-thigh*.001:.1,.8,.01 DEF-shin*:.1,.54,.03
            DEF-shin* DEF-shin*.001:.1,.31,.01 DEF-foot*:.1,.09,-.02 DEF-toe*:.1,.02,.09
            - DEF-upper_arm*:.2,1.58,-.03 DEF-upper_arm*.001:.32,1.52,-.06
            DEF-upper_arm*.001 DEF-forearm*:.44,1.45,-.09 DEF-forearm*.001:.55,1.38,-.07
            DEF-forearm*.001 DEF-hand*:.66,1.31,-.05",
        expected: "DEF-spine DEF-spine.006 DEF-thigh.L DEF-shin.L DEF-foot.L DEF-upper_arm.L \
            DEF-forearm.L DEF-hand.L",
    },
    Convention {
        name: "Unreal",
        sides: ["_l", "_r"],
        bones: "- root:0,0,0 pelvis:0,.97,0 spine_01:0,1.08,0 spine_02:0,1.27,0 spine_03:0,1.4,0
            spine_03 neck_01:0,1.57,0 head:0,1.66,0
            spine_03 clavicle*:.04,1.52,0 upperarm*:.18,1.5,0 lowerarm*:.37,1.27,0 hand*:.57,1.1,0
            upperarm* upperarm_twist_01*:.19,1.49,0
            pelvis thigh*:.09,.95,0 calf*:.14,.53,0 foot*:.17,.13,-.05 ball*:.18,.03,.1
            root ik_foot*:.17,.13,-.05",
        expected: "pelvis head thigh_l calf_l foot_l upperarm_l lowerarm_l hand_l",
    },
    Convention {
        name: "Character Creator",
        sides: ["L", "R"],
        bones: "- BoneRoot:0,0,0 Hip:0,.98,0 Waist:0,1.06,0 Spine01:0,1.1,0 Spine02:0,1.25,0
            Spine02 NeckTwist01:0,1.5,0 NeckTwist02:0,1.54,0 Head:0,1.58,0
            Spine02 *_Clavicle:.05,1.43,0 *_Upperarm:.17,1.43,0 *_Forearm:.45,1.43,0
            *_Forearm *_Hand:.68,1.43,0
            Hip Pelvis:0,.98,0
            Pelvis *_Thigh:.09,.95,0 *_Calf:.09,.5,0 *_Foot:.09,.06,0 *_ToeBase:.09,.01,.14",
        expected: "Hip Head L_Thigh L_Calf L_Foot L_Upperarm L_Forearm L_Hand",
    },
    Convention {
        name: "Daz",
        sides: ["l", "r"],
        bones: "- hip:0,1.05,0 abdomenLower:0,1.07,0 abdomenUpper:0,1.15,0 chestLower:0,1.23,0
            chestLower chestUpper:0,1.36,0 neckLower:0,1.54,0 neckUpper:0,1.57,0 head:0,1.62,0
            chestUpper *Collar:.04,1.48,0 *ShldrBend:.16,1.46,0 *ShldrTwist:.25,1.37,0
            *ShldrTwist *ForearmBend:.35,1.27,0 *ForearmTwist:.43,1.19,0 *Hand:.52,1.1,0
            hip pelvis:0,1.07,0
            pelvis *ThighBend:.08,.96,0 *ThighTwist:.1,.76,0 *Shin:.12,.52,0 *Foot:.16,.07,0
            *Foot *Toe:.18,.02,.12",
        expected: "hip head lThighBend lShin lFoot lShldrBend lForearmBend lHand",
    },
    Convention {
        name: "SMPL",
        sides: ["left_", "right_"],
        bones: "- pelvis:0,.94,0 spine1:0,1.05,-.02 spine2:0,1.19,0 spine3:0,1.24,0
            spine3 neck:0,1.46,-.03 head:0,1.53,.02
            spine3 *collar:.08,1.36,0 *shoulder:.17,1.39,0 *elbow:.43,1.38,0 *wrist:.68,1.39,0
            *wrist *hand:.77,1.38,0
            pelvis *hip:.07,.85,0 *knee:.1,.47,0 *ankle:.09,.07,-.04 *foot:.12,.01,.08",
        expected: "pelvis head left_hip left_knee left_ankle left_shoulder left_elbow left_wrist",
    },
    Convention {
        name: "Biped",
        sides: ["L", "R"],
        bones: "- Bip01:0,.95,0 Pelvis:0,.95,0 Spine:0,1.06,0 Spine1:0,1.27,0 Neck:0,1.52,0
            Neck Head:0,1.6,0 HeadNub:0,1.8,0
            Neck *_Clavicle:.04,1.46,0 *_UpperArm:.18,1.45,0 *_Forearm:.45,1.45,0 *_Hand:.7,1.45,0
            Spine *_Thigh:.09,.95,0 *_Calf:.09,.52,0 *_Foot:.09,.1,0 *_Toe0:.09,0,.12",
        expected: "Pelvis Head L_Thigh L_Calf L_Foot L_UpperArm L_Forearm L_Hand",
    },
    Convention {
        name: "Roblox",
        sides: ["Left", "Right"],
        bones: "- Root:0,0,0 HumanoidRootNode:0,2.2,0 LowerTorso:0,2.2,0 UpperTorso:0,2.6,0
            UpperTorso Head:0,4.2,0
            UpperTorso *UpperArm:1,3.9,0 *LowerArm:1.5,3.2,0 *Hand:1.9,2.5,0
            LowerTorso *UpperLeg:.5,2,0 *LowerLeg:.5,1.1,0 *Foot:.5,.25,0",
        expected: "LowerTorso Head LeftUpperLeg LeftLowerLeg LeftFoot LeftUpperArm LeftLowerArm \
            LeftHand",
    },
    Convention {
        name: "CMU",
        sides: ["Left", "Right"],
        bones: "- Hips:0,.95,0 LowerBack:0,.95,0 Spine:0,1.07,0 Spine1:0,1.19,0 Neck:0,1.19,0
            Neck Neck1:0,1.29,0 Head:0,1.39,0
            Spine1 *Shoulder:0,1.19,0 *Arm:.2,1.25,0 *ForeArm:.47,1.25,0 *Hand:.66,1.25,0
            Hips *HipJoint:0,.95,0 *UpLeg:.08,.85,.05 *Leg:.08,.45,.05 *Foot:.08,.03,.05
            *Foot *ToeBase:.08,0,.18",
        expected: "Hips Head LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    },
];

/// `named` has the same nodes as the scene, and gives them their names.
fn main_bones(scene: &Scene, named: &Scene) -> String {
    let Some(anatomy) = Anatomy::of(scene) else {
        return "no body".to_owned();
    };
    let of_limb = |kind: LimbKind| kind.parts().map(|part| Role::on(BodySide::Left, part));
    let roles = [BodyPart::Hips, BodyPart::Head]
        .map(Role::middle)
        .into_iter();
    let roles = roles
        .chain(of_limb(LimbKind::Leg))
        .chain(of_limb(LimbKind::Arm));
    let name = |role| {
        anatomy
            .roles
            .get(&role)
            .map_or("-", |&bone| named.rig.nodes.label(bone))
    };
    roles.map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_skeletons_of_common_tools_are_understood_with_names_and_with_numbers() {
    for convention in CONVENTIONS {
        let named = skeleton(convention.bones, convention.sides);
        assert_eq!(
            main_bones(&named, &named),
            convention.expected,
            "{}",
            convention.name
        );
        let numbered = named.with_rig(|rig| {
            rig.edit_nodes(|nodes| {
                // Without weights, only its name tells an IK target from a foot.
                for (number, node) in nodes.iter_mut().enumerate() {
                    if !has_helper_name(&node.name) {
                        node.name = format!("bone_{number}");
                    }
                }
            });
        });
        let found = main_bones(&numbered, &named);
        assert_eq!(
            found, convention.expected,
            "{} without names",
            convention.name
        );
    }
}

#[test]
fn a_chain_has_no_body() {
    assert!(Anatomy::of(&crate::model::fixtures::tube(5)).is_none());
}
