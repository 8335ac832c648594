//! The one line that says whether a file is fine for an engine.

use super::causes::engines::engine_refuses;
use super::{Finding, Severity};
use crate::engines::Engine;
use crate::text::{counted, length_text};

pub struct Summary {
    /// The severity of the worst finding, or `Info` if the file is fine.
    pub severity: Severity,
    pub sentence: String,
}

impl Summary {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>, engine: Engine) -> Self {
        let faults: Vec<&Finding> = findings
            .into_iter()
            .filter(|each| each.severity > Severity::Info)
            .collect();
        let severity = faults
            .iter()
            .map(|finding| finding.severity)
            .max()
            .unwrap_or(Severity::Info);
        Self {
            severity,
            sentence: sentence(&faults, engine),
        }
    }

    /// Adds to a clean bill what it rests on. That is only true if no finding was left out.
    pub fn with_what_was_played(mut self, played: Option<&str>, findings: &[Finding]) -> Self {
        let has_symptom = findings.iter().any(|finding| finding.symptom.is_some());
        if self.is_fine()
            && !has_symptom
            && let Some(played) = played
        {
            self.sentence += &format!(" {played}, and nothing tears.");
        }
        self
    }

    pub fn is_fine(&self) -> bool {
        self.severity == Severity::Info
    }
}

fn sentence(faults: &[&Finding], engine: Engine) -> String {
    let naming_engine = |preposition: &str| {
        if engine == Engine::GLTF {
            String::new()
        } else {
            format!(" {preposition} {}", engine.title())
        }
    };
    let is_refusal = |finding: &&Finding| finding.check.code == engine_refuses::CHECK.code;
    if faults.is_empty() {
        format!("Fine{}: no errors or warnings.", naming_engine("for"))
    } else if faults.iter().any(is_refusal) {
        format!("{} cannot load this file.", engine.label)
    } else if faults.iter().all(|finding| finding.moves_nothing()) {
        format!(
            "Plays correctly{}, but is not valid glTF: {}.",
            naming_engine("in"),
            tally(faults)
        )
    } else {
        format!(
            "Needs repair{}: {}{}.",
            naming_engine("for"),
            tally(faults),
            worst_effect(faults)
        )
    }
}

/// Counts the faults in words, such as "2 errors and 1 warning".
fn tally(faults: &[&Finding]) -> String {
    let counted_of = |severity: Severity, one: &str, many: &str| {
        let count = faults
            .iter()
            .filter(|finding| finding.severity == severity)
            .count();
        (count > 0).then(|| counted(count, one, many))
    };
    let errors = counted_of(Severity::Error, "error", "errors");
    let warnings = counted_of(Severity::Warning, "warning", "warnings");
    let counts: Vec<String> = errors.into_iter().chain(warnings).collect();
    counts.join(" and ")
}

fn worst_effect(faults: &[&Finding]) -> String {
    if faults.iter().any(|finding| finding.vanishes) {
        return "; some triangles vanish".to_owned();
    }
    let damages = faults
        .iter()
        .filter(|finding| !finding.moves_nothing())
        .filter_map(|finding| finding.damage);
    damages.reduce(f32::max).map_or(String::new(), |metres| {
        format!(", up to {} off", length_text(metres))
    })
}
