//! The bytes of a draft: copied on the first write, appended to, and closed up where data was
//! freed.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::formats::gltf::json;
use crate::formats::gltf::source::{Buffer, BufferRange, Origin, Source};
use crate::model::Bytes;

const PAGE: usize = 1 << 16;

/// The name of a freed accessor or view that could not be removed. A later save uses it again.
pub const VACANT: &str = "vacant (Rigscope)";

pub fn is_vacant(entry: &Map<String, Value>) -> bool {
    entry.get("name").is_some_and(|name| name == VACANT)
}

pub struct DraftBuffer {
    pub origin: Origin,
    original: Bytes,
    /// Copies of the pages of `original` that were written to, while nothing needs the bytes in one
    /// piece.
    pages: BTreeMap<usize, Vec<u8>>,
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
                .min(usize::MAX / 4),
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

    /// For a buffer whose bytes are no longer those of the opened file.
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
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (page, bytes) in std::mem::take(&mut self.pages) {
            pieces.extend(self.original.slice(done, page * PAGE - done));
            done = page * PAGE + bytes.len();
            pieces.push(bytes.into());
        }
        pieces.extend(self.original.slice(done, self.original.len() - done));
        pieces
    }

    fn data_mut(&mut self) -> &mut Vec<u8> {
        let data = self.edited.get_or_insert_with(|| self.original.to_vec());
        std::mem::take(&mut self.pages)
            .into_iter()
            .for_each(|(page, bytes)| data[page * PAGE..][..bytes.len()].copy_from_slice(&bytes));
        data
    }

    /// Does nothing outside the data, as in the stand-in buffer of a compressed file.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        if offset.saturating_add(bytes.len()) > self.size() {
            return;
        }
        if let Some(data) = &mut self.edited {
            return data[offset..][..bytes.len()].copy_from_slice(bytes);
        }
        let (mut offset, mut left) = (offset, bytes);
        while !left.is_empty() {
            let (page, (now, later)) = (
                offset / PAGE,
                left.split_at(left.len().min(PAGE - offset % PAGE)),
            );
            let copy = self.pages.entry(page).or_insert_with(|| {
                self.original[page * PAGE..self.original.len().min((page + 1) * PAGE)].to_vec()
            });
            copy[offset % PAGE..][..now.len()].copy_from_slice(now);
            (offset, left) = (offset + now.len(), later);
        }
    }

    /// Returns the offset of the new bytes.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.length.max(self.size()).next_multiple_of(4);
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
    reach: Vec<usize>,
}

impl Occupancy {
    pub fn of(root: &mut Value) -> Self {
        let mut ranges = Vec::new();
        for_each_range(root, |_, range| ranges.push(range));
        ranges.sort();
        let mut reach: Vec<usize> = ranges.iter().map(BufferRange::end).collect();
        for at in (1..ranges.len()).filter(|&at| ranges[at].buffer == ranges[at - 1].buffer) {
            reach[at] = reach[at].max(reach[at - 1]);
        }
        Self { ranges, reach }
    }

    /// Where the room of `range` ends, counting the zero padding after it. `None` if a named range
    /// overlaps it, other than itself where it is `listed`.
    pub fn room_end(
        &self,
        range: BufferRange,
        listed: bool,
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
        let reached = first
            .checked_sub(1)
            .filter(in_buffer)
            .map_or(0, |before| self.reach[before]);
        let next = Some(first + usize::from(listed))
            .filter(in_buffer)
            .map_or(buffer.length, |at| self.ranges[at].offset);
        let next = next.min(buffer.length);
        if reached > range.offset || next < range.end() {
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
        if let Some(range) = BufferRange::of(object).filter(|_| !is_vacant(object)) {
            visit(object, range);
        }
    });
}

/// Cuts the freed ranges out of their buffers and moves everything after them down.
pub fn close_up(root: &mut Value, buffers: &mut [DraftBuffer], mut freed: Vec<BufferRange>) {
    if freed.is_empty() {
        return;
    }
    let occupancy = Occupancy::of(root);
    freed.sort();
    // For each buffer: where each cut starts and ends, and the bytes cut up to there.
    let mut cuts = vec![Vec::<(usize, usize, usize)>::new(); buffers.len()];
    for range in freed {
        let Some(buffer) = buffers.get_mut(range.buffer) else {
            continue;
        };
        let Some(room_end) = occupancy.room_end(range, false, buffer) else {
            continue;
        };
        let (previous_end, cut_so_far) = cuts[range.buffer]
            .last()
            .map_or((0, 0), |&(_, end, total)| (end, total));
        let start = range.offset.max(previous_end);
        let room = room_end.saturating_sub(start);
        // Whole words only, so that what follows stays aligned.
        let size = if room_end == buffer.length && start > 0 {
            room
        } else {
            room / 4 * 4
        };
        if size > 0 && cut_so_far + size < buffer.length {
            cuts[range.buffer].push((start, start + size, cut_so_far + size));
        }
    }
    for_each_range(root, |object, range| {
        let cuts = cuts.get(range.buffer).map_or(&[][..], Vec::as_slice);
        if let Some(&(_, _, moved)) =
            cuts[..cuts.partition_point(|&(_, end, _)| end <= range.offset)].last()
        {
            object.insert("byteOffset".to_owned(), (range.offset - moved).into());
        }
    });
    for (buffer, cuts) in buffers.iter_mut().zip(cuts) {
        let Some(&(_, _, total)) = cuts.last() else {
            continue;
        };
        buffer.length -= total;
        if buffer.has_data() {
            let (length, data) = (buffer.length, buffer.data_mut());
            let ends = cuts
                .iter()
                .skip(1)
                .map(|&(start, _, _)| start)
                .chain([data.len()]);
            for (&(_, kept_start, moved), kept_end) in cuts.iter().zip(ends) {
                data.copy_within(kept_start..kept_end, kept_start - moved);
            }
            data.truncate(data.len() - total);
            // The padding of a GLB chunk would otherwise become a gap before the next data.
            if data.len() < length + 4 {
                data.truncate(length);
            }
        }
    }
}
