//! Refuses the names that an output must not be given.

use std::path::Path;

/// Extensions that promise a format. Any other, such as that of a temporary file, promises none.
const KNOWN_FORMATS: [&str; 39] = [
    "3ds", "abc", "blend", "dae", "fbx", "glb", "gltf", "ma", "max", "mb", "obj", "ply", "stl",
    "usd", "usda", "usdc", "usdz", "vrm", "vrma", "bmp", "dds", "exr", "gif", "jpeg", "jpg",
    "ktx2", "png", "psd", "tga", "tif", "tiff", "webp", "bin", "csv", "gz", "html", "pdf", "txt",
    "zip",
];

/// Why an output cannot have the name that it was given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    #[error("Rigscope does not write files to standard output. Name a .{wanted} file")]
    StandardOutput { wanted: String },
    #[error("it would not be a .{given} file. Give it the extension .{wanted}")]
    WrongExtension { given: String, wanted: String },
    #[error("that would overwrite a file of the model {model}. Choose another name")]
    OverwritesModel { model: String },
}

/// The extension in lower case. It is empty if the path has none.
pub(super) fn extension_of(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// `fitting` are the extensions of the format that would be written. An error suggests the first.
pub(super) fn check_name(destination: &Path, fitting: &[&str]) -> Result<(), ExportError> {
    let wanted = fitting[0].to_owned();
    if destination == Path::new("-") {
        return Err(ExportError::StandardOutput { wanted });
    }
    let given = extension_of(destination);
    if KNOWN_FORMATS.contains(&given.as_str()) && !fitting.contains(&given.as_str()) {
        return Err(ExportError::WrongExtension { given, wanted });
    }
    Ok(())
}
