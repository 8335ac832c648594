//! Writes changed, new and deleted clips. Channels that were not edited keep their entries, and
//! their keys their bytes.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::draft::Draft;
use super::numbers::{Numbers, Replacements};
use crate::formats::changes::RigChanges;
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::formats::gltf::{json, pointer};
use crate::model::{Channel, ChannelId, Clip, ClipId, Feature, OtherChannel, Property, Rig};

/// A sampler that is written anew leaves this unsaid, which in a thinned clip saves a tenth.
const USUAL_INTERPOLATION: &str = "LINEAR";

pub fn patch(draft: &mut Draft, numbers: &mut Replacements, stored: &Rig, changes: &RigChanges) {
    if changes.clips.is_empty() && changes.deleted_clips.is_empty() {
        return;
    }
    let declared = json::list(&draft.json["animations"]).to_vec();
    let before: FxHashMap<ClipId, &Clip> =
        stored.clips.iter().map(|clip| (clip.id, clip)).collect();
    let mut entries: Vec<(ClipId, Value)> =
        (0..).map(ClipId).zip(declared.iter().cloned()).collect();
    // Copies are made before anything is released, since their original may be deleted.
    let added = changes
        .clips
        .iter()
        .filter(|clip| !before.contains_key(&clip.id));
    for clip in added {
        let entry = clip
            .copy_of
            .and_then(|original| declared.get(original.number()))
            .map_or(json!({}), Value::clone);
        for sampler in json::list(&entry["samplers"]) {
            share_keys(draft, sampler);
        }
        entries.push((clip.id, entry));
    }
    for (_, entry) in entries.extract_if(.., |(id, _)| changes.deleted_clips.contains(id)) {
        for sampler in json::list(&entry["samplers"]) {
            release_keys(draft, sampler);
        }
    }
    let (ids, entries): (Vec<ClipId>, Vec<Value>) = entries.into_iter().unzip();
    json::set_list(&mut draft.json, "animations", entries);

    let places: FxHashMap<ClipId, usize> = ids.into_iter().zip(0..).collect();
    let blank = Clip::new(0, String::new(), Vec::new());
    for clip in &changes.clips {
        let original = before
            .get(&clip.id)
            .or(clip.copy_of.and_then(|original| before.get(&original)));
        let writer = ClipWriter {
            at: places[&clip.id],
            before: original.copied().unwrap_or(&blank),
            clip,
            unpacks_pointers: changes.stored_plainly.contains(&Feature::NodePointers),
        };
        writer.write(draft, numbers);
    }
}

fn accessors_of(sampler: &Value) -> impl Iterator<Item = usize> {
    ["input", "output"]
        .into_iter()
        .filter_map(|key| json::index(&sampler[key]))
}

fn share_keys(draft: &mut Draft, sampler: &Value) {
    for accessor in accessors_of(sampler) {
        draft.share_accessor(accessor);
    }
}

fn release_keys(draft: &mut Draft, sampler: &Value) {
    for accessor in accessors_of(sampler) {
        draft.release_accessor(accessor, 1);
    }
}

/// What a channel needs of its sampler.
#[derive(Clone, Copy)]
enum Keys<'a> {
    AsStored,
    Edited {
        before: Option<&'a Channel>,
        after: &'a Channel,
    },
    /// The channel is not played. It keeps its numbers, which are stored anew as glTF demands.
    Restored,
}

impl<'a> Keys<'a> {
    fn of_played(before: &'a Channel, after: &'a Channel) -> Self {
        if after.has_keys_of(before) {
            Self::AsStored
        } else {
            Self::Edited {
                before: Some(before),
                after,
            }
        }
    }

    fn of_other(before: &'a OtherChannel, after: &'a OtherChannel) -> Self {
        match (&before.keys, &after.keys) {
            (Some(before), Some(after)) if !after.has_keys_of(before) => Self::Edited {
                before: None,
                after,
            },
            _ if before.flaw == after.flaw => Self::AsStored,
            _ => Self::Restored,
        }
    }

    fn are_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Edited { after: own, .. }, Self::Edited { after: other, .. }) => {
                own.has_keys_of(other)
            }
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}

struct DraftChannel<'a> {
    declared: Value,
    keys: Keys<'a>,
}

struct Sampler<'a> {
    declared: Value,
    /// `None` while no channel uses it.
    keys: Option<Keys<'a>>,
}

struct ClipWriter<'a> {
    /// The clip's index in the draft.
    at: usize,
    before: &'a Clip,
    clip: &'a Clip,
    /// A later stage turns pointers into plain channels.
    unpacks_pointers: bool,
}

impl<'a> ClipWriter<'a> {
    fn write(&self, draft: &mut Draft, numbers: &mut Replacements) {
        let mut declared = draft.json["animations"][self.at].take();
        json::set_name(&mut declared, &self.clip.name);
        let mut channels = self.channels(&mut draft.json, &declared);
        let samplers = self.samplers(draft, &declared, &mut channels);
        let channel_entries = channels.into_iter().map(|channel| channel.declared);
        let sampler_entries = samplers.iter().map(|sampler| sampler.declared.clone());
        json::set_list(&mut declared, "channels", channel_entries.collect());
        json::set_list(&mut declared, "samplers", sampler_entries.collect());
        draft.json["animations"][self.at] = declared;
        for (at, sampler) in samplers.iter().enumerate() {
            let holder = format!("/animations/{}/samplers/{at}", self.at);
            match sampler.keys {
                Some(Keys::Edited { before, after }) => {
                    replace_keys(draft, numbers, holder, before, after)
                }
                Some(Keys::Restored) => restore_keys(draft, numbers, holder, &sampler.declared),
                Some(Keys::AsStored) | None => {}
            }
        }
    }

    /// The channels of the file that stay, in its order, and then the new ones.
    fn channels(&self, root: &mut Value, declared: &Value) -> Vec<DraftChannel<'a>> {
        let played_before = played_by_id(self.before);
        let played = played_by_id(self.clip);
        let others_before = others_by_id(self.before);
        let others = others_by_id(self.clip);
        let mut channels = Vec::new();
        for (id, entry) in (0..).map(ChannelId).zip(json::list(&declared["channels"])) {
            let mut declared = entry.clone();
            let keys = if let Some((&before, &after)) = played_before.get(&id).zip(played.get(&id))
            {
                let keeps_form = before.by_pointer == after.by_pointer || self.unpacks_pointers;
                if before.node != after.node || before.property != after.property || !keeps_form {
                    declared["target"] = pointer::target(root, after);
                }
                Keys::of_played(before, after)
            } else if let Some((&before, &after)) = others_before.get(&id).zip(others.get(&id)) {
                Keys::of_other(before, after)
            } else {
                continue;
            };
            channels.push(DraftChannel { declared, keys });
        }
        for after in &self.clip.channels {
            if after.id.is_none_or(|id| !played_before.contains_key(&id)) {
                channels.push(DraftChannel {
                    declared: json!({"target": pointer::target(root, after)}),
                    keys: Keys::Edited {
                        before: None,
                        after,
                    },
                });
            }
        }
        channels
    }

    /// Gives each channel a sampler with its keys, and drops the samplers that lost their channels.
    fn samplers(
        &self,
        draft: &mut Draft,
        declared: &Value,
        channels: &mut [DraftChannel<'a>],
    ) -> Vec<Sampler<'a>> {
        let listed = json::list(&declared["samplers"]);
        let (samplers, places) = assign_samplers(draft, listed, channels);

        let were_used: FxHashSet<usize> = json::list(&declared["channels"])
            .iter()
            .filter_map(|channel| sampler_of(channel, listed))
            .collect();
        let keeps_spares = self.clip.spare_flaw == self.before.spare_flaw;
        let mut kept = Vec::new();
        let mut new_places = Vec::new();
        for (at, sampler) in samplers.into_iter().enumerate() {
            new_places.push(kept.len());
            if sampler.keys.is_some() || (keeps_spares && !were_used.contains(&at)) {
                kept.push(sampler);
            } else {
                release_keys(draft, &sampler.declared);
            }
        }
        for (channel, place) in channels.iter_mut().zip(places) {
            if let Some(place) = place
                && json::index(&channel.declared["sampler"]) != Some(new_places[place])
            {
                channel.declared["sampler"] = new_places[place].into();
            }
        }
        kept
    }
}

fn played_by_id(clip: &Clip) -> FxHashMap<ChannelId, &Channel> {
    clip.channels
        .iter()
        .filter_map(|channel| Some((channel.id?, channel)))
        .collect()
}

fn others_by_id(clip: &Clip) -> FxHashMap<ChannelId, &OtherChannel> {
    clip.other_channels
        .iter()
        .map(|channel| (channel.id, channel))
        .collect()
}

/// `None` if the channel names none of the `listed` samplers.
fn sampler_of(channel: &Value, listed: &[Value]) -> Option<usize> {
    json::index(&channel["sampler"]).filter(|&at| at < listed.len())
}

/// Returns the samplers, and the place of each channel's among them. A sampler that channels share
/// is split if only some of them change. An unedited channel with a broken reference gets none.
fn assign_samplers<'a>(
    draft: &mut Draft,
    listed: &[Value],
    channels: &[DraftChannel<'a>],
) -> (Vec<Sampler<'a>>, Vec<Option<usize>>) {
    let mut samplers: Vec<Sampler> = listed.iter().cloned().map(Sampler::unused).collect();
    // Unedited channels choose first, so that they keep their samplers.
    for channel in channels {
        if matches!(channel.keys, Keys::AsStored)
            && let Some(at) = sampler_of(&channel.declared, listed)
        {
            samplers[at].keys = Some(Keys::AsStored);
        }
    }
    let mut places = Vec::new();
    for channel in channels {
        let own = sampler_of(&channel.declared, listed);
        let mut place = own.filter(|&at| samplers[at].can_hold(channel.keys));
        if place.is_none() && !matches!(channel.keys, Keys::AsStored) {
            let copy = own.map_or(json!({}), |at| listed[at].clone());
            share_keys(draft, &copy);
            place = Some(samplers.len());
            samplers.push(Sampler::unused(copy));
        }
        if let Some(place) = place {
            samplers[place].hold(channel.keys);
        }
        places.push(place);
    }
    (samplers, places)
}

impl<'a> Sampler<'a> {
    fn unused(declared: Value) -> Self {
        Self {
            declared,
            keys: None,
        }
    }

    fn can_hold(&self, keys: Keys<'a>) -> bool {
        self.keys.is_none_or(|held| held.are_same(keys))
    }

    fn hold(&mut self, keys: Keys<'a>) {
        self.keys = Some(keys);
        let Keys::Edited { before, after } = keys else {
            return;
        };
        let name = after.interpolation.name();
        let is_stored_anew =
            before.is_none_or(|before| !values_of(before).has_form_of(&values_of(after)));
        if name == USUAL_INTERPOLATION && is_stored_anew {
            json::remove(&mut self.declared, "interpolation");
        } else if self.declared["interpolation"]
            .as_str()
            .unwrap_or(USUAL_INTERPOLATION)
            != name
        {
            self.declared["interpolation"] = name.into();
        }
    }
}

fn replace_keys(
    draft: &Draft,
    numbers: &mut Replacements,
    holder: String,
    before: Option<&Channel>,
    after: &Channel,
) {
    // Keys that were sorted on import are in another order in the file.
    let as_stored = before.filter(|before| !before.was_unordered);
    let must_move = before.is_some_and(|before| before.flaw != after.flaw);
    if must_move || as_stored.is_none_or(|before| !before.has_times_of(after)) {
        numbers.add(
            draft,
            holder.clone(),
            "input",
            Numbers::times(&after.times_secs),
            must_move,
        );
    }
    if must_move || as_stored.is_none_or(|before| !before.has_values_of(after)) {
        numbers.add(draft, holder, "output", values_of(after), must_move);
    }
}

fn values_of(channel: &Channel) -> Numbers {
    match channel.property {
        Property::Visibility => Numbers::switches(&channel.values),
        Property::Other(element_width) => Numbers::floats(&channel.values, element_width),
        Property::Rotation => Numbers::rotations(&channel.values),
        property if property.is_transform() => Numbers::floats(&channel.values, channel.width),
        _ => Numbers::floats(&channel.values, 1),
    }
}

/// Stores the numbers of a sampler again, in new accessors that follow glTF's rules.
fn restore_keys(draft: &Draft, numbers: &mut Replacements, holder: String, sampler: &Value) {
    let read = |key: &str| Accessor::read(draft.source, json::index(&sampler[key])?).ok();
    // Keys that cannot be read stay as they are, and the next check says so again.
    let (Some(times), Some(values)) = (read("input"), read("output")) else {
        return;
    };
    numbers.add(
        draft,
        holder.clone(),
        "input",
        Numbers::times(&times.floats()),
        true,
    );
    let is_switch = values.component == Component::U8 && !values.normalized && values.width == 1;
    let values = if is_switch {
        Numbers::switches(&values.floats())
    } else {
        Numbers::floats(&values.floats(), values.width)
    };
    numbers.add(draft, holder, "output", values, true);
}
