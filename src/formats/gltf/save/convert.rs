//! Turns a `.gltf` and the files that it refers to into one GLB.

use std::path::Path;

use serde_json::{Value, json};

use super::buffers::DraftBuffer;
use super::draft::Draft;
use crate::formats::Reading;
use crate::formats::gltf::source::{BufferRange, Origin, Source};
use crate::formats::gltf::{container, json, meshopt};

/// Only a change of extension converts, so a file with the wrong one stays what it is.
pub fn wants_glb(source: &Source, destination: &Path) -> bool {
    let extension = |path: &Path| {
        path.extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    match extension(destination).as_str() {
        same if same == extension(&source.path) && source.converted.is_none() => {
            source.container.is_glb
        }
        "glb" | "vrm" => true,
        "gltf" => false,
        _ => source.container.is_glb,
    }
}

pub fn pack_into_glb(draft: &mut Draft) -> Reading<()> {
    merge_buffers(draft);
    for at in 0..draft.source.list("images").len() {
        let image = &draft.json["images"][at];
        let Some(Ok(bytes)) = image["uri"].is_string().then(|| draft.source.image(image)) else {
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

fn merge_buffers(draft: &mut Draft) {
    if draft.buffers.iter().any(DraftBuffer::has_data) {
        insert_bin_chunk(draft);
    }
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
    let (mut buffers, mut entries) = (
        vec![DraftBuffer::empty(Origin::BinChunk)],
        vec![merged_entry],
    );
    let mut new_places = Vec::new();
    for (mut buffer, entry) in std::mem::take(&mut draft.buffers).into_iter().zip(declared) {
        if buffer.has_data() {
            new_places.push((0, buffers[0].append(buffer.data())));
        } else {
            new_places.push((buffers.len(), 0));
            buffers.push(buffer);
            entries.push(entry);
        }
    }
    json::for_each_object(&mut draft.json, &mut |object| {
        let Some(range) = BufferRange::of(object) else {
            return;
        };
        let Some(&(buffer, shift)) = new_places.get(range.buffer) else {
            return;
        };
        if buffer != range.buffer {
            object.insert("buffer".to_owned(), buffer.into());
        }
        if shift > 0 {
            object.insert(
                "byteOffset".to_owned(),
                range.offset.saturating_add(shift).into(),
            );
        }
    });
    (draft.buffers, draft.json["buffers"]) = (buffers, entries.into());
}
