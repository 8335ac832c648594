use super::WeightFormat;

/// An index into a skin's list of joints, as vertices store it. Not a node index.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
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
pub struct Row(Vec<Influence>);

impl FromIterator<Influence> for Row {
    fn from_iter<I: IntoIterator<Item = Influence>>(slots: I) -> Self {
        let mut slots: Vec<_> = slots.into_iter().collect();
        while slots.last() == Some(&Influence::default()) {
            slots.pop();
        }
        Self(slots)
    }
}

impl Row {
    pub fn slots(&self) -> &[Influence] {
        &self.0
    }

    /// The slots whose weight is not zero, faulty ones included.
    pub fn used(&self) -> impl Iterator<Item = Influence> {
        self.0.iter().copied().filter(|influence| influence.weight != 0.0)
    }

    pub fn total(&self) -> f32 {
        self.0.iter().fold(0.0, |total, influence| total + influence.weight)
    }

    pub fn weight_of(&self, joint: JointSlot) -> f32 {
        self.used().filter(|influence| influence.joint == joint).fold(0.0, |total, each| total + each.weight)
    }

    /// Drops what glTF forbids, merges repeated joints and puts the largest weight first.
    pub fn tidied(&self, joint_count: usize) -> Self {
        let mut slots: Vec<Influence> = Vec::with_capacity(self.0.len());
        for influence in self.used().filter(|each| each.takes_effect(joint_count) && each.weight > 0.0) {
            match slots.iter_mut().find(|slot| slot.joint == influence.joint) {
                Some(slot) => slot.weight = (slot.weight + influence.weight).min(f32::MAX),
                None => slots.push(influence),
            }
        }
        Self::largest_first(slots)
    }

    /// Rounds a tidy row to values that `format` can store, leaving its total as it falls.
    pub fn rounded(&self, format: WeightFormat) -> Self {
        Self::largest_first(
            self.0.iter().map(|each| Influence { weight: format.round(each.weight), ..*each }).collect(),
        )
    }

    /// Scales a tidy row to total exactly 1 in `format`. The weight of `pinned` stays as it is, if
    /// another joint can absorb the difference. `None` if there is no weight to scale.
    pub fn normalized(&self, format: WeightFormat, pinned: Option<JointSlot>) -> Option<Self> {
        let (kept, mut free): (Vec<Influence>, Vec<_>) =
            self.0.iter().partition(|each| Some(each.joint) == pinned && self.0.len() > 1);
        let kept = kept.first().map(|each| Influence { weight: format.round(each.weight.min(1.0)), ..*each });
        let room = 1.0 - kept.map_or(0.0, |each| f64::from(each.weight));
        let total: f64 = free.iter().map(|each| f64::from(each.weight)).sum();
        if total <= 0.0 {
            return None;
        }
        let share = |each: &Influence| f64::from(each.weight) / total * room;
        match format.steps() {
            None => free.iter_mut().for_each(|each| each.weight = share(each) as f32),
            Some(steps) => {
                let exact: Vec<f64> = free.iter().map(|each| share(each) * f64::from(steps)).collect();
                let counts = apportion(&exact, (room * f64::from(steps)).round() as i64);
                free.iter_mut().zip(counts).for_each(|(each, count)| each.weight = count as f32 / steps);
            }
        }
        free.extend(kept);
        Some(Self::largest_first(free))
    }

    fn largest_first(mut slots: Vec<Influence>) -> Self {
        slots.retain(|each| each.weight > 0.0);
        slots.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
        Self(slots)
    }
}

/// Rounds shares, largest first, to whole numbers that add up to `total`. The largest takes the
/// remainder; only if it is too small to give that much do the next ones help.
fn apportion(exact: &[f64], total: i64) -> Vec<i64> {
    let mut counts: Vec<i64> = exact.iter().map(|share| share.round() as i64).collect();
    let mut remainder = total - counts.iter().sum::<i64>();
    for count in &mut counts {
        let change = remainder.max(-*count);
        *count += change;
        remainder -= change;
    }
    counts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::scene::Influences;
    use crate::scene::fixtures::{row, seeded};

    #[test]
    fn tidying_drops_merges_and_sorts() {
        let faulty = row(&[(1, 0.125), (9, 0.5), (2, f32::NAN), (0, -0.25), (3, 0.25), (1, 0.25), (2, 0.0)]);
        assert_eq!(faulty.tidied(4), row(&[(1, 0.375), (3, 0.25)]));
    }

    #[test]
    fn a_pinned_weight_stays_and_the_others_keep_their_ratio() {
        let typed = row(&[(0, 0.6), (1, 0.5), (2, 0.2)]).normalized(WeightFormat::Float, Some(JointSlot(1)));
        assert_eq!(typed, Some(row(&[(1, 0.5), (0, 0.375), (2, 0.125)])));
    }

    #[test]
    fn the_largest_byte_takes_the_remainder() {
        // 127.5 + 63.75 + 63.75 rounds to 256.
        let bytes = row(&[(0, 0.5), (1, 0.25), (2, 0.25)]).normalized(WeightFormat::U8, None);
        assert_eq!(bytes, Some(row(&[(0, 127.0 / 255.0), (1, 64.0 / 255.0), (2, 64.0 / 255.0)])));
    }

    proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn any_row_normalizes_to_a_valid_total(
            weights in prop::collection::vec(prop_oneof![1e-6f32..2.0, Just(1.0), Just(1e30)], 1..200),
            format in prop::sample::select(vec![WeightFormat::Float, WeightFormat::U8, WeightFormat::U16]),
            pinned in prop::option::of(0u16..4),
        ) {
            let slots: Vec<_> = weights.iter().enumerate().map(|(joint, &weight)| (joint as u16, weight)).collect();
            let result = row(&slots).tidied(256).normalized(format, pinned.map(JointSlot)).unwrap();
            prop_assert!(result.slots().is_sorted_by(|a, b| a.weight >= b.weight));
            let mut stored = Influences::blank(1, 4, format);
            stored.set_row(0, &result);
            prop_assert!(stored.sums_to_one(0), "{result:?}");
            prop_assert_eq!(result.rounded(format), result);
        }
    }
}
