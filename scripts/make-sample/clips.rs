//! A walk with root motion, an elbow bend and a forearm twist.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use crate::skeleton::Skeleton;

pub struct Track {
    pub bone: usize,
    pub path: &'static str,
    pub values: Vec<f32>,
}

pub struct Clip {
    pub name: &'static str,
    pub interpolation: &'static str,
    pub times_secs: Vec<f32>,
    pub tracks: Vec<Track>,
}

pub fn all(skeleton: &Skeleton) -> Vec<Clip> {
    let bend = |name: &str, _, angle| Quat::from_axis_angle(elbow_hinge(skeleton, name), angle);
    let twist = |name: &str, side: f32, angle: f32| {
        Quat::from_axis_angle(skeleton.bone(name).direction(), -side * angle)
    };
    vec![
        walk(skeleton),
        Clip {
            name: "Elbow Bend",
            interpolation: "CUBICSPLINE",
            times_secs: vec![0.0, 1.2, 2.4],
            tracks: forearm_tracks(skeleton, &bend, &[0.0, 125.0, 0.0], true),
        },
        Clip {
            name: "Forearm Twist",
            interpolation: "LINEAR",
            times_secs: vec![0.0, 0.75, 1.5, 2.25, 3.0],
            tracks: forearm_tracks(skeleton, &twist, &[0.0, 85.0, 170.0, 85.0, 0.0], false),
        },
    ]
}

/// Keys both forearms at these angles. `turn` takes the bone's name, its side as 1 or -1, and the
/// angle in radians.
fn forearm_tracks(
    skeleton: &Skeleton,
    turn: &dyn Fn(&str, f32, f32) -> Quat,
    degrees: &[f32],
    is_cubic: bool,
) -> Vec<Track> {
    let mut tracks = Vec::new();
    for (name, side) in [("Forearm.L", 1.0), ("Forearm.R", -1.0)] {
        let mut values: Vec<f32> = Vec::new();
        for angle in degrees {
            let turn = turn(name, side, angle.to_radians());
            let value = skeleton
                .local_rotation(skeleton.bone(name), turn)
                .to_array();
            if is_cubic {
                values.extend([[0.0; 4], value, [0.0; 4]].as_flattened());
            } else {
                values.extend(value);
            }
        }
        tracks.push(Track {
            bone: skeleton.index(name),
            path: "rotation",
            values,
        });
    }
    tracks
}

fn elbow_hinge(skeleton: &Skeleton, forearm: &str) -> Vec3 {
    skeleton
        .bone(forearm)
        .direction()
        .cross(Vec3::Z)
        .normalize()
}

/// The metres that one cycle of two steps covers.
const STRIDE: f32 = 1.04;
const CYCLE_SECS: f32 = 1.2;
const KEYS_PER_CYCLE: usize = 36;
/// The share of a cycle that a foot is on the ground.
const STANCE: f32 = 0.6;
/// A leg reaches at most this share of its length, so that the knee never locks.
const STRAIGHTEST_LEG: f32 = 0.998;

fn walk(skeleton: &Skeleton) -> Clip {
    let cycles: Vec<f32> = (0..=2 * KEYS_PER_CYCLE)
        .map(|key| key as f32 / KEYS_PER_CYCLE as f32)
        .collect();
    let mut rotations = BTreeMap::<usize, Vec<f32>>::new();
    let mut travel = Vec::new();
    for &cycle in &cycles {
        let dip = 0.027 + 0.017 * ((cycle - 0.02) * 2.0 * TAU).cos();
        travel.extend((skeleton.bone("Hips").head + vec3(0.0, -dip, cycle * STRIDE)).to_array());
        for (name, turn) in walk_turns(skeleton, cycle, dip) {
            rotations.entry(skeleton.index(&name)).or_default().extend(
                skeleton
                    .local_rotation(skeleton.bone(&name), turn)
                    .to_array(),
            );
        }
    }
    let mut tracks = vec![Track {
        bone: skeleton.index("Hips"),
        path: "translation",
        values: travel,
    }];
    tracks.extend(rotations.into_iter().map(|(bone, values)| Track {
        bone,
        path: "rotation",
        values,
    }));
    Clip {
        name: "Walk",
        interpolation: "LINEAR",
        times_secs: cycles.iter().map(|cycle| cycle * CYCLE_SECS).collect(),
        tracks,
    }
}

/// The turn of each bone at this point of the walk, in the axes of the unposed figure.
fn walk_turns(skeleton: &Skeleton, cycle: f32, dip: f32) -> Vec<(String, Quat)> {
    let swing = (cycle * TAU).cos();
    let pelvis = Quat::from_rotation_y(-0.07 * swing);
    let mut turns = vec![
        ("Hips".to_owned(), pelvis),
        (
            "Spine".to_owned(),
            Quat::from_rotation_y(0.07 * swing) * Quat::from_rotation_x(0.04),
        ),
        ("Chest".to_owned(), Quat::from_rotation_y(0.09 * swing)),
        (
            "Head".to_owned(),
            Quat::from_rotation_y(-0.08 * swing) * Quat::from_rotation_x(-0.03),
        ),
    ];
    for (suffix, side, lag) in [("L", 1.0, 0.0), ("R", -1.0, 0.5)] {
        let name = |bone: &str| format!("{bone}.{suffix}");
        let thigh = skeleton.bone(&name("Thigh"));
        let shin = skeleton.bone(&name("Shin"));
        let (step, toes_down) = foot_path((cycle + lag).fract());
        let hip = pelvis * thigh.head - Vec3::Y * dip;
        let sideways = |vector: Vec3| vec2(vector.z, vector.y);
        let upper = sideways(thigh.tail - thigh.head);
        let lower = sideways(shin.tail - shin.head);
        let [thigh_pitch, shin_pitch] = two_bone_ik(upper, lower, sideways(shin.tail - hip) + step);
        let inward = Quat::from_rotation_z(-side * 0.035);
        let back = side * swing;
        turns.extend([
            (
                name("Thigh"),
                pelvis.inverse() * inward * Quat::from_rotation_x(thigh_pitch),
            ),
            (
                name("Shin"),
                Quat::from_rotation_x(shin_pitch - thigh_pitch),
            ),
            (name("Foot"), Quat::from_rotation_x(toes_down - shin_pitch)),
            (
                name("Toe"),
                Quat::from_rotation_x(-0.8 * toes_down.max(0.0)),
            ),
            (name("Shoulder"), Quat::from_rotation_z(-side * 0.07)),
            (
                name("UpperArm"),
                Quat::from_rotation_x(0.05 + 0.33 * back) * Quat::from_rotation_z(-side * 0.56),
            ),
            (
                name("Forearm"),
                Quat::from_axis_angle(elbow_hinge(skeleton, &name("Forearm")), 0.32 - 0.2 * back),
            ),
        ]);
    }
    turns
}

/// The ankle's offset forward and up from where it stands under the hip, and the foot's pitch.
fn foot_path(phase: f32) -> (Vec2, f32) {
    let ease = |from: f32, to: f32| {
        let share = ((phase - from) / (to - from)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    let toes_down = -0.25 * (1.0 - ease(0.0, 0.12)) + 0.75 * ease(0.36, 0.66) - ease(0.66, 1.0);
    let forward = STRIDE * (0.27 - phase + ease(STANCE - 0.04, 1.0));
    let clearance = 0.035 * (ease(STANCE, 1.0) * PI).sin();
    // The heel rises by rolling over the ball of the foot.
    let roll = toes_down.max(0.0);
    (
        vec2(forward + 0.07 * roll * roll, clearance + 0.105 * roll.sin()),
        toes_down,
    )
}

/// The turns about x that bring two bones, seen from the side, to `target` with the knee forward.
fn two_bone_ik(upper: Vec2, lower: Vec2, target: Vec2) -> [f32; 2] {
    let a = upper.length();
    let b = lower.length();
    let distance = target.length().min((a + b) * STRAIGHTEST_LEG);
    let at_hip = ((a * a + distance * distance - b * b) / (2.0 * a * distance)).acos();
    let knee = Vec2::from_angle(at_hip).rotate(target.normalize()) * a;
    [
        -upper.angle_to(knee),
        -lower.angle_to(target.normalize() * distance - knee),
    ]
}
