//! Lifts the materials out of one file, with their textures and images, so that another can take them in.

use base64::Engine;
use serde_json::{Map, Value, json};

use super::source::Source;
use super::{container, import, json};
use crate::scene::MaterialPack;

/// A texture whose image is missing is left out.
pub fn of(source: &Source) -> MaterialPack {
    let mut pack = json!({"asset": {"version": "2.0"}});
    let images: Vec<Option<usize>> = source
        .list("images")
        .iter()
        .map(|image| Some(json::push(&mut pack, "images", embedded(source, image)?)))
        .collect();
    let mut textures = Vec::new();
    for texture in source.list("textures") {
        let mut texture = texture.clone();
        let mut is_whole = texture.is_object();
        json::for_each_object(&mut texture, &mut |object| {
            is_whole &= renumbered(object, "source", |image| *images.get(image)?)
        });
        if json::index(&texture["sampler"]).is_some_and(|sampler| sampler >= source.list("samplers").len()) {
            json::remove(&mut texture, "sampler");
        }
        textures.push(is_whole.then(|| json::push(&mut pack, "textures", texture)));
    }
    json::set_list(&mut pack, "samplers", source.list("samplers").to_vec());
    json::set_list(&mut pack, "materials", source.list("materials").to_vec());
    renumber_textures(&mut pack, |texture| *textures.get(texture)?);

    let mut used = Vec::new();
    json::for_each_object(&mut pack, &mut |object| {
        used.extend(
            object.get("extensions").into_iter().flat_map(json::members).map(|(name, _)| name.clone()),
        )
    });
    let used = crate::scene::sorted_set(used);
    let required =
        source.list("extensionsRequired").iter().filter(|name| used.iter().any(|each| *name == each));
    json::set_list(&mut pack, "extensionsRequired", required.cloned().collect());
    json::set_list(&mut pack, "extensionsUsed", used);
    read(pack.to_string())
}

/// Text that is no glTF holds nothing.
pub fn read(gltf: String) -> MaterialPack {
    let source = Source::in_memory("materials.gltf", gltf.clone().into_bytes());
    let (materials, images) = source.map(|source| import::materials_and_images(&source)).unwrap_or_default();
    MaterialPack { gltf, materials, images }
}

fn embedded(source: &Source, image: &Value) -> Option<Value> {
    let bytes = source.image(image).ok()?;
    let uri = format!(
        "data:{};base64,{}",
        container::image_type(&bytes)?,
        base64::engine::general_purpose::STANDARD.encode(&bytes[..])
    );
    let mut embedded = json!({"uri": uri});
    json::set_name(&mut embedded, &json::name(image));
    Some(embedded)
}

/// Returns false if the object has that index, and it has no new value.
fn renumbered(
    object: &mut Map<String, Value>,
    key: &str,
    new_index: impl Fn(usize) -> Option<usize>,
) -> bool {
    let Some(reference) = object.get_mut(key) else { return true };
    json::index(reference).and_then(new_index).map(|new| *reference = new.into()).is_some()
}

/// In the materials, where glTF and all its extensions end the name of such a member in "Texture". One without a new index is removed.
pub fn renumber_textures(root: &mut Value, new_index: impl Fn(usize) -> Option<usize>) {
    let Some(materials) = root.get_mut("materials") else { return };
    json::for_each_object(materials, &mut |object| {
        object.retain(|key, info| match info.as_object_mut() {
            Some(info) if key.ends_with("Texture") => renumbered(info, "index", &new_index),
            _ => true,
        });
    });
}
