//! The bytes of a draft: copied on the first write, appended to, and closed up where data was
//! freed.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::pool::is_vacant_object;
use crate::formats::gltf::json;
use crate::formats::gltf::source::{Buffer, BufferRange, Origin, Source};
use crate::model::Bytes;

/// A write copies only the pages of this size that it touches.
const PAGE_BYTES: usize = 1 << 16;
/// glTF starts buffer views and vertex attributes at a multiple of this many bytes.
pub const ALIGNMENT: usize = 4;
/// A stated length is cut to this, so that adding to it cannot overflow.
const MAX_STATED_LENGTH: usize = usize::MAX / 4;

pub struct DraftBuffer {
    pub origin: Origin,
    original: Bytes,
    /// Copies of the pages of `original` that were written to, while nothing needs the bytes in one
    /// piece.
    pages: BTreeMap<usize, Vec<u8>>,
    /// All the bytes in one piece, once something has needed them so.
    edited: Option<Vec<u8>>,
    /// What `byteLength` says. An absent buffer has a length and no bytes.
    pub length: usize,
}

impl DraftBuffer {
    pub fn all(source: &Source) -> Vec<Self> {
        let pairs = source.buffers.iter().zip(source.list("buffers"));
        let draft = |(buffer, declared): (&Buffer, &Value)| Self {
            origin: buffer.origin.clone(),
            original: buffer.bytes.clone(),
            pages: BTreeMap::new(),
            edited: None,
            length: json::index(&declared["byteLength"])
                .unwrap_or(buffer.bytes.len())
                .min(MAX_STATED_LENGTH),
        };
        pairs.map(draft).collect()
    }

    pub fn empty(origin: Origin) -> Self {
        Self {
            origin,
            original: Bytes::default(),
            pages: BTreeMap::new(),
            edited: Some(Vec::new()),
            length: 0,
        }
    }

    pub fn has_data(&self) -> bool {
        self.origin != Origin::Absent
    }

    pub fn is_edited(&self) -> bool {
        self.edited.is_some() || !self.pages.is_empty()
    }

    /// Records that the bytes are no longer those of the opened file.
    pub fn mark_edited(&mut self) {
        if self.has_data() {
            self.data_mut();
        }
    }

    pub fn snapshot(&mut self) -> Buffer {
        let bytes = if self.is_edited() {
            self.data().to_vec().into()
        } else {
            self.original.clone()
        };
        Buffer {
            origin: self.origin.clone(),
            bytes,
        }
    }

    fn size(&self) -> usize {
        self.edited.as_ref().map_or(self.original.len(), Vec::len)
    }

    pub fn data(&mut self) -> &[u8] {
        if self.is_edited() {
            self.data_mut()
        } else {
            &self.original
        }
    }

    /// Ends the editing, and gives the bytes in pieces that can be shared.
    pub fn freeze(&mut self) -> Vec<Bytes> {
        if let Some(edited) = self.edited.take() {
            return vec![edited.into()];
        }
        let mut pieces = Vec::new();
        let mut done = 0;
        for (page, bytes) in std::mem::take(&mut self.pages) {
            pieces.extend(self.original.slice(done, page * PAGE_BYTES - done));
            done = page * PAGE_BYTES + bytes.len();
            pieces.push(bytes.into());
        }
        pieces.extend(self.original.slice(done, self.original.len() - done));
        pieces
    }

    fn data_mut(&mut self) -> &mut Vec<u8> {
        let data = self.edited.get_or_insert_with(|| self.original.to_vec());
        for (page, bytes) in std::mem::take(&mut self.pages) {
            data[page * PAGE_BYTES..][..bytes.len()].copy_from_slice(&bytes);
        }
        data
    }

    /// Does nothing outside the data, as in the stand-in buffer of a compressed file.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        if offset.saturating_add(bytes.len()) > self.size() {
            return;
        }
        if let Some(data) = &mut self.edited {
            data[offset..][..bytes.len()].copy_from_slice(bytes);
            return;
        }
        let mut offset = offset;
        let mut remaining = bytes;
        while !remaining.is_empty() {
            let page = offset / PAGE_BYTES;
            let offset_in_page = offset % PAGE_BYTES;
            let (now, later) = remaining.split_at(remaining.len().min(PAGE_BYTES - offset_in_page));
            let copy = self.pages.entry(page).or_insert_with(|| {
                let end = self.original.len().min((page + 1) * PAGE_BYTES);
                self.original[page * PAGE_BYTES..end].to_vec()
            });
            copy[offset_in_page..][..now.len()].copy_from_slice(now);
            offset += now.len();
            remaining = later;
        }
    }

    /// Returns the offset of the new bytes.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.length.max(self.size()).next_multiple_of(ALIGNMENT);
        if self.has_data() {
            let data = self.data_mut();
            data.resize(offset, 0);
            data.extend_from_slice(bytes);
        }
        self.length = offset + bytes.len();
        offset
    }
}

/// Every range that the JSON names, sorted, to find what lies beside or across another.
pub struct Occupancy {
    ranges: Vec<BufferRange>,
    /// The furthest end of the ranges up to and including each one, within its buffer.
    furthest_ends: Vec<usize>,
}

impl Occupancy {
    pub fn of(root: &mut Value) -> Self {
        let mut ranges = Vec::new();
        for_each_range(root, |_, range| ranges.push(range));
        ranges.sort();
        let mut furthest_ends: Vec<usize> = ranges.iter().map(BufferRange::end).collect();
        for at in (1..ranges.len()).filter(|&at| ranges[at].buffer == ranges[at - 1].buffer) {
            furthest_ends[at] = furthest_ends[at].max(furthest_ends[at - 1]);
        }
        Self {
            ranges,
            furthest_ends,
        }
    }

    /// Where the room of `range` ends, counting the zero padding after it. `None` if a named range
    /// overlaps it, other than itself. `is_listed` says whether the JSON still names it.
    pub fn room_end(
        &self,
        range: BufferRange,
        is_listed: bool,
        buffer: &mut DraftBuffer,
    ) -> Option<usize> {
        let first = self
            .ranges
            .partition_point(|other| (other.buffer, other.offset) < (range.buffer, range.offset));
        let in_buffer = |at: &usize| {
            self.ranges
                .get(*at)
                .is_some_and(|other| other.buffer == range.buffer)
        };
        let end_before = first
            .checked_sub(1)
            .filter(in_buffer)
            .map_or(0, |before| self.furthest_ends[before]);
        let following = first + usize::from(is_listed);
        let next = if in_buffer(&following) {
            self.ranges[following].offset
        } else {
            buffer.length
        };
        let next = next.min(buffer.length);
        if end_before > range.offset || next < range.end() {
            return None;
        }
        if !buffer.has_data() {
            return Some(next);
        }
        let end = next.min(buffer.size());
        let after = buffer.data().get(range.end()..end)?;
        Some(range.end() + after.iter().take_while(|&&byte| byte == 0).count())
    }
}

/// Any object with a buffer and a length is a range, so those of unknown extensions move too.
pub fn for_each_range(
    root: &mut Value,
    mut visit: impl FnMut(&mut Map<String, Value>, BufferRange),
) {
    json::for_each_object(root, &mut |object| {
        if let Some(range) = BufferRange::of(object)
            && !is_vacant_object(object)
        {
            visit(object, range);
        }
    });
}

/// A stretch of bytes to take out of a buffer.
#[derive(Clone, Copy, Default)]
struct Cut {
    start: usize,
    end: usize,
    /// How far the bytes after it move down: its own size and that of every cut before it.
    shift: usize,
}

/// Cuts the freed ranges out of their buffers and moves everything after them down.
pub fn close_up(root: &mut Value, buffers: &mut [DraftBuffer], freed: Vec<BufferRange>) {
    if freed.is_empty() {
        return;
    }
    let cuts_by_buffer = plan_cuts(&Occupancy::of(root), buffers, freed);
    for_each_range(root, |object, range| {
        let Some(cuts) = cuts_by_buffer.get(range.buffer) else {
            return;
        };
        let earlier = &cuts[..cuts.partition_point(|cut| cut.end <= range.offset)];
        if let Some(cut) = earlier.last() {
            object.insert("byteOffset".to_owned(), (range.offset - cut.shift).into());
        }
    });
    for (buffer, cuts) in buffers.iter_mut().zip(&cuts_by_buffer) {
        apply_cuts(buffer, cuts);
    }
}

/// The cuts of each buffer, in order. A freed range that another range overlaps is left in.
fn plan_cuts(
    occupancy: &Occupancy,
    buffers: &mut [DraftBuffer],
    mut freed: Vec<BufferRange>,
) -> Vec<Vec<Cut>> {
    freed.sort();
    let mut cuts_by_buffer = vec![Vec::<Cut>::new(); buffers.len()];
    for range in freed {
        let Some(buffer) = buffers.get_mut(range.buffer) else {
            continue;
        };
        let Some(room_end) = occupancy.room_end(range, false, buffer) else {
            continue;
        };
        let cuts = &mut cuts_by_buffer[range.buffer];
        let previous = cuts.last().copied().unwrap_or_default();
        let start = range.offset.max(previous.end);
        let room = room_end.saturating_sub(start);
        // Where data follows, only whole words are cut, so that it stays aligned.
        let size = if room_end == buffer.length && start > 0 {
            room
        } else {
            room / ALIGNMENT * ALIGNMENT
        };
        let shift = previous.shift + size;
        if size > 0 && shift < buffer.length {
            cuts.push(Cut {
                start,
                end: start + size,
                shift,
            });
        }
    }
    cuts_by_buffer
}

fn apply_cuts(buffer: &mut DraftBuffer, cuts: &[Cut]) {
    let Some(last) = cuts.last() else {
        return;
    };
    buffer.length -= last.shift;
    if !buffer.has_data() {
        return;
    }
    let length = buffer.length;
    let data = buffer.data_mut();
    let kept_ends = cuts[1..].iter().map(|next| next.start).chain([data.len()]);
    for (cut, kept_end) in cuts.iter().zip(kept_ends) {
        data.copy_within(cut.end..kept_end, cut.end - cut.shift);
    }
    data.truncate(data.len() - last.shift);
    // The padding of a GLB chunk would otherwise become a gap before the next data.
    if data.len() < length + ALIGNMENT {
        data.truncate(length);
    }
}
