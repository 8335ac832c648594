//! A GLB file under construction.

pub use gltf::json::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use gltf::json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use serde_json::{Value, json};

use crate::formats::ReadResult;
use crate::formats::gltf::{container, json};
use crate::formats::limits;
use crate::formats::limits::MAX_FILE_BYTES;
use crate::model::Bytes;

/// What reads a buffer view.
#[derive(Clone, Copy)]
pub enum Usage {
    Vertices,
    Indices,
    Other,
}

pub struct Glb {
    pub json: Value,
    bin: Vec<u8>,
}

impl Glb {
    pub fn new(generator: &str) -> Self {
        Self {
            json: json!({ "asset": { "version": "2.0", "generator": generator } }),
            bin: Vec::new(),
        }
    }

    /// Adds to a top-level list, and gives the entry's index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        append(&mut self.json[list], entry)
    }

    pub fn use_extension(&mut self, name: &str) {
        json::use_extension(&mut self.json, name);
    }

    /// Fails if this many more bytes would pass the limit, so that they need not be made first.
    pub fn check_room(&self, bytes: usize) -> ReadResult<()> {
        limits::within(
            "bytes once converted to glTF",
            self.bin.len().saturating_add(bytes),
            MAX_FILE_BYTES,
        )
    }

    pub fn view(&mut self, bytes: &[u8], usage: Usage) -> ReadResult<usize> {
        self.check_room(bytes.len())?;
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        match usage {
            Usage::Vertices => view["target"] = ARRAY_BUFFER.into(),
            Usage::Indices => view["target"] = ELEMENT_ARRAY_BUFFER.into(),
            Usage::Other => {}
        }
        self.bin.extend_from_slice(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        Ok(self.push("bufferViews", view))
    }

    /// `width` numbers make an element.
    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        numbers: &[T],
        component: u32,
        width: usize,
        usage: Usage,
    ) -> ReadResult<usize> {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytemuck::cast_slice(numbers), usage)?;
        let count = numbers.len() / width;
        Ok(self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }),
        ))
    }

    pub fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.json["accessors"][accessor]["min"] = min.into();
        self.json["accessors"][accessor]["max"] = max.into();
    }

    pub fn finish(mut self) -> ReadResult<Bytes> {
        let has_data = !self.bin.is_empty();
        if has_data {
            self.push("buffers", json!({ "byteLength": self.bin.len() }));
        }
        let bin = has_data.then(|| vec![self.bin.into()]);
        let pieces = container::join_glb(&self.json.to_string(), bin, Bytes::default())?;
        let slices: Vec<&[u8]> = pieces.iter().map(|piece| &piece[..]).collect();
        Ok(slices.concat().into())
    }
}

/// Makes the list if it is not there yet, since glTF allows no empty one.
pub fn append(list: &mut Value, entry: Value) -> usize {
    let Some(entries) = list.as_array_mut() else {
        *list = Value::Array(vec![entry]);
        return 0;
    };
    entries.push(entry);
    entries.len() - 1
}
