//! Blend shapes as morph targets. A channel with in-between shapes becomes one target for each of
//! them.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::corners::{Placement, Vertices};
use super::glb::{FLOAT, Glb, UNSIGNED_INT, Usage};
use super::vector;
use crate::formats::Reading;
use crate::geometry::{Bounds, JaggedArray};

pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers
        .into_iter()
        .flat_map(|deformer| &deformer.channels)
}

/// The channel's weights at which one of its shapes, or none, shows in full. In order.
pub fn stops(channel: &ufbx::BlendChannel) -> Vec<f64> {
    let mut stops: Vec<f64> = channel
        .keyframes
        .iter()
        .map(|key| key.target_weight)
        .chain([0.0])
        .collect();
    stops.sort_by(f64::total_cmp);
    stops.dedup();
    stops
}

/// The weight of each of the channel's targets. Past the last stop, the blend goes on as it came.
pub fn target_weights(channel: &ufbx::BlendChannel, weight: f64) -> impl Iterator<Item = f32> {
    let stops = stops(channel);
    let next = stops
        .partition_point(|&stop| stop <= weight)
        .max(1)
        .min(stops.len() - 1);
    let (from, to) = (stops[next.saturating_sub(1)], stops[next]);
    let share = Some((weight - from) / (to - from))
        .filter(|share| share.is_finite())
        .unwrap_or(0.0);
    channel
        .keyframes
        .iter()
        .map(move |key| match key.target_weight {
            stop if stop == to => share as f32,
            stop if stop == from => 1.0 - share as f32,
            _ => 0.0,
        })
}

/// Gives the mesh's `entry` the names and the resting weights, and returns the targets.
pub fn add(
    glb: &mut Glb,
    mesh: &ufbx::Mesh,
    vertices: &Vertices,
    placement: &Placement,
    entry: &mut Value,
) -> Reading<Vec<Value>> {
    let (mut names, mut weights, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    let copies = std::cell::LazyCell::new(|| {
        JaggedArray::gather(mesh.num_vertices, |sink| {
            for (vertex, &point) in (0u32..)
                .zip(&vertices.points)
                .filter(|&(_, &point)| (point as usize) < mesh.num_vertices)
            {
                sink.push(point as usize, vertex);
            }
        })
    });
    for channel in channels(mesh) {
        weights.extend(target_weights(channel, channel.weight));
        for shape in channel.keyframes.iter().map(|key| &key.shape) {
            let owner = if channel.keyframes.len() == 1 {
                &channel.element
            } else {
                &shape.element
            };
            names.push(owner.name.to_string());
            let spread = |offsets: &[ufbx::Vec3], placed: &dyn Fn(DVec3) -> DVec3| {
                let listed = shape.offset_vertices.iter().zip(offsets).enumerate();
                let mut moves = Vec::new();
                for (at, (&point, &offset)) in
                    listed.filter(|&(_, (&point, _))| (point as usize) < mesh.num_vertices)
                {
                    let offset = (placed(vector(offset))
                        * shape.offset_weights.get(at).unwrap_or(&1.0))
                    .as_vec3();
                    moves.extend(
                        copies
                            .get(point as usize)
                            .iter()
                            .map(|&vertex| (vertex, offset)),
                    );
                }
                moves.retain(|&(_, offset)| offset != Vec3::ZERO && offset.is_finite());
                moves.sort_by_key(|&(vertex, _)| vertex);
                moves.dedup_by_key(|&mut (vertex, _)| vertex);
                moves
            };
            let moves = spread(&shape.position_offsets, &|offset| {
                placement.matrix.transform_vector3(offset)
            });
            let mut target = json!({ "POSITION": add_sparse(glb, moves, vertices.points.len())? });
            let normal_scale = placement.matrix.determinant().abs().cbrt();
            let turns = spread(&shape.normal_offsets, &|offset| {
                placement.for_normals * offset * normal_scale
            });
            if !turns.is_empty() {
                target["NORMAL"] = add_sparse(glb, turns, vertices.points.len())?.into();
            }
            targets.push(target);
        }
    }
    if !targets.is_empty() {
        entry["weights"] = weights.into();
        entry["extras"] = json!({ "targetNames": names });
    }
    Ok(targets)
}

fn add_sparse(glb: &mut Glb, mut moves: Vec<(u32, Vec3)>, vertex_count: usize) -> Reading<usize> {
    if moves.is_empty() {
        moves.push((0, Vec3::ZERO));
    }
    let (indices, offsets): (Vec<u32>, Vec<Vec3>) = moves.into_iter().unzip();
    let sparse = json!({
        "count": indices.len(),
        "indices": { "bufferView": glb.view(bytemuck::cast_slice(&indices), Usage::Other)?, "componentType": UNSIGNED_INT },
        "values": { "bufferView": glb.view(bytemuck::cast_slice(&offsets), Usage::Other)? },
    });
    let accessor = glb.push(
        "accessors",
        json!({ "componentType": FLOAT, "count": vertex_count, "type": "VEC3", "sparse": sparse }),
    );
    let unmoved = (indices.len() < vertex_count).then_some(Vec3::ZERO);
    let Bounds { min, max } = Bounds::of(offsets.into_iter().chain(unmoved));
    glb.state_range(accessor, &min.to_array(), &max.to_array());
    Ok(accessor)
}
