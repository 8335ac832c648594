//! Transfers between tubes that differ in shape, place and names.

use glam::Vec3;

use super::*;
use crate::model::fixtures::{RING, row, tube, tube_vertex, tube_with};
use crate::model::{Hierarchy, Mesh, MeshId, Part, Rig, Surface, SurfaceId};

fn transferred(change: impl FnOnce(&mut Rig)) -> Result<(Scene, TransferReport), TransferError> {
    let sleeve = tube_with(3, change);
    let sleeve = sleeve.with_rows(&Targets::everything(&sleeve).vertices, |_, _| {
        Some(row(&[(0, 1.0)]))
    });
    let transfer = Transfer {
        from_parts: vec![true],
        max_distance: Transfer::DISTANCE,
        max_angle_degrees: Transfer::ANGLE_DEGREES,
    };
    transfer.run(
        &tube(3),
        &sleeve,
        &Rules::default(),
        &Targets::everything(&sleeve),
        &Progress::default(),
    )
}

#[test]
fn a_loose_sleeve_copies_where_it_fits_and_is_inpainted_where_it_billows() {
    let (sleeve, report) = transferred(|rig| {
        for (index, point) in rig.surfaces[0].positions.iter_mut().enumerate() {
            let swell = if index / RING == 4 { 2.2 } else { 1.1 };
            *point *= Vec3::new(swell, 1.0, swell);
        }
    })
    .unwrap();
    assert!(
        report.inpainted >= RING && report.copied >= 10 * RING,
        "{report:?}"
    );
    let body = tube(3);
    assert!([1, 4, 7, 9].iter().all(|&ring| {
        sleeve
            .row(tube_vertex(ring, 5))
            .distance(&body.row(tube_vertex(ring, 5)))
            < 0.01
    }));
}

/// Two tubes in one place: "inner" on bone 0 and "outer" on bone 2. `shift` moves them along their
/// length.
fn stacked(names: [&str; 2], shift: f32) -> Scene {
    let mut scene = tube_with(3, |rig| {
        for point in &mut rig.surfaces[0].positions {
            point.y += shift;
        }
        let second = Surface {
            mesh: MeshId(1),
            ..Surface::clone(&rig.surfaces[0])
        };
        rig.surfaces.push(second.into());
        rig.meshes = names
            .map(|name| Mesh {
                name: name.to_owned(),
                ..Mesh::default()
            })
            .to_vec()
            .into();
        let part = Part {
            surface: SurfaceId(1),
            ..rig.parts[0]
        };
        rig.parts.push(part);
    });
    scene.weights.push(scene.weights[0].clone());
    let bone = |vertex: VertexId| {
        if names[vertex.part()] == "inner" {
            0
        } else {
            2
        }
    };
    scene.with_rows(&Targets::everything(&scene).vertices, |_, vertex| {
        Some(row(&[(bone(vertex), 1.0)]))
    })
}

#[test]
fn stacked_pieces_take_the_mesh_of_their_name_and_the_rest_is_reported() {
    let transfer = Transfer {
        from_parts: vec![true; 2],
        max_distance: Transfer::DISTANCE,
        max_angle_degrees: 180.0,
    };
    let run = |target: &Scene| {
        let source = stacked(["inner", "outer"], 0.0);
        transfer
            .run(
                &source,
                target,
                &Rules::default(),
                &Targets::everything(target),
                &Progress::default(),
            )
            .unwrap()
    };
    for shift in [0.0, 0.03] {
        let swapped = stacked(["outer", "inner"], shift);
        let (result, report) = run(&swapped);
        assert!(
            crate::ops::Delta::between(&swapped, &result).is_empty() && report.ambiguous == 0,
            "{report:?}"
        );
    }
    let stranger = tube_with(3, |rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes[3].name = "sleeve".to_owned();
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
    });
    let (_, report) = run(&stranger);
    assert_eq!(
        (report.ambiguous, &report.ambiguous_meshes[..]),
        (13 * RING, &["sleeve".to_owned()][..])
    );
}

#[test]
fn a_cancelled_transfer_stops() {
    let scene = tube(3);
    let progress = Progress::default();
    progress.cancel();
    let transfer = Transfer {
        from_parts: vec![true],
        max_distance: 1.0,
        max_angle_degrees: 180.0,
    };
    let outcome = transfer.run(
        &tube(3),
        &scene,
        &Rules::default(),
        &Targets::everything(&scene),
        &progress,
    );
    assert!(matches!(outcome, Err(TransferError::Cancelled)));
}

#[test]
fn a_target_that_mostly_misses_the_source_is_warned_of() {
    let (_, report) = transferred(|rig| {
        for point in &mut rig.surfaces[0].positions[..7 * RING] {
            point.x += 9.0;
        }
    })
    .unwrap();
    assert!(
        report.lines()[1].contains("% of the target does not lie on the source"),
        "{report:?}"
    );
    assert_eq!(report.emptied_joints, ["bone0"]);
}

#[test]
fn joints_match_by_name_and_those_that_do_not_are_listed() {
    let (sleeve, report) = transferred(|rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes[1].name = "rig:Bone_1".to_owned();
        nodes[2].name = "cuff".to_owned();
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
    })
    .unwrap();
    assert_eq!(
        report.lines()[1..],
        [
            "bone2 is only in the source; its weight went to rig:Bone_1",
            "cuff is only in the target, and got no weight"
        ]
    );
    assert_eq!(sleeve.row(tube_vertex(12, 0)), row(&[(1, 1.0)]));
    let far_away = transferred(|rig| {
        for point in &mut rig.surfaces[0].positions {
            point.x += 9.0;
        }
    });
    assert!(matches!(far_away, Err(TransferError::TooFar)));
}
