//! What a ray meets on the posed mesh.

use glam::Vec3;

use super::{Closest, PosedTree};
use crate::animation::Posed;
use crate::geometry::Bounds;
use crate::model::{PartId, Rig, Topology, VertexId, VertexIndex};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    /// The direction has a length of 1.
    pub direction: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance to a box; infinite if the ray misses it.
    fn enters(&self, bounds: &Bounds) -> f32 {
        /// The box is widened by this share of its distance, so that rounding loses no flat one.
        const MARGIN: f32 = 1e-5;
        let margin = MARGIN * (bounds.max - self.origin).abs().max_element();
        let [low, high] = [bounds.min - margin, bounds.max + margin]
            .map(|corner| (corner - self.origin) / self.direction);
        let near = low.min(high).max_element().max(0.0);
        let far = low.max(high).min_element();
        if near <= far { near } else { f32::INFINITY }
    }

    /// The distance to a triangle from either side, by the Möller-Trumbore method.
    fn meets(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        /// Triangles are widened a little, so that no ray slips between two triangles that share an
        /// edge.
        const SLACK: f32 = 1e-4;
        let ab = b - a;
        let ac = c - a;
        let from_a = self.origin - a;
        let across = self.direction.cross(ac);
        let scale = ab.dot(across).recip();
        let u = from_a.dot(across) * scale;
        if !(-SLACK..=1.0 + SLACK).contains(&u) {
            return None;
        }
        let up = from_a.cross(ab);
        let v = self.direction.dot(up) * scale;
        let distance = ac.dot(up) * scale;
        (v >= -SLACK && u + v <= 1.0 + SLACK && distance > 0.0).then_some(distance)
    }
}

impl PosedTree {
    /// The first accepted place that a ray meets within `limit`, from either side. Its distance is
    /// along the ray.
    pub fn first_met(
        &self,
        posed: &Posed,
        ray: Ray,
        limit: f32,
        accepts: impl Fn(&Closest) -> bool,
    ) -> Option<Closest> {
        let mut best: Option<Closest> = None;
        let visit = |corners: [VertexId; 3]| {
            let reach = best.map_or(limit, |best| best.distance);
            if let Some(distance) = ray.meets(corners.map(|corner| posed.at(corner)))
                && distance < reach
            {
                let met = Closest {
                    distance,
                    ..Closest::on(posed, corners, ray.at(distance))
                };
                if accepts(&met) {
                    best = Some(met);
                }
            }
            best.map_or(limit, |best| best.distance)
        };
        self.search(limit, |bounds| ray.enters(bounds), visit);
        best
    }
}

/// A section plane. It cuts away what lies on the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub fn keeps(&self, point: Vec3) -> bool {
        self.normal.dot(point) <= self.offset
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The corner of the triangle that is nearest to the point.
    pub vertex: VertexId,
    pub point: Vec3,
    pub distance: f32,
}

/// The nearest hit on the parts in `visible`. A triangle counts if `shown` holds for one of its
/// corners, given the point that is hit. Points and lines have no area, so their vertices are hit
/// within `reach(distance)` of the ray.
pub fn pick(
    rig: &Rig,
    (posed, tree): (&Posed, &PosedTree),
    ray: Ray,
    visible: &[bool],
    shown: impl Fn(VertexId, Vec3) -> bool,
    reach: impl Fn(f32) -> f32,
) -> Option<Hit> {
    let mut best: Option<Hit> = None;
    let visit = |corners: [VertexId; 3]| {
        if visible[corners[0].part()]
            && let Some(hit) = triangle_hit(posed, ray, corners, &shown)
        {
            keep_nearer(&mut best, hit);
        }
        best.map_or(f32::INFINITY, |best| best.distance)
    };
    tree.search(f32::INFINITY, |bounds| ray.enters(bounds), visit);
    for part in rig.part_ids().filter(|&part| visible[part]) {
        for vertex in loose_vertices(rig, part) {
            let point = posed.at(vertex);
            let distance = (point - ray.origin).dot(ray.direction);
            let is_close = distance > 0.0 && point.distance(ray.at(distance)) <= reach(distance);
            if is_close && shown(vertex, point) {
                keep_nearer(
                    &mut best,
                    Hit {
                        vertex,
                        point,
                        distance,
                    },
                );
            }
        }
    }
    best
}

/// Where the ray meets a triangle, with the nearest of its shown corners.
fn triangle_hit(
    posed: &Posed,
    ray: Ray,
    corners: [VertexId; 3],
    shown: impl Fn(VertexId, Vec3) -> bool,
) -> Option<Hit> {
    let distance = ray.meets(corners.map(|corner| posed.at(corner)))?;
    let point = ray.at(distance);
    let vertex = corners
        .into_iter()
        .filter(|&corner| shown(corner, point))
        .min_by_key(|&corner| posed.at(corner).distance(point).to_bits())?;
    Some(Hit {
        vertex,
        point,
        distance,
    })
}

/// The vertices of a part's points and lines.
fn loose_vertices(rig: &Rig, part: PartId) -> impl Iterator<Item = VertexId> {
    rig.surface_of(part)
        .primitives
        .iter()
        .filter(|primitive| primitive.topology != Topology::Triangles)
        .flat_map(|primitive| &primitive.indices[..])
        .map(move |&index| VertexId::new(part, VertexIndex(index)))
}

/// Of two hits at the same distance, the one with the lower vertex is kept.
fn keep_nearer(best: &mut Option<Hit>, hit: Hit) {
    let is_nearer = best.is_none_or(|best| {
        let by_distance = hit.distance.total_cmp(&best.distance);
        by_distance.then(hit.vertex.cmp(&best.vertex)).is_lt()
    });
    if is_nearer {
        *best = Some(hit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{Method, Pose, PoseSource};
    use crate::model::fixtures::{tube, tube_vertex};

    #[test]
    fn the_nearest_corner_of_the_front_face_is_picked() {
        let scene = tube(2);
        let posed = Posed::new(
            &scene,
            &Pose::new(&scene.rig, PoseSource::Rest),
            Method::Lbs,
        );
        let from = |x| Ray {
            origin: Vec3::new(x, 0.95, 5.0),
            direction: Vec3::NEG_Z,
        };
        let picked = |ray, visible| {
            pick(
                &scene.rig,
                (&posed, &PosedTree::of(&scene.rig, &posed, |_| true)),
                ray,
                &[visible],
                |_, _| true,
                |_| 0.0,
            )
            .map(|hit| hit.vertex)
        };
        assert_eq!(picked(from(0.01), true), Some(tube_vertex(4, 4)));
        assert_eq!(picked(from(0.3), true), None);
        assert_eq!(picked(from(0.01), false), None);
    }
}
