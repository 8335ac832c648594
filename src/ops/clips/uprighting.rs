//! Finds the turn that stands a clip up which was exported with another axis as its up.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat4, Quat, Vec3};

use crate::anatomy::{Anatomy, origin_in, turned_about};
use crate::symptoms::{Footing, Gait, Steps};

/// A trunk that leans less than this at any moment is not lying down throughout.
const LYING_DEGREES: f32 = 55.0;
/// Once turned, the soles come within this share of the height from the floor.
const FLOOR_TOLERANCE: f32 = 0.08;
/// Someone who lies on purpose has the pelvis at least this share of the height above the floor.
const LYING_PELVIS: f32 = 0.025;

/// A turn of the whole body.
#[derive(Clone, Copy)]
pub struct Uprighting {
    pub turn: Quat,
    /// The exporter turned only the hips' rotation, and left their path alone.
    is_about_hips: bool,
    /// The character then walks or stands on its floor.
    pub is_certain: bool,
}

impl Uprighting {
    pub(super) fn change(&self, anatomy: &Anatomy, pose: &[Mat4]) -> Mat4 {
        turned_about(
            if self.is_about_hips {
                origin_in(pose, anatomy.hips)
            } else {
                Vec3::ZERO
            },
            self.turn,
        )
    }
}

/// The quarter or half turn about a level axis that makes the trunk most upright. `None` unless it
/// lies down throughout the clip.
pub fn turn_to_upright(
    anatomy: &Anatomy,
    footing: &Footing,
    times_secs: &[f32],
    poses: &[Vec<Mat4>],
) -> Option<Uprighting> {
    let bound = anatomy.trunk_in(&anatomy.stance);
    let up_in = |pose: &Vec<Mat4>| {
        let across =
            origin_in(pose, anatomy.limbs[0].upper) - origin_in(pose, anatomy.limbs[1].upper);
        let trunk = anatomy.trunk_in(pose);
        // The back of an animal is level, so its up is square to that.
        if bound.y > bound.with_y(0.0).length() {
            trunk
        } else {
            trunk.cross(across)
        }
        .normalize_or_zero()
    };
    if poses
        .iter()
        .any(|pose| up_in(pose).angle_between(Vec3::Y).to_degrees() < LYING_DEGREES)
    {
        return None;
    }
    let up: Vec3 = poses.iter().map(up_in).sum();
    let turns = [Quat::from_rotation_x, Quat::from_rotation_z]
        .into_iter()
        .flat_map(|about| [FRAC_PI_2, -FRAC_PI_2, PI].map(about));
    let most_upright = (turns.clone().map(|turn| (turn * up).y)).fold(f32::MIN, f32::max);
    let tried = |uprighting: Uprighting| {
        let turned = |pose: &Vec<Mat4>| {
            let change = uprighting.change(anatomy, pose);
            pose.iter().map(|matrix| change * *matrix).collect()
        };
        let turned: Vec<Vec<Mat4>> = poses.iter().map(turned).collect();
        let steps = Steps::new(footing, times_secs, &turned);
        let miss = steps
            .lowest()
            .into_iter()
            .fold(f32::INFINITY, f32::min)
            .abs()
            / footing.height;
        let is_certain = miss < FLOOR_TOLERANCE
            && match Gait::of(anatomy, &steps, &turned) {
                Some(Gait::Steps) => true,
                Some(Gait::Stands) => {
                    anatomy.pelvis_in(&poses[0]).y - footing.floor < LYING_PELVIS * footing.height
                        || uprighting.is_about_hips
                }
                None => false,
            };
        (
            miss,
            Uprighting {
                is_certain,
                ..uprighting
            },
        )
    };
    let turn = turns
        .clone()
        .find(|&turn| (turn * up).y >= most_upright - 1e-3 * up.length())?;
    let both = [false, true].map(|is_about_hips| {
        tried(Uprighting {
            turn,
            is_about_hips,
            is_certain: false,
        })
    });
    both.into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, uprighting)| uprighting)
}
