//! The edits of a whole rig, which the window previews and the commands report on.

use std::collections::BTreeSet;

use super::binding::{BindError, Binding};
use super::changed::Changed;
use super::clips::{Borrowing, ClipChange, ClipEdit, ClipError};
use super::facing;
use super::skeleton::{SkeletonEdit, SkeletonError};
use crate::model::{NodeId, Rig, Scene};
use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq)]
pub enum Rework {
    Skeleton(SkeletonEdit),
    Clips(ClipEdit),
    Borrow(Borrowing),
    Bind(Binding),
    /// Every piece that is inside out.
    TurnRightSideOut,
}

#[derive(Debug, thiserror::Error)]
pub enum ReworkError {
    #[error(transparent)]
    Skeleton(#[from] SkeletonError),
    #[error(transparent)]
    Clips(#[from] ClipError),
    #[error(transparent)]
    Bind(#[from] BindError),
}

/// The result of several, one after another.
pub struct Reworked {
    pub scene: Scene,
    pub lines: Vec<String>,
    /// What to measure its movement against. Trimming a clip moves no vertex, though each pose
    /// comes at another time.
    pub baseline: Scene,
    /// One of them is made to get a smaller file.
    pub saves_room: bool,
    has_moved: bool,
}

impl From<ClipEdit> for Rework {
    fn from(edit: ClipEdit) -> Self {
        Self::Clips(edit)
    }
}

impl From<Binding> for Rework {
    fn from(binding: Binding) -> Self {
        Self::Bind(binding)
    }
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
            Self::Clips(edit) => edit.change.label().to_owned(),
            Self::Borrow(borrowing) => format!("Add Clips from {}", borrowing.name),
            Self::Bind(binding) => binding.label(rig),
            Self::TurnRightSideOut => "Turn Right Side Out".to_owned(),
        }
    }

    /// The `locked` bones stay, and keep their weights.
    pub fn run(
        &self,
        scene: &Scene,
        locked: &BTreeSet<NodeId>,
        progress: &Progress,
    ) -> Result<Changed, ReworkError> {
        Ok(match self {
            Self::Skeleton(edit) => edit.run(scene, locked, progress)?,
            Self::Clips(edit) => edit.run(scene, progress)?,
            Self::Borrow(borrowing) => borrowing.run(scene, progress)?,
            Self::Bind(binding) => binding.run(scene, locked, progress)?,
            Self::TurnRightSideOut => facing::turn_all_out(scene),
        })
    }

    fn is_simplifying(&self) -> bool {
        matches!(
            self,
            Self::Clips(ClipEdit {
                change: ClipChange::Simplify { .. },
                ..
            })
        )
    }

    fn saves_room(&self) -> bool {
        use SkeletonEdit::{DropUnused, Reduce};
        self.is_simplifying() || matches!(self, Self::Skeleton(DropUnused { .. } | Reduce { .. }))
    }

    /// Whether it only adds, removes or retimes poses, so that no vertex can move.
    pub fn keeps_poses(&self) -> bool {
        matches!(self, Self::Borrow(_))
            || matches!(self, Self::Clips(edit) if edit.change.keeps_poses())
    }
}

impl Reworked {
    pub fn new(scene: &Scene) -> Self {
        Self {
            scene: scene.clone(),
            lines: Vec::new(),
            baseline: scene.clone(),
            saves_room: false,
            has_moved: false,
        }
    }

    /// Those that change the timing of clips must come before any that moves the skin.
    pub fn make(
        &mut self,
        reworks: &[Rework],
        locked: &BTreeSet<NodeId>,
        file_size: impl Fn(&Scene) -> Option<usize>,
        progress: &Progress,
    ) -> Result<(), ReworkError> {
        for rework in reworks {
            let mut changed = rework.run(&self.scene, locked, progress)?;
            // A compressor may have stored the keys in fewer bits than fewer keys would take.
            if rework.is_simplifying() && file_size(&changed.scene) > file_size(&self.scene) {
                changed = Changed::nothing(
                    &self.scene,
                    "The keys stay, because simplifying them would make the file larger.",
                );
            }
            let Changed { scene, lines } = changed;
            self.has_moved |= !rework.keeps_poses();
            if !self.has_moved {
                self.baseline = scene.clone();
            }
            self.saves_room |= rework.saves_room();
            self.scene = scene;
            self.lines.extend(lines);
        }
        Ok(())
    }
}
