//! The field that takes a row's place while its bone, mesh or clip is being renamed.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, Rect, TextEdit, Ui, UiBuilder};

use crate::editor::EditCommand;
use crate::model::Rig;
use crate::ops::Named;
use crate::ops::Rename;
use crate::ui::context::PanelContext;

pub const TIP: &str = "Give it another name in the file. A double click does the same";

#[derive(Default)]
pub struct Renaming {
    draft: Option<Draft>,
}

struct Draft {
    named: Named,
    text: String,
    has_begun: bool,
}

impl Renaming {
    pub fn begin(&mut self, named: Named, rig: &Rig) {
        self.draft = Some(Draft {
            named,
            text: named.name(rig).to_owned(),
            has_begun: false,
        });
    }

    /// Returns whether the row is the one being renamed, and so has been drawn.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, named: Named, cx: &mut PanelContext) -> bool {
        let Some(draft) = self.draft.as_mut().filter(|draft| draft.named == named) else {
            return false;
        };
        let id = Id::unique("new name");
        let field = TextEdit::singleline(&mut draft.text)
            .id(id)
            .desired_width(f32::INFINITY);
        let mut shown = field.show(&mut ui.new_child(UiBuilder::new().max_rect(rect)));
        let response = shown.response.response.accessible_name("New name");
        if !draft.has_begun {
            draft.has_begun = true;
            response.request_focus();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(draft.text.chars().count()));
            shown.state.cursor.set_char_range(Some(all));
            shown.state.store(ui.ctx(), id);
        } else if !response.has_focus() {
            let is_changed = draft.text != named.name(&cx.editor.character.scene.rig);
            if is_changed && !ui.input(|input| input.key_pressed(Key::Escape)) {
                cx.send(EditCommand::Make(
                    Rename {
                        new_names: vec![(named, std::mem::take(&mut draft.text))],
                    }
                    .into(),
                ));
            }
            self.draft = None;
        }
        true
    }
}
