//! Faults in rotations, keys and scales, and the comparison of two files in motion.

use std::f32::consts::{FRAC_PI_2, SQRT_2};

use glam::Quat;
use serde_json::json;

use super::*;
use crate::animation::{Pose, PoseSource};
use crate::formats::tests::Builder;
use crate::formats::{Opened, Overwrite};
use crate::model::fixtures::{channel, set_row, tube_vertex, tube_with};
use crate::model::{Clip, Hierarchy, Interpolation, Local, NodeId, Property, Transform};

/// A skin whose joint 1 turns through these keys, in two clips that share them.
fn animated(times: &[f32], keys: &[[f32; 4]]) -> Builder {
    Builder::skinned(2).with(|built| {
        let time_type = json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [1]});
        let input = built.accessor(times, time_type);
        let output = built.accessor(keys, json!({"componentType": 5126, "type": "VEC4"}));
        let clip = json!({
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}],
            "samplers": [{"input": input, "output": output}],
        });
        built.json["animations"] = json!([clip, clip]);
    })
}

fn opened(built: &Builder) -> Opened {
    formats::open_bytes("model.glb", built.glb()).unwrap()
}

#[test]
fn rotations_are_normalized_and_aligned_where_they_lie_in_the_file() {
    let built = animated(&[0.0, 1.0], &[[0.0, 0.0, 0.0, 2.0], [0.0, -0.6, 0.0, -0.8]])
        .with(|built| built.json["nodes"][0]["rotation"] = json!([0, 0, 0, 3]));
    let Opened {
        document, scene, ..
    } = opened(&built);
    assert_eq!(
        (faults(&scene), with_code(&scene, "quaternion-flip").len()),
        (vec!["quaternion-length"; 3], 2)
    );
    let blame = |engine| {
        let pose = Pose::in_engine(
            &scene.rig,
            PoseSource::Clip {
                clip: 1,
                time_secs: 0.5,
            },
            engine,
        );
        let findings = diagnose(&scene, engine, &Progress::default()).unwrap();
        verdict(&scene, &findings, &pose, vertex_of(0, 1), 5.0).0
    };
    // Filament normalizes keys, and the node's own rotation is one that no length distorts.
    assert_eq!(
        ["babylon", "filament"].map(|name| blame(Engine::parse(name).unwrap()) == Blame::Clip),
        [true, false]
    );

    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    let report = document
        .save(
            &fixed(&scene, repairable(Tier::All)),
            &path,
            Overwrite::Always,
        )
        .unwrap();
    let saved = formats::open(&path).unwrap().scene;
    assert!(faults(&saved).is_empty() && report.notes.is_empty());
    assert!(
        saved
            .rig
            .clips
            .iter()
            .all(|clip| *clip.channels[0].values == [0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8])
    );
}

#[test]
fn a_rotation_that_is_too_long_does_the_damage_of_an_engine_that_does_not_normalize() {
    let quarter_turn = Quat::from_rotation_z(FRAC_PI_2);
    let keys = [Quat::IDENTITY, quarter_turn * 1.1, quarter_turn * 1.05].map(|key| key.to_array());
    let scene = tube_with(2, |rig| {
        let keys = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 1.0, 2.0],
            keys.as_flattened(),
        );
        rig.clips.push(Clip::new(0, String::new(), vec![keys]));
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes[0].rest = Local::Parts(Transform {
            rotation: quarter_turn,
            ..Transform::IDENTITY
        });
        nodes[0].raw_rotation = Some(quarter_turn * 1.1);
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
    });
    let [at_rest, keyed] = &with_code(&scene, "quaternion-length")[..] else {
        panic!("not two findings")
    };
    // The tip's rim is 0.25 beside the axis, and 1 or 2 above the joint. The turn moves it by √2
    // times that distance, and the length by a further 1.1² - 1 of the same.
    let expected = |above: f32| 0.21 * SQRT_2 * above.hypot(0.25);
    assert!(
        (keyed.damage.unwrap() - expected(1.0)).abs() < 1e-4,
        "{:?}",
        keyed.damage
    );
    assert_eq!(
        keyed.worst,
        Some(
            PoseSource::Clip {
                clip: 0,
                time_secs: 1.0
            }
            .into()
        )
    );
    assert!(
        (at_rest.damage.unwrap() - expected(2.0)).abs() < 1e-4,
        "{:?}",
        at_rest.damage
    );
    assert_eq!(at_rest.worst, Some(PoseSource::Rest.into()));
}

#[test]
fn a_saved_repair_of_a_rest_rotation_can_be_undone_and_saved_again() {
    let built = Builder::skinned(2)
        .with(|built| built.json["nodes"][0]["rotation"] = json!([0, 0, 1.5, 2]));
    let Opened {
        document, scene, ..
    } = opened(&built);
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    let stored = || formats::open(&path).unwrap().scene.rig.nodes[NodeId(0)].raw_rotation;
    let repaired = fixed(&scene, repairable(Tier::Safe));
    document.save(&repaired, &path, Overwrite::Always).unwrap();
    assert_eq!(stored(), None);
    document
        .after_save(&path)
        .unwrap()
        .save(&scene, &path, Overwrite::Always)
        .unwrap();
    assert_eq!(stored(), Some(Quat::from_xyzw(0.0, 0.0, 1.5, 2.0)));
}

#[test]
fn unordered_keys_transforms_and_odd_scale_are_explained() {
    let still = [[0.0, 0.0, 0.0, 1.0]; 2];
    assert_eq!(
        faults(&opened(&animated(&[1.0, 0.0], &still)).scene),
        ["key-order"; 2]
    );
    let moved =
        Builder::skinned(2).with(|built| built.json["nodes"][2]["translation"] = json!([0, 1, 0]));
    assert_eq!(
        with_code(&opened(&moved).scene, "mesh-transform")[0].severity,
        Severity::Info
    );
    for (node, scale, count) in [
        (0, [1.0, 2.0, 1.0], 1),
        (1, [1.0, 2.0, 1.0], 0),
        (1, [-1.0; 3], 1),
        (0, [0.01; 3], 1),
        (0, [2.0; 3], 0),
    ] {
        let scaled =
            Builder::skinned(2).with(|built| built.json["nodes"][node]["scale"] = json!(scale));
        assert_eq!(
            with_code(&opened(&scaled).scene, "joint-scale").len(),
            count,
            "{scale:?}"
        );
    }
}

#[test]
fn the_walk_needs_a_larger_box_and_the_twist_collapses() {
    let scene = sample();
    let held = with_code(&scene, "bounds")[0].bounds.unwrap();
    let end = Pose::new(
        &scene.rig,
        PoseSource::Clip {
            clip: 0,
            time_secs: 9.0,
        },
    );
    assert!(
        held.contains(
            &crate::animation::Posed::new(&scene, &end, Default::default()).bounds(&[true])
        ) && held.max.z < 2.7
    );
    assert!(
        with_code(&scene, "collapse")
            .iter()
            .all(|finding| finding.sentence(&scene.rig).contains("of Forearm Twist"))
    );
    assert_eq!(with_code(&scene, "collapse").len(), 2);
}

#[test]
fn normalizing_cubic_keys_keeps_the_curve_between_them() {
    let doubled = [
        [0.0, 0.0, 3.0, 0.0],
        [0.0, 0.0, 0.0, 2.0],
        [0.0, 0.0, 3.0, 0.0],
    ]
    .repeat(2);
    let keys = channel(
        Property::Rotation,
        Interpolation::CubicSpline,
        &[0.0, 1.0],
        doubled.as_flattened(),
    );
    let scene = tube_with(2, |rig| {
        rig.clips.push(Clip::new(0, String::new(), vec![keys]))
    });
    let after = fixed(&scene, repairable(Tier::Safe));
    assert_eq!(
        after.rig.clips[0].channels[0].values[..8],
        [0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 0.0, 1.0]
    );
}

#[test]
fn a_diff_covers_the_longer_clip_and_bones_that_no_clip_moves() {
    let sliding = |end_secs: f32| {
        let keys = [0.0, 1.0, 0.0, end_secs, 1.0, 0.0];
        let slide = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, end_secs],
            &keys,
        );
        tube_with(3, |rig| {
            rig.clips.push(Clip::new(0, "Slide".into(), vec![slide]))
        })
    };
    let worst = |a: &Scene, b: &Scene| {
        Comparison::new(a, b)
            .differences(a, &Progress::default())
            .unwrap()
            .worst_metres
    };
    let short = sliding(1.0);
    let long = sliding(3.0);
    let mut reweighted = sliding(1.0);
    assert!(
        [worst(&short, &long), worst(&long, &short)]
            .iter()
            .all(|metres| (metres - 2.0).abs() < 1e-5)
    );

    // A turn of 60 degrees carries the tube's end as far as it lies from the axis.
    set_row(&mut reweighted, tube_vertex(12, 4), &[(1, 1.0)]);
    assert!((worst(&short, &reweighted) - 1.0f32.hypot(0.25)).abs() < 1e-3);
}
