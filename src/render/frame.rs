use std::sync::Arc;

use glam::Vec3;

use super::{Camera, Look};
use crate::animation::{BindPose, Distances, Method, Pose, Sides};
use crate::geometry::Bounds;
use crate::inspect::Hues;
use crate::model::{NodeId, Revision, Scene, Textures, VertexId};
use crate::spatial::Plane;

/// Vertices to mark, sorted. The revision changes with them.
#[derive(Clone, Default)]
pub struct Highlight {
    pub revision: Revision,
    pub vertices: Arc<[VertexId]>,
    /// From 0 to 1 in a soft selection; empty if all are 1.
    pub strengths: Arc<[f32]>,
}

/// Everything that one picture shows.
#[derive(Clone)]
pub struct Frame {
    pub scene: Scene,
    pub pose: Arc<Pose>,
    pub bind: Arc<BindPose>,
    pub hues: Arc<Hues>,
    pub textures: Textures,
    pub method: Method,
    /// What the error mode shows; without them, the distance between the two methods.
    pub distances: Option<Arc<Distances>>,
    /// For each part.
    pub visible: Arc<[bool]>,
    pub bone: Option<NodeId>,
    pub selected: Highlight,
    /// A face whose corners are all among these is not drawn.
    pub hidden: Highlight,
    pub section: Option<Plane>,
    /// A second character, drawn as a pale shell. Only its scene, pose and visible parts count.
    pub ghost: Option<Box<Frame>>,
    pub boxes: Vec<(Bounds, Vec3)>,
    pub look: Look,
    pub camera: Camera,
    /// The diagonal of the character at rest, which sizes the grid and the marks.
    pub model_size: f32,
    pub size_px: [u32; 2],
    pub px_per_point: f32,
}

impl Frame {
    /// A plain view of the default scene, framed.
    pub fn presenting(scene: &Scene, pose: Pose, method: Method, size_px: [u32; 2]) -> Self {
        let visible = pose.shown_parts(&scene.rig, &scene.rig.default_visibility());
        let points = crate::animation::framing_points(
            scene,
            &pose,
            &crate::animation::Posed::new(scene, &pose, method),
            &visible,
        );
        let bind = BindPose::new(&scene.rig);
        let front = Sides::new(&scene.rig, &bind).front;
        Self {
            scene: scene.clone(),
            pose: Arc::new(pose),
            bind: Arc::new(bind),
            hues: Arc::new(Hues::assign(&scene.rig)),
            textures: Textures::default(),
            distances: None,
            method,
            visible: visible.into(),
            bone: None,
            selected: Highlight::default(),
            hidden: Highlight::default(),
            section: None,
            ghost: None,
            boxes: Vec::new(),
            look: Look::default(),
            camera: Camera::presenting(&points, front, size_px[0] as f32 / size_px[1] as f32),
            model_size: Bounds::of(points).size(),
            size_px,
            px_per_point: (size_px[1] as f32 / 900.0).max(1.0),
        }
    }

    /// Grey for a mesh that no bone carries.
    pub(super) fn bone_colour(&self, node: Option<NodeId>) -> Vec3 {
        node.and_then(|node| self.hues.colour(node))
            .unwrap_or(Vec3::splat(0.62))
    }
}
