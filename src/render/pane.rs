//! One picture: its targets, its posed vertices and the passes that draw it.

use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, TextureUsages};

use super::Frame;
use super::gpu::{COLOUR_FORMAT, DEPTH_FORMAT, Gpu};
use super::look::{Wireframe, rgb};
use super::materials::Materials;
use super::meshes::Meshes;
use super::pipelines::{Pipeline, Pipelines};
use super::sketch::{GHOST_COLOUR, Layer, Sketch};
use super::skinning::Skinning;
use crate::model::{AlphaMode, Revision};

/// `View` in `shaders/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ViewUniform {
    clip_from_world: Mat4,
    view_from_world: Mat4,
    eye: Vec4,
    ramp: [Vec4; 5],
    background_top: Vec4,
    background_bottom: Vec4,
    neutral: Vec4,
    wire: Vec4,
    selection: Vec4,
    normal_colour: Vec4,
    tangent_colour: Vec4,
    grid_colour: Vec4,
    grid: Vec4,
    section: Vec4,
    ghost_colour: Vec4,
    size_px: Vec2,
    px_per_point: f32,
    metres_per_px: f32,
    mode: u32,
    selected_node: u32,
    hide_others: u32,
    wireframe: u32,
    error_range: f32,
    mark_length: f32,
    selected_dot_points: f32,
    greys_others: u32,
    x_ray: u32,
    padding: [u32; 3],
}

impl ViewUniform {
    fn of(frame: &Frame) -> Self {
        let Frame {
            camera,
            look,
            model_size,
            ..
        } = frame;
        let (scenery, size_px) = (look.scenery(), glam::UVec2::from(frame.size_px).as_vec2());
        let opaque = |colour: Vec3| colour.extend(1.0);
        let grid_reach = model_size.max(camera.distance * 0.3) * 1.6;
        Self {
            clip_from_world: camera.clip_from_world(size_px.x / size_px.y),
            view_from_world: camera.view_from_world(),
            eye: if camera.orthographic {
                camera.backward().extend(0.0)
            } else {
                camera.eye().extend(1.0)
            },
            // A mode without a ramp gets the selected bone's colour there.
            ramp: look
                .ramp()
                .map_or([frame.bone_colour(frame.bone); 5], |ramp| ramp.0)
                .map(opaque),
            background_top: opaque(scenery.top),
            background_bottom: opaque(scenery.bottom),
            neutral: opaque(scenery.neutral),
            wire: if look.wireframe == Wireframe::Alone {
                opaque(scenery.ink)
            } else {
                rgb(0x0C0E12).extend(0.7)
            },
            selection: Vec4::ONE,
            normal_colour: rgb(0x4FD6F0).extend(0.9),
            tangent_colour: rgb(0xF56BC4).extend(0.9),
            grid_colour: scenery.grid,
            grid: Vec4::new(
                camera.target.x,
                camera.target.z,
                10f32.powf((grid_reach / 5.0).log10().floor()),
                grid_reach,
            ),
            section: frame
                .section
                .map_or(Vec4::W, |plane| plane.normal.extend(plane.offset)),
            ghost_colour: opaque(GHOST_COLOUR),
            size_px,
            px_per_point: frame.px_per_point,
            metres_per_px: camera.scale_at_depth(1.0, size_px),
            mode: look.mode as u32,
            selected_node: frame.bone.map_or(u32::MAX, |bone| bone.0),
            hide_others: look.hide_others.into(),
            wireframe: look.wireframe as u32,
            error_range: look.error_range(*model_size),
            mark_length: (model_size * 0.012).min(camera.distance * 0.015),
            // Many large dots would hide the heatmap that they lie on.
            selected_dot_points: (10.0 - 1.6 * (frame.selected.vertices.len() as f32).log10())
                .clamp(4.5, 7.5),
            greys_others: look.greys_others().into(),
            x_ray: look.x_ray.into(),
            padding: [0; 3],
        }
    }
}

struct Targets {
    picture: wgpu::Texture,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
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
pub struct Buffers<'a> {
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
        Buffers {
            meshes,
            ghost_meshes,
            materials,
        }: Buffers,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) {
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
            let indices: Vec<u32> = frame
                .selected
                .vertices
                .iter()
                .enumerate()
                .map(|(at, vertex)| {
                    // The four top bits, which no index reaches, say how faint the mark is.
                    let faintness = frame
                        .selected
                        .strengths
                        .get(at)
                        .map_or(0, |strength| ((1.0 - strength) * 15.0).ceil() as u32);
                    faintness << 28 | vertex.index() as u32
                })
                .collect();
            (
                frame.selected.revision,
                gpu.filled(&indices, BufferUsages::VERTEX),
            )
        });
        gpu.write(&targets.view, &[ViewUniform::of(frame)]);
        self.skinning.run(gpu, pipelines, meshes, encoder, frame);

        let ghost = frame.ghost.as_deref().zip(ghost_meshes);
        if let Some((ghost, meshes)) = ghost {
            self.ghost_skinning
                .run(gpu, pipelines, meshes, encoder, ghost);
        }

        let sketch = Sketch::of(frame);
        let mut painter = Painter {
            pass: targets.begin(encoder),
            gpu,
            pipelines,
            frame,
            skinning: &self.skinning,
        };
        // The scene takes the far half of the depth range, and what is drawn in front the near
        // half.
        let [width, height] = size.map(|side| side as f32);
        painter.pass.set_viewport(0.0, 0.0, width, height, 0.0, 0.5);
        painter.pass.set_bind_group(0, &targets.view_group, &[]);
        painter.select(Pipeline::Background).draw(0..3, 0..1);
        painter.surfaces(meshes, materials, false);
        if frame.look.grid {
            painter.select(Pipeline::Grid).draw(0..6, 0..1);
        }
        painter.layer(&sketch.depth_tested);
        painter.surfaces(meshes, materials, true);
        if let Some((ghost, meshes)) = ghost {
            painter.ghost(ghost, meshes, &self.ghost_skinning);
        }
        painter.marks(selected);
        painter.pass.set_viewport(0.0, 0.0, width, height, 0.5, 1.0);
        painter.layer(&sketch.in_front);
    }
}

struct Painter<'a> {
    pass: wgpu::RenderPass<'a>,
    gpu: &'a Gpu,
    pipelines: &'a Pipelines,
    frame: &'a Frame,
    skinning: &'a Skinning,
}

impl<'a> Painter<'a> {
    fn select(&mut self, pipeline: Pipeline) -> &mut wgpu::RenderPass<'a> {
        self.pass
            .set_pipeline(&self.pipelines.get(self.gpu, pipeline));
        &mut self.pass
    }

    fn parts(&self) -> impl Iterator<Item = (usize, &'a wgpu::BindGroup)> + use<'a> {
        let visible = &self.frame.visible;
        let posed = self
            .skinning
            .parts
            .iter()
            .enumerate()
            .filter(|&(part, _)| visible[part]);
        posed.filter_map(|(part, posed)| Some((part, &posed.as_ref()?.draw_group)))
    }

    /// See-through surfaces go in file order, which is the order that their authors rely on.
    fn surfaces(&mut self, meshes: &Meshes, materials: Option<&Materials>, see_through: bool) {
        let rig = &self.frame.scene.rig;
        for (part, group) in self.parts() {
            for draw in meshes.surfaces[rig.parts[part].surface]
                .iter()
                .flat_map(|buffers| &buffers.draws)
            {
                let blends = materials.is_some()
                    && draw
                        .material
                        .is_some_and(|material| rig.materials[material].alpha == AlphaMode::Blend);
                if (blends || self.frame.look.is_see_through()) == see_through {
                    let pass = self.select(Pipeline::Surface {
                        lines: draw.lines,
                        shaded: materials.is_some(),
                        see_through,
                    });
                    pass.set_bind_group(1, group, &[]);
                    materials.into_iter().for_each(|materials| {
                        pass.set_bind_group(2, materials.group(draw.material), &[])
                    });
                    pass.draw(draw.vertices.clone(), 0..1);
                }
            }
        }
    }

    fn ghost(&mut self, ghost: &Frame, meshes: &Meshes, skinning: &Skinning) {
        self.select(Pipeline::Ghost);
        for ((part, posed), &is_visible) in ghost
            .scene
            .rig
            .parts
            .iter()
            .zip(&skinning.parts)
            .zip(ghost.visible.iter())
        {
            if let (true, Some(posed), Ok(buffers)) =
                (is_visible, posed, &meshes.surfaces[part.surface])
            {
                self.pass.set_bind_group(1, &posed.draw_group, &[]);
                for draw in buffers.draws.iter().filter(|draw| !draw.lines) {
                    self.pass.draw(draw.vertices.clone(), 0..1);
                }
            }
        }
    }

    fn marks(&mut self, selected: &wgpu::Buffer) {
        let Frame {
            look,
            scene,
            selected: highlight,
            ..
        } = self.frame;
        let overlays = [
            (look.points, Pipeline::Points),
            (look.normals, Pipeline::Normals),
            (look.tangents, Pipeline::Tangents),
        ];
        for (part, group) in self.parts() {
            self.pass.set_bind_group(1, group, &[]);
            for (_, pipeline) in overlays.into_iter().filter(|&(shown, _)| shown) {
                self.select(pipeline).draw(
                    0..scene.rig.surface_of(part).vertex_count() as u32 * 6,
                    0..1,
                );
            }
            let [first, end] = [part, part + 1].map(|part| {
                highlight
                    .vertices
                    .partition_point(|vertex| vertex.part() < part) as u64
            });
            if first < end {
                self.select(Pipeline::Selected)
                    .set_vertex_buffer(0, selected.slice(first * 4..end * 4));
                self.pass.draw(0..6, 0..(end - first) as u32);
            }
        }
    }

    fn layer(&mut self, layer: &Layer) {
        if !layer.solids.is_empty() {
            let corners = self.gpu.filled(&layer.solids, BufferUsages::VERTEX);
            self.select(Pipeline::Solids)
                .set_vertex_buffer(0, corners.slice(..));
            self.pass.draw(0..layer.solids.len() as u32, 0..1);
        }
        if !layer.strokes.is_empty() {
            let strokes = self.gpu.filled(&layer.strokes, BufferUsages::VERTEX);
            self.select(Pipeline::Strokes)
                .set_vertex_buffer(0, strokes.slice(..));
            self.pass.draw(0..6, 0..layer.strokes.len() as u32);
        }
    }
}
