//! The edit that fits each skin to an engine's limit on bones.

use crate::model::{Rig, Scene};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::ops::skeleton::fit_skins::fit_skins;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq)]
pub struct FitSkins {
    /// The engine decides it, so it is no parameter.
    pub most: usize,
}

impl Edit for FitSkins {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Skeleton,
        "Fit Skins",
        "Drop the unused bones and, if that is not enough, give up those whose loss shows least",
    );

    fn label(&self, _: &Rig) -> String {
        format!("Fit Skins to {}", counted(self.most, "Bone", "Bones"))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(fit_skins(
            scene,
            self.most,
            &context.rules.locked,
            context.progress,
        )?)
    }
}
