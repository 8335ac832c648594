//! Makes a [`Source`] from a file of any format that opens. An FBX or a BVH is converted to glTF
//! first.

use std::path::Path;

use super::gltf::source::{Source, SourceCopy};
use super::limits::MAX_FILE_BYTES;
use super::read::read_file;
use super::{ReadResult, bvh, fbx, uri};

impl Source {
    pub fn read(path: &Path) -> ReadResult<Self> {
        let model = read_file(path, MAX_FILE_BYTES)?;
        // The path is made absolute, so that it still holds if a dialog moves the working folder.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self::parse(SourceCopy {
            path,
            on_disk: true,
            model,
            side_files: Vec::new(),
        })
    }

    pub fn in_memory(name: &str, bytes: Vec<u8>) -> ReadResult<Self> {
        Self::parse(SourceCopy::in_memory(name, bytes))
    }

    pub fn parse(copy: SourceCopy) -> ReadResult<Self> {
        let (glb, converted) = if fbx::is_fbx(&copy.model) {
            fbx::convert(copy.model, copy.on_disk.then(|| uri::folder_of(&copy.path)))?
        } else if bvh::is_bvh(&copy.model) {
            bvh::convert(
                copy.model,
                &copy.path.file_stem().unwrap_or_default().to_string_lossy(),
            )?
        } else {
            return Self::parse_gltf(copy, None);
        };
        Self::parse_gltf(SourceCopy { model: glb, ..copy }, Some(converted))
    }
}
