//! The edits of the skeleton, on a tube that is built in code.

mod corpus;
mod files;

use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::model::fixtures::*;
use crate::model::{
    Channel, Clip, Interpolation, Local, MeshId, Node, Property, Skin, SkinId, Transform,
};
use crate::model::{NodeId, Scene};
use crate::ops::AnyEdit;
use crate::ops::fixtures::make;
use crate::ops::skeleton::edits::{
    ApplyScale, DropUnused, FitSkins, MergeDuplicates, Reduce, RemoveBones, RenameBones,
    RenameByRule,
};
use crate::ops::{Edit, named_row};
use crate::progress::Progress;

#[track_caller]
fn run(scene: &Scene, edit: impl Edit) -> Scene {
    make(scene, edit).unwrap().scene
}

fn refusal(scene: &Scene, edit: impl Edit) -> SkeletonError {
    let error = make(scene, edit).err().unwrap();
    error.refusal::<SkeletonError>().unwrap().clone()
}

/// How far the vertices of two scenes lie apart, as shares of the size in the bind pose.
struct Errors {
    worst: f32,
    rms: f32,
}

/// Every posed vertex, in the order of the surfaces, which no edit changes.
fn posed_points(scene: &Scene, source: PoseSource) -> Vec<Vec3> {
    let posed = Posed::new(scene, &Pose::new(&scene.rig, source), Method::Lbs);
    let surfaces = scene.rig.parts.iter().map(|part| part.surface);
    let mut parts: Vec<_> = surfaces.zip(posed.parts).collect();
    parts.sort_by_key(|&(surface, _)| surface);
    parts.into_iter().flat_map(|(_, points)| points).collect()
}

/// Compares every vertex, at 48 times that are spread over the clips and fall on no key, or else at
/// rest.
fn errors(one: &Scene, other: &Scene) -> Errors {
    const POSES: usize = 48;
    let clips = &one.rig.clips;
    let source_at = |at: usize| {
        let along = (at as f32 + 0.37) / POSES as f32 * clips.len() as f32;
        let clip = along as usize;
        clips
            .get(clip)
            .map_or(PoseSource::Rest, |played| PoseSource::Clip {
                clip,
                time_secs: played.start_secs + along.fract() * played.length_secs(),
            })
    };
    let mut squares = Vec::new();
    let pose_count = if clips.is_empty() { 1 } else { POSES };
    for source in (0..pose_count).map(source_at) {
        let [one, other] = [one, other].map(|scene| posed_points(scene, source));
        assert_eq!(one.len(), other.len());
        squares.extend(
            one.iter()
                .zip(other)
                .map(|(one, other)| f64::from(one.distance_squared(other))),
        );
    }
    let size = Posed::unskinned(&one.rig)
        .bounds(&vec![true; one.rig.parts.len()])
        .size();
    let mean = squares.iter().sum::<f64>() / squares.len().max(1) as f64;
    Errors {
        worst: squares.into_iter().fold(0.0, f64::max).sqrt() as f32 / size,
        rms: mean.sqrt() as f32 / size,
    }
}

fn turning(node: u32, axis: Vec3, radians: f32) -> Channel {
    let keys = [Quat::IDENTITY, Quat::from_axis_angle(axis, radians)];
    Channel::new(
        NodeId(node),
        Property::Rotation,
        [0.0, 1.0],
        bytemuck::cast_slice(&keys),
    )
}

fn bending(bones: usize, channels: Vec<Channel>) -> Scene {
    tube_with(bones, |rig| {
        rig.clips.push(Clip::new(0, "Bend".to_owned(), channels))
    })
}

fn with_node(scene: &Scene, node: Node) -> Scene {
    scene.with_rig(|rig| rig.edit_nodes(|nodes| nodes.push(node)))
}

fn under_armature(scene: &Scene, rest: Transform) -> Scene {
    let armature = NodeId(scene.rig.nodes.len() as u32);
    with_node(
        scene,
        Node {
            rest: Local::Parts(rest),
            ..Node::named("Armature")
        },
    )
    .with_rig(|rig| rig.edit_nodes(|nodes| nodes[0].parent = Some(armature)))
}

#[test]
fn a_scale_and_a_quarter_turn_go_into_keys_tangents_props_and_vertices() {
    let cubic = [
        [0.0, 0.0, 0.0],
        [0.0, 0.0, 0.0],
        [0.0, 300.0, 0.0],
        [0.0; 3],
        [100.0, 0.0, 200.0],
        [0.0; 3],
    ];
    let slide = Channel {
        node: NodeId(0),
        ..channel(
            Property::Translation,
            Interpolation::CubicSpline,
            &[0.0, 1.0],
            cubic.as_flattened(),
        )
    };
    let scene = bending(
        3,
        vec![slide, turning(0, Vec3::Y, 1.0), turning(1, Vec3::Z, 1.0)],
    );
    let scene = under_armature(
        &scene,
        Transform {
            rotation: Quat::from_rotation_x(FRAC_PI_2),
            scale: Vec3::splat(0.01),
            ..Transform::IDENTITY
        },
    );
    let scene = with_node(
        &scene,
        Node {
            parent: Some(NodeId(2)),
            ..Node::named("socket")
        },
    );
    let baked = run(&scene, ApplyScale);

    let rest = Pose::new(&baked.rig, PoseSource::Rest);
    assert_eq!(rest.world(NodeId(4)), Mat4::IDENTITY);
    assert_near(
        rest.world(NodeId(5)).to_scale_rotation_translation().0,
        [1.0; 3],
    );
    assert_near(rest.origin(NodeId(2)), [0.0, 0.0, 0.02]);
    let keys = &baked.rig.clips[0].channels[0];
    assert_near(Vec3::from_slice(keys.value(1)), [1.0, -2.0, 0.0]);
    assert_near(
        Vec3::from_slice(keys.tangents(0).unwrap().1),
        [0.0, 0.0, 3.0],
    );
    assert_near(
        baked.rig.position(tube_vertex(12, 0)) * 100.0,
        [0.25, 0.0, 3.0],
    );
    assert!(errors(&scene, &baked).worst < 1e-4);
}

#[test]
fn a_mirror_and_the_stretch_of_a_last_bone_are_baked_but_a_stretch_above_others_is_refused() {
    let scene = bending(3, vec![turning(0, Vec3::X, 1.0), turning(1, Vec3::Z, 1.0)]);
    let scaled = |node: usize, scale: Vec3| {
        scene.with_rig(|rig| {
            rig.edit_nodes(|nodes| {
                nodes[node].rest = Local::Parts(Transform {
                    scale,
                    ..nodes[node].rest.parts()
                })
            })
        })
    };
    for scene in [
        scaled(0, Vec3::new(-2.0, 2.0, 2.0)),
        scaled(2, Vec3::new(1.0, 3.0, 1.0)),
    ] {
        let baked = run(&scene, ApplyScale);
        assert!(
            baked
                .rig
                .bones()
                .all(|bone| baked.rig.nodes[bone].rest.parts().scale == Vec3::ONE)
        );
        assert!(errors(&scene, &baked).worst < 1e-6);
    }
    let stretched = scaled(1, Vec3::new(1.0, 3.0, 1.0));
    assert_eq!(
        refusal(&stretched, ApplyScale),
        SkeletonError::UnevenScale("bone1".to_owned())
    );
}

#[test]
fn a_removed_bones_weight_goes_up_and_its_child_keeps_its_motion() {
    let stepping = Channel {
        interpolation: Interpolation::Step,
        times_secs: [0.0, 0.5].into(),
        ..turning(2, Vec3::Y, 0.7)
    };
    for own_keys in [turning(2, Vec3::X, 1.5), stepping] {
        let scene = bending(4, vec![turning(1, Vec3::Z, 2.0), own_keys]);
        let removed = run(
            &scene,
            RemoveBones {
                bones: vec![NodeId(1)],
            },
        );
        assert_eq!(
            named_row(&removed, tube_vertex(7, 0))[..],
            [(NodeId(0), 0.75), (NodeId(2), 0.25)]
        );
        assert!(removed.rig.nodes[NodeId(1)].is_removed);
        assert_eq!(removed.rig.nodes[NodeId(2)].parent, Some(NodeId(0)));
        for time_secs in (0..=100).map(|step| step as f32 / 100.0) {
            let [was, is] = [&scene, &removed].map(|scene| {
                Pose::new(&scene.rig, PoseSource::Clip { clip: 0, time_secs })
                    .place(scene, tube_vertex(16, 3))
            });
            assert!(
                was.distance(is) < 1e-4 * 4.0,
                "{} at {time_secs}",
                was.distance(is)
            );
        }
    }
    assert_eq!(
        refusal(
            &tube(3),
            RemoveBones {
                bones: vec![NodeId(0)]
            }
        ),
        SkeletonError::OnlyRoot("bone0".to_owned())
    );
}

#[test]
fn unused_bones_go_but_not_those_with_a_socket_or_to_keep_and_a_clip_keeps_its_length() {
    let long = Channel {
        times_secs: [0.0, 3.0].into(),
        ..turning(3, Vec3::X, 1.0)
    };
    let scene = bending(4, vec![turning(0, Vec3::Z, 1.0), long]);
    let scene = scene.with_rows(&Vec::from_iter(scene.rig.vertices()), |_, _| {
        Some(row(&[(0, 1.0)]))
    });
    let left = |scene: &Scene, keep: &[u32]| {
        let dropped = run(
            scene,
            DropUnused {
                keep: keep.iter().copied().map(NodeId).collect(),
            },
        );
        assert_eq!(errors(scene, &dropped).worst, 0.0);
        assert_eq!(dropped.rig.clips[0].end_secs, 3.0);
        dropped.rig.skins[0].joints.len()
    };
    let below_last = |name| {
        with_node(
            &scene,
            Node {
                parent: Some(NodeId(3)),
                ..Node::named(name)
            },
        )
    };
    assert_eq!(
        [
            left(&scene, &[]),
            left(&scene, &[2]),
            left(&below_last("sword"), &[]),
            left(&below_last("bone3_end"), &[])
        ],
        [1, 3, 4, 1]
    );
}

#[test]
fn reducing_gives_up_the_bones_that_do_not_turn_and_refuses_to_go_below_those_to_keep() {
    let scene = bending(6, vec![turning(2, Vec3::Z, 1.0), turning(5, Vec3::X, 1.0)]);
    let reduced = run(
        &scene,
        Reduce {
            count: 3,
            keep: BTreeSet::new(),
        },
    );
    assert_eq!(reduced.rig.skins[0].joints.len(), 3);
    let worst = errors(&scene, &reduced).worst;
    assert!(worst < 3e-3, "{worst}");
    let too_few = refusal(
        &scene,
        Reduce {
            count: 2,
            keep: [NodeId(1), NodeId(3)].into(),
        },
    );
    assert!(matches!(too_few, SkeletonError::TooFew { least: 3, .. }));
    assert_eq!(
        run(&scene, FitSkins { most: 4 }).rig.skins[0].joints.len(),
        4
    );
}

#[test]
fn names_lose_their_prefix_unless_two_would_collide() {
    let named = |names: [&str; 2]| {
        run(
            &tube(2),
            RenameBones {
                new_names: vec![
                    (NodeId(0), names[0].to_owned()),
                    (NodeId(1), names[1].to_owned()),
                ],
            },
        )
    };
    let strip = || RenameByRule {
        rule: NameRule {
            strips_prefix: true,
            ..NameRule::default()
        },
    };
    let stripped = run(&named(["mixamorig:Hips", "mixamorig:Spine"]), strip());
    assert_eq!(
        stripped.rig.listed(&[NodeId(0), NodeId(1)]),
        "Hips and Spine"
    );
    assert!(matches!(
        refusal(&named(["a:Hips", "b:Hips"]), strip()),
        SkeletonError::Rename(_)
    ));
}

/// The tube, and a thinner one on a copy of its skeleton that stands this far away.
fn with_second_skeleton(away: f32, thickness: f32) -> Scene {
    bending(3, vec![turning(1, Vec3::Z, 1.0)]).with_rig_and_weights(|rig, weights| {
        rig.edit_nodes(|nodes| {
            let copy = |node: &Node| Node {
                parent: node.parent.map(|parent| NodeId(parent.0 + 4)),
                name: format!("{}.001", node.name),
                ..node.clone()
            };
            let copies: Vec<Node> = nodes.iter().map(copy).collect();
            nodes.extend(copies);
            nodes[4].rest = Local::Matrix(Mat4::from_translation(Vec3::X * away));
            nodes[7] = Node {
                mesh: Some(MeshId(1)),
                skin: Some(SkinId(1)),
                ..Node::named("sleeve")
            };
        });
        let skin = Skin {
            joints: (4..7).map(NodeId).collect(),
            ..rig.skins[0].clone()
        };
        rig.skins.push(skin);
        let mut surface = rig.surfaces[0].clone();
        surface.mesh = MeshId(1);
        for point in surface.positions.iter_mut() {
            point.x *= thickness;
        }
        rig.surfaces.push(surface);
        rig.meshes.extend_from_within(..);
        weights.extend_from_within(..);
    })
}

#[test]
fn an_idle_copy_in_the_same_place_is_merged_and_a_crowd_is_not() {
    let merged = run(&with_second_skeleton(0.0, 0.5), MergeDuplicates);
    assert_eq!(merged.rig.bones().count(), 3);
    assert_eq!(merged.rig.parts[1].skin, Some(SkinId(0)));
    for crowd in [
        with_second_skeleton(2.0, 0.5),
        with_second_skeleton(0.0, 1.0),
    ] {
        assert!(duplicates(&crowd.rig).is_empty());
    }
}
