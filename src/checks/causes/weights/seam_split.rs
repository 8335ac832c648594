//! Copies of a point whose weights differ by more than 0.01, where two open borders meet.
//!
//! So armour on whole skin, and closed parts that touch, are normal. A seam of more than one point
//! is taken as meant if its two sides fold back on each other, if both pieces are rigid, or if a
//! bone that differs is named for the face. A seam of four points or more is unified to the mean of
//! its sides, and a shorter one to the copy that best fits its surroundings.
//!
//! Meshes with different skins, as optimizers write them, have a seam where their open borders
//! share an edge in the bind pose, within 0.02% of the size. It is unified to the mean, on the
//! bones that both skins have.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::face_names::names_the_face;
use crate::checks::finding::vertices_of;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{JointSlot, NodeId, Point, Rig, Row, Scene, VertexId, VertexIndex, sorted_set};
use crate::ops::{Context, EditError, Edited};
use crate::ops::{SlotMap, named_row, unify_seams, unify_stitches};
use crate::spatial::stitches;

pub static CHECK: Check = Check {
    code: "seam-split",
    title: "Seams that open",
    severity: Severity::Warning,
    why: "An exporter splits a vertex at UV seams, hard edges and mesh borders. Copies with \
         different weights part, and the skin cracks.",
    cure: "Give the copies one set of weights.",
    view: View::Blend,
    find,
    repair: Repair::judged(Tier::All, "Unify", repair),
};

/// Copies in meshes with bytes for weights differ by less than this through rounding alone.
const SPLIT_WEIGHT: f32 = 0.01;
/// More triangles than this on one edge are collapsed geometry.
const MOST_TRIANGLES_ON_EDGE: usize = 16;
/// The two sides of a seam fold back on each other if the cosine between their normals is lower.
const FOLDED_COSINE: f32 = -0.5;

/// One triangle's end of an edge.
struct Side {
    vertex: VertexId,
    row: Row,
    normal: glam::Vec3,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rigid = std::cell::LazyCell::new(|| rigid_pieces(context.scene));
    let is_rigid = |vertex: VertexId| rigid.contains(&vertex);
    let finding = |site: Site| {
        let message = format!(
            "{} with a copy at the same place",
            context.subject(&site, ["disagrees", "disagree"])
        );
        Finding {
            site: Some(site),
            ..CHECK.finding(message)
        }
    };
    let open = [
        under_one_skin(context, is_rigid),
        between_skins(context, is_rigid),
    ]
    .concat();
    context.sites_of(&open).into_iter().map(finding).collect()
}

/// The points of the seams that open between meshes with different skins.
fn between_skins(context: &CheckContext, is_rigid: impl Fn(VertexId) -> bool) -> Vec<Point> {
    let rig = context.rig;
    let weld = rig.weld();
    let slots = SlotMap::new(rig);
    let opens = |stitch: &[Point; 2]| {
        let ends = stitch.map(|point| weld.vertex(point));
        let differing = differing_bones(context, ends);
        let is_one_skeleton = || {
            let mut above = differing.iter().flat_map(|&bone| rig.nodes.lineage(bone));
            above.any(|bone| ends.iter().all(|&end| slots.has(rig, end, bone)))
        };
        is_one_skeleton() && !is_facial(context, ends) && !ends.into_iter().all(&is_rigid)
    };
    stitches(rig).into_iter().filter(opens).flatten().collect()
}

/// The points of the seams that open between copies under one skin.
fn under_one_skin(context: &CheckContext, is_rigid: impl Fn(VertexId) -> bool) -> Vec<Point> {
    let split = split_points(context.scene);
    if split.is_empty() {
        return Vec::new();
    }
    let is_on_purpose = |one: &Side, other: &Side| {
        one.normal.dot(other.normal) < FOLDED_COSINE
            || is_facial(context, [one.vertex, other.vertex])
            || (is_rigid(one.vertex) && is_rigid(other.vertex))
    };
    // A crack is two open borders. Armour that lies on whole skin, or two closed parts that touch,
    // make none.
    let opens = |far_end: Point, sides: &[Side]| match open_borders(sides)[..] {
        [] | [_] => false,
        [one, other] => !(split.contains(&far_end) && is_on_purpose(one, other)),
        _ => true,
    };
    let edges = edges_from(context.scene, &split);
    // Where a slit is meant, its edges to the corners at which it closes are meant too.
    let mut meant = FxHashSet::default();
    for (&[point, far_end], sides) in &edges {
        let is_slit = split.contains(&far_end)
            && sides.len() == 2
            && sides[0].row.distance(&sides[1].row) > SPLIT_WEIGHT;
        if is_slit && !opens(far_end, sides) {
            meant.insert(point);
        }
    }
    let mut open = Vec::new();
    for (&[point, far_end], sides) in &edges {
        if !meant.contains(&point) && opens(far_end, sides) {
            open.push(point);
        }
    }
    sorted_set(open)
}

/// The points whose copies have different weights.
fn split_points(scene: &Scene) -> FxHashSet<Point> {
    let weld = scene.rig.weld();
    let is_split = |&point: &Point| {
        let copies = weld.copies(point);
        let mut rows = copies.iter().filter_map(|&copy| scene.unit_row(copy));
        copies.len() > 1
            && rows
                .next()
                .is_some_and(|first| rows.any(|row| row.distance(&first) > SPLIT_WEIGHT))
    };
    weld.par_all().filter(is_split).collect()
}

/// Each edge from a split point to a neighbour, with the split end of every triangle on it.
fn edges_from(scene: &Scene, split: &FxHashSet<Point>) -> FxHashMap<[Point; 2], Vec<Side>> {
    let rig = &*scene.rig;
    let weld = rig.weld();
    let mut edges: FxHashMap<[Point; 2], Vec<Side>> = FxHashMap::default();
    for corners in skinned_triangles(rig) {
        let points = corners.map(|corner| weld.point(corner).unwrap_or_default());
        let is_degenerate = (0..3).any(|corner| points[corner] == points[(corner + 1) % 3]);
        if is_degenerate {
            continue;
        }
        for own in (0..3).filter(|&own| split.contains(&points[own])) {
            let vertex = corners[own];
            let Some(row) = scene.unit_row(vertex) else {
                continue;
            };
            let [a, b, c] = corners.map(|corner| rig.position(corner));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for step in [1, 2] {
                let edge = [points[own], points[(own + step) % 3]];
                edges.entry(edge).or_default().push(Side {
                    vertex,
                    row: row.clone(),
                    normal,
                });
            }
        }
    }
    edges.retain(|_, sides| sides.len() <= MOST_TRIANGLES_ON_EDGE);
    edges
}

/// The sides of an edge that do not pair off with others of the same weights.
fn open_borders(sides: &[Side]) -> Vec<&Side> {
    let is_border = |side: &&Side| {
        let is_alike = |other: &&Side| other.row.distance(&side.row) <= SPLIT_WEIGHT;
        sides.iter().filter(is_alike).count() % 2 == 1
    };
    sides.iter().filter(is_border).collect()
}

fn skinned_triangles(rig: &Rig) -> impl Iterator<Item = [VertexId; 3]> {
    rig.skinned_parts().flat_map(|part| {
        let vertex = move |corner: u32| VertexId::new(part, VertexIndex(corner));
        rig.surface_of(part)
            .triangles()
            .map(move |corners| corners.map(vertex))
    })
}

/// The bones whose weights differ between two vertices. There are none if either has no weight at
/// all, which is another check's fault.
fn differing_bones(context: &CheckContext, vertices: [VertexId; 2]) -> Vec<NodeId> {
    let [one, other] = vertices.map(|vertex| named_row(context.scene, vertex));
    if one.is_empty() || other.is_empty() {
        return Vec::new();
    }
    let weight_on = |row: &[(NodeId, f32)], bone: NodeId| {
        let on_bone = row.iter().filter(|&&(each, _)| each == bone);
        on_bone.map(|&(_, weight)| weight).sum::<f32>()
    };
    one.iter()
        .chain(&other)
        .map(|&(bone, _)| bone)
        .filter(|&bone| (weight_on(&one, bone) - weight_on(&other, bone)).abs() > SPLIT_WEIGHT)
        .collect()
}

fn is_facial(context: &CheckContext, vertices: [VertexId; 2]) -> bool {
    differing_bones(context, vertices)
        .into_iter()
        .any(|bone| names_the_face(context.rig.nodes.label(bone)))
}

/// The copies of a point that follow one joint alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RigidPoint {
    point: Point,
    joint: JointSlot,
}

impl RigidPoint {
    fn of(scene: &Scene, vertex: VertexId) -> Option<Self> {
        let point = scene.rig.weld().point(vertex)?;
        let heaviest = scene.unit_row(vertex)?.used().next()?;
        (heaviest.weight > 1.0 - SPLIT_WEIGHT).then_some(Self {
            point,
            joint: heaviest.joint,
        })
    }
}

/// The vertices of the pieces that follow one bone alone, when the mesh is welded only where
/// weights agree.
fn rigid_pieces(scene: &Scene) -> FxHashSet<VertexId> {
    // Start from the corners of triangles that bend, and spread over the skin on their bones.
    let mut bending = Vec::new();
    let mut links = FxHashMap::<RigidPoint, Vec<RigidPoint>>::default();
    for corners in skinned_triangles(&scene.rig) {
        match corners.map(|corner| RigidPoint::of(scene, corner)) {
            [Some(a), Some(b), Some(c)] if a.joint == b.joint && b.joint == c.joint => {
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    links.entry(from).or_default().push(to);
                }
            }
            others => bending.extend(others.into_iter().flatten()),
        }
    }
    while let Some(reached) = bending.pop() {
        bending.extend(links.remove(&reached).into_iter().flatten());
    }
    let is_unreached = |point: RigidPoint| links.contains_key(&point);
    scene
        .rig
        .skinned_vertices()
        .filter(|&vertex| RigidPoint::of(scene, vertex).is_some_and(is_unreached))
        .collect()
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let points = scene.rig.weld().points_of(&vertices_of(findings));
    let mut named = stitches(&scene.rig);
    named.retain(|stitch| stitch.iter().any(|end| points.binary_search(end).is_ok()));
    Ok(unify_stitches(&unify_seams(scene, rules, &points), rules, &named).into())
}
