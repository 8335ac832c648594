//! Turns an edit into an operation on the right vertices, and records it.

use super::Editor;
use crate::edit::{self, Delta};
use crate::scene::{JointSlot, Row, VertexId, count_vertices};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Vertex(VertexId),
    Selection,
    Everything,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    SetWeight { vertex: VertexId, joint: JointSlot, weight: f32 },
    SetRow { vertex: VertexId, row: Row },
    Renormalize(Scope),
}

struct Outcome {
    label: String,
    message: String,
    delta: Delta,
}

impl Editor {
    pub(super) fn preview(&mut self, edit: &Edit) {
        // The user was asked about unsaved edits before the opening began; later ones would be lost.
        if self.is_opening() {
            return;
        }
        self.character.history.cancel_gesture(&mut self.character.scene);
        let Outcome { label, message, delta } = self.work_out(edit);
        self.character.history.extend_gesture(&mut self.character.scene, label, delta);
        self.message = message;
    }

    pub(super) fn end_gesture(&mut self) {
        self.character.history.end_gesture();
    }

    pub(super) fn undo(&mut self) {
        let undone = self.character.history.undo(&mut self.character.scene);
        self.message = undone.map_or("Nothing to undo".to_owned(), |label| format!("Undone: {label}"));
    }

    pub(super) fn redo(&mut self) {
        let redone = self.character.history.redo(&mut self.character.scene);
        self.message = redone.map_or("Nothing to redo".to_owned(), |label| format!("Redone: {label}"));
    }

    fn vertices(&self, scope: Scope) -> Vec<VertexId> {
        let rig = &self.character.scene.rig;
        let named = match &scope {
            Scope::Vertex(vertex) => std::slice::from_ref(vertex),
            Scope::Selection => &self.character.selection.vertices,
            Scope::Everything => return rig.skinned_vertices().collect(),
        };
        if self.settings.across_seams { rig.seams().with_copies(named) } else { named.to_vec() }
    }

    fn work_out(&self, edit: &Edit) -> Outcome {
        let (scene, normalize) = (&self.character.scene, self.settings.auto_normalize);
        let on_vertex = |label: String, delta: Delta| {
            let message = match delta.places().len() {
                0 => "Nothing changed".to_owned(),
                1 => label.clone(),
                count => format!("{label}, with its seam copies: {}", count_vertices(count)),
            };
            Outcome { label, message, delta }
        };
        match *edit {
            Edit::SetWeight { vertex, joint, weight } => on_vertex(
                format!(
                    "Set {} to {weight:.3} on vertex {}",
                    scene.rig.joint_label(vertex.part(), joint),
                    vertex.index()
                ),
                edit::set_weight(scene, &self.vertices(Scope::Vertex(vertex)), joint, weight, normalize),
            ),
            Edit::SetRow { vertex, ref row } => on_vertex(
                format!("Set the weights of vertex {}", vertex.index()),
                edit::set_row(scene, &self.vertices(Scope::Vertex(vertex)), row, normalize),
            ),
            Edit::Renormalize(scope) => {
                let outcome = edit::renormalize(scene, self.vertices(scope));
                Outcome { label: "Renormalize".to_owned(), message: outcome.summary(), delta: outcome.delta }
            }
        }
    }
}
