//! An overlay with what the last frames cost.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Align2, Ui, vec2};

use super::theme;
use super::viewport::Viewport;
use super::widgets::plate;
use crate::render::Work;
use crate::text::grouped;

const REMEMBERED_FRAMES: usize = 60;

#[derive(Default)]
pub struct FrameTime {
    pub shown: bool,
    began: Option<Instant>,
    /// The time that commands and panels took in each frame, without drawing. The newest is last.
    pub recent: VecDeque<Duration>,
    work: Work,
}

impl FrameTime {
    pub fn begin(&mut self) {
        self.began = Some(Instant::now());
    }

    /// `whole_secs` is the last frame's time on this thread, with drawing. The overlay never asks
    /// for a repaint itself.
    pub fn end(&mut self, ui: &Ui, viewport: &Viewport, whole_secs: Option<f32>) {
        if let Some(began) = self.began.take() {
            self.recent.push_back(began.elapsed());
        }
        self.recent
            .drain(..self.recent.len().saturating_sub(REMEMBERED_FRAMES));
        let before = self.work;
        let work = viewport.gpu_work();
        self.work = work;
        if self.shown {
            let [last, worst] = [self.recent.back(), self.recent.iter().max()]
                .map(|time| time.map_or(0.0, |time| time.as_secs_f32() * 1000.0));
            let skinned = grouped(work.skinned_vertices - before.skinned_vertices);
            let uploaded = grouped(work.uploaded_bytes - before.uploaded_bytes);
            let whole = whole_secs.unwrap_or(0.0) * 1000.0;
            let text = format!(
                "Panels {last:.2} ms, at worst {worst:.2}\nWith drawing {whole:.2} ms\nSkinned \
                 {skinned} vertices\nUploaded {uploaded} bytes"
            );
            plate(
                &ui.painter_at(viewport.rect),
                viewport.rect.right_bottom() - vec2(8.0, 8.0),
                Align2::RIGHT_BOTTOM,
                &text,
                theme::text(),
            );
        }
    }
}
