//! A quick, seeded relative of the fuzzer: it puts wrong values into the JSON of a file with a bit
//! of everything.

use proptest::prelude::*;
use serde_json::json;

use super::builder::VERTICES;
use super::*;
use crate::model::fixtures::seeded;

fn rich(compressed: bool) -> Builder {
    let built = Builder::skinned(6).with(|built| {
        let indices = built.accessor(&[0u16, 1, 2, 3, 4, 5], json!({"componentType": 5123, "type": "SCALAR"}));
        let input = built.accessor(&[0.0f32, 1.0], json!({"componentType": 5126, "type": "SCALAR"}));
        let output = built.accessor(&[[0.0f32, 0.0, 0.0, 1.0]; 2], json!({"componentType": 5126, "type": "VEC4"}));
        let matrices = built.accessor(&[glam::Mat4::IDENTITY; 6], json!({"componentType": 5126, "type": "MAT4"}));
        let sparse = json!({"count": 1, "indices": {"bufferView": 3, "componentType": 5123}, "values": {"bufferView": 0}});
        let target = json::push(&mut built.json, "accessors", json!({"componentType": 5126, "type": "VEC3", "count": VERTICES, "sparse": sparse}));
        let primitive = &mut built.json["meshes"][0]["primitives"][0];
        (primitive["indices"], primitive["mode"], primitive["targets"]) = (indices.into(), 4.into(), json!([{"POSITION": target}]));
        built.json["meshes"][0]["weights"] = json!([0.5]);
        built.json["nodes"][1] = json!({"translation": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]});
        built.json["skins"][0]["inverseBindMatrices"] = matrices.into();
        let channels = [("rotation", 1, 0), ("weights", 6, 1)].map(|(path, node, sampler)| json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        let samplers = json!([{"input": input, "output": output, "interpolation": "LINEAR"}, {"input": input, "output": input}]);
        built.json["animations"] = json!([{"samplers": samplers, "channels": channels}]);
    });
    if compressed {
        built.compressed("EXT_meshopt_compression")
    } else {
        built
    }
}

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    json::members(value).for_each(|(key, member)| pointers(member, format!("{path}/{key}"), found));
    json::list(value)
        .iter()
        .enumerate()
        .for_each(|(at, item)| pointers(item, format!("{path}/{at}"), found));
    found.extend((!path.is_empty()).then_some(path));
}

fn wrong_value() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        -1,
        0.5,
        1e30,
        u64::MAX,
        4_294_967_296u64,
        5120,
        5122,
        5125,
        "",
        "MAT4",
        "CUBICSPLINE",
        [],
        {},
        [0],
        true
    ]);
    prop_oneof![
        (0..17).prop_map(Value::from),
        prop::sample::select(json::list(&odd).to_vec())
    ]
}

proptest! {
    #![proptest_config(seeded(1500))]
    #[test]
    fn no_wrong_value_makes_open_pose_or_save_panic(
        compressed: bool,
        padding in 0..14usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), wrong_value()), 1..4),
    ) {
        let mut root: Value = serde_json::from_slice(&rich(compressed).embedded()).unwrap();
        for (place, value) in changes {
            let mut found = Vec::new();
            pointers(&root, String::new(), &mut found);
            *root.pointer_mut(place.get::<String>(&found)).unwrap() = value;
        }
        crate::fuzzing::exercise((root.to_string() + &" ".repeat(padding)).as_bytes(), tempfile::tempdir().unwrap().path());
    }
}
