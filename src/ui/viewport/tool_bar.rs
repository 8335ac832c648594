//! The icons that choose the tool, and the row of its options above the viewport.

use egui::{Id, Rect, Sense, Ui, vec2};

use super::gizmo::Gizmo;
use super::handles::Handle;
use super::{ToolKind, Viewport, paint_options};
use crate::editor::{Command, Editor, Outbox, PoseCommand, Settings};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::Icon;

pub const MIRROR_POSING_TIP: &str = "Pose the bone on the other side too, as a mirror image";
const BUTTON_SIZE: f32 = 30.0;

struct ToolButton {
    kind: ToolKind,
    icon: Icon,
    label: &'static str,
    tip: &'static str,
}

const TOOLS: [ToolButton; 3] = [
    ToolButton {
        kind: ToolKind::Select,
        icon: Icon::Pointer,
        label: "Select tool",
        tip: "Select (Q): click a bone or a vertex, or drag over many",
    },
    ToolButton {
        kind: ToolKind::Paint,
        icon: Icon::Brush,
        label: "Paint tool",
        tip: "Paint (P): drag to paint the selected bone's weight",
    },
    ToolButton {
        kind: ToolKind::Pose,
        icon: Icon::Turn,
        label: "Pose tool",
        tip: "Pose (R): click a bone, then drag its handles",
    },
];

/// Shows the tools' icons, and returns the room that they take.
pub fn icons(ui: &Ui, viewport: Rect, chosen: &mut ToolKind) -> Rect {
    let bar = Rect::from_min_size(
        viewport.left_top() + vec2(8.0, 8.0),
        vec2(BUTTON_SIZE, BUTTON_SIZE * TOOLS.len() as f32),
    );
    ui.painter().rect_filled(bar, theme::RADIUS, theme::plate());
    for (at, button) in TOOLS.into_iter().enumerate() {
        let ToolButton {
            kind,
            icon,
            label,
            tip,
        } = button;
        let rect = Rect::from_min_size(
            bar.min + vec2(0.0, at as f32 * BUTTON_SIZE),
            egui::Vec2::splat(BUTTON_SIZE),
        );
        // It takes drags too, so that none reaches the tool in the viewport beneath.
        let response = ui.interact(rect, Id::unique(label), Sense::CLICK | Sense::DRAG);
        let is_chosen = *chosen == kind;
        response
            .widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, label));
        if is_chosen || response.hovered() {
            ui.painter().rect_filled(
                rect,
                theme::RADIUS,
                if is_chosen {
                    theme::selected()
                } else {
                    theme::control()
                },
            );
        }
        icon.paint(
            ui.painter(),
            rect.center(),
            if is_chosen {
                theme::strong()
            } else {
                theme::text()
            },
        );
        if response.on_hover_text(tip).clicked() {
            *chosen = kind;
        }
    }
    bar
}

pub fn options(ui: &mut Ui, viewport: &mut Viewport, editor: &Editor, outbox: &mut Outbox) {
    let mut settings = editor.settings;
    let tool = &mut viewport.options.tool;
    ui.horizontal_wrapped(|ui| match tool.kind {
        ToolKind::Select => viewport
            .select_options
            .show(ui, tool, &mut settings, editor, outbox),
        ToolKind::Paint => {
            paint_options::show(ui, tool, &mut viewport.gizmo, &mut settings, editor, outbox)
        }
        ToolKind::Pose => pose_options(ui, &mut viewport.gizmo, &mut settings, editor, outbox),
    });
    if settings != editor.settings {
        outbox.send(Command::Configure(settings));
    }
}

fn pose_options(
    ui: &mut Ui,
    gizmo: &mut Gizmo,
    settings: &mut Settings,
    editor: &Editor,
    outbox: &mut Outbox,
) {
    let handles = [
        (
            Handle::Rotate,
            "Rotate",
            "Show rings that turn the bone about its own axes",
        ),
        (Handle::Move, "Move", "Show arrows that move the bone"),
        (
            Handle::Scale,
            "Scale",
            "Show handles that scale the bone along its own axes",
        ),
    ];
    widgets::choice(ui, &mut gizmo.handle, &handles);
    widgets::toggle(
        ui,
        &mut settings.mirrors_posing,
        "Both sides",
        MIRROR_POSING_TIP,
    );
    if widgets::button(
        ui,
        editor.character.view.playback.is_posed_by_hand(),
        "Reset pose",
        "Take back all posing by hand",
    ) {
        outbox.send(PoseCommand::ResetAll);
    }
    let hint = if editor.character.view.selection.bone.is_some() {
        "Posing is saved only by Set Key."
    } else {
        "Click a bone, or the skin that it moves."
    };
    ui.add(egui::Label::new(egui::RichText::new(hint).small().color(theme::weak())).truncate());
}
