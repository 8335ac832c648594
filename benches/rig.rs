//! A tube round a chain of joints, as a GLB file of any size.

use std::f32::consts::TAU;
use std::path::PathBuf;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::glb::{FLOAT, GlbBuilder, U16, U32};
use crate::measure::work_folder;

const LENGTH: f32 = 8.0;
const RADIUS: f32 = 0.6;
const CLIP_SECS: usize = 2;
const KEYS_PER_SEC: usize = 30;
/// The weights of one vertex in a hundred have this sum, so that there is something to fix.
const FAULTY_SUM: f64 = 0.97;

#[derive(Clone, Copy, Debug)]
pub struct Rig {
    pub vertices: usize,
    pub joints: usize,
    pub influences: usize,
    pub primitives: usize,
    pub clips: usize,
    /// The influences of one vertex in the middle, if it has more than the others.
    pub outlier: usize,
}

impl Rig {
    pub const LARGE: Self = Self {
        vertices: 1_000_000,
        joints: 256,
        influences: 4,
        primitives: 1,
        clips: 1,
        outlier: 0,
    };
    pub const MEDIUM: Self = Self {
        vertices: 100_000,
        ..Self::LARGE
    };
    pub const SMALL: Self = Self {
        vertices: 10_000,
        ..Self::LARGE
    };

    pub fn file(&self) -> PathBuf {
        let Self {
            vertices,
            joints,
            influences,
            primitives,
            clips,
            outlier,
        } = self;
        let path = work_folder().join(format!(
            "rig-{vertices}-{joints}-{influences}-{primitives}-{clips}-{outlier}.glb"
        ));
        std::fs::write(&path, self.built().into_bytes()).unwrap();
        path
    }

    fn built(&self) -> GlbBuilder {
        let bone_length = LENGTH / self.joints as f32;
        let mut nodes = Vec::new();
        for joint in 0..self.joints {
            let height = if joint == 0 { 0.0 } else { bone_length };
            let name = format!("joint{joint}");
            let mut node = json!({"name": name, "translation": [0.0, height, 0.0]});
            if joint + 1 < self.joints {
                node["children"] = json!([joint + 1]);
            }
            nodes.push(node);
        }
        nodes.push(json!({"name": "tube", "mesh": 0, "skin": 0}));

        let mut built = GlbBuilder::new();
        built.json["scenes"] = json!([{"nodes": [0, self.joints]}]);
        built.json["nodes"] = nodes.into();
        let binds: Vec<Mat4> = (0..self.joints)
            .map(|joint| Mat4::from_translation(Vec3::NEG_Y * bone_length * joint as f32))
            .collect();
        let binds = built.accessor(&binds, FLOAT, "MAT4");
        let joints: Vec<usize> = (0..self.joints).collect();
        built.json["skins"] = json!([{"joints": joints, "inverseBindMatrices": binds}]);
        let primitives: Vec<Value> = (0..self.primitives)
            .map(|band| self.band(&mut built, band))
            .collect();
        built.json["meshes"] = json!([{"primitives": primitives}]);
        built.json["animations"] = (0..self.clips)
            .map(|clip| self.clip(&mut built, clip))
            .collect();
        built
    }

    /// One primitive: a length of the tube, as rings of vertices.
    fn band(&self, built: &mut GlbBuilder, band: usize) -> Value {
        let sides = (self.vertices / self.primitives).isqrt();
        let rings = self.vertices / self.primitives / sides;
        let sets = self.influences.max(self.outlier).div_ceil(4);
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut joints = vec![Vec::<[u16; 4]>::new(); sets];
        let mut weights = vec![Vec::<[f32; 4]>::new(); sets];
        for ring in 0..rings {
            let along = (band as f32 + ring as f32 / (rings - 1) as f32) / self.primitives as f32;
            for side in 0..sides {
                let is_outlier = self.outlier > 0 && ring == rings / 2 && side == 0;
                let count = if is_outlier {
                    self.outlier
                } else {
                    self.influences
                };
                let is_faulty = positions.len() % 100 == 37;
                let mut row = self.row(along, count, if is_faulty { FAULTY_SUM } else { 1.0 });
                row.resize(sets * 4, (0, 0.0));
                for (set, slots) in row.chunks(4).enumerate() {
                    joints[set].push(std::array::from_fn(|slot| slots[slot].0));
                    weights[set].push(std::array::from_fn(|slot| slots[slot].1));
                }
                let (sin, cos) = (side as f32 * TAU / sides as f32).sin_cos();
                positions.push(Vec3::new(cos * RADIUS, along * LENGTH, sin * RADIUS));
                normals.push(Vec3::new(cos, 0.0, sin));
            }
        }
        let mut attributes = json!({
            "POSITION": built.positions(&positions),
            "NORMAL": built.accessor(&normals, FLOAT, "VEC3"),
        });
        for set in 0..sets {
            attributes[format!("JOINTS_{set}")] = built.accessor(&joints[set], U16, "VEC4").into();
            attributes[format!("WEIGHTS_{set}")] =
                built.accessor(&weights[set], FLOAT, "VEC4").into();
        }
        let indices = built.accessor(&tube_indices(rings, sides), U32, "SCALAR");
        json!({"attributes": attributes, "indices": indices})
    }

    /// Weights that form a bell over the nearest joints, the largest first.
    fn row(&self, along: f32, count: usize, total: f64) -> Vec<(u16, f32)> {
        let centre = f64::from(along) * self.joints as f64 - 0.5;
        let first =
            ((centre - count as f64 / 2.0 + 1.0).max(0.0) as usize).min(self.joints - count);
        let bell =
            |joint: usize| (-((joint as f64 - centre) * 4.0 / count as f64).powi(2)).exp() + 1e-4;
        let sum: f64 = (first..first + count).map(bell).sum();
        let mut row: Vec<_> = (first..first + count)
            .map(|joint| (joint as u16, (bell(joint) / sum * total) as f32))
            .collect();
        row.sort_by(|a, b| b.1.total_cmp(&a.1));
        row
    }

    /// A wave that runs along the tube.
    fn clip(&self, built: &mut GlbBuilder, clip: usize) -> Value {
        let times: Vec<f32> = (0..=CLIP_SECS * KEYS_PER_SEC)
            .map(|key| key as f32 / KEYS_PER_SEC as f32)
            .collect();
        let input = built.times(&times, CLIP_SECS);
        let amplitude = 4.0 / self.joints as f32;
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for joint in 0..self.joints {
            let lag = joint as f32 * TAU / self.joints as f32;
            let rotation_at = |time: &f32| {
                let phase = time * TAU / CLIP_SECS as f32 + lag + clip as f32;
                Quat::from_rotation_z(amplitude * phase.sin())
            };
            let keys: Vec<Quat> = times.iter().map(rotation_at).collect();
            samplers.push(json!({"input": input, "output": built.accessor(&keys, FLOAT, "VEC4")}));
            channels.push(json!({"sampler": joint, "target": {"node": joint, "path": "rotation"}}));
        }
        json!({"name": format!("wave{clip}"), "samplers": samplers, "channels": channels})
    }
}

/// Two triangles for each quad between one ring and the next.
fn tube_indices(rings: usize, sides: usize) -> Vec<u32> {
    let mut indices = Vec::new();
    for ring in 0..rings - 1 {
        for side in 0..sides {
            let own = (ring * sides + side) as u32;
            let next = (ring * sides + (side + 1) % sides) as u32;
            let up = sides as u32;
            indices.extend([own, own + up, next, next, own + up, next + up]);
        }
    }
    indices
}
