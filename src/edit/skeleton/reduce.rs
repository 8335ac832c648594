//! Reduces a skeleton to a number of bones, with the least visible damage over its clips.

use std::collections::BTreeSet;

use super::choice::{Choice, Overlaps};
use super::delete::delete_nodes;
use super::drop::{drop_unused, slim_skin, unused_bones};
use super::motion_sums::BoneMotions;
use super::refit::Refit;
use super::slots::{require_whole_skins, take_out};
use super::{Changed, SkeletonError, count_bones};
use crate::pose::Sides;
use crate::scene::{NodeId, Progress, Rig, Scene};

/// As a share of the size: how far baked keys may stray. It is far below what the lost bones cost.
const PRECISION: f32 = 1e-3;

/// The error that is left with each number of bones, before the weights are refitted.
#[derive(Clone, Debug, Default)]
pub struct ReductionCurve {
    /// From the most bones down to the fewest possible: their number, and the RMS distance in metres.
    pub points: Vec<(usize, f32)>,
}

/// The bones that may go: not those to keep or that the file depends on, nor a root.
fn free_bones(scene: &Scene, keep: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    let rig = &scene.rig;
    let is_free = |bone: &NodeId| {
        rig.parent_bone(*bone).is_some() && !keep.contains(bone) && !rig.pins.by_node.contains_key(bone)
    };
    rig.bones().filter(is_free).collect()
}

/// Drops unused bones, but no more than it takes to reach `count`.
fn without_unused(scene: &Scene, keep: &BTreeSet<NodeId>, count: usize) -> Result<Changed, SkeletonError> {
    let unused = unused_bones(scene, keep);
    let mut surplus = scene.rig.bones().count().saturating_sub(count);
    let mut kept = keep.clone();
    // Children come last, so what is spared still hangs from its own parent.
    for &bone in unused.iter().rev() {
        match surplus.checked_sub(1) {
            Some(left) => surplus = left,
            None => _ = kept.insert(bone),
        }
    }
    let dropped = drop_unused(scene, &kept)?;
    Ok(if dropped.scene.rig.revision == scene.rig.revision {
        Changed { lines: Vec::new(), ..dropped }
    } else {
        dropped
    })
}

pub(super) fn reduce(
    scene: &Scene,
    count: usize,
    keep: &BTreeSet<NodeId>,
    progress: &Progress,
) -> Result<Changed, SkeletonError> {
    require_whole_skins(&scene.rig)?;
    let total = scene.rig.bones().count();
    if total <= count {
        return Ok(Changed::nothing(scene, &format!("The skeleton has only {}.", count_bones(total))));
    }
    let Changed { scene, mut lines } = without_unused(scene, keep, count)?;
    let rig = &scene.rig;
    if rig.bones().count() <= count {
        return Ok(Changed { scene, lines });
    }
    let free = free_bones(&scene, keep);
    let fixed: Vec<NodeId> = rig.bones().filter(|bone| !free.contains(bone)).collect();
    if fixed.len() > count {
        return Err(SkeletonError::TooFew {
            wanted: count_bones(count),
            least: fixed.len(),
            kept: rig.listed(&fixed),
        });
    }
    let motions = BoneMotions::new(rig);
    let overlaps = Overlaps::new(&scene, &motions);
    let sides = Sides::new(rig, &motions.bind);
    let mut choice = Choice::new(rig, &motions, &overlaps, &sides.partners, &free);
    progress
        .reached(1, 4)
        .and_then(|()| choice.reduce_to(count, progress, |_| ()))
        .ok_or(SkeletonError::Cancelled)?;

    let heirs = choice.heirs();
    let inherited = take_out(&scene, &heirs, |_| true)?;
    let refit = Refit { before: &scene, heirs: &heirs, motions: &motions, overlaps: &overlaps };
    let fitted = progress
        .reached(2, 4)
        .and_then(|()| refit.of(&inherited, progress))
        .ok_or(SkeletonError::Cancelled)?;
    let gone: Vec<NodeId> = rig.bones().filter(|bone| heirs.contains_key(bone)).collect();
    let deleted = delete_nodes(&fitted, &gone, PRECISION);
    lines.push(format!(
        "Took away {}, and refitted the weights. That leaves {}.",
        rig.listed(&gone),
        count_bones(count)
    ));
    Ok(Changed { lines: [lines, deleted.lines].concat(), ..deleted })
}

/// Empty if the skeleton cannot be reduced, or if cancelled.
pub fn reduction_curve(scene: &Scene, keep: &BTreeSet<NodeId>, progress: &Progress) -> ReductionCurve {
    let Ok(Changed { scene: used, .. }) = drop_unused(scene, keep) else { return ReductionCurve::default() };
    let rig = &used.rig;
    let motions = BoneMotions::new(rig);
    let overlaps = Overlaps::new(&used, &motions);
    let sides = Sides::new(rig, &motions.bind);
    let mut points = vec![(scene.rig.bones().count(), 0.0), (rig.bones().count(), 0.0)];
    points.dedup();
    let mut choice = Choice::new(rig, &motions, &overlaps, &sides.partners, &free_bones(&used, keep));
    let visit = |choice: &Choice| points.push((choice.kept_count, choice.rms_metres()));
    choice.reduce_to(0, progress, visit).map(|()| ReductionCurve { points }).unwrap_or_default()
}

/// Brings every skin within an engine's limit: without loss where that is enough, and else by reducing.
pub(super) fn fit_skins(scene: &Scene, most: usize, progress: &Progress) -> Result<Changed, SkeletonError> {
    let longest = |rig: &Rig| (0..rig.skins.len()).max_by_key(|&skin| rig.skins[skin].joints.len());
    let surplus = |rig: &Rig, skin: usize| rig.skins[skin].joints.len().saturating_sub(most);
    let Changed { mut scene, mut lines } = drop_unused(scene, &BTreeSet::new())?;
    while let Some(skin) = longest(&scene.rig).filter(|&skin| surplus(&scene.rig, skin) > 0) {
        let slimmed = slim_skin(&scene, skin).unwrap_or_else(|_| scene.clone());
        let idle = scene.rig.skins[skin].joints.len() - slimmed.rig.skins[skin].joints.len();
        if surplus(&slimmed.rig, skin) == 0 {
            lines.push(format!("Took {} without weight in skin {skin} out of that skin.", count_bones(idle)));
            scene = slimmed;
            continue;
        }
        let count = scene.rig.bones().count().saturating_sub(surplus(&scene.rig, skin));
        let reduced = reduce(&scene, count, &BTreeSet::new(), progress)?;
        lines.extend(reduced.lines);
        scene = reduced.scene;
    }
    Ok(Changed { scene, lines })
}
