//! Files that are dropped on the window. One opens, unless it lands on the timeline or holds only
//! clips.

use egui::{Rect, Ui};

use super::workspace::Workspace;
use super::{theme, widgets};
use crate::editor::{FileCommand, Origin, PreviewCommand};

pub fn take(ctx: &egui::Context, workspace: &mut Workspace) {
    let dropped = ctx.input(|input| Some(input.raw.dropped_files.first()?.path().to_owned()));
    let Some(path) = dropped else {
        return;
    };
    let pointer = ctx.input(|input| input.pointer.latest_pos());
    let is_on_timeline =
        pointer.is_some_and(|pointer| clip_zone(ctx.content_rect(), workspace).contains(pointer));
    let holds_only_clips = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("vrma"));
    if is_on_timeline || holds_only_clips {
        workspace.editor.apply(PreviewCommand::BorrowFrom(path));
    } else {
        workspace
            .editor
            .apply(FileCommand::Open(Origin::File(path)));
    }
}

pub fn show_zones(ui: &Ui, workspace: &Workspace) {
    if ui.input(|input| input.raw.hovered_files.is_empty()) {
        return;
    }
    let whole = ui.ctx().content_rect();
    let clips = clip_zone(whole, workspace);
    ui.painter().rect_filled(whole, 0.0, theme::plate());
    ui.painter()
        .hline(whole.x_range(), clips.top(), (1.0, theme::accent()));
    widgets::advice(
        ui,
        whole.with_max_y(clips.top()),
        "Drop the file here to open it",
    );
    widgets::advice(ui, clips, "Drop it here to add its clips to this character");
}

/// A file that is dropped below the viewport gives its clips.
fn clip_zone(window: Rect, workspace: &Workspace) -> Rect {
    window.with_min_y(workspace.viewport.rect.bottom().max(window.center().y))
}
