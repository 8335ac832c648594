//! The buffers that all panes share: rest vertices, indices, weights and bone colours.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::Frame;
use super::gpu::Gpu;
use super::weights::WeightBuffer;
use crate::model::{Influences, MorphDelta, NodeId, Revision, Scene, Surface, Topology};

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

/// `Posed` in `shaders/posed.wgsl`.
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
    /// That of the rig that they were made from.
    pub binding: Revision,
    /// For each surface, its buffers or why the GPU cannot hold it.
    pub surfaces: Vec<Result<SurfaceBuffers, String>>,
    /// For each skin.
    pub bones: Vec<wgpu::Buffer>,
}

impl Meshes {
    pub fn upload(gpu: &Gpu, frame: &Frame) -> Self {
        let rig = &frame.scene.rig;
        let bones = |skin: &crate::model::Skin| {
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

    pub fn follow_weights(&mut self, gpu: &Gpu, scene: &Scene) {
        for ((slot, surface), weights) in self
            .surfaces
            .iter_mut()
            .zip(&scene.rig.surfaces)
            .zip(&scene.weights)
        {
            let Ok(buffers) = slot else { continue };
            if !buffers.weights.follow(gpu, weights) {
                match check_size(surface, weights, gpu.largest_binding()) {
                    Ok(()) => buffers.weights = WeightBuffer::new(gpu, weights),
                    Err(problem) => *slot = Err(problem),
                }
            }
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.surfaces
            .iter()
            .filter_map(|surface| surface.as_ref().err().cloned())
    }
}

impl SurfaceBuffers {
    fn new(gpu: &Gpu, surface: &Surface, weights: &Arc<Influences>) -> Result<Self, String> {
        check_size(surface, weights, gpu.largest_binding())?;
        let vertices = || 0..surface.vertex_count();
        let rest: [&[u8]; 3] = [
            bytemuck::cast_slice(&surface.positions),
            bytemuck::cast_slice(&surface.normals),
            bytemuck::cast_slice(&surface.tangents),
        ];
        let has_attributes = !(surface.uvs.iter().all(Vec::is_empty) && surface.colours.is_empty());
        let attributes = vertices().filter(|_| has_attributes).map(|at| {
            let [first, second] = surface
                .uvs
                .each_ref()
                .map(|set| set.get(at).copied().unwrap_or_default());
            [
                Vec4::from((first, second)),
                surface.colours.get(at).copied().unwrap_or(Vec4::ONE),
            ]
        });
        let (indices, draws) = index_list(surface);
        let storage = BufferUsages::STORAGE;
        gpu.count(|work| {
            work.uploaded_bytes +=
                rest.iter().map(|list| list.len()).sum::<usize>() + size_of_val(&indices[..])
        });
        Ok(Self {
            rest: gpu.joined(&rest, storage),
            morphs: gpu.filled(
                &[
                    &surface.morphs.starts[..],
                    bytemuck::cast_slice(&surface.morphs.deltas),
                ]
                .concat(),
                storage,
            ),
            indices: gpu.filled(&indices, storage),
            attributes: gpu.filled(&attributes.collect::<Vec<_>>(), storage),
            has_attributes,
            weights: WeightBuffer::new(gpu, weights),
            draws,
        })
    }
}

fn check_size(
    surface: &Surface,
    weights: &Influences,
    largest_binding: usize,
) -> Result<(), String> {
    let index_count = |primitive: &crate::model::Primitive| {
        primitive.indices.len()
            * if primitive.topology == Topology::Points {
                2
            } else {
                1
            }
            + 6
    };
    let needed = [
        surface.vertex_count() * size_of::<PosedVertex>(),
        WeightBuffer::bytes_needed(weights),
        surface.primitives.iter().map(index_count).sum::<usize>() * 4,
        surface.morphs.starts.len() * 4 + surface.morphs.deltas.len() * size_of::<MorphDelta>(),
    ];
    match needed
        .into_iter()
        .max()
        .filter(|&bytes| bytes > largest_binding)
    {
        None => Ok(()),
        Some(bytes) => Err(format!(
            "Mesh {} is not drawn: its {} vertices need a GPU buffer of {} MiB, and this GPU allows {} MiB. \
             Its weights can still be read, edited and saved.",
            surface.mesh,
            surface.vertex_count(),
            bytes.div_ceil(1 << 20),
            largest_binding >> 20
        )),
    }
}

/// A triangle takes three vertex numbers for its three indices, and a line or point six for its
/// pair.
fn index_list(surface: &Surface) -> (Vec<u32>, Vec<Draw>) {
    let (mut indices, mut draws) = (Vec::new(), Vec::new());
    for primitive in &surface.primitives {
        indices.resize(indices.len().next_multiple_of(6), 0);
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
