//! Puts a plan on disk so that the model there is whole at every moment.
//!
//! Everything is first written under temporary names, which is where a full disk shows. Only
//! renames follow. A `.gltf` and its `.bin` cannot be renamed in one step, so a bridge goes in
//! between: the new model, pointing at a second name for the new buffer.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::Checkpoint;
use super::draft::Draft;
use super::error::{WriteError, WriteResult};
use super::files::Plan;
use crate::formats::read::file_equals;
use crate::formats::uri;
use crate::model::Bytes;

pub fn commit(plan: &Plan, draft: &mut Draft, checkpoint: Checkpoint) -> WriteResult<()> {
    let model_bytes = plan.model_bytes(draft)?;
    let mut disk = Disk { checkpoint };
    let model = disk.stage(&plan.model, &model_bytes)?;
    let mut added = Vec::new();
    let mut replaced = Vec::new();
    for sidecar in &plan.sidecars {
        let staged = disk.stage(&sidecar.path, std::slice::from_ref(&sidecar.bytes))?;
        match sidecar.replaces {
            Some(buffer) => replaced.push((staged, buffer)),
            None => added.push(staged),
        }
    }
    let model_is_same = || matches!(&model_bytes[..], [text] if file_equals(&plan.model, text));
    let mut second_names = Vec::new();
    let mut bridge = None;
    if replaced.len() > 1 || (replaced.len() == 1 && !model_is_same()) {
        for (staged, buffer) in &replaced {
            let second = disk.second_name(staged, uri::folder_of(&plan.model))?;
            let name = second.file_name().unwrap_or_default().to_string_lossy();
            draft.json["buffers"][*buffer]["uri"] = uri::from_file_name(&name).into();
            second_names.push(second);
        }
        bridge = Some(disk.stage(&plan.model, &plan.model_bytes(draft)?)?);
    }

    for staged in added {
        disk.publish(staged, Existing::Keep)?;
    }
    if let Some(bridge) = bridge {
        disk.publish(bridge, Existing::Replace)?;
        // The model on disk now needs these, even if a later step fails.
        for name in &mut second_names {
            name.disable_cleanup(true);
        }
    }
    for (staged, _) in replaced {
        disk.publish(staged, Existing::Replace)?;
    }
    disk.publish(model, Existing::Replace)?;
    for name in &mut second_names {
        name.disable_cleanup(false);
    }
    Ok(())
}

/// What a rename does about a file that already has the name.
#[derive(Clone, Copy)]
enum Existing {
    /// The file stays, and the rename fails.
    Keep,
    Replace,
}

/// Why something on disk must not be replaced, though a rename could do it.
#[derive(Debug, thiserror::Error)]
enum Irreplaceable {
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is read-only")]
    ReadOnly,
}

/// A file that is whole under a temporary name, and waits to be renamed to `path`.
struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

struct Disk<'a> {
    checkpoint: Checkpoint<'a>,
}

impl Disk<'_> {
    fn step<T>(&mut self, path: &Path, action: impl FnOnce() -> io::Result<T>) -> WriteResult<T> {
        (self.checkpoint)()
            .and_then(|()| action())
            .map_err(|cause| {
                let name = path.file_name().unwrap_or_default();
                WriteError::Io {
                    file_name: name.to_string_lossy().into_owned(),
                    cause,
                }
            })
    }

    fn stage(&mut self, path: &Path, pieces: &[Bytes]) -> WriteResult<Staged> {
        self.step(path, || {
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(io::Error::other(Irreplaceable::NotAFile));
            }
            if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
                return Err(io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    Irreplaceable::ReadOnly,
                ));
            }
            let folder = uri::folder_of(path);
            fs::create_dir_all(folder)?;
            // `tempfile` itself would create the file as private to the user.
            let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
            let mut file = tempfile::Builder::new()
                .prefix(".rigscope-")
                .suffix(".tmp")
                .make_in(folder, create)?;
            for piece in pieces {
                file.as_file_mut().write_all(piece)?;
            }
            if let Some(old) = old {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            Ok(Staged {
                temporary: file.into_temp_path(),
                path: path.to_owned(),
            })
        })
    }

    /// Gives a staged buffer another name in `folder`, for the bridge to point at.
    fn second_name(&mut self, staged: &Staged, folder: &Path) -> WriteResult<TempPath> {
        self.step(&staged.path, || {
            let file = tempfile::Builder::new()
                .prefix("rigscope-")
                .suffix(".bin")
                .make_in(folder, |name| link_or_copy(&staged.temporary, name))?;
            Ok(file.into_temp_path())
        })
    }

    fn publish(&mut self, staged: Staged, existing: Existing) -> WriteResult<()> {
        let Staged { temporary, path } = staged;
        self.step(&path, || {
            match existing {
                Existing::Keep => temporary.persist_noclobber(&path)?,
                Existing::Replace => temporary.persist(&path)?,
            }
            // This keeps the renames in order across a power cut. Not every system can open a
            // folder.
            _ = fs::File::open(uri::folder_of(&path)).and_then(|folder| folder.sync_all());
            Ok(())
        })
    }
}

/// Makes a hard link or, on a file system without those, a copy.
fn link_or_copy(original: &Path, name: &Path) -> io::Result<()> {
    if fs::hard_link(original, name).is_ok() {
        return Ok(());
    }
    let mut copy = OpenOptions::new().write(true).create_new(true).open(name)?;
    let copied = io::copy(&mut fs::File::open(original)?, &mut copy).and_then(|_| copy.sync_all());
    if copied.is_err() {
        _ = fs::remove_file(name);
    }
    copied
}
