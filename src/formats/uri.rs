//! Turns a URI from a file into bytes or a path. Nothing here touches the network, and only regular
//! files at relative paths are found.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::ReadResult;
use super::error::UriError;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub fn is_data(uri: &str) -> bool {
    const SCHEME: &str = "data:";
    uri.get(..SCHEME.len())
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case(SCHEME))
}

pub fn decode_data(uri: &str) -> ReadResult<Vec<u8>> {
    let (header, payload) = uri.split_once(',').ok_or(UriError::NoComma)?;
    let unescaped = || percent_decode_str(payload);
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(unescaped().collect());
    }
    if let Ok(bytes) = BASE64.decode(payload) {
        return Ok(bytes);
    }
    // Some exporters escape the payload, or break it into lines.
    let cleaned: Vec<u8> = unescaped()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    Ok(BASE64.decode(cleaned).map_err(UriError::Base64)?)
}

/// A data URI for `bytes` with the media type that `like` has.
pub fn encode_data(like: &str, bytes: &[u8]) -> String {
    let media_type = like
        .split([';', ','])
        .next()
        .unwrap_or("data:application/octet-stream");
    format!("{media_type};base64,{}", BASE64.encode(bytes))
}

pub fn from_file_name(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~')
        .remove(b'/');
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// The file that `uri` names, relative to `folder`, spelled as it is on disk.
pub fn locate(folder: &Path, uri: &str) -> ReadResult<PathBuf> {
    let decoded = percent_decode_str(uri).decode_utf8_lossy().into_owned();
    if decoded.starts_with(['/', '\\']) || has_scheme(&decoded) {
        return Err(UriError::NotRelative { uri: decoded }.into());
    }
    // The second try is for exporters that write a name with a % in it unescaped.
    let Some(found) = find(folder, &decoded).or_else(|| find(folder, uri)) else {
        return Err(UriError::Missing { uri: decoded }.into());
    };
    if !folder.join(&found).is_file() {
        return Err(UriError::NotRegularFile { uri: decoded }.into());
    }
    Ok(found)
}

/// A drive letter counts as a scheme too.
fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|each| each.is_ascii_alphanumeric() || "+-.".contains(each))
    })
}

/// Follows a relative path name by name, and ignores case where the exact name is missing.
fn find(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for name in relative
        .split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
    {
        // On Windows, pushing "C:" would discard the path so far.
        if !matches!(
            Path::new(name).components().next()?,
            Component::Normal(_) | Component::ParentDir
        ) {
            return None;
        }
        let parent = folder.join(&found);
        if parent.join(name).exists() {
            found.push(name);
        } else {
            found.push(entry_ignoring_case(&parent, name)?);
        }
    }
    Some(found)
}

/// Of several matches the first in order is taken, so that every run finds the same one.
fn entry_ignoring_case(folder: &Path, name: &str) -> Option<OsString> {
    let wanted = name.to_lowercase();
    let entries = folder.read_dir().ok()?.flatten();
    entries
        .map(|entry| entry.file_name())
        .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
        .min()
}

/// The folder that a model's URIs start from.
pub fn folder_of(model: &Path) -> &Path {
    model
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
