//! Brings every skin within an engine's limit: without loss where that is enough, and else by
//! reducing.
//!
//! A skin that is within the limit keeps its bones and its weights.

use std::collections::BTreeSet;

use super::drop::drop_unused;
use super::reduce::{Reduction, free_bones, require_enough, with_only_skins};
use super::slots::{BoneRemap, require_whole_skins, take_out, weighted_slots};
use super::{SkeletonError, count_bones};
use crate::model::{NodeId, Rig, Scene, SkinId};
use crate::ops::Edited;
use crate::progress::Progress;

pub(super) fn fit_skins(
    scene: &Scene,
    most: usize,
    locked: &BTreeSet<NodeId>,
    progress: &Progress,
) -> Result<Edited, SkeletonError> {
    require_whole_skins(&scene.rig)?;
    let mut keep = locked.clone();
    for skin in scene.rig.skins.iter() {
        if skin.joints.len() <= most {
            keep.extend(&skin.joints);
        }
    }
    let Edited {
        mut scene,
        mut lines,
        ..
    } = drop_unused(scene, &keep)?;
    while let Some(&skin) = over_limit(&scene.rig, most).first() {
        let slimmed = without_idle_joints(&scene, skin, locked).unwrap_or_else(|_| scene.clone());
        let left = slimmed.rig.skins[skin].joints.len();
        if left <= most {
            let idle = scene.rig.skins[skin].joints.len() - left;
            lines.push(format!(
                "Took {} without weight in skin {skin} out of that skin.",
                count_bones(idle)
            ));
            scene = slimmed;
        } else {
            let reduced = reduce_skin(&scene, skin, most, locked, progress)?;
            lines.extend(reduced.lines);
            scene = reduced.scene;
        }
    }
    Ok(Edited::new(scene, lines))
}

/// The skins that have more than `most` joints, the longest first.
fn over_limit(rig: &Rig, most: usize) -> Vec<SkinId> {
    let mut skins: Vec<SkinId> = rig
        .skin_ids()
        .filter(|&skin| rig.skins[skin].joints.len() > most)
        .collect();
    skins.sort_by_key(|&skin| std::cmp::Reverse(rig.skins[skin].joints.len()));
    skins
}

/// Takes the joints that have no weight in a skin out of that skin alone. Their nodes stay, and no
/// vertex moves.
fn without_idle_joints(
    scene: &Scene,
    skin: SkinId,
    locked: &BTreeSet<NodeId>,
) -> Result<Scene, SkeletonError> {
    let joints = &scene.rig.skins[skin].joints;
    let mut needed = locked.clone();
    for (&joint, has_weight) in joints
        .iter()
        .zip(weighted_slots(scene).swap_remove(skin.index()))
    {
        if has_weight {
            needed.insert(joint);
        }
    }
    let idle: BoneRemap = joints
        .iter()
        .filter(|joint| !needed.contains(joint))
        .map(|&joint| (joint, None))
        .collect();
    take_out(scene, &idle, |other| other == skin)
}

/// Reduces one skin to `most` joints. The other skins that are over the limit lose the same bones,
/// so that clothes go on following the body.
fn reduce_skin(
    scene: &Scene,
    skin: SkinId,
    most: usize,
    locked: &BTreeSet<NodeId>,
    progress: &Progress,
) -> Result<Edited, SkeletonError> {
    let rig = &scene.rig;
    let skins = over_limit(rig, most);
    let joints = &rig.skins[skin].joints;
    let mut free = free_bones(
        &with_only_skins(scene, &skins).rig,
        &BTreeSet::new(),
        locked,
    );
    free.retain(|bone| joints.contains(bone));
    require_enough(rig, joints, &free, most)?;

    // A bone that also moves a skin which stays as it is would pull the two apart, so it goes only
    // if it must.
    let surplus = (joints.len() - most).min(free.len());
    let mut unshared = free.clone();
    for (other, slots) in SkinId::enumerate(weighted_slots(scene)) {
        if skins.contains(&other) {
            continue;
        }
        for (joint, has_weight) in rig.skins[other].joints.iter().zip(slots) {
            if has_weight {
                unshared.remove(joint);
            }
        }
    }
    let free = if unshared.len() >= surplus {
        unshared
    } else {
        free
    };
    let reduction = Reduction {
        skins: &skins,
        free: &free,
        locked,
    };
    let (reduced, gone) = reduction.give_up(scene, surplus, progress)?;
    Ok(reduced.headed(format!(
        "Took {} out of skin {skin}, and refitted the weights.",
        rig.listed(&gone)
    )))
}
