use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::finding::vertices_of;
use crate::diagnostics::{Check, Finding, Repair, Severity, Site, Study, Tier, View};
use crate::edit::{Rules, unify_seams};
use crate::scene::{Point, Progress, Row, Scene, VertexId, sorted_set};

pub static CHECK: Check = Check {
    code: "seam-split",
    title: "Seams that open",
    severity: Severity::Warning,
    why: "An exporter splits a vertex at UV seams, hard edges and mesh borders. Copies with different weights part, and the skin cracks.",
    cure: "Give the copies one set of weights.",
    view: View::Blend,
    find,
    repair: Some(Repair { tier: Tier::All, verb: "Unify", run: repair }),
};

/// Copies in meshes with bytes for weights differ by less than this through rounding alone.
const SPLIT: f32 = 0.01;
/// Bones that part skin on purpose.
const FACE_WORDS: [&str; 12] =
    ["jaw", "lip", "lid", "eye", "mouth", "chin", "tongue", "teeth", "beak", "顎", "目", "口"];

/// One triangle's end of an edge.
struct Side {
    vertex: VertexId,
    row: Row,
    normal: glam::Vec3,
}

fn find(study: &Study) -> Vec<Finding> {
    let (scene, rig, weld) = (study.scene, study.rig, study.rig.weld());
    let disagrees = |&point: &Point| {
        let mut rows = weld.copies(point).iter().filter_map(|&copy| scene.unit_row(copy));
        weld.copies(point).len() > 1
            && rows.next().is_some_and(|first| rows.any(|row| row.distance(&first) > SPLIT))
    };
    let split: FxHashSet<Point> = weld.par_all().filter(disagrees).collect();
    if split.is_empty() {
        return Vec::new();
    }
    let mut edges: FxHashMap<[Point; 2], Vec<Side>> = FxHashMap::default();
    for (part, corners) in rig
        .skinned_parts()
        .flat_map(|part| rig.surface_of(part).triangles().map(move |corners| (part, corners)))
    {
        let corners = corners.map(|corner| VertexId::new(part, corner as usize));
        let points = corners.map(|corner| weld.point(corner).unwrap_or_default());
        for own in (0..3).filter(|&own| split.contains(&points[own])) {
            let [a, b, c] = corners.map(|corner| rig.position(corner));
            let sides = [1, 2]
                .map(|step| Some(([points[own], points[(own + step) % 3]], scene.unit_row(corners[own])?)));
            for (edge, row) in sides.into_iter().flatten() {
                edges.entry(edge).or_default().push(Side {
                    vertex: corners[own],
                    row,
                    normal: (b - a).cross(c - a).normalize_or_zero(),
                });
            }
        }
    }
    let rigid = std::cell::LazyCell::new(|| rigid_pieces(study));
    let opens = |[_, far]: [Point; 2], sides: &[Side]| {
        // A crack is two open borders. Armour that lies on whole skin, or two closed parts that touch, make none.
        let is_border = |side: &&Side| {
            sides.iter().filter(|other| other.row.distance(&side.row) <= SPLIT).count() % 2 == 1
        };
        let [one, other] = sides.iter().filter(is_border).collect::<Vec<_>>()[..] else {
            return sides.iter().filter(is_border).count() > 2;
        };
        let is_long = split.contains(&far);
        let is_on_purpose = || {
            one.normal.dot(other.normal) < -0.5
                || is_facial(study, one, other)
                || [one, other].iter().all(|side| rigid.contains(&side.vertex))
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
    let open = sorted_set(
        edges
            .iter()
            .filter(|(edge, sides)| !meant.contains(&edge[0]) && opens(**edge, sides))
            .map(|(edge, _)| edge[0])
            .collect(),
    );
    let finding = |site: Site| {
        let message =
            format!("{} with a copy at the same place", study.subject(&site, ["disagrees", "disagree"]));
        Finding { site: Some(site), ..CHECK.finding(message) }
    };
    study.sites_of(&open).into_iter().map(finding).collect()
}

fn is_facial(study: &Study, one: &Side, other: &Side) -> bool {
    let differing = one
        .row
        .used()
        .chain(other.row.used())
        .filter(|each| (one.row.weight_of(each.joint) - other.row.weight_of(each.joint)).abs() > SPLIT);
    differing
        .map(|each| study.rig.joint_label(one.vertex.part(), each.joint).to_lowercase())
        .any(|name| FACE_WORDS.iter().any(|word| name.contains(word)))
}

/// The vertices of the pieces that follow one bone alone, when the mesh is welded only where weights agree.
fn rigid_pieces(study: &Study) -> FxHashSet<VertexId> {
    let (scene, rig, weld) = (study.scene, study.rig, study.rig.weld());
    let sole = |vertex| {
        Some((
            weld.point(vertex)?,
            scene.unit_row(vertex)?.used().next().filter(|each| each.weight > 1.0 - SPLIT)?.joint,
        ))
    };
    // Start from the corners of triangles that bend, and spread over the skin on their bones.
    let (mut bending, mut links) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
    for (part, corners) in rig
        .skinned_parts()
        .flat_map(|part| rig.surface_of(part).triangles().map(move |corners| (part, corners)))
    {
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
    unify_seams(scene, rules, &scene.rig.weld().points_of(&vertices_of(findings)))
}
