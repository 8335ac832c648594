//! The edit that repairs findings.

use std::fmt;
use std::sync::Arc;

use super::finding::Finding;
use super::trial::repair_if_sound;
use crate::model::{Rig, Scene};
use crate::ops::{AnyEdit, Context, Declaration, Edit, EditError, Edited, Subject};

/// Repairs findings that are all of one check. Whatever the rules say, the result's sums are 1.
#[derive(Clone)]
pub struct RepairFindings(Arc<[Finding]>);

impl RepairFindings {
    pub fn new(findings: impl Into<Arc<[Finding]>>) -> Self {
        Self(findings.into())
    }

    fn title(&self) -> &'static str {
        self.0
            .first()
            .map_or("nothing", |finding| finding.check.title)
    }
}

impl Edit for RepairFindings {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Repair",
        "Make the repair that a finding offers",
    );

    fn label(&self, _: &Rig) -> String {
        format!("Repair ({})", self.title())
    }

    fn effort(&self, _: usize, _: usize) -> usize {
        usize::MAX
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        repair_if_sound(scene, context, &Vec::from_iter(self.0.iter()))
    }
}

impl PartialEq for RepairFindings {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for RepairFindings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the repair of {}", self.title())
    }
}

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
