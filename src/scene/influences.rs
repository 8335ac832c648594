use super::{Influence, JointSlot, Revision, Row};

/// Slots in one `JOINTS_n`/`WEIGHTS_n` pair.
pub const SET_WIDTH: usize = 4;

/// How the file stores weights, from the finest to the coarsest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
        self.steps().map_or(weight, |steps| (weight.clamp(0.0, 1.0) * steps).round() / steps)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::U16 => "u16",
            Self::U8 => "u8",
        }
    }
}

/// The joints and weights of one surface exactly as stored, `width` slots a vertex.
#[derive(Clone, Debug, Default)]
pub struct Influences {
    width: usize,
    joints: Vec<JointSlot>,
    weights: Vec<f32>,
    format: WeightFormat,
    revision: Revision,
}

impl Influences {
    pub fn new(width: usize, joints: Vec<JointSlot>, weights: Vec<f32>, format: WeightFormat) -> Self {
        Self { width, joints, weights, format, revision: Revision::next() }
    }

    pub fn blank(vertex_count: usize, width: usize, format: WeightFormat) -> Self {
        let slots = vertex_count * width;
        Self::new(width, vec![JointSlot(0); slots], vec![0.0; slots], format)
    }

    /// A multiple of [`SET_WIDTH`]; 0 where the surface has no weights.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn vertex_count(&self) -> usize {
        self.weights.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn format(&self) -> WeightFormat {
        self.format
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn joints(&self) -> &[JointSlot] {
        &self.joints
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    #[inline]
    pub fn slots(&self, vertex: usize) -> impl Iterator<Item = Influence> + Clone {
        let range = vertex * self.width..(vertex + 1) * self.width;
        let pairs = self.joints[range.clone()].iter().zip(&self.weights[range]);
        pairs.map(|(&joint, &weight)| Influence { joint, weight })
    }

    /// Blank beyond the width, so that surfaces of different widths compare.
    pub fn slot(&self, vertex: usize, slot: usize) -> Influence {
        if slot >= self.width {
            return Influence::default();
        }
        let index = vertex * self.width + slot;
        Influence { joint: self.joints[index], weight: self.weights[index] }
    }

    pub fn row(&self, vertex: usize) -> Row {
        self.slots(vertex).collect()
    }

    pub fn total(&self, vertex: usize) -> f32 {
        self.slots(vertex).fold(0.0, |total, each| total + each.weight)
    }

    pub fn used_count(&self, vertex: usize) -> usize {
        self.slots(vertex).filter(|each| each.weight != 0.0).count()
    }

    /// Adds sets if the row needs them.
    pub fn set_row(&mut self, vertex: usize, row: &Row) {
        if row.slots().len() > self.width {
            self.widen(row.slots().len().next_multiple_of(SET_WIDTH));
        }
        for slot in 0..self.width {
            let influence = row.slots().get(slot).copied().unwrap_or_default();
            self.joints[vertex * self.width + slot] = influence.joint;
            self.weights[vertex * self.width + slot] = influence.weight;
        }
        self.revision = Revision::next();
    }

    fn widen(&mut self, width: usize) {
        let mut wider = Self::blank(self.vertex_count(), width, self.format);
        for vertex in 0..self.vertex_count() {
            let old = vertex * self.width..(vertex + 1) * self.width;
            wider.joints[vertex * width..][..self.width].copy_from_slice(&self.joints[old.clone()]);
            wider.weights[vertex * width..][..self.width].copy_from_slice(&self.weights[old]);
        }
        *self = wider;
    }

    /// How many sets, counted from the first, hold every weight that is not zero.
    pub fn sets_in_use(&self) -> usize {
        let rows = self.weights.chunks_exact(self.width.max(1));
        let last = rows.filter_map(|row| row.iter().rposition(|&weight| weight != 0.0)).max();
        last.map_or(0, |slot| slot / SET_WIDTH + 1)
    }

    /// The Khronos validator's rule, with its order of addition.
    pub fn sums_to_one(&self, vertex: usize) -> bool {
        let weights = &self.weights[vertex * self.width..][..self.width];
        if let Some(steps) = self.format.steps() {
            return (weights.iter().sum::<f32>() - 1.0).abs() * steps < 0.5;
        }
        let (mut total, mut used) = (0.0f32, 0.0f32);
        for component in 0..SET_WIDTH {
            for &weight in weights.iter().skip(component).step_by(SET_WIDTH) {
                total += weight;
                used += f32::from(weight != 0.0);
            }
        }
        (total - 1.0).abs() <= 2e-7 * used
    }

    /// The joint with the most weight, counting a repeated joint once. Ties go to the lower slot
    /// number, so that the order of a vertex's slots does not matter.
    pub fn dominant(&self, vertex: usize, joint_count: usize) -> Option<JointSlot> {
        let real = self.slots(vertex).filter(|each| each.takes_effect(joint_count));
        let mut best = Influence::default();
        for candidate in real.clone() {
            let weight =
                real.clone().filter(|each| each.joint == candidate.joint).map(|each| each.weight).sum();
            if weight > best.weight || (weight == best.weight && candidate.joint < best.joint) {
                best = Influence { weight, ..candidate };
            }
        }
        (best.weight > 0.0).then_some(best.joint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::row;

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
        assert_eq!((influences.width(), influences.sets_in_use()), (8, 2));
        assert_eq!(influences.row(1), row(&[(3, 0.0), (7, 1.0)]));
    }

    #[test]
    fn the_dominant_joint_ignores_slot_order_and_faults() {
        let dominant = |slots| one_vertex(slots, WeightFormat::Float).dominant(0, 4);
        assert_eq!(dominant(&[(2, 0.5), (1, 0.5)]), Some(JointSlot(1)));
        assert_eq!(dominant(&[(1, 0.4), (3, 0.3), (3, 0.3)]), Some(JointSlot(3)));
        assert_eq!(dominant(&[(9, 0.9), (0, f32::NAN), (2, 0.1)]), Some(JointSlot(2)));
        assert_eq!(dominant(&[(1, -1.0)]), None);
    }
}
