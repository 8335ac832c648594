//! Thins out the triangles of a scene that has far more of them than a picture has pixels.

use crate::model::{Scene, Topology};

/// A software driver draws about this many in half a second.
const MOST_TRIANGLES: usize = 400_000;
/// No surface moves by more than this share of its size, which is about a pixel of a whole figure.
const MOST_ERROR: f32 = 0.002;

/// The vertices, and with them the weights, stay as they are.
pub fn lighter(scene: &Scene) -> Scene {
    let rig = &scene.rig;
    let primitives = rig
        .part_ids()
        .flat_map(|part| &rig.surface_of(part).primitives);
    let count: usize = primitives.map(|primitive| primitive.triangle_count()).sum();
    if count <= MOST_TRIANGLES {
        return scene.clone();
    }
    scene.with_rig(|rig| {
        for surface in rig.surfaces.iter_mut() {
            if !surface.positions.iter().all(|place| place.is_finite()) {
                continue;
            }
            let positions: Vec<[f32; 3]> = surface
                .positions
                .iter()
                .map(|place| place.to_array())
                .collect();
            let triangles = surface
                .primitives
                .iter_mut()
                .filter(|each| each.topology == Topology::Triangles);
            for primitive in triangles {
                let wanted = primitive.indices.len() * MOST_TRIANGLES / count;
                let options = meshopt::SimplifyOptions::LockBorder;
                primitive.indices = meshopt::simplify_decoder(
                    &primitive.indices,
                    &positions,
                    wanted,
                    MOST_ERROR,
                    options,
                    None,
                )
                .into();
            }
        }
    })
}
