//! A file's JSON and buffers, kept as they were read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::container::Container;
use super::{claims, container, json, meshopt};
use crate::formats::error::{
    BufferError, BufferName, ContainerError, JsonError, TextureError, UriError,
};
use crate::formats::limits::MAX_FILE_BYTES;
use crate::formats::read::{file_equals, read_file};
use crate::formats::{ReadError, ReadResult, limits, uri};
use crate::model::Bytes;

/// Where the bytes of a buffer lie.
#[derive(Clone, PartialEq)]
pub enum Origin {
    BinChunk,
    DataUri,
    /// The path is relative to the model's folder.
    File(PathBuf),
    /// There are no bytes anywhere, as with the fallback buffer of a compressed file.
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
    /// The path from the model's folder.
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

impl SourceCopy {
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self {
            path: name.into(),
            on_disk: false,
            model: bytes.into(),
            side_files: Vec::new(),
        }
    }
}

/// What is kept of a file that was converted on opening.
#[derive(Clone)]
pub struct Converted {
    /// The name of its format.
    pub format: &'static str,
    pub original: Bytes,
    /// These say what glTF cannot hold of it.
    pub warnings: Vec<String>,
}

/// A parsed glTF file. `formats::parse` has the constructors that take any format.
pub struct Source {
    pub path: PathBuf,
    pub on_disk: bool,
    /// These bytes are glTF, even if the file was converted from another format.
    pub file: Bytes,
    pub converted: Option<Converted>,
    pub container: Container,
    pub json: Value,
    pub buffers: Vec<Buffer>,
    /// Each compressed buffer view is decoded when it is first read.
    unpacked_views: Vec<OnceLock<ReadResult<Bytes>>>,
    /// The side files read so far. Every save starts from this source, and must not lose a texture
    /// that has since been moved.
    side_files: Arc<Mutex<Vec<SideFile>>>,
}

impl Source {
    /// `copy.model` must be glTF. `converted` is what it was made from, if anything.
    pub fn parse_gltf(copy: SourceCopy, converted: Option<Converted>) -> ReadResult<Self> {
        let container = container::split(&copy.model)?;
        let json = parse_json(&container.text)?;
        check_version(&json)?;
        claims::check(&json)?;
        let unpacked_views = vec![OnceLock::new(); json::list(&json["bufferViews"]).len()];
        let mut source = Self {
            path: copy.path,
            on_disk: copy.on_disk,
            file: copy.model,
            converted,
            container,
            json,
            buffers: Vec::new(),
            unpacked_views,
            side_files: Arc::new(Mutex::new(copy.side_files)),
        };
        source.buffers = source.read_buffers()?;
        Ok(source)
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

    /// The side file that was read for `uri` earlier, if any.
    pub fn remembered(&self, uri: &str) -> Option<SideFile> {
        self.side_files()
            .iter()
            .find(|file| file.uri == uri)
            .cloned()
    }

    /// Reads the file that `uri` was located at, and remembers it.
    pub fn read_side_file(&self, uri: &str, relative: &Path) -> ReadResult<Bytes> {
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
    pub fn image(&self, image: &Value) -> ReadResult<Bytes> {
        match (image["uri"].as_str(), json::index(&image["bufferView"])) {
            (Some(uri), _) if uri::is_data(uri) => uri::decode_data(uri).map(Bytes::from),
            (Some(uri), _) => match self.locate(uri) {
                Ok(relative) => self.read_side_file(uri, &relative),
                Err(cause) => self.remembered(uri).map(|file| file.bytes).ok_or(cause),
            },
            (None, Some(view)) => self.view(view),
            (None, None) => Err(TextureError::NoData.into()),
        }
    }

    /// Finds every buffer first, so that their total size is checked before any is read.
    fn read_buffers(&self) -> ReadResult<Vec<Buffer>> {
        let declared = self.list("buffers");
        let in_buffer = |at: usize| {
            move |cause| BufferError::InBuffer {
                at,
                cause: Box::new(cause),
            }
        };
        let mut origins = Vec::new();
        let mut total = self.file.len();
        for (at, buffer) in declared.iter().enumerate() {
            let origin = self.origin(at, buffer).map_err(in_buffer(at))?;
            if let Origin::File(relative) = &origin
                && let Ok(metadata) = self.folder().join(relative).metadata()
            {
                total = total.saturating_add(metadata.len() as usize);
            }
            origins.push(origin);
        }
        limits::within("bytes in the file and its buffers", total, MAX_FILE_BYTES)?;

        let mut buffers = Vec::new();
        for (at, origin) in origins.into_iter().enumerate() {
            let bytes = self
                .buffer_bytes(&declared[at], &origin)
                .map_err(in_buffer(at))?;
            buffers.push(Buffer { origin, bytes });
        }
        Ok(buffers)
    }

    fn origin(&self, at: usize, buffer: &Value) -> ReadResult<Origin> {
        let Some(uri) = buffer["uri"].as_str() else {
            let is_bin_chunk = at == 0 && self.container.bin.is_some();
            return Ok(if is_bin_chunk {
                Origin::BinChunk
            } else {
                Origin::Absent
            });
        };
        if uri::is_data(uri) {
            return Ok(Origin::DataUri);
        }
        if let Some(file) = self.remembered(uri) {
            return Ok(Origin::File(file.relative));
        }
        match self.locate(uri) {
            Err(_) if meshopt::is_fallback(buffer) => Ok(Origin::Absent),
            found => found.map(Origin::File),
        }
    }

    fn buffer_bytes(&self, buffer: &Value, origin: &Origin) -> ReadResult<Bytes> {
        let uri = buffer["uri"].as_str().unwrap_or_default();
        let (bytes, name) = match origin {
            Origin::Absent => return Ok(Bytes::default()),
            Origin::BinChunk => (
                self.container.bin.clone().unwrap_or_default(),
                BufferName::BinChunk,
            ),
            Origin::DataUri => (uri::decode_data(uri)?.into(), BufferName::DataUri),
            Origin::File(relative) => (
                self.buffer_file(uri, relative)?,
                BufferName::File(relative.clone()),
            ),
        };
        if container::is_lfs_pointer(&bytes) {
            return Err(BufferError::LfsPointer { name }.into());
        }
        let needs = json::index(&buffer["byteLength"]).unwrap_or(0);
        let has = bytes.len();
        if needs > has + container::MAX_PADDING {
            return Err(BufferError::Truncated { name, has, needs }.into());
        }
        Ok(bytes)
    }

    fn buffer_file(&self, uri: &str, relative: &Path) -> ReadResult<Bytes> {
        if let Some(file) = self.remembered(uri) {
            return Ok(file.bytes);
        }
        self.read_side_file(uri, relative).map_err(|cause| {
            ReadError::from(BufferError::Unreadable {
                name: BufferName::File(relative.to_owned()),
                cause: Box::new(cause),
            })
        })
    }

    /// The bytes of the model's own file.
    pub fn as_read(&self) -> &Bytes {
        self.converted
            .as_ref()
            .map_or(&self.file, |converted| &converted.original)
    }

    pub fn folder(&self) -> &Path {
        uri::folder_of(&self.path)
    }

    pub fn locate(&self, uri: &str) -> ReadResult<PathBuf> {
        if !self.on_disk {
            return Err(UriError::ModelNotOnDisk {
                uri: uri.to_owned(),
            }
            .into());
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
    pub fn entry<T: DeserializeOwned>(&self, key: &str, at: usize) -> ReadResult<T> {
        let Some(value) = self.list(key).get(at) else {
            return Err(JsonError::NoEntry {
                list: key.to_owned(),
                at,
            }
            .into());
        };
        json::typed(value).map_err(|cause| {
            ReadError::from(JsonError::MalformedEntry {
                list: key.to_owned(),
                at,
                cause: Box::new(cause),
            })
        })
    }

    /// The bytes of a buffer view, decompressed if need be.
    pub fn view(&self, at: usize) -> ReadResult<Bytes> {
        self.entry::<gltf::json::buffer::View>("bufferViews", at)?;
        let value = &self.json["bufferViews"][at];
        let bytes = match meshopt::extension(value) {
            Some((_, packed)) => {
                let unpack = || meshopt::unpack(packed, &self.range(packed)?).map(Bytes::from);
                self.unpacked_views[at].get_or_init(unpack).clone()
            }
            None => self.range(value),
        };
        Ok(bytes.map_err(|cause| BufferError::InView {
            at,
            cause: Box::new(cause),
        })?)
    }

    /// The bytes that a buffer view or its compression extension names.
    fn range(&self, holder: &Value) -> ReadResult<Bytes> {
        let BufferRange {
            buffer,
            offset,
            length,
        } = holder
            .as_object()
            .and_then(BufferRange::of)
            .ok_or(BufferError::NoRange)?;
        let stored = self
            .buffers
            .get(buffer)
            .filter(|stored| stored.origin != Origin::Absent)
            .ok_or(BufferError::NoData { buffer })?;
        let bytes = stored.bytes.slice(offset, length);
        Ok(bytes.ok_or(BufferError::PastEnd { buffer })?)
    }

    /// Whether the model or one of its buffers now holds other bytes than were read. A file that is
    /// gone has nothing to lose, so it does not count.
    pub fn changed_on_disk(&self) -> bool {
        let differs = |path: &Path, bytes: &Bytes| path.exists() && !file_equals(path, bytes);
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

fn parse_json(text: &str) -> ReadResult<Value> {
    match serde_json::from_str(text) {
        Ok(json) => Ok(json),
        Err(error) if error.is_eof() => Err(JsonError::Truncated { line: error.line() }.into()),
        Err(error) => Err(JsonError::Malformed(Arc::new(error)).into()),
    }
}

fn check_version(json: &Value) -> ReadResult<()> {
    let version = &json["asset"]["version"];
    let version = version
        .as_str()
        .map_or_else(|| version.to_string(), str::to_owned);
    match version.split('.').next() {
        Some("2") => Ok(()),
        Some("1" | "0") => Err(ContainerError::Version1.into()),
        // Version 1 kept its parts in objects, by name, and did not have to state a version.
        _ if json["nodes"].is_object() || json["meshes"].is_object() => {
            Err(ContainerError::Version1.into())
        }
        Some("null") => Err(JsonError::NoVersion.into()),
        _ => Err(JsonError::UnknownVersion(version).into()),
    }
}
