//! Says what is to blame for where one vertex is. Only what moves that vertex is ever blamed.

use glam::Vec3;

use super::{Finding, Severity};
use crate::animation::{Deformer, Method, Pose, PoseSource, PoseSpec};
use crate::engines::{BeyondLimit, Engine};
use crate::model::{NodeId, Scene, VertexId};
use crate::symptoms::Suspect;
use crate::text::length_text;

/// A distance of over this share of the character's size can be seen.
const VISIBLE_DISTANCE: f32 = 2e-3;
/// A distance of up to this share of the character's size is only rounding.
const ROUNDING_DISTANCE: f32 = 5e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    Weights,
    BindMatrix,
    Clip,
    RestPose,
    Skeleton,
    LinearBlending,
    EngineLimit,
    Nothing,
}

/// The blame, with one sentence that explains it. `findings` are those of the scene under the
/// pose's engine, worst first.
pub fn verdict(
    scene: &Scene,
    findings: &[Finding],
    pose: &Pose,
    vertex: VertexId,
    size: f32,
) -> (Blame, String) {
    let subject = VertexInPose {
        scene,
        findings,
        pose,
        vertex,
        size,
    };
    let steps = [
        VertexInPose::binding,
        VertexInPose::bind_matrices,
        VertexInPose::weights,
        VertexInPose::engine_limits,
        VertexInPose::rotations,
        VertexInPose::clip,
        VertexInPose::keys,
        VertexInPose::skeleton,
        VertexInPose::distortion,
        VertexInPose::blending,
    ];
    steps
        .into_iter()
        .find_map(|step| step(&subject))
        .unwrap_or_else(|| (Blame::Nothing, subject.blameless_sentence()))
}

/// The vertex that a verdict is about. Each step looks for one cause, and the first to find its
/// cause gives the verdict.
struct VertexInPose<'a> {
    scene: &'a Scene,
    findings: &'a [Finding],
    pose: &'a Pose,
    vertex: VertexId,
    size: f32,
}

type Verdict = Option<(Blame, String)>;

impl VertexInPose<'_> {
    fn place(&self, scene: &Scene, pose: &Pose, engine: Engine, method: Method) -> Vec3 {
        let part = self.vertex.part();
        let row = engine.read(&scene.row(self.vertex), scene.influences(part).format());
        Deformer::new(scene, pose, part, method).position_with(self.vertex.in_surface(), row.used())
    }

    /// Where the engine draws the vertex.
    fn shown(&self) -> Vec3 {
        self.place(self.scene, self.pose, self.pose.engine, Method::Lbs)
    }

    fn with_code(&self, codes: &'static [&str]) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(move |finding| codes.contains(&finding.check.code))
    }

    fn names_it(&self, finding: &Finding) -> bool {
        finding
            .site
            .as_ref()
            .is_some_and(|site| site.contains(&self.scene.rig, self.vertex))
    }

    /// Whether the node is one that the vertex follows, or lies above one.
    fn is_carried_by(&self, node: NodeId) -> bool {
        let rig = &self.scene.rig;
        let part = self.vertex.part();
        let is_below = |own: NodeId| rig.nodes.lineage(own).any(|above| above == node);
        match rig.skin_of(part) {
            Some(skin) => self
                .scene
                .row(self.vertex)
                .used()
                .filter_map(|each| skin.node(each.joint))
                .any(is_below),
            None => is_below(rig.parts[part].node),
        }
    }

    /// How far the finding's repair would move the vertex in a pose, if that is more than rounding.
    fn moved_in(&self, finding: &Finding, spec: &PoseSpec) -> Option<f32> {
        let engine = self.pose.engine;
        let [faulty, repaired] = [self.scene, finding.repaired.as_ref()?].map(|scene| {
            let pose = Pose::in_engine(&scene.rig, spec.clone(), engine);
            self.place(scene, &pose, engine, Method::Lbs)
        });
        let distance = faulty.distance(repaired);
        (distance > ROUNDING_DISTANCE * self.size).then_some(distance)
    }

    /// The end of a sentence that blames the finding, if it moves the vertex in this pose.
    fn effect_now(&self, finding: &Finding) -> Option<String> {
        let distance = length_text(self.moved_in(finding, &self.pose.spec)?);
        Some(format!("That puts it {distance} off in this pose."))
    }

    /// The end of a sentence that blames the finding, if it moves the vertex now or at its own
    /// worst moment.
    fn effect(&self, finding: &Finding) -> Option<String> {
        if let Some(effect) = self.effect_now(finding) {
            return Some(effect);
        }
        let worst = finding.worst.as_ref()?;
        let distance = length_text(self.moved_in(finding, worst)?);
        Some(format!(
            "That does not show in this pose, but puts it {distance} off {}.",
            worst.describe(&self.scene.rig)
        ))
    }

    fn binding(&self) -> Verdict {
        let part = self.scene.rig.parts[self.vertex.part()];
        if part.skin.is_some() {
            return None;
        }
        let finding = self
            .with_code(&["unbound-mesh"])
            .find(|finding| finding.node == Some(part.node))?;
        Some((
            Blame::Weights,
            blaming("Its lack of weights is", finding, ""),
        ))
    }

    fn bind_matrices(&self) -> Verdict {
        let skin = self.scene.rig.parts[self.vertex.part()].skin?;
        let joints = &self.scene.rig.skins[skin].joints;
        let row = self.scene.tidy_row(self.vertex);
        let follows_a_joint_of = |finding: &Finding| {
            row.used()
                .any(|each| finding.joints.contains(&joints[each.joint.index()]))
        };
        self.with_code(&["bind-matrix", "mesh-off-skeleton"])
            .filter(|finding| finding.skin == Some(skin))
            .find_map(|finding| {
                let effect = if finding.repaired.is_some() {
                    self.effect(finding)?
                } else if follows_a_joint_of(finding) {
                    String::new()
                } else {
                    return None;
                };
                Some((
                    Blame::BindMatrix,
                    blaming("A bind matrix is", finding, &effect),
                ))
            })
    }

    fn weights(&self) -> Verdict {
        let is_suspect = |finding: &&Finding| {
            finding.severity > Severity::Info && finding.limit.is_none() && self.names_it(finding)
        };
        self.findings.iter().filter(is_suspect).find_map(|finding| {
            let effect = if finding.vanishes && self.shown().is_nan() {
                format!("{} does not draw it.", self.pose.engine.label)
            } else if finding.check.code == "single-bone" {
                String::new()
            } else {
                self.effect(finding)?
            };
            Some((Blame::Weights, blaming("Its weights are", finding, &effect)))
        })
    }

    fn engine_limits(&self) -> Verdict {
        let reason = self
            .dropped_weights()
            .or_else(|| self.bone_beyond_limit())?;
        Some((
            Blame::EngineLimit,
            format!("The engine's limit is to blame: {reason}."),
        ))
    }

    /// Says that the engine drops some of the vertex's weights, if that moves it.
    fn dropped_weights(&self) -> Option<String> {
        let engine = self.pose.engine;
        let row = self.scene.row(self.vertex);
        let weights = self.scene.influences(self.vertex.part());
        if row.is_empty() || !engine.drops_weight(weights, self.vertex.in_surface()) {
            return None;
        }
        let dropping = format!(
            "{} drops some of its {} weights",
            engine.label,
            row.used().count()
        );
        let authored = self.place(self.scene, self.pose, Engine::AS_AUTHORED, Method::Lbs);
        let distance = self.shown().distance(authored);
        if distance.is_nan() {
            Some(format!("{dropping}, and has none left to draw it with"))
        } else if distance > ROUNDING_DISTANCE * self.size {
            Some(format!(
                "{dropping}, which puts it {} off",
                length_text(distance)
            ))
        } else {
            None
        }
    }

    /// Says that the vertex follows a bone for which the engine has no room, if it does.
    fn bone_beyond_limit(&self) -> Option<String> {
        let engine = self.pose.engine;
        let limit = engine
            .joints
            .filter(|limit| limit.beyond == BeyondLimit::CannotBeDrawn)?
            .most;
        let row = self.scene.row(self.vertex);
        if row.used().all(|each| each.joint.index() < limit) {
            return None;
        }
        Some(format!(
            "it follows a bone beyond the {limit} that {} allows",
            engine.label
        ))
    }

    fn is_in_played_clip(&self, finding: &Finding) -> bool {
        match self.pose.spec.base {
            PoseSource::Clip { clip, .. } => finding.clip == Some(self.scene.rig.clips[clip].id),
            _ => false,
        }
    }

    fn is_carried_by_joints_of(&self, finding: &Finding) -> bool {
        finding.joints.iter().any(|&node| self.is_carried_by(node))
    }

    fn rotations(&self) -> Verdict {
        self.with_code(&["quaternion-length"])
            .filter(|finding| !finding.moves_nothing() && self.is_carried_by_joints_of(finding))
            .find_map(|finding| {
                let (blame, subject) = if finding.node.is_some() {
                    (Blame::RestPose, "A bone's own rotation is")
                } else if self.is_in_played_clip(finding) {
                    (Blame::Clip, "The clip is")
                } else {
                    return None;
                };
                Some((blame, blaming(subject, finding, &self.effect_now(finding)?)))
            })
    }

    fn clip(&self) -> Verdict {
        let moves_it = |finding: &&Finding| {
            self.is_in_played_clip(finding)
                && !finding.moves_nothing()
                && self.is_carried_by_joints_of(finding)
        };
        let finding = self
            .with_code(&["key-order", "clip-structure", "engine-ignores"])
            .find(moves_it)?;
        Some((Blame::Clip, blaming("The clip is", finding, "")))
    }

    fn keys(&self) -> Verdict {
        self.with_code(&["key-unit", "key-spike"])
            .filter(|finding| self.is_in_played_clip(finding))
            .find_map(|finding| {
                let effect = self.effect_now(finding)?;
                Some((Blame::Clip, blaming("The clip is", finding, &effect)))
            })
    }

    fn skeleton(&self) -> Verdict {
        let skin = self.scene.rig.parts[self.vertex.part()].skin;
        let finding = self
            .with_code(&["duplicate-skeleton"])
            .find(|finding| finding.skin == skin)?;
        Some((Blame::Skeleton, blaming("Its skeleton is", finding, "")))
    }

    fn distortion(&self) -> Verdict {
        let rig = &self.scene.rig;
        let (symptom, suspect) = self
            .findings
            .iter()
            .find_map(|each| each.symptom.as_ref())?;
        if !symptom.bones.iter().any(|&bone| self.is_carried_by(bone)) {
            return None;
        }
        let (blame, subject) = match suspect {
            Suspect::BindPose => (Blame::BindMatrix, "the bind pose"),
            Suspect::Weights => (Blame::Weights, "the weights"),
            Suspect::Clip => (Blame::Clip, "the clip"),
            // That shows only on the vertices of the morph, whatever bone carries them.
            Suspect::Morph => return None,
        };
        let seen = symptom.sentence(rig);
        Some((
            blame,
            format!(
                "A bone that carries it distorts the skin, and the suspect is {subject}. {seen}"
            ),
        ))
    }

    fn blending(&self) -> Verdict {
        let [linear, dual] = [Method::Lbs, Method::Dqs]
            .map(|method| self.place(self.scene, self.pose, Engine::AS_AUTHORED, method));
        let distance = linear.distance(dual);
        let is_visible = distance > VISIBLE_DISTANCE * self.size;
        if !is_visible {
            return None;
        }
        let sentence = format!(
            "Linear blending pinches it here, because the pose turns its bones far apart. DQS \
             would put it {} away.",
            length_text(distance)
        );
        Some((Blame::LinearBlending, sentence))
    }

    fn blameless_sentence(&self) -> String {
        if self.scene.rig.skin_of(self.vertex.part()).is_none() {
            return "This mesh has no skin, so the vertex only follows its node.".to_owned();
        }
        let is_fault_here =
            |finding: &&Finding| finding.severity > Severity::Info && self.names_it(finding);
        match self.findings.iter().find(is_fault_here) {
            Some(finding) => format!(
                "Nothing misplaces this vertex, though {}.",
                mid_sentence(&finding.message)
            ),
            None => "Nothing is wrong with this vertex in this pose.".to_owned(),
        }
    }
}

fn blaming(subject: &str, finding: &Finding, effect: &str) -> String {
    format!(
        "{subject} to blame: {}. {effect}",
        mid_sentence(&finding.message)
    )
    .trim_end()
    .to_owned()
}

/// Lowers the first letter of a message, unless it starts with a name from the file.
fn mid_sentence(message: &str) -> String {
    match message.split_once(' ') {
        Some((first @ ("The" | "There" | "Clip" | "Skin"), rest)) => {
            format!("{} {rest}", first.to_lowercase())
        }
        _ => message.to_owned(),
    }
}
