//! A GLB that a test can take apart and change without Rigscope's help, and the peers that judge
//! the results.

use serde_json::json;

use super::*;

#[derive(Clone)]
pub struct Model {
    pub json: Value,
    bin: Vec<u8>,
}

impl Model {
    pub fn empty() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}),
            bin: Vec::new(),
        }
    }

    pub fn read(path: &Path) -> Self {
        let file = std::fs::read(path).unwrap();
        let glb = gltf::Glb::from_slice(&file).unwrap();
        Self {
            json: serde_json::from_slice(&glb.json).unwrap(),
            bin: glb.bin.unwrap().to_vec(),
        }
    }

    pub fn sample() -> Self {
        Self::read(&in_project("assets/sample.glb"))
    }

    pub fn write(&self, path: PathBuf) -> PathBuf {
        let mut root = self.json.clone();
        root["buffers"] = json!([{"byteLength": self.bin.len()}]);
        let glb = gltf::Glb {
            header: gltf::binary::Header {
                magic: *b"glTF",
                version: 2,
                length: 0,
            },
            json: root.to_string().into_bytes().into(),
            bin: Some(self.bin.as_slice().into()),
        };
        std::fs::write(&path, glb.to_vec().unwrap()).unwrap();
        path
    }

    /// Adds to a top-level list, and gives the entry's index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        push(&mut self.json[list], entry)
    }

    /// Adds a node under the one of this name or, without one, at the top of the scene.
    pub fn add_node(&mut self, parent: Option<&str>, node: Value) -> usize {
        let index = self.push("nodes", node);
        match parent.map(|name| self.node_index(name)) {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], index.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    pub fn use_extension(&mut self, name: &str) {
        self.push("extensionsUsed", name.into());
    }

    pub fn node_index(&self, name: &str) -> usize {
        list(&self.json["nodes"])
            .iter()
            .position(|node| node["name"] == name)
            .expect(name)
    }

    pub fn node(&self, name: &str) -> &Value {
        &self.json["nodes"][self.node_index(name)]
    }

    /// The entry of a top-level list that `reference` names.
    pub fn at(&self, list: &str, reference: &Value) -> &Value {
        &self.json[list][index(reference)]
    }

    pub fn mesh_of(&self, node: &str) -> &Value {
        self.at("meshes", &self.node(node)["mesh"])
    }

    pub fn add_view(&mut self, bytes: &[u8]) -> usize {
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        self.push("bufferViews", view)
    }

    /// An accessor of floats, with its bounds.
    pub fn add_floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let view = self.add_view(bytemuck::cast_slice(elements.as_flattened()));
        let bound = |extreme: fn(f32, f32) -> f32| -> Vec<f32> {
            (0..N)
                .map(|at| {
                    elements
                        .iter()
                        .map(|each| each[at])
                        .reduce(extreme)
                        .unwrap()
                })
                .collect()
        };
        let kind = if N == 1 {
            "SCALAR".to_owned()
        } else {
            format!("VEC{N}")
        };
        let accessor = json!({
            "bufferView": view, "componentType": 5126, "count": elements.len(), "type": kind,
            "min": bound(f32::min), "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }

    /// The `sparse` member of an accessor, with one element of floats.
    pub fn sparse_element(&mut self, element: u32, numbers: &[f32]) -> Value {
        let indices = self.add_view(&element.to_le_bytes());
        let values = self.add_view(bytemuck::cast_slice(numbers));
        json!({
            "count": 1,
            "indices": {"bufferView": indices, "componentType": 5125},
            "values": {"bufferView": values},
        })
    }

    pub fn add_texture(&mut self, picture: &image::RgbImage, format: image::ImageFormat) -> usize {
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        let view = self.add_view(bytes.get_ref());
        let image = self.push(
            "images",
            json!({"bufferView": view, "mimeType": format.to_mime_type()}),
        );
        self.push("textures", json!({"source": image}))
    }

    pub fn view(&self, reference: &Value) -> &[u8] {
        let view = self.at("bufferViews", reference);
        &self.bin[view["byteOffset"].as_u64().unwrap_or(0) as usize..][..index(&view["byteLength"])]
    }

    /// Of an accessor of tightly packed floats.
    pub fn floats(&self, reference: &Value) -> Vec<f32> {
        let accessor = self.at("accessors", reference);
        let width = accessor["type"]
            .as_str()
            .unwrap()
            .strip_prefix("VEC")
            .map_or(1, |n| n.parse().unwrap());
        let start = accessor["byteOffset"].as_u64().unwrap_or(0) as usize;
        let bytes =
            &self.view(&accessor["bufferView"])[start..][..4 * width * index(&accessor["count"])];
        bytemuck::pod_collect_to_vec(bytes)
    }

    /// The pixels that a material's reference to a texture leads to.
    pub fn picture(&self, info: &Value) -> image::RgbaImage {
        let image = self.at("images", &self.at("textures", &info["index"])["source"]);
        image::load_from_memory(self.view(&image["bufferView"]))
            .unwrap()
            .into_rgba8()
    }
}

pub fn push(list: &mut Value, entry: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let entries = list.as_array_mut().unwrap();
    entries.push(entry);
    entries.len() - 1
}

#[track_caller]
pub fn index(reference: &Value) -> usize {
    reference.as_u64().expect("an index") as usize
}

/// One JSON value for each file, from a script in `tests/peers`.
pub fn ask_peer(script: &str, files: &[&Path]) -> Vec<Value> {
    let script = in_project("tests/peers").join(script);
    let output = Command::new("node")
        .arg(script)
        .args(files)
        .output()
        .expect("node should be installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
pub fn assert_valid(file: &Path) {
    assert_eq!(
        ask_peer("validate.mjs", &[file]),
        [json!({})],
        "the Khronos validator's errors"
    );
}

/// Equal, but for numbers, which may differ by `tolerance`.
#[track_caller]
pub fn assert_alike(actual: &Value, expected: &Value, tolerance: f64) {
    fn is_alike(one: &Value, other: &Value, tolerance: f64) -> bool {
        match (one, other) {
            (Value::Number(one), Value::Number(other)) => {
                (one.as_f64().unwrap() - other.as_f64().unwrap()).abs() <= tolerance
            }
            (Value::Array(one), Value::Array(other)) => {
                one.len() == other.len()
                    && one
                        .iter()
                        .zip(other)
                        .all(|(a, b)| is_alike(a, b, tolerance))
            }
            (Value::Object(fields), Value::Object(other_fields)) => {
                fields.len() == other_fields.len()
                    && fields
                        .iter()
                        .all(|(key, field)| is_alike(field, &other[key], tolerance))
            }
            _ => one == other,
        }
    }
    assert!(
        is_alike(actual, expected, tolerance),
        "{actual}\nis not\n{expected}"
    );
}

/// The findings of one code.
pub fn findings(file: &Path, engine: &str, code: &str) -> Vec<Value> {
    let report = rigscope("check {} --json --engine {}", &[&file, &engine]).json();
    list(&report["files"][0]["findings"])
        .iter()
        .filter(|finding| finding["code"] == code)
        .cloned()
        .collect()
}
