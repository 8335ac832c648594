//! Takes bones away: those that move nothing, or named ones into their parents.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::delete::{delete_nodes, is_tail_marker};
use super::slots::{
    BoneRemap, bones_above, require_whole_skins, take_out, weighted_bones, weighted_slots,
};
use super::{SkeletonError, count_bones};
use crate::model::{NodeId, Rig, Scene};
use crate::ops::Edited;

/// The keys that are baked for a removed bone's children may stray by this share of the size.
const PRECISION: f32 = 7e-5;

/// The bones that have no weight, and from which nothing hangs that has a use.
pub fn unused_bones(scene: &Scene, keep: &BTreeSet<NodeId>) -> Vec<NodeId> {
    let rig = &scene.rig;
    let mut is_needed = weighted_bones(scene);
    for (id, node) in rig.nodes.iter() {
        let is_socket =
            !rig.is_bone(id) && rig.nodes.children(id).is_empty() && !is_tail_marker(rig, id);
        is_needed[id.index()] |= is_socket
            || node.mesh.is_some()
            || keep.contains(&id)
            || rig.pins.by_node.contains_key(&id);
    }
    // A skeleton that no vertex follows is there for its clips, or for a mesh that is yet to be
    // bound.
    for (skin, has_weight) in rig.skins.iter().zip(weighted_slots(scene)) {
        if !has_weight.contains(&true) {
            for joint in &skin.joints {
                is_needed[joint.index()] = true;
            }
        }
    }
    loop {
        for &node in rig.nodes.parents_first().iter().rev() {
            if let Some(parent) = rig.nodes[node].parent {
                is_needed[parent.index()] |= is_needed[node.index()];
            }
        }
        if !share_among_instances(rig, &mut is_needed) {
            return rig
                .bones()
                .filter(|bone| !is_needed[bone.index()] && !rig.skins.is_empty())
                .collect();
        }
    }
}

/// Skins that read the same weights must keep the same slots. Returns whether that made another
/// bone needed.
fn share_among_instances(rig: &Rig, is_needed: &mut [bool]) -> bool {
    let mut first_skins = FxHashMap::default();
    let mut has_grown = false;
    for part in rig.parts.iter() {
        let Some(skin) = part.skin else { continue };
        let first = *first_skins.entry(part.surface).or_insert(skin);
        for (one, other) in rig.skins[first].joints.iter().zip(&rig.skins[skin].joints) {
            if is_needed[one.index()] != is_needed[other.index()] {
                is_needed[one.index()] = true;
                is_needed[other.index()] = true;
                has_grown = true;
            }
        }
    }
    has_grown
}

pub(super) fn drop_unused(scene: &Scene, keep: &BTreeSet<NodeId>) -> Result<Edited, SkeletonError> {
    require_whole_skins(&scene.rig)?;
    let unused = unused_bones(scene, keep);
    if unused.is_empty() {
        return Ok(Edited::nothing(scene, "Every bone is in use."));
    }
    let left = count_bones(scene.rig.bones().count() - unused.len());
    let line = format!("Dropped {}. That leaves {left}.", scene.rig.listed(&unused));
    let remap: BoneRemap = unused.iter().map(|&bone| (bone, None)).collect();
    Ok(take_away(scene, &remap, PRECISION)?.headed(line))
}

/// Removes each of the bones, and gives its weight to the nearest bone above it that stays.
pub(super) fn remove(
    scene: &Scene,
    bones: &[NodeId],
    locked: &BTreeSet<NodeId>,
) -> Result<Edited, SkeletonError> {
    let rig = &scene.rig;
    require_whole_skins(rig)?;
    // An earlier edit of the same command may have taken one.
    let bones = &Vec::from_iter(bones.iter().copied().filter(|&bone| rig.is_bone(bone)));
    let has_weight = weighted_bones(scene);
    let mut remap = BoneRemap::new();
    let mut lines = Vec::new();
    for &bone in bones {
        let name = rig.nodes.label(bone);
        let new_owner = bones_above(rig, bone).find(|above| !bones.contains(above));
        let is_other_root =
            |other: NodeId| rig.parent_bone(other).is_none() && !bones.contains(&other);
        let locked_bone = if locked.contains(&bone) {
            Some(bone)
        } else if has_weight[bone.index()] {
            new_owner.filter(|owner| locked.contains(owner))
        } else {
            None
        };
        if let Some(locked_bone) = locked_bone {
            return Err(SkeletonError::Locked {
                bone: name.to_owned(),
                locked: rig.nodes.label(locked_bone).to_owned(),
            });
        }
        match new_owner {
            None if rig.parent_bone(bone).is_none() && !rig.bones().any(is_other_root) => {
                return Err(SkeletonError::OnlyRoot(name.to_owned()));
            }
            None if has_weight[bone.index()] => {
                return Err(SkeletonError::NoBoneAbove(name.to_owned()));
            }
            Some(new_owner) if has_weight[bone.index()] => lines.push(format!(
                "Removed {name}. Its weights went to {}.",
                rig.nodes.label(new_owner)
            )),
            _ => lines.push(format!("Removed {name}, which had no weight.")),
        }
        remap.insert(bone, new_owner);
    }
    let removed = take_away(scene, &remap, PRECISION)?;
    Ok(Edited {
        lines: [lines, removed.lines].concat(),
        ..removed
    })
}

/// Takes the bones out of every skin, and deletes their nodes.
pub(super) fn take_away(
    scene: &Scene,
    remap: &BoneRemap,
    precision: f32,
) -> Result<Edited, SkeletonError> {
    let reweighted = take_out(scene, remap, |_| true)?;
    let bones: Vec<NodeId> = remap.keys().copied().collect();
    Ok(delete_nodes(&reweighted, &bones, precision))
}
