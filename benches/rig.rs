//! A tube round a chain of joints, as a GLB file of any size.

use std::f32::consts::TAU;
use std::path::PathBuf;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::measure::work_folder;
use rigscope::formats::tests::Builder;

const LENGTH: f32 = 8.0;
const RADIUS: f32 = 0.6;
const KEYS: usize = 61;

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
        std::fs::write(&path, self.built().glb()).unwrap();
        path
    }

    fn built(&self) -> Builder {
        let (joints, bone) = (self.joints, LENGTH / self.joints as f32);
        let joint = |at: usize| json!({"name": format!("joint{at}"), "translation": [0.0, if at == 0 { 0.0 } else { bone }, 0.0], "children": [at + 1]});
        let mut nodes: Vec<Value> = (0..joints)
            .map(joint)
            .chain([json!({"name": "tube", "mesh": 0, "skin": 0})])
            .collect();
        nodes[joints - 1]
            .as_object_mut()
            .unwrap()
            .remove("children");
        let mut built = Builder {
            json: json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, joints]}], "nodes": nodes}),
            bin: Vec::new(),
        };
        let binds: Vec<Mat4> = (0..joints)
            .map(|at| Mat4::from_translation(Vec3::NEG_Y * bone * at as f32))
            .collect();
        let binds = built.accessor(&binds, json!({"componentType": 5126, "type": "MAT4"}));
        built.json["skins"] =
            json!([{"joints": (0..joints).collect::<Vec<_>>(), "inverseBindMatrices": binds}]);
        built.json["meshes"] = json!([{"primitives": (0..self.primitives).map(|band| self.band(&mut built, band)).collect::<Vec<_>>()}]);
        built.json["animations"] = (0..self.clips)
            .map(|clip| self.clip(&mut built, clip))
            .collect();
        built
    }

    fn band(&self, built: &mut Builder, band: usize) -> Value {
        let sides = (self.vertices / self.primitives).isqrt();
        let rings = self.vertices / self.primitives / sides;
        let sets = self.influences.max(self.outlier).div_ceil(4);
        let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::<u32>::new());
        let (mut joints, mut weights) = (
            vec![Vec::<[u16; 4]>::new(); sets],
            vec![Vec::<[f32; 4]>::new(); sets],
        );
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (along, (sin, cos)) = (
                (band as f32 + ring as f32 / (rings - 1) as f32) / self.primitives as f32,
                (side as f32 * TAU / sides as f32).sin_cos(),
            );
            let is_outlier = (ring, side) == (rings / 2, 0) && self.outlier > 0;
            let mut row = self.row(
                along,
                if is_outlier {
                    self.outlier
                } else {
                    self.influences
                },
                if positions.len() % 100 == 37 {
                    0.97
                } else {
                    1.0
                },
            );
            row.resize(sets * 4, (0, 0.0));
            for (set, slots) in row.chunks(4).enumerate() {
                joints[set].push(std::array::from_fn(|slot| slots[slot].0));
                weights[set].push(std::array::from_fn(|slot| slots[slot].1));
            }
            positions.push(Vec3::new(cos * RADIUS, along * LENGTH, sin * RADIUS));
            normals.push(Vec3::new(cos, 0.0, sin));
            let [own, next] = [side, (side + 1) % sides].map(|side| (ring * sides + side) as u32);
            indices.extend(
                [
                    own,
                    own + sides as u32,
                    next,
                    next,
                    own + sides as u32,
                    next + sides as u32,
                ]
                .into_iter()
                .filter(|_| ring + 1 < rings),
            );
        }
        let bounds = rigscope::geometry::Bounds::of(positions.iter().copied());
        let mut attributes = json!({
            "POSITION": built.accessor(&positions, json!({"componentType": 5126, "type": "VEC3", "min": bounds.min, "max": bounds.max})),
            "NORMAL": built.accessor(&normals, json!({"componentType": 5126, "type": "VEC3"})),
        });
        for set in 0..sets {
            attributes[format!("JOINTS_{set}")] = built
                .accessor(&joints[set], json!({"componentType": 5123, "type": "VEC4"}))
                .into();
            attributes[format!("WEIGHTS_{set}")] = built
                .accessor(
                    &weights[set],
                    json!({"componentType": 5126, "type": "VEC4"}),
                )
                .into();
        }
        json!({"attributes": attributes, "indices": built.accessor(&indices, json!({"componentType": 5125, "type": "SCALAR"}))})
    }

    /// A bell over the nearest joints, largest first.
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

    fn clip(&self, built: &mut Builder, clip: usize) -> Value {
        let times: Vec<f32> = (0..KEYS).map(|key| key as f32 / 30.0).collect();
        let input = built.accessor(
            &times,
            json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [2]}),
        );
        let mut sampler = |joint: usize| {
            let angle = |time: f32| {
                4.0 / self.joints as f32
                    * (time * TAU / 2.0 + joint as f32 * TAU / self.joints as f32 + clip as f32)
                        .sin()
            };
            let keys: Vec<Quat> = times
                .iter()
                .map(|&time| Quat::from_rotation_z(angle(time)))
                .collect();
            json!({"input": input, "output": built.accessor(&keys, json!({"componentType": 5126, "type": "VEC4"}))})
        };
        let samplers: Vec<Value> = (0..self.joints).map(&mut sampler).collect();
        let channels: Vec<Value> = (0..self.joints)
            .map(|joint| json!({"sampler": joint, "target": {"node": joint, "path": "rotation"}}))
            .collect();
        json!({"name": format!("wave{clip}"), "samplers": samplers, "channels": channels})
    }
}
