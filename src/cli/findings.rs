//! Findings as JSON and as text.

use clap::builder::styling::AnsiColor;
use serde::Serialize;

use super::output::Line;
use crate::animation::{PoseSource, PoseSpec};
use crate::checks::{BindCause, Finding, Severity, Tier, grouped_by, grouped_by_code};
use crate::engines::Engine;
use crate::model::{ClipId, NodeId, Rig, SurfaceId, VertexIndex};
use crate::symptoms::Suspect;
use crate::text::grouped;

#[derive(Serialize)]
pub struct Entry {
    code: &'static str,
    pub severity: Severity,
    message: String,
    why: String,
    cure: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    vanishes: bool,
    /// For a repair that was made: whether it was a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    judgement: Option<bool>,
    #[serde(flatten)]
    place: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<BindCause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suspect: Option<Suspect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Corners>,
    #[serde(skip_serializing_if = "Option::is_none")]
    damage_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<Moment>,
}

#[derive(Serialize)]
pub struct Place {
    mesh: u32,
    primitive: usize,
    vertices: Vec<u32>,
}

impl Place {
    /// Primitives that share their vertices are named by the first that draws the first of these.
    pub fn new(rig: &Rig, surface: SurfaceId, vertices: impl Iterator<Item = VertexIndex>) -> Self {
        let surface = &rig.surfaces[surface];
        let vertices: Vec<u32> = vertices.map(|vertex| vertex.0).collect();
        Self {
            mesh: surface.mesh.0,
            primitive: surface.primitive_of(VertexIndex(vertices[0])),
            vertices,
        }
    }
}

#[derive(Serialize)]
struct Corners {
    min: glam::Vec3,
    max: glam::Vec3,
}

/// `clip` and `time` are null for a generated pose, which `pose` describes.
#[derive(Serialize)]
pub struct Moment {
    clip: Option<usize>,
    time: Option<f32>,
    pose: String,
}

impl Moment {
    pub fn new(rig: &Rig, spec: &PoseSpec) -> Self {
        let (clip, time) = match spec.base {
            PoseSource::Clip { clip, time_secs } => {
                (Some(rig.clips[clip].id.number()), Some(time_secs))
            }
            _ => (None, None),
        };
        Self {
            clip,
            time,
            pose: spec.describe(rig),
        }
    }

    pub fn described(self, pose: &str) -> Self {
        Self {
            pose: pose.to_owned(),
            ..self
        }
    }
}

impl Entry {
    pub fn repaired(rig: &Rig, finding: &Finding) -> Self {
        Self {
            judgement: Some(finding.is_judgement()),
            ..Self::new(rig, finding)
        }
    }

    pub fn new(rig: &Rig, finding: &Finding) -> Self {
        let name = |&joint: &NodeId| {
            if rig.nodes[joint].name.is_empty() {
                rig.nodes.label(joint)
            } else {
                &rig.nodes[joint].name
            }
            .to_owned()
        };
        Self {
            code: finding.check.code,
            severity: finding.severity,
            message: finding.sentence(rig),
            why: finding.why.clone(),
            cure: finding.cure.clone(),
            vanishes: finding.vanishes,
            judgement: None,
            place: finding
                .site
                .as_ref()
                .map(|site| Place::new(rig, site.surface, site.indices.iter().copied())),
            joints: finding.joints.iter().map(name).collect(),
            skin: finding.skin.map(|skin| skin.0),
            clip: finding.clip.map(ClipId::number),
            node: finding.node.map(|node| node.0),
            cause: finding.cause,
            suspect: finding.symptom.as_ref().map(|&(_, suspect)| suspect),
            bounds: finding.bounds.map(|bounds| Corners {
                min: bounds.min,
                max: bounds.max,
            }),
            damage_mm: finding.damage_mm(),
            worst: finding.worst.as_ref().map(|worst| Moment::new(rig, worst)),
        }
    }
}

pub fn colour(severity: Severity) -> AnsiColor {
    match severity {
        Severity::Info => AnsiColor::Cyan,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    }
}

/// A heading for each code, and then its worst few findings. Those with the same `advice` stand
/// together above it.
pub fn text<'a>(
    rig: &Rig,
    findings: impl IntoIterator<Item = &'a Finding>,
    advice: impl Fn(&Finding) -> Vec<String>,
) -> Vec<Line> {
    const SHOWN: usize = 5;
    let mut lines = Vec::new();
    for group in grouped_by_code(findings) {
        let severity = group
            .iter()
            .map(|finding| finding.severity)
            .fold(Severity::Info, Ord::max);
        let heading = format!(
            "  {} {}: {}",
            severity.name(),
            group[0].check.code,
            group[0].check.title
        );
        lines.push(Line {
            colour: Some(colour(severity)),
            text: heading,
        });
        for (advice, alike) in grouped_by(group, &advice) {
            let more = (alike.len() > SHOWN).then(|| {
                format!(
                    "And {} more, which --json lists.",
                    grouped(alike.len() - SHOWN)
                )
            });
            let sentences = alike
                .iter()
                .take(SHOWN)
                .map(|finding| finding.sentence(rig));
            lines.extend(
                sentences
                    .chain(more)
                    .chain(advice)
                    .map(|line| format!("    {line}").into()),
            );
        }
    }
    lines
}

/// The cure, with the command that makes it.
pub fn cure(finding: &Finding, engine: Engine) -> String {
    let flags = match (finding.tier, finding.limit) {
        (None, _) if finding.check.repair.is_some() && finding.site.is_some() => {
            return format!(
                "Cure: {} (No automatic repair is safe here. Mend any other error first.)",
                finding.cure
            );
        }
        (None, _) => return format!("Cure: {}", finding.cure),
        (Some(Tier::Engine), Some(limit)) if engine == Engine::GLTF => format!(" --limit {limit}"),
        (Some(Tier::Engine), _) => format!(" --engine {}", engine.argument()),
        (Some(Tier::Safe), _) => String::new(),
        (Some(Tier::All), _) => " --all".to_owned(),
        (Some(Tier::Offered), _) => format!(" --only {}", finding.check.code),
    };
    format!("Cure: {} (rigscope fix{flags})", finding.cure)
}
