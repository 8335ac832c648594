//! Decodes accessors. Every range is checked when one is made, so reading it cannot fail.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{Accessor as Declared, ComponentType};
use gltf::json::validation::Checked;

use super::json;
use super::source::Source;
use crate::formats::ReadResult;
use crate::formats::error::AccessorError;
use crate::model::{Bytes, Indices};

/// The type of an accessor's numbers. Each value is glTF's `componentType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 when normalized.
    pub fn unit(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }

    pub fn write(self, value: f32, out: &mut Vec<u8>) {
        match self {
            Self::F32 => out.extend(value.to_le_bytes()),
            _ => out.extend(&(value.round() as i64).to_le_bytes()[..self.size()]),
        }
    }

    fn of(declared: ComponentType) -> Self {
        match declared {
            ComponentType::I8 => Self::I8,
            ComponentType::U8 => Self::U8,
            ComponentType::I16 => Self::I16,
            ComponentType::U16 => Self::U16,
            ComponentType::U32 => Self::U32,
            ComponentType::F32 => Self::F32,
        }
    }
}

/// Where the elements of an accessor lie in a buffer view.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub view: usize,
    pub offset: usize,
    pub stride: usize,
    pub count: usize,
    pub element_size: usize,
}

impl Place {
    /// Elements that follow each other without gaps.
    fn packed(view: usize, offset: u64, count: usize, element_size: usize) -> Self {
        Self {
            view,
            offset: saturated(offset),
            stride: element_size,
            count,
            element_size,
        }
    }

    /// The bytes from the start of the first element to the end of the last.
    pub fn length(&self) -> usize {
        self.count.checked_sub(1).map_or(0, |last| {
            last.saturating_mul(self.stride)
                .saturating_add(self.element_size)
        })
    }

    /// `at` is the accessor that lies here, for the error.
    fn bytes(&self, source: &Source, at: usize) -> ReadResult<Bytes> {
        let view = self.view;
        let whole = source
            .view(view)
            .map_err(|cause| AccessorError::UnreadableView {
                at,
                cause: Box::new(cause),
            })?;
        let bytes = whole.slice(self.offset, self.length());
        Ok(bytes.ok_or(AccessorError::PastEndOfView { at, view })?)
    }
}

fn saturated(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

/// An accessor's shape and places, without its data.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub count: usize,
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
    pub dense: Option<Place>,
    /// The place of the sparse indices, their type, and the place of the values.
    pub sparse: Option<(Place, Component, Place)>,
}

impl Layout {
    pub fn of(source: &Source, at: usize) -> ReadResult<Self> {
        let declared: Declared = source.entry("accessors", at)?;
        let Checked::Valid(component) = declared.component_type else {
            return Err(AccessorError::UnknownType { at }.into());
        };
        let Checked::Valid(shape) = declared.type_ else {
            return Err(AccessorError::UnknownType { at }.into());
        };
        let mut layout = Self {
            count: saturated(declared.count.0),
            width: shape.multiplicity(),
            component: Component::of(component.0),
            normalized: declared.normalized,
            dense: None,
            sparse: None,
        };
        if let Some(view) = declared.buffer_view {
            let offset = declared.byte_offset.unwrap_or_default().0;
            let mut place =
                Place::packed(view.value(), offset, layout.count, layout.element_size());
            match json::index(&source.json["bufferViews"][place.view]["byteStride"]) {
                None | Some(0) => {}
                Some(stride) if stride >= place.element_size => place.stride = stride,
                Some(_) => return Err(AccessorError::WiderThanStride { at }.into()),
            }
            layout.dense = Some(place);
        }
        if let Some(sparse) = &declared.sparse {
            layout.set_sparse(sparse, at)?;
        }
        Ok(layout)
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }

    fn set_sparse(&mut self, sparse: &Sparse, at: usize) -> ReadResult<()> {
        let Checked::Valid(index_type) = sparse.indices.component_type else {
            return Err(AccessorError::UnknownSparseIndexType { at }.into());
        };
        let index_type = Component::of(index_type.0);
        let count = saturated(sparse.count.0);
        let indices = Place::packed(
            sparse.indices.buffer_view.value(),
            sparse.indices.byte_offset.0,
            count,
            index_type.size(),
        );
        let values = Place::packed(
            sparse.values.buffer_view.value(),
            sparse.values.byte_offset.0,
            count,
            self.element_size(),
        );
        self.sparse = Some((indices, index_type, values));
        Ok(())
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let sparse = self
            .sparse
            .into_iter()
            .flat_map(|(indices, _, values)| [indices, values]);
        self.dense.into_iter().chain(sparse)
    }
}

pub struct Accessor {
    pub count: usize,
    /// How many numbers make one element.
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
    /// Bytes and their stride. Without them every element is zero.
    dense: Option<(Bytes, usize)>,
    /// Elements that replace those at these indices, tightly packed.
    sparse: Option<(Vec<u32>, Bytes)>,
}

impl Accessor {
    pub fn read(source: &Source, at: usize) -> ReadResult<Self> {
        let layout = Layout::of(source, at)?;
        let dense = match layout.dense {
            Some(place) => Some((place.bytes(source, at)?, place.stride)),
            None => None,
        };
        Ok(Self {
            count: layout.count,
            width: layout.width,
            component: layout.component,
            normalized: layout.normalized,
            dense,
            sparse: Self::read_sparse(source, at, &layout)?,
        })
    }

    fn read_sparse(
        source: &Source,
        at: usize,
        layout: &Layout,
    ) -> ReadResult<Option<(Vec<u32>, Bytes)>> {
        let Some((indices, index_type, values)) = layout.sparse else {
            return Ok(None);
        };
        let count = layout.count;
        if indices.count > count {
            return Err(AccessorError::TooManySparseElements { at }.into());
        }
        let indices = Self::packed(indices.bytes(source, at)?, index_type, 1, false)
            .map(|accessor| accessor.integers())
            .filter(|indices| indices.iter().all(|&index| (index as usize) < count))
            .ok_or(AccessorError::SparseIndexOutOfRange { at, count })?;
        Ok(Some((indices, values.bytes(source, at)?)))
    }

    /// An accessor over elements that follow each other without gaps. `None` if `width` is zero.
    pub fn packed(
        bytes: Bytes,
        component: Component,
        width: usize,
        normalized: bool,
    ) -> Option<Self> {
        let stride = width * component.size();
        let count = bytes.len().checked_div(stride)?;
        Some(Self {
            count,
            width,
            component,
            normalized,
            dense: Some((bytes, stride)),
            sparse: None,
        })
    }

    /// Fails unless the elements are this wide and, where given, this many.
    pub fn shaped(self, widths: &[usize], count: Option<usize>) -> ReadResult<Self> {
        if !widths.contains(&self.width) {
            let error = AccessorError::WrongWidth {
                found: self.width,
                expected: widths[0],
            };
            return Err(error.into());
        }
        if let Some(vertex_count) = count
            && vertex_count != self.count
        {
            let found = self.count;
            return Err(AccessorError::WrongCount {
                found,
                vertex_count,
            }
            .into());
        }
        Ok(self)
    }

    /// The same elements without a sparse part, so that windows of them are cheap.
    pub fn densified(self) -> Self {
        if self.sparse.is_none() && self.dense.is_some() {
            return self;
        }
        let bytes = self.element_bytes();
        Self {
            dense: Some((bytes.into(), self.width * self.component.size())),
            sparse: None,
            ..self
        }
    }

    /// All the elements, tightly packed.
    pub fn element_bytes(&self) -> Vec<u8> {
        match self.component.size() {
            1 => self.decode(|bytes: [u8; 1]| bytes).into_flattened(),
            2 => self.decode(|bytes: [u8; 2]| bytes).into_flattened(),
            _ => self.decode(|bytes: [u8; 4]| bytes).into_flattened(),
        }
    }

    /// Some elements of a densified accessor.
    pub fn window(&self, elements: std::ops::Range<usize>) -> Self {
        let rest = |(bytes, stride): &(Bytes, usize)| {
            let start = elements.start * stride;
            let bytes = bytes.slice(start, bytes.len().checked_sub(start)?)?;
            Some((bytes, *stride))
        };
        Self {
            count: elements.len(),
            dense: self.dense.as_ref().and_then(rest),
            sparse: None,
            ..*self
        }
    }

    pub fn sparse_indices(&self) -> &[u32] {
        self.sparse.as_ref().map_or(&[], |(indices, _)| indices)
    }

    /// The values that the numbers stand for.
    pub fn floats(&self) -> Vec<f32> {
        let mut values = self.stored_values();
        if self.normalized && self.component != Component::F32 {
            let unit = self.component.unit();
            for value in &mut values {
                *value = (*value / unit).max(-1.0);
            }
        }
        values
    }

    /// The numbers themselves, whether or not the accessor is normalized.
    pub fn stored_values(&self) -> Vec<f32> {
        match self.component {
            Component::I8 => self.decode(|bytes| f32::from(i8::from_le_bytes(bytes))),
            Component::U8 => self.decode(|bytes| f32::from(u8::from_le_bytes(bytes))),
            Component::I16 => self.decode(|bytes| f32::from(i16::from_le_bytes(bytes))),
            Component::U16 => self.decode(|bytes| f32::from(u16::from_le_bytes(bytes))),
            Component::U32 => self.decode(|bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.decode(f32::from_le_bytes),
        }
    }

    /// Tightly packed 32-bit indices stay in the file's bytes where they can, without a copy.
    pub fn indices(&self) -> Indices {
        if let Some((bytes, stride)) = &self.dense
            && self.component == Component::U32
            && *stride == size_of::<u32>()
            && self.sparse.is_none()
            && let Some(indices) = Indices::in_file(bytes.clone())
        {
            return indices;
        }
        self.integers().into()
    }

    /// Signed types are read as unsigned, which is what exporters that misdeclare them mean.
    pub fn integers(&self) -> Vec<u32> {
        match self.component {
            Component::I8 | Component::U8 => {
                self.decode(|bytes| u32::from(u8::from_le_bytes(bytes)))
            }
            Component::I16 | Component::U16 => {
                self.decode(|bytes| u32::from(u16::from_le_bytes(bytes)))
            }
            Component::U32 => self.decode(u32::from_le_bytes),
            Component::F32 => self.decode(|bytes| f32::from_le_bytes(bytes) as u32),
        }
    }

    fn decode<T: Copy + Default, const SIZE: usize>(
        &self,
        read: impl Fn([u8; SIZE]) -> T + Copy,
    ) -> Vec<T> {
        let element_size = self.width * SIZE;
        let fill = |element: &mut [T], bytes: &[u8]| {
            for (value, &bytes) in element.iter_mut().zip(bytes.as_chunks().0) {
                *value = read(bytes);
            }
        };
        let mut values = vec![T::default(); self.count * self.width];
        match &self.dense {
            Some((bytes, stride)) if *stride == element_size => fill(&mut values, bytes),
            Some((bytes, stride)) => {
                let elements = values.chunks_exact_mut(self.width);
                for (to, from) in elements.zip(bytes.chunks(*stride)) {
                    fill(to, from);
                }
            }
            None => {}
        }
        if let Some((indices, bytes)) = &self.sparse {
            for (&index, from) in indices.iter().zip(bytes.chunks_exact(element_size)) {
                let start = index as usize * self.width;
                fill(&mut values[start..][..self.width], from);
            }
        }
        values
    }
}
