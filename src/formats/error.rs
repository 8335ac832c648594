//! Why a file, or a part of one, cannot be read. Each message is worded for the user.
//!
//! A variant with a `cause` puts a place in front of another error, as in "buffer 3: ...". Errors
//! of other crates are held in an `Arc`, because a failed decoding is cached and handed out again.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use thiserror::Error;

pub type ReadResult<T> = Result<T, ReadError>;

#[derive(Clone, Debug, Error)]
pub enum ReadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Uri(#[from] UriError),
    #[error(transparent)]
    ForeignFormat(#[from] ForeignFormat),
    #[error(transparent)]
    Container(#[from] ContainerError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Buffer(#[from] BufferError),
    #[error(transparent)]
    Accessor(#[from] AccessorError),
    #[error(transparent)]
    Compression(#[from] CompressionError),
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error(transparent)]
    Clip(#[from] ClipError),
    #[error(transparent)]
    Texture(#[from] TextureError),
    #[error(transparent)]
    Fbx(#[from] FbxError),
    #[error(transparent)]
    Bvh(#[from] BvhError),
    /// `node` is a label such as `node 2 "Hips"`.
    #[error(
        "its nodes form a cycle: {node} is its own ancestor. Mend its `children`, or export it \
         again"
    )]
    NodeCycle { node: String },
    /// `what` names the things that were counted.
    #[error("{what}: {count}, and Rigscope's limit is {limit}. Split or reduce the model")]
    OverLimit {
        what: String,
        count: usize,
        limit: usize,
    },
}

/// The file system does not give the bytes.
#[derive(Clone, Debug, Error)]
pub enum FileError {
    #[error("there is no such file")]
    NotFound,
    #[error("it is a folder. Open a .glb, .gltf, .vrm or .fbx file inside it")]
    Folder,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("{0}")]
    Io(Arc<std::io::Error>),
}

/// A URI in the model leads to no bytes.
#[derive(Clone, Debug, Error)]
pub enum UriError {
    #[error("its data URI has no comma")]
    NoComma,
    #[error("its embedded data is not valid base64: {0}")]
    Base64(base64::DecodeError),
    #[error(
        "\"{uri}\" is not a relative path. Rigscope reads no absolute path and nothing from the \
         network: put the file beside the model and name it there"
    )]
    NotRelative { uri: String },
    #[error("\"{uri}\" is missing. Put it beside the model, or export as .glb")]
    Missing { uri: String },
    #[error("\"{uri}\" is not a regular file")]
    NotRegularFile { uri: String },
    #[error("\"{uri}\" cannot be found, because the model is not on disk")]
    ModelNotOnDisk { uri: String },
}

/// The file is of a kind that is often taken for a model.
#[derive(Clone, Copy, Debug, Error)]
pub enum ForeignFormat {
    #[error("this is a .blend file, not glTF. In Blender, use File > Export > glTF 2.0")]
    Blend,
    #[error(
        "this is Zstandard data, probably a compressed .blend file. In Blender, use File > \
         Export > glTF 2.0"
    )]
    Zstandard,
    #[error(
        "this is gzip data, perhaps a compressed .blend or .glb file. Unpack it, or export it as \
         glTF 2.0"
    )]
    Gzip,
    #[error("this is a zip archive. Unpack it and open the .gltf or .glb file inside")]
    Zip,
    #[error(
        "this is a Git LFS pointer, not the model itself. Run `git lfs pull` in its repository"
    )]
    LfsPointer,
    #[error("this is a web page, not the model itself. Download the raw file")]
    WebPage,
}

/// The file does not split into JSON text and binary data, or cannot be joined from them.
#[derive(Clone, Debug, Error)]
pub enum ContainerError {
    #[error("the file is empty. Export or copy it again")]
    Empty,
    #[error(
        "this is not a glTF file: it is neither GLB nor JSON, and not FBX. Open a .glb, .gltf, \
         .vrm or .fbx file"
    )]
    NotGltf,
    #[error(
        "this is glTF 1.0, and only glTF 2.0 opens. Export it again, or upgrade it with \
         gltf-pipeline"
    )]
    Version1,
    #[error("the GLB header gives version {0}, and only version 2 opens")]
    GlbVersion(usize),
    #[error("the first GLB chunk is not JSON, so the file is damaged. Export it again")]
    FirstChunkNotJson,
    #[error("the file is truncated: it has {has} bytes and needs {needs}. Copy or export it again")]
    Truncated { has: usize, needs: usize },
    #[error(
        "its text is not valid {encoding} at byte {byte}, on line {line}. Save it as UTF-8, or \
         export it again"
    )]
    Encoding {
        encoding: &'static str,
        byte: usize,
        line: usize,
    },
    #[error("it would pass the 4 GiB that a GLB file can hold. Save it as .gltf")]
    TooLargeForGlb,
}

/// The JSON does not parse, or is not what glTF 2 asks for.
#[derive(Clone, Debug, Error)]
pub enum JsonError {
    #[error("the file is truncated: its JSON stops at line {line}. Copy or export it again")]
    Truncated { line: usize },
    #[error("its JSON is malformed: {0}. Mend that place, or export it again")]
    Malformed(Arc<serde_json::Error>),
    #[error(
        "this is JSON, but not glTF: it has no asset.version. Open a .glb, .gltf, .vrm or .fbx \
         file"
    )]
    NoVersion,
    #[error("its asset.version is {0}, and only glTF 2 opens")]
    UnknownVersion(String),
    #[error("{0}")]
    WrongShape(Arc<serde_json::Error>),
    #[error("{list}[{at}] does not exist")]
    NoEntry { list: String, at: usize },
    #[error("{list}[{at}] is malformed: {cause}")]
    MalformedEntry {
        list: String,
        at: usize,
        cause: Box<ReadError>,
    },
}

/// Where a buffer's bytes were found, as a message names it.
#[derive(Clone, Debug)]
pub enum BufferName {
    BinChunk,
    DataUri,
    File(PathBuf),
}

impl fmt::Display for BufferName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BinChunk => formatter.write_str("the BIN chunk"),
            Self::DataUri => formatter.write_str("its embedded data"),
            Self::File(path) => write!(formatter, "\"{}\"", path.display()),
        }
    }
}

/// A buffer or a buffer view lacks the bytes that it claims.
#[derive(Clone, Debug, Error)]
pub enum BufferError {
    #[error("buffer {at}: {cause}")]
    InBuffer { at: usize, cause: Box<ReadError> },
    #[error("{name}: {cause}")]
    Unreadable {
        name: BufferName,
        cause: Box<ReadError>,
    },
    #[error("{name} is a Git LFS pointer, not the data. Run `git lfs pull` in its repository")]
    LfsPointer { name: BufferName },
    #[error("{name} is truncated: it has {has} bytes and needs {needs}. Copy or export it again")]
    Truncated {
        name: BufferName,
        has: usize,
        needs: usize,
    },
    /// The cause completes the sentence, as the next three variants and meshopt's errors do.
    #[error("bufferViews[{at}] {cause}")]
    InView { at: usize, cause: Box<ReadError> },
    #[error("names no buffer and length")]
    NoRange,
    #[error("is in buffer {buffer}, which has no data")]
    NoData { buffer: usize },
    #[error("reaches past the end of buffer {buffer}")]
    PastEnd { buffer: usize },
}

#[derive(Clone, Debug, Error)]
pub enum AccessorError {
    /// Holds the JSON that stands where the index should.
    #[error("{0} is not an accessor index")]
    NotAnIndex(Box<serde_json::Value>),
    #[error("accessors[{at}] has an unknown type")]
    UnknownType { at: usize },
    #[error("accessors[{at}] has elements wider than the stride of its buffer view")]
    WiderThanStride { at: usize },
    #[error("accessors[{at}] cannot be read: {cause}")]
    UnreadableView { at: usize, cause: Box<ReadError> },
    #[error("accessors[{at}] reaches past the end of bufferViews[{view}]")]
    PastEndOfView { at: usize, view: usize },
    #[error("accessors[{at}] has sparse indices of an unknown type")]
    UnknownSparseIndexType { at: usize },
    #[error("accessors[{at}] has more sparse elements than elements")]
    TooManySparseElements { at: usize },
    #[error("accessors[{at}] has a sparse index beyond its {count} elements")]
    SparseIndexOutOfRange { at: usize, count: usize },
    #[error("its elements have {found} numbers, not {expected}")]
    WrongWidth { found: usize, expected: usize },
    #[error("it has {found} elements for {vertex_count} vertices")]
    WrongCount { found: usize, vertex_count: usize },
}

#[derive(Clone, Debug, Error)]
pub enum CompressionError {
    #[error("is compressed, but gives no count or stride")]
    MeshoptNoSize,
    #[error("has a meshopt mode \"{mode}\" that does not fit {count} items of {stride} bytes")]
    MeshoptMode {
        mode: String,
        count: usize,
        stride: usize,
    },
    #[error("has a meshopt filter \"{filter}\" that does not fit a stride of {stride}")]
    MeshoptFilter { filter: String, stride: usize },
    #[error("holds damaged meshopt data")]
    MeshoptDamaged,
    #[error("a stride of {stride} bytes cannot be compressed with meshopt")]
    MeshoptStride { stride: usize },
    #[error("its Draco data names no buffer view")]
    DracoNoView,
    #[error("its Draco data is damaged: {0}")]
    DracoDamaged(draco_core::DracoError),
    #[error("its Draco data has no usable {attribute}")]
    DracoNoAttribute { attribute: String },
}

/// A primitive, or one of its influence sets, has to be left out.
#[derive(Clone, Debug, Error)]
pub enum MeshError {
    #[error("{name}: {cause}")]
    InAttribute { name: String, cause: Box<ReadError> },
    #[error("indices: {cause}")]
    InIndices { cause: Box<ReadError> },
    #[error("it has no POSITION")]
    NoPositions,
    #[error("it has no vertices")]
    NoVertices,
    /// Holds the JSON that stands where the mode should.
    #[error("mode {0} is unknown")]
    UnknownMode(Box<serde_json::Value>),
    #[error("JOINTS_{set} has no WEIGHTS_{set}")]
    JointsWithoutWeights { set: usize },
    #[error("WEIGHTS_{set} has no JOINTS_{set}")]
    WeightsWithoutJoints { set: usize },
    #[error("WEIGHTS_{set} has component type {component_type}, not float, u8 or u16")]
    WeightType { set: usize, component_type: u32 },
}

/// A clip has to be left out.
#[derive(Clone, Debug, Error)]
pub enum ClipError {
    #[error("channel {at}: {cause}")]
    InChannel { at: usize, cause: Box<ReadError> },
    #[error("its sampler does not exist")]
    NoSampler,
    #[error("its interpolation is unknown")]
    UnknownInterpolation,
    #[error("accessors[{accessor}] is not a list of finite key times")]
    KeyTimes { accessor: usize },
    #[error("accessors[{accessor}] has {found} numbers for {key_count} keys of {key_width}")]
    KeyValues {
        accessor: usize,
        found: usize,
        key_count: usize,
        key_width: usize,
    },
}

/// An image cannot be found, decoded or encoded.
#[derive(Clone, Debug, Error)]
pub enum TextureError {
    #[error("it names no data")]
    NoData,
    #[error("it names neither a file nor a buffer view")]
    NoFileOrView,
    #[error("{}: {cause}", path.display())]
    Unreadable {
        path: PathBuf,
        cause: Arc<std::io::Error>,
    },
    #[error("it is a Git LFS pointer. Run `git lfs pull`")]
    LfsPointer,
    #[error("it is not PNG, JPEG, WebP or KTX2")]
    UnknownFormat,
    #[error("{0}")]
    Codec(Arc<image::ImageError>),
    #[error("it is not a readable Basis Universal texture ({0:?})")]
    Basis(basisu::Error),
    #[error("it is {width} by {height} pixels, and the limit is {limit} a side")]
    TooLarge { width: u32, height: u32, limit: u32 },
    #[error("it has no pixels")]
    NoPixels,
    #[error("its pixels do not fill its size")]
    TooFewPixels,
}

#[derive(Clone, Debug, Error)]
pub enum FbxError {
    #[error("the FBX file is truncated. Copy or export it again")]
    Truncated,
    #[error(
        "the FBX file claims more than Rigscope's limit of {limit} bytes once unpacked. Split or \
         reduce the model"
    )]
    TooLarge { limit: usize },
    #[error("its nodes are nested deeper than Rigscope's limit of {limit}")]
    TooDeep { limit: usize },
    #[error("this version of FBX cannot be read. Export it as FBX 2020 or earlier")]
    UnsupportedVersion,
    /// ufbx failed without saying why.
    #[error("the FBX file is damaged, truncated or nested too deeply. Copy or export it again")]
    Unexplained,
    /// `description` is in ufbx's words.
    #[error("the FBX file is damaged ({description}). Copy or export it again")]
    Damaged { description: String },
    #[error("the FBX file places no object, so it is empty or truncated. Copy or export it again")]
    NoObjects,
    #[error("the place or scale of \"{node}\" is not a number. Reset it, and export again")]
    NonFiniteTransform { node: String },
    #[error(
        "a vertex of \"{node}\" has a position that is not a number. Delete it, and export again"
    )]
    NonFinitePosition { node: String },
    #[error("take \"{name}\": {cause}")]
    InTake { name: String, cause: Box<FbxError> },
    #[error("it is missing. Put it beside the model, or embed the media when you export")]
    MissingTexture,
}

/// A BVH file is broken at a line, which counts from 1.
#[derive(Clone, Debug, Error)]
#[error("line {line}: {fault}")]
pub struct BvhError {
    pub line: usize,
    pub fault: BvhFault,
}

#[derive(Clone, Debug, Error)]
pub enum BvhFault {
    #[error("expected {expected}, and found \"{found}\"")]
    Unexpected {
        expected: &'static str,
        found: String,
    },
    #[error("the file ends where {0} should follow. Copy or export it again")]
    Truncated(&'static str),
    #[error("this frame has {found} numbers, and the joints have {expected} channels")]
    FrameWidth { found: usize, expected: usize },
    #[error("the file ends after {found} of its {promised} frames. Copy or export it again")]
    MissingFrames { found: usize, promised: usize },
}
