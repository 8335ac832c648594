//! Makes the repair that a check offers.

use super::finding::Finding;
use crate::model::Scene;
use crate::ops::{AnyEdit, Context, EditError, Edited};

/// Makes the repair of findings that are all of one check, without judging its result.
pub(super) fn repair(
    scene: &Scene,
    context: &Context,
    findings: &[&Finding],
) -> Result<Edited, EditError> {
    let mendable: Vec<&Finding> = findings
        .iter()
        .copied()
        .filter(|finding| finding.tier.is_some())
        .collect();
    let Some(repair) = mendable
        .first()
        .and_then(|finding| finding.check.repair.as_ref())
    else {
        return Ok(scene.clone().into());
    };
    let rules = context.rules.normalizing();
    (repair.run)(
        scene,
        &Context {
            rules: &rules,
            ..*context
        },
        &mendable,
    )
}

/// The repair of a check whose findings each name their edit. If one of the edits fails, the
/// others are still made, and the result says why.
pub(super) fn by_their_edits(
    scene: &Scene,
    context: &Context,
    findings: &[&Finding],
) -> Result<Edited, EditError> {
    let mut repaired = Edited::from(scene.clone());
    for edit in edits_of(findings) {
        match edit.make(&repaired.scene, context) {
            Ok(edited) => repaired.scene = edited.scene,
            Err(EditError::Cancelled) => return Err(EditError::Cancelled),
            Err(cause) => repaired.refusals.push(cause),
        }
    }
    Ok(repaired)
}

/// The edits that these findings name, each once.
pub fn edits_of(findings: &[&Finding]) -> Vec<AnyEdit> {
    let mut edits = Vec::new();
    for edit in findings.iter().filter_map(|finding| finding.edit.as_ref()) {
        if !edits.contains(edit) {
            edits.push(edit.clone());
        }
    }
    edits
}
