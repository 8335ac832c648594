//! Tests that an accessor decodes to its numbers, whatever its type, stride and sparsity.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::formats::gltf::accessor::Accessor;
use crate::model::fixtures::seeded;

/// A byte that fills the room between elements, and must never be read.
const FILLER: u8 = 0xEE;

/// A component type, with the range of the values that are tried in it.
#[derive(Clone, Copy, Debug)]
struct ComponentType {
    code: u32,
    size: usize,
    low: i64,
    high: i64,
}

#[rustfmt::skip]
const TYPES: [ComponentType; 6] = [
    ComponentType { code: 5120, size: 1, low: -128, high: 127 },
    ComponentType { code: 5121, size: 1, low: 0, high: 255 },
    ComponentType { code: 5122, size: 2, low: -32768, high: 32767 },
    ComponentType { code: 5123, size: 2, low: 0, high: 65535 },
    ComponentType { code: 5125, size: 4, low: 0, high: 1 << 24 },
    ComponentType { code: 5126, size: 4, low: -999, high: 999 },
];

impl ComponentType {
    /// A number in the range for each seed.
    fn numbers(self, seeds: &[u32]) -> Vec<i64> {
        let span = self.high - self.low + 1;
        seeds
            .iter()
            .map(|&seed| self.low + i64::from(seed) % span)
            .collect()
    }

    fn bytes(self, seeds: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for number in self.numbers(seeds) {
            if self.code == FLOAT {
                bytes.extend((number as f32).to_le_bytes());
            } else {
                bytes.extend(&number.to_le_bytes()[..self.size]);
            }
        }
        bytes
    }
}

/// The seeds of one element's numbers in the view, and of the sparse ones that replace them.
#[derive(Debug)]
struct Element {
    dense: [u32; 4],
    sparse: Option<[u32; 4]>,
}

fn any_element() -> impl Strategy<Value = Element> {
    let seeds = || prop::array::uniform4(any::<u32>());
    (seeds(), prop::option::of(seeds())).prop_map(|(dense, sparse)| Element { dense, sparse })
}

/// One accessor to build and read back.
struct Case {
    component: ComponentType,
    width: usize,
    /// The unused bytes before the first element.
    lead: usize,
    /// The unused bytes between elements.
    gap: usize,
    normalized: bool,
    has_view: bool,
    elements: Vec<Element>,
}

impl Case {
    fn glb(&self) -> Vec<u8> {
        let bytes = |seeds: &[u32; 4]| self.component.bytes(&seeds[..self.width]);
        let mut built = Builder {
            json: json!({"asset": {"version": "2.0"}}),
            bin: vec![FILLER; 4],
        };
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][self.width - 1];
        let mut declared = typed(self.component.code, shape);
        declared["count"] = self.elements.len().into();
        declared["normalized"] = self.normalized.into();
        if self.has_view {
            let dense: Vec<Vec<u8>> = self
                .elements
                .iter()
                .map(|each| bytes(&each.dense))
                .collect();
            let spaced = dense.join(&vec![FILLER; self.gap][..]);
            let view = built.view(&[vec![FILLER; self.lead], spaced].concat());
            let stride = self.width * self.component.size + self.gap;
            built.json["bufferViews"][view]["byteStride"] = stride.into();
            declared["bufferView"] = view.into();
            declared["byteOffset"] = self.lead.into();
        }
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for (at, element) in self.elements.iter().enumerate() {
            if let Some(seeds) = &element.sparse {
                indices.push(at as u8);
                values.extend(bytes(seeds));
            }
        }
        if !indices.is_empty() {
            let index_view = built.view(&indices);
            let value_view = built.view(&values);
            declared["sparse"] = json!({
                "count": indices.len(),
                "indices": {"bufferView": index_view, "componentType": UNSIGNED_BYTE},
                "values": {"bufferView": value_view},
            });
        }
        built.json["accessors"] = json!([declared]);
        built.glb()
    }

    fn expected_floats(&self) -> Vec<f32> {
        let numbers = self
            .elements
            .iter()
            .flat_map(|element| match element.sparse {
                Some(seeds) => self.component.numbers(&seeds[..self.width]),
                None if self.has_view => self.component.numbers(&element.dense[..self.width]),
                None => vec![0; self.width],
            });
        let as_float = |number: i64| {
            if self.normalized {
                (number as f32 / self.component.high as f32).max(-1.0)
            } else {
                number as f32
            }
        };
        numbers.map(as_float).collect()
    }
}

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn any_layout_decodes_to_the_numbers_put_in(
        component in prop::sample::select(&TYPES[..]),
        width in 1..=4usize,
        (lead, gap) in (0..9usize, 0..9usize),
        normalized: bool,
        has_view: bool,
        elements in prop::collection::vec(any_element(), 1..20),
    ) {
        let normalized = normalized && component.size < 4;
        let case = Case { component, width, lead, gap, normalized, has_view, elements };
        let source = Source::in_memory("test.glb", case.glb()).unwrap();
        prop_assert_eq!(Accessor::read(&source, 0).unwrap().floats(), case.expected_floats());
    }
}
