//! Gives the primitives of a surface new, plainly stored attributes.

use std::borrow::Borrow;
use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::buffers::ALIGNMENT;
use super::draft::{Draft, INDEX_DATA, VERTEX_DATA};
use super::error::{WriteError, WriteResult};
use crate::formats::gltf::accessor::{Accessor, Component, Layout};
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{draco, json, primitives};
use crate::model::{MeshId, Surface};

/// The numbers of one attribute, in the units of their component type.
pub struct Column {
    pub values: Vec<f32>,
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
}

impl Column {
    /// The elements are vectors of floats, or single floats.
    pub fn of_floats<T: bytemuck::Pod>(elements: &[T]) -> Self {
        Self {
            values: bytemuck::cast_slice(elements).to_vec(),
            width: size_of::<T>() / size_of::<f32>(),
            component: Component::F32,
            normalized: false,
        }
    }

    fn count(&self) -> usize {
        self.values.len() / self.width
    }

    /// Vertex attributes are aligned to four bytes.
    pub fn stride(&self) -> usize {
        (self.width * self.component.size()).next_multiple_of(ALIGNMENT)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.count() * self.stride());
        for element in self.values.chunks_exact(self.width) {
            for &value in element {
                self.component.write(value, &mut bytes);
            }
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        }
        bytes
    }

    /// Writes the numbers to a new view, and completes `accessor`, which must have no storage, to
    /// read them.
    pub fn store_as_attribute(
        &self,
        draft: &mut Draft,
        mut accessor: Value,
        like: Option<usize>,
    ) -> WriteResult<Value> {
        accessor["bufferView"] = draft
            .add_view(&self.encode(), Some(self.stride()), Some(VERTEX_DATA), like)?
            .into();
        accessor["componentType"] = (self.component as u32).into();
        accessor["count"] = self.count().into();
        accessor["type"] = if self.width == 1 {
            "SCALAR".into()
        } else {
            format!("VEC{}", self.width).into()
        };
        if self.normalized {
            accessor["normalized"] = true.into();
        } else {
            json::remove(&mut accessor, "normalized");
        }
        Self::restate_bounds(&mut accessor, || self);
        Ok(accessor)
    }

    /// Makes an accessor's `min` and `max` true where it has them, and leaves true numbers as they
    /// are spelled.
    pub fn restate_bounds<C: Borrow<Self>>(accessor: &mut Value, column: impl FnOnce() -> C) {
        let column = LazyCell::new(column);
        for (key, extreme) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let Some(Value::Array(stated)) = accessor.get_mut(key) else {
                continue;
            };
            let column: &Self = (*column).borrow();
            stated.resize(column.width, Value::Null);
            for (component, stated) in stated.iter_mut().enumerate() {
                let values = column
                    .values
                    .iter()
                    .skip(component)
                    .step_by(column.width)
                    .copied();
                let actual = values
                    .filter(|value| value.is_finite())
                    .reduce(extreme)
                    .unwrap_or(0.0);
                if json::number(stated) != Some(actual) {
                    *stated = if column.component == Component::F32 {
                        f64::from(actual).into()
                    } else {
                        (actual as i64).into()
                    };
                }
            }
        }
    }
}

/// Where a primitive is in the JSON.
#[derive(Clone, Copy)]
struct PrimitivePlace {
    mesh: MeshId,
    index: usize,
}

impl PrimitivePlace {
    fn in_source(self, source: &Source) -> &Value {
        &source.json["meshes"][self.mesh.index()]["primitives"][self.index]
    }
}

/// The primitives that share their weights, including any that could not be drawn.
pub struct Primitives(Vec<PrimitivePlace>);

impl Primitives {
    pub fn of(source: &Source, surface: &Surface) -> WriteResult<Self> {
        let group = primitives::group_primitives(&source.json["meshes"][surface.mesh.index()])
            .into_iter()
            .find(|group| group.contains(&surface.primitives[0].file_index))
            .ok_or(WriteError::MissingPrimitive)?;
        Ok(Self::new(surface.mesh, group.into_iter()))
    }

    /// The mesh may be one that the source does not have yet.
    pub fn new(mesh: MeshId, primitives: impl Iterator<Item = usize>) -> Self {
        Self(
            primitives
                .map(|index| PrimitivePlace { mesh, index })
                .collect(),
        )
    }

    pub fn include(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The source's JSON of the first primitive, whose attributes stand for those of all.
    pub fn declared<'s>(&self, source: &'s Source) -> &'s Value {
        self.0[0].in_source(source)
    }

    /// Adds a note on these primitives to the report of the save.
    pub fn note(&self, draft: &mut Draft, note: String) {
        let PrimitivePlace { mesh, index } = self.0[0];
        let mesh = json::describe(
            "mesh",
            mesh.index(),
            &draft.source.json["meshes"][mesh.index()],
        );
        draft
            .notes
            .push(format!("{mesh}, primitive {index}: {note}"));
    }

    pub fn edit_each(&self, draft: &mut Draft, mut change: impl FnMut(&mut Value)) {
        for place in &self.0 {
            change(&mut draft.json["meshes"][place.mesh.index()]["primitives"][place.index]);
        }
    }

    /// Lets go of an attribute's accessor, and returns what of it should carry over to a new one.
    fn release(&self, draft: &mut Draft, name: &str) -> Value {
        let Some(at) = json::index(&self.declared(draft.source)["attributes"][name]) else {
            return json!({});
        };
        draft.release_accessor(at, self.count());
        without_storage(&draft.source.json["accessors"][at])
    }

    pub fn remove_attribute(&self, draft: &mut Draft, name: &str) {
        self.release(draft, name);
        self.edit_each(draft, |primitive| {
            json::remove(&mut primitive["attributes"], name);
        });
    }

    /// `like` is a buffer view whose compression the new one should share.
    pub fn set_attribute(
        &self,
        draft: &mut Draft,
        name: &str,
        column: &Column,
        like: Option<usize>,
    ) -> WriteResult<()> {
        let mut kept = self.release(draft, name);
        if name == "POSITION" {
            state_bounds(&mut kept);
        }
        let accessor = column.store_as_attribute(draft, kept, like)?;
        let at = draft.add_accessor(accessor, self.count());
        self.edit_each(draft, |primitive| primitive["attributes"][name] = at.into());
        Ok(())
    }
}

/// Has the accessor's bounds worked out when it is stored, as glTF demands of positions.
pub fn state_bounds(accessor: &mut Value) {
    for key in ["min", "max"] {
        if !accessor[key].is_array() {
            accessor[key] = json!([]);
        }
    }
}

pub fn is_influence(attribute: &str) -> bool {
    attribute.starts_with("JOINTS_") || attribute.starts_with("WEIGHTS_")
}

/// A copy of an accessor without the members that say where its data is.
pub fn without_storage(accessor: &Value) -> Value {
    let kept = json::members(accessor)
        .filter(|(key, _)| !matches!(key.as_str(), "bufferView" | "byteOffset" | "sparse"));
    kept.map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// Writes out everything in a Draco stream but the joints and weights, which the caller writes.
pub fn replace_draco(
    draft: &mut Draft,
    primitives: &Primitives,
    decoded: &draco::Decoded,
) -> WriteResult<()> {
    let declared = primitives.declared(draft.source);
    if let Some(view) = json::index(&declared["extensions"][draco::NAME]["bufferView"]) {
        draft.release_view(view, primitives.count());
    }
    let mut vertex_count = 0;
    for name in decoded.attribute_names().filter(|name| !is_influence(name)) {
        let Some(found) = decoded.attribute(name).transpose()? else {
            continue;
        };
        vertex_count = found.count;
        let column = Column {
            values: found.stored_values(),
            width: found.width,
            component: found.component,
            normalized: found.normalized,
        };
        primitives.set_attribute(draft, name, &column, None)?;
    }
    for place in &primitives.0 {
        if let Some(old) = json::index(&place.in_source(draft.source)["indices"]) {
            draft.release_accessor(old, 1);
        }
    }
    let accessor = store_indices(draft, &decoded.indices(), vertex_count)?;
    let accessor = draft.add_accessor(accessor, primitives.count());
    primitives.edit_each(draft, |primitive| {
        primitive["indices"] = accessor.into();
        if !primitive["mode"].is_null() {
            primitive["mode"] = gltf::json::mesh::TRIANGLES.into();
        }
        json::remove_extension(primitive, draco::NAME);
    });
    primitives.note(
        draft,
        "it was Draco-compressed and is now stored plain".to_owned(),
    );
    forget_draco_if_unused(&mut draft.json);
    Ok(())
}

/// Writes indices to a new view, and gives the accessor that reads them.
pub fn store_indices(
    draft: &mut Draft,
    indices: &[u32],
    vertex_count: usize,
) -> WriteResult<Value> {
    let component = if (1..usize::from(u16::MAX)).contains(&vertex_count) {
        Component::U16
    } else {
        Component::U32
    };
    let bytes = encode_indices(indices, component);
    let view = draft.add_view(&bytes, None, Some(INDEX_DATA), None)?;
    Ok(json!({
        "bufferView": view,
        "componentType": component as u32,
        "count": indices.len(),
        "type": "SCALAR",
    }))
}

pub fn encode_indices(indices: &[u32], component: Component) -> Vec<u8> {
    indices
        .iter()
        .flat_map(|index| index.to_le_bytes().into_iter().take(component.size()))
        .collect()
}

fn forget_draco_if_unused(root: &mut Value) {
    let mut primitives = json::list(&root["meshes"])
        .iter()
        .rev()
        .flat_map(|mesh| json::list(&mesh["primitives"]));
    if !primitives.any(|primitive| primitive["extensions"][draco::NAME].is_object()) {
        json::forget_extension(root, draco::NAME);
    }
}

/// Why edited numbers could not take the place of the old ones.
#[derive(Clone, Copy)]
pub enum Obstacle {
    NarrowJoints,
    Shared,
    Sparse,
    LossyFilter,
}

impl Obstacle {
    /// What the report of the save says after the attribute's name.
    pub fn note(self) -> &'static str {
        match self {
            Self::NarrowJoints => "was widened to 16 bits for a bone number above 255",
            Self::Shared => "was shared with other data, so it got its own copy",
            Self::Sparse => {
                "was sparse and had no place for the edited vertices, so it is now stored in full"
            }
            Self::LossyFilter => {
                "used a lossy meshopt filter, so it was compressed again without one"
            }
        }
    }
}

/// Overwrites some `elements` of an accessor with `column`, which holds just those. If they have no
/// place to go, it writes nothing and returns the reason.
pub fn write_in_place(
    draft: &mut Draft,
    accessor: usize,
    layout: &Layout,
    column: &Column,
    elements: &[usize],
) -> WriteResult<Option<Obstacle>> {
    let stored = Accessor::read(draft.source, accessor)?;
    let sparse_places: FxHashMap<usize, usize> = stored
        .sparse_indices()
        .iter()
        .enumerate()
        .map(|(place, &element)| (element as usize, place))
        .collect();
    let bytes = column.encode();
    let mut dense = Vec::new();
    let mut sparse = Vec::new();
    for (&element, bytes) in elements.iter().zip(bytes.chunks(column.stride())) {
        match sparse_places.get(&element) {
            Some(&place) => sparse.push((place, bytes)),
            None => dense.push((element, bytes)),
        }
    }
    if layout.dense.is_none() && !dense.is_empty() {
        return Ok(Some(Obstacle::Sparse));
    }
    let sparse_values = layout.sparse.map(|(_, _, values)| values);
    let mut places = layout.dense.iter().chain(&sparse_values);
    if !places.all(|place| draft.is_writable(place)) {
        return Ok(Some(Obstacle::LossyFilter));
    }
    if let Some(place) = &layout.dense {
        draft.write(place, &dense)?;
    }
    if let Some(place) = &sparse_values {
        draft.write(place, &sparse)?;
    }
    Ok(None)
}
