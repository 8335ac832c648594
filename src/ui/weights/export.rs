//! Writes weights as CSV, with a column for each bone.

use std::path::Path;

use crate::editor::{Sheet, write_whole};
use crate::model::{Scene, VertexId};
use crate::ops::Targets;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::{Purpose, WriteError};

pub const EXPORT_TIP: &str = "Write the weights of the selection or, without one, of everything, \
    with a column for each bone";

/// Asks where to write the file.
pub fn export(cx: &mut PanelContext) {
    let scene = cx.editor.character.scene.clone();
    let selected = cx.editor.character.view.selection.vertices.clone();
    cx.view(ViewCommand::OpenDialog(Purpose::Export {
        extension: "csv",
        write: Box::new(move |path| write_csv(&scene, &selected, path)),
    }));
}

fn write_csv(scene: &Scene, selected: &[VertexId], path: &Path) -> Result<(), WriteError> {
    let sheet = if selected.is_empty() {
        Sheet::new(scene, &Targets::everything(scene).vertices)
    } else {
        Sheet::new(scene, selected)
    };
    let mut text = Vec::new();
    sheet.write(scene, b',', &mut text)?;
    Ok(write_whole(path, &text)?)
}
