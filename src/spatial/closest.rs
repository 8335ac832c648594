//! The place on one triangle that is closest to a point.

use glam::Vec3;

use crate::animation::Posed;
use crate::model::VertexId;

/// A place on a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Closest {
    pub corners: [VertexId; 3],
    /// The barycentric coordinates: the share of each corner. They total 1.
    pub shares: Vec3,
    pub distance: f32,
}

impl Closest {
    /// The place on this triangle that is closest to the point.
    pub fn on(posed: &Posed, corners: [VertexId; 3], point: Vec3) -> Self {
        let (shares, distance) = closest_shares(corners.map(|corner| posed.at(corner) - point));
        Self {
            corners,
            shares,
            distance,
        }
    }

    pub fn point(&self, posed: &Posed) -> Vec3 {
        self.corners
            .into_iter()
            .zip(self.shares.to_array())
            .map(|(corner, share)| posed.at(corner) * share)
            .sum()
    }

    /// The unit normal of the triangle, or zero if that has no area.
    pub fn normal(&self, posed: &Posed) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| posed.at(corner));
        (b - a).cross(c - a).normalize_or_zero()
    }

    pub fn nearest_corner(&self) -> VertexId {
        self.corners[self.shares.max_position()]
    }
}

/// The barycentric coordinates of a triangle's closest place to the origin, and its distance.
#[inline]
pub fn closest_shares([a, b, c]: [Vec3; 3]) -> (Vec3, f32) {
    let normal = (b - a).cross(c - a);
    let inside = Vec3::new(
        b.cross(c).dot(normal),
        c.cross(a).dot(normal),
        a.cross(b).dot(normal),
    );
    let along = |from: Vec3, to: Vec3| {
        (from.dot(from - to) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    };
    let [ab, bc, ca] = [along(a, b), along(b, c), along(c, a)];
    // The closest place is on one of the three edges, or on the face.
    let candidates = [
        Vec3::new(1.0 - ab, ab, 0.0),
        Vec3::new(0.0, 1.0 - bc, bc),
        Vec3::new(ca, 0.0, 1.0 - ca),
        inside.max(Vec3::ZERO) / inside.max(Vec3::ZERO).element_sum(),
    ];
    let measured = candidates.map(|shares| {
        (
            shares,
            (a * shares.x + b * shares.y + c * shares.z).length().abs(),
        )
    });
    measured
        .into_iter()
        .min_by_key(|(_, distance)| distance.to_bits())
        .unwrap_or(measured[0])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{PartId, VertexIndex};

    #[test]
    fn the_closest_place_is_on_the_face_an_edge_or_a_corner() {
        let posed = Posed {
            parts: vec![vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0]],
        };
        let shares = |point: [f32; 3]| {
            Closest::on(
                &posed,
                [0, 1, 2].map(|corner| VertexId::new(PartId(0), VertexIndex(corner))),
                point.into(),
            )
            .shares
            .to_array()
        };
        assert_eq!(
            [[1.0, 2.0, 5.0], [1.0, -3.0, 0.0], [9.0, -1.0, 0.0]].map(shares),
            [[0.25, 0.25, 0.5], [0.75, 0.25, 0.0], [0.0, 1.0, 0.0]]
        );
    }
}
