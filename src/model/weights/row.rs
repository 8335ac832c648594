//! The weights of one vertex, and the arithmetic on them.

use smallvec::SmallVec;

use crate::model::WeightFormat;

/// An index into a skin's list of joints, as vertices store it. It is not a node index.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct JointSlot(pub u16);

impl JointSlot {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Influence {
    pub joint: JointSlot,
    pub weight: f32,
}

impl Influence {
    /// Whether this moves the vertex under a skin of `joint_count` joints.
    pub fn takes_effect(&self, joint_count: usize) -> bool {
        self.weight != 0.0 && self.weight.is_finite() && self.joint.index() < joint_count
    }
}

/// Compares bits, so that a NaN equals itself and undo can be checked exactly.
impl PartialEq for Influence {
    fn eq(&self, other: &Self) -> bool {
        self.joint == other.joint && self.weight.to_bits() == other.weight.to_bits()
    }
}

/// The slots of one vertex in stored order, without the blank ones at the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row(SmallVec<[Influence; 12]>);

impl FromIterator<Influence> for Row {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Influence>>(slots: I) -> Self {
        let mut row = Self(slots.into_iter().collect());
        while row.0.last() == Some(&Influence::default()) {
            row.0.pop();
        }
        row
    }
}

impl Row {
    /// A row in which one joint has all the weight.
    pub fn rigid(joint: JointSlot) -> Self {
        [Influence { joint, weight: 1.0 }].into_iter().collect()
    }

    #[inline]
    pub fn slots(&self) -> &[Influence] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The slots whose weight is not zero, faulty ones included.
    #[inline]
    pub fn used(&self) -> impl Iterator<Item = Influence> + Clone {
        self.0
            .iter()
            .copied()
            .filter(|influence| influence.weight != 0.0)
    }

    /// The used slots as they are stored, duplicates and all, in the order of their weights.
    pub fn largest_first(&self) -> Vec<Influence> {
        let mut used: Vec<Influence> = self.used().collect();
        used.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        used
    }

    pub fn total(&self) -> f32 {
        self.0
            .iter()
            .fold(0.0, |total, influence| total + influence.weight)
    }

    pub fn weight_of(&self, joint: JointSlot) -> f32 {
        self.used()
            .filter(|influence| influence.joint == joint)
            .fold(0.0, |total, each| total + each.weight)
    }

    /// The most that one joint's weight differs by.
    pub fn distance(&self, other: &Self) -> f32 {
        self.used()
            .chain(other.used())
            .map(|each| (self.weight_of(each.joint) - other.weight_of(each.joint)).abs())
            .fold(0.0, f32::max)
    }

    /// Adds weight to the joint's slot, or to a new slot if the joint has none.
    #[inline]
    pub fn add(&mut self, joint: JointSlot, weight: f32) {
        match self.0.iter_mut().find(|slot| slot.joint == joint) {
            Some(slot) => slot.weight = (slot.weight + weight).min(f32::MAX),
            None => self.0.push(Influence { joint, weight }),
        }
    }

    /// The sum of rows, each times its factor, as a tidy row.
    pub fn mix<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Self::default();
        for (row, factor) in parts {
            for each in row.used() {
                sum.add(each.joint, each.weight * factor);
            }
        }
        sum.sort();
        sum
    }

    #[inline]
    pub fn retain(&mut self, keep: impl Fn(&Influence) -> bool) {
        self.0.retain(|each| keep(each));
    }

    #[inline]
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// Drops what glTF forbids, merges repeated joints and puts the largest weight first.
    #[inline]
    pub fn tidy(slots: impl IntoIterator<Item = Influence>, joint_count: usize) -> Self {
        let mut row = Self::default();
        for each in slots
            .into_iter()
            .filter(|each| each.weight > 0.0 && each.takes_effect(joint_count))
        {
            row.add(each.joint, each.weight);
        }
        row.sort();
        row
    }

    pub fn tidied(&self, joint_count: usize) -> Self {
        Self::tidy(self.used(), joint_count)
    }

    /// Puts the largest weight first, and drops the weights that are not positive.
    #[inline]
    pub fn sort(&mut self) {
        if !self.0.iter().all(|each| each.weight > 0.0) {
            self.0.retain(|each| each.weight > 0.0);
        }
        // The bits of positive floats are ordered as the floats are.
        let key =
            |each: &Influence| u64::from(!each.weight.to_bits()) << 16 | u64::from(each.joint.0);
        if !self.0.is_sorted_by_key(key) {
            self.0.sort_unstable_by_key(key);
        }
    }

    /// Rounds a tidy row to values that `format` can store, leaving its total as it falls.
    pub fn rounded(mut self, format: WeightFormat) -> Self {
        for each in &mut self.0 {
            each.weight = format.round(each.weight);
        }
        self.sort();
        self
    }

    /// Scales a tidy row to total exactly 1 in `format`. `None` if there is no weight to scale.
    #[inline]
    pub fn normalized(mut self, format: WeightFormat) -> Option<Self> {
        self.scale_to(1.0, format).then_some(self)
    }

    /// Scales a tidy row to exactly this total in `format`. Returns whether there was weight to
    /// scale.
    #[inline]
    pub fn scale_to(&mut self, total: f64, format: WeightFormat) -> bool {
        let current: f64 = self.0.iter().map(|each| f64::from(each.weight)).sum();
        let factor = total / current;
        if !factor.is_finite() {
            return false;
        }
        if let Some(steps) = format.steps() {
            self.scale_in_steps(factor, total, steps);
        } else {
            for each in &mut self.0 {
                each.weight = (f64::from(each.weight) * factor) as f32;
            }
        }
        self.sort();
        true
    }

    /// Scales by `factor` to whole numbers of steps, which come to `total` exactly.
    #[inline]
    fn scale_in_steps(&mut self, factor: f64, total: f64, steps: f32) {
        for each in &mut self.0 {
            each.weight = (f64::from(each.weight) * factor * f64::from(steps)).round() as f32;
        }
        // The largest takes the remainder. The next ones help only if it is too small to give that
        // much.
        let mut remainder = (total * f64::from(steps)).round() as f32 - self.total();
        for each in &mut self.0 {
            let change = remainder.max(-each.weight);
            each.weight = (each.weight + change) / steps;
            remainder -= change;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures::{row, seeded};
    use crate::model::{Influences, VertexIndex};

    #[test]
    fn tidying_drops_merges_and_sorts() {
        let faulty = row(&[
            (1, 0.125),
            (9, 0.5),
            (2, f32::NAN),
            (0, -0.25),
            (3, 0.25),
            (1, 0.25),
            (2, 0.0),
        ]);
        assert_eq!(faulty.tidied(4), row(&[(1, 0.375), (3, 0.25)]));
    }

    #[test]
    fn the_largest_byte_takes_the_remainder() {
        // 127.5 + 63.75 + 63.75 rounds to 256.
        let bytes = row(&[(0, 0.5), (1, 0.25), (2, 0.25)]).normalized(WeightFormat::U8);
        assert_eq!(
            bytes,
            Some(row(&[
                (0, 127.0 / 255.0),
                (1, 64.0 / 255.0),
                (2, 64.0 / 255.0)
            ]))
        );
    }

    fn any_weights() -> impl Strategy<Value = Vec<f32>> {
        prop::collection::vec(prop_oneof![1e-6f32..2.0, Just(1.0), Just(1e30)], 1..200)
    }

    fn any_format() -> impl Strategy<Value = WeightFormat> {
        prop::sample::select(vec![
            WeightFormat::Float,
            WeightFormat::U8,
            WeightFormat::U16,
        ])
    }

    proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn any_row_normalizes_to_a_valid_total(weights in any_weights(), format in any_format()) {
            let slots: Vec<(u16, f32)> = (0..).zip(weights).collect();
            let result = row(&slots).tidied(256).normalized(format).unwrap();
            prop_assert!(result.slots().is_sorted_by(|a, b| a.weight >= b.weight));
            let mut stored = Influences::blank(1, 4, format);
            stored.set_row(VertexIndex(0), &result);
            prop_assert!(stored.sums_to_one(VertexIndex(0)), "{result:?}");
            prop_assert_eq!(result.clone().rounded(format), result);
        }
    }
}
