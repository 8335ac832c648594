//! Scales the lengths that a VRM gives in the space of a node, once that node's scale is baked.

use serde_json::Value;

use crate::document::json;

/// Lengths that are in the space of one node.
struct Lengths {
    /// Leads to the objects that have them.
    holder: &'static str,
    /// A JSON pointer from such an object to the node's index.
    node: &'static str,
    /// Paths from it to the numbers.
    numbers: &'static [&'static str],
}

const LENGTHS: [Lengths; 6] = [
    Lengths {
        holder: "extensions/VRM/secondaryAnimation/colliderGroups/*",
        node: "/node",
        numbers: &["colliders/*/offset/*", "colliders/*/radius"],
    },
    Lengths {
        holder: "extensions/VRM/secondaryAnimation/boneGroups/*",
        node: "/bones/0",
        numbers: &["hitRadius"],
    },
    Lengths {
        holder: "extensions/VRM/firstPerson",
        node: "/firstPersonBone",
        numbers: &["firstPersonBoneOffset/*"],
    },
    Lengths {
        holder: "extensions/VRMC_springBone/colliders/*",
        node: "/node",
        numbers: &[
            "shape/*/offset/*",
            "shape/*/tail/*",
            "shape/*/radius",
            "extensions/*/shape/*/offset/*",
            "extensions/*/shape/*/tail/*",
            "extensions/*/shape/*/radius",
        ],
    },
    Lengths {
        holder: "extensions/VRMC_springBone/springs/*/joints/*",
        node: "/node",
        numbers: &["hitRadius"],
    },
    Lengths {
        holder: "extensions/VRMC_vrm",
        node: "/humanoid/humanBones/head/node",
        numbers: &["lookAt/offsetFromHeadBone/*"],
    },
];

pub fn scale_lengths(root: &mut Value, node: usize, factor: f32) {
    for lengths in &LENGTHS {
        json::for_each_at(root, lengths.holder, &mut |holder| {
            if holder.pointer(lengths.node).and_then(json::index) != Some(node) {
                return;
            }
            for path in lengths.numbers {
                // A mirror turns an offset round, but leaves a radius positive.
                let factor = if path.ends_with('*') { factor } else { factor.abs() };
                json::for_each_at(holder, path, &mut |number| {
                    if let Some(length) = json::number(number) {
                        *number = (length * factor).into();
                    }
                });
            }
        });
    }
}
