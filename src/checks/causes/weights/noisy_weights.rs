//! A region of at least 30 points and 1% of the mesh that has four weights over 0.05, and lies 1.5
//! times as far from each of their joints as from its main bone. The repair prunes below 0.1, to
//! three.

use rayon::prelude::*;

use crate::animation::MeshSkeleton;
use crate::checks::finding::vertices_of;
use crate::checks::rows::having;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Influence, Point, Scene, Weld};
use crate::ops::{Context, EditError, Edited};
use crate::ops::{prune, top_limit};

pub static CHECK: Check = Check {
    code: "noisy-weights",
    title: "Wide regions on many bones",
    severity: Severity::Info,
    why: "Skin that follows four bones far from any joint looks soft and rubbery. Automatic \
         weights often leave it so.",
    cure: "Prune the light weights.",
    view: View::Distribution,
    find,
    repair: Repair::judged(Tier::Offered, "Prune", repair),
};

/// A weight above this counts as a real influence.
const REAL_WEIGHT: f32 = 0.05;
/// A noisy vertex has at least this many real influences.
const NOISY_INFLUENCES: usize = 4;
/// A vertex is away from a joint if it lies this many times as far from it as from its main bone.
const AWAY_FROM_JOINT_RATIO: f32 = 1.5;
/// A region is wide if it has this share of the mesh's points, and this many.
const LEAST_REGION_SHARE: f32 = 0.01;
const LEAST_REGION_POINTS: usize = 30;
const PRUNE_BELOW: f32 = 0.1;

fn find(context: &CheckContext) -> Vec<Finding> {
    let weld = context.rig.weld();
    let skeletons = context.skeletons();
    let noisy: Vec<Point> = weld
        .par_all()
        .filter(|&point| is_noisy(context.scene, weld, skeletons, point))
        .collect();
    let least_points = LEAST_REGION_POINTS.max((weld.len() as f32 * LEAST_REGION_SHARE) as usize);
    let wide: Vec<Point> = weld
        .patches(&noisy)
        .into_iter()
        .filter(|patch| patch.len() >= least_points)
        .flatten()
        .collect();
    let fault = "four or more real influences, away from any joint";
    context
        .sites_of(&wide)
        .into_iter()
        .map(|site| having(context, &CHECK, site, fault))
        .collect()
}

fn is_noisy(scene: &Scene, weld: &Weld, skeletons: &[MeshSkeleton], point: Point) -> bool {
    let vertex = weld.vertex(point);
    let is_real = |each: &Influence| each.weight > REAL_WEIGHT;
    let slots = scene.influences(vertex.part()).slots(vertex.in_surface());
    if slots.filter(is_real).count() < NOISY_INFLUENCES {
        return false;
    }
    let row = scene.tidy_row(vertex);
    let Some(main) = row.slots().first() else {
        return false;
    };
    let position = scene.rig.position(vertex);
    let skeleton = &skeletons[weld.skin(&scene.rig, point)];
    let least_distance = AWAY_FROM_JOINT_RATIO * skeleton.distance(main.joint, position);
    row.used()
        .filter(is_real)
        .all(|each| skeleton.origins[each.joint.index()].distance(position) > least_distance)
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let vertices = vertices_of(findings);
    let pruned = prune(scene, rules, &vertices, PRUNE_BELOW);
    Ok(top_limit(&pruned, rules, &vertices, NOISY_INFLUENCES - 1).into())
}
