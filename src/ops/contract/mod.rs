//! The one contract that every edit keeps.
//!
//! An edit is a struct whose fields are its parameters. It implements [`Edit`], which declares it
//! and runs it. The window and the command line hold edits as [`AnyEdit`], and know nothing else
//! about them.

mod any_edit;
mod context;
mod declaration;
mod edit;
mod error;
mod parameter;
mod rules;
mod scope;
mod targets;

pub use any_edit::AnyEdit;
pub use context::Context;
pub use declaration::{Declaration, Flag, Repeat, Section, Subject};
pub use edit::{Anchor, Edit, Edited};
pub use error::EditError;
pub use parameter::{
    ClipEnd, Control, Limits, NamedRow, Parameter, Picking, RestTarget, RoleChanges, Value,
};
pub use rules::Rules;
pub use scope::ResolvedScope;
pub use targets::Targets;
