//! Turns the bones into line segments. glTF stores only their joints, so the ends of the last ones
//! must be guessed.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::posed_character::PosedCharacter;
use super::solid::Solid;
use crate::geometry::Bounds;
use crate::model::{JointSlot, NodeId};

/// A child lies on an axis of its parent if the cosine of the angle between them is more than this.
const ON_AXIS: f32 = 0.95;
/// A last bone reaches this share of the way to where it would leave the solid or, without one, of
/// the bone before it.
const TAIL_SHARE: f32 = 0.8;
/// A child this near to its parent, as a share of the character's size, gives it no segment.
const LEAST_LENGTH: f32 = 1e-4;

/// A bone segment: the straight line from a joint to one of its children, or to a guessed end.
#[derive(Clone, Copy)]
pub struct Limb {
    pub joint: JointSlot,
    head: Vec3,
    /// The vector from the head to the tail.
    span: Vec3,
    /// This is 0 for a segment without length.
    inverse_length_squared: f32,
}

impl Limb {
    fn new(joint: JointSlot, head: Vec3, tail: Vec3) -> Self {
        let inverse = head.distance_squared(tail).recip();
        Self {
            joint,
            head,
            span: tail - head,
            inverse_length_squared: if inverse.is_finite() { inverse } else { 0.0 },
        }
    }

    /// The point of the segment that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let along = (point - self.head).dot(self.span) * self.inverse_length_squared;
        self.head + self.span * along.clamp(0.0, 1.0)
    }

    pub fn length(&self) -> f32 {
        self.span.length()
    }

    /// About how much of its length lies inside a box.
    pub fn length_within(&self, bounds: Bounds) -> f32 {
        const STEPS: usize = 32;
        let middles =
            (0..STEPS).map(|step| self.head + self.span * ((step as f32 + 0.5) / STEPS as f32));
        let inside = middles.filter(|&point| bounds.distance_squared(point) == 0.0);
        self.length() * inside.count() as f32 / STEPS as f32
    }
}

/// A joint owns a segment to each of the `joints` next below it. Those of one joint are neighbours
/// in the list. `pieces` are the boxes of the mesh's separate pieces.
pub fn limbs(
    character: &PosedCharacter,
    solid: Option<&Solid>,
    joints: &[JointSlot],
    pieces: &[Bounds],
) -> Vec<Limb> {
    let slots: FxHashMap<NodeId, JointSlot> = joints
        .iter()
        .map(|&joint| (character.bone(joint), joint))
        .collect();
    let parent_of = |joint: JointSlot| {
        let mut above = character.rig.nodes.lineage(character.bone(joint)).skip(1);
        above.find_map(|node| slots.get(&node).copied())
    };
    let mut tails: FxHashMap<JointSlot, Vec<Vec3>> = FxHashMap::default();
    for &joint in joints {
        let origin = character.origin(joint);
        if let Some(parent) = parent_of(joint)
            && character.origin(parent).distance(origin) > LEAST_LENGTH * character.size()
        {
            tails.entry(parent).or_default().push(origin);
        }
    }
    let axis = usual_axis(character, &tails);
    let mut limbs = Vec::new();
    for &joint in joints {
        let head = character.origin(joint);
        if let Some(children) = tails.remove(&joint) {
            limbs.extend(
                children
                    .into_iter()
                    .map(|tail| Limb::new(joint, head, tail)),
            );
        } else {
            let tail = tail_in_own_piece(character, joint, joints, pieces)
                .unwrap_or_else(|| guessed_tail(character, solid, joint, parent_of(joint), axis));
            limbs.push(Limb::new(joint, head, tail));
        }
    }
    limbs
}

/// The end of a last bone. It runs along the rig's usual `axis` or, without one, on from its
/// parent.
fn guessed_tail(
    character: &PosedCharacter,
    solid: Option<&Solid>,
    joint: JointSlot,
    parent: Option<JointSlot>,
    axis: Option<Vec3>,
) -> Vec3 {
    let head = character.origin(joint);
    let from_parent = parent.map_or(Vec3::ZERO, |parent| head - character.origin(parent));
    let along = match axis {
        Some(axis) => character.world_from_joint[joint.index()].transform_vector3(axis),
        None => from_parent,
    };
    let direction = along.normalize_or_zero();
    let room = solid.map_or(from_parent.length(), |solid| solid.depth(head, direction));
    head + direction * TAIL_SHARE * room
}

/// A last bone runs through a piece that starts at its joint and stands out from all else there, as
/// a toy's arm does.
fn tail_in_own_piece(
    character: &PosedCharacter,
    joint: JointSlot,
    joints: &[JointSlot],
    pieces: &[Bounds],
) -> Option<Vec3> {
    let head = character.origin(joint);
    let holds = |bounds: &Bounds, point: Vec3| bounds.distance_squared(point) == 0.0;
    let at_joint: Vec<&Bounds> = pieces.iter().filter(|bounds| holds(bounds, head)).collect();
    let is_shared = |bounds: &Bounds| {
        joints
            .iter()
            .any(|&other| other != joint && holds(bounds, character.origin(other)))
    };
    let is_own = |bounds: &Bounds| {
        !is_shared(bounds)
            && !at_joint
                .iter()
                .any(|other| holds(other, bounds.centre()) && is_shared(other))
    };
    let own = at_joint
        .iter()
        .filter(|bounds| is_own(bounds))
        .max_by(|a, b| a.diagonal().total_cmp(&b.diagonal()))?;
    Some(head + 2.0 * TAIL_SHARE * (own.centre() - head))
}

/// The local axis along which at least three in five bones run, as y does in Blender. It is `None`
/// if the rig has no such axis.
fn usual_axis(character: &PosedCharacter, tails: &FxHashMap<JointSlot, Vec<Vec3>>) -> Option<Vec3> {
    let direction = |joint: JointSlot, tail: Vec3| {
        character.world_from_joint[joint.index()]
            .inverse()
            .transform_point3(tail)
            .normalize_or_zero()
    };
    let votes = |axis: Vec3| {
        tails
            .iter()
            .filter(|&(&joint, tails)| {
                tails
                    .iter()
                    .any(|&tail| direction(joint, tail).dot(axis) > ON_AXIS)
            })
            .count()
    };
    let axes = [
        Vec3::NEG_Z,
        Vec3::Z,
        Vec3::NEG_X,
        Vec3::X,
        Vec3::NEG_Y,
        Vec3::Y,
    ];
    axes.into_iter()
        .max_by_key(|&axis| votes(axis))
        .filter(|&axis| 5 * votes(axis) >= 3 * tails.len().max(1))
}
