//! The part of a rig that one clip moves. In a crowd that is one character of many.

use crate::model::{Clip, NodeId, PartId, Rig, SkinId};

pub struct ClipReach {
    /// The nodes that have keys or a constraint, and all below them. Parents come first.
    pub nodes: Vec<NodeId>,
    /// The skins that have one of those nodes as a joint, in order.
    pub skins: Vec<SkinId>,
    /// The parts that one of those nodes or skins moves, in order.
    pub parts: Vec<PartId>,
}

impl ClipReach {
    pub fn of(rig: &Rig, clip: &Clip) -> Self {
        let mut is_moved = vec![false; rig.nodes.len()];
        let keyed = clip.channels.iter().map(|channel| channel.node);
        let mut open: Vec<NodeId> = keyed
            .chain(rig.constraints.iter().map(|each| each.node))
            .collect();
        let mut nodes = Vec::new();
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut is_moved[node.index()], true) {
                nodes.push(node);
                open.extend(rig.nodes.children(node));
            }
        }
        nodes.sort_by_key(|&node| rig.nodes.depth(node));
        let moves_skin = |&skin: &SkinId| {
            rig.skins[skin]
                .joints
                .iter()
                .any(|joint| is_moved[joint.index()])
        };
        let skins: Vec<SkinId> = rig.skin_ids().filter(moves_skin).collect();
        let moves_part = |&part: &PartId| {
            let part = rig.parts[part];
            is_moved[part.node.index()]
                || part
                    .skin
                    .is_some_and(|skin| skins.binary_search(&skin).is_ok())
        };
        let parts = rig.part_ids().filter(moves_part).collect();
        Self {
            nodes,
            skins,
            parts,
        }
    }
}
