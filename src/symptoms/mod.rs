//! Plays a character and measures what its skin does, knowing nothing of causes.
//!
//! `docs/findings.md` gives each measure, and what it reads on published characters.

mod cartoon;
mod comparison;
mod edges;
mod examination;
mod examiner;
mod extent;
mod footing;
mod gait;
mod links;
mod morphs;
mod overstretch;
mod steps;
mod suspect;
mod symptom;
#[cfg(test)]
mod tests;
mod verdict;

pub use cartoon::is_keyed_stretch;
pub use comparison::SymptomChange;
pub use edges::is_overstretched;
pub use examination::{Examination, runs, what_is_played};
pub use footing::Footing;
pub use gait::{Gait, is_named_off_feet, travel_in};
pub use overstretch::Overstretch;
pub use steps::{CONTACT_HEIGHT, FootTrack, Steps, evenly_played, runs_of};
pub use suspect::Suspect;
pub use symptom::{Symptom, SymptomKind};
pub use verdict::{Fit, Verdict};
