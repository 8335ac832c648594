//! The outside of a file: GLB chunks or plain JSON text, and what to say when it is neither.

use crate::formats::ReadResult;
use crate::formats::error::{ContainerError, ForeignFormat};
pub use crate::formats::texture::image_type;
use crate::model::Bytes;

const GLB_MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BIN_CHUNK: &[u8] = b"BIN\0";
const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
/// Where the fields of the GLB header and of the first chunk's header lie in the file.
const VERSION_OFFSET: usize = 4;
const LENGTH_OFFSET: usize = 8;
const JSON_LENGTH_OFFSET: usize = 12;
const JSON_TYPE_OFFSET: usize = 16;
const JSON_OFFSET: usize = GLB_HEADER + CHUNK_HEADER;
/// Data is padded to four bytes. Some exporters count that padding and do not write it, or write it
/// and do not count it.
pub const MAX_PADDING: usize = 3;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const LFS_POINTER_START: &[u8] = b"version https://git-lfs";
/// JSON has its first brace within this many bytes. A file without one there is not JSON in a wrong
/// encoding, but something else.
const SNIFFED_BYTES: usize = 16;

#[derive(Clone)]
pub struct Container {
    pub is_glb: bool,
    /// The JSON as the file has it, with any mark and padding.
    pub raw_json: Bytes,
    pub text: String,
    pub bin: Option<Bytes>,
    /// Chunks of other types, with their headers.
    pub other_chunks: Bytes,
}

pub fn split(file: &Bytes) -> ReadResult<Container> {
    if file.starts_with(GLB_MAGIC) {
        return split_glb(file);
    }
    if let Some(format) = foreign_format(file) {
        return Err(format.into());
    }
    let text = match decode_text(file, 0) {
        Err(_) if !file.iter().take(SNIFFED_BYTES).any(|&byte| byte == b'{') => {
            return Err(ContainerError::NotGltf.into());
        }
        decoded => decoded?,
    };
    if text.trim().is_empty() {
        return Err(ContainerError::Empty.into());
    }
    if !text.trim_ascii_start().starts_with('{') {
        return Err(ContainerError::NotGltf.into());
    }
    Ok(Container {
        is_glb: false,
        raw_json: file.clone(),
        text,
        bin: None,
        other_chunks: Bytes::default(),
    })
}

fn foreign_format(file: &[u8]) -> Option<ForeignFormat> {
    const KNOWN: [(&[u8], ForeignFormat); 6] = [
        (b"BLENDER", ForeignFormat::Blend),
        (b"\x28\xB5\x2F\xFD", ForeignFormat::Zstandard),
        (b"\x1F\x8B", ForeignFormat::Gzip),
        (b"PK\x03\x04", ForeignFormat::Zip),
        (LFS_POINTER_START, ForeignFormat::LfsPointer),
        (b"<!DOCTYPE html", ForeignFormat::WebPage),
    ];
    KNOWN
        .iter()
        .find(|(magic, _)| file.starts_with(magic))
        .map(|&(_, format)| format)
}

pub fn is_lfs_pointer(file: &[u8]) -> bool {
    file.starts_with(LFS_POINTER_START)
}

/// Decodes UTF-8, as glTF demands, or what a byte-order mark says. `offset` is where the bytes lie
/// in the file.
fn decode_text(bytes: &[u8], offset: usize) -> ReadResult<String> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (outcome, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if let encoding_rs::DecoderResult::Malformed(length, read_beyond) = outcome {
        let error = ContainerError::Encoding {
            encoding: decoder.encoding().name(),
            byte: offset + read.saturating_sub(usize::from(length + read_beyond)),
            line: text.matches('\n').count() + 1,
        };
        return Err(error.into());
    }
    // Some exporters pad the JSON with zeros instead of spaces, and DOS tools end text with Ctrl-Z.
    text.truncate(text.trim_end_matches(['\0', '\x1A']).len());
    text.shrink_to_fit();
    Ok(text)
}

fn read_u32(file: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize)
}

/// Whether the length in a GLB's header is too short to hold that header.
pub fn claims_less_than_header(glb: &[u8]) -> bool {
    read_u32(glb, LENGTH_OFFSET).is_some_and(|length| length < GLB_HEADER)
}

fn split_glb(file: &Bytes) -> ReadResult<Container> {
    let truncated = |needs| ContainerError::Truncated {
        has: file.len(),
        needs,
    };
    let field = |offset| read_u32(file, offset).unwrap_or(0);
    let declared_length = field(LENGTH_OFFSET);
    if file.len() < JSON_OFFSET {
        return Err(truncated(declared_length.max(JSON_OFFSET)).into());
    }
    match field(VERSION_OFFSET) {
        2 => {}
        1 => return Err(ContainerError::Version1.into()),
        other => return Err(ContainerError::GlbVersion(other).into()),
    }
    if &file[JSON_TYPE_OFFSET..JSON_OFFSET] != JSON_CHUNK {
        return Err(ContainerError::FirstChunkNotJson.into());
    }
    let json_length = field(JSON_LENGTH_OFFSET);
    let json_end = JSON_OFFSET.saturating_add(json_length);
    let raw_json = file
        .slice(JSON_OFFSET, json_length)
        .ok_or_else(|| truncated(declared_length.max(json_end)))?;

    let mut bin = None;
    let mut end = json_end;
    if let Some(header) = find_bin_header(file, json_end) {
        let start = header + CHUNK_HEADER;
        let length = field(header);
        let present = length.min(file.len() - start);
        if length - present > MAX_PADDING {
            return Err(truncated(declared_length.max(start.saturating_add(length))).into());
        }
        bin = file.slice(start, present);
        end = start + present;
    } else if declared_length > file.len() + MAX_PADDING {
        return Err(truncated(declared_length).into());
    }
    let end = end.next_multiple_of(4);
    let other_chunks = file
        .slice(end, declared_length.min(file.len()).saturating_sub(end))
        .unwrap_or_default();
    Ok(Container {
        is_glb: true,
        text: decode_text(&raw_json, JSON_OFFSET)?,
        raw_json,
        bin,
        other_chunks,
    })
}

/// The JSON chunk's padding may be missing, or present but left out of its length.
fn find_bin_header(file: &[u8], json_end: usize) -> Option<usize> {
    (json_end..=json_end + MAX_PADDING)
        .find(|&at| file.get(at + size_of::<u32>()..at + CHUNK_HEADER) == Some(BIN_CHUNK))
}

fn length_of(pieces: &[Bytes]) -> usize {
    pieces.iter().map(|piece| piece.len()).sum()
}

/// The pieces of a GLB file, in order.
pub fn join_glb(
    text: &str,
    bin: Option<Vec<Bytes>>,
    other_chunks: Bytes,
) -> ReadResult<Vec<Bytes>> {
    let mut json = text.trim_end_matches(' ').as_bytes().to_vec();
    json.resize(json.len().next_multiple_of(4), b' ');
    let bin_length = bin
        .as_ref()
        .map_or(0, |bin| length_of(bin).next_multiple_of(4));
    let bin_size = bin.as_ref().map_or(0, |_| CHUNK_HEADER + bin_length);
    let total = JSON_OFFSET + json.len() + bin_size + other_chunks.len();
    if u32::try_from(total).is_err() {
        return Err(ContainerError::TooLargeForGlb.into());
    }
    let field = |number: usize| (number as u32).to_le_bytes();
    let header = [GLB_MAGIC, &field(2), &field(total)].concat();
    let header_and_json = [&header[..], &field(json.len()), JSON_CHUNK, &json].concat();
    let mut pieces = vec![Bytes::from(header_and_json)];
    if let Some(bin) = bin {
        let padding = vec![0; bin_length - length_of(&bin)];
        pieces.push([&field(bin_length), BIN_CHUNK].concat().into());
        pieces.extend(bin);
        pieces.push(padding.into());
    }
    pieces.push(other_chunks);
    Ok(pieces)
}

impl Container {
    /// The text of a `.gltf` file, with the byte-order mark if the source had one.
    pub fn join_text(&self, text: &str) -> Bytes {
        let mark = if !self.is_glb && self.raw_json.starts_with(UTF8_MARK) {
            UTF8_MARK
        } else {
            &[]
        };
        [mark, text.as_bytes()].concat().into()
    }

    /// The source file with only its BIN chunk's bytes exchanged, loose padding and all.
    pub fn with_bin(&self, file: &Bytes, bin: Vec<Bytes>) -> Option<Vec<Bytes>> {
        let old = self
            .bin
            .as_ref()
            .filter(|old| old.len() == length_of(&bin))?;
        let start = old.as_ptr().addr() - file.as_ptr().addr();
        let end = start + old.len();
        let mut pieces = vec![file.slice(0, start)?];
        pieces.extend(bin);
        pieces.push(file.slice(end, file.len() - end)?);
        Some(pieces)
    }
}
