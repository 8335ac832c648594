//! Tests the extensions that move or hide a skin: animation pointers, node visibility and VRM.

use glam::{Quat, Vec3};
use serde_json::json;

use super::corpus::{ask_peer, validate};
use super::*;
use crate::animation::{Pose, PoseSource, PoseSpec};
use crate::checks;
use crate::checks::{Tier, diagnose};
use crate::engines::Engine;
use crate::model::{NodeId, Transform};
use crate::progress::Progress;

/// One clip of two keys, at 0 and 1 s, on whatever `pointer` names.
fn pointing<T: bytemuck::Pod>(
    pointer: &str,
    keys: [T; 2],
    declared: Value,
    interpolation: &str,
) -> Builder {
    let mut built = Builder::skinned(2);
    let times = json!({"componentType": FLOAT, "type": "SCALAR", "min": [0], "max": [1]});
    let input = built.accessor(&[0f32, 1.0], times);
    let output = built.accessor(&keys, declared);
    let target = json!({
        "path": "pointer",
        "extensions": {"KHR_animation_pointer": {"pointer": pointer}},
    });
    let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
    built.json["animations"] =
        json!([{"channels": [{"sampler": 0, "target": target}], "samplers": [sampler]}]);
    built.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    built
}

fn scene_of(built: &Builder) -> Scene {
    open_bytes("model.glb", built.glb()).unwrap().scene
}

fn played(scene: &Scene, engine: &str, time_secs: f32) -> Pose {
    Pose::in_engine(
        &scene.rig,
        PoseSource::Clip { clip: 0, time_secs },
        Engine::parse(engine).unwrap(),
    )
}

fn messages(scene: &Scene, engine: &str, code: &str) -> Vec<String> {
    let findings = diagnose(scene, Engine::parse(engine).unwrap(), &Progress::default()).unwrap();
    findings
        .into_iter()
        .filter(|finding| finding.check.code == code)
        .map(|finding| finding.message)
        .collect()
}

#[test]
fn a_pointer_moves_a_bone_where_it_is_played_and_becomes_a_plain_channel_where_not() {
    let built = pointing(
        "/nodes/1/translation",
        [[0f32; 3], [4.0, 0.0, 0.0]],
        typed(FLOAT, "VEC3"),
        "LINEAR",
    );
    let Opened {
        document,
        scene,
        warnings,
    } = open_bytes("model.glb", built.glb()).unwrap();
    let moved = |scene: &Scene| {
        ["gltf", "babylon", "threejs"].map(|engine| played(scene, engine, 0.25).origin(NodeId(1)).x)
    };
    assert_eq!((moved(&scene), warnings.len()), ([1.0, 1.0, 0.0], 0));
    assert_eq!(messages(&scene, "threejs", "engine-ignores").len(), 1);
    assert_eq!(
        ["bevy", "playcanvas", "godot"]
            .map(|engine| messages(&scene, engine, "engine-refuses").len()),
        [1, 1, 0]
    );

    let plan = checks::repairable(Tier::Safe).for_engine(Engine::THREE_JS);
    let fixed = checks::fix(&scene, &Default::default(), &plan, &Progress::default())
        .unwrap()
        .scene;
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    document.save(&fixed, &path, Overwrite::Always).unwrap();
    assert_eq!(
        [moved(&fixed), moved(&open(&path).unwrap().scene)],
        [[1.0; 3]; 2]
    );
    assert_eq!(validate(&[path.to_path_buf()]), [json!({})]);
}

#[test]
fn a_pointer_drives_one_morph_weight_and_leaves_the_others() {
    let built = pointing(
        "/nodes/2/weights/1",
        [0f32, 1.0],
        typed(FLOAT, "SCALAR"),
        "LINEAR",
    )
    .with(|built| {
        built.json["meshes"][0]["primitives"][0]["targets"] =
            json!([{"POSITION": 0}, {"POSITION": 0}, {"POSITION": 0}]);
        built.json["meshes"][0]["weights"] = json!([0.5, 0.5, 0.5]);
    });
    assert_eq!(
        played(&scene_of(&built), "gltf", 0.25).morph_weights[2],
        [0.5, 0.25, 0.5]
    );
}

#[test]
fn visibility_is_inherited_and_animated_but_hides_nothing_in_the_bind_pose() {
    let pointer = "/nodes/0/extensions/KHR_node_visibility/visible";
    let built = pointing(pointer, [0u8, 1], typed(UNSIGNED_BYTE, "SCALAR"), "STEP").with(|built| {
        built.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
        built.json["nodes"][0]["children"] = json!([1, 2]);
        built.json["scenes"][0]["nodes"] = json!([0]);
    });
    let scene = scene_of(&built);
    let poses = [
        Pose::new(&scene.rig, PoseSource::Rest),
        played(&scene, "gltf", 0.5),
        played(&scene, "gltf", 1.0),
        Pose::new(&scene.rig, PoseSource::Bind),
        played(&scene, "threejs", 0.5),
    ];
    assert_eq!(
        poses.map(|pose| pose.shown_parts(&scene.rig, &[true])[0]),
        [false, false, true, true, true]
    );
    assert_eq!(messages(&scene, "threejs", "engine-ignores").len(), 2);
}

/// Joints 1 to 4 hang from joint 0, each turned and moved in its own way.
fn constrained(constraints: &[(usize, Value)]) -> Builder {
    Builder::skinned(5).with(|built| {
        for at in 0..5 {
            let turn =
                Quat::from_scaled_axis(Vec3::new(0.3, -0.2 * at as f32, 0.1 + 0.25 * at as f32));
            built.json["nodes"][at]["rotation"] = json!(turn);
            built.json["nodes"][at]["translation"] = json!([at, 1, at * at]);
        }
        for (at, constraint) in constraints {
            built.json["nodes"][at]["extensions"] =
                json!({"VRMC_node_constraint": {"specVersion": "1.0", "constraint": constraint}});
        }
    })
}

#[test]
fn constraints_turn_bones_as_three_vrm_does() {
    // The first follows the last, so the order of the file would give another result.
    let built = constrained(&[
        (2, json!({"rotation": {"source": 4, "weight": 0.75}})),
        (
            3,
            json!({"aim": {"source": 1, "aimAxis": "NegativeY", "weight": 0.9}}),
        ),
        (
            4,
            json!({"roll": {"source": 1, "rollAxis": "Y", "weight": 0.5}}),
        ),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "model.gltf", built.embedded());
    // The peer gives node 1 the same turn.
    let turn = Transform {
        rotation: Quat::from_xyzw(0.2, 0.4, 0.4, 0.8),
        ..Transform::IDENTITY
    };
    let pose = Pose::new(
        &scene_of(&built).rig,
        PoseSpec {
            offsets: [(NodeId(1), turn)].into(),
            ..PoseSpec::default()
        },
    );
    let expected = &ask_peer("three-vrm.mjs", &[path])[0];
    for node in 2..5 {
        let own = pose.locals[node].parts().rotation;
        let theirs = Quat::from_array(json::numbers(&expected[node]).unwrap());
        assert!(
            own.abs_diff_eq(theirs, 1e-5) || own.abs_diff_eq(-theirs, 1e-5),
            "node {node}: {own} for {theirs}"
        );
    }
}

#[test]
fn a_circle_of_constraints_is_named_and_not_played() {
    let built = constrained(&[
        (1, json!({"rotation": {"source": 2}})),
        (2, json!({"rotation": {"source": 1}})),
        (3, json!({"rotation": {"source": 4}})),
    ]);
    let Opened {
        scene, warnings, ..
    } = open_bytes("model.glb", built.glb()).unwrap();
    assert_eq!((scene.rig.constraints.len(), warnings.len()), (1, 2));
    assert!(warnings[0].contains("joint1 depends on a circle"));
}

#[test]
fn a_humanoid_map_is_checked_for_missing_doubled_and_misplaced_bones() {
    let limbs = ["left", "right"].map(|side| {
        [
            "UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand",
        ]
        .map(|part| format!("{side}{part}"))
    });
    let roles: Vec<String> = ["hips", "spine", "head"]
        .map(str::to_owned)
        .into_iter()
        .chain(limbs.concat())
        .collect();
    let faults = |change: fn(&mut Value)| {
        let built = Builder::skinned(roles.len()).with(|built| {
            // The bones form one chain, in which every bone hangs below all that VRM wants above
            // it.
            for at in 0..roles.len() - 1 {
                built.json["nodes"][at]["children"] = json!([at + 1]);
            }
            let mut bones: Value = roles
                .iter()
                .enumerate()
                .map(|(at, role)| (role.clone(), json!({"node": at})))
                .collect();
            change(&mut bones);
            built.json["extensions"] = json!({"VRMC_vrm": {"humanoid": {"humanBones": bones}}});
        });
        messages(&scene_of(&built), "gltf", "humanoid-map")
    };
    assert_eq!(faults(|_| ()), [""; 0]);
    assert_eq!(
        faults(|bones| _ = json::remove(bones, "leftFoot")),
        ["The map lacks leftFoot, which VRM requires"]
    );
    assert_eq!(
        faults(|bones| bones["head"]["node"] = 99.into()),
        ["The map gives head a node that does not exist"]
    );
    assert_eq!(
        faults(|bones| bones["head"]["node"] = 1.into()),
        ["The map gives joint1 to both spine and head"]
    );
    assert_eq!(
        faults(|bones| {
            bones["hips"]["node"] = 1.into();
            bones["spine"]["node"] = 0.into();
        }),
        ["The map's spine, joint0, does not hang below its hips, joint1"]
    );
}
