//! Renews bind matrices, so that joints can go elsewhere while the skin at rest does not.

use crate::animation::{Pose, PoseSource, affine};
use crate::model::{NodeId, Rig};

/// Binds each of the `chosen` joints again where it rests now. `before` is the old rest pose.
pub fn keep_skin_in_place(rig: &mut Rig, before: &Pose, chosen: impl Fn(NodeId) -> bool) {
    /// A matrix that differs by less than this share of its size has only been rounded again.
    const ROUNDING: f32 = 2e-6;
    let now = Pose::new(rig, PoseSource::Rest);
    for skin in rig.skin_ids() {
        for (slot, joint) in rig.skins[skin].joints.clone().into_iter().enumerate() {
            if joint.index() >= before.world_from_node.len() || !chosen(joint) {
                continue;
            }
            let [old, new] = [before.world(joint), now.world(joint)];
            let size = old.w_axis.truncate().length().max(old.x_axis.length());
            let renewed = affine(new.inverse() * old * rig.skins[skin].joint_from_mesh[slot]);
            if !old.abs_diff_eq(new, ROUNDING * size) && renewed.is_finite() {
                rig.skins[skin].joint_from_mesh[slot] = renewed;
            }
        }
    }
}
