//! Checks the name of a picture, a table or a page that is written beside a model.

use std::path::Path;

use super::destination::{ExportError, check_name};
use super::gltf::json;
use super::{Document, uri};

impl Document {
    /// Refuses a name for a picture or table that promises another format, or is a file of the
    /// model.
    pub fn check_export(&self, destination: &Path, extension: &str) -> Result<(), ExportError> {
        let source = &self.on_disk;
        let uris = ["buffers", "images"]
            .into_iter()
            .flat_map(|key| json::list(&source.json[key]))
            .filter_map(|entry| entry["uri"].as_str())
            .filter(|uri| !uri::is_data(uri));
        let beside = uris.filter_map(|uri| Some(source.folder().join(source.locate(uri).ok()?)));
        let mut own_files = self.path().map(Path::to_owned).into_iter().chain(beside);
        if own_files.any(|file| uri::same_file(&file, destination)) {
            return Err(ExportError::OverwritesModel {
                model: self.file_name(),
            });
        }
        check_name(destination, &[extension])
    }
}

/// Writes a file that is not the model. The old file or the new one is whole at every moment.
pub fn write_whole(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut builder = tempfile::Builder::new();
    // A temporary file is private unless it is told otherwise, and this one stays.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = builder.tempfile_in(super::uri::folder_of(&std::path::absolute(&path)?))?;
    std::io::Write::write_all(&mut file, bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
