//! Recognizes, decodes and encodes images, and makes their mipmaps.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;

use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use rayon::iter::Either;
use rayon::prelude::*;

use super::error::TextureError;
use super::{ReadError, ReadResult, read};
use crate::model::{Bitmap, Image, ImageSource, Revision, Rig, TextureKey, Textures};

const MAX_ENCODED_BYTES: usize = 512 << 20;
const MAX_DECODED_BYTES: u64 = 1 << 30;
const MAX_SIDE: u32 = 16_384;
/// Larger levels are dropped: they cost hundreds of megabytes and show nothing about a skin.
const MAX_KEPT_SIDE: u32 = 4096;

/// The media type of an encoded image, from its first bytes.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(b"\x89PNG") {
        Some("image/png")
    } else if bytes.starts_with(b"\xFF\xD8\xFF") {
        Some("image/jpeg")
    } else if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP") {
        Some("image/webp")
    } else if bytes.starts_with(b"\xABKTX 20") {
        Some("image/ktx2")
    } else {
        None
    }
}

/// Every image that a material uses, and a warning for each that could not be decoded.
pub fn decode_textures(rig: &Rig) -> (Textures, Vec<String>) {
    let keys: BTreeSet<TextureKey> = rig
        .materials
        .iter()
        .flat_map(|material| material.textures)
        .flatten()
        .map(|used| used.key)
        .collect();
    let decoded = keys.into_par_iter().filter_map(|key| {
        let Image { label, source } = &rig.images[key.image];
        Some(match decode(source.as_ref()?, key.srgb) {
            Ok(bitmap) => Either::Left((key, bitmap)),
            Err(cause) => Either::Right(format!("{label} is not shown: {cause}")),
        })
    });
    let (bitmaps, warnings): (BTreeMap<_, _>, Vec<_>) = decoded.partition_map(|either| either);
    let textures = Textures {
        revision: Revision::next(),
        bitmaps: Arc::new(bitmaps),
    };
    (textures, warnings)
}

/// `srgb` says that the image holds colours, which must be averaged as light, not as numbers.
fn decode(source: &ImageSource, srgb: bool) -> ReadResult<Bitmap> {
    let bytes = match source {
        ImageSource::Embedded(bytes) => bytes.clone(),
        ImageSource::File(path) => read::read_file(path, MAX_ENCODED_BYTES)?,
    };
    let mut level = pixels(&bytes)?;
    while level.width().max(level.height()) > MAX_KEPT_SIDE {
        level = halve(&level, srgb);
    }
    let (width, height) = level.dimensions();
    let levels = std::iter::successors(Some(level), |level| {
        (level.dimensions() != (1, 1)).then(|| halve(level, srgb))
    });
    Ok(Bitmap {
        width,
        height,
        levels: levels.map(RgbaImage::into_raw).collect(),
    })
}

pub fn pixels(bytes: &[u8]) -> ReadResult<RgbaImage> {
    let pixels = match image_type(bytes) {
        Some("image/ktx2") => decode_ktx2(bytes)?,
        _ => decode_common(bytes, None).map_err(codec_error)?,
    };
    if pixels.is_empty() {
        Err(TextureError::NoPixels.into())
    } else {
        Ok(pixels)
    }
}

/// Encodes an image anew as PNG, which every engine reads.
pub fn to_png(bytes: &[u8]) -> ReadResult<Vec<u8>> {
    encode_png(&pixels(bytes)?)
}

/// Like [`to_png`], for a format that only the file's name tells, such as TGA.
pub fn named_to_png(bytes: &[u8], name: &str) -> ReadResult<Vec<u8>> {
    let format = ImageFormat::from_path(name).ok();
    encode_png(&decode_common(bytes, format).map_err(codec_error)?)
}

pub fn encode_png(pixels: &RgbaImage) -> ReadResult<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    pixels
        .write_to(&mut png, ImageFormat::Png)
        .map_err(codec_error)?;
    Ok(png.into_inner())
}

fn codec_error(error: image::ImageError) -> ReadError {
    TextureError::Codec(Arc::new(error)).into()
}

fn decode_common(bytes: &[u8], named: Option<ImageFormat>) -> image::ImageResult<RgbaImage> {
    let mut reader =
        ImageReader::with_format(Cursor::new(bytes), named.unwrap_or(ImageFormat::Png))
            .with_guessed_format()?;
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    Ok(reader.decode()?.into_rgba8())
}

fn decode_ktx2(bytes: &[u8]) -> ReadResult<RgbaImage> {
    let transcoder = basisu::Transcoder::new(bytes).map_err(TextureError::Basis)?;
    let (width, height) = transcoder.base_dimensions();
    if width.max(height) > MAX_SIDE {
        return Err(TextureError::TooLarge {
            width,
            height,
            limit: MAX_SIDE,
        }
        .into());
    }
    let pixels = transcoder
        .transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
        .map_err(TextureError::Basis)?;
    Ok(RgbaImage::from_raw(width, height, pixels).ok_or(TextureError::TooFewPixels)?)
}

/// The next mipmap level, by a box filter.
fn halve(level: &RgbaImage, srgb: bool) -> RgbaImage {
    let (width, height) = level.dimensions();
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let texels = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| {
            let column = (x * 2 + right).min(width - 1);
            let row = (y * 2 + down).min(height - 1);
            level.get_pixel(column, row).0
        });
        average(texels, srgb)
    })
}

#[inline]
fn average(texels: [[u8; 4]; 4], srgb: bool) -> image::Rgba<u8> {
    const ALPHA: usize = 3;
    image::Rgba(std::array::from_fn(|channel| {
        let values = texels.map(|texel| f32::from(texel[channel]));
        // Squares stand in for the sRGB curve. They are within a few levels of it, at a fraction of
        // the cost.
        let mean = if srgb && channel != ALPHA {
            (values.iter().map(|value| value * value).sum::<f32>() / 4.0).sqrt()
        } else {
            values.iter().sum::<f32>() / 4.0
        };
        (mean + 0.5) as u8
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(picture: &image::RgbImage, format: ImageFormat) -> ImageSource {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        ImageSource::Embedded(bytes.into_inner().into())
    }

    #[test]
    fn png_jpeg_and_webp_decode_with_every_mipmap() {
        let picture = image::RgbImage::from_pixel(8, 4, image::Rgb([200, 100, 50]));
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
            let bitmap = decode(&encoded(&picture, format), true).unwrap();
            assert_eq!(
                bitmap.levels.iter().map(Vec::len).collect::<Vec<_>>(),
                [128, 32, 8, 4]
            );
            assert!(
                bitmap.levels[3]
                    .iter()
                    .zip([200, 100, 50, 255])
                    .all(|(&found, expected)| found.abs_diff(expected) <= 3),
                "{format:?}"
            );
        }
    }

    /// The files are 16 by 16 pixels in four flat quadrants, encoded by `basisu -ktx2` with and
    /// without `-uastc`.
    #[test]
    fn both_kinds_of_ktx2_decode_the_right_way_up() {
        let quadrants = [
            [200, 100, 50, 255],
            [30, 60, 220, 255],
            [20, 180, 90, 255],
            [240, 240, 240, 255],
        ];
        for file in [
            &include_bytes!("../../tests/textures/quadrants-etc1s.ktx2")[..],
            include_bytes!("../../tests/textures/quadrants-uastc.ktx2"),
        ] {
            let bitmap = decode(&ImageSource::Embedded(file.to_vec().into()), true).unwrap();
            let two_by_two = &bitmap.levels[3];
            assert_eq!(
                (bitmap.width, bitmap.height, two_by_two.len()),
                (16, 16, 16)
            );
            let is_near = |(&found, &expected): (&u8, &u8)| found.abs_diff(expected) <= 8;
            assert!(
                two_by_two.iter().zip(quadrants.as_flattened()).all(is_near),
                "{two_by_two:?}"
            );
        }
    }

    #[test]
    fn colours_are_averaged_as_light_and_data_as_numbers() {
        let black_and_white = encoded(
            &image::RgbImage::from_fn(2, 1, |x, _| image::Rgb([x as u8 * 255; 3])),
            ImageFormat::Png,
        );
        assert_eq!(
            [true, false].map(|srgb| decode(&black_and_white, srgb).unwrap().levels[1][0]),
            [180, 128]
        );
    }

    #[test]
    fn a_damaged_image_gives_its_cause() {
        for start in [&b"\x89PNG\r\n\x1a\n"[..], b"\xABKTX 20\xBB\r\n\x1a\n"] {
            let bytes = ImageSource::Embedded([start, &[7; 90]].concat().into());
            assert!(decode(&bytes, true).is_err_and(|cause| cause.to_string().len() > 10));
        }
    }
}
