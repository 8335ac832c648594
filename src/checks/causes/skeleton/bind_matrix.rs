//! Bind matrices that are wrong in a known way. `checks::bind_faults` names the cause.

use glam::Vec4;

use crate::checks::bind_faults::{BindFault, LAST_ROW_TOLERANCE, faults};
use crate::checks::{BindCause, Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{DefectKind, Scene, SkinId, Territories};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "bind-matrix",
    title: "Wrong bind matrices",
    severity: Severity::Error,
    why: "The vertices on these bones are carried into the wrong place before the bones move \
         them, so the mesh explodes or crumples there.",
    cure: "Undo the cause, which gives back the matrices that were meant.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Correct the matrices", repair),
};

const CURE_FOR_LOST_MATRICES: &str =
    "The right matrices are gone from the file, so bind the mesh again and export it.";

fn find(context: &CheckContext) -> Vec<Finding> {
    let non_finite = context.defects(|kind| match kind {
        DefectKind::NonFiniteBindMatrix(skin) => Some(skin),
        _ => None,
    });
    let non_finite = non_finite.map(|(skin, defect)| Finding {
        skin: Some(skin),
        cause: Some(BindCause::Malformed),
        tier: None,
        why: "A GPU draws no vertex that follows such a matrix. Rigscope shows the identity \
             in its place."
            .to_owned(),
        cure: CURE_FOR_LOST_MATRICES.to_owned(),
        ..CHECK.finding(defect.message.clone())
    });
    let faults = SkinId::enumerate(context.bind_faults());
    non_finite
        .chain(faults.filter_map(|(skin, fault)| Some(finding(context, skin, fault.as_ref()?))))
        .collect()
}

fn finding(context: &CheckContext, skin: SkinId, fault: &BindFault) -> Finding {
    let BindFault {
        cause,
        explanation,
        joints,
        corrected,
    } = fault;
    let mut finding = CHECK.finding(format!("The bind matrices of skin {skin} {explanation}"));
    finding.skin = Some(skin);
    finding.cause = Some(*cause);
    finding.joints = joints.clone();
    finding.breaks_rule = matches!(cause, BindCause::Transposed | BindCause::Malformed);
    // A repair would write the stand-ins into the file, and so hide that they are no real matrices.
    if corrected.is_none() || context.rig.lacks_bind_matrices(skin) {
        finding.tier = None;
        finding.cure = CURE_FOR_LOST_MATRICES.to_owned();
        let moved = Territories::count(context.scene).moved;
        if joints.iter().all(|joint| moved[joint.index()] == 0) {
            finding.damage = Some(0.0);
        }
    }
    if *cause == BindCause::Malformed {
        let is_rounding = context.rig.skins[skin]
            .joint_from_mesh
            .iter()
            .all(|each| each.row(3).abs_diff_eq(Vec4::W, LAST_ROW_TOLERANCE));
        let effect = if is_rounding {
            "Here it is only rounded, which moves nothing"
        } else {
            "Rigscope passes over that row, but an engine that multiplies by it may distort or \
             lose the mesh"
        };
        finding.why = format!(
            "glTF demands that row exactly, so the Khronos validator rejects the file. {effect}."
        );
        if finding.tier.is_some() {
            finding.cure = "Set the last row to 0, 0, 0, 1.".to_owned();
        }
    }
    finding
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let mut faults = faults(scene);
    let repaired = scene.with_rig(|rig| {
        for skin in findings.iter().filter_map(|finding| finding.skin) {
            if let Some(corrected) = faults[skin].take().and_then(|fault| fault.corrected) {
                rig.skins[skin].joint_from_mesh = corrected;
            }
        }
    });
    Ok(repaired.into())
}
