//! `rigscope weights`, judged by reading the saved weights without Rigscope's help.

use std::collections::BTreeMap;

use super::model::{Model, assert_valid, index};
use super::*;

const SAMPLE: &str = "assets/sample.glb";

/// The weights of one vertex, by the names of their bones.
#[derive(Clone, Debug, PartialEq)]
struct Vertex {
    weights: BTreeMap<String, f32>,
}

impl Vertex {
    fn on(&self, bone: &str) -> f32 {
        self.weights.get(bone).copied().unwrap_or(0.0)
    }
}

/// The vertices of each mesh. The sample has one primitive in each, with one set of weights.
fn meshes(path: &Path) -> Vec<Vec<Vertex>> {
    let model = Model::read(path);
    let joints = list(&model.json["skins"][0]["joints"]);
    let name_of = |slot: usize| {
        model.at("nodes", &joints[slot])["name"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let vertices_of = |mesh: &Value| {
        let attributes = &mesh["primitives"][0]["attributes"];

        let weights = model.floats(&attributes["WEIGHTS_0"]);
        let slots = integers(&model, &attributes["JOINTS_0"]);
        let vertex = |at: usize| {
            let used = (at * 4..at * 4 + 4).filter(|&slot| weights[slot] != 0.0);
            Vertex {
                weights: used
                    .map(|slot| (name_of(slots[slot]), weights[slot]))
                    .collect(),
            }
        };
        (0..weights.len() / 4).map(vertex).collect()
    };
    list(&model.json["meshes"])
        .iter()
        .map(vertices_of)
        .collect()
}

fn integers(model: &Model, reference: &Value) -> Vec<usize> {
    const UNSIGNED_BYTE: u64 = 5121;
    let accessor = model.at("accessors", reference);
    let start = accessor.get("byteOffset").map_or(0, index);
    let bytes = &model.view(&accessor["bufferView"])[start..];
    if accessor["componentType"] == UNSIGNED_BYTE {
        bytes.iter().map(|&byte| byte.into()).collect()
    } else {
        bytes
            .chunks(2)
            .map(|pair| u16::from_le_bytes([pair[0], pair[1]]).into())
            .collect()
    }
}

struct Edited {
    report: Value,
    before: Vec<Vec<Vertex>>,
    after: Vec<Vec<Vertex>>,
}

impl Edited {
    fn new(file: &str, flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out.glb");
        let report = rigscope(&format!("weights {file} -o {{}} --json {flags}"), &[&out])
            .exits(0)
            .json();
        let edited = Self {
            report,
            before: meshes(&in_project(file)),
            after: meshes(&out),
        };
        let changed = edited
            .pairs()
            .filter(|(before, after)| before != after)
            .count();
        assert!(changed > 0, "{flags}");
        assert_eq!(edited.report["vertices_changed"], changed, "{flags}");
        edited
    }

    /// Each vertex before and after.
    fn pairs(&self) -> impl Iterator<Item = (&Vertex, &Vertex)> {
        self.before
            .iter()
            .flatten()
            .zip(self.after.iter().flatten())
    }
}

#[test]
fn pruning_drops_the_small_weights_and_scales_the_rest_to_one() {
    for (before, after) in Edited::new(SAMPLE, "--prune 0.2").pairs() {
        let kept: f32 = before
            .weights
            .values()
            .filter(|&&weight| weight >= 0.2)
            .sum();
        for (bone, &weight) in &before.weights {
            let expected = if weight >= 0.2 { weight / kept } else { 0.0 };
            assert!(
                (after.on(bone) - expected).abs() < 1e-6,
                "{before:?} {after:?}"
            );
        }
    }
}

#[test]
fn moving_adds_one_bones_weight_to_anothers_in_the_named_mesh_only() {
    let edited = Edited::new(SAMPLE, "--mesh Trousers --move Shin.L=Thigh.L");
    const TROUSERS: usize = 2;
    for (mesh, before) in edited.before.iter().enumerate() {
        assert_eq!(*before == edited.after[mesh], mesh != TROUSERS);
    }
    for (before, after) in edited.before[TROUSERS].iter().zip(&edited.after[TROUSERS]) {
        assert_eq!(after.on("Shin.L"), 0.0);
        assert!((after.on("Thigh.L") - before.on("Thigh.L") - before.on("Shin.L")).abs() < 1e-6);
    }
    assert!(edited.report["worst_mm"].as_f64().unwrap() > 10.0);
}

#[test]
fn smoothing_stays_in_the_joints_territory_and_keeps_locked_weights() {
    let edited = Edited::new(SAMPLE, "--joint Thigh.L --lock Hips --smooth 3");
    for (before, after) in edited.pairs() {
        assert_eq!(before.on("Hips"), after.on("Hips"));
        assert!(before == after || before.on("Thigh.L") > 0.0);
        assert!((after.weights.values().sum::<f32>() - 1.0).abs() < 1e-6);
    }
    let line = edited.report["changes"][0].as_str().unwrap();
    assert!(
        line.ends_with("; the locked weights of Hips were kept."),
        "{line}"
    );
}

#[test]
fn mirroring_copies_the_named_side_and_comes_after_the_other_edits() {
    let from_left = Edited::new(SAMPLE, "--mirror left --move Shin.L=Thigh.L --force");
    assert!(
        from_left
            .pairs()
            .all(|(_, after)| after.on("Shin.R") == 0.0)
    );
    let has_thigh = |(before, after): (&Vertex, &Vertex)| {
        before.on("Shin.R") > 0.99 && after.on("Thigh.R") > 0.99
    };
    assert!(from_left.pairs().any(has_thigh));

    // The right side is whole, so copying it takes the move back.
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    rigscope(
        "weights {} -o {} --mirror right --move Shin.L=Thigh.L",
        &[&SAMPLE, &out],
    )
    .exits(0);
    for (before, after) in from_left
        .before
        .iter()
        .flatten()
        .zip(meshes(&out).iter().flatten())
    {
        assert!(
            (before.on("Shin.L") - after.on("Shin.L")).abs() < 1e-3,
            "{before:?} {after:?}"
        );
    }
}

#[test]
fn a_limit_holds_through_the_edits_after_it() {
    let edited = Edited::new(SAMPLE, "--limit 2 --unify-seams --mirror left");
    assert!(edited.pairs().all(|(_, after)| after.weights.len() <= 2));
}

#[test]
fn normalizing_gives_every_vertex_a_sum_of_one() {
    let edited = Edited::new("assets/sample-faulty.glb", "--normalize");
    assert!(
        edited
            .pairs()
            .all(|(_, after)| (after.weights.values().sum::<f32>() - 1.0).abs() < 1e-6)
    );
}

#[test]
#[ignore = "needs the validator"]
fn every_edit_together_leaves_a_valid_file() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let flags = "--normalize --smooth 1 --prune 0.02 --limit 3 --unify-seams --mirror left";
    rigscope(
        &format!("weights assets/sample-faulty.glb -o {{}} {flags}"),
        &[&out],
    )
    .exits(0);
    assert_valid(&out);
}

#[test]
fn a_mistake_is_named_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    for (flags, words) in [
        ("", "required"),
        ("--prune 2", "expected a number from 0 to 1"),
        ("--prune nan", "expected a number from 0 to 1"),
        ("--smooth 0", "expected a whole number from 1 to 100"),
        ("--mirror up", "expected left|right"),
        ("--move Head", "expected FROM=TO"),
        (
            "--move Haed=Neck",
            "no bone \"Haed\". The nearest: \"Head\"",
        ),
        ("--normalize --lock Haed", "no bone \"Haed\""),
        ("--normalize --mesh 9", "no mesh \"9\""),
        ("--rigid Head", "Make Rigid would spoil the whole character"),
    ] {
        let run = rigscope(&format!("weights {SAMPLE} -o {{}} {flags}"), &[&out]).exits(2);
        assert!(run.errors().contains(words), "{flags}: {}", run.errors());
    }
    rigscope("weights {} -o {} --smooth 1 --dry-run", &[&SAMPLE, &out]).exits(0);
    assert!(!out.exists());
}
