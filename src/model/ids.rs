//! The numbers of meshes, skins, surfaces, parts and vertices. Each has a type of its own, so that
//! one cannot be passed for another.
//!
//! An id indexes any list that has one entry for each thing of its kind.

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
            pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count as u32).map(Self)
            }

            /// Each item of a list with its id, as `enumerate` would give it with its index.
            #[inline]
            pub fn enumerate<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Self, T)> {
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
