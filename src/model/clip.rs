//! A clip: its channels, its span of time, and the frames that its keys fall on.

use super::{Channel, ClipId, KeyFlaw, NodeId, OtherChannel, Property};

/// The frames that a clip's keys fall on.
#[derive(Clone, Copy, Debug)]
pub struct FrameGrid {
    /// The number of frames in a second.
    pub rate: f64,
    /// The time of frame 0.
    pub zero_secs: f64,
}

impl FrameGrid {
    pub const SECONDS: Self = Self {
        rate: 1.0,
        zero_secs: 0.0,
    };

    pub fn frame_at(self, time_secs: f64) -> f64 {
        (time_secs - self.zero_secs) * self.rate
    }

    pub fn time_of(self, frame: f64) -> f64 {
        frame / self.rate + self.zero_secs
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub id: ClipId,
    /// For a clip that an edit added, this is the clip of the file whose channels its channel ids
    /// name.
    pub copy_of: Option<ClipId>,
    pub name: String,
    /// It came from another file, and a save leaves it out until the user keeps it.
    pub is_borrowed: bool,
    pub channels: Vec<Channel>,
    pub other_channels: Vec<OtherChannel>,
    /// The flaw of a sampler that no channel uses.
    pub spare_flaw: Option<KeyFlaw>,
    /// The times of the first and the last key, which [`Self::set_channels`] keeps up to date.
    pub start_secs: f32,
    pub end_secs: f32,
}

impl Clip {
    pub fn new(number: usize, name: String, channels: Vec<Channel>) -> Self {
        let mut clip = Self {
            id: ClipId(number as u32),
            copy_of: None,
            is_borrowed: false,
            name,
            channels: Vec::new(),
            other_channels: Vec::new(),
            spare_flaw: None,
            start_secs: 0.0,
            end_secs: 0.0,
        };
        clip.set_channels(channels);
        clip
    }

    pub fn set_channels(&mut self, channels: Vec<Channel>) {
        let firsts = channels
            .iter()
            .filter_map(|channel| channel.times_secs.first().copied());
        let lasts = channels
            .iter()
            .filter_map(|channel| channel.times_secs.last().copied());
        self.start_secs = firsts.reduce(f32::min).unwrap_or(0.0);
        self.end_secs = lasts.reduce(f32::max).unwrap_or(0.0);
        self.channels = channels;
    }

    /// The clip's name, or its number if it has no name.
    pub fn label(&self) -> String {
        if self.name.trim().is_empty() {
            format!("clip {}", self.id.number())
        } else {
            self.name.clone()
        }
    }

    /// Names the clip at the start of a sentence.
    pub fn title(&self) -> String {
        let number = self.id.number();
        if self.name.is_empty() {
            format!("Clip {number}")
        } else {
            format!("Clip {number} \"{}\"", self.name)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.channels.is_empty() && self.other_channels.is_empty()
    }

    pub fn clamp(&self, time_secs: f32) -> f32 {
        time_secs.clamp(self.start_secs, self.end_secs)
    }

    pub fn channel(&self, node: NodeId, property: Property) -> Option<&Channel> {
        // Of two channels on one target the last is applied last, so it is the one seen.
        self.channels
            .iter()
            .rfind(|channel| channel.node == node && channel.property == property)
    }

    pub fn length_secs(&self) -> f32 {
        self.end_secs - self.start_secs
    }

    /// The grid on which the first key is on a whole frame, even where the exporter began the clip
    /// between two.
    pub fn frames(&self) -> FrameGrid {
        /// A start that misses a whole frame by less than this share of a frame is on it.
        const ON_FRAME: f64 = 0.01;
        let rate = self.frame_rate();
        let start_secs = f64::from(self.start_secs);
        let offset_secs = start_secs - (start_secs * rate).round() / rate;
        FrameGrid {
            rate,
            zero_secs: if offset_secs.abs() * rate < ON_FRAME {
                0.0
            } else {
                offset_secs
            },
        }
    }

    /// Frames a second: the rate that the clip was baked at or, for sparse keys, a common one whose
    /// frames they fall on.
    pub fn frame_rate(&self) -> f64 {
        const COMMON: [f64; 7] = [30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0];
        const SLOWEST_BAKE: f64 = 10.0;
        const FASTEST_BAKE: f64 = 10_000.0;
        const KEYS_LOOKED_AT: usize = 200;
        /// A key may miss its frame by this share of a frame.
        const FRAME_TOLERANCE: f64 = 0.05;
        let Some(densest) = self
            .channels
            .iter()
            .map(|each| &each.times_secs)
            .max_by_key(|times| times.len())
        else {
            return COMMON[0];
        };
        let since_first = |time: &f32| f64::from(*time) - f64::from(densest[0]);
        let times: Vec<f64> = densest
            .iter()
            .take(KEYS_LOOKED_AT)
            .map(since_first)
            .collect();
        let fits = |rate: &f64| {
            times
                .iter()
                .all(|time| (time * rate - (time * rate).round()).abs() < FRAME_TOLERANCE)
        };
        let mean_rate = (times.len() - 1) as f64 / times[times.len() - 1];
        let may_be_baked = times.len() > 2 && (SLOWEST_BAKE..=FASTEST_BAKE).contains(&mean_rate);
        // Two decimals keep rates such as 29.97.
        let baked = may_be_baked.then_some((mean_rate * 100.0).round() / 100.0);
        baked
            .into_iter()
            .chain(COMMON)
            .find(fits)
            .unwrap_or(COMMON[0])
    }

    /// The time of the nearest key of any channel after, or before, `time_secs`.
    pub fn neighbouring_key(&self, time_secs: f32, forward: bool) -> Option<f32> {
        // Channels baked at one rate still differ in the last bits; those are one key to the user.
        const SAME_KEY_SECS: f32 = 1e-5;
        let nearest = self.channels.iter().filter_map(|channel| {
            let times = &channel.times_secs;
            if forward {
                times
                    .get(times.partition_point(|&time| time <= time_secs + SAME_KEY_SECS))
                    .copied()
            } else {
                times[..times.partition_point(|&time| time < time_secs - SAME_KEY_SECS)]
                    .last()
                    .copied()
            }
        });
        nearest.reduce(if forward { f32::min } else { f32::max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Interpolation;
    use crate::model::fixtures::channel;

    #[test]
    fn keys_that_start_between_two_frames_still_count_as_whole_ones() {
        let times = [0.0, 1.0, 2.0, 3.0].map(|frame| 1.0 / 30.0 + frame / 24.0);
        let keys = channel(Property::Scale, Interpolation::Linear, &times, &[1.0; 12]);
        let frames = Clip::new(0, String::new(), vec![keys]).frames();
        assert_eq!(
            times.map(|time| (frames.frame_at(f64::from(time)) * 1e3).round()),
            [1e3, 2e3, 3e3, 4e3]
        );
    }

    #[test]
    fn the_frame_rate_is_the_one_that_the_keys_fall_on() {
        let rate_of = |frames: &[u32], rate: f32| {
            let times: Vec<f32> = frames.iter().map(|&frame| frame as f32 / rate).collect();
            let keys = channel(
                Property::Scale,
                Interpolation::Linear,
                &times,
                &vec![1.0; times.len() * 3],
            );
            Clip::new(0, String::new(), vec![keys]).frame_rate()
        };
        let baked: Vec<u32> = (1..72_000).collect();
        assert_eq!(
            [12.0, 24.0, 29.97, 120.0].map(|rate| rate_of(&baked, rate)),
            [12.0, 24.0, 29.97, 120.0]
        );
        assert_eq!(
            [
                rate_of(&[0, 7, 9, 31], 24.0),
                rate_of(&[0, 1, 8], 60.0),
                rate_of(&[5], 24.0)
            ],
            [24.0, 60.0, 30.0]
        );
    }
}
