use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::scene::DefectKind;

pub static CHECK: Check = Check {
    code: "clip-structure",
    title: "A clip is not declared correctly",
    severity: Severity::Error,
    why: "Importers drop the clip, or refuse the whole file.",
    cure: "Export the clip again, with its animation sampled.",
    view: View::Skeletons,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    study
        .defects(|kind| if let DefectKind::Clip(clip) = kind { Some(clip) } else { None })
        .map(|(clip, message)| Finding { clip, ..CHECK.finding(message) })
        .collect()
}
