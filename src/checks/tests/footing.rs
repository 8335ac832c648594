//! The faults of motion in the files from public reports, and their cures, measured on every
//! vertex.

use glam::Vec3;

use super::corpus::open;
use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed, rest_bounds};
use crate::engines::ENGINES;

/// The file, and the same once its one fault is cured.
fn cured(name: &str, code: &'static str) -> [Scene; 2] {
    let faulty = open(&format!("reports/{name}.glb"));
    assert_eq!(faults(&faulty), [code]);
    let cured = fixed(&faulty, Plan::only(|each| each == code));
    assert_eq!(faults(&cured), [""; 0]);
    [faulty, cured]
}

fn clean() -> Scene {
    open("reports/root-motion-clean.glb")
}

/// Every vertex at each of this many steps through the first clip, and at its end.
fn frames(scene: &Scene, steps: usize) -> Vec<Vec<Vec3>> {
    let clip = &scene.rig.clips[0];
    let frame = |step: usize| {
        let time_secs = clip.start_secs + clip.length_secs() * step as f32 / steps as f32;
        let pose = Pose::new(&scene.rig, PoseSource::Clip { clip: 0, time_secs });
        Posed::new(scene, &pose, Method::Lbs).parts.concat()
    };
    (0..=steps).map(frame).collect()
}

fn distances(one: &Scene, other: &Scene) -> Vec<f32> {
    let [one, other] = [one, other].map(|scene| frames(scene, 24).concat());
    one.into_iter()
        .zip(other)
        .map(|(one, other)| one.distance(other))
        .collect()
}

fn root_mean_square(values: Vec<f32>) -> f32 {
    (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt()
}

#[test]
#[ignore = "needs the corpus"]
fn a_floating_walker_comes_down_to_within_a_hundredth_of_its_height() {
    let [_, cured] = cured("hips-float", "off-floor");
    let rest = rest_bounds(&cured);
    let lowest = |frame: &Vec<Vec3>| {
        frame
            .iter()
            .map(|place| place.y)
            .fold(f32::INFINITY, f32::min)
            - rest.min.y
    };
    let heights: Vec<f32> = frames(&cured, 24)
        .iter()
        .map(|frame| lowest(frame) / (rest.max.y - rest.min.y))
        .collect();
    assert!(heights.iter().all(|&height| height > -0.01), "{heights:?}");
    assert!(
        heights.iter().filter(|&&height| height < 0.01).count() >= 18,
        "{heights:?}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_that_lies_down_and_one_that_is_split_become_the_clean_one() {
    for (name, code) in [
        ("clip-lies-down", "clip-turned"),
        ("clip-split", "split-clip"),
    ] {
        let [_, cured] = cured(name, code);
        assert_eq!(cured.rig.clips.len(), 1);
        assert!(
            distances(&cured, &clean())
                .iter()
                .all(|&metres| metres < 1e-3),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn skating_feet_stop_drifting() {
    let drift = |scene: &Scene| {
        let rest = rest_bounds(scene);
        let height = rest.max.y - rest.min.y;
        // A swinging foot may scrape the floor too, so the steady drift is the median.
        let shift_of_lowest = |pair: &[Vec<Vec3>]| {
            let moves = pair[0].iter().zip(&pair[1]);
            let (from, to) = moves.min_by(|a, b| a.0.y.total_cmp(&b.0.y)).unwrap();
            to.z - from.z
        };
        let shifts = frames(scene, 60).windows(2).map(shift_of_lowest).collect();
        crate::geometry::median(shifts).unwrap().abs() * 60.0 / height
    };
    let [before, after] = cured("foot-slide", "foot-slide").each_ref().map(drift);
    println!("the drift falls from {before} to {after}");
    assert!(before > 0.2 && after < 0.04);
}

#[test]
#[ignore = "needs the corpus"]
fn a_trembling_clip_becomes_as_calm_as_the_clean_one_and_nearer_to_it() {
    let [noisy, cured] = cured("jitter", "jitter");
    let unrest = |scene: &Scene| {
        let frames = frames(scene, 24);
        let second = |three: &[Vec<Vec3>]| -> Vec<f32> {
            (0..three[0].len())
                .map(|at| (three[0][at] - 2.0 * three[1][at] + three[2][at]).length())
                .collect()
        };
        root_mean_square(frames.windows(3).flat_map(second).collect())
    };
    let clean = clean();
    let off = |scene| root_mean_square(distances(scene, &clean));
    println!(
        "unrest {:?}, off {:?}",
        [&noisy, &cured, &clean].map(unrest),
        [&noisy, &cured].map(off)
    );
    assert!(unrest(&cured) < 1.25 * unrest(&clean) && off(&cured) < 0.75 * off(&noisy));
}

#[test]
#[ignore = "needs the corpus"]
fn the_ankles_come_to_follow_their_targets() {
    let [_, cured] = cured("ik-unbaked", "ik-unbaked");
    let rig = &cured.rig;
    let node = |name: &str| {
        rig.present_nodes()
            .find(|&node| rig.nodes[node].name == name)
            .unwrap()
    };
    for frame in 0..=60 {
        let pose = Pose::new(
            rig,
            PoseSource::Clip {
                clip: 0,
                time_secs: frame as f32 / 60.0,
            },
        );
        for foot in ["LeftFoot", "RightFoot"] {
            assert!(
                pose.origin(node(foot))
                    .distance(pose.origin(node(&format!("{foot}IK"))))
                    < 0.02
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_leaking_pose_is_a_warning_only_where_nothing_resets_it_and_its_cure_moves_nothing() {
    let robot = open("characters/robot-expressive.glb");
    let severity = |scene: &Scene, name: &str| {
        let engine = ENGINES
            .into_iter()
            .find(|engine| engine.name == name)
            .unwrap();
        let found = diagnose(scene, engine, &Progress::default()).unwrap();
        found
            .iter()
            .find(|finding| finding.check.code == "pose-leak")
            .map(|finding| finding.severity)
    };
    assert_eq!(severity(&robot, "threejs"), Some(Severity::Info));
    assert_eq!(severity(&robot, "bevy"), Some(Severity::Warning));
    let complete = fixed(&robot, Plan::only(|code| code == "pose-leak"));
    assert_eq!(severity(&complete, "bevy"), None);
    assert!(
        distances(&robot, &complete)
            .iter()
            .all(|&metres| metres < 1e-4)
    );
}
