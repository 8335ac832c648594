//! The time axis that every row of the panel shares, and round numbers for any axis.

use egui::{PointerButton, Rangef, Rect, Ui};

use crate::model::{Clip, FrameGrid};

/// Ticks lie at least this many points apart.
const TICK_SPACING: f32 = 70.0;
const ZOOM_PER_POINT: f32 = 0.004;
/// Zooming stops at this share of the clip.
const NARROWEST_SHARE: f64 = 1e-5;
/// The margin at each end, as a share of the clip's length.
const MARGIN_SHARE: f64 = 0.012;
/// The margin is at least this share of the last time, so that it survives rounding to `f32`.
const LEAST_MARGIN_SHARE: f64 = 1e-6;
/// The margin of a clip that has no length.
const STILL_MARGIN_SECS: f64 = 0.1;
/// A time out of view is drawn at most this many widths away, to keep its x precise.
const FURTHEST_WIDTHS: f64 = 1e3;

pub struct TimeAxis {
    pub x_range: Rangef,
    pub from_secs: f64,
    pub to_secs: f64,
    /// The times of the whole clip, with a margin.
    limits_secs: [f64; 2],
    /// The clip's frames, or `None` while time is shown in seconds.
    pub frames: Option<FrameGrid>,
    /// The ticks count frames if there are `frames`, and otherwise seconds.
    ticks: Ticks,
}

impl TimeAxis {
    pub fn new(
        clip: &Clip,
        zoomed: Option<[f64; 2]>,
        x_range: Rangef,
        frames: Option<FrameGrid>,
    ) -> Self {
        let margin = (f64::from(clip.length_secs()) * MARGIN_SHARE)
            .max(f64::from(clip.end_secs.abs()) * LEAST_MARGIN_SHARE);
        let margin = if clip.length_secs() > 0.0 {
            margin
        } else {
            margin.max(STILL_MARGIN_SECS)
        };
        let limits_secs = [
            f64::from(clip.start_secs) - margin,
            f64::from(clip.end_secs) + margin,
        ];
        let [from_secs, to_secs] = zoomed.unwrap_or(limits_secs);
        let units = frames.unwrap_or(FrameGrid::SECONDS);
        let whole_frames = frames.map_or(usize::MAX, |frames| {
            ((to_secs - from_secs) * frames.rate) as usize + 1
        });
        let most = ((x_range.span() / TICK_SPACING) as usize).min(whole_frames);
        let ticks = Ticks::within(units.frame_at(from_secs), units.frame_at(to_secs), most);
        Self {
            x_range,
            from_secs,
            to_secs,
            limits_secs,
            frames,
            ticks,
        }
    }

    pub fn x(&self, time_secs: f64) -> f32 {
        let share = (time_secs - self.from_secs) / (self.to_secs - self.from_secs);
        let share = share.clamp(-FURTHEST_WIDTHS, FURTHEST_WIDTHS);
        self.x_range.min + (share * f64::from(self.x_range.span())) as f32
    }

    pub fn time_at(&self, x: f32) -> f64 {
        self.from_secs
            + f64::from((x - self.x_range.min) / self.x_range.span())
                * (self.to_secs - self.from_secs)
    }

    /// Rounds to a whole frame while the ruler counts frames.
    pub fn snapped_time_at(&self, x: f32) -> f64 {
        let time_secs = self.time_at(x);
        self.frames.map_or(time_secs, |frames| {
            frames.time_of(frames.frame_at(time_secs).round())
        })
    }

    /// Gives the x and the label of each tick.
    pub fn ticks(&self) -> impl Iterator<Item = (f32, String)> {
        let unit = if self.frames.is_some() { "" } else { " s" };
        self.ticks.values().map(move |value| {
            (
                self.x(self.frames.unwrap_or(FrameGrid::SECONDS).time_of(value)),
                self.ticks.label(value) + unit,
            )
        })
    }

    /// Names a moment, in words that can follow "at".
    pub fn describe(&self, time_secs: f64) -> String {
        match self.frames {
            Some(frames) => format!(
                "frame {}",
                (frames.frame_at(time_secs) * 10.0).round() / 10.0
            ),
            None => format!("{time_secs:.3} s"),
        }
    }

    /// The times in view after this frame's wheel over `zoomable` and right or middle drag in
    /// `pannable`.
    pub fn navigated(&self, ui: &Ui, zoomable: Rect, pannable: Rect) -> Option<[f64; 2]> {
        let mut zoom = 1.0;
        let mut pan_points = ui.input(|input| pan_drag(&input.pointer, pannable));
        if ui.rect_contains_pointer(zoomable) {
            let wheel = ui.input(|input| input.smooth_scroll_delta());
            let pinch = ui.input(|input| input.zoom_delta());
            zoom = (-wheel.y * ZOOM_PER_POINT).exp() / pinch;
            pan_points += wheel.x;
        }
        if zoom == 1.0 && pan_points == 0.0 {
            return None;
        }
        let [first, last] = self.limits_secs;
        let before = self.to_secs - self.from_secs;
        let span = (before * f64::from(zoom)).clamp((last - first) * NARROWEST_SHARE, last - first);
        let pointer = ui.input(|input| input.pointer.latest_pos())?;
        let anchor = self.time_at(pointer.x);
        let panned = f64::from(pan_points / self.x_range.span()) * span;
        let start = (anchor - (anchor - self.from_secs) * span / before - panned)
            .min(last - span)
            .max(first);
        Some([start, start + span])
    }
}

/// How far a right or middle drag that began in `area` has moved in this frame, in points.
fn pan_drag(pointer: &egui::PointerState, area: Rect) -> f32 {
    let is_down =
        pointer.button_down(PointerButton::Secondary) || pointer.button_down(PointerButton::Middle);
    let began_inside = pointer.press_origin().is_some_and(|at| area.contains(at));
    if is_down && began_inside {
        pointer.delta().x
    } else {
        0.0
    }
}

/// Evenly spaced round numbers: multiples of 1, 2 or 5 times a power of ten.
#[derive(Clone, Copy, Debug)]
pub struct Ticks {
    step: f64,
    first: f64,
    count: usize,
}

impl Ticks {
    const FEWEST: usize = 3;

    /// Gives as many ticks as fit up to `most`, but never fewer than three.
    pub fn within(low: f64, high: f64, most: usize) -> Self {
        let mut chosen = None;
        for ticks in Self::candidates(low, high) {
            if ticks.count > most && chosen.is_some_and(|chosen: Self| chosen.count >= Self::FEWEST)
            {
                break;
            }
            chosen = Some(ticks);
        }
        chosen.unwrap_or(Self {
            step: 1.0,
            first: low,
            count: 0,
        })
    }

    /// Gives at least three ticks and at most `most`. Where the range holds too few, they reach
    /// beyond it.
    pub fn around(low: f64, high: f64, most: usize) -> Self {
        let fitting =
            Self::candidates(low, high).take_while(|ticks| ticks.count <= most.max(Self::FEWEST));
        let mut ticks = fitting.last().unwrap_or(Self {
            step: 1.0,
            first: low,
            count: 0,
        });
        while ticks.count < Self::FEWEST {
            let [lowest, highest] = ticks.ends();
            if lowest - low > high - highest {
                ticks.first -= ticks.step;
            }
            ticks.count += 1;
        }
        ticks
    }

    /// Tries every round step, from one as large as the range down to a thousandth of it.
    fn candidates(low: f64, high: f64) -> impl Iterator<Item = Self> {
        let largest = (high - low).log10().ceil();
        let decades = if largest.is_finite() { 3 } else { 0 };
        let powers = (0..decades).map(move |lower| 10f64.powf(largest - f64::from(lower)));
        powers
            .flat_map(|power| [power, power / 2.0, power / 5.0])
            .map(move |step| {
                let first = (low / step).ceil();
                Self {
                    step,
                    first: first * step,
                    count: ((high / step).floor() - first + 1.0) as usize,
                }
            })
    }

    pub fn ends(&self) -> [f64; 2] {
        [
            self.first,
            self.first + (self.count as f64 - 1.0) * self.step,
        ]
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + use<> {
        let Self { step, first, count } = *self;
        (0..count).map(move |at| first + at as f64 * step)
    }

    /// Writes a value with the decimals that the step needs, and no exponent.
    pub fn label(&self, value: f64) -> String {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        if value.abs() < self.step / 2.0 {
            "0".to_owned()
        } else {
            format!("{value:.decimals$}")
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures::seeded;

    fn labels(ticks: Ticks) -> Vec<String> {
        ticks.values().map(|value| ticks.label(value)).collect()
    }

    #[test]
    fn labels_are_round_numbers() {
        assert_eq!(
            labels(Ticks::within(-0.4, 32.4, 8)),
            ["0", "5", "10", "15", "20", "25", "30"]
        );
        assert_eq!(
            labels(Ticks::around(-0.00012, 0.00031, 3)),
            ["-0.0002", "0", "0.0002"]
        );
    }

    proptest! {
            #![proptest_config(seeded(500))]
            #[test]
            fn every_axis_has_three_different_labels_without_exponents(
                middle in -1e3..1e3,
                power in -5.0..5.0,
                most in 0usize..20,
            ) {
    let low = middle - 10f64.powf(power);
    let high = middle + 10f64.powf(power);
                prop_assert!(Ticks::around(low, high, most).count <= most.max(3));
                for ticks in [Ticks::within(low, high, most), Ticks::around(low, high, most)] {
                    let labels = labels(ticks);
                    prop_assert!(labels.len() >= 3, "{labels:?}");
                    prop_assert!(labels.windows(2).all(|pair| pair[0] != pair[1]), "{labels:?}");
                    prop_assert!(!labels.concat().contains('e'));
                }
            }
        }
}
