//! Wrong bind matrices are named by their cause, and are undone only where that is safe.

use glam::{Mat4, Quat, Vec3};

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::model::{Hierarchy, Local, Transform};

/// The sample, resting in a pose far from its bind pose, with its mesh on a quantization grid.
fn awkward_sample() -> Scene {
    sample().with_rig(|rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        for (at, node) in nodes.iter_mut().enumerate() {
            if node.mesh.is_none() {
                let rest = node.rest.parts();
                let turn = Quat::from_scaled_axis(Vec3::new(0.6, -0.3, 0.4) * (at as f32).sin());
                node.rest = Local::Parts(Transform {
                    rotation: rest.rotation * turn,
                    ..rest
                });
            }
        }
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
        let mesh_from_grid = Mat4::from_translation(Vec3::new(-1.0, 0.0, -0.5))
            * Mat4::from_scale(Vec3::splat(1.0 / 8192.0));
        change_each(&mut rig.skins[0].joint_from_mesh, |matrix| {
            matrix * mesh_from_grid
        });
        for point in rig.surfaces[0].positions.iter_mut() {
            *point = mesh_from_grid.inverse().transform_point3(*point);
        }
    })
}

fn change_each(matrices: &mut [Mat4], change: impl Fn(Mat4) -> Mat4) {
    for matrix in matrices {
        *matrix = change(*matrix);
    }
}

fn inverted(matrix: Mat4) -> Mat4 {
    glam::Affine3A::from_mat4(matrix).inverse().into()
}

fn with_scaled_translation(matrix: Mat4, factor: f32) -> Mat4 {
    Mat4 {
        w_axis: matrix.w_axis * Vec3::splat(factor).extend(1.0),
        ..matrix
    }
}

fn hundredfold() -> Mat4 {
    Mat4::from_scale(Vec3::splat(100.0))
}

fn at_rest(scene: &Scene) -> Vec<Vec3> {
    let rest = Pose::new(&scene.rig, PoseSource::Rest);
    Posed::new(scene, &rest, Method::Lbs).parts.concat()
}

#[test]
fn each_cause_is_named_and_undone_whatever_the_rest_pose() {
    type Breakage = fn(&mut [Mat4]);
    let breakages: [(BindCause, Breakage); 9] = [
        (BindCause::Transposed, |all| all[6] = all[6].transpose()),
        (BindCause::Malformed, |all| all[6].w_axis.w = 1.000_001),
        (BindCause::Transposed, |all| {
            change_each(all, |matrix| matrix.transpose())
        }),
        (BindCause::NotInverted, |all| change_each(all, inverted)),
        (BindCause::Permuted, |all| all.reverse()),
        (BindCause::Permuted, |all| all.swap(6, 10)),
        (BindCause::UnitScale, |all| {
            change_each(all, |matrix| with_scaled_translation(matrix, 0.01))
        }),
        (BindCause::UnitScale, |all| {
            change_each(all, |matrix| hundredfold() * matrix)
        }),
        (BindCause::UnitScale, |all| {
            change_each(all, |matrix| matrix * hundredfold())
        }),
    ];
    for (clean, differs) in [(sample(), 0), (awkward_sample(), 1)] {
        assert_eq!(
            (faults(&clean), with_code(&clean, "bind-pose-differs").len()),
            (vec![], differs)
        );
        for (at, (cause, breakage)) in breakages.into_iter().enumerate() {
            let broken = clean.with_rig(|rig| breakage(&mut rig.skins[0].joint_from_mesh));
            assert_eq!(
                (faults(&broken), findings(&broken)[0].cause),
                (vec!["bind-matrix"], Some(cause)),
                "case {at}"
            );
            let repaired = at_rest(&fixed(&broken, repairable(Tier::All)));
            assert!(
                repaired
                    .iter()
                    .zip(at_rest(&clean))
                    .all(|(found, expected)| found.distance(expected) < 1e-4),
                "case {at}"
            );
        }
    }
}

#[test]
fn a_flattened_matrix_is_reported_but_not_guessed_at() {
    let broken = sample().with_rig(|rig| rig.skins[0].joint_from_mesh[3].y_axis *= 0.0);
    let finding = &with_code(&broken, "bind-matrix")[0];
    assert_eq!(
        (finding.cause, finding.tier, &finding.joints[..]),
        (
            Some(BindCause::Singular),
            None,
            &broken.rig.skins[0].joints[3..4]
        )
    );
}

#[test]
fn no_repair_throws_numbers_away_or_writes_stand_ins() {
    let skewed = sample().with_rig(|rig| rig.skins[0].joint_from_mesh[3].x_axis.w = 0.5);
    let too_few = formats::tests::Builder::skinned(3).with(|built| {
        let transposed = [Mat4::from_translation(Vec3::Y).transpose(); 2];
        let matrices = built.accessor(
            &transposed,
            serde_json::json!({"componentType": 5126, "type": "MAT4"}),
        );
        built.json["skins"][0]["inverseBindMatrices"] = matrices.into();
    });
    let too_few = formats::open_bytes("model.glb", too_few.glb())
        .unwrap()
        .scene;
    for (scene, cause) in [
        (skewed, BindCause::Malformed),
        (too_few, BindCause::Transposed),
    ] {
        let finding = &with_code(&scene, "bind-matrix")[0];
        assert_eq!((finding.cause, finding.tier), (Some(cause), None));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn bind_faults_planted_in_corpus_characters_are_undone_or_left_alone() {
    let breakages: [fn(Mat4) -> Mat4; 4] = [
        |matrix| matrix.transpose(),
        inverted,
        |matrix| with_scaled_translation(matrix, 100.0),
        |matrix| matrix * hundredfold(),
    ];
    let mut undone = 0;
    let mut planted = 0;
    for path in formats::tests::corpus::models("characters") {
        let clean = formats::open(&path).unwrap().scene;
        let expected = at_rest(&clean);
        let tolerance = 1e-3 * crate::geometry::Bounds::of(expected.iter().copied()).diagonal();
        for (case, breakage) in breakages.into_iter().enumerate() {
            let broken = clean.with_rig(|rig| {
                for skin in rig.skins.iter_mut() {
                    change_each(&mut skin.joint_from_mesh, breakage);
                }
            });
            let after = fixed(&broken, Plan::only(|code| code == "bind-matrix"));
            let is_undone = at_rest(&after)
                .iter()
                .zip(&expected)
                .all(|(a, b)| a.distance(*b) < tolerance);
            let is_left = after
                .rig
                .skins
                .iter()
                .zip(&broken.rig.skins)
                .any(|(after, before)| after == before);
            assert!(is_undone || is_left, "{path:?}, case {case}");
            undone += usize::from(is_undone);
            planted += 1;
        }
    }
    println!("{undone} of {planted} planted bind faults are undone");
    assert!(undone * 10 >= planted * 9);
}
