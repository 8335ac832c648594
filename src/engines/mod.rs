//! How engines read a skin. `docs/engines.md` gives the source of each fact.

mod engine;
mod names;
mod profiles;
mod reading;

pub use engine::{
    Anchor, BeyondLimit, Engine, JointLimit, Keeps, Loader, Rescales, Rotations, Unweighted,
};
pub use profiles::ENGINES;
