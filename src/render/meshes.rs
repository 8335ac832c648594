//! Uploads the buffers that all panes share: rest vertices, indices, weights and bone colours.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::Frame;
use super::error::MeshTooLarge;
use super::gpu::Gpu;
use super::weights::WeightBuffer;
use crate::model::{
    Influences, MorphDelta, NodeId, Primitive, Revision, Scene, Skin, Surface, Topology,
};

/// Each primitive starts at a multiple of this in the index list, so that both its triples and its
/// pairs are found by a division.
const PRIMITIVE_ALIGNMENT: usize = 6;

/// This mirrors `Bone` in `shaders/part.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Bone {
    colour: Vec3,
    node: u32,
}

impl Bone {
    pub fn new(frame: &Frame, node: Option<NodeId>) -> Self {
        Self {
            colour: frame.bone_colour(node),
            node: node.map_or(u32::MAX, |node| node.0),
        }
    }
}

/// This mirrors `Posed` in `shaders/posed.wgsl`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PosedVertex {
    pub position: Vec3,
    pub error: f32,
    pub normal: Vec3,
    pub dominant_slot: u32,
    pub tangent: Vec4,
    pub bind_position: Vec3,
    pub significant_count: f32,
}

/// One primitive as a range of vertex numbers for the surface shader.
pub struct Draw {
    pub vertices: Range<u32>,
    pub lines: bool,
    pub material: Option<usize>,
}

pub struct SurfaceBuffers {
    pub rest: wgpu::Buffer,
    pub morphs: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub attributes: wgpu::Buffer,
    pub has_attributes: bool,
    pub weights: WeightBuffer,
    pub draws: Vec<Draw>,
}

pub struct Meshes {
    /// The `Rig::binding` that these were made from.
    pub binding: Revision,
    /// For each surface, its buffers or why the GPU cannot hold it.
    pub surfaces: Vec<Result<SurfaceBuffers, MeshTooLarge>>,
    /// For each skin, the colour and the node of each of its joints.
    pub bones: Vec<wgpu::Buffer>,
}

impl Meshes {
    pub fn upload(gpu: &Gpu, frame: &Frame) -> Self {
        let rig = &frame.scene.rig;
        let bones = |skin: &Skin| {
            skin.joints
                .iter()
                .map(|&node| Bone::new(frame, Some(node)))
                .collect::<Vec<_>>()
        };
        Self {
            binding: rig.binding,
            surfaces: rig
                .surfaces
                .iter()
                .zip(&frame.scene.weights)
                .map(|(surface, weights)| SurfaceBuffers::new(gpu, surface, weights))
                .collect(),
            bones: rig
                .skins
                .iter()
                .map(|skin| gpu.filled(&bones(skin), BufferUsages::STORAGE))
                .collect(),
        }
    }

    /// Uploads the weights that have changed.
    pub fn follow_weights(&mut self, gpu: &Gpu, scene: &Scene) {
        let edited = scene.rig.surfaces.iter().zip(&scene.weights);
        for (slot, (surface, weights)) in self.surfaces.iter_mut().zip(edited) {
            let Ok(buffers) = slot else { continue };
            if !buffers.weights.follow(gpu, weights) {
                match check_size(surface, weights, gpu.largest_binding()) {
                    Ok(()) => buffers.weights = WeightBuffer::new(gpu, weights),
                    Err(problem) => *slot = Err(problem),
                }
            }
        }
    }

    pub fn too_large(&self) -> impl Iterator<Item = &MeshTooLarge> {
        self.surfaces
            .iter()
            .filter_map(|surface| surface.as_ref().err())
    }
}

impl SurfaceBuffers {
    fn new(gpu: &Gpu, surface: &Surface, weights: &Arc<Influences>) -> Result<Self, MeshTooLarge> {
        check_size(surface, weights, gpu.largest_binding())?;
        let rest: [&[u8]; 3] = [
            bytemuck::cast_slice(&surface.positions),
            bytemuck::cast_slice(&surface.normals),
            bytemuck::cast_slice(&surface.tangents),
        ];
        let has_attributes = !(surface.uvs.iter().all(Vec::is_empty) && surface.colours.is_empty());
        let attributes = if has_attributes {
            uvs_and_colours(surface)
        } else {
            Vec::new()
        };
        let morphs = [
            &surface.morphs.starts[..],
            bytemuck::cast_slice(&surface.morphs.deltas),
        ]
        .concat();
        let (indices, draws) = index_list(surface);
        let rest_bytes: usize = rest.iter().map(|list| list.len()).sum();
        gpu.work().uploaded_bytes += rest_bytes + size_of_val(&indices[..]);
        let storage = BufferUsages::STORAGE;
        Ok(Self {
            rest: gpu.joined(&rest, storage),
            morphs: gpu.filled(&morphs, storage),
            indices: gpu.filled(&indices, storage),
            attributes: gpu.filled(&attributes, storage),
            has_attributes,
            weights: WeightBuffer::new(gpu, weights),
            draws,
        })
    }
}

/// For each vertex, `Attributes` as in `shaders/part.wgsl`: both UV sets, and the colour.
fn uvs_and_colours(surface: &Surface) -> Vec<[Vec4; 2]> {
    let attributes_at = |at: usize| {
        let [first, second] = surface
            .uvs
            .each_ref()
            .map(|set| set.get(at).copied().unwrap_or_default());
        let colour = surface.colours.get(at).copied().unwrap_or(Vec4::ONE);
        [Vec4::from((first, second)), colour]
    };
    (0..surface.vertex_count()).map(attributes_at).collect()
}

fn check_size(
    surface: &Surface,
    weights: &Influences,
    largest_binding: usize,
) -> Result<(), MeshTooLarge> {
    let index_count = |primitive: &Primitive| {
        let copies = if primitive.topology == Topology::Points {
            2
        } else {
            1
        };
        primitive.indices.len() * copies + PRIMITIVE_ALIGNMENT
    };
    let morphs = &surface.morphs;
    let buffer_sizes = [
        surface.vertex_count() * size_of::<PosedVertex>(),
        WeightBuffer::bytes_needed(weights),
        surface.primitives.iter().map(index_count).sum::<usize>() * size_of::<u32>(),
        morphs.starts.len() * size_of::<u32>() + morphs.deltas.len() * size_of::<MorphDelta>(),
    ];
    let needed_bytes = buffer_sizes.into_iter().fold(0, usize::max);
    if needed_bytes > largest_binding {
        return Err(MeshTooLarge {
            mesh: surface.mesh,
            vertex_count: surface.vertex_count(),
            needed_bytes,
            allowed_bytes: largest_binding,
        });
    }
    Ok(())
}

/// A triangle takes three vertex numbers for its three indices, and a line or point six for its
/// pair.
fn index_list(surface: &Surface) -> (Vec<u32>, Vec<Draw>) {
    let mut indices = Vec::new();
    let mut draws = Vec::new();
    for primitive in &surface.primitives {
        indices.resize(indices.len().next_multiple_of(PRIMITIVE_ALIGNMENT), 0);
        let start = indices.len() as u32;
        match primitive.topology {
            Topology::Points => {
                indices.extend(primitive.indices.iter().flat_map(|&index| [index; 2]))
            }
            Topology::Lines | Topology::Triangles => indices.extend_from_slice(&primitive.indices),
        }
        let lines = primitive.topology != Topology::Triangles;
        let per_index = if lines { 3 } else { 1 };
        draws.push(Draw {
            vertices: start * per_index..indices.len() as u32 * per_index,
            lines,
            material: primitive.material,
        });
    }
    (indices, draws)
}
