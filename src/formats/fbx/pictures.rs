//! The pictures of textures, which go into the GLB as they are or packed into the channels that
//! glTF reads.

use std::collections::BTreeMap;
use std::path::Path;

use image::RgbaImage;
use image::imageops::{self, FilterType};
use serde_json::json;

use crate::formats::error::FbxError;
use crate::formats::gltf::builder::{Glb, Usage};
use crate::formats::limits::MAX_FILE_BYTES;
use crate::formats::{ReadResult, read, texture, uri};
use crate::model::Bytes;

const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;
pub const ALPHA: usize = 3;

/// A grey picture that fills one channel of an image.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub picture: &'a ufbx::Texture,
    pub channel: usize,
    pub is_inverted: bool,
}

/// What an image is made from. Pictures go by the FBX file's numbers for them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ImageKey {
    colours: Option<u32>,
    layers: Vec<LayerKey>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LayerKey {
    picture: u32,
    channel: usize,
    is_inverted: bool,
}

impl Layer<'_> {
    fn key(&self) -> LayerKey {
        LayerKey {
            picture: self.picture.file_index,
            channel: self.channel,
            is_inverted: self.is_inverted,
        }
    }
}

pub struct Pictures<'a> {
    /// Where pictures that are not embedded are looked for.
    folder: Option<&'a Path>,
    /// The index of each image written so far, or `None` if it could not be made.
    images: BTreeMap<ImageKey, Option<usize>>,
    /// The bytes of each picture by the FBX file's number, or `None` if it could not be read.
    files: BTreeMap<u32, Option<Bytes>>,
    pub warnings: Vec<String>,
}

impl<'a> Pictures<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self {
            folder,
            images: BTreeMap::new(),
            files: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    /// Warns once of a picture that cannot be read.
    pub fn is_readable(&mut self, picture: &ufbx::Texture) -> bool {
        self.file(picture).is_some()
    }

    /// An image with the `colours`, or else white, and the layers in their channels.
    pub fn image(
        &mut self,
        glb: &mut Glb,
        colours: Option<&ufbx::Texture>,
        layers: &[Layer],
    ) -> ReadResult<Option<usize>> {
        let Some(first) = colours.or(layers.first().map(|layer| layer.picture)) else {
            return Ok(None);
        };
        let key = ImageKey {
            colours: colours.map(|picture| picture.file_index),
            layers: layers.iter().map(Layer::key).collect(),
        };
        if let Some(&known) = self.images.get(&key) {
            return Ok(known);
        }
        let bytes = if layers.is_empty() {
            self.file(first)
        } else {
            self.packed(colours, layers)
        };
        let mut image = None;
        if let Some(bytes) = bytes {
            let view = glb.view(&bytes, Usage::Other)?;
            let entry = json!({
                "name": file_name(first),
                "bufferView": view,
                "mimeType": texture::image_type(&bytes),
            });
            image = Some(glb.push("images", entry));
        }
        self.images.insert(key, image);
        Ok(image)
    }

    /// The picture's bytes as PNG or JPEG.
    fn file(&mut self, picture: &ufbx::Texture) -> Option<Bytes> {
        if let Some(known) = self.files.get(&picture.file_index) {
            return known.clone();
        }
        let bytes = bytes_of(picture, self.folder)
            .and_then(|bytes| in_core_format(bytes, file_name(picture)));
        let bytes = self.or_warning(picture, bytes);
        self.files.insert(picture.file_index, bytes.clone());
        bytes
    }

    fn pixels(&mut self, picture: &ufbx::Texture) -> Option<RgbaImage> {
        let bytes = self.file(picture)?;
        self.or_warning(picture, texture::pixels(&bytes))
    }

    fn or_warning<T>(&mut self, picture: &ufbx::Texture, outcome: ReadResult<T>) -> Option<T> {
        if let Err(cause) = &outcome {
            let name = file_name(picture);
            self.warnings
                .push(format!("texture \"{name}\" is left out: {cause}"));
        }
        outcome.ok()
    }

    /// A PNG as large as the largest of its pictures.
    fn packed(&mut self, colours: Option<&ufbx::Texture>, layers: &[Layer]) -> Option<Bytes> {
        let mut packed = match colours {
            Some(colours) => self.pixels(colours)?,
            None => RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into()),
        };
        for layer in layers {
            if let Some(grey) = self.pixels(layer.picture) {
                packed = with_layer(packed, grey, layer);
            }
        }
        texture::encode_png(&packed).ok().map(Bytes::from)
    }
}

/// Fills the layer's channel of `packed` from `grey`, at the larger of their sizes.
fn with_layer(packed: RgbaImage, grey: RgbaImage, layer: &Layer) -> RgbaImage {
    // A cut-out may be in the picture's own alpha, and not in its shades.
    let from_channel = match layer.channel {
        ALPHA if grey.pixels().all(|pixel| pixel[ALPHA] == u8::MAX) => RED,
        own => own,
    };
    let width = packed.width().max(grey.width());
    let height = packed.height().max(grey.height());
    let mut packed = resized(packed, width, height);
    let grey = resized(grey, width, height);
    for (to, from) in packed.pixels_mut().zip(grey.pixels()) {
        let level = from[from_channel];
        to[layer.channel] = if layer.is_inverted {
            u8::MAX - level
        } else {
            level
        };
    }
    packed
}

fn resized(picture: RgbaImage, width: u32, height: u32) -> RgbaImage {
    if picture.dimensions() == (width, height) {
        return picture;
    }
    imageops::resize(&picture, width, height, FilterType::Triangle)
}

fn file_name(picture: &ufbx::Texture) -> &str {
    let path: &str = if picture.relative_filename.is_empty() {
        &picture.absolute_filename
    } else {
        &picture.relative_filename
    };
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// An absolute path, or a relative one that leads nowhere, is looked up by its file name beside the
/// model.
fn bytes_of(picture: &ufbx::Texture, folder: Option<&Path>) -> ReadResult<Bytes> {
    if !picture.content.is_empty() {
        return Ok(picture.content.to_vec().into());
    }
    let folder = folder.ok_or(FbxError::MissingTexture)?;
    let paths = [&picture.relative_filename, file_name(picture)].map(uri::from_file_name);
    let relative = paths
        .iter()
        .find_map(|path| uri::locate(folder, path).ok())
        .ok_or(FbxError::MissingTexture)?;
    read::read_file(&folder.join(relative), MAX_FILE_BYTES)
}

/// Converts to PNG whatever glTF cannot hold without an extension.
fn in_core_format(bytes: Bytes, name: &str) -> ReadResult<Bytes> {
    match texture::image_type(&bytes) {
        Some("image/png" | "image/jpeg") => Ok(bytes),
        _ => Ok(texture::named_to_png(&bytes, name)?.into()),
    }
}
