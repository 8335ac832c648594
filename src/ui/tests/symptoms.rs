//! The guide's tasks: each plants a fault in the sample, pictures it, and follows the guide's steps
//! to the cure.

use egui::{Key, Modifiers};
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::driver::User;
use super::screenshots::{SIZE, matches_reference};
use crate::editor::Origin;
use crate::formats;
use crate::formats::tests::Builder;
use crate::formats::{Opened, Overwrite};
use crate::geometry::Bounds;
use crate::model::{
    Channel, Influence, NodeId, PartId, Property, Row, Scene, VertexId, VertexIndex, sorted_set,
};

pub const SAMPLE: &[u8] = include_bytes!("../../../assets/sample.glb");
/// Each mesh of the sample is one part, with the same number.
const BODY: PartId = PartId(0);
const SHIRT: PartId = PartId(1);

/// Opens a file with the fault that `plant` makes, and chooses the finding of this title.
pub fn looking_at(
    title: &str,
    glb: &[u8],
    plant: impl FnOnce(&Scene) -> Scene,
) -> (User, tempfile::TempDir) {
    let Opened {
        document, scene, ..
    } = formats::open_bytes("sample.glb", glb.to_vec()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.glb");
    document
        .save(&plant(&scene), &path, Overwrite::Always)
        .unwrap();
    let mut user = User::start_at(Origin::File(path), SIZE);
    user.click("Findings tab");
    user.click(title);
    (user, folder)
}

/// Adds a primitive with the triangles of one of the sample's meshes that are `wanted`, moved out
/// along their normals.
fn copy_of(
    built: &mut Builder,
    part: PartId,
    wanted: impl Fn(Vec3) -> bool,
    lift_metres: f32,
) -> Value {
    let sample = formats::open_bytes("sample.glb", SAMPLE.to_vec())
        .unwrap()
        .scene;
    let surface = sample.rig.surface_of(part);
    let triangles = surface
        .triangles()
        .filter(|corners| wanted(surface.positions[corners[0] as usize]));
    let corners: Vec<usize> = triangles.flatten().map(|corner| corner as usize).collect();
    let kept = sorted_set(corners.clone());
    let indices: Vec<u16> = corners
        .iter()
        .map(|corner| kept.binary_search(corner).unwrap() as u16)
        .collect();

    let normals: Vec<Vec3> = kept.iter().map(|&at| surface.normals[at]).collect();
    let positions: Vec<Vec3> = kept
        .iter()
        .map(|&at| surface.positions[at] + surface.normals[at] * lift_metres)
        .collect();
    let slots_of = |&at: &usize| -> [Influence; 4] {
        let row = sample.row(VertexId::new(part, VertexIndex::new(at)));
        std::array::from_fn(|slot| row.slots().get(slot).copied().unwrap_or_default())
    };
    let joints: Vec<_> = kept
        .iter()
        .map(|at| slots_of(at).map(|each| each.joint.0))
        .collect();
    let weights: Vec<_> = kept
        .iter()
        .map(|at| slots_of(at).map(|each| each.weight))
        .collect();
    let Bounds { min, max } = Bounds::of(positions.iter().copied());
    let position_type = json!({"componentType": 5126, "type": "VEC3", "min": min, "max": max});
    json!({
        "attributes": {
            "POSITION": built.accessor(&positions, position_type),
            "NORMAL": built.accessor(&normals, json!({"componentType": 5126, "type": "VEC3"})),
            "JOINTS_0": built.accessor(&joints, json!({"componentType": 5123, "type": "VEC4"})),
            "WEIGHTS_0": built.accessor(&weights, json!({"componentType": 5126, "type": "VEC4"})),
        },
        "indices": built.accessor(&indices, json!({"componentType": 5123, "type": "SCALAR"})),
    })
}

/// Adds a skinned mesh of one primitive to the scene, and gives its part.
fn add_mesh(built: &mut Builder, name: &str, primitive: Value) -> PartId {
    let mut push = |list: &str, entry: Value| {
        let list = built.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    };
    let mesh = push("meshes", json!({"name": name, "primitives": [primitive]}));
    let node = push("nodes", json!({"name": name, "mesh": mesh, "skin": 0}));
    built.json["scenes"][0]["nodes"]
        .as_array_mut()
        .unwrap()
        .push(node.into());
    PartId::new(mesh)
}

pub fn bone(scene: &Scene, name: &str) -> NodeId {
    scene
        .rig
        .bones()
        .find(|&bone| scene.rig.nodes[bone].name == name)
        .unwrap()
}

fn with_weight_moved(scene: &Scene, part: PartId, from: &str, to: &str) -> Scene {
    let [from, to] = [from, to].map(|name| scene.rig.slots_of(bone(scene, name))[part].unwrap());
    let moved = |each: Influence| {
        if each.joint == from {
            Influence { joint: to, ..each }
        } else {
            each
        }
    };
    scene.with_rows(&Vec::from_iter(scene.rig.vertices_of(part)), |_, vertex| {
        Some(Row::mix([(
            &scene.row(vertex).used().map(moved).collect(),
            1.0,
        )]))
    })
}

fn with_walk(
    scene: &Scene,
    name: &str,
    property: Property,
    change: impl FnOnce(&Channel) -> Vec<f32>,
) -> Scene {
    scene.with_rig(|rig| {
        let walk = rig
            .clips
            .iter_mut()
            .find(|clip| clip.name == "Walk")
            .unwrap();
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
    for button in buttons {
        user.click(button);
    }
    assert_eq!(user.faults(), [""; 0]);
}

#[test]
fn a_torn_seam() {
    const ELBOW_X: f32 = 0.405;
    let mut built = Builder::from_glb(SAMPLE);
    built.json["meshes"][BODY.index()]["primitives"][0] =
        copy_of(&mut built, BODY, |point| point.x <= ELBOW_X, 0.0);
    let forearm = copy_of(&mut built, BODY, |point| point.x > ELBOW_X, 0.0);
    let forearm = add_mesh(&mut built, "Arm", forearm);
    let (mut user, _folder) = looking_at("Seams that open", &built.glb(), |scene| {
        with_weight_moved(scene, forearm, "UpperArm.L", "Forearm.L")
    });
    matches_reference(&mut user, "seam");
    cures(&mut user, &["Unify"]);
}

#[test]
fn a_character_that_flies_off() {
    let (mut user, _folder) = looking_at("Keys are in the wrong unit", SAMPLE, |scene| {
        let rest = scene.rig.nodes[bone(scene, "Hips")]
            .rest
            .parts()
            .translation
            .to_array();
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
    let (mut user, _folder) = looking_at("A loop does not close", SAMPLE, |scene| {
        with_walk(scene, "Thigh.L", Property::Rotation, |keys| {
            let drift =
                |key: usize| Quat::from_rotation_x(0.6 * key as f32 / keys.times_secs.len() as f32);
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
    let mut built = Builder::from_glb(SAMPLE);
    let jacket = copy_of(&mut built, SHIRT, |_| true, 0.008);
    let jacket = add_mesh(&mut built, "Jacket", jacket);
    let (mut user, _folder) = looking_at(
        "A surface comes through the one over it",
        &built.glb(),
        |scene| with_weight_moved(scene, jacket, "UpperArm.L", "Shoulder.L"),
    );
    matches_reference(&mut user, "clothes");
    cures(&mut user, &["Follow what is beneath", "Apply"]);
}
