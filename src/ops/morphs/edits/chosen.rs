//! The parameter that says which morphs an edit works on.

use crate::ops::contract::{Parameter, Value};

pub(super) fn chosen(morphs: &mut Vec<String>) -> Parameter<'_> {
    Parameter::new("Morph", "", Value::Morphs(morphs))
        .required("Select a morph first, or name one with --morph")
}
