//! Builds a GLB file from its JSON and the elements of its accessors.

use glam::Vec3;
use rigscope::geometry::Bounds;
use serde_json::{Value, json};

pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const FLOAT: u32 = 5126;
/// The file's header and those of its two chunks take this many bytes.
const HEADER_BYTES: usize = 28;

pub struct GlbBuilder {
    pub json: Value,
    bin: Vec<u8>,
}

impl GlbBuilder {
    pub fn new() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}, "scene": 0}),
            bin: Vec::new(),
        }
    }

    /// Adds an accessor with a view of its own, and returns its index.
    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        elements: &[T],
        component: u32,
        kind: &str,
    ) -> usize {
        self.add(elements, json!({"componentType": component, "type": kind}))
    }

    /// Adds an accessor of points, with the bounds that glTF requires of positions.
    pub fn positions(&mut self, points: &[Vec3]) -> usize {
        let Bounds { min, max } = Bounds::of(points.iter().copied());
        let accessor = json!({"componentType": FLOAT, "type": "VEC3", "min": min, "max": max});
        self.add(points, accessor)
    }

    /// Adds an accessor of key times that run from zero to `end_secs`.
    pub fn times(&mut self, times_secs: &[f32], end_secs: usize) -> usize {
        let accessor =
            json!({"componentType": FLOAT, "type": "SCALAR", "min": [0], "max": [end_secs]});
        self.add(times_secs, accessor)
    }

    fn add<T: bytemuck::Pod>(&mut self, elements: &[T], mut accessor: Value) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(elements);
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.push("bufferViews", view).into();
        accessor["count"] = elements.len().into();
        self.push("accessors", accessor)
    }

    /// Appends to a list at the root of the JSON, and returns the item's index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.json["buffers"] = json!([{"byteLength": self.bin.len()}]);
        let mut text = format!("{:#}", self.json).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
        let total = HEADER_BYTES + text.len() + self.bin.len();
        [
            &b"glTF"[..],
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.bin.len()),
            b"BIN\0",
            &self.bin,
        ]
        .concat()
    }
}
