//! wgpu without egui: a frame description in, a texture out. It serves the window and `render`
//! alike.

mod camera;
mod composite;
mod frame;
mod gpu;
mod look;
mod materials;
mod meshes;
mod offscreen;
mod pane;
mod pipelines;
mod shaders;
mod sketch;
mod skinning;
#[cfg(test)]
mod tests;
mod weights;

pub use camera::{Camera, Side};
pub use composite::Compositor;
pub use frame::{Frame, Highlight};
pub use gpu::{NO_GPU_ADVICE, Work, choose_adapter, device_descriptor};
pub use look::{Background, Bones, Look, Mode, Ramp, Wireframe, mesh_colour};
pub use offscreen::Offscreen;
pub use sketch::{AXIS_COLOURS, GHOST_COLOUR, SELECTION_COLOUR};

use gpu::Gpu;
use materials::Materials;
use meshes::Meshes;
use pane::{Buffers, Pane};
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
        let (gpu, pipelines) = (&self.gpu, &self.pipelines);
        let revision = frame.scene.rig.binding;
        if self
            .meshes
            .take_if(|meshes| meshes.binding != revision)
            .is_some()
        {
            (self.materials, self.panes) = Default::default();
        }
        let meshes = self
            .meshes
            .get_or_insert_with(|| Meshes::upload(gpu, frame));
        meshes.follow_weights(gpu, &frame.scene);
        let materials = (frame.look.mode == Mode::Shaded).then(|| {
            let materials = self.materials.get_or_insert_with(|| Materials::new(gpu));
            materials.follow(gpu, pipelines, frame);
            &*materials
        });
        let ghost_rig = frame.ghost.as_ref().map(|ghost| ghost.scene.rig.binding);
        if self
            .ghost_meshes
            .take_if(|meshes| Some(meshes.binding) != ghost_rig)
            .is_some()
        {
            self.panes.iter_mut().for_each(Pane::forget_ghost);
        }
        let pane = &mut self.panes[pane];
        let ghost_meshes = frame.ghost.as_ref().map(|ghost| {
            let meshes = self
                .ghost_meshes
                .get_or_insert_with(|| Meshes::upload(gpu, ghost));
            meshes.follow_weights(gpu, &ghost.scene);
            &*meshes
        });
        pane.draw(
            gpu,
            pipelines,
            Buffers {
                meshes,
                ghost_meshes,
                materials,
            },
            encoder,
            frame,
        );
    }

    pub fn picture(&self, pane: usize) -> Option<&wgpu::Texture> {
        self.panes[pane].picture()
    }

    pub fn work(&self) -> Work {
        self.gpu.count(|_| ())
    }

    /// What could not be drawn, and why.
    pub fn problems(&self) -> Vec<String> {
        self.meshes
            .iter()
            .flat_map(|meshes| meshes.problems())
            .chain(self.gpu.failure())
            .collect()
    }
}
