//! Moves the camera: by the pointer, to frame something, and after a travelling character.

use egui::{PointerButton, Response, Ui};
use glam::{Vec2, Vec3};

use super::{Pane, Viewport, picking};
use crate::animation::Method;
use crate::editor::Editor;
use crate::model::VertexId;
use crate::model::{PartId, moves_vertex};
use crate::render::Camera;

const RADIANS_PER_POINT: f32 = 0.008;
const ZOOM_PER_POINT: f32 = 0.003;
/// The character may sway this far, as a share of the camera's distance, before the camera goes
/// with it.
const FOLLOW_SLACK_OF_DISTANCE: f32 = 0.03;
/// It may always sway this far, as a share of its own size.
const FOLLOW_SLACK_OF_SIZE: f32 = 0.05;
/// Framing shows at least this share of the character's size.
const SMALLEST_FRAMED_SHARE: f32 = 0.06;

impl Viewport {
    pub(super) fn navigate(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &Editor,
        method: Method,
    ) {
        let pane = Pane {
            rect: response.rect,
            camera: self.camera,
            method,
        };
        let modifiers = ui.input(|input| input.modifiers);
        let wheel = ui.input(|input| input.smooth_scroll_delta());
        let pinch = ui.input(|input| input.zoom_delta());
        let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y);
        let middle = response.dragged_by(PointerButton::Middle);
        if response.dragged_by(PointerButton::Secondary)
            || (middle && (modifiers.shift || modifiers.alt))
        {
            self.camera.pan(drag, pane.size());
        } else if middle || (response.dragged_by(PointerButton::Primary) && modifiers.alt) {
            self.camera.orbit(drag * RADIANS_PER_POINT);
        }
        let factor = (-wheel.y * ZOOM_PER_POINT).exp() / pinch;
        if factor != 1.0
            && let Some(pointer) = response.hover_pos()
        {
            let anchor = if editor.character.can_hover()
                && let Some(hit) =
                    picking::surface_under(&pane, editor, &self.options.look, pointer)
            {
                hit.point
            } else {
                self.camera.unproject(pane.local(pointer), pane.size())
            };
            self.camera
                .zoom(factor, anchor, editor.character.derived.size);
        }
    }

    pub fn frame_all(&mut self, editor: &Editor) {
        self.frame_points(editor, &editor.character.framing_points(&editor.posed()));
    }

    /// Frames the selected vertices, else the selected bone's territory, else everything.
    pub fn frame_selection(&mut self, editor: &Editor) {
        let character = &editor.character;
        let posed = editor.posed();
        let mut points: Vec<Vec3> = character
            .view
            .selection
            .vertices
            .iter()
            .map(|&vertex| posed.at(vertex))
            .collect();
        if points.is_empty()
            && let Some(bone) = character.view.selection.bone
        {
            let shown = PartId::all(character.view.visible.len())
                .filter(|&part| character.view.visible[part])
                .flat_map(|part| character.scene.rig.vertices_of(part));
            points.extend(
                shown
                    .filter(|&vertex| moves_vertex(&character.scene, bone, vertex))
                    .map(|vertex| posed.at(vertex)),
            );
            points.push(character.pose().origin(bone));
        }
        if points.is_empty()
            && let Some(distances) = character.morph_distances()
        {
            let is_moved = |vertex: &VertexId| distances.parts[vertex.part()][vertex.index()] > 0.0;
            points.extend(
                character
                    .scene
                    .rig
                    .vertices()
                    .filter(is_moved)
                    .map(|vertex| posed.at(vertex)),
            );
        }
        if points.is_empty() {
            self.frame_all(editor)
        } else {
            self.frame_points(editor, &points)
        }
    }

    /// Frames the selection with the skin that it is joined to, from the side that this skin faces.
    pub(super) fn inspect_selection(&mut self, editor: &Editor) {
        const SAMPLES: usize = 2000;
        let character = &editor.character;
        let scene = &character.derived.engine_view.scene;
        let selected = &character.view.selection.vertices;
        let sample: Vec<_> = selected
            .iter()
            .copied()
            .step_by(selected.len() / SAMPLES + 1)
            .collect();
        let around = crate::ops::grown(scene.rig.weld(), &sample);
        if around.is_empty() {
            return self.frame_all(editor);
        }
        self.camera.inspect(
            scene,
            &character.pose(),
            &around,
            self.rect.aspect_ratio(),
            character.derived.size,
        );
        self.followed = None;
    }

    fn frame_points(&mut self, editor: &Editor, points: &[Vec3]) {
        self.camera.frame(
            points,
            self.rect.aspect_ratio(),
            editor.character.derived.size * SMALLEST_FRAMED_SHARE,
        );
        self.followed = None;
    }

    pub(super) fn track_character(&mut self, editor: &Editor) {
        let character = &editor.character;
        let is_new_file = self
            .framed
            .is_none_or(|(session, _)| session != character.file.session);
        if is_new_file {
            self.end_override();
            self.side_by_side = false;
            self.boxes = [false; 3];
        }
        // Repairing bind matrices can change the size a hundredfold.
        let is_resized = self
            .framed
            .is_some_and(|(_, size)| (size / character.derived.size).ln().abs() > 1.0);
        if is_new_file || is_resized {
            self.framed = Some((character.file.session, character.derived.size));
            self.camera = Camera::presenting(
                &character.framing_points(&editor.posed()),
                character.derived.sides.front,
                self.rect.aspect_ratio(),
            );
            self.followed = None;
            self.options.look.error_range_metres = None;
        }
        self.follow_travel(editor);
    }

    /// The camera follows the median joint, so that neither a waving arm nor a root left behind
    /// moves it.
    fn follow_travel(&mut self, editor: &Editor) {
        let character = &editor.character;
        let rig = &character.scene.rig;
        let pose = character.pose();
        let mut origins: Vec<Vec3> = rig
            .bones()
            .map(|bone| pose.origin(bone))
            .filter(|origin| origin.is_finite())
            .collect();
        let middle = origins.len() / 2;
        let by_hand = self.gizmo.is_dragging();
        if !self.options.follows || by_hand || origins.is_empty() {
            self.followed = None;
            return;
        }
        let [x, z] = [0, 2].map(|axis| {
            origins
                .select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]))
                .1[axis]
        });
        let centre = Vec3::new(x, 0.0, z);
        let slack = (self.camera.distance * FOLLOW_SLACK_OF_DISTANCE)
            .max(character.derived.size * FOLLOW_SLACK_OF_SIZE);
        let anchor = self.followed.get_or_insert(centre);
        let step = (centre - *anchor) - (centre - *anchor).clamp_length_max(slack);
        *anchor += step;
        self.camera.target += step;
    }
}
