//! The Shapes menu.

use super::action::{Menu, edits};
use crate::ops::Section;

pub const SHAPES: Menu = &[
    &[edits(Section::ChangeMorph)],
    &[edits(Section::MorphList)],
    &[edits(Section::Normals)],
];
