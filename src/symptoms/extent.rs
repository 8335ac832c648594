//! The space that a posed character takes, from a sample of its vertices.

use crate::animation::Pose;
use crate::geometry::Bounds;
use crate::model::Scene;

const MOST_SAMPLED_VERTICES: usize = 8000;

pub(super) fn extent_in(scene: &Scene, pose: &Pose) -> Bounds {
    let sample = scene.rig.shown_sample(MOST_SAMPLED_VERTICES).into_iter();
    let places = sample.map(|vertex| pose.place(scene, vertex));
    Bounds::of(places.filter(|place| place.is_finite()))
}
