//! A weight that is negative, NaN or infinite. The repair drops it and rescales the rest.

use crate::checks::rows::{having, sites_where, tidy};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};

pub static CHECK: Check = Check {
    code: "weight-invalid",
    title: "Negative, NaN or infinite weights",
    severity: Severity::Error,
    why: "glTF forbids them. A negative weight pushes a vertex away from its bone, and a GPU \
         draws no triangle on a NaN or infinite one.",
    cure: "Drop those weights and rescale the others.",
    view: View::Strain,
    find,
    repair: Repair::judged(Tier::Safe, "Drop them", tidy),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let sites = sites_where(context, |weights, vertex, _| {
        weights
            .slots(vertex)
            .any(|each| !(0.0..f32::INFINITY).contains(&each.weight))
    });
    sites
        .into_iter()
        .map(|site| having(context, &CHECK, site, "a negative, NaN or infinite weight"))
        .collect()
}
