//! A run of consecutive rows of weights, which is the unit that snapshots share.

use crate::model::{Influence, JointSlot, Row};

/// The number of slots in one `JOINTS_n`/`WEIGHTS_n` pair.
pub const SET_WIDTH: usize = 4;

/// Weights are shared and copied in blocks of this many rows. So a snapshot is cheap, an edit costs
/// the same in a mesh of any size, and comparing pointers tells a cache what changed.
pub const BLOCK_ROWS: usize = 256;

/// Rows of `width` slots. Each block is only as wide as its own rows need.
#[derive(Clone, Debug)]
pub struct Block {
    width: usize,
    joints: Vec<JointSlot>,
    weights: Vec<f32>,
}

impl Block {
    /// Takes `width` joints and weights for each row, and keeps as many sets as the rows need.
    pub(super) fn new(width: usize, joints: Vec<JointSlot>, weights: Vec<f32>) -> Self {
        Self {
            width,
            joints,
            weights,
        }
        .trimmed()
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.joints[..]) + size_of_val(&self.weights[..])
    }

    /// Drops the last sets of slots while they are blank in every row.
    fn trimmed(self) -> Self {
        let is_needed = |set: &usize| {
            (0..self.row_count()).any(|row| {
                self.slots(row)
                    .skip(set * SET_WIDTH)
                    .take(SET_WIDTH)
                    .any(|each| each != Influence::default())
            })
        };
        let width = (1..self.width / SET_WIDTH)
            .rev()
            .find(is_needed)
            .map_or(SET_WIDTH, |last| (last + 1) * SET_WIDTH);
        if width < self.width {
            self.with_width(width)
        } else {
            self
        }
    }

    /// Its rows as arrays, if they have just one set. Hot loops take this way, which the compiler
    /// unrolls.
    #[inline]
    pub fn single_sets(
        &self,
    ) -> Option<impl Iterator<Item = (&[JointSlot; SET_WIDTH], &[f32; SET_WIDTH])>> {
        (self.width == SET_WIDTH).then(|| {
            self.joints
                .as_chunks()
                .0
                .iter()
                .zip(self.weights.as_chunks().0)
        })
    }

    fn with_width(&self, width: usize) -> Self {
        let padded = |row| {
            self.slots(row)
                .chain(std::iter::repeat(Influence::default()))
                .take(width)
        };
        let (joints, weights) = (0..self.row_count())
            .flat_map(padded)
            .map(|each| (each.joint, each.weight))
            .unzip();
        Self {
            width,
            joints,
            weights,
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn row_count(&self) -> usize {
        self.weights.len() / self.width
    }

    #[inline]
    pub fn slots(&self, row: usize) -> impl Iterator<Item = Influence> + Clone {
        let range = row * self.width..(row + 1) * self.width;
        self.joints[range.clone()]
            .iter()
            .zip(&self.weights[range])
            .map(|(&joint, &weight)| Influence { joint, weight })
    }

    /// The joints and the weights of one row.
    #[inline]
    pub(super) fn stored(&self, row: usize) -> (&[JointSlot], &[f32]) {
        let start = row * self.width;
        (
            &self.joints[start..][..self.width],
            &self.weights[start..][..self.width],
        )
    }

    /// Whether any row has weight outside its first `slot_count` slots.
    pub(super) fn has_weight_beyond(&self, slot_count: usize) -> bool {
        self.width > slot_count
            && self
                .weights
                .chunks_exact(self.width)
                .any(|row| row[slot_count..].iter().any(|&weight| weight != 0.0))
    }

    /// Whether a row has exactly these slots, followed by blank ones.
    #[inline]
    pub(super) fn holds(&self, row: usize, slots: &[Influence]) -> bool {
        slots.len() <= self.width
            && self
                .slots(row)
                .enumerate()
                .all(|(at, own)| own == slots.get(at).copied().unwrap_or_default())
    }

    pub fn rows_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        (0..self.row_count()).filter(|&row| self.differs_in_row(other, row))
    }

    #[inline]
    fn differs_in_row(&self, other: &Self, row: usize) -> bool {
        if self.width != other.width {
            return !self.holds(row, other.slots(row).collect::<Row>().slots());
        }
        let range = row * self.width..(row + 1) * self.width;
        let unlike_weights = self.weights[range.clone()]
            .iter()
            .zip(&other.weights[range.clone()])
            .any(|(a, b)| a.to_bits() != b.to_bits());
        unlike_weights || self.joints[range.clone()] != other.joints[range]
    }

    /// Replaces a row, and widens the block if the row needs that.
    #[inline]
    pub(super) fn set(&mut self, row: usize, slots: &[Influence]) {
        if slots.len() > self.width {
            *self = self.with_width(slots.len().next_multiple_of(SET_WIDTH));
        }
        for at in 0..self.width {
            let Influence { joint, weight } = slots.get(at).copied().unwrap_or_default();
            self.joints[row * self.width + at] = joint;
            self.weights[row * self.width + at] = weight;
        }
    }
}
