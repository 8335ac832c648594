//! Makes repairs, in an order in which none works from a fault that another is about to mend.

use super::causes::engines::influence_limit;
use super::rounds::{Refusal, Repairs};
use super::{CHECKS, Check, CheckContext, Finding, Severity, Tier};
use crate::engines::Engine;
use crate::model::Scene;
use crate::ops;
use crate::ops::{Context, Delta, LimitErrors, Rules, Targets};
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LimitMethod {
    /// The joints and weights that best reproduce the motion
    Fit,
    /// The largest weights, normalized
    Top,
}

/// Which repairs to make.
pub struct Plan {
    /// They are in the order of [`CHECKS`].
    checks: Vec<&'static Check>,
    up_to: Tier,
    /// The repairs that this engine needs are made too.
    engine: Engine,
    limit: Option<(usize, LimitMethod)>,
    is_muted: Box<dyn Fn(&Finding) -> bool + Send + Sync>,
}

impl Plan {
    pub fn only(is_wanted: impl Fn(&str) -> bool) -> Self {
        Self {
            checks: CHECKS
                .into_iter()
                .filter(|check| is_wanted(check.code))
                .collect(),
            up_to: Tier::Offered,
            engine: Engine::GLTF,
            limit: None,
            is_muted: Box::new(|_| false),
        }
    }

    pub fn without(self, is_muted: impl Fn(&Finding) -> bool + Send + Sync + 'static) -> Self {
        Self {
            is_muted: Box::new(is_muted),
            ..self
        }
    }

    /// Also makes the file right for this engine.
    pub fn for_engine(self, engine: Engine) -> Self {
        let is_for_engines = |check: &Check| {
            check
                .repair
                .as_ref()
                .is_some_and(|repair| repair.tier == Tier::Engine)
        };
        let is_wanted = |check: &&Check| {
            self.checks.iter().any(|own| own.code == check.code)
                || (engine != Engine::GLTF && is_for_engines(check))
        };
        Self {
            checks: CHECKS.into_iter().filter(is_wanted).collect(),
            engine,
            ..self
        }
    }

    /// Also leaves at most this many influences on a vertex.
    pub fn limited_to(self, limit: Option<(usize, LimitMethod)>) -> Self {
        Self { limit, ..self }
    }

    fn includes(&self, tier: Tier) -> bool {
        if tier == Tier::Engine {
            self.engine != Engine::GLTF
        } else {
            tier <= self.up_to
        }
    }

    fn makes_repair_of(&self, check: &Check) -> bool {
        check
            .repair
            .as_ref()
            .is_some_and(|repair| self.includes(repair.tier))
    }

    /// Makes every repair but the limit on influences, which has to come last.
    fn make(&self, repairs: &mut Repairs, context: &Context) -> Option<()> {
        let mut checks = self.checks.clone();
        checks.retain(|check| {
            self.makes_repair_of(check) && check.code != influence_limit::CHECK.code
        });
        repairs.until_settled(&checks, self.engine, |finding| self.mends(finding), context)
    }

    fn mends(&self, finding: &Finding) -> bool {
        finding.tier.is_some_and(|tier| self.includes(tier)) && !(self.is_muted)(finding)
    }

    fn mendable(&self, check: &Check, scene: &Scene, progress: &Progress) -> Vec<Finding> {
        let mut findings = check.run(&CheckContext::new(scene, self.engine, progress));
        findings.retain(|finding| self.mends(finding));
        findings
    }

    /// The findings of the plan's checks that the scene still has. Unless the checks were asked for
    /// by name, notes that the plan would not repair are left out.
    pub fn left_in(&self, fixed: &Fixed) -> Vec<Finding> {
        let progress = Progress::default();
        let context = CheckContext::new(&fixed.scene, self.engine, &progress);
        let is_named = self.up_to == Tier::Offered;
        let is_relevant = |check: &&&Check| {
            is_named || check.severity > Severity::Info || self.makes_repair_of(check)
        };
        let found = self
            .checks
            .iter()
            .filter(is_relevant)
            .filter(|check| !fixed.passed.contains(&check.code))
            .flat_map(|check| check.run(&context));
        let mut left: Vec<Finding> = found
            .filter(|finding| {
                is_named || finding.severity > Severity::Info || finding.tier != Some(Tier::Engine)
            })
            .collect();
        // These are not measured, so any fault that is left may be the cause of a distortion.
        if left
            .iter()
            .any(|each| each.symptom.is_none() && each.severity > Severity::Info)
        {
            left.retain(|each| each.symptom.is_none());
        }
        left
    }
}

pub fn repairable(up_to: Tier) -> Plan {
    Plan {
        up_to,
        ..Plan::only(|_| true)
    }
}

/// The repairs that a user asked for.
pub struct FixRequest<'a> {
    /// The codes of the checks to repair. If there are any, `all` does not count.
    pub only: &'a [String],
    pub all: bool,
    pub engine: Engine,
    pub limit: Option<(usize, LimitMethod)>,
}

/// A code was named whose repair depends on an engine, and no engine was.
pub enum Unmet<'a> {
    InfluenceLimit,
    Engine(&'a str),
}

impl FixRequest<'_> {
    pub fn plan(&self) -> Plan {
        let repairs = match self.only {
            [] => repairable(if self.all { Tier::All } else { Tier::Safe }),
            codes => Plan::only(|code| codes.iter().any(|each| each == code)),
        };
        repairs.for_engine(self.engine).limited_to(self.limit)
    }

    pub fn unmet_code(&self) -> Option<Unmet<'_>> {
        if self.engine != Engine::GLTF {
            return None;
        }
        self.only.iter().find_map(|code| match code.as_str() {
            "influence-limit" => self.limit.is_none().then_some(Unmet::InfluenceLimit),
            code => code.starts_with("engine-").then_some(Unmet::Engine(code)),
        })
    }
}

pub struct Fixed {
    pub scene: Scene,
    /// Each finding has just the vertices that its repair changed.
    pub repaired: Vec<Finding>,
    pub limited: Option<Limited>,
    /// The repairs that were tried and could not be made.
    pub refusals: Vec<Refusal>,
    /// The codes of the checks that are known to find nothing in the scene.
    passed: Vec<&'static str>,
}

/// What limiting the influences did.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Limited {
    pub influences: usize,
    pub method: LimitMethod,
    pub vertices_changed: usize,
    /// It is not worked out for [`LimitMethod::Top`].
    pub fit: Option<LimitErrors>,
    pub top: LimitErrors,
}

/// Makes the repairs of the plan, and then limits the influences. It returns `None` if cancelled.
pub fn fix(scene: &Scene, rules: &Rules, plan: &Plan, progress: &Progress) -> Option<Fixed> {
    let mut repairs = Repairs::new(scene);
    plan.make(&mut repairs, &Context::new(rules, progress))?;
    let over_engines_limit = if plan.includes(Tier::Engine) {
        plan.mendable(&influence_limit::CHECK, &repairs.scene, progress)
    } else {
        Vec::new()
    };
    let engines_count = over_engines_limit.first().and_then(|finding| finding.limit);
    let requested_count = plan.limit.map(|(count, _)| count);
    let mut limited = None;
    if let Some(count) = requested_count.into_iter().chain(engines_count).min() {
        repairs.repaired.extend(over_engines_limit);
        let rules = rules.normalizing().capped(count);
        let context = Context::new(&rules, progress);
        let method = plan.limit.map_or(LimitMethod::Fit, |(_, method)| method);
        limited = Some(limit(&mut repairs.scene, count, method, &context)?);
        // Other weights can bring a fault to light, and a second run must find nothing left to do.
        plan.make(&mut repairs, &context)?;
    }
    let Repairs {
        scene,
        repaired,
        refusals,
        passed,
    } = repairs;
    Some(Fixed {
        scene,
        repaired,
        limited,
        refusals,
        passed,
    })
}

fn limit(
    scene: &mut Scene,
    count: usize,
    method: LimitMethod,
    context: &Context,
) -> Option<Limited> {
    let before = scene.clone();
    let vertices = Targets::everything(&before).vertices;
    let largest = ops::top_limit(&before, context.rules, &vertices, count);
    *scene = match method {
        LimitMethod::Fit => {
            ops::fit_limit(&before, context.rules, &vertices, count, context.progress)?
        }
        LimitMethod::Top => largest.clone(),
    };
    let [chosen, top] = LimitErrors::of(&before, &vertices, count, [scene, &largest]);
    Some(Limited {
        influences: count,
        method,
        vertices_changed: Delta::between(&before, scene).vertex_count(),
        fit: (method == LimitMethod::Fit).then_some(chosen),
        top,
    })
}
