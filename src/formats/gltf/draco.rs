//! `KHR_draco_mesh_compression`.

use std::collections::BTreeSet;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use serde_json::Value;

use super::accessor::{Accessor, Component};
use super::json;
use super::source::Source;
use crate::formats::Reading;
use crate::formats::limits::{MAX_FILE_BYTES, MAX_INDICES, MAX_VERTICES};

pub const NAME: &str = super::primitives::DRACO;

/// The accessors whose numbers lie in some primitive's Draco stream.
pub fn accessors_in_streams(root: &Value) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for primitive in json::list(&root["meshes"])
        .iter()
        .flat_map(|mesh| json::list(&mesh["primitives"]))
    {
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
pub fn decode<'s>(source: &'s Source, primitive: &'s Value) -> Reading<Option<Decoded<'s>>> {
    let extension = &primitive["extensions"][NAME];
    if !extension.is_object() {
        return Ok(None);
    }
    let bytes = source.view(
        json::index(&extension["bufferView"]).ok_or("its Draco data names no buffer view")?,
    )?;
    // The file's limits were checked on what the accessors claim, so hold the stream near that.
    // Encoders split and drop a few vertices, so the two need not agree exactly.
    let claimed = |accessor: &Value| {
        let count = json::index(accessor)
            .and_then(|at| json::index(&source.json["accessors"][at]["count"]));
        count.unwrap_or(0).saturating_mul(4).saturating_add(1024)
    };
    let points = claimed(&primitive["attributes"]["POSITION"]).min(MAX_VERTICES);
    let limits = DecodeLimits::default()
        .with_max_points(points as u64)
        .with_max_faces(
            claimed(&primitive["indices"])
                .max(points)
                .min(MAX_INDICES / 3) as u64,
        )
        .with_max_decoded_bytes(points.saturating_mul(1024).min(MAX_FILE_BYTES) as u64);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(
            &mut DecoderBuffer::new(&bytes).with_limits(limits),
            &mut mesh,
        )
        .map_err(|error| format!("its Draco data is damaged: {error}"))?;
    Ok(Some(Decoded {
        source,
        primitive,
        mesh,
    }))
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
    pub fn attribute(&self, name: &str) -> Option<Reading<Accessor>> {
        let id = json::index(&self.primitive["extensions"][NAME]["attributes"][name])?;
        Some(
            self.read(name, id)
                .ok_or_else(|| format!("its Draco data has no usable {name}")),
        )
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
        let (size, stride) = (
            width * component.size(),
            usize::try_from(attribute.byte_stride()).ok()?,
        );
        let mut bytes = Vec::new();
        for point in 0..self.mesh.num_points() as u32 {
            let start =
                (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
            bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
        }
        let declared = self
            .source
            .list("accessors")
            .get(json::index(&self.primitive["attributes"][name])?)?;
        declared.is_object().then_some(())?;
        Accessor::packed(
            bytes.into(),
            component,
            width,
            declared["normalized"] == true,
        )
    }
}
