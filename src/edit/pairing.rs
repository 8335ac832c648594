//! Which bone stands for which: in another file, or on the other side of the body.

use rustc_hash::FxHashMap;

use crate::scene::{NodeId, Rig};

/// The name without its namespace, case and separators, which exporters change.
fn essence(name: &str) -> String {
    let last = name.rsplit([':', '|']).next().unwrap_or(name);
    let plain: String =
        last.chars().filter(|each| each.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    plain.strip_prefix("mixamorig").map_or_else(|| plain.clone(), str::to_owned)
}

/// For each node of `from`, the bone of `to` with its name. Bones that share a name, or have none, pair up in order.
pub fn match_by_name(from: &Rig, to: &Rig) -> Vec<Option<NodeId>> {
    let mut matches = vec![None; from.nodes.len()];
    let mut taken = vec![false; to.nodes.len()];
    for key in [str::to_owned, essence] {
        let mut free: FxHashMap<String, std::collections::VecDeque<NodeId>> = FxHashMap::default();
        to.bones()
            .filter(|bone| !taken[bone.index()])
            .for_each(|bone| free.entry(key(&to.nodes[bone].name)).or_default().push_back(bone));
        for bone in from.bones() {
            if matches[bone.index()].is_none() {
                matches[bone.index()] =
                    free.get_mut(&key(&from.nodes[bone].name)).and_then(|bones| bones.pop_front());
                matches[bone.index()].into_iter().for_each(|other: NodeId| taken[other.index()] = true);
            }
        }
    }
    matches
}

/// The names that a bone on the other side might have: one for each mark of a side in this name.
pub(super) fn opposite_names(name: &str) -> Vec<String> {
    const WORDS: [[&str; 2]; 6] =
        [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["左", "右"], ["L", "R"], ["l", "r"]];
    let mut names = Vec::new();
    for [own, other] in WORDS.into_iter().flat_map(|[left, right]| [[left, right], [right, left]]) {
        for (at, _) in name.match_indices(own) {
            let (before, after) = (&name[..at], &name[at + own.len()..]);
            // A single letter counts only as a word of its own: `arm.L`, `l_hand`, `armL`, `LArm`, `lThigh`.
            let starts_word = before.chars().next_back().is_none_or(|last| {
                !last.is_alphabetic() || (last.is_lowercase() && own == own.to_uppercase())
            });
            let ends_word = after.chars().next().is_none_or(|next| !next.is_lowercase());
            names.extend(
                (own.len() > 1 || (starts_word && ends_word)).then(|| format!("{before}{other}{after}")),
            );
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_mark_of_a_side_is_swapped() {
        for (name, opposite) in [
            ("Hand.L", "Hand.R"),
            ("lowerarm_l", "lowerarm_r"),
            ("mixamorig:LeftUpLeg", "mixamorig:RightUpLeg"),
            ("左ひじ", "右ひじ"),
            ("Bip01 R Calf", "Bip01 L Calf"),
            ("f_index.01.R.001", "f_index.01.L.001"),
            ("lThigh", "rThigh"),
            ("LowerLegL", "LowerLegR"),
        ] {
            assert_eq!(opposite_names(name), [opposite]);
        }
        assert!(["Root", "Lumbar", "tail", "collar"].iter().all(|name| opposite_names(name).is_empty()));
        assert_eq!(["mixamorig:Left_Arm", "mixamorigLeftArm", "Rig|left arm"].map(essence), ["leftarm"; 3]);
    }
}
