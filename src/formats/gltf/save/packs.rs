//! Writes what came with the meshes of another file: materials after the file's own, variants and
//! further attributes.

use serde_json::{Value, json};

use super::draft::Draft;
use super::error::{WriteError, WriteResult};
use super::mesh_copies;
use crate::formats::changes::RigChanges;
use crate::formats::gltf::asset_pack::{VRM_0_MATERIALS, renumber_textures};
use crate::formats::gltf::source::Source;
use crate::formats::gltf::unmodelled::VARIANTS;
use crate::formats::gltf::{container, json, mtoon, node_references};
use crate::formats::uri;

/// Adds the pack at this place in the change set's list.
pub fn add(draft: &mut Draft, changes: &RigChanges, place: usize) -> WriteResult<()> {
    let source = Source::in_memory("added.gltf", changes.packs[place].clone().into_bytes())
        .map_err(|cause| WriteError::UnreadablePack { cause })?;
    let first_material = json::list(&draft.json["materials"]).len();
    add_materials(draft, source.json.clone())?;
    let variants = add_variants(&mut draft.json, &source.json);

    for (mesh, origin) in mesh_copies::from_pack(changes, Some(place)) {
        let mut additions = mesh_copies::copy_unmodelled(draft, &source, origin)?;
        let mappings = format!("primitives/*/extensions/{VARIANTS}/mappings/*");
        json::renumber(
            &mut additions,
            &format!("{mappings}/material"),
            |material| material.saturating_add(first_material),
        );
        json::renumber(&mut additions, &format!("{mappings}/variants/*"), |old| {
            variants.get(old).copied().unwrap_or(old)
        });
        mesh_copies::merge(&mut draft.json["meshes"][mesh.index()], additions);

        let extras = origin
            .node
            .and_then(|node| source.json["nodes"][node].get("extras"));
        let holder = changes
            .nodes
            .iter()
            .find(|(_, node)| node.mesh == Some(mesh));
        if let (Some(extras), Some((holder, _))) = (extras, holder) {
            draft.json["nodes"][holder.index()]["extras"] = extras.clone();
        }
    }
    list_extensions(draft, &source.json);
    Ok(())
}

fn add_materials(draft: &mut Draft, mut pack: Value) -> WriteResult<()> {
    let [first_image, first_sampler, first_texture] =
        ["images", "samplers", "textures"].map(|key| json::list(&draft.json[key]).len());
    renumber_textures(&mut pack, |texture| Some(texture + first_texture));
    json::renumber(&mut pack, "textures/*/sampler", |sampler| {
        sampler + first_sampler
    });
    for path in ["textures/*/source", "textures/*/extensions/*/source"] {
        json::renumber(&mut pack, path, |image| image + first_image);
    }
    for image in json::list(&pack["images"]) {
        let mut image = image.clone();
        let data_uri = json::remove(&mut image, "uri").unwrap_or_default();
        let bytes = uri::decode_data(data_uri.as_str().unwrap_or_default())?;
        image["bufferView"] = draft.add_view(&bytes, None, None, None)?.into();
        image["mimeType"] = container::image_type(&bytes).into();
        json::push(&mut draft.json, "images", image);
    }
    for key in ["samplers", "textures"] {
        for entry in json::list(&pack[key]) {
            json::push(&mut draft.json, key, entry.clone());
        }
    }
    let shaders = pack.pointer(VRM_0_MATERIALS).map_or(&[][..], json::list);
    for (at, material) in json::list(&pack["materials"]).iter().enumerate() {
        add_material(&mut draft.json, material.clone(), shaders.get(at));
    }
    Ok(())
}

/// `shader` is the material's entry in the list of a VRM 0.
fn add_material(root: &mut Value, mut material: Value, shader: Option<&Value>) {
    if root["extensions"]["VRM"].is_object() {
        let plain =
            |material| json!({"name": json::name(material), "shader": "VRM_USE_GLTFSHADER"});
        let listed = json::list(&root["extensions"]["VRM"]["materialProperties"]);
        let before = json::list(&root["materials"]).iter().enumerate();
        let mut shaders: Vec<Value> = before
            .map(|(at, each)| listed.get(at).cloned().unwrap_or_else(|| plain(each)))
            .collect();
        shaders.push(shader.cloned().unwrap_or_else(|| plain(&material)));
        root["extensions"]["VRM"]["materialProperties"] = shaders.into();
    } else if let Some(shader) = shader {
        mtoon::upgrade(&mut material, shader);
        json::for_each_object(&mut material, &mut |object| {
            for name in [mtoon::NAME, mtoon::TEXTURE_TRANSFORM] {
                if object.contains_key(name) {
                    json::use_extension(root, name);
                }
            }
        });
    }
    json::push(root, "materials", material);
}

/// A variant joins the file's own of the same name. Gives the new index of each.
fn add_variants(root: &mut Value, pack: &Value) -> Vec<usize> {
    let mut variants = json::list(&root["extensions"][VARIANTS]["variants"]).to_vec();
    let mut new_indices = Vec::new();
    for added in json::list(&pack["extensions"][VARIANTS]["variants"]) {
        let namesake = variants.iter().position(|own| own["name"] == added["name"]);
        new_indices.push(namesake.unwrap_or(variants.len()));
        if namesake.is_none() {
            variants.push(added.clone());
        }
    }
    if !new_indices.is_empty() {
        let mut extension = root["extensions"][VARIANTS].clone();
        json::set_list(&mut extension, "variants", variants);
        json::set(&mut root["extensions"], VARIANTS, Some(extension));
    }
    new_indices
}

fn list_extensions(draft: &mut Draft, pack: &Value) {
    for key in ["extensionsUsed", "extensionsRequired"] {
        for name in json::list(&pack[key]) {
            if !json::list(&draft.json[key]).contains(name) {
                json::push(&mut draft.json, key, name.clone());
            }
        }
    }
    let used = json::list(&pack["extensionsUsed"]);
    for name in used.iter().filter_map(Value::as_str) {
        if !node_references::is_known_extension(name) {
            draft.notes.push(format!(
                "{name} came with the added meshes as it was. Rigscope does not know it, so any \
                 index in it is still that of the other file"
            ));
        }
    }
}
