//! Data that a file's skins and clips need and lack. The rig is built around the gaps, so only the
//! source shows them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::formats::gltf::accessor::{Accessor, Component};
use crate::formats::gltf::draco;
use crate::formats::gltf::json;
use crate::formats::gltf::json::{describe, index, list};
use crate::formats::gltf::source::Source;
use crate::model::{ClipId, Defect, DefectKind, Influences, MeshId, Rig, SET_WIDTH, SkinId};

pub fn all(source: &Source, rig: &Rig, weights: &[Influences]) -> Vec<Defect> {
    let mut found = Vec::new();
    add_for_nodes(source, &mut found);
    add_for_meshes(source, rig, weights, &mut found);
    add_for_skins(source, &mut found);
    add_for_clips(source, rig, &mut found);
    found
}

/// Gives the message a capital letter.
fn defect(kind: DefectKind, mut message: String) -> Defect {
    message[..1].make_ascii_uppercase();
    Defect { kind, message }
}

fn add_for_nodes(source: &Source, found: &mut Vec<Defect>) {
    for (at, node) in source.list("nodes").iter().enumerate() {
        if !node["skin"].is_null() && source.referred("skins", &node["skin"]).is_none() {
            let name = describe("node", at, node);
            let message = format!("{name} names a skin that does not exist");
            found.push(defect(DefectKind::Skin(None), message));
        }
    }
}

fn add_for_meshes(source: &Source, rig: &Rig, weights: &[Influences], found: &mut Vec<Defect>) {
    let mut sets_read = FxHashMap::default();
    for (surface, weights) in rig.surfaces.iter().zip(weights) {
        for primitive in &surface.primitives {
            sets_read.insert(
                (surface.mesh, primitive.file_index),
                weights.width() / SET_WIDTH,
            );
        }
    }
    for (id, mesh) in MeshId::enumerate(source.list("meshes")) {
        for (at, primitive) in list(&mesh["primitives"]).iter().enumerate() {
            if let Some(fault) = lost_influences(primitive, sets_read.get(&(id, at)).copied()) {
                let name = describe("mesh", id.index(), mesh);
                let message = format!("{name}, primitive {at} {fault}");
                found.push(defect(DefectKind::Skin(None), message));
            }
        }
    }
}

fn add_for_skins(source: &Source, found: &mut Vec<Defect>) {
    for (id, skin) in SkinId::enumerate(source.list("skins")) {
        let faults = [
            lost_bind_matrices(source, id, skin),
            lost_joints(source, id, skin),
        ];
        for (kind, fault) in faults.into_iter().flatten() {
            let name = describe("skin", id.index(), skin);
            found.push(defect(kind, format!("{name} {fault}")));
        }
    }
}

fn add_for_clips(source: &Source, rig: &Rig, found: &mut Vec<Defect>) {
    let loaded: FxHashSet<ClipId> = rig.clips.iter().map(|clip| clip.id).collect();
    for (id, clip) in (0..).map(ClipId).zip(source.list("animations")) {
        if !loaded.contains(&id) {
            let name = describe("clip", id.number(), clip);
            let message = format!("{name}: its keys cannot be read, or do not fit its channels");
            found.push(defect(DefectKind::Clip(id), message));
        }
    }
}

/// `sets_read` is `None` if the primitive was left out.
fn lost_influences(primitive: &Value, sets_read: Option<usize>) -> Option<String> {
    let count = |prefix| {
        json::members(&primitive["attributes"])
            .filter(|(name, _)| name.starts_with(prefix))
            .count()
    };
    let joints = count("JOINTS_");
    let sets = count("WEIGHTS_");
    if joints != sets {
        return Some(format!(
            "has {joints} sets of bone numbers and {sets} of weights"
        ));
    }
    match sets_read {
        Some(read) => (read < sets)
            .then(|| format!("declares {sets} influence sets, of which {read} can be read")),
        None if sets == 0 => None,
        None if primitive["extensions"][draco::NAME].is_null() => {
            Some("is skinned, but its vertices cannot be read".to_owned())
        }
        None => Some("is skinned, but its Draco data cannot be read".to_owned()),
    }
}

fn lost_joints(source: &Source, id: SkinId, skin: &Value) -> Option<(DefectKind, String)> {
    let joints = list(&skin["joints"]);
    let fault = match joints
        .iter()
        .find(|joint| source.referred("nodes", joint).is_none())
    {
        Some(joint) => format!("has node {joint} as a bone, which does not exist"),
        None if joints.is_empty() => "has no bones".to_owned(),
        None => return None,
    };
    Some((DefectKind::Skin(Some(id)), fault))
}

fn lost_bind_matrices(source: &Source, id: SkinId, skin: &Value) -> Option<(DefectKind, String)> {
    let missing = |fault: String| Some((DefectKind::MissingBindMatrices(id), fault));
    let reference = &skin["inverseBindMatrices"];
    if reference.is_null() {
        return None;
    }
    let Some((at, declared)) = index(reference).zip(source.referred("accessors", reference)) else {
        return missing("names bind matrices that do not exist".to_owned());
    };
    if declared["type"] != "MAT4"
        || index(&declared["componentType"]) != Some(Component::F32 as usize)
    {
        return missing("has bind matrices that are not 4 by 4 floats".to_owned());
    }
    let count = index(&declared["count"]).unwrap_or(0);
    let joint_count = list(&skin["joints"]).len();
    if count < joint_count {
        return missing(format!("has {count} bind matrices for {joint_count} bones"));
    }
    match Accessor::read(source, at) {
        Err(cause) => missing(format!("has unreadable bind matrices: {cause}")),
        Ok(accessor) if accessor.floats().iter().all(|number| number.is_finite()) => None,
        Ok(_) => Some((
            DefectKind::NonFiniteBindMatrix(id),
            "has NaN or infinite numbers in its bind matrices".to_owned(),
        )),
    }
}
