//! The morph targets of one mesh, taken apart so that an edit can change, add and delete them.
//! Storing them again makes the default weights, the clips and a VRM's expressions follow.

use std::collections::BTreeMap;

use glam::Vec3;

use super::curves::follow_list;
use super::error::MorphError;
use crate::model::{
    MeshId, MorphControl, MorphDelta, MorphSource, Morphs, Rig, Scene, SurfaceId, VertexIndex,
};
use crate::text::listed;

/// What a target does to the vertices of one surface. The `target` of its deltas means nothing.
pub type Shape = BTreeMap<VertexIndex, MorphDelta>;

#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub source: Option<MorphSource>,
    /// The target, by its old number, whose weights it takes at rest and in the clips.
    pub driven_like: Option<usize>,
    /// There is one for each of the list's surfaces.
    pub shapes: Vec<Shape>,
}

pub struct MorphList {
    pub mesh: MeshId,
    pub surfaces: Vec<SurfaceId>,
    pub targets: Vec<Target>,
}

impl Target {
    pub fn deltas(&self) -> impl Iterator<Item = &MorphDelta> {
        self.shapes.iter().flat_map(Shape::values)
    }

    pub fn has_normals(&self) -> bool {
        self.deltas().any(|delta| delta.normal != Vec3::ZERO)
    }

    /// `factor` gets the place of the surface, and the vertex.
    pub fn scale(&mut self, factor: impl Fn(usize, VertexIndex) -> f32) {
        for (place, shape) in self.shapes.iter_mut().enumerate() {
            for (&vertex, delta) in shape {
                let factor = factor(place, vertex);
                delta.position *= factor;
                delta.normal *= factor;
                delta.tangent *= factor;
            }
        }
    }
}

impl MorphList {
    pub fn of(rig: &Rig, id: MeshId) -> Self {
        let mesh = &rig.meshes[id];
        let surfaces: Vec<SurfaceId> = rig.surfaces_of_mesh(id).collect();
        let target = |(at, name): (usize, &String)| Target {
            name: name.clone(),
            source: mesh.morph_source(id, at),
            driven_like: Some(at),
            shapes: vec![Shape::new(); surfaces.len()],
        };
        let mut targets: Vec<Target> = mesh.morph_names.iter().enumerate().map(target).collect();
        for (place, &surface) in surfaces.iter().enumerate() {
            let surface = &rig.surfaces[surface];
            for vertex in VertexIndex::all(surface.vertex_count()) {
                for delta in surface.morphs.of(vertex) {
                    targets[delta.target as usize].shapes[place].insert(vertex, *delta);
                }
            }
        }
        Self {
            mesh: id,
            surfaces,
            targets,
        }
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.targets.iter().position(|target| target.name == name)
    }

    /// Adds a target at the end, which moves nothing and which nothing drives. Returns its number.
    pub fn add(&mut self, name: String) -> usize {
        let shapes = vec![Shape::new(); self.surfaces.len()];
        self.targets.push(Target {
            name,
            source: None,
            driven_like: None,
            shapes,
        });
        self.targets.len() - 1
    }

    /// `targets` are sorted.
    pub fn delete(&mut self, targets: &[usize]) {
        for &target in targets.iter().rev() {
            self.targets.remove(target);
        }
    }

    pub fn store(self, rig: &mut Rig) {
        for (place, &id) in self.surfaces.iter().enumerate() {
            let mut entries = Vec::new();
            for (target, own) in (0..).zip(&self.targets) {
                let moving = own.shapes[place].iter().filter(|(_, delta)| {
                    [delta.position, delta.normal, delta.tangent] != [Vec3::ZERO; 3]
                });
                entries.extend(
                    moving.map(|(&vertex, &delta)| (vertex, MorphDelta { target, ..delta })),
                );
            }
            rig.surfaces[id].morphs = Morphs::new(rig.surfaces[id].vertex_count(), entries);
        }
        let drivers: Vec<Option<usize>> = self
            .targets
            .iter()
            .map(|target| target.driven_like)
            .collect();
        let old_count = rig.meshes[self.mesh].morph_names.len();
        if drivers.iter().copied().eq((0..old_count).map(Some))
            && self
                .targets
                .iter()
                .map(|target| &target.name)
                .eq(&rig.meshes[self.mesh].morph_names)
        {
            return;
        }
        let mesh = &mut rig.meshes[self.mesh];
        mesh.morph_sources = Some(self.targets.iter().map(|target| target.source).collect());
        mesh.morph_names = self.targets.into_iter().map(|target| target.name).collect();
        for node in Vec::from_iter(rig.holders_of(self.mesh)) {
            follow_list(rig, node, &drivers);
        }
    }
}

/// For each mesh that has any of these morphs, their numbers in order.
pub(super) fn targets_named(
    rig: &Rig,
    names: &[String],
) -> Result<BTreeMap<MeshId, Vec<usize>>, MorphError> {
    let controls = MorphControl::by_name(rig);
    let mut by_mesh = BTreeMap::<MeshId, Vec<usize>>::new();
    for name in names {
        let control = controls.iter().find(|control| control.name == *name);
        for binding in &control
            .ok_or_else(|| MorphError::NotFound(name.clone()))?
            .bindings
        {
            by_mesh
                .entry(rig.nodes[binding.node].mesh.unwrap_or_default())
                .or_default()
                .push(binding.target);
        }
    }
    for targets in by_mesh.values_mut() {
        targets.sort_unstable();
        targets.dedup();
    }
    Ok(by_mesh)
}

/// Has `change` edit the list of each mesh that has any of these morphs. It gets their numbers.
pub fn edit_targets(
    scene: &Scene,
    names: &[String],
    mut change: impl FnMut(&mut MorphList, &[usize]),
) -> Result<Scene, MorphError> {
    let by_mesh = targets_named(&scene.rig, names)?;
    Ok(scene.with_rig(|rig| {
        for (mesh, targets) in by_mesh {
            let mut list = MorphList::of(rig, mesh);
            change(&mut list, &targets);
            list.store(rig);
        }
    }))
}

pub fn names_text(names: &[String]) -> String {
    listed(names.iter().map(String::as_str))
}
