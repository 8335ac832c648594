//! Reads the weights of a surface at any place on it, in the bind shape.

use std::sync::OnceLock;

use glam::Vec3;
use smallvec::SmallVec;

use super::fans::Fans;
use super::{NamedRow, named_row};
use crate::animation::Posed;
use crate::geometry::Bounds;
use crate::model::{PartId, Rig, Scene, VertexId};
use crate::spatial::{Closest, PosedTree};

/// Nearer than this to a vertex, as a share of the size, a place is that vertex.
const SAME_PLACE: f32 = 2e-5;

/// Two places whose weights differ by more than this give different results.
const AMBIGUOUS: f32 = 0.05;

/// The cells of the [`Fans`] are this many times as wide as the tolerance, so that rounding seldom
/// puts a vertex in the next.
const CELL_WIDTH: f32 = 8.0;

/// An inward point lies this share of the way from its vertex to the centre of a triangle.
const INWARD_SHARE: f32 = 0.2;

/// Finds the nearest place on the skinned surfaces of a rig, and the weights there.
pub struct Sampler {
    pub bind: Posed,
    /// The size of the box round the skinned vertices.
    pub size: f32,
    tree: PosedTree,
    fans: OnceLock<Fans>,
}

/// Places on the surface that are equally near to a point, but for rounding. The nearest comes
/// first.
type Places = SmallVec<[Closest; 8]>;

impl Sampler {
    pub fn new(rig: &Rig, wanted: impl Fn([VertexId; 3]) -> bool) -> Self {
        let bind = Posed::unskinned(rig);
        let tree = PosedTree::of(rig, &bind, |corners| {
            rig.parts[corners[0].part()].skin.is_some() && wanted(corners)
        });
        let size = Bounds::of(rig.skinned_vertices().map(|vertex| bind.at(vertex))).size();
        Self {
            size,
            bind,
            tree,
            fans: OnceLock::new(),
        }
    }

    pub fn closest(&self, point: Vec3) -> Option<Closest> {
        self.tree.closest(&self.bind, point)
    }

    pub fn is_same_place(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) <= SAME_PLACE * self.size
    }

    fn is_vertex(&self, closest: &Closest, point: Vec3) -> bool {
        self.is_same_place(self.bind.at(closest.nearest_corner()), point)
    }

    /// The weights nearest to `point`. Where separate pieces meet in a vertex, `inward` says which
    /// is meant; where they lie on one another, the `preferred` part does.
    pub fn sample(
        &self,
        scene: &Scene,
        point: Vec3,
        inward: Vec3,
        preferred: Option<PartId>,
    ) -> Option<Sample> {
        let places = self
            .on_own_faces(point, inward, preferred)
            .unwrap_or_else(|| self.search(point, inward, preferred));
        let is_vertex = self.is_vertex(places.first()?, point);
        let closest = places[0];
        let weights = weights_at(scene, &closest, is_vertex);
        let is_apart = |other: &&Closest| {
            !other
                .corners
                .iter()
                .any(|corner| closest.corners.contains(corner))
        };
        let disagrees = |other: &Closest| {
            difference(&weights, &weights_at(scene, other, is_vertex)) > AMBIGUOUS
        };
        let is_ambiguous = places[1..].iter().filter(is_apart).any(disagrees);
        Some(Sample {
            closest,
            weights,
            is_vertex,
            is_ambiguous,
        })
    }

    /// What [`Self::search`] would find, in the common case that the surface has the point's own
    /// triangle.
    fn on_own_faces(&self, point: Vec3, inward: Vec3, preferred: Option<PartId>) -> Option<Places> {
        let cell_metres = CELL_WIDTH * SAME_PLACE * self.size;
        let fans = self
            .fans
            .get_or_init(|| Fans::new(&self.tree, &self.bind, cell_metres));
        let has_point = |corners: &[VertexId; 3]| {
            corners
                .iter()
                .any(|&corner| self.is_same_place(self.bind.at(corner), point))
        };
        let mut faces: Places = fans
            .around(&self.tree, point)
            .filter(has_point)
            .map(|corners| Closest::on(&self.bind, corners, inward))
            .filter(|face| face.distance <= SAME_PLACE * self.size)
            .filter(|face| preferred.is_none_or(|part| face.corners[0].part() == part))
            .collect();
        faces.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let places = self.with_corner_at(point, faces);
        (!places.is_empty()).then_some(places)
    }

    /// Searches the tree for the nearest places. If the point is a vertex, those on the faces that
    /// `inward` lies on are preferred.
    fn search(&self, point: Vec3, inward: Vec3, preferred: Option<PartId>) -> Places {
        let nearest = |point| {
            let mut ties = self
                .tree
                .closest_with_ties(&self.bind, point, SAME_PLACE * self.size);
            let is_preferred = |place: &Closest| Some(place.corners[0].part()) == preferred;
            if ties.iter().any(is_preferred) {
                ties.retain(|place| is_preferred(place));
            }
            ties
        };
        let places = nearest(point);
        if !places
            .first()
            .is_some_and(|closest| self.is_vertex(closest, point))
        {
            return places;
        }
        let own_faces = self.with_corner_at(point, nearest(inward));
        if own_faces.is_empty() {
            places
        } else {
            own_faces
        }
    }

    /// The point's place on each of those faces that have it for a corner.
    fn with_corner_at(&self, point: Vec3, faces: Places) -> Places {
        let places = faces
            .into_iter()
            .map(|face| Closest::on(&self.bind, face.corners, point));
        places
            .filter(|place| self.is_vertex(place, point))
            .collect()
    }
}

/// What a [`Sampler`] found at one point.
pub struct Sample {
    pub closest: Closest,
    pub weights: NamedRow,
    /// The point is a vertex of the surface.
    pub is_vertex: bool,
    /// Another piece lies just as near, with other weights.
    pub is_ambiguous: bool,
}

/// The weights at a place on a triangle, blended from its corners. With `is_vertex` they are
/// exactly those of the nearest corner. A bone may be listed more than once.
pub fn weights_at(scene: &Scene, place: &Closest, is_vertex: bool) -> NamedRow {
    if is_vertex {
        return named_row(scene, place.nearest_corner());
    }
    let corners = place.corners.into_iter().zip(place.shares.to_array());
    corners
        .flat_map(|(corner, share)| {
            named_row(scene, corner)
                .into_iter()
                .map(move |(bone, weight)| (bone, weight * share))
        })
        .collect()
}

/// The most that one bone's weight differs by.
pub fn difference(one: &NamedRow, other: &NamedRow) -> f32 {
    let total = |row: &NamedRow, bone| {
        row.iter()
            .filter(|&&(listed, _)| listed == bone)
            .map(|&(_, weight)| weight)
            .sum::<f32>()
    };
    one.iter()
        .chain(other)
        .map(|&(bone, _)| (total(one, bone) - total(other, bone)).abs())
        .fold(0.0, f32::max)
}

/// Each vertex, moved a little way into one of its own triangles.
pub fn inward_points(rig: &Rig, posed: &Posed) -> Posed {
    let mut inward = posed.clone();
    for part in rig.skinned_parts() {
        let points = &posed.parts[part];
        for corners in rig.surface_of(part).triangles() {
            let corners = corners.map(|corner| corner as usize);
            let centre = corners.iter().map(|&corner| points[corner]).sum::<Vec3>() / 3.0;
            for corner in corners {
                inward.parts[part][corner] = points[corner].lerp(centre, INWARD_SHARE);
            }
        }
    }
    inward
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::open_bytes;

    #[test]
    fn a_vertex_gets_the_same_weights_from_its_own_faces_as_from_a_search() {
        let bytes = include_bytes!("../../../assets/sample-faulty.glb").to_vec();
        let scene = open_bytes("sample.glb", bytes).unwrap().scene;
        let sampler = Sampler::new(&scene.rig, |_| true);
        let inward = inward_points(&scene.rig, &sampler.bind);
        let weights = |places: &Places| weights_at(&scene, &places[0], true);
        for vertex in scene.rig.skinned_vertices() {
            let point = sampler.bind.at(vertex);
            let inward = inward.at(vertex);
            let searched = sampler.search(point, inward, None);
            let own = sampler.on_own_faces(point, inward, None).unwrap();
            assert_eq!(
                difference(&weights(&own), &weights(&searched)),
                0.0,
                "{vertex:?}"
            );
            assert!(
                sampler
                    .on_own_faces(point + 0.001, inward + 0.001, None)
                    .is_none()
            );
        }
    }
}
