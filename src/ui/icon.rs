//! The window's icon, drawn here so that it needs no file: a bent limb, its weight ramp and its
//! bones.

use glam::{Vec2, Vec3};

const SIDE: u32 = 128;
const JOINTS: [Vec2; 3] = [
    Vec2::new(0.3, 0.26),
    Vec2::new(0.38, 0.68),
    Vec2::new(0.76, 0.62),
];

pub fn icon() -> egui::IconData {
    let to_bone = |point: Vec2, [head, tail]: [Vec2; 2]| {
        point.distance(head.lerp(
            tail,
            ((point - head).dot(tail - head) / head.distance_squared(tail)).clamp(0.0, 1.0),
        ))
    };
    let inside = |distance: f32| (0.5 - distance * SIDE as f32).clamp(0.0, 1.0);
    let pixel = |at: u32| {
        let point = (Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) + 0.5) / SIDE as f32;
        let [upper, lower] = [0, 1].map(|bone| to_bone(point, [JOINTS[bone], JOINTS[bone + 1]]));
        let weight = ((point - JOINTS[1]).dot(Vec2::new(0.77, 0.64)) * 2.2 + 0.5).clamp(0.0, 1.0);
        let hue = Vec3::new(
            weight * 2.0 - 0.6,
            0.9 - (weight * 2.0 - 1.0).abs() * 0.65,
            1.1 - weight * 1.9,
        )
        .clamp(Vec3::splat(0.16), Vec3::splat(0.96));
        let skeleton = JOINTS
            .iter()
            .map(|joint| joint.distance(point) - 0.045)
            .fold(upper.min(lower) - 0.016, f32::min);
        let colour = Vec3::new(0.12, 0.13, 0.16)
            .lerp(hue, inside(upper.min(lower) - 0.135))
            .lerp(Vec3::ONE, inside(skeleton));
        let plate = inside(((point - 0.5).abs() - 0.3).max(Vec2::ZERO).length() - 0.18);
        (colour.extend(plate) * 255.0)
            .to_array()
            .map(|channel| channel as u8)
    };
    egui::IconData {
        rgba: (0..SIDE * SIDE).flat_map(pixel).collect(),
        width: SIDE,
        height: SIDE,
    }
}
