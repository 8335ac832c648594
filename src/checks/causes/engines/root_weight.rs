//! Weight on a root bone, which Roblox forbids.

use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{Influence, NodeId, Scene, sorted_set};
use crate::ops::skeleton::{add_root_above, require_whole_skins};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "root-weight",
    title: "Weight on the root bone",
    severity: Severity::Warning,
    why: "Roblox's rules for rigs forbid weight on the root bone.",
    cure: "Give the rig a new root above this one, which moves nothing.",
    view: View::Territory,
    find,
    repair: Repair::exact(Tier::Engine, "Add a root", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    if !context.engine.forbids_root_weights {
        return Vec::new();
    }
    let is_root = |bone: &NodeId| rig.parent_bone(*bone).is_none();
    let sites = sites_where(context, |weights, vertex, skin| {
        let is_on_root = |each: Influence| {
            each.weight > 0.0
                && skin
                    .and_then(|skin| skin.node(each.joint))
                    .as_ref()
                    .is_some_and(is_root)
        };
        weights.slots(vertex).any(is_on_root)
    });
    let finding = |site: Site| {
        let first = site.vertices().next()?;
        let skin = rig.skin_of(first.part())?;
        let root = context
            .scene
            .tidy_row(first)
            .used()
            .filter_map(|each| skin.node(each.joint))
            .find(is_root)?;
        let fault = format!("weight on {}, which is a root", rig.nodes.label(root));
        let tier = require_whole_skins(rig).is_ok().then_some(Tier::Engine);
        Some(Finding {
            joints: vec![root],
            tier,
            misplaces: false,
            ..having(context, &CHECK, site, &fault)
        })
    };
    sites.into_iter().filter_map(finding).collect()
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let roots = findings.iter().flat_map(|finding| &finding.joints).copied();
    let roots = sorted_set(roots.collect());
    let repaired = scene.with_rig(|rig| {
        for root in roots {
            add_root_above(rig, root);
        }
    });
    Ok(repaired.into())
}
