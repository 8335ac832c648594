//! Names from the file, cut to fit. A cut name still tells its owner from the others.

use egui::{Align2, Color32, FontId, Painter, Rect, Response, Sense, Ui, vec2};

use crate::editor::Character;
use crate::inspect::abbreviated;
use crate::model::NodeId;
use crate::ui::theme;

const MOST_LETTERS: usize = 400;

/// `cut` gives the text in at most so many letters.
fn fitted(
    painter: &Painter,
    rect: Rect,
    anchor: Align2,
    font: FontId,
    colour: Color32,
    cut: impl Fn(usize) -> String,
) {
    let mut letters = MOST_LETTERS;
    let galley = loop {
        let text = cut(letters).replace(char::is_control, "\u{FFFD}");
        letters = letters.min(text.chars().count());
        let galley = painter.layout_no_wrap(text, font.clone(), colour);
        if galley.size().x <= rect.width() || letters <= 2 {
            break galley;
        }
        letters = ((letters as f32 * rect.width() / galley.size().x).round() as usize)
            .clamp(2, letters - 1);
    };
    painter.galley(
        anchor.align_size_within_rect(galley.size(), rect).min,
        galley,
        colour,
    );
}

/// Writes one line that fits `rect`. Names differ at their ends, so the middle goes.
pub fn elided(
    painter: &Painter,
    rect: Rect,
    anchor: Align2,
    text: &str,
    font: FontId,
    colour: Color32,
) {
    fitted(painter, rect, anchor, font, colour, |letters| {
        abbreviated(text, letters, std::iter::empty())
    });
}

/// Writes one name of a list, cut so that it still differs from the others.
pub fn elided_among(painter: &Painter, rect: Rect, names: &[String], at: usize, colour: Color32) {
    let others = names[..at]
        .iter()
        .chain(&names[at + 1..])
        .map(String::as_str);
    let cut = |letters| abbreviated(&names[at], letters, others.clone());
    fitted(painter, rect, Align2::LEFT_CENTER, theme::BODY, colour, cut);
}

pub fn bone_name(
    painter: &Painter,
    rect: Rect,
    character: &Character,
    bone: NodeId,
    font: FontId,
    colour: Color32,
) {
    fitted(
        painter,
        rect,
        Align2::LEFT_CENTER,
        font,
        colour,
        |letters| character.derived.names.abbreviated(bone, letters),
    );
}

pub fn bone_colour(character: &Character, node: Option<NodeId>) -> Color32 {
    node.and_then(|node| character.derived.hues.colour(node))
        .map_or(theme::weak(), theme::colour)
}

/// A name in a row of widgets, with the whole of it as its tooltip.
pub fn name(ui: &mut Ui, text: &str, width: f32, colour: Color32) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(width.max(0.0), theme::ROW_HEIGHT), Sense::click());
    elided(
        ui.painter(),
        rect,
        Align2::LEFT_CENTER,
        text,
        theme::BODY,
        colour,
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
    response.on_hover_text(text)
}

/// A bone's colour and short name in a row of widgets, with its name in the file as the tooltip.
pub fn bone(
    ui: &mut Ui,
    character: &Character,
    bone: NodeId,
    width: f32,
    colour: Color32,
) -> Response {
    let (mut rect, response) =
        ui.allocate_exact_size(vec2(width.max(0.0), theme::ROW_HEIGHT), Sense::click());
    let swatch = Rect::from_center_size(
        super::cut_left(&mut rect, 16.0).left_center() + vec2(5.0, 0.0),
        vec2(10.0, 10.0),
    );
    ui.painter()
        .rect_filled(swatch, 2.0, bone_colour(character, Some(bone)));
    bone_name(ui.painter(), rect, character, bone, theme::BODY, colour);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Label,
            true,
            format!("Bone {}", character.derived.names.of(bone)),
        )
    });
    response.on_hover_text(character.scene.rig.nodes.label(bone))
}
