//! What a ray meets on the posed mesh.

use glam::Vec3;
use rayon::prelude::*;

use super::Posed;
use crate::scene::{Rig, Topology, VertexId};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance to a triangle, from either side.
    fn meets(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        // A little slack, so that no ray slips between two triangles that share an edge.
        const SLACK: f32 = 1e-4;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let across = self.direction.cross(ac);
        let scale = ab.dot(across).recip();
        let u = from_a.dot(across) * scale;
        if !(-SLACK..=1.0 + SLACK).contains(&u) {
            return None;
        }
        let up = from_a.cross(ab);
        let (v, distance) = (self.direction.dot(up) * scale, ac.dot(up) * scale);
        (v >= -SLACK && u + v <= 1.0 + SLACK && distance > 0.0).then_some(distance)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The corner of the triangle that is nearest to the point.
    pub vertex: VertexId,
    pub point: Vec3,
    pub distance: f32,
}

/// The nearest hit on the parts in `visible`. A triangle counts if `shown` holds for one of its corners.
/// Points and lines have no area, so their vertices are hit within `reach(distance)` of the ray.
pub fn pick(
    rig: &Rig,
    posed: &Posed,
    ray: Ray,
    visible: &[bool],
    shown: impl Fn(VertexId) -> bool + Sync,
    reach: impl Fn(f32) -> f32 + Sync,
) -> Option<Hit> {
    let nearer = |a: &Hit, b: &Hit| a.distance.total_cmp(&b.distance).then(a.vertex.cmp(&b.vertex));
    let parts = (0..rig.parts.len()).filter(|&part| visible[part]);
    let primitives =
        parts.flat_map(|part| rig.surface_of(part).primitives.iter().map(move |primitive| (part, primitive)));
    let hits = primitives.filter_map(|(part, primitive)| {
        let positions = &posed.parts[part];
        let id = |index: u32| VertexId::new(part, index as usize);
        if primitive.topology != Topology::Triangles {
            let near_ray = |&index: &u32| {
                let point = positions[index as usize];
                let distance = (point - ray.origin).dot(ray.direction);
                let close = distance > 0.0 && point.distance(ray.at(distance)) <= reach(distance);
                (close && shown(id(index))).then_some(Hit { vertex: id(index), point, distance })
            };
            return primitive.indices.iter().filter_map(near_ray).min_by(nearer);
        }
        let triangles = primitive.indices.as_chunks::<3>().0.par_iter().with_min_len(16_384);
        let hit = |corners: &[u32; 3]| {
            let distance = ray.meets(corners.map(|index| positions[index as usize]))?;
            let point = ray.at(distance);
            let away = |index: &u32| positions[*index as usize].distance_squared(point);
            let nearest = corners
                .iter()
                .copied()
                .filter(|&index| shown(id(index)))
                .min_by(|a, b| away(a).total_cmp(&away(b)))?;
            Some(Hit { vertex: id(nearest), point, distance })
        };
        triangles.filter_map(hit).min_by(nearer)
    });
    hits.min_by(nearer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pose::{Base, Method, Pose};
    use crate::scene::fixtures::{tube, tube_vertex};

    #[test]
    fn the_nearest_corner_of_the_front_face_is_picked() {
        let scene = tube(2);
        let posed = Posed::new(&scene, &Pose::new(&scene.rig, Base::Rest), Method::Lbs);
        let from = |x| Ray { origin: Vec3::new(x, 0.95, 5.0), direction: Vec3::NEG_Z };
        let picked =
            |ray, visible| pick(&scene.rig, &posed, ray, &[visible], |_| true, |_| 0.0).map(|hit| hit.vertex);
        assert_eq!(picked(from(0.01), true), Some(tube_vertex(4, 4)));
        assert_eq!(picked(from(0.3), true), None);
        assert_eq!(picked(from(0.01), false), None);
    }
}
