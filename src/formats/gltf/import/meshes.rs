//! Reads meshes as surfaces, each made of the primitives that share their vertices.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde_json::Value;

use super::topology::unroll;
use super::{reference, weights};
use crate::formats::error::{AccessorError, MeshError};
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::formats::gltf::primitives::{TRIANGLES, group_primitives, mode_of};
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{draco, json};
use crate::formats::{ReadError, ReadResult};
use crate::model::{
    Indices, Influences, Mesh, MeshId, MorphDelta, Morphs, Primitive, Surface, Topology,
    VertexIndex, WeightFlaw,
};

pub fn morph_count(mesh: &Value) -> usize {
    json::list(&mesh["primitives"])
        .iter()
        .map(|primitive| json::list(&primitive["targets"]).len())
        .max()
        .unwrap_or(0)
}

pub fn describe(mesh: &Value) -> Mesh {
    let name = |target: usize| {
        let holders = [mesh, &mesh["primitives"][0]];
        let stated = holders
            .iter()
            .find_map(|holder| holder["extras"]["targetNames"][target].as_str());
        stated.map_or_else(|| format!("target {target}"), str::to_owned)
    };
    Mesh {
        name: json::name(mesh),
        morph_names: (0..morph_count(mesh)).map(name).collect(),
        ..Mesh::default()
    }
}

/// The surfaces come in the order of their meshes.
pub fn surfaces(source: &Source, warnings: &mut Vec<String>) -> Vec<(Surface, Influences)> {
    let mut groups = Vec::new();
    for (id, mesh) in MeshId::enumerate(source.list("meshes")) {
        groups.extend(group_primitives(mesh).into_iter().map(|group| (id, group)));
    }
    let (surfaces, faults): (Vec<_>, Vec<_>) = groups
        .par_iter()
        .map(|(mesh, group)| read_group(source, *mesh, group))
        .unzip();
    warnings.extend(faults.into_iter().flatten());
    surfaces.into_iter().flatten().collect()
}

/// The surface of these primitives, unless none of them can be read, and the warnings about them.
fn read_group(
    source: &Source,
    mesh: MeshId,
    group: &[usize],
) -> (Option<(Surface, Influences)>, Vec<String>) {
    let mut reader = Reader {
        source,
        mesh,
        group,
        draco: None,
        warnings: Vec::new(),
    };
    let surface = match reader.surface() {
        Ok((surface, _)) if surface.primitives.is_empty() => None,
        Ok(read) => Some(read),
        Err(cause) => {
            for &primitive in group {
                reader.leave_out(primitive, &cause);
            }
            None
        }
    };
    (surface, reader.warnings)
}

struct Reader<'s> {
    source: &'s Source,
    mesh: MeshId,
    /// The places in the mesh of the surface's primitives. The first one's attributes are read.
    group: &'s [usize],
    draco: Option<draco::Decoded<'s>>,
    warnings: Vec<String>,
}

impl<'s> Reader<'s> {
    fn declared_mesh(&self) -> &'s Value {
        &self.source.list("meshes")[self.mesh]
    }

    fn declared(&self, primitive: usize) -> &'s Value {
        &self.declared_mesh()["primitives"][primitive]
    }

    fn warn(&mut self, primitive: usize, fault: String) {
        let mesh = json::describe("mesh", self.mesh.index(), self.declared_mesh());
        self.warnings
            .push(format!("{mesh}, primitive {primitive}: {fault}"));
    }

    fn leave_out(&mut self, primitive: usize, cause: &ReadError) {
        self.warn(
            primitive,
            format!("left out, but kept in the file: {cause}"),
        );
    }

    /// `None` if the reference is absent.
    fn accessor(&self, reference: &Value) -> Option<ReadResult<Accessor>> {
        if reference.is_null() {
            return None;
        }
        Some(match json::index(reference) {
            Some(at) => Accessor::read(self.source, at),
            None => Err(AccessorError::NotAnIndex(Box::new(reference.clone())).into()),
        })
    }

    fn attribute(&self, name: &str) -> Option<ReadResult<Accessor>> {
        let reference = self.declared(self.group[0])["attributes"].get(name)?;
        self.draco
            .as_ref()
            .and_then(|draco| draco.attribute(name))
            .or_else(|| self.accessor(reference))
    }

    /// For an attribute that the mesh can be drawn without, a fault is only a warning.
    fn optional(
        &mut self,
        name: &str,
        found: Option<ReadResult<Accessor>>,
        widths: &[usize],
        count: usize,
    ) -> Option<Accessor> {
        match found?.and_then(|accessor| accessor.shaped(widths, Some(count))) {
            Ok(accessor) => Some(accessor),
            Err(cause) => {
                self.warn(self.group[0], format!("{name} is ignored: {cause}"));
                None
            }
        }
    }

    fn vectors<T: bytemuck::Pod + From<[f32; N]>, const N: usize>(
        &mut self,
        name: &str,
        count: usize,
    ) -> Vec<T> {
        self.optional(name, self.attribute(name), &[N], count)
            .map_or_else(Vec::new, |accessor| vectors(&accessor))
    }

    fn surface(&mut self) -> ReadResult<(Surface, Influences)> {
        self.draco = draco::decode(self.source, self.declared(self.group[0]))?;
        let positions = self.attribute("POSITION").ok_or(MeshError::NoPositions)?;
        let positions = positions
            .and_then(|found| found.shaped(&[3], None))
            .map_err(|cause| MeshError::InAttribute {
                name: "POSITION".to_owned(),
                cause: Box::new(cause),
            })?;
        let count = positions.count;
        if count == 0 {
            return Err(MeshError::NoVertices.into());
        }
        let mut primitives = Vec::new();
        for &at in self.group {
            match self.primitive(at, count) {
                Ok(primitive) => primitives.push(primitive),
                Err(cause) => self.leave_out(at, &cause),
            }
        }
        let colours = self.optional("COLOR_0", self.attribute("COLOR_0"), &[4, 3], count);
        let (influences, fault) = weights::read(|name| self.attribute(name), count);
        let surface = Surface {
            mesh: self.mesh,
            primitives,
            positions: vectors(&positions),
            normals: self.vectors("NORMAL", count),
            tangents: self.vectors("TANGENT", count),
            uvs: ["TEXCOORD_0", "TEXCOORD_1"].map(|name| self.vectors::<Vec2, 2>(name, count)),
            colours: colours.as_ref().map_or_else(Vec::new, rgba_colours),
            morphs: self.morphs(count),
            copied_from: Vec::new(),
            was_draco: self.draco.is_some(),
            has_unread_sets: fault.is_some(),
            weight_flaw: if fault.is_none() {
                self.weight_flaw()
            } else {
                None
            },
        };
        let broken = surface
            .positions
            .iter()
            .filter(|position| !position.is_finite())
            .count();
        if broken > 0 {
            self.warn(
                self.group[0],
                format!("{broken} positions are NaN or infinite, so their triangles are not drawn"),
            );
        }
        if let Some(fault) = fault {
            self.warn(self.group[0], fault);
        }
        Ok((surface, influences))
    }

    fn weight_flaw(&self) -> Option<WeightFlaw> {
        let declared = |prefix: &'static str| {
            json::members(&self.declared(self.group[0])["attributes"])
                .filter(move |(name, _)| name.starts_with(prefix))
                .filter_map(|(_, reference)| self.source.referred("accessors", reference))
        };
        let is_plain_integer = |accessor: &Value| {
            let component = json::index(&accessor["componentType"]);
            let is_unsigned = component == Some(Component::U8 as usize)
                || component == Some(Component::U16 as usize);
            is_unsigned && accessor["normalized"] != true
        };
        if !declared("JOINTS_").all(is_plain_integer) {
            return Some(WeightFlaw::JointType);
        }
        declared("WEIGHTS_")
            .any(is_plain_integer)
            .then_some(WeightFlaw::NotNormalized)
    }

    fn primitive(&mut self, at: usize, vertex_count: usize) -> ReadResult<Primitive> {
        let declared = self.declared(at);
        let listed = self.listed_indices(declared, vertex_count)?;
        // A Draco stream holds triangles, whatever mode the primitive states.
        let mode = if self.draco.is_some() {
            Some(TRIANGLES)
        } else {
            mode_of(declared)
        };
        let (topology, indices) = unroll(mode, listed)
            .ok_or_else(|| MeshError::UnknownMode(Box::new(declared["mode"].clone())))?;
        let indices = self.drawable(at, topology, indices, vertex_count);
        let material = reference(self.source, &declared["material"], "materials", |fault| {
            self.warn(at, fault)
        });
        Ok(Primitive {
            file_index: at,
            topology,
            indices,
            material,
        })
    }

    fn listed_indices(&self, declared: &Value, vertex_count: usize) -> ReadResult<Indices> {
        if let Some(draco) = &self.draco {
            return Ok(draco.indices().into());
        }
        let Some(found) = self.accessor(&declared["indices"]) else {
            return Ok(Vec::from_iter(0..vertex_count as u32).into());
        };
        let accessor = found
            .and_then(|accessor| accessor.shaped(&[1], None))
            .map_err(|cause| MeshError::InIndices {
                cause: Box::new(cause),
            })?;
        Ok(accessor.indices())
    }

    /// Drops an incomplete last element, and every element that names a vertex that does not exist.
    fn drawable(
        &mut self,
        primitive: usize,
        topology: Topology,
        mut indices: Indices,
        vertex_count: usize,
    ) -> Indices {
        let corners = topology.corners();
        let left_over = indices.len() % corners;
        if left_over > 0 {
            indices = indices[..indices.len() - left_over].to_vec().into();
        }
        let in_range =
            |indices: &[u32]| (indices.iter().copied().fold(0, u32::max) as usize) < vertex_count;
        if in_range(&indices) {
            return indices;
        }
        let kept: Vec<u32> = indices
            .chunks(corners)
            .filter(|element| in_range(element))
            .flatten()
            .copied()
            .collect();
        let dropped = (indices.len() - kept.len()) / corners;
        let fault = format!(
            "{dropped} elements use an index beyond its {vertex_count} vertices and are not drawn"
        );
        self.warn(primitive, fault);
        kept.into()
    }

    fn morphs(&mut self, count: usize) -> Morphs {
        let mut entries = Vec::new();
        let targets = json::list(&self.declared(self.group[0])["targets"]);
        for (target, declared) in (0u32..).zip(targets) {
            let lists = ["POSITION", "NORMAL", "TANGENT"].map(|name| {
                let label = format!("{name} of morph target {target}");
                let found = self.optional(&label, self.accessor(&declared[name]), &[3], count);
                found.map_or_else(Vec::new, |accessor| vectors::<Vec3, 3>(&accessor))
            });
            for vertex in VertexIndex::all(lists.iter().map(Vec::len).max().unwrap_or(0)) {
                let finite_delta = |list: &Vec<Vec3>| {
                    list.get(vertex.index())
                        .copied()
                        .filter(|delta| delta.is_finite())
                        .unwrap_or_default()
                };
                let [position, normal, tangent] = lists.each_ref().map(finite_delta);
                if [position, normal, tangent] != [Vec3::ZERO; 3] {
                    let delta = MorphDelta {
                        position,
                        normal,
                        tangent,
                        target,
                    };
                    entries.push((vertex, delta));
                }
            }
        }
        Morphs::new(count, entries)
    }
}

/// Colours without an alpha are opaque.
fn rgba_colours(accessor: &Accessor) -> Vec<Vec4> {
    if accessor.width == 3 {
        let colours = vectors::<Vec3, 3>(accessor);
        colours.into_iter().map(|rgb| rgb.extend(1.0)).collect()
    } else {
        vectors::<Vec4, 4>(accessor)
    }
}

fn vectors<T: bytemuck::Pod + From<[f32; N]>, const N: usize>(accessor: &Accessor) -> Vec<T> {
    // The floats are not copied, unless the type needs more alignment than its floats have.
    bytemuck::try_cast_vec(accessor.floats()).unwrap_or_else(|(_, floats)| {
        floats
            .as_chunks()
            .0
            .iter()
            .map(|&numbers| T::from(numbers))
            .collect()
    })
}
