//! Turns a `.gltf` and the files that it refers to into one GLB.

use std::path::Path;

use serde_json::{Value, json};

use super::buffers::DraftBuffer;
use super::draft::Draft;
use super::error::WriteResult;
use crate::formats::destination::extension_of;
use crate::formats::gltf::source::{BufferRange, Origin, Source};
use crate::formats::gltf::{container, json, meshopt};

/// Only a change of extension converts, so a file with the wrong one stays what it is.
pub fn wants_glb(source: &Source, destination: &Path) -> bool {
    match extension_of(destination).as_str() {
        same if same == extension_of(&source.path) && source.converted.is_none() => {
            source.container.is_glb
        }
        "glb" | "vrm" => true,
        "gltf" => false,
        _ => source.container.is_glb,
    }
}

pub fn pack_into_glb(draft: &mut Draft) -> WriteResult<()> {
    if draft.buffers.iter().any(DraftBuffer::has_data) {
        insert_bin_chunk(draft);
    }
    for at in 0..draft.source.list("images").len() {
        let image = &draft.json["images"][at];
        if !image["uri"].is_string() {
            continue;
        }
        let Ok(bytes) = draft.source.image(image) else {
            continue;
        };
        let Some(media_type) = container::image_type(&bytes) else {
            continue;
        };
        if draft
            .buffers
            .first()
            .is_none_or(|buffer| buffer.origin != Origin::BinChunk)
        {
            insert_bin_chunk(draft);
        }
        let view = draft.add_view(&bytes, None, None, None)?;
        let image = &mut draft.json["images"][at];
        json::remove(image, "uri");
        image["bufferView"] = view.into();
        image["mimeType"] = media_type.into();
    }
    draft.state_lengths();
    Ok(())
}

/// Where the bytes of an old buffer are, once the buffers are merged.
#[derive(Clone, Copy)]
struct NewPlace {
    buffer: usize,
    offset: usize,
}

/// Makes buffer 0 the BIN chunk, with the data of every buffer that has any.
fn insert_bin_chunk(draft: &mut Draft) {
    let declared = json::list(&draft.json["buffers"]).to_vec();
    let first_real = draft
        .buffers
        .iter()
        .zip(&declared)
        .find(|(buffer, entry)| buffer.has_data() && !meshopt::is_fallback(entry));
    let mut merged_entry = first_real
        .map(|(_, entry)| entry.clone())
        .filter(Value::is_object)
        .unwrap_or_else(|| json!({}));
    json::remove(&mut merged_entry, "uri");
    let mut buffers = vec![DraftBuffer::empty(Origin::BinChunk)];
    let mut entries = vec![merged_entry];
    let mut new_places = Vec::new();
    for (mut buffer, entry) in std::mem::take(&mut draft.buffers).into_iter().zip(declared) {
        if buffer.has_data() {
            let offset = buffers[0].append(buffer.data());
            new_places.push(NewPlace { buffer: 0, offset });
        } else {
            new_places.push(NewPlace {
                buffer: buffers.len(),
                offset: 0,
            });
            buffers.push(buffer);
            entries.push(entry);
        }
    }
    json::for_each_object(&mut draft.json, &mut |object| {
        let Some(range) = BufferRange::of(object) else {
            return;
        };
        let Some(&NewPlace { buffer, offset }) = new_places.get(range.buffer) else {
            return;
        };
        if buffer != range.buffer {
            object.insert("buffer".to_owned(), buffer.into());
        }
        if offset > 0 {
            object.insert(
                "byteOffset".to_owned(),
                range.offset.saturating_add(offset).into(),
            );
        }
    });
    draft.buffers = buffers;
    draft.json["buffers"] = entries.into();
}
