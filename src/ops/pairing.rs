//! Pairs the bones and the parts of one file with those of another, by name.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::model::{NodeId, PartId, Rig};

/// The name without its namespace, case and separators, which exporters change.
pub(in crate::ops) fn essence(name: &str) -> String {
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
    let mut is_taken = vec![false; to.nodes.len()];
    // Exact names go first, so that a loose match cannot take a bone from an exact one.
    for key in [str::to_owned, essence] {
        let mut free: FxHashMap<String, VecDeque<NodeId>> = FxHashMap::default();
        for bone in to.bones().filter(|bone| !is_taken[bone.index()]) {
            free.entry(key(&to.nodes[bone].name))
                .or_default()
                .push_back(bone);
        }
        for bone in from.bones() {
            if matches[bone.index()].is_none()
                && let Some(namesakes) = free.get_mut(&key(&from.nodes[bone].name))
                && let Some(found) = namesakes.pop_front()
            {
                matches[bone.index()] = Some(found);
                is_taken[found.index()] = true;
            }
        }
    }
    matches
}

/// What two parts must have in common to be paired. A name that is not compared is `None`.
#[derive(PartialEq, Eq, Hash)]
struct PartKey<'r> {
    node_name: Option<&'r str>,
    mesh_name: Option<&'r str>,
    first_primitive: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum ComparedNames {
    Both,
    Node,
    Mesh,
}

impl<'r> PartKey<'r> {
    fn new(rig: &'r Rig, part: PartId, compared: ComparedNames) -> Self {
        let surface = rig.surface_of(part);
        let node_name = rig.nodes[rig.parts[part].node].name.as_str();
        let mesh_name = rig.meshes[surface.mesh].name.as_str();
        Self {
            node_name: (compared != ComparedNames::Mesh).then_some(node_name),
            mesh_name: (compared != ComparedNames::Node).then_some(mesh_name),
            first_primitive: surface.primitives[0].file_index,
        }
    }
}

/// For each skinned part of `own`, the one among the `allowed` parts of `other` with its name. The
/// node's and the mesh's names are tried together and then each alone; parts that share a name, or
/// have none, pair up in order.
pub(super) fn match_parts(own: &Rig, other: &Rig, allowed: &[bool]) -> Vec<Option<PartId>> {
    let mut matches = vec![None; own.parts.len()];
    let mut is_free = allowed.to_vec();
    for compared in [
        ComparedNames::Both,
        ComparedNames::Node,
        ComparedNames::Mesh,
    ] {
        let mut free: FxHashMap<PartKey, VecDeque<PartId>> = FxHashMap::default();
        for part in other.skinned_parts().filter(|&part| is_free[part]) {
            free.entry(PartKey::new(other, part, compared))
                .or_default()
                .push_back(part);
        }
        for part in own.skinned_parts() {
            if matches[part].is_none()
                && let Some(namesakes) = free.get_mut(&PartKey::new(own, part, compared))
                && let Some(found) = namesakes.pop_front()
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
