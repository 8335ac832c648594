//! Finds what in a file's storage could make an engine refuse it.

use std::collections::BTreeSet;

use gltf::json::validation::{Error, Validate};
use serde_json::Value;

use crate::formats::gltf::source::{Origin, Source};
use crate::formats::gltf::{draco, json, meshopt, pointer};
use crate::formats::uri;
use crate::model::{EmptyList, Feature, RequiredExtension, Storage};

pub fn audit(source: &Source) -> Storage {
    let mut storage = Storage::default();
    for name in source
        .list("extensionsRequired")
        .iter()
        .filter_map(Value::as_str)
    {
        match Feature::EXTENSIONS
            .into_iter()
            .find(|&(_, known)| known == name)
        {
            Some((feature, _)) => _ = storage.features.insert(feature),
            None => {
                let holds_data = holds_data(&source.json, name);
                storage.other_required.push(RequiredExtension {
                    name: name.to_owned(),
                    holds_data,
                });
            }
        }
    }
    // Compression without a plain copy of the data is required, whatever the file says.
    let in_draco = draco::accessors_in_streams(&source.json);
    for (at, _) in source
        .list("accessors")
        .iter()
        .enumerate()
        .filter(|(_, each)| has_no_data(each))
    {
        storage.features.insert(if in_draco.contains(&at) {
            Feature::Draco
        } else {
            Feature::EmptyAccessors
        });
    }
    storage.features.extend(meshopt_without_fallback(source));
    find_pointers(source, &mut storage);
    let is_pointer = |extension: &RequiredExtension| extension.name == pointer::NAME;
    if storage.features.contains(&Feature::NodePointers)
        && storage.other_required.iter().any(is_pointer)
    {
        storage
            .other_required
            .retain(|extension| !is_pointer(extension));
        storage.features.insert(Feature::RequiredPointers);
    }
    for (feature, is_used) in [
        (Feature::JpegTextures, !jpeg_images(source).is_empty()),
        (
            Feature::FansAndLoops,
            json::all_at(&source.json, "meshes/*/primitives/*")
                .into_iter()
                .any(is_fan_or_loop),
        ),
        (
            Feature::SparseData,
            !unusual_sparse_accessors(source).is_empty(),
        ),
    ] {
        if is_used {
            storage.features.insert(feature);
        }
    }
    if !storage.features.contains(&Feature::NodePointers) && storage.other_pointer.is_none() {
        storage.strict_fault = strict_fault(source);
    }
    let is_empty = |list: &EmptyList| {
        source.json[list.key()]
            .as_array()
            .is_some_and(Vec::is_empty)
    };
    storage.empty_lists.extend(
        [EmptyList::Skins, EmptyList::Animations]
            .into_iter()
            .filter(is_empty),
    );
    storage
}

/// Whether the extension is the only way to some vertices or to a picture.
fn holds_data(root: &Value, extension: &str) -> bool {
    let has_it = |holder: &&Value| !holder["extensions"][extension].is_null();
    let stores = ["buffers/*", "bufferViews/*", "accessors/*"]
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
        || stores.into_iter().any(|holder| has_it(&holder))
        || bare_textures.any(|texture| has_it(&texture))
        || bare_primitives.any(|primitive| has_it(&primitive))
}

/// Those that a texture uses, by their stated type or their file's name. A missing file cannot be
/// converted, and is left out.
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
    use gltf::json::mesh::{LINE_LOOP, TRIANGLE_FAN};
    json::index(&primitive["mode"]).is_some_and(|mode| {
        [LINE_LOOP, TRIANGLE_FAN]
            .map(|each| each as usize)
            .contains(&mode)
    })
}

/// Those of [`Feature::SparseData`].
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
        let (feature, _) = Feature::EXTENSIONS
            .into_iter()
            .find(|&(_, known)| known == name)?;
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
        for channel in json::list(&clip["channels"])
            .iter()
            .filter(|each| each["target"]["node"].is_null())
        {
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

/// The steps of `gltf::Gltf::from_slice`, without its copy of the data and the faults that are a
/// [`Feature`].
fn strict_fault(source: &Source) -> Option<String> {
    if source.container.is_glb {
        // The crate would overflow on this.
        if matches!(source.file.get(8..12), Some([..12, 0, 0, 0])) {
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
    let attributes = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|each| &each.attributes);
    if let Some((_, missing)) = attributes
        .into_iter()
        .find(|(_, at)| at.value() >= root.accessors.len())
    {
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
