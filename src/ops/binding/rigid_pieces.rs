//! Finds the separate pieces of a mesh that lie along one bone, as the blocks of a robot or a toy
//! do. They stay rigid.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::limbs::Limb;
use crate::geometry::Bounds;
use crate::model::JointSlot;
use crate::ops::Membrane;

/// A piece covers a bone if it holds this share of its length. Blocks overlap their neighbours'
/// bones by less.
const COVERED: f32 = 1.0 / 3.0;
/// A piece lies along a bone if it holds this many times as much of it as of any other.
const LEAD: f32 = 2.0;

/// A connected component of the membrane's free knots.
pub struct Piece {
    pub knots: Vec<usize>,
    pub bounds: Bounds,
}

impl Piece {
    pub fn all(membrane: &Membrane) -> Vec<Self> {
        let piece = |knots: Vec<usize>| Self {
            bounds: Bounds::of(knots.iter().map(|&knot| membrane.knots[knot].place)),
            knots,
        };
        membrane
            .patches(|knot| knot < membrane.free_count)
            .into_iter()
            .map(piece)
            .collect()
    }

    /// Whether it is only the selected part of something larger.
    fn has_rim(&self, membrane: &Membrane) -> bool {
        self.knots
            .iter()
            .flat_map(|&knot| membrane.springs(knot))
            .any(|(other, _)| other >= membrane.free_count)
    }

    /// One contact for each bone that is the `nearest` to some knot of the piece.
    fn contacts(
        &self,
        membrane: &Membrane,
        limbs_of: &BTreeMap<JointSlot, &[Limb]>,
        nearest: &[JointSlot],
    ) -> Vec<Contact> {
        let mut areas = BTreeMap::<JointSlot, f32>::new();
        for &knot in &self.knots {
            *areas.entry(nearest[knot]).or_default() += membrane.knots[knot].area;
        }
        let contact = |(joint, heated_area): (JointSlot, f32)| {
            let limbs = limbs_of.get(&joint).copied().unwrap_or_default().iter();
            Contact {
                joint,
                heated_area,
                length: limbs.clone().map(Limb::length).sum(),
                length_inside: limbs.map(|limb| limb.length_within(self.bounds)).sum(),
            }
        };
        areas.into_iter().map(contact).collect()
    }
}

/// How a piece overlaps one bone that heats it.
struct Contact {
    joint: JointSlot,
    /// The area of the piece that this bone heats more than any other does.
    heated_area: f32,
    /// The total length of the bone's segments.
    length: f32,
    /// How much of that length lies in the piece's box.
    length_inside: f32,
}

/// For each free knot of the membrane, the bone that it follows alone. `nearest` has the bone that
/// heats each the most.
pub fn rigid_owners(
    membrane: &Membrane,
    pieces: &[Piece],
    limbs: &[Limb],
    nearest: &[JointSlot],
) -> Vec<Option<JointSlot>> {
    let limbs_of: BTreeMap<JointSlot, &[Limb]> = limbs
        .chunk_by(|a, b| a.joint == b.joint)
        .map(|own| (own[0].joint, own))
        .collect();
    let mut under_bending_skin = FxHashSet::default();
    let mut candidates = Vec::new();
    for piece in pieces {
        let contacts = piece.contacts(membrane, &limbs_of, nearest);
        let covered = contacts
            .iter()
            .filter(|contact| contact.length_inside >= COVERED * contact.length);
        if covered.clone().count() > 1 {
            under_bending_skin.extend(covered.map(|contact| contact.joint));
        } else if let Some(joint) = leading_bone(piece, contacts) {
            candidates.push((piece, joint));
        }
    }

    let mut owners = vec![None; membrane.free_count];
    for (piece, joint) in candidates {
        // What is worn over skin that bends must bend with it.
        if !under_bending_skin.contains(&joint) && !piece.has_rim(membrane) {
            for &knot in &piece.knots {
                owners[knot] = Some(joint);
            }
        }
    }
    owners
}

/// The bone that runs through the piece or, for a small one beside the bones such as an ear, that
/// heats most of it.
fn leading_bone(piece: &Piece, mut contacts: Vec<Contact>) -> Option<JointSlot> {
    let holds_a_bone = contacts.iter().any(|contact| contact.length_inside > 0.0);
    let measure = |contact: &Contact| {
        if holds_a_bone {
            contact.length_inside
        } else {
            contact.heated_area
        }
    };
    contacts.sort_by(|a, b| measure(b).total_cmp(&measure(a)));
    let first = contacts.first()?;
    let leads = contacts
        .get(1)
        .is_none_or(|second| measure(first) >= LEAD * measure(second));
    (leads && (holds_a_bone || piece.bounds.diagonal() <= first.length)).then_some(first.joint)
}
