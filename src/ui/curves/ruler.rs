//! The ruler with its marks for findings, and the playhead.

use egui::{Align2, Id, PointerButton, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::axis::TimeAxis;
use crate::animation::PoseSource;
use crate::checks::{Finding, Severity, View};
use crate::editor::{Playback, PoseCommand, State};
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::{theme, widgets};

pub const HEIGHT: f32 = 19.0;
const MARK_WIDTH: f32 = 11.0;

pub fn show(ui: &Ui, row: Rect, axis: &TimeAxis, title: &str, cx: &mut PanelContext) {
    let rect = Rect::from_x_y_ranges(axis.x_range, row.y_range());
    let unit = if axis.frames.is_some() {
        "Frame"
    } else {
        "Time"
    };
    let unit = ui.painter().text(
        rect.left_center() - vec2(6.0, 0.0),
        Align2::RIGHT_CENTER,
        unit,
        theme::SMALL,
        theme::weak(),
    );
    widgets::elided(
        ui.painter(),
        row.with_max_x(unit.left() - 8.0),
        Align2::LEFT_CENTER,
        title,
        theme::SMALL,
        theme::strong(),
    );
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::bar());
    for (x, label) in axis.ticks() {
        painter.vline(x, rect.bottom() - 5.0..=rect.bottom(), (1.0, theme::weak()));
        let label = painter.layout_no_wrap(label, theme::SMALL, theme::text());
        let left = (x - label.size().x / 2.0)
            .min(rect.right() - label.size().x)
            .max(rect.left());
        painter.galley(pos2(left, rect.top() + 0.5), label, theme::text());
    }
    let response = ui.interact(rect, Id::unique("ruler"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Ruler"));
    if let Some(pointer) = response.interact_pointer_pos()
        && (response.clicked() || response.dragged_by(PointerButton::Primary))
    {
        cx.send(PoseCommand::Seek(axis.snapped_time_at(pointer.x) as f32));
    }
    response.on_hover_text("Drag to move the playhead. The wheel zooms, and a right drag pans");
    marks(ui, rect, axis, cx);
}

/// Marks each error, warning or note on the motion whose worst moment is in this clip. Where
/// several meet, the worst is on top.
fn marks(ui: &Ui, rect: Rect, axis: &TimeAxis, cx: &mut PanelContext) {
    let editor = cx.editor;
    let Some(findings) = editor.findings().0 else {
        return;
    };
    let time_of = |finding: &Finding| match finding.worst.as_ref()?.base {
        PoseSource::Clip { clip, time_secs } if clip == editor.character.view.playback.clip => {
            Some(f64::from(time_secs))
        }
        _ => None,
    };
    let is_marked = |finding: &&Finding| {
        (finding.severity > Severity::Info || finding.check.view == View::Motion)
            && !editor.is_muted(finding)
    };
    let mut taken: Vec<f32> = Vec::new();
    for finding in findings.iter().filter(is_marked) {
        let Some(x) = time_of(finding).map(|time_secs| axis.x(time_secs)) else {
            continue;
        };
        if !axis.x_range.contains(x)
            || taken
                .iter()
                .any(|other| (other - x).abs() < MARK_WIDTH / 2.0)
        {
            continue;
        }
        taken.push(x);
        mark(ui, pos2(x, rect.bottom() + 3.0), taken.len(), finding, cx);
    }
}

fn mark(ui: &Ui, foot: Pos2, number: usize, finding: &Finding, cx: &mut PanelContext) {
    let editor = cx.editor;
    let mark = Align2::CENTER_BOTTOM.anchor_size(foot, vec2(MARK_WIDTH, 9.0));
    let corners = vec![mark.center_top(), mark.right_bottom(), mark.left_bottom()];
    ui.painter().add(Shape::convex_polygon(
        corners,
        theme::severity(finding.severity),
        Stroke::new(1.0, theme::bar()),
    ));
    let response = ui.interact(mark.expand(2.0), Id::unique(("mark", number)), Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Button,
            true,
            format!("Mark: {}", finding.check.title),
        )
    });
    if response.clicked() {
        cx.view(ViewCommand::VisitFinding(Box::new(finding.clone())));
    }
    response.on_hover_ui(|ui| {
        let character = &editor.character;
        let sentence = finding.sentence(&character.scene.rig);
        ui.label(character.derived.names.within(&sentence));
        widgets::note(ui, "Click to go to this finding.");
    });
}

/// Draws the playhead from the top of `rect` to its bottom. It is grey while the viewport shows the
/// rest or bind pose.
pub fn playhead(ui: &Ui, rect: Rect, axis: &TimeAxis, playback: &Playback) {
    let time_secs = f64::from(playback.time_secs);
    let x = axis.x(time_secs);
    if !axis.x_range.contains(x) {
        return;
    }
    let colour = if playback.state() == State::Clip {
        theme::accent()
    } else {
        theme::weak()
    };
    ui.painter()
        .vline(x, rect.y_range(), Stroke::new(1.5, colour));
    // Adding zero turns -0 into 0.
    let text = axis.frames.map_or_else(
        || format!("{time_secs:.2}"),
        |frames| format!("{:.0}", frames.frame_at(time_secs).round() + 0.0),
    );
    let label = ui
        .painter()
        .layout_no_wrap(text, theme::SMALL, theme::well());
    let grip =
        Align2::CENTER_TOP.anchor_size(pos2(x, rect.top()), vec2(label.size().x + 9.0, 14.0));
    ui.painter().rect_filled(grip, theme::RADIUS, colour);
    ui.painter()
        .galley(grip.center() - label.size() / 2.0, label, theme::well());
}
