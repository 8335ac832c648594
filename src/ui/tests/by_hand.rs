//! Moving a joint, changing the rest pose, adding a prop and looking at a morph, by clicks alone.

use glam::Vec3;
use serde_json::json;

use super::driver::User;
use super::screenshots::{SIZE, matches_reference};
use super::symptoms::{SAMPLE, bone, looking_at};
use crate::animation::{Pose, PoseSource};
use crate::editor::Origin;
use crate::formats::{self, tests::Builder};
use crate::geometry::Bounds;
use crate::model::{PartId, Scene};
use crate::ops::MoveJoint;
use crate::ops::{AnyEdit, Context, Rules};
use crate::progress::Progress;

fn resting_place(scene: &Scene, name: &str) -> Vec3 {
    Pose::new(&scene.rig, PoseSource::Rest).origin(bone(scene, name))
}

fn vectors(built: &mut Builder, vectors: &[Vec3]) -> usize {
    let Bounds { min, max } = Bounds::of(vectors.iter().copied());
    built.accessor(
        vectors,
        json!({"componentType": 5126, "type": "VEC3", "min": min, "max": max}),
    )
}

/// A grip, a guard and a blade, each an eight-sided spindle. The origin is in the grip.
fn sword() -> Vec<u8> {
    let spindles = [
        (0.0, Vec3::new(0.025, 0.12, 0.025)),
        (0.08, Vec3::new(0.12, 0.02, 0.03)),
        (0.4, Vec3::new(0.04, 0.45, 0.012)),
    ];
    let mut corners = Vec::new();
    for (height, radii) in spindles {
        for octant in 0..8 {
            let signs = Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
            let order = if signs.element_product() > 0.0 {
                [0, 1, 2]
            } else {
                [0, 2, 1]
            };
            corners.extend(order.map(|axis| Vec3::AXES[axis] * signs * radii + Vec3::Y * height));
        }
    }
    let mut built = Builder::skinned(1);
    let primitive = json!({"attributes": {"POSITION": vectors(&mut built, &corners)}});
    built.json["meshes"] = json!([{"name": "Sword", "primitives": [primitive]}]);
    built.json["nodes"] = json!([{"name": "Sword", "mesh": 0}]);
    built.json["scenes"] = json!([{"nodes": [0]}]);
    built.json.as_object_mut().unwrap().remove("skins");
    built.glb()
}

#[test]
fn a_knee_at_the_ankle_becomes_a_t_pose_with_a_sword_in_its_hand() {
    let mut right = Vec3::ZERO;
    let (mut user, _folder) = looking_at("A joint is in the wrong place", SAMPLE, |scene| {
        right = resting_place(scene, "Shin.L");
        let edit = MoveJoint {
            bone: Some(bone(scene, "Shin.L")),
            place: Some(right - Vec3::Y * 0.3),
            ..MoveJoint::default()
        };
        let (rules, progress) = (Rules::default(), Progress::default());
        AnyEdit::from(edit)
            .make(scene, &Context::new(&rules, &progress))
            .unwrap()
            .scene
    });
    user.click("Move the joint");
    matches_reference(&mut user, "joint");
    user.click("Apply");
    assert!(resting_place(&user.character().scene, "Shin.L").distance(right) < 0.005);

    user.choose("Skeleton", "Change Rest Pose…");
    user.click("Apply");
    let [shoulder, wrist] =
        ["UpperArm.R", "Hand.R"].map(|name| resting_place(&user.character().scene, name));
    assert!((shoulder.y - wrist.y).abs() < 0.005);

    std::fs::write(user.will_choose("sword.glb"), sword()).unwrap();
    user.choose("Skeleton", "Add Prop…");
    matches_reference(&mut user, "prop");
    user.click("Apply");
    let rig = &user.character().scene.rig;
    let prop = rig.parts[PartId::new(rig.parts.len() - 1)].node;
    assert_eq!(rig.parent_bone(prop), Some(user.bone("Hand.R")));
    assert_eq!(user.faults(), [""; 0]);
}

#[test]
fn dragging_an_arrow_moves_the_joint_along_it_as_one_undo_step() {
    let mut user = User::start(Origin::Sample);
    user.click("Rest");
    user.click("Shin.L");
    user.choose("Skeleton", "Move Joint…");
    let before = resting_place(&user.character().scene, "Shin.L");
    let on_arrow = user.on_screen(before) - egui::vec2(0.0, 45.0);
    user.drag(&[0.0, 10.0, 20.0].map(|up| on_arrow - egui::vec2(0.0, up)));
    user.click("Apply");
    let shift = resting_place(&user.character().scene, "Shin.L") - before;
    assert!(
        shift.y > 0.03 && shift.with_y(0.0).length() < 1e-4,
        "{shift}"
    );
    user.press(egui::Modifiers::COMMAND, egui::Key::Z);
    assert_eq!(resting_place(&user.character().scene, "Shin.L"), before);
}

#[test]
fn a_morph_is_chosen_from_its_list_and_split_from_the_menu() {
    let sample = formats::open_bytes("sample.glb", SAMPLE.to_vec())
        .unwrap()
        .scene;
    let mut built = Builder::from_glb(SAMPLE);
    let swellings = [("Belly", 1.1), ("Breath", 1.33)];
    let targets = swellings.map(|(_, height)| {
        let swollen = |place: &Vec3| {
            let nearness = 1.0 - place.distance_squared(Vec3::new(0.0, height, 0.12)) / 0.03;
            Vec3::Z * 0.04 * nearness.max(0.0).powi(2)
        };
        let offsets: Vec<Vec3> = sample
            .rig
            .surface_of(PartId(1))
            .positions
            .iter()
            .map(swollen)
            .collect();
        json!({"POSITION": vectors(&mut built, &offsets)})
    });
    built.json["meshes"][1]["primitives"][0]["targets"] = json!(targets);
    built.json["meshes"][1]["extras"] = json!({"targetNames": swellings.map(|(name, _)| name)});
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.glb");
    std::fs::write(&path, built.glb()).unwrap();

    let mut user = User::start_at(Origin::File(path), SIZE);
    user.click("Morphs");
    user.click("Select Belly");
    assert!(user.sees("vertices of Shirt by up to"));
    matches_reference(&mut user, "morph");
    user.choose("Shapes", "Split into Left and Right…");
    user.click("Apply");
    assert_eq!(user.character().morphs().len(), 3);
}
