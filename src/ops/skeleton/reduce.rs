//! Reduces a skeleton to a number of bones, with the least visible damage over its clips and its
//! range of motion.

use std::collections::BTreeSet;

use super::choice::{Choice, Overlaps};
use super::delete::delete_nodes;
use super::drop::{drop_unused, unused_bones};
use super::motion_sums::BoneMotions;
use super::refit::Refit;
use super::slots::{BoneRemap, bones_above, require_whole_skins, take_out};
use super::{SkeletonError, count_bones};
use crate::animation::Sides;
use crate::model::{NodeId, Rig, Scene, SkinId};
use crate::ops::Edited;
use crate::ops::Rules;
use crate::progress::Progress;

/// Baked keys may stray by this share of the size, which is far below what the lost bones cost.
const PRECISION: f32 = 1e-3;
/// Progress is reported in quarters: measuring, choosing, refitting and deleting.
const PHASES: usize = 4;

/// The error that is left with each number of bones, before the weights are refitted.
#[derive(Clone, Debug, Default)]
pub struct ReductionCurve {
    /// From the most bones down to the fewest possible: their number, and the RMS distance in
    /// metres.
    pub points: Vec<(usize, f32)>,
}

/// The bones that may go: not those to keep or that the file depends on, nor one without an
/// unlocked bone above it to take its weight.
pub(super) fn free_bones(
    rig: &Rig,
    keep: &BTreeSet<NodeId>,
    locked: &BTreeSet<NodeId>,
) -> BTreeSet<NodeId> {
    let is_free = |bone: &NodeId| {
        bones_above(rig, *bone).any(|above| !locked.contains(&above))
            && !keep.contains(bone)
            && !locked.contains(bone)
            && !rig.pins.by_node.contains_key(bone)
    };
    rig.bones().filter(is_free).collect()
}

/// Drops unused bones, but no more than it takes to reach `count`.
fn without_unused(
    scene: &Scene,
    keep: &BTreeSet<NodeId>,
    count: usize,
) -> Result<Edited, SkeletonError> {
    let unused = unused_bones(scene, keep);
    let surplus = scene.rig.bones().count().saturating_sub(count);
    let mut kept = keep.clone();
    // Children come last, so what is spared still hangs from its own parent.
    kept.extend(unused.iter().rev().skip(surplus));
    let mut dropped = drop_unused(scene, &kept)?;
    if dropped.scene.rig.revision == scene.rig.revision {
        dropped.lines.clear();
    }
    Ok(dropped)
}

pub(super) fn reduce(
    scene: &Scene,
    count: usize,
    keep: &BTreeSet<NodeId>,
    locked: &BTreeSet<NodeId>,
    progress: &Progress,
) -> Result<Edited, SkeletonError> {
    require_whole_skins(&scene.rig)?;
    let total = scene.rig.bones().count();
    if total <= count {
        return Ok(Edited::nothing(
            scene,
            &format!("The skeleton has only {}.", count_bones(total)),
        ));
    }
    let Edited {
        scene, mut lines, ..
    } = without_unused(scene, &(keep | locked), count)?;
    let rig = &scene.rig;
    if rig.bones().count() <= count {
        return Ok(Edited::new(scene, lines));
    }
    let free = free_bones(rig, keep, locked);
    require_enough(rig, &Vec::from_iter(rig.bones()), &free, count)?;
    let skins = Vec::from_iter(rig.skin_ids());
    let reduction = Reduction {
        skins: &skins,
        free: &free,
        locked,
    };
    let (reduced, gone) = reduction.give_up(&scene, rig.bones().count() - count, progress)?;
    lines.push(format!(
        "Took away {}, and refitted the weights. That leaves {}.",
        rig.listed(&gone),
        count_bones(count)
    ));
    Ok(Edited {
        lines: [lines, reduced.lines].concat(),
        ..reduced
    })
}

/// Fails if more than `count` of the `bones` must stay.
pub(super) fn require_enough(
    rig: &Rig,
    bones: &[NodeId],
    free: &BTreeSet<NodeId>,
    count: usize,
) -> Result<(), SkeletonError> {
    let fixed: Vec<NodeId> = bones
        .iter()
        .copied()
        .filter(|bone| !free.contains(bone))
        .collect();
    if fixed.len() > count {
        return Err(SkeletonError::TooFew {
            wanted: count_bones(count),
            least: fixed.len(),
            kept: rig.listed(&fixed),
        });
    }
    Ok(())
}

/// Takes bones out of some skins, and leaves the others as they are.
pub(super) struct Reduction<'a> {
    pub skins: &'a [SkinId],
    pub free: &'a BTreeSet<NodeId>,
    pub locked: &'a BTreeSet<NodeId>,
}

impl Reduction<'_> {
    /// Gives up the `surplus` bones whose loss shows least, and says which they were.
    pub fn give_up(
        &self,
        scene: &Scene,
        surplus: usize,
        progress: &Progress,
    ) -> Result<(Edited, Vec<NodeId>), SkeletonError> {
        let before = with_only_skins(scene, self.skins);
        let rig = &before.rig;
        let mut motions = BoneMotions::new(rig);
        let overlaps = Overlaps::new(&before, &motions);
        let sides = Sides::new(rig, &motions.bind);
        let mut choice = Choice::new(
            &before,
            &motions,
            &overlaps,
            &sides.partners,
            self.free,
            self.locked,
        );
        progress
            .reached(1, PHASES)
            .ok_or(SkeletonError::Cancelled)?;
        choice
            .reduce_to(choice.kept_count - surplus, progress, |_| ())
            .ok_or(SkeletonError::Cancelled)?;

        let remap: BoneRemap = choice.remap();
        let inherited = take_out(scene, &remap, |skin| self.skins.contains(&skin))?;
        let rules = Rules {
            locked: self.locked.clone(),
            ..Rules::default()
        };
        motions.favour_clips();
        let refit = Refit {
            before: &before,
            remap: &remap,
            motions: &motions,
            overlaps: &overlaps,
            rules: &rules,
        };
        progress
            .reached(2, PHASES)
            .ok_or(SkeletonError::Cancelled)?;
        let fitted = refit
            .of(&with_only_skins(&inherited, self.skins), progress)
            .ok_or(SkeletonError::Cancelled)?;
        let fitted = Scene {
            weights: fitted.weights,
            ..inherited
        };

        let gone: Vec<NodeId> = rig
            .bones()
            .filter(|bone| remap.contains_key(bone))
            .collect();
        let in_no_skin: Vec<NodeId> = gone
            .iter()
            .copied()
            .filter(|&bone| !fitted.rig.is_bone(bone))
            .collect();
        Ok((delete_nodes(&fitted, &in_no_skin, PRECISION), gone))
    }
}

/// The scene with only these skins. The others lose their joints, so that their meshes count as
/// rigid and their own bones as plain nodes.
pub(super) fn with_only_skins(scene: &Scene, skins: &[SkinId]) -> Scene {
    scene.with_rig(|rig| {
        for other in SkinId::all(rig.skins.len()).filter(|skin| !skins.contains(skin)) {
            rig.skins[other] = Default::default();
        }
    })
}

/// The curve is empty if the skeleton cannot be reduced, or if the work is cancelled.
pub fn reduction_curve(
    scene: &Scene,
    keep: &BTreeSet<NodeId>,
    locked: &BTreeSet<NodeId>,
    progress: &Progress,
) -> ReductionCurve {
    let Ok(Edited { scene: used, .. }) = drop_unused(scene, &(keep | locked)) else {
        return ReductionCurve::default();
    };
    let rig = &used.rig;
    let motions = BoneMotions::new(rig);
    let overlaps = Overlaps::new(&used, &motions);
    let sides = Sides::new(rig, &motions.bind);
    let mut points = vec![(scene.rig.bones().count(), 0.0), (rig.bones().count(), 0.0)];
    points.dedup();
    let mut choice = Choice::new(
        &used,
        &motions,
        &overlaps,
        &sides.partners,
        &free_bones(rig, keep, locked),
        locked,
    );
    let visit = |choice: &Choice| points.push((choice.kept_count, choice.rms_metres()));
    match choice.reduce_to(0, progress, visit) {
        Some(()) => ReductionCurve { points },
        None => ReductionCurve::default(),
    }
}
