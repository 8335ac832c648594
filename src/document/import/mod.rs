//! Builds a scene from a source. Whatever cannot be read is left out with a warning; only a node cycle
//! or a passed limit fails the whole file.

mod audit;
mod clips;
mod defects;
mod materials;
mod meshes;
mod nodes;
mod skins;
pub mod storage;
mod vrm;
mod weights;

use std::sync::Arc;

pub use meshes::group_primitives;

use super::source::Source;
use super::{Reading, json};
use crate::scene::{Part, Rig, Scene};

/// A broken file can have a fault in each of thousands of parts, and nobody reads that many.
const MAX_WARNINGS: usize = 200;

pub fn scene(source: &Source) -> Reading<(Scene, Vec<String>)> {
    let mut warnings = Vec::new();
    audit::extensions(source, &mut warnings);
    let mut rig = Rig::new(nodes::hierarchy(source, &mut warnings)?);
    rig.faces_backward = source.json["extensions"]["VRM"].is_object();
    rig.storage = storage::audit(source);
    rig.humanoid = vrm::humanoid(source);
    rig.expressions = vrm::expressions(source, &rig.nodes);
    rig.constraints = vrm::constraints(source, &rig.nodes, &mut warnings);
    rig.skins = skins::all(source, &mut warnings);
    rig.images = materials::images(source, &mut warnings);
    rig.materials = materials::all(source, &rig.images);
    rig.meshes = source.list("meshes").iter().map(meshes::describe).collect();
    let (surfaces, weights): (Vec<_>, Vec<_>) = meshes::surfaces(source, &mut warnings).into_iter().unzip();
    rig.surfaces = surfaces;
    rig.clips = clips::all(source, &rig.nodes, &mut warnings);

    rig.in_default_scene = nodes::default_scene(source, &rig.nodes, &mut warnings);
    for (id, node) in rig.nodes.iter() {
        let Some(mesh) = node.mesh else { continue };
        let first = rig.surfaces.partition_point(|surface| surface.mesh < mesh);
        for surface in (first..rig.surfaces.len()).take_while(|&at| rig.surfaces[at].mesh == mesh) {
            let skin =
                node.skin.filter(|&skin| weights[surface].width() > 0 && !rig.skins[skin].joints.is_empty());
            rig.parts.push(Part { node: id, surface, skin });
        }
    }
    rig.defects = defects::all(source, &rig, &weights);
    let scene = Scene { rig: Arc::new(rig), weights: weights.into_iter().map(Arc::new).collect() };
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
    value: &serde_json::Value,
    key: &str,
    mut warn: impl FnMut(String),
) -> Option<usize> {
    let found = json::index(value).filter(|&at| at < source.list(key).len());
    if found.is_none() && !value.is_null() {
        warn(format!("refers to {key}[{value}], which does not exist"));
    }
    found
}
