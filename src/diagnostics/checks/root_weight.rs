use crate::diagnostics::rows::{having, sites_where};
use crate::diagnostics::{Check, Finding, Severity, Site, Study, View};
use crate::scene::{Influence, NodeId};

pub static CHECK: Check = Check {
    code: "root-weight",
    title: "Weight on the root bone",
    severity: Severity::Warning,
    why: "Roblox's rules for rigs forbid weight on the root bone.",
    cure: "Move the weight to the bone below it, or give the rig a new root above this one.",
    view: View::Territory,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    if !study.engine.forbids_root_weights {
        return Vec::new();
    }
    let is_root = |bone: &NodeId| rig.parent_bone(*bone).is_none();
    let sites = sites_where(study, |weights, vertex, skin| {
        let is_on_root = |each: Influence| {
            each.weight > 0.0 && skin.and_then(|skin| skin.node(each.joint)).as_ref().is_some_and(is_root)
        };
        weights.slots(vertex).any(is_on_root)
    });
    let finding = |site: Site| {
        let first = site.vertices().next()?;
        let skin = rig.skin_of(first.part())?;
        let root =
            study.scene.tidy_row(first).used().filter_map(|each| skin.node(each.joint)).find(is_root)?;
        let fault = format!("weight on {}, which is a root", rig.nodes.label(root));
        Some(Finding { joints: vec![root], ..having(study, &CHECK, site, &fault) })
    };
    sites.into_iter().filter_map(finding).collect()
}
