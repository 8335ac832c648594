//! Keys that jump out of a curve and back. `ops::clips::spikes_in` tells them from fast motion.
//!
//! One or two keys, at most 0.07 s apart, jump by 23°, 2% of the size or a quarter in scale, and
//! come back. The jump is six times the unrest of the three keys on each side, and moves the skin
//! by 0.5% of the size.

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::{Pose, PoseSource};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Property, sorted_set};
use crate::ops::clips::edits::ReplaceSpikes;
use crate::ops::clips::{Spike, spikes_in, without_spikes};
use crate::text::length_text;

pub static CHECK: Check = Check {
    code: "key-spike",
    title: "A key jumps out of its curve",
    severity: Severity::Warning,
    why: "The bone pops for a frame or two and comes back, as a solver that flipped or a \
         stray key leaves it.",
    cure: "Replace the key from its neighbours.",
    view: View::Motion,
    find,
    repair: Repair::judged(Tier::Offered, "Replace it", by_their_edits),
};

/// A spike that moves the skin by less than this share of the size is not seen, as on a helper
/// bone.
const VISIBLE_DISTANCE: f32 = 0.005;
/// Beyond these, a clip is noise throughout, and one click on each would not mend it.
const MOST_SPIKES_IN_A_CLIP: usize = 50;

fn find(context: &CheckContext) -> Vec<Finding> {
    let sampled_skin = context.sampled_skin();
    let in_clip = |clip: usize| {
        let spikes = spikes_in(sampled_skin, &context.rig.clips[clip]);
        let at_one_time = spikes
            .chunk_by(|a, b| a.time_secs == b.time_secs)
            .take(MOST_SPIKES_IN_A_CLIP);
        at_one_time
            .filter_map(|spikes| finding(context, clip, spikes))
            .collect::<Vec<_>>()
    };
    (0..context.rig.clips.len())
        .into_par_iter()
        .flat_map_iter(in_clip)
        .collect()
}

fn finding(context: &CheckContext, clip: usize, spikes: &[Spike]) -> Option<Finding> {
    let sampled_skin = context.sampled_skin();
    let played = &context.rig.clips[clip];
    let time_secs = spikes[0].time_secs;
    let repaired = context
        .scene
        .with_rig(|rig| rig.clips[clip] = without_spikes(played, &Vec::from_iter(spikes)));
    let spiked = sampled_skin.pose(clip, time_secs);
    let smooth = Pose::new(&repaired.rig, PoseSource::Clip { clip, time_secs });
    let damage = sampled_skin.worst_distance(&spiked, &smooth, Vec3::ZERO);
    let is_visible = damage > VISIBLE_DISTANCE * sampled_skin.size;
    if !is_visible {
        return None;
    }

    let joints = sorted_set(
        spikes
            .iter()
            .map(|spike| played.channels[spike.channel].node)
            .collect(),
    );
    let first = &spikes[0];
    let jump = match played.channels[first.channel].property {
        Property::Rotation => format!("{:.0}°", first.height.to_degrees()),
        Property::Translation => length_text(first.height),
        _ => format!("{:.2} in scale", first.height),
    };
    let span = if first.keys.len() == 1 {
        "one key"
    } else {
        "two keys"
    };
    let message = match joints.len() {
        1 => format!("{} jumps by {jump} for {span}", context.rig.listed(&joints)),
        _ => format!("{} jump for {span}", context.rig.listed(&joints)),
    };
    let finding = Finding {
        joints,
        repaired: Some(repaired),
        ..CHECK.finding(message)
    };
    let change = ReplaceSpikes {
        at_secs: Some(time_secs),
    };
    Some(context.about_clip(finding, clip, time_secs, damage, change))
}
