//! Limits influences by choosing, for each vertex, the joints and weights that best reproduce its motion.
//!
//! A vertex's squared error over all poses is a quadratic form in its weights. The form comes from sums over pairs
//! of joints, made once, so the cost for a vertex does not grow with the number of poses.

use glam::{DMat4, DVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::limit_errors::{MOST_VERTICES, WorstCase};
use super::limit_poses::{poses, scramble};
use super::subset::best_subset;
use super::{Rules, top_limit};
use crate::pose::Pose;
use crate::scene::{Influence, JointSlot, Point, Progress, Row, Scene, VertexId, Weld, sorted_set};

/// Beyond those that are kept in any case, this many of the heaviest joints are candidates for 8 places.
const CANDIDATES: usize = 12;
/// Where joints move alike, this holds the weights near the original ones.
const RIDGE: f64 = 1e-5;
/// How much error a vertex accepts, relative to its own least, to resemble its neighbours.
const COHESION: f64 = 4.0;
const COHESION_ROUNDS: usize = 6;

/// Sums over poses of `Aᵀ B`, for the matrices of two joints of a skin.
type Products = FxHashMap<(usize, JointSlot, JointSlot), DMat4>;

/// `None` if cancelled.
pub fn fit_limit(
    scene: &Scene,
    rules: &Rules,
    vertices: &[VertexId],
    count: usize,
    progress: &Progress,
) -> Option<Scene> {
    let (rig, weld, rules) = (&scene.rig, scene.rig.weld(), rules.normalizing().capped(count));
    let count = rules.cap.unwrap_or(count);
    let top = top_limit(scene, &rules, vertices, count);
    let over: Vec<VertexId> =
        vertices.par_iter().copied().filter(|&vertex| scene.tidy_row(vertex).slots().len() > count).collect();
    // One fit serves all the copies of a vertex that have its weights.
    let (mut leaders, mut fits) = (Vec::new(), FxHashMap::default());
    let fit_of = |&vertex: &VertexId| {
        let row: Vec<_> = scene.row(vertex).used().map(|each| (each.joint, each.weight.to_bits())).collect();
        *fits.entry((weld.point(vertex), row)).or_insert_with(|| {
            leaders.push(vertex);
            leaders.len() - 1
        })
    };
    let fit_of: Vec<usize> = over.iter().map(fit_of).collect();
    drop(fits);
    let fit =
        Fit { scene, weld, rules: &rules, count, products: products(scene, &leaders, &poses(rig, false)) };

    let first = leaders.par_iter().map(|&vertex| {
        progress.is_wanted().map(|()| fit.best(vertex, None).unwrap_or_else(|| (top.tidy_row(vertex), 0.0)))
    });
    let (mut rows, least_errors): (Vec<Row>, Vec<f64>) =
        first.collect::<Option<Vec<_>>>()?.into_iter().unzip();
    for round in 0..COHESION_ROUNDS {
        progress.reached(round + 2, COHESION_ROUNDS + 2)?;
        let current = |point: Point| {
            leaders
                .binary_search(&weld.vertex(point))
                .map_or_else(|_| scene.tidy_row(weld.vertex(point)), |at| rows[at].clone())
        };
        let revised = |(at, &vertex): (usize, &VertexId)| {
            // Half at a time, or two neighbours would swap their choices for ever.
            let around = weld.neighbours(weld.point(vertex)?);
            (!around.is_empty()
                && (scramble(at as u64 + (round as u64 / 2) * 0x9E37) > 0.0) == (round % 2 == 0))
                .then_some(())?;
            let neighbours: Vec<Row> = around.iter().map(|&other| current(other)).collect();
            let mean = Row::mix(neighbours.iter().map(|row| (row, 1.0 / around.len() as f32)));
            Some((at, fit.best(vertex, Some((&mean, COHESION * least_errors[at])))?.0))
        };
        leaders
            .par_iter()
            .enumerate()
            .filter_map(revised)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(at, row)| rows[at] = row);
    }
    progress.is_wanted()?;
    // Of very many, those that the report measures and those that fit worst.
    let mut suspects: Vec<usize> = (0..leaders.len()).collect();
    suspects.sort_by(|&a, &b| least_errors[b].total_cmp(&least_errors[a]));
    suspects.truncate(MOST_VERTICES);
    suspects.extend(fit_of.iter().step_by(over.len() / MOST_VERTICES + 1));
    let worst_case = WorstCase::new(scene, &top, &over);
    let corrected = sorted_set(suspects).into_par_iter().filter_map(|at| {
        let fitted = rules.settle(scene, leaders[at], rows[at].clone(), None)?;
        Some((at, worst_case.corrected(leaders[at], &fitted, &top.row(leaders[at]))?))
    });
    for (at, row) in corrected.collect::<Vec<_>>() {
        rows[at] = row;
    }
    Some(top.with_rows(&over, |at, vertex| rules.settle(scene, vertex, rows[fit_of[at]].clone(), None)))
}

struct Fit<'a> {
    scene: &'a Scene,
    weld: &'a Weld,
    rules: &'a Rules,
    count: usize,
    products: Products,
}

impl Fit<'_> {
    /// The unlocked weights and their error. `cohesion` is a row to resemble, and the price of not doing so.
    fn best(&self, vertex: VertexId, cohesion: Option<(&Row, f64)>) -> Option<(Row, f64)> {
        let rig = &self.scene.rig;
        let (skin, mut truth) = (self.weld.skin(rig, self.weld.point(vertex)?), self.scene.tidy_row(vertex));
        let all = truth.slots().len();
        truth.retain(|each| !self.rules.is_locked(&rig.skins[skin], each.joint));
        let places = self.count.checked_sub(all - truth.slots().len()).filter(|&places| places > 0)?;
        let (truth, forced) = (truth.normalized(Default::default())?, places.saturating_sub(8));
        let (slots, position) = (truth.slots(), rig.position(vertex).as_dvec3().extend(1.0));
        let size = slots.len().min(forced + CANDIDATES);

        let mut raw = vec![0.0; slots.len() * slots.len()];
        for (a, b) in (0..slots.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let product = self.products.get(&(
                skin,
                slots[a].joint.min(slots[b].joint),
                slots[a].joint.max(slots[b].joint),
            ))?;
            raw[a * slots.len() + b] = position.dot(*product * position);
            raw[b * slots.len() + a] = raw[a * slots.len() + b];
        }
        // Measured from the true position. The weights must total 1 to the last bit, or the distance from the origin leaks in.
        let total: f64 = slots.iter().map(|each| f64::from(each.weight)).sum();
        let blend = |values: &[f64]| {
            values.iter().zip(slots).map(|(value, each)| value * f64::from(each.weight) / total).sum::<f64>()
        };
        let means: Vec<f64> = raw.chunks(slots.len()).map(blend).collect();
        let mean = blend(&means);
        let mut gram: Vec<f64> = (0..size * size)
            .map(|at| (at / size, at % size))
            .map(|(a, b)| raw[a * slots.len() + b] - means[a] - means[b] + mean)
            .collect();
        let ridge = RIDGE * (0..size).map(|at| gram[at * size + at].abs()).sum::<f64>() / size as f64
            + 1e-12 * mean.abs()
            + f64::MIN_POSITIVE;
        for (goal, price) in [(&truth, ridge)].into_iter().chain(cohesion) {
            let (length, own) = (
                goal.used().map(|each| each.weight * each.weight).sum::<f32>(),
                slots.iter().map(|each| goal.weight_of(each.joint)).collect::<Vec<_>>(),
            );
            gram.iter_mut().enumerate().for_each(|(at, entry)| {
                *entry += price
                    * f64::from(f32::from(at / size == at % size) - own[at / size] - own[at % size] + length)
            });
        }
        // A joint that the neighbours had and have all given up would stay behind here as a speck.
        if let Some((kept, _)) = cohesion {
            let around = self.weld.neighbours(self.weld.point(vertex)?);
            let is_speck = |joint| {
                kept.weight_of(joint) == 0.0
                    && around
                        .iter()
                        .any(|&other| self.scene.row(self.weld.vertex(other)).weight_of(joint) > 0.0)
            };
            (0..size)
                .filter(|&at| is_speck(slots[at].joint))
                .for_each(|at| gram[at * size + at] = f64::NEG_INFINITY);
        }
        let (weights, error) = best_subset(&gram, size, places, forced)?;
        Some((
            Row::tidy(
                weights
                    .into_iter()
                    .map(|(at, weight)| Influence { joint: slots[at].joint, weight: weight as f32 }),
                usize::MAX,
            ),
            error,
        ))
    }
}

fn products(scene: &Scene, vertices: &[VertexId], poses: &[(Pose, f64)]) -> Products {
    let (rig, weld) = (&scene.rig, scene.rig.weld());
    let mut pairs = FxHashSet::default();
    for (point, row) in
        vertices.iter().filter_map(|&vertex| Some((weld.point(vertex)?, scene.tidy_row(vertex))))
    {
        let skin = weld.skin(rig, point);
        pairs.extend(row.used().flat_map(|a| {
            row.used().filter(move |b| a.joint <= b.joint).map(move |b| (skin, a.joint, b.joint))
        }));
    }
    let affine = |pose: &Pose, skin: usize, joint: JointSlot| {
        DMat4::from_diagonal(DVec3::ONE.extend(0.0)) * pose.palettes[skin][joint.index()].as_dmat4()
    };
    let sum = |(skin, a, b)| {
        poses
            .iter()
            .map(|(pose, share)| affine(pose, skin, a).transpose() * affine(pose, skin, b) * *share)
            .filter(DMat4::is_finite)
            .sum()
    };
    pairs.into_par_iter().map(|pair| (pair, sum(pair))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::LimitErrors;
    use crate::scene::fixtures::{channel, set_row, tube_vertex, tube_with};
    use crate::scene::{Clip, Interpolation, NodeId, Property};

    #[test]
    fn a_light_joint_that_moves_is_kept_over_a_heavy_one_that_does_not() {
        let slide = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[0.0, 1.0, 0.0, 9.0, 1.0, 0.0],
        );
        let mut scene = tube_with(3, |rig| {
            rig.clips.push(Clip::new(
                0,
                String::new(),
                vec![crate::scene::Channel { node: NodeId(2), ..slide }],
            ))
        });
        let (vertex, rules) = (tube_vertex(5, 3), Rules::default());
        set_row(&mut scene, vertex, &[(0, 0.5), (1, 0.4), (2, 0.1)]);
        let fitted = fit_limit(&scene, &rules, &[vertex], 2, &Progress::default()).unwrap();
        assert!(
            (fitted.row(vertex).weight_of(JointSlot(2)) - 0.1).abs() < 1e-3
                && fitted.row(vertex).slots().len() == 2
        );
        let [fit, top] =
            LimitErrors::of(&scene, &[vertex], 2, [&fitted, &top_limit(&scene, &rules, &[vertex], 2)]);
        assert!(fit.rms_mm < 5.0 && (top.rms_mm - 900.0 / 3f32.sqrt()).abs() < 1.0, "{fit}; {top}");
    }
}
