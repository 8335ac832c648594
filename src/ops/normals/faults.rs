//! Tells normals that an exporter or a script broke from those that an artist edited.
//!
//! An artist's normals may be far from their surface, but they vary smoothly, and no one turn puts
//! them back on it. So distance alone is never a fault.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::by_angle::smooth_by_angle;
use super::smoothing::{Smoothing, vertex_normals};
use crate::model::{Influences, MeshId, Rig, Surface};
use crate::ops::facing::turn_normals;

/// A mesh is judged by about this many triangles.
const SAMPLED_TRIANGLES: usize = 6000;
/// A turn is the cause if the normals miss their surface by this much, and by under this share of
/// that once they are turned back.
const FAR_DEGREES: f32 = 15.0;
const LEFT_SHARE: f32 = 0.45;
/// Any turn fits normals that all point one way, as those of grass do. Their mean must be shorter
/// than this.
const ONE_WAY: f32 = 0.95;
/// A turn about the axes is preferred to the best one of all, unless that is better by this.
const BETTER_DEGREES: f32 = 1.0;
/// A normal points backward if the cosine to its surface is under this. Of those that point away,
/// this share must.
const BACKWARD: f32 = -0.8;
const BACKWARD_SHARE: f32 = 0.8;
/// Fewer backward normals than this, or than this share of the mesh, are the tips of thin spikes.
const FEWEST_BACKWARD: usize = 8;
const LEAST_BACKWARD_SHARE: f32 = 0.005;
/// Normals are noise if they miss both their surface and their neighbours by this much.
const NOISE_DEGREES: f32 = 55.0;
/// The angle at which noise is smoothed again.
const USUAL_CREASE_DEGREES: f32 = 40.0;

#[derive(Clone, Debug, PartialEq)]
pub enum NormalFault {
    /// `back` takes them onto their surface, and turns them by `degrees` on average.
    Turned {
        back: Mat3,
        degrees: f32,
    },
    /// These hold a number of vertices.
    Backward(usize),
    Zero(usize),
    Noise,
}

/// A triangle's own normal, and the stored ones of its corners.
struct Sample {
    face: Vec3,
    corners: [Vec3; 3],
}

impl Sample {
    fn stored(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>().normalize_or_zero()
    }
}

fn degrees_between(one: Vec3, other: Vec3) -> f32 {
    one.dot(other).clamp(-1.0, 1.0).acos().to_degrees()
}

fn mean(samples: &[Sample], of: impl Fn(&Sample) -> f32) -> f32 {
    samples.iter().map(of).sum::<f32>() / samples.len() as f32
}

fn lit_surfaces(rig: &Rig, mesh: MeshId) -> impl Iterator<Item = &Surface> + Clone {
    rig.surfaces_of_mesh(mesh)
        .map(|id| &*rig.surfaces[id])
        .filter(|surface| !surface.normals.is_empty())
}

pub fn normal_fault(rig: &Rig, mesh: MeshId) -> Option<NormalFault> {
    let surfaces = lit_surfaces(rig, mesh);
    let zero = surfaces
        .clone()
        .flat_map(|surface| &surface.normals)
        .filter(|normal| is_zero(**normal))
        .count();
    if zero > 0 {
        return Some(NormalFault::Zero(zero));
    }
    let samples = samples(rig, mesh);
    let missed = mean(&samples, |sample| {
        degrees_between(sample.face, sample.stored())
    });
    if missed > FAR_DEGREES
        && let Some(back) = turn_back(&samples, missed)
    {
        let degrees = mean(&samples, |sample| {
            degrees_between(sample.stored(), back * sample.stored())
        });
        return Some(NormalFault::Turned { back, degrees });
    }
    if missed > NOISE_DEGREES
        && mean(&samples, |sample| {
            degrees_between(sample.corners[0], sample.corners[1])
        }) > NOISE_DEGREES
    {
        return Some(NormalFault::Noise);
    }
    if mean(&samples, |sample| {
        f32::from(sample.face.dot(sample.stored()) < BACKWARD)
    }) < LEAST_BACKWARD_SHARE / 2.0
    {
        return None;
    }
    let cosines: Vec<f32> = surfaces.flat_map(cosines_to_surface).collect();
    let [backward, away] =
        [BACKWARD, 0.0].map(|most| cosines.iter().filter(|&&cosine| cosine < most).count());
    let is_fault = backward >= FEWEST_BACKWARD
        && backward as f32
            > (BACKWARD_SHARE * away as f32).max(LEAST_BACKWARD_SHARE * cosines.len() as f32);
    is_fault.then_some(NormalFault::Backward(backward))
}

fn is_zero(normal: Vec3) -> bool {
    const SHORTEST: f32 = 0.1;
    !normal.is_finite() || normal.length_squared() < SHORTEST * SHORTEST
}

/// It is 1 for a vertex whose faces give no direction.
fn cosines_to_surface(surface: &Surface) -> Vec<f32> {
    const CANCELLED: f32 = 0.05;
    let cosine = |(own, stored): (Vec3, &Vec3)| {
        if own.length() < CANCELLED {
            1.0
        } else {
            own.normalize().dot(stored.normalize_or_zero())
        }
    };
    vertex_normals(surface)
        .into_iter()
        .zip(&surface.normals)
        .map(cosine)
        .collect()
}

fn samples(rig: &Rig, mesh: MeshId) -> Vec<Sample> {
    let surfaces = lit_surfaces(rig, mesh);
    let count: usize = surfaces
        .clone()
        .flat_map(|surface| &surface.primitives)
        .map(|primitive| primitive.triangle_count())
        .sum();
    let mut samples = Vec::new();
    for surface in surfaces {
        for triangle in surface
            .triangles()
            .step_by(count.div_ceil(SAMPLED_TRIANGLES).max(1))
        {
            let [a, b, c] = triangle.map(|corner| surface.positions[corner as usize]);
            if let Some(face) = (b - a)
                .normalize_or_zero()
                .cross((c - a).normalize_or_zero())
                .try_normalize()
            {
                samples.push(Sample {
                    face,
                    corners: triangle
                        .map(|corner| surface.normals[corner as usize].normalize_or_zero()),
                });
            }
        }
    }
    samples
}

/// The one turn or reflection that puts the normals on their surface, if there is one.
fn turn_back(samples: &[Sample], missed: f32) -> Option<Mat3> {
    const POLAR_STEPS: usize = 30;
    if samples.iter().map(Sample::stored).sum::<Vec3>().length() > ONE_WAY * samples.len() as f32 {
        return None;
    }
    let outer = |sample: &Sample| {
        let [x, y, z] = sample.stored().to_array().map(|share| sample.face * share);
        Mat3::from_cols(x, y, z)
    };
    let correlation = samples.iter().map(outer).sum::<Mat3>() / samples.len() as f32;
    let agreement = |turn: &Mat3| {
        (0..3)
            .map(|axis| turn.col(axis).dot(correlation.col(axis)))
            .sum::<f32>()
    };
    let about_axes = axis_turns().max_by(|a, b| agreement(a).total_cmp(&agreement(b)))?;
    // The best turn of all is the orthogonal factor of the correlation.
    let best = (0..POLAR_STEPS).fold(correlation, |matrix, _| {
        (matrix + matrix.inverse().transpose()) * 0.5
    });
    let left_by = |turn: Mat3| {
        mean(samples, |sample| {
            degrees_between(sample.face, turn * sample.stored())
        })
    };
    let back = if left_by(best) + BETTER_DEGREES < left_by(about_axes) {
        best
    } else {
        about_axes
    };
    (left_by(back) < LEFT_SHARE * missed).then_some(back)
}

/// The 48 ways to take each axis onto an axis.
fn axis_turns() -> impl Iterator<Item = Mat3> {
    let ways = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = ways()
        .flat_map(move |x| ways().map(move |y| (x, y)))
        .filter(|(x, y)| x.dot(*y) == 0.0);
    pairs.flat_map(|(x, y)| [1.0, -1.0].map(|sign| Mat3::from_cols(x, y, sign * x.cross(y))))
}

/// Changes only the normals that are at fault, so the hard edges stay.
pub fn mend_normals(
    rig: &mut Rig,
    weights: &mut [Arc<Influences>],
    mesh: MeshId,
    fault: &NormalFault,
) {
    let before = rig.clone();
    let lit = before
        .surfaces_of_mesh(mesh)
        .enumerate()
        .filter(|&(_, id)| !before.surfaces[id].normals.is_empty());
    match fault {
        NormalFault::Noise => smooth_by_angle(rig, weights, mesh, USUAL_CREASE_DEGREES),
        NormalFault::Turned { back, .. } => {
            for (_, id) in lit {
                turn(&mut rig.surfaces[id], *back);
            }
        }
        NormalFault::Backward(_) => {
            for (_, id) in lit {
                let is_backward: Vec<bool> = cosines_to_surface(&before.surfaces[id])
                    .into_iter()
                    .map(|cosine| cosine < 0.0)
                    .collect();
                if is_backward.contains(&true) {
                    turn_normals(&mut rig.surfaces[id], &is_backward);
                }
            }
        }
        NormalFault::Zero(_) => {
            let smoothing = Smoothing::new(&before, mesh);
            for (place, id) in lit {
                for (vertex, _) in before.surfaces[id]
                    .normals
                    .iter()
                    .enumerate()
                    .filter(|(_, normal)| is_zero(**normal))
                {
                    rig.surfaces[id].normals[vertex] =
                        smoothing.normal(place, vertex).unwrap_or(Vec3::Y);
                }
            }
        }
    }
}

/// Tangents were turned with the normals if they stand at right angles to them.
fn turn(surface: &mut Surface, back: Mat3) {
    let slant = |turn: Mat3| {
        let pairs = surface.normals.iter().zip(&surface.tangents);
        pairs
            .map(|(&normal, tangent)| (turn * normal).dot(tangent.truncate()).abs())
            .sum::<f32>()
    };
    let of_tangents = if slant(Mat3::IDENTITY) < slant(back) / 2.0 {
        back
    } else {
        Mat3::IDENTITY
    };
    for normal in &mut surface.normals {
        *normal = (back * *normal).normalize();
    }
    for tangent in surface
        .tangents
        .iter_mut()
        .filter(|_| of_tangents != Mat3::IDENTITY)
    {
        *tangent = (back * tangent.truncate())
            .normalize_or(Vec3::X)
            .extend(tangent.w);
    }
    for delta in &mut surface.morphs.deltas {
        delta.normal = back * delta.normal;
        delta.tangent = of_tangents * delta.tangent;
    }
}
