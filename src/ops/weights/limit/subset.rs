//! Chooses the best few of several weights, by least squares over every subset, with weights that
//! are positive and total 1.

use smallvec::{SmallVec, smallvec};

/// Entries with their weights.
pub type Weights = SmallVec<[(usize, f64); 8]>;

/// Minimizes `wᵀ G w` for a positive definite `G` of `size` rows, using at most `most` entries,
/// among them the first `forced`. Returns the entries with their weights, and the minimum.
///
/// On one subset the answer is `G⁻¹1`, scaled. Subsets are visited depth first, so that each adds
/// one step to its parent's elimination. One whose answer has a negative weight is passed over,
/// since a smaller one is then the best.
pub fn best_subset(
    gram: &[f64],
    size: usize,
    most: usize,
    forced: usize,
) -> Option<(Weights, f64)> {
    let most = most.min(size);
    let mut levels: SmallVec<[Remainder; 16]> = smallvec![Remainder::default(); most * size];
    for (at, remainder) in levels.iter_mut().take(size).enumerate() {
        *remainder = Remainder {
            diagonal: gram[at * size + at],
            right_side: 1.0,
            coupling: 0.0,
        };
    }
    let mut pivots: SmallVec<[Pivot; 8]> = smallvec![Pivot::default(); most];
    let mut search = Search {
        gram,
        size,
        forced,
        levels: &mut levels,
        pivots: &mut pivots,
        best: Weights::new(),
        best_total: 0.0,
    };
    if most > 0 {
        search.descend(0, 0, 0.0);
    }
    (!search.best.is_empty()).then(|| (search.best, search.best_total.recip()))
}

/// What is left of an entry's equation once the pivots above its level are eliminated.
#[derive(Clone, Copy, Default)]
struct Remainder {
    diagonal: f64,
    right_side: f64,
    /// The entry's off-diagonal term with the pivot just above.
    coupling: f64,
}

/// An entry of the subset.
#[derive(Clone, Copy, Default)]
struct Pivot {
    entry: usize,
    inverse_diagonal: f64,
    right_side: f64,
}

/// The state of the depth-first search over subsets.
struct Search<'a> {
    gram: &'a [f64],
    size: usize,
    forced: usize,
    /// For each depth, the remainder of each entry.
    levels: &'a mut [Remainder],
    /// The subset that is being tried, with one entry for each depth.
    pivots: &'a mut [Pivot],
    best: Weights,
    /// The sum of `G⁻¹1`, which is the inverse of the minimum.
    best_total: f64,
}

impl Search<'_> {
    /// Tries each entry from `from` on as the pivot at `depth`. `total` is the sum of `G⁻¹1` for
    /// the pivots above.
    fn descend(&mut self, depth: usize, from: usize, total: f64) {
        let end = if depth < self.forced {
            from + 1
        } else {
            self.size
        };
        for entry in from..end {
            let Remainder {
                diagonal,
                right_side,
                ..
            } = self.levels[depth * self.size + entry];
            if diagonal <= 0.0 {
                continue;
            }
            let inverse_diagonal = diagonal.recip();
            self.pivots[depth] = Pivot {
                entry,
                inverse_diagonal,
                right_side,
            };
            let total = total + right_side * right_side * inverse_diagonal;
            if depth + 1 < self.pivots.len() && entry + 1 < self.size {
                self.eliminate(depth);
                self.descend(depth + 1, entry + 1, total);
            }
            // A subset is offered after its larger ones, which usually beat it and spare solving
            // it.
            if total > self.best_total {
                self.offer(depth, total);
            }
        }
    }

    /// Fills in the next level for the entries after the pivot at `depth`.
    #[inline]
    fn eliminate(&mut self, depth: usize) {
        let pivot = self.pivots[depth];
        let size = self.size;
        for entry in pivot.entry + 1..size {
            let mut coupling = self.gram[pivot.entry * size + entry];
            let levels = self.levels[size..].chunks_exact(size);
            for (above, level) in self.pivots[..depth].iter().zip(levels) {
                coupling -=
                    level[pivot.entry].coupling * above.inverse_diagonal * level[entry].coupling;
            }
            let before = self.levels[depth * size + entry];
            let factor = coupling * pivot.inverse_diagonal;
            self.levels[(depth + 1) * size + entry] = Remainder {
                diagonal: before.diagonal - factor * coupling,
                right_side: before.right_side - factor * pivot.right_side,
                coupling,
            };
        }
    }

    /// Solves for the weights of the pivots down to `depth`, and keeps them as the best if all are
    /// positive.
    fn offer(&mut self, depth: usize, total: f64) {
        // Back substitution gives the weight of the last pivot first.
        let mut solved = Weights::new();
        for (at, pivot) in self.pivots[..=depth].iter().enumerate().rev() {
            let coupled = |&(entry, weight): &(usize, f64)| {
                self.levels[(at + 1) * self.size + entry].coupling * weight
            };
            let weight = (pivot.right_side - solved.iter().map(coupled).sum::<f64>())
                * pivot.inverse_diagonal;
            if weight <= 0.0 || weight.is_nan() {
                return;
            }
            solved.push((pivot.entry, weight));
        }
        let scale = total.recip();
        self.best.clear();
        self.best.extend(
            solved
                .iter()
                .rev()
                .map(|&(entry, weight)| (entry, weight * scale)),
        );
        self.best_total = total;
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn the_pair_whose_line_passes_nearest_the_origin_wins() {
        let points = [
            [0.5, 0.5, 0.5],
            [3.0, 0.0, 0.1],
            [0.0, 2.0, 1.0],
            [-1.0, 0.0, 0.1],
        ]
        .map(DVec3::from);
        let gram: Vec<f64> = points
            .iter()
            .flat_map(|a| points.map(|b| a.dot(b)))
            .collect();
        let (weights, least) = best_subset(&gram, 4, 2, 0).unwrap();
        assert_eq!(
            weights
                .iter()
                .map(|&(entry, weight)| (entry, (weight * 1e6).round() / 1e6))
                .collect::<Vec<_>>(),
            [(1, 0.25), (3, 0.75)]
        );
        assert!((least - 0.01).abs() < 1e-12);
    }
}
