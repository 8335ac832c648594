use crate::diagnostics::{Check, Finding, Severity, Study, View, defects};
use crate::scene::{Defect, DefectKind};

pub static CHECK: Check = Check {
    code: "key-order",
    title: "Key times do not increase",
    severity: Severity::Error,
    why: "Engines search keys by time, and jump or freeze where they are out of order. Rigscope plays them sorted.",
    cure: "Remove the doubled or negative keys in the animation tool, or export the clip sampled.",
    view: View::Skeletons,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    let clips = study.defects(|kind| if let DefectKind::KeyOrder(clip) = kind { Some(clip) } else { None });
    let finding = |(clip, defect): (usize, &Defect)| Finding {
        clip: Some(clip),
        ..defects::finding(&CHECK, "clip", defect.effect, &defect.nodes, &defect.message)
    };
    clips.map(finding).collect()
}
