//! Measures clips on a sample of the skin, in metres.

use glam::Vec3;

use crate::animation::{BindPose, Deformer, Method, Pose, PoseSource, character_size};
use crate::geometry::Bounds;
use crate::model::{Rig, Scene, VertexId};

/// This many vertices are enough to tell two poses apart, and few enough to do so for hundreds of
/// clips.
const ROUGH_SAMPLE: usize = 256;
const FINE_SAMPLE: usize = 20_000;

pub struct SampledSkin<'s> {
    pub scene: &'s Scene,
    pub size: f32,
    pub rest: Pose,
    /// The height of the lowest point at rest.
    pub floor: f32,
    rough: Vec<VertexId>,
    fine: Vec<VertexId>,
}

impl<'s> SampledSkin<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        let rig = &*scene.rig;
        let sample = |most: usize| {
            let step = rig.vertex_count() / most + 1;
            rig.part_ids()
                .flat_map(|part| rig.vertices_of(part).step_by(step))
                .collect()
        };
        let mut sampled_skin = Self {
            scene,
            size: character_size(rig, &BindPose::new(rig)),
            rest: Pose::new(rig, PoseSource::Rest),
            floor: 0.0,
            rough: sample(ROUGH_SAMPLE),
            fine: sample(FINE_SAMPLE),
        };
        let at_rest = sampled_skin.rough_points(&sampled_skin.rest);
        sampled_skin.floor = Bounds::of(at_rest).min.y;
        sampled_skin
    }

    pub fn rig(&self) -> &'s Rig {
        &self.scene.rig
    }

    /// `clip` is a place in the rig.
    pub fn pose(&self, clip: usize, time_secs: f32) -> Pose {
        Pose::new(self.rig(), PoseSource::Clip { clip, time_secs })
    }

    /// Skins the sampled vertices. In a file without meshes, the bones stand in. Weights are
    /// rescaled, or their faults would count against the clip.
    fn points(&self, pose: &Pose, sample: &[VertexId]) -> Vec<Vec3> {
        let place = |vertex: &VertexId| {
            Deformer::new(self.scene, pose, vertex.part(), Method::Lbs)
                .rescaled_position(vertex.in_surface())
        };
        match sample {
            [] => self.rig().bones().map(|bone| pose.origin(bone)).collect(),
            _ => sample.iter().map(place).collect(),
        }
    }

    pub fn rough_points(&self, pose: &Pose) -> Vec<Vec3> {
        self.points(pose, &self.rough)
    }

    /// The furthest that a vertex lies in `other`, moved back by `shift`, from where it lies in
    /// `one`.
    pub fn worst_distance(&self, one: &Pose, other: &Pose, shift: Vec3) -> f32 {
        furthest(
            &self.points(one, &self.fine),
            &self.points(other, &self.fine),
            shift,
        )
    }
}

/// The largest distance from a point of `one` to its match in `other`, moved back by `shift`.
pub fn furthest(one: &[Vec3], other: &[Vec3], shift: Vec3) -> f32 {
    one.iter()
        .zip(other)
        .map(|(one, other)| one.distance(*other - shift))
        .fold(0.0, f32::max)
}
