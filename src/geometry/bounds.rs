//! Axis-aligned bounding boxes.

use glam::{Vec3, Vec3A};

/// An axis-aligned box around the finite points that it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let finite = points
            .into_iter()
            .map(Vec3A::from)
            .filter(|point| point.is_finite());
        let (min, max) = finite.fold(
            (Vec3A::INFINITY, Vec3A::NEG_INFINITY),
            |(min, max), point| (min.min(point), max.max(point)),
        );
        Self {
            min: min.into(),
            max: max.into(),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.min.cmpge(self.min).all() && other.max.cmple(self.max).all()
    }

    /// The squared distance from a point to the box, which is zero inside it.
    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        (self.min - point)
            .max(point - self.max)
            .max(Vec3::ZERO)
            .length_squared()
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn centre(&self) -> Vec3 {
        if self.is_empty() {
            Vec3::ZERO
        } else {
            self.min * 0.5 + self.max * 0.5
        }
    }

    pub fn diagonal(&self) -> f32 {
        if self.is_empty() {
            0.0
        } else {
            self.min.distance(self.max)
        }
    }

    /// The diagonal as a scale to work at. It is 1 where there is nothing to measure.
    pub fn size(&self) -> f32 {
        let diagonal = self.diagonal();
        if diagonal.is_normal() { diagonal } else { 1.0 }
    }

    /// Bit 0 of a corner's index picks the high x, bit 1 the high y, bit 2 the high z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(
                glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0),
                self.max,
                self.min,
            )
        })
    }
}
