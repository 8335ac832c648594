use crate::diagnostics::{Check, Finding, Severity, Study, View, defects};
use crate::scene::DefectKind;

pub static CHECK: Check = Check {
    code: "clip-structure",
    title: "A clip is not declared correctly",
    severity: Severity::Error,
    why: "Part of the clip cannot be read, so an engine drops that part, or the clip, or the whole file.",
    cure: "The data is gone from the file, so export the clip again.",
    view: View::Skeletons,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    study
        .defects(|kind| if let DefectKind::Clip(clip) = kind { Some(clip) } else { None })
        .map(|(clip, defect)| Finding {
            clip,
            ..defects::finding(&CHECK, "clip", defect.effect, &defect.nodes, &defect.message)
        })
        .collect()
}
