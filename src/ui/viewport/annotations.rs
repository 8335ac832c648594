//! Text and marks over the picture.

use std::f32::consts::{FRAC_PI_2, PI};

use egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use glam::Vec3;

use super::Pane;
use super::labels::Labels;
use crate::animation::{Deformer, Method};
use crate::editor::Editor;
use crate::inspect::Term;
use crate::render::{AXIS_COLOURS, Camera, SELECTION_COLOUR};
use crate::ui::calculator::Drawing;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::plate;

const MOST_NAMES: usize = 300;
const MOST_RINGS: usize = 12;
/// Rings closer than this, in points, would hide each other.
const RING_SPACING: f32 = 14.0;
/// A trail smaller than this, in points, belongs to a bone that holds still.
const SMALLEST_TRAIL: f32 = 3.0;
/// A line that runs further than this outside the pane, in points, is not drawn.
const OFF_SCREEN_LIMIT: f32 = 1e4;
/// A frame this soon after the playhead counts as played, whatever the rounding.
const TIME_TOLERANCE_SECS: f32 = 1e-4;
/// How many lines up or down the label of an influence may move to find room.
const LABEL_LINES: i32 = 8;

/// Draws the path of the selected bone's tip, with a dot for each frame. What is still to come is
/// fainter.
pub fn trail(painter: &Painter, pane: &Pane, editor: &Editor) {
    let Some(trail) = editor.trail() else { return };
    let Some(points) = trail
        .points
        .iter()
        .copied()
        .map(pane.projector())
        .collect::<Option<Vec<Pos2>>>()
    else {
        return;
    };
    let extent = Rect::from_points(&points);
    if extent.size().max_elem() < SMALLEST_TRAIL
        || !pane.rect.expand(OFF_SCREEN_LIMIT).contains_rect(extent)
    {
        return;
    }
    let played = trail
        .times_secs
        .partition_point(|&time| {
            time <= editor.character.view.playback.time_secs + TIME_TOLERANCE_SECS
        })
        .max(1);
    let colour = theme::colour(SELECTION_COLOUR);
    painter.line(
        points.clone(),
        Stroke::new(3.2, Color32::from_black_alpha(130)),
    );
    painter.line(
        points[played - 1..].to_vec(),
        Stroke::new(1.2, Color32::WHITE),
    );
    painter.line(points[..played].to_vec(), Stroke::new(1.6, colour));
    let mut dots = egui::Mesh::default();
    for (frame, &at) in points.iter().enumerate() {
        dots.add_colored_rect(
            Rect::from_center_size(at, vec2(3.0, 3.0)),
            if frame < played {
                colour
            } else {
                Color32::WHITE
            },
        );
    }
    painter.add(dots);
}

pub fn bone_names(labels: &mut Labels, pane: &Pane, editor: &Editor) {
    let character = &editor.character;
    let project = pane.projector();
    let rig = &character.scene.rig;
    let pose = character.pose();
    let selected = character.view.selection.bone;
    let bones = selected
        .into_iter()
        .chain(rig.bones().filter(|&bone| Some(bone) != selected));
    let in_view = bones.filter_map(|bone| {
        let at = project(pose.origin(bone))?;
        pane.rect.contains(at).then_some((bone, at))
    });
    for (bone, at) in in_view.take(MOST_NAMES) {
        let colour = if Some(bone) == selected {
            theme::ink(SELECTION_COLOUR)
        } else {
            theme::text()
        };
        labels.add(at, character.derived.names.of(bone), colour, 0);
    }
}

/// A few selected vertices are easily lost, or hidden behind the skin, so each gets a ring that is
/// always in front.
pub fn rings(painter: &Painter, pane: &Pane, editor: &Editor) {
    let character = &editor.character;
    let project = pane.projector();
    let selected = &character.view.selection.vertices;
    if selected.is_empty() || selected.len() > MOST_RINGS {
        return;
    }
    let pose = character.pose();
    let mut drawn: Vec<Pos2> = Vec::new();
    for &vertex in selected
        .iter()
        .filter(|vertex| character.view.visible[vertex.part()])
    {
        let place = Deformer::new(
            &character.derived.engine_view.scene,
            &pose,
            vertex.part(),
            pane.method,
        )
        .position(vertex.in_surface());
        if let Some(at) =
            project(place).filter(|&at| drawn.iter().all(|other| other.distance(at) > RING_SPACING))
        {
            painter.circle_stroke(at, 10.0, Stroke::new(3.5, theme::plate()));
            painter.circle_stroke(at, 10.0, Stroke::new(1.5, theme::colour(SELECTION_COLOUR)));
            drawn.push(at);
        }
    }
}

/// Draws where each influence alone would put the vertex, joined to the blended result.
pub fn blend_breakdown(
    painter: &Painter,
    labels: &mut Labels,
    pane: &Pane,
    editor: &Editor,
    drawing: &Drawing,
) {
    let Drawing { breakdown, stored } = drawing;
    let character = &editor.character;
    let project = pane.projector();
    let blended = if pane.method == Method::Lbs {
        breakdown.lbs
    } else {
        breakdown.dqs
    };
    let Some(result) = project(blended) else {
        return;
    };
    let outline = Stroke::new(1.5, theme::bar());
    let colour_of = |term: &Term| widgets::bone_colour(character, Some(term.node));
    let terms: Vec<(&Term, Pos2)> = breakdown
        .terms
        .iter()
        .filter_map(|term| Some((term, project(term.point)?)))
        .collect();
    for &(term, at) in &terms {
        let width = 1.0 + 2.0 * term.weight.clamp(0.0, 1.0);
        painter.line_segment([at, result], Stroke::new(width + 2.0, theme::plate()));
        painter.line_segment([at, result], Stroke::new(width, colour_of(term)));
        painter.circle(at, 5.0, colour_of(term), outline);
    }
    for at in terms.iter().map(|&(_, at)| at).chain([result]) {
        labels.reserve(Rect::from_center_size(at, vec2(12.0, 12.0)));
    }
    for &(term, at) in &terms {
        let text = format!(
            "{} {:.2}",
            character.derived.names.of(term.node),
            term.weight
        );
        let colour = colour_of(term).lerp_to_gamma(theme::strong(), 0.6);
        labels.add(first_in_view(pane, at, result), &text, colour, LABEL_LINES);
    }
    let drawable = pane.rect.expand(OFF_SCREEN_LIMIT);
    if let Some(stored) = stored.and_then(&project)
        && drawable.contains(stored)
        && drawable.contains(result)
    {
        painter.extend(Shape::dashed_line(
            &[stored, result],
            Stroke::new(1.2, theme::strong()),
            4.0,
            3.0,
        ));
        labels.add(stored, "as stored", theme::weak(), LABEL_LINES);
    }
    painter.circle(result, 4.5, theme::strong(), outline);
}

/// The first point in view along a line. The joint that pulls furthest is the one to know, and its
/// end of the line may be out of view.
fn first_in_view(pane: &Pane, from: Pos2, to: Pos2) -> Pos2 {
    let view = pane.rect.shrink(24.0);
    let mut along = (0..=32).map(|step| from.lerp(to, 1.0 - 0.8f32.powi(step)));
    along.find(|&at| view.contains(at)).unwrap_or(from)
}

/// Draws the world's axes. Clicking an end looks from there. Returns the room that they take.
pub fn axes(ui: &Ui, viewport: Rect, camera: &mut Camera) -> Rect {
    let centre = viewport.right_top() + vec2(-42.0, 42.0);
    let view_from_world = camera.rotation().inverse();
    if camera.orthographic {
        plate(
            &ui.painter_at(viewport),
            centre + vec2(0.0, 38.0),
            Align2::CENTER_TOP,
            "Orthographic",
            theme::weak(),
        );
    }
    let mut ends = Vec::new();
    for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
        for sign in [1.0, -1.0] {
            ends.push(AxisEnd {
                axis,
                sign,
                in_view: view_from_world * direction * sign,
            });
        }
    }
    // The nearest end is drawn last, on top of the others.
    ends.sort_by(|a, b| a.in_view.z.total_cmp(&b.in_view.z));
    for end in ends {
        if end.show(ui, centre) {
            (camera.yaw, camera.pitch) = end.yaw_and_pitch();
        }
    }
    Rect::from_center_size(centre, vec2(72.0, 72.0))
}

/// The positive or negative end of one of the world's axes.
struct AxisEnd {
    axis: usize,
    sign: f32,
    in_view: Vec3,
}

impl AxisEnd {
    /// Returns whether it was clicked.
    fn show(&self, ui: &Ui, centre: Pos2) -> bool {
        let at = centre + vec2(self.in_view.x, -self.in_view.y) * 26.0;
        let name = ["X", "Y", "Z"][self.axis];
        let is_positive = self.sign > 0.0;
        let label = format!("Look from {}{name}", if is_positive { "+" } else { "-" });
        let rect = Rect::from_center_size(at, vec2(15.0, 15.0));
        let response = ui.interact(rect, egui::Id::unique(&label), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        let colour = if response.hovered() {
            theme::strong()
        } else {
            theme::colour(AXIS_COLOURS[self.axis])
        };
        let painter = ui.painter();
        if is_positive {
            painter.line_segment([centre, at], Stroke::new(1.5, colour));
            painter.circle_filled(at, 7.5, colour);
            let font = egui::FontId::monospace(10.0);
            painter.text(at, Align2::CENTER_CENTER, name, font, Color32::BLACK);
        } else {
            let rim = Stroke::new(1.0, colour.gamma_multiply(0.7));
            painter.circle(at, 5.0, colour.gamma_multiply(0.2), rim);
        }
        response.on_hover_text(label).clicked()
    }

    /// The angles of a camera that looks from this end.
    fn yaw_and_pitch(&self) -> (f32, f32) {
        match self.axis {
            0 => (self.sign * FRAC_PI_2, 0.0),
            1 => (0.0, self.sign * FRAC_PI_2),
            _ => ((1.0 - self.sign) * PI / 2.0, 0.0),
        }
    }
}
