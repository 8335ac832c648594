//! Every colour and size of the panels.

use egui::{Color32, CornerRadius, FontFamily, FontId, Frame, Margin, Stroke, TextStyle, vec2};
use glam::Vec3;

pub const BAR: Color32 = Color32::from_rgb(0x1A, 0x1C, 0x20);
pub const PANEL: Color32 = Color32::from_rgb(0x23, 0x25, 0x2A);
pub const WELL: Color32 = Color32::from_rgb(0x1B, 0x1D, 0x21);
pub const STRIPE: Color32 = Color32::from_rgb(0x20, 0x22, 0x27);
pub const HOVER: Color32 = Color32::from_rgb(0x2E, 0x31, 0x38);
pub const CONTROL: Color32 = Color32::from_rgb(0x35, 0x39, 0x41);
pub const CONTROL_HOVER: Color32 = Color32::from_rgb(0x44, 0x49, 0x53);
pub const RULE: Color32 = Color32::from_rgb(0x34, 0x37, 0x3E);
pub const TEXT: Color32 = Color32::from_rgb(0xDD, 0xE0, 0xE6);
pub const STRONG: Color32 = Color32::WHITE;
pub const WEAK: Color32 = Color32::from_rgb(0x9C, 0xA3, 0xAF);
pub const ACCENT: Color32 = Color32::from_rgb(0x6B, 0xA8, 0xFF);
pub const SELECTED: Color32 = Color32::from_rgb(0x2F, 0x55, 0x8C);
pub const SELECTED_FAINT: Color32 = Color32::from_rgb(0x27, 0x37, 0x50);
pub const WARNING: Color32 = Color32::from_rgb(0xF5, 0xB9, 0x4A);
pub const ERROR: Color32 = Color32::from_rgb(0xFF, 0x7A, 0x70);
/// Behind text that floats over the viewport.
pub const PLATE: Color32 = Color32::from_rgba_premultiplied(0x13, 0x15, 0x18, 0xD8);

pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.5);
pub const NUMBERS: FontId = FontId::monospace(11.5);

pub const RADIUS: f32 = 3.0;
pub const GAP: f32 = 6.0;
pub const ROW_HEIGHT: f32 = 20.0;
pub const OUTLINER_WIDTH: f32 = 230.0;
pub const INSPECTOR_WIDTH: f32 = 410.0;
pub const TIMELINE_HEIGHT: f32 = 190.0;

pub fn colour(srgb: Vec3) -> Color32 {
    let [red, green, blue] = (srgb * 255.0).round().to_array().map(|channel| channel as u8);
    Color32::from_rgb(red, green, blue)
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(8, 6))
}

pub fn bar() -> Frame {
    Frame::new().fill(BAR).inner_margin(Margin::symmetric(8, 3))
}

pub fn card() -> Frame {
    Frame::new().fill(WELL).corner_radius(RADIUS).inner_margin(7)
}

pub fn install(ctx: &egui::Context) {
    // The text face lacks arrows and mathematical signs, which the number face has.
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(FontFamily::Proportional).or_default().push("Hack".to_owned());
    ctx.set_fonts(fonts);
    ctx.set_theme(egui::Theme::Dark);
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Monospace, NUMBERS),
            (TextStyle::Heading, FontId::proportional(16.0)),
        ]);
        style.drag_value_text_style = TextStyle::Monospace;
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(GAP, 4.0), vec2(7.0, 2.0));
        (spacing.interact_size.y, spacing.indent, spacing.tooltip_width, spacing.combo_height) =
            (ROW_HEIGHT, 14.0, 360.0, 420.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.weak_text_color, visuals.warn_fg_color, visuals.error_fg_color) =
            (Some(WEAK), WARNING, ERROR);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (SELECTED, Stroke::new(1.0, STRONG));
        (visuals.window_stroke, visuals.slider_trailing_fill) = (Stroke::new(1.0, CONTROL_HOVER), true);
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, CONTROL_HOVER, STRONG),
            (&mut widgets.active, SELECTED, STRONG),
            (&mut widgets.open, CONTROL_HOVER, STRONG),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.expansion) = (CornerRadius::from(RADIUS), 0.0);
        }
        widgets.noninteractive.bg_stroke.color = RULE;
    });
}
