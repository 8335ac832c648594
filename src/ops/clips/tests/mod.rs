//! The findings and edits of clips, on a tube that is built in code.

mod borrowing;
mod corpus;
mod editing;

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use proptest::prelude::*;

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::checks;
use crate::checks::{Finding, Severity};
use crate::engines::Engine;
use crate::model::fixtures::*;
use crate::model::{Channel, Clip, ClipId, Interpolation, NodeId, Property, Scene, sorted_set};
use crate::ops::AnyEdit;
use crate::ops::EditError;
use crate::ops::clips::edits::{
    ChangeSpeed, CloseLoop, PlayInPlace, ReplaceSpikes, RescaleKeys, Simplify, Trim,
};
use crate::ops::fixtures::make;
use crate::progress::Progress;

const FRAMES: usize = 30;

fn frames(count: usize) -> Vec<f32> {
    (0..=count)
        .map(|frame| frame as f32 / FRAMES as f32)
        .collect()
}

fn turning(node: u32, times: &[f32], radians: impl Fn(f32) -> f32) -> Channel {
    let keys: Vec<Quat> = times
        .iter()
        .map(|&time| Quat::from_rotation_z(radians(time)))
        .collect();
    Channel::new(
        NodeId(node),
        Property::Rotation,
        times,
        bytemuck::cast_slice(&keys),
    )
}

fn moving(node: u32, times: &[f32], place: impl Fn(f32) -> Vec3) -> Channel {
    let keys: Vec<Vec3> = times.iter().map(|&time| place(time)).collect();
    Channel::new(
        NodeId(node),
        Property::Translation,
        times,
        bytemuck::cast_slice(&keys),
    )
}

fn playing(name: &str, channels: Vec<Channel>) -> Scene {
    tube_with(3, |rig| {
        rig.clips.push(Clip::new(0, name.to_owned(), channels))
    })
}

fn try_change(scene: &Scene, change: impl Into<AnyEdit>) -> Result<Scene, EditError> {
    Ok(make(scene, change)?.scene)
}

#[track_caller]
fn changed(scene: &Scene, change: impl Into<AnyEdit>) -> Scene {
    try_change(scene, change).unwrap()
}

fn points(scene: &Scene, clip: usize, time_secs: f32) -> Vec<Vec3> {
    let pose = Pose::new(&scene.rig, PoseSource::Clip { clip, time_secs });
    Posed::new(scene, &pose, Method::Lbs).parts.concat()
}

fn furthest(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter()
        .zip(other)
        .map(|(one, other)| one.distance(*other))
        .fold(0.0, f32::max)
}

/// The furthest that any vertex lies from itself, at times that mostly fall between keys.
fn worst_difference(one: &Scene, other: &Scene, clip: usize, samples: usize) -> f32 {
    let played = &one.rig.clips[clip];
    let times = (0..=samples)
        .map(|step| played.start_secs + played.length_secs() * step as f32 / samples as f32);
    times
        .map(|time| furthest(&points(one, clip, time), &points(other, clip, time)))
        .fold(0.0, f32::max)
}

fn motion_findings(scene: &Scene) -> Vec<Finding> {
    let mut findings = checks::diagnose(scene, Engine::GLTF, &Progress::default()).unwrap();
    findings.retain(|finding| finding.check.view == checks::View::Motion);
    findings
}

fn codes(scene: &Scene) -> Vec<&'static str> {
    let findings = motion_findings(scene);
    sorted_set(findings.iter().map(|finding| finding.check.code).collect())
}

fn swing(time: f32) -> f32 {
    0.5 * (TAU * time).sin()
}

#[test]
fn a_pop_an_open_loop_and_travel_in_one_walk_are_each_found_and_mended() {
    let times = frames(FRAMES);
    let popped = |time: f32| {
        let pop = if time == times[11] {
            69f32.to_radians()
        } else {
            0.0
        };
        swing(time) + 29f32.to_radians() * time + pop
    };
    let scene = playing(
        "Walk",
        vec![
            turning(1, &times, popped),
            moving(0, &times, |time| {
                Vec3::new(0.0, 0.1 * swing(time), 1.5 * time)
            }),
        ],
    );
    assert_eq!(codes(&scene), ["key-spike", "loop-pop", "root-motion"]);
    let found = motion_findings(&scene);
    let of = |code: &str| {
        found
            .iter()
            .find(|finding| finding.check.code == code)
            .unwrap()
    };
    assert_eq!(of("key-spike").message, "bone1 jumps by 69° for one key");
    assert!(of("loop-pop").message.ends_with("bone1 is 29° away"));
    assert_eq!(of("loop-pop").severity, Severity::Warning);
    assert_eq!(of("root-motion").damage_mm(), Some(1500.0));

    let clean = playing(
        "Walk",
        vec![
            turning(1, &times, swing),
            moving(0, &times, |time| Vec3::Y * 0.1 * swing(time)),
        ],
    );
    let mended = [
        AnyEdit::from(ReplaceSpikes { at_secs: None }),
        CloseLoop.into(),
        PlayInPlace.into(),
    ]
    .into_iter()
    .fold(scene, |scene, change| changed(&scene, change));
    assert_eq!(codes(&mended), [""; 0]);
    let worst = worst_difference(&clean, &mended, 0, 97);
    assert!(worst < 0.01, "{worst}");
}

#[test]
fn a_death_a_step_a_snap_and_a_fast_punch_get_no_finding() {
    let times = frames(FRAMES);
    let flick = |time: f32| f32::from(time == times[9]);
    let punch = |time: f32| 1.5 * (-((time - 0.5) * 18.0).powi(2)).exp();
    for (name, keys) in [
        ("Death", turning(1, &times, |time| time)),
        ("Take 001", turning(1, &times, |time| f32::from(time > 0.5))),
        (
            "Take 001",
            Channel {
                interpolation: Interpolation::Step,
                ..turning(1, &times, flick)
            },
        ),
        ("Take 001", turning(1, &times, punch)),
    ] {
        assert_eq!(codes(&playing(name, vec![keys])), [""; 0]);
    }
}

#[test]
fn a_closed_loop_has_one_pose_and_one_speed_at_both_ends() {
    let open = playing("Walk", vec![turning(1, &frames(25), swing)]);
    let cubic = editing::edited(
        &open,
        Property::Rotation,
        &[0.0],
        KeyChange::Interpolate(Interpolation::CubicSpline),
    );
    for scene in [open, cubic] {
        let closed = changed(&scene, CloseLoop);
        let tip = |time_secs: f32| points(&closed, 0, time_secs)[12 * RING];
        let end = 25.0 / 30.0;
        let step = 1e-3;
        assert_eq!(tip(0.0), points(&scene, 0, 0.0)[12 * RING]);
        assert!(tip(0.0).distance(tip(end)) < 1e-5);
        let speeds = [tip(step) - tip(0.0), tip(end) - tip(end - step)];
        assert!(
            speeds[0].distance(speeds[1]) < 0.02 * speeds[0].length(),
            "{speeds:?}"
        );
    }
}

#[test]
fn keys_that_are_a_hundred_times_their_bones_length_are_rescaled() {
    let stretched = playing(
        "Idle",
        vec![
            moving(1, &frames(4), |_| Vec3::Y * 100.0),
            moving(2, &frames(4), |_| Vec3::Y * 100.0),
        ],
    );
    assert_eq!(codes(&stretched), ["key-unit"]);
    assert_eq!(
        changed(&stretched, RescaleKeys).rig.clips[0].channels[0].value(0),
        [0.0, 1.0, 0.0]
    );
}

#[test]
fn a_trim_outside_the_clip_or_of_nothing_is_refused() {
    let scene = playing("Walk", vec![turning(1, &frames(FRAMES), swing)]);
    let trim = |from, to| {
        let trim = Trim {
            from_secs: Some(from),
            to_secs: Some(to),
        };
        try_change(&scene, trim)
            .err()?
            .refusal::<ClipError>()
            .cloned()
    };
    assert!(matches!(
        [trim(2.0, 3.0), trim(0.5, 1.5), trim(-1.0, 0.5)],
        [Some(ClipError::TrimOutside { .. }), Some(_), Some(_)]
    ));
    assert_eq!(
        trim(0.5, 0.5),
        Some(ClipError::EmptyTrim("Walk".to_owned()))
    );
}

proptest! {
    #![proptest_config(seeded(48))]
    #[test]
    fn a_trimmed_and_faster_clip_plays_the_same_poses(
        kind in 0..3usize,
        from in 0.01f32..0.4,
        to in 0.6f32..0.99,
        share in 0.0f32..1.0,
    ) {
        let kind = [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline][kind];
        let keys = moving(1, &[0.0, 0.3, 0.45, 0.8, 1.0], |time| Vec3::splat(swing(time)));
        let scene = playing("Walk", vec![keys]);
        let interpolate = KeyChange::Interpolate(kind);
        let scene = editing::edited(&scene, Property::Translation, &[0.0], interpolate);

        let trimmed = changed(&scene, Trim { from_secs: Some(from), to_secs: Some(to) });
        let cut = changed(&trimmed, ChangeSpeed { factor: 2.0 });
        prop_assert!((cut.rig.clips[0].end_secs - (to - from) / 2.0).abs() < 1e-3);
        let time = share * (to - from);
        let apart = furthest(&points(&scene, 0, from + time), &points(&cut, 0, time / 2.0));
        prop_assert!(apart < 1e-4);
    }

    #[test]
    fn simplifying_moves_no_vertex_further_than_asked(
        waves in prop::array::uniform3(0.2f32..3.0),
        metres in 0.001f32..0.05,
    ) {
        let times = frames(120);
        let waving = |bone: u32| {
            turning(bone, &times, |time| swing(time * waves[bone as usize] / 4.0))
        };
        let scene = playing("Take", (0..3).map(waving).collect());

        let simple = changed(&scene, Simplify { millimetres: metres * 1000.0 });
        prop_assert!(worst_difference(&scene, &simple, 0, 331) <= metres);
        let is_thinned = |channel: &Channel| channel.times_secs.len() < times.len();
        prop_assert!(metres < 0.02 || simple.rig.clips[0].channels.iter().any(is_thinned));
    }
}
