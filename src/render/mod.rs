//! Draws a frame description into a texture, with wgpu and without egui. It serves the window and
//! the `render` command alike.

mod camera;
mod composite;
mod error;
mod frame;
mod gpu;
mod look;
mod materials;
mod meshes;
mod offscreen;
mod overlays;
mod pane;
mod pipelines;
mod shaders;
mod shadow;
mod skinning;
#[cfg(test)]
mod tests;
mod view_uniform;
mod weights;

pub use camera::{Camera, Side};
pub use composite::Compositor;
pub use error::{GpuError, NO_GPU_ADVICE};
pub use frame::{Frame, Highlight};
pub use gpu::{Work, choose_adapter, device_descriptor};
pub use look::{Background, Bones, Look, Mode, Ramp, Wireframe, mesh_colour};
pub use offscreen::Offscreen;
pub use overlays::{AXIS_COLOURS, GHOST_COLOUR, SELECTION_COLOUR};

use gpu::Gpu;
use materials::Materials;
use meshes::Meshes;
use pane::{Pane, Resources};
use pipelines::Pipelines;

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    meshes: Option<Meshes>,
    ghost_meshes: Option<Meshes>,
    materials: Option<Materials>,
    panes: [Pane; 2],
}

impl Renderer {
    pub fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let gpu = Gpu::new(adapter, device, queue);
        Self {
            pipelines: Pipelines::new(&gpu),
            gpu,
            meshes: None,
            ghost_meshes: None,
            materials: None,
            panes: Default::default(),
        }
    }

    /// Draws into one of the two panes, which share the meshes and textures.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, pane: usize, frame: &Frame) {
        self.drop_stale_meshes(frame);
        let gpu = &self.gpu;
        let pipelines = &self.pipelines;
        let meshes = self
            .meshes
            .get_or_insert_with(|| Meshes::upload(gpu, frame));
        meshes.follow_weights(gpu, &frame.scene);
        let mut resources = Resources {
            meshes,
            ghost_meshes: None,
            materials: None,
        };
        if frame.look.mode == Mode::Shaded {
            let materials = self.materials.get_or_insert_with(|| Materials::new(gpu));
            materials.follow(gpu, pipelines, frame);
            resources.materials = Some(materials);
        }
        if let Some(ghost) = &frame.ghost {
            let meshes = self
                .ghost_meshes
                .get_or_insert_with(|| Meshes::upload(gpu, ghost));
            meshes.follow_weights(gpu, &ghost.scene);
            resources.ghost_meshes = Some(meshes);
        }
        self.panes[pane].draw(gpu, pipelines, resources, encoder, frame);
    }

    /// Drops the buffers of a rig that the frame no longer shows, and all that was bound to them.
    fn drop_stale_meshes(&mut self, frame: &Frame) {
        if let Some(meshes) = &self.meshes
            && meshes.binding != frame.scene.rig.binding
        {
            self.meshes = None;
            self.materials = None;
            self.panes = Default::default();
        }
        let ghost_binding = frame.ghost.as_ref().map(|ghost| ghost.scene.rig.binding);
        if let Some(meshes) = &self.ghost_meshes
            && Some(meshes.binding) != ghost_binding
        {
            self.ghost_meshes = None;
            for pane in &mut self.panes {
                pane.forget_ghost();
            }
        }
    }

    pub fn picture(&self, pane: usize) -> Option<&wgpu::Texture> {
        self.panes[pane].picture()
    }

    pub fn work(&self) -> Work {
        *self.gpu.work()
    }

    /// Messages for the user on what could not be drawn, and why.
    pub fn problems(&self) -> Vec<String> {
        let too_large = self.meshes.iter().flat_map(Meshes::too_large);
        let mut problems: Vec<String> = too_large.map(ToString::to_string).collect();
        if let Some(failure) = self.gpu.failure() {
            problems.push(failure.to_string());
        }
        problems
    }
}
