//! Stores a list of numbers in JSON as the base64 of its little-endian bytes, so that every bit
//! survives.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list that is written as one string. Its items are numbers, or fixed groups of them.
pub(super) struct Packed<T>(pub Vec<T>);

impl<T> Packed<T> {
    /// Packs what `to_numbers` makes of each item.
    pub fn of<A>(items: Vec<A>, to_numbers: impl FnMut(A) -> T) -> Self {
        Self(items.into_iter().map(to_numbers).collect())
    }

    pub fn unpack<A>(self, from_numbers: impl FnMut(T) -> A) -> Vec<A> {
        self.0.into_iter().map(from_numbers).collect()
    }
}

impl<T: Pod> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let bytes = BASE64_STANDARD.decode(text).map_err(D::Error::custom)?;
        Ok(Self(bytemuck::pod_collect_to_vec(&bytes)))
    }
}
