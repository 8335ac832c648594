//! What every edit respects: locked joints, the influence cap, and sums of 1.

use std::collections::BTreeSet;

use crate::model::{JointSlot, NodeId, Row, Scene, Skin, VertexId};

/// Below this, what the locked weights leave over is only their rounding.
const NO_ROOM: f64 = 1.5e-7;
/// In an integer format, the same holds below this share of one step.
const NO_ROOM_STEPS: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// Whether the weights of a vertex must total 1.
    pub normalize: bool,
    /// The most influences that a vertex may have.
    pub cap: Option<usize>,
    /// The bones whose weights must not change.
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

    /// Caps at the slots that the vertex has, unless the user has set a cap. An edit of many
    /// vertices must not add a set that an engine may ignore.
    pub fn within_slots(&self, scene: &Scene, vertex: VertexId) -> Self {
        self.capped(self.cap.unwrap_or_else(|| slots_available(scene, vertex)))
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
        let skin = scene.rig.skin_of(vertex.part())?;
        let format = scene.influences(vertex.part()).format();
        // The fixed weights are kept exactly, and the free ones are scaled into the room that they
        // leave.
        let mut free = wanted;
        let mut fixed = Row::default();
        if !self.locked.is_empty() {
            fixed = scene.tidy_row(vertex);
            fixed.retain(|each| self.is_locked(skin, each.joint));
            free.retain(|each| !self.is_locked(skin, each.joint));
        }
        let mut places = self
            .cap
            .map_or(usize::MAX, |cap| cap.saturating_sub(fixed.slots().len()));
        if let Some(joint) = pinned
            && places > 1
            && free.slots().len() > 1
            && free.weight_of(joint) > 0.0
        {
            let most = if self.normalize {
                room_left_by(&fixed).max(0.0) as f32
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
            .map_or(NO_ROOM, |steps| NO_ROOM_STEPS / f64::from(steps));
        let room = room_left_by(&fixed);
        if !self.normalize {
            free = free.rounded(format);
        } else if room.abs() <= slack {
            free = Row::default();
        } else {
            let fills_room = room > 0.0 && free.scale_to(room, format);
            if !fills_room {
                return None;
            }
        }
        if !fixed.is_empty() {
            for each in fixed.used() {
                free.add(each.joint, each.weight);
            }
            free.sort();
        }
        Some(free)
    }

    /// Like [`Self::settle`], for operations that spread weight. Without a cap, the row never takes
    /// more slots than the file or the vertex has.
    #[inline]
    pub fn settle_spread(&self, scene: &Scene, vertex: VertexId, mut wanted: Row) -> Option<Row> {
        /// Less than this is lost in any 16-bit format, and only makes a vertex dearer to skin.
        const TRACE: f32 = 1e-5;
        let skin = scene.rig.skin_of(vertex.part())?;
        let influences = scene.influences(vertex.part());
        let locked = influences
            .slots(vertex.in_surface())
            .filter(|each| each.weight != 0.0 && self.is_locked(skin, each.joint))
            .count();
        wanted.retain(|each| each.weight > TRACE && !self.is_locked(skin, each.joint));
        if self.cap.is_none() && wanted.slots().len() + locked > influences.width() {
            wanted.truncate(slots_available(scene, vertex) - locked);
        }
        self.settle(scene, vertex, wanted, None)
    }
}

/// How much less than 1 the weights total.
#[inline]
fn room_left_by(row: &Row) -> f64 {
    1.0 - row.used().map(|each| f64::from(each.weight)).sum::<f64>()
}

/// The number of slots that the vertex's surface has, or that the vertex uses if that is more.
#[inline]
fn slots_available(scene: &Scene, vertex: VertexId) -> usize {
    let influences = scene.influences(vertex.part());
    influences
        .width()
        .max(influences.used_count(vertex.in_surface()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, set_row, tube, tube_vertex};
    use crate::ops::{Adjust, adjust};

    fn settled(rules: Rules, wanted: &[(u16, f32)], pinned: Option<u16>) -> Option<Row> {
        let mut scene = tube(5);
        let vertex = tube_vertex(0, 1);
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
        let mut scene = tube(5);
        let vertex = tube_vertex(0, 1);
        set_row(
            &mut scene,
            vertex,
            &[(0, 0.5), (1, 0.25), (2, 0.125), (3, 0.125)],
        );
        let flooded = |rules: Rules| {
            let half = Adjust::Set(0.5);
            let row = adjust(&scene, &rules, &vec![vertex].into(), &[NodeId(4)], half).row(vertex);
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
