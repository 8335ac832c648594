//! Writes new meshes, and the attributes, indices and morph targets that changed in old ones.

use std::collections::BTreeSet;

use bytemuck::Pod;
use serde_json::{Value, json};

use super::draft::Draft;
use super::error::WriteResult;
use super::plain::{Column, Primitives, store_indices};
use super::{morphs, split_vertices, weights};
use crate::formats::changes::{ChangeSet, RigChanges};
use crate::formats::gltf::json;
use crate::model::{Mesh, Primitive, Scene, Surface, SurfaceId, Topology};

pub fn is_changed(changes: &ChangeSet) -> bool {
    !changes.rig.surfaces.is_empty() || changes.weights.iter().any(|change| change.rows.is_none())
}

pub fn rename(root: &mut Value, changes: &RigChanges) {
    for (id, mesh) in &changes.meshes {
        json::set_name(json::entry_mut(root, "meshes", id.index()), &mesh.name);
    }
}

pub fn patch(draft: &mut Draft, stored: &Scene, changes: &ChangeSet) -> WriteResult<()> {
    let reshaped = changes
        .weights
        .iter()
        .filter(|change| change.rows.is_none())
        .map(|change| change.surface);
    let changed: BTreeSet<SurfaceId> = changes
        .rig
        .surfaces
        .keys()
        .copied()
        .chain(reshaped)
        .collect();
    for id in changed {
        patch_surface(draft, stored, changes, id)?;
    }
    Ok(())
}

fn patch_surface(
    draft: &mut Draft,
    stored: &Scene,
    changes: &ChangeSet,
    id: SurfaceId,
) -> WriteResult<()> {
    let before = stored
        .rig
        .surfaces
        .get(id.index())
        .map(|surface| &**surface);
    let Some(surface) = changes.rig.surfaces.get(&id).or(before) else {
        return Ok(());
    };
    let primitives = match before {
        Some(before) => Primitives::of(draft.source, before)?,
        None => add_primitives(draft, surface),
    };
    let stored_mesh = stored.rig.meshes.get(surface.mesh.index());
    let mesh = changes.rig.meshes.get(&surface.mesh).or(stored_mesh);
    if before.is_some() {
        split_vertices::extend_unmodelled(draft, &primitives, surface)?;
    }
    write_surface(
        draft,
        &primitives,
        before,
        surface,
        mesh.unwrap_or(&Mesh::default()),
    )?;

    let change = changes.weights.iter().find(|change| change.surface == id);
    let loses_flaw =
        before.is_some_and(|before| before.weight_flaw != surface.weight_flaw && !before.was_draco);
    if loses_flaw || change.is_some_and(|change| change.rows.is_none()) {
        let influences = change.map_or_else(|| &stored.weights[id], |change| &change.edited);
        weights::write_whole(draft, &primitives, influences)?;
    }
    Ok(())
}

fn add_primitives(draft: &mut Draft, surface: &Surface) -> Primitives {
    let mesh = json::entry_mut(&mut draft.json, "meshes", surface.mesh.index());
    let places = surface
        .primitives
        .iter()
        .map(|primitive| primitive.file_index);
    // The primitives of a later surface may lie between these.
    while places
        .clone()
        .any(|place| place >= json::list(&mesh["primitives"]).len())
    {
        json::push(mesh, "primitives", json!({"attributes": {}}));
    }
    Primitives::new(surface.mesh, places)
}

/// `before` is `None` for a new surface.
fn write_surface(
    draft: &mut Draft,
    primitives: &Primitives,
    before: Option<&Surface>,
    surface: &Surface,
    mesh: &Mesh,
) -> WriteResult<()> {
    let blank = Surface::default();
    let old = before.unwrap_or(&blank);
    // The mesh cannot change, and the last four only describe how the file stores the rest.
    let Surface {
        positions,
        normals,
        tangents,
        uvs,
        colours,
        morphs: own_morphs,
        primitives: own_primitives,
        mesh: _,
        copied_from: _,
        was_draco: _,
        has_unread_sets: _,
        weight_flaw: _,
    } = surface;
    write_attribute(draft, primitives, "POSITION", &old.positions, positions)?;
    write_attribute(draft, primitives, "NORMAL", &old.normals, normals)?;
    write_attribute(draft, primitives, "TANGENT", &old.tangents, tangents)?;
    write_attribute(draft, primitives, "TEXCOORD_0", &old.uvs[0], &uvs[0])?;
    write_attribute(draft, primitives, "TEXCOORD_1", &old.uvs[1], &uvs[1])?;
    write_attribute(draft, primitives, "COLOR_0", &old.colours, colours)?;
    let is_same_morph = old.morphs.starts == own_morphs.starts
        && has_same_bits(&old.morphs.deltas, &own_morphs.deltas);
    let is_stale = before.is_none()
        || !is_same_morph
        || !surface.copied_from.is_empty()
        || mesh.compacts_morphs;
    if mesh.morph_sources.is_some() || (is_stale && !mesh.morph_names.is_empty()) {
        morphs::write(draft, primitives, before, surface, mesh)?;
    }
    for (at, primitive) in own_primitives.iter().enumerate() {
        write_primitive(draft, surface, old.primitives.get(at), primitive)?;
    }
    Ok(())
}

fn has_same_bits<T: Pod>(own: &[T], other: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(own) == bytemuck::cast_slice::<T, u8>(other)
}

fn write_attribute<T: Pod>(
    draft: &mut Draft,
    primitives: &Primitives,
    name: &str,
    old: &[T],
    new: &[T],
) -> WriteResult<()> {
    if has_same_bits(old, new) {
        return Ok(());
    }
    if new.is_empty() {
        primitives.remove_attribute(draft, name);
        return Ok(());
    }
    primitives.set_attribute(draft, name, &Column::of_floats(new), None)
}

fn write_primitive(
    draft: &mut Draft,
    surface: &Surface,
    before: Option<&Primitive>,
    primitive: &Primitive,
) -> WriteResult<()> {
    let Primitive {
        file_index,
        topology,
        indices,
        material,
    } = primitive;
    let mut declared = draft.json["meshes"][surface.mesh.index()]["primitives"][file_index].clone();
    if before.is_none_or(|before| before.topology != *topology || before.indices[..] != indices[..])
    {
        if let Some(old) = json::index(&declared["indices"]) {
            draft.release_accessor(old, 1);
        }
        let accessor = store_indices(draft, indices, surface.vertex_count())?;
        declared["indices"] = draft.add_accessor(accessor, 1).into();
        let mode = match topology {
            Topology::Points => Some(gltf::json::mesh::POINTS),
            Topology::Lines => Some(gltf::json::mesh::LINES),
            Topology::Triangles => None,
        };
        json::set(&mut declared, "mode", mode.map(Value::from));
    }
    if before.and_then(|before| before.material) != *material {
        json::set(&mut declared, "material", material.map(Value::from));
    }
    draft.json["meshes"][surface.mesh.index()]["primitives"][file_index] = declared;
    Ok(())
}
