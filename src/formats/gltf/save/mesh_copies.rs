//! Completes the meshes that an edit copied, with what the scene does not hold of their originals.

use serde_json::Value;

use super::draft::{Draft, VERTEX_DATA};
use super::vrm;
use crate::formats::Reading;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::unmodelled;
use crate::formats::gltf::unmodelled::{AttributeStore, PlainAttribute};
use crate::model::MeshOrigin;

/// The new meshes whose originals are in this pack or, without one, in the file itself.
pub fn from_pack(
    changes: &RigChanges,
    pack: Option<usize>,
) -> impl Iterator<Item = (usize, &MeshOrigin)> {
    let copies = changes
        .meshes
        .iter()
        .filter_map(|(&at, mesh)| Some((at, mesh.origin.as_ref()?)));
    copies.filter(move |(_, origin)| origin.pack == pack)
}

/// For those that were copied within the file.
pub fn complete(draft: &mut Draft, changes: &RigChanges) -> Reading<()> {
    for (mesh, origin) in from_pack(changes, None) {
        let rest = rest_of(draft, draft.source, origin)?;
        merge(&mut draft.json["meshes"][mesh], rest);
        vrm::follow_copied_mesh(&mut draft.json, origin.mesh, mesh);
    }
    Ok(())
}

/// Stores the further attributes of the original in the draft, and gives the JSON that [`merge`]
/// takes.
pub fn rest_of(draft: &mut Draft, source: &Source, origin: &MeshOrigin) -> Reading<Value> {
    unmodelled::copy_of_mesh(source, origin.mesh, &origin.primitives, draft)
}

/// Adds the members of `rest` to those of `declared`, at every depth. Lists are merged item by
/// item.
pub fn merge(declared: &mut Value, rest: Value) {
    match (declared, rest) {
        (Value::Object(fields), Value::Object(more)) => {
            for (key, value) in more {
                merge(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(items), Value::Array(more)) if items.iter().all(Value::is_object) => {
            for (item, value) in items.iter_mut().zip(more) {
                merge(item, value);
            }
        }
        (declared, rest) => *declared = rest,
    }
}

impl AttributeStore for Draft<'_> {
    fn add(
        &mut self,
        PlainAttribute {
            mut accessor,
            bytes,
            stride,
        }: PlainAttribute,
    ) -> Reading<usize> {
        let view = self.add_view(&bytes, Some(stride), Some(VERTEX_DATA), None)?;
        json::set(&mut accessor, "bufferView", Some(view.into()));
        Ok(self.add_accessor(accessor, 1))
    }

    fn share(&mut self, accessor: usize) {
        self.share_accessor(accessor);
    }
}
