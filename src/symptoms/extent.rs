//! The space that a posed character takes, from a sample of its vertices.

use crate::animation::Pose;
use crate::geometry::Bounds;
use crate::model::{Rig, Scene, VertexId};

const MOST_SAMPLED_VERTICES: usize = 8000;

/// About `most` vertices, spread evenly over the parts that are drawn when the file is opened.
pub(super) fn shown_sample(rig: &Rig, most: usize) -> Vec<VertexId> {
    let is_shown = rig.default_visibility();
    let stride = rig.vertex_count().div_ceil(most).max(1);
    rig.part_ids()
        .filter(|&part| is_shown[part])
        .flat_map(|part| rig.vertices_of(part).step_by(stride))
        .collect()
}

pub(super) fn extent_in(scene: &Scene, pose: &Pose) -> Bounds {
    let sample = shown_sample(&scene.rig, MOST_SAMPLED_VERTICES).into_iter();
    let places = sample.map(|vertex| pose.place(scene, vertex));
    Bounds::of(places.filter(|place| place.is_finite()))
}
