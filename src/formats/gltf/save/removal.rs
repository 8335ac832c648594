//! Takes removed nodes and skins out of the file, with the room of the data that nothing reads any
//! more.
//!
//! This renumbers what is left, so it is done only where we know every extension in the file.

use std::ops::Range;

use serde_json::Value;

use super::buffers::ALIGNMENT;
use super::draft::{Draft, Vacancies};
use super::error::WriteResult;
use super::pool::is_vacant;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::accessor::Layout;
use crate::formats::gltf::source::{BufferRange, Source};
use crate::formats::gltf::{json, meshopt, node_references};

const ACCESSOR_PATHS: [&str; 7] = [
    "meshes/*/primitives/*/attributes/*",
    "meshes/*/primitives/*/indices",
    "meshes/*/primitives/*/targets/*/*",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
    "skins/*/inverseBindMatrices",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
];

pub fn remove_nodes_and_skins(root: &mut Value, changes: &RigChanges) {
    let nodes: Vec<usize> = changes
        .nodes
        .iter()
        .filter(|(_, node)| node.is_removed)
        .map(|(id, _)| id.index())
        .collect();
    if !nodes.is_empty() {
        node_references::renumber(root, closing_up(&nodes));
        remove_entries(root, "nodes", &nodes);
    }
    let skins: Vec<usize> = changes
        .skins
        .iter()
        .filter(|(_, skin)| skin.is_removed)
        .map(|(id, _)| id.index())
        .collect();
    json::renumber(root, "nodes/*/skin", closing_up(&skins));
    remove_entries(root, "skins", &skins);
}

/// Removes the stubs, and trims the `thinned` views. Those are the views that lost some of their
/// accessors.
pub fn free_unread_data(draft: &mut Draft, thinned: &[usize]) -> WriteResult<()> {
    for &view in thinned {
        trim_view(draft, view)?;
    }
    let Vacancies { accessors, views } = draft.take_vacancies();
    let root = &mut draft.json;
    for path in ACCESSOR_PATHS {
        json::renumber(root, path, closing_up(&accessors));
    }
    remove_entries(root, "accessors", &accessors);
    json::for_each_object(root, &mut |object| {
        if let Some(reference) = object.get_mut("bufferView") {
            json::renumber(reference, "", closing_up(&views));
        }
    });
    remove_entries(root, "bufferViews", &views);
    Ok(())
}

/// The new index of each entry, once the sorted `removed` are gone.
fn closing_up(removed: &[usize]) -> impl Fn(usize) -> usize {
    |at| at - removed.partition_point(|&gone| gone < at)
}

fn remove_entries(root: &mut Value, key: &str, removed: &[usize]) {
    if removed.is_empty() {
        return;
    }
    let Some(Value::Array(entries)) = root.get_mut(key) else {
        return;
    };
    let kept = std::mem::take(entries)
        .into_iter()
        .enumerate()
        .filter(|(at, _)| removed.binary_search(at).is_err());
    json::set_list(root, key, kept.map(|(_, entry)| entry).collect());
}

/// Cuts out of a view the bytes that none of its accessors reads.
fn trim_view(draft: &mut Draft, view: usize) -> WriteResult<()> {
    let source = draft.source;
    let declared = &source.json["bufferViews"][view];
    let Some(StoredBytes { bytes, unit }) = stored_bytes(source, view) else {
        return Ok(());
    };
    let Some(kept) = ranges_in_use(source, view, unit, draft.view_users(view)) else {
        return Ok(());
    };
    let pieces = kept
        .iter()
        .map(|range| bytes.get(range.start..range.end.min(bytes.len())));
    let Some(trimmed) = pieces
        .collect::<Option<Vec<_>>>()
        .map(|pieces| pieces.concat())
    else {
        return Ok(());
    };
    if trimmed.is_empty() || trimmed.len() == bytes.len() {
        return Ok(());
    }
    let mut new_starts = vec![0];
    for range in &kept {
        new_starts.push(new_starts[new_starts.len() - 1] + range.len());
    }
    json::for_each_object(&mut draft.json["accessors"], &mut |reader| {
        if reader.get("bufferView").and_then(json::index) == Some(view)
            && let Some(offset) = reader.get_mut("byteOffset")
        {
            json::renumber(offset, "", |old| {
                let piece = kept
                    .partition_point(|range| range.start <= old)
                    .saturating_sub(1);
                new_starts[piece] + old.saturating_sub(kept[piece].start)
            });
        }
    });
    if meshopt::extension(declared).is_some() {
        return draft.replace_packed_data(view, &trimmed, unit);
    }
    draft.replace_view_data(view, &trimmed);
    Ok(())
}

struct StoredBytes {
    bytes: Vec<u8>,
    /// They can be cut only at a multiple of this.
    unit: usize,
}

/// Compressed bytes come without their filter undone, so that they pack again as they were.
fn stored_bytes(source: &Source, view: usize) -> Option<StoredBytes> {
    let declared = &source.json["bufferViews"][view];
    let Some((_, packed)) = meshopt::extension(declared) else {
        return Some(StoredBytes {
            bytes: source.view(view).ok()?.to_vec(),
            unit: ALIGNMENT,
        });
    };
    let has_plain_copy = !source
        .buffers
        .get(json::index(&declared["buffer"])?)?
        .bytes
        .is_empty();
    if has_plain_copy || packed["mode"] != "ATTRIBUTES" {
        return None;
    }
    let range = BufferRange::of(packed.as_object()?)?;
    let mut unfiltered = packed.clone();
    json::remove(&mut unfiltered, "filter");
    let data = source
        .buffers
        .get(range.buffer)?
        .bytes
        .get(range.offset..range.end())?;
    Some(StoredBytes {
        bytes: meshopt::unpack(&unfiltered, data).ok()?,
        unit: json::index(&packed["byteStride"])?,
    })
}

/// The ranges of a view that are read, sorted and merged. `None` unless readable accessors are all
/// of the view's `users`.
fn ranges_in_use(
    source: &Source,
    view: usize,
    unit: usize,
    users: usize,
) -> Option<Vec<Range<usize>>> {
    let mut ranges = Vec::new();
    for (at, accessor) in source.list("accessors").iter().enumerate() {
        let may_read =
            json::index(&accessor["bufferView"]) == Some(view) || !accessor["sparse"].is_null();
        if !may_read || is_vacant(accessor) {
            continue;
        }
        let layout = Layout::of(source, at).ok()?;
        for place in layout.places().filter(|place| place.view == view) {
            let end = place
                .offset
                .checked_add(place.length())?
                .checked_next_multiple_of(unit)?;
            ranges.push(place.offset / unit * unit..end);
        }
    }
    if ranges.len() != users {
        return None;
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    Some(ranges)
}
