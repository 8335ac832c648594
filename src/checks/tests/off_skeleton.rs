//! A mesh that was moved away from its bones.

use glam::Vec3;

use super::corpus::{mean_distance, open};
use super::*;
use crate::animation::Posed;
use crate::model::fixtures::tube;

fn shifted(scene: &Scene, by: Vec3) -> Scene {
    scene.with_rig(|rig| {
        for surface in rig.surfaces.iter_mut() {
            for position in surface.positions.iter_mut() {
                *position += by;
            }
        }
    })
}

fn moved_back(scene: &Scene) -> Scene {
    fixed(scene, Plan::only(|code| code == "mesh-off-skeleton"))
}

#[test]
fn a_tube_beside_its_bones_is_one_finding_and_goes_back() {
    let clean = tube(8);
    assert!(with_code(&clean, "mesh-off-skeleton").is_empty());
    let beside = shifted(&clean, Vec3::X * 2.0);
    let [found] = &with_code(&beside, "mesh-off-skeleton")[..] else {
        panic!("{:?}", faults(&beside));
    };
    assert!((found.damage.unwrap() - 2.0).abs() < 0.02);
    assert!(with_code(&moved_back(&beside), "mesh-off-skeleton").is_empty());
}

#[test]
#[ignore = "needs the corpus"]
fn shifted_characters_go_back_to_within_two_percent_of_their_size() {
    let reported = open("reports/mesh-off-skeleton.glb");
    assert_eq!(faults(&reported), ["mesh-off-skeleton"]);
    assert_eq!(faults(&moved_back(&reported)), [""; 0]);
    for name in ["cesium-man", "fox", "horse", "human-male"] {
        let clean = open(&format!("characters/{name}.glb"));
        let stored = crate::geometry::Bounds::of(clean.rig.surfaces[0].positions.iter().copied());
        let beside = shifted(&clean, Vec3::new(0.15, 0.05, -0.1) * stored.diagonal());
        let size = Posed::unskinned(&clean.rig)
            .bounds(&clean.rig.default_visibility())
            .diagonal();
        let sample = Vec::from_iter(clean.rig.skinned_vertices().step_by(50));
        let left = mean_distance(&clean, &moved_back(&beside), &sample) / size;
        println!("{name}: {:.2}% of its size is left", left * 100.0);
        assert!(left < 0.02, "{name}: {left}");
    }
}
