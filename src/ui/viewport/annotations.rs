//! Text and marks over the picture.

use std::f32::consts::{FRAC_PI_2, PI};

use egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use glam::Vec3;

use super::Pane;
use super::labels::Labels;
use crate::animation::{Deformer, Method};
use crate::editor::Editor;
use crate::render::{AXIS_COLOURS, Camera, SELECTION_COLOUR};
use crate::ui::calculator::Drawing;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::plate;

const MOST_NAMES: usize = 300;
const MOST_RINGS: usize = 12;

/// The way that the selected bone's tip takes, with a dot for each frame. What is still to come is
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
    if extent.size().max_elem() < 3.0 || !pane.rect.expand(1e4).contains_rect(extent) {
        return;
    }
    let played = trail
        .times_secs
        .partition_point(|&time| time <= editor.character.playback.time_secs + 1e-4)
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
    let (character, project) = (&editor.character, pane.projector());
    let (rig, pose, selected) = (
        &character.scene.rig,
        character.pose(),
        character.selection.bone,
    );
    let bones = selected
        .into_iter()
        .chain(rig.bones().filter(|&bone| Some(bone) != selected));
    let in_view = bones.filter_map(|bone| {
        Some((
            bone,
            project(pose.origin(bone)).filter(|&at| pane.rect.contains(at))?,
        ))
    });
    for (bone, at) in in_view.take(MOST_NAMES) {
        labels.add(
            at,
            character.names.of(bone),
            if Some(bone) == selected {
                theme::ink(SELECTION_COLOUR)
            } else {
                theme::text()
            },
            0,
        );
    }
}

/// A few selected vertices are easily lost, or hidden behind the skin, so each gets a ring that is
/// always in front.
pub fn rings(painter: &Painter, pane: &Pane, editor: &Editor) {
    let (character, project) = (&editor.character, pane.projector());
    let selected = &character.selection.vertices;
    if selected.is_empty() || selected.len() > MOST_RINGS {
        return;
    }
    let (pose, mut drawn) = (character.pose(), Vec::<Pos2>::new());
    for &vertex in selected
        .iter()
        .filter(|vertex| character.visible[vertex.part()])
    {
        let place = Deformer::new(&character.view.scene, &pose, vertex.part(), pane.method)
            .position(vertex.index());
        if let Some(at) =
            project(place).filter(|&at| drawn.iter().all(|other| other.distance(at) > 14.0))
        {
            painter.circle_stroke(at, 10.0, Stroke::new(3.5, theme::plate()));
            painter.circle_stroke(at, 10.0, Stroke::new(1.5, theme::colour(SELECTION_COLOUR)));
            drawn.push(at);
        }
    }
}

/// Where each influence alone would put the vertex, joined to the blended result.
pub fn working(
    painter: &Painter,
    labels: &mut Labels,
    pane: &Pane,
    editor: &Editor,
    Drawing { working, stored }: &Drawing,
) {
    let (character, project) = (&editor.character, pane.projector());
    let Some(result) = project(if pane.method == Method::Lbs {
        working.lbs
    } else {
        working.dqs
    }) else {
        return;
    };
    let outline = Stroke::new(1.5, theme::bar());
    let terms: Vec<_> = working
        .terms
        .iter()
        .filter_map(|term| {
            Some((
                term,
                project(term.point)?,
                widgets::bone_colour(character, Some(term.node)),
            ))
        })
        .collect();
    for &(term, at, colour) in &terms {
        let width = 1.0 + 2.0 * term.weight.clamp(0.0, 1.0);
        painter.line_segment([at, result], Stroke::new(width + 2.0, theme::plate()));
        painter.line_segment([at, result], Stroke::new(width, colour));
        painter.circle(at, 5.0, colour, outline);
    }
    for at in terms.iter().map(|&(_, at, _)| at).chain([result]) {
        labels.reserve(Rect::from_center_size(at, vec2(12.0, 12.0)));
    }
    for &(term, at, colour) in &terms {
        // The joint that pulls furthest is the one to know, and its end of the line may be out of
        // view.
        let mut along = (0..=32).map(|step| at.lerp(result, 1.0 - 0.8f32.powi(step)));
        labels.add(
            along
                .find(|&at| pane.rect.shrink(24.0).contains(at))
                .unwrap_or(at),
            &format!("{} {:.2}", character.names.of(term.node), term.weight),
            colour.lerp_to_gamma(theme::strong(), 0.6),
            8,
        );
    }
    if let Some(stored) = stored.and_then(&project).filter(|&stored| {
        pane.rect.expand(1e4).contains(stored) && pane.rect.expand(1e4).contains(result)
    }) {
        painter.extend(Shape::dashed_line(
            &[stored, result],
            Stroke::new(1.2, theme::strong()),
            4.0,
            3.0,
        ));
        labels.add(stored, "as stored", theme::weak(), 8);
    }
    painter.circle(result, 4.5, theme::strong(), outline);
}

/// The world's axes. Clicking an end looks from there. Returns the room that they take.
pub fn axes(ui: &Ui, viewport: Rect, camera: &mut Camera) -> Rect {
    let (centre, view_from_world) = (
        viewport.right_top() + vec2(-42.0, 42.0),
        camera.rotation().inverse(),
    );
    if camera.orthographic {
        plate(
            &ui.painter_at(viewport),
            centre + vec2(0.0, 38.0),
            Align2::CENTER_TOP,
            "Orthographic",
            theme::weak(),
        );
    }
    let mut ends: Vec<(usize, f32, Vec3)> = (0..3)
        .flat_map(|axis| {
            [1.0, -1.0].map(|sign| (axis, sign, view_from_world * Vec3::AXES[axis] * sign))
        })
        .collect();
    ends.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    for (axis, sign, in_view) in ends {
        let (at, name) = (
            centre + vec2(in_view.x, -in_view.y) * 26.0,
            ["X", "Y", "Z"][axis],
        );
        let label = format!("Look from {}{name}", if sign > 0.0 { "+" } else { "-" });
        let response = ui.interact(
            Rect::from_center_size(at, vec2(15.0, 15.0)),
            egui::Id::unique(&label),
            Sense::CLICK,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        let colour = if response.hovered() {
            theme::strong()
        } else {
            theme::colour(AXIS_COLOURS[axis])
        };
        if sign > 0.0 {
            ui.painter()
                .line_segment([centre, at], Stroke::new(1.5, colour));
            ui.painter().circle_filled(at, 7.5, colour);
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                name,
                egui::FontId::monospace(10.0),
                Color32::BLACK,
            );
        } else {
            ui.painter().circle(
                at,
                5.0,
                colour.gamma_multiply(0.2),
                Stroke::new(1.0, colour.gamma_multiply(0.7)),
            );
        }
        if response.on_hover_text(label).clicked() {
            (camera.yaw, camera.pitch) = [
                (sign * FRAC_PI_2, 0.0),
                (0.0, sign * FRAC_PI_2),
                ((1.0 - sign) * PI / 2.0, 0.0),
            ][axis];
        }
    }
    Rect::from_center_size(centre, vec2(72.0, 72.0))
}
