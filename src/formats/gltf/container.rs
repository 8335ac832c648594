//! The outside of a file: GLB chunks or plain JSON text, and what to say when it is neither.

use crate::formats::Reading;
use crate::model::Bytes;

const GLB_MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BIN_CHUNK: &[u8] = b"BIN\0";
const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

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

pub fn split(file: &Bytes) -> Reading<Container> {
    if file.starts_with(GLB_MAGIC) {
        return split_glb(file);
    }
    if let Some(advice) = foreign_format(file) {
        return Err(advice.to_owned());
    }
    let text = match decode_text(file, 0) {
        Err(_) if !file.iter().take(SNIFFED_BYTES).any(|&byte| byte == b'{') => {
            return Err(NOT_GLTF.to_owned());
        }
        decoded => decoded?,
    };
    if text.trim().is_empty() {
        return Err("the file is empty. Export or copy it again".to_owned());
    }
    if !text.trim_ascii_start().starts_with('{') {
        return Err(NOT_GLTF.to_owned());
    }
    Ok(Container {
        is_glb: false,
        raw_json: file.clone(),
        text,
        bin: None,
        other_chunks: Bytes::default(),
    })
}

/// JSON has its first brace within these, so bytes without one are no text in a wrong encoding.
const SNIFFED_BYTES: usize = 16;

const NOT_GLTF: &str = "this is not a glTF file: it is neither GLB nor JSON, and not FBX. Open a .glb, .gltf, \
     .vrm or .fbx file";

pub const VERSION_1: &str =
    "this is glTF 1.0, and only glTF 2.0 opens. Export it again, or upgrade it with gltf-pipeline";

fn foreign_format(file: &[u8]) -> Option<&'static str> {
    const KNOWN: [(&[u8], &str); 6] = [
        (
            b"BLENDER",
            "this is a .blend file, not glTF. In Blender, use File > Export > glTF 2.0",
        ),
        (
            b"\x28\xB5\x2F\xFD",
            "this is Zstandard data, probably a compressed .blend file. In Blender, use File > \
             Export > glTF 2.0",
        ),
        (
            b"\x1F\x8B",
            "this is gzip data, perhaps a compressed .blend or .glb file. Unpack it, or export \
             it as glTF 2.0",
        ),
        (
            b"PK\x03\x04",
            "this is a zip archive. Unpack it and open the .gltf or .glb file inside",
        ),
        (
            b"version https://git-lfs",
            "this is a Git LFS pointer, not the model itself. Run `git lfs pull` in its repository",
        ),
        (
            b"<!DOCTYPE html",
            "this is a web page, not the model itself. Download the raw file",
        ),
    ];
    KNOWN
        .iter()
        .find(|(magic, _)| file.starts_with(magic))
        .map(|&(_, advice)| advice)
}

pub fn is_lfs_pointer(file: &[u8]) -> bool {
    file.starts_with(b"version https://git-lfs")
}

/// UTF-8, as glTF demands, or what a byte-order mark says. `offset` is where the bytes lie in the
/// file.
fn decode_text(bytes: &[u8], offset: usize) -> Reading<String> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (outcome, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if let encoding_rs::DecoderResult::Malformed(length, read_beyond) = outcome {
        let place = offset + read.saturating_sub(usize::from(length + read_beyond));
        return Err(format!(
            "its text is not valid {} at byte {place}, on line {}. Save it as UTF-8, or export \
             it again",
            decoder.encoding().name(),
            text.matches('\n').count() + 1
        ));
    }
    // Some exporters pad the JSON with zeros instead of spaces, and DOS tools end text with Ctrl-Z.
    text.truncate(text.trim_end_matches(['\0', '\x1A']).len());
    text.shrink_to_fit();
    Ok(text)
}

fn word(file: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize)
}

fn split_glb(file: &Bytes) -> Reading<Container> {
    let truncated = |needed: usize| {
        format!(
            "the file is truncated: it has {} bytes and needs {needed}. Copy or export it again",
            file.len()
        )
    };
    let header_size = GLB_HEADER + CHUNK_HEADER;
    let (Some(version), Some(declared), Some(json_length), Some(_)) =
        (word(file, 4), word(file, 8), word(file, 12), word(file, 16))
    else {
        return Err(truncated(word(file, 8).unwrap_or(0).max(header_size)));
    };
    match version {
        2 => {}
        1 => return Err(VERSION_1.to_owned()),
        other => {
            return Err(format!(
                "the GLB header gives version {other}, and only version 2 opens"
            ));
        }
    }
    if &file[16..20] != JSON_CHUNK {
        return Err(
            "the first GLB chunk is not JSON, so the file is damaged. Export it again".to_owned(),
        );
    }
    let json_end = header_size.saturating_add(json_length);
    let raw_json = file
        .slice(header_size, json_length)
        .ok_or_else(|| truncated(declared.max(json_end)))?;
    // Padding may be missing, or present but left out of the chunk's length.
    let bin_header =
        (json_end..json_end + 4).find(|&at| file.get(at + 4..at + CHUNK_HEADER) == Some(BIN_CHUNK));
    let (mut bin, mut end) = (None, json_end);
    if let Some(at) = bin_header {
        let (start, length) = (at + CHUNK_HEADER, word(file, at).unwrap_or(0));
        let present = length.min(file.len() - start);
        if length - present >= 4 {
            return Err(truncated(declared.max(start.saturating_add(length))));
        }
        (bin, end) = (file.slice(start, present), start + present);
    } else if declared >= file.len() + 4 {
        return Err(truncated(declared));
    }
    let end = end.next_multiple_of(4);
    let other_chunks = file
        .slice(end, declared.min(file.len()).saturating_sub(end))
        .unwrap_or_default();
    Ok(Container {
        is_glb: true,
        text: decode_text(&raw_json, header_size)?,
        raw_json,
        bin,
        other_chunks,
    })
}

fn length_of(pieces: &[Bytes]) -> usize {
    pieces.iter().map(|piece| piece.len()).sum()
}

/// The pieces of a GLB file, in order.
pub fn join_glb(text: &str, bin: Option<Vec<Bytes>>, other_chunks: Bytes) -> Reading<Vec<Bytes>> {
    let mut json = text.trim_end_matches(' ').as_bytes().to_vec();
    json.resize(json.len().next_multiple_of(4), b' ');
    let bin_length = bin
        .as_ref()
        .map_or(0, |bin| length_of(bin).next_multiple_of(4));
    let bin_size = bin.as_ref().map_or(0, |_| CHUNK_HEADER + bin_length);
    let total =
        u32::try_from(GLB_HEADER + CHUNK_HEADER + json.len() + bin_size + other_chunks.len())
            .map_err(|_| "it would pass the 4 GiB that a GLB file can hold. Save it as .gltf")?;
    let le = |number: usize| (number as u32).to_le_bytes();
    let mut pieces = vec![
        [
            GLB_MAGIC,
            &le(2),
            &total.to_le_bytes(),
            &le(json.len()),
            JSON_CHUNK,
            &json,
        ]
        .concat()
        .into(),
    ];
    if let Some(bin) = bin {
        let padding = vec![0; bin_length - length_of(&bin)];
        pieces.push([&le(bin_length), BIN_CHUNK].concat().into());
        pieces.extend(bin.into_iter().chain([padding.into()]));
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
        Some(
            [
                vec![file.slice(0, start)?],
                bin,
                vec![file.slice(end, file.len() - end)?],
            ]
            .concat(),
        )
    }
}

/// The media type of an encoded image, from its first bytes.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => Some("image/webp"),
        [0xAB, b'K', b'T', b'X', b' ', b'2', b'0', ..] => Some("image/ktx2"),
        _ => None,
    }
}
