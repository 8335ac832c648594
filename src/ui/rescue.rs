//! Saves the user's edits when the window itself cannot go on, as when its GPU device is lost.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::dialogs::{Chooser, Question};
use super::error::{RescuedEdits, WindowError};
use crate::editor::Unsaved;

/// The unsaved edits and the cause of a failure, kept where they outlive the window.
#[derive(Clone, Default)]
pub struct Rescue {
    unsaved: Arc<Mutex<Option<Unsaved>>>,
    cause: Arc<OnceLock<String>>,
}

impl Rescue {
    pub fn watch(&self, device: &wgpu::Device, ctx: egui::Context) {
        let rescue = self.clone();
        device.set_device_lost_callback(move |reason, message| {
            // Closing the window destroys the device too.
            if reason != wgpu::DeviceLostReason::Destroyed {
                rescue.fail(format!("the GPU device was lost ({message})"));
                ctx.request_repaint();
            }
        });
    }

    /// Has the window close. Only the first cause is kept.
    pub fn fail(&self, cause: String) {
        _ = self.cause.set(cause);
    }

    pub fn cause(&self) -> Option<&str> {
        self.cause.get().map(String::as_str)
    }

    pub fn unsaved(&self) -> MutexGuard<'_, Option<Unsaved>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Offers to save the edits, and returns what to tell the user.
    pub fn save_edits(&self, cause: &str, chooser: &Chooser) -> WindowError {
        WindowError::Closed {
            cause: cause.to_owned(),
            edits: self.ask_until_saved(cause, chooser),
        }
    }

    /// Asks where to save, for as long as saving fails. The system's dialog needs no GPU.
    fn ask_until_saved(&self, cause: &str, chooser: &Chooser) -> RescuedEdits {
        let Some(unsaved) = self.unsaved().take() else {
            return RescuedEdits::NoneUnsaved;
        };
        let mut title = format!("Rigscope must close: {cause}. Save your edits as");
        while let Some(path) = chooser(&Question::saving(&unsaved.file, title))
            .ok()
            .and_then(|mut paths| paths.pop())
        {
            match unsaved.save_as(&path) {
                Ok(()) => return RescuedEdits::SavedIn(path),
                Err(failure) => title = format!("Rigscope {failure}. Save your edits as"),
            }
        }
        RescuedEdits::LeftForRecovery
    }
}
