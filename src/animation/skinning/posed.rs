//! The skinned positions of a whole character, and the distances between two sets of them.

use glam::Vec3;
use rayon::prelude::*;

use super::deform::{Deformer, Method};
use crate::animation::{BindPose, Pose, apply};
use crate::geometry::Bounds;
use crate::model::{Part, PartId, Revision, Rig, Scene, VertexId, VertexIndex};

/// The world position of every vertex of every part.
#[derive(Clone)]
pub struct Posed {
    pub parts: Vec<Vec<Vec3>>,
}

impl Posed {
    pub fn new(scene: &Scene, pose: &Pose, method: Method) -> Self {
        let parts = (0..scene.rig.parts.len())
            .into_par_iter()
            .map(|part| Deformer::new(scene, pose, PartId::new(part), method).positions());
        Self {
            parts: parts.collect(),
        }
    }

    /// The meshes where the bind matrices put them, whatever their weights.
    pub fn unskinned(rig: &Rig) -> Self {
        let bind = BindPose::new(rig);
        let place = |part: &Part| {
            let world_from_mesh = bind.world_from_part(part);
            rig.surfaces[part.surface]
                .positions
                .iter()
                .map(|&position| apply(&world_from_mesh, position))
                .collect()
        };
        Self {
            parts: rig.parts.iter().map(place).collect(),
        }
    }

    /// Skins again just the blocks whose weights differ from `before`. Returns the part and the
    /// number of each such block.
    pub fn follow(
        &mut self,
        before: &Scene,
        scene: &Scene,
        pose: &Pose,
        method: Method,
    ) -> Vec<(PartId, usize)> {
        let mut changed = Vec::new();
        for part in scene.rig.skinned_parts() {
            let influences = scene.influences(part);
            let deformer = Deformer::new(scene, pose, part, method);
            for block in influences.blocks_unlike(before.influences(part)) {
                deformer.skin_block(
                    block,
                    &mut self.parts[part][influences.rows_of_block(block)],
                );
                changed.push((part, block));
            }
        }
        changed
    }

    #[inline]
    pub fn at(&self, vertex: VertexId) -> Vec3 {
        self.parts[vertex.part()][vertex.index()]
    }

    /// For each welded point, its normal times a measure of the area round it. Hard edges and
    /// missing normals make no difference.
    pub fn facets(&self, rig: &Rig) -> Vec<Vec3> {
        let weld = rig.weld();
        let mut sums = vec![Vec3::ZERO; weld.len()];
        for part in rig.skinned_parts() {
            for corners in rig.surface_of(part).triangles() {
                let corners = corners.map(|corner| VertexId::new(part, VertexIndex(corner)));
                let [a, b, c] = corners.map(|corner| self.at(corner));
                for point in corners.into_iter().filter_map(|corner| weld.point(corner)) {
                    sums[point.index()] += (b - a).cross(c - a);
                }
            }
        }
        sums
    }

    /// The positions of the vertices of the visible parts.
    pub fn points<'a>(&'a self, visible: &'a [bool]) -> impl Iterator<Item = Vec3> + 'a {
        self.parts
            .iter()
            .zip(visible)
            .filter(|&(_, &visible)| visible)
            .flat_map(|(points, _)| points.iter().copied())
    }

    pub fn bounds(&self, visible: &[bool]) -> Bounds {
        Bounds::of(self.points(visible))
    }
}

/// For each part and vertex, the metres between two results.
pub struct Distances {
    pub revision: Revision,
    pub parts: Vec<Vec<f32>>,
}

impl Distances {
    pub fn furthest(&self) -> f32 {
        self.parts.iter().flatten().copied().fold(0.0, f32::max)
    }

    pub fn between(one: &Posed, other: &Posed) -> Self {
        let part = |(one, other): (&Vec<Vec3>, &Vec<Vec3>)| {
            // A vertex that is not drawn has no distance, and a GPU cannot be trusted with NaN.
            one.iter()
                .zip(other)
                .map(|(one, other)| one.distance(*other).max(0.0))
                .collect()
        };
        Self {
            revision: Revision::next(),
            parts: one.parts.iter().zip(&other.parts).map(part).collect(),
        }
    }
}
