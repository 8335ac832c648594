//! Finds the nodes that must stay because a camera, an extension or an animation channel that
//! Rigscope does not play depends on them.

use serde_json::Value;

use crate::formats::gltf::node_references;
use crate::formats::gltf::node_references::{EXTENSION_PATHS, SPRING_ROOTS};
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{json, pointer};
use crate::model::{ClipId, NodeId, Pin, Pins, Rig};

/// Each node that must stay, with one reason for it.
pub fn all(source: &Source, rig: &Rig) -> Pins {
    let root = &source.json;
    let mut pins = Pins {
        unknown_extension: unknown_extension(root).map(str::to_owned),
        ..Pins::default()
    };
    let mut pin = |node: Option<usize>, pin: Pin| {
        if let Some(node) = node.filter(|&node| node < rig.nodes.len()) {
            let recorded = pins.by_node.entry(NodeId(node as u32)).or_insert(pin);
            // The first reason stays, unless it is `Display`, which alone lets the node move.
            if *recorded == Pin::Display {
                *recorded = pin;
            }
        }
    };
    for (path, kind) in EXTENSION_PATHS {
        for reference in json::all_at(root, path) {
            pin(json::index(reference), kind);
        }
    }
    for node in swinging_nodes(root, rig) {
        pin(Some(node), Pin::Spring);
    }
    for (at, node) in source.list("nodes").iter().enumerate() {
        if let Some(kind) = own_pin(node) {
            pin(Some(at), kind);
        }
    }
    for channel in unplayed_channels(source, rig) {
        let pointed = pointer::pointer_of(channel).and_then(node_references::pointed_node);
        let named = json::index(&channel["target"]["node"]);
        pin(named.or(pointed.map(|(node, _)| node)), Pin::Other);
    }
    pins
}

/// The pin that a node gets from its own camera or extensions.
fn own_pin(node: &Value) -> Option<Pin> {
    let has = |extension: &str| !node["extensions"][extension].is_null();
    if has("VRMC_node_constraint") {
        Some(Pin::Constraint)
    } else if has("KHR_lights_punctual") || !node["camera"].is_null() {
        Some(Pin::Device)
    } else if json::members(&node["extensions"]).any(|(name, _)| name != "KHR_node_visibility") {
        Some(Pin::Other)
    } else if has("KHR_node_visibility") {
        Some(Pin::Display)
    } else {
        None
    }
}

/// The spring bones of VRM 0, which names only the top of each chain.
fn swinging_nodes(root: &Value, rig: &Rig) -> Vec<usize> {
    let mut swings = vec![false; rig.nodes.len()];
    for top in json::all_at(root, SPRING_ROOTS)
        .into_iter()
        .filter_map(json::index)
    {
        if let Some(top_swings) = swings.get_mut(top) {
            *top_swings = true;
        }
    }
    for &node in rig.nodes.parents_first() {
        swings[node.index()] |= rig.nodes[node]
            .parent
            .is_some_and(|parent| swings[parent.index()]);
    }
    (0..swings.len()).filter(|&node| swings[node]).collect()
}

/// The channels that Rigscope does not play, such as those on materials. An animation that could
/// not be read has no clip, so all of its channels count.
fn unplayed_channels<'s>(source: &'s Source, rig: &Rig) -> Vec<&'s Value> {
    let mut unplayed = Vec::new();
    let mut imported_clips = rig.clips.iter().peekable();
    for (id, declared) in (0..).map(ClipId).zip(source.list("animations")) {
        let channels = json::list(&declared["channels"]);
        match imported_clips.next_if(|clip| clip.id == id) {
            Some(clip) => unplayed.extend(
                clip.other_channels
                    .iter()
                    .map(|other| &channels[other.id.0 as usize]),
            ),
            None => unplayed.extend(channels),
        }
    }
    unplayed
}

/// The first extension that Rigscope does not know. It looks beyond `extensionsUsed`, because
/// exporters do not always list the extensions that they use.
fn unknown_extension(root: &Value) -> Option<&str> {
    let listed = json::list(&root["extensionsUsed"])
        .iter()
        .filter_map(Value::as_str);
    let paths_to_search = [
        "extensions",
        "*/*/extensions",
        "meshes/*/primitives/*/extensions",
    ];
    let present = paths_to_search
        .into_iter()
        .flat_map(|path| json::all_at(root, path))
        .flat_map(json::members);
    listed
        .chain(present.map(|(name, _)| name.as_str()))
        .find(|name| !node_references::is_known_extension(name))
}
