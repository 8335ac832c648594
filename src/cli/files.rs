//! Opens and saves files for the commands, with progress and warnings on the terminal.

use std::path::Path;

use super::error::Outcome;
use super::{output, progress};
use crate::formats;
use crate::formats::{Document, Opened, Overwrite};
use crate::model::Scene;
use crate::ops::binding::Garment;

pub fn open(path: &Path) -> Outcome<Opened> {
    let opened = progress::during("Opening", |_| formats::open(path))?;
    for warning in &opened.warnings {
        output::warn(path, warning);
    }
    Ok(opened)
}

/// Returns the notes on what else was written.
pub fn save(document: &Document, scene: &Scene, path: &Path) -> Outcome<Vec<String>> {
    let saved = progress::during("Saving", |_| {
        document.save(scene, path, Overwrite::IfUnchanged)
    })?;
    Ok(saved.notes)
}

/// The meshes of a file, to be added to another.
pub fn garment(path: &Path) -> Outcome<Garment> {
    let Opened {
        document, scene, ..
    } = open(path)?;
    Ok(Garment {
        name: document.file_name(),
        rig: scene.rig,
        pack: document.asset_pack().into(),
    })
}
