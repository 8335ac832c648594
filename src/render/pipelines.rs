use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use wgpu::{BindingType, ShaderStages};

use super::gpu::{COLOUR_FORMAT, DEPTH_FORMAT, Gpu};
use super::shaders;
use crate::model::TextureSlot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipeline {
    Background,
    Grid,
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
    stage: wgpu::ShaderModule,
    surface: wgpu::ShaderModule,
    marks: wgpu::ShaderModule,
    built: Mutex<HashMap<Pipeline, wgpu::RenderPipeline>>,
}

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
    pub fn new(Gpu { device, .. }: &Gpu) -> Self {
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let [read, written] =
            [true, false].map(|read_only| buffer(wgpu::BufferBindingType::Storage { read_only }));
        let texture = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let maps = TextureSlot::ALL.into_iter().flat_map(|_| {
            [
                texture,
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ]
        });
        let skin_layout = layout(
            device,
            [uniform, read, read, read, read, read, read, read, written]
                .map(|ty| (ShaderStages::COMPUTE, ty)),
        );
        let shared_uniform = (ShaderStages::VERTEX_FRAGMENT, uniform);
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
            view_layout: layout(device, [shared_uniform]),
            part_layout: layout(
                device,
                [shared_uniform]
                    .into_iter()
                    .chain([(ShaderStages::VERTEX, read); 6]),
            ),
            material_layout: layout(
                device,
                [uniform]
                    .into_iter()
                    .chain(maps)
                    .map(|ty| (ShaderStages::FRAGMENT, ty)),
            ),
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

    fn build(&self, gpu: &Gpu, pipeline: Pipeline) -> wgpu::RenderPipeline {
        let (module, groups, vertex, fragment) = match pipeline {
            Pipeline::Background => (&self.stage, 1, "background_vertex", "coloured_fragment"),
            Pipeline::Grid => (&self.stage, 1, "grid_vertex", "grid_fragment"),
            Pipeline::Strokes => (&self.stage, 1, "stroke_vertex", "coloured_fragment"),
            Pipeline::Solids => (&self.stage, 1, "solid_vertex", "coloured_fragment"),
            Pipeline::Surface { lines, shaded, .. } => {
                let vertex = if lines {
                    "line_vertex"
                } else {
                    "triangle_vertex"
                };
                if shaded {
                    (&self.surface, 3, vertex, "shaded_fragment")
                } else {
                    (&self.surface, 2, vertex, "heatmap_fragment")
                }
            }
            Pipeline::Ghost => (&self.surface, 2, "ghost_vertex", "ghost_fragment"),
            Pipeline::Points => (&self.marks, 2, "point_vertex", "mark_fragment"),
            Pipeline::Selected => (&self.marks, 2, "selected_vertex", "mark_fragment"),
            Pipeline::Normals => (&self.marks, 2, "normal_vertex", "mark_fragment"),
            Pipeline::Tangents => (&self.marks, 2, "tangent_vertex", "mark_fragment"),
        };
        let vectors = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        let index = wgpu::vertex_attr_array![0 => Uint32];
        let input = |array_stride, step_mode, attributes| {
            vec![Some(wgpu::VertexBufferLayout {
                array_stride,
                step_mode,
                attributes,
            })]
        };
        let buffers = match pipeline {
            Pipeline::Strokes => input(48, wgpu::VertexStepMode::Instance, &vectors[..]),
            Pipeline::Solids => input(32, wgpu::VertexStepMode::Vertex, &vectors[..2]),
            Pipeline::Selected => input(4, wgpu::VertexStepMode::Instance, &index[..]),
            _ => Vec::new(),
        };
        let is_opaque_surface = matches!(
            pipeline,
            Pipeline::Surface {
                see_through: false,
                ..
            }
        );
        let blend = (!is_opaque_surface).then_some(wgpu::BlendState::ALPHA_BLENDING);
        gpu.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&pipeline_layout(
                    &gpu.device,
                    &[&self.view_layout, &self.part_layout, &self.material_layout][..groups],
                )),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: (pipeline == Pipeline::Solids).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                // Depth is reversed, which keeps its precision at any scale of model.
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(is_opaque_surface || pipeline == Pipeline::Solids),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: gpu.samples,
                    ..Default::default()
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format: COLOUR_FORMAT,
                        blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
    }
}
