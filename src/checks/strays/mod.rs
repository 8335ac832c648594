//! Finds weight that does not belong where it is.
//!
//! A bone's true weight falls away from the skin round it. So a stray is either a hill, where it
//! rises again out of the bone's reach, or a tongue, where it runs on far from the bone without
//! fading.
//!
//! Weight on the skin of the next bone, and a piece that follows one bone as a whole, are never
//! stray. The repair removes the bone, and fills where under 0.2 is left.

mod field;
mod hills;
mod tongues;

use rayon::prelude::*;

use super::CheckContext;
use super::causes::weights::unweighted::is_neutral;
use crate::geometry::JaggedArray;
use crate::model::{JointSlot, Point, sorted_set};
use field::{Field, Scratch};

/// A patch on which a bone never reaches this share is noise.
const NOTICEABLE: f32 = 0.1;

pub struct Patch {
    pub skin: usize,
    pub joint: JointSlot,
    pub points: Vec<Point>,
}

/// At most one for each joint of each skin.
pub fn patches(context: &CheckContext) -> Vec<Patch> {
    let (rig, weld) = (context.rig, context.rig.weld());
    let skeletons = context.skeletons();
    let slots_of = |(at, skin): (usize, &crate::model::Skin)| {
        (0..skin.joints.len()).map(move |slot| (at, JointSlot(slot as u16)))
    };
    let joints: Vec<(usize, JointSlot)> = rig.skins.iter().enumerate().flat_map(slots_of).collect();
    let (supports, (leading, sizes)) = rayon::join(
        || supports(context, &joints),
        || (context.leading(), context.mesh_sizes()),
    );
    let patch = |scratch: &mut Scratch, (at, &(skin, joint)): (usize, &(usize, JointSlot))| {
        if is_neutral(rig, rig.skins[skin].joints[joint.index()]) {
            return None;
        }
        let field = Field {
            scene: context.scene,
            weld,
            leading,
            skeleton: &skeletons[skin],
            joint,
            size: sizes[skin],
            support: supports.get(at),
        };
        let points = scratch.holding(field.support, |scratch| {
            [
                tongues::stray_points(&field, scratch),
                hills::stray_points(&field, scratch),
            ]
            .concat()
        });
        (!points.is_empty()).then(|| Patch {
            skin,
            joint,
            points: sorted_set(points),
        })
    };
    let grain = joints.len() / (4 * rayon::current_num_threads()) + 1;
    joints
        .par_iter()
        .enumerate()
        .with_min_len(grain)
        .map_init(|| Scratch::new(weld.len()), patch)
        .flatten_iter()
        .collect()
}

/// For each of the joints, the points on which it may be part of a hill's top, with its shares of
/// them.
fn supports(context: &CheckContext, joints: &[(usize, JointSlot)]) -> JaggedArray<(Point, f32)> {
    let (rig, weld) = (context.rig, context.rig.weld());
    let firsts: Vec<usize> = (0..rig.skins.len())
        .map(|skin| joints.partition_point(|joint| joint.0 < skin))
        .collect();
    JaggedArray::gather(joints.len(), |sink| {
        for point in weld.all() {
            let (vertex, skin) = (weld.vertex(point), weld.skin(rig, point));
            let slots = context
                .scene
                .influences(vertex.part())
                .slots(vertex.index());
            let real = slots.filter(|each| {
                each.weight > 0.0 && each.takes_effect(rig.skins[skin].joints.len())
            });
            let total: f32 = real.clone().map(|each| each.weight).sum();
            for each in real.filter(|each| each.weight >= hills::TOP * NOTICEABLE * total) {
                sink.push(
                    firsts[skin] + each.joint.index(),
                    (point, each.weight / total),
                );
            }
        }
    })
}
