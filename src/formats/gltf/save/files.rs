//! Decides which files a save writes, and under what names.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::draft::Draft;
use crate::formats::gltf::source::{Origin, Source};
use crate::formats::gltf::{container, json, json_splice};
use crate::formats::limits::MAX_FILE_BYTES;
use crate::formats::read::{file_holds, read_file};
use crate::formats::uri::same_file;
use crate::formats::{Reading, uri};
use crate::model::Bytes;

/// A file beside the model.
pub struct Sidecar {
    pub path: PathBuf,
    pub bytes: Bytes,
    /// The buffer that it holds, if it takes the place of a file that the old model needs.
    pub replaces: Option<usize>,
}

pub struct Plan {
    pub model: PathBuf,
    pub sidecars: Vec<Sidecar>,
    as_glb: bool,
    bin: Option<Vec<Bytes>>,
}

impl Plan {
    /// The model file for the draft's JSON as it now stands, in pieces.
    pub fn model_bytes(&self, draft: &Draft) -> Reading<Vec<Bytes>> {
        let Source {
            container,
            file,
            json: original,
            ..
        } = draft.source;
        if self.as_glb == container.is_glb && draft.json == *original {
            let unmoved = match &self.bin {
                Some(bin) => container.with_bin(file, bin.clone()),
                None => Some(vec![file.clone()]),
            };
            if let Some(pieces) = unmoved {
                return Ok(pieces);
            }
        }
        let text = json_splice::splice(&container.text, original, &draft.json);
        match self.as_glb {
            true => container::join_glb(&text, self.bin.clone(), container.other_chunks.clone()),
            false => Ok(vec![container.join_text(&text)]),
        }
    }
}

pub fn is_source(source: &Source, destination: &Path) -> bool {
    source.on_disk && same_file(&source.path, destination)
}

pub fn plan(draft: &mut Draft, destination: &Path, as_glb: bool) -> Reading<Plan> {
    let source = draft.source;
    let mut namer = Namer::new(source, destination)?;
    let mut bin = None;
    for at in 0..draft.buffers.len() {
        let (edited, origin) = (
            draft.buffers[at].is_edited(),
            draft.buffers[at].origin.clone(),
        );
        let pieces = draft.buffers[at].freeze();
        if origin == Origin::BinChunk && as_glb {
            bin = Some(pieces);
            continue;
        }
        let bytes = match &pieces[..] {
            [whole] => whole.clone(),
            _ => pieces
                .iter()
                .map(|piece| &piece[..])
                .collect::<Vec<_>>()
                .concat()
                .into(),
        };
        let new_uri = match origin {
            Origin::BinChunk => {
                let unpadded = bytes
                    .slice(0, draft.buffers[at].length)
                    .filter(|kept| bytes.len() - kept.len() < 4);
                namer.place(None, unpadded.unwrap_or(bytes), Some(at))
            }
            Origin::File(relative) => namer.place(Some(&relative), bytes, Some(at)),
            Origin::DataUri if edited => Some(uri::encode_data(
                draft.json["buffers"][at]["uri"]
                    .as_str()
                    .unwrap_or_default(),
                &bytes,
            )),
            Origin::DataUri | Origin::Absent => None,
        };
        if let (Some(new_uri), Some(buffer)) = (new_uri, draft.json["buffers"][at].as_object_mut())
        {
            buffer.insert("uri".to_owned(), new_uri.into());
        }
    }
    if !namer.same_folder {
        carry_references(draft, &mut namer)?;
    }
    if !as_glb && !source.container.other_chunks.is_empty() {
        draft
            .notes
            .push("the GLB had chunks of unknown types, which a .gltf file cannot hold".to_owned());
    }
    for sidecar in namer
        .sidecars
        .iter()
        .filter(|sidecar| sidecar.replaces.is_none())
    {
        draft.notes.push(format!(
            "wrote {} beside it",
            sidecar
                .path
                .strip_prefix(namer.folder)
                .unwrap_or(&sidecar.path)
                .display()
        ));
    }
    // A link is followed, unless the file that it leads to would then refer to files that are not
    // beside it.
    let mut model = destination
        .canonicalize()
        .unwrap_or_else(|_| destination.to_owned());
    let has_sidecars = !namer.sidecars.is_empty() || !namer.reused.is_empty();
    if has_sidecars && !same_file(uri::folder_of(&model), namer.folder) {
        draft.notes.push(format!(
            "it was a link to {}, which is left as it was",
            model.display()
        ));
        model = destination.to_owned();
    }
    Ok(Plan {
        model,
        sidecars: namer.sidecars,
        as_glb,
        bin,
    })
}

/// Takes along images, and whatever else an extension names by a `uri`.
fn carry_references(draft: &mut Draft, namer: &mut Namer) -> Reading<()> {
    let source = draft.source;
    let mut failure = Ok(());
    for (key, part) in draft
        .json
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !matches!(key.as_str(), "buffers" | "extras"))
    {
        json::for_each_object(part, &mut |object| {
            let Some(uri) = object
                .get("uri")
                .and_then(Value::as_str)
                .filter(|uri| !uri::is_data(uri))
            else {
                return;
            };
            let (relative, read) = match (source.locate(uri), source.remembered(uri)) {
                (Ok(relative), _) => (relative.clone(), source.read_side_file(uri, &relative)),
                (Err(_), Some(file)) => (file.relative, Ok(file.bytes)),
                (Err(cause), None) if key == "images" => {
                    return draft
                        .notes
                        .push(format!("an image was not carried along: {cause}"));
                }
                (Err(_), None) => return,
            };
            match read {
                Err(cause) => {
                    failure = Err(format!(
                        "\"{}\" cannot be carried along: {cause}",
                        relative.display()
                    ))
                }
                // A model from a stranger must not gather private files from elsewhere into the
                // user's output.
                Ok(bytes)
                    if !stays_inside(&relative) && container::image_type(&bytes).is_none() =>
                {
                    draft.notes.push(format!(
                        "\"{uri}\" is outside the model's folder and no image, so it was not \
                         carried along"
                    ));
                }
                Ok(bytes) => {
                    if let Some(new_uri) = namer.place(Some(&relative), bytes, None) {
                        object.insert("uri".to_owned(), new_uri.into());
                    }
                }
            }
        });
    }
    failure
}

fn stays_inside(relative: &Path) -> bool {
    relative
        .components()
        .all(|component| matches!(component, Component::Normal(_)))
}

struct Namer<'a> {
    destination: &'a Path,
    folder: &'a Path,
    same_folder: bool,
    /// The buffers of the model being replaced, where nothing else needs them.
    replaceable: Vec<PathBuf>,
    sidecars: Vec<Sidecar>,
    /// Files that are already right, and that this save now relies on.
    reused: Vec<PathBuf>,
}

impl<'a> Namer<'a> {
    fn new(source: &Source, destination: &'a Path) -> Reading<Self> {
        let folder = uri::folder_of(destination);
        if !folder.is_dir() {
            return Err(format!("the folder {} does not exist", folder.display()));
        }
        let source_files = referenced_files(
            &source.json,
            source.on_disk.then(|| source.folder()),
            &["buffers", "images"],
        );
        if source_files.iter().any(|file| same_file(file, destination)) {
            return Err("that file is part of the open model. Choose another name".to_owned());
        }
        let has_buffer_files = source
            .buffers
            .iter()
            .any(|buffer| matches!(buffer.origin, Origin::File(_)));
        let may_write_buffers = has_buffer_files || !super::convert::wants_glb(source, destination);
        let mut replaceable = if may_write_buffers {
            buffers_of(destination)
        } else {
            Vec::new()
        };
        if !is_source(source, destination) {
            replaceable.retain(|file| !source_files.contains(file));
        }
        if !replaceable.is_empty() {
            let neighbours = folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path());
            let models = neighbours.filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension.eq_ignore_ascii_case("gltf"))
            });
            let shared: Vec<PathBuf> = models
                .filter(|path| !same_file(path, destination))
                .flat_map(|path| buffers_of(&path))
                .collect();
            replaceable.retain(|file| !shared.contains(file));
        }
        let same_folder = source.on_disk && same_file(folder, source.folder());
        Ok(Self {
            destination,
            folder,
            same_folder,
            replaceable,
            sidecars: Vec::new(),
            reused: Vec::new(),
        })
    }

    /// Finds a home for a file. Returns the new URI, or `None` if the old one still holds.
    fn place(&mut self, old: Option<&Path>, bytes: Bytes, buffer: Option<usize>) -> Option<String> {
        if let Some(old) = old {
            let path = self.folder.join(old);
            if self.same_folder && !self.is_planned(&path) && file_holds(&path, &bytes) {
                self.reused.push(path);
                return None;
            }
            if stays_inside(old) && self.claim(old, &bytes, buffer) {
                return None;
            }
        }
        let named_after = old.filter(|_| buffer.is_none());
        let stem = named_after
            .unwrap_or(self.destination)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let extension = named_after
            .and_then(Path::extension)
            .map_or("bin".into(), |extension| extension.to_string_lossy());
        let mut names = (0..).map(|n| {
            if n == 0 {
                format!("{stem}.{extension}")
            } else {
                format!("{stem}-{n}.{extension}")
            }
        });
        names
            .find(|name| self.claim(Path::new(name), &bytes, buffer))
            .map(|name| uri::from_file_name(&name))
    }

    fn is_planned(&self, path: &Path) -> bool {
        self.planned(path).is_some()
    }

    /// Letter case is ignored, as the destination's file system may ignore it.
    fn planned(&self, path: &Path) -> Option<&Sidecar> {
        self.sidecars
            .iter()
            .find(|sidecar| sidecar.path.as_os_str().eq_ignore_ascii_case(path))
    }

    fn claim(&mut self, relative: &Path, bytes: &Bytes, buffer: Option<usize>) -> bool {
        let path = self.folder.join(relative);
        // A link among the folders, or at the name itself, could lead out of the destination.
        let mut steps = relative
            .ancestors()
            .filter(|step| !step.as_os_str().is_empty())
            .map(|step| self.folder.join(step));
        let blocked = steps.any(|step| step.is_symlink() || (step != path && step.is_file()));
        if blocked
            || self
                .destination
                .file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case(relative))
        {
            return false;
        }
        if let Some(planned) = self.planned(&path) {
            return planned.path == path && *planned.bytes == **bytes;
        }
        if file_holds(&path, bytes) {
            self.reused.push(path);
            return true;
        }
        let replaces = buffer.filter(|_| {
            !self.reused.contains(&path)
                && self.replaceable.iter().any(|file| same_file(file, &path))
        });
        let free = !path.exists() || replaces.is_some();
        if free {
            self.sidecars.push(Sidecar {
                path,
                bytes: bytes.clone(),
                replaces,
            });
        }
        free
    }
}

/// The buffer files of the model at `path`, if there is one.
fn buffers_of(path: &Path) -> Vec<PathBuf> {
    let container = read_file(path, MAX_FILE_BYTES).and_then(|file| container::split(&file));
    let root = container
        .ok()
        .and_then(|container| serde_json::from_str(&container.text).ok())
        .unwrap_or(Value::Null);
    referenced_files(&root, Some(uri::folder_of(path)), &["buffers"])
}

fn referenced_files(root: &Value, folder: Option<&Path>, keys: &[&str]) -> Vec<PathBuf> {
    let uris = keys
        .iter()
        .flat_map(|&key| json::list(&root[key]))
        .filter_map(|entry| entry["uri"].as_str());
    let found = uris
        .filter(|uri| !uri::is_data(uri))
        .filter_map(|uri| Some(folder?.join(uri::locate(folder?, uri).ok()?)));
    found.filter_map(|path| path.canonicalize().ok()).collect()
}
