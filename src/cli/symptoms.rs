//! The symptoms that an edit changed, as JSON.

use serde::Serialize;

use super::findings::Moment;
use crate::model::Rig;
use crate::symptoms::{Symptom, SymptomChange, SymptomKind};

/// The last line of a command whose result harms the skin.
pub const REFUSED: &str = "Nothing was written. If that result is meant, add --force.";

#[derive(Serialize)]
pub struct Symptoms {
    /// Those of the input that the edits eased.
    before: Vec<Entry>,
    /// Those of the result that the edits caused.
    after: Vec<Entry>,
    /// Before and after, how many sampled edges double or halve where the weights changed.
    overstretched_edges: [usize; 2],
}

#[derive(Serialize)]
struct Entry {
    kind: SymptomKind,
    message: String,
    joints: Vec<String>,
    growth_mm: f32,
    worst: Moment,
}

impl Symptoms {
    pub fn new(change: &SymptomChange, before: &Rig, after: &Rig) -> Self {
        Self {
            before: change
                .eased
                .iter()
                .map(|each| Entry::new(each, before))
                .collect(),
            after: change
                .caused
                .iter()
                .map(|each| Entry::new(each, after))
                .collect(),
            overstretched_edges: change.overstretch.edges,
        }
    }
}

impl Entry {
    fn new(symptom: &Symptom, rig: &Rig) -> Self {
        Self {
            kind: symptom.kind,
            message: symptom.sentence(rig),
            joints: symptom
                .bones
                .iter()
                .map(|&bone| rig.nodes.label(bone).to_owned())
                .collect(),
            growth_mm: symptom.metres * 1000.0,
            worst: Moment::new(rig, &symptom.moment),
        }
    }
}
