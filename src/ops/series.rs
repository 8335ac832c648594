//! Makes several edits in a row, for a preview or a command, and gathers what they did.

use super::contract::{AnyEdit, Context, EditError, Edited, Subject};
use super::delta::Delta;
use crate::model::Scene;
use crate::text::count_vertices;

pub struct Series {
    pub scene: Scene,
    /// Whole sentences.
    pub lines: Vec<String>,
    /// What to measure the skin's movement against. It includes the first edits, for as long as
    /// they keep every pose: trimming a clip moves no vertex, though each pose comes at another
    /// time.
    pub baseline: Scene,
    /// One of the edits was made to get a smaller file.
    pub saves_room: bool,
    has_moved: bool,
}

impl Series {
    pub fn new(scene: &Scene) -> Self {
        Self {
            scene: scene.clone(),
            lines: Vec::new(),
            baseline: scene.clone(),
            saves_room: false,
            has_moved: false,
        }
    }

    /// Edits that change the timing of clips must come before any that moves the skin.
    pub fn make(&mut self, edit: &AnyEdit, context: &Context) -> Result<(), EditError> {
        let declaration = edit.declaration();
        let edited = edit.make(&self.scene, context)?;
        if declaration.subject == Subject::Weights {
            self.lines
                .push(weights_sentence(edit, &self.scene, &edited));
        }
        self.has_moved |= !declaration.keeps_poses;
        if !self.has_moved {
            self.baseline = edited.scene.clone();
        }
        self.saves_room |= declaration.saves_room;
        self.scene = edited.scene;
        self.lines.extend(edited.lines);
        Ok(())
    }
}

/// What the window's status line says of the same edit.
fn weights_sentence(edit: &AnyEdit, before: &Scene, edited: &Edited) -> String {
    let label = edited
        .label
        .clone()
        .unwrap_or_else(|| edit.label(&before.rig));
    let outcome = match Delta::between(before, &edited.scene).vertex_count() {
        0 => format!("{label}: nothing changed"),
        count => format!("{label}: {} changed", count_vertices(count)),
    };
    let mut clauses = vec![outcome];
    clauses.extend_from_slice(&edited.remarks);
    clauses.join("; ") + "."
}
