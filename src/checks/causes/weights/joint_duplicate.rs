//! One bone with weight in two slots of a vertex.

use crate::checks::rows::{having, sites_where, tidy};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};

pub static CHECK: Check = Check {
    code: "joint-duplicate",
    title: "A bone is listed twice on a vertex",
    severity: Severity::Error,
    why: "glTF forbids it, and it wastes a slot. Engines add the two weights up.",
    cure: "Merge the two weights.",
    view: View::Distribution,
    find,
    repair: Repair::exact(Tier::Safe, "Merge", tidy),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let sites = sites_where(context, |weights, vertex, _| {
        let used = weights.slots(vertex).filter(|each| each.weight != 0.0);
        used.clone().enumerate().any(|(at, each)| {
            used.clone()
                .take(at)
                .any(|earlier| earlier.joint == each.joint)
        })
    });
    sites
        .into_iter()
        .map(|site| having(context, &CHECK, site, "one bone in two slots"))
        .collect()
}
