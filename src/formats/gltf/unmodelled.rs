//! What a mesh has that the scene does not hold: further UV and colour sets, custom attributes,
//! variants and extras.
//!
//! A mesh of the file keeps these because a save leaves them alone. A copy gets them from here.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::accessor::{Accessor, Component};
use super::source::Source;
use super::{draco, json};
use crate::formats::ReadResult;
use crate::model::MeshId;

pub const VARIANTS: &str = "KHR_materials_variants";

/// A save writes these from the scene, as it does the joints and weights.
pub const MODELLED: [&str; 6] = [
    "POSITION",
    "NORMAL",
    "TANGENT",
    "TEXCOORD_0",
    "TEXCOORD_1",
    "COLOR_0",
];
pub const MODELLED_IN_MORPHS: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// One attribute, decompressed.
pub struct PlainAttribute {
    /// The accessor's JSON, which lacks only its buffer view.
    pub accessor: Value,
    pub bytes: Vec<u8>,
    pub stride: usize,
}

/// Where the attributes of a copy go.
pub trait AttributeStore {
    /// Returns the new accessor, which has one user.
    fn add(&mut self, attribute: PlainAttribute) -> ReadResult<usize>;
    /// Counts another user of an accessor that [`Self::add`] made.
    fn share(&mut self, accessor: usize);
}

/// The JSON of a mesh with only what the scene lacks, and with only the `primitives` of these
/// indices. An attribute that cannot be read is left out, as it is when the file opens.
pub fn copy_of_mesh(
    source: &Source,
    mesh: MeshId,
    primitives: &[usize],
    store: &mut impl AttributeStore,
) -> ReadResult<Value> {
    let original = &source.json["meshes"][mesh.index()];
    let mut copier = Copier {
        source,
        store,
        new_accessors: FxHashMap::default(),
    };
    let primitives = primitives
        .iter()
        .map(|&at| copier.primitive(&original["primitives"][at]));
    let mut copy = members_except(original, &["name", "primitives"]);
    copy["primitives"] = primitives.collect::<ReadResult<_>>()?;
    Ok(copy)
}

fn members_except(object: &Value, left_out: &[&str]) -> Value {
    let kept = json::members(object).filter(|(key, _)| !left_out.contains(&key.as_str()));
    Value::Object(
        kept.map(|(key, value)| (key.clone(), value.clone()))
            .collect(),
    )
}

struct Copier<'a, Store> {
    source: &'a Source,
    store: &'a mut Store,
    /// The copy of each of the source's accessors, so that primitives go on sharing their vertices.
    new_accessors: FxHashMap<usize, usize>,
}

impl<Store: AttributeStore> Copier<'_, Store> {
    fn primitive(&mut self, original: &Value) -> ReadResult<Value> {
        let mut copy = members_except(
            original,
            &["attributes", "targets", "indices", "mode", "material"],
        );
        json::remove_extension(&mut copy, draco::NAME);

        let is_modelled = |name: &str| {
            MODELLED.contains(&name) || name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
        };
        let has_more = json::members(&original["attributes"]).any(|(name, _)| !is_modelled(name));
        let decoded = if has_more {
            draco::decode(self.source, original).ok().flatten()
        } else {
            None
        };
        copy["attributes"] =
            self.attributes(&original["attributes"], is_modelled, decoded.as_ref())?;

        let is_modelled_in_morphs = |name: &str| MODELLED_IN_MORPHS.contains(&name);
        let mut targets = Vec::new();
        for target in json::list(&original["targets"]) {
            targets.push(self.attributes(target, is_modelled_in_morphs, None)?);
        }
        json::set_list(&mut copy, "targets", targets);
        Ok(copy)
    }

    fn attributes(
        &mut self,
        declared: &Value,
        is_modelled: impl Fn(&str) -> bool,
        decoded: Option<&draco::Decoded>,
    ) -> ReadResult<Value> {
        let mut copies = json!({});
        for (name, reference) in json::members(declared).filter(|(name, _)| !is_modelled(name)) {
            let Some(old) = json::index(reference) else {
                continue;
            };
            if let Some(&new) = self.new_accessors.get(&old) {
                self.store.share(new);
                copies[name] = new.into();
                continue;
            }
            let in_stream = decoded.and_then(|decoded| decoded.attribute(name));
            if let Ok(numbers) = in_stream.unwrap_or_else(|| Accessor::read(self.source, old)) {
                let attribute = plain(name, &self.source.json["accessors"][old], &numbers);
                let new = self.store.add(attribute)?;
                self.new_accessors.insert(old, new);
                copies[name] = new.into();
            }
        }
        Ok(copies)
    }
}

fn plain(name: &str, declared: &Value, numbers: &Accessor) -> PlainAttribute {
    let mut accessor = members_except(
        declared,
        &["bufferView", "byteOffset", "sparse", "min", "max"],
    );
    // UVs may be quantized, which takes an extension that the file they go to need not have.
    let (component, values) = if name.starts_with("TEXCOORD_") {
        json::remove(&mut accessor, "normalized");
        (Component::F32, numbers.floats())
    } else {
        (numbers.component, numbers.stored_values())
    };
    accessor["componentType"] = (component as u32).into();
    accessor["count"] = numbers.count.into();

    let stride = (numbers.width * component.size()).next_multiple_of(4);
    let mut bytes = Vec::with_capacity(numbers.count * stride);
    for element in values.chunks_exact(numbers.width) {
        for &value in element {
            component.write(value, &mut bytes);
        }
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    PlainAttribute {
        accessor,
        bytes,
        stride,
    }
}
