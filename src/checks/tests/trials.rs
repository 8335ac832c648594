//! Repairs are tried before they are offered, and a distortion gets the edit that cures it.

use glam::Mat4;

use super::corpus::{mean_distance, open};
use super::*;
use crate::model::{Channel, Local, NodeId, Property, SkinId, bone_weight};
use crate::ops::Delta;

fn bone(scene: &Scene, name: &str) -> NodeId {
    scene
        .rig
        .bones()
        .find(|&bone| scene.rig.nodes[bone].name == name)
        .unwrap()
}

fn button_of_distortion(scene: &Scene) -> Option<String> {
    let [finding] = &with_code(scene, "distortion")[..] else {
        panic!("{:?}", faults(scene));
    };
    let cured = fixed(scene, Plan::only(|code| code == "distortion"));
    assert_eq!(
        faults(&cured).is_empty(),
        finding.tier.is_some(),
        "{}",
        finding.cure
    );
    finding.verb.clone()
}

#[test]
fn a_distortion_is_offered_the_edit_that_takes_it_away() {
    let clean = sample();
    let shin = bone(&clean, "Shin.L");
    let rest = clean.rig.nodes[shin].rest.parts();
    let far = rest.translation * 4.0;
    let keyed = clean.with_rig(|rig| {
        rig.clips[0].channels.push(Channel::new(
            shin,
            Property::Translation,
            [0.0],
            (rest.translation + glam::Vec3::X).to_array(),
        ));
    });
    assert_eq!(button_of_distortion(&keyed).unwrap(), "Hold its length");

    let misplaced = clean.with_rig(|rig| {
        let moved = Local::Parts(crate::model::Transform {
            translation: far,
            ..rest
        });
        rig.edit_nodes(|nodes| nodes[shin.index()].rest = moved);
    });
    assert_eq!(
        button_of_distortion(&misplaced).unwrap(),
        "Put the bone back"
    );

    let slot = clean.rig.skins[0].slot(shin).unwrap().index();
    let unbound = clean.with_rig(|rig| rig.skins[SkinId(0)].joint_from_mesh[slot] = Mat4::IDENTITY);
    assert_eq!(
        button_of_distortion(&unbound).unwrap(),
        "Correct its matrix"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_repair_that_would_crumple_a_plate_is_neither_offered_nor_made() {
    let mannequin = open("characters/mannequin.glb");
    let [finding] = &with_code(&mannequin, "poke-through")[..] else {
        panic!("the mannequin's plates overlap");
    };
    assert!(
        finding.tier.is_none() && finding.cure.contains("harms the skin"),
        "{}",
        finding.cure
    );
    let plan = Plan::only(|code| code == "poke-through");
    let result = fix(&mannequin, &Rules::default(), &plan, &Progress::default()).unwrap();
    assert!(Delta::between(&mannequin, &result.scene).is_empty());
    assert_eq!(result.refusals.len(), 1);
}

#[test]
#[ignore = "needs the corpus"]
fn an_arm_that_grabs_the_flank_lets_go_and_leaves_a_soft_armpit() {
    let [clean, faulty] =
        ["root-motion-clean", "arm-grabs-torso"].map(|name| open(&format!("reports/{name}.glb")));
    let cured = fixed(&faulty, repairable(Tier::All));
    let vertices = Vec::from_iter(clean.rig.vertices());
    let left = mean_distance(&clean, &cured, &vertices) / mean_distance(&clean, &faulty, &vertices);
    let arm = bone(&clean, "LeftArm");
    let weld = clean.rig.weld();
    let steepest = |scene: &Scene| {
        let weight = |point| bone_weight(scene, arm, weld.vertex(point));
        let steps = weld.all().flat_map(|point| {
            weld.neighbours(point)
                .iter()
                .map(move |&next| weight(point) - weight(next))
        });
        steps.fold(0.0, f32::max)
    };
    println!(
        "{left} of the error is left; steps {} and {}",
        steepest(&cured),
        steepest(&clean)
    );
    assert!(left < 0.3 && steepest(&cured) < 0.6);
    assert_eq!(faults(&cured), [""; 0]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_published_characters_get_a_warning_only_for_their_real_faults() {
    let mut warned = Vec::new();
    for path in crate::formats::tests::corpus::models("characters") {
        let mut codes = crate::model::sorted_set(faults(&formats::open(&path).unwrap().scene));
        codes.retain(|&code| code != "clip-structure");
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        warned.extend(codes.into_iter().map(|code| format!("{name} {code}")));
    }
    assert_eq!(
        warned,
        [
            "farmer-gltfpack key-spike",
            "godette stray-weight",
            "mannequin normals",
            "robot-expressive weight-sum",
            "sintel stray-weight"
        ]
    );
}
