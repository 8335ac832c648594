use crate::diagnostics::damage::worst_distance;
use crate::diagnostics::finding::vertices_of;
use crate::diagnostics::rows::{having, sites_where};
use crate::diagnostics::{Check, Finding, Repair, Severity, Site, Study, Tier, View};
use crate::edit::{Rules, fit_limit};
use crate::pose::{Engine, EngineView};
use crate::scene::{Progress, Scene};

pub static CHECK: Check = Check {
    code: "influence-limit",
    title: "More influences than the engine reads",
    severity: Severity::Warning,
    why: "The engine drops the rest, so these vertices do not go where they did in the modelling tool.",
    cure: "Limit the influences by best fit, which keeps the motion far better than dropping the lightest.",
    view: View::EngineError,
    find,
    repair: Some(Repair { tier: Tier::Offered, verb: "Limit by best fit", run: repair }),
};

fn find(study: &Study) -> Vec<Finding> {
    let Some(limit) = study.engine.influences else { return Vec::new() };
    let sites = sites_where(study, |weights, vertex, skin| {
        skin.is_some() && study.engine.drops_weight(weights, vertex)
    });
    let truth = std::cell::LazyCell::new(|| EngineView::new(Engine::AS_AUTHORED, study.scene).scene);
    let finding = |site: Site| {
        let most = site
            .indices
            .iter()
            .map(|&vertex| study.scene.weights[site.surface].used_count(vertex as usize))
            .fold(0, usize::max);
        let (damage, worst) = worst_distance(
            [(&study.view().scene, study.poses()), (&truth, study.poses())],
            &site.vertices().collect::<Vec<_>>(),
        );
        let fault = match most > limit {
            true => format!("up to {most} influences, and {} reads {limit}", study.engine.label),
            false => format!(
                "weights beyond the first {limit} slots, which are all that {} reads",
                study.engine.label
            ),
        };
        Finding {
            limit: Some(limit),
            damage: Some(damage),
            worst: Some(worst),
            ..having(study, &CHECK, site, &fault)
        }
    };
    sites.into_iter().map(finding).collect()
}

fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], progress: &Progress) -> Scene {
    findings[0]
        .limit
        .and_then(|limit| fit_limit(scene, rules, &vertices_of(findings), limit, progress))
        .unwrap_or_else(|| scene.clone())
}
