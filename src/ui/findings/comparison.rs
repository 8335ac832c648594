//! The page that compares the open file with another.

use egui::Ui;

use crate::editor::{Combine, Command, GhostSource, PoseCommand, SelectCommand};
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::widgets;

pub const COMPARE_TIP: &str =
    "Colour how far each vertex lies from its counterpart in another file";

pub fn ask_for_file(cx: &mut PanelContext) {
    let then = Box::new(|path| Command::CompareWith(Some(path)));
    cx.view(ViewCommand::OpenDialog(Purpose::Read {
        title: "Compare with",
        then,
    }));
}

pub fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let editor = cx.editor;
    let character = &cx.editor.character;
    let compared = character.derived.analysis.compared.as_ref();
    ui.horizontal(|ui| {
        if widgets::button(ui, true, "Compare with…", COMPARE_TIP) {
            ask_for_file(cx);
        }
        if widgets::button(
            ui,
            compared.is_some(),
            "Stop comparing",
            "Let the error mode show engines and methods again",
        ) {
            cx.send(Command::CompareWith(None));
        }
    });
    let Some(compared) = compared else {
        widgets::note(
            ui,
            "Choose another export of this character. Bones are matched by name, and vertices \
             by index or, where their order changed, by position.",
        );
        return;
    };
    widgets::heading(ui, &compared.name);
    let Some(differences) = editor.differences() else {
        ui.weak("Measuring…");
        return;
    };
    for line in differences.lines(
        &character.scene.rig,
        compared.comparison.by_position,
        [&character.file.handle().name(), &compared.name],
    ) {
        ui.add(egui::Label::new(format!("• {}", character.derived.names.within(&line))).wrap());
    }
    ui.horizontal(|ui| {
        if widgets::button(
            ui,
            true,
            "Worst moment",
            "Go to where the two files are furthest apart",
        ) {
            cx.send(PoseCommand::Visit(differences.worst.clone()));
            cx.view(ViewCommand::ShowError(Some(differences.worst_metres)));
        }
        if widgets::button(
            ui,
            !differences.changed.is_empty(),
            "Select changed",
            "Select the vertices whose weights differ",
        ) {
            cx.send(SelectCommand::Vertices(
                differences.changed.clone(),
                Combine::Replace,
            ));
        }
        let is_ghost = character.view.playback.ghost == Some(GhostSource::ComparedFile);
        if widgets::chip(
            ui,
            is_ghost,
            "Show as ghost",
            "Draw the other file over this one, in the viewport and in the curves",
        ) {
            cx.send(PoseCommand::Ghost(
                (!is_ghost).then_some(GhostSource::ComparedFile),
            ));
        }
    });
}
