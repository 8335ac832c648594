//! A document being patched. It hands out and takes back accessors and buffer views without
//! renumbering any, because unknown extensions may refer to them by index.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::aliasing::Footprints;
use super::buffers;
use super::buffers::{DraftBuffer, Occupancy};
use super::error::{WriteError, WriteResult};
use super::pool::{Pool, VACANT, is_vacant};
use crate::formats::ReadResult;
use crate::formats::gltf::accessor::{Component, Layout, Place};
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
    accessors: Pool,
    views: Pool,
    /// Compressed views with edits stay unpacked here until [`Self::finish`].
    unpacked: BTreeMap<usize, Vec<u8>>,
    /// The ranges that [`Self::finish`] cuts out of the buffers.
    freed: Vec<BufferRange>,
    /// The views that lost a user and still have others.
    pub thinned_views: BTreeSet<usize>,
    /// These are found when they are first needed.
    footprints: Option<Footprints>,
}

/// The indices of the stubs that nothing refers to, in order.
pub struct Vacancies {
    pub accessors: Vec<usize>,
    pub views: Vec<usize>,
}

/// A compressed view whose new bytes do not fit where the old ones were.
struct OutgrownView {
    view: usize,
    extension: &'static str,
    old_range: BufferRange,
    packed: Vec<u8>,
}

impl<'s> Draft<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self::with_contents(source, source.json.clone(), DraftBuffer::all(source))
    }

    fn with_contents(source: &'s Source, mut root: Value, buffers: Vec<DraftBuffer>) -> Self {
        Self {
            source,
            buffers,
            notes: Vec::new(),
            accessors: Pool::of_accessors(&root),
            views: Pool::of_views(&mut root),
            json: root,
            unpacked: BTreeMap::new(),
            freed: Vec::new(),
            thinned_views: BTreeSet::new(),
            footprints: None,
        }
    }

    /// Makes a further change to a finished draft. The change reads the draft as its source.
    pub fn then(mut self, change: impl FnOnce(&mut Draft) -> WriteResult<()>) -> WriteResult<Self> {
        let buffers = self.buffers.iter_mut().map(DraftBuffer::snapshot).collect();
        let staged = self.source.with_contents(self.json, buffers);
        let mut next = Draft::new(&staged);
        change(&mut next)?;
        next.finish()?;
        for buffer in &mut next.buffers {
            buffer.mark_edited();
        }
        let mut result = Self::with_contents(self.source, next.json, next.buffers);
        // A vacant view may back the stub accessors, so none is handed out again.
        result.views.vacant.clear();
        result.thinned_views = &self.thinned_views | &next.thinned_views;
        result.notes = [self.notes, next.notes].concat();
        Ok(result)
    }

    /// Whether `users` references are all that an accessor has, and no other accessor reads its
    /// bytes.
    pub fn is_private(&mut self, accessor: usize, layout: &Layout, users: usize) -> bool {
        let source = self.source;
        let footprints = self
            .footprints
            .get_or_insert_with(|| Footprints::of(source));
        self.accessors.users(accessor) == Some(users)
            && !footprints.is_aliased(source, accessor, layout)
    }

    /// Whether the place is plain, or can be compressed again without loss.
    pub fn is_writable(&self, place: &Place) -> bool {
        meshopt::extension(&self.source.json["bufferViews"][place.view])
            .is_none_or(|(_, packed)| meshopt::is_repackable(packed))
    }

    /// Replaces elements of a place, given by their index and bytes.
    pub fn write(&mut self, place: &Place, elements: &[(usize, &[u8])]) -> WriteResult<()> {
        let view = &self.source.json["bufferViews"][place.view];
        let range = view
            .as_object()
            .and_then(BufferRange::of)
            .ok_or(WriteError::ViewWithoutBuffer)?;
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

    /// Counts one more reference to an accessor.
    pub fn share_accessor(&mut self, at: usize) {
        self.accessors.share(at, 1);
    }

    pub fn share_view(&mut self, at: usize, more_users: usize) {
        self.views.share(at, more_users);
    }

    pub fn release_accessor(&mut self, at: usize, users: usize) {
        let stub = json!({"name": VACANT});
        if let Some(released) = self.accessors.release(&mut self.json, at, users, stub) {
            self.release_views_of(released);
            if let Some(footprints) = &mut self.footprints {
                footprints.forget(at);
            }
        }
    }

    pub fn release_view(&mut self, at: usize, users: usize) {
        let stub = self.stub_view();
        if let Some(mut released) = self.views.release(&mut self.json, at, users, stub) {
            buffers::for_each_range(&mut released, |_, range| self.freed.push(range));
            self.unpacked.remove(&at);
            self.thinned_views.remove(&at);
        } else {
            self.thinned_views.insert(at);
        }
    }

    pub fn view_users(&self, at: usize) -> usize {
        self.views.users(at).unwrap_or(0)
    }

    pub fn has_vacancies(&self) -> bool {
        ["accessors", "bufferViews"]
            .into_iter()
            .flat_map(|key| json::list(&self.json[key]))
            .any(is_vacant)
    }

    /// Hands the stubs to a caller that removes them. Nothing can be added after this.
    pub fn take_vacancies(&mut self) -> Vacancies {
        Vacancies {
            accessors: Vec::from_iter(std::mem::take(&mut self.accessors.vacant)),
            views: Vec::from_iter(std::mem::take(&mut self.views.vacant)),
        }
    }

    fn stub_view(&mut self) -> Value {
        json!({"name": VACANT, "buffer": self.data_buffer(), "byteLength": 1})
    }

    /// The buffer that takes new data. One is added if the file has none.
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
    ) -> ReadResult<usize> {
        let like = like.map_or(&Value::Null, |at| &self.source.json["bufferViews"][at]);
        let data_buffer = self.data_buffer();
        let fallback_buffer = json::index(&like["buffer"]).filter(|&at| at < self.buffers.len());
        let (buffer, compression) = match (meshopt::extension(like), fallback_buffer, stride) {
            (Some((extension, _)), Some(fallback), Some(stride)) => {
                (fallback, Some((extension, stride)))
            }
            _ => (data_buffer, None),
        };
        let offset = self.buffers[buffer].append(bytes);
        let mut view = json!({"buffer": buffer, "byteOffset": offset, "byteLength": bytes.len()});
        if let Some(stride) = stride {
            view["byteStride"] = stride.into();
        }
        if let Some(target) = target {
            view["target"] = target.into();
        }
        if let Some((extension, stride)) = compression {
            let packed = meshopt::pack(extension, bytes, stride)?;
            let packed_offset = self.buffers[data_buffer].append(&packed);
            view["extensions"][extension] = json!({
                "buffer": data_buffer,
                "byteOffset": packed_offset,
                "byteLength": packed.len(),
                "byteStride": stride,
                "mode": "ATTRIBUTES",
                "count": bytes.len() / stride,
            });
        }
        Ok(self.views.add(&mut self.json, view, 1))
    }

    /// Compresses the edited views again and gives back the room of what was freed.
    pub fn finish(&mut self) -> WriteResult<()> {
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
        let kept = named.filter(|&view| is_vacant(&self.json["bufferViews"][view]));
        let view = kept.unwrap_or_else(|| {
            let stub = self.stub_view();
            self.views.add(&mut self.json, stub, 1)
        });
        self.views.vacant.remove(&view);
        let stub = json!({
            "name": VACANT,
            "bufferView": view,
            "componentType": Component::U8 as u32,
            "count": 1,
            "type": "SCALAR",
        });
        let mut mended = 0;
        for &at in &self.accessors.vacant {
            let before = &self.source.json["accessors"][at];
            if is_vacant(before) && before["bufferView"].is_null() {
                mended += 1;
            }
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
    pub fn replace_packed_data(
        &mut self,
        at: usize,
        bytes: &[u8],
        stride: usize,
    ) -> WriteResult<()> {
        let Some((name, old)) = meshopt::extension(&self.source.json["bufferViews"][at]) else {
            return Ok(());
        };
        let range = old
            .as_object()
            .and_then(BufferRange::of)
            .ok_or(WriteError::CompressedViewWithoutBuffer)?;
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

    /// Makes the `byteLength` of every buffer true.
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

    /// Compresses each edited view again, into its old room where it fits.
    fn repack(&mut self) -> WriteResult<()> {
        if self.unpacked.is_empty() {
            return Ok(());
        }
        let count = self.unpacked.len();
        self.notes.push(format!(
            "{count} meshopt buffer view{} compressed again, without loss",
            if count == 1 { " was" } else { "s were" }
        ));
        let occupancy = Occupancy::of(&mut self.json);
        let mut outgrown = Vec::new();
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
                outgrown.push(OutgrownView {
                    view: at,
                    extension: name,
                    old_range: range,
                    packed,
                });
            }
        }
        // These are appended last, or the room of a buffer's last view would seem to reach over
        // them.
        for moved in outgrown {
            let offset = self.buffers[moved.old_range.buffer].append(&moved.packed);
            let view = &mut self.json["bufferViews"][moved.view];
            view["extensions"][moved.extension]["byteOffset"] = offset.into();
            self.freed.push(moved.old_range);
        }
        Ok(())
    }
}
