//! Finds faults, measures their damage and repairs them. `docs/findings.md` describes every check.

mod bind_evidence;
mod checks;
mod compare;
mod damage;
mod face_names;
mod finding;
mod fix;
mod rotations;
mod rows;
mod study;
#[cfg(test)]
mod tests;
mod verdict;

pub use checks::CHECKS;
pub use compare::{Comparison, Differences};
pub use damage::{EngineError, engine_errors};
pub use finding::{BindCause, Check, Finding, Repair, Severity, Site, Tier, View};
pub use fix::{Fixed, Plan, fix, repair, repairable};
use study::Study;
pub use verdict::{Blame, verdict};

use crate::pose::Engine;
use crate::scene::{Progress, Scene};

/// Every finding, worst first: by damage, and where there is none to speak of, by severity. `None` if cancelled.
pub fn diagnose(scene: &Scene, engine: Engine, progress: &Progress) -> Option<Vec<Finding>> {
    let study = Study::new(scene, engine, progress);
    let mut findings = Vec::new();
    for (done, check) in CHECKS.iter().enumerate() {
        progress.reached(done, CHECKS.len())?;
        let mut found = check.run(&study);
        damage::measure(&study, &mut found);
        findings.extend(found);
    }
    findings.sort_by(|a, b| {
        b.damage_mm()
            .unwrap_or(0.0)
            .total_cmp(&a.damage_mm().unwrap_or(0.0))
            .then(b.severity.cmp(&a.severity))
    });
    progress.is_wanted().map(|()| findings)
}

/// The findings of each code together, in the order of their worst.
pub fn grouped_by_code(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| group[0].check.code == finding.check.code) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}
