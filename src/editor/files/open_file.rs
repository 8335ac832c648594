//! Where a character comes from, and the handles on its file that leave the editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats;
use crate::formats::{Document, ExportError, OpenError, Opened, Overwrite, SaveError};
use crate::model::Scene;

const SAMPLE: &[u8] = include_bytes!("../../../assets/sample.glb");
const FAULTY_SAMPLE: &[u8] = include_bytes!("../../../assets/sample-faulty.glb");

/// The samples of release 0.1, which its recovery files may hold edits to.
const FIRST_SAMPLE: &[u8] = include_bytes!("../../../assets/first-sample.glb");
const FIRST_FAULTY_SAMPLE: &[u8] = include_bytes!("../../../assets/first-sample-faulty.glb");

/// Where a character comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    File(PathBuf),
    Sample,
    FaultySample,
}

impl Origin {
    pub(in crate::editor) fn open(&self) -> Result<Opened, OpenError> {
        match self {
            Self::File(path) => formats::open(path),
            Self::Sample => formats::open_bytes("sample.glb", SAMPLE.to_vec()),
            Self::FaultySample => formats::open_bytes("sample-faulty.glb", FAULTY_SAMPLE.to_vec()),
        }
    }

    /// Opens the sample as release 0.1 had it. Gives `None` for a file.
    pub(in crate::editor) fn open_first_sample(&self) -> Option<Opened> {
        match self {
            Self::File(_) => None,
            Self::Sample => formats::open_bytes("sample.glb", FIRST_SAMPLE.to_vec()).ok(),
            Self::FaultySample => {
                formats::open_bytes("sample-faulty.glb", FIRST_FAULTY_SAMPLE.to_vec()).ok()
            }
        }
    }

    pub(in crate::editor) fn name(&self) -> String {
        if let Self::File(path) = self {
            path.display().to_string()
        } else {
            "the sample".to_owned()
        }
    }
}

/// What the window may know of the file.
#[derive(Clone)]
pub struct OpenFile(pub(in crate::editor) Arc<Document>);

impl OpenFile {
    pub fn name(&self) -> String {
        self.0.file_name()
    }

    /// What a save would be called: an FBX becomes a GLB.
    pub fn name_to_save(&self) -> String {
        if self.0.is_converted() {
            Path::new(&self.name())
                .with_extension("glb")
                .display()
                .to_string()
        } else {
            self.name()
        }
    }

    /// A sample has no path until it is saved.
    pub fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    /// Refuses a name for a picture or a table that promises another format, or is a file of the
    /// model.
    pub fn check_export(&self, destination: &Path, extension: &str) -> Result<(), ExportError> {
        self.0.check_export(destination, extension)
    }
}

/// Edits, with all that it takes to save them.
#[derive(Clone)]
pub struct Unsaved {
    pub(in crate::editor) origin: Origin,
    pub file: OpenFile,
    pub(in crate::editor) scene: Scene,
}

impl Unsaved {
    pub fn save_as(&self, path: &Path) -> Result<(), SaveError> {
        self.file.0.save(&self.scene, path, Overwrite::Always)?;
        Ok(())
    }
}
