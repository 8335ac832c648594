//! The control for a time in a clip, which it shows as a frame.

use egui::Ui;

use crate::model::Clip;
use crate::ops::ClipEnd;
use crate::ui::widgets;
use crate::ui::widgets::Number;

/// `secs` changes only when the user chooses another frame.
pub fn slider(ui: &mut Ui, label: &str, clip: &Clip, secs: &mut Option<f32>, end: ClipEnd) {
    let frames = clip.frames();
    let frame_at = |time_secs: f32| frames.frame_at(f64::from(time_secs)).round() as f32;
    let shown = frame_at(match end {
        ClipEnd::First => secs.unwrap_or(0.0).max(clip.start_secs),
        ClipEnd::Last => secs.unwrap_or(clip.end_secs),
    });
    let number = Number::new(label, shown)
        .range(frame_at(clip.start_secs)..=frame_at(clip.end_secs))
        .steps(0.2, 0);
    let mut frame = shown;
    widgets::slide(ui, number, &mut frame, false);
    if frame.round() != shown {
        *secs = Some(clip.clamp(frames.time_of(f64::from(frame.round())) as f32));
    }
}
