use glam::{Mat4, Quat, Vec3};

use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::model::{Hierarchy, Local, Transform};

/// The sample, resting in a pose far from its bind pose, with its mesh on a quantization grid.
fn awkward_sample() -> Scene {
    sample().with_rig(|rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        for (at, node) in nodes
            .iter_mut()
            .enumerate()
            .filter(|(_, node)| node.mesh.is_none())
        {
            let rest = node.rest.parts();
            node.rest = Local::Parts(Transform {
                rotation: rest.rotation
                    * Quat::from_scaled_axis(Vec3::new(0.6, -0.3, 0.4) * (at as f32).sin()),
                ..rest
            });
        }
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
        let mesh_from_grid = Mat4::from_translation(Vec3::new(-1.0, 0.0, -0.5))
            * Mat4::from_scale(Vec3::splat(1.0 / 8192.0));
        rig.skins[0]
            .joint_from_mesh
            .iter_mut()
            .for_each(|matrix| *matrix *= mesh_from_grid);
        rig.surfaces[0]
            .positions
            .iter_mut()
            .for_each(|point| *point = mesh_from_grid.inverse().transform_point3(*point));
    })
}

#[test]
fn each_cause_is_named_and_undone_whatever_the_rest_pose() {
    type Breakage = fn(&mut [Mat4]);
    let breakages: [(BindCause, Breakage); 9] = [
        (BindCause::Transposed, |all| all[6] = all[6].transpose()),
        (BindCause::Malformed, |all| all[6].w_axis.w = 1.000_001),
        (BindCause::Transposed, |all| {
            all.iter_mut()
                .for_each(|matrix| *matrix = matrix.transpose())
        }),
        (BindCause::NotInverted, |all| {
            all.iter_mut().for_each(|matrix| {
                *matrix = Mat4::from(glam::Affine3A::from_mat4(*matrix).inverse())
            })
        }),
        (BindCause::Permuted, |all| all.reverse()),
        (BindCause::Permuted, |all| all.swap(6, 10)),
        (BindCause::UnitScale, |all| {
            all.iter_mut()
                .for_each(|matrix| matrix.w_axis *= glam::vec4(0.01, 0.01, 0.01, 1.0))
        }),
        (BindCause::UnitScale, |all| {
            all.iter_mut()
                .for_each(|matrix| *matrix = Mat4::from_scale(Vec3::splat(100.0)) * *matrix)
        }),
        (BindCause::UnitScale, |all| {
            all.iter_mut()
                .for_each(|matrix| *matrix *= Mat4::from_scale(Vec3::splat(100.0)))
        }),
    ];
    let at_rest = |scene: &Scene| {
        Posed::new(scene, &Pose::new(&scene.rig, PoseSource::Rest), Method::Lbs)
            .parts
            .concat()
    };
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
        |matrix| glam::Affine3A::from_mat4(matrix).inverse().into(),
        |matrix| Mat4 {
            w_axis: matrix.w_axis * glam::vec4(100.0, 100.0, 100.0, 1.0),
            ..matrix
        },
        |matrix| matrix * Mat4::from_scale(Vec3::splat(100.0)),
    ];
    let at_rest = |scene: &Scene| {
        Posed::new(scene, &Pose::new(&scene.rig, PoseSource::Rest), Method::Lbs)
            .parts
            .concat()
    };
    let (mut undone, mut planted) = (0, 0);
    for path in formats::tests::corpus::models("characters") {
        let clean = formats::open(&path).unwrap().scene;
        let (expected, plan) = (at_rest(&clean), || Plan::only(|code| code == "bind-matrix"));
        let tolerance = 1e-3 * crate::geometry::Bounds::of(expected.iter().copied()).diagonal();
        for (case, breakage) in breakages.into_iter().enumerate() {
            let broken = clean.with_rig(|rig| {
                let matrices = rig
                    .skins
                    .iter_mut()
                    .flat_map(|skin| &mut skin.joint_from_mesh);
                matrices.for_each(|matrix| *matrix = breakage(*matrix));
            });
            let after = fixed(&broken, plan());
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
            (undone, planted) = (undone + usize::from(is_undone), planted + 1);
        }
    }
    println!("{undone} of {planted} planted bind faults are undone");
    assert!(undone * 10 >= planted * 9);
}
