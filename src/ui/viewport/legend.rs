//! What the colours of the view mode mean.

use egui::{Align2, Color32, Rect, RichText, Sense, Ui, pos2, vec2};
use glam::Vec3;

use super::ShownBox;
use crate::animation::PoseSource;
use crate::editor::{Editor, ErrorSource};
use crate::render::{Bones, GHOST_COLOUR, Look, Mode, Ramp, mesh_colour};
use crate::text::length_text;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::Number;

const WIDTH: f32 = 196.0;

/// Returns the room that it takes.
pub fn show(
    ui: &mut Ui,
    viewport: Rect,
    look: &mut Look,
    editor: &Editor,
    boxes: &[ShownBox],
) -> Option<Rect> {
    let character = &editor.character;
    let has_ghost = look.bind_ghost
        && look.bones != Bones::Hidden
        && character.bind.differs_from_rest
        && character.playback.spec.base == PoseSource::Rest;
    let is_plain = matches!(
        (look.mode, character.selection.bone),
        (Mode::Clay | Mode::Shaded, _) | (Mode::Joint, None)
    );
    let is_heatmap = !is_plain && character.vertex_count > 0;
    let ghost = editor.ghost();
    if !is_heatmap && !has_ghost && boxes.is_empty() && ghost.is_none() {
        return None;
    }
    let area = egui::Area::new(egui::Id::unique("legend"))
        .order(egui::Order::Background)
        .fade_in(false)
        .constrain_to(viewport)
        .pivot(Align2::LEFT_BOTTOM);
    let shown = area
        .fixed_pos(viewport.left_bottom() + vec2(8.0, -8.0))
        .show(ui.ctx(), |ui| {
            theme::card().fill(theme::plate()).show(ui, |ui| {
                ui.set_width(WIDTH);
                (
                    ui.spacing_mut().item_spacing.y,
                    ui.spacing_mut().interact_size.y,
                ) = (2.0, 14.0);
                if is_heatmap {
                    heatmap(ui, look, editor);
                }
                if has_ghost {
                    key(
                        ui,
                        theme::colour(Vec3::new(0.45, 0.8, 1.0)),
                        "Skeleton in the bind pose",
                    );
                }
                if let Some(ghost) = &ghost {
                    key(
                        ui,
                        theme::colour(GHOST_COLOUR),
                        &format!("Ghost of {}", ghost.name),
                    );
                }
                for ShownBox {
                    name,
                    bounds,
                    colour,
                } in boxes
                {
                    let [x, y, z] = (bounds.max - bounds.min).to_array();
                    key(
                        ui,
                        theme::colour(*colour),
                        &format!("{name}: {x:.2} × {y:.2} × {z:.2} m"),
                    );
                }
            });
        });
    ui.ctx()
        .set_sublayer(ui.layer_id(), shown.response.layer_id);
    Some(shown.response.rect)
}

fn heatmap(ui: &mut Ui, look: &mut Look, editor: &Editor) {
    let character = &editor.character;
    let bone = character.selection.bone;
    let (name, neutral) = (
        bone.map(|bone| character.names.of(bone)),
        theme::colour(look.scenery().neutral),
    );
    let title = |ui: &mut Ui, text: &str| {
        _ = ui.add(egui::Label::new(RichText::new(text).small().strong()).truncate())
    };
    match (look.mode, look.ramp(), name) {
        (Mode::Territory, _, Some(name)) if look.greys_others() => {
            let colour = widgets::bone_colour(character, bone);
            title(ui, &format!("Territory of {name}"));
            key(ui, colour, "It has the largest weight");
            key(ui, neutral.lerp_to_gamma(colour, 0.4), "It has some weight");
        }
        (Mode::Territory | Mode::Blend, ..) => {
            title(
                ui,
                if look.mode == Mode::Blend {
                    "Bone colours, mixed by weight"
                } else {
                    "Strongest bone on each vertex"
                },
            );
            widgets::note(ui, "Colours match the bone tree.");
        }
        (Mode::Mesh, ..) => {
            title(ui, "One colour for each mesh");
            meshes(ui, editor);
        }
        (Mode::Distribution, Some(ramp), _) => {
            title(ui, "Bones with a weight above 0.05");
            bar(ui, ramp, true, &Ramp::COUNTS);
        }
        (Mode::Joint, Some(ramp), Some(name)) => {
            title(ui, &format!("Weight of {name}"));
            bar(ui, ramp, false, &["> 0", "0.25", "0.5", "0.75", "1"]);
        }
        (Mode::Error, Some(ramp), _) => {
            let range = look.error_range(character.size);
            title(
                ui,
                &match editor.error_source() {
                    ErrorSource::BeforePreview => "Furthest that this edit moves it".to_owned(),
                    ErrorSource::OtherFile(name) => format!("Distance from {name}"),
                    ErrorSource::TrueResult(engine) => {
                        format!("{}, from the true result", engine.label)
                    }
                    ErrorSource::OtherMethod => "Distance between LBS and DQS".to_owned(),
                },
            );
            bar(
                ui,
                ramp,
                false,
                &["0", &length_text(range / 2.0), &length_text(range)],
            );
            ui.horizontal(|ui| {
                widgets::note(ui, "Top of the ramp");
                let field = Number::new("The distance at the top of the ramp", range * 1000.0)
                    .range(0.01..=1e9)
                    .steps(range * 10.0, 1)
                    .suffix(" mm")
                    .width(90.0);
                look.error_range_metres = field
                    .show(ui)
                    .map(|change| change.value / 1000.0)
                    .or(look.error_range_metres);
            });
        }
        (_, Some(ramp), _) => {
            title(ui, "Edge length against the bind pose");
            bar(ui, ramp, false, &Ramp::STRAINS);
        }
        (_, None, _) => {}
    }
    if let Some(name) = name.filter(|_| !look.hide_others && look.greys_others()) {
        key(ui, neutral, &format!("Not moved by {name}"));
    }
}

fn meshes(ui: &mut Ui, editor: &Editor) {
    const MOST_LISTED: usize = 6;
    let character = &editor.character;
    let shown: Vec<usize> = (0..character.visible.len())
        .filter(|&part| character.visible[part])
        .collect();
    if shown.len() > MOST_LISTED {
        widgets::note(ui, "Colours match the mesh list.");
        return;
    }
    for part in shown {
        key(
            ui,
            theme::colour(mesh_colour(part)),
            &character.scene.rig.part_label(part),
        );
    }
}

fn key(ui: &mut Ui, colour: Color32, text: &str) {
    ui.horizontal(|ui| {
        widgets::swatch(ui, colour);
        ui.add(egui::Label::new(RichText::new(text).small()).truncate());
    });
}

fn bar(ui: &mut Ui, Ramp(stops): Ramp, in_steps: bool, labels: &[&str]) {
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 25.0), Sense::hover());
    let mut mesh = egui::Mesh::default();
    let pieces = if in_steps {
        stops.len()
    } else {
        stops.len() - 1
    };
    for piece in 0..pieces {
        let first = mesh.vertices.len() as u32;
        for end in 0..2 {
            let (x, colour) = (
                rect.left() + WIDTH * (piece + end) as f32 / pieces as f32,
                stops[if in_steps { piece } else { piece + end }],
            );
            [0.0, 10.0].into_iter().for_each(|down| {
                mesh.colored_vertex(pos2(x, rect.top() + down), theme::colour(colour))
            });
        }
        mesh.indices
            .extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    }
    ui.painter().add(mesh);
    for (at, label) in labels.iter().enumerate() {
        let share = if in_steps {
            (at as f32 + 0.5) / labels.len() as f32
        } else {
            at as f32 / (labels.len() - 1) as f32
        };
        let anchor = match share {
            0.0 => Align2::LEFT_BOTTOM,
            1.0 => Align2::RIGHT_BOTTOM,
            _ => Align2::CENTER_BOTTOM,
        };
        ui.painter().text(
            pos2(rect.left() + WIDTH * share, rect.bottom()),
            anchor,
            label,
            theme::SMALL,
            theme::text(),
        );
    }
}
