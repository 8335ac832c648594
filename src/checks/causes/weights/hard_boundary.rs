//! Bones that meet with no falloff.
//!
//! Eight or more points lie on edges between two bones with at least 0.95 each, and those edges are
//! shorter than half their distance from the joint. Longer edges are a low-poly mesh's own falloff.
//! It is only a note where smoothing would move the skin by under 1% of the size, or where nearly
//! all the skin is made of rigid plates.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::stray_weight;
use super::unweighted;
use crate::checks::finding::vertices_of;
use crate::checks::neutral_bone::is_neutral;
use crate::checks::rounds::Repairs;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::Engine;
use crate::model::{Influence, JointSlot, Point, Scene, SkinId, VertexId, sorted_set};
use crate::ops::smooth;
use crate::ops::{Context, EditError, Edited};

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

/// Both ends of a hard edge have at least this weight on their own, different bones.
const SOLE_BONE_WEIGHT: f32 = 0.95;
/// An edge of over this share of its distance from the joint is a falloff in itself. Low-poly
/// meshes are made so.
const LONGEST_EDGE: f32 = 0.5;
const LEAST_POINTS: usize = 8;
const SMOOTHING_ROUNDS: usize = 4;
/// A crease is seen if smoothing it moves the skin by this share of the size.
const VISIBLE_DAMAGE: f32 = 0.01;
/// A character is built of rigid plates if this share of its points follow one bone.
const PLATED_SHARE: f32 = 0.97;

/// Two joints of one skin whose territories meet. The lower slot comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Boundary {
    skin: SkinId,
    joints: [JointSlot; 2],
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let mut boundaries = BTreeMap::<Boundary, Vec<Point>>::new();
    for (boundary, ends) in hard_edges(context) {
        boundaries.entry(boundary).or_default().extend(ends);
    }
    let heaviest = context.heaviest_two();
    let rigid = heaviest
        .iter()
        .filter(|[first, _]| first.weight >= SOLE_BONE_WEIGHT)
        .count();
    let is_plated =
        rigid as f32 > PLATED_SHARE * heaviest.len() as f32 && rig.weld().pieces().count > 1;
    let mut findings = Vec::new();
    for (Boundary { skin, joints }, points) in boundaries {
        let points = sorted_set(points);
        if points.len() < LEAST_POINTS {
            continue;
        }
        let bones = joints.map(|joint| rig.skins[skin].joints[joint.index()]);
        for site in context.sites_of(&points) {
            let message = format!(
                "{} from {} to {} in one edge",
                context.subject(&site, ["changes", "change"]),
                rig.nodes.label(bones[0]),
                rig.nodes.label(bones[1])
            );
            findings.push(Finding {
                severity: if is_plated {
                    Severity::Info
                } else {
                    CHECK.severity
                },
                site: Some(site),
                joints: bones.to_vec(),
                visible_from: Some(VISIBLE_DAMAGE),
                ..CHECK.finding(message)
            });
        }
    }
    findings
}

/// The short edges whose ends each follow one bone alone, and not the same one.
fn hard_edges(context: &CheckContext) -> Vec<(Boundary, [Point; 2])> {
    let rig = context.rig;
    let weld = rig.weld();
    let heaviest_two = context.heaviest_two();
    let skeletons = context.skeletons();
    let heaviest = |point: Point| heaviest_two[point.index()][0];
    let is_on_one_bone = |point: Point| follows_only(context, point, heaviest(point));
    let hard_edge = |ends: [Point; 2]| {
        let joints = ends.map(|end| heaviest(end).joint);
        if joints[0] >= joints[1] || !ends.into_iter().all(is_on_one_bone) {
            return None;
        }
        let skin = weld.skin(rig, ends[0]);
        let [from, to] = ends.map(|end| weld.position(rig, end));
        let from_joints =
            joints.map(|joint| skeletons[skin].origins[joint.index()].distance(from.midpoint(to)));
        let is_short = from.distance(to) < LONGEST_EDGE * from_joints[0].min(from_joints[1]);
        is_short.then_some((Boundary { skin, joints }, ends))
    };
    let mut edges: Vec<_> = weld
        .par_all()
        .flat_map_iter(|point| {
            weld.neighbours(point)
                .iter()
                .map(move |&next| [point, next])
        })
        .filter_map(hard_edge)
        .collect();
    // The search for strays is slow, and most skins have no hard edge.
    if !edges.is_empty() {
        let stray = context.stray_points();
        edges.retain(|(_, ends)| !ends.iter().any(|end| stray.contains(end)));
    }
    edges
}

/// Whether every copy of a point follows its heaviest bone alone.
fn follows_only(context: &CheckContext, point: Point, heaviest: Influence) -> bool {
    let rig = context.rig;
    let weld = rig.weld();
    let bone = || rig.skins[weld.skin(rig, point)].joints[heaviest.joint.index()];
    let agrees =
        |&copy: &VertexId| context.scene.row(copy).weight_of(heaviest.joint) >= SOLE_BONE_WEIGHT;
    // Weight on Blender's placeholder is a hole, which `unweighted` fills. Where copies differ,
    // separate parts meet, and the edge belongs to just one of them.
    heaviest.weight >= SOLE_BONE_WEIGHT
        && !is_neutral(rig, bone())
        && weld.copies(point)[1..].iter().all(agrees)
}

/// Smoothing reads the neighbours, so it works on a copy in which their faults are mended, and
/// spreads none of them.
fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let vertices = vertices_of(findings);
    let spreading = [&stray_weight::CHECK, &unweighted::CHECK];
    let has_repair = |finding: &Finding| finding.tier.is_some();
    let mut sound = Repairs::new(scene);
    sound
        .until_settled(&spreading, Engine::GLTF, has_repair, context)
        .ok_or(EditError::Cancelled)?;
    let targets = vertices.clone().into();
    let mut smoothed = sound.scene;
    for _ in 0..SMOOTHING_ROUNDS {
        smoothed = smooth(&smoothed, rules, &targets, 1.0);
    }
    Ok(scene
        .with_rows(&vertices, |_, vertex| Some(smoothed.row(vertex)))
        .into())
}
