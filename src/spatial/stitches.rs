//! Seams between meshes that have skins of their own, as optimizers give them. The weld stops
//! there, because joint slots and mesh space differ on the two sides.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::animation::BindPose;
use crate::geometry::{Bounds, close_pairs};
use crate::model::{Point, Rig, SkinId};

/// Points coincide if they are within this share of the character's size. Each side may have been
/// quantized on a grid of its own.
const TOLERANCE: f32 = 2e-4;

/// The pairs of border points under two skins that coincide in the bind pose, and that each have a
/// neighbour for which that holds too.
pub fn stitches(rig: &Rig) -> Vec<[Point; 2]> {
    let weld = rig.weld();
    let borders = weld.borders();
    let skins: Vec<SkinId> = borders.iter().map(|&point| weld.skin(rig, point)).collect();
    if skins.iter().all(|&skin| skin == skins[0]) {
        return Vec::new();
    }
    let bind = BindPose::new(rig);
    let place = |(&point, &skin): (&Point, &SkinId)| {
        bind.world_from_mesh[skin].transform_point3(weld.position(rig, point))
    };
    let places: Vec<Vec3> = borders.iter().zip(&skins).map(place).collect();
    let joints = Bounds::of(
        rig.bones()
            .map(|bone| bind.world_from_node[bone.index()].w_axis.truncate()),
    );
    let tolerance = TOLERANCE * Bounds::of(places.iter().copied()).union(joints).diagonal();
    let pairs = close_pairs(&places, tolerance, |one, other| skins[one] != skins[other]);
    let pairs: Vec<[Point; 2]> = pairs
        .into_iter()
        .map(|pair| pair.map(|at| borders[at]))
        .collect();
    let partners: FxHashMap<Point, Point> = pairs.iter().map(|&pair| pair.into()).collect();
    let shares_an_edge = |&[one, other]: &[Point; 2]| {
        let mut opposite = weld
            .neighbours(one)
            .iter()
            .filter_map(|next| partners.get(next));
        opposite.any(|next| weld.neighbours(other).binary_search(next).is_ok())
    };
    pairs.into_iter().filter(shares_an_edge).collect()
}
