//! Hands files that are dropped on the window to the editor.

use egui::Ui;

use super::workspace::Workspace;
use super::{theme, widgets};
use crate::editor::FileCommand;

pub fn take(ctx: &egui::Context, workspace: &mut Workspace) {
    let paths: Vec<_> = ctx.input(|input| {
        let files = input.raw.dropped_files.iter();
        files.map(|file| file.path().to_owned()).collect()
    });
    if !paths.is_empty() {
        workspace.editor.apply(FileCommand::Drop(paths));
    }
}

pub fn show_hint(ui: &Ui) {
    if ui.input(|input| input.raw.hovered_files.is_empty()) {
        return;
    }
    let whole = ui.ctx().content_rect();
    ui.painter().rect_filled(whole, 0.0, theme::plate());
    widgets::advice(
        ui,
        whole,
        "Drop a character to open it, or clips, clothes or a prop to add them",
    );
}
