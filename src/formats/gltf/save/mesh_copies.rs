//! Completes the meshes that an edit copied, with what the scene does not hold of their originals.

use serde_json::Value;

use super::draft::{Draft, VERTEX_DATA};
use super::error::WriteResult;
use super::vrm;
use crate::formats::ReadResult;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::unmodelled;
use crate::formats::gltf::unmodelled::{AttributeStore, PlainAttribute};
use crate::model::{MeshId, MeshOrigin};

/// The new meshes whose originals are in this pack or, without one, in the file itself.
pub fn from_pack(
    changes: &RigChanges,
    pack: Option<usize>,
) -> impl Iterator<Item = (MeshId, &MeshOrigin)> {
    let copies = changes
        .meshes
        .iter()
        .filter_map(|(&id, mesh)| Some((id, mesh.origin.as_ref()?)));
    copies.filter(move |(_, origin)| origin.pack == pack)
}

/// Completes the meshes that were copied within the file.
pub fn complete(draft: &mut Draft, changes: &RigChanges) -> WriteResult<()> {
    for (mesh, origin) in from_pack(changes, None) {
        let additions = copy_unmodelled(draft, draft.source, origin)?;
        merge(&mut draft.json["meshes"][mesh.index()], additions);
        vrm::follow_copied_mesh(&mut draft.json, origin.mesh, mesh);
    }
    Ok(())
}

/// Stores the further attributes of the original in the draft, and gives the JSON that [`merge`]
/// takes.
pub fn copy_unmodelled(
    draft: &mut Draft,
    source: &Source,
    origin: &MeshOrigin,
) -> ReadResult<Value> {
    unmodelled::copy_of_mesh(source, origin.mesh, &origin.primitives, draft)
}

/// Adds the members of `additions` to those of `declared`, at every depth. Lists are merged item by
/// item.
pub fn merge(declared: &mut Value, additions: Value) {
    match (declared, additions) {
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
        (declared, additions) => *declared = additions,
    }
}

impl AttributeStore for Draft<'_> {
    fn add(&mut self, attribute: PlainAttribute) -> ReadResult<usize> {
        let PlainAttribute {
            mut accessor,
            bytes,
            stride,
        } = attribute;
        let view = self.add_view(&bytes, Some(stride), Some(VERTEX_DATA), None)?;
        json::set(&mut accessor, "bufferView", Some(view.into()));
        Ok(self.add_accessor(accessor, 1))
    }

    fn share(&mut self, accessor: usize) {
        self.share_accessor(accessor);
    }
}
