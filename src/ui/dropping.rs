//! Files that are dropped on the window. One opens, unless it lands on the timeline or holds only
//! clips.

use egui::{Rect, Ui};

use super::workspace::Workspace;
use super::{theme, widgets};
use crate::editor::{FileCommand, Origin, PreviewCommand};

pub fn take(ctx: &egui::Context, workspace: &mut Workspace) {
    let paths: Vec<_> = ctx.input(|input| {
        input
            .raw
            .dropped_files
            .iter()
            .map(|file| file.path().to_owned())
            .collect()
    });
    let Some(path) = paths.first().cloned() else {
        return;
    };
    let pointer = ctx.input(|input| input.pointer.latest_pos());
    let is_on_timeline =
        pointer.is_some_and(|pointer| clip_zone(ctx.content_rect(), workspace).contains(pointer));
    let is_of_clips = |extension: &std::ffi::OsStr| {
        ["vrma", "bvh"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    let holds_only_clips =
        paths.len() > 1 || path.is_dir() || path.extension().is_some_and(is_of_clips);
    if is_on_timeline || holds_only_clips {
        workspace.editor.apply(PreviewCommand::BorrowFrom(paths));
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
