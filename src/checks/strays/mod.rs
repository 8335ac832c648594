//! Finds weight that does not belong where it is.
//!
//! A bone's true weight falls away from the skin round it. So a stray is either a hill, where it
//! rises again out of the bone's reach, or a tongue, where it runs on far from the bone without
//! fading.
//!
//! Weight on the skin of the next bone, and a piece that follows one bone as a whole, are never
//! stray. The repair removes the bone, and fills where under 0.2 is left.

mod field;
pub mod flank;
mod hills;
mod tongues;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::CheckContext;
use super::context::StrayPatch;
use super::neutral_bone::is_neutral;
use crate::model::{JointSlot, Point, SkinId, sorted_set};
use field::{Scratch, WeightField};

/// A patch on which a bone never reaches this share is noise.
const NOTICEABLE_SHARE: f32 = 0.1;
/// Each task allocates a scratch as large as the mesh, so there are only this many for a thread.
const TASKS_PER_THREAD: usize = 4;

impl CheckContext<'_> {
    pub fn strays(&self) -> &[StrayPatch] {
        self.analysis.strays.get_or_init(|| patches(self).into())
    }

    pub fn stray_points(&self) -> FxHashSet<Point> {
        self.strays()
            .iter()
            .flat_map(|patch| &patch.points)
            .copied()
            .collect()
    }
}

/// Finds at most one patch for each joint of each skin.
fn patches(context: &CheckContext) -> Vec<StrayPatch> {
    let rig = context.rig;
    let weld = rig.weld();
    let skeletons = context.skeletons();
    let mut joints: Vec<(SkinId, JointSlot)> = Vec::new();
    for skin in rig.skin_ids() {
        let slots = 0..rig.skins[skin].joints.len();
        joints.extend(slots.map(|slot| (skin, JointSlot(slot as u16))));
    }
    let (supports, (heaviest_two, sizes)) = rayon::join(
        || supports(context, &joints),
        || (context.heaviest_two(), context.mesh_sizes()),
    );
    let patch = |scratch: &mut Scratch, at: usize| {
        let (skin, joint) = joints[at];
        if is_neutral(rig, rig.skins[skin].joints[joint.index()]) {
            return None;
        }
        let field = WeightField {
            scene: context.scene,
            weld,
            heaviest_two,
            skeleton: &skeletons[skin],
            joint,
            size: sizes[skin],
            support: &supports[at],
        };
        let points = stray_points(&field, scratch);
        (!points.is_empty()).then_some(StrayPatch {
            skin,
            joint,
            points,
        })
    };
    let joints_per_task = joints.len() / (TASKS_PER_THREAD * rayon::current_num_threads()) + 1;
    (0..joints.len())
        .into_par_iter()
        .with_min_len(joints_per_task)
        .map_init(|| Scratch::new(weld.len()), patch)
        .flatten_iter()
        .collect()
}

/// The points of one bone's tongues and stray hills, sorted and each once.
fn stray_points(field: &WeightField, scratch: &mut Scratch) -> Vec<Point> {
    scratch.with_support(field.support, |scratch| {
        let mut points = tongues::stray_points(field, scratch);
        points.extend(hills::stray_points(field, scratch));
        sorted_set(points)
    })
}

/// For each of the joints, the points on which it may be part of a hill's top, with its shares of
/// them.
fn supports(context: &CheckContext, joints: &[(SkinId, JointSlot)]) -> Vec<Vec<(Point, f32)>> {
    const LEAST_SHARE: f32 = hills::TOP_SHARE * NOTICEABLE_SHARE;
    let rig = context.rig;
    let weld = rig.weld();
    let first_of_skin: Vec<usize> = rig
        .skin_ids()
        .map(|skin| joints.partition_point(|&(each, _)| each < skin))
        .collect();
    let add = |mut lists: Vec<Vec<(Point, f32)>>, point: Point| {
        let vertex = weld.vertex(point);
        let skin = weld.skin(rig, point);
        let weights = context.scene.influences(vertex.part());
        let effective = weights
            .slots(vertex.in_surface())
            .filter(|each| each.weight > 0.0 && each.takes_effect(rig.skins[skin].joints.len()));
        let total: f32 = effective.clone().map(|each| each.weight).sum();
        for each in effective.filter(|each| each.weight >= LEAST_SHARE * total) {
            lists[first_of_skin[skin] + each.joint.index()].push((point, each.weight / total));
        }
        lists
    };
    let joined = |mut lists: Vec<Vec<_>>, later: Vec<Vec<_>>| {
        for (list, more) in lists.iter_mut().zip(later) {
            if list.is_empty() {
                *list = more;
            } else {
                list.extend(more);
            }
        }
        lists
    };
    let empty = || vec![Vec::new(); joints.len()];
    let points_per_task = weld.len() / (TASKS_PER_THREAD * rayon::current_num_threads()) + 1;
    weld.par_all()
        .with_min_len(points_per_task)
        .fold(empty, add)
        .reduce(empty, joined)
}
