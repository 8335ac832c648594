//! Decides which files a save writes, and under what names.

use std::path::{Component, Path, PathBuf};

use serde_json::{Map, Value};

use super::buffers::ALIGNMENT;
use super::convert::wants_glb;
use super::draft::Draft;
use super::error::{WriteError, WriteResult};
use crate::formats::gltf::source::{Origin, Source};
use crate::formats::gltf::{container, json, json_splice};
use crate::formats::limits::MAX_FILE_BYTES;
use crate::formats::read::{file_equals, read_file};
use crate::formats::uri;
use crate::formats::uri::same_file;
use crate::model::Bytes;

/// A file beside the model.
pub struct Sidecar {
    pub path: PathBuf,
    pub bytes: Bytes,
    /// The buffer that it holds, if it takes the place of a file that the old model needs.
    pub replaces: Option<usize>,
}

/// The files that a save writes.
pub struct Plan {
    pub model: PathBuf,
    pub sidecars: Vec<Sidecar>,
    as_glb: bool,
    /// The BIN chunk of a GLB, in pieces.
    bin: Option<Vec<Bytes>>,
}

impl Plan {
    /// The model file for the draft's JSON as it now stands, in pieces.
    pub fn model_bytes(&self, draft: &Draft) -> WriteResult<Vec<Bytes>> {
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
        if self.as_glb {
            let other_chunks = container.other_chunks.clone();
            Ok(container::join_glb(&text, self.bin.clone(), other_chunks)?)
        } else {
            Ok(vec![container.join_text(&text)])
        }
    }
}

/// Whether a save to `destination` replaces the file that `source` was read from.
pub fn is_source(source: &Source, destination: &Path) -> bool {
    source.on_disk && same_file(&source.path, destination)
}

pub fn plan(draft: &mut Draft, destination: &Path, as_glb: bool) -> WriteResult<Plan> {
    let source = draft.source;
    let mut namer = SidecarNamer::new(source, destination)?;
    let mut bin = None;
    for at in 0..draft.buffers.len() {
        if as_glb && draft.buffers[at].origin == Origin::BinChunk {
            bin = Some(draft.buffers[at].freeze());
        } else {
            place_buffer(draft, &mut namer, at);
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
    for Sidecar { path, replaces, .. } in &namer.sidecars {
        if replaces.is_none() {
            let relative = path.strip_prefix(namer.folder).unwrap_or(path);
            draft
                .notes
                .push(format!("wrote {} beside it", relative.display()));
        }
    }
    Ok(Plan {
        model: model_path(&namer, &mut draft.notes),
        sidecars: namer.sidecars,
        as_glb,
        bin,
    })
}

/// Puts a buffer into a sidecar or a data URI, and points the JSON at it.
fn place_buffer(draft: &mut Draft, namer: &mut SidecarNamer, at: usize) {
    let buffer = &mut draft.buffers[at];
    let is_edited = buffer.is_edited();
    let bytes = joined(&buffer.freeze());
    let new_uri = match &buffer.origin {
        Origin::BinChunk => {
            let unpadded = bytes
                .slice(0, buffer.length)
                .filter(|kept| bytes.len() - kept.len() < ALIGNMENT);
            namer.place(None, unpadded.unwrap_or(bytes), Some(at))
        }
        Origin::File(relative) => namer.place(Some(relative), bytes, Some(at)),
        Origin::DataUri if is_edited => {
            let old_uri = draft.json["buffers"][at]["uri"].as_str();
            Some(uri::encode_data(old_uri.unwrap_or_default(), &bytes))
        }
        Origin::DataUri | Origin::Absent => None,
    };
    if let Some(declared) = draft.json["buffers"][at].as_object_mut()
        && let Some(new_uri) = new_uri
    {
        declared.insert("uri".to_owned(), new_uri.into());
    }
}

fn joined(pieces: &[Bytes]) -> Bytes {
    if let [whole] = pieces {
        return whole.clone();
    }
    let slices: Vec<&[u8]> = pieces.iter().map(|piece| &piece[..]).collect();
    slices.concat().into()
}

/// A link is followed, unless the file that it leads to would then refer to files that are not
/// beside it.
fn model_path(namer: &SidecarNamer, notes: &mut Vec<String>) -> PathBuf {
    let destination = namer.destination;
    let target = destination
        .canonicalize()
        .unwrap_or_else(|_| destination.to_owned());
    let has_sidecars = !namer.sidecars.is_empty() || !namer.reused.is_empty();
    if has_sidecars && !same_file(uri::folder_of(&target), namer.folder) {
        notes.push(format!(
            "it was a link to {}, which is left as it was",
            target.display()
        ));
        return destination.to_owned();
    }
    target
}

/// Takes along images, and whatever else an extension names by a `uri`.
fn carry_references(draft: &mut Draft, namer: &mut SidecarNamer) -> WriteResult<()> {
    let Draft {
        source,
        json: root,
        notes,
        ..
    } = draft;
    let mut result = Ok(());
    for (key, member) in root.as_object_mut().into_iter().flatten() {
        if matches!(key.as_str(), "buffers" | "extras") {
            continue;
        }
        let is_image = key == "images";
        json::for_each_object(member, &mut |object| {
            if let Err(error) = carry_reference(source, object, is_image, namer, notes) {
                result = Err(error);
            }
        });
    }
    result
}

/// Takes along the file that the object's `uri` names, if it has one.
fn carry_reference(
    source: &Source,
    object: &mut Map<String, Value>,
    is_image: bool,
    namer: &mut SidecarNamer,
    notes: &mut Vec<String>,
) -> WriteResult<()> {
    let uri = object.get("uri").and_then(Value::as_str);
    let Some(uri) = uri.filter(|uri| !uri::is_data(uri)) else {
        return Ok(());
    };
    let (relative, bytes) = match (source.locate(uri), source.remembered(uri)) {
        (Ok(relative), _) => match source.read_side_file(uri, &relative) {
            Ok(bytes) => (relative, bytes),
            Err(cause) => return Err(WriteError::UnreadableSideFile { relative, cause }),
        },
        (Err(_), Some(file)) => (file.relative, file.bytes),
        (Err(cause), None) => {
            if is_image {
                notes.push(format!("an image was not carried along: {cause}"));
            }
            return Ok(());
        }
    };
    // A model from a stranger must not gather private files from elsewhere into the user's output.
    if !stays_inside(&relative) && container::image_type(&bytes).is_none() {
        notes.push(format!(
            "\"{uri}\" is outside the model's folder and no image, so it was not carried along"
        ));
    } else if let Some(new_uri) = namer.place(Some(&relative), bytes, None) {
        object.insert("uri".to_owned(), new_uri.into());
    }
    Ok(())
}

fn stays_inside(relative: &Path) -> bool {
    relative
        .components()
        .all(|component| matches!(component, Component::Normal(_)))
}

/// Chooses the names of the sidecars, so that none overwrites a file that is not the model's own.
struct SidecarNamer<'a> {
    destination: &'a Path,
    folder: &'a Path,
    /// Whether the destination is in the folder of the source.
    same_folder: bool,
    /// The buffers of the model being replaced, where nothing else needs them.
    replaceable: Vec<PathBuf>,
    sidecars: Vec<Sidecar>,
    /// Files that are already right, and that this save now relies on.
    reused: Vec<PathBuf>,
}

impl<'a> SidecarNamer<'a> {
    fn new(source: &Source, destination: &'a Path) -> WriteResult<Self> {
        let folder = uri::folder_of(destination);
        if !folder.is_dir() {
            return Err(WriteError::MissingFolder {
                folder: folder.to_owned(),
            });
        }
        let source_files = referenced_files(
            &source.json,
            source.on_disk.then(|| source.folder()),
            &["buffers", "images"],
        );
        if source_files.iter().any(|file| same_file(file, destination)) {
            return Err(WriteError::OverwritesSideFile);
        }
        let has_buffer_files = source
            .buffers
            .iter()
            .any(|buffer| matches!(buffer.origin, Origin::File(_)));
        let may_write_buffers = has_buffer_files || !wants_glb(source, destination);
        let mut replaceable = if may_write_buffers {
            buffers_of(destination)
        } else {
            Vec::new()
        };
        if !is_source(source, destination) {
            replaceable.retain(|file| !source_files.contains(file));
        }
        if !replaceable.is_empty() {
            let shared = buffers_of_neighbours(folder, destination);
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
            if self.same_folder && !self.is_planned(&path) && file_equals(&path, &bytes) {
                self.reused.push(path);
                return None;
            }
            if stays_inside(old) && self.claim(old, &bytes, buffer) {
                return None;
            }
        }
        // A buffer is named after the model, and any other file after its old name.
        let named_after = if buffer.is_some() { None } else { old };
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

    /// Takes a name for these bytes. Returns false if it belongs to something else.
    fn claim(&mut self, relative: &Path, bytes: &Bytes, buffer: Option<usize>) -> bool {
        let path = self.folder.join(relative);
        // A link among the folders, or at the name itself, could lead out of the destination.
        let mut steps = relative
            .ancestors()
            .filter(|step| !step.as_os_str().is_empty())
            .map(|step| self.folder.join(step));
        let is_blocked = steps.any(|step| step.is_symlink() || (step != path && step.is_file()));
        let model_name = self.destination.file_name();
        if is_blocked || model_name.is_some_and(|name| name.eq_ignore_ascii_case(relative)) {
            return false;
        }
        if let Some(planned) = self.planned(&path) {
            return planned.path == path && *planned.bytes == **bytes;
        }
        if file_equals(&path, bytes) {
            self.reused.push(path);
            return true;
        }
        let is_replaceable = !self.reused.contains(&path)
            && self.replaceable.iter().any(|file| same_file(file, &path));
        let replaces = if is_replaceable { buffer } else { None };
        let is_free = !path.exists() || replaces.is_some();
        if is_free {
            self.sidecars.push(Sidecar {
                path,
                bytes: bytes.clone(),
                replaces,
            });
        }
        is_free
    }
}

/// The buffer files of every other `.gltf` in the folder of `model`.
fn buffers_of_neighbours(folder: &Path, model: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let is_gltf = |path: &Path| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gltf"))
    };
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_gltf(path) && !same_file(path, model))
        .flat_map(|path| buffers_of(&path))
        .collect()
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
