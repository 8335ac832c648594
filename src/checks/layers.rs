//! Which pieces of the skin are worn over which, in the bind pose.
//!
//! A point is covered if a ray along its normal soon meets another piece from behind. Two limbs
//! that touch face each other instead. A piece is worn if much of it covers something, which a limb
//! that only reaches into the trunk does not.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{Point, Rig, Scene, VertexId};
use crate::spatial::{Closest, PosedTree, Ray};

/// As a share of the size: the widest gap between two layers.
pub const WIDEST_GAP: f32 = 0.025;
/// The cosine of the greatest angle between them.
const PARALLEL: f32 = 0.7;
/// The share of a piece's area that must lie over other skin.
const WORN: f32 = 0.3;
const MOST_RAYS: usize = 20_000;

pub struct Layers {
    pub size: f32,
    /// Of the drawn, skinned triangles.
    pub probe: PosedTree,
    pub garments: Vec<WornPiece>,
}

pub struct WornPiece {
    pub piece: usize,
    /// All of them or, on a dense mesh, an even sample.
    pub covered: Vec<Covered>,
}

#[derive(Clone, Copy)]
pub struct Covered {
    pub vertex: VertexId,
    /// The place on the garment just over it.
    pub cover: Closest,
    /// Of the skin that it stands for.
    pub area: f32,
}

impl Layers {
    /// `None` where the skin is all one piece.
    pub fn of(scene: &Scene) -> Option<Self> {
        let (rig, weld) = (&*scene.rig, scene.rig.weld());
        (weld.pieces().count > 1).then_some(())?;
        let is_drawn = |part: usize| {
            rig.parts[part].skin.is_some() && rig.nodes[rig.parts[part].node].in_default_scene
        };
        let bind = Posed::new(scene, &Pose::new(rig, PoseSource::Bind), Method::Lbs);
        let probe = PosedTree::of(rig, &bind, |corners| is_drawn(corners[0].part()));
        let size = size_of_one_character(rig, &bind);
        let facets = bind.facets(rig);

        let stride = weld.len() / MOST_RAYS + 1;
        let cover_of = |point: Point| {
            let vertex = Some(weld.vertex(point)).filter(|vertex| is_drawn(vertex.part()))?;
            let ray = Ray {
                origin: bind.at(vertex),
                direction: facets[point.index()].try_normalize()?,
            };
            let is_cover = |place: &Closest| {
                weld.piece(place.corners[0]) != weld.piece(vertex)
                    && place.normal(&bind).dot(ray.direction) > PARALLEL
                    && share_bones(rig, place.corners[0], vertex)
            };
            let cover = probe.first_met(&bind, ray, WIDEST_GAP * size, is_cover)?;
            Some(Covered {
                vertex,
                cover,
                area: area_round(facets[point.index()]) * stride as f32,
            })
        };
        let sample: Vec<Point> = weld.all().step_by(stride).collect();
        let mut by_piece = BTreeMap::<usize, Vec<Covered>>::new();
        for covered in sample
            .into_par_iter()
            .with_min_len(256)
            .filter_map(cover_of)
            .collect::<Vec<_>>()
        {
            by_piece
                .entry(weld.piece(covered.cover.corners[0])?)
                .or_default()
                .push(covered);
        }

        let mut areas = vec![0.0; weld.pieces().count];
        for (&piece, facet) in weld.pieces().of_point.iter().zip(&facets) {
            areas[piece as usize] += area_round(*facet);
        }
        let is_worn = |each: &WornPiece| {
            each.covered.iter().map(|covered| covered.area).sum::<f32>() >= WORN * areas[each.piece]
        };
        let pieces = by_piece
            .into_iter()
            .map(|(piece, covered)| WornPiece { piece, covered });
        Some(Self {
            size,
            probe,
            garments: pieces.filter(is_worn).collect(),
        })
    }
}

/// A facet is the sum of the doubled areas of a point's triangles, each of which has three points.
fn area_round(facet: glam::Vec3) -> f32 {
    facet.length() / 6.0
}

/// The members of a crowd may stand in one another.
fn share_bones(rig: &Rig, one: VertexId, other: VertexId) -> bool {
    let skins = rig.skin_of(one.part()).zip(rig.skin_of(other.part()));
    skins.is_some_and(|(one, other)| one.joints.iter().any(|joint| other.joints.contains(joint)))
}

/// That of the largest skinned mesh and those that share its bones.
fn size_of_one_character(rig: &Rig, bind: &Posed) -> f32 {
    let largest = rig
        .skinned_parts()
        .max_by_key(|&part| bind.parts[part].len())
        .unwrap_or_default();
    let own = rig
        .skinned_parts()
        .filter(|&part| share_bones(rig, VertexId::new(part, 0), VertexId::new(largest, 0)));
    Bounds::of(own.flat_map(|part| &bind.parts[part]).copied()).size()
}
