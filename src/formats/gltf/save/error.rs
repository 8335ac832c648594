//! Says why a save failed, in words for the user.

use std::io;
use std::path::PathBuf;

use crate::formats::ReadError;
use crate::formats::changes::Unwritable;
use crate::formats::destination::ExportError;

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} changed on disk after it was opened", .0.display())]
    ChangedOnDisk(PathBuf),
    #[error("cannot save {}: {cause}", path.display())]
    Failed { path: PathBuf, cause: WriteError },
    #[error("cannot save {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: Unwritable },
    #[error("cannot save {}: it does not read back: {cause}", path.display())]
    DoesNotReadBack { path: PathBuf, cause: ReadError },
}

pub type WriteResult<T> = Result<T, WriteError>;

/// Why a document could not be patched, or put on disk.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Read(#[from] ReadError),

    // The destination cannot be used.
    #[error(transparent)]
    BadName(#[from] ExportError),
    #[error("Rigscope never writes an FBX or a BVH file. Save it under a name that ends in .glb")]
    OverwritesFbx,
    #[error("that file is part of the open model. Choose another name")]
    OverwritesSideFile,
    #[error("the folder {} does not exist", folder.display())]
    MissingFolder { folder: PathBuf },
    #[error("{file_name} could not be written: {cause}{}", advice_on(.cause))]
    Io { file_name: String, cause: io::Error },

    // Something that the save needs cannot be read.
    #[error("\"{}\" cannot be carried along: {cause}", relative.display())]
    UnreadableSideFile { relative: PathBuf, cause: ReadError },
    #[error("{image} cannot be converted: {cause}")]
    UnreadableImage { image: String, cause: ReadError },
    #[error("the Draco data of {mesh} cannot be read")]
    UnreadableDraco { mesh: String },
    #[error("the added materials are damaged: {cause}")]
    UnreadablePack { cause: ReadError },

    // The JSON lacks something that an edit refers to.
    #[error("a buffer view names no buffer")]
    ViewWithoutBuffer,
    #[error("a compressed view names no buffer")]
    CompressedViewWithoutBuffer,
    #[error("a weight attribute names no accessor")]
    WeightsWithoutAccessor,
    #[error("a Draco primitive has no Draco data")]
    MissingDracoData,
    #[error("the file no longer has the edited primitive")]
    MissingPrimitive,
    #[error("{pointer} does not exist")]
    MissingObject { pointer: String },
}

/// What the user can do about an error of the disk, as a sentence to append.
fn advice_on(error: &io::Error) -> &'static str {
    /// Windows says this of a file that is open elsewhere: access denied, shared, locked or mapped.
    const HELD_OPEN: [i32; 4] = [5, 32, 33, 1224];
    if cfg!(windows)
        && error
            .raw_os_error()
            .is_some_and(|code| HELD_OPEN.contains(&code))
    {
        return ". If another program has it open, close it there, or save under another name";
    }
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            ". Free some space, or save to another disk"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            ". Make it writable, or save to another folder"
        }
        _ => "",
    }
}
