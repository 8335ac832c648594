//! A part of a rig that snapshots share until one of them writes to it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::Revision;

/// A copy-on-write value. Borrowing it mutably copies the value if it is shared, and gives it a new
/// revision.
#[derive(Default)]
pub struct Shared<T> {
    value: Arc<T>,
    revision: Revision,
}

impl<T> Shared<T> {
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self {
            value: self.value.clone(),
            revision: self.revision,
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self {
            value: Arc::new(value),
            revision: Revision::next(),
        }
    }
}

impl<T> FromIterator<T> for Shared<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.revision = Revision::next();
        Arc::make_mut(&mut self.value)
    }
}

impl<'a, T> IntoIterator for &'a Shared<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.value.iter()
    }
}
