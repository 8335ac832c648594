//! Weights that the chosen engine drops. With no engine chosen, a vertex with more than 4 is a
//! note.

use std::cell::LazyCell;

use crate::animation::EngineView;
use crate::checks::damage::measure_against;
use crate::checks::finding::vertices_of;
use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::engines::Engine;
use crate::model::{SET_WIDTH, Scene};
use crate::ops::fit_limit;
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "influence-limit",
    title: "More influences than engines read",
    severity: Severity::Warning,
    why: "The engine drops the rest, so these vertices do not go where they did in the \
         modelling tool.",
    cure: "Limit the influences by best fit, which keeps the motion better than dropping the \
         lightest.",
    view: View::EngineError,
    find,
    repair: Repair::judged(Tier::Engine, "Limit by best fit", repair),
};

fn most_influences(context: &CheckContext, site: &Site) -> usize {
    let weights = &context.scene.weights[site.surface];
    site.indices
        .iter()
        .map(|&vertex| weights.used_count(vertex))
        .fold(0, usize::max)
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(limit) = context.engine.influences else {
        return beyond_most_engines(context);
    };
    let sites = sites_where(context, |weights, vertex, skin| {
        skin.is_some() && context.engine.drops_weight(weights, vertex)
    });
    let truth = LazyCell::new(|| EngineView::new(Engine::AS_AUTHORED, context.scene).scene);
    let finding = |site: Site| {
        let most = most_influences(context, &site);
        let label = context.engine.label;
        let fault = if most > limit {
            format!("up to {most} influences, and {label} reads {limit}")
        } else {
            format!("weights beyond the first {limit} slots, which are all that {label} reads")
        };
        let mut finding = Finding {
            limit: Some(limit),
            ..having(context, &CHECK, site, &fault)
        };
        measure_against(context, &mut finding, &truth);
        finding
    };
    sites.into_iter().map(finding).collect()
}

/// With no engine chosen, nothing is dropped, so this is a note.
fn beyond_most_engines(context: &CheckContext) -> Vec<Finding> {
    let surfaces = &context.scene.weights;
    if surfaces.iter().all(|weights| weights.widest() <= SET_WIDTH) {
        return Vec::new();
    }
    let sites = sites_where(context, |weights, vertex, skin| {
        skin.is_some() && Engine::THREE_JS.drops_weight(weights, vertex)
    });
    let finding = |site: Site| {
        let fault = match most_influences(context, &site) {
            ..=SET_WIDTH => {
                "weights beyond the first 4 slots, and most engines read only 4 or 8".to_owned()
            }
            most => format!("up to {most} influences, and most engines read only 4 or 8"),
        };
        Finding {
            severity: Severity::Info,
            limit: Some(SET_WIDTH),
            why: "Babylon.js and Godot read 8, and most other engines 4. Each drops the \
                 rest; choose one to see how far that moves the skin."
                .to_owned(),
            ..having(context, &CHECK, site, &fault)
        }
    };
    sites.into_iter().map(finding).collect()
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let Some(limit) = findings[0].limit else {
        return Ok(scene.clone().into());
    };
    let fitted = fit_limit(
        scene,
        context.rules,
        &vertices_of(findings),
        limit,
        context.progress,
    );
    Ok(fitted.ok_or(EditError::Cancelled)?.into())
}
