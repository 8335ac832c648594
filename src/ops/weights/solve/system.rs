//! A sparse, symmetric system with one right-hand side for each joint. One factorization serves
//! them all.

use faer::linalg::solvers::Solve;
use faer::sparse::linalg::LltError;
use faer::sparse::{CreationError, SparseColMat, Triplet};
use faer::{Mat, Side};
use rayon::prelude::*;

use crate::model::{JointSlot, Row};
use crate::progress::Progress;

/// One thread solves for this many joints at a time, so that a large mesh never holds a field for
/// each.
const BATCH: usize = 16;
/// At most this many batches are held at once.
const MOST_BATCHES: usize = 4;
/// The fewest rows that are worth a task of their own.
const ROWS_PER_TASK: usize = 4096;
/// A weight of less than this is left out of a row.
const TRACE: f64 = 1e-4;

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error("cannot solve for the weights: {0}")]
    Assembly(CreationError),
    #[error("cannot solve for the weights: {0}")]
    Factorization(LltError),
    #[error("was cancelled")]
    Cancelled,
}

/// The matrix, which must be positive definite, and the right-hand sides.
pub struct System {
    diagonal: Vec<f64>,
    below_diagonal: Vec<Triplet<u32, u32, f64>>,
    pulls: Vec<Pull>,
}

/// A term of one joint's right-hand side.
struct Pull {
    joint: JointSlot,
    unknown: u32,
    amount: f64,
}

impl System {
    pub fn new(unknowns: usize) -> Self {
        Self {
            diagonal: vec![0.0; unknowns],
            below_diagonal: Vec::new(),
            pulls: Vec::new(),
        }
    }

    /// Adds to an entry of the matrix. Those above the diagonal are taken to mirror those below.
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        if row == column {
            self.diagonal[row] += value;
        } else if row > column {
            self.below_diagonal
                .push(Triplet::new(row as u32, column as u32, value));
        }
    }

    /// Adds weights, times a factor, to the right-hand sides.
    pub fn pull(&mut self, unknown: usize, weights: &Row, factor: f64) {
        let pulls = weights.used().map(|each| Pull {
            joint: each.joint,
            unknown: unknown as u32,
            amount: factor * f64::from(each.weight),
        });
        self.pulls.extend(pulls);
    }

    /// For each unknown, its `most` heaviest joints, the heaviest first.
    pub fn solve(self, most: usize, progress: &Progress) -> Result<Vec<Row>, SolveError> {
        let Self {
            diagonal,
            below_diagonal: mut entries,
            mut pulls,
        } = self;
        let size = diagonal.len();
        entries.extend(
            (0..)
                .zip(diagonal)
                .map(|(at, value)| Triplet::new(at, at, value)),
        );
        let matrix = SparseColMat::try_new_from_triplets(size, size, &entries)
            .map_err(SolveError::Assembly)?;
        drop(entries);
        let factors = matrix
            .sp_cholesky(Side::Lower)
            .map_err(SolveError::Factorization)?;

        pulls.sort_by_key(|pull| pull.joint);
        let by_joint: Vec<&[Pull]> = pulls.chunk_by(|a, b| a.joint == b.joint).collect();
        let fields_of = |batch: &[&[Pull]]| {
            let mut fields = Mat::<f64>::zeros(size, batch.len());
            for (column, pulls) in batch.iter().enumerate() {
                for pull in *pulls {
                    fields[(pull.unknown as usize, column)] += pull.amount;
                }
            }
            factors.solve_in_place(&mut fields);
            fields
        };
        let mut rows = vec![Row::default(); size];
        let at_once = BATCH * rayon::current_num_threads().min(MOST_BATCHES);
        for (round, joints) in by_joint.chunks(at_once).enumerate() {
            progress
                .reached(1 + round, 1 + by_joint.len().div_ceil(at_once))
                .ok_or(SolveError::Cancelled)?;
            let solved: Vec<Mat<f64>> = joints.par_chunks(BATCH).map(fields_of).collect();
            let columns = solved
                .iter()
                .flat_map(|fields| (0..fields.ncols()).map(|column| fields.col_as_slice(column)));
            let fields: Vec<(JointSlot, &[f64])> = joints
                .iter()
                .map(|pulls| pulls[0].joint)
                .zip(columns)
                .collect();
            rows.par_iter_mut()
                .enumerate()
                .with_min_len(ROWS_PER_TASK)
                .for_each(|(unknown, row)| keep_heaviest(row, &fields, unknown, most));
        }
        Ok(rows)
    }
}

/// Adds each joint's solution at one unknown to its row, which keeps the `most` heaviest.
fn keep_heaviest(row: &mut Row, fields: &[(JointSlot, &[f64])], unknown: usize, most: usize) {
    for &(joint, field) in fields.iter().filter(|(_, field)| field[unknown] > TRACE) {
        row.add(joint, field[unknown] as f32);
        row.sort();
        row.truncate(most);
    }
}
