//! Repairs leave locked bones, and skins that have no fault, as they are.

use serde_json::json;

use super::*;
use crate::checks;
use crate::checks::Plan;
use crate::engines::{Engine, JointLimit};
use crate::model::{NodeId, Scene, bone_weight};
use crate::progress::Progress;

fn sample() -> Scene {
    opened(Origin::Sample).character.scene
}

fn bone(scene: &Scene, name: &str) -> NodeId {
    scene
        .rig
        .bones()
        .find(|&bone| scene.rig.nodes[bone].name == name)
        .unwrap()
}

fn repaired(scene: &Scene, code: &str, engine: Engine, locked: &[NodeId]) -> Scene {
    let rules = Rules {
        locked: locked.iter().copied().collect(),
        ..Rules::default()
    };
    let plan = Plan::only(|each| each == code).for_engine(engine);
    checks::fix(scene, &rules, &plan, &Progress::default())
        .unwrap()
        .scene
}

fn weights_of(scene: &Scene, bone: NodeId) -> Vec<f32> {
    scene
        .rig
        .vertices()
        .map(|vertex| bone_weight(scene, bone, vertex))
        .collect()
}

fn engine_with_limit(most: usize) -> Engine {
    let engine = Engine::parse("directxtk-4").unwrap();
    Engine {
        joints: engine.joints.map(|limit| JointLimit { most, ..limit }),
        ..engine
    }
}

#[test]
fn fitting_a_joint_limit_keeps_a_locked_bone_and_its_weights() {
    let scene = sample();
    let tip = bone(&scene, "Little3.L");
    let fitted = repaired(&scene, "joint-limit", engine_with_limit(24), &[tip]);
    assert!(fitted.rig.skins[0].joints.len() == 24 && fitted.rig.is_bone(tip));
    let pairs = weights_of(&fitted, tip)
        .into_iter()
        .zip(weights_of(&scene, tip));
    assert!(
        pairs
            .into_iter()
            .all(|(after, before)| (after - before).abs() < 1e-6)
    );
}

#[test]
fn binding_a_statue_again_gives_no_weight_to_a_locked_bone() {
    let scene = sample();
    let statue = scene.with_rows(&Vec::from_iter(scene.rig.vertices()), |_, _| {
        Some(Row::rigid(JointSlot(0)))
    });
    let [head, shin] = ["Head", "Shin.L"].map(|name| bone(&scene, name));
    let bound = repaired(&statue, "single-bone", Engine::GLTF, &[head]);
    assert!(weights_of(&bound, shin).iter().any(|&weight| weight > 0.9));
    assert!(weights_of(&bound, head).iter().all(|&weight| weight == 0.0));
}

#[test]
fn dropping_unused_bones_keeps_a_locked_one() {
    let scene = formats::open_bytes("model.glb", Builder::skinned(4).glb())
        .unwrap()
        .scene;
    let dropped = repaired(&scene, "unused-joint", Engine::GLTF, &[NodeId(3)]);
    assert_eq!(dropped.rig.skins[0].joints, [0, 1, 3].map(NodeId));
}

#[test]
fn fitting_one_skin_to_a_limit_leaves_another_that_was_within_it() {
    // A second skin has two bones of the sample's, a spare one of its own, and a mesh on the first
    // two.
    let mut built = Builder::from_glb(include_bytes!("../../../assets/sample.glb"));
    let corners = [[0.0f32, 0.0, 0.0], [0.01, 0.0, 0.0], [0.0, 0.01, 0.0]];
    let positions = built.accessor(&corners, json!({"componentType": 5126, "type": "VEC3"}));
    let joints = built.accessor(
        &[[0u8, 1, 0, 0]; 3],
        json!({"componentType": 5121, "type": "VEC4"}),
    );
    let weights = built.accessor(
        &[[0.5f32, 0.5, 0.0, 0.0]; 3],
        json!({"componentType": 5126, "type": "VEC4"}),
    );
    let attributes = json!({"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights});
    let mut add = |list: &str, entry| {
        let entries = built.json[list].as_array_mut().unwrap();
        entries.push(entry);
        entries.len() - 1
    };
    let spare = add("nodes", json!({"name": "Spare"}));
    let mesh = add(
        "meshes",
        json!({"primitives": [{"attributes": attributes}]}),
    );
    add("skins", json!({"joints": [30, 31, spare]}));
    add("nodes", json!({"mesh": mesh, "skin": 1}));
    built.json["nodes"][31]["children"] = json!([spare]);
    let scene = formats::open_bytes("model.glb", built.glb()).unwrap().scene;

    let fitted = repaired(&scene, "joint-limit", engine_with_limit(24), &[]);
    assert_eq!(fitted.rig.skins[0].joints.len(), 24);
    assert_eq!(fitted.rig.skins[1], scene.rig.skins[1]);
    assert!(std::sync::Arc::ptr_eq(
        &fitted.weights[mesh],
        &scene.weights[mesh]
    ));
}

#[test]
fn a_repair_that_the_locks_prevent_tells_the_user_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("many-bones.glb");
    std::fs::write(&path, Builder::skinned(260).glb()).unwrap();
    let mut editor = opened(Origin::File(path));
    let engine = crate::engines::Engine::parse("bevy").unwrap();
    let settings = Settings {
        engine,
        ..editor.settings
    };
    run(&mut editor, Command::Configure(settings));
    let all = editor.character.scene.rig.bones().collect();
    run(&mut editor, Command::Lock(all));

    run(&mut editor, EditCommand::FixForEngine);
    let Some(Prompt::Report(_, lines)) = editor.prompt() else {
        panic!("{:?}, {}", editor.prompt(), editor.message);
    };
    let told = "was not repaired. Rigscope cannot reduce to 256 bones: 260 must stay";
    assert!(lines.iter().any(|line| line.contains(told)), "{lines:?}");
    assert_eq!(editor.character.scene.rig.bones().count(), 260);
}
