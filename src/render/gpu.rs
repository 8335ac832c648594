//! Chooses the device, and has shorthands for making things on it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::error::{GpuError, MissingCapability};

pub const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Shaders index even an empty list, and a binding must hold one element of the largest kind.
const SMALLEST_BUFFER: usize = 128;

/// The samples for each pixel, where the GPU can multisample.
const MSAA_SAMPLES: u32 = 4;
/// The skinning pass binds this many storage buffers.
const STORAGE_BUFFERS: u32 = 8;

fn missing_capability(
    flags: wgpu::DownlevelFlags,
    limits: &wgpu::Limits,
) -> Option<MissingCapability> {
    let offered = limits.max_storage_buffers_per_shader_stage;
    if !flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) {
        Some(MissingCapability::ComputeShaders)
    } else if !flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE) {
        Some(MissingCapability::VertexStorage)
    } else if offered < STORAGE_BUFFERS {
        Some(MissingCapability::StorageBuffers {
            offered,
            needed: STORAGE_BUFFERS,
        })
    } else {
        None
    }
}

/// The best of the adapters that can do the drawing, or what the best one lacks.
pub fn choose_adapter(
    adapters: impl IntoIterator<Item = wgpu::Adapter>,
) -> Result<wgpu::Adapter, GpuError> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let mut adapters: Vec<_> = adapters.into_iter().collect();
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        (
            info.device_type == Cpu,
            info.backend == wgpu::Backend::Gl,
            info.device_type != DiscreteGpu,
            info.device_type != IntegratedGpu,
        )
    });
    let mut failure = None;
    for adapter in adapters {
        let flags = adapter.get_downlevel_capabilities().flags;
        let Some(missing) = missing_capability(flags, &adapter.limits()) else {
            return Ok(adapter);
        };
        let info = adapter.get_info();
        failure.get_or_insert(GpuError::DriverTooOld {
            name: info.name,
            backend: info.backend,
            missing,
        });
    }
    Err(failure.unwrap_or(GpuError::NoDriver))
}

/// Asks for all that the adapter has, since the default limit on buffers is low for a large mesh.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("rigscope"),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// What a renderer has had the GPU do since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// This counts vertices, indices and weights.
    pub uploaded_bytes: usize,
    pub skinned_vertices: usize,
}

pub struct Gpu {
    work: Mutex<Work>,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub samples: u32,
    /// The first error that wgpu reported.
    failure: Arc<OnceLock<Arc<wgpu::Error>>>,
}

impl Gpu {
    pub fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        // wgpu panics on errors by default, which would take unsaved edits with it.
        let failure = Arc::new(OnceLock::new());
        let first = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            first.get_or_init(|| Arc::new(error));
        }));
        let multisampled = |format| {
            adapter
                .get_texture_format_features(format)
                .flags
                .sample_count_supported(MSAA_SAMPLES)
        };
        let samples = if multisampled(COLOUR_FORMAT) && multisampled(DEPTH_FORMAT) {
            MSAA_SAMPLES
        } else {
            1
        };
        Self {
            work: Mutex::default(),
            device: device.clone(),
            queue: queue.clone(),
            samples,
            failure,
        }
    }

    pub fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn failure(&self) -> Option<GpuError> {
        let cause = self.failure.get()?.clone();
        Some(GpuError::DrawFailed { cause })
    }

    pub fn largest_binding(&self) -> usize {
        let limits = self.device.limits();
        usize::try_from(
            limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size),
        )
        .unwrap_or(usize::MAX)
    }

    pub fn buffer(&self, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size.max(SMALLEST_BUFFER) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn filled<T: bytemuck::NoUninit>(
        &self,
        contents: &[T],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        if size_of_val(contents) < SMALLEST_BUFFER {
            let buffer = self.buffer(0, usage);
            self.write(&buffer, contents);
            return buffer;
        }
        self.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(contents),
                usage: usage | BufferUsages::COPY_DST,
            })
    }

    /// A buffer with the lists end to end. Each must be a whole number of words.
    pub fn joined(&self, lists: &[&[u8]], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(lists.iter().map(|list| list.len()).sum(), usage);
        let mut offset = 0;
        for list in lists.iter().filter(|list| !list.is_empty()) {
            self.queue.write_buffer(&buffer, offset, list);
            offset += list.len() as u64;
        }
        buffer
    }

    pub fn write<T: bytemuck::NoUninit>(&self, buffer: &wgpu::Buffer, contents: &[T]) {
        if !contents.is_empty() {
            self.queue
                .write_buffer(buffer, 0, bytemuck::cast_slice(contents));
        }
    }

    /// Binds the resources in order, from binding 0.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
        levels: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_driver_is_told_what_it_lacks() {
        let all = wgpu::DownlevelFlags::all();
        assert_eq!(missing_capability(all, &wgpu::Limits::default()), None);
        let old_gl = missing_capability(
            all - wgpu::DownlevelFlags::COMPUTE_SHADERS,
            &wgpu::Limits::downlevel_webgl2_defaults(),
        );
        assert_eq!(old_gl.unwrap().to_string(), "has no compute shaders");
        assert!(
            missing_capability(all, &wgpu::Limits::downlevel_defaults())
                .unwrap()
                .to_string()
                .starts_with("offers 4 storage buffers")
        );
    }
}
