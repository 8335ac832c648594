//! A surface that comes out through the one worn over it. `checks::layers` says which lies
//! over which.
//!
//! Each covered point is first compared with the plane of its own cover, which is quick but ignores
//! sliding. The worst moments by that measure are then posed in full, and a point counts only if it
//! is outside the garment and in plain view.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::animation::{Method, Pose, Posed};
use crate::checks::layers::{Covered, Layers, WIDEST_GAP, WornPiece};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{NodeId, Point, Rig, Scene, VertexId, Weld, dominant_bone, sorted_set};
use crate::ops::binding::{BindScope, Binding, WeightSource};
use crate::ops::skeleton::require_whole_skins;
use crate::ops::{difference, named_row, weights_at};
use crate::spatial::{Closest, PosedTree, Ray};
use crate::text::{count_vertices, listed};

pub static CHECK: Check = Check {
    code: "poke-through",
    title: "A surface comes through the one over it",
    severity: Severity::Warning,
    why: "The outer layer has other weights than the surface beneath it, so the two part \
         ways when the bones move.",
    cure: "Give the outer layer the weights of what is beneath it.",
    view: View::Layers,
    find,
    repair: Repair::judged(Tier::Offered, "Follow what is beneath", by_their_edits),
};

/// A point counts if it comes out by over this share of the size.
const LEAST_DEPTH: f32 = 0.0005;
/// A warning needs a point that comes out by over this share of the size.
const LEAST_WARNING_DEPTH: f32 = 0.004;
/// A warning also needs a patch larger than a square whose side is this share of the size.
const LEAST_WARNING_SIDE: f32 = 0.025;
const LEAST_POINTS: usize = 3;
/// Two layers whose weights differ by less cannot be mended by their weights.
const LEAST_WEIGHT_DIFFERENCE: f32 = 0.1;
/// The way out of a garment has at least this cosine with the garment's normal.
const LEAST_OUTWARD_COSINE: f32 = 0.7;
/// A place lies on the far edge of a triangle from a corner that has under this share in it.
const LEAST_CORNER_SHARE: f32 = 1e-3;
/// A vertex of armour has more than this weight on its one bone.
const RIGID_WEIGHT: f32 = 0.99;
/// At most this many points times moments are compared with their covers' planes, in all.
const PLANE_TEST_BUDGET: usize = 1_000_000;
/// This many moments are posed in full for each mesh.
const MOMENTS_PER_OUTFIT: usize = 4;
/// The moments that are posed in full have about this many vertices together.
const POSING_BUDGET: usize = 3_000_000;

/// The worn pieces of one mesh.
struct Outfit {
    node: NodeId,
    covered: Vec<Covered>,
}

/// What comes out through an outfit at one moment.
#[derive(Default)]
struct Penetration {
    moment: usize,
    points: Vec<ExposedPoint>,
}

/// A point that lies under a garment in the bind pose, and now lies outside it.
struct ExposedPoint {
    covered: Covered,
    depth: f32,
}

impl Penetration {
    fn is_plain_to_see(&self, size: f32) -> bool {
        let area: f32 = self.points.iter().map(|point| point.covered.area).sum();
        self.depth() > LEAST_WARNING_DEPTH * size && area.sqrt() > LEAST_WARNING_SIDE * size
    }

    fn depth(&self) -> f32 {
        self.points
            .iter()
            .map(|point| point.depth)
            .fold(0.0, f32::max)
    }
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(layers) = Layers::of(context.scene) else {
        return Vec::new();
    };
    let outfits = outfits(context.scene, &layers.garments);
    outfits
        .iter()
        .zip(deepest_penetrations(context, &layers, &outfits))
        .filter(|(_, penetration)| !penetration.points.is_empty())
        .map(|(outfit, penetration)| finding(context, outfit, &penetration, layers.size))
        .collect()
}

/// Groups the garments by mesh. It keeps only the points whose weights are unlike those of their
/// covers.
fn outfits(scene: &Scene, garments: &[WornPiece]) -> Vec<Outfit> {
    let is_unlike = |covered: &&Covered| {
        let own = named_row(scene, covered.vertex);
        let of_cover = weights_at(scene, &covered.cover, false);
        difference(&own, &of_cover) > LEAST_WEIGHT_DIFFERENCE
    };
    let mut by_node = BTreeMap::<NodeId, Vec<Covered>>::new();
    for garment in garments {
        let node = scene.rig.parts[garment.covered[0].cover.corners[0].part()].node;
        by_node
            .entry(node)
            .or_default()
            .extend(garment.covered.iter().filter(is_unlike));
    }
    by_node
        .into_iter()
        .map(|(node, covered)| Outfit { node, covered })
        .filter(|outfit| outfit.covered.len() >= LEAST_POINTS)
        .collect()
}

/// The deepest penetration of each outfit. It has no points where nothing comes through.
fn deepest_penetrations(
    context: &CheckContext,
    layers: &Layers,
    outfits: &[Outfit],
) -> Vec<Penetration> {
    let scene = context.scene;
    let point_count: usize = outfits.iter().map(|outfit| outfit.covered.len()).sum();
    let stride = point_count * context.poses().len() / PLANE_TEST_BUDGET + 1;
    let mut outfits_by_moment = BTreeMap::<usize, Vec<usize>>::new();
    for (at, outfit) in outfits.iter().enumerate() {
        for moment in worst_moments(context, outfit, stride, LEAST_DEPTH * layers.size) {
            outfits_by_moment.entry(moment).or_default().push(at);
        }
    }
    let pose_budget = (POSING_BUDGET / context.rig.vertex_count().max(1)).max(MOMENTS_PER_OUTFIT);
    let mut deepest: Vec<Penetration> = outfits.iter().map(|_| Penetration::default()).collect();
    for (moment, suspects) in outfits_by_moment.into_iter().take(pose_budget) {
        let posed = Posed::new(scene, &context.poses()[moment], Method::Lbs);
        let tree = layers.tree.refitted(&posed);
        let exposed = |&covered: &Covered| {
            let depth = depth_outside(scene, &posed, &tree, &covered, layers.size)?;
            Some(ExposedPoint { covered, depth })
        };
        for at in suspects {
            let points = outfits[at].covered.par_iter().filter_map(exposed).collect();
            let found = Penetration { moment, points };
            if found.points.len() >= LEAST_POINTS && found.depth() > deepest[at].depth() {
                deepest[at] = found;
            }
        }
    }
    deepest
}

/// The moments at which the covered points rise most above the planes of their covers.
fn worst_moments(
    context: &CheckContext,
    outfit: &Outfit,
    stride: usize,
    least_height: f32,
) -> Vec<usize> {
    let height = |pose: &Pose, covered: &Covered| {
        let [a, b, c] = covered
            .cover
            .corners
            .map(|corner| pose.place(context.scene, corner));
        let normal = (b - a).cross(c - a).normalize_or_zero();
        (pose.place(context.scene, covered.vertex) - a).dot(normal)
    };
    let total_height = |moment: usize, pose: &Pose| {
        let sample = outfit.covered.iter().skip(moment % stride).step_by(stride);
        sample
            .map(|covered| height(pose, covered))
            .filter(|&height| height > least_height)
            .sum::<f32>()
    };
    let mut totals: Vec<(usize, f32)> = context
        .poses()
        .par_iter()
        .enumerate()
        .map(|(moment, pose)| (moment, total_height(moment, pose)))
        .filter(|&(_, total)| total > 0.0)
        .collect();
    totals.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    totals
        .into_iter()
        .take(MOMENTS_PER_OUTFIT)
        .map(|(moment, _)| moment)
        .collect()
}

/// How far a point lies outside its garment. It is `None` if the point is still inside, has slid
/// out past the garment's edge, or is hidden by something else.
fn depth_outside(
    scene: &Scene,
    posed: &Posed,
    tree: &PosedTree,
    covered: &Covered,
    size: f32,
) -> Option<f32> {
    let weld = scene.rig.weld();
    let position = posed.at(covered.vertex);
    let search_radius = 2.0 * WIDEST_GAP * size;
    let piece_of = |place: &Closest| weld.piece(place.corners[0]);
    let nearest = tree.closest_where(posed, position, search_radius, |place| {
        piece_of(place) == piece_of(&covered.cover)
    })?;
    let outward = (position - nearest.point(posed)) / nearest.distance;
    let is_outside = nearest.distance > LEAST_DEPTH * size
        && outward.dot(nearest.normal(posed)) > LEAST_OUTWARD_COSINE
        && !is_on_border(weld, &nearest);
    let line_of_sight = Ray {
        origin: position + outward * LEAST_DEPTH * size,
        direction: outward,
    };
    let is_in_view = || {
        tree.first_met(posed, line_of_sight, f32::INFINITY, |_| true)
            .is_none_or(|met| met.distance > search_radius && met.normal(posed).dot(outward) < 0.0)
    };
    (is_outside && is_in_view()).then_some(nearest.distance)
}

/// Whether a place lies on an open border of its piece.
fn is_on_border(weld: &Weld, place: &Closest) -> bool {
    let is_border = |point: Point| weld.borders().binary_search(&point).is_ok();
    let mut corners = place.corners.into_iter().zip(place.shares.to_array());
    corners.all(|(corner, share)| {
        share < LEAST_CORNER_SHARE || weld.point(corner).is_some_and(is_border)
    })
}

fn finding(
    context: &CheckContext,
    outfit: &Outfit,
    penetration: &Penetration,
    size: f32,
) -> Finding {
    let scene = context.scene;
    let rig = context.rig;
    let exposed = Vec::from_iter(penetration.points.iter().map(|point| point.covered.vertex));
    let vertices = rig.weld().with_copies(&exposed);
    let garment = penetrated_pieces(rig, penetration);
    let worst = context.poses()[penetration.moment].spec.clone();
    let is_plain =
        worst.motion.is_none() && penetration.is_plain_to_see(size) && !is_armour(scene, &garment);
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
        damage: Some(penetration.depth()),
        worst: Some(worst),
        ..CHECK.finding(message(rig, outfit, &vertices))
    };
    let scope = BindScope::Vertices(without_own_bones(scene, &garment).into());
    let binding = Binding {
        source: WeightSource::Body,
        ..Binding::of(scope)
    };
    finding.mended_by(binding, require_whole_skins(rig).err())
}

fn message(rig: &Rig, outfit: &Outfit, exposed: &[VertexId]) -> String {
    let nodes = exposed.iter().map(|vertex| rig.parts[vertex.part()].node);
    let beneath = sorted_set(nodes.collect());
    let over = if beneath == [outfit.node] {
        "another piece of it"
    } else {
        rig.mesh_label(outfit.node)
    };
    format!(
        "{} of {} come through {over}",
        count_vertices(exposed.len()),
        listed(beneath.iter().map(|&node| rig.mesh_label(node)))
    )
}

/// The vertices of the pieces that something comes through.
fn penetrated_pieces(rig: &Rig, penetration: &Penetration) -> Vec<VertexId> {
    let weld = rig.weld();
    let piece_over = |point: &ExposedPoint| weld.piece(point.covered.cover.corners[0]);
    let pieces = sorted_set(penetration.points.iter().filter_map(piece_over).collect());
    let is_penetrated = |piece: usize| pieces.binary_search(&piece).is_ok();
    rig.skinned_vertices()
        .filter(|&vertex| weld.piece(vertex).is_some_and(is_penetrated))
        .collect()
}

/// Whether each piece follows one bone, and so is meant to keep its shape.
fn is_armour(scene: &Scene, garment: &[VertexId]) -> bool {
    let weld = scene.rig.weld();
    let mut bone_by_piece = BTreeMap::new();
    garment.iter().all(|&vertex| {
        let is_rigid = scene
            .unit_row(vertex)
            .is_none_or(|row| row.slots()[0].weight > RIGID_WEIGHT);
        let bone = dominant_bone(scene, vertex);
        is_rigid && *bone_by_piece.entry(weld.piece(vertex)).or_insert(bone) == bone
    })
}

/// Leaves out the vertices on bones that move the garment alone, as those of a skirt do.
fn without_own_bones(scene: &Scene, garment: &[VertexId]) -> Vec<VertexId> {
    let mut moves_other_skin = vec![false; scene.rig.nodes.len()];
    let is_other_skin = |vertex: &VertexId| garment.binary_search(vertex).is_err();
    for vertex in scene.rig.skinned_vertices().filter(is_other_skin) {
        for (bone, _) in named_row(scene, vertex) {
            moves_other_skin[bone.index()] = true;
        }
    }
    let is_free = |vertex: &VertexId| {
        named_row(scene, *vertex).iter().all(|&(bone, weight)| {
            weight < LEAST_WEIGHT_DIFFERENCE || moves_other_skin[bone.index()]
        })
    };
    garment.iter().copied().filter(is_free).collect()
}
