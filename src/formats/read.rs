//! Reads a file whole, within a limit.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::error::FileError;
use super::{ReadResult, limits};
use crate::model::Bytes;

/// Refuses pipes and devices, which could block or never end, and checks the size before
/// allocating.
pub fn read_file(path: &Path, max_bytes: usize) -> ReadResult<Bytes> {
    let explain = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => FileError::NotFound,
        _ => FileError::Io(Arc::new(error)),
    };
    let metadata = path.metadata().map_err(explain)?;
    if metadata.is_dir() {
        return Err(FileError::Folder.into());
    }
    if !metadata.is_file() {
        return Err(FileError::NotRegular.into());
    }
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limits::within("bytes in the file", size, max_bytes)?;
    let mut bytes = Vec::with_capacity(size);
    std::fs::File::open(path)
        .and_then(|file| file.take(size as u64).read_to_end(&mut bytes))
        .map_err(explain)?;
    Ok(bytes.into())
}

/// Whether the file can be read and its contents are exactly `bytes`.
pub fn file_equals(path: &Path, bytes: &[u8]) -> bool {
    read_file(path, bytes.len()).is_ok_and(|on_disk| *on_disk == *bytes)
}
