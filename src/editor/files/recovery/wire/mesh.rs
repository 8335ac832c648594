//! Meshes and their vertices in the recovery format.
//!
//! Each type is a frozen copy of its namesake in [`model`], which explains the fields. The parent
//! module has the rules for changing them, and explains `wire_enum!`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::convert_all;
use super::packed::Packed;
use crate::model;
use crate::model::MeshId;

#[derive(Serialize, Deserialize)]
pub(super) struct Mesh {
    name: String,
    morph_names: Vec<String>,
    /// Each source is a mesh and a target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    morph_sources: Option<Vec<Option<(u32, usize)>>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    compacts_morphs: bool,
    #[serde(default)]
    origin: Option<MeshOrigin>,
}

impl From<model::Mesh> for Mesh {
    fn from(mesh: model::Mesh) -> Self {
        let model::Mesh {
            name,
            morph_names,
            origin,
            morph_sources,
            compacts_morphs,
        } = mesh;
        Self {
            name,
            morph_names,
            origin: origin.map(Into::into),
            compacts_morphs,
            morph_sources: morph_sources.map(|sources| {
                sources
                    .into_iter()
                    .map(|source| source.map(|each| (each.mesh.0, each.target)))
                    .collect()
            }),
        }
    }
}

impl From<Mesh> for model::Mesh {
    fn from(mesh: Mesh) -> Self {
        let Mesh {
            name,
            morph_names,
            origin,
            morph_sources,
            compacts_morphs,
        } = mesh;
        Self {
            name,
            morph_names,
            origin: origin.map(Into::into),
            compacts_morphs,
            morph_sources: morph_sources.map(|sources| {
                sources
                    .into_iter()
                    .map(|source| source.map(morph_source))
                    .collect()
            }),
        }
    }
}

fn morph_source((mesh, target): (u32, usize)) -> model::MorphSource {
    model::MorphSource {
        mesh: MeshId(mesh),
        target,
    }
}

#[derive(Serialize, Deserialize)]
struct MeshOrigin {
    /// The index of the added file that the mesh came from, or `None` for the open file.
    pack: Option<usize>,
    mesh: u32,
    node: Option<usize>,
    primitives: Vec<usize>,
}

impl From<model::MeshOrigin> for MeshOrigin {
    fn from(mesh_origin: model::MeshOrigin) -> Self {
        let model::MeshOrigin {
            pack,
            mesh,
            node,
            primitives,
        } = mesh_origin;
        Self {
            pack,
            mesh: mesh.0,
            node,
            primitives,
        }
    }
}

impl From<MeshOrigin> for model::MeshOrigin {
    fn from(mesh_origin: MeshOrigin) -> Self {
        let MeshOrigin {
            pack,
            mesh,
            node,
            primitives,
        } = mesh_origin;
        Self {
            pack,
            mesh: MeshId(mesh),
            node,
            primitives,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Surface {
    mesh: u32,
    primitives: Vec<Primitive>,
    positions: Packed<[f32; 3]>,
    normals: Packed<[f32; 3]>,
    tangents: Packed<[f32; 4]>,
    uvs: [Packed<[f32; 2]>; 2],
    colours: Packed<[f32; 4]>,
    morphs: Morphs,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    copied_from: Vec<u32>,
    was_draco: bool,
    /// The file has sets of joints and weights that could not be read.
    has_unread_sets: bool,
    weight_flaw: Option<WeightFlaw>,
}

impl From<model::Surface> for Surface {
    fn from(surface: model::Surface) -> Self {
        let model::Surface {
            mesh,
            primitives,
            positions,
            normals,
            tangents,
            uvs,
            colours,
            morphs,
            copied_from,
            was_draco,
            has_unread_sets,
            weight_flaw,
        } = surface;
        Self {
            mesh: mesh.0,
            primitives: convert_all(primitives),
            positions: Packed::of(positions, |vector| vector.to_array()),
            normals: Packed::of(normals, |vector| vector.to_array()),
            tangents: Packed::of(tangents, |vector| vector.to_array()),
            uvs: uvs.map(|set| Packed::of(set, |uv| uv.to_array())),
            colours: Packed::of(colours, |vector| vector.to_array()),
            morphs: morphs.into(),
            copied_from,
            was_draco,
            has_unread_sets,
            weight_flaw: weight_flaw.map(Into::into),
        }
    }
}

impl From<Surface> for model::Surface {
    fn from(surface: Surface) -> Self {
        let Surface {
            mesh,
            primitives,
            positions,
            normals,
            tangents,
            uvs,
            colours,
            morphs,
            copied_from,
            was_draco,
            has_unread_sets,
            weight_flaw,
        } = surface;
        Self {
            mesh: MeshId(mesh),
            primitives: convert_all(primitives),
            positions: positions.unpack(Vec3::from_array),
            normals: normals.unpack(Vec3::from_array),
            tangents: tangents.unpack(Vec4::from_array),
            uvs: uvs.map(|set| set.unpack(Vec2::from_array)),
            colours: colours.unpack(Vec4::from_array),
            morphs: morphs.into(),
            copied_from,
            was_draco,
            has_unread_sets,
            weight_flaw: weight_flaw.map(Into::into),
        }
    }
}

wire_enum! {
    WeightFlaw for WeightFlaw {
        JointType = JointType,
        NotNormalized = NotNormalized,
    }
}

#[derive(Serialize, Deserialize)]
struct Primitive {
    file_index: usize,
    topology: Topology,
    indices: Packed<u32>,
    material: Option<usize>,
}

impl From<model::Primitive> for Primitive {
    fn from(primitive: model::Primitive) -> Self {
        let model::Primitive {
            file_index,
            topology,
            indices,
            material,
        } = primitive;
        Self {
            file_index,
            topology: topology.into(),
            indices: Packed(indices.to_vec()),
            material,
        }
    }
}

impl From<Primitive> for model::Primitive {
    fn from(primitive: Primitive) -> Self {
        let Primitive {
            file_index,
            topology,
            indices,
            material,
        } = primitive;
        Self {
            file_index,
            topology: topology.into(),
            indices: indices.0.into(),
            material,
        }
    }
}

wire_enum! {
    Topology for Topology {
        Points = Points,
        Lines = Lines,
        Triangles = Triangles,
    }
}

#[derive(Serialize, Deserialize)]
struct Morphs {
    /// Vertex `v` owns `deltas[starts[v]..starts[v + 1]]`.
    starts: Packed<u32>,
    deltas: Packed<MorphDelta>,
}

impl From<model::Morphs> for Morphs {
    fn from(morphs: model::Morphs) -> Self {
        let model::Morphs { starts, deltas } = morphs;
        Self {
            starts: Packed(starts),
            deltas: Packed::of(deltas, Into::into),
        }
    }
}

impl From<Morphs> for model::Morphs {
    fn from(morphs: Morphs) -> Self {
        let Morphs { starts, deltas } = morphs;
        Self {
            starts: starts.0,
            deltas: deltas.unpack(Into::into),
        }
    }
}

/// What one morph target does to one vertex. It is packed as 40 bytes, in the order of its fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MorphDelta {
    position: [f32; 3],
    normal: [f32; 3],
    tangent: [f32; 3],
    target: u32,
}

impl From<model::MorphDelta> for MorphDelta {
    fn from(morph_delta: model::MorphDelta) -> Self {
        let model::MorphDelta {
            position,
            normal,
            tangent,
            target,
        } = morph_delta;
        Self {
            position: position.to_array(),
            normal: normal.to_array(),
            tangent: tangent.to_array(),
            target,
        }
    }
}

impl From<MorphDelta> for model::MorphDelta {
    fn from(morph_delta: MorphDelta) -> Self {
        let MorphDelta {
            position,
            normal,
            tangent,
            target,
        } = morph_delta;
        Self {
            position: Vec3::from_array(position),
            normal: Vec3::from_array(normal),
            tangent: Vec3::from_array(tangent),
            target,
        }
    }
}

const _: () = assert!(size_of::<MorphDelta>() == 40);
