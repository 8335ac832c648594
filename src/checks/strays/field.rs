//! One bone's weight over the welded surface, and how well the bone can reach a point of that.

use crate::animation::MeshSkeleton;
use crate::model::{Influence, JointSlot, Point, Scene, Weld};

/// This share of the size is added to distances, so that thin bones do not make everything far.
const DISTANCE_SLACK: f32 = 0.01;
/// A surface that faces a bone has air between them. That bone counts as up to this much further
/// again.
const FACING_PENALTY: f32 = 2.0;
/// Bones at most this many steps apart in the skeleton share skin as a matter of course.
pub const RELATED_STEPS: usize = 2;
pub const NO_HILL: u32 = 0;

pub struct WeightField<'a> {
    pub scene: &'a Scene,
    pub weld: &'a Weld,
    pub heaviest_two: &'a [[Influence; 2]],
    pub skeleton: &'a MeshSkeleton,
    pub joint: JointSlot,
    pub size: f32,
    /// The points on which the bone has more than a trace of weight, with its shares of them.
    pub support: &'a [(Point, f32)],
}

/// A value for each point, in lists that serve one bone after another.
pub struct Scratch {
    /// The bone's share of the weight, which is 0 outside its support.
    pub shares: Vec<f32>,
    /// The number of the hill whose top holds the point, or [`NO_HILL`].
    pub hills: Vec<u32>,
}

impl Scratch {
    pub fn new(points: usize) -> Self {
        Self {
            shares: vec![0.0; points],
            hills: vec![NO_HILL; points],
        }
    }

    /// Runs `work` with a bone's shares filled in, and clears the lists afterwards.
    pub fn with_support<T>(
        &mut self,
        support: &[(Point, f32)],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        for &(point, share) in support {
            self.shares[point.index()] += share;
        }
        let result = work(self);
        for &(point, _) in support {
            self.shares[point.index()] = 0.0;
            self.hills[point.index()] = NO_HILL;
        }
        result
    }
}

impl WeightField<'_> {
    /// The bone's share of a point's weight, however small.
    pub fn share(&self, point: Point) -> f32 {
        self.scene
            .unit_row(self.weld.vertex(point))
            .map_or(0.0, |row| row.weight_of(self.joint))
    }

    pub fn position(&self, point: Point) -> glam::Vec3 {
        self.weld.position(&self.scene.rig, point)
    }

    pub fn distance(&self, joint: JointSlot, point: Point) -> f32 {
        self.skeleton.distance(joint, self.position(point)) + DISTANCE_SLACK * self.size
    }

    /// The distance as binding from the bones judges it.
    pub fn remoteness(&self, joint: JointSlot, point: Point) -> f32 {
        let vertex = self.weld.vertex(point);
        let position = self.position(point);
        let normals = &self.scene.rig.surface_of(vertex.part()).normals;
        let normal = normals.get(vertex.index()).copied().unwrap_or_default();
        let to_bone = self.skeleton.nearest_on(joint, position) - position;
        let facing = to_bone.dot(normal.normalize_or_zero()).max(0.0);
        to_bone.length() + FACING_PENALTY * facing + DISTANCE_SLACK * self.size
    }

    /// Whether the other bone is this one, its parent or its child.
    pub fn is_adjacent(&self, other: JointSlot) -> bool {
        self.skeleton.is_within(self.joint, other, 1)
    }

    pub fn is_related(&self, other: JointSlot) -> bool {
        self.skeleton.is_within(self.joint, other, RELATED_STEPS)
            || self.skeleton.meet(self.joint, other)
    }
}

/// An even sample of at most about `most` of the items.
pub fn sample<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> + Clone {
    items.iter().step_by(sample_stride(items.len(), most))
}

/// How many items each one of that sample stands for.
pub fn sample_stride(count: usize, most: usize) -> usize {
    count / most + 1
}
