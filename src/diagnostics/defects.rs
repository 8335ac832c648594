//! Findings for the faults that importing had to work round.

use super::{Check, Finding};
use crate::scene::{Effect, NodeId};

/// With the words that are true of a fault of this effect. `subject` is "skin" or "clip".
pub fn finding(
    check: &'static Check,
    subject: &str,
    effect: Effect,
    nodes: &[NodeId],
    message: &str,
) -> Finding {
    let mut finding = Finding { joints: nodes.to_vec(), ..check.finding(message.to_owned()) };
    match effect {
        Effect::RuleOnly => {
            finding.damage = Some(0.0);
            finding.why = format!(
                "The {subject}'s data is whole and plays as it was meant, but glTF forbids this, so the Khronos validator rejects the file."
            );
            finding.cure =
                "Nothing needs to change for it to play. Only a new export will satisfy the validator."
                    .to_owned();
        }
        Effect::Ambiguous => {
            finding.why = format!(
                "glTF forbids this and does not say what it means, so engines may each read the {subject} in their own way."
            );
        }
        Effect::DataLost => {}
    }
    finding
}
