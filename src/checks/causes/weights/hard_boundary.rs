//! Bones that meet with no falloff.
//!
//! Eight or more points lie on edges between two bones with at least 0.95 each, and those edges are
//! shorter than half their distance from the joint. Longer edges are a low-poly mesh's own falloff.

use rayon::prelude::*;
use std::collections::BTreeMap;

use super::stray_weight;
use super::unweighted;
use super::unweighted::is_neutral;
use crate::checks::finding::vertices_of;
use crate::checks::{Check, CheckContext, Finding, Plan, Repair, Severity, Tier, View, fix};
use crate::model::{Point, Scene, sorted_set};
use crate::ops::{Rules, smooth};
use crate::progress::Progress;

pub static CHECK: Check = Check {
    code: "hard-boundary",
    title: "Bones meet with no falloff",
    severity: Severity::Warning,
    why: "One row of edges takes the whole bend, so the skin creases on the inside and tears \
         on the outside.",
    cure: "Smooth the boundary, or paint a wider falloff.",
    view: View::Blend,
    find,
    repair: Repair::judged(Tier::Offered, "Smooth", repair),
};

/// Both ends of the edge are at least this much on their own, different bones.
const SOLE: f32 = 0.95;
/// A longer edge, against its distance from the joint, is a falloff in itself: low-poly meshes are
/// made so.
const SHORT: f32 = 0.5;
const LEAST_POINTS: usize = 8;
const ROUNDS: usize = 4;

fn find(context: &CheckContext) -> Vec<Finding> {
    let (rig, weld) = (context.rig, context.rig.weld());
    let (leading, skeletons) = (context.leading(), context.skeletons());
    let stray = context.stray_points();
    let sole = |point: Point| {
        let first = Some(leading[point.index()][0])
            .filter(|first| first.weight >= SOLE)?
            .joint;
        // Weight on Blender's placeholder is a hole, which `unweighted` fills.
        if is_neutral(rig, rig.skins[weld.skin(rig, point)].joints[first.index()]) {
            return None;
        }
        // Where copies differ, separate parts meet, and the edge belongs to just one of them.
        (!stray.contains(&point)
            && weld.copies(point)[1..]
                .iter()
                .all(|&copy| context.scene.row(copy).weight_of(first) >= SOLE))
        .then_some(first)
    };
    let hard_edges = |point: Point| {
        let unlike = weld
            .neighbours(point)
            .iter()
            .filter(move |other| leading[point.index()][0].joint < leading[other.index()][0].joint);
        unlike.filter_map(move |&other| {
            let (joints, skin) = ([sole(point)?, sole(other)?], weld.skin(rig, point));
            let [from, to] = [point, other].map(|end| weld.position(rig, end));
            let from_joint = joints
                .map(|joint| skeletons[skin].origins[joint.index()].distance(from.midpoint(to)));
            (from.distance(to) < SHORT * from_joint[0].min(from_joint[1]))
                .then_some(((skin, joints), [point, other]))
        })
    };
    let mut boundaries = BTreeMap::<_, Vec<Point>>::new();
    weld.par_all()
        .flat_map_iter(hard_edges)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(key, ends)| boundaries.entry(key).or_default().extend(ends));
    let mut findings = Vec::new();
    for ((skin, joints), points) in boundaries
        .into_iter()
        .map(|(key, points)| (key, sorted_set(points)))
        .filter(|(_, points)| points.len() >= LEAST_POINTS)
    {
        let bones = joints.map(|joint| rig.skins[skin].joints[joint.index()]);
        for site in context.sites_of(&points) {
            let message = format!(
                "{} from {} to {} in one edge",
                context.subject(&site, ["changes", "change"]),
                rig.nodes.label(bones[0]),
                rig.nodes.label(bones[1])
            );
            findings.push(Finding {
                site: Some(site),
                joints: bones.to_vec(),
                ..CHECK.finding(message)
            });
        }
    }
    findings
}

/// Smoothing reads the neighbours, so it works on a copy in which their faults are mended, and
/// spreads none of them.
fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], progress: &Progress) -> Scene {
    let vertices = vertices_of(findings);
    let spreading = [&stray_weight::CHECK, &unweighted::CHECK].map(|check| check.code);
    let Some(sound) = fix(
        scene,
        rules,
        &Plan::only(|code| spreading.contains(&code)),
        progress,
    ) else {
        return scene.clone();
    };
    let targets = vertices.clone().into();
    let smoothed = (0..ROUNDS).fold(sound.scene, |scene, _| smooth(&scene, rules, &targets, 1.0));
    scene.with_rows(&vertices, |_, vertex| Some(smoothed.row(vertex)))
}
