//! Writes changed, new and deleted clips. Channels that were not edited keep their entries, and
//! their keys their bytes.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::draft::Draft;
use super::numbers::{Numbers, Replacements};
use crate::formats::Reading;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::formats::gltf::{json, pointer};
use crate::model::{Channel, ChannelId, Clip, ClipId, Feature, OtherChannel, Property, Rig};

pub fn patch(
    draft: &mut Draft,
    numbers: &mut Replacements,
    stored: &Rig,
    changes: &RigChanges,
) -> Reading<()> {
    if changes.clips.is_empty() && changes.deleted_clips.is_empty() {
        return Ok(());
    }
    let declared = json::list(&draft.json["animations"]).to_vec();
    let before: FxHashMap<ClipId, &Clip> =
        stored.clips.iter().map(|clip| (clip.id, clip)).collect();
    let mut entries: Vec<(ClipId, Value)> =
        (0..).map(ClipId).zip(declared.iter().cloned()).collect();
    // Before anything is released, since a copy may be of a clip that is deleted.
    for clip in changes
        .clips
        .iter()
        .filter(|clip| !before.contains_key(&clip.id))
    {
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
        writer.write(draft, numbers)?;
    }
    Ok(())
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
    /// Those of a channel that we do not play: the same numbers, stored by the rules.
    Restored,
}

impl Keys<'_> {
    fn are_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Edited { after: own, .. }, Self::Edited { after: other, .. }) => {
                own.has_keys_of(other)
            }
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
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
    fn write(&self, draft: &mut Draft, numbers: &mut Replacements) -> Reading<()> {
        let mut declared = draft.json["animations"][self.at].take();
        json::set_name(&mut declared, &self.clip.name);
        let mut channels = self.channels(&mut draft.json, &declared);
        let samplers = self.samplers(draft, &declared, &mut channels);
        json::set_list(
            &mut declared,
            "channels",
            channels.into_iter().map(|(channel, _)| channel).collect(),
        );
        json::set_list(
            &mut declared,
            "samplers",
            samplers
                .iter()
                .map(|sampler| sampler.declared.clone())
                .collect(),
        );
        draft.json["animations"][self.at] = declared;
        for (at, sampler) in samplers.iter().enumerate() {
            let holder = format!("/animations/{}/samplers/{at}", self.at);
            match sampler.keys {
                Some(Keys::Edited { before, after }) => {
                    replace_keys(draft, numbers, holder, before, after)
                }
                Some(Keys::Restored) => restore_keys(draft, numbers, holder, &sampler.declared)?,
                Some(Keys::AsStored) | None => {}
            }
        }
        Ok(())
    }

    /// Those of the file that stay, in its order, and then the new ones.
    fn channels(&self, root: &mut Value, declared: &Value) -> Vec<(Value, Keys<'a>)> {
        let by_id = |clip: &'a Clip| -> FxHashMap<ChannelId, &'a Channel> {
            clip.channels
                .iter()
                .filter_map(|each| Some((each.id?, each)))
                .collect()
        };
        let others_by_id = |clip: &'a Clip| -> FxHashMap<ChannelId, &'a OtherChannel> {
            clip.other_channels
                .iter()
                .map(|each| (each.id, each))
                .collect()
        };
        let (played_before, played) = (by_id(self.before), by_id(self.clip));
        let (others_before, others) = (others_by_id(self.before), others_by_id(self.clip));
        let mut channels = Vec::new();
        for (id, entry) in (0..).map(ChannelId).zip(json::list(&declared["channels"])) {
            let mut entry = entry.clone();
            if let Some((&before, &after)) = played_before.get(&id).zip(played.get(&id)) {
                let keeps_form = before.by_pointer == after.by_pointer || self.unpacks_pointers;
                if (before.node, before.property) != (after.node, after.property) || !keeps_form {
                    entry["target"] = pointer::target(root, after);
                }
                let keys = if after.has_keys_of(before) {
                    Keys::AsStored
                } else {
                    Keys::Edited {
                        before: Some(before),
                        after,
                    }
                };
                channels.push((entry, keys));
            } else if let Some((before, after)) = others_before.get(&id).zip(others.get(&id)) {
                let keys = match (&before.keys, &after.keys) {
                    (Some(before), Some(after)) if !after.has_keys_of(before) => Keys::Edited {
                        before: None,
                        after,
                    },
                    _ if before.flaw == after.flaw => Keys::AsStored,
                    _ => Keys::Restored,
                };
                channels.push((entry, keys));
            }
        }
        for after in self
            .clip
            .channels
            .iter()
            .filter(|each| each.id.is_none_or(|id| !played_before.contains_key(&id)))
        {
            channels.push((
                json!({"target": pointer::target(root, after)}),
                Keys::Edited {
                    before: None,
                    after,
                },
            ));
        }
        channels
    }

    /// Gives each channel a sampler with its keys. One that channels share is split if only some of
    /// them change.
    fn samplers(
        &self,
        draft: &mut Draft,
        declared: &Value,
        channels: &mut [(Value, Keys<'a>)],
    ) -> Vec<Sampler<'a>> {
        let listed = json::list(&declared["samplers"]);
        let sampler_of =
            |channel: &Value| json::index(&channel["sampler"]).filter(|&at| at < listed.len());
        let mut samplers: Vec<Sampler> = listed
            .iter()
            .map(|each| Sampler {
                declared: each.clone(),
                keys: None,
            })
            .collect();
        for at in channels
            .iter()
            .filter(|(_, keys)| matches!(keys, Keys::AsStored))
            .filter_map(|(channel, _)| sampler_of(channel))
        {
            samplers[at].keys = Some(Keys::AsStored);
        }
        let mut places = Vec::new();
        for &(ref channel, keys) in channels.iter() {
            let own = sampler_of(channel);
            let place = match own
                .filter(|&at| samplers[at].keys.is_none_or(|taken| taken.are_same(keys)))
            {
                None if matches!(keys, Keys::AsStored) => None,
                None => {
                    let copy = own.map_or(json!({}), |at| listed[at].clone());
                    share_keys(draft, &copy);
                    samplers.push(Sampler {
                        declared: copy,
                        keys: None,
                    });
                    Some(samplers.len() - 1)
                }
                free => free,
            };
            if let Some(place) = place {
                samplers[place].take(keys);
            }
            places.push(place);
        }

        let were_used: FxHashSet<usize> = json::list(&declared["channels"])
            .iter()
            .filter_map(sampler_of)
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
        for ((channel, _), place) in channels.iter_mut().zip(places) {
            if let Some(place) = place
                .map(|place| new_places[place])
                .filter(|&place| json::index(&channel["sampler"]) != Some(place))
            {
                channel["sampler"] = place.into();
            }
        }
        kept
    }
}

impl<'a> Sampler<'a> {
    fn take(&mut self, keys: Keys<'a>) {
        self.keys = Some(keys);
        if let Keys::Edited { after, .. } = keys
            && self.declared["interpolation"].as_str().unwrap_or("LINEAR")
                != after.interpolation.name()
        {
            self.declared["interpolation"] = after.interpolation.name().into();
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
    // The file does not hold keys that were sorted as they are here.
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
        let values = match after.property {
            Property::Visibility => Numbers::switches(&after.values),
            Property::Other(element_width) => Numbers::floats(&after.values, element_width),
            Property::Rotation => Numbers::rotations(&after.values),
            property => Numbers::floats(
                &after.values,
                if property.is_transform() {
                    after.width
                } else {
                    1
                },
            ),
        };
        numbers.add(draft, holder, "output", values, must_move);
    }
}

fn restore_keys(
    draft: &Draft,
    numbers: &mut Replacements,
    holder: String,
    sampler: &Value,
) -> Reading<()> {
    let read = |key: &str| {
        Accessor::read(
            draft.source,
            json::index(&sampler[key]).ok_or("a sampler names no keys")?,
        )
    };
    // Keys that cannot be read stay as they are, and the next check says so again.
    let (Ok(times), Ok(values)) = (read("input"), read("output")) else {
        return Ok(());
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
    Ok(())
}
