//! An orbit camera. Every distance in it scales with the model, so a millimetre and a kilometre
//! behave alike.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::camera::rh::proj::directx as projection;
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::animation::{Deformer, Method, Pose};
use crate::geometry::Bounds;
use crate::model::{Scene, VertexId};
use crate::spatial::Ray;

const FIELD_OF_VIEW: f32 = 28.0 * PI / 180.0;
/// The near plane, and the depth of an orthographic view, against the distance to the target.
const NEAR: f32 = 0.005;
const ORTHOGRAPHIC_DEPTH: f32 = 100.0;
const MARGIN: f32 = 1.14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Front,
    Left,
    Top,
}

/// Screen positions are in any unit, measured from the top left of a view of `size`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: Vec3::ZERO,
            yaw: 0.42,
            pitch: 0.14,
            distance: 4.0,
            orthographic: false,
        }
    }
}

impl Camera {
    /// A three-quarter view of the front; more from the side for an animal, which is longer than it
    /// is wide.
    pub fn presenting(points: &[Vec3], front: Vec3, aspect: f32) -> Self {
        let Bounds { min, max } = Bounds::of(points.iter().copied());
        let extent = (Quat::from_rotation_y(-yaw_of(front)) * (max - min)).abs();
        let mut camera = Self::default();
        if extent.z > 1.3 * extent.x && extent.z > 0.6 * extent.y {
            camera.yaw = 1.0;
        }
        if extent.y < 0.35 * extent.max_element() {
            camera.pitch = 0.45;
        }
        camera.yaw += yaw_of(front);
        camera.frame(points, aspect, 0.0);
        camera
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// From the target toward the eye.
    pub fn backward(&self) -> Vec3 {
        self.rotation() * Vec3::Z
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.backward() * self.distance
    }

    fn slope() -> f32 {
        (FIELD_OF_VIEW / 2.0).tan()
    }

    pub fn view_from_world(&self) -> Mat4 {
        Mat4::from_quat(self.rotation().inverse()) * Mat4::from_translation(-self.eye())
    }

    /// Depth is reversed: 1 is near.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let (half, depth) = (
            self.distance * Self::slope(),
            self.distance * ORTHOGRAPHIC_DEPTH,
        );
        let clip_from_view = match self.orthographic {
            true => {
                projection::orthographic(-half * aspect, half * aspect, -half, half, depth, -depth)
            }
            false => projection::perspective_infinite_reverse(
                FIELD_OF_VIEW,
                aspect,
                self.distance * NEAR,
            ),
        };
        clip_from_view * self.view_from_world()
    }

    /// World units across one screen unit, this far in front of the eye.
    pub fn scale_at_depth(&self, depth: f32, size: Vec2) -> f32 {
        2.0 * Self::slope()
            * if self.orthographic {
                self.distance
            } else {
                depth
            }
            / size.y
    }

    pub fn scale_at(&self, point: Vec3, size: Vec2) -> f32 {
        self.scale_at_depth((self.eye() - point).dot(self.backward()), size)
    }

    #[cfg(test)]
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        self.projector(size)(point)
    }

    /// From the world to the screen; `None` behind the eye.
    pub fn projector(&self, size: Vec2) -> impl Fn(Vec3) -> Option<Vec2> + Sync + use<> {
        let clip_from_world = self.clip_from_world(size.x / size.y);
        move |point| {
            let clip = clip_from_world * point.extend(1.0);
            Some((Vec2::new(clip.x, -clip.y) / clip.w * 0.5 + 0.5) * size)
                .filter(|screen| clip.w > 0.0 && screen.is_finite())
        }
    }

    /// The point at the target's depth that lies under a screen position.
    pub fn unproject(&self, screen: Vec2, size: Vec2) -> Vec3 {
        let offset = (screen - size / 2.0) * self.scale_at_depth(self.distance, size);
        self.target + self.rotation() * Vec3::new(offset.x, -offset.y, 0.0)
    }

    pub fn ray_to(&self, point: Vec3) -> Ray {
        match self.orthographic {
            true => Ray {
                origin: point + self.backward() * self.distance * ORTHOGRAPHIC_DEPTH,
                direction: -self.backward(),
            },
            false => Ray {
                origin: self.eye(),
                direction: (point - self.eye()).normalize_or(-self.backward()),
            },
        }
    }

    pub fn ray(&self, screen: Vec2, size: Vec2) -> Ray {
        self.ray_to(self.unproject(screen, size))
    }

    pub fn orbit(&mut self, radians: Vec2) {
        self.yaw -= radians.x;
        self.pitch = (self.pitch + radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn pan(&mut self, drag: Vec2, size: Vec2) {
        self.target = self.unproject(size / 2.0 - drag, size);
    }

    /// `anchor` stays where it is on screen. The distance stays within reach of a model of
    /// `model_size`.
    pub fn zoom(&mut self, factor: f32, anchor: Vec3, model_size: f32) {
        let distance = (self.distance * factor).clamp(
            (model_size * 1e-3).min(self.distance),
            (model_size * 1e3).max(self.distance),
        );
        self.target = anchor + (self.target - anchor) * (distance / self.distance);
        self.distance = distance;
    }

    /// From a side of a character that faces along `front`.
    pub fn look_from(&mut self, side: Side, front: Vec3) {
        (self.yaw, self.pitch) = match side {
            Side::Front => (0.0, 0.0),
            Side::Left => (FRAC_PI_2, 0.0),
            Side::Top => (0.0, FRAC_PI_2),
        };
        self.yaw += yaw_of(front);
    }

    /// Frames some sorted vertices of a model, from the side that they face.
    pub fn inspect(
        &mut self,
        scene: &Scene,
        pose: &Pose,
        vertices: &[VertexId],
        aspect: f32,
        model_size: f32,
    ) {
        let (mut points, mut outward) = (Vec::new(), Vec3::ZERO);
        for of_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let deformer = Deformer::new(scene, pose, of_part[0].part(), Method::Lbs);
            for &vertex in of_part {
                points.push(deformer.position(vertex.index()));
                outward += deformer
                    .normal_with(vertex.index(), scene.row(vertex).used())
                    .unwrap_or_default();
            }
        }
        if outward.length() > 0.3 * vertices.len() as f32 {
            // A little from the side, since a spike that points at the eye cannot be seen.
            self.yaw = outward.x.atan2(outward.z) + 0.35;
            self.pitch = outward.normalize().y.asin().clamp(-0.5, 0.7);
        }
        self.frame(&points, aspect, model_size * 0.15);
    }

    /// Fits the points in from the present direction, showing at least `least_radius` round them.
    pub fn frame(&mut self, points: &[Vec3], aspect: f32, least_radius: f32) {
        let view_from_world = self.rotation().inverse();
        let in_view = || {
            points
                .iter()
                .filter(|point| point.is_finite())
                .map(|&point| view_from_world * point)
        };
        let bounds = Bounds::of(in_view());
        if bounds.is_empty() {
            return;
        }
        let centre = bounds.centre();
        let needed = |point: Vec3| {
            let offset = point - centre;
            offset.y.abs().max(offset.x.abs() / aspect) * MARGIN / Self::slope()
                + if self.orthographic { 0.0 } else { offset.z }
        };
        let distance = in_view()
            .map(needed)
            .fold(least_radius / Self::slope(), f32::max)
            .max(bounds.diagonal() * 0.6);
        self.target = self.rotation() * centre;
        if distance.is_normal() {
            self.distance = distance;
        }
    }
}

/// That of a camera which looks at the face of something that faces along `front`.
fn yaw_of(front: Vec3) -> f32 {
    front.x.atan2(front.z)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures::seeded;

    const SIZE: Vec2 = Vec2::new(800.0, 500.0);

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn framing_fills_the_view_at_any_scale(exponent in -6..7, shape in prop::array::uniform3(0.2f32..3.0), orthographic: bool) {
            let scale = 10f32.powi(exponent);
            let corners = Bounds { min: Vec3::splat(scale), max: (Vec3::from(shape) + 1.0) * scale }.corners();
            let mut camera = Camera { orthographic, ..Camera::default() };
            camera.frame(&corners, SIZE.x / SIZE.y, 0.0);
            let reach = corners.map(|corner| (camera.project(corner, SIZE).unwrap() / SIZE * 2.0 - 1.0).abs().max_element());
            let furthest = reach.into_iter().fold(0.0, f32::max);
            prop_assert!((0.8..0.95).contains(&furthest), "{furthest}");
        }

        #[test]
        fn zooming_keeps_the_point_under_the_pointer(x in 0f32..800.0, y in 0f32..500.0, factor in 0.3f32..3.0, orthographic: bool) {
            let mut camera = Camera { orthographic, ..Camera::default() };
            let anchor = camera.unproject(Vec2::new(x, y), SIZE);
            camera.zoom(factor, anchor, 1.0);
            prop_assert!(camera.project(anchor, SIZE).unwrap().abs_diff_eq(Vec2::new(x, y), 0.05));
        }
    }
}
