//! A finding, a comparison or a brush borrows the view, and gives it back as the user had it.

use super::Viewport;
use crate::checks::View;
use crate::render::{Bones, Look, Mode};
use crate::report::mode_showing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Borrower {
    Finding,
    Comparison,
    Painting,
    Preview,
}

pub(super) struct ViewOverride {
    borrower: Borrower,
    /// The mode that the borrower chose. Once the user chooses another, that is theirs.
    lent_mode: Mode,
    own_mode: Mode,
    own_bones: Bones,
    own_bind_ghost: bool,
    own_side_by_side: bool,
    own_boxes: [bool; 3],
}

impl Viewport {
    /// Switches the mode. The borrower may then also change the bones, boxes and panes.
    pub fn lend(&mut self, borrower: Borrower, mode: Mode) {
        self.end_loan();
        let look = &mut self.options.look;
        self.loan = Some(ViewOverride {
            borrower,
            lent_mode: mode,
            own_mode: std::mem::replace(&mut look.mode, mode),
            own_bones: look.bones,
            own_bind_ghost: look.bind_ghost,
            own_side_by_side: self.side_by_side,
            own_boxes: self.boxes,
        });
    }

    /// Turns to the selection, in the picture that shows this kind of fault.
    pub fn show_fault(&mut self, view: View, damage_metres: Option<f32>) {
        let mode = mode_showing(view, damage_metres.is_some()).unwrap_or(self.own_look().mode);
        self.lend(Borrower::Finding, mode);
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

    /// With the ramp ending at this distance.
    pub fn show_error(&mut self, metres: Option<f32>) {
        if self.options.look.mode != Mode::Error {
            self.lend(Borrower::Finding, Mode::Error);
        }
        self.options.look.error_range_metres = metres.filter(|&metres| metres > 1e-5);
    }

    /// Colours how far an edit moves the skin, with the ramp ending at this distance. `None` gives
    /// the view back.
    pub fn show_preview(&mut self, metres: Option<f32>) {
        let Some(metres) = metres else {
            return self.take_back(Borrower::Preview);
        };
        self.lend(Borrower::Preview, Mode::Error);
        self.options.look.error_range_metres = Some(metres);
    }

    /// Does nothing if the view is not lent to this borrower.
    pub fn take_back(&mut self, borrower: Borrower) {
        if self.borrower() == Some(borrower) {
            self.end_loan();
        }
    }

    pub fn borrower(&self) -> Option<Borrower> {
        self.current_loan().map(|loan| loan.borrower)
    }

    /// The look that the user chose, for the preferences.
    pub fn own_look(&self) -> Look {
        let look = self.options.look.clone();
        match self.current_loan() {
            Some(loan) if loan.borrower == Borrower::Finding => Look {
                mode: loan.own_mode,
                bones: loan.own_bones,
                bind_ghost: loan.own_bind_ghost,
                ..look
            },
            Some(loan) => Look {
                mode: loan.own_mode,
                ..look
            },
            None => look,
        }
    }

    pub(super) fn end_loan(&mut self) {
        if let Some(loan) = self
            .current_loan()
            .filter(|loan| loan.borrower == Borrower::Finding)
        {
            (self.side_by_side, self.boxes) = (loan.own_side_by_side, loan.own_boxes);
        }
        self.options.look = self.own_look();
        self.loan = None;
    }

    pub(super) fn loan_notice(&self) -> Option<String> {
        let loan = self
            .current_loan()
            .filter(|loan| loan.lent_mode != loan.own_mode)?;
        let [lent, own] =
            [loan.lent_mode, loan.own_mode].map(|mode| super::view_bar::describe(mode).0);
        (loan.borrower == Borrower::Finding)
            .then(|| format!("{lent} view for this finding. Escape goes back to {own}."))
    }

    fn current_loan(&self) -> Option<&ViewOverride> {
        self.loan
            .as_ref()
            .filter(|loan| loan.lent_mode == self.options.look.mode)
    }
}
