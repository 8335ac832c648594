//! What the Bind commands of the Weights menu start with.

use crate::model::{NodeId, PartId, sorted_set};
use crate::ops::binding::{BindScope, Binding, WeightSource, unbound_meshes};
use crate::ui::workspace::Workspace;

/// The meshes of the selected vertices, or else those that follow nothing, or else the skinned ones
/// that are shown.
pub fn bind_meshes(app: &mut Workspace) {
    let character = &app.editor.character;
    let rig = &character.scene.rig;
    let holders = |parts: &mut dyn Iterator<Item = PartId>| {
        sorted_set(parts.map(|part| rig.parts[part].node).collect())
    };
    let mut nodes: Vec<NodeId> = holders(
        &mut character
            .view
            .selection
            .vertices
            .chunk_by(|a, b| a.part() == b.part())
            .map(|same| same[0].part()),
    );
    if nodes.is_empty() {
        nodes = unbound_meshes(&character.scene)
            .into_iter()
            .map(|mesh| mesh.node)
            .collect();
    }
    if nodes.is_empty() {
        nodes = holders(
            &mut rig
                .skinned_parts()
                .filter(|&part| character.view.visible[part]),
        );
    }
    propose(app, Binding::of(BindScope::Meshes(nodes)));
}

pub fn bind_selection(app: &mut Workspace) {
    let scope = BindScope::Vertices(app.editor.character.view.selection.vertices.clone());
    propose(
        app,
        Binding {
            source: WeightSource::Bones,
            ..Binding::of(scope)
        },
    );
}

fn propose(app: &mut Workspace, binding: Binding) {
    let rules = app.editor.rules();
    let binding = Binding {
        influences: rules.cap.unwrap_or(binding.influences),
        ..binding
    };
    app.split().1.propose(binding);
}
