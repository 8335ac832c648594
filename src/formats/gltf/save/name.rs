//! Checks the name that a model is saved under.

use std::path::Path;

use super::error::{WriteError, WriteResult};
use crate::formats::destination::{check_name, extension_of};
use crate::formats::gltf::source::Source;
use crate::formats::{EXTENSIONS, uri};

/// Refuses a name for a saved model. A model whose own extension is wrong may keep it.
pub(super) fn check_model_name(source: &Source, destination: &Path) -> WriteResult<()> {
    let own_extension = extension_of(&source.path);
    let mut fitting: Vec<&str> = EXTENSIONS.to_vec();
    if source.converted.is_none() {
        fitting.push(&own_extension);
    } else if uri::same_file(&source.path, destination) {
        return Err(WriteError::OverwritesFbx);
    }
    Ok(check_name(destination, &fitting)?)
}
