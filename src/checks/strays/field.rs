//! One bone's weight over the welded surface, and how well the bone can reach a point of that.

use crate::animation::MeshSkeleton;
use crate::model::{Influence, JointSlot, Point, Scene, Weld};

/// As a share of the size. Added to distances, so that thin bones do not make everything far.
const SLACK: f32 = 0.01;
/// A surface that faces a bone has air between them. That bone counts as up to this much further
/// again.
const FACING: f32 = 2.0;
/// Bones at most this many steps apart in the skeleton share skin as a matter of course.
pub const RELATED_STEPS: usize = 2;

pub struct Field<'a> {
    pub scene: &'a Scene,
    pub weld: &'a Weld,
    pub leading: &'a [[Influence; 2]],
    pub skeleton: &'a MeshSkeleton,
    pub joint: JointSlot,
    pub size: f32,
    /// Where the bone has more than a trace, with its shares.
    pub support: &'a [(Point, f32)],
}

/// By point, for one bone at a time.
pub struct Scratch {
    /// 0 outside its support.
    pub shares: Vec<f32>,
    /// 0, or the number of the hill whose top holds the point.
    pub hills: Vec<u32>,
}

impl Scratch {
    pub fn new(points: usize) -> Self {
        Self {
            shares: vec![0.0; points],
            hills: vec![0; points],
        }
    }

    pub fn holding<T>(&mut self, support: &[(Point, f32)], work: impl FnOnce(&mut Self) -> T) -> T {
        for &(point, share) in support {
            self.shares[point.index()] += share;
        }
        let result = work(self);
        for &(point, _) in support {
            (self.shares[point.index()], self.hills[point.index()]) = (0.0, 0);
        }
        result
    }
}

impl Field<'_> {
    /// However small.
    pub fn share(&self, point: Point) -> f32 {
        self.scene
            .unit_row(self.weld.vertex(point))
            .map_or(0.0, |row| row.weight_of(self.joint))
    }

    pub fn position(&self, point: Point) -> glam::Vec3 {
        self.weld.position(&self.scene.rig, point)
    }

    pub fn distance(&self, joint: JointSlot, point: Point) -> f32 {
        self.skeleton.distance(joint, self.position(point)) + SLACK * self.size
    }

    /// The distance as binding from the bones judges it.
    pub fn remoteness(&self, joint: JointSlot, point: Point) -> f32 {
        let (vertex, position) = (self.weld.vertex(point), self.position(point));
        let normal = self
            .scene
            .rig
            .surface_of(vertex.part())
            .normals
            .get(vertex.index())
            .copied()
            .unwrap_or_default();
        let way = self.skeleton.nearest_on(joint, position) - position;
        way.length() + FACING * way.dot(normal.normalize_or_zero()).max(0.0) + SLACK * self.size
    }

    pub fn is_kin(&self, other: JointSlot) -> bool {
        self.skeleton.is_within(self.joint, other, RELATED_STEPS)
            || self.skeleton.meet(self.joint, other)
    }
}

/// At most about `most` of the items, and how many each stands for.
pub fn sample<T>(items: &[T], most: usize) -> (impl Iterator<Item = &T> + Clone, f32) {
    let stride = items.len() / most + 1;
    (items.iter().step_by(stride), stride as f32)
}

pub fn median(mut values: Vec<f32>) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
