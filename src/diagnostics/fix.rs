//! Makes repairs, in an order in which none works from a fault that another is about to mend.

use super::{CHECKS, Check, Finding, Study, Tier};
use crate::edit::{Delta, Rules};
use crate::pose::Engine;
use crate::scene::{Progress, Scene};

/// A repair can uncover another fault, such as a stray that had only a hole round it.
const MOST_ROUNDS: usize = 8;

pub struct Plan {
    /// In the order of [`CHECKS`].
    checks: Vec<&'static Check>,
    up_to: Tier,
    is_muted: Box<dyn Fn(&Finding) -> bool + Send>,
}

impl Plan {
    pub fn only(is_wanted: impl Fn(&str) -> bool) -> Self {
        Self {
            checks: CHECKS.into_iter().filter(|check| is_wanted(check.code)).collect(),
            up_to: Tier::Offered,
            is_muted: Box::new(|_| false),
        }
    }

    pub fn without(self, is_muted: impl Fn(&Finding) -> bool + Send + 'static) -> Self {
        Self { is_muted: Box::new(is_muted), ..self }
    }

    /// The errors and warnings of the plan's checks that the scene still has.
    pub fn left_in(&self, scene: &Scene) -> Vec<Finding> {
        let progress = Progress::default();
        let study = Study::new(scene, Engine::GLTF, &progress);
        let is_relevant = |check: &&&Check| {
            self.up_to == Tier::Offered
                || check.severity > super::Severity::Info
                || check.repair.as_ref().is_some_and(|repair| repair.tier <= self.up_to)
        };
        self.checks.iter().filter(is_relevant).flat_map(|check| check.run(&study)).collect()
    }
}

pub fn repairable(up_to: Tier) -> Plan {
    Plan { up_to, ..Plan::only(|_| true) }
}

pub struct Fixed {
    pub scene: Scene,
    /// Each with just the vertices that its repair changed.
    pub repaired: Vec<Finding>,
}

/// Mends findings that are all of one check. Whatever the rules say, the result's sums are 1.
pub fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], progress: &Progress) -> Scene {
    let mendable: Vec<&Finding> = findings.iter().copied().filter(|finding| finding.tier.is_some()).collect();
    match mendable.first().and_then(|finding| finding.check.repair.as_ref()) {
        Some(repair) => (repair.run)(scene, &rules.normalizing(), &mendable, progress),
        None => scene.clone(),
    }
}

/// Repairs until nothing more changes. `None` if cancelled.
pub fn fix(scene: &Scene, rules: &Rules, plan: &Plan, progress: &Progress) -> Option<Fixed> {
    let checks: Vec<_> = plan
        .checks
        .iter()
        .filter(|check| check.repair.as_ref().is_some_and(|repair| repair.tier <= plan.up_to))
        .collect();
    let (mut fixed, mut calm) = (Fixed { scene: scene.clone(), repaired: Vec::new() }, 0);
    for (step, check) in checks.iter().cycle().take(checks.len() * MOST_ROUNDS).enumerate() {
        progress.reached(step.min(2 * checks.len()), 2 * checks.len())?;
        let mut findings = check.run(&Study::new(&fixed.scene, Engine::GLTF, progress));
        findings.retain(|finding| {
            finding.tier.is_some_and(|tier| tier <= plan.up_to) && !(plan.is_muted)(finding)
        });
        let after = repair(&fixed.scene, rules, &findings.iter().collect::<Vec<_>>(), progress);
        calm = if Delta::between(&fixed.scene, &after).is_empty() { calm + 1 } else { 0 };
        for site in findings.iter_mut().filter_map(|finding| finding.site.as_mut()) {
            let (old, new) = (&fixed.scene.weights[site.surface], &after.weights[site.surface]);
            site.indices.retain(|&vertex| old.row(vertex as usize) != new.row(vertex as usize));
        }
        fixed.repaired.extend(findings.into_iter().filter(|finding| {
            calm == 0 && finding.site.as_ref().is_none_or(|site| !site.indices.is_empty())
        }));
        fixed.scene = after;
        if calm == checks.len() {
            break;
        }
    }
    Some(fixed)
}
