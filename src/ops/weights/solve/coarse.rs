//! A membrane with fewer knots that stands for a dense one, and the way from its weights back.
//!
//! Weights are smooth at the scale of a dense mesh's edges, so little is lost, and the cost of a
//! solve grows faster than the number of knots.

use rayon::prelude::*;

use super::membrane::Membrane;
use crate::geometry::JaggedArray;
use crate::model::Row;
use crate::spatial::closest_shares;

/// A piece with fewer knots keeps them all. Merging could leave a hair card without a triangle.
const LEAST_PIECE_KNOTS: usize = 10_000;
/// A coarse membrane is worth making if it has at most this share of the knots.
const MOST_SHARE: f32 = 0.6;
const UNMERGED: u32 = u32::MAX;

pub struct Coarse<'m> {
    pub membrane: Membrane,
    fine: &'m Membrane,
    /// For each fine knot, the coarse one that it was merged into.
    merged_into: Vec<u32>,
}

impl<'m> Coarse<'m> {
    /// Merges neighbours that lie within `reach` of each other. `None` if that saves little.
    pub fn of(fine: &'m Membrane, reach: f32) -> Option<Self> {
        let (kept, merged_into) = clusters(fine, reach);
        if kept.len() as f32 > MOST_SHARE * fine.knots.len() as f32 {
            return None;
        }
        let mut triangles: Vec<[u32; 3]> = fine
            .triangles
            .par_iter()
            .map(|corners| corners.map(|corner| merged_into[corner as usize]))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();
        triangles.shrink_to_fit();
        let knots = kept.iter().map(|&knot| fine.knots[knot]).collect();
        let free_count = kept.partition_point(|&knot| knot < fine.free_count);
        Some(Self {
            membrane: Membrane::of_triangles(knots, free_count, triangles),
            fine,
            merged_into,
        })
    }

    /// For each free fine knot, the value of the coarse one that it was merged into.
    pub fn copied<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let free = &self.merged_into[..self.fine.free_count];
        free.iter().map(|&knot| values[knot as usize]).collect()
    }

    /// For each free fine knot, the weights at its place on the nearest coarse triangle.
    pub fn interpolated(&self, rows: &[Row]) -> Vec<Row> {
        let coarse = &self.membrane;
        let is_free =
            |corners: &&[u32; 3]| corners.iter().all(|&knot| (knot as usize) < rows.len());
        let around = JaggedArray::gather(rows.len(), |sink| {
            for &corners in coarse.triangles.iter().filter(is_free) {
                for corner in corners {
                    sink.push(corner as usize, corners);
                }
            }
        });
        let row = |knot: usize| {
            let own = self.merged_into[knot] as usize;
            let place = self.fine.knots[knot].place;
            let nearest = around
                .get(own)
                .iter()
                .map(|corners| {
                    let from_place = corners.map(|each| coarse.knots[each as usize].place - place);
                    (corners, closest_shares(from_place))
                })
                .min_by_key(|(_, (_, distance))| distance.to_bits());
            match nearest {
                Some((corners, (shares, _))) if coarse.knots[own].place != place => {
                    let corner_rows = corners.iter().map(|&each| &rows[each as usize]);
                    Row::mix(corner_rows.zip(shares.to_array()))
                }
                _ => rows[own].clone(),
            }
        };
        (0..self.fine.free_count).into_par_iter().map(row).collect()
    }
}

/// The knots that are kept, in order, and for each knot the place among them of the one that takes
/// it.
fn clusters(fine: &Membrane, reach: f32) -> (Vec<usize>, Vec<u32>) {
    let mut may_merge = vec![false; fine.knots.len()];
    let pieces = fine.patches(|knot| knot < fine.free_count);
    for &knot in pieces
        .iter()
        .filter(|piece| piece.len() >= LEAST_PIECE_KNOTS)
        .flatten()
    {
        // The knots beside the rim are where new weights have to meet the old.
        may_merge[knot] = fine.springs(knot).all(|(other, _)| other < fine.free_count);
    }
    let mut kept = Vec::new();
    let mut merged_into = vec![UNMERGED; fine.knots.len()];
    for knot in 0..fine.knots.len() {
        if merged_into[knot] != UNMERGED {
            continue;
        }
        merged_into[knot] = kept.len() as u32;
        kept.push(knot);
        for (other, _) in fine.springs(knot).filter(|_| may_merge[knot]) {
            let is_near = fine.knots[other].place.distance(fine.knots[knot].place) <= reach;
            if may_merge[other] && merged_into[other] == UNMERGED && is_near {
                merged_into[other] = merged_into[knot];
            }
        }
    }
    (kept, merged_into)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::membrane::Knot;
    use super::*;
    use crate::model::JointSlot;
    use crate::model::fixtures::{row, tube_vertex};

    #[test]
    fn a_sheet_keeps_its_area_and_a_linear_ramp_comes_back_as_it_was() {
        const SIDE: u32 = 121;
        let knot = |at: u32| Knot {
            vertex: tube_vertex(0, 0),
            place: Vec3::new((at % SIDE) as f32, (at / SIDE) as f32, 0.0) / (SIDE - 1) as f32,
            normal: Vec3::ZERO,
            area: 0.0,
        };
        let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
        let triangles =
            cells.flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]]);
        let knots: Vec<Knot> = (0..SIDE * SIDE).map(knot).collect();
        let fine = Membrane::of_triangles(knots.clone(), knots.len(), triangles.collect());
        assert!(Coarse::of(&fine, 0.001).is_none());

        let coarse = Coarse::of(&fine, 0.1).unwrap();
        let kept = &coarse.membrane.knots;
        assert!(kept.len() < knots.len() / 2);
        assert!((kept.iter().map(|knot| knot.area).sum::<f32>() - 1.0).abs() < 0.02);
        let ramp = |knot: &Knot| row(&[(0, knot.place.x), (1, 1.0 - knot.place.x)]);
        let rows = coarse.interpolated(&Vec::from_iter(kept.iter().map(ramp)));
        let is_inner = |knot: &Knot| (knot.place - 0.5).truncate().abs().max_element() < 0.45;
        for (knot, row) in knots.iter().zip(rows).filter(|(knot, _)| is_inner(knot)) {
            assert!((row.weight_of(JointSlot(0)) - knot.place.x).abs() < 1e-4);
        }
    }
}
