//! Finds the nodes that something other than a skin or a played channel depends on.

use serde_json::Value;

use crate::formats::gltf::node_references;
use crate::formats::gltf::node_references::{EXTENSION_PATHS, SPRING_ROOTS};
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{json, pointer};
use crate::model::{ClipId, NodeId, Pin, Pins, Rig};

pub fn all(source: &Source, rig: &Rig) -> Pins {
    let root = &source.json;
    let mut pins = Pins {
        unknown_extension: unknown_extension(root).map(str::to_owned),
        ..Pins::default()
    };
    let mut pin = |node: Option<usize>, pin: Pin| {
        if let Some(node) = node.filter(|&node| node < rig.nodes.len()) {
            let known = pins.by_node.entry(NodeId(node as u32)).or_insert(pin);
            // Any other reason outranks that of display.
            if *known == Pin::Display {
                *known = pin;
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

/// What a node's own camera or extensions make of it.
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
        if let Some(swings) = swings.get_mut(top) {
            *swings = true;
        }
    }
    for &node in rig.nodes.parents_first() {
        swings[node.index()] |= rig.nodes[node]
            .parent
            .is_some_and(|parent| swings[parent.index()]);
    }
    (0..swings.len()).filter(|&node| swings[node]).collect()
}

fn unplayed_channels<'s>(source: &'s Source, rig: &Rig) -> Vec<&'s Value> {
    let mut unplayed = Vec::new();
    let mut readable = rig.clips.iter().peekable();
    for (id, declared) in (0..).map(ClipId).zip(source.list("animations")) {
        let channels = json::list(&declared["channels"]);
        match readable.next_if(|clip| clip.id == id) {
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

/// Exporters do not always list the extensions that they use.
fn unknown_extension(root: &Value) -> Option<&str> {
    let listed = json::list(&root["extensionsUsed"])
        .iter()
        .filter_map(Value::as_str);
    let holders = [
        "extensions",
        "*/*/extensions",
        "meshes/*/primitives/*/extensions",
    ];
    let present = holders
        .into_iter()
        .flat_map(|path| json::all_at(root, path))
        .flat_map(json::members);
    listed
        .chain(present.map(|(name, _)| name.as_str()))
        .find(|name| !node_references::is_known_extension(name))
}
