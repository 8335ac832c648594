//! Gives weights to clothes and hair. They are copied where the cloth lies on the body, and
//! inpainted where it hangs free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use rayon::prelude::*;

use super::posed_character::PosedCharacter;
use crate::model::{JointSlot, Row, Scene, VertexId, WeightFormat};
use crate::ops::{Knot, Membrane, SlotMap, SolveError, inpaint, weights_at};
use crate::progress::Progress;
use crate::spatial::{Closest, PosedTree};

/// Cloth copies a body that is within this share of the character's size.
const REACH: f32 = 0.05;
/// The cosine of the greatest angle between two surfaces that lie alike.
const ALIKE: f32 = 0.82;
/// A surface that lies alike is preferred to a nearer one that does not, up to this many times as
/// far.
const PREFERENCE: f32 = 2.0;
/// Cloth may sink into the body by this share of the character's size.
const SUNK: f32 = 0.004;
/// Along an edge whose ends copy places this many times as far apart as they are, the cloth passes
/// from one limb to another.
const LEAP: f32 = 3.0;
/// A mesh is worn if this share of it lies on a body.
const WORN: f32 = 0.2;
/// Cloth lies over a place, and not beside it, if its height there is this share of its distance.
const OVERHEAD: f32 = 0.7;
/// A height may be off by this share of the character's size from rounding alone.
const ROUNDING: f32 = 1e-5;

/// The skinned surfaces that cloth can copy.
pub struct Body<'a> {
    character: &'a PosedCharacter<'a>,
    tree: PosedTree,
}

impl<'a> Body<'a> {
    /// Takes the triangles whose corners are all wanted. Returns `None` if no vertex of the
    /// character is.
    pub fn new(
        character: &'a PosedCharacter,
        is_wanted: impl Fn(VertexId) -> bool,
    ) -> Option<Self> {
        let is_body = |vertex: VertexId| {
            !character.posed.parts[vertex.part()].is_empty() && is_wanted(vertex)
        };
        character
            .rig
            .skinned_vertices()
            .find(|&vertex| is_body(vertex))?;
        Some(Self {
            character,
            tree: PosedTree::of(character.rig, &character.posed, |corners| {
                corners.into_iter().all(is_body)
            }),
        })
    }

    /// Whether it lies under much of the cloth.
    pub fn wears(&self, cloth: &Membrane) -> bool {
        const SAMPLES: usize = 2000;
        let sample = || {
            cloth.knots[..cloth.free_count]
                .par_iter()
                .step_by(cloth.free_count / SAMPLES + 1)
        };
        let is_over = |knot: &&Knot| {
            self.place_under(knot).is_some_and(|place| {
                self.height_over(&place, knot)
                    >= OVERHEAD * place.distance - ROUNDING * self.character.size()
            })
        };
        let areas = |knots: Vec<&Knot>| knots.iter().map(|knot| knot.area).sum::<f32>();
        areas(sample().filter(is_over).collect()) > WORN * areas(sample().collect())
    }

    /// Whether any of the cloth is within reach of it.
    pub fn is_near(&self, cloth: &Membrane) -> bool {
        let reach = REACH * self.character.size();
        cloth.knots.par_iter().any(|knot| {
            self.tree
                .closest_where(&self.character.posed, knot.place, reach, |_| true)
                .is_some()
        })
    }

    fn height_over(&self, place: &Closest, knot: &Knot) -> f32 {
        (knot.place - place.point(&self.character.posed)).dot(place.normal(&self.character.posed))
    }

    /// The place on the body that a knot copies. It is `None` where the cloth hangs free.
    fn place_under(&self, knot: &Knot) -> Option<Closest> {
        let posed = &self.character.posed;
        let size = self.character.size();
        let nearest = self
            .tree
            .closest_where(posed, knot.place, REACH * size, |_| true)?;
        let agreement = |place: &Closest| place.normal(posed).dot(knot.normal);
        let is_alike = |place: &Closest| agreement(place) >= ALIKE;
        let is_beneath =
            |place: &Closest| is_alike(place) && self.height_over(place, knot) > -SUNK * size;
        if is_beneath(&nearest) {
            return Some(nearest);
        }
        // The nearest surface may be the ribs beside a sleeve, or a coat over it, so look further
        // for one that is beneath.
        let reach = if is_alike(&nearest) {
            REACH * size
        } else {
            (PREFERENCE * nearest.distance + SUNK * size).min(REACH * size)
        };
        let is_in_the_way = agreement(&nearest) <= 0.0 || is_alike(&nearest);
        if is_in_the_way
            && let Some(beneath) = self
                .tree
                .closest_where(posed, knot.place, reach, is_beneath)
        {
            return Some(beneath);
        }
        // Cloth that faces the opposite way to the body is a lining.
        (agreement(&nearest).abs() >= ALIKE).then_some(nearest)
    }

    /// The row for each free knot. Only the `joints` get weight: that of another goes to the
    /// nearest of them above it.
    pub fn weights(
        &self,
        scene: &Scene,
        cloth: &Membrane,
        joints: Option<&[JointSlot]>,
        progress: &Progress,
    ) -> Result<Vec<Option<Row>>, SolveError> {
        let slots = SlotMap::among(&scene.rig, |slot| {
            joints.is_none_or(|joints| joints.contains(&slot))
        });
        let copied = |knot: &Knot, place: &Closest| {
            slots
                .row(&scene.rig, knot.vertex, &weights_at(scene, place, false))
                .normalized(WeightFormat::Float)
        };
        let free = &cloth.knots[..cloth.free_count];
        let places: Vec<Option<Closest>> = free
            .par_iter()
            .map(|knot| progress.is_wanted().and_then(|()| self.place_under(knot)))
            .collect();
        let mut rows: Vec<Option<Row>> = free
            .par_iter()
            .zip(&places)
            .map(|(knot, place)| copied(knot, place.as_ref()?))
            .collect();
        progress.is_wanted().ok_or(SolveError::Cancelled)?;

        let copied_places: Vec<Option<Vec3>> = places
            .iter()
            .map(|place| Some(place.as_ref()?.point(&self.character.posed)))
            .collect();
        for knot in loose_knots(cloth, &copied_places, &rows) {
            rows[knot] = None;
        }
        rows.extend(
            cloth.knots[free.len()..]
                .iter()
                .map(|knot| scene.unit_row(knot.vertex)),
        );
        inpaint(cloth, &mut rows, progress)?;
        // What is left are pieces that lie on the body nowhere, such as a strand of hair.
        let nearest =
            |knot: &Knot| copied(knot, &self.tree.closest(&self.character.posed, knot.place)?);
        Ok(free
            .par_iter()
            .zip(rows)
            .map(|(knot, row)| row.or_else(|| nearest(knot)))
            .collect())
    }
}

/// The knots that lie nearer to where the cloth hangs free, or leaps to another limb, than to the
/// body. Leaving those to the inpainting makes a blend as wide as the cloth is loose.
/// `copied_places` has the place on the body that each knot copies.
fn loose_knots(
    cloth: &Membrane,
    copied_places: &[Option<Vec3>],
    rows: &[Option<Row>],
) -> Vec<usize> {
    /// A leap counts only between rows that differ by more than this.
    const UNLIKE: f32 = 0.2;
    let length =
        |one: usize, other: usize| cloth.knots[one].place.distance(cloth.knots[other].place);
    let neighbours = |knot: usize| {
        cloth
            .springs(knot)
            .map(|(other, _)| other)
            .filter(|&other| other < cloth.free_count)
    };
    let leaps = |one: usize, other: usize| {
        let is_far = copied_places[one]
            .zip(copied_places[other])
            .is_some_and(|(own, theirs)| own.distance(theirs) > LEAP * length(one, other));
        is_far
            && rows[one]
                .as_ref()
                .zip(rows[other].as_ref())
                .is_some_and(|(own, theirs)| own.distance(theirs) > UNLIKE)
    };
    let is_source =
        |&knot: &usize| rows[knot].is_none() || neighbours(knot).any(|other| leaps(knot, other));
    let mut open: BinaryHeap<(Reverse<u32>, usize)> = (0..cloth.free_count)
        .filter(is_source)
        .map(|knot| (Reverse(0), knot))
        .collect();
    let mut is_loose = vec![false; cloth.free_count];
    while let Some((Reverse(bits), knot)) = open.pop() {
        if std::mem::replace(&mut is_loose[knot], true) {
            continue;
        }
        for other in neighbours(knot).filter(|&other| !is_loose[other]) {
            let way = f32::from_bits(bits) + length(knot, other);
            if copied_places[other]
                .is_some_and(|copied| way < copied.distance(cloth.knots[other].place))
            {
                open.push((Reverse(way.to_bits()), other));
            }
        }
    }
    (0..cloth.free_count)
        .filter(|&knot| is_loose[knot])
        .collect()
}
