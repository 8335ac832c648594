//! The edit that hangs each part of the body from the one that carries it.

use crate::anatomy::Anatomy;
use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::skeleton::reparent::reparent;
use crate::ops::skeleton::{SkeletonError, require_whole_skins};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JoinChain;

impl Edit for JoinChain {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ByHand),
        flags: &[Flag::switch("one-chain")],
        ..Declaration::new(
            Subject::Skeleton,
            "Join into One Chain",
            "Hang the limbs and feet that a Rigify or IK rig leaves loose from the bones that \
             carry them, and keep their motion",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        require_whole_skins(&scene.rig)?;
        let anatomy = Anatomy::of(scene).ok_or(SkeletonError::NoBody)?;
        let mut joined = Edited::from(scene.clone());
        for (done, &bone) in anatomy.bones.iter().enumerate() {
            context
                .progress
                .reached(done, anatomy.bones.len())
                .ok_or(EditError::Cancelled)?;
            let nodes = &joined.scene.rig.nodes;
            if let Some(carrier) = anatomy.carriers.of(bone)
                && nodes.lineage(bone).all(|above| above != carrier)
            {
                let moved = reparent(&joined.scene, bone, carrier)?;
                joined.scene = moved.scene;
                joined.lines.extend(moved.lines);
            }
        }
        if joined.lines.is_empty() {
            return Ok(Edited::nothing(scene, "The body is one chain already."));
        }
        Ok(joined)
    }
}
