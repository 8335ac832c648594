//! A skin with more bones than the chosen engine takes. The repair drops the unused, and then
//! reduces.

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::{BeyondLimit, JointLimit};
use crate::model::{Skin, SkinId};
use crate::ops::skeleton::edits::FitSkins;
use crate::ops::skeleton::require_whole_skins;

pub static CHECK: Check = Check {
    code: "joint-limit",
    title: "Too many bones for the engine",
    severity: Severity::Warning,
    why: "The engine refuses the skin, or leaves the vertices on the later bones behind.",
    cure: "Drop the unused bones and, if that is not enough, give up those whose loss shows least.",
    view: View::Territory,
    find,
    repair: Repair::judged(Tier::Engine, "Fit the limit", by_their_edits),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let Some(JointLimit {
        most: limit,
        beyond,
    }) = context.engine.joints
    else {
        return Vec::new();
    };
    let label = context.engine.label;
    let (condition, why) = match beyond {
        BeyondLimit::Aborts => ("", format!("{label} aborts on such a skin.")),
        BeyondLimit::FailsOnWebGl => (
            " on WebGL2",
            format!(
                "Where the GPU has no storage buffers, as on WebGL2, {label} cannot draw such a \
                 skin. Elsewhere it can."
            ),
        ),
        BeyondLimit::CannotBeDrawn => (
            "",
            format!("{label}'s shader has room for no more matrices."),
        ),
    };
    let finding = |(id, skin): (SkinId, &Skin)| {
        let message = format!(
            "Skin {id} has {} bones, and {label} allows {limit}{condition}",
            skin.joints.len()
        );
        let finding = Finding {
            skin: Some(id),
            joints: skin.joints[limit..].to_vec(),
            limit: Some(limit),
            why: why.clone(),
            ..CHECK.finding(message)
        };
        let obstacle = require_whole_skins(context.rig).err();
        finding.mended_by(FitSkins { most: limit }, obstacle)
    };
    SkinId::enumerate(context.rig.skins.iter())
        .filter(|(_, skin)| skin.joints.len() > limit)
        .map(finding)
        .collect()
}
