//! The one line that says whether a file is fine for an engine.

use super::causes::engines::engine_refuses;
use super::{Finding, Severity};
use crate::engines::Engine;
use crate::text::{counted, length_text};

pub struct Summary {
    /// Of the worst finding; `Info` if the file is fine.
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
        let target = if engine == Engine::GLTF {
            String::new()
        } else {
            format!(" for {}", engine.title())
        };
        let sentence = if faults.is_empty() {
            format!("Fine{target}: no errors or warnings.")
        } else if faults
            .iter()
            .any(|finding| finding.check.code == engine_refuses::CHECK.code)
        {
            format!("{} cannot load this file.", engine.label)
        } else if faults.iter().all(|finding| finding.moves_nothing()) {
            let place = if engine == Engine::GLTF {
                String::new()
            } else {
                format!(" in {}", engine.title())
            };
            format!(
                "Plays correctly{place}, but is not valid glTF: {}.",
                tally(&faults)
            )
        } else {
            format!(
                "Needs repair{target}: {}{}.",
                tally(&faults),
                worst_effect(&faults)
            )
        };
        Self { severity, sentence }
    }

    pub fn is_fine(&self) -> bool {
        self.severity == Severity::Info
    }
}

fn tally(faults: &[&Finding]) -> String {
    let kinds = [
        (Severity::Error, "error", "errors"),
        (Severity::Warning, "warning", "warnings"),
    ];
    let counts = kinds.into_iter().filter_map(|(severity, one, many)| {
        let count = faults
            .iter()
            .filter(|finding| finding.severity == severity)
            .count();
        (count > 0).then(|| counted(count, one, many))
    });
    counts.collect::<Vec<_>>().join(" and ")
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
