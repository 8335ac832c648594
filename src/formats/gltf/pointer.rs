//! What an animation channel targets, whether it says so plainly or through
//! `KHR_animation_pointer`.

use serde_json::{Value, json};

use super::{json, node_references};
use crate::model::{Channel, Property};

pub const NAME: &str = "KHR_animation_pointer";
const VISIBILITY_PATH: &str = "extensions/KHR_node_visibility/visible";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    /// The file's index, which need not exist.
    pub node: usize,
    pub property: Property,
    pub by_pointer: bool,
}

/// `None` if the channel animates something that cannot move or hide a mesh, such as a material.
pub fn target_of(channel: &Value) -> Option<Target> {
    let target = &channel["target"];
    if let Some(node) = json::index(&target["node"]) {
        return Some(Target {
            node,
            property: plain_property(target["path"].as_str()?)?,
            by_pointer: false,
        });
    }
    let (node, path) = node_references::pointed_node(pointer_of(channel)?)?;
    let property = match path.strip_prefix("weights/") {
        Some(morph) => Property::MorphWeight(morph.parse().ok()?),
        None if path == VISIBILITY_PATH => Property::Visibility,
        None => plain_property(path)?,
    };
    Some(Target {
        node,
        property,
        by_pointer: true,
    })
}

pub fn pointer_of(channel: &Value) -> Option<&str> {
    channel["target"]["extensions"][NAME]["pointer"].as_str()
}

const PLAIN_PATHS: [(&str, Property); 4] = [
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::MorphWeights),
];

fn plain_property(path: &str) -> Option<Property> {
    PLAIN_PATHS
        .into_iter()
        .find(|&(name, _)| name == path)
        .map(|(_, property)| property)
}

/// The `path` of a plain channel on this property, if it can have one.
pub fn plain_path(property: Property) -> Option<&'static str> {
    PLAIN_PATHS
        .into_iter()
        .find(|&(_, each)| each == property)
        .map(|(name, _)| name)
}

/// The `target` of a channel. If that takes a pointer, `root` is told of the extension.
pub fn target(root: &mut Value, channel: &Channel) -> Value {
    let node = channel.node.index();
    let path = match (channel.property, plain_path(channel.property)) {
        (_, Some(path)) if !channel.by_pointer => return json!({"node": node, "path": path}),
        (_, Some(path)) => path.to_owned(),
        (Property::MorphWeight(morph), None) => format!("weights/{morph}"),
        (_, None) => VISIBILITY_PATH.to_owned(),
    };
    json::use_extension(root, NAME);
    json!({"path": "pointer", "extensions": {NAME: {"pointer": format!("/nodes/{node}/{path}")}}})
}
