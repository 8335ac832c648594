//! A finding, a comparison, a preview or the brush overrides the view for a while. When that ends,
//! the view is as the user had it.

use super::Viewport;
use crate::checks::View;
use crate::render::{Bones, Look, Mode};
use crate::report::mode_showing;

/// An error smaller than this is too small to scale the ramp by.
const SMALLEST_RANGE_METRES: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverrideOwner {
    Finding,
    Comparison,
    Painting,
    Preview,
    Morph,
}

/// Who overrides the view, and the settings of the user to go back to.
#[derive(Clone, Copy)]
pub(super) struct ViewOverride {
    owner: OverrideOwner,
    /// The mode that the owner chose. The override lapses once the user chooses another.
    mode: Mode,
    user_mode: Mode,
    user_bones: Bones,
    user_bind_ghost: bool,
    user_side_by_side: bool,
    user_boxes: [bool; 3],
}

impl Viewport {
    /// Switches the mode. The owner may then also change the bones, boxes and panes.
    pub fn override_mode(&mut self, owner: OverrideOwner, mode: Mode) {
        self.end_override();
        let look = &mut self.options.look;
        self.view_override = Some(ViewOverride {
            owner,
            mode,
            user_mode: std::mem::replace(&mut look.mode, mode),
            user_bones: look.bones,
            user_bind_ghost: look.bind_ghost,
            user_side_by_side: self.side_by_side,
            user_boxes: self.boxes,
        });
    }

    /// Turns to the selection, in the picture that shows this kind of fault.
    pub fn show_fault(&mut self, view: View, damage_metres: Option<f32>) {
        let mode = mode_showing(view, damage_metres.is_some()).unwrap_or(self.user_look().mode);
        self.override_mode(OverrideOwner::Finding, mode);
        self.side_by_side = view == View::BothMethods;
        self.boxes = [view == View::Boxes, false, view == View::Boxes];
        self.will_inspect = true;
        if view == View::Skeletons {
            self.options.look.bones = Bones::Lines;
            self.options.look.bind_ghost = true;
        }
        if mode == Mode::Error {
            self.show_error(damage_metres);
        }
    }

    /// Switches to the error mode, with the ramp ending at this distance.
    pub fn show_error(&mut self, metres: Option<f32>) {
        if self.options.look.mode != Mode::Error {
            self.override_mode(OverrideOwner::Finding, Mode::Error);
        }
        self.options.look.error_range_metres =
            metres.filter(|&metres| metres > SMALLEST_RANGE_METRES);
    }

    /// Colours how far an edit moves the skin, with the ramp ending at this distance. `None` gives
    /// the view back.
    pub fn show_preview(&mut self, metres: Option<f32>) {
        let Some(metres) = metres else {
            return self.end_override_of(OverrideOwner::Preview);
        };
        self.override_mode(OverrideOwner::Preview, Mode::Error);
        self.options.look.error_range_metres = Some(metres);
    }

    /// Does nothing if the override belongs to another owner.
    pub fn end_override_of(&mut self, owner: OverrideOwner) {
        if self
            .active_override()
            .is_some_and(|active| active.owner == owner)
        {
            self.end_override();
        }
    }

    /// The look that the user chose, for the preferences.
    pub fn user_look(&self) -> Look {
        let look = self.options.look.clone();
        match self.active_override() {
            Some(active) if active.owner == OverrideOwner::Finding => Look {
                mode: active.user_mode,
                bones: active.user_bones,
                bind_ghost: active.user_bind_ghost,
                ..look
            },
            Some(active) => Look {
                mode: active.user_mode,
                ..look
            },
            None => look,
        }
    }

    pub(super) fn end_override(&mut self) {
        if let Some(active) = self.active_override().copied()
            && active.owner == OverrideOwner::Finding
        {
            self.side_by_side = active.user_side_by_side;
            self.boxes = active.user_boxes;
        }
        self.options.look = self.user_look();
        self.view_override = None;
    }

    pub(super) fn override_notice(&self) -> Option<String> {
        let active = self.active_override()?;
        if active.owner != OverrideOwner::Finding || active.mode == active.user_mode {
            return None;
        }
        let (shown, _) = super::view_bar::describe(active.mode);
        let (own, _) = super::view_bar::describe(active.user_mode);
        Some(format!(
            "{shown} view for this finding. Escape goes back to {own}."
        ))
    }

    fn active_override(&self) -> Option<&ViewOverride> {
        self.view_override
            .as_ref()
            .filter(|active| active.mode == self.options.look.mode)
    }
}
