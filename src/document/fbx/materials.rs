//! Materials, as near as glTF's model comes. Their pictures go into the GLB.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::glb::{FLOAT, Glb, Usage};
use crate::document::limits::MAX_FILE_BYTES;
use crate::document::{Reading, container, read, texture, uri};
use crate::scene::Bytes;

const CLAMP_TO_EDGE: u32 = 33071;
const REPEAT: u32 = 10497;

/// In the order of the file's materials.
pub fn add(
    glb: &mut Glb,
    scene: &ufbx::Scene,
    folder: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Reading<()> {
    let mut writer = Writer { glb, folder, warnings, images: BTreeMap::new() };
    for material in &scene.materials {
        let entry = writer.material(material)?;
        writer.glb.push("materials", entry);
    }
    Ok(())
}

/// glTF demands UVs of a primitive with a texture. FBX draws one without them in the colour of one texel.
pub fn ensure_uvs(glb: &mut Glb, primitive: &mut Value, vertex_count: usize) -> Reading<()> {
    let material =
        &glb.json["materials"][crate::document::json::index(&primitive["material"]).unwrap_or_default()];
    let textures = [
        &material["pbrMetallicRoughness"]["baseColorTexture"],
        &material["normalTexture"],
        &material["emissiveTexture"],
    ];
    if primitive["attributes"].get("TEXCOORD_0").is_none()
        && textures.iter().any(|texture| texture.is_object())
    {
        primitive["attributes"]["TEXCOORD_0"] =
            glb.accessor(&vec![0f32; 2 * vertex_count], FLOAT, 2, Usage::Vertices)?.into();
    }
    Ok(())
}

/// From 0 to 1, whatever the file has.
pub fn share(value: f64) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) as f32 }
}

fn factor(map: &ufbx::MaterialMap, unset: f64) -> f64 {
    if map.has_value { map.value_vec4.x } else { unset }
}

fn colour(map: &ufbx::MaterialMap, unset: f64) -> [f64; 3] {
    if map.has_value { [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z] } else { [unset; 3] }
}

/// Exporters disagree on which way transparency counts, and nobody means a material to be invisible.
fn opacity(pbr: &ufbx::MaterialPbrMaps) -> f32 {
    let transparency = factor(&pbr.transmission_factor, 0.0)
        * colour(&pbr.transmission_color, 1.0).iter().sum::<f64>()
        / 3.0;
    Some(share(factor(&pbr.opacity, 1.0 - transparency))).filter(|&opacity| opacity > 0.0).unwrap_or(1.0)
}

/// The first picture of a layered texture.
fn picture_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.into_iter().next()
}

struct Writer<'a> {
    glb: &'a mut Glb,
    folder: Option<&'a Path>,
    warnings: &'a mut Vec<String>,
    /// By the FBX file's number for the picture. `None` for one that could not be read.
    images: BTreeMap<u32, Option<usize>>,
}

impl Writer<'_> {
    fn material(&mut self, material: &ufbx::Material) -> Reading<Value> {
        let (name, pbr) = (&material.element.name, &material.pbr);
        let mut entry = json!({ "name": name.to_string() });
        let mut surface = json!({ "metallicFactor": share(factor(&pbr.metalness, 0.0)), "roughnessFactor": share(factor(&pbr.roughness, 0.8)) });
        // In FBX a texture takes the place of its colour, where in glTF it is multiplied by it.
        let mut base = colour(&pbr.base_color, 0.8).map(|each| share(each * factor(&pbr.base_factor, 1.0)));
        if let Some(texture) = self.texture(&pbr.base_color)? {
            (surface["baseColorTexture"], base) = (texture, [1.0; 3]);
        }
        surface["baseColorFactor"] = json!([base[0], base[1], base[2], opacity(pbr)]);
        entry["pbrMetallicRoughness"] = surface;
        let mut glow = colour(&pbr.emission_color, 0.0);
        if let Some(texture) = self.texture(&pbr.emission_color)? {
            (entry["emissiveTexture"], glow) = (texture, [1.0; 3]);
        }
        entry["emissiveFactor"] = json!(glow.map(|each| share(each * factor(&pbr.emission_factor, 1.0))));
        if let Some(texture) = self.texture(&pbr.normal_map)? {
            entry["normalTexture"] = texture;
        }
        let file_of = |map| picture_of(map).map(|picture| picture.file_index);
        let cutout =
            [&pbr.opacity, &pbr.transmission_color, &pbr.transmission_factor].into_iter().find_map(file_of);
        let is_cut_by_colour = cutout.is_some() && cutout == file_of(&pbr.base_color);
        if opacity(pbr) < 1.0 || is_cut_by_colour {
            entry["alphaMode"] = "BLEND".into();
        }
        let unplaced = [&pbr.roughness, &pbr.metalness, &pbr.specular_color].into_iter().find_map(file_of);
        if unplaced.is_some() || cutout.is_some() && !is_cut_by_colour {
            self.warnings
                .push(format!("material \"{name}\" keeps only its colour, normal and emission textures"));
        }
        Ok(entry)
    }

    fn texture(&mut self, map: &ufbx::MaterialMap) -> Reading<Option<Value>> {
        let Some(picture) = picture_of(map) else { return Ok(None) };
        let Some(image) = self.image(picture)? else { return Ok(None) };
        if picture.has_uv_transform {
            self.warnings
                .push(format!("the tiling and offset of texture \"{}\" are left out", picture.element.name));
        }
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { CLAMP_TO_EDGE } else { REPEAT };
        let sampler = self
            .glb
            .push("samplers", json!({ "wrapS": wrap(picture.wrap_u), "wrapT": wrap(picture.wrap_v) }));
        Ok(Some(
            json!({ "index": self.glb.push("textures", json!({ "source": image, "sampler": sampler })) }),
        ))
    }

    fn image(&mut self, picture: &ufbx::Texture) -> Reading<Option<usize>> {
        if let Some(&known) = self.images.get(&picture.file_index) {
            return Ok(known);
        }
        let name = file_name(picture);
        let image = match bytes_of(picture, self.folder).and_then(|bytes| in_core_format(bytes, name)) {
            Ok((bytes, media_type)) => {
                let view = self.glb.view(&bytes, Usage::Other)?;
                Some(
                    self.glb
                        .push("images", json!({ "name": name, "bufferView": view, "mimeType": media_type })),
                )
            }
            Err(cause) => {
                self.warnings.push(format!("texture \"{name}\" is left out: {cause}"));
                None
            }
        };
        self.images.insert(picture.file_index, image);
        Ok(image)
    }
}

fn file_name(picture: &ufbx::Texture) -> &str {
    let path: &str = if picture.relative_filename.is_empty() {
        &picture.absolute_filename
    } else {
        &picture.relative_filename
    };
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// An absolute path, or a relative one that leads nowhere, is looked up by its file name beside the model.
fn bytes_of(picture: &ufbx::Texture, folder: Option<&Path>) -> Reading<Bytes> {
    if !picture.content.is_empty() {
        return Ok(picture.content.to_vec().into());
    }
    let missing = || "it is missing. Put it beside the model, or embed the media when you export".to_owned();
    let folder = folder.ok_or_else(missing)?;
    let paths = [&picture.relative_filename, file_name(picture)].map(uri::from_file_name);
    let relative = paths.iter().find_map(|path| uri::locate(folder, path).ok()).ok_or_else(missing)?;
    read::read_file(&folder.join(relative), MAX_FILE_BYTES)
}

fn in_core_format(bytes: Bytes, name: &str) -> Reading<(Bytes, &'static str)> {
    match container::image_type(&bytes) {
        Some(media_type @ ("image/png" | "image/jpeg")) => Ok((bytes, media_type)),
        _ => Ok((texture::named_to_png(&bytes, name)?.into(), "image/png")),
    }
}
