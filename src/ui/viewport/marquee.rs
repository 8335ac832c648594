//! Selecting many vertices with a drag: by box, lasso or brush.

use egui::{Key, PointerButton, Pos2, Rect, Response, Stroke, Ui};
use rayon::prelude::*;

use super::picking::{combine, distance_to_segment};
use super::{Pane, Shape, ViewOptions};
use crate::animation::Posed;
use crate::editor::{Command, Editor, Outbox, Search};
use crate::model::VertexId;
use crate::render::SELECTION_COLOUR;
use crate::spatial::DepthMap;
use crate::ui::theme;

/// In points. A finer path would only slow the test of each vertex.
const PATH_STEP: f32 = 4.0;

#[derive(Default)]
pub struct Marquee {
    /// The pane that the drag began in, and the pointer's way.
    drag: Option<(egui::Id, Vec<Pos2>)>,
}

impl Marquee {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns whether it has the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        options: &ViewOptions,
        outbox: &mut Outbox,
    ) -> bool {
        let (shape, painter, colour) = (
            options.tool.shape,
            ui.painter_at(pane.rect),
            theme::colour(SELECTION_COLOUR),
        );
        let radius = options.tool.radius * editor.character.size
            / pane.camera.scale_at(pane.camera.target, pane.size());
        if let Some(pointer) = response.hover_pos().filter(|_| shape == Shape::Brush) {
            painter.circle_stroke(pointer, radius, Stroke::new(1.0, colour));
        }
        let is_dab = shape == Shape::Brush
            && response.clicked()
            && !ui.input(|input| input.key_down(Key::S));
        if (response.drag_started_by(PointerButton::Primary) || is_dab)
            && !ui.input(|input| input.modifiers.alt)
        {
            self.drag = ui
                .input(|input| {
                    input
                        .pointer
                        .press_origin()
                        .or(input.pointer.interact_pos())
                })
                .map(|start| (response.id, vec![start]));
        }
        let Some((_, path)) = self.drag.as_mut().filter(|(id, _)| *id == response.id) else {
            return false;
        };
        let pointer = ui
            .input(|input| input.pointer.latest_pos())
            .unwrap_or(path[0]);
        path.extend((pointer.distance(path[path.len() - 1]) >= PATH_STEP).then_some(pointer));
        let outline = [&path[..], &[pointer]].concat();
        match shape {
            Shape::Box => painter.rect(
                Rect::from_two_pos(path[0], pointer),
                0.0,
                colour.gamma_multiply(0.1),
                Stroke::new(1.0, colour),
                egui::StrokeKind::Inside,
            ),
            Shape::Lasso => painter.add(egui::Shape::closed_line(
                outline.clone(),
                Stroke::new(1.0, colour),
            )),
            Shape::Brush => painter.add(
                outline
                    .iter()
                    .map(|&at| egui::Shape::circle_filled(at, radius, colour.gamma_multiply(0.04)))
                    .collect::<Vec<_>>(),
            ),
        };
        if ui.input(|input| input.pointer.primary_released()) {
            let extent = if shape == Shape::Box {
                Rect::from_two_pos(path[0], pointer)
            } else {
                Rect::from_points(&outline).expand(radius)
            };
            let inside = move |at: Pos2| {
                extent.contains(at)
                    && match shape {
                        Shape::Box => true,
                        Shape::Lasso => encloses(&outline, at),
                        Shape::Brush => outline
                            .windows(2)
                            .any(|ends| distance_to_segment(at, ends[0], ends[1]) <= radius),
                    }
            };
            outbox.send(Command::SelectFound(
                search(*pane, editor, options, inside),
                combine(ui),
            ));
        }
        self.drag
            .take_if(|_| !response.dragged() || ui.input(|input| input.key_pressed(Key::Escape)));
        true
    }
}

/// By the number of edges that a ray to the right crosses.
fn encloses(outline: &[Pos2], at: Pos2) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    edges
        .filter(|(a, b)| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
        })
        .count()
        % 2
        == 1
}

/// For the vertices that are drawn `inside` an area and, unless the tool reaches through, that
/// nothing covers.
fn search(
    pane: Pane,
    editor: &Editor,
    options: &ViewOptions,
    inside: impl Fn(Pos2) -> bool + Send + Sync + 'static,
) -> Search {
    let character = &editor.character;
    let (scene, pose, cutaway) = (
        character.view.scene.clone(),
        character.pose(),
        character.cutaway.clone(),
    );
    let (shown_parts, isolated) = (
        character.shown_parts(),
        character
            .selection
            .bone
            .filter(|_| options.look.hide_others),
    );
    let is_opaque = !options.tool.through && !options.look.is_see_through();
    Box::new(move || {
        let (rig, posed) = (&scene.rig, Posed::new(&scene, &pose, pane.method));
        let is_drawn = |vertex| {
            cutaway.spares(&scene, isolated, vertex)
                && cutaway
                    .section
                    .is_none_or(|plane| plane.keeps(posed.at(vertex)))
        };
        let (camera, size, project) = (pane.camera, pane.size(), pane.projector());
        let (on_pane, eye, backward) = (camera.projector(size), camera.eye(), camera.backward());
        let place = |point| Some(on_pane(point)?.extend((eye - point).dot(backward)));
        let depths =
            is_opaque.then(|| DepthMap::new(rig, &posed, &shown_parts, is_drawn, size, place));
        let is_uncovered = |point| {
            depths
                .as_ref()
                .zip(place(point))
                .is_none_or(|(depths, at)| depths.sees(at, camera.scale_at(point, size)))
        };
        let is_found = |&vertex: &VertexId| {
            project(posed.at(vertex)).is_some_and(&inside)
                && is_drawn(vertex)
                && is_uncovered(posed.at(vertex))
        };
        let shown: Vec<VertexId> = rig
            .vertices()
            .filter(|vertex| shown_parts[vertex.part()])
            .collect();
        shown.into_par_iter().filter(is_found).collect()
    })
}
