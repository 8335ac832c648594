//! Tests of the checks and their repairs, and the helpers that they share.

mod binds;
mod corpus;
mod footing;
mod motion;
mod off_skeleton;
mod seams;
mod soft_strays;
mod trials;
mod unlisted_damage;
mod weights;

use super::*;
use crate::formats;
use crate::model::{PartId, VertexId, VertexIndex};
use crate::ops::Rules;

fn findings(scene: &Scene) -> Vec<Finding> {
    diagnose(scene, Engine::GLTF, &Progress::default()).unwrap()
}

fn with_code(scene: &Scene, code: &str) -> Vec<Finding> {
    findings(scene)
        .into_iter()
        .filter(|finding| finding.check.code == code)
        .collect()
}

/// The codes of the errors and warnings, worst first.
fn faults(scene: &Scene) -> Vec<&'static str> {
    findings(scene)
        .iter()
        .filter(|finding| finding.severity > Severity::Info)
        .map(|finding| finding.check.code)
        .collect()
}

fn fixed(scene: &Scene, plan: Plan) -> Scene {
    fix(scene, &Rules::default(), &plan, &Progress::default())
        .unwrap()
        .scene
}

fn vertex_of(part: u32, index: usize) -> VertexId {
    VertexId::new(PartId(part), VertexIndex::new(index))
}

/// The sample has one closed skin, so that a fault planted by place lies on one surface.
fn sample() -> Scene {
    formats::open_bytes(
        "sample.glb",
        include_bytes!("../../../assets/first-sample.glb").to_vec(),
    )
    .unwrap()
    .scene
}

#[test]
fn the_manual_explains_every_code() {
    let page = include_str!("../../../docs/findings.md");
    let unexplained: Vec<&str> = CHECKS
        .iter()
        .map(|check| check.code)
        .filter(|code| !page.contains(&format!("| `{code}` |")))
        .collect();
    assert_eq!(unexplained, [""; 0]);
}
