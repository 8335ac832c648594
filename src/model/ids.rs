//! The numbers of nodes, meshes, skins, surfaces, parts, vertices and clips. Each has a type of its
//! own, so that one cannot be passed for another.
//!
//! An id that the `id!` macro declares indexes any list that has one entry for each thing of its
//! kind.

use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The ids of a list of this length, in order.
            #[inline]
            pub fn all(
                count: usize,
            ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count as u32).map(Self)
            }

            /// Each item of a list with its id, as `enumerate` would give it with its index.
            #[inline]
            pub fn enumerate<T>(
                items: impl IntoIterator<Item = T>,
            ) -> impl Iterator<Item = (Self, T)> {
                (0..).map(Self).zip(items)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        id!(@index $name, [T]);
        id!(@index $name, Vec<T>);
    };
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id! {
    /// A place in `Rig::meshes`. For a mesh of the file, it is the file's own index.
    MeshId
}

id! {
    /// A place in `Rig::skins`. For a skin of the file, it is the file's own index.
    SkinId
}

id! {
    /// A place in `Rig::surfaces`, and in `Scene::weights`.
    SurfaceId
}

id! {
    /// A place in `Rig::parts`: one surface, placed by one node.
    PartId
}

id! {
    /// A vertex within one surface. A `VertexId` also says which part it is of.
    VertexIndex
}

/// One vertex of one part. Ids sort by part, and then by vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId {
    part: PartId,
    index: VertexIndex,
}

impl VertexId {
    #[inline]
    pub fn new(part: PartId, index: VertexIndex) -> Self {
        Self { part, index }
    }

    #[inline]
    pub fn part(self) -> PartId {
        self.part
    }

    /// The vertex within the surface of its part.
    #[inline]
    pub fn in_surface(self) -> VertexIndex {
        self.index
    }

    /// [`Self::in_surface`] as a plain number.
    #[inline]
    pub fn index(self) -> usize {
        self.index.index()
    }
}

/// Names a node for as long as its file is open. A node of the file has the index that it had when
/// the file was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The ids of a list of this length, in order.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u32).map(Self)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a clip for as long as its file is open. A clip of the file has the index that it had when
/// the file was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub u32);

impl ClipId {
    /// The number that the user knows the clip by.
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

/// Names one of the channels that a clip has in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChannelId(pub u32);
