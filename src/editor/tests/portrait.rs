//! All that a scene holds, in a form that does not depend on how its file numbers things.

use crate::model::{DRACO_ROUNDING, Influence, Influences, NodeId, Rig, Scene, Surface};

/// A rotation is normalized again when it is read.
const ROUNDING: f32 = 1e-6;

struct Line {
    words: String,
    numbers: Vec<f32>,
    tolerance: f32,
}

#[derive(Default)]
struct Portrait(Vec<Line>);

#[track_caller]
pub fn assert_same_scene(actual: &Scene, expected: &Scene) {
    let actual = Portrait::of(actual).0;
    let expected = Portrait::of(expected).0;
    for (own, other) in actual.iter().zip(&expected) {
        assert_eq!(
            (&own.words, own.numbers.len()),
            (&other.words, other.numbers.len())
        );
        let tolerance = own.tolerance.max(other.tolerance);
        for (at, (a, b)) in own.numbers.iter().zip(&other.numbers).enumerate() {
            let is_same =
                a.to_bits() == b.to_bits() || (a - b).abs() <= tolerance * b.abs().max(1.0);
            assert!(is_same, "number {at} of {} is {a}, not {b}", own.words);
        }
    }
    assert_eq!(actual.len(), expected.len());
}

fn floats<T: bytemuck::Pod>(items: &[T]) -> Vec<f32> {
    bytemuck::cast_slice(items).to_vec()
}

/// The place of a node among those that are not removed.
fn place(rig: &Rig, node: NodeId) -> usize {
    rig.nodes.as_slice()[..node.index()]
        .iter()
        .filter(|node| !node.is_removed)
        .count()
}

impl Portrait {
    fn of(scene: &Scene) -> Self {
        let mut portrait = Self::default();
        portrait.add_skeleton(&scene.rig);
        portrait.add_clips(&scene.rig);
        for (surface, weights) in scene.rig.surfaces.iter().zip(&scene.weights) {
            portrait.add_surface(&scene.rig, surface);
            portrait.add_weights(surface, weights);
        }
        portrait
    }

    fn add(&mut self, words: String, numbers: Vec<f32>, tolerance: f32) {
        self.0.push(Line {
            words,
            numbers,
            tolerance,
        });
    }

    fn add_weights(&mut self, surface: &Surface, weights: &Influences) {
        let mut numbers = Vec::new();
        for vertex in weights.vertices() {
            let mut used: Vec<Influence> = weights.row(vertex).used().collect();
            used.sort_by_key(|influence| influence.joint);
            for Influence { joint, weight } in used {
                numbers.extend([f32::from(joint.0), weight]);
            }
        }
        let tolerance = if surface.was_draco {
            DRACO_ROUNDING
        } else {
            0.0
        };
        self.add("weights".to_owned(), numbers, tolerance);
    }

    fn add_skeleton(&mut self, rig: &Rig) {
        for (_, node) in rig.nodes.iter().filter(|(_, node)| !node.is_removed) {
            let skin = node.skin.map(|own| {
                rig.skins[..own.index()]
                    .iter()
                    .filter(|skin| !skin.is_removed)
                    .count()
            });
            let parent = node.parent.map(|parent| place(rig, parent));
            let words = format!(
                "node {:?}",
                (&node.name, parent, node.mesh, skin, node.in_default_scene)
            );
            self.add(words, floats(&[node.rest.parent_from_node()]), ROUNDING);
        }
        for skin in rig.skins.iter().filter(|skin| !skin.is_removed) {
            let joints: Vec<usize> = skin.joints.iter().map(|&joint| place(rig, joint)).collect();
            self.add(
                format!("skin {} {joints:?}", skin.name),
                floats(&skin.joint_from_mesh),
                0.0,
            );
        }
    }

    fn add_clips(&mut self, rig: &Rig) {
        for clip in &rig.clips {
            self.add(
                format!(
                    "clip {} with {} unplayed",
                    clip.name,
                    clip.other_channels.len()
                ),
                Vec::new(),
                0.0,
            );
            for keys in clip
                .other_channels
                .iter()
                .filter_map(|other| other.keys.as_ref())
            {
                self.add(
                    "unplayed keys".to_owned(),
                    [&keys.times_secs[..], &keys.values[..]].concat(),
                    0.0,
                );
            }
            for channel in &clip.channels {
                let words = format!(
                    "keys {:?}",
                    (
                        place(rig, channel.node),
                        channel.property,
                        channel.interpolation
                    )
                );
                self.add(
                    words,
                    [&channel.times_secs[..], &channel.values[..]].concat(),
                    0.0,
                );
            }
        }
    }

    fn add_surface(&mut self, rig: &Rig, surface: &Surface) {
        let attributes = [
            floats(&surface.positions),
            floats(&surface.normals),
            floats(&surface.tangents),
            floats(&surface.uvs[0]),
        ];
        self.add(
            format!("mesh {}", rig.meshes[surface.mesh].name),
            attributes.concat(),
            0.0,
        );
        self.add("morphs".to_owned(), floats(&surface.morphs.deltas), 0.0);
        for primitive in &surface.primitives {
            let words = format!("primitive {:?}", (primitive.topology, primitive.material));
            self.add(
                words,
                primitive
                    .indices
                    .iter()
                    .map(|&index| index as f32)
                    .collect(),
                0.0,
            );
        }
    }
}
