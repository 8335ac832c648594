//! The real app, driven by pointer and keys, without a display.

mod by_hand;
mod curves;
mod daily_use;
mod diagnosing;
pub mod driver;
mod dropping;
mod editing;
mod inspecting;
mod keys;
mod posing;
mod previewing;
mod screenshots;
mod symptoms;
mod viewing;
