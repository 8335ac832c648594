//! Changes the weight of chosen joints. Adding an influence is setting a new one, and removing it
//! is setting it to 0.

use smallvec::SmallVec;

use super::{Rules, Targets};
use crate::model::{JointSlot, NodeId, Rig, Row, Scene, Skin, VertexId};

/// A change to one weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adjust {
    Set(f32),
    Add(f32),
    Scale(f32),
}

impl Adjust {
    /// The new weight. A `strength` below 1 makes only that share of the change.
    pub fn applied(self, weight: f32, strength: f32) -> f32 {
        let goal = match self {
            Self::Set(value) => value,
            Self::Add(amount) => weight + amount,
            Self::Scale(factor) => weight * factor,
        };
        let blended = if strength == 1.0 {
            goal
        } else {
            weight + (goal - weight) * strength
        };
        blended.clamp(0.0, 1.0)
    }
}

/// The row of `vertex` with these joints adjusted, each at its strength. While sums are kept, its
/// other weights absorb the difference. If it has none that can, the bone's parent does, or else
/// its child.
pub(super) fn adjusted(
    scene: &Scene,
    rules: &Rules,
    vertex: VertexId,
    joints: &[(JointSlot, f32)],
    how: Adjust,
) -> Option<Row> {
    let skin = scene.rig.skin_of(vertex.part())?;
    let before = scene.tidy_row(vertex);
    let mut chosen = Row::default();
    for &(joint, strength) in joints {
        if !rules.is_locked(skin, joint) {
            chosen.add(joint, how.applied(before.weight_of(joint), strength));
        }
    }
    let stored = scene.row(vertex);
    if chosen
        .slots()
        .iter()
        .all(|each| each.weight == stored.weight_of(each.joint))
    {
        return None;
    }
    let pinned = chosen.slots()[0].joint;
    let chosen = chosen.tidied(skin.joints.len());

    let can_absorb = |joint: JointSlot| {
        joints.iter().all(|&(listed, _)| listed != joint) && !rules.is_locked(skin, joint)
    };
    let mut others = before.clone();
    others.retain(|each| can_absorb(each.joint));
    let mut scale_of_others = 1.0;
    if rules.normalize {
        if others.is_empty()
            && let Some(relative) =
                relatives(&scene.rig, skin, pinned).find(|&joint| can_absorb(joint))
        {
            others = Row::rigid(relative);
        }
        let mut locked = before;
        locked.retain(|each| rules.is_locked(skin, each.joint));
        let left = (1.0 - locked.total() - chosen.total()).max(0.0);
        scale_of_others = left / others.total();
    }
    let wanted = Row::mix([(&chosen, 1.0), (&others, scale_of_others)]);
    rules.settle(scene, vertex, wanted, Some(pinned))
}

/// The joints of the skin above this one, the nearest first, and then its children.
fn relatives(rig: &Rig, skin: &Skin, joint: JointSlot) -> impl Iterator<Item = JointSlot> {
    let nodes = skin.node(joint).into_iter().flat_map(|node| {
        let ancestors = rig.nodes.lineage(node).skip(1);
        ancestors.chain(rig.nodes.children(node).iter().copied())
    });
    nodes.filter_map(|node| skin.slot(node))
}

/// Sets one joint's weight. It takes a slot, so that a joint outside the skin can be removed too.
/// The vertices must be sorted, and of one skin.
pub fn set_weight(
    scene: &Scene,
    rules: &Rules,
    vertices: &[VertexId],
    joint: JointSlot,
    weight: f32,
) -> Scene {
    scene.with_rows(vertices, |_, vertex| {
        if !weight.is_finite() {
            return None;
        }
        adjusted(scene, rules, vertex, &[(joint, 1.0)], Adjust::Set(weight))
    })
}

/// Changes the weights of the `bones` together, on every target.
pub fn adjust(
    scene: &Scene,
    rules: &Rules,
    targets: &Targets,
    bones: &[NodeId],
    how: Adjust,
) -> Scene {
    let slots: Vec<_> = bones.iter().map(|&bone| scene.rig.slots_of(bone)).collect();
    scene.with_rows(&targets.vertices, |at, vertex| {
        let joints: SmallVec<[_; 4]> = slots
            .iter()
            .filter_map(|slots| Some((slots[vertex.part()]?, targets.strength(at))))
            .collect();
        let rules = rules.within_slots(scene, vertex);
        adjusted(scene, &rules, vertex, &joints, how)
    })
}

/// Hands a share of one bone's weight to another. Nothing moves if either is locked.
pub fn move_weight(
    scene: &Scene,
    rules: &Rules,
    targets: &Targets,
    [from, to]: [NodeId; 2],
    share: f32,
) -> Scene {
    let from_slots = scene.rig.slots_of(from);
    let to_slots = scene.rig.slots_of(to);
    let is_possible = from != to && !rules.locked.contains(&from) && !rules.locked.contains(&to);
    scene.with_rows(&targets.vertices, |at, vertex| {
        let from = from_slots[vertex.part()]?;
        let to = to_slots[vertex.part()]?;
        let mut row = scene.tidy_row(vertex);
        let moved = row.weight_of(from) * share * targets.strength(at);
        if is_possible && moved > 0.0 {
            row.add(from, -moved);
            row.add(to, moved);
            row.sort();
            rules.settle(scene, vertex, row, None)
        } else {
            None
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures;
    use crate::model::fixtures::{row, tube, tube_vertex};

    fn after(before: &[(u16, f32)], joint: u16, weight: f32, normalize: bool) -> Row {
        let mut scene = tube(6);
        let vertex = tube_vertex(0, 1);
        fixtures::set_row(&mut scene, vertex, before);
        let rules = Rules {
            normalize,
            ..Rules::default()
        };
        set_weight(&scene, &rules, &[vertex], JointSlot(joint), weight).row(vertex)
    }

    #[test]
    fn several_columns_change_together_and_weight_moves_between_bones() {
        let mut scene = tube(6);
        let vertex = tube_vertex(0, 1);
        let rules = Rules::default();
        fixtures::set_row(&mut scene, vertex, &[(0, 0.5), (1, 0.25), (2, 0.25)]);
        let targets = vec![vertex].into();
        let halved = adjust(
            &scene,
            &rules,
            &targets,
            &[NodeId(0), NodeId(1)],
            Adjust::Scale(0.5),
        );
        assert_eq!(
            halved.row(vertex),
            row(&[(2, 0.625), (0, 0.25), (1, 0.125)])
        );
        let moved = move_weight(&scene, &rules, &targets, [NodeId(0), NodeId(5)], 0.75);
        assert_eq!(
            moved.row(vertex),
            row(&[(5, 0.375), (1, 0.25), (2, 0.25), (0, 0.125)])
        );
    }

    #[test]
    fn the_others_absorb_the_difference_unless_told_not_to() {
        let before = [(0, 0.25), (1, 0.5625), (2, 0.1875)];
        assert_eq!(
            after(&before, 0, 0.5, true),
            row(&[(0, 0.5), (1, 0.375), (2, 0.125)])
        );
        assert_eq!(
            after(&before, 0, 0.5, false),
            row(&[(1, 0.5625), (0, 0.5), (2, 0.1875)])
        );
        assert_eq!(after(&before, 0, 0.0, true), row(&[(1, 0.75), (2, 0.25)]));
        assert_eq!(after(&before, 0, 1.0, true), row(&[(0, 1.0)]));
    }

    #[test]
    fn a_lone_weight_hands_the_rest_to_its_parent_or_child() {
        assert_eq!(
            after(&[(3, 1.0)], 3, 0.75, true),
            row(&[(3, 0.75), (2, 0.25)])
        );
        assert_eq!(after(&[(0, 1.0)], 0, 0.0, true), row(&[(1, 1.0)]));
    }

    #[test]
    fn a_fifth_influence_is_kept_and_faults_are_dropped() {
        let four = [(0, 0.25), (1, 0.25), (2, 0.25), (3, 0.25)];
        assert_eq!(
            after(&four, 5, 0.5, true),
            row(&[(5, 0.5), (0, 0.125), (1, 0.125), (2, 0.125), (3, 0.125)])
        );
        assert_eq!(
            after(&[(99, 0.5), (1, f32::NAN), (2, 0.25)], 99, 0.0, true),
            row(&[(2, 1.0)])
        );
    }
}
