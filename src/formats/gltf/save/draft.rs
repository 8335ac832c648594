//! A document being patched. It hands out and takes back accessors and buffer views without
//! renumbering any, because unknown extensions may refer to them by index.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::buffers;
use super::buffers::{DraftBuffer, Occupancy, VACANT, is_vacant};
use crate::formats::Reading;
use crate::formats::gltf::accessor::{Layout, Place};
use crate::formats::gltf::source::{BufferRange, Origin, Source};
use crate::formats::gltf::{json, meshopt};
use crate::text::counted;

pub const VERTEX_DATA: u32 = gltf::json::buffer::ARRAY_BUFFER;
pub const INDEX_DATA: u32 = gltf::json::buffer::ELEMENT_ARRAY_BUFFER;

pub struct Draft<'s> {
    pub source: &'s Source,
    pub json: Value,
    pub buffers: Vec<DraftBuffer>,
    pub notes: Vec<String>,
    accessors: Slots,
    views: Slots,
    /// Compressed views with edits, unpacked until the end.
    unpacked: BTreeMap<usize, Vec<u8>>,
    freed: Vec<BufferRange>,
    /// The views that lost a user and still have others.
    pub thinned_views: BTreeSet<usize>,
    /// The bytes that each accessor reads, found when first needed.
    claims: Option<Vec<(usize, Claim)>>,
}

/// Who uses the entries of one top-level array.
struct Slots {
    key: &'static str,
    users: BTreeMap<usize, usize>,
    vacant: BTreeSet<usize>,
}

impl Slots {
    fn new(root: &Value, key: &'static str, references: impl IntoIterator<Item = usize>) -> Self {
        let mut users = BTreeMap::new();
        references
            .into_iter()
            .for_each(|at| *users.entry(at).or_default() += 1);
        let entries = json::list(&root[key]).iter().enumerate();
        let vacant = entries.filter(|(at, entry)| {
            entry.as_object().is_some_and(is_vacant) && !users.contains_key(at)
        });
        Self {
            key,
            vacant: vacant.map(|(at, _)| at).collect(),
            users,
        }
    }

    fn add(&mut self, root: &mut Value, entry: Value, users: usize) -> usize {
        let at = match self.vacant.pop_first() {
            Some(at) => {
                root[self.key][at] = entry;
                at
            }
            None => {
                // A broken reference just past the end must not come to mean the new entry.
                while self.users.contains_key(&json::list(&root[self.key]).len()) {
                    json::push(root, self.key, json!({}));
                }
                json::push(root, self.key, entry)
            }
        };
        self.users.insert(at, users);
        at
    }

    /// Returns the entry if those were its last users.
    fn release(
        &mut self,
        root: &mut Value,
        at: usize,
        users: usize,
        stub: impl FnOnce(&Value) -> Value,
    ) -> Option<Value> {
        let remaining = self.users.get_mut(&at)?;
        *remaining = remaining.saturating_sub(users);
        let entry = root
            .get_mut(self.key)?
            .get_mut(at)
            .filter(|_| *remaining == 0)?;
        self.users.remove(&at);
        self.vacant.insert(at);
        let stub = stub(entry);
        Some(std::mem::replace(entry, stub))
    }

    fn drop_vacant_tail(&mut self, root: &mut Value) {
        if let Some(Value::Array(entries)) = root.get_mut(self.key) {
            while !entries.is_empty() && self.vacant.remove(&(entries.len() - 1)) {
                entries.pop();
            }
        }
    }
}

/// A place as bytes of a buffer.
#[derive(Clone, Copy)]
struct Claim {
    range: BufferRange,
    place: Place,
}

impl Claim {
    fn new(source: &Source, place: Place) -> Option<Self> {
        let view = BufferRange::of(source.json["bufferViews"][place.view].as_object()?)?;
        Some(Self {
            range: BufferRange {
                offset: view.offset.saturating_add(place.offset),
                length: place.length(),
                ..view
            },
            place,
        })
    }

    fn shares_bytes_with(&self, other: &Self) -> bool {
        let (mine, theirs, stride) = (self.range, other.range, self.place.stride);
        if mine.buffer != theirs.buffer
            || mine.end() <= theirs.offset
            || theirs.end() <= mine.offset
        {
            return false;
        }
        // Interleaved attributes span the same bytes and still take turns within them.
        let lead = (theirs.offset % stride).wrapping_add(stride - mine.offset % stride) % stride;
        stride != other.place.stride
            || lead < self.place.element_size
            || other.place.element_size > stride - lead
    }
}

impl<'s> Draft<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self::over(source, source.json.clone(), DraftBuffer::all(source))
    }

    fn over(source: &'s Source, mut root: Value, buffers: Vec<DraftBuffer>) -> Self {
        let mut view_users = Vec::new();
        json::for_each_object(&mut root, &mut |object| {
            view_users.extend(
                object
                    .get("bufferView")
                    .and_then(json::index)
                    .filter(|_| !is_vacant(object)),
            )
        });
        Self {
            source,
            buffers,
            notes: Vec::new(),
            accessors: Slots::new(
                &root,
                "accessors",
                accessor_references(&root).filter_map(json::index),
            ),
            views: Slots::new(&root, "bufferViews", view_users),
            json: root,
            unpacked: BTreeMap::new(),
            freed: Vec::new(),
            thinned_views: BTreeSet::new(),
            claims: None,
        }
    }

    /// Makes a further change to a finished draft. The change reads the draft as its source.
    pub fn then(mut self, change: impl FnOnce(&mut Draft) -> Reading<()>) -> Reading<Self> {
        let buffers = self.buffers.iter_mut().map(DraftBuffer::snapshot).collect();
        let staged = self.source.with_contents(self.json, buffers);
        let mut next = Draft::new(&staged);
        change(&mut next)?;
        next.finish()?;
        next.buffers.iter_mut().for_each(DraftBuffer::mark_edited);
        let mut result = Self::over(self.source, next.json, next.buffers);
        // One of them may back the stub accessors.
        result.views.vacant.clear();
        result.thinned_views = &self.thinned_views | &next.thinned_views;
        result.notes = [self.notes, next.notes].concat();
        Ok(result)
    }

    /// Whether `users` references are all that an accessor has, and no other accessor reads its
    /// bytes.
    pub fn is_private(&mut self, accessor: usize, layout: &Layout, users: usize) -> bool {
        let source = self.source;
        let claims = self.claims.get_or_insert_with(|| {
            let in_use = source
                .list("accessors")
                .iter()
                .enumerate()
                .filter(|(_, each)| !each.as_object().is_some_and(is_vacant));
            let layouts = in_use.filter_map(|(at, _)| Some((at, Layout::of(source, at).ok()?)));
            layouts
                .flat_map(|(at, layout)| {
                    layout
                        .places()
                        .filter_map(move |place| Some((at, Claim::new(source, place)?)))
                })
                .collect()
        });
        let values = layout
            .dense
            .into_iter()
            .chain(layout.sparse.map(|(_, _, values)| values));
        let mut own = values.filter_map(|place| Claim::new(source, place));
        self.accessors.users.get(&accessor) == Some(&users)
            && !own.any(|own| {
                claims
                    .iter()
                    .any(|(at, other)| *at != accessor && own.shares_bytes_with(other))
            })
    }

    pub fn is_writable(&self, place: &Place) -> bool {
        meshopt::extension(&self.source.json["bufferViews"][place.view])
            .is_none_or(|(_, packed)| meshopt::is_repackable(packed))
    }

    /// Replaces elements of a place, given by their index and bytes.
    pub fn write(&mut self, place: &Place, elements: &[(usize, &[u8])]) -> Reading<()> {
        let view = &self.source.json["bufferViews"][place.view];
        let range = view
            .as_object()
            .and_then(BufferRange::of)
            .ok_or("a buffer view names no buffer")?;
        if meshopt::extension(view).is_some()
            && !elements.is_empty()
            && !self.unpacked.contains_key(&place.view)
        {
            self.unpacked
                .insert(place.view, self.source.view(place.view)?.to_vec());
        }
        for &(element, bytes) in elements {
            let offset = place.offset + element * place.stride;
            if let Some(unpacked) = self.unpacked.get_mut(&place.view) {
                unpacked[offset..][..bytes.len()].copy_from_slice(bytes);
            }
            // For a compressed view this is its uncompressed fallback, if the file carries one.
            if let Some(buffer) = self.buffers.get_mut(range.buffer) {
                buffer.write(range.offset.saturating_add(offset), bytes);
            }
        }
        Ok(())
    }

    pub fn add_accessor(&mut self, accessor: Value, users: usize) -> usize {
        self.accessors.add(&mut self.json, accessor, users)
    }

    /// Counts one more reference to it.
    pub fn share_accessor(&mut self, at: usize) {
        *self.accessors.users.entry(at).or_default() += 1;
    }

    pub fn share_view(&mut self, at: usize, more_users: usize) {
        *self.views.users.entry(at).or_default() += more_users;
    }

    pub fn release_accessor(&mut self, at: usize, users: usize) {
        let stub = |_: &Value| json!({"name": VACANT});
        if let Some(released) = self.accessors.release(&mut self.json, at, users, stub) {
            self.release_views_of(released);
            self.claims
                .iter_mut()
                .for_each(|claims| claims.retain(|&(owner, _)| owner != at));
        }
    }

    pub fn release_view(&mut self, at: usize, users: usize) {
        let data_buffer = self.data_buffer();
        let stub = |_: &Value| json!({"name": VACANT, "buffer": data_buffer, "byteLength": 1});
        if let Some(mut released) = self.views.release(&mut self.json, at, users, stub) {
            buffers::for_each_range(&mut released, |_, range| self.freed.push(range));
            self.unpacked.remove(&at);
            self.thinned_views.remove(&at);
        } else {
            self.thinned_views.insert(at);
        }
    }

    pub fn view_users(&self, at: usize) -> usize {
        self.views.users.get(&at).copied().unwrap_or(0)
    }

    pub fn has_vacancies(&self) -> bool {
        let is_stub = |entry: &Value| entry.as_object().is_some_and(is_vacant);
        ["accessors", "bufferViews"]
            .into_iter()
            .flat_map(|key| json::list(&self.json[key]))
            .any(is_stub)
    }

    /// The vacant accessors and views, in order, for a caller that removes them. Nothing can be
    /// added after this.
    pub fn take_vacancies(&mut self) -> (Vec<usize>, Vec<usize>) {
        let taken = |slots: &mut Slots| Vec::from_iter(std::mem::take(&mut slots.vacant));
        (taken(&mut self.accessors), taken(&mut self.views))
    }

    /// The buffer that takes new data.
    fn data_buffer(&mut self) -> usize {
        let holds_data = |&at: &usize| {
            self.buffers[at].has_data() && !meshopt::is_fallback(&self.json["buffers"][at])
        };
        (0..self.buffers.len()).find(holds_data).unwrap_or_else(|| {
            self.buffers.push(DraftBuffer::empty(Origin::DataUri));
            json::push(
                &mut self.json,
                "buffers",
                json!({"uri": "data:application/octet-stream;base64,"}),
            )
        })
    }

    /// Adds a view with one user. It is compressed if the source's view `like` is.
    pub fn add_view(
        &mut self,
        bytes: &[u8],
        stride: Option<usize>,
        target: Option<u32>,
        like: Option<usize>,
    ) -> Reading<usize> {
        let like = like.map_or(&Value::Null, |at| &self.source.json["bufferViews"][at]);
        let data_buffer = self.data_buffer();
        let fallback = json::index(&like["buffer"]).filter(|&at| at < self.buffers.len());
        let compression = meshopt::extension(like).zip(fallback).zip(stride);
        let buffer = compression.map_or(data_buffer, |((_, fallback), _)| fallback);
        let mut view = json!({"buffer": buffer, "byteOffset": self.buffers[buffer].append(bytes), "byteLength": bytes.len()});
        stride
            .into_iter()
            .for_each(|stride| view["byteStride"] = stride.into());
        target
            .into_iter()
            .for_each(|target| view["target"] = target.into());
        if let Some((((name, _), _), stride)) = compression {
            let packed = meshopt::pack(name, bytes, stride)?;
            view["extensions"][name] = json!({
                "buffer": data_buffer, "byteOffset": self.buffers[data_buffer].append(&packed), "byteLength": packed.len(),
                "byteStride": stride, "mode": "ATTRIBUTES", "count": bytes.len() / stride,
            });
        }
        Ok(self.views.add(&mut self.json, view, 1))
    }

    /// Compresses the edited views again and gives back the room of what was freed.
    pub fn finish(&mut self) -> Reading<()> {
        self.repack()?;
        self.accessors.drop_vacant_tail(&mut self.json);
        self.back_vacant_accessors();
        self.views.drop_vacant_tail(&mut self.json);
        buffers::close_up(
            &mut self.json,
            &mut self.buffers,
            std::mem::take(&mut self.freed),
        );
        self.state_lengths();
        Ok(())
    }

    /// glTF allows an accessor without data, but Bevy's loader does not. So each stub reads one
    /// byte of a stub view.
    fn back_vacant_accessors(&mut self) {
        let Some(&first) = self.accessors.vacant.first() else {
            return;
        };
        let named = json::index(&self.json["accessors"][first]["bufferView"]);
        let kept = named.filter(|&view| {
            self.json["bufferViews"][view]
                .as_object()
                .is_some_and(is_vacant)
        });
        let view = kept.unwrap_or_else(|| {
            let stub = json!({"name": VACANT, "buffer": self.data_buffer(), "byteLength": 1});
            self.views.add(&mut self.json, stub, 1)
        });
        self.views.vacant.remove(&view);
        let stub = json!({"name": VACANT, "bufferView": view, "componentType": 5121, "count": 1, "type": "SCALAR"});
        let mut mended = 0;
        for &at in &self.accessors.vacant {
            let before = &self.source.json["accessors"][at];
            mended += usize::from(
                before.as_object().is_some_and(is_vacant) && before["bufferView"].is_null(),
            );
            self.json["accessors"][at] = stub.clone();
        }
        if mended > 0 {
            self.notes.push(format!(
                "mended {} that an earlier Rigscope left without data, which Bevy refuses",
                counted(mended, "unused accessor", "unused accessors")
            ));
        }
    }

    /// Gives a view other bytes, stored plainly.
    pub fn replace_view_data(&mut self, at: usize, bytes: &[u8]) {
        let buffer = self.data_buffer();
        let offset = self.buffers[buffer].append(bytes);
        let view = &mut self.json["bufferViews"][at];
        buffers::for_each_range(view, |_, range| self.freed.push(range));
        if let Some((name, _)) = meshopt::extension(view) {
            json::remove_extension(view, name);
        }
        view["buffer"] = buffer.into();
        view["byteOffset"] = offset.into();
        view["byteLength"] = bytes.len().into();
    }

    /// Gives a compressed view fewer elements, whose bytes are still to be filtered.
    pub fn replace_packed_data(&mut self, at: usize, bytes: &[u8], stride: usize) -> Reading<()> {
        let Some((name, old)) = meshopt::extension(&self.source.json["bufferViews"][at]) else {
            return Ok(());
        };
        let range = old
            .as_object()
            .and_then(BufferRange::of)
            .ok_or("a compressed view names no buffer")?;
        let packed = meshopt::pack(name, bytes, stride)?;
        let view = &mut self.json["bufferViews"][at];
        view["byteLength"] = bytes.len().into();
        let declared = &mut view["extensions"][name];
        declared["byteOffset"] = self.buffers[range.buffer].append(&packed).into();
        declared["byteLength"] = packed.len().into();
        declared["count"] = (bytes.len() / stride).into();
        self.freed.push(range);
        Ok(())
    }

    /// Gives an accessor other numbers, for all its users. Its old views are released.
    pub fn replace_accessor(&mut self, at: usize, accessor: Value) {
        let old = std::mem::replace(&mut self.json["accessors"][at], accessor);
        self.release_views_of(old);
    }

    fn release_views_of(&mut self, mut accessor: Value) {
        let mut views = Vec::new();
        json::for_each_object(&mut accessor, &mut |object| {
            views.extend(object.get("bufferView").and_then(json::index))
        });
        for view in views {
            self.release_view(view, 1);
        }
    }

    pub fn state_lengths(&mut self) {
        for (at, buffer) in self.buffers.iter().enumerate() {
            let declared = &mut self.json["buffers"][at];
            if declared.is_object()
                && json::index(&declared["byteLength"])
                    .map_or(buffer.is_edited(), |length| length != buffer.length)
            {
                declared["byteLength"] = buffer.length.into();
            }
        }
    }

    fn repack(&mut self) -> Reading<()> {
        if self.unpacked.is_empty() {
            return Ok(());
        }
        let count = self.unpacked.len();
        self.notes.push(format!(
            "{count} meshopt buffer view{} compressed again, without loss",
            if count == 1 { " was" } else { "s were" }
        ));
        let occupancy = Occupancy::of(&mut self.json);
        let mut moved = Vec::new();
        for (at, bytes) in std::mem::take(&mut self.unpacked) {
            let Some((name, declared)) = meshopt::extension(&self.source.json["bufferViews"][at])
            else {
                continue;
            };
            let Some(range) = declared.as_object().and_then(BufferRange::of) else {
                continue;
            };
            let mut packed = meshopt::pack(
                name,
                &bytes,
                json::index(&declared["byteStride"]).unwrap_or(0),
            )?;
            self.json["bufferViews"][at]["extensions"][name]["byteLength"] = packed.len().into();
            let buffer = &mut self.buffers[range.buffer];
            if occupancy
                .room_end(range, true, buffer)
                .is_some_and(|end| range.offset + packed.len() <= end)
            {
                packed.resize(packed.len().max(range.length), 0);
                buffer.write(range.offset, &packed);
            } else {
                moved.push((at, name, range, packed));
            }
        }
        // Only now, or the room of a buffer's last view would seem to reach over what was appended.
        for (at, name, range, packed) in moved {
            self.json["bufferViews"][at]["extensions"][name]["byteOffset"] =
                self.buffers[range.buffer].append(&packed).into();
            self.freed.push(range);
        }
        Ok(())
    }
}

fn accessor_references(root: &Value) -> impl Iterator<Item = &Value> {
    let entries = |key: &str| json::list(&root[key]).iter();
    let values = |object| json::members(object).map(|(_, value)| value);
    let primitives = entries("meshes").flat_map(|mesh| json::list(&mesh["primitives"]));
    let in_meshes = primitives.flat_map(move |primitive| {
        let targets = json::list(&primitive["targets"]).iter().flat_map(values);
        values(&primitive["attributes"])
            .chain(targets)
            .chain([&primitive["indices"]])
    });
    let samplers = entries("animations").flat_map(|clip| json::list(&clip["samplers"]));
    let instancing =
        entries("nodes").map(|node| &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]);
    in_meshes
        .chain(samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]))
        .chain(entries("skins").map(|skin| &skin["inverseBindMatrices"]))
        .chain(instancing.flat_map(values))
}
