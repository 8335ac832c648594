//! Runs edits, previews them and keeps their history.

pub mod editing;
mod evaluation;
pub mod history;
pub mod painting;
pub mod preview;
pub mod scope;
pub mod tasks;
