//! The edits of a whole rig, which the window previews and the commands report on.

use super::changed::Changed;
use super::facing;
use super::skeleton::{SkeletonEdit, SkeletonError};
use crate::scene::{Progress, Rig, Scene};

#[derive(Clone, Debug, PartialEq)]
pub enum Rework {
    Skeleton(SkeletonEdit),
    /// Every piece that is inside out.
    TurnRightSideOut,
}

#[derive(Debug, thiserror::Error)]
pub enum ReworkError {
    #[error(transparent)]
    Skeleton(#[from] SkeletonError),
}

impl From<SkeletonEdit> for Rework {
    fn from(edit: SkeletonEdit) -> Self {
        Self::Skeleton(edit)
    }
}

impl Rework {
    /// For the history.
    pub fn label(&self, rig: &Rig) -> String {
        match self {
            Self::Skeleton(edit) => edit.label(rig),
            Self::TurnRightSideOut => "Turn Right Side Out".to_owned(),
        }
    }

    pub fn run(&self, scene: &Scene, progress: &Progress) -> Result<Changed, ReworkError> {
        Ok(match self {
            Self::Skeleton(edit) => edit.run(scene, progress)?,
            Self::TurnRightSideOut => facing::turn_all_out(scene),
        })
    }

    /// One after another.
    pub fn run_all(reworks: &[Self], scene: &Scene, progress: &Progress) -> Result<Changed, ReworkError> {
        let mut all = Changed { scene: scene.clone(), lines: Vec::new() };
        for rework in reworks {
            let Changed { scene, lines } = rework.run(&all.scene, progress)?;
            all.scene = scene;
            all.lines.extend(lines);
        }
        Ok(all)
    }
}
