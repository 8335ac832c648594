//! Bytes and index buffers that point into the opened file, so that they need no copy.

use std::ops::{Deref, Range};
use std::sync::Arc;

/// A shared slice of bytes, so that buffers and images point into the file without a copy.
#[derive(Clone, Default)]
pub struct Bytes {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    /// `None` if the slice would leave these bytes.
    pub fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        let end = offset
            .checked_add(length)
            .filter(|&end| end <= self.len())?;
        Some(Self {
            whole: self.whole.clone(),
            range: self.range.start + offset..self.range.start + end,
        })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            whole: Arc::new(bytes),
        }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

/// Vertex indices. Where a file has them as they are needed, they stay in its bytes.
#[derive(Clone)]
pub enum Indices {
    Owned(Vec<u32>),
    InFile(InFile),
}

/// Bytes of the file that are aligned for `u32`.
#[derive(Clone)]
pub struct InFile(Bytes);

impl Indices {
    /// `None` unless these little-endian numbers can be read where they lie.
    pub fn in_file(bytes: Bytes) -> Option<Self> {
        let is_readable =
            cfg!(target_endian = "little") && bytemuck::try_cast_slice::<u8, u32>(&bytes).is_ok();
        is_readable.then_some(Self::InFile(InFile(bytes)))
    }
}

impl From<Vec<u32>> for Indices {
    fn from(indices: Vec<u32>) -> Self {
        Self::Owned(indices)
    }
}

impl Deref for Indices {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        match self {
            Self::Owned(indices) => indices,
            Self::InFile(InFile(bytes)) => bytemuck::cast_slice(bytes),
        }
    }
}

impl std::fmt::Debug for Indices {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self[..].fmt(formatter)
    }
}
