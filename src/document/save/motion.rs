//! Writes repaired bind matrices and rotations into a draft.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::draft::Draft;
use super::plain::{Column, without_storage};
use super::weights::write_in_place;
use crate::document::accessor::{Accessor, Component, Layout};
use crate::document::{Reading, json};
use crate::scene::Rig;

pub fn patch(draft: &mut Draft, stored: &Rig, edited: &Rig) -> Reading<()> {
    if stored.motion_revision == edited.motion_revision {
        return Ok(());
    }
    // Each list of numbers that replaces an accessor's, with the references that should lead to it.
    let mut replacements = BTreeMap::<(usize, Vec<u32>), Vec<String>>::new();
    let mut replace = |pointer: String, numbers: &[f32]| {
        let accessor = draft
            .source
            .json
            .pointer(&pointer)
            .and_then(json::index)
            .ok_or_else(|| format!("{pointer} names no accessor"))?;
        replacements.entry((accessor, bytemuck::cast_slice(numbers).to_vec())).or_default().push(pointer);
        Reading::Ok(())
    };
    for (at, (_, skin)) in
        stored.skins.iter().zip(&edited.skins).enumerate().filter(|(_, (old, new))| old != new)
    {
        replace(format!("/skins/{at}/inverseBindMatrices"), bytemuck::cast_slice(&skin.joint_from_mesh))?;
    }
    for (old, clip) in stored.clips.iter().zip(&edited.clips) {
        let changed = old
            .channels
            .iter()
            .zip(&clip.channels)
            .filter(|(old, new)| !Arc::ptr_eq(&old.values, &new.values));
        let by_sampler: BTreeMap<_, _> =
            changed.filter_map(|(_, channel)| Some((channel.sampler?, &channel.values))).collect();
        for (sampler, values) in by_sampler {
            replace(format!("/animations/{}/samplers/{sampler}/output", clip.file_index), values)?;
        }
    }
    for ((accessor, bits), pointers) in replacements {
        write(draft, accessor, bytemuck::cast_slice(&bits), &pointers)?;
    }
    // A rotation is off in the edited rig alone when its repair was saved and then undone.
    for ((id, old), (_, new)) in stored.nodes.iter().zip(edited.nodes.iter()) {
        if old.raw_rotation != new.raw_rotation {
            let rotation = new.raw_rotation.unwrap_or(new.rest.parts().rotation);
            draft.json["nodes"][id.index()]["rotation"] = json!(rotation);
        }
    }
    Ok(())
}

/// `numbers` replace the first of the accessor's; a skin may have more bind matrices than joints.
fn write(draft: &mut Draft, accessor: usize, numbers: &[f32], pointers: &[String]) -> Reading<()> {
    let (layout, old) = (Layout::of(draft.source, accessor)?, Accessor::read(draft.source, accessor)?);
    let (component, normalized) = (layout.component, layout.normalized && layout.component != Component::F32);
    let mut values: Vec<f32> = numbers
        .iter()
        .map(|&number| if normalized { (number * component.unit()).round() } else { number })
        .collect();
    values.extend(old.stored_values().iter().skip(numbers.len()));
    let column = Column { values, width: layout.width, component, normalized };
    let count = column.values.len() / layout.width;
    let fits = count == layout.count && draft.is_private(accessor, &layout, pointers.len());
    if fits && write_in_place(draft, accessor, &layout, &column, &(0..count).collect::<Vec<_>>())?.is_none() {
        Column::restate_bounds(&mut draft.json["accessors"][accessor], || &column);
        return Ok(());
    }
    let mut declared = without_storage(&draft.source.json["accessors"][accessor]);
    draft.release_accessor(accessor, pointers.len());
    declared["bufferView"] = draft.add_view(&column.encode(), None, None, None)?.into();
    declared["count"] = count.into();
    Column::restate_bounds(&mut declared, || &column);
    let added = Value::from(draft.add_accessor(declared, pointers.len()));
    pointers.iter().for_each(|pointer| {
        draft.json.pointer_mut(pointer).into_iter().for_each(|reference| reference.clone_from(&added))
    });
    let note = "repaired keys or bind matrices that were shared, sparse or filtered are now stored plainly"
        .to_owned();
    if !draft.notes.contains(&note) {
        draft.notes.push(note);
    }
    Ok(())
}
