//! The edit that makes another pose the rest pose and the bind pose.

use std::collections::BTreeMap;

use glam::Mat4;

use crate::anatomy::Anatomy;
use crate::animation::{BindPose, Pose, PoseSource, PoseSpec, affine, character_size};
use crate::model::{PartId, Rig, Scene, SkinId, SurfaceId};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, RestTarget, Section, Subject,
    Value,
};
use crate::ops::skeleton::rest_fit::RestFit;
use crate::ops::skeleton::rest_pose::rest_in;
use crate::ops::skeleton::stances::with_arms_lowered;
use crate::ops::skeleton::{SkeletonError, require_whole_skins};
use crate::text::length_text;

/// In an A-pose the arms are this far below level.
const A_POSE_DEGREES: f32 = 45.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SetRestPose {
    pub target: RestTarget,
}

impl Edit for SetRestPose {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::RestPose),
        flags: &[Flag::with_value("rest-pose", "t|a|bind|CLIP@SECONDS", "t")],
        ..Declaration::new(
            Subject::Skeleton,
            "Change Rest Pose",
            "Make a T-pose, an A-pose or a frame of a clip the pose that the character rests and \
             is bound in, or return its bones to the bind pose. The clips play as before",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("Pose", "", Value::RestPose(&mut self.target))
                .placeholder("t|a|bind|CLIP@SECONDS"),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        require_whole_skins(rig)?;
        let bind = BindPose::new(rig);
        let size = character_size(rig, &bind);
        let pose = self.pose(scene, &bind)?;
        let posed = scene.with_rig(|rig| rest_in(rig, &pose, size));
        let is_bound_so = !BindPose::new(&posed.rig).differs_from_rest;
        let name = self.name(rig);
        if posed.rig.nodes.is_same(&rig.nodes) && (is_bound_so || self.target == RestTarget::Bind) {
            return Ok(Edited::nothing(
                scene,
                &format!("It rests in {name} already."),
            ));
        }
        let mut edited = if self.target == RestTarget::Bind {
            posed.into()
        } else {
            bound_as_it_rests(&posed, &bind, size)?
        };
        if rig.humanoid.is_some() && !matches!(self.target, RestTarget::T | RestTarget::Bind) {
            edited.lines.push(
                "VRM players expect a T-pose, and will play other clips wrongly on this one."
                    .to_owned(),
            );
        }
        Ok(edited.headed(format!("It rests in {name} now.")))
    }
}

impl SetRestPose {
    /// The world matrix of each node.
    fn pose(&self, scene: &Scene, bind: &BindPose) -> Result<Vec<Mat4>, SkeletonError> {
        let stance = |degrees: f32| {
            let biped = Anatomy::of(scene).filter(|anatomy| !anatomy.is_four_legged);
            Ok(with_arms_lowered(
                &biped.ok_or(SkeletonError::NoBiped)?,
                degrees,
            ))
        };
        match &self.target {
            RestTarget::T => stance(0.0),
            RestTarget::A => stance(A_POSE_DEGREES),
            RestTarget::Bind => Ok(bind.world_from_node.clone()),
            RestTarget::Pose(spec) => Ok(Pose::new(
                &scene.rig,
                PoseSpec {
                    away_metres: 0.0,
                    ..spec.clone()
                },
            )
            .world_from_node),
        }
    }

    fn name(&self, rig: &Rig) -> String {
        match &self.target {
            RestTarget::T => "a T-pose".to_owned(),
            RestTarget::A => "an A-pose".to_owned(),
            RestTarget::Bind => "the bind pose".to_owned(),
            RestTarget::Pose(spec) if spec.offsets.is_empty() => {
                format!("the pose that it had {}", spec.describe(rig))
            }
            RestTarget::Pose(_) => "the pose that you gave it".to_owned(),
        }
    }
}

/// Bakes the rest pose into the meshes and the bind matrices. `old_bind` says where the meshes
/// stand.
fn bound_as_it_rests(
    posed: &Scene,
    old_bind: &BindPose,
    size: f32,
) -> Result<Edited, SkeletonError> {
    let rig = &*posed.rig;
    let rest = Pose::new(rig, PoseSource::Rest);
    let bound = posed.with_rig(|edited| {
        for (id, skin) in SkinId::enumerate(edited.skins.iter_mut()) {
            for (&joint, joint_from_mesh) in skin.joints.iter().zip(&mut skin.joint_from_mesh) {
                let renewed = affine(rest.world(joint).inverse() * old_bind.world_from_mesh[id]);
                if renewed.is_finite() {
                    *joint_from_mesh = renewed;
                }
            }
        }
    });
    let fit = RestFit::new(rig, &bound.rig);
    let mut missed = 0.0;
    let mut vertex_count = 0;
    let parts = skinned_surfaces(rig)?;
    let baked = bound.with_rig(|edited| {
        for (surface, (part, skin)) in parts {
            let (baked, own_missed) = fit.bake(posed, part, skin);
            missed += own_missed;
            vertex_count += baked.vertex_count();
            edited.surfaces[surface] = baked.into();
        }
    });
    let rms_metres = (missed / vertex_count.max(1) as f32).sqrt();
    let mut lines = Vec::new();
    if !rig.clips.is_empty() {
        lines.push(format!(
            "The baked mesh was fitted to the clips. What is left is {} (RMS), or {:.2}% of the \
             character's size.",
            length_text(rms_metres),
            100.0 * rms_metres / size
        ));
    }
    Ok(Edited::new(baked, lines))
}

/// Each skinned surface, with one part that shows it and that part's skin.
fn skinned_surfaces(rig: &Rig) -> Result<BTreeMap<SurfaceId, (PartId, SkinId)>, SkeletonError> {
    let mut surfaces = BTreeMap::new();
    for (id, part) in PartId::enumerate(rig.parts.iter()) {
        if let Some(skin) = part.skin {
            surfaces.entry(part.surface).or_insert((id, skin));
        }
    }
    for (id, part) in PartId::enumerate(rig.parts.iter()) {
        if surfaces
            .get(&part.surface)
            .is_some_and(|&(_, skin)| part.skin != Some(skin))
        {
            return Err(SkeletonError::SharedMesh(rig.part_label(id)));
        }
    }
    Ok(surfaces)
}
