//! Sums over poses from which the squared error of any change of weights follows, without posing a
//! vertex.

use glam::{DMat4, DVec3, DVec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::animation::BindPose;
use crate::model::{NodeId, Rig, VertexId};
use crate::ops::weights::PoseSamples;

/// How much generated poses count beside the clips, when bones are chosen and when weights are
/// refitted.
const RANGE_SHARE: f64 = 0.1;
const RANGE_SHARE_IN_REFIT: f64 = 0.003;

/// How each bone carries the bind pose, in many poses.
pub struct BoneMotions {
    pub bind: BindPose,
    /// By node, a matrix for each pose. Only bones have any. Each matrix is scaled by the root of
    /// its pose's share.
    matrices: Vec<Vec<DMat4>>,
    /// The poses of the clips come before the generated ones.
    played_count: usize,
}

impl BoneMotions {
    pub fn new(rig: &Rig) -> Self {
        let bind = BindPose::new(rig);
        let samples = PoseSamples::to_fit(rig).with_generated_share(RANGE_SHARE);
        let poses: Vec<_> = samples.batches().flatten().collect();
        let total: f64 = poses.iter().map(|(_, share)| share).sum();
        let of_node = |node: usize| {
            if !rig.is_bone(NodeId(node as u32)) {
                return Vec::new();
            }
            let bone_from_bind = bind.world_from_node[node].as_dmat4().inverse();
            let carried = poses.iter().map(|(pose, share)| {
                let weight = DMat4::from_diagonal(DVec3::splat((share / total).sqrt()).extend(0.0));
                let matrix = weight * pose.world_from_node[node].as_dmat4() * bone_from_bind;
                if matrix.is_finite() {
                    matrix
                } else {
                    DMat4::ZERO
                }
            });
            carried.collect()
        };
        let matrices = (0..rig.nodes.len()).into_par_iter().map(of_node).collect();
        Self {
            bind,
            matrices,
            played_count: samples.played_count(),
        }
    }

    /// Makes the generated poses count little, so that weights which can reproduce the clips do.
    pub fn favour_clips(&mut self) {
        let factor = (RANGE_SHARE_IN_REFIT / RANGE_SHARE).sqrt();
        for of_bone in &mut self.matrices {
            for generated in of_bone.iter_mut().skip(self.played_count) {
                *generated *= factor;
            }
        }
    }

    /// Where a vertex stands in the bind pose, which is the space that the matrices carry.
    pub fn place(&self, rig: &Rig, vertex: VertexId) -> DVec4 {
        self.bind.place(rig, vertex).as_dvec3().extend(1.0)
    }

    pub fn products(&self) -> Products<'_> {
        Products {
            motions: self,
            known: FxHashMap::default(),
        }
    }
}

/// A cache of the products of two bones' motions.
pub struct Products<'m> {
    motions: &'m BoneMotions,
    known: FxHashMap<(NodeId, NodeId), DMat4>,
}

impl Products<'_> {
    /// The symmetric `P` for which `pᵀ P p` is the mean dot product of a point `p` as each of the
    /// two bones carries it.
    pub fn of(&mut self, one: NodeId, other: NodeId) -> DMat4 {
        let matrices = &self.motions.matrices;
        *self
            .known
            .entry((one.min(other), one.max(other)))
            .or_insert_with(|| {
                let sum: DMat4 = matrices[one.index()]
                    .iter()
                    .zip(&matrices[other.index()])
                    .map(|(a, b)| a.transpose() * *b)
                    .sum();
                (sum + sum.transpose()) * 0.5
            })
    }
}
