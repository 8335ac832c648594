//! Lifts out of one file what its meshes need besides their surfaces, so that another file can take
//! them in.

use base64::Engine;
use serde_json::{Map, Value, json};

use super::source::{Source, SourceCopy};
use super::unmodelled;
use super::unmodelled::{AttributeStore, PlainAttribute, VARIANTS};
use super::{import, json};
use crate::formats::{ReadResult, texture, uri};
use crate::model::{AssetPack, MeshId, sorted_set};

/// VRM 0 keeps its shaders' settings in a list beside the materials, which loaders read by the same
/// index.
pub const VRM_0_MATERIALS: &str = "/extensions/VRM/materialProperties";

/// A texture whose image is missing is left out.
pub fn of(source: &Source) -> AssetPack {
    let mut pack = json!({"asset": {"version": "2.0"}});
    let new_textures = add_textures(source, &mut pack);
    json::set_list(&mut pack, "samplers", source.list("samplers").to_vec());
    json::set_list(&mut pack, "materials", source.list("materials").to_vec());
    add_meshes(source, &mut pack);
    list_extensions(source, &mut pack);
    if let Some(properties) = source.json.pointer(VRM_0_MATERIALS) {
        pack["extensions"]["VRM"]["materialProperties"] = properties.clone();
    }
    renumber_textures(&mut pack, |texture| *new_textures.get(texture)?);
    read(pack.to_string())
}

/// Adds the images and textures, and returns each texture's index in the pack.
fn add_textures(source: &Source, pack: &mut Value) -> Vec<Option<usize>> {
    let mut new_images = Vec::new();
    for image in source.list("images") {
        let copy = embedded(source, image);
        new_images.push(copy.map(|copy| json::push(pack, "images", copy)));
    }
    let sampler_count = source.list("samplers").len();
    let mut new_textures = Vec::new();
    for texture in source.list("textures") {
        let mut texture = texture.clone();
        let mut is_whole = texture.is_object();
        json::for_each_object(&mut texture, &mut |object| {
            is_whole &= renumber_member(object, "source", |image| *new_images.get(image)?);
        });
        if json::index(&texture["sampler"]).is_some_and(|sampler| sampler >= sampler_count) {
            json::remove(&mut texture, "sampler");
        }
        if is_whole {
            new_textures.push(Some(json::push(pack, "textures", texture)));
        } else {
            new_textures.push(None);
        }
    }
    new_textures
}

/// Lists the extensions that the pack uses, and those of them that the source requires.
fn list_extensions(source: &Source, pack: &mut Value) {
    let mut used = Vec::new();
    json::for_each_object(pack, &mut |object| {
        if let Some(extensions) = object.get("extensions") {
            used.extend(json::members(extensions).map(|(name, _)| name.clone()));
        }
    });
    let used = sorted_set(used);
    let required = source
        .list("extensionsRequired")
        .iter()
        .filter(|name| used.iter().any(|each| *name == each));
    json::set_list(pack, "extensionsRequired", required.cloned().collect());
    json::set_list(pack, "extensionsUsed", used);
}

/// Meshes and nodes keep their indices.
fn add_meshes(source: &Source, pack: &mut Value) {
    let mut store = PackStore {
        pack,
        bytes: Vec::new(),
    };
    for (id, mesh) in MeshId::enumerate(source.list("meshes")) {
        let primitives = Vec::from_iter(0..json::list(&mesh["primitives"]).len());
        let copy =
            unmodelled::copy_of_mesh(source, id, &primitives, &mut store).unwrap_or_default();
        json::push(store.pack, "meshes", copy);
    }
    let bytes = store.bytes;
    if !bytes.is_empty() {
        let data = uri::encode_data("data:application/octet-stream", &bytes);
        pack["buffers"] = json!([{"byteLength": bytes.len(), "uri": data}]);
    }
    for node in source.list("nodes") {
        let mut kept = json!({});
        json::set(&mut kept, "extras", node.get("extras").cloned());
        json::push(pack, "nodes", kept);
    }
    if let Some(variants) = source.json["extensions"].get(VARIANTS) {
        pack["extensions"][VARIANTS] = variants.clone();
    }
}

struct PackStore<'a> {
    pack: &'a mut Value,
    bytes: Vec<u8>,
}

impl AttributeStore for PackStore<'_> {
    fn add(&mut self, attribute: PlainAttribute) -> ReadResult<usize> {
        let PlainAttribute {
            mut accessor,
            bytes,
            stride,
        } = attribute;
        let view = json!({
            "buffer": 0,
            "byteOffset": self.bytes.len(),
            "byteLength": bytes.len(),
            "byteStride": stride,
        });
        self.bytes.extend(bytes);
        accessor["bufferView"] = json::push(self.pack, "bufferViews", view).into();
        Ok(json::push(self.pack, "accessors", accessor))
    }

    fn share(&mut self, _: usize) {}
}

/// Makes a pack from its glTF text. Text that is not glTF gives an empty one.
pub fn read(gltf: String) -> AssetPack {
    let copy = SourceCopy::in_memory("materials.gltf", gltf.clone().into_bytes());
    let (materials, images) = Source::parse_gltf(copy, None)
        .map(|source| import::materials_and_images(&source))
        .unwrap_or_default();
    AssetPack {
        gltf,
        materials,
        images,
    }
}

/// An entry of `images` with its bytes in a data URI. `None` if they cannot be read.
fn embedded(source: &Source, image: &Value) -> Option<Value> {
    let bytes = source.image(image).ok()?;
    let uri = format!(
        "data:{};base64,{}",
        texture::image_type(&bytes)?,
        base64::engine::general_purpose::STANDARD.encode(&bytes[..])
    );
    let mut embedded = json!({"uri": uri});
    json::set_name(&mut embedded, &json::name(image));
    Some(embedded)
}

/// Changes an index to its new value, and returns false if it has none.
fn renumber_reference(reference: &mut Value, new_index: impl Fn(usize) -> Option<usize>) -> bool {
    let Some(new) = json::index(reference).and_then(new_index) else {
        return false;
    };
    *reference = new.into();
    true
}

/// Returns false if the object has that member, and the index in it has no new value.
fn renumber_member(
    object: &mut Map<String, Value>,
    key: &str,
    new_index: impl Fn(usize) -> Option<usize>,
) -> bool {
    object
        .get_mut(key)
        .is_none_or(|reference| renumber_reference(reference, new_index))
}

/// Renumbers the textures that materials refer to, and removes a reference without a new index.
/// glTF and all its extensions end the name of such a member in "Texture".
pub fn renumber_textures(root: &mut Value, new_index: impl Fn(usize) -> Option<usize>) {
    const VRM_0_TEXTURES: &str = "extensions/VRM/materialProperties/*/textureProperties";
    json::for_each_at(root, VRM_0_TEXTURES, &mut |by_name| {
        if let Some(by_name) = by_name.as_object_mut() {
            by_name.retain(|_, reference| renumber_reference(reference, &new_index));
        }
    });
    let Some(materials) = root.get_mut("materials") else {
        return;
    };
    json::for_each_object(materials, &mut |object| {
        object.retain(|key, info| match info.as_object_mut() {
            Some(info) if key.ends_with("Texture") => renumber_member(info, "index", &new_index),
            _ => true,
        });
    });
}
