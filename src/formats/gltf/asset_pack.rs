//! Lifts out of one file what its meshes need besides their surfaces, so that another file can take
//! them in.

use base64::Engine;
use serde_json::{Map, Value, json};

use super::source::Source;
use super::unmodelled;
use super::unmodelled::{AttributeStore, PlainAttribute, VARIANTS};
use super::{container, import, json};
use crate::formats::{Reading, uri};
use crate::model::AssetPack;

/// VRM 0 keeps its shaders' settings in a list beside the materials, which loaders read by the same
/// index.
pub const VRM_0_MATERIALS: &str = "/extensions/VRM/materialProperties";

/// A texture whose image is missing is left out.
pub fn of(source: &Source) -> AssetPack {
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
        if json::index(&texture["sampler"])
            .is_some_and(|sampler| sampler >= source.list("samplers").len())
        {
            json::remove(&mut texture, "sampler");
        }
        textures.push(is_whole.then(|| json::push(&mut pack, "textures", texture)));
    }
    json::set_list(&mut pack, "samplers", source.list("samplers").to_vec());
    json::set_list(&mut pack, "materials", source.list("materials").to_vec());
    add_meshes(source, &mut pack);

    let mut used = Vec::new();
    json::for_each_object(&mut pack, &mut |object| {
        used.extend(
            object
                .get("extensions")
                .into_iter()
                .flat_map(json::members)
                .map(|(name, _)| name.clone()),
        )
    });
    let used = crate::model::sorted_set(used);
    let required = source
        .list("extensionsRequired")
        .iter()
        .filter(|name| used.iter().any(|each| *name == each));
    json::set_list(&mut pack, "extensionsRequired", required.cloned().collect());
    json::set_list(&mut pack, "extensionsUsed", used);
    if let Some(properties) = source.json.pointer(VRM_0_MATERIALS) {
        pack["extensions"]["VRM"]["materialProperties"] = properties.clone();
    }
    renumber_textures(&mut pack, |texture| *textures.get(texture)?);
    read(pack.to_string())
}

/// Meshes and nodes keep their indices.
fn add_meshes(source: &Source, pack: &mut Value) {
    let mut store = PackStore {
        pack,
        bytes: Vec::new(),
    };
    for (at, mesh) in source.list("meshes").iter().enumerate() {
        let primitives = Vec::from_iter(0..json::list(&mesh["primitives"]).len());
        let copy =
            unmodelled::copy_of_mesh(source, at, &primitives, &mut store).unwrap_or_default();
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
    fn add(
        &mut self,
        PlainAttribute {
            mut accessor,
            bytes,
            stride,
        }: PlainAttribute,
    ) -> Reading<usize> {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len(), "byteStride": stride});
        self.bytes.extend(bytes);
        accessor["bufferView"] = json::push(self.pack, "bufferViews", view).into();
        Ok(json::push(self.pack, "accessors", accessor))
    }

    fn share(&mut self, _: usize) {}
}

/// Text that is no glTF holds nothing.
pub fn read(gltf: String) -> AssetPack {
    let source = Source::in_memory("materials.gltf", gltf.clone().into_bytes());
    let (materials, images) = source
        .map(|source| import::materials_and_images(&source))
        .unwrap_or_default();
    AssetPack {
        gltf,
        materials,
        images,
    }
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
    let Some(reference) = object.get_mut(key) else {
        return true;
    };
    json::index(reference)
        .and_then(new_index)
        .map(|new| *reference = new.into())
        .is_some()
}

/// In the materials, where glTF and all its extensions end the name of such a member in "Texture".
/// One without a new index is removed.
pub fn renumber_textures(root: &mut Value, new_index: impl Fn(usize) -> Option<usize>) {
    json::for_each_at(
        root,
        "extensions/VRM/materialProperties/*/textureProperties",
        &mut |by_name| {
            if let Some(by_name) = by_name.as_object_mut() {
                by_name.retain(|_, reference| {
                    json::index(reference)
                        .and_then(&new_index)
                        .map(|new| *reference = new.into())
                        .is_some()
                });
            }
        },
    );
    let Some(materials) = root.get_mut("materials") else {
        return;
    };
    json::for_each_object(materials, &mut |object| {
        object.retain(|key, info| match info.as_object_mut() {
            Some(info) if key.ends_with("Texture") => renumbered(info, "index", &new_index),
            _ => true,
        });
    });
}
