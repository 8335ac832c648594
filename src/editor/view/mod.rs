//! How the user looks at the character. None of it is saved.

pub mod cutaway;
pub mod ghost;
pub mod playback;
pub mod posing;
pub mod skinned;
