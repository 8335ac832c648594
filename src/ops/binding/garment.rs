//! Brings the meshes of another file in, where they stand in that file.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::BindError;
use crate::animation::BindPose;
use crate::model::{
    AssetPack, Influences, Local, Mesh, MeshId, MeshOrigin, Node, Part, Rig, Scene, Surface,
    sorted_set,
};
use crate::ops::Edited;
use crate::ops::skeleton::unused_name;
use crate::text::counted;

/// Another file, whose meshes are to be added to the character.
#[derive(Clone)]
pub struct Garment {
    /// The name of the file.
    pub name: String,
    pub rig: Arc<Rig>,
    /// It has all the materials and meshes of `rig`, in their order.
    pub pack: Arc<AssetPack>,
}

impl PartialEq for Garment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rig, &other.rig)
    }
}

impl std::fmt::Debug for Garment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Garment {
    /// Adds its meshes, without skins. Their parts come after all others.
    pub fn added_to(&self, scene: &Scene) -> Result<Edited, BindError> {
        let source = &self.rig;
        let bind = BindPose::new(source);
        let by_node = source.parts.chunk_by(|a, b| a.node == b.node);
        let shown: Vec<_> = by_node
            .filter(|parts| source.nodes[parts[0].node].in_default_scene)
            .collect();
        if shown.is_empty() {
            return Err(BindError::NoMesh {
                file: self.name.clone(),
            });
        }
        let scene = scene.with_rig_and_weights(|rig, weights| {
            let first_material = rig.materials.len();
            let pack = rig.packs.len();
            rig.add_pack(self.pack.clone());
            for parts in &shown {
                let (mesh, surfaces) = self.copy_mesh(parts, pack, first_material);
                let mesh = add_mesh(rig, weights, mesh, surfaces);
                let holder = self.holder_for(rig, mesh, parts[0], &bind);
                rig.edit_nodes(|nodes| nodes.push(holder));
            }
        });
        let line = format!(
            "Added {} from {}, with {} and {}.",
            counted(shown.len(), "mesh", "meshes"),
            self.name,
            counted(self.pack.materials.len(), "material", "materials"),
            counted(self.pack.images.len(), "image", "images"),
        );
        Ok(Edited::new(scene, vec![line]))
    }

    /// Copies the mesh that the `parts` of one node show, for a rig that has this file's assets as
    /// its `pack`, with their materials from `first_material` on.
    fn copy_mesh(
        &self,
        parts: &[Part],
        pack: usize,
        first_material: usize,
    ) -> (Mesh, Vec<Surface>) {
        let surfaces: Vec<Surface> = parts
            .iter()
            .map(|part| with_materials_from(&self.rig.surfaces[part.surface], first_material))
            .collect();
        let original = surfaces[0].mesh;
        let origin = MeshOrigin {
            pack: Some(pack),
            mesh: original,
            node: Some(parts[0].node.index()),
            primitives: primitive_indices(&surfaces),
        };
        let mesh = Mesh {
            origin: Some(origin),
            ..self.rig.meshes[original].clone()
        };
        (mesh, surfaces)
    }

    /// A new node for `rig`, which shows `mesh` where the `original` part stands in this file's
    /// `bind` pose.
    fn holder_for(&self, rig: &Rig, mesh: MeshId, original: Part, bind: &BindPose) -> Node {
        let placement = match original.skin {
            Some(skin) => bind.world_from_mesh[skin],
            None => bind.world_from_node[original.node.index()],
        };
        let mut holder = Node {
            mesh: Some(mesh),
            morph_weights: self.rig.nodes[original.node].morph_weights.clone(),
            ..Node::named(unused_name(rig, self.rig.mesh_label(original.node)))
        };
        if placement != Mat4::IDENTITY {
            holder.rest = Local::Matrix(placement);
        }
        holder
    }
}

/// A copy of the surface, whose materials are numbered from `first_material` on.
fn with_materials_from(surface: &Surface, first_material: usize) -> Surface {
    let mut copy = surface.clone();
    for primitive in &mut copy.primitives {
        primitive.material = primitive.material.map(|material| material + first_material);
    }
    copy
}

/// The indices that the primitives of these surfaces of one mesh have in its file, in order. A
/// primitive that could not be read is not among them.
pub(super) fn primitive_indices(surfaces: &[Surface]) -> Vec<usize> {
    let primitives = surfaces.iter().flat_map(|surface| &surface.primitives);
    sorted_set(primitives.map(|primitive| primitive.file_index).collect())
}

/// Adds a mesh with these surfaces, which have no weights yet.
pub(super) fn add_mesh(
    rig: &mut Rig,
    weights: &mut Vec<Arc<Influences>>,
    mesh: Mesh,
    surfaces: Vec<Surface>,
) -> MeshId {
    let id = MeshId::new(rig.meshes.len());
    rig.meshes.push(mesh);
    let old_indices = primitive_indices(&surfaces);
    for mut surface in surfaces {
        surface = Surface {
            mesh: id,
            was_draco: false,
            has_unread_sets: false,
            weight_flaw: None,
            ..surface
        };
        for primitive in &mut surface.primitives {
            primitive.file_index = old_indices.partition_point(|&old| old < primitive.file_index);
        }
        normalize_directions(&mut surface);
        weights.push(Influences::default().into());
        rig.surfaces.push(surface.into());
    }
    id
}

/// Gives the normals and tangents unit length. They are written as floats, which must have it more
/// exactly than quantized ones do.
pub fn normalize_directions(surface: &mut Surface) {
    for normal in &mut surface.normals {
        if !normal.is_normalized() {
            *normal = normal.normalize_or(Vec3::Y);
        }
    }
    for tangent in &mut surface.tangents {
        let direction = tangent.truncate();
        if !direction.is_normalized() {
            *tangent = direction.normalize_or(Vec3::X).extend(tangent.w.signum());
        }
    }
}
