//! Tells the fingers of a hand apart by where they lie.

use super::role::BodyPart;
use super::tree::BodyTree;
use crate::model::NodeId;

const FINGERS: usize = 5;
const JOINTS: usize = 3;
/// A first bone that is this many times as long as the next lies in the palm.
const METACARPAL_LENGTH: f32 = 1.4;

/// The thumb is the finger whose tip is nearest to the wrist. The others count from it.
pub(super) fn fingers(tree: &BodyTree, hand: NodeId) -> Vec<(BodyPart, NodeId)> {
    let mut palm = hand;
    while let [only] = tree.children[palm.index()][..] {
        palm = only;
    }
    let mut chains: Vec<Vec<NodeId>> = tree.children[palm.index()]
        .iter()
        .map(|&first| tree.longest_chain(first))
        .filter(|chain| chain.len() > 1)
        .collect();
    let tip = |chain: &Vec<NodeId>| tree.origin(chain[chain.len() - 1]);
    let Some(thumb_tip) = chains
        .iter()
        .map(tip)
        .min_by_key(|tip| tip.distance(tree.origin(hand)).to_bits())
    else {
        return Vec::new();
    };
    let thumb = chains
        .iter()
        .position(|chain| tip(chain) == thumb_tip)
        .unwrap_or(0);
    let thumb = chains.swap_remove(thumb);
    for chain in &mut chains {
        let length = |at: usize| tree.origin(chain[at]).distance(tree.origin(chain[at + 1]));
        if chain.len() > JOINTS && length(0) > METACARPAL_LENGTH * length(1) {
            chain.remove(0);
        }
    }
    chains.sort_by_key(|chain| tree.origin(chain[0]).distance(thumb_tip).to_bits());
    let mut parts = Vec::new();
    for (finger, chain) in [thumb].into_iter().chain(chains).take(FINGERS).enumerate() {
        for (joint, bone) in chain.into_iter().take(JOINTS).enumerate() {
            parts.push((BodyPart::Finger { finger, joint }, bone));
        }
    }
    parts
}
