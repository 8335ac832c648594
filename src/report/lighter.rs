//! Thins out a scene that has far more triangles than a picture has pixels.

use std::sync::Arc;

use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{Influences, Morphs, Scene, Surface, Topology, VertexIndex, sorted_set};

/// A software driver draws about this many in half a second.
const MOST_TRIANGLES: usize = 400_000;
/// A scene with more is thinned to this many, which is still one for each pixel that it covers.
const THINNED_TRIANGLES: usize = 100_000;
/// No surface moves by more than this share of the whole scene's size, which is under a pixel.
const MOST_ERROR: f32 = 0.001;

/// The vertices that remain keep their places and weights, but not their numbers.
pub fn lighter(scene: &Scene) -> Scene {
    let rig = &scene.rig;
    let primitives = rig
        .part_ids()
        .flat_map(|part| &rig.surface_of(part).primitives);
    let count: usize = primitives.map(|primitive| primitive.triangle_count()).sum();
    if count <= MOST_TRIANGLES {
        return scene.clone();
    }
    let kept_share = THINNED_TRIANGLES as f32 / count as f32;
    let size_shares = size_shares(scene);
    scene.with_rig_and_weights(|rig, weights| {
        let surfaces = rig.surfaces.iter_mut().zip(weights).zip(size_shares);
        for ((surface, weights), size_share) in surfaces {
            if size_share > 0.0 && surface.positions.iter().all(|place| place.is_finite()) {
                thin_triangles(surface, kept_share, MOST_ERROR / size_share);
                drop_unused_vertices(surface, weights);
            }
        }
    })
}

/// For each surface, the size of its largest instance as a share of the whole scene's.
fn size_shares(scene: &Scene) -> Vec<f32> {
    let rig = &scene.rig;
    let posed = Posed::new(scene, &Pose::new(rig, PoseSource::Rest), Method::Lbs);
    let whole = Bounds::of(posed.parts.iter().flatten().copied()).size();
    let mut shares = vec![0.0f32; rig.surfaces.len()];
    for (part, places) in rig.parts.iter().zip(&posed.parts) {
        let share = Bounds::of(places.iter().copied()).size() / whole;
        shares[part.surface] = shares[part.surface].max(share);
    }
    shares
}

/// `most_error` is a share of the surface's own size.
fn thin_triangles(surface: &mut Surface, kept_share: f32, most_error: f32) {
    let positions: &[[f32; 3]] = bytemuck::cast_slice(&surface.positions);
    let triangles = surface
        .primitives
        .iter_mut()
        .filter(|each| each.topology == Topology::Triangles);
    for primitive in triangles {
        let wanted = (primitive.indices.len() as f32 * kept_share) as usize;
        let options = meshopt::SimplifyOptions::LockBorder;
        primitive.indices = meshopt::simplify_decoder(
            &primitive.indices,
            positions,
            wanted,
            most_error,
            options,
            None,
        )
        .into();
    }
}

/// Every vertex is skinned for every picture, whether or not a triangle uses it.
fn drop_unused_vertices(surface: &mut Surface, weights: &mut Arc<Influences>) {
    fn keep<T: Copy>(list: &mut Vec<T>, used: &[u32]) {
        if !list.is_empty() {
            *list = used.iter().map(|&vertex| list[vertex as usize]).collect();
        }
    }
    let indices = surface
        .primitives
        .iter()
        .flat_map(|each| each.indices.iter());
    let used: Vec<u32> = sorted_set(indices.copied().collect());
    for primitive in &mut surface.primitives {
        let renumbered = |&index: &u32| used.partition_point(|&each| each < index) as u32;
        primitive.indices = Vec::from_iter(primitive.indices.iter().map(renumbered)).into();
    }
    keep(&mut surface.positions, &used);
    keep(&mut surface.normals, &used);
    keep(&mut surface.tangents, &used);
    keep(&mut surface.colours, &used);
    for set in &mut surface.uvs {
        keep(set, &used);
    }
    let mut deltas = Vec::new();
    for (vertex, &before) in used.iter().enumerate() {
        let of_vertex = surface.morphs.of(VertexIndex(before));
        deltas.extend(
            of_vertex
                .iter()
                .map(|&delta| (VertexIndex::new(vertex), delta)),
        );
    }
    surface.morphs = Morphs::new(used.len(), deltas);
    *weights = weights
        .picked(used.len(), |vertex| VertexIndex(used[vertex.index()]))
        .into();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PartId;

    #[test]
    fn what_is_left_of_a_thinned_surface_has_its_own_places_and_weights() {
        let sample = include_bytes!("../../assets/sample.glb").to_vec();
        let scene = crate::formats::open_bytes("sample.glb", sample)
            .unwrap()
            .scene;
        let body = PartId(0);
        let thinned = scene.with_rig_and_weights(|rig, weights| {
            let surface = rig.parts[body].surface;
            thin_triangles(&mut rig.surfaces[surface], 0.1, 0.05);
            drop_unused_vertices(&mut rig.surfaces[surface], &mut weights[surface]);
        });
        let [before, after] = [&scene, &thinned].map(|scene| scene.rig.surface_of(body));
        assert!((1..before.vertex_count() / 5).contains(&after.vertex_count()));
        for corner in after.triangles().flatten().map(VertexIndex) {
            let is_same = |vertex: VertexIndex| {
                before.positions[vertex] == after.positions[corner]
                    && before.normals[vertex] == after.normals[corner]
                    && scene.influences(body).row(vertex) == thinned.influences(body).row(corner)
            };
            assert!(scene.influences(body).vertices().any(is_same));
        }
    }
}
