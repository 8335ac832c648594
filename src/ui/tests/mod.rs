//! The real app, driven by pointer and keys, without a display.

mod curves;
mod daily_use;
mod diagnosing;
pub mod driver;
mod editing;
mod inspecting;
mod keys;
mod posing;
mod previewing;
mod screenshots;
mod symptoms;
mod viewing;
