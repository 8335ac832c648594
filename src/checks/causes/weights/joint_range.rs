//! A bone number outside the skin, even with a weight of 0. The repair keeps the sound weights and
//! fills the lost share.

use crate::checks::finding::vertices_of;
use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Row, Scene};
use crate::ops::surrounding_rows;
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "joint-range",
    title: "Weights on bones that do not exist",
    severity: Severity::Error,
    why: "The engine reads past its list of bone matrices, and what it finds there is \
         anyone's guess. Rigscope lets that weight move nothing.",
    cure: "Drop the missing bone, and give its share to the bones that the surrounding \
         surface follows.",
    view: View::Strain,
    find,
    repair: Repair::judged(Tier::Safe, "Drop and fill", repair),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    // The validator demands this even of a slot whose weight is 0.
    let sites = sites_where(context, |weights, vertex, skin| {
        skin.is_some_and(|skin| {
            weights
                .slots(vertex)
                .any(|each| each.joint.index() >= skin.joints.len())
        })
    });
    let fault = "a bone number that the skin does not have";
    sites
        .into_iter()
        .map(|site| having(context, &CHECK, site, fault))
        .collect()
}

/// The sound weights stay, and the lost share goes to what the surroundings have beyond them.
fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let vertices = vertices_of(findings);
    let lost_weight = |vertex| {
        (scene.row(vertex).tidied(usize::MAX).total() - scene.tidy_row(vertex).total()).max(0.0)
    };
    let to_fill: Vec<_> = vertices
        .iter()
        .copied()
        .filter(|&vertex| lost_weight(vertex) > 0.0 || scene.tidy_row(vertex).is_empty())
        .collect();
    let suggested = surrounding_rows(scene, &to_fill);
    let repaired = scene.with_rows(&vertices, |_, vertex| {
        let sound = scene.tidy_row(vertex);
        let Ok(at) = to_fill.binary_search(&vertex) else {
            return rules.settle(scene, vertex, sound, None);
        };
        let beyond = Row::mix([(&suggested[at], 1.0), (&sound, -1.0)])
            .normalized(Default::default())
            .unwrap_or_default();
        let share = if sound.is_empty() {
            1.0
        } else {
            lost_weight(vertex)
        };
        rules.settle_spread(scene, vertex, Row::mix([(&sound, 1.0), (&beyond, share)]))
    });
    Ok(repaired.into())
}
