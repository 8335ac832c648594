//! Finds what in a file's storage could make an engine refuse it.

use std::collections::BTreeSet;

use gltf::json::validation::{Error, Validate};
use serde_json::Value;

use crate::formats::gltf::primitives::{LINE_LOOP, TRIANGLE_FAN, mode_of};
use crate::formats::gltf::source::{Origin, Source};
use crate::formats::gltf::{container, draco, json, meshopt, pointer};
use crate::formats::uri;
use crate::model::{EmptyList, Feature, RequiredExtension, Storage};

pub fn audit(source: &Source) -> Storage {
    let mut storage = Storage::default();
    super::morph_storage::note(source, &mut storage);
    find_required_extensions(source, &mut storage);
    // Compression without a plain copy of the data is required, whatever the file says.
    find_accessors_without_data(source, &mut storage);
    storage.features.extend(meshopt_without_fallback(source));
    find_pointers(source, &mut storage);
    find_required_pointers(&mut storage);
    if !jpeg_images(source).is_empty() {
        storage.features.insert(Feature::JpegTextures);
    }
    let primitives = json::all_at(&source.json, "meshes/*/primitives/*");
    if primitives.into_iter().any(is_fan_or_loop) {
        storage.features.insert(Feature::FansAndLoops);
    }
    if !unusual_sparse_accessors(source).is_empty() {
        storage.features.insert(Feature::SparseData);
    }
    if !storage.features.contains(&Feature::NodePointers) && storage.other_pointer.is_none() {
        storage.strict_fault = strict_fault(source);
    }
    let is_empty = |list: &EmptyList| {
        source.json[list.key()]
            .as_array()
            .is_some_and(Vec::is_empty)
    };
    let lists = [EmptyList::Skins, EmptyList::Animations];
    storage
        .empty_lists
        .extend(lists.into_iter().filter(is_empty));
    storage
}

fn feature_of(extension: &str) -> Option<Feature> {
    Feature::EXTENSIONS
        .into_iter()
        .find(|&(_, known)| known == extension)
        .map(|(feature, _)| feature)
}

fn find_required_extensions(source: &Source, storage: &mut Storage) {
    let required = source.list("extensionsRequired");
    for name in required.iter().filter_map(Value::as_str) {
        if let Some(feature) = feature_of(name) {
            storage.features.insert(feature);
        } else {
            storage.other_required.push(RequiredExtension {
                name: name.to_owned(),
                holds_data: holds_data(&source.json, name),
            });
        }
    }
}

fn find_accessors_without_data(source: &Source, storage: &mut Storage) {
    let in_draco = draco::accessors_in_streams(&source.json);
    for (at, accessor) in source.list("accessors").iter().enumerate() {
        if has_no_data(accessor) {
            let feature = if in_draco.contains(&at) {
                Feature::Draco
            } else {
                Feature::EmptyAccessors
            };
            storage.features.insert(feature);
        }
    }
}

/// Where pointers animate nodes, requiring their extension counts as a feature, which a save can
/// remove.
fn find_required_pointers(storage: &mut Storage) {
    let is_pointer = |extension: &RequiredExtension| extension.name == pointer::NAME;
    if storage.features.contains(&Feature::NodePointers)
        && storage.other_required.iter().any(is_pointer)
    {
        storage
            .other_required
            .retain(|extension| !is_pointer(extension));
        storage.features.insert(Feature::RequiredPointers);
    }
}

/// Whether the extension is the only way to some vertices or to a picture.
fn holds_data(root: &Value, extension: &str) -> bool {
    let has_it = |holder: &Value| !holder["extensions"][extension].is_null();
    let mut stores = ["buffers/*", "bufferViews/*", "accessors/*"]
        .into_iter()
        .flat_map(|path| json::all_at(root, path));
    let mut bare_textures = json::list(&root["textures"])
        .iter()
        .filter(|texture| texture["source"].is_null());
    let lacks_vertices = |primitive: &&Value| {
        json::index(&primitive["attributes"]["POSITION"])
            .is_none_or(|at| has_no_data(&root["accessors"][at]))
    };
    let mut bare_primitives = json::all_at(root, "meshes/*/primitives/*")
        .into_iter()
        .filter(lacks_vertices);
    extension == "EXT_mesh_gpu_instancing"
        || stores.any(has_it)
        || bare_textures.any(has_it)
        || bare_primitives.any(has_it)
}

/// The JPEG images that a texture uses, known by their stated type or their file's name. A missing
/// file cannot be converted, and is left out.
pub fn jpeg_images(source: &Source) -> BTreeSet<usize> {
    let is_jpeg = |image: &Value| {
        let location = image["uri"].as_str().unwrap_or_default();
        if location.is_empty() || uri::is_data(location) {
            return image["mimeType"] == "image/jpeg" || location.starts_with("data:image/jpeg");
        }
        let name = location.to_ascii_lowercase();
        (image["mimeType"] == "image/jpeg" || name.ends_with(".jpg") || name.ends_with(".jpeg"))
            && (source.locate(location).is_ok() || source.remembered(location).is_some())
    };
    let used = source
        .list("textures")
        .iter()
        .filter_map(|texture| json::index(&texture["source"]));
    used.filter(|&at| source.list("images").get(at).is_some_and(is_jpeg))
        .collect()
}

pub fn is_fan_or_loop(primitive: &Value) -> bool {
    matches!(mode_of(primitive), Some(LINE_LOOP | TRIANGLE_FAN))
}

/// The accessors that make [`Feature::SparseData`]: the sparse ones, except for morph targets and
/// for positions that have a dense part.
pub fn unusual_sparse_accessors(source: &Source) -> BTreeSet<usize> {
    let accessors = source.list("accessors");
    let mut sparse: BTreeSet<usize> = (0..accessors.len())
        .filter(|&at| accessors[at]["sparse"].is_object())
        .collect();
    if sparse.is_empty() {
        return sparse;
    }
    let named_at = |path| {
        json::all_at(&source.json, path)
            .into_iter()
            .filter_map(json::index)
    };
    for at in named_at("meshes/*/primitives/*/targets/*/*") {
        sparse.remove(&at);
    }
    for at in named_at("meshes/*/primitives/*/attributes/POSITION") {
        if !source.json["accessors"][at]["bufferView"].is_null() {
            sparse.remove(&at);
        }
    }
    sparse
}

pub fn has_no_data(accessor: &Value) -> bool {
    accessor.is_object() && accessor["bufferView"].is_null() && accessor["sparse"].is_null()
}

fn meshopt_without_fallback(source: &Source) -> BTreeSet<Feature> {
    let feature = |view: &Value| {
        let (name, _) = meshopt::extension(view)?;
        let fallback = source.buffers.get(json::index(&view["buffer"])?)?;
        let feature = feature_of(name)?;
        (fallback.origin == Origin::Absent).then_some(feature)
    };
    source
        .list("bufferViews")
        .iter()
        .filter_map(feature)
        .collect()
}

fn find_pointers(source: &Source, storage: &mut Storage) {
    for (at, clip) in source.list("animations").iter().enumerate() {
        for channel in json::list(&clip["channels"]) {
            if !channel["target"]["node"].is_null() {
                continue;
            }
            if pointer::target_of(channel).is_some_and(|target| target.property.has_plain_channel())
            {
                storage.features.insert(Feature::NodePointers);
            } else if storage.other_pointer.is_none() {
                let target = pointer::pointer_of(channel).unwrap_or("no node");
                storage.other_pointer = Some(format!(
                    "{} animates {target}",
                    json::describe("clip", at, clip)
                ));
            }
        }
    }
}

/// Why the `gltf` crate would refuse the file. This takes the steps of `gltf::Gltf::from_slice`,
/// without its copy of the data, and skips the faults that are a [`Feature`].
fn strict_fault(source: &Source) -> Option<String> {
    if source.container.is_glb {
        // The crate would overflow on this.
        if container::claims_less_than_header(&source.file) {
            return Some("the GLB header gives a length shorter than itself".to_owned());
        }
        if let Err(error) = gltf::Glb::from_slice(&source.file) {
            return Some(error.to_string());
        }
    }
    let root: gltf::json::Root = match serde_json::from_slice(&source.container.raw_json) {
        Ok(root) => root,
        Err(error) => return Some(error.to_string()),
    };
    // The crate's validation would panic on this.
    let mut attributes = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|each| &each.attributes);
    if let Some((_, missing)) = attributes.find(|(_, at)| at.value() >= root.accessors.len()) {
        return Some(format!(
            "a mesh names accessors[{missing}], which does not exist"
        ));
    }
    let mut first = None;
    root.validate(&root, gltf::json::Path::new, &mut |path, error| {
        let path = path();
        let is_empty_accessor = error == Error::Missing && path.as_str().ends_with("].bufferView");
        if error != Error::Unsupported && !is_empty_accessor && first.is_none() {
            first = Some(format!("{path}: {}", error.to_string().to_lowercase()));
        }
    });
    first
}
