//! Tells whether a clip is meant to loop, and closes one that does not quite.

use glam::Vec3;

use super::key_space::Offset;
use super::sampled_skin::{SampledSkin, furthest};
use super::span::held_over;
use super::travel::{Travel, travel_of};
use crate::model::{Channel, Clip, Interpolation, Rig};
use crate::text::words_of;

const LOOP_WORDS: [&str; 4] = ["loop", "looping", "looped", "cycle"];
const GAITS: [&str; 22] = [
    "idle", "walk", "walking", "run", "running", "jog", "jogging", "sprint", "trot", "gallop",
    "canter", "swim", "swimming", "fly", "flying", "flap", "glide", "crawl", "strafe", "sneak",
    "march", "hover",
];
/// These make a clip play once, even beside a gait: `Idle_HitReact`, `Walk_Start`.
const ONCE_WORDS: [&str; 45] = [
    "to",
    "start",
    "stop",
    "end",
    "begin",
    "enter",
    "exit",
    "land",
    "jump",
    "death",
    "die",
    "dying",
    "dead",
    "attack",
    "hit",
    "react",
    "punch",
    "kick",
    "slash",
    "stab",
    "chop",
    "slice",
    "shoot",
    "reload",
    "roll",
    "dodge",
    "turn",
    "up",
    "down",
    "throw",
    "cast",
    "pose",
    "bite",
    "spawn",
    "draw",
    "sheath",
    "equip",
    "dash",
    "anticipation",
    "sit",
    "sitting",
    "stand",
    "standing",
    "takeoff",
    "fall",
];

/// A clip that its name does not explain is a cycle if it ends this much nearer to its first pose
/// than it ever gets from it.
const NEAR: f32 = 0.3;
const SAMPLED_POSES: usize = 8;
/// The share of the clip, at each end, over which a jump in speed is evened out.
const EASING: f32 = 0.25;
/// Less travel than this share of the size counts as part of the mismatch.
const CLEAR_TRAVEL: f32 = 0.1;
/// Easing that changes the speed at the ends by less than this has too few keys to work on.
const LEAST_EASING_EFFECT: f32 = 0.5;

/// What a clip's name says about looping.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Loops,
    PlaysOnce,
    Unknown,
}

impl Intent {
    pub fn of(name: &str) -> Self {
        let words = words_of(name);
        let has_any = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
        if has_any(&LOOP_WORDS) {
            Self::Loops
        } else if has_any(&ONCE_WORDS) {
            Self::PlaysOnce
        } else if has_any(&GAITS) {
            Self::Loops
        } else {
            Self::Unknown
        }
    }
}

/// A clip that is meant to loop.
pub struct Cycle {
    /// Whether its name says that it loops.
    pub is_named: bool,
    pub travel: Option<Travel>,
    /// How far the last pose is from the first, on a rough sample of the skin and without the
    /// travel.
    pub mismatch: f32,
    /// How far the skin moves in the first or the last frame, measured in the same way.
    pub frame_step: f32,
}

impl Cycle {
    /// A mismatch under this share of the size is a clean loop.
    pub const LEAST_MISMATCH: f32 = 0.005;

    /// `None` if the clip plays once, or loops cleanly on the spot.
    pub fn of(sampled_skin: &SampledSkin, at: usize) -> Option<Self> {
        let clip = &sampled_skin.rig().clips[at];
        let intent = Intent::of(&clip.name);
        if intent == Intent::PlaysOnce || clip.length_secs() <= 0.0 {
            return None;
        }
        let travel = clear_travel(sampled_skin.rig(), clip, sampled_skin.size);
        let metres = travel.as_ref().map_or(Vec3::ZERO, |travel| travel.metres);
        let points = |share: f32| {
            let time_secs = clip.start_secs + share * clip.length_secs();
            sampled_skin.rough_points(&sampled_skin.pose(at, time_secs))
        };
        let first = points(0.0);
        let last = points(1.0);
        let mismatch = furthest(&first, &last, metres);
        if mismatch < Self::LEAST_MISMATCH * sampled_skin.size && travel.is_none() {
            return None;
        }
        let from_first = |share: f32| furthest(&first, &points(share), metres * share);
        if intent == Intent::Unknown {
            let shares = (1..SAMPLED_POSES).map(|step| step as f32 / SAMPLED_POSES as f32);
            let widest = shares.map(from_first).fold(0.0, f32::max);
            let comes_back = mismatch <= NEAR * widest;
            if !comes_back {
                return None;
            }
        }
        let frame = (clip.frame_rate().recip() as f32 / clip.length_secs()).min(0.5);
        let frame_step =
            from_first(frame).max(furthest(&points(1.0 - frame), &last, metres * frame));
        Some(Self {
            is_named: intent == Intent::Loops,
            travel,
            mismatch,
            frame_step,
        })
    }
}

fn clear_travel(rig: &Rig, clip: &Clip, size: f32) -> Option<Travel> {
    travel_of(rig, clip, size).filter(|travel| travel.metres.length() > CLEAR_TRAVEL * size)
}

/// Makes the clip end in its first pose. That pose stays as it is, and so does any travel.
pub(super) fn closed(rig: &Rig, clip: &Clip, size: f32) -> Clip {
    let travel = clear_travel(rig, clip, size);
    let mut on_the_spot = travel
        .as_ref()
        .map_or_else(|| clip.clone(), |travel| travel.taken_from(rig, clip));
    for channel in &mut on_the_spot.channels {
        if !channel.moves() {
            continue;
        }
        let held = held_over(channel, clip.start_secs, clip.end_secs);
        if let Some(closed) = closed_channel(&held) {
            *channel = closed;
        }
    }
    match travel {
        Some(travel) => travel.added_to(rig, &on_the_spot),
        None => on_the_spot,
    }
}

/// `None` if it is closed already.
fn closed_channel(channel: &Channel) -> Option<Channel> {
    const ROUNDING: f32 = 1e-5;
    let last = channel.times_secs.len() - 1;
    let gap = Offset::between(channel, last, 0);
    let scale = channel
        .value(0)
        .iter()
        .fold(0.0f32, |most, each| most.max(each.abs()));
    if gap.length() <= ROUNDING * scale || !gap.length().is_finite() {
        return None;
    }
    let length_secs = channel.times_secs[last] - channel.times_secs[0];
    if channel.interpolation == Interpolation::Step {
        let values = [&channel.values[..last * channel.width], channel.value(0)].concat();
        return Some(channel.with_keys(channel.times_secs.clone(), values));
    }
    let meeting = corrected(channel, &gap, |share| (share, length_secs.recip()));
    Some(with_even_speed(&meeting).unwrap_or(meeting))
}

/// Adds `offset` times a shape, which gives its height and its slope per second at each share of
/// the channel's length.
fn corrected(channel: &Channel, offset: &Offset, shape: impl Fn(f32) -> (f32, f32)) -> Channel {
    let times = &channel.times_secs;
    let mut values = channel.values.to_vec();
    for (key, time_secs) in values
        .chunks_mut(channel.whole_key(0).len())
        .zip(times.iter())
    {
        let (height, slope) = shape((time_secs - times[0]) / (times[times.len() - 1] - times[0]));
        if height != 0.0 || channel.interpolation == Interpolation::CubicSpline {
            offset
                .times(height)
                .add_to(&offset.times(slope), channel, key);
        }
    }
    channel.with_keys(times.clone(), values)
}

/// Bends both ends until the last speed is the first. `None` if the keys are too far apart for
/// that.
fn with_even_speed(channel: &Channel) -> Option<Channel> {
    let times = &channel.times_secs;
    let last = times.len() - 1;
    let length_secs = times[last] - times[0];
    let bump = |share: f32| end_bump(share, length_secs);
    let slope_to = |key: usize, end: usize| {
        bump((times[key] - times[0]) / length_secs).0 / (times[key] - times[end]).abs()
    };
    let effect = if channel.interpolation == Interpolation::CubicSpline {
        2.0
    } else {
        slope_to(1, 0) + slope_to(last - 1, last)
    };
    let jump = Offset::speed_at(channel, last, false).minus(&Offset::speed_at(channel, 0, true));
    if effect > LEAST_EASING_EFFECT && jump.length().is_finite() {
        Some(corrected(channel, &jump.times(effect.recip()), bump))
    } else {
        None
    }
}

/// The height in seconds, and the slope, of a shape that leaves the start with slope 1, reaches the
/// end with slope -1, and is flat in between.
fn end_bump(share: f32, length_secs: f32) -> (f32, f32) {
    let (from_end, direction) = if share < 0.5 {
        (share, 1.0)
    } else {
        (1.0 - share, -1.0)
    };
    let left = (1.0 - from_end / EASING).max(0.0);
    let height = from_end * left * left * length_secs;
    let slope = direction * left * (3.0 * left - 2.0);
    (height, slope)
}
