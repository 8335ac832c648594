//! Brings the meshes of another file in, where they stand in that file.

use std::sync::Arc;

use super::BindError;
use crate::animation::BindPose;
use crate::model::{
    AssetPack, Influences, Local, Mesh, MeshOrigin, Node, Rig, Scene, Surface, sorted_set,
};
use crate::ops::changed::Changed;
use crate::text::counted;

#[derive(Clone)]
pub struct Garment {
    /// Of its file.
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
    /// Its meshes are rigid so far, and their parts come after all others.
    pub fn added_to(&self, scene: &Scene) -> Result<Changed, BindError> {
        let source = &self.rig;
        let bind = BindPose::new(source);
        let by_node = source.parts.chunk_by(|a, b| a.node == b.node);
        let shown: Vec<_> = by_node
            .filter(|parts| source.nodes[parts[0].node].in_default_scene)
            .collect();
        if shown.is_empty() {
            return Err(BindError::NoMesh(self.name.clone()));
        }
        let scene = scene.with_rig_and_weights(|rig, weights| {
            let first_material = rig.materials.len();
            let pack = Some(rig.packs.len());
            rig.add_pack(self.pack.clone());
            for parts in &shown {
                let node = parts[0].node;
                let surfaces: Vec<Surface> = parts
                    .iter()
                    .map(|part| plain_copy(&source.surfaces[part.surface], first_material))
                    .collect();
                let original = surfaces[0].mesh;
                let primitives = primitive_indices(&surfaces);
                let origin = Some(MeshOrigin {
                    pack,
                    mesh: original,
                    node: Some(node.index()),
                    primitives,
                });
                let mesh = add_mesh(
                    rig,
                    weights,
                    Mesh {
                        origin,
                        ..source.meshes[original].clone()
                    },
                    surfaces,
                );
                let placement = parts[0]
                    .skin
                    .map_or(bind.world_from_node[node.index()], |skin| {
                        bind.world_from_mesh[skin]
                    });
                let holder = Node {
                    rest: if placement == glam::Mat4::IDENTITY {
                        Node::named("").rest
                    } else {
                        Local::Matrix(placement)
                    },
                    mesh: Some(mesh),
                    morph_weights: source.nodes[node].morph_weights.clone(),
                    ..Node::named(crate::ops::skeleton::unused_name(
                        rig,
                        source.mesh_label(node),
                    ))
                };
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
        Ok(Changed {
            scene,
            lines: vec![line],
        })
    }
}

fn plain_copy(surface: &Surface, first_material: usize) -> Surface {
    let mut copy = surface.clone();
    for primitive in &mut copy.primitives {
        primitive.material = primitive.material.map(|material| material + first_material);
    }
    copy
}

/// Those that these surfaces of one mesh have in its file, in order. A primitive that could not be
/// read is not among them.
pub(super) fn primitive_indices(surfaces: &[Surface]) -> Vec<usize> {
    let primitives = surfaces.iter().flat_map(|surface| &surface.primitives);
    sorted_set(primitives.map(|primitive| primitive.file_index).collect())
}

/// Without weights. Returns its number.
pub(super) fn add_mesh(
    rig: &mut Rig,
    weights: &mut Vec<Arc<Influences>>,
    mesh: Mesh,
    surfaces: Vec<Surface>,
) -> usize {
    let number = rig.meshes.len();
    rig.meshes.push(mesh);
    let old_indices = primitive_indices(&surfaces);
    for mut surface in surfaces {
        surface = Surface {
            mesh: number,
            was_draco: false,
            has_unread_sets: false,
            weight_flaw: None,
            ..surface
        };
        for primitive in &mut surface.primitives {
            primitive.file_index = old_indices.partition_point(|&old| old < primitive.file_index);
        }
        // They are written as floats, which must be of unit length more exactly than quantized ones
        // are.
        for normal in &mut surface.normals {
            *normal = if normal.is_normalized() {
                *normal
            } else {
                normal.normalize_or(glam::Vec3::Y)
            };
        }
        for tangent in surface
            .tangents
            .iter_mut()
            .filter(|tangent| !tangent.truncate().is_normalized())
        {
            *tangent = tangent
                .truncate()
                .normalize_or(glam::Vec3::X)
                .extend(tangent.w.signum());
        }
        weights.push(Influences::default().into());
        rig.surfaces.push(surface.into());
    }
    number
}
