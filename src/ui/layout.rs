//! Where the panels lie in the window.

use std::ops::RangeInclusive;

use egui::{Align, CentralPanel, Layout, Panel, Ui};

use super::inspector::Tab;
use super::workspace::Workspace;
use super::{menu, status_bar, theme, timeline};

// Until the user drags them, the panels take at least these shares of the window.
const OUTLINER_SHARE: f32 = 0.15;
const INSPECTOR_SHARE: f32 = 0.25;
const TIMELINE_SHARE: f32 = 0.28;
/// A panel whose size changes by more points than this during a drag has been resized.
const RESIZE_THRESHOLD: f32 = 2.0;

/// The panels' widths and height, in the order of `Preferences::panel_sizes`.
#[derive(Clone, Copy)]
struct Sizes {
    outliner: f32,
    inspector: f32,
    timeline: f32,
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    Panel::top("menu")
        .frame(theme::bar_frame())
        .show(ui, |ui| menu::show(ui, workspace));
    Panel::bottom("status")
        .frame(theme::bar_frame())
        .show(ui, |ui| {
            status_bar::show(
                ui,
                &workspace.editor,
                &workspace.viewport.under_pointer,
                &mut workspace.outbox,
            )
        });
    let space = ui.available_size();
    let fitting = [
        theme::OUTLINER_WIDTH.max(space.x * OUTLINER_SHARE),
        theme::INSPECTOR_WIDTH.max(space.x * INSPECTOR_SHARE),
        theme::TIMELINE_HEIGHT.max(space.y * TIMELINE_SHARE),
    ];
    let wanted = workspace.preferences.panel_sizes.unwrap_or(fitting);
    let mut sizes = Sizes {
        outliner: wanted[0],
        inspector: wanted[1],
        timeline: wanted[2],
    };

    let (panels, mut cx) = workspace.split();
    panels.preview.follow(&mut cx);
    if workspace.panels.curves.is_maximized
        && has_curves(workspace)
        && workspace.editor.edit_preview().is_none()
    {
        outliner(ui, workspace, &mut sizes, space);
        CentralPanel::default()
            .frame(theme::panel_frame())
            .show(ui, |ui| timeline_contents(ui, workspace));
    } else {
        // Two tabs need the whole height of the window.
        if workspace.panels.inspector.has_pinned_tab() {
            inspector(ui, workspace, &mut sizes, space);
            timeline(ui, workspace, &mut sizes, space);
        } else {
            timeline(ui, workspace, &mut sizes, space);
            inspector(ui, workspace, &mut sizes, space);
        }
        outliner(ui, workspace, &mut sizes, space);
        CentralPanel::no_frame().show(ui, |ui| {
            let Workspace {
                viewport,
                editor,
                panels,
                outbox,
                ..
            } = workspace;
            viewport.gizmo.is_wanted_by_tab = panels.inspector.shows(Tab::Pose);
            viewport.show(ui, editor, panels.inspector.drawing(), outbox);
        });
    }

    // Only sizes that the user chose are stored, so that the defaults can go on suiting the window.
    let shown = [sizes.outliner, sizes.inspector, sizes.timeline].map(f32::round);
    let is_resized = shown
        .iter()
        .zip(wanted)
        .any(|(size, before)| (size - before).abs() > RESIZE_THRESHOLD);
    if is_resized && ui.ctx().dragged_id().is_some() {
        workspace.preferences.panel_sizes = Some(shown);
    }
}

fn size_range(least: f32, most: f32) -> RangeInclusive<f32> {
    least..=most.max(least)
}

/// While the first file opens, the layout is that of most files.
fn has_curves(workspace: &Workspace) -> bool {
    let rig = &workspace.editor.character.scene.rig;
    !rig.clips.is_empty() || rig.nodes.is_empty()
}

fn outliner(ui: &mut Ui, workspace: &mut Workspace, sizes: &mut Sizes, space: egui::Vec2) {
    let (panels, mut cx) = workspace.split();
    let panel = Panel::left("outliner")
        .frame(theme::panel_frame())
        .default_size(sizes.outliner)
        .size_range(size_range(170.0, space.x * 0.3));
    sizes.outliner = panel
        .show(ui, |ui| panels.outliner.show(ui, &mut cx))
        .response
        .rect
        .width();
}

fn inspector(ui: &mut Ui, workspace: &mut Workspace, sizes: &mut Sizes, space: egui::Vec2) {
    let (panels, mut cx) = workspace.split();
    let panel = Panel::right("inspector")
        .frame(theme::panel_frame())
        .default_size(sizes.inspector)
        .size_range(size_range(theme::INSPECTOR_WIDTH - 20.0, space.x * 0.5));
    let contents = |ui: &mut Ui| match cx.editor.edit_preview() {
        Some(preview) => panels.preview.show(ui, preview, &mut cx),
        None => panels.inspector.show(ui, &mut cx),
    };
    sizes.inspector = panel.show(ui, contents).response.rect.width();
}

fn timeline(ui: &mut Ui, workspace: &mut Workspace, sizes: &mut Sizes, space: egui::Vec2) {
    if !has_curves(workspace) {
        let panel = Panel::bottom("transport")
            .frame(theme::panel_frame())
            .resizable(false);
        panel.show(ui, |ui| timeline_contents(ui, workspace));
        return;
    }
    let panel = Panel::bottom("timeline")
        .frame(theme::panel_frame())
        .resizable(true)
        .default_size(sizes.timeline)
        .size_range(size_range(120.0, space.y * 0.7));
    sizes.timeline = panel
        .show(ui, |ui| timeline_contents(ui, workspace))
        .response
        .rect
        .height();
}

fn timeline_contents(ui: &mut Ui, workspace: &mut Workspace) {
    let has_curves = has_curves(workspace);
    let mut options = workspace.preferences.curves;
    let (panels, mut cx) = workspace.split();
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if has_curves {
                panels.curves.toolbar(ui, &mut options, &mut cx);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                timeline::show(ui, cx.editor, options.in_seconds, cx.outbox);
            });
        });
    });
    if has_curves {
        panels.curves.show(ui, options, &mut cx);
    }
    workspace.preferences.curves = options;
}
