//! Uploads textures and binds materials. The renderer calls on this only for the shaded view.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use wgpu::{AddressMode, BindingResource, FilterMode, TextureFormat, TextureUsages};

use super::Frame;
use super::gpu::Gpu;
use super::pipelines::Pipelines;
use crate::model::{
    AlphaMode, Bitmap, Material, Revision, Sampler, TextureKey, TextureSlot, TextureUse, Wrap,
};

/// The highest mip level of a sampler without mipmaps. It is not zero, which some drivers take to
/// mean that the texture is never minified.
const LOD_WITHOUT_MIPMAPS: f32 = 0.01;
const LOD_UNLIMITED: f32 = 32.0;

/// This mirrors `Material` in `shaders/material.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Uniform {
    base_colour: Vec4,
    emissive: Vec3,
    metallic: f32,
    f0: Vec3,
    roughness: f32,
    specular_strength: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    alpha_mode: u32,
    double_sided: u32,
    unlit: u32,
    /// This is 1 for a specular-glossiness material, and 0 for a metallic-roughness one.
    glossy: u32,
    /// Each texture slot has its [`uv_transform`], or zeros if it has no texture.
    maps: [[Vec4; 2]; TextureSlot::ALL.len()],
}

pub struct Materials {
    /// There is one for each material, and a last one for the default material.
    groups: Vec<wgpu::BindGroup>,
    /// The revision of the textures that the groups bind.
    made_for: Option<Revision>,
    textures: HashMap<TextureKey, wgpu::TextureView>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// This is bound in place of a texture that a material lacks.
    white: wgpu::TextureView,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let white = upload(
            gpu,
            &Bitmap {
                width: 1,
                height: 1,
                levels: vec![vec![255; 4]],
            },
            false,
        );
        Self {
            groups: Vec::new(),
            made_for: None,
            textures: HashMap::new(),
            samplers: HashMap::new(),
            white,
        }
    }

    pub fn group(&self, material: Option<usize>) -> &wgpu::BindGroup {
        &self.groups[material.unwrap_or(self.groups.len() - 1)]
    }

    /// Uploads and binds everything again if the textures have changed. A change to the materials
    /// alone goes unnoticed.
    pub fn follow(&mut self, gpu: &Gpu, pipelines: &Pipelines, frame: &Frame) {
        if self.made_for.replace(frame.textures.revision) == Some(frame.textures.revision) {
            return;
        }
        self.textures = frame
            .textures
            .bitmaps
            .iter()
            .map(|(&key, bitmap)| (key, upload(gpu, bitmap, key.srgb)))
            .collect();
        let default = Material::default();
        self.groups = frame
            .scene
            .rig
            .materials
            .iter()
            .chain([&default])
            .map(|material| self.bind(gpu, pipelines, material))
            .collect();
    }

    fn bind(&mut self, gpu: &Gpu, pipelines: &Pipelines, material: &Material) -> wgpu::BindGroup {
        // A texture that has no bitmap counts as absent.
        let loaded_textures = material
            .textures
            .map(|used| used.filter(|used| self.textures.contains_key(&used.key)));
        let samplers = loaded_textures.map(|used| {
            let wanted = used.map(|used| used.sampler).unwrap_or_default();
            self.samplers
                .entry(wanted)
                .or_insert_with(|| sampler(gpu, wanted))
                .clone()
        });
        let (alpha_mode, alpha_cutoff) = match material.alpha {
            AlphaMode::Opaque => (0, 0.0),
            AlphaMode::Mask { cutoff } => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
        };
        // Without its map, an emissive factor would light the whole surface.
        let emissive_slot = TextureSlot::Emissive as usize;
        let lacks_emissive_map =
            material.textures[emissive_slot].is_some() && loaded_textures[emissive_slot].is_none();
        let uniform = Uniform {
            base_colour: material.base_colour,
            emissive: if lacks_emissive_map {
                Vec3::ZERO
            } else {
                material.emissive
            },
            metallic: material.metallic,
            // A specular-glossiness material gives its specular colour as F0.
            f0: material
                .specular_glossiness
                .unwrap_or(material.dielectric_f0),
            roughness: material.roughness,
            specular_strength: material.specular_strength,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff,
            alpha_mode,
            double_sided: material.double_sided.into(),
            unlit: material.unlit.into(),
            glossy: material.specular_glossiness.is_some().into(),
            maps: loaded_textures.map(|used| used.map_or([Vec4::ZERO; 2], uv_transform)),
        };
        let buffer = gpu.filled(&[uniform], wgpu::BufferUsages::UNIFORM);
        let views =
            loaded_textures.map(|used| used.map_or(&self.white, |used| &self.textures[&used.key]));
        let maps = views
            .into_iter()
            .zip(&samplers)
            .flat_map(|(view, sampler)| {
                [
                    BindingResource::TextureView(view),
                    BindingResource::Sampler(sampler),
                ]
            });
        gpu.bind(
            &pipelines.material_layout,
            [buffer.as_entire_binding()].into_iter().chain(maps),
        )
    }
}

/// The two rows of a texture's transform. The first ends in the UV set, and the second in a 1 that
/// says that the texture is there.
fn uv_transform(used: TextureUse) -> [Vec4; 2] {
    let matrix = glam::Mat3::from(used.texture_from_uv);
    [
        matrix.row(0).extend(used.uv_set as f32),
        matrix.row(1).extend(1.0),
    ]
}

/// Mip levels that are too large for the GPU are left out.
fn upload(gpu: &Gpu, bitmap: &Bitmap, srgb: bool) -> wgpu::TextureView {
    let size = |level: usize| [bitmap.width, bitmap.height].map(|side| (side >> level).max(1));
    let limit = gpu.device.limits().max_texture_dimension_2d;
    let first = (0..bitmap.levels.len())
        .find(|&level| size(level).iter().all(|&side| side <= limit))
        .unwrap_or(0);
    let format = if srgb {
        TextureFormat::Rgba8UnormSrgb
    } else {
        TextureFormat::Rgba8Unorm
    };
    // The texture has one sample per texel, and the mip levels from `first` on.
    let texture = gpu.texture(
        size(first),
        format,
        1,
        (bitmap.levels.len() - first) as u32,
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
    );
    for (level, pixels) in bitmap.levels.iter().enumerate().skip(first) {
        let [width, height] = size(level);
        let target = wgpu::TexelCopyTextureInfo {
            mip_level: (level - first) as u32,
            ..texture.as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(width * 4),
            ..Default::default()
        };
        gpu.queue.write_texture(
            target,
            pixels,
            layout,
            wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
        );
    }
    texture.create_view(&Default::default())
}

fn sampler(gpu: &Gpu, wanted: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wanted.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if wanted.nearest {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        },
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        lod_max_clamp: if wanted.no_mipmaps {
            LOD_WITHOUT_MIPMAPS
        } else {
            LOD_UNLIMITED
        },
        ..Default::default()
    })
}
