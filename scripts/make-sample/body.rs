//! The figure as a signed distance: simple masses on its left half, melted together and mirrored.

use glam::{Quat, Vec3, vec3};

use crate::skeleton::{FINGERS, Skeleton};

/// The width over which the two halves are rounded into each other, in metres.
const MIDLINE_ROUNDING: f32 = 0.004;

#[derive(Clone)]
enum Shape {
    Taper {
        from: Vec3,
        to: Vec3,
        radii: [f32; 2],
    },
    Egg {
        centre: Vec3,
        radii: Vec3,
        rotation: Quat,
    },
}

impl Shape {
    fn distance(&self, point: Vec3) -> f32 {
        match *self {
            Self::Taper { from, to, radii } => {
                let share =
                    ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                point.distance(from.lerp(to, share)) - (radii[0] + (radii[1] - radii[0]) * share)
            }
            Self::Egg {
                centre,
                radii,
                rotation,
            } => {
                let scaled = rotation.inverse() * (point - centre) / radii;
                (scaled.length() - 1.0) * scaled.length() / (scaled / radii).length().max(1e-6)
            }
        }
    }
}

#[derive(Clone)]
struct Mass {
    bone: String,
    shape: Shape,
    /// The width of the fillet with the masses before it.
    melt: f32,
}

pub struct Body {
    masses: Vec<Mass>,
}

impl Body {
    pub fn new(skeleton: &Skeleton) -> Self {
        let mass = |bone: &str, shape, melt| Mass {
            bone: bone.to_owned(),
            shape,
            melt,
        };
        let egg = |bone, centre, radii, melt| {
            mass(
                bone,
                Shape::Egg {
                    centre,
                    radii,
                    rotation: Quat::IDENTITY,
                },
                melt,
            )
        };
        let taper =
            |bone: &str, from, to, radii, melt| mass(bone, Shape::Taper { from, to, radii }, melt);
        let limb = |bone: &str, radii, melt| {
            taper(
                bone,
                skeleton.bone(bone).head,
                skeleton.bone(bone).tail,
                radii,
                melt,
            )
        };
        let muscle = |name, share, forward: f32, radii, melt| {
            let bone = skeleton.bone(name);
            mass(
                name,
                Shape::Egg {
                    centre: bone.along(share) + Vec3::Z * forward,
                    radii,
                    rotation: bone.rotation(),
                },
                melt,
            )
        };
        let foot = skeleton.bone("Foot.L");
        let mut masses = vec![
            egg(
                "Hips",
                vec3(0.0, 0.985, -0.005),
                vec3(0.142, 0.115, 0.098),
                0.01,
            ),
            egg(
                "Spine",
                vec3(0.0, 1.14, 0.005),
                vec3(0.118, 0.16, 0.088),
                0.05,
            ),
            egg(
                "Chest",
                vec3(0.0, 1.33, -0.005),
                vec3(0.152, 0.165, 0.105),
                0.05,
            ),
            egg(
                "Chest",
                vec3(0.072, 1.365, 0.052),
                vec3(0.082, 0.066, 0.056),
                0.03,
            ),
            egg(
                "Chest",
                vec3(0.075, 1.37, -0.055),
                vec3(0.075, 0.095, 0.055),
                0.03,
            ),
            egg(
                "Hips",
                vec3(0.066, 0.935, -0.042),
                vec3(0.078, 0.09, 0.08),
                0.03,
            ),
            taper(
                "Shoulder.L",
                vec3(0.03, 1.475, -0.028),
                vec3(0.17, 1.44, -0.018),
                [0.042, 0.04],
                0.04,
            ),
            taper(
                "Neck",
                vec3(0.0, 1.49, -0.022),
                vec3(0.0, 1.62, -0.002),
                [0.051, 0.045],
                0.025,
            ),
            egg(
                "Head",
                vec3(0.0, 1.708, 0.005),
                vec3(0.077, 0.09, 0.096),
                0.015,
            ),
            egg(
                "Head",
                vec3(0.0, 1.645, 0.036),
                vec3(0.056, 0.072, 0.062),
                0.03,
            ),
            taper(
                "Head",
                vec3(0.0, 1.7, 0.092),
                vec3(0.0, 1.667, 0.103),
                [0.005, 0.011],
                0.02,
            ),
            taper(
                "Head",
                vec3(0.012, 1.716, 0.09),
                vec3(0.046, 1.718, 0.076),
                [0.009, 0.007],
                0.012,
            ),
            egg(
                "Head",
                vec3(0.043, 1.668, 0.062),
                vec3(0.019, 0.016, 0.02),
                0.015,
            ),
            egg(
                "Head",
                vec3(0.0, 1.634, 0.09),
                vec3(0.021, 0.008, 0.011),
                0.006,
            ),
            egg(
                "Head",
                vec3(0.0, 1.595, 0.069),
                vec3(0.024, 0.018, 0.019),
                0.018,
            ),
            egg(
                "Head",
                vec3(0.073, 1.685, -0.003),
                vec3(0.012, 0.026, 0.017),
                0.012,
            ),
            muscle("UpperArm.L", 0.13, 0.0, vec3(0.057, 0.085, 0.058), 0.025),
            limb("UpperArm.L", [0.045, 0.035], 0.015),
            muscle("UpperArm.L", 0.56, 0.004, vec3(0.043, 0.095, 0.05), 0.015),
            limb("Forearm.L", [0.035, 0.023], 0.006),
            muscle("Forearm.L", 0.3, 0.0, vec3(0.038, 0.095, 0.042), 0.015),
            muscle("Hand.L", 0.45, 0.0, vec3(0.018, 0.05, 0.038), 0.015),
            muscle("Hand.L", 0.8, 0.0, vec3(0.013, 0.027, 0.044), 0.012),
            limb("Thigh.L", [0.076, 0.048], 0.03),
            muscle("Thigh.L", 0.42, 0.01, vec3(0.072, 0.19, 0.078), 0.015),
            limb("Shin.L", [0.047, 0.029], 0.008),
            muscle("Shin.L", 0.32, -0.02, vec3(0.051, 0.125, 0.054), 0.02),
            taper(
                "Foot.L",
                vec3(0.119, 0.036, -0.038),
                vec3(0.122, 0.03, 0.04),
                [0.034, 0.031],
                0.025,
            ),
            taper(
                "Foot.L",
                foot.head - Vec3::Y * 0.012,
                foot.tail,
                [0.032, 0.027],
                0.025,
            ),
            egg(
                "Toe.L",
                vec3(0.13, 0.023, 0.128),
                vec3(0.044, 0.022, 0.06),
                0.02,
            ),
        ];
        for finger in FINGERS {
            for (place, bone) in finger.bones().into_iter().enumerate() {
                let radii =
                    [place, place + 1].map(|joint| finger.radius * (1.0 - 0.08 * joint as f32));
                masses.push(limb(
                    &format!("{bone}.L"),
                    radii,
                    if place == 0 { 0.005 } else { 0.001 },
                ));
            }
        }
        Self { masses }
    }

    /// A body made only of the masses of these bones.
    pub fn part(&self, bones: &[&str]) -> Self {
        Self {
            masses: self
                .masses
                .iter()
                .filter(|mass| bones.contains(&mass.bone.as_str()))
                .cloned()
                .collect(),
        }
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        // This is a rounded absolute value, so that the halves meet without a crease.
        let left = point.with_x(point.x.hypot(MIDLINE_ROUNDING));
        self.masses.iter().fold(f32::MAX, |so_far, mass| {
            melted(so_far, mass.shape.distance(left), mass.melt)
        })
    }

    /// The bone of the nearest mass.
    pub fn owner(&self, point: Vec3) -> String {
        let distance = |mass: &&Mass| mass.shape.distance(point.with_x(point.x.abs()));
        let nearest = self
            .masses
            .iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .expect("a mass");
        if point.x < 0.0 {
            nearest.bone.replace(".L", ".R")
        } else {
            nearest.bone.clone()
        }
    }
}

/// The union of two solids, with a fillet of this width.
pub fn melted(a: f32, b: f32, width: f32) -> f32 {
    let overlap = (width - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * width)
}
