//! The window's icon, drawn here so that it needs no file: a bent limb, its weight ramp and its
//! bones.

use glam::{Vec2, Vec3};

const SIDE: u32 = 128;
const JOINTS: [Vec2; 3] = [
    Vec2::new(0.3, 0.26),
    Vec2::new(0.38, 0.68),
    Vec2::new(0.76, 0.62),
];

// These lengths are shares of the icon's side.
const LIMB_RADIUS: f32 = 0.135;
const JOINT_RADIUS: f32 = 0.045;
const BONE_RADIUS: f32 = 0.016;
/// The background is a square of this half-width, grown by the radius of its corners.
const PLATE_HALF_WIDTH: f32 = 0.3;
const PLATE_CORNER_RADIUS: f32 = 0.18;
const PLATE_COLOUR: Vec3 = Vec3::new(0.12, 0.13, 0.16);
/// The weight rises along this direction, across the middle joint.
const RAMP_DIRECTION: Vec2 = Vec2::new(0.77, 0.64);
const RAMP_STEEPNESS: f32 = 2.2;

pub fn icon() -> egui::IconData {
    egui::IconData {
        rgba: (0..SIDE * SIDE).flat_map(pixel).collect(),
        width: SIDE,
        height: SIDE,
    }
}

fn pixel(index: u32) -> [u8; 4] {
    let point = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32;
    let to_upper_bone = distance_to_segment(point, JOINTS[0], JOINTS[1]);
    let to_lower_bone = distance_to_segment(point, JOINTS[1], JOINTS[2]);
    let to_bones = to_upper_bone.min(to_lower_bone);
    let to_skeleton = JOINTS
        .iter()
        .map(|joint| joint.distance(point) - JOINT_RADIUS)
        .fold(to_bones - BONE_RADIUS, f32::min);
    let weight = ((point - JOINTS[1]).dot(RAMP_DIRECTION) * RAMP_STEEPNESS + 0.5).clamp(0.0, 1.0);
    let colour = PLATE_COLOUR
        .lerp(weight_colour(weight), coverage(to_bones - LIMB_RADIUS))
        .lerp(Vec3::ONE, coverage(to_skeleton));
    let to_square = ((point - 0.5).abs() - PLATE_HALF_WIDTH)
        .max(Vec2::ZERO)
        .length();
    let alpha = coverage(to_square - PLATE_CORNER_RADIUS);
    (colour.extend(alpha) * 255.0)
        .to_array()
        .map(|channel| channel as u8)
}

fn distance_to_segment(point: Vec2, head: Vec2, tail: Vec2) -> f32 {
    let along = (point - head).dot(tail - head) / head.distance_squared(tail);
    point.distance(head.lerp(tail, along.clamp(0.0, 1.0)))
}

/// How much of a pixel a shape covers, from the signed distance to its edge.
fn coverage(distance: f32) -> f32 {
    (0.5 - distance * SIDE as f32).clamp(0.0, 1.0)
}

/// Runs from blue through green to red.
fn weight_colour(weight: f32) -> Vec3 {
    let red = weight * 2.0 - 0.6;
    let green = 0.9 - (weight * 2.0 - 1.0).abs() * 0.65;
    let blue = 1.1 - weight * 1.9;
    Vec3::new(red, green, blue).clamp(Vec3::splat(0.16), Vec3::splat(0.96))
}
