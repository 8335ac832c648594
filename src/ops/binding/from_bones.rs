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
use crate::model::{Influence, JointSlot, Row, Scene};
use crate::ops::{Knot, Membrane, SolveError, System};
use crate::progress::Progress;

/// A weight this far above the first that is left out, or less, is dropped.
const TRACE: f32 = 0.004;
/// As a share of the size. Nearer bones heat no more than this.
const LEAST_DISTANCE: f32 = 1e-3;
/// The nearest segments, of which the solid then chooses.
const CANDIDATES: usize = 8;
/// A bone counts as this much further again if the way to it lies outside the solid, or if the
/// surface faces it.
const THROUGH_AIR: f32 = 8.0;
const FACING: f32 = 3.0;
/// Bones whose distances differ by less than this share heat a point together.
const TIE: f32 = 0.04;
/// More heat narrows the blend between two bones.
const HEAT: f32 = 2.5;
/// Weights are raised to this power, which thins the long tails of diffusion.
const SHARPNESS: f32 = 1.35;

struct Sources<'a> {
    limbs: Vec<Limb>,
    /// `None` where it says nothing of which bone a point belongs to.
    solid: Option<&'a Solid>,
    least_distance: f32,
}

/// What heats one knot.
struct Heating {
    shares: Row,
    distance: f32,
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
    let limbs = limbs(
        character,
        solid,
        joints,
        &Vec::from_iter(pieces.iter().map(|piece| piece.bounds)),
    );
    let sources = Sources {
        limbs,
        solid,
        least_distance: LEAST_DISTANCE * character.size(),
    };
    let free = &membrane.knots[..membrane.free_count];
    let heatings: Vec<Heating> = free
        .par_iter()
        .with_min_len(256)
        .map(|knot| sources.heating(knot))
        .collect();
    progress.is_wanted().ok_or(SolveError::Cancelled)?;

    let hottest = |heating: &Heating| {
        heating
            .shares
            .slots()
            .first()
            .copied()
            .unwrap_or_default()
            .joint
    };
    let nearest: Vec<JointSlot> = heatings.iter().map(hottest).collect();
    let owners = rigid_owners(membrane, &pieces, &sources.limbs, &nearest);

    let mut system = System::new(free.len());
    for (
        at,
        Heating {
            shares, distance, ..
        },
    ) in heatings.into_iter().enumerate()
    {
        let mut stiffness = 0.0;
        for (other, spring) in membrane.springs(at) {
            if other < free.len() {
                system.add(at, other, -spring);
            } else if let Some(rim) = scene.unit_row(membrane.knots[other].vertex) {
                system.pull(at, &raised(&rim, SHARPNESS.recip()), spring);
            } else {
                continue;
            }
            stiffness += spring;
        }
        let heat =
            f64::from(HEAT * free[at].area / (distance * distance)).max(1e-9 * (1.0 + stiffness));
        system.add(at, at, stiffness + heat);
        system.pull(at, &shares, heat);
    }
    let rows = system.solve(most + 1, progress)?;
    let finished = |(row, owner): (Row, Option<JointSlot>)| match owner {
        Some(joint) => Row::rigid(joint),
        None => limited(raised(&row, SHARPNESS), most),
    };
    Ok(rows.into_par_iter().zip(owners).map(finished).collect())
}

impl Sources<'_> {
    fn heating(&self, knot: &Knot) -> Heating {
        let mut nearest: SmallVec<[(f32, &Limb); CANDIDATES + 1]> = SmallVec::new();
        for limb in &self.limbs {
            let squared = limb.nearest(knot.place).distance_squared(knot.place);
            if nearest
                .get(CANDIDATES - 1)
                .is_none_or(|last| squared < last.0)
            {
                nearest.insert(
                    nearest.partition_point(|each| each.0 <= squared),
                    (squared, limb),
                );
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

/// Each weight of a tidy row to a power, and then scaled to total 1.
fn raised(row: &Row, power: f32) -> Row {
    let raised: Row = row
        .used()
        .map(|each| Influence {
            weight: each.weight.powf(power),
            ..each
        })
        .collect();
    raised.normalized(Default::default()).unwrap_or_default()
}

/// Lowers all by the first that is left out, so that a bone fades to nothing before another takes
/// its slot.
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
        .normalized(Default::default())
        .unwrap_or(row)
}
