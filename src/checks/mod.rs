//! Finds faults, measures their damage and repairs them. `docs/findings.md` describes every check.

mod bind_evidence;
mod bind_faults;
mod causes;
mod compare;
mod context;
mod damage;
mod defects;
mod engine_errors;
mod face_names;
mod finding;
mod fix;
mod layers;
mod limb_skin;
mod neutral_bone;
mod remedies;
mod repair;
mod repair_findings;
mod rotations;
mod rounds;
mod rows;
mod site;
mod strays;
mod summary;
#[cfg(test)]
mod tests;
mod trial;
pub mod verdict;
mod walks;

pub use bind_faults::BindCause;
pub use causes::CHECKS;
pub use compare::{Comparison, Differences};
use context::CheckContext;
pub use context::WeightAnalysis;
pub use engine_errors::{EngineError, engine_errors};
pub use finding::{Check, Finding, Repair, Severity, Tier, View};
pub use fix::{FixRequest, Fixed, LimitMethod, Limited, Plan, Unmet, fix, repairable};
pub use repair::edits_of;
pub use repair_findings::RepairFindings;
pub use rounds::Refusal;
pub use site::Site;
pub use summary::Summary;
pub use verdict::{Blame, verdict};

use crate::engines::Engine;
use crate::model::Scene;
use crate::progress::Progress;

/// Every finding, worst first: what stops the file from loading, what vanishes, and then by damage
/// and severity. A note on a clip may be meant, so it comes last however far it moves the skin. It
/// returns `None` if cancelled.
pub fn diagnose(scene: &Scene, engine: Engine, progress: &Progress) -> Option<Vec<Finding>> {
    diagnose_again(scene, engine, &mut WeightAnalysis::default(), progress)
}

/// Does what [`diagnose`] does, but reuses `analysis` if no weight, skin or bone has changed since
/// that was made. It leaves its own analysis there.
pub fn diagnose_again(
    scene: &Scene,
    engine: Engine,
    analysis: &mut WeightAnalysis,
    progress: &Progress,
) -> Option<Vec<Finding>> {
    let context = CheckContext::new(scene, engine, progress).reusing(analysis);
    let mut findings = std::thread::scope(|scope| {
        // The weld takes one thread, so the checks that do without it go first and use the others.
        let _ = std::thread::Builder::new().spawn_scoped(scope, || scene.rig.weld().pieces().count);
        run_checks(&context)
    })?;
    causes::meshes::distortion::drop_if_explained(&mut findings);
    causes::clips::off_floor::drop_if_explained(&mut findings);
    trial::keep_sound_offers(scene, &mut findings, progress)?;
    findings.sort_by_key(|finding| {
        let is_refusal = finding.check.code == causes::engines::engine_refuses::CHECK.code;
        let damage = finding.damage_mm().unwrap_or(0.0).to_bits();
        let may_be_meant = finding.severity == Severity::Info && finding.check.view == View::Motion;
        std::cmp::Reverse((
            is_refusal,
            finding.vanishes,
            !may_be_meant,
            damage,
            finding.severity,
        ))
    });
    progress.is_wanted()?;
    *analysis = context.into_analysis();
    Some(findings)
}

/// The findings in the order of [`CHECKS`], or `None` if cancelled.
fn run_checks(context: &CheckContext) -> Option<Vec<Finding>> {
    let mut running_order: Vec<(usize, &Check)> = CHECKS.into_iter().enumerate().collect();
    running_order.sort_by_key(|(_, check)| {
        !causes::WITHOUT_WELD
            .iter()
            .any(|early| early.code == check.code)
    });
    let mut by_check = CHECKS.map(|_| Vec::new());
    for (done, (place, check)) in running_order.into_iter().enumerate() {
        context.progress.reached(done, CHECKS.len())?;
        let mut found = check.run(context);
        damage::measure(context, &mut found);
        by_check[place] = found;
    }
    Some(by_check.into_iter().flatten().collect())
}

/// Groups the findings by code, in the order of the worst finding of each.
pub fn grouped_by_code<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<Vec<&'a Finding>> {
    grouped_by(findings, |finding| finding.check.code)
        .into_iter()
        .map(|(_, group)| group)
        .collect()
}

/// Groups the findings by key, in the order of the first finding of each.
pub fn grouped_by<'a, K: PartialEq>(
    findings: impl IntoIterator<Item = &'a Finding>,
    key_of: impl Fn(&'a Finding) -> K,
) -> Vec<(K, Vec<&'a Finding>)> {
    let mut groups: Vec<(K, Vec<&Finding>)> = Vec::new();
    for finding in findings {
        let key = key_of(finding);
        match groups.iter_mut().find(|(group_key, _)| *group_key == key) {
            Some((_, group)) => group.push(finding),
            None => groups.push((key, vec![finding])),
        }
    }
    groups
}
