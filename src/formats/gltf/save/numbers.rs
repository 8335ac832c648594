//! Writes key times, key values and bind matrices: in place wherever they fit, and otherwise into
//! new buffer views.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::draft::Draft;
use super::plain::{Column, without_storage, write_in_place};
use crate::formats::Reading;
use crate::formats::gltf::accessor::{Accessor, Component, Layout};
use crate::formats::gltf::{json, meshopt};
use crate::model::as_short;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbers {
    /// Of `f32` values.
    bits: Vec<u32>,
    /// Numbers in one element.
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

    /// Those that were rounded to 16 bits are stored so.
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
            ..Self::floats(values, 4)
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

    /// In the type of an existing accessor, if that holds every one of them exactly.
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
            return Some(self.column()).filter(|column| column.component == component);
        }
        let least = if matches!(component, Component::I8 | Component::I16) {
            -1.0
        } else {
            0.0
        };
        let stored = |value: f32| {
            Some((value * component.unit()).round())
                .filter(|whole| whole / component.unit() == value && (least..=1.0).contains(&value))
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
    /// The old accessor is stored against the rules.
    must_move: bool,
}

/// References that shared an accessor and get the same numbers go on sharing one.
#[derive(Default)]
pub struct Replacements(BTreeMap<Replacement, Vec<Reference>>);

impl Replacements {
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
        self.0
            .entry(Replacement {
                old,
                numbers,
                must_move,
            })
            .or_default()
            .push(Reference { holder, key });
    }

    pub fn write(self, draft: &mut Draft) -> Reading<()> {
        let mut moving = BTreeMap::<Numbers, Moving>::new();
        for (replacement, references) in self.0 {
            if rewrite(draft, &replacement, references.len())? {
                continue;
            }
            let kept = replacement.old.map_or(json!({}), |old| {
                without_storage(&draft.source.json["accessors"][old])
            });
            if let Some(old) = replacement.old {
                draft.release_accessor(old, references.len());
            }
            moving
                .entry(replacement.numbers)
                .or_insert(Moving {
                    accessor: kept,
                    references: Vec::new(),
                })
                .references
                .extend(references);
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
        by_size
            .into_iter()
            .try_for_each(|(size, moving)| store_in_new_view(draft, size, moving))
    }
}

/// Numbers that need a new accessor.
struct Moving {
    /// What carries over from the old one.
    accessor: Value,
    references: Vec<Reference>,
}

/// The view is compressed if the file has compressed ones.
fn store_in_new_view(
    draft: &mut Draft,
    element_size: usize,
    mut moving: Vec<(Numbers, Moving)>,
) -> Reading<()> {
    let mut bytes = Vec::new();
    for (numbers, Moving { accessor, .. }) in &mut moving {
        append(&mut bytes, numbers, accessor);
    }
    let packed = draft
        .source
        .list("bufferViews")
        .iter()
        .position(|view| meshopt::extension(view).is_some());
    let view = draft.add_view(
        &bytes,
        Some(element_size).filter(|size| size.is_multiple_of(4)),
        None,
        packed,
    )?;
    // Only vertex data may state a stride.
    json::remove(&mut draft.json["bufferViews"][view], "byteStride");
    draft.share_view(view, moving.len() - 1);
    for (
        _,
        Moving {
            mut accessor,
            references,
        },
    ) in moving
    {
        accessor["bufferView"] = view.into();
        let at = draft.add_accessor(accessor, references.len());
        for Reference { holder, key } in references {
            let declared = draft
                .json
                .pointer_mut(&holder)
                .ok_or_else(|| format!("{holder} does not exist"))?;
            json::set(declared, key, Some(at.into()));
        }
    }
    Ok(())
}

/// Returns whether the numbers could take the place of the old ones.
fn rewrite(
    draft: &mut Draft,
    Replacement {
        old,
        numbers,
        must_move,
    }: &Replacement,
    users: usize,
) -> Reading<bool> {
    let Some(old) = old.filter(|&old| !must_move && Accessor::read(draft.source, old).is_ok())
    else {
        return Ok(false);
    };
    let layout = Layout::of(draft.source, old)?;
    let Some(column) = numbers
        .column_like(&layout)
        .filter(|_| draft.is_private(old, &layout, users))
    else {
        return Ok(false);
    };
    let is_written = write_in_place(
        draft,
        old,
        &layout,
        &column,
        &Vec::from_iter(0..layout.count),
    )?
    .is_none();
    if is_written {
        Column::restate_bounds(&mut draft.json["accessors"][old], || &column);
    }
    Ok(is_written)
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
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    json::set(
        accessor,
        "normalized",
        column.normalized.then_some(true.into()),
    );
    accessor["componentType"] = (column.component as u32).into();
    accessor["count"] = (column.values.len() / column.width).into();
    accessor["type"] = match column.width {
        1 => "SCALAR".into(),
        16 => "MAT4".into(),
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
