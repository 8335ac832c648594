use std::io::Read;

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde_json::Value;

use crate::formats::gltf::source::Source;
use crate::formats::gltf::{container, json};
use crate::formats::{Reading, uri};
use crate::model::{
    AlphaMode, Image, ImageSource, Material, Sampler, TextureKey, TextureUse, Wrap,
};

/// Finds the images and looks at their first bytes. Decoding waits until a view needs them.
pub fn images(source: &Source, warnings: &mut Vec<String>) -> Vec<Image> {
    let image = |(at, image): (usize, &Value)| {
        let label = json::describe("image", at, image);
        let found = locate(source, image)
            .map_err(|cause| warnings.push(format!("{label} is not shown: {cause}")));
        Image {
            label,
            source: found.ok(),
        }
    };
    source
        .list("images")
        .iter()
        .enumerate()
        .map(image)
        .collect()
}

fn locate(source: &Source, image: &Value) -> Reading<ImageSource> {
    let found = match (image["uri"].as_str(), json::index(&image["bufferView"])) {
        (_, Some(view)) => ImageSource::Embedded(source.view(view)?),
        (Some(uri), _) if uri::is_data(uri) => ImageSource::Embedded(uri::decode_data(uri)?.into()),
        (Some(uri), _) => ImageSource::File(source.folder().join(source.locate(uri)?)),
        (None, None) => return Err("it names neither a file nor a buffer view".to_owned()),
    };
    let mut start = Vec::new();
    match &found {
        ImageSource::Embedded(bytes) => start.extend(bytes.iter().take(32)),
        ImageSource::File(path) => {
            let read =
                std::fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
            read.map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    match container::image_type(&start) {
        Some(_) => Ok(found),
        None if container::is_lfs_pointer(&start) => {
            Err("it is a Git LFS pointer. Run `git lfs pull`".to_owned())
        }
        None => Err("it is not PNG, JPEG, WebP or KTX2".to_owned()),
    }
}

pub fn all(source: &Source, images: &[Image]) -> Vec<Material> {
    source
        .list("materials")
        .iter()
        .map(|declared| material(source, images, declared))
        .collect()
}

fn material(source: &Source, images: &[Image], declared: &Value) -> Material {
    let or = |value: &Value, default| json::number(value).unwrap_or(default);
    let rgb = |value: &Value, default| json::numbers(value).map_or(default, Vec3::from);
    let (extensions, pbr) = (&declared["extensions"], &declared["pbrMetallicRoughness"]);
    let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
    let (colour, colour_map, finish_map, roughness) = if glossy.is_object() {
        let roughness = 1.0 - or(&glossy["glossinessFactor"], 1.0);
        (
            &glossy["diffuseFactor"],
            &glossy["diffuseTexture"],
            &glossy["specularGlossinessTexture"],
            roughness,
        )
    } else {
        (
            &pbr["baseColorFactor"],
            &pbr["baseColorTexture"],
            &pbr["metallicRoughnessTexture"],
            or(&pbr["roughnessFactor"], 1.0),
        )
    };
    let ior = or(&extensions["KHR_materials_ior"]["ior"], 1.5).max(0.0);
    let specular = &extensions["KHR_materials_specular"];
    let maps = [
        (colour_map, true),
        (finish_map, glossy.is_object()),
        (&declared["normalTexture"], false),
        (&declared["occlusionTexture"], false),
        (&declared["emissiveTexture"], true),
    ];
    let textures = maps.map(|(info, srgb)| texture(source, images, info, srgb));
    // A lost emissive map would otherwise light the whole surface with its factor.
    let lost_glow = declared["emissiveTexture"].is_object() && textures[4].is_none();
    let glow = if lost_glow {
        0.0
    } else {
        or(
            &extensions["KHR_materials_emissive_strength"]["emissiveStrength"],
            1.0,
        )
    };
    Material {
        base_colour: json::numbers(colour).map_or(Vec4::ONE, Vec4::from),
        metallic: or(&pbr["metallicFactor"], 1.0),
        roughness,
        specular_glossiness: glossy
            .is_object()
            .then(|| rgb(&glossy["specularFactor"], Vec3::ONE)),
        dielectric_f0: (rgb(&specular["specularColorFactor"], Vec3::ONE)
            * ((ior - 1.0) / (ior + 1.0)).powi(2))
        .min(Vec3::ONE),
        specular_strength: or(&specular["specularFactor"], 1.0),
        emissive: rgb(&declared["emissiveFactor"], Vec3::ZERO) * glow,
        normal_scale: or(&declared["normalTexture"]["scale"], 1.0),
        occlusion_strength: or(&declared["occlusionTexture"]["strength"], 1.0),
        alpha: match declared["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask {
                cutoff: or(&declared["alphaCutoff"], 0.5),
            },
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: declared["doubleSided"] == true,
        unlit: extensions["KHR_materials_unlit"].is_object(),
        textures,
    }
}

fn texture(source: &Source, images: &[Image], info: &Value, srgb: bool) -> Option<TextureUse> {
    let texture = source.list("textures").get(json::index(&info["index"])?)?;
    let choices = [
        &texture["extensions"]["EXT_texture_webp"],
        texture,
        &texture["extensions"]["KHR_texture_basisu"],
    ];
    let mut choices = choices
        .into_iter()
        .filter_map(|choice| json::index(&choice["source"]));
    let image = choices.find(|&at| images.get(at).is_some_and(|image| image.source.is_some()))?;
    let sampler =
        json::index(&texture["sampler"]).map_or(&Value::Null, |at| &source.json["samplers"][at]);
    let wrap =
        ["wrapS", "wrapT"].map(
            |key| match json::index(&sampler[key]).map(|mode| mode as u32) {
                Some(gltf::json::texture::CLAMP_TO_EDGE) => Wrap::Clamp,
                Some(gltf::json::texture::MIRRORED_REPEAT) => Wrap::Mirror,
                _ => Wrap::Repeat,
            },
        );
    let (nearest, linear) = (gltf::json::texture::NEAREST, gltf::json::texture::LINEAR);
    let no_mipmaps = sampler["minFilter"] == nearest || sampler["minFilter"] == linear;
    let transform = &info["extensions"]["KHR_texture_transform"];
    let pair = |key: &str, default| json::numbers(&transform[key]).map_or(default, Vec2::from);
    // The angle is counter-clockwise on the image, whose v axis points down.
    let angle = -json::number(&transform["rotation"]).unwrap_or(0.0);
    Some(TextureUse {
        key: TextureKey { image, srgb },
        sampler: Sampler {
            wrap,
            nearest: sampler["magFilter"] == nearest,
            no_mipmaps,
        },
        uv_set: json::index(&transform["texCoord"])
            .or(json::index(&info["texCoord"]))
            .unwrap_or(0)
            .min(1),
        texture_from_uv: Affine2::from_scale_angle_translation(
            pair("scale", Vec2::ONE),
            angle,
            pair("offset", Vec2::ZERO),
        ),
    })
}
