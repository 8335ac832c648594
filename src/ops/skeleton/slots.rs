//! Changes a skin's list of joints, and the weights that name its slots.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::SkeletonError;
use crate::animation::BindPose;
use crate::model::{
    Influence, Influences, JointSlot, NodeId, PartId, Rig, Row, Scene, Skin, SkinId, SurfaceId,
    VertexIndex, sorted_set,
};

/// For each bone that leaves the skins, the one that takes its weight. `None` for one that has
/// none.
pub type BoneRemap = BTreeMap<NodeId, Option<NodeId>>;

/// The bones above this one, the nearest first.
pub(super) fn bones_above(rig: &Rig, bone: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(rig.parent_bone(bone), move |&above| rig.parent_bone(above))
}

/// For each slot, the first with the same joint.
fn first_slots(skin: &Skin) -> Vec<usize> {
    let mut first_of = FxHashMap::default();
    skin.joints
        .iter()
        .enumerate()
        .map(|(slot, joint)| *first_of.entry(joint).or_insert(slot))
        .collect()
}

pub(super) fn surfaces_of(rig: &Rig, skin: SkinId) -> Vec<SurfaceId> {
    sorted_set(
        rig.parts
            .iter()
            .filter(|part| part.skin == Some(skin))
            .map(|part| part.surface)
            .collect(),
    )
}

/// Whether another skin reads some of the same weights.
pub(super) fn shares_surfaces(rig: &Rig, skin: SkinId) -> bool {
    let surfaces = surfaces_of(rig, skin);
    rig.parts.iter().any(|part| {
        part.skin.is_some_and(|other| other != skin) && surfaces.contains(&part.surface)
    })
}

/// Whether each joint that is listed twice has one bind matrix, and no other skin reads the same
/// weights.
pub fn has_mergeable_twins(rig: &Rig, skin: SkinId) -> bool {
    let matrices = &rig.skins[skin].joint_from_mesh;
    let mut firsts = first_slots(&rig.skins[skin]).into_iter().enumerate();
    !shares_surfaces(rig, skin) && firsts.all(|(slot, first)| matrices[slot] == matrices[first])
}

/// Lists each joint of a skin once.
pub fn merge_twin_slots(scene: &Scene, skin: SkinId) -> Scene {
    let firsts = first_slots(&scene.rig.skins[skin]);
    let kept = sorted_set(firsts.clone());
    let new_slots: Vec<JointSlot> = firsts
        .iter()
        .map(|&first| JointSlot(kept.partition_point(|&slot| slot < first) as u16))
        .collect();
    scene.with_rig_and_weights(|rig, weights| {
        for surface in surfaces_of(rig, skin) {
            renumber(&mut weights[surface], &new_slots);
        }
        let own = &mut rig.skins[skin];
        own.joints = kept.iter().map(|&slot| own.joints[slot]).collect();
        own.joint_from_mesh = kept.iter().map(|&slot| own.joint_from_mesh[slot]).collect();
    })
}

/// Moves every weight to its new slot. Weights keep their order and their bits, unless two of a
/// vertex come to name one slot.
pub(super) fn renumber(weights: &mut Arc<Influences>, new_slots: &[JointSlot]) {
    let is_unchanged = new_slots
        .iter()
        .enumerate()
        .all(|(old, new)| old == new.index());
    if is_unchanged {
        return;
    }
    let before = weights.clone();
    let vertices: Vec<VertexIndex> = before.vertices().collect();
    Arc::make_mut(weights).rewrite(
        &vertices,
        |&vertex| vertex,
        |&vertex| renumbered_row(&before, vertex, new_slots),
    );
}

fn renumbered_row(
    weights: &Influences,
    vertex: VertexIndex,
    new_slots: &[JointSlot],
) -> Option<Row> {
    let moved = |each: Influence| match new_slots.get(each.joint.index()) {
        Some(_) if each.weight == 0.0 => Influence::default(),
        Some(&joint) => Influence { joint, ..each },
        None => each,
    };
    let row: Row = weights.slots(vertex).map(moved).collect();
    let has_twins = row
        .used()
        .enumerate()
        .any(|(at, each)| row.used().take(at).any(|other| other.joint == each.joint));
    if !has_twins {
        Some(row)
    } else if weights.sums_to_one(vertex) {
        row.tidied(usize::MAX).normalized(weights.format())
    } else {
        Some(row.tidied(usize::MAX))
    }
}

/// For each slot up to the last weighted one, whether any vertex of a surface has weight on it.
fn weighted_in_surface(weights: &Arc<Influences>) -> Vec<bool> {
    let mut has_weight = Vec::new();
    for block in weights.blocks().iter() {
        for each in (0..block.row_count()).flat_map(|row| block.slots(row)) {
            if each.weight != 0.0 {
                has_weight.resize(has_weight.len().max(each.joint.index() + 1), false);
                has_weight[each.joint.index()] = true;
            }
        }
    }
    has_weight
}

/// For each skin and slot, whether any vertex has weight on it.
pub(super) fn weighted_slots(scene: &Scene) -> Vec<Vec<bool>> {
    let rig = &scene.rig;
    let by_surface: Vec<Vec<bool>> = scene.weights.par_iter().map(weighted_in_surface).collect();
    let mut by_skin: Vec<Vec<bool>> = rig
        .skins
        .iter()
        .map(|skin| vec![false; skin.joints.len()])
        .collect();
    for part in rig.parts.iter() {
        let Some(skin) = part.skin else { continue };
        for (in_skin, in_surface) in by_skin[skin].iter_mut().zip(&by_surface[part.surface]) {
            *in_skin |= in_surface;
        }
    }
    by_skin
}

/// By node: whether any vertex has weight on it.
pub fn weighted_bones(scene: &Scene) -> Vec<bool> {
    let mut has_weight = vec![false; scene.rig.nodes.len()];
    for (skin, slots) in scene.rig.skins.iter().zip(weighted_slots(scene)) {
        for (joint, is_weighted) in skin.joints.iter().zip(slots) {
            has_weight[joint.index()] |= is_weighted;
        }
    }
    has_weight
}

/// Fails unless there are skins and all their data was read. Rewriting a skin that lacks data would
/// pass off the stand-ins as its own.
pub fn require_whole_skins(rig: &Rig) -> Result<(), SkeletonError> {
    if rig.skins.is_empty() {
        return Err(SkeletonError::NoSkin);
    }
    let lacks_data = rig.nodes.has_stand_in()
        || rig.skin_ids().any(|skin| rig.lacks_bind_matrices(skin))
        || rig.surfaces.iter().any(|surface| surface.has_unread_sets);
    if lacks_data {
        Err(SkeletonError::DataMissing)
    } else {
        Ok(())
    }
}

/// Takes bones out of the `chosen` skins. Their nodes stay. A new owner that a skin needs and lacks
/// joins it.
pub(super) fn take_out(
    scene: &Scene,
    remap: &BoneRemap,
    chosen: impl Fn(SkinId) -> bool,
) -> Result<Scene, SkeletonError> {
    let rig = &scene.rig;
    let bind = std::cell::LazyCell::new(|| BindPose::new(rig));
    let mut skins = Vec::new();
    let mut slot_maps: Vec<Vec<JointSlot>> = Vec::new();
    for ((id, old), has_weight) in SkinId::enumerate(rig.skins.iter()).zip(weighted_slots(scene)) {
        let leaves = |slot: usize| chosen(id) && remap.contains_key(&old.joints[slot]);
        let mut skin = Skin {
            joints: Vec::new(),
            joint_from_mesh: Vec::new(),
            ..old.clone()
        };
        let mut new_slots = vec![JointSlot(0); old.joints.len()];
        for slot in (0..old.joints.len()).filter(|&slot| !leaves(slot)) {
            new_slots[slot] = skin.add_joint(old.joints[slot], old.joint_from_mesh[slot]);
        }
        // A skin cannot be empty, so one that would be keeps a new owner even without weight.
        for slot in (0..old.joints.len()).filter(|&slot| leaves(slot)) {
            let needs_owner = has_weight[slot] || skin.joints.is_empty();
            if needs_owner && let Some(new_owner) = remap[&old.joints[slot]] {
                new_slots[slot] = skin.slot(new_owner).unwrap_or_else(|| {
                    skin.add_joint(new_owner, bind.joint_from_mesh(new_owner, id))
                });
            }
        }
        if skin.joints.is_empty() && !old.joints.is_empty() {
            return Err(SkeletonError::OnlyRoot(
                rig.nodes.label(old.joints[0]).to_owned(),
            ));
        }
        skins.push(skin);
        slot_maps.push(new_slots);
    }

    let mut map_of_surface = BTreeMap::new();
    for (id, part) in PartId::enumerate(rig.parts.iter()) {
        let Some(new_slots) = part.skin.map(|skin| &slot_maps[skin]) else {
            continue;
        };
        if *map_of_surface.entry(part.surface).or_insert(new_slots) != new_slots {
            return Err(SkeletonError::SharedMesh(rig.part_label(id)));
        }
    }
    Ok(scene.with_rig_and_weights(|rig, weights| {
        for (surface, new_slots) in map_of_surface {
            renumber(&mut weights[surface], new_slots);
        }
        if skins != *rig.skins {
            rig.skins = skins.into();
        }
    }))
}
