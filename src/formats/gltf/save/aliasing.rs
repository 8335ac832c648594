//! Finds accessors that read the same bytes, so that a write in place reaches no other data.

use super::pool::is_vacant;
use crate::formats::gltf::accessor::{Layout, Place};
use crate::formats::gltf::source::{BufferRange, Source};

/// The bytes that every accessor of a file reads.
pub struct Footprints(Vec<Footprint>);

impl Footprints {
    pub fn of(source: &Source) -> Self {
        let mut footprints = Vec::new();
        for (accessor, declared) in source.list("accessors").iter().enumerate() {
            if !is_vacant(declared)
                && let Ok(layout) = Layout::of(source, accessor)
            {
                let places = layout.places();
                footprints
                    .extend(places.filter_map(|place| Footprint::new(source, accessor, place)));
            }
        }
        Self(footprints)
    }

    /// Leaves out an accessor that was freed.
    pub fn forget(&mut self, accessor: usize) {
        self.0.retain(|footprint| footprint.accessor != accessor);
    }

    /// Whether another accessor reads any of the bytes that hold this one's values.
    pub fn is_aliased(&self, source: &Source, accessor: usize, layout: &Layout) -> bool {
        let sparse_values = layout.sparse.map(|(_, _, values)| values);
        [layout.dense, sparse_values]
            .into_iter()
            .filter_map(|place| Footprint::new(source, accessor, place?))
            .any(|own| {
                self.0
                    .iter()
                    .any(|other| other.accessor != accessor && own.shares_bytes_with(other))
            })
    }
}

/// Where one place of an accessor lies in its buffer.
struct Footprint {
    accessor: usize,
    range: BufferRange,
    place: Place,
}

impl Footprint {
    fn new(source: &Source, accessor: usize, place: Place) -> Option<Self> {
        let view = BufferRange::of(source.json["bufferViews"][place.view].as_object()?)?;
        let range = BufferRange {
            offset: view.offset.saturating_add(place.offset),
            length: place.length(),
            ..view
        };
        Some(Self {
            accessor,
            range,
            place,
        })
    }

    fn shares_bytes_with(&self, other: &Self) -> bool {
        let mine = self.range;
        let theirs = other.range;
        if mine.buffer != theirs.buffer
            || mine.end() <= theirs.offset
            || theirs.end() <= mine.offset
        {
            return false;
        }
        // Interleaved attributes span the same bytes and still take turns within them. `lead` is
        // the distance from the start of one of our elements to the start of the next of theirs.
        let stride = self.place.stride;
        let lead = (theirs.offset % stride).wrapping_add(stride - mine.offset % stride) % stride;
        stride != other.place.stride
            || lead < self.place.element_size
            || other.place.element_size > stride - lead
    }
}
