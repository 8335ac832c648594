//! Says why the GPU could not start or draw, in words for the user.

use std::sync::Arc;

use crate::model::MeshId;

pub const NO_GPU_ADVICE: &str = "Install or update your graphics driver (Vulkan, Metal or DirectX \
    12). Without a GPU, a software driver does: on Debian or Ubuntu, `sudo apt install \
    mesa-vulkan-drivers libvulkan1`. Every command but `render` works without one";

const MIB: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no GPU driver was found. {}", NO_GPU_ADVICE)]
    NoDriver,
    #[error(
        "the driver {name} ({backend}) {missing}, so it is too old for Rigscope. {}",
        NO_GPU_ADVICE
    )]
    DriverTooOld {
        name: String,
        backend: wgpu::Backend,
        missing: MissingCapability,
    },
    #[error("the GPU driver could not start: {cause}. {}", NO_GPU_ADVICE)]
    NoDevice { cause: wgpu::RequestDeviceError },
    #[error("this GPU draws at most {limit_px} pixels a side")]
    PictureTooLarge { limit_px: u32 },
    #[error("nothing was drawn")]
    NothingDrawn,
    #[error("The GPU could not draw this view: {cause}")]
    DrawFailed { cause: Arc<wgpu::Error> },
    #[error(transparent)]
    Poll(#[from] wgpu::PollError),
    #[error(transparent)]
    ReadBack(#[from] wgpu::MapRangeError),
}

/// What the drawing needs and a driver lacks. Its words follow the driver's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MissingCapability {
    #[error("has no compute shaders")]
    ComputeShaders,
    #[error("cannot read storage buffers in a vertex shader")]
    VertexStorage,
    #[error("offers {offered} storage buffers to a shader, of the {needed} needed")]
    StorageBuffers { offered: u32, needed: u32 },
}

/// One surface needs a larger buffer than the GPU can bind. The others are still drawn.
#[derive(Debug, thiserror::Error)]
#[error(
    "Mesh {mesh} is not drawn: its {vertex_count} vertices need a GPU buffer of {} MiB, and this \
     GPU allows {} MiB. Its weights can still be read, edited and saved.",
    .needed_bytes.div_ceil(MIB),
    .allowed_bytes / MIB
)]
pub struct MeshTooLarge {
    pub mesh: MeshId,
    pub vertex_count: usize,
    pub needed_bytes: usize,
    pub allowed_bytes: usize,
}
