//! The bones as line segments. glTF stores only their joints, so the ends of the last ones must be
//! guessed.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::posed_character::PosedCharacter;
use super::solid::Solid;
use crate::geometry::Bounds;
use crate::model::{JointSlot, NodeId};

/// A child this nearly along an axis of its parent lies on that axis.
const ON_AXIS: f32 = 0.95;
/// A last bone reaches this share of the way to where it would leave the solid or, without one, of
/// the bone before it.
const TAIL_SHARE: f32 = 0.8;

#[derive(Clone, Copy)]
pub struct Limb {
    pub joint: JointSlot,
    head: Vec3,
    span: Vec3,
    /// One over the square of its length, or 0.
    closeness: f32,
}

impl Limb {
    fn new(joint: JointSlot, head: Vec3, tail: Vec3) -> Self {
        let closeness = Some(head.distance_squared(tail).recip())
            .filter(|value| value.is_finite())
            .unwrap_or(0.0);
        Self {
            joint,
            head,
            span: tail - head,
            closeness,
        }
    }

    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.head
            + self.span * ((point - self.head).dot(self.span) * self.closeness).clamp(0.0, 1.0)
    }

    pub fn length(&self) -> f32 {
        self.span.length()
    }

    pub fn length_within(&self, bounds: Bounds) -> f32 {
        const STEPS: usize = 32;
        let middles =
            (0..STEPS).map(|step| self.head + self.span * ((step as f32 + 0.5) / STEPS as f32));
        self.length()
            * middles
                .filter(|&point| bounds.distance_squared(point) == 0.0)
                .count() as f32
            / STEPS as f32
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
        .map(|&joint| (character.skin.joints[joint.index()], joint))
        .collect();
    let parent = |joint: JointSlot| {
        character
            .rig
            .nodes
            .lineage(character.skin.joints[joint.index()])
            .skip(1)
            .find_map(|above| slots.get(&above).copied())
    };
    let mut tails: FxHashMap<JointSlot, Vec<Vec3>> = FxHashMap::default();
    for &joint in joints {
        if let Some(parent) = parent(joint).filter(|&parent| {
            character.origin(parent).distance(character.origin(joint)) > 1e-4 * character.size()
        }) {
            tails
                .entry(parent)
                .or_default()
                .push(character.origin(joint));
        }
    }
    let axis = usual_axis(character, &tails);
    let mut limbs = Vec::new();
    for &joint in joints {
        let head = character.origin(joint);
        let along_axis = axis.map(|axis| {
            character.world_from_joint[joint.index()]
                .transform_vector3(axis)
                .normalize_or_zero()
        });
        let guessed_tail = || {
            let from_parent =
                parent(joint).map_or(Vec3::ZERO, |parent| head - character.origin(parent));
            let direction = along_axis.unwrap_or(from_parent.normalize_or_zero());
            let room = solid.map_or(from_parent.length(), |solid| solid.depth(head, direction));
            head + direction * TAIL_SHARE * room
        };
        let tails = tails.remove(&joint).unwrap_or_else(|| {
            vec![tail_in_own_piece(character, joint, joints, pieces).unwrap_or_else(guessed_tail)]
        });
        limbs.extend(tails.into_iter().map(|tail| Limb::new(joint, head, tail)));
    }
    limbs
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
    let is_own = |bounds: &&&Bounds| {
        let is_shared = |other: &Bounds| {
            joints
                .iter()
                .any(|&each| each != joint && holds(other, character.origin(each)))
        };
        !is_shared(bounds)
            && !at_joint
                .iter()
                .any(|other| holds(other, bounds.centre()) && is_shared(other))
    };
    let own = at_joint
        .iter()
        .filter(is_own)
        .max_by(|a, b| a.diagonal().total_cmp(&b.diagonal()))?;
    Some(head + 2.0 * TAIL_SHARE * (own.centre() - head))
}

/// The axis of their own along which most bones run, as y does in Blender. `None` if the rig has
/// none.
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
