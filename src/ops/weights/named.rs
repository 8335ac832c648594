//! Weights by bone instead of by slot, to carry them from one skin to another.

use rustc_hash::FxHashMap;

use crate::model::{JointSlot, NodeId, Rig, Row, Scene, Skin, VertexId};
use crate::ops::NamedRow;

/// The vertex's weights, scaled to total 1. It is empty if nothing moves the vertex.
pub fn named_row(scene: &Scene, vertex: VertexId) -> NamedRow {
    let Some((skin, row)) = scene.rig.skin_of(vertex.part()).zip(scene.unit_row(vertex)) else {
        return NamedRow::new();
    };
    row.used()
        .map(|each| (skin.joints[each.joint.index()], each.weight))
        .collect()
}

/// For each skin, the slots of its bones.
pub struct SlotMap(Vec<FxHashMap<NodeId, JointSlot>>);

impl SlotMap {
    pub fn new(rig: &Rig) -> Self {
        Self::among(rig, |_| true)
    }

    /// Treats the skins as if they had only the wanted slots.
    pub fn among(rig: &Rig, is_wanted: impl Fn(JointSlot) -> bool) -> Self {
        let of_skin = |skin: &Skin| {
            // Going backward lets the first slot of a bone that is listed twice win.
            let slots = skin
                .joints
                .iter()
                .enumerate()
                .rev()
                .map(|(slot, &node)| (node, JointSlot(slot as u16)));
            slots.filter(|&(_, slot)| is_wanted(slot)).collect()
        };
        Self(rig.skins.iter().map(of_skin).collect())
    }

    pub fn has(&self, rig: &Rig, vertex: VertexId, bone: NodeId) -> bool {
        rig.parts[vertex.part()]
            .skin
            .is_some_and(|skin| self.0[skin].contains_key(&bone))
    }

    /// A tidy row for `vertex`. The weight of a bone that its skin lacks goes to the nearest one
    /// above that it has.
    pub fn row(&self, rig: &Rig, vertex: VertexId, named: &[(NodeId, f32)]) -> Row {
        let mut row = Row::default();
        let Some(skin) = rig.parts[vertex.part()].skin else {
            return row;
        };
        let slots = &self.0[skin];
        for &(bone, weight) in named {
            if let Some(&joint) = rig.nodes.lineage(bone).find_map(|node| slots.get(&node)) {
                row.add(joint, weight);
            }
        }
        row.sort();
        row
    }
}
