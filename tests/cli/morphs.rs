//! `rigscope morphs`, and the findings on morphs and normals, measured in the files that are
//! written.

use glam::Vec3;
use serde_json::json;

use super::model::{Model, ask_peer, findings};
use super::results::*;
use super::*;

impl Model {
    fn vectors(&self, accessor: &Value) -> Vec<Vec3> {
        self.floats(accessor)
            .chunks(3)
            .map(Vec3::from_slice)
            .collect()
    }

    /// Adds a target to a mesh of the sample, from the offset at each place.
    fn add_morph(&mut self, mesh: usize, name: &str, offset: impl Fn(usize, Vec3) -> Vec3) {
        let places =
            self.vectors(&self.json["meshes"][mesh]["primitives"][0]["attributes"]["POSITION"]);
        let offsets: Vec<_> = places
            .iter()
            .enumerate()
            .map(|(at, &place)| offset(at, place).to_array())
            .collect();
        let target = json!({"POSITION": self.add_floats(&offsets)});
        for (list, entry) in [
            ("/primitives/0", ("targets", target)),
            ("", ("weights", 0.into())),
        ] {
            super::model::push(
                &mut self.json["meshes"][mesh].pointer_mut(list).unwrap()[entry.0],
                entry.1,
            );
        }
        super::model::push(
            &mut self.json["meshes"][mesh]["extras"]["targetNames"],
            name.into(),
        );
    }
}

const SHIRT: usize = 1;

fn swelling(centre: Vec3, radius: f32, metres: f32) -> impl Fn(usize, Vec3) -> Vec3 {
    move |_, place| {
        Vec3::Z
            * metres
            * (1.0 - (place.distance(centre) / radius).powi(2))
                .max(0.0)
                .powi(2)
    }
}

/// The sample with two morphs on its shirt, which its walk plays.
fn with_morphs(folder: &Path) -> PathBuf {
    let mut model = Model::sample();
    model.add_morph(
        SHIRT,
        "Belly",
        swelling(Vec3::new(0.0, 1.1, 0.1), 0.15, 0.03),
    );
    model.add_morph(
        SHIRT,
        "Pocket",
        swelling(Vec3::new(0.1, 1.35, 0.1), 0.08, 0.02),
    );
    let input = model.add_floats(&[[0.0], [1.0]]);
    let output = model.add_floats(&[[0.0], [0.0], [1.0], [0.5]]);
    let node = model.node_index("Shirt");
    let walk = &mut model.json["animations"][0];
    let sampler = super::model::push(
        &mut walk["samplers"],
        json!({"input": input, "output": output}),
    );
    let channel = json!({"sampler": sampler, "target": {"node": node, "path": "weights"}});
    super::model::push(&mut walk["channels"], channel);
    model.write(folder.join("morphs.glb"))
}

fn names(file: &Path) -> Vec<Value> {
    let report = rigscope("morphs {} --json", &[&file]).exits(0).json();
    list(&report["morphs"])
        .iter()
        .map(|morph| morph["name"].clone())
        .collect()
}

/// How far a morph at full weight moves each vertex of the resting character.
fn offsets(file: &Path, morph: &str) -> Vec<Vec3> {
    let shown = edited_unjudged("morphs", file, &format!("--morph {morph} --default 1"));
    let places = posed(&shown.path, "").into_iter().zip(posed(file, ""));
    places.map(|(with, without)| with - without).collect()
}

const MID_WALK: &str = "--clip Walk --time 0.6";

#[test]
fn the_list_says_what_each_morph_moves_and_which_clips_play_it() {
    let folder = tempfile::tempdir().unwrap();
    let report = rigscope("morphs {} --json", &[&with_morphs(folder.path())])
        .exits(0)
        .json();
    let belly = &report["morphs"][0];
    assert_eq!(
        [&belly["name"], &belly["meshes"], &belly["clips"]],
        [&json!("Belly"), &json!(["Shirt"]), &json!(["Walk"])]
    );
    assert!((25.0..=30.0).contains(&belly["furthest_mm"].as_f64().unwrap()));
    assert_eq!(belly["bytes"], 7223 * 12);
}

#[test]
fn clips_follow_a_split_a_rename_and_a_deletion() {
    let folder = tempfile::tempdir().unwrap();
    let file = with_morphs(folder.path());
    let split = edited("morphs", &file, "--morph Belly --split");
    let [left, _, right] = &names(&split.path)[..] else {
        panic!("{:?}", names(&split.path))
    };
    assert!(apart(&file, &split.path, MID_WALK) < 1e-5);
    let [left, right] = [left, right].map(|name| offsets(&split.path, name.as_str().unwrap()));
    for ((left, right), place) in left.iter().zip(&right).zip(posed(&file, "")) {
        assert!(place.x > -0.06 || left.length() < 1e-6);
        assert!(place.x < 0.06 || right.length() < 1e-6);
    }

    let renamed = edited("morphs", &file, "--morph Pocket --rename Patch");
    assert_eq!(names(&renamed.path), ["Belly", "Patch"]);
    let deleted = edited("morphs", &file, "--morph Belly --delete");
    let flattened = edited("morphs", &file, "--morph Belly --scale 0");
    assert_eq!(names(&deleted.path), ["Pocket"]);
    assert!(apart(&deleted.path, &flattened.path, MID_WALK) < 1e-5);
    assert!(apart(&deleted.path, &file, MID_WALK) > 0.01);
}

#[test]
fn a_baked_morph_is_the_base_shape_and_a_mirrored_one_is_on_the_other_side() {
    let folder = tempfile::tempdir().unwrap();
    let file = with_morphs(folder.path());
    let baked = edited("morphs", &file, "--morph Belly --bake");
    let shown = edited("morphs", &file, "--morph Belly --default 1");
    assert!(apart(&baked.path, &shown.path, "") < 1e-5);
    assert_eq!(names(&baked.path), ["Pocket"]);

    let mirrored = edited("morphs", &file, "--morph Pocket --mirror");
    let moved = offsets(&mirrored.path, "Pocket")
        .into_iter()
        .zip(posed(&file, ""));
    let (offset, place) = moved
        .max_by_key(|(offset, _)| offset.length().to_bits())
        .unwrap();
    assert!(
        offset.z > 0.015 && (place.x + 0.1).abs() < 0.03,
        "{offset} at {place}"
    );
}

#[test]
fn clothes_that_stay_behind_are_named_and_follow_once_the_morph_is_transferred() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    let lift = |_, place: Vec3| Vec3::Y * 0.03 * ((place.y - 1.5) / 0.1).clamp(0.0, 1.0);
    model.add_morph(0, "Tall", lift);
    let file = model.write(folder.path().join("tall.glb"));
    let found = findings(&file, "gltf", "morph-tears");
    assert!(
        found
            .iter()
            .any(|each| each["message"].as_str().unwrap().contains("Hair")),
        "{found:?}"
    );
    for (command, flags) in [
        ("fix", "--only morph-tears"),
        ("morphs", "--transfer-to Hair"),
    ] {
        let mended = edited(command, &file, flags);
        let hair = offsets(&mended.path, "Tall").split_off(posed(&file, "").len() - 1440);
        let mean = hair.iter().sum::<Vec3>() / hair.len() as f32;
        assert!(mean.distance(Vec3::Y * 0.03) < 0.002, "{flags}: {mean}");
    }
}

#[test]
fn a_seam_that_a_morph_opens_is_closed_and_an_empty_morph_goes() {
    let folder = tempfile::tempdir().unwrap();
    let faceted = edited(
        "morphs",
        &in_project("tests/fixtures/tube.glb"),
        "--smooth-by-angle 5",
    );
    let mut model = Model::read(&faceted.path);
    let places = model.vectors(&model.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"]);
    let is_first_copy = |at: usize| !places[..at].contains(&places[at]);
    model.add_morph(0, "Lean", |at, place| {
        if is_first_copy(at) {
            Vec3::X * 0.02 * place.y
        } else {
            Vec3::ZERO
        }
    });
    model.add_morph(0, "Nothing", |_, _| Vec3::ZERO);
    let file = model.write(folder.path().join("torn.glb"));
    assert_eq!(findings(&file, "gltf", "morph-tears").len(), 1);
    assert_eq!(
        findings(&file, "gltf", "morph-empty")[0]["severity"],
        "info"
    );
    let mended = edited("fix", &file, "--only morph-tears,morph-empty");
    assert!(!names(&mended.path).contains(&"Nothing".into()));
    let right: Vec<Vec3> = places
        .iter()
        .map(|place| Vec3::X * 0.02 * place.y)
        .collect();
    assert!(furthest(&offsets(&mended.path, "Lean"), &right) < 1e-5);
}

#[test]
fn a_morph_that_blows_the_mesh_up_is_not_fine() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = Model::sample();
    model.add_morph(
        SHIRT,
        "Belly",
        swelling(Vec3::new(0.0, 1.1, 0.1), 0.15, 3.0),
    );
    let found = findings(
        &model.write(folder.path().join("burst.glb")),
        "gltf",
        "distortion",
    );
    assert!(found[0]["message"].as_str().unwrap().contains("Belly"));
}

fn normals(model: &Model, mesh: usize) -> Vec<Vec3> {
    let primitives = list(&model.json["meshes"][mesh]["primitives"]).iter();
    primitives
        .flat_map(|each| model.vectors(&each["attributes"]["NORMAL"]))
        .collect()
}

#[test]
fn turned_or_inverted_normals_come_back_within_two_degrees() {
    let folder = tempfile::tempdir().unwrap();
    let right = normals(&Model::sample(), SHIRT);
    for wrong in [glam::Mat3::from_rotation_x(1.2), -glam::Mat3::IDENTITY] {
        let mut model = Model::sample();
        let turned: Vec<_> = right
            .iter()
            .map(|&normal| (wrong * normal).to_array())
            .collect();
        model.json["meshes"][SHIRT]["primitives"][0]["attributes"]["NORMAL"] =
            model.add_floats(&turned).into();
        let mended = edited(
            "fix",
            &model.write(folder.path().join("dark.glb")),
            "--only normals,inside-out",
        );
        let chord = furthest(&normals(&Model::read(&mended.path), SHIRT), &right);
        assert!(chord < 2_f32.to_radians(), "{}°", chord.to_degrees());
    }
}

#[test]
fn hard_edges_split_vertices_and_the_skin_and_morphs_move_as_before() {
    let folder = tempfile::tempdir().unwrap();
    let file = with_morphs(folder.path());
    let faceted = edited("morphs", &file, "--mesh Shirt --smooth-by-angle 10");
    let [before, after] =
        [&file, &faceted.path].map(|file| posed_meshes(file, MID_WALK).remove(&SHIRT).unwrap());
    assert!(after.len() > before.len());
    assert!(furthest(&after[..before.len()], &before) < 1e-6);
    assert!(
        after[before.len()..]
            .iter()
            .step_by(20)
            .all(|copy| before.contains(copy))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_mannequins_normals_are_turned_back_and_keep_their_hard_edges() {
    let file = corpus("characters/mannequin.glb");
    let mended = edited_unjudged("fix", &file, "--only normals");
    assert!(findings(&mended.path, "gltf", "normals").is_empty());
    let [before, after] = [&file, &mended.path].map(|file| normals(&Model::read(file), 0));
    // One turn of them all keeps the angle between any two.
    for (old, new) in before.windows(2).zip(after.windows(2)) {
        assert!((old[0].dot(old[1]) - new[0].dot(new[1])).abs() < 0.02);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn twin_morphs_are_split_into_the_clean_files() {
    let mended = edited(
        "fix",
        &corpus("reports/morph-twins.glb"),
        "--only morph-twins",
    );
    for morph in ["CheekPuff_L", "CheekPuff_R"] {
        let right = offsets(&corpus("reports/morphs-clean.glb"), morph);
        assert!(
            furthest(&offsets(&mended.path, morph), &right) < 0.003,
            "{morph}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_morph_no_longer_turns_the_normals_of_what_it_leaves_still() {
    let mended = edited(
        "fix",
        &corpus("reports/morph-normals.glb"),
        "--only morph-normals",
    );
    let baked = edited("morphs", &mended.path, "--morph CheekPuff_L --bake");
    let [before, after] = [&mended.path, &baked.path].map(|file| normals(&Model::read(file), 0));
    let moves = offsets(&mended.path, "CheekPuff_L");
    for at in (0..moves.len()).filter(|&at| moves[at] == Vec3::ZERO) {
        assert!(
            before[at].angle_between(after[at]).to_degrees() < 1.0,
            "vertex {at}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_vrms_expressions_follow_a_deletion_and_a_split() {
    let avatar = corpus("characters/godette.vrm");
    let deleted = edited_unjudged("morphs", &avatar, "--morph HideHairBalls --delete");
    let split = edited_unjudged("morphs", &deleted.path, "--morph ih --split");
    let expressions = |file: &Path, morph: &str| {
        let report = rigscope("morphs {} --json --morph {}", &[&file, &morph])
            .exits(0)
            .json();
        report["morphs"][0]["expressions"].clone()
    };
    for morph in ["ah", "oh", "blink_left"] {
        assert_eq!(expressions(&split.path, morph), expressions(&avatar, morph));
    }
    let played = ask_peer("three-vrm-play.mjs", &[&avatar, &deleted.path, &split.path]);
    let binds = |at: usize| {
        list(&played[at]["expressions"])
            .iter()
            .map(|each| list(each).len())
            .sum::<usize>()
    };
    assert_eq!(played[1]["expressions"], played[0]["expressions"]);
    assert!(binds(2) > binds(0));
}

#[test]
fn a_corrective_removes_half_of_the_difference_from_dual_quaternions_between_the_keys() {
    let sample = in_project("assets/sample.glb");
    let corrected = edited("morphs", &sample, "--corrective Forearm.L");
    for clip in [1, 2] {
        let error = |file: &Path| -> f32 {
            let at = |time: f32| {
                let moment = format!("--clip {clip} --time {time}");
                let pairs = posed(file, &moment)
                    .into_iter()
                    .zip(posed(&sample, &format!("{moment} --method dqs")));
                let left_arm = pairs.filter(|(_, dual)| dual.x > 0.0);
                left_arm
                    .map(|(linear, dual)| linear.distance_squared(dual))
                    .sum::<f32>()
            };
            [0.51, 0.89, 1.23].map(at).iter().sum::<f32>().sqrt()
        };
        let left = error(&corrected.path) / error(&sample);
        assert!(left < 0.5, "{left} of clip {clip}");
    }
}
