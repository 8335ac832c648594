//! What an edit of the skeleton leaves in the saved file.

use serde_json::{Value, json};

use super::*;
use crate::formats;
use crate::formats::tests::Builder;
use crate::formats::{Opened, Overwrite};
use crate::ops::Edited;
use crate::ops::skeleton::edits::{ApplyScale, DropUnused, RemoveBones};

fn saved(built: &Builder, edit: impl Edit) -> (Value, Vec<String>) {
    let Opened {
        document, scene, ..
    } = formats::open_bytes("model.gltf", built.embedded()).unwrap();
    let Edited { scene, lines, .. } = make(&scene, edit).unwrap();
    let path = tempfile::NamedTempFile::with_suffix(".gltf")
        .unwrap()
        .into_temp_path();
    document.save(&scene, &path, Overwrite::Always).unwrap();
    let root = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    (root, lines)
}

fn with_springs(built: Builder) -> Builder {
    let capsule = json!({"offset": [2, 4, 6], "radius": 1, "tail": [0, 8, 0]});
    built.with(|built| {
        built.json["extensions"]["VRMC_springBone"] = json!({
            "colliders": [{"node": 3, "shape": {"capsule": capsule}}],
            "springs": [{"joints": [{"node": 3, "hitRadius": 0.5}]}],
        })
    })
}

#[test]
fn the_offsets_of_a_vrms_colliders_are_scaled_with_their_bone_and_no_radius_is() {
    let (root, _) = saved(&with_springs(Builder::animated()), ApplyScale);
    let springs = &root["extensions"]["VRMC_springBone"];
    let halved = json!({"offset": [1.0, 2.0, 3.0], "radius": 1, "tail": [0.0, 4.0, 0.0]});
    assert_eq!(springs["colliders"][0]["shape"]["capsule"], halved);
    assert_eq!(springs["springs"][0]["joints"][0]["hitRadius"], 0.5);
}

#[test]
fn a_node_leaves_the_file_and_what_names_later_ones_follows() {
    let (root, _) = saved(
        &with_springs(Builder::animated()),
        RemoveBones {
            bones: vec![NodeId(2)],
        },
    );
    let collider = root["extensions"]["VRMC_springBone"]["colliders"][0]["node"]
        .as_u64()
        .unwrap();
    assert_eq!(root["nodes"][collider as usize]["name"], "joint3");
    assert!(!root.to_string().contains("joint2") && !root.to_string().contains("vacant"));
}

#[test]
fn under_an_unknown_extension_the_bones_leave_the_skin_and_their_nodes_stay() {
    let built = Builder::animated()
        .with(|built| built.json["nodes"][0]["extensions"]["ACME_rope"] = json!({"to": 5}));
    let (root, lines) = saved(
        &built,
        DropUnused {
            keep: BTreeSet::new(),
        },
    );
    assert_eq!(root["skins"][0]["joints"], json!([0, 1]));
    assert_eq!(root["nodes"], built.json["nodes"]);
    assert!(lines[1].contains("ACME_rope"), "{lines:?}");
}
