//! Every colour and size of the panels.

use std::cell::Cell;

use egui::{Color32, CornerRadius, FontFamily, FontId, Frame, Margin, Stroke, TextStyle, vec2};
use glam::Vec3;

use crate::checks::Severity;

thread_local! {
    /// The window is drawn on one thread, and so is each window under test.
    static IS_LIGHT: Cell<bool> = const { Cell::new(false) };
}

/// Defines a function for each `name: dark / light`, which gives the colour of the current theme.
macro_rules! colours {
    ($($name:ident: $dark:literal / $light:literal,)+) => {
        $(pub fn $name() -> Color32 {
            let rgb: u32 = if IS_LIGHT.get() { $light } else { $dark };
            let [_, red, green, blue] = rgb.to_be_bytes();
            Color32::from_rgb(red, green, blue)
        })+
    };
}

colours! {
    bar: 0x1A1C20 / 0xE2E4E8,
    panel: 0x23252A / 0xF1F2F4,
    well: 0x1B1D21 / 0xFFFFFF,
    stripe: 0x202227 / 0xE9EBEE,
    hover: 0x2E3138 / 0xDFE2E7,
    control: 0x353941 / 0xDADDE3,
    control_hover: 0x444953 / 0xC6CBD3,
    rule: 0x34373E / 0xCDD1D8,
    grid: 0x2A2D33 / 0xE8EAEE,
    text: 0xDDE0E6 / 0x23262C,
    strong: 0xFFFFFF / 0x000000,
    weak: 0x9CA3AF / 0x565D68,
    accent: 0x6BA8FF / 0x1A62C9,
    selected: 0x2F558C / 0xA9CBFA,
    selected_faint: 0x273750 / 0xD6E5FB,
    warning: 0xF5B94A / 0x9A5F00,
    error: 0xFF7A70 / 0xC0271C,
}

/// The fill behind text that floats over the viewport.
pub fn plate() -> Color32 {
    well().gamma_multiply(0.88)
}

pub fn severity(severity: Severity) -> Color32 {
    match severity {
        Severity::Info => accent(),
        Severity::Warning => warning(),
        Severity::Error => error(),
    }
}

pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.5);
pub const TINY: FontId = FontId::proportional(10.5);
pub const NUMBERS: FontId = FontId::monospace(11.5);

pub const RADIUS: f32 = 3.0;
pub const GAP: f32 = 6.0;
pub const ROW_HEIGHT: f32 = 20.0;
pub const OUTLINER_WIDTH: f32 = 230.0;
pub const INSPECTOR_WIDTH: f32 = 410.0;
pub const TIMELINE_HEIGHT: f32 = 220.0;
/// A result fades to this while a newer one is being worked out.
pub const STALE_OPACITY: f32 = 0.55;

pub fn colour(srgb: Vec3) -> Color32 {
    let [red, green, blue] = (srgb * 255.0)
        .round()
        .to_array()
        .map(|channel| channel as u8);
    Color32::from_rgb(red, green, blue)
}

/// A colour of the viewport, made to read as text or as a thin line on a panel.
pub fn ink(srgb: Vec3) -> Color32 {
    colour(if IS_LIGHT.get() {
        srgb * 0.68
    } else {
        srgb.lerp(Vec3::ONE, 0.12)
    })
}

pub fn panel_frame() -> Frame {
    Frame::new()
        .fill(panel())
        .inner_margin(Margin::symmetric(8, 6))
}

pub fn bar_frame() -> Frame {
    Frame::new()
        .fill(bar())
        .inner_margin(Margin::symmetric(8, 3))
}

/// The frame of a panel that lies inside another, with a gap above it.
pub fn inner_frame(gap: i8) -> Frame {
    Frame::new().inner_margin(Margin {
        top: gap,
        ..Default::default()
    })
}

pub fn card() -> Frame {
    Frame::new()
        .fill(well())
        .corner_radius(RADIUS)
        .inner_margin(7)
}

pub fn install(ctx: &egui::Context, is_light: bool) {
    IS_LIGHT.set(is_light);
    // The text face lacks arrows and mathematical signs, which the number face has.
    let mut fonts = egui::FontDefinitions::default();
    fonts
        .families
        .entry(FontFamily::Proportional)
        .or_default()
        .push("Hack".to_owned());
    ctx.set_fonts(fonts);
    ctx.set_theme(if is_light {
        egui::Theme::Light
    } else {
        egui::Theme::Dark
    });
    ctx.all_styles_mut(set_style);
}

fn set_style(style: &mut egui::Style) {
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
    spacing.item_spacing = vec2(GAP, 4.0);
    spacing.button_padding = vec2(7.0, 2.0);
    spacing.interact_size.y = ROW_HEIGHT;
    spacing.indent = 14.0;
    spacing.tooltip_width = 360.0;
    spacing.combo_height = 420.0;
    let visuals = &mut style.visuals;
    visuals.panel_fill = panel();
    visuals.window_fill = panel();
    visuals.extreme_bg_color = well();
    visuals.weak_text_color = Some(weak());
    visuals.warn_fg_color = warning();
    visuals.error_fg_color = error();
    visuals.selection.bg_fill = selected();
    visuals.selection.stroke = Stroke::new(1.0, strong());
    visuals.window_stroke = Stroke::new(1.0, control_hover());
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, panel(), text()),
        (&mut widgets.inactive, control(), text()),
        (&mut widgets.hovered, control_hover(), strong()),
        (&mut widgets.active, selected(), strong()),
        (&mut widgets.open, control_hover(), strong()),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke.color = text;
        widget.corner_radius = CornerRadius::from(RADIUS);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke.color = rule();
}
