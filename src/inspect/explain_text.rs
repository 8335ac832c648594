//! A vertex's working as plain text, for the terminal and the clipboard.

use glam::{Mat4, Vec3};

use super::{BlendBreakdown, KeyBlend, Link, chain};
use crate::animation::{Pose, PoseSource};
use crate::model::{Local, Rig};

/// Four decimals, or an exponent where those would hide or swamp the number.
fn format_number(number: f32) -> String {
    match number.abs() {
        size if size < 1e-6 => "0.0000".to_owned(),
        size if !(1e-3..1e5).contains(&size) => format!("{number:.2e}"),
        size if size >= 1e3 => format!("{number:.1}"),
        _ => format!("{number:.4}"),
    }
}

/// In columns of equal width.
pub fn format_numbers(numbers: &[f32]) -> String {
    numbers
        .iter()
        .map(|&number| format!("{:>9}", format_number(number)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Row by row, as on paper: the translation is the last column.
pub fn format_matrix(matrix: &Mat4) -> [String; 4] {
    std::array::from_fn(|row| format_numbers(&matrix.row(row).to_array()))
}

impl KeyBlend {
    pub fn lines(&self) -> Vec<String> {
        let [before, after] = &self.keys;
        let line =
            |label: String, numbers: &[f32]| format!("{label:<17}{}", format_numbers(numbers));
        let key = |key: &super::explain::Key| {
            line(
                format!("key {} {:.3} s", key.index, key.time_secs),
                &key.value,
            )
        };
        let mut lines = vec![
            format!(
                "{}, {}, factor {:.4}",
                self.property.name(),
                self.interpolation.name(),
                self.factor
            ),
            key(before),
        ];
        if before.index != after.index {
            if let Some([leaving, arriving]) = &self.tangents {
                lines.extend([
                    line("out-tangent".into(), leaving),
                    line("in-tangent".into(), arriving),
                ]);
            }
            lines.push(key(after));
        }
        lines.push(line("gives".into(), &self.value));
        lines
    }
}

impl Link {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = match &self.local {
            Local::Matrix(matrix) => format_matrix(matrix).to_vec(),
            Local::Parts(parts) => vec![
                format!("T {}", format_numbers(&parts.translation.to_array())),
                format!("R {}", format_numbers(&parts.rotation.to_array())),
                format!("S {}", format_numbers(&parts.scale.to_array())),
            ],
        };
        lines.extend(
            self.constraint
                .iter()
                .map(|constraint| format!("turned by {constraint}")),
        );
        lines.extend(self.offset.map(|_| "includes posing by hand".to_owned()));
        lines
    }
}

/// One entry for each line. With `unfold`, the chain of every joint follows, down to its keys.
pub fn working_text(rig: &Rig, pose: &Pose, working: &BlendBreakdown, unfold: bool) -> Vec<String> {
    let vector =
        |label: &str, vector: Vec3| format!("{label:<34}{}", format_numbers(&vector.to_array()));
    let (part, index) = (working.vertex.part(), working.vertex.index());
    let surface = rig.surface_of(part);
    let moment = match pose.spec.base {
        PoseSource::Bind => "in the bind pose".to_owned(),
        PoseSource::Rest => "in the rest pose".to_owned(),
        PoseSource::Clip { clip, time_secs } => {
            format!("at {time_secs:.3} s of {}", rig.clips[clip].label())
        }
    };
    let (node, primitive) = (rig.parts[part].node.0, surface.primitive_of(index));
    let mut lines = vec![
        format!(
            "Vertex {index} of {} (node {node}, mesh {}, primitive {primitive}), {moment}",
            rig.part_label(part),
            surface.mesh
        ),
        vector("Position (mesh space)", working.stored_position),
    ];
    if working.morph_offset != Vec3::ZERO {
        lines.push(vector("Morph offset (mesh space)", working.morph_offset));
    }
    for term in &working.terms {
        let role = term
            .slot
            .map_or("rigid".to_owned(), |slot| format!("bone {}", slot.0));
        lines.extend([
            String::new(),
            format!(
                "{} ({role}, node {}), weight {}",
                rig.nodes.label(term.node),
                term.node.0,
                term.weight
            ),
        ]);
        let matrices = [
            (
                "Inverse bind matrix (mesh space to bone space)",
                &term.joint_from_mesh,
            ),
            (
                "Bone's world matrix (bone space to world space)",
                &term.world_from_joint,
            ),
            (
                "Their product (mesh space to world space)",
                &term.world_from_mesh,
            ),
        ];
        for (label, matrix) in matrices {
            lines.push(format!("  {label}"));
            lines.extend(format_matrix(matrix).map(|row| format!("    {row}")));
        }
        lines.extend([
            vector("  Transformed point (world space)", term.point),
            vector("  Weighted share", term.share),
        ]);
    }
    lines.push(String::new());
    lines.extend(
        working
            .ignored
            .iter()
            .map(|reason| format!("Ignored: {reason}")),
    );
    lines.push(format!(
        "{:<34}{}",
        "Weight total",
        format_numbers(&[working.total])
    ));
    if let Some((missing, anchor)) = working.pull {
        lines.push(vector(
            &format!("Missing {missing:.4} of weight pulls to"),
            anchor,
        ));
    }
    lines.extend([
        vector("LBS result (world space)", working.lbs),
        vector("DQS result (world space)", working.dqs),
    ]);
    if working.lbs.is_finite() {
        lines.push(format!(
            "{:<34}{:>9.3} mm",
            "LBS to DQS",
            working.lbs.distance(working.dqs) * 1000.0
        ));
    }
    if let Some((stored, skinned)) = working.stored_normal.zip(working.normal) {
        lines.extend([
            vector("Normal (mesh space)", stored),
            vector(
                &format!("{} normal (world space)", working.method.label()),
                skinned,
            ),
        ]);
    }
    if unfold {
        let mut seen = rustc_hash::FxHashSet::default();
        lines.extend([
            String::new(),
            "Local transforms (node space to parent space), parents first".to_owned(),
        ]);
        for link in working
            .terms
            .iter()
            .flat_map(|term| chain(rig, pose, term.node))
            .filter(|link| seen.insert(link.node))
        {
            let parent = rig.nodes[link.node]
                .parent
                .map_or("the world", |parent| rig.nodes.label(parent));
            lines.push(format!("{}, in {parent}", rig.nodes.label(link.node)));
            lines.extend(link.lines().into_iter().map(|line| format!("  {line}")));
            lines.extend(
                link.played
                    .iter()
                    .flat_map(KeyBlend::lines)
                    .map(|line| format!("    {line}")),
            );
        }
    }
    lines
}
