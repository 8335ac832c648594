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
        let mut leaders = leaders(fine, reach);
        part_round_bare_clusters(fine, &mut leaders);
        let is_kept = |&knot: &usize| leaders[knot] as usize == knot;
        let kept: Vec<usize> = (0..fine.knots.len()).filter(is_kept).collect();
        if kept.len() as f32 > MOST_SHARE * fine.knots.len() as f32 {
            return None;
        }
        let mut merged_into = vec![UNMERGED; fine.knots.len()];
        for (number, &knot) in kept.iter().enumerate() {
            merged_into[knot] = number as u32;
        }
        for (knot, &leader) in leaders.iter().enumerate() {
            merged_into[knot] = merged_into[leader as usize];
        }
        let mut triangles: Vec<[u32; 3]> = fine
            .triangles
            .par_iter()
            .map(|corners| corners.map(|corner| merged_into[corner as usize]))
            .filter(has_three_corners)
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

fn has_three_corners([a, b, c]: &[u32; 3]) -> bool {
    a != b && b != c && c != a
}

/// For each knot, the one that takes it. That is itself, or a neighbour.
fn leaders(fine: &Membrane, reach: f32) -> Vec<u32> {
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
    let mut leaders = vec![UNMERGED; fine.knots.len()];
    for knot in 0..fine.knots.len() {
        if leaders[knot] != UNMERGED {
            continue;
        }
        leaders[knot] = knot as u32;
        for (other, _) in fine.springs(knot).filter(|_| may_merge[knot]) {
            let is_near = fine.knots[other].place.distance(fine.knots[knot].place) <= reach;
            if may_merge[other] && leaders[other] == UNMERGED && is_near {
                leaders[other] = knot as u32;
            }
        }
    }
    leaders
}

/// Undoes the merging in and round each cluster that is left without a triangle, as happens on an
/// open border or a thin strap. It would have no springs, and would go its own way.
fn part_round_bare_clusters(fine: &Membrane, leaders: &mut [u32]) {
    let merged = |corners: &[u32; 3]| corners.map(|corner| leaders[corner as usize]);
    let mut is_bare = vec![true; leaders.len()];
    let surviving = fine.triangles.iter().map(merged).filter(has_three_corners);
    for leader in surviving.flatten() {
        is_bare[leader as usize] = false;
    }
    let touches_bare = |corners: &[u32; 3]| corners.iter().any(|&each| is_bare[each as usize]);
    let mut is_parted = vec![false; leaders.len()];
    for leader in fine
        .triangles
        .iter()
        .map(merged)
        .filter(touches_bare)
        .flatten()
    {
        is_parted[leader as usize] = true;
    }
    for (knot, leader) in leaders.iter_mut().enumerate() {
        if is_parted[*leader as usize] {
            *leader = knot as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use glam::Vec3;

    use super::super::membrane::Knot;
    use super::*;
    use crate::model::JointSlot;
    use crate::model::fixtures::{row, tube_vertex};

    /// A flat sheet of triangles, with its knots 1/120 apart.
    fn sheet(columns: u32, rows: u32) -> Membrane {
        let knot = |at: u32| Knot {
            vertex: tube_vertex(0, 0),
            place: Vec3::new((at % columns) as f32, (at / columns) as f32, 0.0) / 120.0,
            normal: Vec3::ZERO,
            area: 0.0,
        };
        let cells = (0..columns * (rows - 1)).filter(|at| at % columns < columns - 1);
        let triangles = cells.flat_map(|at| {
            let above = at + columns;
            [[at, at + 1, above], [at + 1, above + 1, above]]
        });
        let knots: Vec<Knot> = (0..columns * rows).map(knot).collect();
        Membrane::of_triangles(knots, (columns * rows) as usize, triangles.collect())
    }

    #[test]
    fn no_knot_of_a_border_or_a_strap_is_left_without_springs() {
        for (columns, rows) in [(120, 120), (121, 122), (122, 121), (3, 5_000), (6_000, 2)] {
            let fine = sheet(columns, rows);
            let mut leaders = leaders(&fine, 0.1);
            part_round_bare_clusters(&fine, &mut leaders);
            let merged = fine
                .triangles
                .iter()
                .map(|corners| corners.map(|at| leaders[at as usize]));
            let held: HashSet<u32> = merged.filter(has_three_corners).flatten().collect();
            assert_eq!(held, HashSet::from_iter(leaders), "{columns} by {rows}");
        }
    }

    #[test]
    fn a_sheet_keeps_its_area_and_a_linear_ramp_comes_back_as_it_was() {
        let fine = sheet(121, 121);
        let knots = &fine.knots;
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
