//! Finds what in a file's storage could make an engine refuse it.

use std::collections::BTreeSet;

use gltf::json::validation::{Error, Validate};
use serde_json::Value;

use crate::document::source::{Origin, Source};
use crate::document::{draco, json, meshopt, pointer};
use crate::scene::{EmptyList, Feature, Storage};

pub fn audit(source: &Source) -> Storage {
    let mut storage = Storage::default();
    for name in source.list("extensionsRequired").iter().filter_map(Value::as_str) {
        match Feature::EXTENSIONS.into_iter().find(|&(_, known)| known == name) {
            Some((feature, _)) => _ = storage.features.insert(feature),
            // Its channels, below, say whether it matters.
            None if name == pointer::NAME => {}
            None => storage.other_required.push(name.to_owned()),
        }
    }
    // Compression without a plain copy of the data is required, whatever the file says.
    let in_draco = draco::accessors_in_streams(&source.json);
    for (at, _) in source.list("accessors").iter().enumerate().filter(|(_, each)| has_no_data(each)) {
        storage.features.insert(if in_draco.contains(&at) {
            Feature::Draco
        } else {
            Feature::EmptyAccessors
        });
    }
    storage.features.extend(meshopt_without_fallback(source));
    find_pointers(source, &mut storage);
    if !storage.features.contains(&Feature::NodePointers) && storage.other_pointer.is_none() {
        storage.strict_fault = strict_fault(source);
    }
    let is_empty = |list: &EmptyList| source.json[list.key()].as_array().is_some_and(Vec::is_empty);
    storage.empty_lists.extend([EmptyList::Skins, EmptyList::Animations].into_iter().filter(is_empty));
    storage
}

pub fn has_no_data(accessor: &Value) -> bool {
    accessor.is_object() && accessor["bufferView"].is_null() && accessor["sparse"].is_null()
}

fn meshopt_without_fallback(source: &Source) -> BTreeSet<Feature> {
    let feature = |view: &Value| {
        let (name, _) = meshopt::extension(view)?;
        let fallback = source.buffers.get(json::index(&view["buffer"])?)?;
        let (feature, _) = Feature::EXTENSIONS.into_iter().find(|&(_, known)| known == name)?;
        (fallback.origin == Origin::Absent).then_some(feature)
    };
    source.list("bufferViews").iter().filter_map(feature).collect()
}

fn find_pointers(source: &Source, storage: &mut Storage) {
    for (at, clip) in source.list("animations").iter().enumerate() {
        for channel in json::list(&clip["channels"]).iter().filter(|each| each["target"]["node"].is_null()) {
            if pointer::target_of(channel).is_some_and(|target| target.property.has_plain_channel()) {
                storage.features.insert(Feature::NodePointers);
            } else if storage.other_pointer.is_none() {
                let target = pointer::pointer_of(channel).unwrap_or("no node");
                storage.other_pointer =
                    Some(format!("{} animates {target}", json::describe("clip", at, clip)));
            }
        }
    }
}

/// The steps of `gltf::Gltf::from_slice`, without its copy of the data and the faults that are a [`Feature`].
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
    let attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|each| &each.attributes);
    if let Some((_, missing)) = attributes.into_iter().find(|(_, at)| at.value() >= root.accessors.len()) {
        return Some(format!("a mesh names accessors[{missing}], which does not exist"));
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
