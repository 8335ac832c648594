//! A sample of the skin's edges, and how a pose changes their lengths.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::{BindPose, Pose};
use crate::geometry::{Bounds, median};
use crate::model::{Point, Scene, SkinId, VertexId};

/// This many edges are spread evenly over the skin, to stand for all of it.
const EVEN_EDGES: usize = 2000;
/// This many more are those whose ends have the most different weights, since only those can tear.
const RISKY_EDGES: usize = 3000;
/// On a larger mesh the risky edges are looked for at an even sample of this many points.
const MOST_SEARCHED_POINTS: usize = 100_000;
/// An edge tears only if it grows to this many times its length. On a coarse mesh, any bend makes
/// the long edges grow by much of the size.
const TEARING_STRAIN: f32 = 3.0;
/// An edge that shrinks below this share of its length is hidden on purpose, by a bone that is
/// scaled to nothing.
const HIDDEN_RATIO: f32 = 0.02;

/// Fewer strained edges than this are the inside of one bend on a coarse mesh.
const FEWEST_CRUMPLED_EDGES: usize = 6;

/// An edge is overstretched if its length is multiplied or divided by more than this.
pub(super) const MOST_STRAIN: f32 = 2.0;

/// `strain` is an edge's length over its length as it was modelled.
pub fn is_overstretched(strain: f32) -> bool {
    strain > MOST_STRAIN || strain < MOST_STRAIN.recip()
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [VertexId; 2],
    skin: SkinId,
    /// The connected piece of the surface that it lies on.
    piece: u32,
    /// Its length as it was modelled. It is above zero.
    length: f32,
}

pub(super) struct Edges {
    /// The even ones, sorted by piece, and then the risky ones.
    all: Vec<Edge>,
    even_count: usize,
    skin_count: usize,
}

/// What one pose does to the edges.
pub(super) struct Reading {
    /// The diagonal of the box round the skin.
    pub extent: f32,
    /// How much `worst_edge` grows, in metres.
    pub growth: f32,
    /// The same if that edge tears, and else zero.
    pub tear: f32,
    /// The edge that grows most among those that tear or, if none does, among all.
    pub worst_edge: [VertexId; 2],
    /// How much the character is scaled as a whole, from how it was modelled.
    pub scale: f32,
    /// The diagonal of the box round each connected piece that has an even edge.
    pub piece_extents: Vec<f32>,
    /// The share of the even edges' length that doubles or halves.
    pub strained_share: f32,
}

impl Edges {
    /// `None` if no skinned edge is drawn.
    pub fn new(scene: &Scene) -> Option<Self> {
        let rig = &scene.rig;
        let weld = rig.weld();
        let bind = BindPose::new(rig);
        let is_shown = rig.default_visibility();
        let edge = |point: Point, other: Point| {
            let ends = [weld.vertex(point), weld.vertex(other)];
            let length = bind.place(rig, ends[0]).distance(bind.place(rig, ends[1]));
            let counts = length.is_normal() && is_shown[ends[0].part()];
            counts.then(|| Edge {
                ends,
                skin: weld.skin(rig, point),
                piece: weld.pieces().of_point[point.index()],
                length,
            })
        };
        let mut all = Vec::new();
        for (turn, point) in weld
            .all()
            .step_by(weld.len().div_ceil(EVEN_EDGES).max(1))
            .enumerate()
        {
            let others = weld.neighbours(point);
            if !others.is_empty() {
                all.extend(edge(point, others[turn % others.len()]));
            }
        }
        all.sort_by_key(|edge| edge.piece);
        let even_count = all.len();
        all.extend(
            risky_pairs(scene)
                .into_iter()
                .filter_map(|(point, other)| edge(point, other)),
        );
        (!all.is_empty()).then_some(Self {
            all,
            even_count,
            skin_count: rig.skins.len(),
        })
    }

    pub fn read(&self, scene: &Scene, pose: &Pose) -> Reading {
        let ends: Vec<VertexId> = self.all.iter().flat_map(|edge| edge.ends).collect();
        let places = pose.places(scene, &ends);
        let (places, _) = places.as_chunks::<2>();
        let ratios: Vec<f32> = self
            .all
            .iter()
            .zip(places)
            .map(|(edge, [from, to])| from.distance(*to) / edge.length)
            .collect();
        let scales = self.skin_scales(&ratios);
        let mut reading = Reading {
            extent: extent(places),
            growth: 0.0,
            worst_edge: self.all[0].ends,
            scale: median(ratios[..self.even_count].to_vec()).unwrap_or(0.0),
            piece_extents: self.pieces().map(|piece| extent(&places[piece])).collect(),
            tear: 0.0,
            strained_share: self.strained_share(&ratios),
        };
        for (edge, ratio) in self.all.iter().zip(ratios) {
            let scale = scales[edge.skin];
            let strain = ratio / scale;
            // An engine may not draw a vertex at all, and a whole skin may be scaled to nothing.
            if !strain.is_finite() {
                continue;
            }
            let growth = edge.length * (ratio - scale);
            let tear = if strain > TEARING_STRAIN { growth } else { 0.0 };
            if tear > reading.tear || (tear == reading.tear && growth > reading.growth) {
                reading.tear = tear;
                reading.growth = growth;
                reading.worst_edge = edge.ends;
            }
        }
        reading
    }

    /// Where the even edges of each connected piece lie in the list.
    fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        let pieces = self.all[..self.even_count].chunk_by(|a, b| a.piece == b.piece);
        pieces.map(move |piece| {
            end += piece.len();
            end - piece.len()..end
        })
    }

    /// Each piece is held against its own scale, since a clip may grow or shrink a whole piece.
    fn strained_share(&self, ratios: &[f32]) -> f32 {
        let mut strained = 0.0;
        let mut strained_count = 0;
        let mut total = 0.0;
        for piece in self.pieces() {
            let own_ratios = &ratios[piece.clone()];
            let scale = median(own_ratios.to_vec()).unwrap_or(0.0);
            for (edge, ratio) in self.all[piece].iter().zip(own_ratios) {
                let strain = ratio / scale;
                total += edge.length;
                if strain.is_finite() && strain > HIDDEN_RATIO && is_overstretched(strain) {
                    strained += edge.length;
                    strained_count += 1;
                }
            }
        }
        if strained_count >= FEWEST_CRUMPLED_EDGES {
            strained / total
        } else {
            0.0
        }
    }

    /// For each skin, the median ratio of its edges. A skin too small to have
    /// an even edge goes by its risky ones.
    fn skin_scales(&self, ratios: &[f32]) -> Vec<f32> {
        let mut by_skin = vec![Vec::new(); self.skin_count];
        let mut has_even = vec![false; self.skin_count];
        for (at, (edge, &ratio)) in self.all.iter().zip(ratios).enumerate() {
            let is_even = at < self.even_count;
            has_even[edge.skin] |= is_even;
            if ratio.is_normal() && (is_even || !has_even[edge.skin]) {
                by_skin[edge.skin].push(ratio);
            }
        }
        by_skin
            .into_iter()
            .map(|ratios| median(ratios).unwrap_or(0.0))
            .collect()
    }
}

fn extent(edges: &[[Vec3; 2]]) -> f32 {
    let drawn = edges
        .iter()
        .flatten()
        .copied()
        .filter(|end| end.is_finite());
    Bounds::of(drawn).diagonal()
}

/// Each point with the neighbour whose weights differ most from its own, for the points where that
/// difference is greatest.
fn risky_pairs(scene: &Scene) -> Vec<(Point, Point)> {
    let weld = scene.rig.weld();
    let riskiest = |point: Point| {
        let row = scene.row(weld.vertex(point));
        // The earlier of two points answers for their edge.
        let later = weld
            .neighbours(point)
            .iter()
            .filter(|&&other| other > point);
        let differences = later.map(|&other| (row.distance(&scene.row(weld.vertex(other))), other));
        let (difference, other) = differences.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (difference > 0.0).then_some((difference, (point, other)))
    };
    let stride = weld.len().div_ceil(MOST_SEARCHED_POINTS).max(1);
    let mut pairs: Vec<_> = weld
        .par_all()
        .step_by(stride)
        .filter_map(riskiest)
        .collect();
    if pairs.len() > RISKY_EDGES {
        pairs.select_nth_unstable_by(RISKY_EDGES, |a, b| b.0.total_cmp(&a.0));
        pairs.truncate(RISKY_EDGES);
    }
    pairs.into_iter().map(|(_, pair)| pair).collect()
}
