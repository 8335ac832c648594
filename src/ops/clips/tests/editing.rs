//! Edits of single keys.

use glam::Vec4;

use super::*;

/// Applies a change to the third curve of bone 1's channel, at these times.
pub fn edited(scene: &Scene, property: Property, times: &[f32], change: KeyChange) -> Scene {
    let keys = times
        .iter()
        .map(|&time_secs| KeyAddress {
            node: NodeId(1),
            property,
            component: 2,
            time_secs,
        })
        .collect();
    KeyEdit {
        clip: ClipId(0),
        keys,
        is_raw: false,
        change,
    }
    .apply(scene)
    .unwrap()
}

fn keys(scene: &Scene) -> &Channel {
    &scene.rig.clips[0].channels[0]
}

fn depths(scene: &Scene) -> Vec<(f32, f32)> {
    keys(scene)
        .times_secs
        .iter()
        .enumerate()
        .map(|(key, &time)| (time, keys(scene).value(key)[2]))
        .collect()
}

#[test]
fn degrees_are_written_as_a_unit_quaternion_the_short_way_round_and_other_keys_keep_their_bits() {
    let scene = playing(
        "Take",
        vec![turning(1, &[0.0, 1.0, 2.0], |time| time * 0.3)],
    );
    let turned = edited(
        &scene,
        Property::Rotation,
        &[1.0],
        KeyChange::SetValue(270.0),
    );
    let half = 0.5f32.sqrt();
    assert!(
        Vec4::from_slice(keys(&turned).value(1))
            .abs_diff_eq(Vec4::new(0.0, 0.0, -half, half), 1e-6)
    );
    assert!(
        [0, 2]
            .iter()
            .all(|&key| keys(&turned).value(key) == keys(&scene).value(key))
    );
}

#[test]
fn keys_move_replace_smooth_flatten_come_and_go() {
    let scene = playing(
        "Take",
        vec![moving(1, &[0.0, 1.0, 2.0, 4.0], |time| {
            Vec3::Z * time * time
        })],
    );
    let after =
        |times: &[f32], change| depths(&edited(&scene, Property::Translation, times, change));
    let shift = |secs| KeyChange::Move {
        secs,
        property: Property::Translation,
        by: 0.5,
    };
    assert_eq!(
        after(&[1.0], shift(2.0)),
        [(0.0, 0.0), (2.0, 4.0), (3.0, 1.5), (4.0, 16.0)]
    );
    assert_eq!(
        after(&[1.0], shift(1.0)),
        [(0.0, 0.0), (2.0, 1.5), (4.0, 16.0)]
    );
    assert_eq!(after(&[2.0], KeyChange::Smooth)[2], (2.0, 5.0));
    assert_eq!(
        after(&[1.0, 2.0], KeyChange::Flatten)[1..3],
        [(1.0, 2.5), (2.0, 2.5)]
    );
    assert_eq!(after(&[3.0], KeyChange::Add)[3], (3.0, 10.0));
    assert_eq!(
        after(&[0.0, 2.0], KeyChange::Delete),
        [(1.0, 1.0), (4.0, 16.0)]
    );
}

#[test]
fn a_slope_in_degrees_becomes_a_quaternions_tangent() {
    let scene = playing("Take", vec![turning(1, &[0.0, 1.0, 2.0], |_| 0.0)]);
    let cubic = edited(
        &scene,
        Property::Rotation,
        &[0.0],
        KeyChange::Interpolate(Interpolation::CubicSpline),
    );
    let steep = edited(
        &cubic,
        Property::Rotation,
        &[1.0],
        KeyChange::Slopes {
            arriving: None,
            leaving: Some(90.0),
        },
    );
    let (arriving, leaving) = keys(&steep).tangents(1).unwrap();
    assert_eq!(arriving, [0.0; 4]);
    assert!(Vec4::from_slice(leaving).abs_diff_eq(Vec4::Z * TAU / 8.0, 1e-3));
}
