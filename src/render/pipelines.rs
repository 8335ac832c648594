//! Builds the pipelines, and the layouts of their bind groups.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use wgpu::{BindingType, ShaderStages};

use super::gpu::{COLOUR_FORMAT, DEPTH_FORMAT, Gpu};
use super::overlays::{SolidVertex, Stroke};
use super::shaders;
use super::shadow::{NEAREST_WINS, SHADOW_FORMAT};
use crate::model::TextureSlot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipeline {
    Background,
    Floor,
    Shadow,
    Strokes,
    Solids,
    Surface {
        lines: bool,
        shaded: bool,
        see_through: bool,
    },
    Ghost,
    Points,
    Selected,
    Normals,
    Tangents,
}

/// Render pipelines are built when first drawn with, since most views need only a few.
pub struct Pipelines {
    pub skin: wgpu::ComputePipeline,
    pub skin_layout: wgpu::BindGroupLayout,
    pub view_layout: wgpu::BindGroupLayout,
    pub part_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    pub shadow_layout: wgpu::BindGroupLayout,
    stage: wgpu::ShaderModule,
    surface: wgpu::ShaderModule,
    marks: wgpu::ShaderModule,
    built: Mutex<HashMap<Pipeline, wgpu::RenderPipeline>>,
}

/// The shaders of one render pipeline.
struct Program<'a> {
    module: &'a wgpu::ShaderModule,
    vertex_entry: &'static str,
    fragment_entry: &'static str,
    bindings: Bindings,
}

/// The bind groups that a program reads besides the view.
#[derive(Clone, Copy)]
enum Bindings {
    View,
    ShadowMap,
    Part,
    Material,
}

/// The storage buffers that only the vertex shaders read of a part, as in `shaders/part.wgsl`.
const PART_BUFFERS: usize = 6;

fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

fn layout(
    device: &wgpu::Device,
    types: impl IntoIterator<Item = (ShaderStages, BindingType)>,
) -> wgpu::BindGroupLayout {
    let entries = (0..)
        .zip(types)
        .map(|(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries.collect::<Vec<_>>(),
    })
}

fn pipeline_layout(
    device: &wgpu::Device,
    groups: &[&wgpu::BindGroupLayout],
) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    })
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let read = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let written = buffer(wgpu::BufferBindingType::Storage { read_only: false });
        let texture = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampled = [
            texture,
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let maps = TextureSlot::ALL.into_iter().flat_map(|_| sampled);
        let skin_layout = layout(
            device,
            [read, read, read, read, read, read, read, written]
                .map(|ty| (ShaderStages::COMPUTE, ty)),
        );
        Self {
            skin: device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("skin"),
                layout: Some(&pipeline_layout(device, &[&skin_layout])),
                module: &shaders::compile(device, shaders::SKIN),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            }),
            skin_layout,
            view_layout: layout(device, [(ShaderStages::VERTEX_FRAGMENT, uniform)]),
            part_layout: layout(
                device,
                [(ShaderStages::VERTEX_FRAGMENT, read)]
                    .into_iter()
                    .chain([(ShaderStages::VERTEX, read); PART_BUFFERS]),
            ),
            material_layout: layout(
                device,
                [uniform]
                    .into_iter()
                    .chain(maps)
                    .map(|ty| (ShaderStages::FRAGMENT, ty)),
            ),
            shadow_layout: layout(device, sampled.map(|ty| (ShaderStages::FRAGMENT, ty))),
            stage: shaders::compile(device, shaders::STAGE),
            surface: shaders::compile(device, shaders::SURFACE),
            marks: shaders::compile(device, shaders::MARKS),
            built: Mutex::default(),
        }
    }

    pub fn get(&self, gpu: &Gpu, pipeline: Pipeline) -> wgpu::RenderPipeline {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        built
            .entry(pipeline)
            .or_insert_with(|| self.build(gpu, pipeline))
            .clone()
    }

    fn program(&self, pipeline: Pipeline) -> Program<'_> {
        use Bindings::{Material, Part, ShadowMap, View};
        let Self {
            stage,
            surface,
            marks,
            ..
        } = self;
        let program = |module, bindings, vertex_entry, fragment_entry| Program {
            module,
            vertex_entry,
            fragment_entry,
            bindings,
        };
        match pipeline {
            Pipeline::Background => program(stage, View, "background_vertex", "coloured_fragment"),
            Pipeline::Floor => program(stage, ShadowMap, "floor_vertex", "floor_fragment"),
            Pipeline::Shadow => program(surface, Part, "shadow_vertex", "shadow_fragment"),
            Pipeline::Strokes => program(stage, View, "stroke_vertex", "coloured_fragment"),
            Pipeline::Solids => program(stage, View, "solid_vertex", "coloured_fragment"),
            Pipeline::Surface { lines, shaded, .. } => {
                let vertex_entry = if lines {
                    "line_vertex"
                } else {
                    "triangle_vertex"
                };
                if shaded {
                    program(surface, Material, vertex_entry, "shaded_fragment")
                } else {
                    program(surface, Part, vertex_entry, "heatmap_fragment")
                }
            }
            Pipeline::Ghost => program(surface, Part, "ghost_vertex", "ghost_fragment"),
            Pipeline::Points => program(marks, Part, "point_vertex", "mark_fragment"),
            Pipeline::Selected => program(marks, Part, "selected_vertex", "mark_fragment"),
            Pipeline::Normals => program(marks, Part, "normal_vertex", "mark_fragment"),
            Pipeline::Tangents => program(marks, Part, "tangent_vertex", "mark_fragment"),
        }
    }

    fn build(&self, gpu: &Gpu, pipeline: Pipeline) -> wgpu::RenderPipeline {
        use wgpu::VertexStepMode::{Instance, Vertex};
        let Program {
            module,
            vertex_entry,
            fragment_entry,
            bindings,
        } = self.program(pipeline);
        let groups = match bindings {
            Bindings::View => vec![&self.view_layout],
            Bindings::ShadowMap => vec![&self.view_layout, &self.shadow_layout],
            Bindings::Part => vec![&self.view_layout, &self.part_layout],
            Bindings::Material => vec![&self.view_layout, &self.part_layout, &self.material_layout],
        };
        let layout = pipeline_layout(&gpu.device, &groups);
        let vectors = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        let index = wgpu::vertex_attr_array![0 => Uint32];
        let input = |stride: usize, step_mode, attributes| {
            vec![Some(wgpu::VertexBufferLayout {
                array_stride: stride as u64,
                step_mode,
                attributes,
            })]
        };
        let buffers = match pipeline {
            Pipeline::Strokes => input(size_of::<Stroke>(), Instance, &vectors[..]),
            Pipeline::Solids => input(size_of::<SolidVertex>(), Vertex, &vectors[..2]),
            Pipeline::Selected => input(size_of::<u32>(), Instance, &index[..]),
            _ => Vec::new(),
        };
        let is_opaque_surface = matches!(
            pipeline,
            Pipeline::Surface {
                see_through: false,
                ..
            }
        );
        let is_shadow = pipeline == Pipeline::Shadow;
        let (format, blend) = if is_shadow {
            (SHADOW_FORMAT, Some(NEAREST_WINS))
        } else {
            (
                COLOUR_FORMAT,
                (!is_opaque_surface).then_some(wgpu::BlendState::ALPHA_BLENDING),
            )
        };
        gpu.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex_entry),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex_entry),
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: (pipeline == Pipeline::Solids).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                // Depth is reversed, which keeps its precision at any scale of model.
                depth_stencil: (!is_shadow).then(|| wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(is_opaque_surface || pipeline == Pipeline::Solids),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if is_shadow { 1 } else { gpu.samples },
                    ..Default::default()
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment_entry),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format,
                        blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
    }
}
