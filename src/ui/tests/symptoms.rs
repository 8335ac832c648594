//! The guide's tasks: each plants a fault in the sample, pictures it, and follows the guide's steps to the cure.

use egui::{Key, Modifiers};
use glam::Quat;

use super::driver::User;
use super::screenshots::{SIZE, matches_reference};
use crate::document::{self, Opened, Overwrite};
use crate::editor::Origin;
use crate::scene::{Channel, NodeId, Property, Row, Scene, VertexId};

/// With the finding of this title chosen.
fn looking_at(title: &str, plant: impl FnOnce(&Scene) -> Scene) -> (User, tempfile::TempDir) {
    let Opened { document, scene, .. } =
        document::open_bytes("sample.glb", include_bytes!("../../../assets/sample.glb").to_vec()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.glb");
    document.save(&plant(&scene), &path, Overwrite::Always).unwrap();
    let mut user = User::start_at(Origin::File(path), SIZE);
    user.click("Findings tab");
    user.click(title);
    (user, folder)
}

fn bone(scene: &Scene, name: &str) -> NodeId {
    scene.rig.bones().find(|&bone| scene.rig.nodes[bone].name == name).unwrap()
}

fn shirt(scene: &Scene) -> Vec<VertexId> {
    scene.rig.vertices().filter(|vertex| scene.rig.part_label(vertex.part()) == "Shirt").collect()
}

fn all_on(scene: &Scene, vertices: &[VertexId], name: &str) -> Scene {
    let slots = scene.rig.slots_of(bone(scene, name));
    scene.with_rows(vertices, |_, vertex| slots[vertex.part()].map(Row::rigid))
}

fn with_walk(
    scene: &Scene,
    name: &str,
    property: Property,
    change: impl FnOnce(&Channel) -> Vec<f32>,
) -> Scene {
    scene.with_rig(|rig| {
        let walk = rig.clips.iter_mut().find(|clip| clip.name == "Walk").unwrap();
        let channel = walk
            .channels
            .iter_mut()
            .find(|each| (each.node, each.property) == (bone(scene, name), property))
            .unwrap();
        *channel = channel.with_keys(channel.times_secs.clone(), change(channel));
    })
}

#[track_caller]
fn cures(user: &mut User, buttons: &[&str]) {
    buttons.iter().for_each(|button| user.click(button));
    assert_eq!(user.faults(), [""; 0]);
}

#[test]
fn a_torn_seam() {
    // The triangles of the left forearm and hand get vertices of their own, and those at the cut follow the forearm alone.
    let (mut user, _folder) = looking_at("Seams that open", |scene| {
        let (weld, slot) = (scene.rig.weld(), scene.rig.slots_of(bone(scene, "Forearm.L"))[0].unwrap());
        let is_later_copy =
            |vertex: &VertexId| weld.point(*vertex).is_some_and(|point| weld.vertex(point) != *vertex);
        let on_arm = scene.rig.vertices_of(0).filter(|&vertex| scene.row(vertex).weight_of(slot) > 0.0);
        all_on(scene, &Vec::from_iter(on_arm.filter(is_later_copy)), "UpperArm.L")
    });
    matches_reference(&mut user, "seam");
    cures(&mut user, &["Unify"]);
}

#[test]
fn a_character_that_flies_off() {
    let (mut user, _folder) = looking_at("Keys are in the wrong unit", |scene| {
        let rest = scene.rig.nodes[bone(scene, "Hips")].rest.parts().translation.to_array();
        with_walk(scene, "Hips", Property::Translation, |keys| {
            keys.values
                .iter()
                .zip(rest.into_iter().cycle())
                .map(|(value, rest)| rest + (value - rest) * 100.0)
                .collect()
        })
    });
    user.press(Modifiers::NONE, Key::Home);
    matches_reference(&mut user, "flying");
    cures(&mut user, &["Rescale the keys", "Apply"]);
}

#[test]
fn a_loop_that_pops() {
    let (mut user, _folder) = looking_at("A loop does not close", |scene| {
        with_walk(scene, "Thigh.L", Property::Rotation, |keys| {
            let drift = |key: usize| Quat::from_rotation_x(0.6 * key as f32 / keys.times_secs.len() as f32);
            (0..keys.times_secs.len())
                .flat_map(|key| (Quat::from_slice(keys.value(key)) * drift(key)).to_array())
                .collect()
        })
    });
    user.press(Modifiers::NONE, Key::Home);
    matches_reference(&mut user, "loop");
    cures(&mut user, &["Close the loop", "Apply"]);
}

#[test]
fn clothes_that_the_body_comes_through() {
    let (mut user, _folder) =
        looking_at("A surface comes through the one over it", |scene| all_on(scene, &shirt(scene), "Chest"));
    matches_reference(&mut user, "clothes");
    cures(&mut user, &["Follow what is beneath", "Apply"]);
}
