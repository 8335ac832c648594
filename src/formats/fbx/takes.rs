//! Writes each take as a clip that starts at zero. Curves are baked to linear keys at the file's
//! frame rate.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::meshes::Holder;
use super::nodes::NodeIndices;
use super::{load, morphs, rotation, vector};
use crate::formats::ReadResult;
use crate::formats::error::FbxError;
use crate::formats::gltf::builder::{FLOAT, Glb, Usage};

/// Rates are in frames a second. A slower file is baked at a multiple of its rate, so that each of
/// its frames has a key.
const MIN_RATE: f64 = 20.0;
const MAX_RATE: f64 = 240.0;
/// The most baked steps between two keys of a curve, which is nine minutes at 30 frames a second. A
/// longer stretch is baked more coarsely.
const MAX_SEGMENTS: usize = 1 << 14;
/// Only keys that are a frame apart need none between them. The half frame allows for rounding.
const MAX_UNBAKED_GAP_FRAMES: f64 = 1.5;
/// FBX keys the weight of a blend shape in percent.
const FULL_WEIGHT: f64 = 100.0;

fn bake_options(scene: &ufbx::Scene) -> ufbx::BakeOpts {
    let own_rate = scene.settings.frames_per_second.max(1.0);
    let rate = (own_rate * (MIN_RATE / own_rate).ceil()).min(MAX_RATE);
    ufbx::BakeOpts {
        temp_allocator: load::allocator(),
        result_allocator: load::allocator(),
        // With this on, ufbx reads the scale that a bone compensates for at the wrong time.
        trim_start_time: false,
        resample_rate: rate,
        minimum_sample_rate: rate / MAX_UNBAKED_GAP_FRAMES,
        max_keyframe_segments: MAX_SEGMENTS,
        ..Default::default()
    }
}

pub fn add(
    glb: &mut Glb,
    scene: &ufbx::Scene,
    indices: &NodeIndices,
    holders: &[Holder],
    warnings: &mut Vec<String>,
) -> ReadResult<()> {
    for take in &scene.anim_stacks {
        let name = &take.element.name;
        let baked = ufbx::bake_anim(scene, &take.anim, bake_options(scene)).map_err(|error| {
            FbxError::InTake {
                name: name.to_string(),
                cause: Box::new(load::explain(&error)),
            }
        })?;
        let mut clip = ClipWriter::new(glb, &baked);
        for keys in &baked.nodes {
            if let Some(node) = indices.of(&scene.nodes[keys.typed_id as usize]) {
                clip.add_transform(node, keys)?;
            }
        }
        for holder in holders {
            clip.add_morph_weights(holder, &baked)?;
        }
        let ClipWriter {
            channels, samplers, ..
        } = clip;
        if !channels.is_empty() {
            glb.push(
                "animations",
                json!({ "name": name.to_string(), "channels": channels, "samplers": samplers }),
            );
        }
        let mut properties = baked.elements.iter().flat_map(|element| &element.props);
        if properties.any(|property| property.name == "Visibility" && !property.constant_value) {
            warnings.push(format!(
                "take \"{name}\" shows and hides objects, which is left out"
            ));
        }
    }
    Ok(())
}

/// Collects the channels of one take.
struct ClipWriter<'a> {
    glb: &'a mut Glb,
    /// The take's range, on the file's axis. The baked keys may reach beyond it.
    start: f64,
    end: f64,
    /// The accessors of key times written so far, by the bits of those times.
    time_accessors: BTreeMap<Vec<u32>, usize>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl<'a> ClipWriter<'a> {
    fn new(glb: &'a mut Glb, baked: &ufbx::BakedAnim) -> Self {
        let has_range = baked.playback_duration > 0.0;
        let (start, end) = if has_range {
            (baked.playback_time_begin, baked.playback_time_end)
        } else {
            (baked.key_time_min, baked.key_time_max)
        };
        Self {
            glb,
            start,
            end,
            time_accessors: BTreeMap::new(),
            channels: Vec::new(),
            samplers: Vec::new(),
        }
    }

    /// The key times within the take and both its ends, in order. No two are alike as 32-bit
    /// numbers.
    fn times(&self, keys: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut times: Vec<f64> = keys
            .filter(|&time| self.start < time && time < self.end)
            .chain([self.start, self.end])
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by_key(|time| (*time - self.start) as f32);
        times
    }

    fn add_transform(&mut self, node: usize, keys: &ufbx::BakedNode) -> ReadResult<()> {
        self.add_vectors(
            node,
            "translation",
            &keys.translation_keys,
            keys.constant_translation,
        )?;
        self.add_vectors(node, "scale", &keys.scale_keys, keys.constant_scale)?;
        self.add_rotations(node, &keys.rotation_keys, keys.constant_rotation)
    }

    /// A constant value gets keys only at the ends, and none if the node has it at rest.
    fn add_vectors(
        &mut self,
        node: usize,
        path: &str,
        keys: &[ufbx::BakedVec3],
        is_constant: bool,
    ) -> ReadResult<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let value = |time: f64| vector(ufbx::evaluate_baked_vec3(keys, time)).as_vec3();
        if is_constant && self.glb.json["nodes"][node][path] == json!(value(self.start)) {
            return Ok(());
        }
        let changing = if is_constant { &[] } else { keys };
        let times = self.times(changing.iter().map(|key| key.time));
        let values = times.iter().flat_map(|&time| value(time).to_array());
        self.add_channel(node, path, &times, 3, &Vec::from_iter(values))
    }

    /// A constant rotation gets keys only at the ends.
    fn add_rotations(
        &mut self,
        node: usize,
        keys: &[ufbx::BakedQuat],
        is_constant: bool,
    ) -> ReadResult<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let value = |time: f64| rotation(ufbx::evaluate_baked_quat(keys, time));
        let changing = if is_constant { &[] } else { keys };
        let times = self.times(changing.iter().map(|key| key.time));
        let values = times.iter().flat_map(|&time| value(time).to_array());
        self.add_channel(node, "rotation", &times, 4, &Vec::from_iter(values))
    }

    fn add_morph_weights(&mut self, holder: &Holder, baked: &ufbx::BakedAnim) -> ReadResult<()> {
        let channels: Vec<_> = morphs::channels(holder.mesh)
            .map(|channel| (channel, percent_keys(baked, channel)))
            .collect();
        let target_count: usize = channels
            .iter()
            .map(|(channel, _)| channel.keyframes.len())
            .sum();
        if target_count == 0 || channels.iter().all(|(_, keys)| keys.is_empty()) {
            return Ok(());
        }
        let times = self.times(
            channels
                .iter()
                .flat_map(|&(channel, keys)| corner_times(channel, keys)),
        );
        self.glb
            .check_room(times.len().saturating_mul(target_count * size_of::<f32>()))?;
        let mut values = Vec::new();
        for &time in &times {
            for &(channel, keys) in &channels {
                let weight = if keys.is_empty() {
                    channel.weight
                } else {
                    ufbx::evaluate_baked_vec3(keys, time).x / FULL_WEIGHT
                };
                values.extend(morphs::target_weights(channel, weight));
            }
        }
        self.add_channel(holder.node, "weights", &times, 1, &values)
    }

    fn add_channel(
        &mut self,
        node: usize,
        path: &str,
        times: &[f64],
        width: usize,
        values: &[f32],
    ) -> ReadResult<()> {
        let seconds: Vec<f32> = times
            .iter()
            .map(|time| (time - self.start) as f32)
            .collect();
        let bits: Vec<u32> = bytemuck::cast_slice(&seconds).to_vec();
        let input = match self.time_accessors.get(&bits) {
            Some(&known) => known,
            None => self.glb.accessor(&seconds, FLOAT, 1, Usage::Other)?,
        };
        self.time_accessors.insert(bits, input);
        self.glb
            .set_bounds(input, &seconds[..1], &seconds[seconds.len() - 1..]);
        let output = self.glb.accessor(values, FLOAT, width, Usage::Other)?;
        self.channels.push(
            json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }),
        );
        self.samplers
            .push(json!({ "input": input, "output": output }));
        Ok(())
    }
}

/// The keys of a channel's weight. There are none if the take does not animate it.
fn percent_keys<'a>(
    baked: &'a ufbx::BakedAnim,
    channel: &ufbx::BlendChannel,
) -> &'a [ufbx::BakedVec3] {
    let own = baked
        .elements
        .binary_search_by_key(&channel.element.element_id, |element| element.element_id);
    let percent = own.ok().and_then(|at| {
        baked.elements[at]
            .props
            .iter()
            .find(|property| property.name == "DeformPercent")
    });
    percent.map_or(&[], |property| &property.keys)
}

/// The times of the keys, and those at which the weight passes from one in-between shape to the
/// next.
fn corner_times(channel: &ufbx::BlendChannel, keys: &[ufbx::BakedVec3]) -> Vec<f64> {
    let stops = morphs::stops(channel);
    let mut times: Vec<f64> = keys.iter().map(|key| key.time).collect();
    for stop in stops.iter().take(stops.len() - 1).skip(1) {
        for (from, to) in keys.iter().zip(keys.iter().skip(1)) {
            let share = (FULL_WEIGHT * stop - from.value.x) / (to.value.x - from.value.x);
            if 0.0 < share && share < 1.0 {
                times.push(from.time + share * (to.time - from.time));
            }
        }
    }
    times
}
