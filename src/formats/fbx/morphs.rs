//! Writes blend shapes as morph targets. A channel with in-between shapes becomes one target for
//! each of them.

use std::cell::LazyCell;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::corners::{Placement, Vertices};
use super::vector;
use crate::formats::ReadResult;
use crate::formats::gltf::builder::{FLOAT, Glb, UNSIGNED_INT, Usage};
use crate::geometry::{Bounds, JaggedArray};
use crate::model::VertexIndex;

pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers
        .into_iter()
        .flat_map(|deformer| &deformer.channels)
}

/// The channel's weights at which one of its shapes, or none, shows in full, in rising order.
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
    let from = stops[next.saturating_sub(1)];
    let to = stops[next];
    let share = (weight - from) / (to - from);
    let share = if share.is_finite() { share } else { 0.0 };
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
) -> ReadResult<Vec<Value>> {
    let mut names = Vec::new();
    let mut weights = Vec::new();
    let mut targets = Vec::new();
    let writer = LazyCell::new(|| TargetWriter::new(mesh, vertices, placement));
    for channel in channels(mesh) {
        weights.extend(target_weights(channel, channel.weight));
        for shape in channel.keyframes.iter().map(|key| &key.shape) {
            let owner = if channel.keyframes.len() == 1 {
                &channel.element
            } else {
                &shape.element
            };
            names.push(owner.name.to_string());
            targets.push(writer.add_target(glb, shape)?);
        }
    }
    if !targets.is_empty() {
        entry["weights"] = weights.into();
        entry["extras"] = json!({ "targetNames": names });
    }
    Ok(targets)
}

/// Writes the blend shapes of one mesh.
struct TargetWriter<'a> {
    /// For each FBX vertex, the glTF vertices that it was split into.
    copies: JaggedArray<VertexIndex>,
    point_count: usize,
    vertex_count: usize,
    placement: &'a Placement,
}

impl<'a> TargetWriter<'a> {
    fn new(mesh: &ufbx::Mesh, vertices: &Vertices, placement: &'a Placement) -> Self {
        let point_count = mesh.num_vertices;
        let copies = JaggedArray::gather(point_count, |sink| {
            for (vertex, &point) in VertexIndex::enumerate(&vertices.points) {
                if (point as usize) < point_count {
                    sink.push(point as usize, vertex);
                }
            }
        });
        Self {
            copies,
            point_count,
            vertex_count: vertices.points.len(),
            placement,
        }
    }

    fn add_target(&self, glb: &mut Glb, shape: &ufbx::BlendShape) -> ReadResult<Value> {
        let Placement {
            matrix,
            for_normals,
        } = *self.placement;
        let positions = self.deltas(shape, &shape.position_offsets, |offset| {
            matrix.transform_vector3(offset)
        });
        let mut target = json!({ "POSITION": add_sparse(glb, positions, self.vertex_count)? });
        let normal_scale = matrix.determinant().abs().cbrt();
        let normals = self.deltas(shape, &shape.normal_offsets, |offset| {
            for_normals * offset * normal_scale
        });
        if !normals.is_empty() {
            target["NORMAL"] = add_sparse(glb, normals, self.vertex_count)?.into();
        }
        Ok(target)
    }

    /// Gives each of the shape's offsets to all copies of its FBX vertex. The result is in the
    /// order of the vertices, and has only those that move.
    fn deltas(
        &self,
        shape: &ufbx::BlendShape,
        offsets: &[ufbx::Vec3],
        place: impl Fn(DVec3) -> DVec3,
    ) -> Vec<(VertexIndex, Vec3)> {
        let mut deltas = Vec::new();
        for (at, (&point, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
            let point = point as usize;
            if point >= self.point_count {
                continue;
            }
            let weight = shape.offset_weights.get(at).copied().unwrap_or(1.0);
            let delta = (place(vector(offset)) * weight).as_vec3();
            deltas.extend(self.copies.get(point).iter().map(|&vertex| (vertex, delta)));
        }
        deltas.retain(|&(_, delta)| delta != Vec3::ZERO && delta.is_finite());
        deltas.sort_by_key(|&(vertex, _)| vertex);
        deltas.dedup_by_key(|&mut (vertex, _)| vertex);
        deltas
    }
}

/// Returns the new accessor.
fn add_sparse(
    glb: &mut Glb,
    mut deltas: Vec<(VertexIndex, Vec3)>,
    vertex_count: usize,
) -> ReadResult<usize> {
    // glTF allows no sparse accessor without an element.
    if deltas.is_empty() {
        deltas.push((VertexIndex::new(0), Vec3::ZERO));
    }
    let (indices, offsets): (Vec<u32>, Vec<Vec3>) = deltas
        .into_iter()
        .map(|(vertex, delta)| (vertex.0, delta))
        .unzip();
    let index_view = glb.view(bytemuck::cast_slice(&indices), Usage::Other)?;
    let value_view = glb.view(bytemuck::cast_slice(&offsets), Usage::Other)?;
    let sparse = json!({
        "count": indices.len(),
        "indices": { "bufferView": index_view, "componentType": UNSIGNED_INT },
        "values": { "bufferView": value_view },
    });
    let accessor = glb.push(
        "accessors",
        json!({ "componentType": FLOAT, "count": vertex_count, "type": "VEC3", "sparse": sparse }),
    );
    let unmoved = (indices.len() < vertex_count).then_some(Vec3::ZERO);
    let Bounds { min, max } = Bounds::of(offsets.into_iter().chain(unmoved));
    glb.set_bounds(accessor, &min.to_array(), &max.to_array());
    Ok(accessor)
}
