//! Copies of one point that a morph moves apart.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::following::Underlay;
use crate::model::{Rig, VertexId, sorted_set};
use crate::ops::normals::vertex_normals;

/// A gap under this share of the character's size does not show.
const LEAST_GAP: f32 = 5e-4;
/// A copy lags if it makes less than this share of the movement. Where both move, they were shaped
/// apart on purpose.
const LAGGING_SHARE: f32 = 0.1;
/// The skin goes on across a seam, so the cosine between its sides is above this. Closed lips and
/// eyelids face each other, and may part.
const GOES_ON: f32 = 0.3;
/// Fewer points than this are pieces that only touch.
const FEWEST_POINTS: usize = 2;

/// The seams that one morph opens.
pub struct OpenSeam {
    pub control: usize,
    /// The copies that lag, each with the offset in the world of the one that moves furthest.
    pub lagging: BTreeMap<VertexId, Vec3>,
    pub metres: f32,
}

pub fn open_seams(underlay: &Underlay) -> Vec<OpenSeam> {
    let rig = &*underlay.scene.rig;
    let is_shown = rig.default_visibility();
    let key = |vertex: VertexId| {
        (underlay.posed.at(vertex) + Vec3::ZERO)
            .to_array()
            .map(f32::to_bits)
    };
    let shown = || rig.vertices().filter(|vertex| is_shown[vertex.part()]);
    let mut copies: FxHashMap<[u32; 3], Vec<VertexId>> = shown()
        .filter(|&vertex| underlay.moves(vertex).next().is_some())
        .map(|vertex| (key(vertex), Vec::new()))
        .collect();
    for vertex in shown() {
        if let Some(same) = copies.get_mut(&key(vertex)) {
            same.push(vertex);
        }
    }
    let mut normals = FxHashMap::default();
    let mut facing = |vertex: VertexId| {
        normals
            .entry(vertex.part())
            .or_insert_with(|| vertex_normals(rig.surface_of(vertex.part())))[vertex.index()]
        .normalize_or_zero()
    };
    let mut seams = BTreeMap::<usize, OpenSeam>::new();
    for same in copies.values().filter(|same| same.len() > 1) {
        let moves: Vec<BTreeMap<usize, Vec3>> = same
            .iter()
            .map(|&vertex| underlay.moves(vertex).collect())
            .collect();
        for control in sorted_set(moves.iter().flat_map(BTreeMap::keys).copied().collect()) {
            let offset = |at: usize| moves[at].get(&control).copied().unwrap_or_default();
            let leader = (0..same.len())
                .max_by_key(|&at| offset(at).length().to_bits())
                .unwrap_or(0);
            for (at, &vertex) in same.iter().enumerate() {
                let gap = offset(at).distance(offset(leader));
                let lags = gap > LEAST_GAP * underlay.size
                    && offset(at).length() < LAGGING_SHARE * offset(leader).length();
                if lags && facing(vertex).dot(facing(same[leader])) > GOES_ON {
                    let seam = seams.entry(control).or_insert(OpenSeam {
                        control,
                        lagging: BTreeMap::new(),
                        metres: 0.0,
                    });
                    seam.lagging.insert(vertex, offset(leader));
                    seam.metres = seam.metres.max(gap);
                }
            }
        }
    }
    let is_seam = |seam: &OpenSeam| {
        sorted_set(seam.lagging.keys().map(|&vertex| key(vertex)).collect()).len() >= FEWEST_POINTS
    };
    seams.into_values().filter(is_seam).collect()
}

/// Every copy of a point at which a seam opens moves as the one that moves furthest.
pub fn close_seams(underlay: &Underlay, edited: &mut Rig, seams: &[OpenSeam]) {
    let entries = seams.iter().flat_map(|seam| {
        seam.lagging
            .iter()
            .map(|(&vertex, &offset)| (seam.control, vertex, offset))
    });
    underlay.set_offsets(edited, &Vec::from_iter(entries));
}
