//! Builds a scene from a source. Whatever cannot be read is left out with a warning; only a node
//! cycle or a passed limit fails the whole file.

mod audit;
mod clips;
mod defects;
mod key_flaws;
mod materials;
mod meshes;
mod morph_storage;
mod nodes;
mod pins;
mod skins;
pub mod storage;
mod topology;
mod vrm;
mod weights;

use std::sync::Arc;

use serde_json::Value;
pub use topology::unroll;

use super::json;
use super::source::Source;
use crate::formats::ReadResult;
use crate::model::{Image, Material, Rig, Scene, Shared};

/// A broken file can have a fault in each of thousands of parts, and nobody reads that many.
const MAX_WARNINGS: usize = 200;

pub fn scene(source: &Source) -> ReadResult<(Scene, Vec<String>)> {
    let mut warnings = source
        .converted
        .as_ref()
        .map_or(Vec::new(), |converted| converted.warnings.clone());
    audit::extensions(source, &mut warnings);
    let mut rig = Rig::new(nodes::hierarchy(source, &mut warnings)?);
    rig.faces_backward = source.json["extensions"]["VRM"].is_object();
    rig.storage = storage::audit(source).into();
    rig.humanoid = vrm::humanoid(source).into();
    rig.expressions = vrm::expressions(source, &rig.nodes).into();
    rig.constraints = vrm::constraints(source, &rig.nodes, &mut warnings).into();
    rig.skins = skins::all(source, &mut warnings).into();
    rig.images = materials::images(source, &mut warnings).into();
    rig.materials = materials::all(source, &rig.images).into();
    rig.meshes = source.list("meshes").iter().map(meshes::describe).collect();
    let (surfaces, weights): (Vec<_>, Vec<_>) =
        meshes::surfaces(source, &mut warnings).into_iter().unzip();
    rig.surfaces = surfaces.into_iter().map(Shared::from).collect();
    rig.clips = clips::all(source, &rig.nodes, &mut warnings).into();
    rig.clips_in_file = source.list("animations").len();
    let in_default_scene = nodes::default_scene(source, &rig.nodes, &mut warnings);
    if in_default_scene.contains(&false) {
        rig.edit_nodes(|nodes| {
            for (node, is_inside) in nodes.iter_mut().zip(in_default_scene) {
                node.in_default_scene = is_inside;
            }
        });
    }
    rig.pins = pins::all(source, &rig).into();
    rig.defects = defects::all(source, &rig, &weights).into();
    let scene = Scene::new(rig, weights.into_iter().map(Arc::new).collect());
    audit::weights(&scene, &mut warnings);
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.split_off(MAX_WARNINGS).len();
        warnings.push(format!("and {more} more warnings"));
    }
    Ok((scene, warnings))
}

/// An index into the top-level array `key`, or a warning if it points nowhere.
fn reference(
    source: &Source,
    value: &Value,
    key: &str,
    mut warn: impl FnMut(String),
) -> Option<usize> {
    let found = json::index(value).filter(|&at| at < source.list(key).len());
    if found.is_none() && !value.is_null() {
        warn(format!("refers to {key}[{value}], which does not exist"));
    }
    found
}

/// Reads only the materials and images, and gives no warning for an image that is missing.
pub fn materials_and_images(source: &Source) -> (Vec<Material>, Vec<Image>) {
    let images = materials::images(source, &mut Vec::new());
    (materials::all(source, &images), images)
}
