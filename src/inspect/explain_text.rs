//! The breakdown of a vertex's blend as plain text, for the terminal and the clipboard.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashSet;

use super::explain::{BlendBreakdown, Key, KeyBlend, Link, Term, chain};
use crate::animation::{Pose, PoseSource};
use crate::model::{Local, Rig, VertexId};

/// A number with four decimals, or with an exponent where those would hide or swamp it.
fn format_number(number: f32) -> String {
    match number.abs() {
        size if size < 1e-6 => "0.0000".to_owned(),
        size if !(1e-3..1e5).contains(&size) => format!("{number:.2e}"),
        size if size >= 1e3 => format!("{number:.1}"),
        _ => format!("{number:.4}"),
    }
}

/// Numbers in columns of equal width.
pub fn format_numbers(numbers: &[f32]) -> String {
    numbers
        .iter()
        .map(|&number| format!("{:>9}", format_number(number)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The rows of a matrix as on paper, where the translation is the last column.
pub fn format_matrix(matrix: &Mat4) -> [String; 4] {
    std::array::from_fn(|row| format_numbers(&matrix.row(row).to_array()))
}

impl KeyBlend {
    pub fn lines(&self) -> Vec<String> {
        let [before, after] = &self.keys;
        let line =
            |label: String, numbers: &[f32]| format!("{label:<17}{}", format_numbers(numbers));
        let key = |key: &Key| {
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
        if let Some(constraint) = &self.constraint {
            lines.push(format!("turned by {constraint}"));
        }
        if self.offset.is_some() {
            lines.push("includes posing by hand".to_owned());
        }
        lines
    }
}

/// The breakdown as lines of text. With `unfold`, the chain of every joint follows, down to its
/// keys.
pub fn breakdown_text(
    rig: &Rig,
    pose: &Pose,
    breakdown: &BlendBreakdown,
    unfold: bool,
) -> Vec<String> {
    let mut lines = vec![
        heading(rig, pose, breakdown.vertex),
        vector_line("Position (mesh space)", breakdown.stored_position),
    ];
    if breakdown.morph_offset != Vec3::ZERO {
        lines.push(vector_line(
            "Morph offset (mesh space)",
            breakdown.morph_offset,
        ));
    }
    for share in breakdown.morphs.iter().filter(|share| share.weight != 0.0) {
        lines.push(vector_line(
            &format!("  {:.3} of {}", share.weight, share.name),
            share.offset * share.weight,
        ));
    }
    for term in &breakdown.terms {
        lines.push(String::new());
        lines.extend(term_lines(rig, term));
    }
    lines.push(String::new());
    lines.extend(result_lines(breakdown));
    if unfold {
        lines.push(String::new());
        lines.extend(chain_lines(rig, pose, &breakdown.terms));
    }
    lines
}

fn labelled_line(label: &str, value: &str) -> String {
    format!("{label:<34}{value}")
}

fn vector_line(label: &str, vector: Vec3) -> String {
    labelled_line(label, &format_numbers(&vector.to_array()))
}

fn heading(rig: &Rig, pose: &Pose, vertex: VertexId) -> String {
    let part = vertex.part();
    let surface = rig.surface_of(part);
    let moment = match pose.spec.base {
        PoseSource::Bind => "in the bind pose".to_owned(),
        PoseSource::Rest => "in the rest pose".to_owned(),
        PoseSource::Clip { clip, time_secs } => {
            format!("at {time_secs:.3} s of {}", rig.clips[clip].label())
        }
    };
    let index = vertex.in_surface();
    let node = rig.parts[part].node.0;
    let primitive = surface.primitive_of(index);
    format!(
        "Vertex {index} of {} (node {node}, mesh {}, primitive {primitive}), {moment}",
        rig.part_label(part),
        surface.mesh
    )
}

fn term_lines(rig: &Rig, term: &Term) -> Vec<String> {
    let role = match term.slot {
        Some(slot) => format!("bone {}", slot.0),
        None => "rigid".to_owned(),
    };
    let mut lines = vec![format!(
        "{} ({role}, node {}), weight {}",
        rig.nodes.label(term.node),
        term.node.0,
        term.weight
    )];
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
    lines.push(vector_line("  Transformed point (world space)", term.point));
    lines.push(vector_line("  Weighted share", term.share));
    lines
}

/// What the terms come to under each method.
fn result_lines(breakdown: &BlendBreakdown) -> Vec<String> {
    let mut lines: Vec<String> = breakdown
        .ignored
        .iter()
        .map(|reason| format!("Ignored: {reason}"))
        .collect();
    let total = format_numbers(&[breakdown.total]);
    lines.push(labelled_line("Weight total", &total));
    if let Some((missing, anchor)) = breakdown.pull {
        let label = format!("Missing {missing:.4} of weight pulls to");
        lines.push(vector_line(&label, anchor));
    }
    lines.push(vector_line("LBS result (world space)", breakdown.lbs));
    lines.push(vector_line("DQS result (world space)", breakdown.dqs));
    if breakdown.lbs.is_finite() {
        let gap_mm = breakdown.lbs.distance(breakdown.dqs) * 1000.0;
        lines.push(labelled_line("LBS to DQS", &format!("{gap_mm:>9.3} mm")));
    }
    if let Some((stored, skinned)) = breakdown.stored_normal.zip(breakdown.normal) {
        let label = format!("{} normal (world space)", breakdown.method.label());
        lines.push(vector_line("Normal (mesh space)", stored));
        lines.push(vector_line(&label, skinned));
    }
    lines
}

/// The links from the world to the joint of each term. A link that several share is shown once.
fn chain_lines(rig: &Rig, pose: &Pose, terms: &[Term]) -> Vec<String> {
    let mut lines = vec!["Local transforms (node space to parent space), parents first".to_owned()];
    let mut seen = FxHashSet::default();
    for link in terms.iter().flat_map(|term| chain(rig, pose, term.node)) {
        if !seen.insert(link.node) {
            continue;
        }
        let parent = rig.nodes[link.node]
            .parent
            .map_or("the world", |parent| rig.nodes.label(parent));
        lines.push(format!("{}, in {parent}", rig.nodes.label(link.node)));
        lines.extend(link.lines().into_iter().map(|line| format!("  {line}")));
        let keys = link.played.iter().flat_map(KeyBlend::lines);
        lines.extend(keys.map(|line| format!("    {line}")));
    }
    lines
}
