//! Fits morph targets that give one joint its dual-quaternion shape under linear skinning.
//!
//! The difference between the two methods, over the clips, is taken as a few fixed shapes, each
//! times a weight that changes with the pose. Shapes and weights are solved in turn by least
//! squares.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::curves::set_curve;
use super::error::MorphError;
use super::list::MorphList;
use crate::animation::{BindPose, Deformer, Method, Pose, PoseSource, character_size};
use crate::model::{Channel, MorphDelta, NodeId, Property, Rig, Scene, VertexId, sorted_set};
use crate::ops::clips::KeyTimes;

const MOST_SHAPES: usize = 3;
const ROUNDS: usize = 6;
/// The shapes are fitted to this many of the keys' poses, and the weights to this many vertices.
const MOST_FITTED_POSES: usize = 160;
const MOST_WEIGHED_VERTICES: usize = 200;
/// A further shape is added while this share of the difference is left, if it takes this share of
/// that away.
const GOOD_ENOUGH: f32 = 0.2;
const LEAST_GAIN: f32 = 0.1;
/// It is kept only if it removes this share of the difference between the keys.
const LEAST_REMOVED: f32 = 0.5;
/// A difference under this share of the character's size is not worth a shape.
const UNSEEN: f32 = 1e-4;
/// Keeps a shape small where the blend has collapsed so far that no offset can act.
const DAMPING: f32 = 2e-3;
/// No offset is longer than this many times the largest gap of its vertex.
const MOST_OFFSET: f32 = 2.0;

pub fn corrective_name(rig: &Rig, joint: NodeId) -> String {
    format!("{} corrective", rig.nodes.label(joint))
}

/// One vertex in one pose.
#[derive(Clone, Copy)]
struct Miss {
    /// How linear blending takes an offset of the mesh into the world.
    blend: Mat3,
    /// From where it puts the vertex to where dual quaternions do.
    gap: Vec3,
}

/// An offset in mesh space for each vertex.
type Offsets = Vec<Vec3>;

/// The scene with the corrective, and the share of the difference that it removes at times which
/// were not used for the fit. `None` if there is no difference to see.
pub(super) fn with_corrective(
    scene: &Scene,
    joint: NodeId,
) -> Result<Option<(Scene, f32)>, MorphError> {
    let rig = &*scene.rig;
    let label = || rig.nodes.label(joint).to_owned();
    let vertices = blended_at(scene, joint);
    let stride = vertices.len().div_ceil(MOST_WEIGHED_VERTICES).max(1);
    let weighed: Vec<VertexId> = vertices.iter().copied().step_by(stride).collect();
    let times: Vec<Vec<f32>> = rig
        .clips
        .iter()
        .map(|clip| KeyTimes::dense(clip).iter().collect())
        .collect();
    let moments: Vec<PoseSource> = times
        .iter()
        .enumerate()
        .flat_map(|(clip, times)| {
            times
                .iter()
                .map(move |&time_secs| PoseSource::Clip { clip, time_secs })
        })
        .collect();
    let at_keys: Vec<Vec<Miss>> = moments
        .par_iter()
        .map(|&moment| misses(scene, moment, &weighed))
        .collect();
    let worst = at_keys
        .iter()
        .flatten()
        .map(|miss| miss.gap.length())
        .fold(0.0, f32::max);
    if worst < UNSEEN * character_size(rig, &BindPose::new(rig)) {
        return Ok(None);
    }

    let mut ranked: Vec<usize> = (0..moments.len()).collect();
    ranked.sort_by_cached_key(|&at| std::cmp::Reverse(squared(&at_keys[at]).to_bits()));
    // The poses that differ most say most, and the far half says next to nothing.
    let telling = &ranked[..ranked
        .len()
        .div_ceil(2)
        .max(MOST_FITTED_POSES.min(ranked.len()))];
    let fitted: Vec<usize> = telling
        .iter()
        .copied()
        .step_by(telling.len().div_ceil(MOST_FITTED_POSES))
        .collect();
    let shapes = fit_shapes(
        fitted
            .par_iter()
            .map(|&at| misses(scene, moments[at], &vertices))
            .collect(),
    );
    let sampled: Vec<Offsets> = shapes
        .iter()
        .map(|shape| shape.iter().copied().step_by(stride).collect())
        .collect();
    let weights: Vec<Vec<f32>> = at_keys
        .into_iter()
        .map(|misses| weights_for(misses, &sampled))
        .collect();

    let removed = removed_between_keys(scene, &moments, &weights, &weighed, &sampled);
    if removed < LEAST_REMOVED {
        return Err(MorphError::PoorFit {
            joint: label(),
            percent: 100.0 * removed.max(0.0),
        });
    }
    let corrected = scene.with_rig(|edited| {
        for (nth, shape) in shapes.iter().enumerate() {
            let name = corrective_name(rig, joint)
                + &if nth == 0 {
                    String::new()
                } else {
                    format!(" {}", nth + 1)
                };
            store(
                edited,
                &name,
                (&vertices, shape),
                &times,
                &Vec::from_iter(weights.iter().map(|each| each[nth])),
            );
        }
    });
    Ok(Some((corrected, removed)))
}

/// The vertices whose two heaviest bones are this joint and one higher up. So no two joints correct
/// the same vertex.
fn blended_at(scene: &Scene, joint: NodeId) -> Vec<VertexId> {
    let rig = &*scene.rig;
    let is_blended = |&vertex: &VertexId| {
        let row = scene.tidy_row(vertex);
        let bones = row
            .used()
            .take(2)
            .filter_map(|each| rig.skin_of(vertex.part())?.node(each.joint));
        row.slots().len() > 1
            && bones.max_by_key(|&bone| (rig.nodes.depth(bone), bone)) == Some(joint)
    };
    // A mesh under several nodes has one shape, which is fitted where it is first shown.
    let first_holders: Vec<_> = rig
        .skinned_parts()
        .filter(|&part| {
            rig.holders_of(rig.surface_of(part).mesh).next() == Some(rig.parts[part].node)
        })
        .collect();
    first_holders
        .into_iter()
        .flat_map(|part| rig.vertices_of(part))
        .filter(is_blended)
        .collect()
}

fn misses(scene: &Scene, moment: PoseSource, vertices: &[VertexId]) -> Vec<Miss> {
    let pose = Pose::new(&scene.rig, moment);
    let miss = |&vertex: &VertexId| {
        let row = scene.unit_row(vertex).unwrap_or_default();
        let [linear, dual] = [Method::Lbs, Method::Dqs]
            .map(|method| Deformer::new(scene, &pose, vertex.part(), method).blend(row.used()));
        let position = scene.rig.position(vertex);
        let gap = dual.transform_point3(position) - linear.transform_point3(position);
        if gap.is_finite() {
            Miss {
                blend: Mat3::from_mat4(linear),
                gap,
            }
        } else {
            Miss {
                blend: Mat3::ZERO,
                gap: Vec3::ZERO,
            }
        }
    };
    vertices.iter().map(miss).collect()
}

fn squared(misses: &[Miss]) -> f32 {
    misses.iter().map(|miss| miss.gap.length_squared()).sum()
}

/// The weight at which a shape closes most of the gaps. It is never negative, since some engines
/// clamp it.
fn weight_for(misses: &[Miss], shape: &Offsets) -> f32 {
    let moves = || {
        misses
            .iter()
            .zip(shape)
            .map(|(miss, &offset)| (miss.blend * offset, miss.gap))
    };
    let along: f32 = moves().map(|(moved, gap)| moved.dot(gap)).sum();
    (along
        / moves()
            .map(|(moved, _)| moved.length_squared())
            .sum::<f32>()
            .max(f32::MIN_POSITIVE))
    .max(0.0)
}

fn take_off(misses: &mut [Miss], shape: &Offsets, weight: f32) {
    for (miss, &offset) in misses.iter_mut().zip(shape) {
        miss.gap -= miss.blend * offset * weight;
    }
}

fn weights_for(mut misses: Vec<Miss>, shapes: &[Offsets]) -> Vec<f32> {
    let weigh = |shape: &Offsets| {
        let weight = weight_for(&misses, shape).min(1.0);
        take_off(&mut misses, shape, weight);
        weight
    };
    shapes.iter().map(weigh).collect()
}

/// The shape that closes most of the gaps at these weights.
fn shape_for(poses: &[Vec<Miss>], weights: &[f32]) -> Offsets {
    let offset = |vertex: usize| {
        let mut matrix = Mat3::ZERO;
        let mut pull = Vec3::ZERO;
        let mut longest = 0.0_f32;
        for (misses, &weight) in poses.iter().zip(weights) {
            let Miss { blend, gap } = misses[vertex];
            matrix += blend.transpose() * blend * weight * weight;
            pull += blend.transpose() * gap * weight;
            let stretch = blend
                .x_axis
                .length()
                .max(blend.y_axis.length())
                .max(blend.z_axis.length());
            longest = longest.max(gap.length() / stretch);
        }
        let scale = matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        let offset = (matrix / scale + Mat3::IDENTITY * DAMPING).inverse() * (pull / scale);
        if offset.is_finite() {
            offset.clamp_length_max(MOST_OFFSET * longest)
        } else {
            Vec3::ZERO
        }
    };
    (0..poses[0].len()).into_par_iter().map(offset).collect()
}

/// Each shape is fitted to what those before it leave, and is at weight 1 in the pose that needs
/// most of it.
fn fit_shapes(mut poses: Vec<Vec<Miss>>) -> Vec<Offsets> {
    let left = |poses: &[Vec<Miss>]| {
        poses
            .iter()
            .map(|misses| squared(misses))
            .sum::<f32>()
            .sqrt()
    };
    let whole = left(&poses);
    let mut shapes = Vec::new();
    while shapes.len() < MOST_SHAPES && left(&poses) > GOOD_ENOUGH * whole {
        let before = left(&poses);
        let mut weights: Vec<f32> = poses.iter().map(|misses| squared(misses)).collect();
        let mut shape = Vec::new();
        for _ in 0..ROUNDS {
            let most = weights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            shape = shape_for(
                &poses,
                &Vec::from_iter(weights.iter().map(|weight| weight / most)),
            );
            weights = poses
                .iter()
                .map(|misses| weight_for(misses, &shape).min(1.0))
                .collect();
        }
        for (misses, &weight) in poses.iter_mut().zip(&weights) {
            take_off(misses, &shape, weight);
        }
        if left(&poses) > (1.0 - LEAST_GAIN) * before && !shapes.is_empty() {
            break;
        }
        shapes.push(shape);
    }
    shapes
}

/// Halfway between each two keys, with the weights that a player would have there.
fn removed_between_keys(
    scene: &Scene,
    moments: &[PoseSource],
    weights: &[Vec<f32>],
    vertices: &[VertexId],
    shapes: &[Offsets],
) -> f32 {
    let between = |at: usize| {
        let [
            PoseSource::Clip {
                clip,
                time_secs: from,
            },
            PoseSource::Clip {
                clip: next,
                time_secs: to,
            },
        ] = [moments[at], moments[(at + 1) % moments.len()]]
        else {
            return [0.0; 2];
        };
        // The last key of a clip stands for itself, since a clip of one pose has no other moment.
        let other = if next == clip && to > from {
            at + 1
        } else {
            at
        };
        let time_secs = if other == at { from } else { from.midpoint(to) };
        let mut misses = misses(scene, PoseSource::Clip { clip, time_secs }, vertices);
        let before = squared(&misses);
        for (nth, shape) in shapes.iter().enumerate() {
            take_off(
                &mut misses,
                shape,
                weights[at][nth].midpoint(weights[other][nth]),
            );
        }
        [before, squared(&misses)]
    };
    let sums: Vec<[f32; 2]> = (0..moments.len()).into_par_iter().map(between).collect();
    let [before, after] = [0, 1].map(|which| sums.iter().map(|each| each[which]).sum::<f32>());
    1.0 - (after / before).sqrt()
}

/// `weights` has one for each of the `times`, which are by clip.
fn store(
    rig: &mut Rig,
    name: &str,
    (vertices, offsets): (&[VertexId], &Offsets),
    times: &[Vec<f32>],
    weights: &[f32],
) {
    for node in sorted_set(
        vertices
            .iter()
            .map(|vertex| rig.parts[vertex.part()].node)
            .collect(),
    ) {
        let Some(mesh) = rig.nodes[node].mesh else {
            continue;
        };
        let mut list = MorphList::of(rig, mesh);
        let target = list.add(name.to_owned());
        for (vertex, &position) in vertices
            .iter()
            .zip(offsets)
            .filter(|(vertex, _)| rig.parts[vertex.part()].node == node)
        {
            let place = list
                .surfaces
                .partition_point(|&surface| surface < rig.parts[vertex.part()].surface);
            list.targets[target].shapes[place].insert(
                vertex.in_surface(),
                MorphDelta {
                    position,
                    ..MorphDelta::default()
                },
            );
        }
        list.store(rig);
        let mut left = weights;
        for (clip, times) in times.iter().enumerate() {
            let own;
            (own, left) = left.split_at(times.len());
            set_curve(
                rig,
                clip,
                node,
                target,
                &Channel {
                    width: 1,
                    ..Channel::new(node, Property::MorphWeights, &times[..], own)
                },
            );
        }
    }
}
