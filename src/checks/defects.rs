//! Findings for a file that breaks one of glTF's rules of structure.

use super::{Check, Finding};
use crate::model::NodeId;

/// What such a fault does to the character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The data is whole and has one meaning.
    RuleOnly,
    /// The data is whole, but loaders may read it in different ways.
    Ambiguous,
    /// Data that the character needs is missing or unreadable.
    DataLost,
}

/// One place in which a file breaks such a rule.
pub struct RuleViolation {
    pub effect: Effect,
    pub message: String,
    /// The nodes that it concerns.
    pub nodes: Vec<NodeId>,
    /// What the check's repair does about it, or `None` if it can do nothing.
    pub cure: Option<&'static str>,
}

impl RuleViolation {
    pub fn new(effect: Effect, message: String, cure: Option<&'static str>) -> Self {
        Self {
            effect,
            message,
            nodes: Vec::new(),
            cure,
        }
    }

    /// Makes a finding whose words are true of this effect. `subject` is "skin" or "clip".
    pub fn finding(self, check: &'static Check, subject: &str) -> Finding {
        let mut finding = Finding {
            joints: self.nodes,
            ..check.finding(self.message)
        };
        match self.cure {
            Some(cure) => cure.clone_into(&mut finding.cure),
            None => finding.tier = None,
        }
        match self.effect {
            Effect::RuleOnly => {
                finding.damage = Some(0.0);
                finding.why = format!(
                    "The {subject}'s data is whole and plays as it was meant, but glTF forbids \
                     this, so the Khronos validator rejects the file."
                );
            }
            Effect::Ambiguous => {
                finding.why = format!(
                    "glTF forbids this and does not say what it means, so engines may each read \
                     the {subject} in their own way."
                );
            }
            Effect::DataLost => {}
        }
        finding
    }
}
