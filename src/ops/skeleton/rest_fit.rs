//! Bakes a new bind pose into the vertices.
//!
//! Linear skinning in two steps is not the same as in one, so no baked mesh plays the clips exactly
//! as the old one did. Each vertex takes the place that misses least, by least squares over the new
//! rest pose and moments of the clips.

use glam::{Mat3, Mat4, Vec3};
use rayon::prelude::*;

use crate::animation::{Pose, PoseSource, clip_times};
use crate::model::{MorphDelta, PartId, Rig, Row, Scene, SkinId, Surface, VertexId, VertexIndex};

/// The clips share this many moments.
const MOMENTS: usize = 48;
/// How much the new rest pose counts, where all the moments together count 1.
const REST_SHARE: f32 = 0.15;

/// The same moment with the old and with the new bind matrices.
struct Sample {
    old: Pose,
    new: Pose,
    share: f32,
}

/// How a vertex is baked: the map from the old mesh to the new one.
#[derive(Clone, Copy)]
struct Fitted {
    linear: Mat3,
    offset: Vec3,
    /// The mean square of the metres by which it misses in the clips.
    missed: f32,
}

pub(super) struct RestFit {
    samples: Vec<Sample>,
}

impl RestFit {
    /// `posed` has the new rest pose and the old bind matrices, and `bound` the new ones of both.
    pub fn new(posed: &Rig, bound: &Rig) -> Self {
        let per_clip = MOMENTS.div_ceil(posed.clips.len().max(1));
        let moments: Vec<PoseSource> = posed
            .clips
            .iter()
            .enumerate()
            .flat_map(|(clip, played)| {
                clip_times(played, per_clip)
                    .into_iter()
                    .map(move |time_secs| PoseSource::Clip { clip, time_secs })
            })
            .collect();
        let moments: Vec<&PoseSource> = moments
            .iter()
            .step_by(moments.len().div_ceil(2 * MOMENTS).max(1))
            .collect();
        let sample = |source: PoseSource, share| Sample {
            old: Pose::new(posed, source),
            new: Pose::new(bound, source),
            share,
        };
        let mut samples = vec![sample(PoseSource::Rest, REST_SHARE)];
        samples.extend(
            moments
                .iter()
                .map(|&&moment| sample(moment, 1.0 / moments.len() as f32)),
        );
        Self { samples }
    }

    /// The baked surface of a skinned part, and the sum over its vertices of the mean square miss.
    pub fn bake(&self, scene: &Scene, part: PartId, skin: SkinId) -> (Surface, f32) {
        let mut surface = scene.rig.surface_of(part).clone();
        let fit = |index: usize| {
            let row = scene.unit_row(VertexId::new(part, VertexIndex::new(index)))?;
            self.fit(skin, &row, surface.positions[index])
        };
        let fits: Vec<Option<Fitted>> = (0..surface.vertex_count())
            .into_par_iter()
            .map(fit)
            .collect();
        let mut missed = 0.0;
        for (index, fitted) in fits.into_iter().enumerate() {
            if let Some(fitted) = fitted {
                fitted.apply(&mut surface, index);
                missed += fitted.missed;
            }
        }
        (surface, missed)
    }

    fn fit(&self, skin: SkinId, row: &Row, position: Vec3) -> Option<Fitted> {
        let blended = |pose: &Pose| {
            row.used()
                .map(|each| pose.palettes[skin][each.joint.index()] * each.weight)
                .sum::<Mat4>()
        };
        let mut normal_matrix = Mat3::ZERO;
        let mut linear = Mat3::ZERO;
        let mut offset = Vec3::ZERO;
        let blends: Vec<[Mat4; 2]> = self
            .samples
            .iter()
            .map(|sample| [blended(&sample.old), blended(&sample.new)])
            .collect();
        for (sample, [old, new]) in self.samples.iter().zip(&blends) {
            let weighted = Mat3::from_mat4(*new).transpose() * sample.share;
            normal_matrix += weighted * Mat3::from_mat4(*new);
            linear += weighted * Mat3::from_mat4(*old);
            offset += weighted * (old.w_axis - new.w_axis).truncate();
        }
        // The determinant would underflow where the mesh is in the tiny units of a quantized file.
        let unit = normal_matrix.x_axis.length().recip();
        let inverse = (normal_matrix * unit).inverse() * unit;
        let linear = inverse * linear;
        let offset = inverse * offset;
        let baked = linear * position + offset;
        let misses = self
            .samples
            .iter()
            .zip(&blends)
            .skip(1)
            .map(|(sample, [old, new])| {
                sample.share
                    * old
                        .transform_point3(position)
                        .distance_squared(new.transform_point3(baked))
            });
        baked.is_finite().then(|| Fitted {
            linear,
            offset,
            missed: misses.sum(),
        })
    }
}

impl Fitted {
    fn apply(&self, surface: &mut Surface, index: usize) {
        surface.positions[index] = self.linear * surface.positions[index] + self.offset;
        // A morph's offset of a direction shrinks with that direction, when it gets unit length
        // again.
        let turned = |direction: Vec3| {
            let turned = self.linear * direction;
            (
                turned.normalize_or(Vec3::Y),
                turned.length().max(f32::EPSILON),
            )
        };
        let mut normal_length = 1.0;
        let mut tangent_length = 1.0;
        if let Some(normal) = surface.normals.get_mut(index) {
            (*normal, normal_length) = turned(*normal);
        }
        if let Some(tangent) = surface.tangents.get_mut(index) {
            let direction;
            (direction, tangent_length) = turned(tangent.truncate());
            *tangent = direction.extend(tangent.w.signum());
        }
        for delta in surface.morphs.of_mut(VertexIndex::new(index)) {
            *delta = MorphDelta {
                position: self.linear * delta.position,
                normal: self.linear * delta.normal / normal_length,
                tangent: self.linear * delta.tangent / tangent_length,
                target: delta.target,
            };
        }
    }
}
