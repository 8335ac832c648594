//! Findings as JSON and as text.

use serde::Serialize;

use crate::diagnostics::{BindCause, Finding, Severity, grouped_by_code};
use crate::pose::{Base, PoseSpec};
use crate::scene::{Rig, grouped};

#[derive(Serialize)]
pub struct Entry {
    code: &'static str,
    pub severity: Severity,
    message: String,
    why: &'static str,
    cure: &'static str,
    #[serde(flatten)]
    place: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<BindCause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Corners>,
    #[serde(skip_serializing_if = "Option::is_none")]
    damage_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<Moment>,
}

#[derive(Serialize)]
pub struct Place {
    mesh: usize,
    primitive: usize,
    vertices: Vec<u32>,
}

impl Place {
    /// Primitives that share their vertices are named by the first that draws the first of these.
    pub fn new(rig: &Rig, surface: usize, vertices: Vec<u32>) -> Self {
        let surface = &rig.surfaces[surface];
        Self { mesh: surface.mesh, primitive: surface.primitive_of(vertices[0] as usize), vertices }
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
        let (clip, time) = if let Base::Clip { clip, time_secs } = spec.base {
            Some((rig.clips[clip].file_index, time_secs))
        } else {
            None
        }
        .unzip();
        Self { clip, time, pose: spec.describe(rig) }
    }
}

impl Entry {
    pub fn new(rig: &Rig, finding: &Finding) -> Self {
        let name = |&joint: &crate::scene::NodeId| {
            if rig.nodes[joint].name.is_empty() { rig.nodes.label(joint) } else { &rig.nodes[joint].name }
                .to_owned()
        };
        Self {
            code: finding.check.code,
            severity: finding.severity,
            message: finding.sentence(rig),
            why: finding.check.why,
            cure: finding.check.cure,
            place: finding.site.as_ref().map(|site| Place::new(rig, site.surface, site.indices.clone())),
            joints: finding.joints.iter().map(name).collect(),
            skin: finding.skin,
            clip: finding.clip,
            node: finding.node.map(|node| node.0),
            cause: finding.cause,
            bounds: finding.bounds.map(|bounds| Corners { min: bounds.min, max: bounds.max }),
            damage_mm: finding.damage_mm(),
            worst: finding.worst.as_ref().map(|worst| Moment::new(rig, worst)),
        }
    }
}

/// A heading for each code, its worst few findings, and then `advice` for the code.
pub fn text(
    rig: &Rig,
    findings: &[Finding],
    advice: impl Fn(&[&Finding]) -> Vec<String>,
) -> Vec<(Option<u8>, String)> {
    const SHOWN: usize = 5;
    let mut lines = Vec::new();
    for group in grouped_by_code(findings) {
        let (check, severity) =
            (group[0].check, group.iter().map(|finding| finding.severity).fold(Severity::Info, Ord::max));
        lines.push((
            Some([36, 33, 31][severity as usize]),
            format!("  {} {}: {}", severity.name(), check.code, check.title),
        ));
        let more = (group.len() > SHOWN)
            .then(|| format!("And {} more, which --json lists.", grouped(group.len() - SHOWN)));
        let sentences = group.iter().take(SHOWN).map(|finding| finding.sentence(rig));
        lines.extend(sentences.chain(more).chain(advice(&group)).map(|line| (None, format!("    {line}"))));
    }
    lines
}

/// The cure, with the command that makes it.
pub fn cure(group: &[&Finding]) -> String {
    use crate::diagnostics::Tier;
    let (check, limit) = (group[0].check, group[0].limit);
    let flags = match (group.iter().filter_map(|finding| finding.tier).max(), limit) {
        (None, _) if check.repair.is_some() => {
            return format!(
                "Cure: {} (No automatic repair is safe here. Mend any other error first.)",
                check.cure
            );
        }
        (None, _) => return format!("Cure: {}", check.cure),
        (_, Some(limit)) => format!(" --limit {limit}"),
        (Some(Tier::Safe), _) => String::new(),
        (Some(Tier::All), _) => " --all".to_owned(),
        (Some(Tier::Offered), _) => format!(" --only {}", check.code),
    };
    format!("Cure: {} (rigscope fix{flags})", check.cure)
}
