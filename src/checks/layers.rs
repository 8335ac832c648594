//! Finds which pieces of the skin are worn over which, in the bind pose.
//!
//! A point is covered if a ray along its normal soon meets another piece from behind. Two limbs
//! that touch face each other instead. A piece is worn if much of it covers something, which a limb
//! that only reaches into the trunk does not.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{PartId, Point, Rig, Scene, VertexId};
use crate::spatial::{Closest, PosedTree, Ray};

/// Two layers lie at most this share of the size apart.
pub const WIDEST_GAP: f32 = 0.025;
/// The normals of two layers have at least this cosine between them.
const LEAST_NORMAL_COSINE: f32 = 0.7;
/// A piece is worn if this share of its area lies over other skin.
const LEAST_WORN_SHARE: f32 = 0.3;
const MOST_RAYS: usize = 20_000;
const LEAST_RAYS_PER_TASK: usize = 256;

pub struct Layers {
    pub size: f32,
    /// The tree holds the skinned triangles that are drawn.
    pub tree: PosedTree,
    pub garments: Vec<WornPiece>,
}

pub struct WornPiece {
    pub piece: usize,
    /// The points that it covers. On a dense mesh, they are an even sample.
    pub covered: Vec<Covered>,
}

/// A point of the skin that lies under a garment.
#[derive(Clone, Copy)]
pub struct Covered {
    pub vertex: VertexId,
    /// The place on the garment just over it.
    pub cover: Closest,
    /// The area of the skin that it stands for.
    pub area: f32,
}

impl Layers {
    /// Finds the garments, or returns `None` where the skin is all one piece.
    pub fn of(scene: &Scene) -> Option<Self> {
        let rig = &*scene.rig;
        let weld = rig.weld();
        if weld.pieces().count <= 1 {
            return None;
        }
        let bind = Posed::new(scene, &Pose::new(rig, PoseSource::Bind), Method::Lbs);
        let tree = PosedTree::of(rig, &bind, |corners| is_drawn_skin(rig, corners[0].part()));
        let size = size_of_one_character(rig, &bind);
        let facets = bind.facets(rig);

        let mut by_piece = BTreeMap::<usize, Vec<Covered>>::new();
        for covered in covered_points(rig, &bind, &tree, &facets, WIDEST_GAP * size) {
            let piece = weld.piece(covered.cover.corners[0])?;
            by_piece.entry(piece).or_default().push(covered);
        }
        let mut areas = vec![0.0; weld.pieces().count];
        for (&piece, facet) in weld.pieces().of_point.iter().zip(&facets) {
            areas[piece as usize] += area_round(*facet);
        }
        let is_worn = |worn: &WornPiece| {
            let covered_area: f32 = worn.covered.iter().map(|covered| covered.area).sum();
            covered_area >= LEAST_WORN_SHARE * areas[worn.piece]
        };
        let garments = by_piece
            .into_iter()
            .map(|(piece, covered)| WornPiece { piece, covered })
            .filter(is_worn)
            .collect();
        Some(Self {
            size,
            tree,
            garments,
        })
    }
}

fn is_drawn_skin(rig: &Rig, part: PartId) -> bool {
    let part = &rig.parts[part];
    part.skin.is_some() && rig.nodes[part.node].in_default_scene
}

/// Casts a ray from each of an even sample of the points, and keeps those that have a cover.
fn covered_points(
    rig: &Rig,
    bind: &Posed,
    tree: &PosedTree,
    facets: &[Vec3],
    widest_gap: f32,
) -> Vec<Covered> {
    let weld = rig.weld();
    let stride = weld.len() / MOST_RAYS + 1;
    let cover_of = |point: Point| {
        let vertex = weld.vertex(point);
        if !is_drawn_skin(rig, vertex.part()) {
            return None;
        }
        let facet = facets[point.index()];
        let ray = Ray {
            origin: bind.at(vertex),
            direction: facet.try_normalize()?,
        };
        let is_cover = |place: &Closest| {
            weld.piece(place.corners[0]) != weld.piece(vertex)
                && place.normal(bind).dot(ray.direction) > LEAST_NORMAL_COSINE
                && share_bones(rig, place.corners[0].part(), vertex.part())
        };
        Some(Covered {
            vertex,
            cover: tree.first_met(bind, ray, widest_gap, is_cover)?,
            area: area_round(facet) * stride as f32,
        })
    };
    let sample: Vec<Point> = weld.all().step_by(stride).collect();
    sample
        .into_par_iter()
        .with_min_len(LEAST_RAYS_PER_TASK)
        .filter_map(cover_of)
        .collect()
}

/// A facet is the sum of the doubled areas of a point's triangles, each of which has three points.
fn area_round(facet: Vec3) -> f32 {
    facet.length() / 6.0
}

/// Whether two parts are of one character. The members of a crowd may stand in one another.
fn share_bones(rig: &Rig, one: PartId, other: PartId) -> bool {
    let skins = rig.skin_of(one).zip(rig.skin_of(other));
    skins.is_some_and(|(one, other)| one.joints.iter().any(|joint| other.joints.contains(joint)))
}

/// The size of the largest skinned mesh together with those that share its bones.
fn size_of_one_character(rig: &Rig, bind: &Posed) -> f32 {
    let largest = rig
        .skinned_parts()
        .max_by_key(|&part| bind.parts[part].len())
        .unwrap_or_default();
    let own = rig
        .skinned_parts()
        .filter(|&part| share_bones(rig, part, largest));
    Bounds::of(own.flat_map(|part| &bind.parts[part]).copied()).size()
}
