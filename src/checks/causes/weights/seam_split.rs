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
use crate::model::{NodeId, Point, Row, Scene, VertexId, sorted_set};
use crate::ops::{Rules, SlotMap, named_row, unify_seams, unify_stitches};
use crate::progress::Progress;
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
const SPLIT: f32 = 0.01;
/// More triangles than this on one edge are collapsed geometry.
const MOST_SIDES: usize = 16;

/// One triangle's end of an edge.
struct Side {
    vertex: VertexId,
    row: Row,
    normal: glam::Vec3,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rigid = std::cell::LazyCell::new(|| rigid_pieces(context));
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

fn between_skins(context: &CheckContext, is_rigid: impl Fn(VertexId) -> bool) -> Vec<Point> {
    let (rig, weld, slots) = (context.rig, context.rig.weld(), SlotMap::new(context.rig));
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

fn under_one_skin(context: &CheckContext, is_rigid: impl Fn(VertexId) -> bool) -> Vec<Point> {
    let (scene, rig, weld) = (context.scene, context.rig, context.rig.weld());
    let disagrees = |&point: &Point| {
        let mut rows = weld
            .copies(point)
            .iter()
            .filter_map(|&copy| scene.unit_row(copy));
        weld.copies(point).len() > 1
            && rows
                .next()
                .is_some_and(|first| rows.any(|row| row.distance(&first) > SPLIT))
    };
    let split: FxHashSet<Point> = weld.par_all().filter(disagrees).collect();
    if split.is_empty() {
        return Vec::new();
    }
    let mut edges: FxHashMap<[Point; 2], Vec<Side>> = FxHashMap::default();
    for (part, corners) in rig.skinned_parts().flat_map(|part| {
        rig.surface_of(part)
            .triangles()
            .map(move |corners| (part, corners))
    }) {
        let corners = corners.map(|corner| VertexId::new(part, corner as usize));
        let points = corners.map(|corner| weld.point(corner).unwrap_or_default());
        let has_area = (0..3).all(|corner| points[corner] != points[(corner + 1) % 3]);
        for own in (0..3).filter(|&own| has_area && split.contains(&points[own])) {
            let [a, b, c] = corners.map(|corner| rig.position(corner));
            let sides = [1, 2].map(|step| {
                Some((
                    [points[own], points[(own + step) % 3]],
                    scene.unit_row(corners[own])?,
                ))
            });
            for (edge, row) in sides.into_iter().flatten() {
                edges.entry(edge).or_default().push(Side {
                    vertex: corners[own],
                    row,
                    normal: (b - a).cross(c - a).normalize_or_zero(),
                });
            }
        }
    }
    edges.retain(|_, sides| sides.len() <= MOST_SIDES);
    let opens = |[_, far]: [Point; 2], sides: &[Side]| {
        // A crack is two open borders. Armour that lies on whole skin, or two closed parts that
        // touch, make none.
        let is_border = |side: &&Side| {
            sides
                .iter()
                .filter(|other| other.row.distance(&side.row) <= SPLIT)
                .count()
                % 2
                == 1
        };
        let [one, other] = sides.iter().filter(is_border).collect::<Vec<_>>()[..] else {
            return sides.iter().filter(is_border).count() > 2;
        };
        let is_long = split.contains(&far);
        let is_on_purpose = || {
            one.normal.dot(other.normal) < -0.5
                || is_facial(context, [one.vertex, other.vertex])
                || [one, other].iter().all(|side| is_rigid(side.vertex))
        };
        !(is_long && is_on_purpose())
    };
    // Where a slit is meant, its edges to the corners at which it closes are meant too.
    let meant: FxHashSet<Point> = edges
        .iter()
        .filter(|(edge, sides)| {
            split.contains(&edge[1])
                && sides.len() == 2
                && sides[0].row.distance(&sides[1].row) > SPLIT
                && !opens(**edge, sides)
        })
        .map(|(edge, _)| edge[0])
        .collect();
    let open = edges
        .iter()
        .filter(|(edge, sides)| !meant.contains(&edge[0]) && opens(**edge, sides));
    sorted_set(open.map(|(edge, _)| edge[0]).collect())
}

/// None if either vertex has no weight at all, which is another check's fault.
fn differing_bones(context: &CheckContext, vertices: [VertexId; 2]) -> Vec<NodeId> {
    let [one, other] = vertices.map(|vertex| named_row(context.scene, vertex));
    let on = |row: &[(NodeId, f32)], bone| {
        row.iter()
            .filter(|each| each.0 == bone)
            .map(|each| each.1)
            .sum::<f32>()
    };
    let bones = one
        .iter()
        .chain(&other)
        .map(|each| each.0)
        .filter(|_| !one.is_empty() && !other.is_empty());
    bones
        .filter(|&bone| (on(&one, bone) - on(&other, bone)).abs() > SPLIT)
        .collect()
}

fn is_facial(context: &CheckContext, vertices: [VertexId; 2]) -> bool {
    differing_bones(context, vertices)
        .into_iter()
        .any(|bone| names_the_face(context.rig.nodes.label(bone)))
}

/// The vertices of the pieces that follow one bone alone, when the mesh is welded only where
/// weights agree.
fn rigid_pieces(context: &CheckContext) -> FxHashSet<VertexId> {
    let (scene, rig, weld) = (context.scene, context.rig, context.rig.weld());
    let sole = |vertex| {
        Some((
            weld.point(vertex)?,
            scene
                .unit_row(vertex)?
                .used()
                .next()
                .filter(|each| each.weight > 1.0 - SPLIT)?
                .joint,
        ))
    };
    // Start from the corners of triangles that bend, and spread over the skin on their bones.
    let (mut bending, mut links) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
    for (part, corners) in rig.skinned_parts().flat_map(|part| {
        rig.surface_of(part)
            .triangles()
            .map(move |corners| (part, corners))
    }) {
        match corners.map(|corner| sole(VertexId::new(part, corner as usize))) {
            [Some(a), Some(b), Some(c)] if a.1 == b.1 && b.1 == c.1 => [(a, b), (b, c), (c, a)]
                .into_iter()
                .for_each(|(from, to)| links.entry(from).or_default().push(to)),
            others => bending.extend(others.into_iter().flatten()),
        }
    }
    while let Some(reached) = bending.pop() {
        bending.extend(links.remove(&reached).into_iter().flatten());
    }
    rig.skinned_vertices()
        .filter(|&vertex| sole(vertex).is_some_and(|key| links.contains_key(&key)))
        .collect()
}

fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let points = scene.rig.weld().points_of(&vertices_of(findings));
    let mut named = stitches(&scene.rig);
    named.retain(|stitch| stitch.iter().any(|end| points.binary_search(end).is_ok()));
    unify_stitches(&unify_seams(scene, rules, &points), rules, &named)
}
