//! Saves the view as it is on screen, legend and labels included.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use egui::{ColorImage, Rect};

use crate::ui::dialogs::{Purpose, WriteError};

/// The menu that asked must have faded away first.
const FRAMES_TO_WAIT: u8 = 2;

pub struct Snapshot {
    pub(super) area: Rect,
    countdown: Option<u8>,
    arriving: Option<Receiver<Arc<ColorImage>>>,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            area: Rect::ZERO,
            countdown: None,
            arriving: None,
        }
    }
}

impl Snapshot {
    pub fn request(&mut self) {
        self.countdown = Some(FRAMES_TO_WAIT);
    }

    pub fn is_pending(&self) -> bool {
        self.countdown.is_some() || self.arriving.is_some()
    }

    /// Gives the export once the picture has been taken.
    pub fn poll(&mut self, ctx: &egui::Context) -> Option<Purpose> {
        if let Some(left) = self.countdown.take() {
            self.countdown = left.checked_sub(1);
            if left == 0 {
                let (sender, receiver) = channel();
                self.arriving = Some(receiver);
                ctx.request_screenshot(move |picture| _ = sender.send(picture));
            }
        }
        if self.is_pending() {
            ctx.request_repaint();
        }
        let window = self.arriving.as_ref()?.try_recv().ok()?;
        self.arriving = None;
        let area = self.area * ctx.pixels_per_point();
        let write = move |path: &Path| write_png(&window, area, path);
        Some(Purpose::Export {
            extension: "png",
            write: Box::new(write),
        })
    }
}

/// Writes the part of the window that lies in `area_px`.
fn write_png(window: &ColorImage, area_px: Rect, path: &Path) -> Result<(), WriteError> {
    let [width, height] = [window.width(), window.height()].map(|side| side as u32);
    let whole = image::RgbaImage::from_raw(width, height, window.as_raw().to_vec())
        .ok_or(WriteError::NoPicture)?;
    let view = image::DynamicImage::from(whole).crop_imm(
        area_px.left() as u32,
        area_px.top() as u32,
        area_px.width() as u32,
        area_px.height() as u32,
    );
    Ok(crate::editor::write_png(path, view.into_rgb8().into())?)
}
