//! Which bone stands for which: in another file, or on the other side of the body.

use rustc_hash::FxHashMap;

use crate::model::{NodeId, Rig};

/// The name without its namespace, case and separators, which exporters change.
pub(super) fn essence(name: &str) -> String {
    let last = name.rsplit([':', '|']).next().unwrap_or(name);
    let plain: String = last
        .chars()
        .filter(|each| each.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    plain
        .strip_prefix("mixamorig")
        .map_or_else(|| plain.clone(), str::to_owned)
}

/// For each node of `from`, the bone of `to` with its name. Bones that share a name, or have none,
/// pair up in order.
pub fn match_by_name(from: &Rig, to: &Rig) -> Vec<Option<NodeId>> {
    let mut matches = vec![None; from.nodes.len()];
    let mut taken = vec![false; to.nodes.len()];
    for key in [str::to_owned, essence] {
        let mut free: FxHashMap<String, std::collections::VecDeque<NodeId>> = FxHashMap::default();
        to.bones()
            .filter(|bone| !taken[bone.index()])
            .for_each(|bone| {
                free.entry(key(&to.nodes[bone].name))
                    .or_default()
                    .push_back(bone)
            });
        for bone in from.bones() {
            if matches[bone.index()].is_none() {
                matches[bone.index()] = free
                    .get_mut(&key(&from.nodes[bone].name))
                    .and_then(|bones| bones.pop_front());
                matches[bone.index()]
                    .into_iter()
                    .for_each(|other: NodeId| taken[other.index()] = true);
            }
        }
    }
    matches
}

/// For each skinned part of `own`, the one among the `allowed` parts of `other` with its name. The
/// node's and the mesh's names are tried together and then each alone; parts that share a name, or
/// have none, pair up in order.
pub(super) fn match_parts(own: &Rig, other: &Rig, allowed: &[bool]) -> Vec<Option<usize>> {
    let mut matches = vec![None; own.parts.len()];
    let mut is_free = allowed.to_vec();
    for (by_node, by_mesh) in [(true, true), (true, false), (false, true)] {
        let key = |rig: &Rig, part: usize| {
            let surface = rig.surface_of(part);
            let node = by_node.then(|| rig.nodes[rig.parts[part].node].name.clone());
            (
                node,
                by_mesh.then(|| rig.meshes[surface.mesh].name.clone()),
                surface.primitives[0].file_index,
            )
        };
        let mut free: FxHashMap<_, std::collections::VecDeque<usize>> = FxHashMap::default();
        for part in other.skinned_parts().filter(|&part| is_free[part]) {
            free.entry(key(other, part)).or_default().push_back(part);
        }
        for part in own.skinned_parts() {
            if matches[part].is_none()
                && let Some(found) = free
                    .get_mut(&key(own, part))
                    .and_then(|parts| parts.pop_front())
            {
                matches[part] = Some(found);
                is_free[found] = false;
            }
        }
    }
    matches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_separators_do_not_count() {
        assert_eq!(
            ["mixamorig:Left_Arm", "mixamorigLeftArm", "Rig|left arm"].map(essence),
            ["leftarm"; 3]
        );
    }
}
