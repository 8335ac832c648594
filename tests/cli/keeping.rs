//! An edit changes what was asked for, and nothing else.

use serde_json::json;

use super::model::*;
use super::*;

const THIRD_UVS: [[f32; 2]; 3] = [[0.125, 0.25], [0.5, 0.75], [1.0, 0.0]];
const HEAT: [[f32; 1]; 3] = [[7.0], [8.0], [9.0]];

/// A triangle before the chest, with much that Rigscope does not show. Its variants are "Red" and
/// "Gold".
fn add_badge(model: &mut Model) -> usize {
    let positions = model.add_floats(&[[0.0, 1.3, 0.12], [0.05, 1.3, 0.12], [0.0, 1.35, 0.12]]);
    let blank = model.add_floats(&[[0.0; 2]; 3]);
    let third = model.add_floats(&THIRD_UVS);
    let heat = model.add_floats(&HEAT);
    let texture = model.add_texture(&image::RgbImage::new(1, 1), image::ImageFormat::Png);
    let on_third_set = json!({"baseColorTexture": {"index": texture, "texCoord": 2}});
    let red = model.push(
        "materials",
        json!({"name": "red", "pbrMetallicRoughness": on_third_set}),
    );
    let gold = model.push("materials", json!({"name": "gold"}));
    model.use_extension("KHR_materials_variants");
    model.json["extensions"]["KHR_materials_variants"] =
        json!({"variants": [{"name": "Red"}, {"name": "Gold"}]});
    let mappings = json!([{"material": red, "variants": [0]}, {"material": gold, "variants": [1]}]);
    let primitive = json!({
        "attributes": {
            "POSITION": positions,
            "TEXCOORD_0": blank,
            "TEXCOORD_1": blank,
            "TEXCOORD_2": third,
            "_HEAT": heat,
        },
        "targets": [{"POSITION": positions, "TEXCOORD_2": third}],
        "material": red,
        "extensions": {"KHR_materials_variants": {"mappings": mappings}},
        "extras": {"sewn": true},
    });
    let mesh = json!({
        "primitives": [primitive],
        "weights": [0.001],
        "extras": {"targetNames": ["Grow"], "rank": 3},
    });
    model.push("meshes", mesh)
}

#[track_caller]
fn assert_is_whole_badge(model: &Model, node: &str) {
    let mesh = model.mesh_of(node);
    let primitive = &mesh["primitives"][0];
    assert!(model.node(node)["skin"].is_number());
    assert_eq!(
        model.floats(&primitive["attributes"]["TEXCOORD_2"]),
        THIRD_UVS.as_flattened()
    );
    assert_eq!(
        model.floats(&primitive["targets"][0]["TEXCOORD_2"]),
        THIRD_UVS.as_flattened()
    );
    assert_eq!(
        model.floats(&primitive["attributes"]["_HEAT"]),
        HEAT.as_flattened()
    );
    assert_eq!(primitive["extras"], json!({"sewn": true}));
    assert_eq!(mesh["extras"], json!({"targetNames": ["Grow"], "rank": 3}));
    assert_eq!(mesh["weights"], json!([0.001]));

    let variants = &model.json["extensions"]["KHR_materials_variants"]["variants"];
    let named = |mapping: &Value| {
        let variant = &variants[index(&mapping["variants"][0])];
        json!([
            variant["name"],
            model.at("materials", &mapping["material"])["name"]
        ])
    };
    let mappings = list(&primitive["extensions"]["KHR_materials_variants"]["mappings"]);
    assert_eq!(
        Value::from_iter(mappings.iter().map(named)),
        json!([["Red", "red"], ["Gold", "gold"]])
    );
}

#[test]
fn a_mesh_that_two_nodes_share_is_copied_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    let mesh = add_badge(&mut model);
    model.add_node(None, json!({"name": "First", "mesh": mesh}));
    model.add_node(
        None,
        json!({"name": "Second", "mesh": mesh, "translation": [0.1, 0, 0]}),
    );
    let input = model.write(folder.path().join("in.glb"));
    let out = folder.path().join("out.glb");
    rigscope("bind {} -o {} --mesh First --mesh Second", &[&input, &out]).exits(0);
    assert_valid(&out);
    assert_is_whole_badge(&Model::read(&out), "First");
    assert_is_whole_badge(&Model::read(&out), "Second");
}

#[test]
fn a_mesh_from_another_file_is_added_whole_and_its_variants_join_those_of_the_same_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut garment = Model::empty();
    let mesh = add_badge(&mut garment);
    garment.add_node(
        None,
        json!({"name": "Badge", "mesh": mesh, "extras": {"slot": "chest"}}),
    );
    let garment = garment.write(folder.path().join("badge.glb"));
    let mut model = Model::sample();
    model.use_extension("KHR_materials_variants");
    model.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "Gold"}]});
    let input = model.write(folder.path().join("in.glb"));
    let out = folder.path().join("out.glb");
    rigscope("bind {} -o {} --add {}", &[&input, &out, &garment]).exits(0);
    assert_valid(&out);
    let dressed = Model::read(&out);
    assert_is_whole_badge(&dressed, "Badge");
    assert_eq!(dressed.node("Badge")["extras"], json!({"slot": "chest"}));
    assert_eq!(
        list(&dressed.json["extensions"]["KHR_materials_variants"]["variants"]).len(),
        2
    );
}

#[test]
fn a_light_a_camera_or_a_collider_stays_where_it_is_when_the_mesh_on_its_node_is_bound_or_fixed() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    for passenger in ["light", "camera", "collider"] {
        let mut model = Model::sample();
        let mesh = add_badge(&mut model);
        let node = model.add_node(
            None,
            json!({"name": "Lamp", "mesh": mesh, "translation": [0.25, 0.0, 0.0]}),
        );
        match passenger {
            "light" => {
                model.json["extensions"]["KHR_lights_punctual"] =
                    json!({"lights": [{"type": "point"}]});
                model.json["nodes"][node]["extensions"] =
                    json!({"KHR_lights_punctual": {"light": 0}});
            }
            "camera" => {
                let camera =
                    json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}});
                model.json["nodes"][node]["camera"] = model.push("cameras", camera).into();
            }
            _ => {
                let collider = json!({"node": node, "shape": {"sphere": {"radius": 0.1}}});
                model.json["extensions"]["VRMC_springBone"] = json!({"colliders": [collider]});
            }
        }
        let input = model.write(folder.path().join("in.glb"));
        rigscope("bind {} -o {} --mesh Lamp", &[&input, &out]).exits(0);
        assert_eq!(
            Model::read(&out).node("Lamp")["translation"],
            json!([0.25, 0.0, 0.0]),
            "{passenger}"
        );
        rigscope("fix {} -o {} --all", &[&out, &out]).exits(0);
        assert_eq!(
            Model::read(&out).node("Lamp")["translation"],
            json!([0.25, 0.0, 0.0]),
            "{passenger}"
        );
    }
}

const HUMANOID: [(&str, &str); 15] = [
    ("hips", "Hips"),
    ("spine", "Spine"),
    ("head", "Head"),
    ("leftUpperLeg", "Thigh.L"),
    ("leftLowerLeg", "Shin.L"),
    ("leftFoot", "Foot.L"),
    ("rightUpperLeg", "Thigh.R"),
    ("rightLowerLeg", "Shin.R"),
    ("rightFoot", "Foot.R"),
    ("leftUpperArm", "UpperArm.L"),
    ("leftLowerArm", "Forearm.L"),
    ("leftHand", "Hand.L"),
    ("rightUpperArm", "UpperArm.R"),
    ("rightLowerArm", "Forearm.R"),
    ("rightHand", "Hand.R"),
];

fn sample_as_vrm_1() -> Model {
    let mut model = Model::sample();
    let bones = HUMANOID.map(|(role, name)| (role, json!({"node": model.node_index(name)})));
    let meta = json!({
        "name": "Sample",
        "authors": ["Rigscope"],
        "licenseUrl": "https://vrm.dev/licenses/1.0/",
    });
    model.use_extension("VRMC_vrm");
    model.json["extensions"]["VRMC_vrm"] = json!({
        "specVersion": "1.0",
        "meta": meta,
        "humanoid": {"humanBones": Value::from_iter(bones)},
    });
    model
}

fn sample_as_vrm_0() -> Model {
    let mut model = Model::sample();
    let bones = HUMANOID.map(|(role, name)| json!({"bone": role, "node": model.node_index(name)}));
    let plain = vec![json!({"shader": "VRM_USE_GLTFSHADER"}); list(&model.json["materials"]).len()];
    model.use_extension("VRM");
    model.json["extensions"]["VRM"] =
        json!({"meta": {}, "humanoid": {"humanBones": bones}, "materialProperties": plain});
    model
}

#[test]
fn three_vrm_shows_an_added_mtoon_material_as_it_does_in_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut garment = sample_as_vrm_0();
    let [main, shade] = [3, 9].map(|side| {
        garment.add_texture(&image::RgbImage::new(side, side), image::ImageFormat::Png)
    });
    let uvs = garment.add_floats(&[[0.0; 2]; 3]);
    let positions = garment.add_floats(&[[0.0, 1.3, 0.12], [0.05, 1.3, 0.12], [0.0, 1.35, 0.12]]);
    let material = garment.push("materials", json!({"name": "toon"}));
    let primitive =
        json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "material": material});
    let mesh = garment.push("meshes", json!({"primitives": [primitive]}));
    garment.json["scenes"][0]["nodes"] = json!([0]);
    garment.add_node(None, json!({"name": "Badge", "mesh": mesh}));
    let toon = json!({
        "name": "toon", "shader": "VRM/MToon", "renderQueue": 2450, "keywordMap": {
            "_ALPHATEST_ON": true,
        },
        "floatProperties": {
            "_Cutoff": 0.4,
            "_CullMode": 0,
            "_ShadeShift": -0.3,
            "_ShadeToony": 0.6,
            "_IndirectLightIntensity": 0.2,
            "_OutlineWidthMode": 1,
            "_OutlineWidth": 0.3,
            "_OutlineColorMode": 1,
            "_OutlineLightingMix": 0.7,
            "_RimLift": 0.1,
        },
        "vectorProperties": {
            "_Color": [0.9, 0.8, 0.7, 1],
            "_ShadeColor": [0.5, 0.4, 0.6, 1],
            "_OutlineColor": [0.2, 0.1, 0.3, 1],
        },
        "textureProperties": {"_MainTex": main, "_ShadeTexture": shade},
    });
    garment.json["extensions"]["VRM"]["materialProperties"]
        .as_array_mut()
        .unwrap()
        .push(toon);
    let garment = garment.write(folder.path().join("badge.vrm"));

    for mut host in [sample_as_vrm_0(), sample_as_vrm_1()] {
        host.add_texture(&image::RgbImage::new(40, 40), image::ImageFormat::Png);
        let input = host.write(folder.path().join("in.vrm"));
        let out = folder.path().join("out.vrm");
        rigscope("bind {} -o {} --add {}", &[&input, &out, &garment]).exits(0);
        assert_valid(&out);
        let shown = ask_peer("three-vrm-play.mjs", &[&garment, &out]);
        let toon = |shown: &Value| {
            list(&shown["materials"])
                .iter()
                .find(|each| each["name"] == "toon")
                .cloned()
        };
        assert_eq!(toon(&shown[0]).unwrap()["isToon"], true);
        assert_alike(&toon(&shown[1]).unwrap(), &toon(&shown[0]).unwrap(), 1e-4);
    }
}

#[test]
fn the_copy_of_a_shared_mesh_keeps_its_part_in_the_expressions_of_a_vrm_0() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = sample_as_vrm_0();
    let mesh = add_badge(&mut model);
    model.add_node(None, json!({"name": "First", "mesh": mesh}));
    model.add_node(None, json!({"name": "Second", "mesh": mesh}));
    let joy = json!({
        "name": "Joy",
        "presetName": "joy",
        "binds": [{"mesh": mesh, "index": 0, "weight": 100}],
    });
    let vrm = &mut model.json["extensions"]["VRM"];
    vrm["blendShapeMaster"] = json!({"blendShapeGroups": [joy]});
    vrm["firstPerson"] = json!({"meshAnnotations": [{"mesh": mesh, "firstPersonFlag": "Both"}]});
    let input = model.write(folder.path().join("in.vrm"));
    let out = folder.path().join("out.vrm");
    rigscope("bind {} -o {} --mesh First", &[&input, &out]).exits(0);
    let shown = ask_peer("three-vrm-play.mjs", &[&input, &out]);
    assert_eq!(shown[0]["expressions"], json!([[3, 3]]));
    assert_eq!(shown[1]["expressions"], shown[0]["expressions"]);
    assert_eq!(shown[1]["annotations"], shown[0]["annotations"]);
}

fn under_armature(model: &mut Model, scale: [f32; 3]) {
    let armature = model.push(
        "nodes",
        json!({"name": "Armature", "scale": scale, "children": [0]}),
    );
    model.json["scenes"][0]["nodes"][0] = armature.into();
}

#[test]
fn three_vrm_plays_a_vrm_the_same_after_its_scale_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    for scale in [[0.5; 3], [-2.0, 2.0, 2.0]] {
        let mut model = sample_as_vrm_1();
        under_armature(&mut model, scale);
        let head = model.node_index("Head");
        model.json["nodes"][head]["mesh"] = add_badge(&mut model).into();
        let vrm = &mut model.json["extensions"]["VRMC_vrm"];
        vrm["expressions"]["preset"]["happy"] =
            json!({"morphTargetBinds": [{"node": head, "index": 0, "weight": 1}]});
        vrm["firstPerson"] =
            json!({"meshAnnotations": [{"node": head, "type": "thirdPersonOnly"}]});

        let sphere = |node: usize| {
            json!({
                "node": node,
                "shape": {"sphere": {"offset": [0.3, -0.1, 0.02], "radius": 0.15}},
            })
        };
        let joints = ["UpperArm.L", "Forearm.L", "Hand.L"].map(|name| {
            json!({
                "node": model.node_index(name),
                "hitRadius": 0.03,
                "stiffness": 0.1,
                "gravityPower": 1,
                "gravityDir": [0, -1, 0],
                "dragForce": 0.8,
            })
        });
        model.use_extension("VRMC_springBone");
        model.json["extensions"]["VRMC_springBone"] = json!({
            "specVersion": "1.0",
            "colliders": [sphere(model.node_index("Chest")), sphere(model.node_index("Armature"))],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"joints": joints, "colliderGroups": [0]}],
        });
        let input = model.write(folder.path().join("in.vrm"));
        let out = folder.path().join("out.vrm");
        rigscope("skeleton {} -o {} --apply-scale", &[&input, &out]).exits(0);
        let shown = ask_peer("three-vrm-play.mjs", &[&input, &out]);
        assert_eq!(shown[0]["expressions"], json!([[3]]));
        for part in ["expressions", "annotations", "colliders", "springs"] {
            assert!(!list(&shown[0][part]).is_empty(), "{part}");
            assert_alike(&shown[1][part], &shown[0][part], 1e-4);
        }
    }
}

#[test]
fn a_sparse_morph_stays_sparse_when_the_scale_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    under_armature(&mut model, [0.5; 3]);
    let count = model.at(
        "accessors",
        &model.mesh_of("Body")["primitives"][0]["attributes"]["POSITION"],
    )["count"]
        .clone();
    let sparse = model.sparse_element(7, &[0.0, 0.25, 0.0]);
    let accessor = json!({
        "componentType": 5126,
        "type": "VEC3",
        "count": count,
        "min": [0, 0, 0],
        "max": [0, 0.25, 0],
        "sparse": sparse,
    });
    let target = json!({"POSITION": model.push("accessors", accessor)});
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([target]);
    let input = model.write(folder.path().join("in.glb"));
    let out = folder.path().join("out.glb");
    rigscope("skeleton {} -o {} --apply-scale", &[&input, &out]).exits(0);
    assert_valid(&out);
    let saved = Model::read(&out);
    let accessor = saved.at(
        "accessors",
        &saved.mesh_of("Body")["primitives"][0]["targets"][0]["POSITION"],
    );
    assert!(accessor["bufferView"].is_null(), "{accessor}");
    let offset: Vec<f32> =
        bytemuck::pod_collect_to_vec(saved.view(&accessor["sparse"]["values"]["bufferView"]));
    assert_eq!(offset, [0.0, 0.125, 0.0]);
}

#[test]
fn a_mesh_whose_weights_are_all_zero_is_bound_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    let count = index(
        &model.at(
            "accessors",
            &model.mesh_of("Hair")["primitives"][0]["attributes"]["POSITION"],
        )["count"],
    );
    model.json["meshes"][4]["primitives"][0]["attributes"]["WEIGHTS_0"] =
        model.add_floats(&vec![[0.0; 4]; count]).into();
    let input = model.write(folder.path().join("in.glb"));
    let out = folder.path().join("out.glb");
    let report = rigscope("bind {} -o {} --json", &[&input, &out])
        .exits(0)
        .json();
    assert!(list(&report["joints"]).contains(&json!("Head")), "{report}");
    assert_valid(&out);
}

#[test]
#[ignore = "needs the corpus"]
fn simplify_never_makes_a_file_larger() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    for name in ["farmer-gltfpack", "wolf-gltfpack", "orc-meshopt"] {
        let input = corpus(&format!("characters/{name}.glb"));
        for millimetres in ["0.01", "1"] {
            rigscope(
                "clips {} -o {} --simplify {}",
                &[&input, &out, &millimetres],
            )
            .exits(0);
            let [before, after] = [&input, &out].map(|file| file.metadata().unwrap().len());
            assert!(
                after <= before,
                "{name} at {millimetres} mm goes from {before} to {after} bytes"
            );
        }
    }
}

/// A clip that moves the hips away from their rest by these offsets, a second apart.
fn add_hip_clip(model: &mut Model, name: &str, offsets: &[[f32; 3]]) {
    let rest: [f32; 3] = serde_json::from_value(model.node("Hips")["translation"].clone()).unwrap();
    let times = Vec::from_iter((0..offsets.len()).map(|key| [key as f32]));
    let places = Vec::from_iter(
        offsets
            .iter()
            .map(|offset| [0, 1, 2].map(|axis| rest[axis] + offset[axis])),
    );
    let sampler = json!({"input": model.add_floats(&times), "output": model.add_floats(&places)});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    model.push(
        "animations",
        json!({"name": name, "samplers": [sampler], "channels": [channel]}),
    );
}

#[test]
fn a_wrong_unit_is_one_finding_and_is_mended_in_every_clip_of_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    model.json["animations"] = json!([]);
    add_hip_clip(&mut model, "Crouch", &[[0.0, -5.0, 0.0], [0.0, -30.0, 0.0]]);
    add_hip_clip(&mut model, "Kneel", &[[0.0, -40.0, 0.0], [0.0, -41.0, 0.0]]);
    add_hip_clip(&mut model, "Nod", &[[0.0; 3], [0.0, 0.0, 0.7], [0.0; 3]]);
    let input = model.write(folder.path().join("in.glb"));
    let out = folder.path().join("out.glb");
    rigscope("fix {} -o {} --only key-unit", &[&input, &out]).exits(0);
    let saved = Model::read(&out);
    let nod = saved.floats(&saved.json["animations"][2]["samplers"][0]["output"]);
    assert!(
        (nod[5] - nod[2] - 0.007).abs() < 1e-6,
        "the nod moves the hips by {} m",
        nod[5] - nod[2]
    );
    let found = findings(&input, "gltf", "key-unit");
    assert!(
        found.len() == 1 && found[0]["message"].as_str().unwrap().contains("Nod"),
        "{found:?}"
    );
}

#[test]
fn an_eye_that_a_small_sway_takes_out_of_its_own_box_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    model.json["animations"] = json!([]);
    add_hip_clip(&mut model, "Idle", &[[0.0; 3], [0.0, 0.0, 0.03], [0.0; 3]]);
    let positions = model.add_floats(&[[0.03, 1.65, 0.08], [0.05, 1.65, 0.08], [0.03, 1.67, 0.09]]);
    let mesh = model.push(
        "meshes",
        json!({"primitives": [{"attributes": {"POSITION": positions}}]}),
    );
    let eye = model.add_node(None, json!({"name": "Eye", "mesh": mesh}));
    let input = model.write(folder.path().join("in.glb"));
    rigscope("bind {} -o {} --mesh Eye --joints Head", &[&input, &input]).exits(0);
    let found = findings(&input, "threejs", "bounds");
    assert!(found.len() == 1 && found[0]["node"] == eye, "{found:?}");
}

#[test]
fn text_that_is_not_utf_8_is_refused_with_the_place_of_the_byte() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latin.gltf");
    std::fs::write(
        &path,
        b"{\"asset\": {\"version\": \"2.0\"},\n\"nodes\": [{\"name\": \"\xE9paule\"}]}",
    )
    .unwrap();
    let errors = rigscope("info {}", &[&path]).exits(2).errors();
    assert!(
        errors.contains("latin.gltf") && errors.contains("byte 50, on line 2"),
        "{errors}"
    );
}
