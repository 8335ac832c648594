//! The shapes of real assets, which a tube hides. Each is made from the sample character, at any
//! size.

use std::path::PathBuf;

use glam::{Quat, Vec3};
use rigscope::animation::{Pose, PoseSource};
use rigscope::model::{Influence, NodeId, PartId, Property, Row, Scene};
use serde_json::{Value, json};

use crate::glb::{FLOAT, GlbBuilder, U16, U32};
use crate::measure::work_folder;

/// The sample's body, from which every shape is made.
const BODY: PartId = PartId(0);
const KEYS_PER_SEC: usize = 30;
/// A crowd stands in rows of this many, this many metres apart.
const CROWD_ROW: usize = 20;
const CROWD_SPACING: usize = 2;

#[derive(Clone)]
pub struct Shape {
    sample: Scene,
    positions: Vec<Vec3>,
    rows: Vec<Row>,
    triangles: Vec<[u32; 3]>,
    /// The number of characters. Each has its own skeleton and clip.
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
        let surface = sample.rig.surface_of(BODY);
        Self {
            positions: surface.positions.to_vec(),
            rows: sample
                .rig
                .vertices_of(BODY)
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
        let crown = shape.positions[top];
        let row = shape.rows[top].clone();
        for card in 0..cards {
            let turn = Quat::from_rotation_y(card as f32 * 2.4);
            let spread = (card as f32 / cards as f32).sqrt();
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
                if u + v + 1 < cuts {
                    pieces.push([at(u + 1, v), at(u + 1, v + 1), at(u, v + 1)]);
                }
            }
            shape.triangles.extend(pieces);
        }
        shape
    }

    /// The subdivided body with each triangle shrunk, so that no two touch.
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
        for corner in self.triangles.iter_mut().flatten() {
            *corner = last - *corner;
        }
        self
    }

    fn add(&mut self, position: Vec3, mut row: Row) -> u32 {
        row.truncate(4);
        self.positions.push(position);
        self.rows.push(row.normalized(Default::default()).unwrap());
        self.positions.len() as u32 - 1
    }

    pub fn file(&self, name: &str) -> PathBuf {
        let mut built = GlbBuilder::new();
        let primitive = self.primitive(&mut built);
        built.json["meshes"] = json!([{"name": "Body", "primitives": [primitive]}]);
        let rig = &self.sample.rig;
        let skin = rig.skin_of(BODY).unwrap();
        let binds = built.accessor(&skin.joint_from_mesh, FLOAT, "MAT4");
        let (keyed_bones, samplers) = self.samplers(&mut built);

        let mut nodes = Vec::new();
        let mut skins = Vec::new();
        let mut clips = Vec::new();
        let mut roots = Vec::new();
        for instance in 0..self.instances {
            let first = nodes.len();
            let index_of = |bone: NodeId| Some(first + skin.slot(bone)?.index());
            nodes.extend(
                skin.joints
                    .iter()
                    .map(|&bone| self.bone_node(bone, index_of)),
            );
            let joints: Vec<usize> = (first..nodes.len()).collect();
            skins.push(json!({"joints": joints, "inverseBindMatrices": binds}));

            let tops: Vec<usize> = skin
                .joints
                .iter()
                .filter(|&&bone| rig.parent_bone(bone).is_none())
                .filter_map(|&bone| index_of(bone))
                .collect();
            let x = instance % CROWD_ROW * CROWD_SPACING;
            let z = instance / CROWD_ROW * CROWD_SPACING;
            roots.extend([nodes.len(), nodes.len() + 1]);
            nodes.push(json!({"translation": [x, 0, z], "children": tops}));
            nodes.push(json!({"name": "Body", "mesh": 0, "skin": instance}));

            let mut channels = Vec::new();
            for (sampler, &bone) in keyed_bones.iter().enumerate() {
                let target = json!({"node": index_of(bone), "path": "rotation"});
                channels.push(json!({"sampler": sampler, "target": target}));
            }
            let name = format!("Walk {instance}");
            clips.push(json!({"name": name, "samplers": samplers, "channels": channels}));
        }
        built.json["nodes"] = nodes.into();
        built.json["skins"] = skins.into();
        built.json["animations"] = clips.into();
        built.json["scenes"] = json!([{"nodes": roots}]);

        let path = work_folder().join(name).with_extension("glb");
        std::fs::write(&path, built.into_bytes()).unwrap();
        path
    }

    /// The node of one of the sample's bones. `index_of` gives a bone's index in the new file.
    fn bone_node(&self, bone: NodeId, index_of: impl Fn(NodeId) -> Option<usize>) -> Value {
        let nodes = &self.sample.rig.nodes;
        let rest = nodes[bone].rest.parts();
        let mut node = json!({
            "name": nodes[bone].name,
            "translation": rest.translation,
            "rotation": rest.rotation,
        });
        let children: Vec<usize> = nodes
            .children(bone)
            .iter()
            .filter_map(|&child| index_of(child))
            .collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        node
    }

    fn primitive(&self, built: &mut GlbBuilder) -> Value {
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
                "POSITION": built.positions(&self.positions),
                "JOINTS_0": built.accessor(&joints, U16, "VEC4"),
                "WEIGHTS_0": built.accessor(&weights, FLOAT, "VEC4"),
            },
            "indices": built.accessor(self.triangles.as_flattened(), U32, "SCALAR"),
        });
        if self.morphs > 0 {
            primitive["targets"] = (0..self.morphs)
                .map(|target| json!({"POSITION": built.positions(&self.bulge(target))}))
                .collect();
        }
        primitive
    }

    /// The offsets of a morph target, which pushes a patch round one vertex forward.
    fn bulge(&self, target: usize) -> Vec<Vec3> {
        const RADIUS: f32 = 0.2;
        const SLOPE: f32 = 0.1;
        let centre = self.positions[target * 17 % self.positions.len()];
        let offset = |point: &Vec3| Vec3::Z * (RADIUS - point.distance(centre)).max(0.0) * SLOPE;
        self.positions.iter().map(offset).collect()
    }

    /// Repeats the turns of the sample's first clip. Returns the keyed bones, and a sampler for
    /// each.
    fn samplers(&self, built: &mut GlbBuilder) -> (Vec<NodeId>, Vec<Value>) {
        let rig = &self.sample.rig;
        let clip = &rig.clips[0];
        let times: Vec<f32> = (0..=self.clip_secs * KEYS_PER_SEC)
            .map(|key| key as f32 / KEYS_PER_SEC as f32)
            .collect();
        let input = built.times(&times, self.clip_secs);
        let pose_at = |time: &f32| {
            let time_secs = time.fract() * clip.end_secs;
            Pose::new(rig, PoseSource::Clip { clip: 0, time_secs })
        };
        let poses: Vec<Pose> = times.iter().map(pose_at).collect();
        let bones: Vec<NodeId> = clip
            .channels
            .iter()
            .filter(|channel| channel.property == Property::Rotation)
            .map(|channel| channel.node)
            .collect();
        let mut samplers = Vec::new();
        for bone in &bones {
            let keys: Vec<Quat> = poses
                .iter()
                .map(|pose| pose.locals[bone.index()].parts().rotation)
                .collect();
            samplers.push(json!({"input": input, "output": built.accessor(&keys, FLOAT, "VEC4")}));
        }
        (bones, samplers)
    }
}
