//! What the figure wears. Each piece is a part of the body, swollen and cut to length.

use glam::{Vec3, vec3};

use crate::body::{Body, melted};
use crate::skeleton::Skeleton;

/// The width over which a cut edge is rounded, in metres.
const HEM: f32 = 0.01;

pub struct Garment {
    pub name: &'static str,
    pub colour: [f32; 3],
    /// The cell size of the grid that it is meshed on, in metres.
    pub cell: f32,
    pub distance: Box<dyn Fn(Vec3) -> f32 + Sync>,
}

/// Keeps what lies where `beyond` is negative, with a rounded hem.
fn cut(solid: f32, beyond: f32) -> f32 {
    -melted(-solid, -beyond, HEM)
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

pub fn all(skeleton: &Skeleton, body: &Body) -> Vec<Garment> {
    vec![
        shirt(skeleton, body),
        trousers(body),
        boots(body),
        hair(body),
    ]
}

fn shirt(skeleton: &Skeleton, body: &Body) -> Garment {
    let trunk = body.part(&["Hips", "Spine", "Chest", "Shoulder.L"]);
    let arm = body.part(&["UpperArm.L"]);
    let upper_arm = skeleton.bone("UpperArm.L");
    let cuff = upper_arm.along(0.56);
    let down_the_arm = upper_arm.direction();
    let distance = move |point: Vec3| {
        let hangs_loose = 0.012 * ramp(1.3, 1.1, point.y);
        let trunk = cut(trunk.distance(point) - 0.011 - hangs_loose, 0.965 - point.y);
        let past_cuff = (point.with_x(point.x.abs()) - cuff).dot(down_the_arm);
        let sleeve = cut(
            arm.distance(point) - 0.008 - 0.007 * ramp(-0.12, 0.0, past_cuff),
            past_cuff,
        );
        let neckline = (point - vec3(0.0, 1.515, -0.01)).dot(vec3(0.0, 0.92, 0.39));
        let collar = cut(
            point.x.hypot(point.z + 0.018) - 0.068,
            (neckline + 0.02).abs() - 0.022,
        );
        cut(
            melted(melted(trunk, sleeve, 0.025), collar, 0.012),
            neckline,
        )
    };
    Garment {
        name: "Shirt",
        colour: [0.08, 0.3, 0.42],
        cell: 0.0115,
        distance: Box::new(distance),
    }
}

fn trousers(body: &Body) -> Garment {
    let legs = body.part(&["Hips", "Thigh.L", "Shin.L"]);
    let distance = move |point: Vec3| {
        let slack = 0.005 + 0.014 * ramp(0.8, 0.4, point.y) + 0.012 * ramp(0.36, 0.26, point.y);
        cut(
            cut(legs.distance(point) - slack, point.y - 1.04),
            0.245 - point.y,
        )
    };
    Garment {
        name: "Trousers",
        colour: [0.36, 0.29, 0.17],
        cell: 0.0125,
        distance: Box::new(distance),
    }
}

fn boots(body: &Body) -> Garment {
    let feet = body.part(&["Shin.L", "Foot.L", "Toe.L"]);
    let distance = move |point: Vec3| {
        let leather = feet.distance(point) - 0.011;
        let sole = cut(feet.distance(point.with_y(0.026)) - 0.016, point.y - 0.018);
        cut(
            cut(melted(leather, sole, 0.004), point.y - 0.3),
            -0.001 - point.y,
        )
    };
    Garment {
        name: "Boots",
        colour: [0.09, 0.045, 0.025],
        cell: 0.0115,
        distance: Box::new(distance),
    }
}

fn hair(body: &Body) -> Garment {
    let head = body.part(&["Head"]);
    let distance = move |point: Vec3| {
        let below_hairline = (vec3(0.0, 1.705, 0.0) - point).dot(vec3(0.0, 0.87, -0.5));
        cut(
            head.distance(point) - 0.008 - 0.009 * ramp(1.68, 1.8, point.y),
            below_hairline,
        )
    };
    Garment {
        name: "Hair",
        colour: [0.05, 0.028, 0.015],
        cell: 0.009,
        distance: Box::new(distance),
    }
}
