//! Reads the weights of a surface at any place on it, in the bind shape.

use glam::Vec3;

use super::{NamedRow, named_row};
use crate::pose::{Closest, Posed, Probe};
use crate::scene::{Bounds, Rig, Scene, VertexId};

/// Nearer than this to a vertex, as a share of the size, a place is that vertex.
const SAME_PLACE: f32 = 2e-5;

pub struct Sampler {
    pub bind: Posed,
    pub size: f32,
    probe: Probe,
}

impl Sampler {
    pub fn new(rig: &Rig, wanted: impl Fn([VertexId; 3]) -> bool) -> Self {
        let bind = Posed::unskinned(rig);
        let probe =
            Probe::of(rig, &bind, |corners| rig.parts[corners[0].part()].skin.is_some() && wanted(corners));
        Self { size: Bounds::of(rig.skinned_vertices().map(|vertex| bind.at(vertex))).size(), bind, probe }
    }

    pub fn closest(&self, point: Vec3) -> Option<Closest> {
        self.probe.closest(&self.bind, point)
    }

    pub fn is_vertex(&self, closest: &Closest, point: Vec3) -> bool {
        self.bind.at(closest.nearest_corner()).distance(point) <= SAME_PLACE * self.size
    }

    /// At `closest`, which was found for `point`. Where separate parts meet in a vertex, `inward` says which is meant.
    pub fn weights(&self, scene: &Scene, closest: &Closest, point: Vec3, inward: Vec3) -> NamedRow {
        if self.is_vertex(closest, point) {
            let on_own_face = self
                .closest(inward)
                .map(|face| Closest::on(&self.bind, face.corners, point))
                .filter(|own| self.is_vertex(own, point));
            return named_row(scene, on_own_face.unwrap_or(*closest).nearest_corner());
        }
        let corners = closest.corners.into_iter().zip(closest.shares.to_array());
        corners
            .flat_map(|(corner, share)| {
                named_row(scene, corner).into_iter().map(move |(bone, weight)| (bone, weight * share))
            })
            .collect()
    }
}

/// Each vertex, moved a little way into one of its own triangles.
pub fn inward_points(rig: &Rig, posed: &Posed) -> Posed {
    let mut inward = posed.clone();
    for part in rig.skinned_parts() {
        for corners in rig.surface_of(part).triangles().map(|corners| corners.map(|corner| corner as usize)) {
            let centre = corners.map(|corner| posed.parts[part][corner]).into_iter().sum::<Vec3>() / 3.0;
            corners
                .into_iter()
                .for_each(|corner| inward.parts[part][corner] = posed.parts[part][corner].lerp(centre, 0.2));
        }
    }
    inward
}
