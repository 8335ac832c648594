//! The poses at which a skin is put to the test, and the search for the worst of them.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::animation::{Motion, MotionKind, PoseSource, PoseSpec};
use crate::model::{Channel, Clip, Rig};

const FEWEST_MOMENTS: usize = 8;
const MOST_MOMENTS: usize = 1500;
/// A limit on the moments times the nodes and joints, which is what the memory of poses grows with.
const MOST_MATRICES: usize = 400_000;
/// Keys further apart than this get moments between them, since curves overshoot and limbs swing in
/// arcs.
const LONGEST_GAP_SECS: f32 = 0.05;
/// A limit on the vertices times the moments that one search measures in full.
const SEARCH_BUDGET: usize = 600_000;
/// However many moments there are, at least this many of the worst items are measured at all of
/// them.
const FEWEST_FINALISTS: usize = 32;
/// This many items go through all the moments before the next ones do, so that they stay in the
/// cache.
const GROUP_ITEMS: usize = 256;
/// Keys closer than this differ only by rounding, and count as one.
const SAME_KEY_SECS: f32 = 1e-5;
/// The twelfths of its round at which a sweep turns furthest: one way about each axis, and then the
/// other way.
const SWEEP_EXTREMES: [f32; 6] = [1.0, 5.0, 9.0, 3.0, 7.0, 11.0];

/// The key times of a clip and moments between distant keys, evenly thinned to at most `most`.
pub fn clip_times(clip: &Clip, most: usize) -> Vec<f32> {
    let mut seen = FxHashSet::default();
    let lists = clip
        .channels
        .iter()
        .map(|channel| &channel.times_secs)
        .filter(|times| seen.insert(times.as_ptr()));
    let mut keys: Vec<f32> = lists.flat_map(|times| times.iter().copied()).collect();
    keys.sort_unstable_by(f32::total_cmp);
    keys.dedup_by(|later, earlier| *later - *earlier < SAME_KEY_SECS);
    let between = |pair: &[f32]| {
        let from = pair[0];
        let gap = pair[1] - pair[0];
        let steps = ((gap / LONGEST_GAP_SECS).ceil() as usize).clamp(1, (most / keys.len()).max(1));
        (0..steps).map(move |step| from + gap * step as f32 / steps as f32)
    };
    thinned(
        keys.windows(2)
            .flat_map(between)
            .chain([clip.end_secs])
            .collect(),
        most,
    )
}

/// At most `most` of the items, evenly spaced.
fn thinned<T: Clone>(items: Vec<T>, most: usize) -> Vec<T> {
    if items.len() <= most {
        items
    } else {
        (0..most)
            .map(|at| items[(2 * at + 1) * items.len() / (2 * most)].clone())
            .collect()
    }
}

/// Poses that each turn one bone, both ways about each of its axes. With many bones there are fewer
/// turns of each.
pub fn sweeps(rig: &Rig, most: usize) -> Vec<PoseSpec> {
    let bones: Vec<_> = rig.bones().collect();
    let extremes = SWEEP_EXTREMES
        .into_iter()
        .take((most / bones.len().max(1)).max(1));
    let turns = extremes.flat_map(|twelfths| {
        bones.iter().map(move |&bone| Motion {
            phase: twelfths / 12.0,
            ..Motion::new(MotionKind::Sweep(bone))
        })
    });
    thinned(turns.collect(), most)
        .into_iter()
        .map(|motion| PoseSpec {
            motion: Some(motion),
            ..PoseSpec::default()
        })
        .collect()
}

/// How many poses of this rig may be held at once.
pub fn pose_budget(rig: &Rig) -> usize {
    let matrices = rig.nodes.len()
        + rig
            .skins
            .iter()
            .map(|skin| skin.joints.len())
            .sum::<usize>();
    (MOST_MATRICES / matrices.max(1)).clamp(FEWEST_MOMENTS, MOST_MOMENTS)
}

/// Moments of the file's own clips or, where none of them moves, of sweeps. There is always at
/// least one.
pub fn damage_moments(rig: &Rig) -> Vec<PoseSpec> {
    let most = pose_budget(rig);
    let most_per_clip = (most / rig.clips.len().max(1)).max(1);
    let played = rig.clips.iter().enumerate().flat_map(|(clip, played)| {
        clip_times(played, most_per_clip)
            .into_iter()
            .map(move |time_secs| PoseSource::Clip { clip, time_secs }.into())
    });
    let mut moments = thinned(played.collect(), most);
    let moves = |channel: &Channel| {
        rig.is_bone(channel.node)
            && (1..channel.times_secs.len()).any(|key| channel.value(key) != channel.value(0))
    };
    if !rig.clips.iter().flat_map(|clip| &clip.channels).any(moves) {
        moments.push(PoseSpec::default());
        moments.extend(sweeps(rig, most));
    }
    moments
}

/// The greatest finite `measure(moment, item)`, with its moment. Where that is too much to measure,
/// every item is tried at a few moments, and then the worst of them and an even sample at all.
pub fn worst_of(
    moments: usize,
    items: usize,
    measure: impl Fn(usize, usize) -> f32 + Sync,
) -> (f32, usize) {
    /// Fewer groups than this are not worth handing to another core.
    const PARALLEL_GRAIN: usize = 16;
    let measure = |moment, item| {
        let value = measure(moment, item);
        if value.is_finite() { value } else { 0.0 }
    };
    let finalists = finalists(moments, items, measure);
    let groups: Vec<&[usize]> = finalists.chunks(GROUP_ITEMS).collect();
    let worst_in_group = |at: usize| {
        let moment = at % moments;
        let values = groups[at / moments]
            .iter()
            .map(|&item| measure(moment, item));
        (values.fold(0.0, f32::max), moment)
    };
    (0..groups.len() * moments)
        .into_par_iter()
        .with_min_len(PARALLEL_GRAIN)
        .map(worst_in_group)
        // Of equal values, the earlier moment wins.
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
        .unwrap_or((0.0, 0))
}

/// The items to measure at every moment: all of them if the budget allows, or else the worst at a
/// few moments and an even sample.
fn finalists(
    moments: usize,
    items: usize,
    measure: impl Fn(usize, usize) -> f32 + Sync,
) -> Vec<usize> {
    /// Fewer items than this are not worth handing to another core.
    const PARALLEL_GRAIN: usize = 1024;
    let all: Vec<usize> = (0..items).collect();
    let room = (SEARCH_BUDGET / moments.max(1) / 2).max(FEWEST_FINALISTS);
    if items <= 2 * room {
        return all;
    }
    let few_moments = thinned((0..moments).collect(), (SEARCH_BUDGET / items).max(2));
    let rank = |item| {
        let values = few_moments.iter().map(|&moment| measure(moment, item));
        (Reverse(values.fold(0.0, f32::max).to_bits()), item)
    };
    let mut ranked: Vec<_> = (0..items)
        .into_par_iter()
        .with_min_len(PARALLEL_GRAIN)
        .map(rank)
        .collect();
    ranked.select_nth_unstable(room);
    let worst = ranked[..room].iter().map(|&(_, item)| item);
    worst.chain(thinned(all, room)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{channel, tube};
    use crate::model::{Interpolation, Property};

    #[test]
    fn a_clip_is_tried_at_its_keys_and_between_distant_ones() {
        let keys = channel(
            Property::Translation,
            Interpolation::Linear,
            &[1.0, 1.01, 1.2],
            &[0.0; 9],
        );
        let times = clip_times(&Clip::new(0, String::new(), vec![keys]), 100);
        assert_eq!(
            (times.len(), times[0], times[1], times[5]),
            (6, 1.0, 1.01, 1.2)
        );
        assert_eq!(damage_moments(&tube(3).rig).len(), 1 + 3 * 6);
    }

    #[test]
    fn one_bad_item_among_many_is_found_at_its_worst_moment() {
        let measure = |moment: usize, item| {
            if item == 77_777 {
                9.0 - (moment as f32 - 321.0).abs() / 100.0
            } else {
                1.0
            }
        };
        assert_eq!(worst_of(500, 100_000, measure), (9.0, 321));
    }
}
