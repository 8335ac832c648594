//! Copies finished panes into a render pass that someone else owns.

use wgpu::BindingResource;

use super::{Renderer, shaders};

pub struct Compositor {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Compositor {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &shaders::compile(device, shaders::COMPOSITE);
        let fragment = if format.is_srgb() {
            "decode_fragment"
        } else {
            "copy_fragment"
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("composite"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self {
            pipeline,
            sampler: device.create_sampler(&Default::default()),
        }
    }

    /// Fills the pass's viewport.
    pub fn paint(&self, renderer: &Renderer, pane: usize, pass: &mut wgpu::RenderPass) {
        let Some(picture) = renderer.picture(pane) else {
            return;
        };
        let view = picture.create_view(&Default::default());
        let inputs = [
            BindingResource::TextureView(&view),
            BindingResource::Sampler(&self.sampler),
        ];
        let group = renderer
            .gpu
            .bind(&self.pipeline.get_bind_group_layout(0), inputs);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
