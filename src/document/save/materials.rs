//! Writes the materials that came with added meshes, after the file's own.

use serde_json::Value;

use super::draft::Draft;
use crate::document::material_pack::renumber_textures;
use crate::document::{Reading, container, json, uri};

/// `gltf` is the text of a pack.
pub fn add(draft: &mut Draft, gltf: &str) -> Reading<()> {
    let mut pack: Value =
        serde_json::from_str(gltf).map_err(|error| format!("the added materials are damaged: {error}"))?;
    let [images, samplers, textures] =
        ["images", "samplers", "textures"].map(|key| json::list(&draft.json[key]).len());
    renumber_textures(&mut pack, |texture| Some(texture + textures));
    json::renumber(&mut pack, "textures/*/sampler", |sampler| sampler + samplers);
    for path in ["textures/*/source", "textures/*/extensions/*/source"] {
        json::renumber(&mut pack, path, |image| image + images);
    }
    for image in json::list(&pack["images"]) {
        let mut image = image.clone();
        let bytes = uri::decode_data(
            json::remove(&mut image, "uri").as_ref().and_then(Value::as_str).unwrap_or_default(),
        )?;
        image["bufferView"] = draft.add_view(&bytes, None, None, None)?.into();
        image["mimeType"] = container::image_type(&bytes).into();
        json::push(&mut draft.json, "images", image);
    }
    for key in ["samplers", "textures", "materials"] {
        for entry in json::list(&pack[key]) {
            json::push(&mut draft.json, key, entry.clone());
        }
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        for name in json::list(&pack[key]) {
            if !json::list(&draft.json[key]).contains(name) {
                json::push(&mut draft.json, key, name.clone());
            }
        }
    }
    // VRM 0 keeps a list beside the materials, which loaders read by the same index.
    if let Some(Value::Array(properties)) = draft.json.pointer_mut("/extensions/VRM/materialProperties") {
        let plain =
            |material| serde_json::json!({"name": json::name(material), "shader": "VRM_USE_GLTFSHADER"});
        properties.extend(json::list(&pack["materials"]).iter().map(plain));
    }
    Ok(())
}
