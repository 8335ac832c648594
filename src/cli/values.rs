//! Parses the flag values that need no loaded character, such as numbers and ranges.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::engines::{ENGINES, Engine};

/// What a flag's value should have looked like.
#[derive(Debug, thiserror::Error)]
pub enum Expected {
    #[error("expected a number, such as 0.5")]
    Number,
    #[error("expected a number that is not negative")]
    NotNegative,
    #[error("expected an index such as 300, or a range such as 0-120")]
    Range,
    #[error("expected {pattern}")]
    Pattern { pattern: &'static str },
    #[error(
        "expected {}, or one like custom:4,largest,rescale",
        ENGINES.map(|engine| engine.name).join(", ")
    )]
    Engine,
    #[cfg(feature = "gui")]
    #[error("expected a width and height from 1 to {most}, such as 800x600")]
    Size { most: u32 },
    #[cfg(feature = "gui")]
    #[error(
        "expected front, back, left, right, top, or a yaw and a pitch in degrees such as 30,15"
    )]
    View,
}

pub fn engine(text: &str) -> Result<Engine, Expected> {
    Engine::parse(text).ok_or(Expected::Engine)
}

pub fn finite(text: &str) -> Result<f32, Expected> {
    match text.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(Expected::Number),
    }
}

pub fn not_negative(text: &str) -> Result<f32, Expected> {
    match finite(text) {
        Ok(number) if number >= 0.0 => Ok(number),
        _ => Err(Expected::NotNegative),
    }
}

pub fn vector(text: &str) -> Result<Vec3, Expected> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|each| finite(each.trim())).collect();
    match numbers.as_deref() {
        Ok(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err(Expected::Pattern {
            pattern: "three numbers, such as 0.1,1.4,0",
        }),
    }
}

pub fn range(text: &str) -> Result<RangeInclusive<usize>, Expected> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(Expected::Range),
    }
}

/// A value of the form `OLD=NEW`.
#[derive(Clone)]
pub struct Pair {
    pub old: String,
    pub new: String,
}

/// Splits at the last `=`, so only the old name can contain one.
pub fn pair(text: &str) -> Result<Pair, Expected> {
    let (old, new) = text
        .rsplit_once('=')
        .ok_or(Expected::Pattern { pattern: "OLD=NEW" })?;
    Ok(Pair {
        old: old.to_owned(),
        new: new.to_owned(),
    })
}
