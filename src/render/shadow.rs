//! The contact shadow: a map of how near the character comes to each point of the floor.

use wgpu::TextureUsages;

use super::gpu::Gpu;

pub const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
const SIDE_PX: u32 = 512;

/// Of all the surfaces over one point, the nearest to the floor decides.
pub const NEAREST_WINS: wgpu::BlendState = {
    let largest = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::One,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::Max,
    };
    wgpu::BlendState {
        color: largest,
        alpha: largest,
    }
};

pub struct ShadowMap {
    map: wgpu::TextureView,
    /// What the floor's shader reads.
    pub group: wgpu::BindGroup,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let map = gpu
            .texture([SIDE_PX; 2], SHADOW_FORMAT, 1, 1, usage)
            .create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let resources = [
            wgpu::BindingResource::TextureView(&map),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        Self {
            group: gpu.bind(layout, resources),
            map,
        }
    }

    /// Begins the pass that clears the map and draws into it.
    pub fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.map,
                resolve_target: None,
                depth_slice: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        })
    }
}
