//! What the colours of the view mode mean.

use egui::{Align2, Color32, Rect, RichText, Sense, Ui, pos2, vec2};
use glam::Vec3;

use super::ShownBox;
use crate::animation::PoseSource;
use crate::editor::{Editor, ErrorSource};
use crate::model::PartId;
use crate::render::{Bones, GHOST_COLOUR, Look, Mode, Ramp, mesh_colour};
use crate::text::length_text;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::Number;

const WIDTH: f32 = 196.0;
const BIND_SKELETON_COLOUR: Vec3 = Vec3::new(0.45, 0.8, 1.0);

/// Returns the room that it takes.
pub fn show(
    ui: &mut Ui,
    viewport: Rect,
    look: &mut Look,
    editor: &Editor,
    boxes: &[ShownBox],
) -> Option<Rect> {
    let character = &editor.character;
    let has_bind_skeleton = look.bind_ghost
        && look.bones != Bones::Hidden
        && character.derived.bind.differs_from_rest
        && character.view.playback.spec.base == PoseSource::Rest;
    let is_plain = matches!(
        (look.mode, character.view.selection.bone),
        (Mode::Clay | Mode::Shaded, _) | (Mode::Joint, None)
    );
    let is_heatmap = !is_plain && character.derived.vertex_count > 0;
    let ghost = editor.ghost();
    if !is_heatmap && !has_bind_skeleton && boxes.is_empty() && ghost.is_none() {
        return None;
    }
    let area = egui::Area::new(egui::Id::unique("legend"))
        .order(egui::Order::Background)
        .fade_in(false)
        .constrain_to(viewport)
        .pivot(Align2::LEFT_BOTTOM);
    let contents = |ui: &mut Ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 14.0;
        if is_heatmap {
            heatmap(ui, look, editor);
        }
        if has_bind_skeleton {
            key(
                ui,
                theme::colour(BIND_SKELETON_COLOUR),
                "Skeleton in the bind pose",
            );
        }
        if let Some(ghost) = &ghost {
            let text = format!("Ghost of {}", ghost.name);
            key(ui, theme::colour(GHOST_COLOUR), &text);
        }
        for shown in boxes {
            box_key(ui, shown);
        }
    };
    let card = theme::card().fill(theme::plate());
    let shown = area
        .fixed_pos(viewport.left_bottom() + vec2(8.0, -8.0))
        .show(ui.ctx(), |ui| card.show(ui, contents));
    ui.ctx()
        .set_sublayer(ui.layer_id(), shown.response.layer_id);
    Some(shown.response.rect)
}

fn heatmap(ui: &mut Ui, look: &mut Look, editor: &Editor) {
    let character = &editor.character;
    let bone = character.view.selection.bone;
    let name = bone.map(|bone| character.derived.names.of(bone));
    let neutral = theme::colour(look.scenery().neutral);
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
        (Mode::Normals, Some(ramp), _) => {
            title(ui, "Angle from normal to surface");
            bar(ui, ramp, false, &Ramp::ANGLES);
        }
        (Mode::Morph, Some(ramp), _) => match character.selected_morph() {
            Some(facts) => {
                title(ui, &format!("Moved by {}", facts.control.name));
                bar(
                    ui,
                    ramp,
                    false,
                    &[
                        "> 0",
                        &length_text(facts.furthest_metres / 2.0),
                        &length_text(facts.furthest_metres),
                    ],
                );
                key(ui, neutral, "Not moved");
            }
            None => title(ui, "Select a morph in the list"),
        },
        (Mode::Error, Some(ramp), _) => error_scale(ui, ramp, look, editor),
        (_, Some(ramp), _) => {
            title(ui, "Edge length against the bind pose");
            bar(ui, ramp, false, &Ramp::STRAINS);
        }
        (_, None, _) => {}
    }
    if !look.hide_others
        && look.greys_others()
        && let Some(name) = name
    {
        key(ui, neutral, &format!("Not moved by {name}"));
    }
}

/// Shows the ramp of the error mode, and a field for the distance at its top.
fn error_scale(ui: &mut Ui, ramp: Ramp, look: &mut Look, editor: &Editor) {
    let range = look.error_range(editor.character.derived.size);
    let meaning = match editor.error_source() {
        ErrorSource::BeforePreview => "Furthest that this edit moves it".to_owned(),
        ErrorSource::OtherFile(name) => format!("Distance from {name}"),
        ErrorSource::TrueResult(engine) => format!("{}, from the true result", engine.label),
        ErrorSource::OtherMethod => "Distance between LBS and DQS".to_owned(),
    };
    title(ui, &meaning);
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
        if let Some(change) = field.show(ui) {
            look.error_range_metres = Some(change.value / 1000.0);
        }
    });
}

fn title(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).small().strong()).truncate());
}

fn box_key(ui: &mut Ui, shown: &ShownBox) {
    let [x, y, z] = (shown.bounds.max - shown.bounds.min).to_array();
    let text = format!("{}: {x:.2} × {y:.2} × {z:.2} m", shown.name);
    key(ui, theme::colour(shown.colour), &text);
}

fn meshes(ui: &mut Ui, editor: &Editor) {
    const MOST_LISTED: usize = 6;
    let character = &editor.character;
    let shown: Vec<PartId> = PartId::all(character.view.visible.len())
        .filter(|&part| character.view.visible[part])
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
            let x = rect.left() + WIDTH * (piece + end) as f32 / pieces as f32;
            let colour = stops[if in_steps { piece } else { piece + end }];
            for down in [0.0, 10.0] {
                mesh.colored_vertex(pos2(x, rect.top() + down), theme::colour(colour));
            }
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
