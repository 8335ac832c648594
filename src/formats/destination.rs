//! Names that an output must not be given.

use std::path::Path;

use super::gltf::json;
use super::gltf::source::Source;
use super::{Document, EXTENSIONS, uri};

/// Extensions that promise a format. Any other, such as that of a temporary file, promises none.
const KNOWN_FORMATS: [&str; 39] = [
    "3ds", "abc", "blend", "dae", "fbx", "glb", "gltf", "ma", "max", "mb", "obj", "ply", "stl",
    "usd", "usda", "usdc", "usdz", "vrm", "vrma", "bmp", "dds", "exr", "gif", "jpeg", "jpg",
    "ktx2", "png", "psd", "tga", "tif", "tiff", "webp", "bin", "csv", "gz", "html", "pdf", "txt",
    "zip",
];

fn extension_of(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// `fitting` are the extensions of the format that would be written.
fn check_name(destination: &Path, fitting: &[&str]) -> Result<(), String> {
    if destination == Path::new("-") {
        return Err(format!(
            "Rigscope does not write files to standard output. Name a .{} file",
            fitting[0]
        ));
    }
    let extension = extension_of(destination);
    if KNOWN_FORMATS.contains(&extension.as_str()) && !fitting.contains(&extension.as_str()) {
        return Err(format!(
            "it would not be a .{extension} file. Give it the extension .{}",
            fitting[0]
        ));
    }
    Ok(())
}

/// A model whose own extension is wrong may keep it.
pub(super) fn check_model_name(source: &Source, destination: &Path) -> Result<(), String> {
    if source.converted.is_some() {
        if uri::same_file(&source.path, destination) {
            return Err(
                "Rigscope never writes an FBX file. Save it under a name that ends in .glb"
                    .to_owned(),
            );
        }
        return check_name(destination, &EXTENSIONS);
    }
    let own = extension_of(&source.path);
    check_name(destination, &[&EXTENSIONS[..], &[own.as_str()]].concat())
}

impl Document {
    /// Refuses a name for a picture or table that promises another format, or is a file of the
    /// model.
    pub fn check_export(&self, destination: &Path, extension: &str) -> Result<(), String> {
        let source = &self.on_disk;
        let uris = ["buffers", "images"]
            .into_iter()
            .flat_map(|key| json::list(&source.json[key]));
        let uris = uris
            .filter_map(|entry| entry["uri"].as_str())
            .filter(|uri| !uri::is_data(uri));
        let beside = uris.filter_map(|uri| Some(source.folder().join(source.locate(uri).ok()?)));
        let mut own_files = self.path().map(Path::to_owned).into_iter().chain(beside);
        if own_files.any(|file| uri::same_file(&file, destination)) {
            return Err(format!(
                "that would overwrite a file of the model {}. Choose another name",
                self.file_name()
            ));
        }
        check_name(destination, &[extension])
    }
}
