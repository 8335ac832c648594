//! Automatic weights: each bone heats the surface nearest to it, and the heat spreads over that
//! surface.
//!
//! The idea is Baran and Popović's (2007). Here a bone that cannot see a point is only at a
//! disadvantage, so every point keeps some heat and no piece of any mesh is left without a
//! solution.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::helpers::is_mostly_inside;
use super::limbs::{Limb, limbs};
use super::posed_character::PosedCharacter;
use super::rigid_pieces::{Piece, rigid_owners};
use super::solid::Solid;
use crate::model::{Influence, JointSlot, Row, Scene, WeightFormat};
use crate::ops::{Coarse, Knot, Membrane, SolveError, System};
use crate::progress::Progress;

/// Every weight is lowered by at least this much, so that smaller ones are dropped.
const TRACE: f32 = 0.004;
/// A bone nearer than this share of the character's size heats no more than one at this distance.
const LEAST_DISTANCE: f32 = 1e-3;
/// Only this many of the nearest segments are tested against the solid.
const CANDIDATES: usize = 8;
/// A bone counts as this much further again if the way to it lies outside the solid.
const THROUGH_AIR: f32 = 8.0;
/// A bone counts as this much further again if the surface faces it.
const FACING: f32 = 3.0;
/// Bones whose distances differ by less than this share heat a point together.
const TIE: f32 = 0.04;
/// More heat narrows the blend between two bones.
const HEAT: f32 = 2.5;
/// Weights are raised to this power, which thins the long tails of diffusion.
const SHARPNESS: f32 = 1.35;
/// Every knot has at least this much heat beside its stiffness, which keeps the system definite.
const LEAST_HEAT: f64 = 1e-9;
/// The fewest knots that are worth a task of their own.
const KNOTS_PER_TASK: usize = 256;
/// A membrane with more knots is solved on a coarser one.
const MOST_SOLVED_KNOTS: usize = 150_000;
/// Knots are merged only within this share of the character's size, so that fingers keep their
/// shape.
const MERGED_WITHIN: f32 = 0.003;

/// The bone segments that give off heat.
struct Sources<'a> {
    limbs: Vec<Limb>,
    /// This is `None` where most joints lie outside it, so that it cannot tell which bone a point
    /// belongs to.
    solid: Option<&'a Solid>,
    least_distance: f32,
}

/// What heats one knot.
struct Heating {
    /// The joints that heat it, the hottest first. Their shares total 1.
    shares: Row,
    /// The distance to the nearest of them, with its penalties.
    distance: f32,
}

impl Heating {
    fn hottest(&self) -> JointSlot {
        let first = self.shares.slots().first();
        first.copied().unwrap_or_default().joint
    }
}

/// For each free knot, at most `most` weights, which meet those of the scene at the rim.
pub fn weights_from_bones(
    scene: &Scene,
    character: &PosedCharacter,
    solid: &Solid,
    joints: &[JointSlot],
    membrane: &Membrane,
    most: usize,
    progress: &Progress,
) -> Result<Vec<Row>, SolveError> {
    let solid = is_mostly_inside(character, solid, joints).then_some(solid);
    let pieces = Piece::all(membrane);
    let piece_bounds: Vec<_> = pieces.iter().map(|piece| piece.bounds).collect();
    let sources = Sources {
        limbs: limbs(character, solid, joints, &piece_bounds),
        solid,
        least_distance: LEAST_DISTANCE * character.size(),
    };
    let solver = Solver {
        scene,
        sources,
        // One more joint than is kept tells `limited` how far to lower the others.
        most: most + 1,
        merged_within: MERGED_WITHIN * character.size(),
        progress,
    };
    let (rows, hottest) = solver.solve(membrane)?;
    let owners = rigid_owners(membrane, &pieces, &solver.sources.limbs, &hottest);
    let finished = |(row, owner): (Row, Option<JointSlot>)| match owner {
        Some(joint) => Row::rigid(joint),
        None => limited(raised(&row, SHARPNESS), most),
    };
    Ok(rows.into_par_iter().zip(owners).map(finished).collect())
}

struct Solver<'a> {
    scene: &'a Scene,
    sources: Sources<'a>,
    most: usize,
    merged_within: f32,
    progress: &'a Progress,
}

impl Solver<'_> {
    /// For each free knot, its heat from each joint, and the joint that heats it most directly.
    fn solve(&self, membrane: &Membrane) -> Result<(Vec<Row>, Vec<JointSlot>), SolveError> {
        if membrane.free_count > MOST_SOLVED_KNOTS
            && let Some(coarse) = Coarse::of(membrane, self.merged_within)
        {
            let (rows, hottest) = self.solve(&coarse.membrane)?;
            return Ok((coarse.interpolated(&rows), coarse.copied(&hottest)));
        }
        let heatings: Vec<Heating> = membrane.knots[..membrane.free_count]
            .par_iter()
            .with_min_len(KNOTS_PER_TASK)
            .map(|knot| self.sources.heating(knot))
            .collect();
        self.progress.is_wanted().ok_or(SolveError::Cancelled)?;
        let hottest = heatings.iter().map(Heating::hottest).collect();
        let system = heat_equation(self.scene, membrane, heatings);
        Ok((system.solve(self.most, self.progress)?, hottest))
    }
}

/// The steady state of heat at the free knots. Each is drawn to the bones that heat it and to its
/// neighbours, and the weighted knots of the rim are held as they are.
fn heat_equation(scene: &Scene, membrane: &Membrane, heatings: Vec<Heating>) -> System {
    let mut system = System::new(membrane.free_count);
    for (at, Heating { shares, distance }) in heatings.into_iter().enumerate() {
        let mut stiffness = 0.0;
        for (other, spring) in membrane.springs(at) {
            if other < membrane.free_count {
                system.add(at, other, -spring);
            } else if let Some(rim) = scene.unit_row(membrane.knots[other].vertex) {
                system.pull(at, &raised(&rim, SHARPNESS.recip()), spring);
            } else {
                continue;
            }
            stiffness += spring;
        }
        let heat = f64::from(HEAT * membrane.knots[at].area / (distance * distance));
        let heat = heat.max(LEAST_HEAT * (1.0 + stiffness));
        system.add(at, at, stiffness + heat);
        system.pull(at, &shares, heat);
    }
    system
}

impl Sources<'_> {
    fn heating(&self, knot: &Knot) -> Heating {
        // These are the nearest segments in order, each with its squared distance.
        let mut nearest: SmallVec<[(f32, &Limb); CANDIDATES + 1]> = SmallVec::new();
        for limb in &self.limbs {
            let squared = limb.nearest(knot.place).distance_squared(knot.place);
            let last = nearest.get(CANDIDATES - 1);
            if last.is_none_or(|&(furthest, _)| squared < furthest) {
                let place = nearest.partition_point(|&(other, _)| other <= squared);
                nearest.insert(place, (squared, limb));
                nearest.truncate(CANDIDATES);
            }
        }

        let mut costs: SmallVec<[(JointSlot, f32); CANDIDATES]> = SmallVec::new();
        let mut least = f32::MAX;
        for (squared, limb) in nearest {
            if squared.sqrt() > least * (1.0 + TIE) {
                break;
            }
            let cost = self.cost(knot, limb).min(f32::MAX);
            least = least.min(cost);
            match costs.iter_mut().find(|(joint, _)| *joint == limb.joint) {
                Some((_, known)) => *known = known.min(cost),
                None => costs.push((limb.joint, cost)),
            }
        }
        let shares = costs.into_iter().map(|(joint, cost)| Influence {
            joint,
            weight: 1.0 - (cost / least - 1.0) / TIE,
        });
        Heating {
            shares: raised(&Row::tidy(shares, usize::MAX), 1.0),
            distance: least,
        }
    }

    /// The distance, made longer where the way leads through the air or the surface faces the bone.
    fn cost(&self, knot: &Knot, limb: &Limb) -> f32 {
        let on_bone = limb.nearest(knot.place);
        let distance = on_bone.distance(knot.place).max(self.least_distance);
        let outside = self
            .solid
            .map_or(0.0, |solid| solid.share_outside(knot.place, on_bone));
        let facing = (knot.normal.dot(on_bone - knot.place) / distance).max(0.0);
        distance * (1.0 + THROUGH_AIR * outside + FACING * facing)
    }
}

/// Raises each weight of a tidy row to a power, and then scales them to total 1.
fn raised(row: &Row, power: f32) -> Row {
    let raised: Row = row
        .used()
        .map(|each| Influence {
            weight: each.weight.powf(power),
            ..each
        })
        .collect();
    raised.normalized(WeightFormat::Float).unwrap_or_default()
}

/// Keeps the `most` heaviest weights. It lowers them all by the first that is left out, so that a
/// bone fades to nothing before another takes its slot.
fn limited(row: Row, most: usize) -> Row {
    let floor = row
        .slots()
        .get(most)
        .map_or(0.0, |each| each.weight)
        .max(TRACE);
    let lowered = row.used().take(most).map(|each| Influence {
        weight: each.weight - floor,
        ..each
    });
    Row::tidy(lowered, usize::MAX)
        .normalized(WeightFormat::Float)
        .unwrap_or(row)
}
