//! A skin's bones as line segments in mesh space, for measuring how near vertices are to them.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::model::{JointSlot, Rig, Skin};

/// Two bones meet if the gap between them is less than this share of the first one's length.
const MEETING_GAP: f32 = 0.15;
/// The gap may be wider after a last bone, since its end is only a guess.
const GUESSED_MEETING_GAP: f32 = 0.5;

/// A skin's bones in the space of its meshes, where the bind matrices put them. Lists are by joint
/// slot.
pub struct MeshSkeleton {
    pub origins: Vec<Vec3>,
    /// For each joint, the nearest joint above it.
    pub parents: Vec<Option<JointSlot>>,
    /// For each joint, the origins of its children. A last bone reaches on as far as the one before
    /// it is long.
    tails: Vec<Vec<Vec3>>,
}

impl MeshSkeleton {
    pub fn new(rig: &Rig, skin: &Skin) -> Self {
        let origins: Vec<Vec3> = skin
            .joint_from_mesh
            .iter()
            .map(|matrix| matrix.inverse().w_axis.truncate())
            .collect();
        let slots: FxHashMap<_, _> = skin
            .joints
            .iter()
            .enumerate()
            .map(|(slot, &node)| (node, JointSlot(slot as u16)))
            .collect();
        let parents: Vec<_> = skin
            .joints
            .iter()
            .map(|&node| {
                rig.nodes
                    .lineage(node)
                    .skip(1)
                    .find_map(|above| slots.get(&above).copied())
            })
            .collect();
        let mut tails = vec![Vec::new(); origins.len()];
        for (parent, &origin) in parents.iter().zip(&origins) {
            if let Some(parent) = parent {
                tails[parent.index()].push(origin);
            }
        }
        for (slot, tails) in tails.iter_mut().enumerate() {
            if tails.is_empty() {
                let above = parents[slot].map_or(slot, JointSlot::index);
                tails.push(origins[slot] * 2.0 - origins[above]);
            }
        }
        Self {
            origins,
            parents,
            tails,
        }
    }

    /// The place on a bone that is nearest to a point.
    pub fn nearest_on(&self, joint: JointSlot, point: Vec3) -> Vec3 {
        let head = self.origins[joint.index()];
        let on_segment = |&tail: &Vec3| {
            let share = (point - head).dot(tail - head)
                / head.distance_squared(tail).max(f32::MIN_POSITIVE);
            head.lerp(tail, share.clamp(0.0, 1.0))
        };
        let places = self.tails[joint.index()].iter().map(on_segment);
        places
            .min_by_key(|place| place.distance_squared(point).abs().to_bits())
            .unwrap_or(head)
    }

    /// The distance from a point to a bone. It is infinite for a joint whose bind matrix has no
    /// inverse.
    pub fn distance(&self, joint: JointSlot, point: Vec3) -> f32 {
        self.nearest_on(joint, point)
            .distance(point)
            .min(f32::INFINITY)
    }

    /// The unit vector along a bone, or zero if it has no length.
    pub fn direction(&self, joint: JointSlot) -> Vec3 {
        let head = self.origins[joint.index()];
        self.tails[joint.index()]
            .iter()
            .map(|&tail| tail - head)
            .sum::<Vec3>()
            .normalize_or_zero()
    }

    /// The bone that is nearest to a point.
    pub fn nearest(&self, point: Vec3) -> JointSlot {
        (0..self.origins.len())
            .map(|slot| JointSlot(slot as u16))
            .min_by_key(|&joint| self.distance(joint, point).to_bits())
            .unwrap_or_default()
    }

    /// The joint itself and then each joint above it, up to its root.
    pub fn lineage(&self, joint: JointSlot) -> impl Iterator<Item = JointSlot> {
        std::iter::successors(Some(joint), |joint| self.parents[joint.index()])
    }

    /// Whether one bone ends where the other begins, as a shin and an IK foot do, however far apart
    /// in the hierarchy.
    pub fn meet(&self, a: JointSlot, b: JointSlot) -> bool {
        [[a, b], [b, a]].into_iter().any(|[first, second]| {
            let has_child = self.parents.contains(&Some(first));
            let tolerance = if has_child {
                MEETING_GAP
            } else {
                GUESSED_MEETING_GAP
            };
            self.tails[first.index()].iter().any(|tail| {
                tail.distance(self.origins[second.index()])
                    < tolerance * tail.distance(self.origins[first.index()])
            })
        })
    }

    /// Whether at most `most` bones lead from one joint to the other.
    pub fn is_within(&self, a: JointSlot, b: JointSlot, most: usize) -> bool {
        self.lineage(a)
            .take(most + 1)
            .enumerate()
            .any(|(steps, above)| {
                self.lineage(b)
                    .take(most + 1 - steps)
                    .any(|other| other == above)
            })
    }
}
