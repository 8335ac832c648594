use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{Influence, JointSlot, Revision, Row};

/// Fewer blocks than this are not worth handing to another core.
const GRAIN_BLOCKS: usize = 64;

/// Slots in one `JOINTS_n`/`WEIGHTS_n` pair.
pub const SET_WIDTH: usize = 4;

/// How the file stores weights, from the finest to the coarsest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum WeightFormat {
    #[default]
    Float,
    U16,
    U8,
}

impl WeightFormat {
    /// The integer that stands for a weight of 1.
    pub fn steps(self) -> Option<f32> {
        match self {
            Self::Float => None,
            Self::U16 => Some(65535.0),
            Self::U8 => Some(255.0),
        }
    }

    pub fn round(self, weight: f32) -> f32 {
        self.steps().map_or(weight, |steps| {
            (weight.clamp(0.0, 1.0) * steps).round() / steps
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::U16 => "u16",
            Self::U8 => "u8",
        }
    }
}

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
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.joints[..]) + size_of_val(&self.weights[..])
    }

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

    #[inline]
    fn holds(&self, row: usize, slots: &[Influence]) -> bool {
        slots.len() <= self.width
            && self
                .slots(row)
                .enumerate()
                .all(|(at, own)| own == slots.get(at).copied().unwrap_or_default())
    }

    pub fn rows_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        (0..self.row_count()).filter(|&row| match self.width == other.width {
            true => {
                let range = row * self.width..(row + 1) * self.width;
                let unlike_weights = self.weights[range.clone()]
                    .iter()
                    .zip(&other.weights[range.clone()])
                    .any(|(a, b)| a.to_bits() != b.to_bits());
                unlike_weights || self.joints[range.clone()] != other.joints[range]
            }
            false => !self.holds(row, other.slots(row).collect::<Row>().slots()),
        })
    }

    #[inline]
    fn set(&mut self, row: usize, slots: &[Influence]) {
        if slots.len() > self.width {
            *self = self.with_width(slots.len().next_multiple_of(SET_WIDTH));
        }
        for at in 0..self.width {
            let Influence { joint, weight } = slots.get(at).copied().unwrap_or_default();
            (
                self.joints[row * self.width + at],
                self.weights[row * self.width + at],
            ) = (joint, weight);
        }
    }
}

/// The joints and weights of one surface exactly as stored.
#[derive(Clone, Debug, Default)]
pub struct Influences {
    blocks: Vec<Arc<Block>>,
    vertex_count: usize,
    width: usize,
    format: WeightFormat,
    revision: Revision,
}

impl Influences {
    /// `slots_of` gives `width` joints and weights for each vertex of a range.
    pub fn new(
        vertex_count: usize,
        width: usize,
        format: WeightFormat,
        slots_of: impl Fn(std::ops::Range<usize>) -> (Vec<JointSlot>, Vec<f32>) + Sync,
    ) -> Self {
        let mut influences = Self {
            blocks: Vec::new(),
            vertex_count,
            width,
            format,
            revision: Revision::next(),
        };
        let block = |at| {
            let (joints, weights) = slots_of(influences.rows_of_block(at));
            Arc::new(
                Block {
                    width,
                    joints,
                    weights,
                }
                .trimmed(),
            )
        };
        influences.blocks = (0..vertex_count.div_ceil(BLOCK_ROWS))
            .into_par_iter()
            .with_min_len(GRAIN_BLOCKS)
            .map(block)
            .collect();
        influences
    }

    pub fn blank(vertex_count: usize, width: usize, format: WeightFormat) -> Self {
        Self::new(vertex_count, width, format, |rows| {
            (
                vec![JointSlot(0); rows.len() * width],
                vec![0.0; rows.len() * width],
            )
        })
    }

    /// The slots that the file had when it was opened: a multiple of [`SET_WIDTH`], or 0.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The same, with those that edits have added.
    pub fn widest(&self) -> usize {
        self.blocks
            .iter()
            .map(|block| block.width)
            .fold(self.width, usize::max)
    }

    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    pub fn format(&self) -> WeightFormat {
        self.format
    }

    pub fn has_shape_of(&self, other: &Self) -> bool {
        (self.vertex_count, self.width, self.format)
            == (other.vertex_count, other.width, other.format)
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn blocks(&self) -> &[Arc<Block>] {
        &self.blocks
    }

    pub fn set_block(&mut self, at: usize, block: Arc<Block>) {
        (self.blocks[at], self.revision) = (block, Revision::next());
    }

    /// The blocks that were replaced between another state of the same surface and this one.
    pub fn blocks_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let candidates = if self.revision == other.revision {
            0
        } else {
            self.blocks.len()
        };
        (0..candidates).filter(|&at| !Arc::ptr_eq(&self.blocks[at], &other.blocks[at]))
    }

    /// In order.
    pub fn rows_unlike(&self, other: &Self) -> Vec<u32> {
        let blocks: Vec<usize> = self.blocks_unlike(other).collect();
        let rows = |at: usize| {
            self.blocks[at]
                .rows_unlike(&other.blocks[at])
                .map(move |row| (at * BLOCK_ROWS + row) as u32)
        };
        blocks
            .into_par_iter()
            .with_min_len(GRAIN_BLOCKS)
            .flat_map_iter(rows)
            .collect()
    }

    /// In order.
    pub fn rows_where(&self, wanted: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
        let rows = |at| {
            self.rows_of_block(at)
                .filter(|&vertex| wanted(vertex))
                .map(|vertex| vertex as u32)
        };
        (0..self.blocks.len())
            .into_par_iter()
            .with_min_len(GRAIN_BLOCKS)
            .flat_map_iter(rows)
            .collect()
    }

    pub fn rows_of_block(&self, at: usize) -> std::ops::Range<usize> {
        at * BLOCK_ROWS..self.vertex_count.min((at + 1) * BLOCK_ROWS)
    }

    /// Gives the vertex of each item its new row, if any. The items must be in the order of their
    /// vertices.
    pub fn rewrite<T: Sync>(
        &mut self,
        items: &[T],
        vertex_of: impl Fn(&T) -> usize + Sync,
        row_for: impl Fn(&T) -> Option<Row> + Sync,
    ) {
        let groups: Vec<&[T]> = items
            .chunk_by(|a, b| vertex_of(a) / BLOCK_ROWS == vertex_of(b) / BLOCK_ROWS)
            .collect();
        let rewritten = groups.into_par_iter().with_min_len(4).filter_map(|group| {
            let at = vertex_of(&group[0]) / BLOCK_ROWS;
            let mut block = Cow::Borrowed(&*self.blocks[at]);
            for item in group {
                let row = vertex_of(item) % BLOCK_ROWS;
                if let Some(new) = row_for(item).filter(|new| !block.holds(row, new.slots())) {
                    block.to_mut().set(row, new.slots());
                }
            }
            let Cow::Owned(block) = block else {
                return None;
            };
            Some((at, Arc::new(block)))
        });
        rewritten
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(at, block)| self.set_block(at, block));
    }

    pub fn set_row(&mut self, vertex: usize, row: &Row) {
        Arc::make_mut(&mut self.blocks[vertex / BLOCK_ROWS]).set(vertex % BLOCK_ROWS, row.slots());
        self.revision = Revision::next();
    }

    #[inline]
    fn stored(&self, vertex: usize) -> (&[JointSlot], &[f32]) {
        let Some(block) = self.blocks.get(vertex / BLOCK_ROWS) else {
            return (&[], &[]);
        };
        let start = vertex % BLOCK_ROWS * block.width;
        (
            &block.joints[start..][..block.width],
            &block.weights[start..][..block.width],
        )
    }

    /// None at all where the surface has no weights.
    #[inline]
    pub fn slots(&self, vertex: usize) -> impl Iterator<Item = Influence> + Clone {
        let (joints, weights) = self.stored(vertex);
        joints
            .iter()
            .zip(weights)
            .map(|(&joint, &weight)| Influence { joint, weight })
    }

    /// Blank beyond the width, so that rows of different widths compare.
    #[inline]
    pub fn slot(&self, vertex: usize, slot: usize) -> Influence {
        self.slots(vertex).nth(slot).unwrap_or_default()
    }

    #[inline]
    pub fn row(&self, vertex: usize) -> Row {
        self.slots(vertex).collect()
    }

    pub fn total(&self, vertex: usize) -> f32 {
        self.slots(vertex)
            .fold(0.0, |total, each| total + each.weight)
    }

    pub fn used_count(&self, vertex: usize) -> usize {
        self.slots(vertex).filter(|each| each.weight != 0.0).count()
    }

    /// How many sets, counted from the first, hold every weight that is not zero.
    pub fn sets_in_use(&self) -> usize {
        let mut sets = 0;
        for block in &self.blocks {
            while block.width > sets * SET_WIDTH
                && block
                    .weights
                    .chunks_exact(block.width)
                    .any(|row| row[sets * SET_WIDTH..].iter().any(|&weight| weight != 0.0))
            {
                sets += 1;
            }
        }
        sets
    }

    /// The Khronos validator's rule, with its order of addition.
    #[inline]
    pub fn sums_to_one(&self, vertex: usize) -> bool {
        let weights = self.stored(vertex).1;
        if let (WeightFormat::Float, Ok(&set)) =
            (self.format, <&[f32; SET_WIDTH]>::try_from(weights))
        {
            let [x, y, z, w] = set.map(|weight| if weight < 0.0 { 0.0 } else { weight });
            return (x + y + z + w - 1.0).abs()
                <= 2e-7
                    * set
                        .map(|weight| f32::from(weight != 0.0))
                        .iter()
                        .sum::<f32>();
        }
        if let Some(steps) = self.format.steps() {
            return (weights.iter().sum::<f32>() - 1.0).abs() * steps < 0.5;
        }
        let (mut total, mut used) = (0.0f32, 0.0f32);
        for component in 0..SET_WIDTH {
            for set in weights.as_chunks::<SET_WIDTH>().0 {
                // Like the validator, which reports a negative weight and then leaves it out.
                total += if set[component] < 0.0 {
                    0.0
                } else {
                    set[component]
                };
                used += f32::from(set[component] != 0.0);
            }
        }
        (total - 1.0).abs() <= 2e-7 * used
    }

    /// The joint with the most weight, counting a repeated joint once. Ties go to the lower slot
    /// number, so that the order of a vertex's slots does not matter.
    pub fn dominant(&self, vertex: usize, joint_count: usize) -> Option<JointSlot> {
        let real = self
            .slots(vertex)
            .filter(|each| each.takes_effect(joint_count));
        if let Some(first) = real.clone().next().filter(|first| {
            real.clone().all(|each| each.weight > 0.0)
                && 2.0 * first.weight > real.clone().map(|each| each.weight).sum()
        }) {
            return Some(first.joint);
        }
        let mut best = Influence::default();
        for candidate in real.clone() {
            let weight = real
                .clone()
                .filter(|each| each.joint == candidate.joint)
                .map(|each| each.weight)
                .sum();
            if weight > best.weight || (weight == best.weight && candidate.joint < best.joint) {
                best = Influence {
                    weight,
                    ..candidate
                };
            }
        }
        (best.weight > 0.0).then_some(best.joint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::row;

    fn one_vertex(slots: &[(u16, f32)], format: WeightFormat) -> Influences {
        let mut influences = Influences::blank(1, SET_WIDTH, format);
        influences.set_row(0, &row(slots));
        influences
    }

    #[test]
    fn the_sum_rule_is_the_validators() {
        assert!(one_vertex(&[(0, 0.5), (1, 0.500_000_3)], WeightFormat::Float).sums_to_one(0));
        assert!(!one_vertex(&[(0, 0.5), (1, 0.500_000_6)], WeightFormat::Float).sums_to_one(0));
        assert!(!one_vertex(&[(0, f32::NAN)], WeightFormat::Float).sums_to_one(0));
        assert!(!one_vertex(&[], WeightFormat::Float).sums_to_one(0));
        assert!(!one_vertex(&[(0, 65534.0 / 65535.0)], WeightFormat::U16).sums_to_one(0));
    }

    #[test]
    fn a_fifth_influence_adds_a_set_and_keeps_other_rows() {
        let mut influences = Influences::blank(2, SET_WIDTH, WeightFormat::Float);
        influences.set_row(1, &row(&[(3, 0.0), (7, 1.0)]));
        influences.set_row(0, &row(&[(0, 0.2), (1, 0.2), (2, 0.2), (3, 0.2), (4, 0.2)]));
        assert_eq!((influences.widest(), influences.sets_in_use()), (8, 2));
        assert_eq!(influences.row(1), row(&[(3, 0.0), (7, 1.0)]));
    }

    #[test]
    fn an_edit_copies_and_widens_only_its_own_block() {
        let before = Influences::blank(BLOCK_ROWS * 3 + 1, 12, WeightFormat::Float);
        let mut after = before.clone();
        after.rewrite(
            &[3, 300, 301],
            |&vertex| vertex,
            |&vertex| {
                Some(row(
                    &[(vertex as u16, 0.1); 9][..if vertex == 300 { 9 } else { 0 }]
                ))
            },
        );
        assert_eq!(
            (
                after.blocks_unlike(&before).collect::<Vec<_>>(),
                after.rows_unlike(&before)
            ),
            (vec![1], vec![300])
        );
        assert_eq!(
            after
                .blocks()
                .iter()
                .map(|block| block.width())
                .collect::<Vec<_>>(),
            [4, 12, 4, 4]
        );
    }

    #[test]
    fn the_dominant_joint_ignores_slot_order_and_faults() {
        let dominant = |slots| one_vertex(slots, WeightFormat::Float).dominant(0, 4);
        assert_eq!(dominant(&[(2, 0.5), (1, 0.5)]), Some(JointSlot(1)));
        assert_eq!(
            dominant(&[(1, 0.4), (3, 0.3), (3, 0.3)]),
            Some(JointSlot(3))
        );
        assert_eq!(
            dominant(&[(9, 0.9), (0, f32::NAN), (2, 0.1)]),
            Some(JointSlot(2))
        );
        assert_eq!(dominant(&[(1, -1.0)]), None);
    }
}
