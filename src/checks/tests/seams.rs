//! Seams between meshes, and seams that the clips do not open.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::*;
use crate::model::fixtures::*;
use crate::model::{Clip, Interpolation, NodeId, Part, Property, Skin, SkinId, SurfaceId};
use crate::ops::{Delta, named_row};

/// A second tube on top of the first, as an optimizer would store it: on a grid, under a skin with
/// reversed joints.
fn stacked() -> Scene {
    let mesh_from_grid =
        Mat4::from_translation(Vec3::Y * 3.0) * Mat4::from_scale(Vec3::splat(1e-3));
    let mut scene = tube_with(3, |rig| {
        let mut surface = rig.surfaces[0].clone();
        for point in surface.positions.iter_mut() {
            *point = (*point * 4e3).round() / 4.0;
        }
        let skin = &rig.skins[0];
        let joints = skin.joints.iter().rev().copied().collect();
        let joint_from_mesh = skin
            .joint_from_mesh
            .iter()
            .rev()
            .map(|matrix| *matrix * mesh_from_grid)
            .collect();
        rig.skins.push(Skin {
            joints,
            joint_from_mesh,
            ..Skin::default()
        });
        rig.surfaces.push(surface);
        let part = Part {
            surface: SurfaceId(1),
            skin: Some(SkinId(1)),
            ..rig.parts[0]
        };
        rig.parts.push(part);
    });
    scene.weights.push(Arc::new((*scene.weights[0]).clone()));
    for index in 0..13 * RING {
        set_row(&mut scene, vertex_of(1, index), &[(0, 1.0)]);
    }
    scene
}

#[test]
fn a_seam_between_meshes_with_skins_of_their_own_is_found_and_shut() {
    let mut scene = stacked();
    assert!(with_code(&scene, "seam-split").is_empty());
    for side in 0..RING {
        set_row(&mut scene, vertex_of(1, side), &[(0, 0.5), (1, 0.5)]);
    }
    let counts: Vec<usize> = with_code(&scene, "seam-split")
        .iter()
        .map(|each| each.vertices().count())
        .collect();
    assert_eq!(counts, [RING, RING]);
    let after = fixed(&scene, Plan::only(|code| code == "seam-split"));
    for vertex in [tube_vertex(12, 3), vertex_of(1, 3)] {
        assert_eq!(
            named_row(&after, vertex)[..],
            [(NodeId(2), 0.75), (NodeId(1), 0.25)]
        );
    }
    assert_eq!(Delta::between(&scene, &after).vertex_count(), 2 * RING);
}

#[test]
fn geometry_collapsed_to_a_point_is_no_seam() {
    let scene = tube_with(40, |rig| {
        rig.surfaces[0].positions[RING * 8..].fill(Vec3::Y);
    });
    assert!(with_code(&scene, "seam-split").is_empty());
}

#[test]
fn a_split_between_bones_that_the_clip_moves_as_one_is_measured_in_a_sweep() {
    let slide = channel(
        Property::Translation,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[0.0, 1.0, 0.0, 1.0, 1.0, 0.0],
    );
    let mut scene = tube_with(3, |rig| {
        rig.clips.push(Clip::new(0, String::new(), vec![slide]))
    });
    set_row(&mut scene, tube_vertex(11, 0), &[(1, 0.5), (2, 0.5)]);
    let finding = &with_code(&scene, "seam-split")[0];
    // Half the chord of a 60 degree turn, 0.75 up the bone and 0.25 out from it.
    assert!((finding.damage.unwrap() - 0.75f32.hypot(0.25) / 2.0).abs() < 1e-3);
    assert!(
        finding
            .worst
            .as_ref()
            .is_some_and(|worst| worst.motion.is_some())
    );
}
