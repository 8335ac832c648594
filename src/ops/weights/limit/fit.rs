//! Limits influences by choosing, for each vertex, the joints and weights that best reproduce its
//! motion.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::errors::{Choice, MOST_VERTICES, WorstCase, measured_places};
use super::pose_samples::{hashed, signed_noise};
use super::products::Products;
use super::vertex::{Cohesion, Fit};
use crate::model::{Point, Row, Scene, VertexId, Weld, sorted_set};
use crate::ops::weights::{Rules, top_limit};
use crate::progress::Progress;

/// How much error a vertex accepts, relative to its own least, to resemble its neighbours.
const COHESION: f64 = 4.0;
const COHESION_ROUNDS: usize = 6;
/// For the progress bar, the first fit of every vertex counts as this many rounds.
const ROUNDS_BEFORE: usize = 2;

/// Limits the sorted vertices to `count` influences. Returns `None` if cancelled.
pub fn fit_limit(
    scene: &Scene,
    rules: &Rules,
    vertices: &[VertexId],
    count: usize,
    progress: &Progress,
) -> Option<Scene> {
    let rules = rules.normalizing().capped(count);
    let count = rules.cap.unwrap_or(count);
    let top = top_limit(scene, &rules, vertices, count);
    let over: Vec<VertexId> = vertices
        .par_iter()
        .copied()
        .filter(|&vertex| scene.tidy_row(vertex).slots().len() > count)
        .collect();
    let Leaders { leaders, leader_of } = Leaders::among(scene, &over);
    let fit = Fit {
        scene,
        rules: &rules,
        count,
        products: Products::new(scene, &leaders, progress)?,
    };

    let best_alone = |&vertex: &VertexId| match progress.is_wanted() {
        Some(()) => fit
            .best(vertex, None)
            .unwrap_or_else(|| (top.tidy_row(vertex), 0.0)),
        None => Default::default(),
    };
    let (mut rows, least_errors): (Vec<Row>, Vec<f64>) = leaders.par_iter().map(best_alone).unzip();
    agree_with_neighbours(&fit, &leaders, &least_errors, &mut rows, progress)?;

    // Checking every vertex would be slow, so only those that the report measures and those that
    // fit worst are held to the worst case.
    let measured = measured_places(over.len()).map(|at| (over[at], leader_of[at]));
    let worst_fits = greatest(&least_errors, MOST_VERTICES)
        .into_iter()
        .map(|at| (leaders[at], at));
    let suspects = sorted_set(measured.chain(worst_fits).collect());
    let choice = |&(vertex, leader): &(VertexId, usize)| {
        let fitted = rules.settle(scene, vertex, rows[leader].clone(), None);
        Choice {
            vertex,
            fitted: fitted.unwrap_or_else(|| top.row(vertex)),
            top: top.row(vertex),
        }
    };
    let choices: Vec<Choice> = suspects.iter().map(choice).collect();
    for (at, row) in WorstCase::new(scene, &top, &over).corrections(&choices) {
        let (_, leader) = suspects[at];
        rows[leader] = row;
    }
    progress.is_wanted()?;
    Some(top.with_rows(&over, |at, vertex| {
        rules.settle(scene, vertex, rows[leader_of[at]].clone(), None)
    }))
}

/// The places of the `count` greatest values.
fn greatest(values: &[f64], count: usize) -> Vec<usize> {
    let mut places: Vec<usize> = (0..values.len()).collect();
    if count < values.len() {
        places.select_nth_unstable_by(count, |&a, &b| {
            values[b].total_cmp(&values[a]).then(a.cmp(&b))
        });
        places.truncate(count);
    }
    places
}

/// The vertices that are fitted on behalf of others. One fit serves the seam copies of a vertex
/// that have its weights, and the vertex in every instance of its mesh.
struct Leaders {
    /// The vertices that are fitted, in order.
    leaders: Vec<VertexId>,
    /// For each vertex, the place of its leader.
    leader_of: Vec<usize>,
}

impl Leaders {
    fn among(scene: &Scene, vertices: &[VertexId]) -> Self {
        let rig = &scene.rig;
        let weld = rig.weld();
        let mut first_instances = vec![None; rig.surfaces.len()];
        let mut on_seams = FxHashMap::default();
        let mut leaders = Vec::new();
        let mut leader_of = Vec::with_capacity(vertices.len());
        for &vertex in vertices {
            let surface = rig.parts[vertex.part()].surface;
            let first = *first_instances[surface].get_or_insert(vertex.part());
            let leader = if first != vertex.part()
                && let Ok(at) = vertices.binary_search(&VertexId::new(first, vertex.in_surface()))
            {
                leader_of[at]
            } else if let Some(point) = weld.point(vertex)
                && weld.copies(point).len() > 1
            {
                let row = scene.row(vertex);
                let bits: Vec<_> = row
                    .used()
                    .map(|each| (each.joint, each.weight.to_bits()))
                    .collect();
                *on_seams.entry((point, bits)).or_insert(leaders.len())
            } else {
                leaders.len()
            };
            if leader == leaders.len() {
                leaders.push(vertex);
            }
            leader_of.push(leader);
        }
        Self { leaders, leader_of }
    }
}

/// Removes speckle: fits again the vertices beside one that has other joints. Returns `None` if
/// cancelled.
fn agree_with_neighbours(
    fit: &Fit,
    leaders: &[VertexId],
    least_errors: &[f64],
    rows: &mut [Row],
    progress: &Progress,
) -> Option<()> {
    let weld = fit.scene.rig.weld();
    let fitted_at = fits_by_point(weld, leaders);
    let mut joint_sets: Vec<u64> = rows.par_iter().map(hash_of_joints).collect();
    // A leader is looked at again only once a neighbour has taken other joints.
    let mut is_settled = vec![false; leaders.len()];
    for round in 0..COHESION_ROUNDS {
        progress.reached(ROUNDS_BEFORE + round, ROUNDS_BEFORE + COHESION_ROUNDS)?;
        let revised = |at: usize| {
            let around = weld.neighbours(weld.point(leaders[at])?);
            let agrees = |other: &Point| {
                fitted_at[other.index()]
                    .is_some_and(|other| joint_sets[other as usize] == joint_sets[at])
            };
            if around.iter().all(agrees) {
                return None;
            }
            let cohesion = Cohesion {
                mean: mean_row(fit.scene, rows, &fitted_at, around),
                price: COHESION * least_errors[at],
            };
            let (row, _) = fit.best(leaders[at], Some(&cohesion))?;
            Some((at, row))
        };
        let is_due = |&at: &usize| !is_settled[at] && has_turn(at, round);
        let due: Vec<usize> = (0..leaders.len()).into_par_iter().filter(is_due).collect();
        let revisions: Vec<(usize, Row)> = due.par_iter().copied().filter_map(revised).collect();
        for at in due {
            is_settled[at] = true;
        }
        for (at, row) in revisions {
            let joint_set = hash_of_joints(&row);
            if joint_set != joint_sets[at]
                && let Some(point) = weld.point(leaders[at])
            {
                let around = weld.neighbours(point).iter();
                for other in around.filter_map(|other| fitted_at[other.index()]) {
                    is_settled[other as usize] = false;
                }
            }
            joint_sets[at] = joint_set;
            rows[at] = row;
        }
    }
    Some(())
}

/// Picks a random half of the leaders in an even round, and the other half in the next. If all were
/// fitted at once, two neighbours would swap their choices for ever.
#[inline]
fn has_turn(leader: usize, round: usize) -> bool {
    const SEED_STRIDE: u64 = 0x9E37;
    let is_in_first_half = signed_noise(leader as u64 + (round as u64 / 2) * SEED_STRIDE) > 0.0;
    is_in_first_half == round.is_multiple_of(2)
}

/// The mean weights of the points. A point that was fitted has its row in `rows`, at the place that
/// `fitted_at` gives.
fn mean_row(scene: &Scene, rows: &[Row], fitted_at: &[Option<u32>], points: &[Point]) -> Row {
    let weld = scene.rig.weld();
    let share = 1.0 / points.len() as f32;
    let mut mean = Row::default();
    let mut add = |row: &Row| {
        for each in row.used() {
            mean.add(each.joint, each.weight * share);
        }
    };
    for &point in points {
        match fitted_at[point.index()] {
            Some(at) => add(&rows[at as usize]),
            None => add(&scene.tidy_row(weld.vertex(point))),
        }
    }
    mean
}

/// For each welded point, the place among the leaders of the copy that stands for it.
fn fits_by_point(weld: &Weld, leaders: &[VertexId]) -> Vec<Option<u32>> {
    let mut places = vec![None; weld.len()];
    for (at, &vertex) in leaders.iter().enumerate() {
        if let Some(point) = weld.point(vertex)
            && weld.vertex(point) == vertex
        {
            places[point.index()] = Some(at as u32);
        }
    }
    places
}

/// A hash that is equal for rows with the same joints, in any order.
fn hash_of_joints(row: &Row) -> u64 {
    row.used()
        .map(|each| hashed(each.joint.0.into()))
        .fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{channel, set_row, tube_vertex, tube_with};
    use crate::model::{Channel, Clip, Interpolation, JointSlot, NodeId, Property};
    use crate::ops::LimitErrors;

    #[test]
    fn a_light_joint_that_moves_is_kept_over_a_heavy_one_that_does_not() {
        let slide = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[0.0, 1.0, 0.0, 9.0, 1.0, 0.0],
        );
        let channels = vec![Channel {
            node: NodeId(2),
            ..slide
        }];
        let mut scene = tube_with(3, |rig| {
            rig.clips.push(Clip::new(0, String::new(), channels))
        });
        let vertex = tube_vertex(5, 3);
        let rules = Rules::default();
        set_row(&mut scene, vertex, &[(0, 0.5), (1, 0.4), (2, 0.1)]);
        let fitted = fit_limit(&scene, &rules, &[vertex], 2, &Progress::default()).unwrap();
        assert!(
            (fitted.row(vertex).weight_of(JointSlot(2)) - 0.1).abs() < 1e-3
                && fitted.row(vertex).slots().len() == 2
        );
        let [fit, top] = LimitErrors::of(
            &scene,
            &[vertex],
            2,
            [&fitted, &top_limit(&scene, &rules, &[vertex], 2)],
        );
        assert!(
            fit.rms_mm < 5.0 && (top.rms_mm - 900.0 / 3f32.sqrt()).abs() < 1.0,
            "{fit}; {top}"
        );
    }
}
