use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::scene::DefectKind;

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
    clips.map(|(clip, message)| Finding { clip: Some(clip), ..CHECK.finding(message) }).collect()
}
