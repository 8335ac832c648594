//! Writes the morph targets of a surface. What has not changed keeps its bytes, and what was sparse
//! stays sparse.

use glam::Vec3;
use serde_json::{Value, json};

use super::draft::Draft;
use super::error::WriteResult;
use super::plain::{Column, Primitives, encode_indices, state_bounds, without_storage};
use super::split_vertices;
use crate::formats::gltf::accessor::Component;
use crate::formats::gltf::json;
use crate::model::{Mesh, MorphDelta, Surface, VertexIndex, offsets_in_bytes};

/// One attribute of a morph target.
struct Attribute {
    name: &'static str,
    offset_in: fn(&MorphDelta) -> Vec3,
}

const ATTRIBUTES: [Attribute; 3] = [
    Attribute {
        name: "POSITION",
        offset_in: |delta| delta.position,
    },
    Attribute {
        name: "NORMAL",
        offset_in: |delta| delta.normal,
    },
    Attribute {
        name: "TANGENT",
        offset_in: |delta| delta.tangent,
    },
];

/// The vertices that one attribute of one target moves, in order.
#[derive(Clone, Default, PartialEq)]
struct Offsets {
    /// These become the index buffer of a sparse accessor.
    vertices: Vec<u32>,
    values: Vec<Vec3>,
}

/// `before` is `None` for a new surface.
pub fn write(
    draft: &mut Draft,
    primitives: &Primitives,
    before: Option<&Surface>,
    surface: &Surface,
    mesh: &Mesh,
) -> WriteResult<()> {
    let source = draft.source;
    let declared = json::list(&primitives.declared(source)["targets"]);
    let target_count = mesh.morph_names.len();
    let stored: Vec<Option<usize>> = (0..target_count)
        .map(|target| {
            mesh.stored_target(surface.mesh, target)
                .filter(|&at| at < declared.len())
        })
        .collect();
    let kept = |at: &Option<usize>| {
        at.map(|at| &declared[at])
            .filter(|each| each.is_object())
            .cloned()
            .unwrap_or(json!({}))
    };
    let mut targets: Vec<Value> = stored.iter().map(kept).collect();
    for (_, deleted) in declared
        .iter()
        .enumerate()
        .filter(|(at, _)| !stored.contains(&Some(*at)))
    {
        for accessor in json::members(deleted).filter_map(|(_, reference)| json::index(reference)) {
            draft.release_accessor(accessor, primitives.count());
        }
    }
    for target in &mut targets {
        split_vertices::extend_target(draft, primitives, surface, target)?;
    }
    for attribute in &ATTRIBUTES {
        let old = before
            .filter(|_| surface.copied_from.is_empty())
            .map(|before| by_target(before, attribute, declared.len()));
        let new = by_target(surface, attribute, target_count);
        for (at, offsets) in new.into_iter().enumerate() {
            let is_position = attribute.name == "POSITION";
            let target = &mut targets[at];
            let old_accessor = source.referred("accessors", &target[attribute.name]);
            let is_dense = old_accessor.is_some_and(|old| !old["bufferView"].is_null());
            let shrinks = mesh.compacts_morphs
                && is_dense
                && offsets.is_smaller_sparse(surface.vertex_count());
            let is_unchanged = !shrinks
                && old
                    .as_ref()
                    .zip(stored[at])
                    .is_some_and(|(old, at)| old[at] == offsets);
            // A target must not be empty, so one without attributes gets positions.
            let needs_positions = is_position && *target == json!({});
            if is_unchanged && !needs_positions {
                continue;
            }
            if let Some(released) = json::index(&target[attribute.name]) {
                draft.release_accessor(released, primitives.count());
            }
            if offsets.vertices.is_empty() && !is_position {
                json::remove(target, attribute.name);
                continue;
            }
            let mut accessor = old_accessor.map_or(json!({}), without_storage);
            if is_position {
                state_bounds(&mut accessor);
            }
            let may_be_sparse = mesh.compacts_morphs || !is_dense;
            let accessor = offsets.store(draft, accessor, surface.vertex_count(), may_be_sparse)?;
            target[attribute.name] = draft.add_accessor(accessor, primitives.count()).into();
        }
    }
    primitives.edit_each(draft, |primitive| {
        json::set_list(primitive, "targets", targets.clone())
    });
    Ok(())
}

fn by_target(surface: &Surface, attribute: &Attribute, target_count: usize) -> Vec<Offsets> {
    let mut targets = vec![Offsets::default(); target_count];
    for vertex in VertexIndex::all(surface.vertex_count()) {
        for delta in surface.morphs.of(vertex) {
            let offset = (attribute.offset_in)(delta);
            if let Some(offsets) = targets.get_mut(delta.target as usize)
                && offset != Vec3::ZERO
            {
                offsets.vertices.push(vertex.0);
                offsets.values.push(offset);
            }
        }
    }
    targets
}

impl Offsets {
    fn is_smaller_sparse(&self, vertex_count: usize) -> bool {
        offsets_in_bytes(self.vertices.len(), vertex_count) < vertex_count * size_of::<Vec3>()
    }

    /// Completes `accessor`, which has no storage yet. It is sparse if it may be, and that is
    /// smaller.
    fn store(
        mut self,
        draft: &mut Draft,
        mut accessor: Value,
        vertex_count: usize,
        may_be_sparse: bool,
    ) -> WriteResult<Value> {
        let is_sparse = may_be_sparse && self.is_smaller_sparse(vertex_count);
        let mut all = vec![Vec3::ZERO; vertex_count];
        for (&vertex, &value) in self.vertices.iter().zip(&self.values) {
            all[vertex as usize] = value;
        }
        let column = Column::of_floats(&all);
        // glTF wants at least one sparse element.
        if self.vertices.is_empty() {
            self = Self {
                vertices: vec![0],
                values: vec![Vec3::ZERO],
            };
        }
        let index_type = if vertex_count <= usize::from(u16::MAX) {
            Component::U16
        } else {
            Component::U32
        };
        let indices = encode_indices(&self.vertices, index_type);
        let values: &[u8] = bytemuck::cast_slice(&self.values);
        if !is_sparse {
            return column.store_as_attribute(draft, accessor, None);
        }
        json::remove(&mut accessor, "normalized");
        accessor["componentType"] = (Component::F32 as u32).into();
        accessor["count"] = vertex_count.into();
        accessor["type"] = "VEC3".into();
        let index_view = draft.add_view(&indices, None, None, None)?;
        let value_view = draft.add_view(values, None, None, None)?;
        accessor["sparse"] = json!({
            "count": self.vertices.len(),
            "indices": {"bufferView": index_view, "componentType": index_type as u32},
            "values": {"bufferView": value_view},
        });
        Column::restate_bounds(&mut accessor, || &column);
        Ok(accessor)
    }
}
