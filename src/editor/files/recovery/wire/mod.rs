//! The recovery format, which `docs/files.md` describes. Every later release must read it.
//!
//! These types are frozen. They hold only numbers and strings, so nothing that happens to the model
//! can change the format. Do not rename or reorder a field or a variant, and give a new field a
//! default.
//!
//! Each conversion takes its value apart without `..`, so a new field of the model is a compile
//! error here until the format holds it.

/// Declares an enum of the format whose variants hold no data, with its conversions. In each pair,
/// the name on the left is the format's and must stay. The one on the right is the model's.
macro_rules! wire_enum {
    ($name:ident for $model:ident { $($variant:ident = $in_model:ident),+ $(,)? }) => {
        #[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[allow(clippy::enum_variant_names, reason = "recovery files hold these names")]
        pub(super) enum $name {
            $($variant),+
        }

        impl From<crate::model::$model> for $name {
            fn from(value: crate::model::$model) -> Self {
                match value {
                    $(crate::model::$model::$in_model => Self::$variant),+
                }
            }
        }

        impl From<$name> for crate::model::$model {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$in_model),+
                }
            }
        }
    };
}

mod changes;
mod clip;
mod first_version;
mod header;
mod mesh;
mod packed;
mod skeleton;
#[cfg(test)]
mod tests;
mod weights;

pub use changes::Changes;
pub use first_version::FirstVersionEdits;
pub use header::{Digest, Header, Original, VERSION};

/// Converts each item of a list to or from its type in the format.
fn convert_all<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}
