//! Writes key times, key values and bind matrices: in place wherever they fit, and otherwise into
//! new buffer views.

use std::collections::BTreeMap;

use glam::Mat4;
use serde_json::{Value, json};

use super::buffers::ALIGNMENT;
use super::draft::Draft;
use super::error::{WriteError, WriteResult};
use super::plain::{Column, without_storage, write_in_place};
use crate::formats::gltf::accessor::{Accessor, Component, Layout};
use crate::formats::gltf::{json, meshopt};
use crate::model::as_short;

const QUATERNION_WIDTH: usize = 4;
const MATRIX_WIDTH: usize = 16;

/// The contents of an accessor that is to be written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbers {
    /// The `f32` values are kept as bits, so that they can be the key of a map.
    bits: Vec<u32>,
    /// How many numbers one element has.
    width: usize,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Floats,
    /// Floats whose accessor must state their bounds.
    Times,
    /// Quaternions that 16 bits hold exactly.
    ShortRotations,
    /// Bytes that are 0 or 1.
    Switches,
}

impl Numbers {
    pub fn floats(values: &[f32], width: usize) -> Self {
        Self {
            bits: bytemuck::cast_slice(values).to_vec(),
            width,
            kind: Kind::Floats,
        }
    }

    pub fn matrices(matrices: &[Mat4]) -> Self {
        Self::floats(bytemuck::cast_slice(matrices), MATRIX_WIDTH)
    }

    /// Rotations that were rounded to 16 bits are stored in 16 bits.
    pub fn rotations(values: &[f32]) -> Self {
        let is_short = values
            .iter()
            .all(|&value| as_short(value).to_bits() == value.to_bits() && value.abs() <= 1.0)
            && values.iter().any(|value| value.fract() != 0.0);
        Self {
            kind: if is_short {
                Kind::ShortRotations
            } else {
                Kind::Floats
            },
            ..Self::floats(values, QUATERNION_WIDTH)
        }
    }

    pub fn times(times_secs: &[f32]) -> Self {
        Self {
            kind: Kind::Times,
            ..Self::floats(times_secs, 1)
        }
    }

    pub fn switches(values: &[f32]) -> Self {
        Self {
            kind: Kind::Switches,
            ..Self::floats(values, 1)
        }
    }

    /// Whether they are as many as the others, and of the same type.
    pub fn has_form_of(&self, other: &Self) -> bool {
        self.bits.len() == other.bits.len() && self.kind == other.kind
    }

    fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.bits)
    }

    fn column(&self) -> Column {
        if self.kind == Kind::ShortRotations {
            let values = self
                .values()
                .iter()
                .map(|value| (value * Component::I16.unit()).round())
                .collect();
            return Column {
                values,
                width: self.width,
                component: Component::I16,
                normalized: true,
            };
        }
        let component = if self.kind == Kind::Switches {
            Component::U8
        } else {
            Component::F32
        };
        Column {
            values: self.values().to_vec(),
            width: self.width,
            component,
            normalized: false,
        }
    }

    /// The numbers in the type of an existing accessor, if that holds every one of them exactly.
    fn column_like(&self, layout: &Layout) -> Option<Column> {
        let Layout {
            component,
            normalized,
            ..
        } = *layout;
        if layout.width != self.width || layout.count * layout.width != self.bits.len() {
            return None;
        }
        if !normalized || component == Component::F32 {
            let column = self.column();
            return (column.component == component).then_some(column);
        }
        let least = if matches!(component, Component::I8 | Component::I16) {
            -1.0
        } else {
            0.0
        };
        let stored = |value: f32| {
            let whole = (value * component.unit()).round();
            let is_exact = whole / component.unit() == value && (least..=1.0).contains(&value);
            is_exact.then_some(whole)
        };
        let values = self
            .values()
            .iter()
            .copied()
            .map(stored)
            .collect::<Option<_>>()?;
        Some(Column {
            values,
            width: self.width,
            component,
            normalized,
        })
    }
}

/// A member of the JSON that names an accessor.
struct Reference {
    /// A JSON pointer to the object that has it.
    holder: String,
    key: &'static str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Replacement {
    /// The accessor that the references lead to now.
    old: Option<usize>,
    numbers: Numbers,
    /// The old accessor is stored against glTF's rules, so it cannot be reused.
    must_move: bool,
}

/// References that shared an accessor and get the same numbers go on sharing one.
#[derive(Default)]
pub struct Replacements(BTreeMap<Replacement, Vec<Reference>>);

impl Replacements {
    /// Asks for the member `key` of the object at the JSON pointer `holder` to lead to `numbers`.
    pub fn add(
        &mut self,
        draft: &Draft,
        holder: String,
        key: &'static str,
        numbers: Numbers,
        must_move: bool,
    ) {
        let old = draft
            .json
            .pointer(&holder)
            .and_then(|holder| json::index(&holder[key]));
        let replacement = Replacement {
            old,
            numbers,
            must_move,
        };
        self.0
            .entry(replacement)
            .or_default()
            .push(Reference { holder, key });
    }

    pub fn write(self, draft: &mut Draft) -> WriteResult<()> {
        let mut moving = BTreeMap::<Numbers, NewAccessor>::new();
        for (replacement, references) in self.0 {
            if overwrite(draft, &replacement, references.len())? {
                continue;
            }
            let kept = replacement.old.map_or(json!({}), |old| {
                without_storage(&draft.source.json["accessors"][old])
            });
            if let Some(old) = replacement.old {
                draft.release_accessor(old, references.len());
            }
            let new = moving.entry(replacement.numbers).or_insert(NewAccessor {
                accessor: kept,
                references: Vec::new(),
            });
            new.references.extend(references);
        }
        // glTF forbids bind matrices and keys to share a view, and meshopt packs elements of one
        // size.
        let mut by_size = BTreeMap::<usize, Vec<_>>::new();
        for (numbers, moving) in moving {
            let column = numbers.column();
            by_size
                .entry(column.width * column.component.size())
                .or_default()
                .push((numbers, moving));
        }
        for (element_size, moving) in by_size {
            store_in_new_view(draft, element_size, moving)?;
        }
        Ok(())
    }
}

/// Numbers that need a new accessor.
struct NewAccessor {
    /// What carries over from the old one.
    accessor: Value,
    references: Vec<Reference>,
}

/// The view is compressed if the file has compressed ones.
fn store_in_new_view(
    draft: &mut Draft,
    element_size: usize,
    mut moving: Vec<(Numbers, NewAccessor)>,
) -> WriteResult<()> {
    let mut bytes = Vec::new();
    for (numbers, NewAccessor { accessor, .. }) in &mut moving {
        append(&mut bytes, numbers, accessor);
    }
    let compressed_view = draft
        .source
        .list("bufferViews")
        .iter()
        .position(|view| meshopt::extension(view).is_some());
    // The compression needs the stride.
    let stride = element_size
        .is_multiple_of(ALIGNMENT)
        .then_some(element_size);
    let view = draft.add_view(&bytes, stride, None, compressed_view)?;
    // Only vertex data may state a stride.
    json::remove(&mut draft.json["bufferViews"][view], "byteStride");
    draft.share_view(view, moving.len() - 1);
    for (_, moved) in moving {
        let NewAccessor {
            mut accessor,
            references,
        } = moved;
        accessor["bufferView"] = view.into();
        let at = draft.add_accessor(accessor, references.len());
        for Reference { holder, key } in references {
            let Some(declared) = draft.json.pointer_mut(&holder) else {
                return Err(WriteError::MissingObject { pointer: holder });
            };
            json::set(declared, key, Some(at.into()));
        }
    }
    Ok(())
}

/// Returns whether the numbers could take the place of the old ones.
fn overwrite(draft: &mut Draft, replacement: &Replacement, users: usize) -> WriteResult<bool> {
    let Some(old) = replacement.old else {
        return Ok(false);
    };
    if replacement.must_move || Accessor::read(draft.source, old).is_err() {
        return Ok(false);
    }
    let layout = Layout::of(draft.source, old)?;
    let Some(column) = replacement.numbers.column_like(&layout) else {
        return Ok(false);
    };
    if !draft.is_private(old, &layout, users) {
        return Ok(false);
    }
    let elements = Vec::from_iter(0..layout.count);
    let obstacle = write_in_place(draft, old, &layout, &column, &elements)?;
    if obstacle.is_none() {
        Column::restate_bounds(&mut draft.json["accessors"][old], || &column);
    }
    Ok(obstacle.is_none())
}

/// Adds the numbers to `bytes`, and completes `accessor` to read them there, but for its view.
fn append(bytes: &mut Vec<u8>, numbers: &Numbers, accessor: &mut Value) {
    let column = numbers.column();
    json::set(
        accessor,
        "byteOffset",
        (!bytes.is_empty()).then(|| bytes.len().into()),
    );
    for &value in &column.values {
        column.component.write(value, bytes);
    }
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
    json::set(
        accessor,
        "normalized",
        column.normalized.then_some(true.into()),
    );
    accessor["componentType"] = (column.component as u32).into();
    accessor["count"] = (column.values.len() / column.width).into();
    accessor["type"] = match column.width {
        1 => "SCALAR".into(),
        MATRIX_WIDTH => "MAT4".into(),
        width => format!("VEC{width}").into(),
    };
    for key in ["min", "max"] {
        json::set(
            accessor,
            key,
            (numbers.kind == Kind::Times).then(|| json!([])),
        );
    }
    Column::restate_bounds(accessor, || &column);
}
