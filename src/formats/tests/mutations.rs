//! A quick, seeded relative of the fuzzer: it puts wrong values into the JSON of a file with a bit
//! of everything, and wrong words into an FBX, a BVH and a map of bones.

use proptest::prelude::*;
use serde_json::json;

use super::builder::VERTICES;
use super::*;
use crate::model::fixtures::seeded;

/// A file with a skin, indices, a sparse morph target and a clip.
fn rich(compressed: bool) -> Builder {
    let mut built = Builder::skinned(6);
    let indices = built.accessor(&[0u16, 1, 2, 3, 4, 5], typed(UNSIGNED_SHORT, "SCALAR"));
    let input = built.accessor(&[0.0f32, 1.0], typed(FLOAT, "SCALAR"));
    let output = built.accessor(&[[0.0f32, 0.0, 0.0, 1.0]; 2], typed(FLOAT, "VEC4"));
    let matrices = built.accessor(&[glam::Mat4::IDENTITY; 6], typed(FLOAT, "MAT4"));
    let offsets = json!({
        "componentType": FLOAT,
        "type": "VEC3",
        "count": VERTICES,
        "sparse": {
            "count": 1,
            "indices": {"bufferView": 3, "componentType": UNSIGNED_SHORT},
            "values": {"bufferView": 0},
        },
    });
    let target = json::push(&mut built.json, "accessors", offsets);
    let primitive = &mut built.json["meshes"][0]["primitives"][0];
    primitive["indices"] = indices.into();
    primitive["mode"] = ::gltf::json::mesh::TRIANGLES.into();
    primitive["targets"] = json!([{"POSITION": target}]);
    built.json["meshes"][0]["weights"] = json!([0.5]);
    built.json["nodes"][1] =
        json!({"translation": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]});
    built.json["skins"][0]["inverseBindMatrices"] = matrices.into();
    built.json["animations"] = json!([{
        "samplers": [
            {"input": input, "output": output, "interpolation": "LINEAR"},
            {"input": input, "output": input},
        ],
        "channels": [
            {"sampler": 0, "target": {"node": 1, "path": "rotation"}},
            {"sampler": 1, "target": {"node": 6, "path": "weights"}},
        ],
    }]);
    if compressed {
        built.compressed("EXT_meshopt_compression")
    } else {
        built
    }
}

/// Gathers a JSON pointer to every value below the root.
fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    for (key, member) in json::members(value) {
        pointers(member, format!("{path}/{key}"), found);
    }
    for (at, item) in json::list(value).iter().enumerate() {
        pointers(item, format!("{path}/{at}"), found);
    }
    if !path.is_empty() {
        found.push(path);
    }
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
        // The length of the file chooses what is done with it.
        let text = root.to_string() + &" ".repeat(padding);
        crate::fuzzing::exercise(text.as_bytes(), tempfile::tempdir().unwrap().path());
    }
}

const PAIRS: &str = r#"{ "version" : 1 , "pairs" : { "Hips" : "Hips" , "Spine" : "Head" ,
    "LeftLeg" : "RightLeg" , "LeftArm" : null , "RightHand" : "LeftFoot" } }"#;

/// What may take the place of a word. `None` stands for another word of the same text.
fn wrong_word() -> impl Strategy<Value = Option<&'static str>> {
    let odd =
        "0 -1 1 2 7 1e30 -1e39 nan inf 4294967296 0.0000001 { } null \"\" , *9999999".split(' ');
    prop::option::of(prop::sample::select(odd.chain([""]).collect::<Vec<_>>()))
}

type WordChange = (
    prop::sample::Index,
    Option<&'static str>,
    prop::sample::Index,
);

fn word_changes() -> impl Strategy<Value = Vec<WordChange>> {
    prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            wrong_word(),
            any::<prop::sample::Index>(),
        ),
        1..4,
    )
}

fn exercise_changed(text: &str, changes: Vec<WordChange>) {
    let mut words: Vec<(&str, &str)> = text
        .split_inclusive([' ', ',', '\n'])
        .map(|word| word.split_at(word.trim_end_matches([' ', ',', '\n']).len()))
        .collect();
    let filled: Vec<usize> = (0..words.len())
        .filter(|&at| !words[at].0.is_empty())
        .collect();
    for (place, wrong, other) in changes {
        words[*place.get(&filled)].0 = wrong.unwrap_or(words[*other.get(&filled)].0);
    }
    let changed: String = words.into_iter().flat_map(<[&str; 2]>::from).collect();
    crate::fuzzing::exercise(changed.as_bytes(), tempfile::tempdir().unwrap().path());
}

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn no_wrong_word_in_an_fbx_makes_anything_panic(changes in word_changes()) {
        exercise_changed(include_str!("../../../tests/fixtures/arm.fbx"), changes);
    }

    #[test]
    fn no_wrong_word_in_a_bvh_makes_anything_panic(changes in word_changes()) {
        exercise_changed(include_str!("../../../tests/fixtures/figure.bvh"), changes);
    }

    #[test]
    fn no_wrong_word_in_a_map_of_bones_makes_borrowing_panic(changes in word_changes()) {
        exercise_changed(PAIRS, changes);
    }
}
