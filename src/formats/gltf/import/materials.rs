//! Reads the materials, and finds the images that their textures use.

use std::io::Read;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{CLAMP_TO_EDGE, LINEAR, MIRRORED_REPEAT, NEAREST};
use serde_json::Value;

use crate::formats::error::TextureError;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{container, json};
use crate::formats::texture::image_type;
use crate::formats::{ReadResult, uri};
use crate::model::{
    AlphaMode, Image, ImageSource, Material, Sampler, TextureKey, TextureSlot, TextureUse, Wrap,
};

/// This many bytes tell an image's format, or that it is a Git LFS pointer.
const SNIFFED_BYTES: usize = 32;
/// glTF's defaults for a material that does not state these.
const DEFAULT_IOR: f32 = 1.5;
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;
/// A surface holds two sets of UVs.
const LAST_UV_SET: usize = 1;

/// Finds the images and looks at their first bytes. Decoding waits until a view needs them.
pub fn images(source: &Source, warnings: &mut Vec<String>) -> Vec<Image> {
    let mut images = Vec::new();
    for (at, image) in source.list("images").iter().enumerate() {
        let label = json::describe("image", at, image);
        let found = locate(source, image);
        if let Err(cause) = &found {
            warnings.push(format!("{label} is not shown: {cause}"));
        }
        images.push(Image {
            label,
            source: found.ok(),
        });
    }
    images
}

fn locate(source: &Source, image: &Value) -> ReadResult<ImageSource> {
    let found = match (image["uri"].as_str(), json::index(&image["bufferView"])) {
        (_, Some(view)) => ImageSource::Embedded(source.view(view)?),
        (Some(uri), _) if uri::is_data(uri) => ImageSource::Embedded(uri::decode_data(uri)?.into()),
        (Some(uri), _) => ImageSource::File(source.folder().join(source.locate(uri)?)),
        (None, None) => return Err(TextureError::NoFileOrView.into()),
    };
    let start = first_bytes(&found)?;
    if image_type(&start).is_some() {
        Ok(found)
    } else if container::is_lfs_pointer(&start) {
        Err(TextureError::LfsPointer.into())
    } else {
        Err(TextureError::UnknownFormat.into())
    }
}

fn first_bytes(image: &ImageSource) -> ReadResult<Vec<u8>> {
    let mut start = Vec::new();
    match image {
        ImageSource::Embedded(bytes) => start.extend(bytes.iter().take(SNIFFED_BYTES)),
        ImageSource::File(path) => {
            std::fs::File::open(path)
                .and_then(|file| file.take(SNIFFED_BYTES as u64).read_to_end(&mut start))
                .map_err(|error| TextureError::Unreadable {
                    path: path.clone(),
                    cause: Arc::new(error),
                })?;
        }
    }
    Ok(start)
}

pub fn all(source: &Source, images: &[Image]) -> Vec<Material> {
    source
        .list("materials")
        .iter()
        .map(|declared| material(source, images, declared))
        .collect()
}

fn number_or(value: &Value, default: f32) -> f32 {
    json::number(value).unwrap_or(default)
}

fn rgb_or(value: &Value, default: Vec3) -> Vec3 {
    json::numbers(value).map_or(default, Vec3::from)
}

/// What a material states in one of two ways: as metallic and roughness, or as specular and
/// glossiness.
struct Workflow<'a> {
    colour: &'a Value,
    colour_texture: &'a Value,
    roughness: f32,
    roughness_texture: &'a Value,
    /// Only the specular and glossiness workflow has this.
    specular: Option<Vec3>,
}

impl<'a> Workflow<'a> {
    fn of(material: &'a Value) -> Self {
        let glossy = &material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
        if glossy.is_object() {
            return Self {
                colour: &glossy["diffuseFactor"],
                colour_texture: &glossy["diffuseTexture"],
                roughness: 1.0 - number_or(&glossy["glossinessFactor"], 1.0),
                roughness_texture: &glossy["specularGlossinessTexture"],
                specular: Some(rgb_or(&glossy["specularFactor"], Vec3::ONE)),
            };
        }
        let pbr = &material["pbrMetallicRoughness"];
        Self {
            colour: &pbr["baseColorFactor"],
            colour_texture: &pbr["baseColorTexture"],
            roughness: number_or(&pbr["roughnessFactor"], 1.0),
            roughness_texture: &pbr["metallicRoughnessTexture"],
            specular: None,
        }
    }
}

fn material(source: &Source, images: &[Image], declared: &Value) -> Material {
    let extensions = &declared["extensions"];
    let workflow = Workflow::of(declared);
    let textures = TextureSlot::ALL.map(|slot| {
        let (info, srgb) = match slot {
            TextureSlot::BaseColour => (workflow.colour_texture, true),
            TextureSlot::MetallicRoughness => {
                (workflow.roughness_texture, workflow.specular.is_some())
            }
            TextureSlot::Normal => (&declared["normalTexture"], false),
            TextureSlot::Occlusion => (&declared["occlusionTexture"], false),
            TextureSlot::Emissive => (&declared["emissiveTexture"], true),
        };
        texture(source, images, info, srgb)
    });
    // A lost emissive map would otherwise light the whole surface with its factor.
    let lost_emissive_map = declared["emissiveTexture"].is_object()
        && textures[TextureSlot::Emissive as usize].is_none();
    let emissive_strength = if lost_emissive_map {
        0.0
    } else {
        number_or(
            &extensions["KHR_materials_emissive_strength"]["emissiveStrength"],
            1.0,
        )
    };
    let ior = number_or(&extensions["KHR_materials_ior"]["ior"], DEFAULT_IOR).max(0.0);
    let reflectance = ((ior - 1.0) / (ior + 1.0)).powi(2);
    let specular = &extensions["KHR_materials_specular"];
    let specular_colour = rgb_or(&specular["specularColorFactor"], Vec3::ONE);
    Material {
        base_colour: json::numbers(workflow.colour).map_or(Vec4::ONE, Vec4::from),
        metallic: number_or(&declared["pbrMetallicRoughness"]["metallicFactor"], 1.0),
        roughness: workflow.roughness,
        specular_glossiness: workflow.specular,
        dielectric_f0: (specular_colour * reflectance).min(Vec3::ONE),
        specular_strength: number_or(&specular["specularFactor"], 1.0),
        emissive: rgb_or(&declared["emissiveFactor"], Vec3::ZERO) * emissive_strength,
        normal_scale: number_or(&declared["normalTexture"]["scale"], 1.0),
        occlusion_strength: number_or(&declared["occlusionTexture"]["strength"], 1.0),
        alpha: match declared["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask {
                cutoff: number_or(&declared["alphaCutoff"], DEFAULT_ALPHA_CUTOFF),
            },
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: declared["doubleSided"] == true,
        unlit: extensions["KHR_materials_unlit"].is_object(),
        textures,
    }
}

/// `info` is a material's reference to a texture. `None` if none of that texture's images was
/// found.
fn texture(source: &Source, images: &[Image], info: &Value, srgb: bool) -> Option<TextureUse> {
    let texture = source.referred("textures", &info["index"])?;
    let choices = [
        &texture["extensions"]["EXT_texture_webp"],
        texture,
        &texture["extensions"]["KHR_texture_basisu"],
    ];
    let mut choices = choices
        .into_iter()
        .filter_map(|choice| json::index(&choice["source"]));
    let image = choices.find(|&at| images.get(at).is_some_and(|image| image.source.is_some()))?;
    let declared_sampler = source.referred("samplers", &texture["sampler"]);
    let transform = &info["extensions"]["KHR_texture_transform"];
    let pair = |key: &str, default| json::numbers(&transform[key]).map_or(default, Vec2::from);
    // The angle is counter-clockwise on the image, whose v axis points down.
    let angle = -json::number(&transform["rotation"]).unwrap_or(0.0);
    Some(TextureUse {
        key: TextureKey { image, srgb },
        sampler: sampler(declared_sampler.unwrap_or(&Value::Null)),
        uv_set: json::index(&transform["texCoord"])
            .or(json::index(&info["texCoord"]))
            .unwrap_or(0)
            .min(LAST_UV_SET),
        texture_from_uv: Affine2::from_scale_angle_translation(
            pair("scale", Vec2::ONE),
            angle,
            pair("offset", Vec2::ZERO),
        ),
    })
}

fn sampler(declared: &Value) -> Sampler {
    let wrap = |key: &str| match json::index(&declared[key]).map(|mode| mode as u32) {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Sampler {
        wrap: [wrap("wrapS"), wrap("wrapT")],
        nearest: declared["magFilter"] == NEAREST,
        no_mipmaps: declared["minFilter"] == NEAREST || declared["minFilter"] == LINEAR,
    }
}
