use crate::diagnostics::{Check, Finding, Severity, Study, View};

pub static CHECK: Check = Check {
    code: "joint-limit",
    title: "More joints than the engine takes",
    severity: Severity::Warning,
    why: "The engine refuses the skin, or leaves the vertices on the later joints behind.",
    cure: "Export only the bones that deform, or split the mesh so that each skin stays within the limit.",
    view: View::Territory,
    find,
    repair: None,
};

fn find(study: &Study) -> Vec<Finding> {
    let Some(limit) = study.engine.joints else { return Vec::new() };
    let finding = |(at, skin): (usize, &crate::scene::Skin)| {
        let message =
            format!("Skin {at} has {} joints, and {} takes {limit}", skin.joints.len(), study.engine.label);
        Finding {
            skin: Some(at),
            joints: skin.joints[limit..].to_vec(),
            limit: Some(limit),
            ..CHECK.finding(message)
        }
    };
    study.rig.skins.iter().enumerate().filter(|(_, skin)| skin.joints.len() > limit).map(finding).collect()
}
