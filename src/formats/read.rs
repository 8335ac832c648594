//! Reads a file whole, within a limit.

use std::io::Read;
use std::path::Path;

use super::{Reading, limits};
use crate::model::Bytes;

/// Refuses pipes and devices, which could block or never end, and checks the size before
/// allocating.
pub fn read_file(path: &Path, max_bytes: usize) -> Reading<Bytes> {
    let explain = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    let metadata = path.metadata().map_err(explain)?;
    if metadata.is_dir() {
        return Err("it is a folder. Open a .glb, .gltf, .vrm or .fbx file inside it".to_owned());
    }
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limits::within("bytes in the file", size, max_bytes)?;
    let mut bytes = Vec::with_capacity(size);
    std::fs::File::open(path)
        .and_then(|file| file.take(size as u64).read_to_end(&mut bytes))
        .map_err(explain)?;
    Ok(bytes.into())
}

pub fn file_holds(path: &Path, bytes: &[u8]) -> bool {
    read_file(path, bytes.len()).is_ok_and(|on_disk| *on_disk == *bytes)
}
