//! Materials, and the textures and images that they use.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

use crate::model::{Bytes, Revision};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    pub nearest: bool,
    pub no_mipmaps: bool,
}

/// What a texture is for. The order is that of `Material::textures` and of the shader's bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureSlot {
    BaseColour,
    /// In a specular-glossiness material, this slot holds the specular and glossiness texture.
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl TextureSlot {
    pub const ALL: [Self; 5] = [
        Self::BaseColour,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureKey {
    pub image: usize,
    /// Colours are stored as sRGB, data as linear numbers.
    pub srgb: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TextureUse {
    pub key: TextureKey,
    pub sampler: Sampler,
    pub uv_set: usize,
    pub texture_from_uv: Affine2,
}

#[derive(Clone, Debug)]
pub struct Material {
    pub base_colour: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    /// The specular colour of a specular-glossiness material, whose glossiness is `1 - roughness`.
    pub specular_glossiness: Option<Vec3>,
    /// The reflectance of the non-metal part at normal incidence.
    pub dielectric_f0: Vec3,
    pub specular_strength: f32,
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    pub textures: [Option<TextureUse>; TextureSlot::ALL.len()],
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_colour: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            specular_glossiness: None,
            dielectric_f0: Vec3::splat(0.04),
            specular_strength: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            textures: Default::default(),
        }
    }
}

#[derive(Clone)]
pub enum ImageSource {
    Embedded(Bytes),
    File(PathBuf),
}

/// An image that is still encoded. `source` is `None` if it was missing when the file was opened.
#[derive(Clone)]
pub struct Image {
    pub label: String,
    pub source: Option<ImageSource>,
}

/// What came with the meshes of another file: their materials, and whatever a
/// [`crate::model::Surface`] does not hold.
pub struct AssetPack {
    /// A glTF file that holds only these assets, with the images embedded. A save and a recovery
    /// file copy from it.
    pub gltf: String,
    /// The materials of that file. They number its images from 0.
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
}

/// Decoded RGBA pixels, with every mipmap level down to one pixel.
pub struct Bitmap {
    pub width: u32,
    pub height: u32,
    pub levels: Vec<Vec<u8>>,
}

#[derive(Clone, Default)]
pub struct Textures {
    pub revision: Revision,
    pub bitmaps: Arc<BTreeMap<TextureKey, Bitmap>>,
}
