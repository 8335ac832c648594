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
use super::files::Plan;
use crate::formats::read::file_holds;
use crate::formats::{Reading, uri};
use crate::model::Bytes;

pub fn commit(plan: &Plan, draft: &mut Draft, checkpoint: Checkpoint) -> Reading<()> {
    let model_bytes = plan.model_bytes(draft)?;
    let mut disk = Disk { checkpoint };
    let model = disk.stage(&plan.model, &model_bytes)?;
    let (mut added, mut replaced) = (Vec::new(), Vec::new());
    for sidecar in &plan.sidecars {
        let staged = disk.stage(&sidecar.path, std::slice::from_ref(&sidecar.bytes))?;
        match sidecar.replaces {
            Some(buffer) => replaced.push((staged, buffer)),
            None => added.push(staged),
        }
    }
    let model_is_same = || matches!(&model_bytes[..], [text] if file_holds(&plan.model, text));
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

    added
        .into_iter()
        .try_for_each(|staged| disk.publish(staged, false))?;
    if let Some(bridge) = bridge {
        disk.publish(bridge, true)?;
        // The model on disk now needs these, even if a later step fails.
        second_names
            .iter_mut()
            .for_each(|name| name.disable_cleanup(true));
    }
    replaced
        .into_iter()
        .try_for_each(|(staged, _)| disk.publish(staged, true))?;
    disk.publish(model, true)?;
    second_names
        .iter_mut()
        .for_each(|name| name.disable_cleanup(false));
    Ok(())
}

struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

struct Disk<'a> {
    checkpoint: Checkpoint<'a>,
}

impl Disk<'_> {
    fn step<T>(&mut self, path: &Path, action: impl FnOnce() -> io::Result<T>) -> Reading<T> {
        (self.checkpoint)()
            .and_then(|()| action())
            .map_err(|error| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let advice = match error.kind() {
                    io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                        ". Free some space, or save to another disk"
                    }
                    io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                        ". Make it writable, or save to another folder"
                    }
                    _ => "",
                };
                format!("{name} could not be written: {error}{advice}")
            })
    }

    fn stage(&mut self, path: &Path, pieces: &[Bytes]) -> Reading<Staged> {
        self.step(path, || {
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
                return Err(io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    "it is read-only",
                ));
            }
            let folder = uri::folder_of(path);
            fs::create_dir_all(folder)?;
            // Not the crate's own way of creating, which would make the file private to the user.
            let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
            let mut file = tempfile::Builder::new()
                .prefix(".rigscope-")
                .suffix(".tmp")
                .make_in(folder, create)?;
            pieces
                .iter()
                .try_for_each(|piece| file.as_file_mut().write_all(piece))?;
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

    fn second_name(&mut self, staged: &Staged, folder: &Path) -> Reading<TempPath> {
        self.step(&staged.path, || {
            let link_or_copy = |name: &Path| {
                fs::hard_link(&staged.temporary, name).or_else(|_| {
                    let mut copy = OpenOptions::new().write(true).create_new(true).open(name)?;
                    let copied = io::copy(&mut fs::File::open(&staged.temporary)?, &mut copy)
                        .and_then(|_| copy.sync_all());
                    copied.inspect_err(|_| _ = fs::remove_file(name))
                })
            };
            Ok(tempfile::Builder::new()
                .prefix("rigscope-")
                .suffix(".bin")
                .make_in(folder, link_or_copy)?
                .into_temp_path())
        })
    }

    fn publish(&mut self, Staged { temporary, path }: Staged, replace: bool) -> Reading<()> {
        self.step(&path, || {
            if replace {
                temporary.persist(&path)
            } else {
                temporary.persist_noclobber(&path)
            }?;
            // Keeps the renames in order across a power cut. Not every system can open a folder.
            _ = fs::File::open(uri::folder_of(&path)).and_then(|folder| folder.sync_all());
            Ok(())
        })
    }
}
