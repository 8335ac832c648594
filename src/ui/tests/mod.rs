//! The real app, driven by pointer and keys, without a display.

mod driver;
mod inspecting;
mod posing;
mod screenshots;
