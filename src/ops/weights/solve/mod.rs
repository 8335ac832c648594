//! Spreads weights smoothly over a surface, by solving a sparse linear system.

pub mod coarse;
pub mod inpaint;
pub mod membrane;
pub mod system;
