//! Finds the points that all but coincide.

use glam::Vec3;
use rustc_hash::FxHashMap;

/// A crowd in one cell is collapsed geometry, and comparing all of it would be quadratic.
const MOST_TRIED: usize = 16;
/// Cells are this many tolerances wide, so that most points have to look in only one.
const CELL_WIDTH: f32 = 8.0;

/// Pairs each point with the nearest earlier one within `tolerance` that `may_pair` with it. A pair
/// holds the later index, and then the earlier.
pub fn close_pairs(
    points: &[Vec3],
    tolerance: f32,
    may_pair: impl Fn(usize, usize) -> bool,
) -> Vec<[usize; 2]> {
    let cell_of = |point: Vec3| {
        (point / (CELL_WIDTH * tolerance))
            .floor()
            .to_array()
            .map(|along| along as i32)
    };
    // The points of a cell form a linked list, from the latest back to the earliest.
    let mut last_in_cell = FxHashMap::<[i32; 3], usize>::default();
    let mut previous_in_cell = vec![None; points.len()];
    let mut pairs = Vec::new();
    for (at, &point) in points
        .iter()
        .enumerate()
        .filter(|(_, point)| point.is_finite() && tolerance > 0.0)
    {
        let low = cell_of(point - tolerance);
        let high = cell_of(point + tolerance);
        let along = |axis: usize| (low[axis]..=high[axis]).take(2);
        let cells =
            along(0).flat_map(|x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])));
        let nearest = cells
            .flat_map(|cell| {
                std::iter::successors(last_in_cell.get(&cell).copied(), |&other| {
                    previous_in_cell[other]
                })
                .take(MOST_TRIED)
            })
            .filter(|&other| points[other].distance(point) <= tolerance && may_pair(at, other))
            .min_by_key(|&other| points[other].distance_squared(point).to_bits());
        pairs.extend(nearest.map(|other| [at, other]));
        previous_in_cell[at] = last_in_cell.insert(cell_of(point), at);
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_pair_across_the_walls_of_cells() {
        let points = [-0.004, 0.004, 0.5, 0.52, f32::NAN, 0.501]
            .map(Vec3::splat)
            .map(|point| point * Vec3::X);
        assert_eq!(close_pairs(&points, 0.01, |_, _| true), [[1, 0], [5, 2]]);
        assert_eq!(
            close_pairs(&points, 0.01, |_, earlier| earlier != 2),
            [[1, 0]]
        );
    }
}
