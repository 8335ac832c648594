//! Drops keys while no vertex moves by more than a given distance.
//!
//! Each key is ranked once by how far the skin would move without it. The errors of a chain of
//! bones add up in no simple way, so the threshold for a clip is then searched for, against a bound
//! on the whole skin.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::lever_arms::LeverArms;
use super::span::set_channels_within;
use super::spare_poses::SparePoses;
use crate::animation::{ClipReach, PoseSource, Span, clip_times};
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Rig, as_short};
use crate::progress::Progress;

const SEARCH_STEPS: usize = 8;
/// The search starts between the allowed distance and this share of it.
const LEAST_SHARE: f32 = 1.0 / 256.0;
/// What is kept in hand for the times between those that are tried.
const MARGIN: f32 = 0.97;
/// A stretch of more keys is split near its middle, or a long, periodic curve would take quadratic
/// time.
const LONG_STRETCH: usize = 256;
/// About what a list of key times adds to the JSON.
const TIMES_BYTES: usize = 110;
/// Every second key, every third and so on make lists of times that many channels share.
const STRIDES: [usize; 5] = [2, 3, 4, 6, 8];
/// The turn by which rounding to 16 bits may be off.
const SHORT_RADIANS: f32 = 6e-5;
const TIMES_PER_TASK: usize = 32;

pub struct Simplifier<'r> {
    rig: &'r Rig,
    reach: &'r LeverArms,
    metres: f32,
    /// What some clip takes away from the rest pose. An engine that goes from that clip to another
    /// needs a key to put it back.
    ever_moved: FxHashSet<(NodeId, Property)>,
    poses: SparePoses<'r>,
}

/// The ways to thin one channel, each with how far it moves the skin in metres.
struct Ranking {
    channel: Channel,
    /// Leaving out each key.
    importance: Vec<f32>,
    /// Keeping only the first.
    constant: f32,
    strides: [f32; STRIDES.len()],
    is_needless: bool,
}

impl<'r> Simplifier<'r> {
    pub fn new(rig: &'r Rig, reach: &'r LeverArms, metres: f32) -> Self {
        let mut simplifier = Self {
            rig,
            reach,
            metres,
            ever_moved: FxHashSet::default(),
            poses: SparePoses::new(rig),
        };
        let leaves_rest = |channel: &&Channel| {
            if !channel.property.is_transform() {
                return true;
            }
            let rest = rig.nodes[channel.node]
                .rest
                .parts()
                .numbers(channel.property);
            let is_near = |key| {
                simplifier.effect(channel, channel.value(key), &rest) <= metres * 16.0 * LEAST_SHARE
            };
            !(0..channel.times_secs.len()).all(is_near)
        };
        let moved = rig
            .clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .filter(leaves_rest);
        simplifier.ever_moved = moved
            .map(|channel| (channel.node, channel.property))
            .collect();
        simplifier
    }

    /// `clip` is a place in the rig. `None` if cancelled.
    pub fn simplified(&self, clip: usize, progress: &Progress) -> Option<Clip> {
        let original = &self.rig.clips[clip];
        let rankings: Vec<Ranking> = original
            .channels
            .par_iter()
            .map(|channel| self.rank(channel))
            .collect();
        let mut times = clip_times(original, usize::MAX / 2);
        times.extend(Vec::from_iter(
            times.windows(2).map(|pair| pair[0].midpoint(pair[1])),
        ));
        let moved = ClipReach::of(self.rig, original);

        let mut best = original.clone();
        let (mut low, mut high) = (LEAST_SHARE, 2.0);
        for _ in 0..SEARCH_STEPS {
            progress.is_wanted()?;
            let share = (low * high).sqrt();
            let mut thinned = original.clone();
            let channels = rankings
                .iter()
                .filter_map(|ranking| ranking.thinned(share * self.metres, original));
            set_channels_within(&mut thinned, channels.collect(), &self.rig.nodes);
            if self.is_near(clip, &thinned, &moved, &times) {
                best = thinned;
                low = share;
            } else {
                high = share;
            }
        }
        Some(best)
    }

    /// Whether the skin stays within the distance of where the rig's clip has it, at each of the
    /// times.
    fn is_near(&self, clip: usize, thinned: &Clip, moved: &ClipReach, times: &[f32]) -> bool {
        let trial = Rig {
            clips: vec![thinned.clone()].into(),
            ..self.rig.clone()
        };
        times.par_chunks(TIMES_PER_TASK).all(|times| {
            self.poses.lend(moved, |[before, after]| {
                times.iter().all(|&time_secs| {
                    before.replay(self.rig, moved, PoseSource::Clip { clip, time_secs });
                    after.replay(&trial, moved, PoseSource::Clip { clip: 0, time_secs });
                    self.reach.distance(&moved.nodes, before, after) <= MARGIN * self.metres
                })
            })
        })
    }

    /// About how far the skin moves between two values of a channel.
    fn effect(&self, channel: &Channel, one: &[f32], other: &[f32]) -> f32 {
        let node = &self.rig.nodes[channel.node];
        let distance = |sign: f32| {
            one.iter()
                .zip(other)
                .map(|(a, b)| (a - sign * b).powi(2))
                .sum::<f32>()
                .sqrt()
        };
        let of_morphs = |first: usize| {
            let levers = &self.reach.morph_levers(channel.node)[first..];
            one.iter()
                .zip(other)
                .zip(levers)
                .map(|((a, b), lever)| (a - b).abs() * lever)
                .sum()
        };
        let effect = match channel.property {
            Property::Rotation => {
                2.0 * distance(1.0).min(distance(-1.0)) * self.reach.lever(channel.node)
            }
            Property::Translation => distance(1.0) * self.reach.metres_per_unit(node.parent),
            Property::Scale => {
                distance(1.0) * self.reach.lever(channel.node)
                    / node.rest.parts().scale.abs().min_element()
            }
            Property::MorphWeights => of_morphs(0),
            Property::MorphWeight(target) => of_morphs(target),
            Property::Visibility | Property::Other(_) => f32::NAN,
        };
        if one == other {
            0.0
        } else if effect.is_nan() {
            f32::INFINITY
        } else {
            effect
        }
    }

    /// The worst of the keys between two, were those two joined directly, with its effect.
    fn worst_between(
        &self,
        channel: &Channel,
        before: usize,
        after: usize,
        among: impl Iterator<Item = usize>,
    ) -> Option<(usize, f32)> {
        let times = &channel.times_secs;
        let effect = |key: usize| {
            let factor = (times[key] - times[before]) / (times[after] - times[before]);
            (
                key,
                self.effect(
                    channel,
                    channel.value(key),
                    &Span {
                        before,
                        after,
                        factor,
                    }
                    .values(channel),
                ),
            )
        };
        among.map(effect).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn rank(&self, channel: &Channel) -> Ranking {
        let last = channel.times_secs.len() - 1;
        let mut importance = vec![f32::INFINITY; last + 1];
        let mut stretches = vec![(0, last, f32::INFINITY)];
        while let Some((before, after, ceiling)) = stretches.pop() {
            let Some((mut key, effect)) =
                self.worst_between(channel, before, after, before + 1..after)
            else {
                continue;
            };
            if effect < LEAST_SHARE * self.metres {
                importance[before + 1..after].fill(0.0);
                continue;
            }
            let quarter = (after - before) / 4;
            if after - before > LONG_STRETCH {
                key = self
                    .worst_between(channel, before, after, before + quarter..after - quarter)
                    .map_or(key, |(key, _)| key);
            }
            // A key is of use only together with those that were found before it.
            importance[key] = effect.min(ceiling);
            stretches.extend([
                (before, key, importance[key]),
                (key, after, importance[key]),
            ]);
        }
        let of_stride = |stride: usize| {
            let kept = every(stride, last);
            let worst = kept.windows(2).filter_map(|pair| {
                self.worst_between(channel, pair[0], pair[1], pair[0] + 1..pair[1])
            });
            worst.map(|(_, effect)| effect).fold(0.0, f32::max)
        };
        let has_slopes = (0..=last)
            .filter_map(|key| channel.tangents(key))
            .any(|(a, b)| a.iter().chain(b).any(|&slope| slope != 0.0));
        let from_first =
            (0..=last).map(|key| self.effect(channel, channel.value(0), channel.value(key)));
        let rounds = channel.property == Property::Rotation
            && channel.interpolation != Interpolation::CubicSpline
            && SHORT_RADIANS * self.reach.lever(channel.node) < self.metres / 8.0;
        Ranking {
            channel: channel.with_numbers(|numbers, _| {
                numbers
                    .iter_mut()
                    .filter(|_| rounds)
                    .for_each(|each| *each = as_short(*each))
            }),
            importance,
            constant: if has_slopes {
                f32::INFINITY
            } else {
                from_first.fold(0.0, f32::max)
            },
            strides: STRIDES.map(of_stride),
            is_needless: !has_slopes
                && !self.ever_moved.contains(&(channel.node, channel.property)),
        }
    }
}

/// With the last.
fn every(stride: usize, last: usize) -> Vec<usize> {
    (0..last).step_by(stride).chain([last]).collect()
}

impl Ranking {
    /// In the way that takes the fewest bytes. `None` if the clip does not need the channel.
    fn thinned(&self, metres: f32, clip: &Clip) -> Option<Channel> {
        let channel = &self.channel;
        if self.is_needless {
            return None;
        }
        if self.constant <= metres {
            let first = channel.with_only(&[0]);
            return Some(first.with_keys([clip.start_secs], first.values.clone()));
        }
        let last = self.importance.len() - 1;
        let stride = STRIDES
            .into_iter()
            .zip(self.strides)
            .rfind(|&(_, effect)| effect <= metres)
            .map_or(1, |(stride, _)| stride);
        let evenly = every(stride, last);
        let chosen: Vec<usize> = (0..=last)
            .filter(|&key| self.importance[key] > metres)
            .collect();
        let key_bytes = channel.whole_key(0).len()
            * if channel.property == Property::Rotation {
                2
            } else {
                4
            };
        let is_worth_its_times = chosen.len() * (key_bytes + 4)
            + TIMES_BYTES * usize::from(chosen.len() > 2)
            < evenly.len() * key_bytes;
        Some(channel.with_only(if is_worth_its_times { &chosen } else { &evenly }))
    }
}
