//! Makes a channel's times non-negative and strictly increasing, without changing how it plays.

use super::cut::starting_at;
use crate::model::Channel;

/// Merges keys that share a time, which are adjacent because a channel's times never decrease. If
/// the first and last of them differ, they stand for a jump, so the first moves to just before that
/// time. What lies before time zero, which no engine plays, becomes one key at zero.
pub fn in_order(channel: &Channel) -> Channel {
    let keys: Vec<usize> = (0..channel.times_secs.len()).collect();
    let mut times: Vec<f32> = Vec::new();
    let mut values = Vec::new();
    for keys_at_time in keys.chunk_by(|&a, &b| channel.times_secs[a] == channel.times_secs[b]) {
        let first = keys_at_time[0];
        let last = keys_at_time[keys_at_time.len() - 1];
        let time_secs = channel.times_secs[first];
        let just_before = time_secs.next_down();
        // A jump needs an earlier key, and a free time between that key and this one.
        if channel.whole_key(first) != channel.whole_key(last)
            && times.last().is_some_and(|&earlier| earlier < just_before)
        {
            times.push(just_before);
            values.extend(channel.whole_key(first));
        }
        times.push(time_secs);
        values.extend(channel.whole_key(last));
    }
    let mut ordered = channel.with_keys(times, values);
    if ordered.times_secs[0] < 0.0 {
        ordered = starting_at(&ordered, 0.0);
    }
    ordered.with_valid_interpolation()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::channel;
    use crate::model::{Interpolation, Property};

    #[test]
    fn equal_keys_merge_a_jump_stays_and_the_start_is_cut_at_zero() {
        let values = [0.0, 4.0, 4.0, 6.0, 9.0].map(|x| [x, 0.0, 0.0]);
        let keys = channel(
            Property::Translation,
            Interpolation::Linear,
            &[-1.0, 1.0, 1.0, 2.0, 2.0],
            values.as_flattened(),
        );
        let ordered = in_order(&keys);
        assert_eq!(*ordered.times_secs, [0.0, 1.0, 2f32.next_down(), 2.0]);
        assert_eq!(
            [0, 1, 2, 3].map(|key| ordered.value(key)[0]),
            [2.0, 4.0, 6.0, 9.0]
        );
    }
}
