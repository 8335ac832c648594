//! Saves the user's edits when the window itself cannot go on, as when its GPU device is lost.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::dialogs::{Chooser, Question};
use crate::editor::Unsaved;

/// Outlives the window.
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

    pub fn fail(&self, cause: String) {
        _ = self.cause.set(cause);
    }

    pub fn cause(&self) -> Option<&str> {
        self.cause.get().map(String::as_str)
    }

    pub fn unsaved(&self) -> MutexGuard<'_, Option<Unsaved>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks where to save, for as long as saving fails, and returns what to tell the user. The
    /// system's dialog needs no GPU.
    pub fn offer(&self, cause: &str, chooser: &Chooser) -> String {
        let Some(unsaved) = self.unsaved().take() else {
            return format!("the window had to close: {cause}. No edits were lost");
        };
        let mut title = format!("Rigscope must close: {cause}. Save your edits as");
        while let Ok(Some(path)) = chooser(&Question::saving(&unsaved.file, title)) {
            match unsaved.save_as(&path) {
                Ok(()) => {
                    return format!(
                        "the window had to close: {cause}. Your edits are saved in {}",
                        path.display()
                    );
                }
                Err(failure) => title = format!("Rigscope {failure}. Save your edits as"),
            }
        }
        format!("the window had to close: {cause}. The next start offers your unsaved edits back")
    }
}
