//! The edit that bakes an IK target into the limb that was meant to follow it.

use glam::Vec3;

use super::each_clip::{EditedClip, edit_each};
use crate::anatomy::{Anatomy, Carriers, origin_in, rotation_in, turned_about};
use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::model::{NodeId, Rig, Scene};
use crate::ops::clips::ClipError;
use crate::ops::clips::limb_solver::LimbSolver;
use crate::ops::clips::playthrough::{Playthrough, carry};
use crate::ops::clips::pose_keys::with_keyable_nodes;
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat, Section, Subject, Value,
};
use crate::text::length_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FollowTarget {
    /// The hand or the foot.
    pub bone: Option<NodeId>,
    pub target: Option<NodeId>,
}

impl Edit for FollowTarget {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::Motion),
        flags: &[
            Flag::with_value("follow", "BONE=TARGET", "LeftFoot=LeftFootIK")
                .repeated(Repeat::Separately),
        ],
        ..Declaration::new(
            Subject::Clips,
            "Follow a Target",
            "Bend a leg or an arm so that its foot or hand follows an animated IK target",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "Bone",
                "The foot or the hand",
                Value::SelectedBone {
                    bone: &mut self.bone,
                    without: "Select a foot or a hand",
                },
            )
            .placeholder("BONE")
            .required("Select the foot or the hand first"),
            Parameter::new(
                "Target",
                "The node that it is to follow",
                Value::Node(&mut self.target),
            )
            .placeholder("TARGET"),
        ]
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let Some((bone, target)) = self.bone.zip(self.target) else {
            return Ok(Edited::nothing(scene, "Choose the target."));
        };
        let [bone_name, target_name] = [bone, target].map(|node| rig.nodes.label(node).to_owned());
        let rest = Pose::new(rig, PoseSource::Rest).world_from_node;
        let anatomy = Anatomy::of(scene);
        let carriers = anatomy.as_ref().map_or_else(
            || Carriers::of_hierarchy(rig),
            |anatomy| anatomy.carriers.clone(),
        );
        let solver = solver(rig, anatomy.as_ref(), &carriers, bone)
            .ok_or_else(|| ClipError::NoLimb(bone_name.clone()))?;
        if solver.nodes().contains(&target) {
            return Err(ClipError::TargetOnLimb {
                bone: bone_name,
                target: target_name,
            }
            .into());
        }
        let size = character_size(rig, &BindPose::new(rig));
        let below = carriers.below(bone);
        let edited = edit_each(
            scene,
            context,
            "No clip in scope has keys on the target.",
            |place, clip| {
                if !clip.channels.iter().any(|channel| channel.node == target) {
                    return Ok(None);
                }
                let mut played = Playthrough::of(rig, place);
                let mut short_by = 0.0f32;
                for pose in &mut played.poses {
                    let goal = origin_in(pose, target);
                    solver.reach(pose, goal);
                    short_by = short_by.max(solver.end(pose).distance(goal));
                    let turn_of =
                        |node| rotation_in(pose, node) * rotation_in(&rest, node).inverse();
                    let change = turned_about(
                        origin_in(pose, bone),
                        turn_of(target) * turn_of(bone).inverse(),
                    );
                    carry(pose, &below, change);
                }
                let line = format!(
                    "In {}, {bone_name} follows {target_name} within {}.",
                    clip.label(),
                    length_text(short_by)
                );
                Ok(Some(EditedClip {
                    clip: played.keyed(rig, clip, solver.nodes(), size),
                    line,
                }))
            },
        )?;
        Ok(with_keyable_nodes(edited))
    }
}

/// The limb that ends in this bone, or else the two bones above it.
fn solver(
    rig: &Rig,
    anatomy: Option<&Anatomy>,
    carriers: &Carriers,
    bone: NodeId,
) -> Option<LimbSolver> {
    let of_body = anatomy.and_then(|anatomy| {
        let limb = anatomy.limbs.iter().find(|limb| limb.end == Some(bone))?;
        LimbSolver::of_limb(anatomy, carriers, limb)
    });
    of_body.or_else(|| {
        let lower = rig.parent_bone(bone)?;
        let rest = Pose::new(rig, PoseSource::Rest).world_from_node;
        Some(LimbSolver::new(
            carriers,
            &rest,
            [rig.parent_bone(lower)?, lower, bone],
            Vec3::Z,
        ))
    })
}
