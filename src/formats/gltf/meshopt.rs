//! Decodes and encodes `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The crate's safe wrappers need the stride as a type, and a file gives it as a number, so this
//! calls the library directly. The library asserts on its arguments; every one is checked first.

use ::meshopt::ffi;
use serde_json::Value;

use super::json;
use crate::formats::ReadResult;
use crate::formats::error::CompressionError;

pub const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The extension's name and object on a buffer view or buffer.
pub fn extension(holder: &Value) -> Option<(&'static str, &Value)> {
    NAMES
        .iter()
        .map(|&name| (name, &holder["extensions"][name]))
        .find(|(_, packed)| packed.is_object())
}

pub fn is_fallback(buffer: &Value) -> bool {
    extension(buffer).is_some_and(|(_, packed)| packed["fallback"] == true)
}

pub fn unpacked_size(view: &Value) -> Option<usize> {
    let (_, packed) = extension(view)?;
    Some(json::index(&packed["count"])?.saturating_mul(json::index(&packed["byteStride"])?))
}

/// Whether packing the unpacked bytes again gives the same values. Filters are lossy.
pub fn is_repackable(packed: &Value) -> bool {
    packed["mode"] == "ATTRIBUTES"
        && packed["filter"]
            .as_str()
            .is_none_or(|filter| filter == "NONE")
}

fn is_attribute_stride(stride: usize) -> bool {
    stride.is_multiple_of(4) && (4..=256).contains(&stride)
}

/// `packed` is the extension's object on a buffer view, and `data` the bytes that it names.
pub fn unpack(packed: &Value, data: &[u8]) -> ReadResult<Vec<u8>> {
    let count = json::index(&packed["count"]).ok_or(CompressionError::MeshoptNoSize)?;
    let stride = json::index(&packed["byteStride"]).ok_or(CompressionError::MeshoptNoSize)?;
    let decode = match packed["mode"].as_str().unwrap_or_default() {
        "ATTRIBUTES" if is_attribute_stride(stride) => ffi::meshopt_decodeVertexBuffer,
        "TRIANGLES" if matches!(stride, 2 | 4) && count.is_multiple_of(3) => {
            ffi::meshopt_decodeIndexBuffer
        }
        "INDICES" if matches!(stride, 2 | 4) => ffi::meshopt_decodeIndexSequence,
        other => {
            let mode = other.to_owned();
            return Err(CompressionError::MeshoptMode {
                mode,
                count,
                stride,
            }
            .into());
        }
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (packed["filter"].as_str(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("EXPONENTIAL"), _) if is_attribute_stride(stride) => {
            Some(ffi::meshopt_decodeFilterExp)
        }
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (Some(other), _) => {
            let filter = other.to_owned();
            return Err(CompressionError::MeshoptFilter { filter, stride }.into());
        }
    };
    // The limits have bounded this product.
    let size = count * stride;
    // The buffer is made of words, because the decoders write aligned integers.
    let mut words = vec![0u32; size.div_ceil(4)];
    let destination = words.as_mut_ptr().cast();
    // SAFETY: `words` holds `count * stride` bytes, and the decoders check `data` against its
    // length.
    let status = unsafe { decode(destination, count, stride, data.as_ptr(), data.len()) };
    if status != 0 {
        return Err(CompressionError::MeshoptDamaged.into());
    }
    if let Some(filter) = filter {
        // SAFETY: the same buffer, and a stride that this filter accepts.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..size].to_vec())
}

/// Compresses vertex data in the version that the extension called `name` allows.
pub fn pack(name: &str, bytes: &[u8], stride: usize) -> ReadResult<Vec<u8>> {
    const DEFAULT_LEVEL: i32 = 2;
    if !is_attribute_stride(stride) {
        return Err(CompressionError::MeshoptStride { stride }.into());
    }
    let count = bytes.len() / stride;
    let version = i32::from(name.starts_with("KHR"));
    // SAFETY: `bytes` holds `count * stride` bytes, and the encoder stays within `out.len()`.
    unsafe {
        let mut out = vec![0; ffi::meshopt_encodeVertexBufferBound(count, stride)];
        let length = ffi::meshopt_encodeVertexBufferLevel(
            out.as_mut_ptr(),
            out.len(),
            bytes.as_ptr().cast(),
            count,
            stride,
            DEFAULT_LEVEL,
            version,
        );
        out.truncate(length);
        Ok(out)
    }
}
