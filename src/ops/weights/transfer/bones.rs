//! Pairs the bones of a transfer's source with those of its target.

use rustc_hash::FxHashSet;

use super::TransferError;
use super::report::{TransferReport, UnmatchedJoint};
use crate::model::{NodeId, Rig, Scene, Territories};
use crate::ops::pairing::match_by_name;
use crate::text::listed;

/// For each node of the source, the bone of the target that it is.
pub(super) struct BoneMatches(Vec<Option<NodeId>>);

impl BoneMatches {
    pub fn new(from: &Rig, to: &Rig) -> Result<Self, TransferError> {
        let matches = match from.file == to.file {
            true => to.nodes.iter().map(|(node, _)| Some(node)).collect(),
            false => match_by_name(from, to),
        };
        if matches.iter().all(Option::is_none) {
            let names = |rig: &Rig| {
                listed(
                    rig.bones()
                        .map(|bone| rig.nodes.label(bone))
                        .collect::<Vec<_>>()
                        .into_iter(),
                )
            };
            return Err(TransferError::NoSharedJoint {
                source_bones: names(from),
                target_bones: names(to),
            });
        }
        Ok(Self(matches))
    }

    /// The target's bone that takes a source bone's weight: its match, or that of the nearest bone
    /// above.
    pub fn heir(&self, from: &Rig, bone: NodeId) -> Option<NodeId> {
        from.nodes
            .lineage(bone)
            .find_map(|above| self.0[above.index()])
    }

    /// Whether two parts have the same vertices, with the same weights on the same bones.
    pub fn are_twins(
        &self,
        (source, theirs): (&Scene, usize),
        (scene, own): (&Scene, usize),
    ) -> bool {
        let Some((their_skin, own_skin)) = source.rig.skin_of(theirs).zip(scene.rig.skin_of(own))
        else {
            return false;
        };
        let [their_positions, own_positions] =
            [(source, theirs), (scene, own)].map(|(scene, part)| {
                bytemuck::cast_slice::<_, u32>(&scene.rig.surface_of(part).positions)
            });
        their_skin
            .joints
            .iter()
            .map(|joint| self.0[joint.index()])
            .eq(own_skin.joints.iter().copied().map(Some))
            && their_positions == own_positions
            && source
                .influences(theirs)
                .rows_unlike(scene.influences(own))
                .is_empty()
    }

    pub fn report(&self, source: &Scene, before: &Scene, after: &Scene) -> TransferReport {
        let (from, rig) = (&source.rig, &before.rig);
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
                    given_to: self.heir(from, bone).map(label),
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
