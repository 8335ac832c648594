//! Drops keys while no vertex moves by more than a given distance.
//!
//! Each key is ranked once by how far the skin would move without it. The errors of a chain of
//! bones add up in no simple way, so the threshold for a clip is then searched for, against a bound
//! on the whole skin.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::bake::SHORT_ROUNDING_RADIANS;
use super::lever_arms::LeverArms;
use super::span::set_channels_within;
use super::spare_poses::SparePoses;
use crate::animation::{ClipReach, PoseSource, Span, clip_times};
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Rig, as_short};
use crate::progress::Progress;

const SEARCH_STEPS: usize = 8;
/// The threshold is searched for between these two shares of the allowed distance.
const LEAST_SHARE: f32 = 1.0 / 256.0;
const MOST_SHARE: f32 = 2.0;
/// Rotations are stored in 16 bits where that alone could move the skin by at most a share of the
/// allowed distance. It is the first of these at which the whole skin stays within it.
const ROUNDING_SHARES: [f32; 5] = [2.0, 1.0, 0.5, 0.25, 0.05];
/// A channel that moves the skin by at most this share of the allowed distance is at rest.
const AT_REST_SHARE: f32 = 1.0 / 16.0;
/// Only this share of the distance is used, which leaves room for the times that are not tried.
const MARGIN: f32 = 0.97;
/// A stretch of more keys is split near its middle, or a long, periodic curve would take quadratic
/// time.
const LONG_STRETCH: usize = 256;
/// About what a list of key times adds to the JSON.
const TIMES_BYTES: usize = 110;
/// Every second key, every third and so on make lists of times that many channels share.
const STRIDES: [usize; 5] = [2, 3, 4, 6, 8];
const TIMES_PER_TASK: usize = 32;

pub struct Simplifier<'r> {
    rig: &'r Rig,
    lever_arms: &'r LeverArms,
    metres: f32,
    /// What some clip takes away from the rest pose. An engine that goes from that clip to another
    /// needs a key to put it back.
    ever_moved: FxHashSet<(NodeId, Property)>,
    poses: SparePoses<'r>,
}

/// The ways to thin one channel, each with how far it moves the skin in metres.
struct Ranking {
    channel: Channel,
    /// The most that rounding it to 16 bits can cost.
    rounding: f32,
    /// The cost of leaving out each key.
    importance: Vec<f32>,
    /// The cost of keeping only the first key.
    constant: f32,
    /// The cost of keeping evenly spaced keys, for each of [`STRIDES`].
    strides: [f32; STRIDES.len()],
    /// No clip takes this property away from rest, so the whole channel can go.
    is_needless: bool,
}

/// The keys between `before` and `after`, which are yet to be ranked.
struct Stretch {
    before: usize,
    after: usize,
    /// None of them ranks higher than this.
    ceiling: f32,
}

impl<'r> Simplifier<'r> {
    pub fn new(rig: &'r Rig, lever_arms: &'r LeverArms, metres: f32) -> Self {
        let mut simplifier = Self {
            rig,
            lever_arms,
            metres,
            ever_moved: FxHashSet::default(),
            poses: SparePoses::new(rig),
        };
        let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
        simplifier.ever_moved = channels
            .filter(|channel| simplifier.leaves_rest(channel))
            .map(|channel| (channel.node, channel.property))
            .collect();
        simplifier
    }

    fn leaves_rest(&self, channel: &Channel) -> bool {
        if !channel.property.is_transform() {
            return true;
        }
        let node = &self.rig.nodes[channel.node];
        let rest = node.rest.parts().numbers(channel.property);
        let is_near =
            |key| self.effect(channel, channel.value(key), &rest) <= self.metres * AT_REST_SHARE;
        !(0..channel.times_secs.len()).all(is_near)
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

        let thinned_if_near = |share: f32, rounding_share: f32| {
            let [thinning, rounding] = [share, rounding_share].map(|share| share * self.metres);
            let channels = rankings.iter().filter_map(|ranking| {
                let thinned = ranking.thinned(thinning, original)?;
                Some(if ranking.rounding < rounding {
                    rounded(&thinned)
                } else {
                    thinned
                })
            });
            let mut thinned = original.clone();
            set_channels_within(&mut thinned, channels.collect(), &self.rig.nodes);
            self.is_near(clip, &thinned, &moved, &times)
                .then_some(thinned)
        };

        let (rounding_share, mut best) = ROUNDING_SHARES
            .into_iter()
            .find_map(|share| Some((share, thinned_if_near(LEAST_SHARE, share)?)))
            .unwrap_or_else(|| (0.0, original.clone()));
        let mut low = LEAST_SHARE;
        let mut high = MOST_SHARE;
        for _ in 0..SEARCH_STEPS {
            progress.is_wanted()?;
            let share = (low * high).sqrt();
            match thinned_if_near(share, rounding_share) {
                Some(thinned) => {
                    best = thinned;
                    low = share;
                }
                None => high = share,
            }
        }
        Some(best)
    }

    /// Whether the skin stays within the distance of where the rig's clip has it, at each of the
    /// times.
    fn is_near(&self, clip: usize, thinned: &Clip, moved: &ClipReach, times: &[f32]) -> bool {
        let thinned_rig = Rig {
            clips: vec![thinned.clone()].into(),
            ..self.rig.clone()
        };
        times.par_chunks(TIMES_PER_TASK).all(|times| {
            self.poses.lend(moved, |[before, after]| {
                times.iter().all(|&time_secs| {
                    before.replay(self.rig, moved, PoseSource::Clip { clip, time_secs });
                    after.replay(&thinned_rig, moved, PoseSource::Clip { clip: 0, time_secs });
                    self.lever_arms.distance(&moved.nodes, before, after) <= MARGIN * self.metres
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
            let levers = &self.lever_arms.morph_levers(channel.node)[first..];
            one.iter()
                .zip(other)
                .zip(levers)
                .map(|((a, b), lever)| (a - b).abs() * lever)
                .sum()
        };
        let effect = match channel.property {
            Property::Rotation => {
                2.0 * distance(1.0).min(distance(-1.0)) * self.lever_arms.lever(channel.node)
            }
            Property::Translation => distance(1.0) * self.lever_arms.metres_per_unit(node.parent),
            Property::Scale => {
                distance(1.0) * self.lever_arms.lever(channel.node)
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
            let span = Span {
                before,
                after,
                factor,
            };
            (
                key,
                self.effect(channel, channel.value(key), &span.values(channel)),
            )
        };
        among.map(effect).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Ranks the keys as Ramer, Douglas and Peucker do: the worst key of a stretch splits it in
    /// two.
    fn key_importance(&self, channel: &Channel) -> Vec<f32> {
        let last = channel.times_secs.len() - 1;
        let mut importance = vec![f32::INFINITY; last + 1];
        let mut stretches = vec![Stretch {
            before: 0,
            after: last,
            ceiling: f32::INFINITY,
        }];
        while let Some(stretch) = stretches.pop() {
            let Stretch { before, after, .. } = stretch;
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
            let ceiling = effect.min(stretch.ceiling);
            importance[key] = ceiling;
            stretches.push(Stretch {
                before,
                after: key,
                ceiling,
            });
            stretches.push(Stretch {
                before: key,
                after,
                ceiling,
            });
        }
        importance
    }

    fn rank(&self, channel: &Channel) -> Ranking {
        let last = channel.times_secs.len() - 1;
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
        let can_round = channel.property == Property::Rotation
            && channel.interpolation != Interpolation::CubicSpline;
        Ranking {
            channel: channel.clone(),
            rounding: if can_round {
                SHORT_ROUNDING_RADIANS * self.lever_arms.lever(channel.node)
            } else {
                f32::INFINITY
            },
            importance: self.key_importance(channel),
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

fn rounded(channel: &Channel) -> Channel {
    channel.with_numbers(|numbers, _| {
        for number in numbers {
            *number = as_short(*number);
        }
    })
}

/// The keys from the first in steps of `stride`, and always the last key.
fn every(stride: usize, last: usize) -> Vec<usize> {
    (0..last).step_by(stride).chain([last]).collect()
}

impl Ranking {
    /// Thins the channel in the way that takes the fewest bytes. `None` if the clip does not need
    /// the channel.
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
        let number_bytes = if channel.property == Property::Rotation {
            size_of::<i16>()
        } else {
            size_of::<f32>()
        };
        let key_bytes = channel.whole_key(0).len() * number_bytes;
        // Unevenly spaced keys need their own list of times, unless they are only the two ends.
        let times_bytes =
            chosen.len() * size_of::<f32>() + TIMES_BYTES * usize::from(chosen.len() > 2);
        let is_worth_its_times = chosen.len() * key_bytes + times_bytes < evenly.len() * key_bytes;
        Some(channel.with_only(if is_worth_its_times { &chosen } else { &evenly }))
    }
}
