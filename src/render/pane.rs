//! Holds the targets and the posed vertices of one picture, and records the passes that draw it.

use wgpu::{BufferUsages, TextureUsages};

use super::gpu::{COLOUR_FORMAT, DEPTH_FORMAT, Gpu};
use super::materials::Materials;
use super::meshes::Meshes;
use super::overlays::{Layer, Overlays};
use super::pipelines::{Pipeline, Pipelines};
use super::shadow::ShadowMap;
use super::skinning::Skinning;
use super::view_uniform::ViewUniform;
use super::{Frame, Highlight};
use crate::model::{AlphaMode, PartId, Revision};

/// The shaders draw a dot, a line and the floor each as a quad of two triangles.
const QUAD_VERTICES: u32 = 6;
/// The scene takes the far half of the depth range, and what is drawn in front the near half.
const DEPTH_SPLIT: f32 = 0.5;
/// The four top bits of a selected vertex, which no index reaches, say how faint its mark is.
const FAINTNESS_SHIFT: u32 = 28;
const MOST_FAINTNESS: f32 = 15.0;

struct Targets {
    picture: wgpu::Texture,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    shadow: ShadowMap,
}

impl Targets {
    fn new(gpu: &Gpu, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let attachment = |format| {
            gpu.texture(
                size,
                format,
                gpu.samples,
                1,
                TextureUsages::RENDER_ATTACHMENT,
            )
            .create_view(&Default::default())
        };
        let view = gpu.buffer(size_of::<ViewUniform>(), BufferUsages::UNIFORM);
        let usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        Self {
            picture: gpu.texture(size, COLOUR_FORMAT, 1, 1, usage),
            multisampled: (gpu.samples > 1).then(|| attachment(COLOUR_FORMAT)),
            depth: attachment(DEPTH_FORMAT),
            view_group: gpu.bind(&pipelines.view_layout, [view.as_entire_binding()]),
            view,
            shadow: ShadowMap::new(gpu, &pipelines.shadow_layout),
        }
    }

    fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        let picture = self.picture.create_view(&Default::default());
        let store = if self.multisampled.is_some() {
            wgpu::StoreOp::Discard
        } else {
            wgpu::StoreOp::Store
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&picture),
                resolve_target: self.multisampled.as_ref().map(|_| &picture),
                depth_slice: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

/// What the panes share.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    pub meshes: &'a Meshes,
    pub ghost_meshes: Option<&'a Meshes>,
    pub materials: Option<&'a Materials>,
}

#[derive(Default)]
pub struct Pane {
    targets: Option<Targets>,
    pub skinning: Skinning,
    ghost_skinning: Skinning,
    /// The indices of the selected vertices, part after part.
    selected: Option<(Revision, wgpu::Buffer)>,
}

impl Pane {
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.targets.as_ref().map(|targets| &targets.picture)
    }

    pub fn forget_ghost(&mut self) {
        self.ghost_skinning = Skinning::default();
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        resources: Resources,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) {
        let Resources {
            meshes,
            ghost_meshes,
            materials,
        } = resources;
        let size = frame
            .size_px
            .map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d));
        self.targets
            .take_if(|targets| [targets.picture.width(), targets.picture.height()] != size);
        let targets = self
            .targets
            .get_or_insert_with(|| Targets::new(gpu, pipelines, size));
        self.selected
            .take_if(|(revision, _)| *revision != frame.selected.revision);
        let (_, selected) = self.selected.get_or_insert_with(|| {
            let buffer = gpu.filled(&packed_selection(&frame.selected), BufferUsages::VERTEX);
            (frame.selected.revision, buffer)
        });
        gpu.write(&targets.view, &[ViewUniform::of(frame)]);
        self.skinning.run(gpu, pipelines, meshes, encoder, frame);

        let ghost = frame.ghost.as_deref().zip(ghost_meshes);
        if let Some((ghost, meshes)) = ghost {
            self.ghost_skinning
                .run(gpu, pipelines, meshes, encoder, ghost);
        }

        if frame.look.grid {
            let mut painter = Painter {
                pass: targets.shadow.begin(encoder),
                gpu,
                pipelines,
                frame,
                skinning: &self.skinning,
            };
            painter.pass.set_bind_group(0, &targets.view_group, &[]);
            painter.shadows(meshes);
        }

        let overlays = Overlays::of(frame);
        let mut painter = Painter {
            pass: targets.begin(encoder),
            gpu,
            pipelines,
            frame,
            skinning: &self.skinning,
        };
        let [width, height] = size.map(|side| side as f32);
        painter
            .pass
            .set_viewport(0.0, 0.0, width, height, 0.0, DEPTH_SPLIT);
        painter.pass.set_bind_group(0, &targets.view_group, &[]);
        painter.pass_with(Pipeline::Background).draw(0..3, 0..1);
        painter.surfaces(meshes, materials, Surfaces::Opaque);
        if frame.look.grid {
            let pass = painter.pass_with(Pipeline::Floor);
            pass.set_bind_group(1, &targets.shadow.group, &[]);
            pass.draw(0..QUAD_VERTICES, 0..1);
        }
        painter.layer(&overlays.depth_tested);
        painter.surfaces(meshes, materials, Surfaces::SeeThrough);
        if let Some((ghost, meshes)) = ghost {
            painter.ghost(ghost, meshes, &self.ghost_skinning);
        }
        painter.marks(selected);
        painter
            .pass
            .set_viewport(0.0, 0.0, width, height, DEPTH_SPLIT, 1.0);
        painter.layer(&overlays.in_front);
    }
}

/// Each selected vertex as its index and its faintness in one word.
fn packed_selection(selected: &Highlight) -> Vec<u32> {
    let faintness = |at: usize| {
        let strength = selected.strengths.get(at);
        strength.map_or(0, |strength| {
            ((1.0 - strength) * MOST_FAINTNESS).ceil() as u32
        })
    };
    let vertices = selected.vertices.iter().enumerate();
    vertices
        .map(|(at, vertex)| faintness(at) << FAINTNESS_SHIFT | vertex.index() as u32)
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Surfaces {
    Opaque,
    SeeThrough,
}

/// Records the draw calls of one render pass.
struct Painter<'a> {
    pass: wgpu::RenderPass<'a>,
    gpu: &'a Gpu,
    pipelines: &'a Pipelines,
    frame: &'a Frame,
    skinning: &'a Skinning,
}

impl<'a> Painter<'a> {
    /// The render pass, with this pipeline set.
    fn pass_with(&mut self, pipeline: Pipeline) -> &mut wgpu::RenderPass<'a> {
        self.pass
            .set_pipeline(&self.pipelines.get(self.gpu, pipeline));
        &mut self.pass
    }

    /// Each visible part that is posed, with its bind group.
    fn parts(&self) -> impl Iterator<Item = (PartId, &'a wgpu::BindGroup)> + use<'a> {
        let visible = &self.frame.visible;
        PartId::enumerate(&self.skinning.parts)
            .filter(|&(part, _)| visible[part])
            .filter_map(|(part, posed)| Some((part, &posed.as_ref()?.draw_group)))
    }

    /// See-through surfaces go in file order, which is the order that their authors rely on.
    fn surfaces(&mut self, meshes: &Meshes, materials: Option<&Materials>, which: Surfaces) {
        let rig = &self.frame.scene.rig;
        let shaded = materials.is_some();
        let see_through = which == Surfaces::SeeThrough;
        let has_alpha = |material: usize| rig.materials[material].alpha == AlphaMode::Blend;
        for (part, group) in self.parts() {
            let Ok(buffers) = &meshes.surfaces[rig.parts[part].surface] else {
                continue;
            };
            for draw in &buffers.draws {
                let blends = shaded && draw.material.is_some_and(has_alpha);
                if (blends || self.frame.look.is_see_through()) != see_through {
                    continue;
                }
                let pass = self.pass_with(Pipeline::Surface {
                    lines: draw.lines,
                    shaded,
                    see_through,
                });
                pass.set_bind_group(1, group, &[]);
                if let Some(materials) = materials {
                    pass.set_bind_group(2, materials.group(draw.material), &[]);
                }
                pass.draw(draw.vertices.clone(), 0..1);
            }
        }
    }

    fn shadows(&mut self, meshes: &Meshes) {
        for (part, group) in self.parts() {
            let Ok(buffers) = &meshes.surfaces[self.frame.scene.rig.parts[part].surface] else {
                continue;
            };
            let pass = self.pass_with(Pipeline::Shadow);
            pass.set_bind_group(1, group, &[]);
            for draw in buffers.draws.iter().filter(|draw| !draw.lines) {
                pass.draw(draw.vertices.clone(), 0..1);
            }
        }
    }

    fn ghost(&mut self, ghost: &Frame, meshes: &Meshes, skinning: &Skinning) {
        let pass = self.pass_with(Pipeline::Ghost);
        let parts = ghost.scene.rig.parts.iter().zip(&skinning.parts);
        for ((part, posed), &is_visible) in parts.zip(ghost.visible.iter()) {
            if is_visible
                && let Some(posed) = posed
                && let Ok(buffers) = &meshes.surfaces[part.surface]
            {
                pass.set_bind_group(1, &posed.draw_group, &[]);
                for draw in buffers.draws.iter().filter(|draw| !draw.lines) {
                    pass.draw(draw.vertices.clone(), 0..1);
                }
            }
        }
    }

    /// Draws the dots and lines that belong to single vertices.
    fn marks(&mut self, selection_buffer: &wgpu::Buffer) {
        let Frame {
            look,
            scene,
            selected,
            ..
        } = self.frame;
        let kinds = [
            (look.points, Pipeline::Points),
            (look.normals, Pipeline::Normals),
            (look.tangents, Pipeline::Tangents),
        ];
        for (part, group) in self.parts() {
            self.pass.set_bind_group(1, group, &[]);
            let vertex_count = scene.rig.surface_of(part).vertex_count() as u32;
            for (is_shown, pipeline) in kinds {
                if is_shown {
                    self.pass_with(pipeline)
                        .draw(0..vertex_count * QUAD_VERTICES, 0..1);
                }
            }
            let first = selected
                .vertices
                .partition_point(|vertex| vertex.part() < part);
            let end = selected
                .vertices
                .partition_point(|vertex| vertex.part() <= part);
            if first < end {
                let offset_of = |at: usize| (at * size_of::<u32>()) as u64;
                let instances = selection_buffer.slice(offset_of(first)..offset_of(end));
                let pass = self.pass_with(Pipeline::Selected);
                pass.set_vertex_buffer(0, instances);
                pass.draw(0..QUAD_VERTICES, 0..(end - first) as u32);
            }
        }
    }

    fn layer(&mut self, layer: &Layer) {
        if !layer.solids.is_empty() {
            let corners = self.gpu.filled(&layer.solids, BufferUsages::VERTEX);
            self.pass_with(Pipeline::Solids)
                .set_vertex_buffer(0, corners.slice(..));
            self.pass.draw(0..layer.solids.len() as u32, 0..1);
        }
        if !layer.strokes.is_empty() {
            let strokes = self.gpu.filled(&layer.strokes, BufferUsages::VERTEX);
            self.pass_with(Pipeline::Strokes)
                .set_vertex_buffer(0, strokes.slice(..));
            self.pass
                .draw(0..QUAD_VERTICES, 0..layer.strokes.len() as u32);
        }
    }
}
