//! Turns a URI from a file into bytes or a path. Nothing here touches the network, and only regular
//! files at relative paths are found.

use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Reading;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub fn is_data(uri: &str) -> bool {
    uri.get(..5)
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub fn decode_data(uri: &str) -> Reading<Vec<u8>> {
    let (header, payload) = uri.split_once(',').ok_or("its data URI has no comma")?;
    let unescaped = || percent_decode_str(payload);
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(unescaped().collect());
    }
    BASE64
        .decode(payload)
        .or_else(|_| {
            BASE64.decode(
                unescaped()
                    .filter(|byte| !byte.is_ascii_whitespace())
                    .collect::<Vec<_>>(),
            )
        })
        .map_err(|error| format!("its embedded data is not valid base64: {error}"))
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
pub fn locate(folder: &Path, uri: &str) -> Reading<PathBuf> {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    if decoded.starts_with(['/', '\\']) || has_scheme(&decoded) {
        return Err(format!(
            "\"{decoded}\" is not a relative path. Rigscope reads no absolute path and nothing from the \
             network: put the file beside the model and name it there"
        ));
    }
    // The second try is for exporters that write a name with a % in it unescaped.
    let found = find(folder, &decoded).or_else(|| find(folder, uri));
    let found = found.ok_or_else(|| {
        format!("\"{decoded}\" is missing. Put it beside the model, or export as .glb")
    })?;
    if !folder.join(&found).is_file() {
        return Err(format!("\"{decoded}\" is not a regular file"));
    }
    Ok(found)
}

/// True for a drive letter too.
fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|each| each.is_ascii_alphanumeric() || "+-.".contains(each))
    })
}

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
            let wanted = name.to_lowercase();
            let names = parent
                .read_dir()
                .ok()?
                .flatten()
                .map(|entry| entry.file_name());
            found.push(
                names
                    .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
                    .min()?,
            );
        }
    }
    Some(found)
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
