//! Describes everything that one picture shows.

use std::sync::Arc;

use glam::Vec3;

use super::{Camera, Look, Mode};
use crate::animation::{
    BindPose, Distances, Method, Pose, Posed, Sides, floor_height, framing_points, rest_bounds,
};
use crate::geometry::Bounds;
use crate::inspect::{Hues, morph_distances};
use crate::model::{MorphControl, NodeId, Revision, Scene, Textures, VertexId};
use crate::spatial::Plane;

/// In a picture taller than this, lines and dots grow with it.
const NOMINAL_HEIGHT_PX: f32 = 900.0;
const NO_BONE_COLOUR: Vec3 = Vec3::splat(0.62);

/// Vertices to mark, sorted. The revision changes with them.
#[derive(Clone, Default)]
pub struct Highlight {
    pub revision: Revision,
    pub vertices: Arc<[VertexId]>,
    /// In a soft selection, each vertex has a strength from 0 to 1. The list is empty if all are 1.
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
    /// The error and morph modes show these. Without them, the error mode shows the distance
    /// between the two methods.
    pub distances: Option<Arc<Distances>>,
    /// Whether each part is drawn.
    pub visible: Arc<[bool]>,
    pub bone: Option<NodeId>,
    pub selected: Highlight,
    /// A face whose corners are all among these is not drawn.
    pub hidden: Highlight,
    pub section: Option<Plane>,
    /// A second character, drawn as a pale shell. Only its scene, pose and visible parts count.
    pub ghost: Option<Box<Frame>>,
    /// Boxes to outline, each with its colour.
    pub boxes: Vec<(Bounds, Vec3)>,
    pub look: Look,
    pub camera: Camera,
    /// The diagonal of the character at rest, which sizes the grid and the marks.
    pub model_size: f32,
    /// The height of the lowest vertex at rest.
    pub floor_height: f32,
    pub size_px: [u32; 2],
    pub px_per_point: f32,
}

impl Frame {
    /// A plain view of the default scene, framed.
    pub fn presenting(scene: &Scene, pose: Pose, method: Method, size_px: [u32; 2]) -> Self {
        let visible = pose.shown_parts(&scene.rig, &scene.rig.default_visibility());
        let points = framing_points(scene, &pose, &Posed::new(scene, &pose, method), &visible);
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
            floor_height: floor_height(&rest_bounds(scene)),
            size_px,
            px_per_point: (size_px[1] as f32 / NOMINAL_HEIGHT_PX).max(1.0),
        }
    }

    /// Colours how far a morph moves each vertex, with the ramp ending at the furthest.
    pub fn show_morph(&mut self, distances: Arc<Distances>, furthest_metres: f32) {
        self.look.mode = Mode::Morph;
        self.look.error_range_metres = Some(furthest_metres.max(f32::EPSILON));
        self.distances = Some(distances);
    }

    /// The same for the morph of this name, if there is one.
    pub fn show_morph_named(&mut self, name: &str) {
        if let Some(control) = MorphControl::named(&self.scene.rig, name) {
            let distances = morph_distances(&self.scene.rig, &control);
            let furthest = distances.furthest();
            self.show_morph(distances.into(), furthest);
        }
    }

    /// The colour is grey for a mesh that no bone carries.
    pub(super) fn bone_colour(&self, node: Option<NodeId>) -> Vec3 {
        node.and_then(|node| self.hues.colour(node))
            .unwrap_or(NO_BONE_COLOUR)
    }
}
