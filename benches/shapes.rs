//! The shapes of real assets, which a tube hides. Each is made from the sample character, at any
//! size.

use std::path::PathBuf;

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::measure::work_folder;
use rigscope::formats::tests::Builder;
use rigscope::geometry::Bounds;
use rigscope::model::{Influence, Property, Row, Scene};

#[derive(Clone)]
pub struct Shape {
    sample: Scene,
    positions: Vec<Vec3>,
    rows: Vec<Row>,
    triangles: Vec<[u32; 3]>,
    /// Each with its own skeleton and clip.
    instances: usize,
    morphs: usize,
    clip_secs: usize,
}

impl Shape {
    pub fn character() -> Self {
        let sample = rigscope::formats::open_bytes(
            "sample.glb",
            include_bytes!("../assets/sample.glb").to_vec(),
        )
        .unwrap()
        .scene;
        let surface = sample.rig.surface_of(0);
        Self {
            positions: surface.positions.to_vec(),
            rows: sample
                .rig
                .vertices_of(0)
                .map(|vertex| sample.tidy_row(vertex))
                .collect(),
            triangles: surface.triangles().collect(),
            instances: 1,
            morphs: 0,
            clip_secs: 2,
            sample,
        }
    }

    pub fn crowd(instances: usize) -> Self {
        Self {
            instances,
            ..Self::character()
        }
    }

    pub fn with_morphs(morphs: usize) -> Self {
        Self {
            morphs,
            ..Self::character()
        }
    }

    pub fn with_long_clip(clip_secs: usize) -> Self {
        Self {
            clip_secs,
            ..Self::character()
        }
    }

    /// Geometry that was hidden by scaling it to nothing.
    pub fn collapsed(vertices: usize) -> Self {
        let mut shape = Self::character();
        for at in 0..vertices / 3 {
            let corners = [0, 1, 2].map(|corner| {
                shape.add(
                    Vec3::new(0.0, 1.0, 0.3),
                    shape.rows[(at * 3 + corner) % 5000].clone(),
                )
            });
            shape.triangles.push(corners);
        }
        shape
    }

    /// Strips of twelve vertices that fan out from the head, through one another.
    pub fn with_hair(cards: usize) -> Self {
        let mut shape = Self::character();
        let top = (0..shape.positions.len())
            .max_by(|&a, &b| shape.positions[a].y.total_cmp(&shape.positions[b].y))
            .unwrap();
        let (crown, row) = (shape.positions[top], shape.rows[top].clone());
        for card in 0..cards {
            let (turn, spread) = (
                Quat::from_rotation_y(card as f32 * 2.4),
                (card as f32 / cards as f32).sqrt(),
            );
            let first = shape.positions.len() as u32;
            for (step, side) in (0..6).flat_map(|step| [(step as f32, -0.01), (step as f32, 0.01)])
            {
                let out = Vec3::new(
                    side,
                    -0.1 * spread - 0.012 * step * step,
                    0.1 * spread + 0.02 * step,
                );
                shape.add(crown + turn * out, row.clone());
            }
            shape.triangles.extend(
                (first..first + 10)
                    .step_by(2)
                    .flat_map(|at| [[at, at + 2, at + 1], [at + 1, at + 2, at + 3]]),
            );
        }
        shape
    }

    /// Each triangle is cut into `cuts` squared.
    pub fn subdivided(cuts: u32) -> Self {
        let whole = Self::character();
        let mut shape = Self {
            positions: Vec::new(),
            rows: Vec::new(),
            triangles: Vec::new(),
            ..whole.clone()
        };
        let mut known = rustc_hash::FxHashMap::default();
        for corners in &whole.triangles {
            let mut at = |u: u32, v: u32| {
                let mut shares = [(corners[0], cuts - u - v), (corners[1], u), (corners[2], v)]
                    .map(|each| if each.1 == 0 { (0, 0) } else { each });
                shares.sort_unstable();
                *known.entry(shares).or_insert_with(|| {
                    let shares =
                        shares.map(|(corner, share)| (corner as usize, share as f32 / cuts as f32));
                    let position = shares
                        .iter()
                        .map(|&(corner, share)| whole.positions[corner] * share)
                        .sum();
                    shape.add(
                        position,
                        Row::mix(shares.map(|(corner, share)| (&whole.rows[corner], share))),
                    )
                })
            };
            let mut pieces = Vec::new();
            for (u, v) in (0..cuts).flat_map(|u| (0..cuts - u).map(move |v| (u, v))) {
                pieces.push([at(u, v), at(u + 1, v), at(u, v + 1)]);
                pieces.extend(
                    (u + v + 1 < cuts).then(|| [at(u + 1, v), at(u + 1, v + 1), at(u, v + 1)]),
                );
            }
            shape.triangles.extend(pieces);
        }
        shape
    }

    /// No two triangles touch.
    pub fn soup(cuts: u32) -> Self {
        let whole = Self::subdivided(cuts);
        let mut shape = Self {
            positions: Vec::new(),
            rows: Vec::new(),
            triangles: Vec::new(),
            ..whole.clone()
        };
        for corners in whole
            .triangles
            .iter()
            .map(|corners| corners.map(|corner| corner as usize))
        {
            let middle = corners
                .iter()
                .map(|&corner| whole.positions[corner])
                .sum::<Vec3>()
                / 3.0;
            let own = corners.map(|corner| {
                shape.add(
                    whole.positions[corner].lerp(middle, 0.05),
                    whole.rows[corner].clone(),
                )
            });
            shape.triangles.push(own);
        }
        shape
    }

    /// The same with its vertices in the opposite order, as after another export, so that none is
    /// found by its index.
    pub fn reordered(mut self) -> Self {
        let last = self.positions.len() as u32 - 1;
        self.positions.reverse();
        self.rows.reverse();
        self.triangles
            .iter_mut()
            .flatten()
            .for_each(|corner| *corner = last - *corner);
        self
    }

    pub fn vertex_count(&self) -> usize {
        self.positions.len() * self.instances
    }

    fn add(&mut self, position: Vec3, mut row: Row) -> u32 {
        row.truncate(4);
        self.positions.push(position);
        self.rows.push(row.normalized(Default::default()).unwrap());
        self.positions.len() as u32 - 1
    }

    pub fn file(&self, name: &str) -> PathBuf {
        let mut built = Builder {
            json: json!({"asset": {"version": "2.0"}, "scene": 0}),
            bin: Vec::new(),
        };
        built.json["meshes"] =
            json!([{"name": "Body", "primitives": [self.primitive(&mut built)]}]);
        let (rig, skin) = (&self.sample.rig, self.sample.rig.skin_of(0).unwrap());
        let binds = built.accessor(
            &skin.joint_from_mesh,
            json!({"componentType": 5126, "type": "MAT4"}),
        );
        let (bones, samplers) = self.samplers(&mut built);
        let (mut nodes, mut skins, mut clips, mut roots) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for instance in 0..self.instances {
            let first = nodes.len();
            let index = |bone| Some(first + skin.joints.iter().position(|&joint| joint == bone)?);
            for &bone in &skin.joints {
                let (node, rest) = (&rig.nodes[bone], rig.nodes[bone].rest.parts());
                let mut entry = json!({"name": node.name, "translation": rest.translation, "rotation": rest.rotation});
                let children: Vec<usize> = rig
                    .nodes
                    .children(bone)
                    .iter()
                    .filter_map(|&child| index(child))
                    .collect();
                if !children.is_empty() {
                    entry["children"] = children.into();
                }
                nodes.push(entry);
            }
            skins.push(
                json!({"joints": Vec::from_iter(first..nodes.len()), "inverseBindMatrices": binds}),
            );
            roots.extend([nodes.len(), nodes.len() + 1]);
            let tops = skin
                .joints
                .iter()
                .filter(|&&bone| rig.parent_bone(bone).is_none())
                .map(|&bone| index(bone));
            nodes.push(json!({"translation": [instance % 20 * 2, 0, instance / 20 * 2], "children": Vec::from_iter(tops)}));
            nodes.push(json!({"name": "Body", "mesh": 0, "skin": instance}));
            let channel = |(sampler, &bone)| json!({"sampler": sampler, "target": {"node": index(bone), "path": "rotation"}});
            let channels: Vec<Value> = bones.iter().enumerate().map(channel).collect();
            clips.push(
                json!({"name": format!("Walk {instance}"), "samplers": samplers, "channels": channels}),
            );
        }
        for (key, list) in [
            ("nodes", nodes),
            ("skins", skins),
            ("animations", clips),
            ("scenes", vec![json!({"nodes": roots})]),
        ] {
            built.json[key] = list.into();
        }
        let path = work_folder().join(name).with_extension("glb");
        std::fs::write(&path, built.glb()).unwrap();
        path
    }

    fn primitive(&self, built: &mut Builder) -> Value {
        let points = |built: &mut Builder, points: &[Vec3]| {
            let Bounds { min, max } = Bounds::of(points.iter().copied());
            built.accessor(
                points,
                json!({"componentType": 5126, "type": "VEC3", "min": min, "max": max}),
            )
        };
        let slots = |row: &Row| -> [Influence; 4] {
            std::array::from_fn(|at| row.slots().get(at).copied().unwrap_or_default())
        };
        let joints: Vec<_> = self
            .rows
            .iter()
            .map(|row| slots(row).map(|each| each.joint.0))
            .collect();
        let weights: Vec<_> = self
            .rows
            .iter()
            .map(|row| slots(row).map(|each| each.weight))
            .collect();
        let mut primitive = json!({
            "attributes": {
                "POSITION": points(built, &self.positions),
                "JOINTS_0": built.accessor(&joints, json!({"componentType": 5123, "type": "VEC4"})),
                "WEIGHTS_0": built.accessor(&weights, json!({"componentType": 5126, "type": "VEC4"})),
            },
            "indices": built.accessor(self.triangles.as_flattened(), json!({"componentType": 5125, "type": "SCALAR"})),
        });
        let target = |target: usize| {
            let centre = self.positions[target * 17 % self.positions.len()];
            let bulge = |point: &Vec3| Vec3::Z * (0.2 - point.distance(centre)).max(0.0) * 0.1;
            json!({"POSITION": points(built, &Vec::from_iter(self.positions.iter().map(bulge)))})
        };
        if self.morphs > 0 {
            primitive["targets"] = (0..self.morphs).map(target).collect();
        }
        primitive
    }

    /// The turns of the sample's first clip, over and over at 30 keys a second, with the bone of
    /// each.
    fn samplers(&self, built: &mut Builder) -> (Vec<rigscope::model::NodeId>, Vec<Value>) {
        let (rig, clip) = (&self.sample.rig, &self.sample.rig.clips[0]);
        let times: Vec<f32> = (0..=self.clip_secs * 30)
            .map(|key| key as f32 / 30.0)
            .collect();
        let input = built.accessor(
            &times,
            json!({"componentType": 5126, "type": "SCALAR", "min": [0], "max": [self.clip_secs]}),
        );
        let pose = |time: &f32| {
            rigscope::animation::Pose::new(
                rig,
                rigscope::animation::PoseSource::Clip {
                    clip: 0,
                    time_secs: time.fract() * clip.end_secs,
                },
            )
        };
        let poses: Vec<_> = times.iter().map(pose).collect();
        let bones: Vec<_> = clip
            .channels
            .iter()
            .filter(|channel| channel.property == Property::Rotation)
            .map(|channel| channel.node)
            .collect();
        let sampler = |bone: &rigscope::model::NodeId| {
            let keys: Vec<Quat> = poses
                .iter()
                .map(|pose| pose.locals[bone.index()].parts().rotation)
                .collect();
            json!({"input": input, "output": built.accessor(&keys, json!({"componentType": 5126, "type": "VEC4"}))})
        };
        let samplers = bones.iter().map(sampler).collect();
        (bones, samplers)
    }
}
