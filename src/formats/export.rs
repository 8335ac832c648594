//! Writes a picture, a table or a page beside a model, and checks its name.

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
    let old = path.metadata().ok();
    // A rename would put a file in the place of a device or a pipe, and would ignore a write lock.
    if old
        .as_ref()
        .is_some_and(|old| !old.is_file() || old.permissions().readonly())
    {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // `tempfile` itself would create the file as private to the user.
    let mut file = tempfile::Builder::new()
        .prefix(".rigscope-")
        .suffix(".tmp")
        .make_in(uri::folder_of(&path), |name| {
            std::fs::File::create_new(name)
        })?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    std::io::Write::write_all(&mut file, bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

pub fn write_png(path: &Path, picture: image::DynamicImage) -> image::ImageResult<()> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(write_whole(path, bytes.get_ref())?)
}
