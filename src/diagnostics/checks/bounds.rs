use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::pose::{Method, Posed, clip_bounds};
use crate::scene::length_text;

pub static CHECK: Check = Check {
    code: "bounds",
    title: "Animation leaves the bind-pose box",
    severity: Severity::Info,
    why: "Engines cull a skinned mesh by the box of its bind pose, so it can vanish while it is still on screen.",
    cure: "Give the engine the box that holds every clip.",
    view: View::Boxes,
    find,
    repair: None,
};

/// As a share of the box's diagonal.
const NOTICEABLE: f32 = 0.05;

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    if rig.clips.is_empty()
        || rig.skinned_parts().next().is_none()
        || study.bind_faults().iter().any(Option::is_some)
    {
        return Vec::new();
    }
    let visible = rig.default_visibility();
    let bind = Posed::unskinned(rig).bounds(&visible);
    let finding = clip_bounds(&study.view().scene, 0..rig.clips.len(), Method::Lbs, &visible, study.progress)
        .and_then(|played| {
            let beyond = Some((bind.min - played.min).max(played.max - bind.max).max_element())
                .filter(|&beyond| beyond > NOTICEABLE * bind.diagonal() && beyond.is_finite())?;
            let held = played.union(bind);
            let message = format!(
                "The clips reach {} beyond the bind-pose box. They all fit between {:.3} and {:.3}",
                length_text(beyond),
                held.min,
                held.max
            );
            Some(Finding { bounds: Some(held), ..CHECK.finding(message) })
        });
    finding.into_iter().collect()
}
