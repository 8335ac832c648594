//! A surface that comes out through the one worn over it. `diagnostics::layers` says which lies
//! over which.
//!
//! Each covered point is first compared with the plane of its own cover, which is quick but ignores
//! sliding. The worst moments by that measure are then posed in full, and a point counts only if it
//! is outside the garment and in plain view.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::animation::{Method, Pose, Posed};
use crate::checks::finding::by_rework;
use crate::checks::layers::{Covered, Layers, WIDEST_GAP, WornPiece};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Scene, VertexId, dominant_bone, sorted_set};
use crate::ops::binding::{BindScope, Binding, WeightSource};
use crate::ops::named_row;
use crate::ops::skeleton::require_whole_skins;
use crate::spatial::{Closest, PosedTree, Ray};
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "poke-through",
    title: "A surface comes through the one over it",
    severity: Severity::Warning,
    why: "The outer layer has other weights than the surface beneath it, so the two part \
         ways when the bones move.",
    cure: "Give the outer layer the weights of what is beneath it.",
    view: View::Layers,
    find,
    repair: Repair::judged(Tier::Offered, "Follow what is beneath", by_rework),
};

/// As shares of the size: the least depth that counts, and the least that is a warning.
const LEAST_DEPTH: f32 = 0.0005;
const PLAIN_TO_SEE: f32 = 0.004;
/// As a share of the size: the side of a square as large as the least patch that is a warning.
const PLAIN_PATCH: f32 = 0.025;
const LEAST_POINTS: usize = 3;
/// Two layers whose weights differ by less cannot be mended by their weights.
const UNLIKE: f32 = 0.1;
/// Points times moments that are compared with their covers' planes, for all the garments together.
const BUDGET: usize = 1_000_000;
/// Moments that are posed in full: for one mesh, and the vertices in all of them.
const FINALISTS: usize = 4;
const POSING_BUDGET: usize = 3_000_000;

/// The worn pieces of one mesh.
struct Outfit {
    node: NodeId,
    covered: Vec<Covered>,
}

/// What shows of the layers beneath it at one moment.
#[derive(Default)]
struct Breach {
    moment: usize,
    /// With their depths.
    points: Vec<(Covered, f32)>,
}

impl Breach {
    fn is_plain_to_see(&self, size: f32) -> bool {
        let area: f32 = self.points.iter().map(|(covered, _)| covered.area).sum();
        self.depth() > PLAIN_TO_SEE * size && area.sqrt() > PLAIN_PATCH * size
    }

    fn depth(&self) -> f32 {
        self.points
            .iter()
            .map(|&(_, depth)| depth)
            .fold(0.0, f32::max)
    }
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(layers) = Layers::of(context.scene) else {
        return Vec::new();
    };
    let outfits = outfits(context.scene, &layers.garments);
    let all: usize = outfits.iter().map(|outfit| outfit.covered.len()).sum();
    let stride = all * context.poses().len() / BUDGET + 1;
    let mut finalists = BTreeMap::<usize, Vec<usize>>::new();
    for (at, outfit) in outfits.iter().enumerate() {
        for moment in worst_moments(context, outfit, stride, LEAST_DEPTH * layers.size) {
            finalists.entry(moment).or_default().push(at);
        }
    }
    let mut worst: Vec<Breach> = outfits.iter().map(|_| Breach::default()).collect();
    for (moment, meant) in finalists
        .into_iter()
        .take((POSING_BUDGET / context.rig.vertex_count().max(1)).max(FINALISTS))
    {
        let posed = Posed::new(context.scene, &context.poses()[moment], Method::Lbs);
        let probe = layers.probe.refitted(&posed);
        for at in meant {
            let depth = |covered: &Covered| {
                Some((
                    *covered,
                    depth_outside(context.scene, &posed, &probe, covered, layers.size)?,
                ))
            };
            let breach = Breach {
                moment,
                points: outfits[at].covered.par_iter().filter_map(depth).collect(),
            };
            if breach.points.len() >= LEAST_POINTS && breach.depth() > worst[at].depth() {
                worst[at] = breach;
            }
        }
    }
    let breached = outfits
        .iter()
        .zip(&worst)
        .filter(|(_, breach)| !breach.points.is_empty());
    breached
        .map(|(outfit, breach)| finding(context, outfit, breach, layers.size))
        .collect()
}

/// Only with the points whose weights are unlike those of their covers.
fn outfits(scene: &Scene, garments: &[WornPiece]) -> Vec<Outfit> {
    let is_unlike = |covered: &&Covered| {
        let (own, over) = (
            named_row(scene, covered.vertex),
            crate::ops::weights_at(scene, &covered.cover, false),
        );
        crate::ops::difference(&own, &over) > UNLIKE
    };
    let mut by_node = BTreeMap::<NodeId, Outfit>::new();
    for garment in garments {
        let node = scene.rig.parts[garment.covered[0].cover.corners[0].part()].node;
        let outfit = by_node.entry(node).or_insert(Outfit {
            node,
            covered: Vec::new(),
        });
        outfit
            .covered
            .extend(garment.covered.iter().filter(is_unlike));
    }
    by_node
        .into_values()
        .filter(|outfit| outfit.covered.len() >= LEAST_POINTS)
        .collect()
}

fn worst_moments(context: &CheckContext, outfit: &Outfit, stride: usize, least: f32) -> Vec<usize> {
    let height = |pose: &Pose, covered: &Covered| {
        let [a, b, c] = covered
            .cover
            .corners
            .map(|corner| pose.place(context.scene, corner));
        (pose.place(context.scene, covered.vertex) - a)
            .dot((b - a).cross(c - a).normalize_or_zero())
    };
    let score = |(moment, pose): (usize, &Pose)| {
        let heights = outfit
            .covered
            .iter()
            .skip(moment % stride)
            .step_by(stride)
            .map(|covered| height(pose, covered));
        (
            heights.filter(|&height| height > least).sum::<f32>(),
            moment,
        )
    };
    let mut scores: Vec<(f32, usize)> = context
        .poses()
        .par_iter()
        .enumerate()
        .map(score)
        .filter(|&(score, _)| score > 0.0)
        .collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    scores
        .into_iter()
        .take(FINALISTS)
        .map(|(_, moment)| moment)
        .collect()
}

/// `None` if the point is still inside, has slid out past the garment's edge, or is hidden by
/// something else.
fn depth_outside(
    scene: &Scene,
    posed: &Posed,
    probe: &PosedTree,
    covered: &Covered,
    size: f32,
) -> Option<f32> {
    /// The cosine by which the way out may lean from the garment's normal.
    const SQUARELY: f32 = 0.7;
    let (weld, point, reach) = (
        scene.rig.weld(),
        posed.at(covered.vertex),
        2.0 * WIDEST_GAP * size,
    );
    let piece_of = |place: &Closest| weld.piece(place.corners[0]);
    let nearest = probe.closest_where(posed, point, reach, |place| {
        piece_of(place) == piece_of(&covered.cover)
    })?;
    let outward = (point - nearest.point(posed)) / nearest.distance;
    let is_border = |(&corner, share): (&VertexId, f32)| {
        share < 1e-3
            || weld
                .point(corner)
                .is_some_and(|point| weld.borders().binary_search(&point).is_ok())
    };
    let is_past_edge = nearest
        .corners
        .iter()
        .zip(nearest.shares.to_array())
        .all(is_border);
    let is_outside = nearest.distance > LEAST_DEPTH * size
        && outward.dot(nearest.normal(posed)) > SQUARELY
        && !is_past_edge;
    let view = Ray {
        origin: point + outward * LEAST_DEPTH * size,
        direction: outward,
    };
    let is_in_view = || {
        probe
            .first_met(posed, view, f32::INFINITY, |_| true)
            .is_none_or(|met| met.distance > reach && met.normal(posed).dot(outward) < 0.0)
    };
    (is_outside && is_in_view()).then_some(nearest.distance)
}

fn finding(context: &CheckContext, outfit: &Outfit, breach: &Breach, size: f32) -> Finding {
    let (scene, rig, weld) = (context.scene, context.rig, context.rig.weld());
    let vertices = weld.with_copies(&Vec::from_iter(
        breach.points.iter().map(|(covered, _)| covered.vertex),
    ));
    let beneath = sorted_set(
        vertices
            .iter()
            .map(|vertex| rig.parts[vertex.part()].node)
            .collect(),
    );
    let over = if beneath == [outfit.node] {
        "another piece of it"
    } else {
        rig.mesh_label(outfit.node)
    };
    let message = format!(
        "{} of {} come through {over}",
        count_vertices(vertices.len()),
        crate::text::listed(beneath.iter().map(|&node| rig.mesh_label(node)))
    );
    let breached = sorted_set(
        breach
            .points
            .iter()
            .filter_map(|(covered, _)| weld.piece(covered.cover.corners[0]))
            .collect(),
    );
    let garment: Vec<VertexId> = rig
        .skinned_vertices()
        .filter(|&vertex| {
            weld.piece(vertex)
                .is_some_and(|piece| breached.binary_search(&piece).is_ok())
        })
        .collect();
    let worst = context.poses()[breach.moment].spec.clone();
    let is_plain =
        worst.motion.is_none() && breach.is_plain_to_see(size) && !is_armour(scene, &garment);
    let finding = Finding {
        severity: if is_plain {
            Severity::Warning
        } else {
            Severity::Info
        },
        site: context
            .sites(&vertices)
            .into_iter()
            .max_by_key(|site| site.indices.len()),
        node: Some(outfit.node),
        damage: Some(breach.depth()),
        worst: Some(worst),
        ..CHECK.finding(message)
    };
    let scope = BindScope::Vertices(without_own_bones(scene, &garment).into());
    finding.mended_by(
        Binding {
            source: WeightSource::Body,
            ..Binding::of(scope)
        },
        require_whole_skins(rig).err(),
    )
}

/// Whether each piece follows one bone, and so is meant to keep its shape.
fn is_armour(scene: &Scene, garment: &[VertexId]) -> bool {
    let mut bones = BTreeMap::new();
    garment.iter().all(|&vertex| {
        let is_rigid = scene
            .unit_row(vertex)
            .is_none_or(|row| row.slots()[0].weight > 0.99);
        is_rigid
            && *bones
                .entry(scene.rig.weld().piece(vertex))
                .or_insert(dominant_bone(scene, vertex))
                == dominant_bone(scene, vertex)
    })
}

/// The bones that move the garment alone, as those of a skirt do, keep their vertices.
fn without_own_bones(scene: &Scene, garment: &[VertexId]) -> Vec<VertexId> {
    let mut moves_other_skin = vec![false; scene.rig.nodes.len()];
    for vertex in scene
        .rig
        .skinned_vertices()
        .filter(|vertex| garment.binary_search(vertex).is_err())
    {
        for (bone, _) in named_row(scene, vertex) {
            moves_other_skin[bone.index()] = true;
        }
    }
    let is_free = |vertex: &VertexId| {
        named_row(scene, *vertex)
            .iter()
            .all(|&(bone, weight)| weight < UNLIKE || moves_other_skin[bone.index()])
    };
    garment.iter().copied().filter(is_free).collect()
}
