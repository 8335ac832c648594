//! Keeps what names a mesh's morph targets in step with their list: `targetNames`, the default
//! weights and a VRM's expressions.

use serde_json::Value;

use crate::formats::changes::RigChanges;
use crate::formats::gltf::json;
use crate::model::{MeshId, MorphSource, NodeId, Rig};

const VRM_0_BINDS: &str = "extensions/VRM/blendShapeMaster/blendShapeGroups/*";
const VRM_1_BINDS: &str = "extensions/VRMC_vrm/expressions/*/*";

/// `source` is the file's JSON as it was.
pub fn patch(root: &mut Value, source: &Value, stored: &Rig, changes: &RigChanges) {
    let reweighted = changes.nodes.iter().filter_map(|(id, node)| {
        let before = stored.nodes.as_slice().get(id.index())?;
        node.mesh
            .filter(|_| before.mesh == node.mesh && before.morph_weights != node.morph_weights)
    });
    let reweighted: Vec<MeshId> = reweighted.collect();
    if changes.meshes.is_empty() && reweighted.is_empty() {
        return;
    }
    let mut edited = stored.clone();
    changes.apply(&mut edited);
    for (&id, mesh) in &changes.meshes {
        if stored
            .meshes
            .get(id.index())
            .map_or(&[][..], |before| &before.morph_names)
            != mesh.morph_names
            || mesh.morph_sources.is_some()
        {
            write_names(&mut root["meshes"][id.index()], &mesh.morph_names);
        }
    }
    for id in edited.mesh_ids() {
        if edited.meshes[id].morph_sources.is_some() || reweighted.contains(&id) {
            write_weights(root, source, &edited, id);
        }
    }
    if changes
        .meshes
        .values()
        .any(|mesh| mesh.morph_sources.is_some())
    {
        follow_in_expressions(root, &edited);
    }
}

/// Some exporters of VRM name the targets on each primitive instead.
fn write_names(declared: &mut Value, names: &[String]) {
    let write = |holder: &mut Value| {
        let mut extras = json::remove(holder, "extras").unwrap_or_default();
        json::set_list(&mut extras, "targetNames", names.to_vec());
        let has_any = json::members(&extras).next().is_some();
        json::set(holder, "extras", has_any.then_some(extras));
    };
    write(declared);
    json::for_each_at(declared, "primitives/*", &mut |primitive| {
        if !primitive["extras"]["targetNames"].is_null() {
            write(primitive);
        }
        if names.is_empty() {
            json::remove(primitive, "targets");
        }
    });
}

/// Some engines read only the mesh's own weights, so a node has its own only where it differs, or
/// had them.
fn write_weights(root: &mut Value, source: &Value, rig: &Rig, mesh: MeshId) {
    let holders: Vec<NodeId> = rig.holders_of(mesh).collect();
    let unused = vec![0.0; rig.meshes[mesh].morph_names.len()];
    let of_mesh = holders
        .first()
        .map_or(&unused, |&first| &rig.nodes[first].morph_weights);
    let declared = &mut root["meshes"][mesh.index()];
    if !declared["weights"].is_null() || *of_mesh != unused {
        json::set_list(declared, "weights", of_mesh.clone());
    }
    for node in holders {
        let own = &rig.nodes[node].morph_weights;
        let is_stated = own != of_mesh || !source["nodes"][node.index()]["weights"].is_null();
        json::set_list(
            &mut root["nodes"][node.index()],
            "weights",
            if is_stated { own.clone() } else { Vec::new() },
        );
    }
}

fn follow_in_expressions(root: &mut Value, rig: &Rig) {
    let of_version_0 = |bind: &Value| {
        let mesh = json::index(&bind["mesh"]).filter(|&at| at < rig.meshes.len());
        let heirs = heirs(rig, mesh.map(MeshId::new)?, bind)?.into_iter();
        Some(
            heirs
                .map(|heir| aimed(bind, "mesh", heir.mesh.index(), heir.target))
                .collect(),
        )
    };
    let of_version_1 = |bind: &Value| {
        let node = NodeId::new(json::index(&bind["node"]).filter(|&at| at < rig.nodes.len())?);
        let mesh = rig.nodes[node].mesh?;
        let on_holders = |heir: MorphSource| {
            let holders = rig
                .holders_of(heir.mesh)
                .filter(move |&holder| heir.mesh != mesh || holder == node);
            holders.map(move |holder| aimed(bind, "node", holder.index(), heir.target))
        };
        Some(
            heirs(rig, mesh, bind)?
                .into_iter()
                .flat_map(on_holders)
                .collect(),
        )
    };
    json::for_each_at(root, VRM_0_BINDS, &mut |group| {
        if let Some(binds) = followed(&group["binds"], of_version_0) {
            group["binds"] = binds.into();
        }
    });
    json::for_each_at(root, VRM_1_BINDS, &mut |expression| {
        if let Some(binds) = followed(&expression["morphTargetBinds"], of_version_1) {
            json::set_list(expression, "morphTargetBinds", binds);
        }
    });
}

/// A bind that `follow` cannot read stays as it is.
fn followed(binds: &Value, follow: impl Fn(&Value) -> Option<Vec<Value>>) -> Option<Vec<Value>> {
    let each = |bind: &Value| follow(bind).unwrap_or_else(|| vec![bind.clone()]);
    Some(binds.as_array()?.iter().flat_map(each).collect())
}

/// The targets, by their numbers now, that stem from the one which a bind names.
fn heirs(rig: &Rig, mesh: MeshId, bind: &Value) -> Option<Vec<MorphSource>> {
    Some(rig.morph_heirs(MorphSource {
        mesh,
        target: json::index(&bind["index"])?,
    }))
}

fn aimed(bind: &Value, key: &str, holder: usize, target: usize) -> Value {
    let mut bind = bind.clone();
    bind[key] = holder.into();
    bind["index"] = target.into();
    bind
}
