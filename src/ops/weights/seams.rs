//! Gives the copies of a vertex one set of weights.

use rustc_hash::FxHashMap;

use super::{NamedRow, Rules, SAME_WEIGHT, SlotMap, named_row};
use crate::model::{NodeId, Point, Row, Scene};

/// Along this many points or more, two sides were weighted apart and both are to be believed.
const LONG_SEAM: usize = 4;

/// A long seam gets the mean of its sides. Elsewhere one copy went wrong, and all get the weights
/// of the copy that agrees best with the surface round it; a copy that already has them is left as
/// it is.
pub fn unify_seams(scene: &Scene, rules: &Rules, points: &[Point]) -> Scene {
    let weld = scene.rig.weld();
    let split: Vec<Point> = points
        .iter()
        .copied()
        .filter(|&point| weld.copies(point).len() > 1 && distinct_rows(scene, point).len() > 1)
        .collect();
    let mut goals = FxHashMap::default();
    for seam in weld.patches(&split) {
        for &point in &seam {
            let goal = if seam.len() < LONG_SEAM {
                likeliest_row(scene, point)
            } else {
                mean(&distinct_rows(scene, point))
            };
            goals.insert(point, goal);
        }
    }
    let rules = rules.normalizing();
    scene.with_rows(&weld.vertices_of(&split), |_, vertex| {
        let point = weld.point(vertex)?;
        let goal = goals.get(&point)?;
        let differs = scene
            .unit_row(vertex)
            .is_none_or(|own| own.distance(goal) > SAME_WEIGHT);
        if !differs {
            return None;
        }
        // The narrowest copy decides, or meshes with different numbers of sets would part again.
        let widths = weld
            .copies(point)
            .iter()
            .map(|copy| scene.influences(copy.part()).width());
        let in_use = scene.tidy_row(vertex).slots().len().min(goal.slots().len());
        let cap = widths.min()?.max(in_use);
        rules.capped(cap).settle(scene, vertex, goal.clone(), None)
    })
}

/// The rows of the weighted copies of a point, each scaled to total 1.
fn rows_of_copies(scene: &Scene, point: Point) -> impl Iterator<Item = Row> {
    let copies = scene.rig.weld().copies(point);
    copies.iter().filter_map(|&copy| scene.unit_row(copy))
}

/// The different rows that the copies of a point have.
fn distinct_rows(scene: &Scene, point: Point) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for row in rows_of_copies(scene, point) {
        if rows.iter().all(|seen| seen.distance(&row) > SAME_WEIGHT) {
            rows.push(row);
        }
    }
    rows
}

fn mean(rows: &[Row]) -> Row {
    Row::mix(rows.iter().map(|row| (row, 1.0 / rows.len() as f32)))
}

/// Among the rows of a point's copies, the one that is nearest to the mean of its neighbours. A row
/// that several copies have counts as that many times nearer.
fn likeliest_row(scene: &Scene, point: Point) -> Row {
    let neighbours = scene.rig.weld().neighbours(point);
    let around: Vec<Row> = neighbours
        .iter()
        .flat_map(|&other| distinct_rows(scene, other))
        .collect();
    let expected = mean(&around);
    let votes = |row: &Row| {
        rows_of_copies(scene, point)
            .filter(|each| each.distance(row) <= SAME_WEIGHT)
            .count()
    };
    distinct_rows(scene, point)
        .into_iter()
        .min_by_key(|row| (row.distance(&expected) / votes(row) as f32).to_bits())
        .unwrap_or_default()
}

/// What both ends of a stitch are to get.
#[derive(Clone)]
struct StitchGoal {
    weights: NamedRow,
    /// The number of slots of the narrower end.
    width: usize,
}

/// Gives both ends of each stitch the mean of their weights, on bones that both skins have.
pub fn unify_stitches(scene: &Scene, rules: &Rules, stitches: &[[Point; 2]]) -> Scene {
    let rig = &scene.rig;
    let weld = rig.weld();
    let slots = SlotMap::new(rig);
    let mut goals = FxHashMap::<Point, StitchGoal>::default();
    for stitch in stitches {
        let ends = stitch.map(|point| weld.vertex(point));
        let is_shared = |&bone: &NodeId| ends.iter().all(|&end| slots.has(rig, end, bone));
        let weights: NamedRow = ends
            .iter()
            .flat_map(|&end| named_row(scene, end))
            .filter_map(|(bone, weight)| {
                Some((rig.nodes.lineage(bone).find(is_shared)?, weight / 2.0))
            })
            .collect();
        if weights.is_empty() {
            continue;
        }
        let [one, other] = ends.map(|end| scene.influences(end.part()).width());
        let goal = StitchGoal {
            weights,
            width: one.min(other),
        };
        for &point in stitch {
            goals.insert(point, goal.clone());
        }
    }
    let points: Vec<Point> = goals.keys().copied().collect();
    scene.with_rows(&weld.vertices_of(&points), |_, vertex| {
        let goal = goals.get(&weld.point(vertex)?)?;
        let wanted = slots.row(rig, vertex, &goal.weights);
        rules
            .normalizing()
            .capped(goal.width)
            .settle(scene, vertex, wanted, None)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{RING, row, set_row, tube, tube_vertex};

    #[test]
    fn a_lone_odd_copy_is_overruled_and_a_long_seam_meets_halfway() {
        let unified = |scene: &Scene| {
            unify_seams(
                scene,
                &Rules::default(),
                &scene.rig.weld().all().collect::<Vec<_>>(),
            )
        };
        let mut scene = tube(3);
        set_row(&mut scene, tube_vertex(1, 0), &[(0, 0.5), (1, 0.5)]);
        assert_eq!(unified(&scene).row(tube_vertex(1, 0)), row(&[(0, 1.0)]));
        for ring in 0..5 {
            set_row(&mut scene, tube_vertex(ring, 0), &[(2, 1.0)]);
        }
        assert_eq!(
            [0, RING - 1].map(|side| unified(&scene).row(tube_vertex(1, side))),
            [0; 2].map(|_| row(&[(0, 0.5), (2, 0.5)]))
        );
    }
}
