//! The format keeps its names, and loses nothing on its way through the model.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::weights::SurfaceWeights;
use super::{Changes, Header, header};
use crate::editor::Origin;
use crate::formats::{ChangeSet, WeightChange};
use crate::model::{Influences, MorphDelta, SET_WIDTH, SurfaceId, WeightFormat};

/// The `changes` of a record of version 3, made up to hold every field and every variant. They fit
/// no model.
const EVERY_NAME: &str = "recovery-3-every-name.json";

/// No surface of the examples has this many vertices.
const MOST_VERTICES: usize = 1000;

fn example(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn read(text: &str) -> ChangeSet {
    let Changes { rig, weights } = serde_json::from_str(text).unwrap();
    ChangeSet {
        rig: rig.into(),
        weights: weights.iter().map(read_weights).collect(),
    }
}

/// Takes the weights of the file to be blank.
fn read_weights(recorded: &SurfaceWeights) -> WeightChange {
    let blank = Influences::blank(MOST_VERTICES, SET_WIDTH, WeightFormat::Float);
    let mut edited = blank.clone();
    recorded.apply(&mut edited);
    WeightChange {
        surface: recorded.surface(),
        rows: edited
            .has_shape_of(&blank)
            .then(|| edited.rows_unlike(&blank)),
        edited: Arc::new(edited),
    }
}

fn write(changes: ChangeSet) -> String {
    serde_json::to_string(&Changes::from(changes)).unwrap()
}

#[track_caller]
fn assert_same_changes(actual: &ChangeSet, expected: &ChangeSet) {
    assert_eq!(actual.rig.nodes, expected.rig.nodes);
    assert_eq!(actual.rig.skins, expected.rig.skins);
    assert_eq!(actual.rig.meshes, expected.rig.meshes);
    // Surfaces cannot be compared, but they print every digit of their numbers.
    assert_eq!(
        format!("{:?}", actual.rig.surfaces),
        format!("{:?}", expected.rig.surfaces)
    );
    assert_eq!(actual.rig.packs, expected.rig.packs);
    assert_eq!(actual.rig.clips, expected.rig.clips);
    assert_eq!(actual.rig.deleted_clips, expected.rig.deleted_clips);
    assert_eq!(actual.rig.stored_plainly, expected.rig.stored_plainly);
    assert_eq!(actual.rig.made_optional, expected.rig.made_optional);
    assert_eq!(actual.rig.dropped_lists, expected.rig.dropped_lists);
    assert_eq!(actual.rig.humanoid, expected.rig.humanoid);
    assert_eq!(actual.weights.len(), expected.weights.len());
    for (own, other) in actual.weights.iter().zip(&expected.weights) {
        assert_eq!(own.surface, other.surface);
        assert_eq!(own.rows, other.rows);
        assert!(own.edited.has_shape_of(&other.edited));
        assert_eq!(own.edited.rows_unlike(&other.edited), []);
    }
}

#[test]
fn the_changes_of_release_0_2_read_the_same_once_they_are_written_again() {
    for name in [
        "bones", "borrowed", "clips", "engine", "mesh", "saved", "scale",
    ] {
        let record = example(&format!("recovery-2-edits/{name}.json"));
        let header: Header = serde_json::from_str(&record).unwrap();
        let text = header.changes.unwrap();
        let written_again = write(read(text.get()));
        assert_same_changes(&read(&written_again), &read(text.get()));
    }
}

#[test]
fn every_name_of_version_3_is_written_as_it_is_read() {
    let text = example(EVERY_NAME);
    let compact = serde_json::from_str::<serde_json::Value>(&text)
        .unwrap()
        .to_string();
    assert_eq!(write(read(&text)), compact);
}

#[test]
fn a_packed_morph_delta_is_its_position_normal_tangent_and_target() {
    let changes = read(&example(EVERY_NAME));
    let MorphDelta {
        position,
        normal,
        tangent,
        target,
    } = changes.rig.surfaces[&SurfaceId(0)].morphs.deltas[0];
    assert_eq!(position, Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(normal, Vec3::new(4.0, 5.0, 6.0));
    assert_eq!(tangent, Vec3::new(7.0, 8.0, 9.0));
    assert_eq!(target, 7);
}

#[test]
fn every_origin_keeps_its_name() {
    for (origin, written) in [
        (Origin::File("hero.glb".into()), json!({"file": "hero.glb"})),
        (Origin::Sample, json!("sample")),
        (Origin::FaultySample, json!("faulty-sample")),
    ] {
        assert_eq!(json!(header::Origin::from(origin.clone())), written);
        let read: header::Origin = serde_json::from_value(written).unwrap();
        assert_eq!(Origin::from(read), origin);
    }
}
