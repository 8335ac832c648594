//! Operations on morph targets, and the measurements that tell when one is needed.

mod corrective;
mod curves;
pub mod edits;
mod error;
mod following;
mod list;
mod seams;
mod shading;
mod sides;

pub use corrective::corrective_name;
pub use error::MorphError;
pub use following::{LeftBehind, Underlay};
pub use list::{MorphList, edit_targets, names_text};
pub use seams::{OpenSeam, close_seams, open_seams};
pub use shading::{StrayShading, stray_shading};
pub use sides::{Twins, part_twins, twins};
