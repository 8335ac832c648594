//! Writes each mesh, and gives it to its nodes.

use std::collections::BTreeMap;

use glam::DMat4;
use serde_json::{Value, json};

use super::corners::{Placement, Vertices};
use super::deformers::deformer;
use super::materials::{Materials, ensure_uvs};
use super::nodes;
use super::nodes::NodeIndices;
use super::{element_index, matrix, morphs, skins};
use crate::formats::ReadResult;
use crate::formats::error::FbxError;
use crate::formats::gltf::builder::{FLOAT, Glb, UNSIGNED_INT, UNSIGNED_SHORT, Usage};
use crate::geometry::Bounds;
use crate::model::MeshId;

/// A glTF node that shows a mesh.
pub struct Holder<'a> {
    pub node: usize,
    pub mesh: &'a ufbx::Mesh,
}

pub fn add<'a>(
    glb: &mut Glb,
    scene: &'a ufbx::Scene,
    indices: &NodeIndices,
    materials: &mut Materials,
) -> ReadResult<Vec<Holder<'a>>> {
    let mut holders = Vec::new();
    let mut rigid_meshes: BTreeMap<_, MeshId> = BTreeMap::new();
    let mut written_skins = skins::WrittenSkins::default();
    for node in &scene.nodes {
        let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else {
            continue;
        };
        if let Some(skin) = deformer(mesh) {
            // In the world's space, a skinned mesh is upright and in metres even where an engine
            // shows it unposed.
            let placement = Placement::new(matrix(&node.geometry_to_world));
            let joints = skins::Joints::of(skin, indices, &placement);
            let mesh_id = add_mesh(glb, materials, node, mesh, &placement, Some(&joints))?;
            let skin_id = written_skins.add(glb, &joints)?;
            let mut entry = json!({
                "name": nodes::own_name(node),
                "mesh": mesh_id.index(),
                "skin": skin_id.index(),
            });
            nodes::hide_like(node, &mut entry, glb);
            let holder = glb.push("nodes", entry);
            nodes::show_in_scene(glb, holder);
            holders.push(Holder { node: holder, mesh });
        } else if let Some(holder) = indices.of(node) {
            // Nodes that show one geometry with the same materials share a mesh.
            let own_materials = node
                .materials
                .iter()
                .map(|each| element_index(&each.element));
            let key = (element_index(&mesh.element), Vec::from_iter(own_materials));
            let unmoved = Placement::new(DMat4::IDENTITY);
            let mesh_id = match rigid_meshes.get(&key) {
                Some(&known) => known,
                None => add_mesh(glb, materials, node, mesh, &unmoved, None)?,
            };
            rigid_meshes.insert(key, mesh_id);
            glb.json["nodes"][holder]["mesh"] = mesh_id.index().into();
            holders.push(Holder { node: holder, mesh });
        }
    }
    Ok(holders)
}

/// The mesh gets one primitive for each material, and they share their vertices.
fn add_mesh(
    glb: &mut Glb,
    materials: &mut Materials,
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    placement: &Placement,
    joints: Option<&skins::Joints>,
) -> ReadResult<MeshId> {
    let name = nodes::own_name(node);
    let vertices = Vertices::of(mesh, placement);
    let is_finite = vertices
        .positions
        .iter()
        .all(|position| position.is_finite());
    if vertices.positions.is_empty() || !is_finite {
        let node = name.to_owned();
        return Err(FbxError::NonFinitePosition { node }.into());
    }
    let mut attributes = add_attributes(glb, &vertices)?;
    if let Some(joints) = joints {
        joints.add_weights(glb, &vertices.points, &mut attributes)?;
    }
    let mut entry = json!({ "name": name });
    let targets = morphs::add(glb, mesh, &vertices, placement, &mut entry)?;
    let mut primitives = Vec::new();
    for (slot, triangles) in vertices.triangles.iter().enumerate() {
        if triangles.is_empty() {
            continue;
        }
        let mut primitive =
            json!({ "attributes": attributes, "indices": add_indices(glb, triangles)? });
        if let Some(material) = node.materials.get(slot).or(mesh.materials.get(slot)) {
            primitive["material"] = materials.index(glb, material, mesh)?.into();
            ensure_uvs(glb, &mut primitive, vertices.points.len())?;
        }
        if !targets.is_empty() {
            primitive["targets"] = targets.clone().into();
        }
        primitives.push(primitive);
    }
    entry["primitives"] = primitives.into();
    Ok(MeshId::new(glb.push("meshes", entry)))
}

fn add_attributes(glb: &mut Glb, vertices: &Vertices) -> ReadResult<Value> {
    let mut floats = |numbers: &[f32], width| glb.accessor(numbers, FLOAT, width, Usage::Vertices);
    let positions = floats(bytemuck::cast_slice(&vertices.positions), 3)?;
    let normals = floats(bytemuck::cast_slice(&vertices.normals), 3)?;
    let mut attributes = json!({ "POSITION": positions, "NORMAL": normals });
    for (set, uvs) in vertices.uv_sets.iter().enumerate() {
        attributes[format!("TEXCOORD_{set}")] = floats(bytemuck::cast_slice(uvs), 2)?.into();
    }
    if !vertices.colours.is_empty() {
        attributes["COLOR_0"] = floats(bytemuck::cast_slice(&vertices.colours), 4)?.into();
    }
    let Bounds { min, max } = Bounds::of(vertices.positions.iter().copied());
    glb.set_bounds(positions, &min.to_array(), &max.to_array());
    Ok(attributes)
}

fn add_indices(glb: &mut Glb, indices: &[u32]) -> ReadResult<usize> {
    // The largest 16-bit number restarts a strip, so it is no index.
    let short = |&index: &u32| u16::try_from(index).ok().filter(|&index| index < u16::MAX);
    match indices.iter().map(short).collect::<Option<Vec<u16>>>() {
        Some(shorts) => glb.accessor(&shorts, UNSIGNED_SHORT, 1, Usage::Indices),
        None => glb.accessor(indices, UNSIGNED_INT, 1, Usage::Indices),
    }
}
