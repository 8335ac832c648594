//! Plays a character and measures what its skin does, knowing nothing of causes.
//!
//! `docs/findings.md` gives each measure, and what it reads on published characters.

mod examiner;
mod extent;
mod links;
mod overstretch;
mod comparison;
mod edges;
mod examination;
mod suspect;
mod symptom;
#[cfg(test)]
mod tests;

pub use comparison::SymptomChange;
pub use examination::{Examination, runs, what_is_played};
pub use overstretch::{Overstretch, is_overstretched};
pub use suspect::Suspect;
pub use symptom::{Symptom, SymptomKind};
