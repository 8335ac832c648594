//! The joints and weights of one surface, held in blocks that snapshots share.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{
    BLOCK_ROWS, Block, Influence, JointSlot, Revision, Row, SET_WIDTH, VertexIndex, WeightFormat,
};

/// Fewer blocks than this are not worth handing to another core.
const GRAIN_BLOCKS: usize = 64;
/// Rewriting a block is more work than reading it, so fewer are enough for a task.
const REWRITE_GRAIN_BLOCKS: usize = 4;

/// How far the Khronos validator lets a total of floats miss 1, for each weight that is not zero.
const SUM_TOLERANCE: f32 = 2e-7;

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
            Arc::new(Block::new(width, joints, weights))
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

    /// Weights for `vertex_count` vertices, each with the row that its `original` has here.
    pub fn picked(
        &self,
        vertex_count: usize,
        original: impl Fn(VertexIndex) -> VertexIndex + Sync,
    ) -> Self {
        let mut picked = Self::blank(vertex_count, self.width, self.format);
        if self.width > 0 {
            let vertices: Vec<VertexIndex> = picked.vertices().collect();
            let row = |&vertex: &VertexIndex| Some(self.row(original(vertex)));
            picked.rewrite(&vertices, |&vertex| vertex, row);
        }
        picked
    }

    /// The slots of a vertex when the file was opened: a multiple of [`SET_WIDTH`], or 0.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The most slots that a vertex has, counting those that edits have added.
    pub fn widest(&self) -> usize {
        self.blocks
            .iter()
            .map(|block| block.width())
            .fold(self.width, usize::max)
    }

    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// Every vertex, in order.
    pub fn vertices(
        &self,
    ) -> impl DoubleEndedIterator<Item = VertexIndex> + ExactSizeIterator + Clone + use<> {
        VertexIndex::all(self.vertex_count)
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
        self.blocks[at] = block;
        self.revision = Revision::next();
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

    /// The vertices whose weights differ from those in another state of the same surface, in order.
    pub fn rows_unlike(&self, other: &Self) -> Vec<VertexIndex> {
        let blocks: Vec<usize> = self.blocks_unlike(other).collect();
        let rows = |at: usize| {
            self.blocks[at]
                .rows_unlike(&other.blocks[at])
                .map(move |row| VertexIndex::new(at * BLOCK_ROWS + row))
        };
        blocks
            .into_par_iter()
            .with_min_len(GRAIN_BLOCKS)
            .flat_map_iter(rows)
            .collect()
    }

    /// The vertices that are wanted, in order.
    pub fn rows_where(&self, wanted: impl Fn(VertexIndex) -> bool + Sync) -> Vec<VertexIndex> {
        let rows = |at| {
            self.rows_of_block(at)
                .map(VertexIndex::new)
                .filter(|&vertex| wanted(vertex))
        };
        (0..self.blocks.len())
            .into_par_iter()
            .with_min_len(GRAIN_BLOCKS)
            .flat_map_iter(rows)
            .collect()
    }

    /// The range that a block covers in any list that has an entry for each vertex.
    pub fn rows_of_block(&self, at: usize) -> std::ops::Range<usize> {
        at * BLOCK_ROWS..self.vertex_count.min((at + 1) * BLOCK_ROWS)
    }

    /// Gives the vertex of each item its new row, if any. The items must be in the order of their
    /// vertices.
    pub fn rewrite<T: Sync>(
        &mut self,
        items: &[T],
        vertex_of: impl Fn(&T) -> VertexIndex + Sync,
        row_for: impl Fn(&T) -> Option<Row> + Sync,
    ) {
        let groups: Vec<&[T]> = items
            .chunk_by(|a, b| block_of(vertex_of(a)) == block_of(vertex_of(b)))
            .collect();
        let rewrite_block = |group: &[T]| {
            let at = block_of(vertex_of(&group[0]));
            let mut block = Cow::Borrowed(&*self.blocks[at]);
            for item in group {
                let row = row_in_block(vertex_of(item));
                if let Some(new) = row_for(item)
                    && !block.holds(row, new.slots())
                {
                    block.to_mut().set(row, new.slots());
                }
            }
            match block {
                Cow::Owned(changed) => Some((at, Arc::new(changed))),
                Cow::Borrowed(_) => None,
            }
        };
        let rewritten: Vec<_> = groups
            .into_par_iter()
            .with_min_len(REWRITE_GRAIN_BLOCKS)
            .filter_map(rewrite_block)
            .collect();
        for (at, block) in rewritten {
            self.set_block(at, block);
        }
    }

    pub fn set_row(&mut self, vertex: VertexIndex, row: &Row) {
        Arc::make_mut(&mut self.blocks[block_of(vertex)]).set(row_in_block(vertex), row.slots());
        self.revision = Revision::next();
    }

    #[inline]
    fn stored(&self, vertex: VertexIndex) -> (&[JointSlot], &[f32]) {
        match self.blocks.get(block_of(vertex)) {
            Some(block) => block.stored(row_in_block(vertex)),
            None => (&[], &[]),
        }
    }

    /// The row of a vertex as arrays, if it has just one set.
    #[inline]
    pub fn single_set(
        &self,
        vertex: VertexIndex,
    ) -> Option<(&[JointSlot; SET_WIDTH], &[f32; SET_WIDTH])> {
        let (joints, weights) = self.stored(vertex);
        Some((joints.try_into().ok()?, weights.try_into().ok()?))
    }

    /// The stored slots of a vertex. There are none where the surface has no weights.
    #[inline]
    pub fn slots(&self, vertex: VertexIndex) -> impl Iterator<Item = Influence> + Clone {
        let (joints, weights) = self.stored(vertex);
        joints
            .iter()
            .zip(weights)
            .map(|(&joint, &weight)| Influence { joint, weight })
    }

    /// One slot of a vertex. It is blank beyond the width, so that rows of different widths
    /// compare.
    #[inline]
    pub fn slot(&self, vertex: VertexIndex, slot: usize) -> Influence {
        self.slots(vertex).nth(slot).unwrap_or_default()
    }

    #[inline]
    pub fn row(&self, vertex: VertexIndex) -> Row {
        self.slots(vertex).collect()
    }

    pub fn total(&self, vertex: VertexIndex) -> f32 {
        self.slots(vertex)
            .fold(0.0, |total, each| total + each.weight)
    }

    pub fn used_count(&self, vertex: VertexIndex) -> usize {
        self.slots(vertex).filter(|each| each.weight != 0.0).count()
    }

    /// How many sets, counted from the first, hold every weight that is not zero.
    pub fn sets_in_use(&self) -> usize {
        let mut sets = 0;
        for block in &self.blocks {
            while block.has_weight_beyond(sets * SET_WIDTH) {
                sets += 1;
            }
        }
        sets
    }

    /// Whether the weights total 1 by the Khronos validator's rule, with its order of addition.
    #[inline]
    pub fn sums_to_one(&self, vertex: VertexIndex) -> bool {
        // The validator reports a negative weight, and then leaves it out of the total.
        let not_negative = |weight: f32| if weight < 0.0 { 0.0 } else { weight };
        let (_, weights) = self.stored(vertex);
        if self.format == WeightFormat::Float
            && let Ok(&set) = <&[f32; SET_WIDTH]>::try_from(weights)
        {
            let [x, y, z, w] = set.map(not_negative);
            let used: f32 = set.map(|weight| f32::from(weight != 0.0)).iter().sum();
            return (x + y + z + w - 1.0).abs() <= SUM_TOLERANCE * used;
        }
        if let Some(steps) = self.format.steps() {
            return (weights.iter().sum::<f32>() - 1.0).abs() * steps < 0.5;
        }
        let mut total = 0.0f32;
        let mut used = 0.0f32;
        for component in 0..SET_WIDTH {
            for set in weights.as_chunks::<SET_WIDTH>().0 {
                total += not_negative(set[component]);
                used += f32::from(set[component] != 0.0);
            }
        }
        (total - 1.0).abs() <= SUM_TOLERANCE * used
    }

    /// The joint with the most weight, counting a repeated joint once. Ties go to the lower slot
    /// number, so that the order of a vertex's slots does not matter.
    pub fn dominant(&self, vertex: VertexIndex, joint_count: usize) -> Option<JointSlot> {
        let effective = self
            .slots(vertex)
            .filter(|each| each.takes_effect(joint_count));
        // Most rows start with a weight of more than half their total, which settles it.
        if let Some(first) = effective.clone().next()
            && effective.clone().all(|each| each.weight > 0.0)
            && 2.0 * first.weight > effective.clone().map(|each| each.weight).sum()
        {
            return Some(first.joint);
        }
        let mut best = Influence::default();
        for candidate in effective.clone() {
            let weight = effective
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

#[inline]
fn block_of(vertex: VertexIndex) -> usize {
    vertex.index() / BLOCK_ROWS
}

#[inline]
fn row_in_block(vertex: VertexIndex) -> usize {
    vertex.index() % BLOCK_ROWS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::row;

    const FIRST: VertexIndex = VertexIndex(0);
    const SECOND: VertexIndex = VertexIndex(1);

    fn one_vertex(slots: &[(u16, f32)], format: WeightFormat) -> Influences {
        let mut influences = Influences::blank(1, SET_WIDTH, format);
        influences.set_row(FIRST, &row(slots));
        influences
    }

    #[test]
    fn the_sum_rule_is_the_validators() {
        assert!(one_vertex(&[(0, 0.5), (1, 0.500_000_3)], WeightFormat::Float).sums_to_one(FIRST));
        assert!(!one_vertex(&[(0, 0.5), (1, 0.500_000_6)], WeightFormat::Float).sums_to_one(FIRST));
        assert!(!one_vertex(&[(0, f32::NAN)], WeightFormat::Float).sums_to_one(FIRST));
        assert!(!one_vertex(&[], WeightFormat::Float).sums_to_one(FIRST));
        assert!(!one_vertex(&[(0, 65534.0 / 65535.0)], WeightFormat::U16).sums_to_one(FIRST));
    }

    #[test]
    fn a_fifth_influence_adds_a_set_and_keeps_other_rows() {
        let mut influences = Influences::blank(2, SET_WIDTH, WeightFormat::Float);
        influences.set_row(SECOND, &row(&[(3, 0.0), (7, 1.0)]));
        influences.set_row(
            FIRST,
            &row(&[(0, 0.2), (1, 0.2), (2, 0.2), (3, 0.2), (4, 0.2)]),
        );
        assert_eq!((influences.widest(), influences.sets_in_use()), (8, 2));
        assert_eq!(influences.row(SECOND), row(&[(3, 0.0), (7, 1.0)]));
    }

    #[test]
    fn an_edit_copies_and_widens_only_its_own_block() {
        let before = Influences::blank(BLOCK_ROWS * 3 + 1, 12, WeightFormat::Float);
        let mut after = before.clone();
        let new_row = |vertex: &VertexIndex| {
            let slot_count = if vertex.0 == 300 { 9 } else { 0 };
            Some(row(&vec![(vertex.0 as u16, 0.1); slot_count]))
        };
        after.rewrite(&[3, 300, 301].map(VertexIndex), |&vertex| vertex, new_row);
        assert_eq!(after.blocks_unlike(&before).collect::<Vec<_>>(), [1]);
        assert_eq!(after.rows_unlike(&before), [VertexIndex(300)]);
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
        let dominant = |slots| one_vertex(slots, WeightFormat::Float).dominant(FIRST, 4);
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
