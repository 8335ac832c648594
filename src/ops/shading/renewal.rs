//! What the edits of normals share: their meshes, what must follow new normals, and what they say.

use std::sync::Arc;

use crate::model::{Influences, MeshId, NodeId, Rig, Scene};
use crate::ops::Edited;
use crate::ops::morphs::MorphList;
use crate::ops::normals::tangents;
use crate::text::{count_vertices, counted};

/// The mesh of this node or, without one, all.
pub(super) fn meshes(rig: &Rig, node: Option<NodeId>) -> Vec<MeshId> {
    match node {
        Some(node) => Vec::from_iter(rig.nodes[node].mesh),
        None => rig.mesh_ids().collect(),
    }
}

/// Has `renew` give each mesh new normals. Its tangents and its morphs' normals follow, if it has
/// any.
pub(super) fn with_new_normals(
    scene: &Scene,
    node: Option<NodeId>,
    renew: impl Fn(&mut Rig, &mut [Arc<Influences>], MeshId),
) -> Edited {
    let meshes = meshes(&scene.rig, node);
    let renewed = scene.with_rig_and_weights(|rig, weights| {
        for &mesh in &meshes {
            renew(rig, weights, mesh);
            for surface in rig.surfaces_of_mesh(mesh) {
                if !rig.surfaces[surface].tangents.is_empty() {
                    tangents::recompute(rig, weights, surface);
                }
            }
            let mut list = MorphList::of(rig, mesh);
            let lit: Vec<usize> = (0..list.targets.len())
                .filter(|&at| list.targets[at].has_normals())
                .collect();
            if !lit.is_empty() {
                list.renew_normals(rig, &lit);
                list.store(rig);
            }
        }
    });
    reported(
        scene,
        renewed,
        format!(
            "Worked out the normals of {} again.",
            counted(meshes.len(), "mesh", "meshes")
        ),
    )
}

pub(super) fn reported(before: &Scene, after: Scene, line: String) -> Edited {
    let mut lines = vec![line];
    if let added @ 1.. = after.rig.vertex_count() - before.rig.vertex_count() {
        lines.push(format!(
            "That split off {}, after the others.",
            count_vertices(added)
        ));
    }
    Edited::new(after, lines)
}
