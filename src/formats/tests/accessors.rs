use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::formats::gltf::accessor::Accessor;
use crate::model::fixtures::seeded;

/// Each component type with its size and the range of its values.
const TYPES: [(u32, usize, i64, i64); 6] = [
    (5120, 1, -128, 127),
    (5121, 1, 0, 255),
    (5122, 2, -32768, 32767),
    (5123, 2, 0, 65535),
    (5125, 4, 0, 1 << 24),
    (5126, 4, -999, 999),
];

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn any_layout_decodes_to_the_numbers_put_in(
        (component, size, low, high) in prop::sample::select(&TYPES[..]),
        width in 1..=4usize,
        (lead, gap) in (0..9usize, 0..9usize),
        normalized: bool,
        has_view: bool,
        elements in prop::collection::vec((prop::array::uniform4(any::<u32>()), prop::option::of(prop::array::uniform4(any::<u32>()))), 1..20),
    ) {
        let numbers = |seeds: &[u32; 4]| seeds[..width].iter().map(|&seed| low + i64::from(seed) % (high - low + 1)).collect::<Vec<_>>();
        let bytes = |seeds: &[u32; 4]| -> Vec<u8> {
            let one = |number: i64| if component == 5126 { (number as f32).to_le_bytes().to_vec() } else { number.to_le_bytes()[..size].to_vec() };
            numbers(seeds).into_iter().flat_map(one).collect()
        };
        let normalized = normalized && size < 4;
        let mut built = Builder { json: json!({"asset": {"version": "2.0"}}), bin: vec![0xEE; 4] };
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        let mut declared = json!({"componentType": component, "type": shape, "count": elements.len(), "normalized": normalized});
        if has_view {
            let spaced = elements.iter().map(|(dense, _)| bytes(dense)).collect::<Vec<_>>().join(&vec![0xEE; gap][..]);
            let view = built.view(&[vec![0xEE; lead], spaced].concat());
            built.json["bufferViews"][view]["byteStride"] = (width * size + gap).into();
            (declared["bufferView"], declared["byteOffset"]) = (view.into(), lead.into());
        }
        let replaced: Vec<u8> = (0..elements.len() as u8).filter(|&at| elements[usize::from(at)].1.is_some()).collect();
        if !replaced.is_empty() {
            let values: Vec<u8> = elements.iter().filter_map(|(_, sparse)| sparse.as_ref()).flat_map(bytes).collect();
            let (indices, values) = (built.view(&replaced), built.view(&values));
            declared["sparse"] = json!({"count": replaced.len(), "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
        }
        built.json["accessors"] = json!([declared]);

        let expected = elements.iter().flat_map(|(dense, sparse)| sparse.as_ref().or(has_view.then_some(dense)).map_or(vec![0; width], numbers));
        let expected: Vec<f32> = expected.map(|number| if normalized { (number as f32 / high as f32).max(-1.0) } else { number as f32 }).collect();
        let source = Source::in_memory("test.glb", built.glb()).unwrap();
        prop_assert_eq!(Accessor::read(&source, 0).unwrap().floats(), expected);
    }
}
