//! Biharmonic inpainting, after "Robust Skin Weights Transfer via Weight Inpainting" (Abdrashitov
//! et al. 2023).
//!
//! The weights bend as little as they can, so they meet the rim of a hole without a crease. They
//! can overshoot where the rim is steep, and what falls below zero is dropped.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::membrane::Membrane;
use super::system::{SolveError, System};
use crate::model::{Row, WeightFormat, sorted_set};
use crate::progress::Progress;

/// A knot with more springs is the pole of a fan. Its bending would tie each of them to each other.
const MOST_SPRINGS: usize = 48;
/// The share of plain tension in the energy, which keeps the system definite on any mesh.
const TENSION: f64 = 0.1;
/// A knot counts as having at least this share of the hole's mean area, so that a sliver is not
/// infinitely stiff.
const LEAST_AREA: f64 = 0.01;
/// A solved row keeps this many of its heaviest joints.
const MOST_JOINTS: usize = 12;

/// Fills in the free knots that have no row. A piece on which none has one stays so.
pub fn inpaint(
    membrane: &Membrane,
    rows: &mut [Option<Row>],
    progress: &Progress,
) -> Result<(), SolveError> {
    let holes = membrane.patches(|knot| knot < membrane.free_count && rows[knot].is_none());
    let known = &*rows;
    let solved = holes
        .par_iter()
        .map(|hole| Hole::new(membrane, known, hole).solve(progress));
    let solved: Vec<Vec<Row>> = solved.collect::<Result<_, _>>()?;
    for (hole, hole_rows) in holes.iter().zip(solved) {
        for (&knot, row) in hole.iter().zip(hole_rows) {
            rows[knot] = row.normalized(WeightFormat::Float);
        }
    }
    Ok(())
}

/// Connected knots without weights, and the linear system that gives them some.
struct Hole<'a> {
    membrane: &'a Membrane,
    known: &'a [Option<Row>],
    knots: &'a [usize],
    unknown_of_knot: FxHashMap<usize, usize>,
    system: System,
}

impl<'a> Hole<'a> {
    fn new(membrane: &'a Membrane, known: &'a [Option<Row>], knots: &'a [usize]) -> Self {
        let unknown_of_knot = knots.iter().copied().zip(0..).collect();
        Self {
            membrane,
            known,
            knots,
            unknown_of_knot,
            system: System::new(knots.len()),
        }
    }

    /// The row for each of its knots, or no rows if it has no rim.
    fn solve(mut self, progress: &Progress) -> Result<Vec<Row>, SolveError> {
        let around = self
            .knots
            .iter()
            .flat_map(|&knot| self.membrane.springs(knot))
            .map(|(other, _)| other);
        let rim = sorted_set(
            around
                .filter(|&other| self.known[other].is_some())
                .collect(),
        );
        if rim.is_empty() {
            return Ok(Vec::new());
        }
        let membrane = self.membrane;
        let area_of = |knot: usize| f64::from(membrane.knots[knot].area);
        let hole_area: f64 = self.knots.iter().map(|&knot| area_of(knot)).sum();
        let hole_area = hole_area.max(f64::MIN_POSITIVE);
        let least_area = LEAST_AREA / self.knots.len() as f64;
        for &knot in self.knots.iter().chain(&rim) {
            let area = area_of(knot) / hole_area;
            let laplacian = self.laplacian(knot);
            self.add_row(knot, TENSION, &laplacian);
            if laplacian.len() <= MOST_SPRINGS {
                for &(other, factor) in &laplacian {
                    self.add_row(other, factor / area.max(least_area), &laplacian);
                }
            }
        }
        self.system.solve(MOST_JOINTS, progress)
    }

    /// A knot's row of the Laplacian, among the knots of this hole and those with weights.
    fn laplacian(&self, knot: usize) -> Vec<(usize, f64)> {
        let counts = |&(other, _): &(usize, f64)| {
            self.known[other].is_some() || self.unknown_of_knot.contains_key(&other)
        };
        let springs = self.membrane.springs(knot).filter(counts);
        let total = springs.clone().map(|(_, stiffness)| stiffness).sum();
        springs
            .map(|(other, stiffness)| (other, -stiffness))
            .chain([(knot, total)])
            .collect()
    }

    /// Adds terms to the equation of a knot, if it is in the hole.
    fn add_row(&mut self, knot: usize, scale: f64, terms: &[(usize, f64)]) {
        let Some(&row) = self.unknown_of_knot.get(&knot) else {
            return;
        };
        for &(other, factor) in terms {
            match &self.known[other] {
                Some(weights) => self.system.pull(row, weights, -scale * factor),
                None => self
                    .system
                    .add(row, self.unknown_of_knot[&other], scale * factor),
            }
        }
    }
}
