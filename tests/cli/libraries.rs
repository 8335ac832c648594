//! `clips --add` with folders, takes and maps of bones, and BVH files.

use super::model::Model;
use super::*;

/// The sample with another name for a shin, whose first clip has a name that says nothing.
fn lender(path: PathBuf) -> PathBuf {
    let mut model = Model::sample();
    let shin = model.node_index("Shin.L");
    model.json["animations"][0]["name"] = "mixamo.com".into();
    model.json["nodes"][shin]["name"] = "Lower leg".into();
    model.write(path)
}

#[test]
fn a_folder_gives_its_clips_in_order_named_after_their_files_each_with_a_verdict() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["Stroll.glb", "Amble.glb"] {
        lender(folder.path().join(name));
    }
    let report = rigscope(
        "clips assets/sample.glb --add {} --take 0 --dry-run --json",
        &[&folder.path()],
    )
    .exits(0)
    .json();
    let clips = list(&report["clips"]);
    assert_eq!(clips.len(), 5);
    assert_eq!([&clips[3]["name"], &clips[4]["name"]], ["Amble", "Stroll"]);
    assert!(clips[0]["verdict"].is_null());
    assert_eq!(clips[3]["verdict"]["good"], true, "{}", clips[3]);
    let errors = rigscope(
        "clips assets/sample.glb --add {} --take Elbow --dry-run",
        &[&folder.path()],
    )
    .exits(2)
    .errors();
    assert!(errors.contains("Elbow Bend"), "{errors}");
}

#[test]
fn a_given_pair_wins_and_a_saved_map_brings_it_back() {
    let folder = tempfile::tempdir().unwrap();
    let other = lender(folder.path().join("other.glb"));
    let map = folder.path().join("map.json");
    let follows = |report: Value, bone: &str| {
        list(&report["pairs"])
            .iter()
            .find(|pair| pair["bone"] == bone)
            .map(|pair| pair["follows"].clone())
    };
    let add = "clips assets/sample.glb --add {} --dry-run --force --json";
    let given = rigscope(
        &format!("{add} --pair Chest=Spine --pair Head= --save-pairs {{}}"),
        &[&other, &map],
    )
    .exits(0)
    .json();
    assert_eq!(follows(given.clone(), "Shin.L").unwrap(), "Lower leg");
    let again = rigscope(&format!("{add} --pairs {{}}"), &[&other, &map])
        .exits(0)
        .json();
    assert_eq!(again["pairs"], given["pairs"]);
    assert_eq!(follows(again.clone(), "Chest").unwrap(), "Spine");
    assert_eq!(follows(again, "Head"), None);
    rigscope(
        &format!("{add} --pairs tests/formats/pairs-1.json"),
        &[&other],
    )
    .exits(0);
    std::fs::write(&map, "{\"version\": 1,\n\"pairs\": 7}").unwrap();
    let errors = rigscope(&format!("{add} --pairs {{}}"), &[&other, &map])
        .exits(2)
        .errors();
    assert!(
        errors.contains("map.json") && errors.contains("line 2"),
        "{errors}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_capture_converts_without_its_t_pose_and_goes_onto_a_character() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let capture = corpus("bvh/cmu-01-03.bvh");
    rigscope("convert {} -o {}", &[&capture, &out]).exits(0);
    rigscope("check {} --fail-on error", &[&out]).exits(0);
    let report = rigscope(
        "clips assets/sample.glb --add {} --dry-run --json",
        &[&capture],
    )
    .exits(0)
    .json();
    let clip = &report["clips"][3];
    assert_eq!(
        (&clip["name"], &clip["verdict"]["good"]),
        (&"cmu-01-03".into(), &true.into())
    );
    assert!((clip["end"].as_f64().unwrap() - 599.0 / 120.0).abs() < 1e-3);
}
