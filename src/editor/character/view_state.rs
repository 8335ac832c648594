//! What the user has selected, posed and hidden.

use std::sync::Arc;

use crate::editor::selection::Selection;
use crate::editor::view::cutaway::Cutaway;
use crate::editor::view::playback::Playback;
use crate::editor::view::posing::PoseHistory;
use crate::model::Rig;

/// How the user looks at the character. None of it is saved.
pub struct ViewState {
    pub selection: Selection,
    pub playback: Playback,
    pub pose_history: PoseHistory,
    pub cutaway: Cutaway,
    /// For each part, whether the user has it switched on.
    pub visible: Arc<[bool]>,
    /// The viewport shows the character as it was before the last step.
    pub shows_before: bool,
}

impl ViewState {
    pub(super) fn new(rig: &Rig) -> Self {
        Self {
            selection: Selection::default(),
            playback: Playback::new(rig),
            pose_history: PoseHistory::default(),
            cutaway: Cutaway::default(),
            visible: rig.default_visibility().into(),
            shows_before: false,
        }
    }
}
