//! What is to blame for where one vertex is. Only what moves that vertex is ever blamed.

use glam::Vec3;

use super::{Finding, Severity};
use crate::animation::{Deformer, Method, Pose, PoseSource, PoseSpec};
use crate::engines::{BeyondLimit, Engine};
use crate::model::{NodeId, Scene, VertexId};
use crate::text::length_text;

/// As shares of the character's size: a distance that can be seen, and one that is more than
/// rounding.
const VISIBLE: f32 = 2e-3;
const MOVED: f32 = 5e-5;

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

/// One sentence. `findings` are those of the scene under the pose's engine, worst first.
pub fn verdict(
    scene: &Scene,
    findings: &[Finding],
    pose: &Pose,
    vertex: VertexId,
    size: f32,
) -> (Blame, String) {
    let case = Case {
        scene,
        findings,
        pose,
        vertex,
        size,
    };
    let steps = [
        Case::binding,
        Case::bind_matrices,
        Case::weights,
        Case::engine_limits,
        Case::rotations,
        Case::clip,
        Case::keys,
        Case::skeleton,
        Case::blending,
    ];
    steps
        .into_iter()
        .find_map(|step| step(&case))
        .unwrap_or_else(|| (Blame::Nothing, case.acquittal()))
}

struct Case<'a> {
    scene: &'a Scene,
    findings: &'a [Finding],
    pose: &'a Pose,
    vertex: VertexId,
    size: f32,
}

type Verdict = Option<(Blame, String)>;

impl Case<'_> {
    fn place(&self, scene: &Scene, pose: &Pose, engine: Engine, method: Method) -> Vec3 {
        let (part, index) = (self.vertex.part(), self.vertex.index());
        let row = engine.read(&scene.row(self.vertex), scene.influences(part).format());
        Deformer::new(scene, pose, part, method).position_with(index, row.used())
    }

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
        let (rig, part) = (&self.scene.rig, self.vertex.part());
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
            self.place(
                scene,
                &Pose::in_engine(&scene.rig, spec.clone(), engine),
                engine,
                Method::Lbs,
            )
        });
        Some(faulty.distance(repaired)).filter(|&distance| distance > MOVED * self.size)
    }

    /// The end of a sentence that blames the finding, if it moves the vertex now or at its own
    /// worst moment.
    fn effect(&self, finding: &Finding) -> Option<String> {
        if let Some(distance) = self.moved_in(finding, &self.pose.spec) {
            return Some(format!(
                "That puts it {} off in this pose.",
                length_text(distance)
            ));
        }
        let worst = finding.worst.as_ref()?;
        let distance = length_text(self.moved_in(finding, worst)?);
        Some(format!(
            "That does not show in this pose, but puts it {distance} off {}.",
            worst.describe(&self.scene.rig)
        ))
    }

    fn binding(&self) -> Verdict {
        let part =
            Some(self.scene.rig.parts[self.vertex.part()]).filter(|part| part.skin.is_none())?;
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
        self.with_code(&["bind-matrix"])
            .filter(|finding| finding.skin == Some(skin))
            .find_map(|finding| {
                let follows_it = row
                    .used()
                    .any(|each| finding.joints.contains(&joints[each.joint.index()]));
                let effect = if finding.repaired.is_some() {
                    self.effect(finding)
                } else {
                    follows_it.then(String::new)
                }?;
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
            let effect = match finding.check.code {
                _ if finding.vanishes && self.shown().is_nan() => {
                    format!("{} does not draw it.", self.pose.engine.label)
                }
                "single-bone" => String::new(),
                _ => self.effect(finding)?,
            };
            Some((Blame::Weights, blaming("Its weights are", finding, &effect)))
        })
    }

    fn engine_limits(&self) -> Verdict {
        let engine = self.pose.engine;
        let row = self.scene.row(self.vertex);
        let blamed = |reason: String| {
            Some((
                Blame::EngineLimit,
                format!("The engine's limit is to blame: {reason}."),
            ))
        };
        if !row.is_empty()
            && engine.drops_weight(
                self.scene.influences(self.vertex.part()),
                self.vertex.index(),
            )
        {
            let dropping = format!(
                "{} drops some of its {} weights",
                engine.label,
                row.used().count()
            );
            let distance = self.shown().distance(self.place(
                self.scene,
                self.pose,
                Engine::AS_AUTHORED,
                Method::Lbs,
            ));
            if distance.is_nan() {
                return blamed(format!("{dropping}, and has none left to draw it with"));
            } else if distance > MOVED * self.size {
                return blamed(format!(
                    "{dropping}, which puts it {} off",
                    length_text(distance)
                ));
            }
        }
        let limit = engine
            .joints
            .filter(|limit| limit.beyond == BeyondLimit::CannotBeDrawn)?
            .most;
        row.used().find(|each| each.joint.index() >= limit)?;
        blamed(format!(
            "it follows a bone beyond the {limit} that {} allows",
            engine.label
        ))
    }

    fn is_in_played_clip(&self, finding: &Finding) -> bool {
        matches!(self.pose.spec.base, PoseSource::Clip { clip, .. } if finding.clip == Some(self.scene.rig.clips[clip].id))
    }

    fn rotations(&self) -> Verdict {
        self.with_code(&["quaternion-length"])
            .filter(|finding| !finding.moves_nothing())
            .find_map(|finding| {
                let (blame, subject) = match finding.node {
                    Some(_) => (Blame::RestPose, "A bone's own rotation is"),
                    None => self
                        .is_in_played_clip(finding)
                        .then_some((Blame::Clip, "The clip is"))?,
                };
                finding
                    .joints
                    .iter()
                    .find(|&&node| self.is_carried_by(node))?;
                let distance = length_text(self.moved_in(finding, &self.pose.spec)?);
                Some((
                    blame,
                    blaming(
                        subject,
                        finding,
                        &format!("That puts it {distance} off in this pose."),
                    ),
                ))
            })
    }

    fn clip(&self) -> Verdict {
        let moves_it = |finding: &&Finding| {
            self.is_in_played_clip(finding)
                && !finding.moves_nothing()
                && finding.joints.iter().any(|&node| self.is_carried_by(node))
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
                let distance = length_text(self.moved_in(finding, &self.pose.spec)?);
                Some((
                    Blame::Clip,
                    blaming(
                        "The clip is",
                        finding,
                        &format!("That puts it {distance} off in this pose."),
                    ),
                ))
            })
    }

    fn skeleton(&self) -> Verdict {
        let skin = self.scene.rig.parts[self.vertex.part()].skin;
        let finding = self
            .with_code(&["duplicate-skeleton"])
            .find(|finding| finding.skin == skin)?;
        Some((Blame::Skeleton, blaming("Its skeleton is", finding, "")))
    }

    fn blending(&self) -> Verdict {
        let [linear, dual] = [Method::Lbs, Method::Dqs]
            .map(|method| self.place(self.scene, self.pose, Engine::AS_AUTHORED, method));
        let lost = Some(linear.distance(dual)).filter(|&lost| lost > VISIBLE * self.size)?;
        let sentence = format!(
            "Linear blending pinches it here, because the pose turns its bones far apart. DQS \
             would put it {} away.",
            length_text(lost)
        );
        Some((Blame::LinearBlending, sentence))
    }

    fn acquittal(&self) -> String {
        if self.scene.rig.skin_of(self.vertex.part()).is_none() {
            return "This mesh has no skin, so the vertex only follows its node.".to_owned();
        }
        match self
            .findings
            .iter()
            .find(|finding| finding.severity > Severity::Info && self.names_it(finding))
        {
            Some(finding) => format!(
                "Nothing misplaces this vertex, though {}.",
                lowered(&finding.message)
            ),
            None => "Nothing is wrong with this vertex in this pose.".to_owned(),
        }
    }
}

fn blaming(subject: &str, finding: &Finding, effect: &str) -> String {
    format!(
        "{subject} to blame: {}. {effect}",
        lowered(&finding.message)
    )
    .trim_end()
    .to_owned()
}

/// A message may start with a name from the file, which keeps its case.
fn lowered(message: &str) -> String {
    match message.split_once(' ') {
        Some((first @ ("The" | "There" | "Clip" | "Skin"), rest)) => {
            format!("{} {rest}", first.to_lowercase())
        }
        _ => message.to_owned(),
    }
}
