//! What every edit respects: locked joints, the influence cap, and sums of 1.

use std::collections::BTreeSet;

use crate::model::{JointSlot, NodeId, Row, Scene, Skin, VertexId};

/// Below this, what the locked weights leave over is only their rounding.
const NO_ROOM: f64 = 1.5e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub normalize: bool,
    pub cap: Option<usize>,
    pub locked: BTreeSet<NodeId>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            normalize: true,
            cap: None,
            locked: BTreeSet::new(),
        }
    }
}

impl Rules {
    pub fn normalizing(&self) -> Self {
        Self {
            normalize: true,
            ..self.clone()
        }
    }

    pub fn capped(&self, count: usize) -> Self {
        Self {
            cap: Some(self.cap.map_or(count, |cap| cap.min(count))),
            ..self.clone()
        }
    }

    /// Without a cap of the user's, an edit of many vertices must not add a set that an engine may
    /// ignore.
    pub fn within_slots(&self, scene: &Scene, vertex: VertexId) -> Self {
        let influences = scene.influences(vertex.part());
        self.capped(self.cap.unwrap_or_else(|| {
            influences
                .width()
                .max(influences.used_count(vertex.index()))
        }))
    }

    #[inline]
    pub fn is_locked(&self, skin: &Skin, joint: JointSlot) -> bool {
        !self.locked.is_empty()
            && skin
                .node(joint)
                .is_some_and(|node| self.locked.contains(&node))
    }

    /// The row nearest to the tidy row `wanted` that keeps the rules and that the file can store.
    /// The weight of `pinned` stays as wanted where others can absorb the difference. `None` if
    /// there is no such row.
    #[inline]
    pub fn settle(
        &self,
        scene: &Scene,
        vertex: VertexId,
        wanted: Row,
        pinned: Option<JointSlot>,
    ) -> Option<Row> {
        let (skin, format) = (
            scene.rig.skin_of(vertex.part())?,
            scene.influences(vertex.part()).format(),
        );
        let (mut free, mut fixed) = (wanted, Row::default());
        if !self.locked.is_empty() {
            fixed = scene.tidy_row(vertex);
            fixed.retain(|each| self.is_locked(skin, each.joint));
            free.retain(|each| !self.is_locked(skin, each.joint));
        }
        let room = |fixed: &Row| 1.0 - fixed.used().map(|each| f64::from(each.weight)).sum::<f64>();
        let mut places = self
            .cap
            .map_or(usize::MAX, |cap| cap.saturating_sub(fixed.slots().len()));
        if let Some(joint) = pinned
            .filter(|&joint| places > 1 && free.slots().len() > 1 && free.weight_of(joint) > 0.0)
        {
            let most = if self.normalize {
                room(&fixed).max(0.0) as f32
            } else {
                1.0
            };
            fixed.add(joint, format.round(free.weight_of(joint).min(most)));
            free.retain(|each| each.joint != joint);
            places -= 1;
        }
        free.truncate(places);
        let slack = format
            .steps()
            .map_or(NO_ROOM, |steps| 0.25 / f64::from(steps));
        match room(&fixed) {
            _ if !self.normalize => free = free.rounded(format),
            left if left.abs() <= slack => free = Row::default(),
            left => (left > 0.0 && free.scale_to(left, format)).then_some(())?,
        }
        if !fixed.is_empty() {
            fixed
                .used()
                .for_each(|each| free.add(each.joint, each.weight));
            free.sort();
        }
        Some(free)
    }

    /// For operations that spread weight. Unasked, they never need more slots than the file or the
    /// vertex has.
    #[inline]
    pub fn settle_spread(&self, scene: &Scene, vertex: VertexId, mut wanted: Row) -> Option<Row> {
        /// Less than this is lost in any 16-bit format, and only makes a vertex dearer to skin.
        const TRACE: f32 = 1e-5;
        let (skin, influences) = (
            scene.rig.skin_of(vertex.part())?,
            scene.influences(vertex.part()),
        );
        let locked = influences
            .slots(vertex.index())
            .filter(|each| each.weight != 0.0 && self.is_locked(skin, each.joint))
            .count();
        wanted.retain(|each| each.weight > TRACE && !self.is_locked(skin, each.joint));
        if self.cap.is_none() && wanted.slots().len() + locked > influences.width() {
            wanted.truncate(
                influences
                    .width()
                    .max(influences.used_count(vertex.index()))
                    - locked,
            );
        }
        self.settle(scene, vertex, wanted, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};

    fn settled(rules: Rules, wanted: &[(u16, f32)], pinned: Option<u16>) -> Option<Row> {
        let (mut scene, vertex) = (tube(5), tube_vertex(0, 1));
        set_row(&mut scene, vertex, &[(0, 0.75), (4, 0.25)]);
        rules.settle(&scene, vertex, row(wanted).tidied(5), pinned.map(JointSlot))
    }

    #[test]
    fn a_locked_weight_stays_and_a_pinned_one_gets_at_most_what_is_left() {
        let locked = || Rules {
            locked: [NodeId(4)].into(),
            ..Rules::default()
        };
        assert_eq!(
            settled(locked(), &[(0, 0.5), (1, 0.25), (4, 0.9)], None),
            Some(row(&[(0, 0.5), (1, 0.25), (4, 0.25)]))
        );
        assert_eq!(
            settled(locked(), &[(0, 0.5), (1, 0.9)], Some(1)),
            Some(row(&[(1, 0.75), (4, 0.25)]))
        );
        assert_eq!(settled(locked(), &[(4, 1.0)], None), None);
    }

    #[test]
    fn flooding_adds_a_fifth_influence_only_under_a_higher_cap() {
        let (mut scene, vertex) = (tube(5), tube_vertex(0, 1));
        set_row(
            &mut scene,
            vertex,
            &[(0, 0.5), (1, 0.25), (2, 0.125), (3, 0.125)],
        );
        let flooded = |rules: Rules| {
            let half = crate::ops::Adjust::Set(0.5);
            let row = crate::ops::adjust(&scene, &rules, &vec![vertex].into(), &[NodeId(4)], half)
                .row(vertex);
            (row.used().count(), row.weight_of(JointSlot(4)))
        };
        assert_eq!(
            [Rules::default(), Rules::default().capped(8)].map(flooded),
            [(4, 0.5), (5, 0.5)]
        );
    }

    #[test]
    fn the_cap_drops_the_lightest_but_never_the_pinned() {
        let wanted = [(0, 0.5), (1, 0.375), (2, 0.125)];
        assert_eq!(
            settled(Rules::default().capped(2), &wanted, Some(2)),
            Some(row(&[(0, 0.875), (2, 0.125)]))
        );
        assert_eq!(
            settled(
                Rules {
                    normalize: false,
                    ..Rules::default().capped(2)
                },
                &wanted,
                None
            ),
            Some(row(&wanted[..2]))
        );
    }
}
