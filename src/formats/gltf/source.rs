//! A file's JSON and buffers, kept as they were read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::container;
use super::container::Container;
use super::{json, meshopt};
use crate::formats::fbx;
use crate::formats::fbx::Converted;
use crate::formats::limits;
use crate::formats::limits::MAX_FILE_BYTES;
use crate::formats::read::{file_holds, read_file};
use crate::formats::{Reading, uri};
use crate::model::Bytes;

#[derive(Clone, PartialEq)]
pub enum Origin {
    BinChunk,
    DataUri,
    /// Relative to the model's folder.
    File(PathBuf),
    /// No bytes anywhere, as with the stand-in buffer of a compressed file.
    Absent,
}

#[derive(Clone)]
pub struct Buffer {
    pub origin: Origin,
    pub bytes: Bytes,
}

/// A file that the model refers to.
#[derive(Clone)]
pub struct SideFile {
    pub uri: String,
    /// To the model's folder.
    pub relative: PathBuf,
    pub bytes: Bytes,
}

/// All that it takes to read a model again once its files have been overwritten.
pub struct SourceCopy {
    pub path: PathBuf,
    pub on_disk: bool,
    pub model: Bytes,
    pub side_files: Vec<SideFile>,
}

pub struct Source {
    pub path: PathBuf,
    pub on_disk: bool,
    /// Always glTF.
    pub file: Bytes,
    pub converted: Option<Converted>,
    pub container: Container,
    pub json: Value,
    pub buffers: Vec<Buffer>,
    unpacked_views: Vec<OnceLock<Reading<Bytes>>>,
    /// Those read so far. Every save starts from this source, and must not lose a texture that has
    /// since been moved.
    side_files: Arc<Mutex<Vec<SideFile>>>,
}

impl Source {
    pub fn read(path: &Path) -> Reading<Self> {
        let file = read_file(path, MAX_FILE_BYTES)?;
        // Absolute, so that the path still holds if a dialog moves the working folder.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self::parse(SourceCopy {
            path,
            on_disk: true,
            model: file,
            side_files: Vec::new(),
        })
    }

    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Reading<Self> {
        Self::parse(SourceCopy {
            path: name.into(),
            on_disk: false,
            model: bytes.into(),
            side_files: Vec::new(),
        })
    }

    pub fn copy(&self) -> SourceCopy {
        SourceCopy {
            path: self.path.clone(),
            on_disk: self.on_disk,
            model: self.file.clone(),
            side_files: self.side_files().clone(),
        }
    }

    fn side_files(&self) -> MutexGuard<'_, Vec<SideFile>> {
        self.side_files
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn remembered(&self, uri: &str) -> Option<SideFile> {
        self.side_files()
            .iter()
            .find(|file| file.uri == uri)
            .cloned()
    }

    /// Reads the file that `uri` was located at, and remembers it.
    pub fn read_side_file(&self, uri: &str, relative: &Path) -> Reading<Bytes> {
        let bytes = read_file(&self.folder().join(relative), MAX_FILE_BYTES)?;
        let mut remembered = self.side_files();
        remembered.retain(|file| file.uri != uri);
        remembered.push(SideFile {
            uri: uri.to_owned(),
            relative: relative.to_owned(),
            bytes: bytes.clone(),
        });
        Ok(bytes)
    }

    pub fn parse(
        SourceCopy {
            path,
            on_disk,
            model: file,
            side_files,
        }: SourceCopy,
    ) -> Reading<Self> {
        let (file, converted) = if fbx::is_fbx(&file) {
            let (glb, converted) = fbx::convert(file, on_disk.then(|| uri::folder_of(&path)))?;
            (glb, Some(converted))
        } else {
            (file, None)
        };
        let container = container::split(&file)?;
        let json: Value =
            serde_json::from_str(&container.text).map_err(|error| match error.is_eof() {
                true => format!(
                    "the file is truncated: its JSON stops at line {}. Copy or export it again",
                    error.line()
                ),
                false => {
                    format!("its JSON is malformed: {error}. Mend that place, or export it again")
                }
            })?;
        check_version(&json)?;
        limits::check_claims(&json)?;
        let unpacked_views = vec![OnceLock::new(); json::list(&json["bufferViews"]).len()];
        let mut source = Self {
            path,
            on_disk,
            file,
            converted,
            container,
            json,
            buffers: Vec::new(),
            unpacked_views,
            side_files: Arc::new(Mutex::new(side_files)),
        };
        source.buffers = source.read_buffers()?;
        Ok(source)
    }

    /// The same file with other contents, for a save that works in stages.
    pub fn with_contents(&self, json: Value, buffers: Vec<Buffer>) -> Self {
        Self {
            path: self.path.clone(),
            on_disk: self.on_disk,
            file: self.file.clone(),
            converted: self.converted.clone(),
            container: self.container.clone(),
            unpacked_views: vec![OnceLock::new(); json::list(&json["bufferViews"]).len()],
            json,
            buffers,
            side_files: self.side_files.clone(),
        }
    }

    /// The bytes of an entry of `images`, wherever they lie.
    pub fn image(&self, image: &Value) -> Reading<Bytes> {
        match (image["uri"].as_str(), json::index(&image["bufferView"])) {
            (Some(uri), _) if uri::is_data(uri) => uri::decode_data(uri).map(Bytes::from),
            (Some(uri), _) => match self.locate(uri) {
                Ok(relative) => self.read_side_file(uri, &relative),
                Err(cause) => self.remembered(uri).map(|file| file.bytes).ok_or(cause),
            },
            (None, Some(view)) => self.view(view),
            (None, None) => Err("it names no data".to_owned()),
        }
    }

    fn read_buffers(&self) -> Reading<Vec<Buffer>> {
        let declared = json::list(&self.json["buffers"]);
        let in_buffer = |at: usize| move |cause: String| format!("buffer {at}: {cause}");
        let origins = declared
            .iter()
            .enumerate()
            .map(|(at, buffer)| self.origin(at, buffer).map_err(in_buffer(at)));
        let origins: Vec<Origin> = origins.collect::<Reading<_>>()?;
        let size = |origin: &Origin| match origin {
            Origin::File(relative) => self
                .folder()
                .join(relative)
                .metadata()
                .map_or(0, |meta| meta.len() as usize),
            _ => 0,
        };
        let total = origins
            .iter()
            .map(size)
            .fold(self.file.len(), usize::saturating_add);
        limits::within("bytes in the file and its buffers", total, MAX_FILE_BYTES)?;
        let buffers = origins.into_iter().enumerate();
        buffers
            .map(|(at, origin)| {
                self.read_buffer(&declared[at], origin)
                    .map_err(in_buffer(at))
            })
            .collect()
    }

    fn origin(&self, at: usize, buffer: &Value) -> Reading<Origin> {
        match buffer["uri"].as_str() {
            Some(uri) if uri::is_data(uri) => Ok(Origin::DataUri),
            Some(uri) => {
                match self
                    .remembered(uri)
                    .map_or_else(|| self.locate(uri), |file| Ok(file.relative))
                {
                    Err(_) if meshopt::is_fallback(buffer) => Ok(Origin::Absent),
                    found => found.map(Origin::File),
                }
            }
            None if at == 0 && self.container.bin.is_some() => Ok(Origin::BinChunk),
            None => Ok(Origin::Absent),
        }
    }

    fn read_buffer(&self, buffer: &Value, origin: Origin) -> Reading<Buffer> {
        let (bytes, name) = match &origin {
            Origin::Absent => {
                return Ok(Buffer {
                    origin,
                    bytes: Bytes::default(),
                });
            }
            Origin::BinChunk => (
                self.container.bin.clone().unwrap_or_default(),
                "the BIN chunk".to_owned(),
            ),
            Origin::DataUri => (
                uri::decode_data(buffer["uri"].as_str().unwrap_or_default())?.into(),
                "its embedded data".to_owned(),
            ),
            Origin::File(relative) => {
                let name = format!("\"{}\"", relative.display());
                let uri = buffer["uri"].as_str().unwrap_or_default();
                let bytes = self
                    .remembered(uri)
                    .map_or_else(|| self.read_side_file(uri, relative), |file| Ok(file.bytes));
                (bytes.map_err(|cause| format!("{name}: {cause}"))?, name)
            }
        };
        if container::is_lfs_pointer(&bytes) {
            return Err(format!(
                "{name} is a Git LFS pointer, not the data. Run `git lfs pull` in its repository"
            ));
        }
        let needed = json::index(&buffer["byteLength"]).unwrap_or(0);
        // Up to three bytes may be padding that was counted and not written.
        if needed >= bytes.len() + 4 {
            let has = bytes.len();
            return Err(format!(
                "{name} is truncated: it has {has} bytes and needs {needed}. Copy or export it \
                 again"
            ));
        }
        Ok(Buffer { origin, bytes })
    }

    /// The bytes of the model's own file.
    pub fn as_read(&self) -> &Bytes {
        self.converted
            .as_ref()
            .map_or(&self.file, |converted| &converted.fbx)
    }

    pub fn folder(&self) -> &Path {
        uri::folder_of(&self.path)
    }

    pub fn locate(&self, uri: &str) -> Reading<PathBuf> {
        if !self.on_disk {
            return Err(format!(
                "\"{uri}\" cannot be found, because the model is not on disk"
            ));
        }
        uri::locate(self.folder(), uri)
    }

    pub fn list(&self, key: &str) -> &[Value] {
        json::list(&self.json[key])
    }

    /// The entry of a top-level array that `reference` names, if there is one.
    pub fn referred(&self, key: &str, reference: &Value) -> Option<&Value> {
        self.list(key).get(json::index(reference)?)
    }

    pub fn has_stride(&self, accessor: &Value) -> bool {
        self.referred("bufferViews", &accessor["bufferView"])
            .is_some_and(|view| !view["byteStride"].is_null())
    }

    /// Entry `at` of a top-level array, as one of the `gltf` crate's types.
    pub fn entry<T: DeserializeOwned>(&self, key: &str, at: usize) -> Reading<T> {
        let value = self
            .list(key)
            .get(at)
            .ok_or_else(|| format!("{key}[{at}] does not exist"))?;
        json::typed(value).map_err(|cause| format!("{key}[{at}] is malformed: {cause}"))
    }

    /// The bytes of a buffer view, decompressed if need be.
    pub fn view(&self, at: usize) -> Reading<Bytes> {
        self.entry::<gltf::json::buffer::View>("bufferViews", at)?;
        let value = &self.json["bufferViews"][at];
        let bytes = match meshopt::extension(value) {
            Some((_, packed)) => {
                let unpack = || meshopt::unpack(packed, &self.range(packed)?).map(Bytes::from);
                self.unpacked_views[at].get_or_init(unpack).clone()
            }
            None => self.range(value),
        };
        bytes.map_err(|cause| format!("bufferViews[{at}] {cause}"))
    }

    fn range(&self, holder: &Value) -> Reading<Bytes> {
        let range = holder
            .as_object()
            .and_then(BufferRange::of)
            .ok_or("names no buffer and length")?;
        let buffer = self
            .buffers
            .get(range.buffer)
            .filter(|buffer| buffer.origin != Origin::Absent);
        let buffer =
            buffer.ok_or_else(|| format!("is in buffer {}, which has no data", range.buffer))?;
        let bytes = buffer.bytes.slice(range.offset, range.length);
        bytes.ok_or_else(|| format!("reaches past the end of buffer {}", range.buffer))
    }

    /// Whether the model or one of its buffers now holds other bytes than were read. A file that is
    /// gone has nothing to lose, so it does not count.
    pub fn changed_on_disk(&self) -> bool {
        let differs = |path: &Path, bytes: &Bytes| path.exists() && !file_holds(path, bytes);
        differs(&self.path, self.as_read())
            || self.buffers.iter().any(|buffer| match &buffer.origin {
                Origin::File(relative) => differs(&self.folder().join(relative), &buffer.bytes),
                _ => false,
            })
    }
}

/// A stretch of a buffer, as a buffer view or a compression extension names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferRange {
    pub buffer: usize,
    pub offset: usize,
    pub length: usize,
}

impl BufferRange {
    pub fn of(holder: &serde_json::Map<String, Value>) -> Option<Self> {
        let field = |key| holder.get(key).and_then(json::index);
        Some(Self {
            buffer: field("buffer")?,
            offset: field("byteOffset").unwrap_or(0),
            length: field("byteLength")?,
        })
    }

    pub fn end(&self) -> usize {
        self.offset.saturating_add(self.length)
    }
}

fn check_version(json: &Value) -> Reading<()> {
    let version = &json["asset"]["version"];
    let version = version
        .as_str()
        .map_or_else(|| version.to_string(), str::to_owned);
    match version.split('.').next() {
        Some("2") => Ok(()),
        Some("1" | "0") => Err(container::VERSION_1.to_owned()),
        // Version 1 kept its parts in objects, by name, and did not have to state a version.
        _ if json["nodes"].is_object() || json["meshes"].is_object() => {
            Err(container::VERSION_1.to_owned())
        }
        Some("null") => Err(
            "this is JSON, but not glTF: it has no asset.version. Open a .glb, .gltf, \
                 .vrm or .fbx file"
                .into(),
        ),
        _ => Err(format!(
            "its asset.version is {version}, and only glTF 2 opens"
        )),
    }
}
