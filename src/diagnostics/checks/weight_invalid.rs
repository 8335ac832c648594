use crate::diagnostics::rows::{having, sites_where, tidy};
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};

pub static CHECK: Check = Check {
    code: "weight-invalid",
    title: "Negative, NaN or infinite weights",
    severity: Severity::Error,
    why: "A negative weight pushes a vertex away from its bone, and a NaN makes its triangles vanish on a GPU.",
    cure: "Drop those weights and rescale the others.",
    view: View::Strain,
    find,
    repair: Some(Repair { tier: Tier::Safe, verb: "Drop them", run: tidy }),
};

fn find(study: &Study) -> Vec<Finding> {
    let sites = sites_where(study, |weights, vertex, _| {
        weights.slots(vertex).any(|each| !(0.0..f32::INFINITY).contains(&each.weight))
    });
    sites.into_iter().map(|site| having(study, &CHECK, site, "a negative, NaN or infinite weight")).collect()
}
