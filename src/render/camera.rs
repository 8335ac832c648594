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
/// The near plane, and the depth of an orthographic view, are multiples of the distance to the
/// target.
const NEAR: f32 = 0.005;
const ORTHOGRAPHIC_DEPTH: f32 = 100.0;
/// A framed view is this much larger than what it frames.
const MARGIN: f32 = 1.14;
/// Framing keeps the eye at least this share of the points' diagonal from their centre.
const LEAST_FRAMING_DISTANCE: f32 = 0.6;
/// Zooming keeps the distance between these multiples of the model's size.
const NEAREST_ZOOM: f32 = 1e-3;
const FURTHEST_ZOOM: f32 = 1e3;

/// A model is taken for an animal if its length exceeds these multiples of its width and height.
const ANIMAL_LENGTH_PER_WIDTH: f32 = 1.3;
const ANIMAL_LENGTH_PER_HEIGHT: f32 = 0.6;
const ANIMAL_YAW: f32 = 1.0;
/// A model whose height is under this share of its longest side is seen more from above.
const FLAT_HEIGHT_SHARE: f32 = 0.35;
const FLAT_PITCH: f32 = 0.45;

/// Inspected vertices face one way if the mean of their normals is longer than this.
const AGREED_NORMAL_LENGTH: f32 = 0.3;
/// They are seen a little from the side, since a spike that points at the eye cannot be seen.
const INSPECTION_YAW: f32 = 0.35;
const LEAST_INSPECTION_PITCH: f32 = -0.5;
const MOST_INSPECTION_PITCH: f32 = 0.7;
/// At least this share of the model's size is shown round them.
const INSPECTION_RADIUS: f32 = 0.15;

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
        if extent.z > ANIMAL_LENGTH_PER_WIDTH * extent.x
            && extent.z > ANIMAL_LENGTH_PER_HEIGHT * extent.y
        {
            camera.yaw = ANIMAL_YAW;
        }
        if extent.y < FLAT_HEIGHT_SHARE * extent.max_element() {
            camera.pitch = FLAT_PITCH;
        }
        camera.yaw += yaw_of(front);
        camera.frame(points, aspect, 0.0);
        camera
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// The direction from the target toward the eye.
    pub fn backward(&self) -> Vec3 {
        self.rotation() * Vec3::Z
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.backward() * self.distance
    }

    /// Half the height of the view, at a depth of 1.
    fn tan_half_fov() -> f32 {
        (FIELD_OF_VIEW / 2.0).tan()
    }

    pub fn view_from_world(&self) -> Mat4 {
        Mat4::from_quat(self.rotation().inverse()) * Mat4::from_translation(-self.eye())
    }

    /// Depth is reversed: 1 is near.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let clip_from_view = if self.orthographic {
            let half = self.distance * Self::tan_half_fov();
            let depth = self.distance * ORTHOGRAPHIC_DEPTH;
            projection::orthographic(-half * aspect, half * aspect, -half, half, depth, -depth)
        } else {
            projection::perspective_infinite_reverse(FIELD_OF_VIEW, aspect, self.distance * NEAR)
        };
        clip_from_view * self.view_from_world()
    }

    /// World units across one screen unit, this far in front of the eye.
    pub fn scale_at_depth(&self, depth: f32, size: Vec2) -> f32 {
        let depth = if self.orthographic {
            self.distance
        } else {
            depth
        };
        2.0 * Self::tan_half_fov() * depth / size.y
    }

    pub fn scale_at(&self, point: Vec3, size: Vec2) -> f32 {
        self.scale_at_depth((self.eye() - point).dot(self.backward()), size)
    }

    #[cfg(test)]
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        self.projector(size)(point)
    }

    /// A function from the world to the screen. It gives `None` for a point behind the eye.
    pub fn projector(&self, size: Vec2) -> impl Fn(Vec3) -> Option<Vec2> + Sync + use<> {
        let clip_from_world = self.clip_from_world(size.x / size.y);
        move |point| {
            let clip = clip_from_world * point.extend(1.0);
            let screen = (Vec2::new(clip.x, -clip.y) / clip.w * 0.5 + 0.5) * size;
            (clip.w > 0.0 && screen.is_finite()).then_some(screen)
        }
    }

    /// The point at the target's depth that lies under a screen position.
    pub fn unproject(&self, screen: Vec2, size: Vec2) -> Vec3 {
        let offset = (screen - size / 2.0) * self.scale_at_depth(self.distance, size);
        self.target + self.rotation() * Vec3::new(offset.x, -offset.y, 0.0)
    }

    pub fn ray_to(&self, point: Vec3) -> Ray {
        if self.orthographic {
            Ray {
                origin: point + self.backward() * self.distance * ORTHOGRAPHIC_DEPTH,
                direction: -self.backward(),
            }
        } else {
            Ray {
                origin: self.eye(),
                direction: (point - self.eye()).normalize_or(-self.backward()),
            }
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
            (model_size * NEAREST_ZOOM).min(self.distance),
            (model_size * FURTHEST_ZOOM).max(self.distance),
        );
        self.target = anchor + (self.target - anchor) * (distance / self.distance);
        self.distance = distance;
    }

    /// Turns to look from a side of a character that faces along `front`.
    pub fn look_from(&mut self, side: Side, front: Vec3) {
        let (yaw, pitch) = match side {
            Side::Front => (0.0, 0.0),
            Side::Left => (FRAC_PI_2, 0.0),
            Side::Top => (0.0, FRAC_PI_2),
        };
        self.turn_to(yaw, pitch, front);
    }

    /// The yaw is measured from the front of the character toward its left, and both are in
    /// radians.
    pub fn turn_to(&mut self, yaw: f32, pitch: f32, front: Vec3) {
        self.yaw = yaw + yaw_of(front);
        self.pitch = pitch;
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
        let mut points = Vec::new();
        let mut outward = Vec3::ZERO;
        for of_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let deformer = Deformer::new(scene, pose, of_part[0].part(), Method::Lbs);
            for &vertex in of_part {
                points.push(deformer.position(vertex.in_surface()));
                outward += deformer
                    .normal_with(vertex.in_surface(), scene.row(vertex).used())
                    .unwrap_or_default();
            }
        }
        if outward.length() > AGREED_NORMAL_LENGTH * vertices.len() as f32 {
            let pitch = outward.normalize().y.asin();
            self.yaw = yaw_of(outward) + INSPECTION_YAW;
            self.pitch = pitch.clamp(LEAST_INSPECTION_PITCH, MOST_INSPECTION_PITCH);
        }
        self.frame(&points, aspect, model_size * INSPECTION_RADIUS);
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
        let distance_to_fit = |point: Vec3| {
            let offset = point - centre;
            offset.y.abs().max(offset.x.abs() / aspect) * MARGIN / Self::tan_half_fov()
                + if self.orthographic { 0.0 } else { offset.z }
        };
        let distance = in_view()
            .map(distance_to_fit)
            .fold(least_radius / Self::tan_half_fov(), f32::max)
            .max(bounds.diagonal() * LEAST_FRAMING_DISTANCE);
        self.target = self.rotation() * centre;
        if distance.is_normal() {
            self.distance = distance;
        }
    }
}

/// The yaw of a camera which looks at the face of something that faces along `front`.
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
        fn framing_fills_the_view_at_any_scale(
            exponent in -6..7,
            shape in prop::array::uniform3(0.2f32..3.0),
            orthographic: bool,
        ) {
            let scale = 10f32.powi(exponent);
            let min = Vec3::splat(scale);
            let max = (Vec3::from(shape) + 1.0) * scale;
            let corners = Bounds { min, max }.corners();
            let mut camera = Camera { orthographic, ..Camera::default() };
            camera.frame(&corners, SIZE.x / SIZE.y, 0.0);
            let offsets_from_centre = corners.map(|corner| {
                let screen = camera.project(corner, SIZE).unwrap();
                (screen / SIZE * 2.0 - 1.0).abs().max_element()
            });
            let furthest = offsets_from_centre.into_iter().fold(0.0, f32::max);
            prop_assert!((0.8..0.95).contains(&furthest), "{furthest}");
        }

        #[test]
        fn zooming_keeps_the_point_under_the_pointer(
            x in 0f32..800.0,
            y in 0f32..500.0,
            factor in 0.3f32..3.0,
            orthographic: bool,
        ) {
            let mut camera = Camera { orthographic, ..Camera::default() };
            let anchor = camera.unproject(Vec2::new(x, y), SIZE);
            camera.zoom(factor, anchor, 1.0);
            prop_assert!(camera.project(anchor, SIZE).unwrap().abs_diff_eq(Vec2::new(x, y), 0.05));
        }
    }
}
