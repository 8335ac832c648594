//! Selecting many vertices with a drag: by box, lasso or brush.

use egui::{Color32, Key, Painter, PointerButton, Pos2, Rect, Response, Stroke, Ui};
use rayon::prelude::*;

use super::picking::{combine, distance_to_segment};
use super::{Pane, Shape, ViewOptions};
use crate::animation::Posed;
use crate::editor::{Command, Editor, Outbox, Search};
use crate::model::VertexId;
use crate::render::SELECTION_COLOUR;
use crate::spatial::DepthMap;
use crate::ui::theme;

/// The path has a point every so many points of the screen. A finer one would only slow the test of
/// each vertex.
const PATH_STEP: f32 = 4.0;

#[derive(Default)]
pub struct Marquee {
    /// The pane that the drag began in, and the pointer's path.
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
        let shape = options.tool.shape;
        let painter = ui.painter_at(pane.rect);
        let colour = theme::colour(SELECTION_COLOUR);
        let radius = options.tool.radius * editor.character.derived.size
            / pane.camera.scale_at(pane.camera.target, pane.size());
        if shape == Shape::Brush
            && let Some(pointer) = response.hover_pos()
        {
            painter.circle_stroke(pointer, radius, Stroke::new(1.0, colour));
        }
        let is_dab = shape == Shape::Brush
            && response.clicked()
            && !ui.input(|input| input.key_down(Key::S));
        if (response.drag_started_by(PointerButton::Primary) || is_dab)
            && !ui.input(|input| input.modifiers.alt)
        {
            let start = ui.input(|input| {
                input
                    .pointer
                    .press_origin()
                    .or(input.pointer.interact_pos())
            });
            self.drag = start.map(|start| (response.id, vec![start]));
        }
        let Some((_, path)) = self.drag.as_mut().filter(|(id, _)| *id == response.id) else {
            return false;
        };
        let pointer = ui
            .input(|input| input.pointer.latest_pos())
            .unwrap_or(path[0]);
        if pointer.distance(path[path.len() - 1]) >= PATH_STEP {
            path.push(pointer);
        }
        let region = Region {
            shape,
            outline: [&path[..], &[pointer]].concat(),
            radius,
        };
        region.draw(&painter, colour);
        if ui.input(|input| input.pointer.primary_released()) {
            let extent = region.extent();
            let inside = move |at: Pos2| extent.contains(at) && region.contains(at);
            let search = search(*pane, editor, options, inside);
            outbox.send(Command::SelectFound(search, combine(ui)));
        }
        if !response.dragged() || ui.input(|input| input.key_pressed(Key::Escape)) {
            self.drag = None;
        }
        true
    }
}

/// The area on screen that a drag has marked so far.
struct Region {
    shape: Shape,
    /// The pointer's path, which has at least two points.
    outline: Vec<Pos2>,
    /// The radius of the brush, in points.
    radius: f32,
}

impl Region {
    fn extent(&self) -> Rect {
        if self.shape == Shape::Box {
            Rect::from_two_pos(self.outline[0], self.outline[self.outline.len() - 1])
        } else {
            Rect::from_points(&self.outline).expand(self.radius)
        }
    }

    /// `at` must lie in the extent, which is quicker to test first.
    fn contains(&self, at: Pos2) -> bool {
        match self.shape {
            Shape::Box => true,
            Shape::Lasso => encloses(&self.outline, at),
            Shape::Brush => self
                .outline
                .windows(2)
                .any(|ends| distance_to_segment(at, ends[0], ends[1]) <= self.radius),
        }
    }

    fn draw(&self, painter: &Painter, colour: Color32) {
        let stroke = Stroke::new(1.0, colour);
        match self.shape {
            Shape::Box => {
                let fill = colour.gamma_multiply(0.1);
                painter.rect(self.extent(), 0.0, fill, stroke, egui::StrokeKind::Inside);
            }
            Shape::Lasso => {
                painter.add(egui::Shape::closed_line(self.outline.clone(), stroke));
            }
            Shape::Brush => {
                let fill = colour.gamma_multiply(0.04);
                let dab = |&at: &Pos2| egui::Shape::circle_filled(at, self.radius, fill);
                painter.add(self.outline.iter().map(dab).collect::<Vec<_>>());
            }
        }
    }
}

/// A point is inside if a ray to its right crosses an odd number of edges.
fn encloses(outline: &[Pos2], at: Pos2) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossed = edges.filter(|(a, b)| {
        (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossed.count() % 2 == 1
}

/// Searches for the vertices that are drawn `inside` an area and, unless the tool reaches through,
/// that nothing covers.
fn search(
    pane: Pane,
    editor: &Editor,
    options: &ViewOptions,
    inside: impl Fn(Pos2) -> bool + Send + Sync + 'static,
) -> Search {
    let character = &editor.character;
    let scene = character.derived.engine_view.scene.clone();
    let pose = character.pose();
    let cutaway = character.view.cutaway.clone();
    let shown_parts = character.shown_parts();
    let isolated = if options.look.hide_others {
        character.view.selection.bone
    } else {
        None
    };
    let is_opaque = !options.tool.through && !options.look.is_see_through();
    Box::new(move || {
        let rig = &scene.rig;
        let posed = Posed::new(&scene, &pose, pane.method);
        let is_drawn = |vertex| {
            cutaway.spares(&scene, isolated, vertex)
                && cutaway
                    .section
                    .is_none_or(|plane| plane.keeps(posed.at(vertex)))
        };
        let camera = pane.camera;
        let size = pane.size();
        let project = pane.projector();
        let on_pane = camera.projector(size);
        let eye = camera.eye();
        let backward = camera.backward();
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
