//! Runs edits, previews them and keeps their history.

mod evaluation;
pub mod editing;
pub mod history;
pub mod painting;
pub mod preview;
pub mod scope;
pub mod tasks;
