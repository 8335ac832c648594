//! Reads the weights of a surface at any place on it, in the bind shape.

use glam::Vec3;
use smallvec::SmallVec;

use super::{NamedRow, named_row};
use crate::pose::{Closest, Posed, Probe};
use crate::scene::{Bounds, Rig, Scene, VertexId};

/// Nearer than this to a vertex, as a share of the size, a place is that vertex.
const SAME_PLACE: f32 = 2e-5;

/// Two places whose weights differ by more than this give different results.
const AMBIGUOUS: f32 = 0.05;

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

    pub fn is_same_place(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) <= SAME_PLACE * self.size
    }

    fn is_vertex(&self, closest: &Closest, point: Vec3) -> bool {
        self.is_same_place(self.bind.at(closest.nearest_corner()), point)
    }

    /// The weights nearest to `point`. Where separate pieces meet in a vertex, `inward` says which is meant;
    /// where they lie on one another, the `preferred` part does.
    pub fn sample(
        &self,
        scene: &Scene,
        point: Vec3,
        inward: Vec3,
        preferred: Option<usize>,
    ) -> Option<Sample> {
        let nearest = |point| {
            let mut ties = self.probe.closest_with_ties(&self.bind, point, SAME_PLACE * self.size);
            let is_preferred = |place: &Closest| Some(place.corners[0].part()) == preferred;
            if ties.iter().any(is_preferred) {
                ties.retain(|place| is_preferred(place));
            }
            ties
        };
        let mut places = nearest(point);
        let is_vertex = self.is_vertex(places.first()?, point);
        if is_vertex {
            let faces = nearest(inward).into_iter().map(|face| Closest::on(&self.bind, face.corners, point));
            let own_faces: SmallVec<_> = faces.filter(|face| self.is_vertex(face, point)).collect();
            if !own_faces.is_empty() {
                places = own_faces;
            }
        }
        let closest = places[0];
        let weights = weights_at(scene, &closest, is_vertex);
        let is_apart =
            |other: &&Closest| !other.corners.iter().any(|corner| closest.corners.contains(corner));
        let disagrees =
            |other: &Closest| difference(&weights, &weights_at(scene, other, is_vertex)) > AMBIGUOUS;
        let is_ambiguous = places[1..].iter().filter(is_apart).any(disagrees);
        Some(Sample { closest, weights, is_vertex, is_ambiguous })
    }
}

pub struct Sample {
    pub closest: Closest,
    pub weights: NamedRow,
    /// The point is a vertex of the surface.
    pub is_vertex: bool,
    /// Another piece lies just as near, with other weights.
    pub is_ambiguous: bool,
}

pub fn weights_at(scene: &Scene, place: &Closest, is_vertex: bool) -> NamedRow {
    if is_vertex {
        return named_row(scene, place.nearest_corner());
    }
    let corners = place.corners.into_iter().zip(place.shares.to_array());
    corners
        .flat_map(|(corner, share)| {
            named_row(scene, corner).into_iter().map(move |(bone, weight)| (bone, weight * share))
        })
        .collect()
}

/// The most that one bone's weight differs by.
pub fn difference(one: &NamedRow, other: &NamedRow) -> f32 {
    let total =
        |row: &NamedRow, bone| row.iter().filter(|each| each.0 == bone).map(|each| each.1).sum::<f32>();
    one.iter()
        .chain(other)
        .map(|&(bone, _)| (total(one, bone) - total(other, bone)).abs())
        .fold(0.0, f32::max)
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
