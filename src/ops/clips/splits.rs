//! Finds clips that are parts of one animation, and merges them.

use std::collections::BTreeSet;

use super::ClipError;
use crate::model::{Channel, Clip, NodeId, Property, Rig, SkinId};
use crate::text::words_of;

/// The parts of one animation start and end within this time of each other.
const SAME_SECS: f32 = 0.05;

/// Clips that run for the same time, and of which no two key the same thing.
pub struct SplitClip {
    /// Their places in the rig.
    pub clips: Vec<usize>,
    /// Their names differ only in a number, as `Walk` and `Walk.001` do.
    pub is_named_alike: bool,
}

fn stem(clip: &Clip) -> Vec<String> {
    let mut words = words_of(&clip.name);
    while words
        .pop_if(|word| word.starts_with(char::is_numeric))
        .is_some()
    {}
    words
}

/// For each clip, the skins of the bones that it keys.
fn skins_by_clip(rig: &Rig) -> Vec<BTreeSet<SkinId>> {
    let mut skins_of_node = vec![Vec::new(); rig.nodes.len()];
    for skin in rig.skin_ids() {
        for joint in rig.skins[skin].joints.iter() {
            skins_of_node[joint.index()].push(skin);
        }
    }
    let of_clip = |clip: &Clip| {
        let nodes = clip.channels.iter().map(|channel| channel.node);
        nodes
            .flat_map(|node| skins_of_node[node.index()].iter().copied())
            .collect()
    };
    rig.clips.iter().map(of_clip).collect()
}

pub fn split_clips(rig: &Rig) -> Vec<SplitClip> {
    let clips = &rig.clips;
    let targets = |clip: &Clip| -> BTreeSet<(NodeId, Property)> {
        clip.channels
            .iter()
            .map(|each| (each.node, each.property))
            .collect()
    };
    let targets: Vec<_> = clips.iter().map(targets).collect();
    let fits = |one: usize, other: usize| {
        (clips[one].start_secs - clips[other].start_secs).abs() < SAME_SECS
            && (clips[one].end_secs - clips[other].end_secs).abs() < SAME_SECS
            && targets[one].is_disjoint(&targets[other])
    };
    let skins = skins_by_clip(rig);
    // The members of a crowd may each have a clip of one name.
    let are_alike = |one: usize, other: usize| {
        let are_strangers = !skins[one].is_empty()
            && !skins[other].is_empty()
            && skins[one].is_disjoint(&skins[other]);
        !are_strangers && stem(&clips[one]) == stem(&clips[other])
    };
    let mut free: Vec<usize> = (0..clips.len())
        .filter(|&clip| clips[clip].channels.iter().any(Channel::moves))
        .collect();
    let mut splits = Vec::new();
    for is_named_alike in [true, false] {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for clip in std::mem::take(&mut free) {
            let takes_it = |group: &&mut Vec<usize>| {
                group.iter().all(|&other| fits(clip, other))
                    && (!is_named_alike || are_alike(clip, group[0]))
            };
            match groups.iter_mut().find(takes_it) {
                Some(group) => group.push(clip),
                None => groups.push(vec![clip]),
            }
        }
        for clips in groups {
            match clips[..] {
                [only] => free.push(only),
                _ => splits.push(SplitClip {
                    clips,
                    is_named_alike,
                }),
            }
        }
    }
    splits
}

/// The first of these clips, with the channels of the others. Where two key the same thing, the one
/// that moves it wins.
pub(super) fn merged(rig: &Rig, places: &[usize]) -> Result<Clip, ClipError> {
    let mut merged = rig.clips[places[0]].clone();
    let mut channels = merged.channels.clone();
    for other in places[1..].iter().map(|&place| &rig.clips[place]) {
        if !other.other_channels.is_empty() {
            return Err(ClipError::UnplayedChannels(other.label()));
        }
        for channel in &other.channels {
            let added = Channel {
                id: None,
                ..channel.clone()
            };
            match channels
                .iter_mut()
                .find(|own| own.node == channel.node && own.property == channel.property)
            {
                None => channels.push(added),
                Some(_) if !channel.moves() => {}
                Some(own) if !own.moves() => {
                    *own = Channel {
                        id: own.id,
                        ..added
                    }
                }
                Some(_) => {
                    return Err(ClipError::BothMove {
                        one: merged.label(),
                        other: other.label(),
                        node: rig.nodes.label(channel.node).to_owned(),
                    });
                }
            }
        }
    }
    merged.set_channels(channels);
    Ok(merged)
}
