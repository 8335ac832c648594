//! Decodes accessors. Every range is checked when one is made, so reading it cannot fail.

use gltf::json::accessor::{Accessor as Declared, ComponentType};
use gltf::json::validation::Checked;

use super::source::Source;
use crate::formats::Reading;
use crate::model::{Bytes, Indices};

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
    pub fn length(&self) -> usize {
        self.count.checked_sub(1).map_or(0, |last| {
            last.saturating_mul(self.stride)
                .saturating_add(self.element_size)
        })
    }

    fn bytes(&self, source: &Source) -> Reading<Bytes> {
        let bytes = source.view(self.view)?.slice(self.offset, self.length());
        bytes.ok_or_else(|| format!("reaches past the end of bufferViews[{}]", self.view))
    }
}

/// An accessor's shape and places, without its data.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub count: usize,
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
    pub dense: Option<Place>,
    /// The indices with their type, and the values.
    pub sparse: Option<(Place, Component, Place)>,
}

impl Layout {
    pub fn of(source: &Source, at: usize) -> Reading<Self> {
        let declared: Declared = source.entry("accessors", at)?;
        let (Checked::Valid(component), Checked::Valid(shape)) =
            (declared.component_type, declared.type_)
        else {
            return Err(format!("accessors[{at}] has an unknown type"));
        };
        let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        let (component, width, count) = (
            Component::of(component.0),
            shape.multiplicity(),
            size(declared.count.0),
        );
        let packed = |view, offset, count, element_size| Place {
            view,
            offset: size(offset),
            stride: element_size,
            count,
            element_size,
        };
        let element_size = width * component.size();
        let dense = declared.buffer_view.map(|view| {
            let stride =
                super::json::index(&source.json["bufferViews"][view.value()]["byteStride"]);
            let place = packed(
                view.value(),
                declared.byte_offset.unwrap_or_default().0,
                count,
                element_size,
            );
            Place {
                stride: stride.filter(|&stride| stride > 0).unwrap_or(element_size),
                ..place
            }
        });
        if dense.is_some_and(|place| place.stride < element_size) {
            return Err(format!(
                "accessors[{at}] has elements wider than the stride of its buffer view"
            ));
        }
        let sparse = declared.sparse.map(|sparse| {
            let Checked::Valid(index_type) = sparse.indices.component_type else {
                return Err(format!(
                    "accessors[{at}] has sparse indices of an unknown type"
                ));
            };
            let (index_type, count) = (Component::of(index_type.0), size(sparse.count.0));
            let indices = packed(
                sparse.indices.buffer_view.value(),
                sparse.indices.byte_offset.0,
                count,
                index_type.size(),
            );
            let values = packed(
                sparse.values.buffer_view.value(),
                sparse.values.byte_offset.0,
                count,
                element_size,
            );
            Ok((indices, index_type, values))
        });
        Ok(Self {
            count,
            width,
            component,
            normalized: declared.normalized,
            dense,
            sparse: sparse.transpose()?,
        })
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        self.dense.into_iter().chain(
            self.sparse
                .into_iter()
                .flat_map(|(indices, _, values)| [indices, values]),
        )
    }
}

pub struct Accessor {
    pub count: usize,
    /// Numbers in one element.
    pub width: usize,
    pub component: Component,
    pub normalized: bool,
    /// Bytes and their stride. Without them every element is zero.
    dense: Option<(Bytes, usize)>,
    /// Elements that replace those at these indices, tightly packed.
    sparse: Option<(Vec<u32>, Bytes)>,
}

impl Accessor {
    pub fn read(source: &Source, at: usize) -> Reading<Self> {
        let Layout {
            count,
            width,
            component,
            normalized,
            dense,
            sparse,
        } = Layout::of(source, at)?;
        let bytes = |place: Place| {
            place
                .bytes(source)
                .map_err(|cause| match cause.starts_with("bufferViews") {
                    true => format!("accessors[{at}] cannot be read: {cause}"),
                    false => format!("accessors[{at}] {cause}"),
                })
        };
        let dense = dense
            .map(|place| bytes(place).map(|bytes| (bytes, place.stride)))
            .transpose()?;
        let sparse = sparse.map(|(indices, index_type, values)| {
            if indices.count > count {
                return Err(format!(
                    "accessors[{at}] has more sparse elements than elements"
                ));
            }
            let indices =
                Self::packed(bytes(indices)?, index_type, 1, false).map(|each| each.integers());
            match indices.filter(|indices| indices.iter().all(|&index| (index as usize) < count)) {
                Some(indices) => Ok((indices, bytes(values)?)),
                None => Err(format!(
                    "accessors[{at}] has a sparse index beyond its {count} elements"
                )),
            }
        });
        Ok(Self {
            count,
            width,
            component,
            normalized,
            dense,
            sparse: sparse.transpose()?,
        })
    }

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
    pub fn shaped(self, widths: &[usize], count: Option<usize>) -> Reading<Self> {
        if !widths.contains(&self.width) {
            return Err(format!(
                "its elements have {} numbers, not {}",
                self.width, widths[0]
            ));
        }
        match count {
            Some(count) if count != self.count => Err(format!(
                "it has {} elements for {count} vertices",
                self.count
            )),
            _ => Ok(self),
        }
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
            Some((
                bytes.slice(
                    elements.start * stride,
                    bytes.len().checked_sub(elements.start * stride)?,
                )?,
                *stride,
            ))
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
            values
                .iter_mut()
                .for_each(|value| *value = (*value / unit).max(-1.0));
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

    pub fn indices(&self) -> Indices {
        let packed = self.dense.as_ref().filter(|&&(_, stride)| {
            self.component == Component::U32 && stride == 4 && self.sparse.is_none()
        });
        packed
            .and_then(|(bytes, _)| Indices::in_file(bytes.clone()))
            .unwrap_or_else(|| self.integers().into())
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
            element
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(value, &bytes)| *value = read(bytes));
        };
        let mut values = vec![T::default(); self.count * self.width];
        match &self.dense {
            Some((bytes, stride)) if *stride == element_size => fill(&mut values, bytes),
            Some((bytes, stride)) => {
                values
                    .chunks_exact_mut(self.width)
                    .zip(bytes.chunks(*stride))
                    .for_each(|(to, from)| fill(to, from));
            }
            None => {}
        }
        if let Some((indices, bytes)) = &self.sparse {
            for (&index, from) in indices.iter().zip(bytes.chunks_exact(element_size)) {
                fill(
                    &mut values[index as usize * self.width..][..self.width],
                    from,
                );
            }
        }
        values
    }
}
