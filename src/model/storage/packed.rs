//! Stores a list of numbers in JSON as the base64 of its little-endian bytes, so that every bit
//! survives.

use std::ops::Deref;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<T: Pod, S: Serializer>(
    list: &impl Deref<Target = [T]>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytemuck::cast_slice::<T, u8>(list)))
}

pub fn deserialize<'de, T, L, D>(deserializer: D) -> Result<L, D::Error>
where
    T: Pod,
    L: Deref<Target = [T]> + From<Vec<T>>,
    D: Deserializer<'de>,
{
    let bytes = BASE64_STANDARD
        .decode(String::deserialize(deserializer)?)
        .map_err(D::Error::custom)?;
    Ok(bytemuck::pod_collect_to_vec(&bytes).into())
}
