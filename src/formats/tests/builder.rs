//! Builds small glTF files for tests, in each of the ways that a file can store its data.

use std::path::{Path, PathBuf};

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::formats::gltf::{container, json, meshopt};
use crate::formats::uri;

pub const VERTICES: usize = 6;
/// Enough of a PNG to be recognized as one.
pub const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n not decoded";

// These are glTF's codes for component types.
pub const UNSIGNED_BYTE: u32 = 5121;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

/// The start of an accessor, which [`Builder::accessor`] completes.
pub fn typed(component: u32, shape: &str) -> Value {
    json!({"componentType": component, "type": shape})
}

#[derive(Clone)]
pub struct Builder {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Builder {
    /// Two triangles on a flat skin of `joints` joints, every vertex half on joints 0 and 1.
    /// Accessor 0 is the positions, 1 the joints (u8) and 2 the weights (float, with bounds).
    pub fn skinned(joints: usize) -> Self {
        let children: Vec<usize> = (1..joints).collect();
        let mut nodes: Vec<Value> = (0..joints)
            .map(|joint| json!({"name": format!("joint{joint}")}))
            .collect();
        nodes[0]["children"] = children.into();
        nodes.push(json!({"mesh": 0, "skin": 0}));
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0, joints]}],
            "nodes": nodes,
            "skins": [{"joints": (0..joints).collect::<Vec<_>>()}],
            "meshes": [{
                "primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}],
            }],
        });
        let mut built = Self {
            json,
            bin: Vec::new(),
        };
        let positions: Vec<[f32; 3]> = (0..VERTICES)
            .map(|vertex| [(vertex % 2) as f32, vertex as f32, 0.0])
            .collect();
        built.accessor(
            &positions,
            json!({"componentType": FLOAT, "type": "VEC3", "min": [0, 0, 0], "max": [1, 5, 0]}),
        );
        built.accessor(&[[0u8, 1, 0, 0]; VERTICES], typed(UNSIGNED_BYTE, "VEC4"));
        let bounds = [0.5, 0.5, 0.0, 0.0];
        built.accessor(
            &[[0.5f32, 0.5, 0.0, 0.0]; VERTICES],
            json!({"componentType": FLOAT, "type": "VEC4", "min": bounds, "max": bounds}),
        );
        built
    }

    pub fn from_glb(glb: &[u8]) -> Self {
        let container = container::split(&glb.to_vec().into()).unwrap();
        Self {
            json: serde_json::from_str(&container.text).unwrap(),
            bin: container.bin.unwrap().to_vec(),
        }
    }

    /// Adds a buffer view that holds these bytes, and returns its index.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        json::push(&mut self.json, "bufferViews", view)
    }

    /// Adds an accessor in a view of its own, and returns its index.
    pub fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], mut declared: Value) -> usize {
        declared["bufferView"] = self.view(bytemuck::cast_slice(elements)).into();
        declared["count"] = elements.len().into();
        json::push(&mut self.json, "accessors", declared)
    }

    /// The attributes of the first primitive.
    pub fn attributes(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]["attributes"]
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// The joints and the weights share one view, both in 16 bits.
    pub fn interleaved(mut self) -> Self {
        let view = self.view(bytemuck::cast_slice(
            &[[0u16, 1, 0, 0, 40_000, 25_535, 0, 0]; VERTICES],
        ));
        self.json["bufferViews"][view]["byteStride"] = 16.into();
        self.json["accessors"][1] = json!({
            "bufferView": view, "componentType": UNSIGNED_SHORT, "type": "VEC4", "count": VERTICES,
        });
        self.json["accessors"][2] = json!({
            "bufferView": view, "byteOffset": 8, "componentType": UNSIGNED_SHORT,
            "normalized": true, "type": "VEC4", "count": VERTICES,
        });
        self
    }

    /// Only vertex 2 has weights, in a sparse accessor without a view.
    pub fn sparse(mut self) -> Self {
        let indices = self.view(&[2]);
        let values = self.view(bytemuck::cast_slice(&[1.0f32, 0.0, 0.0, 0.0]));
        let sparse = json!({
            "count": 1,
            "indices": {"bufferView": indices, "componentType": UNSIGNED_BYTE},
            "values": {"bufferView": values},
        });
        self.json["accessors"][2] =
            json!({"componentType": FLOAT, "type": "VEC4", "count": VERTICES, "sparse": sparse});
        self
    }

    /// A chain of six bones in a scaled armature, with bind matrices and two clips. All samplers
    /// share their times, two channels share a sampler, and one channel is on a material.
    pub fn animated() -> Self {
        const BONES: usize = 6;
        let mut built = Self::skinned(BONES);
        for bone in 0..BONES {
            let node = &mut built.json["nodes"][bone];
            node["translation"] = json!([0, 2, 0]);
            json::set_list(
                node,
                "children",
                Vec::from_iter((bone + 1 < BONES).then_some(bone + 1)),
            );
        }
        let armature = json!({"name": "Armature", "scale": [0.5, 0.5, 0.5], "children": [0]});
        built.json["scenes"][0]["nodes"][0] = json::push(&mut built.json, "nodes", armature).into();
        let bound = |bone| {
            Mat4::from_translation(Vec3::NEG_Y * 2.0 * (bone + 1) as f32)
                * Mat4::from_scale(Vec3::splat(2.0))
        };
        built.json["skins"][0]["inverseBindMatrices"] = built
            .accessor(&Vec::from_iter((0..BONES).map(bound)), typed(FLOAT, "MAT4"))
            .into();

        let times = built.accessor(
            &[0.0f32, 0.5, 1.0],
            json!({"componentType": FLOAT, "type": "SCALAR", "min": [0], "max": [1]}),
        );
        let turns = built.accessor(
            &[0.0, 0.5, 0.25].map(Quat::from_rotation_z),
            typed(FLOAT, "VEC4"),
        );
        let moves = built.accessor(
            &[0.0, 1.0, 0.5].map(|x| Vec3::new(x, 2.0, 0.0)),
            typed(FLOAT, "VEC3"),
        );
        let fades = built.accessor(&[1.0f32, 0.5, 0.0], typed(FLOAT, "SCALAR"));
        let samplers =
            [turns, moves, fades].map(|output| json!({"input": times, "output": output}));
        let on = |sampler: usize, node: usize, path: &str| {
            let target = json!({"node": node, "path": path});
            json!({"sampler": sampler, "target": target})
        };
        let roughness = "/materials/0/pbrMetallicRoughness/roughnessFactor";
        let pointer = json!({"KHR_animation_pointer": {"pointer": roughness}});
        let fade = json!({"sampler": 2, "target": {"path": "pointer", "extensions": pointer}});
        built.json["animations"] = json!([
            {
                "name": "Bend",
                "samplers": samplers[..2],
                "channels": [on(0, 1, "rotation"), on(0, 2, "rotation"), on(1, 0, "translation")],
            },
            {
                "name": "Fade",
                "samplers": samplers,
                "channels": [on(0, 4, "rotation"), fade, on(1, 1, "translation")],
            },
        ]);
        built.json["materials"] = json!([{"pbrMetallicRoughness": {}}]);
        built.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
        built
    }

    /// Moves the joints and weights into meshopt-compressed views.
    pub fn compressed(mut self, name: &str) -> Self {
        let mut fallback_length = 0;
        for (view, stride) in [(1, 4), (2, 16)] {
            let offset = json::index(&self.json["bufferViews"][view]["byteOffset"]).unwrap();
            let packed =
                meshopt::pack(name, &self.bin[offset..][..VERTICES * stride], stride).unwrap();
            self.json["bufferViews"][view] = json!({
                "buffer": 1,
                "byteOffset": fallback_length,
                "byteLength": VERTICES * stride,
                "byteStride": stride,
                "extensions": {name: {
                    "buffer": 0,
                    "byteOffset": self.bin.len(),
                    "byteLength": packed.len(),
                    "byteStride": stride,
                    "count": VERTICES,
                    "mode": "ATTRIBUTES",
                }},
            });
            self.bin.extend(packed);
            self.bin.resize(self.bin.len().next_multiple_of(4), 0);
            fallback_length += VERTICES * stride;
        }
        self.json["buffers"] =
            json!([{}, {"byteLength": fallback_length, "extensions": {name: {"fallback": true}}}]);
        self
    }

    pub fn text(&self, buffer_uri: Option<&str>) -> String {
        let mut root = self.json.clone();
        if root["buffers"].is_null() {
            root["buffers"] = json!([{}]);
        }
        root["buffers"][0]["byteLength"] = self.bin.len().into();
        if let Some(uri) = buffer_uri {
            root["buffers"][0]["uri"] = uri.into();
        }
        format!("{root:#}")
    }

    pub fn glb(&self) -> Vec<u8> {
        let pieces = container::join_glb(
            &self.text(None),
            Some(vec![self.bin.clone().into()]),
            Default::default(),
        )
        .unwrap();
        pieces
            .iter()
            .flat_map(|piece| piece.iter().copied())
            .collect()
    }

    pub fn embedded(&self) -> Vec<u8> {
        self.text(Some(&uri::encode_data(
            "data:application/octet-stream",
            &self.bin,
        )))
        .into_bytes()
    }

    /// Writes `model.gltf` and `data.bin`.
    pub fn separate(&self, folder: &Path) -> PathBuf {
        super::write(folder, "data.bin", &self.bin);
        super::write(folder, "model.gltf", self.text(Some("data.bin")))
    }
}
