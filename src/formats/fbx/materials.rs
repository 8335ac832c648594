//! Writes the materials, as near as glTF's model comes.

use std::collections::BTreeMap;
use std::path::Path;

use gltf::json::texture::{CLAMP_TO_EDGE, REPEAT};
use serde_json::{Value, json};

use super::corners::MAX_UV_SETS;
use super::pictures::{ALPHA, BLUE, GREEN, Layer, Pictures};
use super::{element_index, saturate};
use crate::formats::ReadResult;
use crate::formats::gltf::builder::{FLOAT, Glb, Usage};
use crate::formats::gltf::json;

/// What a material has if it states no colour or no glossiness.
const DEFAULT_GREY: f64 = 0.8;
const DEFAULT_GLOSSINESS: f64 = 0.2;

/// Writes each material when a mesh first asks for it.
pub struct Materials<'a> {
    pictures: Pictures<'a>,
    /// The materials written so far, by the FBX material and the UV set that each of its textures
    /// reads. FBX names a set, and glTF numbers it, so meshes that list their sets in different
    /// orders need a material each.
    written: BTreeMap<(usize, Vec<usize>), usize>,
}

impl<'a> Materials<'a> {
    /// `folder` is where textures are looked for.
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self {
            pictures: Pictures::new(folder),
            written: BTreeMap::new(),
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.pictures.warnings
    }

    pub fn index(
        &mut self,
        glb: &mut Glb,
        material: &ufbx::Material,
        mesh: &ufbx::Mesh,
    ) -> ReadResult<usize> {
        let pictures = material
            .textures
            .iter()
            .flat_map(|used| &used.texture.file_textures);
        let key = (
            element_index(&material.element),
            pictures.map(|picture| uv_set(mesh, picture)).collect(),
        );
        if let Some(&known) = self.written.get(&key) {
            return Ok(known);
        }
        let entry = Writer {
            glb,
            pictures: &mut self.pictures,
            material,
            mesh,
        }
        .entry()?;
        let index = glb.push("materials", entry);
        self.written.insert(key, index);
        Ok(index)
    }
}

/// glTF demands UVs of a primitive with a texture. FBX draws one without them in the colour of one
/// texel.
pub fn ensure_uvs(glb: &mut Glb, primitive: &mut Value, vertex_count: usize) -> ReadResult<()> {
    let material = &glb.json["materials"][json::index(&primitive["material"]).unwrap_or_default()];
    let is_textured = [material, &material["pbrMetallicRoughness"]]
        .into_iter()
        .flat_map(json::members)
        .any(|(name, _)| name.ends_with("Texture"));
    if is_textured && primitive["attributes"].get("TEXCOORD_0").is_none() {
        primitive["attributes"]["TEXCOORD_0"] = glb
            .accessor(&vec![0f32; 2 * vertex_count], FLOAT, 2, Usage::Vertices)?
            .into();
    }
    Ok(())
}

/// The UV set that a texture reads. It is the first if the mesh has no set of the texture's name.
fn uv_set(mesh: &ufbx::Mesh, picture: &ufbx::Texture) -> usize {
    mesh.uv_sets
        .iter()
        .take(MAX_UV_SETS)
        .position(|set| *set.name == *picture.uv_set)
        .unwrap_or(0)
}

fn factor(map: &ufbx::MaterialMap, unset: f64) -> f64 {
    if map.has_value {
        map.value_vec4.x
    } else {
        unset
    }
}

fn colour(map: &ufbx::MaterialMap, unset: f64) -> [f64; 3] {
    if map.has_value {
        [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z]
    } else {
        [unset; 3]
    }
}

/// Exporters disagree on which way transparency counts, and nobody means a material to be
/// invisible.
fn opacity(pbr: &ufbx::MaterialPbrMaps) -> f32 {
    let transparency = factor(&pbr.transmission_factor, 0.0)
        * colour(&pbr.transmission_color, 1.0).iter().sum::<f64>()
        / 3.0;
    let opacity = saturate(factor(&pbr.opacity, 1.0 - transparency));
    if opacity > 0.0 { opacity } else { 1.0 }
}

struct Writer<'a, 'p> {
    glb: &'a mut Glb,
    pictures: &'a mut Pictures<'p>,
    material: &'a ufbx::Material,
    mesh: &'a ufbx::Mesh,
}

/// In FBX a texture takes the place of its colour or number, where in glTF it is multiplied by it.
impl<'a> Writer<'a, '_> {
    fn entry(&mut self) -> ReadResult<Value> {
        let pbr = &self.material.pbr;
        let mut entry = json!({ "name": self.material.element.name.to_string() });
        self.write_colour(&mut entry)?;
        self.write_metal_and_roughness(&mut entry["pbrMetallicRoughness"])?;

        let mut emissive = colour(&pbr.emission_color, 0.0);
        for (name, map) in [
            ("emissiveTexture", &pbr.emission_color),
            ("normalTexture", &pbr.normal_map),
            ("occlusionTexture", &pbr.ambient_occlusion),
        ] {
            let picture = self.picture_of(map);
            json::set(&mut entry, name, self.texture(picture, &[])?);
        }
        if entry.get("emissiveTexture").is_some() {
            emissive = [1.0; 3];
        }
        entry["emissiveFactor"] =
            json!(emissive.map(|each| saturate(each * factor(&pbr.emission_factor, 1.0))));
        if pbr.specular_color.texture.is_some() {
            self.warn("has a specular texture, which is left out");
        }
        Ok(entry)
    }

    fn write_colour(&mut self, entry: &mut Value) -> ReadResult<()> {
        let pbr = &self.material.pbr;
        let colours = self.picture_of(&pbr.base_color);
        // Whatever the slot is called, exporters put a picture there that is white where the
        // surface is solid.
        let cutout = [
            &pbr.opacity,
            &pbr.transmission_color,
            &pbr.transmission_factor,
        ]
        .into_iter()
        .find_map(|map| self.picture_of(map));
        let is_separate =
            |cutout: &&ufbx::Texture| colours.is_none_or(|own| own.file_index != cutout.file_index);
        let alpha = cutout.filter(is_separate).map(|picture| Layer {
            picture,
            channel: ALPHA,
            is_inverted: false,
        });

        let surface = &mut entry["pbrMetallicRoughness"];
        json::set(
            surface,
            "baseColorTexture",
            self.texture(colours, alpha.as_slice())?,
        );
        let [red, green, blue] = match colours {
            Some(_) => [1.0; 3],
            None => colour(&pbr.base_color, DEFAULT_GREY)
                .map(|each| saturate(each * factor(&pbr.base_factor, 1.0))),
        };
        let opacity = if cutout.is_some() { 1.0 } else { opacity(pbr) };
        surface["baseColorFactor"] = json!([red, green, blue, opacity]);
        if opacity < 1.0 || cutout.is_some() {
            entry["alphaMode"] = "BLEND".into();
        }
        Ok(())
    }

    fn write_metal_and_roughness(&mut self, surface: &mut Value) -> ReadResult<()> {
        let pbr = &self.material.pbr;
        // ufbx converts a Phong material's shininess to roughness, but not its picture.
        let is_shininess = self.material.shader_type == ufbx::ShaderType::FbxPhong;
        let rough = match self.picture_of(&pbr.roughness) {
            Some(picture) => Some((picture, is_shininess)),
            None => self
                .picture_of(&pbr.glossiness)
                .map(|picture| (picture, true)),
        };
        let rough = rough.map(|(picture, is_inverted)| Layer {
            picture,
            channel: GREEN,
            is_inverted,
        });
        let metal = self.picture_of(&pbr.metalness).map(|picture| Layer {
            picture,
            channel: BLUE,
            is_inverted: false,
        });

        let roughness = factor(
            &pbr.roughness,
            1.0 - factor(&pbr.glossiness, DEFAULT_GLOSSINESS),
        );
        let roughness = if rough.is_some() {
            1.0
        } else {
            saturate(roughness)
        };
        let metallic = if metal.is_some() {
            1.0
        } else {
            saturate(factor(&pbr.metalness, 0.0))
        };
        surface["roughnessFactor"] = json!(roughness);
        surface["metallicFactor"] = json!(metallic);
        let layers: Vec<Layer> = rough.into_iter().chain(metal).collect();
        json::set(
            surface,
            "metallicRoughnessTexture",
            self.texture(None, &layers)?,
        );
        Ok(())
    }

    /// The first picture of a layered texture, if it can be read.
    fn picture_of(&mut self, map: &'a ufbx::MaterialMap) -> Option<&'a ufbx::Texture> {
        let picture = map.texture.as_ref()?.file_textures.into_iter().next()?;
        self.pictures.is_readable(picture).then_some(picture)
    }

    /// The reference to a texture that is made of these pictures. It is placed as the first of them
    /// is.
    fn texture(
        &mut self,
        colours: Option<&ufbx::Texture>,
        layers: &[Layer],
    ) -> ReadResult<Option<Value>> {
        let Some(image) = self.pictures.image(self.glb, colours, layers)? else {
            return Ok(None);
        };
        let pictures: Vec<&ufbx::Texture> = colours
            .into_iter()
            .chain(layers.iter().map(|layer| layer.picture))
            .collect();
        let set = uv_set(self.mesh, pictures[0]);
        if pictures
            .iter()
            .any(|picture| uv_set(self.mesh, picture) != set)
        {
            self.warn(
                "has textures on different UV sets that glTF holds as one, so they all read the \
                 first one's",
            );
        }
        for picture in pictures.iter().filter(|picture| picture.has_uv_transform) {
            self.warn(&format!(
                "loses the tiling and offset of texture \"{}\"",
                picture.element.name
            ));
        }
        let wrap = |mode| {
            if mode == ufbx::WrapMode::Clamp {
                CLAMP_TO_EDGE
            } else {
                REPEAT
            }
        };
        let sampler =
            json!({ "wrapS": wrap(pictures[0].wrap_u), "wrapT": wrap(pictures[0].wrap_v) });
        let sampler = self.glb.push("samplers", sampler);
        let texture = json!({ "source": image, "sampler": sampler });
        let mut info = json!({ "index": self.glb.push("textures", texture) });
        if set > 0 {
            info["texCoord"] = set.into();
        }
        Ok(Some(info))
    }

    fn warn(&mut self, loss: &str) {
        self.pictures.warnings.push(format!(
            "material \"{}\" {loss}",
            self.material.element.name
        ));
    }
}
