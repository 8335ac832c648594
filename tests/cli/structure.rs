//! The cures and edits that change more than weights.

use super::*;

#[test]
fn fix_renames_a_bone_a_mesh_and_a_clip_and_refuses_a_name_that_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let before = rigscope("info assets/sample.glb --json", &[]).json();
    let mesh = format!("{}=Skin", before["meshes"][0]["name"].as_str().unwrap());
    let words = "fix assets/sample.glb -o {} --json --rename-bone Shin.L=Calf.L --rename-clip \
         Walk=Stroll --rename-mesh {}";
    assert_eq!(
        list(&rigscope(words, &[&out, &mesh]).exits(0).json()["renamed"]).len(),
        3
    );
    let after = rigscope("info {} --json", &[&out]).json();
    assert_eq!(after["meshes"][0]["name"], "Skin");
    let text = after.to_string();
    assert!(text.contains("Calf.L") && text.contains("Stroll") && !text.contains("Shin.L"));

    let refused = folder.path().join("refused.glb");
    let run = rigscope(
        "fix assets/sample.glb -o {} --rename-bone Shin.L=Shin.R",
        &[&refused],
    )
    .exits(2);
    assert!(run.errors().contains("has that name") && !refused.exists());
}

#[test]
#[ignore = "needs the corpus"]
fn after_fix_all_every_published_file_passes_check() {
    let folder = tempfile::tempdir().unwrap();
    let published = [
        "characters",
        "edge-cases",
        "asset-generator",
        "reports/mannequin-centimetres.glb",
    ]
    .map(corpus);
    let checked = rigscope(
        "check {} {} {} {} --json",
        &published.each_ref().map(|path| path as _),
    )
    .json();
    let mut failing = Vec::new();
    for file in list(&checked["files"]) {
        let codes: Vec<&str> = errors_of(file).collect();
        if codes.is_empty() {
            continue;
        }
        let path = Path::new(file["path"].as_str().unwrap());
        let out = folder.path().join(path.file_name().unwrap());
        rigscope("fix {} -o {} --all", &[&path, &out]).exits(0);
        let left = rigscope("check {} --json", &[&out]).json();
        failing.extend(
            errors_of(&left["files"][0]).map(|code| format!("{code} in {}", path.display())),
        );
    }
    assert_eq!(failing, [""; 0]);
}

fn errors_of(file: &Value) -> impl Iterator<Item = &str> {
    let errors = list(&file["findings"])
        .iter()
        .filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["code"].as_str().unwrap())
}

#[test]
fn skeleton_says_what_it_changed_and_how_far_that_moves_the_skin() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let words =
        "skeleton assets/sample.glb -o {} --json --max-joints 20 --keep Head --replace .L=_l";
    let report = rigscope(words, &[&out]).exits(0).json();
    assert_eq!(
        (&report["bones_after"], list(&report["removed"]).len()),
        (&20.into(), 31)
    );
    assert!(
        report["worst_mm"].as_f64() > report["rms_mm"].as_f64()
            && !list(&report["removed"]).contains(&"Head".into())
    );
    assert!(
        rigscope("info {} --json", &[&out])
            .text()
            .contains("Thigh_l")
    );
    assert!(
        out.metadata().unwrap().len() < in_project("assets/sample.glb").metadata().unwrap().len()
    );
}

#[test]
fn skeleton_refuses_bad_input_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    for (flags, cause) in [
        ("--remove Shinn.L", "The nearest: \"Shin.L\""),
        ("--max-joints 2 --keep Head,Shin.L", "3 must stay"),
        ("--rename Shin.L=Head", "has that name"),
        ("", "required arguments"),
    ] {
        let run = rigscope(
            &format!("skeleton assets/sample.glb -o {{}} {flags}"),
            &[&out],
        )
        .exits(2);
        assert!(
            run.errors().contains(cause) && !out.exists(),
            "{}",
            run.errors()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn fix_meets_an_engines_bone_limit_and_its_rule_for_the_root() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    for (file, engine) in [
        ("reports/too-many-joints.glb", "filament"),
        ("characters/dragon.glb", "directxtk-4"),
        ("characters/cesium-man.glb", "roblox"),
    ] {
        let is_faulty = |path: &Path| {
            let report = rigscope("check {} --json --engine {}", &[&path, &engine]).json();
            list(&report["files"][0]["findings"])
                .iter()
                .any(|each| each["code"] == "joint-limit" || each["code"] == "root-weight")
        };
        rigscope("fix {} -o {} --engine {}", &[&corpus(file), &out, &engine]).exits(0);
        assert!(is_faulty(&corpus(file)) && !is_faulty(&out), "{file}");
    }
}

#[test]
fn clips_edits_a_copy_and_refuses_a_trim_outside_the_clip() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let words = "clips assets/sample.glb -o {} --json --clip Walk --duplicate --trim 0.2:1.2 \
         --speed 2 --rename Hurry";
    let report = rigscope(words, &[&out]).exits(0).json();
    let added = &report["clips"][3];
    assert!(
        added["name"] == "Hurry"
            && (added["end"].as_f64().unwrap() - 0.5).abs() < 1e-6
            && report["worst_mm"] == 0.0
    );
    let [original, copy] = [("Walk", "0.8"), ("Hurry", "0.3")].map(|(clip, time)| {
        rigscope("pose {} --json --clip {} --time {}", &[&out, &clip, &time]).json()["primitives"]
            [0]["positions"][9]
            .clone()
    });
    assert!(distance(list(&original), list(&copy)) < 1e-5);

    let refused = folder.path().join("refused.glb");
    let run = rigscope(
        "clips assets/sample.glb -o {} --clip Walk --trim 5:6",
        &[&refused],
    )
    .exits(2);
    assert!(run.errors().contains("it runs from 0.000 to 2.400 s") && !refused.exists());
}

#[test]
fn clips_adds_a_vrma_by_its_humanoid_map_and_refuses_a_file_with_no_bone_in_common() {
    let folder = tempfile::tempdir().unwrap();
    let lender = folder.path().join("nod.vrma");
    let out = folder.path().join("out.glb");
    let half = 0.5f32.sqrt();
    let keys: Vec<u8> = [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, half, 0.0, 0.0, half]
        .iter()
        .flat_map(|each: &f32| each.to_le_bytes())
        .collect();
    std::fs::write(folder.path().join("keys.bin"), keys).unwrap();
    let mut file = serde_json::json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "a", "translation": [0, 1, 0], "children": [1]},
            {"name": "b", "translation": [0, 0.6, 0]},
        ],
        "buffers": [{"uri": "keys.bin", "byteLength": 40}],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "accessors": [
            {
                "bufferView": 0,
                "componentType": 5126,
                "type": "SCALAR",
                "count": 2,
                "min": [0],
                "max": [1],
            },
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "VEC4", "count": 2},
        ],
        "animations": [{
            "name": "Nod",
            "samplers": [{"input": 0, "output": 1}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}],
        }],
    });
    std::fs::write(&lender, file.to_string()).unwrap();
    let run = rigscope("clips assets/sample.glb -o {} --add {}", &[&out, &lender]).exits(2);
    assert!(run.errors().contains("none of the bones") && !out.exists());

    file["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"] =
        serde_json::json!({"hips": {"node": 0}, "head": {"node": 1}});
    std::fs::write(&lender, file.to_string()).unwrap();
    let report = rigscope(
        "clips assets/sample.glb -o {} --add {} --json",
        &[&out, &lender],
    )
    .exits(0)
    .json();
    assert!(
        report["clips"][3]["name"] == "Nod"
            && list(&report["pairs"])
                .iter()
                .any(|pair| pair["bone"] == "Head" && pair["follows"] == "b")
    );
    assert_eq!(
        list(&rigscope("check {} --json", &[&folder.path()]).json()["files"]).len(),
        2
    );
}

#[test]
fn bind_makes_a_prop_of_a_mesh_and_names_a_bone_that_is_not_there() {
    let report = rigscope(
        "bind assets/sample.glb --dry-run --json --mesh 0 --joints Head",
        &[],
    )
    .exits(0)
    .json();
    assert_eq!(report["joints"], serde_json::json!(["Head"]));
    let refused = rigscope(
        "bind assets/sample.glb --dry-run --mesh 0 --joints Haed",
        &[],
    )
    .exits(2);
    assert!(refused.errors().contains("Head"));
}

#[test]
#[ignore = "needs the corpus"]
fn fix_says_that_it_mended_the_jacket() {
    let words = "fix {} --only poke-through --dry-run --json";
    let report = rigscope(words, &[&corpus("reports/jacket-pokes.glb")])
        .exits(0)
        .json();
    assert_eq!(
        (
            &report["repaired"][0]["code"],
            list(&report["unrepaired"]).len()
        ),
        (&"poke-through".into(), 0)
    );
}
