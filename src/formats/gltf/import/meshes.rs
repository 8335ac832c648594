use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde_json::Value;

use super::weights;
use crate::formats::Reading;
use crate::formats::gltf::accessor::Accessor;
use crate::formats::gltf::primitives::group_primitives;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{draco, json};
use crate::model::{
    Indices, Influences, Mesh, MorphDelta, Morphs, Primitive, Surface, Topology, WeightFlaw,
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
        origin: None,
    }
}

/// Sorted by mesh.
pub fn surfaces(source: &Source, warnings: &mut Vec<String>) -> Vec<(Surface, Influences)> {
    let meshes = source.list("meshes").iter().enumerate();
    let groups: Vec<_> = meshes
        .flat_map(|(at, mesh)| {
            group_primitives(mesh)
                .into_iter()
                .map(move |group| (at, group))
        })
        .collect();
    let read = |(mesh, group): &(usize, Vec<usize>)| {
        let mut reader = Reader {
            source,
            mesh: *mesh,
            group,
            draco: None,
            warnings: Vec::new(),
        };
        let surface = reader.surface().map_err(|cause| {
            group
                .iter()
                .for_each(|&each| reader.leave_out(each, &cause))
        });
        (
            surface
                .ok()
                .filter(|(surface, _)| !surface.primitives.is_empty()),
            reader.warnings,
        )
    };
    let (surfaces, faults): (Vec<_>, Vec<_>) = groups.par_iter().map(read).unzip();
    warnings.extend(faults.into_iter().flatten());
    surfaces.into_iter().flatten().collect()
}

struct Reader<'s> {
    source: &'s Source,
    mesh: usize,
    group: &'s [usize],
    draco: Option<draco::Decoded<'s>>,
    warnings: Vec<String>,
}

impl<'s> Reader<'s> {
    fn declared(&self, primitive: usize) -> &'s Value {
        &self.source.json["meshes"][self.mesh]["primitives"][primitive]
    }

    fn warn(&mut self, primitive: usize, fault: String) {
        let mesh = json::describe("mesh", self.mesh, &self.source.json["meshes"][self.mesh]);
        self.warnings
            .push(format!("{mesh}, primitive {primitive}: {fault}"));
    }

    fn leave_out(&mut self, primitive: usize, cause: &str) {
        self.warn(
            primitive,
            format!("left out, but kept in the file: {cause}"),
        );
    }

    fn accessor(&self, reference: &Value) -> Option<Reading<Accessor>> {
        let at = || {
            json::index(reference).ok_or_else(|| format!("{reference} is not an accessor index"))
        };
        (!reference.is_null()).then(|| Accessor::read(self.source, at()?))
    }

    fn attribute(&self, name: &str) -> Option<Reading<Accessor>> {
        let reference = self.declared(self.group[0])["attributes"].get(name)?;
        self.draco
            .as_ref()
            .and_then(|draco| draco.attribute(name))
            .or_else(|| self.accessor(reference))
    }

    /// An attribute that the mesh can be drawn without.
    fn optional(
        &mut self,
        name: &str,
        found: Option<Reading<Accessor>>,
        widths: &[usize],
        count: usize,
    ) -> Option<Accessor> {
        let accessor = found?.and_then(|accessor| accessor.shaped(widths, Some(count)));
        accessor
            .map_err(|cause| self.warn(self.group[0], format!("{name} is ignored: {cause}")))
            .ok()
    }

    fn vectors<T: bytemuck::Pod + From<[f32; N]>, const N: usize>(
        &mut self,
        name: &str,
        count: usize,
    ) -> Vec<T> {
        self.optional(name, self.attribute(name), &[N], count)
            .map_or_else(Vec::new, |accessor| vectors(&accessor))
    }

    fn surface(&mut self) -> Reading<(Surface, Influences)> {
        self.draco = draco::decode(self.source, self.declared(self.group[0]))?;
        let positions = self.attribute("POSITION").ok_or("it has no POSITION")?;
        let positions = positions
            .and_then(|found| found.shaped(&[3], None))
            .map_err(|cause| format!("POSITION: {cause}"))?;
        let count = positions.count;
        if count == 0 {
            return Err("it has no vertices".to_owned());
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
            colours: colours.map_or_else(Vec::new, |accessor| match accessor.width {
                3 => vectors::<Vec3, 3>(&accessor)
                    .into_iter()
                    .map(|rgb| rgb.extend(1.0))
                    .collect(),
                _ => vectors::<Vec4, 4>(&accessor),
            }),
            morphs: self.morphs(count),
            was_draco: self.draco.is_some(),
            has_unread_sets: fault.is_some(),
            weight_flaw: self.weight_flaw().filter(|_| fault.is_none()),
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
        fault
            .into_iter()
            .for_each(|fault| self.warn(self.group[0], fault));
        Ok((surface, influences))
    }

    fn weight_flaw(&self) -> Option<WeightFlaw> {
        let declared = |prefix: &'static str| {
            let named = json::members(&self.declared(self.group[0])["attributes"])
                .filter(move |(name, _)| name.starts_with(prefix));
            named.filter_map(|(_, reference)| {
                self.source.list("accessors").get(json::index(reference)?)
            })
        };
        let is_plain_integer = |accessor: &Value| {
            matches!(json::index(&accessor["componentType"]), Some(5121 | 5123))
                && accessor["normalized"] != true
        };
        if !declared("JOINTS_").all(is_plain_integer) {
            return Some(WeightFlaw::JointType);
        }
        declared("WEIGHTS_")
            .any(is_plain_integer)
            .then_some(WeightFlaw::NotNormalized)
    }

    fn primitive(&mut self, at: usize, vertex_count: usize) -> Reading<Primitive> {
        let declared = self.declared(at);
        let mode = if declared["mode"].is_null() {
            Some(4)
        } else {
            json::index(&declared["mode"])
        };
        let (listed, mode) = match (&self.draco, self.accessor(&declared["indices"])) {
            (Some(draco), _) => (draco.indices().into(), Some(4)),
            (None, Some(found)) => (
                found
                    .and_then(|found| found.shaped(&[1], None))
                    .map_err(|cause| format!("indices: {cause}"))?
                    .indices(),
                mode,
            ),
            (None, None) => (Vec::from_iter(0..vertex_count as u32).into(), mode),
        };
        let (topology, mut indices) =
            unroll(mode, listed).ok_or_else(|| format!("mode {} is unknown", declared["mode"]))?;
        if indices.len() % topology.corners() > 0 {
            indices = indices[..indices.len() - indices.len() % topology.corners()]
                .to_vec()
                .into();
        }
        let in_range =
            |corners: &&[u32]| (corners.iter().copied().fold(0, u32::max) as usize) < vertex_count;
        if !in_range(&&indices[..]) {
            let kept: Vec<u32> = indices
                .chunks(topology.corners())
                .filter(in_range)
                .flatten()
                .copied()
                .collect();
            let dropped = (indices.len() - kept.len()) / topology.corners();
            self.warn(
                at,
                format!(
                    "{dropped} elements use an index beyond its {vertex_count} vertices and are \
                     not drawn"
                ),
            );
            indices = kept.into();
        }
        let material = super::reference(self.source, &declared["material"], "materials", |fault| {
            self.warn(at, fault)
        });
        Ok(Primitive {
            file_index: at,
            topology,
            indices,
            material,
        })
    }

    fn morphs(&mut self, count: usize) -> Morphs {
        let mut entries = Vec::new();
        for (target, declared) in json::list(&self.declared(self.group[0])["targets"])
            .iter()
            .enumerate()
        {
            let lists = ["POSITION", "NORMAL", "TANGENT"].map(|name| {
                let label = format!("{name} of morph target {target}");
                let found = self.optional(&label, self.accessor(&declared[name]), &[3], count);
                found.map_or_else(Vec::new, |accessor| vectors::<Vec3, 3>(&accessor))
            });
            for vertex in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
                let delta = |list: &Vec<Vec3>| {
                    list.get(vertex)
                        .copied()
                        .filter(|delta| delta.is_finite())
                        .unwrap_or_default()
                };
                let [position, normal, tangent] = lists.each_ref().map(delta);
                if [position, normal, tangent] != [Vec3::ZERO; 3] {
                    entries.push((
                        vertex as u32,
                        MorphDelta {
                            position,
                            normal,
                            tangent,
                            target: target as u32,
                        },
                    ));
                }
            }
        }
        Morphs::new(count, entries)
    }
}

fn vectors<T: bytemuck::Pod + From<[f32; N]>, const N: usize>(accessor: &Accessor) -> Vec<T> {
    // Without a copy, unless the type needs more alignment than its floats have.
    bytemuck::try_cast_vec(accessor.floats()).unwrap_or_else(|(_, floats)| {
        floats
            .as_chunks()
            .0
            .iter()
            .map(|&numbers| T::from(numbers))
            .collect()
    })
}

/// The primitive's corners as a plain list.
pub fn unroll(mode: Option<usize>, listed: Indices) -> Option<(Topology, Indices)> {
    let strip = || listed.windows(2).flatten().copied();
    let triples = || listed.windows(3).enumerate();
    let (topology, unrolled): (_, Vec<u32>) = match mode? {
        0 => return Some((Topology::Points, listed)),
        1 => return Some((Topology::Lines, listed)),
        2 => (
            Topology::Lines,
            strip()
                .chain(listed.last().into_iter().chain(listed.first()).copied())
                .collect(),
        ),
        3 => (Topology::Lines, strip().collect()),
        4 => return Some((Topology::Triangles, listed)),
        5 => (
            Topology::Triangles,
            triples()
                .flat_map(|(n, each)| [each[0], each[1 + n % 2], each[2 - n % 2]])
                .collect(),
        ),
        6 => (
            Topology::Triangles,
            triples()
                .flat_map(|(_, each)| [each[1], each[2], listed[0]])
                .collect(),
        ),
        _ => return None,
    };
    Some((topology, unrolled.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_fans_and_loops_keep_their_winding() {
        let unrolled = |mode| {
            unroll(Some(mode), vec![0, 1, 2, 3].into())
                .unwrap()
                .1
                .to_vec()
        };
        assert_eq!(unrolled(2), [0, 1, 1, 2, 2, 3, 3, 0]);
        assert_eq!(unrolled(3), [0, 1, 1, 2, 2, 3]);
        assert_eq!(unrolled(5), [0, 1, 2, 1, 3, 2]);
        assert_eq!(unrolled(6), [1, 2, 0, 2, 3, 0]);
    }
}
