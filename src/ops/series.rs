//! Makes several edits in a row, for a preview or a command, and judges their result.
//!
//! A series gives up its scene only together with the judgement, so no caller can skip that.

use super::contract::{AnyEdit, Context, EditError, Edited, Subject};
use super::delta::Delta;
use crate::inspect::{Movement, SideBySide};
use crate::model::Scene;
use crate::progress::Progress;
use crate::symptoms::{SymptomChange, Verdict};
use crate::text::count_vertices;

pub struct Series {
    original: Scene,
    scene: Scene,
    lines: Vec<String>,
    /// What to measure the skin's movement against. It includes the first edits, for as long as
    /// they keep every pose: trimming a clip moves no vertex, though each pose comes at another
    /// time.
    baseline: Scene,
    saves_room: bool,
    has_moved: bool,
    verdicts: Vec<Verdict>,
}

/// The result of a series, and what it does to the skin.
pub struct Judged {
    pub scene: Scene,
    /// Whole sentences, without the warning and the movement.
    pub lines: Vec<String>,
    pub symptoms: SymptomChange,
    pub verdicts: Vec<Verdict>,
    pub movement: Movement,
    /// What `movement` is measured against.
    pub baseline: Scene,
    /// False where the edits only add, remove or retime poses, of which a distance says nothing.
    pub is_movement_measured: bool,
    /// One of the edits was made to get a smaller file.
    pub saves_room: bool,
}

impl Series {
    pub fn new(scene: &Scene) -> Self {
        Self {
            original: scene.clone(),
            scene: scene.clone(),
            lines: Vec::new(),
            baseline: scene.clone(),
            saves_room: false,
            has_moved: false,
            verdicts: Vec::new(),
        }
    }

    /// The state so far, to look up the names of the next edit in.
    pub fn so_far(&self) -> &Scene {
        &self.scene
    }

    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn say(&mut self, line: String) {
        self.lines.push(line);
    }

    /// Edits that change the timing of clips must come before any that moves the skin.
    pub fn make(&mut self, edit: &AnyEdit, context: &Context) -> Result<(), EditError> {
        let declaration = edit.declaration();
        let edited = edit.make(&self.scene, context)?;
        if declaration.subject == Subject::Weights {
            self.say(weights_sentence(edit, &self.scene, &edited));
        }
        self.saves_room |= declaration.saves_room;
        self.go_on_from(edited, declaration.keeps_poses);
        Ok(())
    }

    /// Takes in a result that was worked out from [`Self::so_far`] in another way.
    pub fn go_on_from(&mut self, edited: Edited, keeps_poses: bool) {
        self.has_moved |= !keeps_poses;
        if !self.has_moved {
            self.baseline = edited.scene.clone();
        }
        self.scene = edited.scene;
        self.lines.extend(edited.lines);
        self.verdicts.extend(edited.verdicts);
    }

    pub fn judge(mut self, progress: &Progress) -> Result<Judged, EditError> {
        let symptoms = SymptomChange::between(&self.original, &self.scene, progress)
            .ok_or(EditError::Cancelled)?;
        self.lines.extend(symptoms.remarks(&self.original.rig));
        Ok(Judged {
            movement: SideBySide::new(&self.baseline, &self.scene).movement(),
            scene: self.scene,
            lines: self.lines,
            symptoms,
            verdicts: self.verdicts,
            baseline: self.baseline,
            is_movement_measured: self.has_moved,
            saves_room: self.saves_room,
        })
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
