//! Pieces that show their inside. `ops::facing` finds them, and passes over outline shells.
//!
//! Nine tenths of such a piece wind against its normals, or it is closed and one-sided and faces
//! inward. An outline shell has the box of a sound piece. A cavity inside the body is passed over
//! too.

use crate::checks::finding::vertices_of;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{Scene, sorted_set};
use crate::ops::facing::{InsideOut, inside_out_pieces, turn_out};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "inside-out",
    title: "A piece is inside out",
    severity: Severity::Warning,
    why: "Its triangles face inward, as a mirrored copy's do, so an engine culls its outside \
         and draws its inside.",
    cure: "Turn it right side out, which moves nothing.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Turn right side out", repair),
};

/// Pieces that have the same fault are one finding on each mesh.
fn find(context: &CheckContext) -> Vec<Finding> {
    let mut pieces = inside_out_pieces(context.rig);
    let kind = |piece: &InsideOut| (piece.turns_triangles, piece.turns_normals, piece.is_sure);
    pieces.sort_by_key(kind);
    let mut findings = Vec::new();
    for alike in pieces.chunk_by(|a, b| kind(a) == kind(b)) {
        let vertices = alike.iter().flat_map(|piece| &piece.vertices).copied();
        for site in context.sites(&sorted_set(vertices.collect())) {
            findings.push(finding(context, &alike[0], site));
        }
    }
    findings
}

/// A finding for a site whose pieces all have the same fault as this one.
fn finding(context: &CheckContext, piece: &InsideOut, site: Site) -> Finding {
    let (verbs, fault) = if !piece.turns_triangles {
        (["has", "have"], "normals that point inward")
    } else if piece.turns_normals {
        (["is on", "are on"], "a closed piece that faces inward")
    } else {
        (
            ["is", "are"],
            "on triangles that wind against their normals",
        )
    };
    let message = format!("{} {fault}", context.subject(&site, verbs));
    let why = if piece.turns_triangles {
        CHECK.why
    } else {
        "The triangles face outward and their normals inward, so the piece is lit from the \
         wrong side."
    };
    Finding {
        site: Some(site),
        tier: Some(if piece.is_sure {
            Tier::All
        } else {
            Tier::Offered
        }),
        misplaces: false,
        why: why.to_owned(),
        ..CHECK.finding(message)
    }
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let named = vertices_of(findings);
    let mut pieces = inside_out_pieces(&scene.rig);
    pieces.retain(|piece| {
        piece
            .vertices
            .iter()
            .any(|vertex| named.binary_search(vertex).is_ok())
    });
    Ok(turn_out(scene, &pieces).into())
}
