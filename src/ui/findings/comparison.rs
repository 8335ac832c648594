//! The open file against another.

use egui::Ui;

use crate::editor::{Combine, Command, PoseCommand, SelectCommand};
use crate::ui::inspector::Surroundings;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, around: &mut Surroundings) {
    let (editor, character) = (around.editor, &around.editor.character);
    let compared = character.analysis.compared.as_ref();
    ui.horizontal(|ui| {
        if widgets::button(ui, true, "Compare with…", super::COMPARE_TIP) {
            super::ask_for_comparison(around);
        }
        if widgets::button(
            ui,
            compared.is_some(),
            "Stop comparing",
            "Let the error mode show engines and methods again",
        ) {
            around.outbox.send(Command::CompareWith(None));
        }
    });
    let Some(compared) = compared else {
        widgets::note(
            ui,
            "Choose another export of this character. Joints are matched by name, and vertices by index or, where their order changed, by position.",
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
        [&character.document.file_name(), &compared.name],
    ) {
        ui.add(egui::Label::new(format!("• {line}")).wrap());
    }
    ui.horizontal(|ui| {
        if widgets::button(ui, true, "Worst moment", "Go to where the two files are furthest apart") {
            around.outbox.send(PoseCommand::Visit(differences.worst.clone()));
            super::show_error(around, Some(differences.worst_metres));
        }
        if widgets::button(
            ui,
            !differences.changed.is_empty(),
            "Select changed",
            "Select the vertices whose weights differ",
        ) {
            around.outbox.send(SelectCommand::Vertices(differences.changed.clone(), Combine::Replace));
        }
    });
}
