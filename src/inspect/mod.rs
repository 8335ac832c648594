//! What the panels and `explain` show of a character: its arithmetic, curves, strain, colours and
//! names.

mod activity;
mod curves;
mod explain;
mod explain_text;
mod hues;
mod morphs;
mod movement;
mod plot_space;
mod short_names;
mod strain;
mod trail;

pub use activity::{Activity, BoneActivity};
pub use curves::{Curve, CurveForm};
pub use explain::{BlendBreakdown, KeyBlend, Link, Term, chain};
pub use explain_text::{breakdown_text, format_matrix, format_numbers};
pub use hues::Hues;
pub use morphs::{
    MorphFacts, MorphShare, bytes_in_file, least_bytes, morph_distances, morph_shares,
};
pub use movement::{Movement, SideBySide};
pub use plot_space::PlotSpace;
pub use short_names::{ShortNames, abbreviated, shortened, without_prefixes};
pub use strain::{Strain, strain_over_clip};
pub use trail::Trail;
