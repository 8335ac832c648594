//! What is to blame for where one vertex is.

use super::{Finding, Severity};
use crate::pose::{Base, Deformer, Engine, Method, Pose};
use crate::scene::{NodeId, Scene, VertexId, length_text};

/// As a share of the character's size: a distance that can be seen.
const VISIBLE: f32 = 2e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    Weights,
    BindMatrix,
    Clip,
    LinearBlending,
    EngineLimit,
    Nothing,
}

/// One sentence. `findings` are those of the scene under `engine`, worst first.
pub fn verdict(
    scene: &Scene,
    findings: &[Finding],
    engine: Engine,
    pose: &Pose,
    vertex: VertexId,
    size: f32,
) -> (Blame, String) {
    let (rig, part, index) = (&scene.rig, vertex.part(), vertex.index());
    let Some(skin) = rig.skin_of(part) else {
        return (Blame::Nothing, "Nothing is wrong: this mesh is rigid, and follows its node.".to_owned());
    };
    let (row, format) = (scene.row(vertex), scene.influences(part).format());
    let place = |engine: Engine, method| {
        Deformer::new(scene, pose, part, method).position_with(index, engine.read(&row, format).used())
    };
    let truth = place(Engine::AS_AUTHORED, Method::Lbs);
    let with_code =
        |codes: &'static [&str]| findings.iter().filter(move |finding| codes.contains(&finding.check.code));

    if let Some(finding) = with_code(&["bind-matrix"]).find(|finding| finding.skin == rig.parts[part].skin) {
        return (Blame::BindMatrix, format!("A bind matrix is to blame: {}.", lowered(&finding.message)));
    }
    let mut here = findings.iter().filter(|finding| {
        finding.severity > Severity::Info
            && finding.limit.is_none()
            && finding.site.as_ref().is_some_and(|site| site.contains(rig, vertex))
    });
    let (harmless, engine_error) =
        ((row.total() - 1.0).abs() < 1e-4, place(engine, Method::Lbs).distance(truth));
    if let Some(finding) = here.find(|finding| !(finding.check.code == "weight-sum" && harmless)) {
        return (Blame::Weights, format!("Its weights are to blame: {}.", lowered(&finding.message)));
    }
    if engine.drops_weight(scene.influences(part), index) && engine_error > 0.1 * VISIBLE * size {
        return (
            Blame::EngineLimit,
            format!(
                "The engine's limit is to blame: {} drops some of its {} weights, which puts it {} off.",
                engine.label,
                row.used().count(),
                length_text(engine_error)
            ),
        );
    }
    if let Some(limit) = engine.joints.filter(|&limit| row.used().any(|each| each.joint.index() >= limit)) {
        return (
            Blame::EngineLimit,
            format!(
                "The engine's limit is to blame: it follows a joint beyond the {limit} that {} takes.",
                engine.label
            ),
        );
    }
    if let Base::Clip { clip, .. } = pose.spec.base {
        let moves_it = |joint: &NodeId| {
            row.used()
                .filter_map(|each| skin.node(each.joint))
                .any(|own| rig.nodes.lineage(own).any(|above| above == *joint))
        };
        let of_clip = |finding: &&Finding| {
            finding.clip == Some(rig.clips[clip].file_index)
                && (finding.joints.is_empty() || finding.joints.iter().any(moves_it))
        };
        if let Some(finding) = with_code(&["key-order", "quaternion-length", "clip-structure"]).find(of_clip)
        {
            return (Blame::Clip, format!("The clip is to blame: {}.", lowered(&finding.message)));
        }
    }
    match truth.distance(place(Engine::AS_AUTHORED, Method::Dqs)) {
        lost if lost > VISIBLE * size => (
            Blame::LinearBlending,
            format!(
                "Linear blending itself is to blame: the data is sound, and DQS would put it {} away.",
                length_text(lost)
            ),
        ),
        _ => (Blame::Nothing, "Nothing is wrong with this vertex in this pose.".to_owned()),
    }
}

fn lowered(message: &str) -> String {
    message.chars().take(1).flat_map(char::to_lowercase).chain(message.chars().skip(1)).collect()
}
