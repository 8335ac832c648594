//! Where a bone holds a prop.

use glam::Vec3;

use crate::anatomy::Anatomy;
use crate::animation::Pose;
use crate::geometry::Bounds;
use crate::model::{NodeId, Scene, dominant_bone};

const MOST_SEARCHED_VERTICES: usize = 50_000;

/// The middle of the skin that the bone leads, which for a hand is the palm. For a socket it is the
/// joint itself.
pub fn grip_place(scene: &Scene, rest: &Pose, bone: NodeId) -> Vec3 {
    let mut skin = scene.rig.shown_sample(MOST_SEARCHED_VERTICES);
    skin.retain(|&vertex| {
        scene.rig.skin_of(vertex.part()).is_some() && dominant_bone(scene, vertex) == Some(bone)
    });
    let bounds = Bounds::of(skin.into_iter().map(|vertex| rest.place(scene, vertex)));
    if bounds.is_empty() {
        rest.origin(bone)
    } else {
        bounds.centre()
    }
}

pub fn right_hand(scene: &Scene) -> Option<NodeId> {
    let anatomy = Anatomy::of(scene).filter(|anatomy| !anatomy.is_four_legged)?;
    anatomy.limbs.last().map(|arm| arm.last())
}
