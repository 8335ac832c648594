//! Gives the vertices that an edit split off the attributes that the scene does not hold, such as a
//! third UV set.

use serde_json::Value;

use super::draft::Draft;
use super::error::WriteResult;
use super::plain::{Column, Primitives, is_influence, without_storage};
use crate::formats::gltf::accessor::Accessor;
use crate::formats::gltf::json;
use crate::formats::gltf::unmodelled::{MODELLED, MODELLED_IN_MORPHS};
use crate::model::Surface;

pub fn extend_unmodelled(
    draft: &mut Draft,
    primitives: &Primitives,
    surface: &Surface,
) -> WriteResult<()> {
    let declared = &primitives.declared(draft.source)["attributes"];
    for (name, reference) in json::members(declared) {
        if !MODELLED.contains(&name.as_str())
            && !is_influence(name)
            && let Some(column) = extended(draft, reference, surface)?
        {
            primitives.set_attribute(draft, name, &column, None)?;
        }
    }
    Ok(())
}

/// The same for one morph target, whose JSON is still that of the file.
pub fn extend_target(
    draft: &mut Draft,
    primitives: &Primitives,
    surface: &Surface,
    target: &mut Value,
) -> WriteResult<()> {
    for (name, reference) in target.as_object_mut().into_iter().flatten() {
        if !MODELLED_IN_MORPHS.contains(&name.as_str())
            && let Some(old) = json::index(reference)
            && let Some(column) = extended(draft, reference, surface)?
        {
            draft.release_accessor(old, primitives.count());
            let kept = without_storage(&draft.source.json["accessors"][old]);
            let accessor = column.store_as_attribute(draft, kept, None)?;
            *reference = draft.add_accessor(accessor, primitives.count()).into();
        }
    }
    Ok(())
}

/// The accessor's numbers with those of the copies after them. `None` if there are no copies.
fn extended(draft: &Draft, reference: &Value, surface: &Surface) -> WriteResult<Option<Column>> {
    let Some(at) = json::index(reference).filter(|_| !surface.copied_from.is_empty()) else {
        return Ok(None);
    };
    let stored = Accessor::read(draft.source, at)?;
    let width = stored.width;
    let mut values = stored.stored_values();
    values.resize(
        (surface.vertex_count() - surface.copied_from.len()) * width,
        0.0,
    );
    for &original in &surface.copied_from {
        let start = original as usize * width;
        values.extend_from_within(start..start + width);
    }
    Ok(Some(Column {
        values,
        width,
        component: stored.component,
        normalized: stored.normalized,
    }))
}
