//! Draws without a window, and reads the picture back.

use image::RgbImage;

use super::{Frame, GpuError, Renderer, choose_adapter, device_descriptor};

/// The picture is RGBA, with one byte for each channel.
const PIXEL_BYTES: u32 = 4;

pub struct Offscreen {
    pub renderer: Renderer,
}

impl Offscreen {
    pub fn new() -> Result<Self, GpuError> {
        Self::with_limits(|_| ())
    }

    pub(super) fn with_limits(lower: impl FnOnce(&mut wgpu::Limits)) -> Result<Self, GpuError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = choose_adapter(pollster::block_on(
            instance.enumerate_adapters(wgpu::Backends::all()),
        ))?;
        let mut descriptor = device_descriptor(&adapter);
        lower(&mut descriptor.required_limits);
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| GpuError::NoDevice { cause })?;
        Ok(Self {
            renderer: Renderer::new(&adapter, &device, &queue),
        })
    }

    pub fn render(&mut self, frame: &Frame) -> Result<RgbImage, GpuError> {
        let [width, height] = frame.size_px;
        let device = &self.renderer.gpu.device;
        let limit_px = device.limits().max_texture_dimension_2d;
        if width.max(height) > limit_px {
            return Err(GpuError::PictureTooLarge { limit_px });
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, 0, frame);
        let picture = self.renderer.picture(0).ok_or(GpuError::NothingDrawn)?;
        let row_bytes = (width * PIXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = self.read_back(
            encoder,
            row_bytes as usize * height as usize,
            |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(row_bytes),
                    ..Default::default()
                };
                encoder.copy_texture_to_buffer(
                    picture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    picture.size(),
                );
            },
        )?;
        Ok(RgbImage::from_fn(width, height, |x, y| {
            let at = y as usize * row_bytes as usize + (x * PIXEL_BYTES) as usize;
            image::Rgb([bytes[at], bytes[at + 1], bytes[at + 2]])
        }))
    }

    /// Has `copy` fill a buffer of `size` bytes, waits for the GPU and returns those bytes.
    pub(super) fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        size: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, GpuError> {
        let gpu = &self.renderer.gpu;
        let buffer = gpu.buffer(size, wgpu::BufferUsages::MAP_READ);
        copy(&mut encoder, &buffer);
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        if let Some(failure) = gpu.failure() {
            return Err(failure);
        }
        Ok(buffer.get_mapped_range(..)?[..size].to_vec())
    }
}
