//! Decodes primitives that are stored with `KHR_draco_mesh_compression`.

use std::collections::BTreeSet;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use serde_json::Value;

use super::accessor::{Accessor, Component};
use super::json;
use super::source::Source;
use crate::formats::ReadResult;
use crate::formats::error::CompressionError;
use crate::formats::limits::{MAX_FILE_BYTES, MAX_INDICES, MAX_VERTICES};

pub const NAME: &str = super::primitives::DRACO;

/// Encoders split and drop a few vertices, so a stream need not agree with its accessors exactly.
/// It may hold this many times what they claim, and this many more.
const CLAIM_FACTOR: usize = 4;
const CLAIM_MARGIN: usize = 1024;
const MAX_BYTES_PER_POINT: usize = 1024;

/// The accessors whose numbers lie in some primitive's Draco stream.
pub fn accessors_in_streams(root: &Value) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let meshes = json::list(&root["meshes"]).iter();
    for primitive in meshes.flat_map(|mesh| json::list(&mesh["primitives"])) {
        let extension = &primitive["extensions"][NAME];
        let attributes =
            json::members(&extension["attributes"]).map(|(name, _)| &primitive["attributes"][name]);
        let indices = extension.is_object().then(|| &primitive["indices"]);
        found.extend(attributes.chain(indices).filter_map(json::index));
    }
    found
}

pub struct Decoded<'s> {
    source: &'s Source,
    primitive: &'s Value,
    mesh: Mesh,
}

/// `None` for a primitive that is not compressed.
pub fn decode<'s>(source: &'s Source, primitive: &'s Value) -> ReadResult<Option<Decoded<'s>>> {
    let extension = &primitive["extensions"][NAME];
    if !extension.is_object() {
        return Ok(None);
    }
    let view = json::index(&extension["bufferView"]).ok_or(CompressionError::DracoNoView)?;
    let bytes = source.view(view)?;
    let mut stream = DecoderBuffer::new(&bytes).with_limits(decode_limits(source, primitive));
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut stream, &mut mesh)
        .map_err(CompressionError::DracoDamaged)?;
    Ok(Some(Decoded {
        source,
        primitive,
        mesh,
    }))
}

/// The file's limits were checked on what the accessors claim, so the stream is held near that.
fn decode_limits(source: &Source, primitive: &Value) -> DecodeLimits {
    let allowed = |accessor: &Value| {
        let claimed = json::index(accessor)
            .and_then(|at| json::index(&source.json["accessors"][at]["count"]))
            .unwrap_or(0);
        claimed
            .saturating_mul(CLAIM_FACTOR)
            .saturating_add(CLAIM_MARGIN)
    };
    let points = allowed(&primitive["attributes"]["POSITION"]).min(MAX_VERTICES);
    let faces = allowed(&primitive["indices"])
        .max(points)
        .min(MAX_INDICES / 3);
    let bytes = points
        .saturating_mul(MAX_BYTES_PER_POINT)
        .min(MAX_FILE_BYTES);
    DecodeLimits::default()
        .with_max_points(points as u64)
        .with_max_faces(faces as u64)
        .with_max_decoded_bytes(bytes as u64)
}

impl Decoded<'_> {
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        let names = json::members(&self.primitive["extensions"][NAME]["attributes"])
            .map(|(name, _)| name.as_str());
        names.filter(|name| !self.primitive["attributes"][name].is_null())
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh
            .faces()
            .iter()
            .flatten()
            .map(|point| point.0)
            .collect()
    }

    /// `None` for an attribute that is stored outside the stream.
    pub fn attribute(&self, name: &str) -> Option<ReadResult<Accessor>> {
        let id = json::index(&self.primitive["extensions"][NAME]["attributes"][name])?;
        let unusable = || CompressionError::DracoNoAttribute {
            attribute: name.to_owned(),
        };
        Some(self.read(name, id).ok_or_else(|| unusable().into()))
    }

    fn read(&self, name: &str, id: usize) -> Option<Accessor> {
        let attribute = self.mesh.attribute_by_unique_id(u32::try_from(id).ok()?)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return None,
        };
        let width = usize::from(attribute.num_components());
        let size = width * component.size();
        let stride = usize::try_from(attribute.byte_stride()).ok()?;
        let mut bytes = Vec::new();
        for point in 0..self.mesh.num_points() as u32 {
            let start =
                (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
            bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
        }
        let declared = self
            .source
            .referred("accessors", &self.primitive["attributes"][name])?;
        if !declared.is_object() {
            return None;
        }
        let normalized = declared["normalized"] == true;
        Accessor::packed(bytes.into(), component, width, normalized)
    }
}
