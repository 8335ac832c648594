//! Pairs the bones of a transfer's source with those of its target.

use rustc_hash::FxHashSet;

use super::TransferError;
use super::report::{TransferReport, UnmatchedJoint};
use crate::model::{NodeId, PartId, Rig, Scene, Territories};
use crate::ops::pairing::match_by_name;

/// For each node of the source, the bone of the target that it is.
pub(super) struct BoneMatches(Vec<Option<NodeId>>);

impl BoneMatches {
    pub fn new(from: &Rig, to: &Rig) -> Result<Self, TransferError> {
        let matches = if from.file == to.file {
            to.nodes.iter().map(|(node, _)| Some(node)).collect()
        } else {
            match_by_name(from, to)
        };
        if matches.iter().all(Option::is_none) {
            let names = |rig: &Rig| rig.listed(&Vec::from_iter(rig.bones()));
            return Err(TransferError::NoSharedJoint {
                source_bones: names(from),
                target_bones: names(to),
            });
        }
        Ok(Self(matches))
    }

    /// The target's bone that takes a source bone's weight: its match, or that of the nearest bone
    /// above.
    pub fn receiver_of(&self, from: &Rig, bone: NodeId) -> Option<NodeId> {
        from.nodes
            .lineage(bone)
            .find_map(|above| self.0[above.index()])
    }

    /// Whether two parts have the same vertices, with the same weights on the same bones.
    pub fn are_twins(
        &self,
        (source, theirs): (&Scene, PartId),
        (scene, own): (&Scene, PartId),
    ) -> bool {
        let Some((their_skin, own_skin)) = source.rig.skin_of(theirs).zip(scene.rig.skin_of(own))
        else {
            return false;
        };
        let [their_positions, own_positions] =
            [(source, theirs), (scene, own)].map(|(scene, part)| {
                bytemuck::cast_slice::<_, u32>(&scene.rig.surface_of(part).positions)
            });
        let their_joints = their_skin.joints.iter().map(|joint| self.0[joint.index()]);
        their_joints.eq(own_skin.joints.iter().copied().map(Some))
            && their_positions == own_positions
            && source
                .influences(theirs)
                .rows_unlike(scene.influences(own))
                .is_empty()
    }

    /// A report that has only its lists of joints filled in.
    pub fn report(&self, source: &Scene, before: &Scene, after: &Scene) -> TransferReport {
        let from = &source.rig;
        let rig = &before.rig;
        let label = |bone| rig.nodes.label(bone).to_owned();
        let [in_source, before, after] =
            [source, before, after].map(|scene| Territories::count(scene).moved);
        let lost = from
            .bones()
            .filter(|bone| self.0[bone.index()].is_none() && in_source[bone.index()] > 0);
        let reached: FxHashSet<NodeId> = self.0.iter().flatten().copied().collect();
        let is_emptied = |bone: &NodeId| {
            reached.contains(bone) && before[bone.index()] > 0 && after[bone.index()] == 0
        };
        TransferReport {
            emptied_joints: rig.bones().filter(is_emptied).map(label).collect(),
            unmatched_source_joints: lost
                .map(|bone| UnmatchedJoint {
                    joint: from.nodes.label(bone).to_owned(),
                    given_to: self.receiver_of(from, bone).map(label),
                })
                .collect(),
            unmatched_target_joints: rig
                .bones()
                .filter(|bone| !reached.contains(bone))
                .map(label)
                .collect(),
            ..TransferReport::default()
        }
    }
}
