//! The best few of several weights: least squares over every subset, with weights that are positive and total 1.

/// Minimizes `wᵀ G w` for a positive definite `G` of `size` rows, using at most `most` entries, among them the first
/// `forced`. Returns the entries with their weights, and the minimum.
///
/// On one subset the answer is `G⁻¹1`, scaled. Subsets are visited depth first, so that each adds one row to its
/// parent's Cholesky factor. One whose answer has a negative weight is passed over, since a smaller one is then the best.
pub fn best_subset(
    gram: &[f64],
    size: usize,
    most: usize,
    forced: usize,
) -> Option<(Vec<(usize, f64)>, f64)> {
    let mut search = Search {
        gram,
        size,
        most,
        forced,
        chosen: Vec::new(),
        factor: vec![0.0; most * most],
        forward: vec![0.0; most],
        best: Vec::new(),
        best_total: 0.0,
    };
    search.descend(0, 0.0);
    (!search.best.is_empty()).then(|| (search.best, search.best_total.recip()))
}

struct Search<'a> {
    gram: &'a [f64],
    size: usize,
    most: usize,
    forced: usize,
    chosen: Vec<usize>,
    /// Lower triangular, with the inverse of each diagonal entry.
    factor: Vec<f64>,
    /// `L⁻¹1`, whose squared length is the inverse of the minimum.
    forward: Vec<f64>,
    best: Vec<(usize, f64)>,
    best_total: f64,
}

impl Search<'_> {
    fn descend(&mut self, from: usize, total: f64) {
        let (depth, width) = (self.chosen.len(), self.most);
        for next in from..if depth < self.forced { from + 1 } else { self.size } {
            let (above, row) = self.factor.split_at_mut(depth * width);
            let (mut diagonal, mut forward) = (self.gram[next * self.size + next], 1.0);
            for (at, &other) in self.chosen.iter().enumerate() {
                let known: f64 = row[..at].iter().zip(&above[at * width..]).map(|(a, b)| a * b).sum();
                row[at] = (self.gram[next * self.size + other] - known) * above[at * width + at];
                diagonal -= row[at] * row[at];
                forward -= row[at] * self.forward[at];
            }
            if diagonal <= 0.0 {
                continue;
            }
            row[depth] = diagonal.sqrt().recip();
            self.forward[depth] = forward * row[depth];
            let total = total + self.forward[depth] * self.forward[depth];
            self.chosen.push(next);
            if total > self.best_total {
                self.offer(total);
            }
            if depth + 1 < self.most {
                self.descend(next + 1, total);
            }
            self.chosen.pop();
        }
    }

    fn offer(&mut self, total: f64) {
        let mut weights: smallvec::SmallVec<[f64; 8]> = self.forward[..self.chosen.len()].into();
        for at in (0..weights.len()).rev() {
            let known: f64 = (at + 1..weights.len())
                .map(|below| self.factor[below * self.most + at] * weights[below])
                .sum();
            weights[at] = (weights[at] - known) * self.factor[at * self.most + at];
        }
        if weights.iter().all(|&weight| weight > 0.0) {
            self.best.clear();
            self.best.extend(self.chosen.iter().zip(weights).map(|(&entry, weight)| (entry, weight / total)));
            self.best_total = total;
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn the_pair_whose_line_passes_nearest_the_origin_wins() {
        let points = [[0.5, 0.5, 0.5], [3.0, 0.0, 0.1], [0.0, 2.0, 1.0], [-1.0, 0.0, 0.1]].map(DVec3::from);
        let gram: Vec<f64> = points.iter().flat_map(|a| points.map(|b| a.dot(b))).collect();
        let (weights, least) = best_subset(&gram, 4, 2, 0).unwrap();
        assert_eq!(
            weights.iter().map(|&(entry, weight)| (entry, (weight * 1e6).round() / 1e6)).collect::<Vec<_>>(),
            [(1, 0.25), (3, 0.75)]
        );
        assert!((least - 0.01).abs() < 1e-12);
    }
}
