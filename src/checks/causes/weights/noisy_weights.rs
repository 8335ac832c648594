//! A region of at least 30 points and 1% of the mesh that has four weights over 0.05, and lies 1.5
//! times as far from each of their joints as from its main bone. The repair prunes below 0.1, to
//! three.

use rayon::prelude::*;

use crate::checks::finding::vertices_of;
use crate::checks::rows::having;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{Point, Scene};
use crate::ops::{Rules, prune, top_limit};
use crate::progress::Progress;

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

const REAL: f32 = 0.05;
const MANY: usize = 4;
/// Away from a joint is this many times as far from it as from the vertex's main bone.
const AWAY: f32 = 1.5;
/// A region is wide from this share of the mesh, and this many points.
const WIDE: (f32, usize) = (0.01, 30);
const PRUNE_BELOW: f32 = 0.1;

fn find(context: &CheckContext) -> Vec<Finding> {
    let (rig, weld, skeletons) = (context.rig, context.rig.weld(), context.skeletons());
    let is_noisy = |&point: &Point| {
        let vertex = weld.vertex(point);
        if context
            .scene
            .influences(vertex.part())
            .slots(vertex.index())
            .filter(|each| each.weight > REAL)
            .count()
            < MANY
        {
            return false;
        }
        let (row, position, skeleton) = (
            context.scene.tidy_row(vertex),
            rig.position(vertex),
            &skeletons[weld.skin(rig, point)],
        );
        let Some(thickness) = row
            .slots()
            .first()
            .map(|main| skeleton.distance(main.joint, position))
        else {
            return false;
        };
        row.used()
            .filter(|each| each.weight > REAL)
            .all(|each| skeleton.origins[each.joint.index()].distance(position) > AWAY * thickness)
    };
    let noisy: Vec<Point> = weld.par_all().filter(is_noisy).collect();
    let least = WIDE.1.max((weld.len() as f32 * WIDE.0) as usize);
    let wide: Vec<Point> = weld
        .patches(&noisy)
        .into_iter()
        .filter(|patch| patch.len() >= least)
        .flatten()
        .collect();
    context
        .sites_of(&wide)
        .into_iter()
        .map(|site| {
            having(
                context,
                &CHECK,
                site,
                "four or more real influences, away from any joint",
            )
        })
        .collect()
}

fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let vertices = vertices_of(findings);
    top_limit(
        &prune(scene, rules, &vertices, PRUNE_BELOW),
        rules,
        &vertices,
        MANY - 1,
    )
}
