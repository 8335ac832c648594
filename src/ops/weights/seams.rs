//! Gives the copies of a vertex one set of weights.

use rustc_hash::FxHashMap;

use super::{NamedRow, Rules, SlotMap, named_row};
use crate::model::{NodeId, Point, Row, Scene};

/// Along this many points or more, two sides were weighted apart and both are to be believed.
const LONG_SEAM: usize = 4;

/// A long seam gets the mean of its sides. Elsewhere one copy went wrong, and all get the weights
/// of the copy that agrees best with the surface round it; a copy that already has them is left as
/// it is.
pub fn unify_seams(scene: &Scene, rules: &Rules, points: &[Point]) -> Scene {
    let weld = scene.rig.weld();
    let variants = |point: Point| {
        let mut rows: Vec<Row> = Vec::new();
        for row in weld
            .copies(point)
            .iter()
            .filter_map(|&copy| scene.unit_row(copy))
        {
            rows.extend(
                rows.iter()
                    .all(|seen| seen.distance(&row) > 1e-6)
                    .then_some(row),
            );
        }
        rows
    };
    let split: Vec<Point> = points
        .iter()
        .copied()
        .filter(|&point| weld.copies(point).len() > 1 && variants(point).len() > 1)
        .collect();
    let mut goals = FxHashMap::default();
    for (run, point) in weld
        .patches(&split)
        .iter()
        .flat_map(|run| run.iter().map(|&point| (run.len(), point)))
    {
        let rows = variants(point);
        let around: Vec<Row> = weld
            .neighbours(point)
            .iter()
            .flat_map(|&other| variants(other))
            .collect();
        let mean = Row::mix(around.iter().map(|row| (row, 1.0 / around.len() as f32)));
        let votes = |row: &Row| {
            weld.copies(point)
                .iter()
                .filter_map(|&copy| scene.unit_row(copy))
                .filter(|each| each.distance(row) <= 1e-6)
                .count()
        };
        let goal = match run < LONG_SEAM {
            true => rows
                .iter()
                .min_by_key(|row| (row.distance(&mean) / votes(row) as f32).to_bits())
                .cloned()
                .unwrap_or_default(),
            false => Row::mix(rows.iter().map(|row| (row, 1.0 / rows.len() as f32))),
        };
        goals.insert(point, goal);
    }
    let rules = rules.normalizing();
    scene.with_rows(&weld.vertices_of(&split), |_, vertex| {
        let goal = goals.get(&weld.point(vertex)?).filter(|goal| {
            scene
                .unit_row(vertex)
                .is_none_or(|own| own.distance(goal) > 1e-6)
        })?;
        // The narrowest copy decides, or meshes with different numbers of sets would part again.
        let slots = weld
            .copies(weld.point(vertex)?)
            .iter()
            .map(|copy| scene.influences(copy.part()).width())
            .min()?;
        rules
            .capped(slots.max(scene.tidy_row(vertex).slots().len().min(goal.slots().len())))
            .settle(scene, vertex, goal.clone(), None)
    })
}

/// Gives both ends of each stitch the mean of their weights, on bones that both skins have.
pub fn unify_stitches(scene: &Scene, rules: &Rules, stitches: &[[Point; 2]]) -> Scene {
    let (rig, weld, slots) = (&scene.rig, scene.rig.weld(), SlotMap::new(&scene.rig));
    let mut goals = FxHashMap::<Point, (NamedRow, usize)>::default();
    for stitch in stitches {
        let ends = stitch.map(|point| weld.vertex(point));
        let is_shared = |&bone: &NodeId| ends.iter().all(|&end| slots.has(rig, end, bone));
        let mean: NamedRow = ends
            .iter()
            .flat_map(|&end| named_row(scene, end))
            .filter_map(|(bone, weight)| {
                Some((rig.nodes.lineage(bone).find(is_shared)?, weight / 2.0))
            })
            .collect();
        let [one, other] = ends.map(|end| scene.influences(end.part()).width());
        goals.extend(
            stitch
                .iter()
                .filter(|_| !mean.is_empty())
                .map(|&point| (point, (mean.clone(), one.min(other)))),
        );
    }
    let points: Vec<Point> = goals.keys().copied().collect();
    scene.with_rows(&weld.vertices_of(&points), |_, vertex| {
        let (goal, width) = goals.get(&weld.point(vertex)?)?;
        rules
            .normalizing()
            .capped(*width)
            .settle(scene, vertex, slots.row(rig, vertex, goal), None)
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
        (0..5).for_each(|ring| set_row(&mut scene, tube_vertex(ring, 0), &[(2, 1.0)]));
        assert_eq!(
            [0, RING - 1].map(|side| unified(&scene).row(tube_vertex(1, side))),
            [0; 2].map(|_| row(&[(0, 0.5), (2, 0.5)]))
        );
    }
}
