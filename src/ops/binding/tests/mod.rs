//! Binds tubes that are built in code, as bodies, blocks and garments.

mod corpus;

use glam::{Mat4, Quat, Vec3};
use proptest::prelude::*;

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::checks::{Finding, Severity, diagnose};
use crate::engines::Engine;
use crate::model::fixtures::{RING, channel, row, seeded, tube, tube_vertex};
use crate::model::{
    Channel, Clip, Interpolation, JointSlot, Local, Mesh, Node, Property, Row, Skin, SkinId,
    Surface, Transform, VertexIndex,
};
use crate::ops::Targets;
use crate::ops::fixtures::{make, make_under};

fn bound(scene: &Scene, binding: Binding) -> Scene {
    make(scene, binding).unwrap().scene
}

fn of_all_meshes(scene: &Scene, source: WeightSource) -> Binding {
    let nodes = sorted_set(
        scene
            .rig
            .skinned_parts()
            .map(|part| scene.rig.parts[part].node)
            .collect(),
    );
    Binding {
        source,
        ..Binding::of(BindScope::Meshes(nodes))
    }
}

fn without_weights(scene: &Scene) -> Scene {
    let everything = Targets::everything(scene).vertices;
    scene.with_rows(&everything, |_, _| Some(Row::default()))
}

fn vertex_of(part: u32, index: usize) -> VertexId {
    VertexId::new(PartId(part), VertexIndex::new(index))
}

fn with_code(scene: &Scene, code: &str) -> Vec<Finding> {
    let findings = diagnose(scene, Engine::GLTF, &Progress::default()).unwrap();
    findings
        .into_iter()
        .filter(|finding| finding.check.code == code)
        .collect()
}

fn at_rest(scene: &Scene) -> Vec<Vec3> {
    Posed::new(scene, &Pose::new(&scene.rig, PoseSource::Rest), Method::Lbs)
        .parts
        .concat()
}

/// Adds a rigid copy of the tube's mesh, whose vertices are moved by `shape`, on a node of its own.
fn with_copy(scene: &Scene, rest: Local, shape: impl Fn(Vec3) -> Vec3) -> Scene {
    scene.with_rig_and_weights(|rig, weights| {
        let mut surface = Surface::clone(&tube(3).rig.surfaces[0]);
        for position in &mut surface.positions {
            *position = shape(*position);
        }
        let mesh = garment::add_mesh(rig, weights, Mesh::default(), vec![surface]);
        rig.edit_nodes(|nodes| {
            nodes.push(Node {
                mesh: Some(mesh),
                rest,
                ..Node::named(format!("copy{mesh}"))
            })
        });
    })
}

fn sleeved(scene: &Scene) -> Scene {
    with_copy(scene, Node::named("").rest, |position| {
        position * Vec3::new(1.1, 0.8, 1.1) + Vec3::Y * 0.3
    })
}

fn bending(scene: &Scene) -> Scene {
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(0.9)]
        .map(|turn| turn.to_array())
        .concat();
    let bend = channel(
        Property::Rotation,
        Interpolation::Linear,
        &[0.0, 1.0],
        &turns,
    );
    scene.with_rig(|rig| {
        rig.clips.push(Clip::new(
            0,
            "Bend".into(),
            vec![Channel {
                node: NodeId(1),
                ..bend
            }],
        ))
    })
}

#[test]
fn a_tube_is_shared_evenly_at_each_joint_and_is_rigid_far_from_them() {
    let scene = bound(&tube(3), of_all_meshes(&tube(3), WeightSource::Bones));
    let weight =
        |ring: usize, joint: u16| scene.row(tube_vertex(ring, 3)).weight_of(JointSlot(joint));
    assert!(
        (weight(4, 0) - 0.5).abs() < 0.02 && (weight(8, 2) - 0.5).abs() < 0.02,
        "{} {}",
        weight(4, 0),
        weight(8, 2)
    );
    assert!(weight(0, 0) > 0.98 && weight(6, 1) > 0.85 && weight(12, 2) > 0.98);
    assert!((0..12).all(|ring| weight(ring, 0) >= weight(ring + 1, 0)));
    assert_eq!(
        scene.row(tube_vertex(5, 0)),
        scene.row(tube_vertex(5, RING - 1))
    );
}

#[test]
fn blocks_that_overlap_at_the_joints_stay_rigid_and_one_across_a_joint_bends() {
    let with_blocks = |spans: &[(f32, f32)]| {
        let mut scene = tube(3).with_rig(|rig| rig.edit_nodes(|nodes| nodes[3].mesh = None));
        for &(from, to) in spans {
            let stretched = |position: Vec3| position.with_y(from + position.y / 3.0 * (to - from));
            scene = with_copy(&scene, Node::named("").rest, stretched);
        }
        let blocks = BindScope::Meshes(scene.rig.parts.iter().map(|part| part.node).collect());
        bound(
            &scene,
            Binding {
                source: WeightSource::Bones,
                ..Binding::of(blocks)
            },
        )
    };
    let robot = with_blocks(&[(0.0, 1.15), (0.86, 2.15), (1.83, 3.0)]);
    assert!(
        robot
            .rig
            .vertices()
            .all(|vertex| robot.row(vertex) == row(&[(vertex.part().index() as u16, 1.0)]))
    );
    let sleeve = with_blocks(&[(0.5, 1.5)]);
    assert!((sleeve.row(tube_vertex(6, 0)).weight_of(JointSlot(0)) - 0.5).abs() < 0.05);
}

#[test]
fn a_selection_blends_into_the_weights_round_it_and_leaves_them() {
    let band: Vec<VertexId> = (5 * RING..8 * RING)
        .map(|index| vertex_of(0, index))
        .collect();
    let spoiled = tube(3).with_rows(&band, |_, _| Some(row(&[(0, 1.0)])));
    let scene = bound(
        &spoiled,
        Binding {
            source: WeightSource::Bones,
            ..Binding::of(BindScope::Vertices(band.clone().into()))
        },
    );
    for vertex in scene.rig.vertices() {
        let allowed = if band.contains(&vertex) { 0.2 } else { 0.0 };
        assert!(
            scene.row(vertex).distance(&tube(3).row(vertex)) <= allowed,
            "{vertex:?}"
        );
    }
}

#[test]
fn a_sleeve_is_unbound_and_copies_the_body_while_a_floor_and_a_room_are_left() {
    let floor = with_copy(
        &sleeved(&bending(&tube(3))),
        Node::named("").rest,
        |position| position * Vec3::new(3.0, 0.001, 3.0),
    );
    let scene = with_copy(&floor, Node::named("").rest, |position| {
        position * Vec3::new(40.0, 4.0, 40.0) - Vec3::Y
    });
    assert_eq!(
        Vec::from_iter(
            with_code(&scene, "unbound-mesh")
                .iter()
                .map(|finding| finding.node)
        ),
        [Some(NodeId(4))]
    );
    let dressed = bound(&scene, Binding::of(BindScope::Unbound));
    assert_eq!(
        (dressed.rig.skins.len(), dressed.rig.skinned_parts().count()),
        (1, 2)
    );
    // Ring 4 of the sleeve is at a height of 1.1.
    assert!(
        dressed
            .row(vertex_of(1, 4 * RING))
            .distance(&row(&[(1, 0.6), (0, 0.4)]))
            < 1e-3
    );
}

#[test]
fn a_stiff_sleeve_is_poked_through_until_it_follows_the_body() {
    let dressed = bound(
        &sleeved(&bending(&tube(3))),
        Binding::of(BindScope::Unbound),
    );
    assert!(with_code(&dressed, "poke-through").is_empty());
    let sleeve = Vec::from_iter(dressed.rig.vertices_of(PartId(1)));
    let lagging = |_, vertex| {
        Row::mix([(&dressed.row(vertex), 0.7), (&row(&[(0, 1.0)]), 0.3)])
            .normalized(Default::default())
    };
    let stiff = dressed.with_rows(&sleeve, lagging);
    let found = with_code(&stiff, "poke-through");
    assert_eq!((found.len(), found[0].severity), (1, Severity::Warning));
    let cured = make(&stiff, found[0].edit.clone().unwrap()).unwrap().scene;
    assert!(
        sleeve
            .iter()
            .all(|&vertex| cured.row(vertex).distance(&dressed.row(vertex)) < 1e-3)
    );
}

#[test]
fn a_skirt_blends_from_one_leg_to_the_other_without_a_step() {
    let at = |x: f32| {
        Local::Parts(Transform {
            translation: Vec3::X * x,
            ..Transform::IDENTITY
        })
    };
    let mut scene = tube(3).with_rig(|rig| rig.edit_nodes(|nodes| nodes[3].mesh = None));
    for (bone, x) in [(0, -0.4), (2, 0.4)] {
        scene = with_copy(&scene, at(x), |position| position);
        let leg = BindScope::Meshes(vec![NodeId(scene.rig.nodes.len() as u32 - 1)]);
        scene = bound(
            &scene,
            Binding {
                bones: Some([NodeId(bone)].into()),
                ..Binding::of(leg)
            },
        );
    }
    scene = with_copy(&scene, at(0.0), |position| {
        position * Vec3::new(2.9, 0.5, 1.5) + Vec3::Y * 0.7
    });
    scene = bound(
        &scene,
        Binding {
            source: WeightSource::Body,
            ..Binding::of(BindScope::Meshes(vec![NodeId(6)]))
        },
    );
    let round_the_front: Vec<f32> = (0..=8)
        .map(|side| {
            scene
                .row(vertex_of(2, 6 * RING + side))
                .weight_of(JointSlot(0))
        })
        .collect();
    assert!(
        round_the_front[0] < 0.01
            && (round_the_front[4] - 0.5).abs() < 0.05
            && round_the_front[8] > 0.99,
        "{round_the_front:?}"
    );
    assert!(
        round_the_front
            .windows(2)
            .all(|pair| (-0.01..0.51).contains(&(pair[1] - pair[0]))),
        "{round_the_front:?}"
    );
}

#[test]
fn instances_of_one_mesh_on_skeletons_of_their_own_are_bound_once() {
    let pair = tube(3).with_rig(|rig| {
        let in_second = |node: NodeId| NodeId(node.0 + 4);
        let joints = rig.skins[0].joints.iter().copied().map(in_second).collect();
        let second = Skin {
            joints,
            ..rig.skins[0].clone()
        };
        rig.skins.push(second);
        rig.edit_nodes(|nodes| {
            let twin = |node: &Node| Node {
                parent: node.parent.map(in_second),
                skin: node.skin.map(|_| SkinId(1)),
                ..node.clone()
            };
            nodes.extend(Vec::from_iter(nodes.iter().map(twin)));
        });
    });
    let both = make(&pair, of_all_meshes(&pair, WeightSource::Bones)).unwrap();
    let alone = bound(&tube(3), of_all_meshes(&tube(3), WeightSource::Bones));
    assert_eq!(both.scene.rig.skinned_parts().count(), 2);
    assert_eq!(
        both.lines
            .iter()
            .filter(|line| line.starts_with("Bound"))
            .count(),
        1
    );
    assert!(
        alone
            .rig
            .vertices()
            .all(|vertex| both.scene.row(vertex) == alone.row(vertex))
    );
}

#[test]
fn a_file_without_a_skeleton_is_refused() {
    let badge = crate::formats::open_bytes("badge.gltf", crate::formats::tests::badge())
        .unwrap()
        .scene;
    let outcome = make(&badge, Binding::of(BindScope::Unbound));
    assert!(matches!(
        outcome.err().unwrap().refusal(),
        Some(BindError::NoSkeleton)
    ));
}

/// A bent tube, and a rigid copy of it on node 4 with this transform.
fn bent_with_copy(bend: f32, transform: Mat4) -> Scene {
    let posed = Local::Parts(Transform {
        translation: Vec3::Y,
        rotation: Quat::from_rotation_x(bend),
        ..Transform::IDENTITY
    });
    let bent = tube(3).with_rig(|rig| rig.edit_nodes(|nodes| nodes[1].rest = posed));
    with_copy(&bent, Local::Matrix(transform), |position| position)
}

/// The tube's vertices, scattered and snapped to a grid, with triangles between any `corners`.
fn soup(corners: &[u32], scatter: f32) -> Scene {
    tube(3).with_rig(|rig| {
        rig.surfaces[0].primitives[0].indices = corners[..corners.len() / 3 * 3].to_vec().into();
        for (at, position) in rig.surfaces[0].positions.iter_mut().enumerate() {
            let offset = Vec3::new(at as f32 * 1.7, at as f32 * 2.3, 0.0).map(f32::sin);
            *position = (*position + scatter * offset).round();
        }
    })
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn a_mesh_stays_where_it_was_whatever_its_node_and_the_rest_pose(
        turn in prop::array::uniform3(-2.0f32..2.0),
        scale in prop::array::uniform3(0.3f32..2.0),
        is_mirrored: bool,
        bend in -1.0f32..1.0,
    ) {
        let scale = Vec3::from(scale) * if is_mirrored { -1.0 } else { 1.0 };
        let rotation = Quat::from_scaled_axis(turn.into());
        let transform = Mat4::from_scale_rotation_translation(scale, rotation, turn.into());
        let scene = bent_with_copy(bend, transform);
        let after = bound(&scene, Binding::of(BindScope::Meshes(vec![NodeId(4)])));
        prop_assert!(after.rig.parts[1].skin.is_some());
        prop_assert!(after.rig.surfaces[1].positions == scene.rig.surfaces[1].positions);
        for (was, is) in at_rest(&scene).into_iter().zip(at_rest(&after)) {
            prop_assert!(was.distance(is) < 1e-4);
        }
    }

    #[test]
    fn any_soup_gets_valid_weights(
        corners in prop::collection::vec(0..13 * RING as u32, 0..300),
        scatter in 0.0f32..3.0,
        most in 1..=4usize,
    ) {
        let scene = soup(&corners, scatter);
        let binding = Binding { influences: most, ..of_all_meshes(&scene, WeightSource::Auto) };
        let after = bound(&without_weights(&scene), binding);
        for vertex in Targets::everything(&scene).vertices {
            prop_assert!(!after.has_bad_sum(vertex));
            prop_assert!((1..=most).contains(&after.row(vertex).used().count()));
        }
    }
}

#[test]
fn a_lock_that_would_leave_vertices_without_weight_refuses_the_binding() {
    let tube = tube(3);
    let bare = tube.with_rows(&Targets::everything(&tube).vertices, |_, _| {
        Some(Default::default())
    });
    let binding = Binding {
        bones: Some([NodeId(1)].into()),
        ..Binding::of(BindScope::Unbound)
    };
    let rules = Rules {
        locked: [NodeId(1)].into(),
        ..Rules::default()
    };
    let error = make_under(&rules, &bare, binding).err().unwrap();
    let all = bare.rig.vertex_count();
    let Some(BindError::OnlyLockedBones { vertices, .. }) = error.refusal() else {
        panic!("{error}");
    };
    assert_eq!(*vertices, all);
}
