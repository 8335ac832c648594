//! A morph that opens a seam, or that leaves behind a piece which lies on the skin that it moves.

use std::collections::BTreeMap;

use crate::animation::PoseSpec;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Scene, VertexId, sorted_set};
use crate::ops::morphs::{Underlay, close_seams, open_seams};
use crate::ops::{Context, EditError, Edited};
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "morph-tears",
    title: "A morph leaves part of the mesh behind",
    severity: Severity::Warning,
    why: "The morph was made on one piece, or the mesh was cut or dressed after it was made.",
    cure: "Have the copies of a point move together, and a piece follow the skin that it lies on.",
    view: View::Morph,
    find,
    repair: Repair::judged(Tier::All, "Make it follow", repair),
};

/// What one morph leaves behind.
#[derive(Default)]
struct Left {
    vertices: Vec<VertexId>,
    metres: f32,
}

/// By control.
fn pieces_left(underlay: &Underlay) -> BTreeMap<usize, Left> {
    let mut by_control = BTreeMap::<usize, Left>::new();
    for piece in underlay.left_behind() {
        let left = by_control.entry(piece.control).or_default();
        left.vertices = sorted_set([&left.vertices[..], &piece.vertices].concat());
        left.metres = left.metres.max(piece.metres);
    }
    by_control
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    if rig
        .surfaces
        .iter()
        .all(|surface| surface.morphs.deltas.is_empty())
    {
        return Vec::new();
    }
    let underlay = Underlay::new(context.scene);
    let finding = |control: usize, left: &Left, what: &str| {
        let control = &underlay.controls[control];
        let mesh = rig.mesh_label(rig.parts[left.vertices[0].part()].node);
        Finding {
            site: context.sites(&left.vertices).into_iter().next(),
            damage: Some(left.metres),
            worst: Some(PoseSpec::of_morph(control)),
            misplaces: false,
            ..CHECK.finding(format!(
                "{what} {} of {mesh}",
                count_vertices(left.vertices.len())
            ))
        }
    };
    let mut findings = Vec::new();
    for seam in open_seams(&underlay) {
        let left = Left {
            vertices: seam.lagging.into_keys().collect(),
            metres: seam.metres,
        };
        findings.push(finding(seam.control, &left, "A seam opens at"));
    }
    for (control, left) in pieces_left(&underlay) {
        // Only the maker knows whether the piece was meant to follow.
        findings.push(Finding {
            tier: Some(Tier::Offered),
            ..finding(control, &left, "The skin moves without")
        });
    }
    findings
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let underlay = Underlay::new(scene);
    let is_asked = |control: usize, tier: Tier| {
        let moment = Some(PoseSpec::of_morph(&underlay.controls[control]));
        findings
            .iter()
            .any(|finding| finding.worst == moment && finding.tier == Some(tier))
    };
    let mended = scene.with_rig(|rig| {
        let mut seams = open_seams(&underlay);
        seams.retain(|seam| is_asked(seam.control, Tier::All));
        close_seams(&underlay, rig, &seams);
        for (control, left) in pieces_left(&underlay) {
            if is_asked(control, Tier::Offered) {
                underlay.make_follow(rig, &left.vertices, &[control]);
            }
        }
    });
    Ok(mended.into())
}
