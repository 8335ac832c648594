//! What `check`, `explain` and `transfer` say and do on files from public reports.

use super::*;

fn findings(file: &Path, engine: &str) -> Vec<Value> {
    let report = rigscope(&format!("check {{}} --json --engine {engine}"), &[&file]).json();
    list(&report["files"][0]["findings"]).to_vec()
}

fn words(file: &str, code: &str) -> String {
    let of_code = findings(&corpus(file), "gltf")
        .into_iter()
        .filter(|finding| finding["code"] == code);
    of_code
        .map(|finding| {
            format!(
                "{} {} {}\n",
                finding["message"], finding["why"], finding["cure"]
            )
        })
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn a_stride_is_blamed_for_nothing_and_a_scaled_armature_is_not_sent_to_apply_scale() {
    let file = "reports/mannequin-centimetres.glb";
    for vertex in [0, 1500, 4000] {
        let explained = rigscope(
            &format!("explain {{}} --json --vertex {vertex} --clip 0 --time 0.3"),
            &[&corpus(file)],
        )
        .exits(0)
        .json();
        assert!(
            explained["blame"] == "nothing" || explained["blame"] == "linear-blending",
            "{}",
            explained["verdict"]
        );
    }
    assert!(words(file, "joint-scale").contains("Do not use Blender's Apply Scale"));
    let strides = words(file, "clip-structure") + &words(file, "skin-structure");
    assert!(
        strides.lines().count() > 1
            && strides
                .lines()
                .all(|line| line.contains("no visible effect") && !line.contains("refuse"))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn lost_shear_is_told_only_of_the_chain_and_a_foreign_clip_is_not_called_sound() {
    assert!(words("reports/rigify-stretch.glb", "joint-scale").contains("lost shear"));
    assert_eq!(words("reports/rigify-stretch-clean.glb", "joint-scale"), "");
    let collapse = words("reports/foreign-clip.glb", "collapse");
    assert!(
        collapse.contains("other bone rolls") && !collapse.contains("not the data"),
        "{collapse}"
    );
}

#[test]
fn bounds_concern_only_engines_that_cull_by_a_fixed_box() {
    let has_bounds = |engine| {
        findings(&in_project("assets/sample.glb"), engine)
            .iter()
            .any(|finding| finding["code"] == "bounds")
    };
    assert_eq!(
        ["threejs", "babylon", "bevy", "unity", "godot"].map(has_bounds),
        [true, true, false, false, false]
    );
}

#[test]
fn check_leads_with_one_line_and_folds_the_notes() {
    let text = rigscope("check assets/sample.glb --engine threejs", &[])
        .exits(0)
        .text();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(
        (lines.len(), lines[0]),
        (
            3,
            "assets/sample.glb: Fine for three.js: no errors or warnings. 3 clips played at 58 \
             moments, and nothing tears."
        ),
        "{text}"
    );
    assert!(lines[1].contains("--notes unfolds") && lines[1].contains("(collapse)"));
    assert!(
        rigscope("check assets/sample.glb --notes", &[])
            .text()
            .contains("Why: Linear blending")
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_order_of_cures_does_not_matter() {
    let folder = tempfile::tempdir().unwrap();
    let file = corpus("reports/neutral-bone.glb");
    let clean = corpus("reports/neutral-bone-clean.glb");
    let [first, out] = ["first.glb", "out.glb"].map(|name| folder.path().join(name));
    for code in [
        "unweighted",
        "hard-boundary",
        "seam-split",
        "stray-weight",
        "noisy-weights",
    ] {
        rigscope(&format!("fix {{}} -o {{}} --only {code}"), &[&file, &first]).exits(0);
        rigscope("fix {} -o {} --all", &[&first, &out]).exits(0);
        let left = rigscope("diff {} {} --json", &[&clean, &out]).json()["worst_mm"]
            .as_f64()
            .unwrap();
        assert!(left < 6.0, "{left} mm after {code}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_file_transferred_onto_itself_keeps_every_byte() {
    let out = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let folders =
        ["characters", "edge-cases", "faults"].map(|folder| corpus(folder).read_dir().unwrap());
    let mut files: Vec<PathBuf> = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "glb" || extension == "vrm")
    });
    let mut compared = 0;
    for file in files {
        let run = rigscope("transfer {} {} -o {}", &[&file, &file, &out]);
        if !run.errors().contains("has no skinned mesh") {
            run.exits(0);
            assert!(
                std::fs::read(&file).unwrap() == std::fs::read(&out).unwrap(),
                "{file:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 30);
}
