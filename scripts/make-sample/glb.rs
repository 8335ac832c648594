//! Writes the character as a GLB file.

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::clips::Clip;
use crate::mesh::Mesh;
use crate::skeleton::Skeleton;
use crate::weights::Row;

const U8: u32 = 5121;
const U16: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTEX_DATA: Option<u32> = Some(34962);
const INDEX_DATA: Option<u32> = Some(34963);
/// The file's header and those of its two chunks take this many bytes.
const HEADER_BYTES: usize = 28;

pub struct Piece {
    pub name: &'static str,
    pub colour: [f32; 3],
    pub mesh: Mesh,
    pub rows: Vec<Row>,
}

/// The binary chunk, with the views and accessors into it.
#[derive(Default)]
struct Store {
    bin: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Store {
    fn add<T: bytemuck::Pod>(
        &mut self,
        elements: &[T],
        component: u32,
        shape: &str,
        target: Option<u32>,
    ) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(elements);
        let mut view =
            json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.accessors.push(json!({
            "bufferView": self.views.len(),
            "componentType": component,
            "count": elements.len(),
            "type": shape,
        }));
        self.views.push(view);
        self.accessors.len() - 1
    }

    fn bound(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.accessors[accessor]["min"] = min.into();
        self.accessors[accessor]["max"] = max.into();
    }

    fn mesh(&mut self, piece: &Piece, material: usize) -> Value {
        let Piece {
            name, mesh, rows, ..
        } = piece;
        let positions = self.add(&mesh.positions, FLOAT, "VEC3", VERTEX_DATA);
        let [min, max] = [Vec3::min, Vec3::max].map(|extreme| {
            mesh.positions
                .iter()
                .copied()
                .reduce(extreme)
                .expect("vertices")
        });
        self.bound(positions, &min.to_array(), &max.to_array());
        let joints: Vec<[u8; 4]> = rows.iter().map(|row| row.map(|(joint, _)| joint)).collect();
        let weights: Vec<[f32; 4]> = rows
            .iter()
            .map(|row| row.map(|(_, weight)| weight))
            .collect();
        let attributes = json!({
            "POSITION": positions,
            "NORMAL": self.add(&mesh.normals, FLOAT, "VEC3", VERTEX_DATA),
            "JOINTS_0": self.add(&joints, U8, "VEC4", VERTEX_DATA),
            "WEIGHTS_0": self.add(&weights, FLOAT, "VEC4", VERTEX_DATA),
        });
        let indices = self.add(mesh.triangles().as_flattened(), U16, "SCALAR", INDEX_DATA);
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        json!({"name": name, "primitives": [primitive]})
    }

    fn animation(&mut self, clip: &Clip) -> Value {
        let input = self.add(&clip.times_secs, FLOAT, "SCALAR", None);
        self.bound(
            input,
            &clip.times_secs[..1],
            &clip.times_secs[clip.times_secs.len() - 1..],
        );
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for track in &clip.tracks {
            let output = match track.path {
                "rotation" => self.add(track.values.as_chunks::<4>().0, FLOAT, "VEC4", None),
                _ => self.add(track.values.as_chunks::<3>().0, FLOAT, "VEC3", None),
            };
            let target = json!({"node": track.bone, "path": track.path});
            channels.push(json!({"sampler": samplers.len(), "target": target}));
            samplers.push(
                json!({"input": input, "output": output, "interpolation": clip.interpolation}),
            );
        }
        json!({"name": clip.name, "samplers": samplers, "channels": channels})
    }
}

fn material(piece: &Piece) -> Value {
    let [red, green, blue] = piece.colour;
    let surface = json!({
        "baseColorFactor": [red, green, blue, 1.0],
        "metallicFactor": 0.0,
        "roughnessFactor": 0.7,
    });
    json!({"name": piece.name, "pbrMetallicRoughness": surface, "doubleSided": true})
}

fn bone_node(skeleton: &Skeleton, at: usize) -> Value {
    let bones = &skeleton.bones;
    let bone = &bones[at];
    let mut node = json!({
        "name": bone.name,
        "translation": skeleton.local_translation(bone),
        "rotation": skeleton.local_rotation(bone, Quat::IDENTITY),
    });
    let children: Vec<usize> = (0..bones.len())
        .filter(|&child| bones[child].parent == Some(at))
        .collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

pub fn write(skeleton: &Skeleton, pieces: &[Piece], clips: &[Clip]) -> Vec<u8> {
    let mut store = Store::default();
    let meshes: Vec<Value> = pieces
        .iter()
        .enumerate()
        .map(|(at, piece)| store.mesh(piece, at))
        .collect();
    let bones = &skeleton.bones;
    let bind_matrices: Vec<_> = bones
        .iter()
        .map(|bone| Affine3A::from_mat4(bone.world_from_joint()).inverse())
        .map(Mat4::from)
        .collect();
    let bind_matrices = store.add(&bind_matrices, FLOAT, "MAT4", None);
    let mesh_nodes = pieces
        .iter()
        .enumerate()
        .map(|(at, piece)| json!({"name": piece.name, "mesh": at, "skin": 0}));
    let bone_nodes = (0..bones.len()).map(|at| bone_node(skeleton, at));
    let nodes: Vec<Value> = bone_nodes.chain(mesh_nodes).collect();
    let roots: Vec<usize> = [0].into_iter().chain(bones.len()..nodes.len()).collect();
    let animations: Vec<Value> = clips.iter().map(|clip| store.animation(clip)).collect();
    let root = json!({
        "asset": {"version": "2.0", "generator": "Rigscope make-sample"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "skins": [{
            "name": "Figure",
            "joints": (0..bones.len()).collect::<Vec<_>>(),
            "inverseBindMatrices": bind_matrices,
        }],
        "meshes": meshes,
        "materials": pieces.iter().map(material).collect::<Vec<_>>(),
        "animations": animations,
        "accessors": store.accessors,
        "bufferViews": store.views,
        "buffers": [{"byteLength": store.bin.len()}],
    });
    container(&root, &store.bin)
}

fn container(root: &Value, bin: &[u8]) -> Vec<u8> {
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = HEADER_BYTES + text.len() + bin.len();
    [
        b"glTF",
        &word(2),
        &word(total),
        &word(text.len()),
        b"JSON",
        &text[..],
        &word(bin.len()),
        b"BIN\0",
        bin,
    ]
    .concat()
}
