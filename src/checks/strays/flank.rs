//! Follows a stray back to the limb that it runs from.
//!
//! An automatic rigger often lets an arm's weight run down the flank. Only the far end of that is
//! stray beyond doubt, but cutting it off there would leave a cliff under the armpit.

use crate::anatomy::Anatomy;
use crate::checks::CheckContext;
use crate::checks::context::StrayPatch;
use crate::model::{NodeId, Point, sorted_set};

/// A stray ends at a cliff if the bone has more than this share of a point next to it.
pub const CLIFF_SHARE: f32 = 0.3;
/// The limb's radius is the distance from the bone that this share of its territory lies within.
const RADIUS_QUANTILE: f32 = 0.5;
/// Skin further than this many radii from the bone is not on the limb.
const LIMB_RADII: f32 = 1.25;

/// The patch's points, and those off the limb through which its weight comes.
pub fn with_flank(context: &CheckContext, patch: &StrayPatch) -> Vec<Point> {
    let rig = context.rig;
    let weld = rig.weld();
    let share = |point: Point| context.scene.row(weld.vertex(point)).weight_of(patch.joint);
    let is_stray = |point: &Point| patch.points.binary_search(point).is_ok();
    let mut rim = patch
        .points
        .iter()
        .flat_map(|&point| weld.neighbours(point));
    let bone = rig.skins[patch.skin].joints[patch.joint.index()];
    if !rim.any(|point| !is_stray(point) && share(*point) > CLIFF_SHARE)
        || !is_top_of_limb(context.anatomy(), bone)
    {
        return patch.points.clone();
    }
    let distance = |point: Point| {
        context.skeletons()[patch.skin].distance(patch.joint, weld.position(rig, point))
    };
    let leads = |point: &Point| {
        context.heaviest_two()[point.index()][0].joint == patch.joint
            && weld.skin(rig, *point) == patch.skin
            && !is_stray(point)
    };
    let mut distances: Vec<f32> = weld.all().filter(leads).map(distance).collect();
    distances.sort_by(f32::total_cmp);
    let Some(radius) = distances.get((RADIUS_QUANTILE * distances.len() as f32) as usize) else {
        return patch.points.clone();
    };
    let along = |point: Point| {
        let skeleton = &context.skeletons()[patch.skin];
        let from_joint = weld.position(rig, point) - skeleton.origins[patch.joint.index()];
        from_joint.dot(skeleton.direction(patch.joint))
    };
    // The limb itself may widen further out, as a sleeve does.
    let is_off_limb = |point: Point| {
        along(point) < 0.0
            || (along(point) < LIMB_RADII * radius && distance(point) > LIMB_RADII * radius)
    };
    sorted_set(weld.flood(&patch.points, |point| {
        share(point) > 0.0 && is_off_limb(point)
    }))
}

/// Only the first bone of a limb lies beside a flank.
pub fn is_top_of_limb(anatomy: Option<&Anatomy>, bone: NodeId) -> bool {
    anatomy.is_some_and(|anatomy| anatomy.limbs.iter().any(|limb| limb.upper == bone))
}
