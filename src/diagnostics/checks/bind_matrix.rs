use glam::{Mat4, Vec3, Vec4};

use crate::diagnostics::bind_evidence::{CONVINCING, Evidence, LEAST_MISFIT};
use crate::diagnostics::{BindCause, Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::Rules;
use crate::pose::{Base, Pose};
use crate::scene::{DefectKind, NodeId, Progress, Scene, Skin, Territories};

pub static CHECK: Check = Check {
    code: "bind-matrix",
    title: "Wrong bind matrices",
    severity: Severity::Error,
    why: "The vertices on these bones are carried into the wrong place before the bones move them, so the mesh explodes or crumples there.",
    cure: "Undo the cause, which gives back the matrices that were meant.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Correct the matrices", repair),
};

const LOST: &str = "The right matrices are gone from the file, so bind the mesh again and export it.";
/// How far rounding can take a last row from 0, 0, 0, 1.
const ROUNDED_ROW: f32 = 1e-4;
/// Centimetres, millimetres, decimetres, inches and feet against metres, and inches against centimetres.
const UNITS: [f32; 6] = [100.0, 1000.0, 10.0, 39.370_08, 3.280_84, 2.54];

pub struct Fault {
    cause: BindCause,
    explanation: String,
    joints: Vec<NodeId>,
    pub mended: Option<Vec<Mat4>>,
}

fn find(study: &Study) -> Vec<Finding> {
    let non_finite = study
        .defects(|kind| if let DefectKind::NonFiniteBindMatrix(skin) = kind { Some(skin) } else { None });
    let non_finite = non_finite.map(|(skin, defect)| Finding {
        skin: Some(skin),
        cause: Some(BindCause::Malformed),
        tier: None,
        why: "A GPU draws no vertex that follows such a matrix. Rigscope shows the identity in its place."
            .to_owned(),
        cure: LOST.to_owned(),
        ..CHECK.finding(defect.message.clone())
    });
    let faults = study.bind_faults().iter().enumerate();
    non_finite.chain(faults.filter_map(|(skin, fault)| Some(finding(study, skin, fault.as_ref()?)))).collect()
}

fn finding(study: &Study, skin: usize, Fault { cause, explanation, joints, mended }: &Fault) -> Finding {
    let mut finding = CHECK.finding(format!("The bind matrices of skin {skin} {explanation}"));
    finding.skin = Some(skin);
    finding.cause = Some(*cause);
    finding.joints = joints.clone();
    finding.breaks_rule = matches!(cause, BindCause::Transposed | BindCause::Malformed);
    // A repair would write the stand-ins into the file, and so hide that they are no real matrices.
    let lacking = [DefectKind::MissingBindMatrices(skin), DefectKind::NonFiniteBindMatrix(skin)];
    if mended.is_none() || study.rig.defects.iter().any(|defect| lacking.contains(&defect.kind)) {
        finding.tier = None;
        finding.cure = LOST.to_owned();
        let moved = Territories::count(study.scene).moved;
        if joints.iter().all(|joint| moved[joint.index()] == 0) {
            finding.damage = Some(0.0);
        }
    }
    if *cause == BindCause::Malformed {
        let is_rounding = study.rig.skins[skin]
            .joint_from_mesh
            .iter()
            .all(|each| each.row(3).abs_diff_eq(Vec4::W, ROUNDED_ROW));
        let effect = if is_rounding {
            "Here it is only rounded, which moves nothing"
        } else {
            "Rigscope passes over that row, but an engine that multiplies by it may distort or lose the mesh"
        };
        finding.why =
            format!("glTF demands that row exactly, so the Khronos validator rejects the file. {effect}.");
        if finding.tier.is_some() {
            finding.cure = "Set the last row to 0, 0, 0, 1.".to_owned();
        }
    }
    finding
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let mut faults = faults(scene);
    scene.with_motion(|rig| {
        for skin in findings.iter().filter_map(|finding| finding.skin) {
            faults[skin]
                .take()
                .and_then(|fault| fault.mended)
                .into_iter()
                .for_each(|mended| rig.skins[skin].joint_from_mesh = mended);
        }
    })
}

/// For each skin.
pub fn faults(scene: &Scene) -> Vec<Option<Fault>> {
    let (rig, rest) = (&scene.rig, Pose::new(&scene.rig, Base::Rest));
    let mut parts = vec![Vec::new(); rig.skins.len()];
    rig.parts
        .iter()
        .enumerate()
        .for_each(|(at, part)| part.skin.into_iter().for_each(|skin| parts[skin].push(at)));
    rig.skins
        .iter()
        .zip(parts)
        .map(|(skin, parts)| fault_of(skin, || Evidence::new(scene, skin, &rest, &parts)))
        .collect()
}

fn is_affine(matrix: &Mat4) -> bool {
    matrix.row(3) == Vec4::W
}

/// Its last row was only rounded, or left blank, and holds nothing that squaring it off would lose.
fn is_nearly_affine(matrix: &Mat4) -> bool {
    [Vec4::W, Vec4::ZERO].iter().any(|&row| matrix.row(3).abs_diff_eq(row, ROUNDED_ROW))
}

fn is_singular(matrix: &Mat4) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate().as_dvec3().normalize_or_zero());
    x.dot(y.cross(z)).abs() < 1e-5
}

fn fault_of(skin: &Skin, evidence: impl FnOnce() -> Evidence) -> Option<Fault> {
    let stored = &skin.joint_from_mesh;
    let mapped =
        |change: &dyn Fn(Mat4) -> Mat4| stored.iter().map(|&matrix| change(matrix)).collect::<Vec<_>>();
    let fault = |cause, explanation: &str, is_wrong: &dyn Fn(usize) -> bool, mended| {
        let joints = skin
            .joints
            .iter()
            .enumerate()
            .filter(|&(slot, _)| is_wrong(slot))
            .map(|(_, &joint)| joint)
            .collect();
        Some(Fault { cause, explanation: explanation.to_owned(), joints, mended })
    };
    let mended_by = |cause, explanation: &str, mended: Vec<Mat4>| {
        fault(cause, explanation, &|slot| mended[slot] != stored[slot], Some(mended.clone()))
    };
    let squared_off = |matrix: Mat4| Mat4::from(glam::Affine3A::from_mat4(matrix));
    if !stored.iter().all(is_affine) {
        let is_sound =
            |mended: &Vec<Mat4>| mended.iter().all(|each| is_nearly_affine(each) && !is_singular(each));
        let squared = |mended: Vec<Mat4>| mended.into_iter().map(squared_off).collect();
        if !stored.iter().all(is_nearly_affine) {
            let some = mapped(&|matrix| if is_nearly_affine(&matrix) { matrix } else { matrix.transpose() });
            if let Some(turned) = [mapped(&|matrix| matrix.transpose()), some].into_iter().find(is_sound) {
                return mended_by(
                    BindCause::Transposed,
                    "are transposed: they were written row by row",
                    squared(turned),
                );
            }
        }
        return fault(
            BindCause::Malformed,
            "have a last row that is not 0, 0, 0, 1",
            &|slot| !is_affine(&stored[slot]),
            Some(stored.clone()).filter(is_sound).map(squared),
        );
    }
    if stored.iter().any(is_singular) {
        return fault(
            BindCause::Singular,
            "flatten the mesh: some have no inverse",
            &|slot| is_singular(&stored[slot]),
            None,
        );
    }

    let evidence = evidence();
    let (misfit, remoteness) = (evidence.misfit(stored), evidence.remoteness(stored));
    let factors = || UNITS.into_iter().flat_map(|unit| [unit, unit.recip()]);
    let in_units = |factor: f32| {
        format!("are in other units than the skeleton or the mesh, by a factor of {:.4}", factor)
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    };
    let mut candidates = Vec::new();
    if misfit > LEAST_MISFIT {
        candidates.push((
            BindCause::NotInverted,
            "are not inverted: they hold where the bones were".to_owned(),
            mapped(&|matrix| squared_off(matrix.inverse())),
        ));
        // One bone alone may well be stretched tenfold on purpose.
        for factor in factors().filter(|factor| evidence.bone_count() > 1 || factor.ln().abs() > 3.0) {
            let moved_only =
                mapped(&|matrix| Mat4 { w_axis: (matrix.w_axis.truncate() / factor).extend(1.0), ..matrix });
            let whole = mapped(&|matrix| Mat4::from_scale(Vec3::splat(factor.recip())) * matrix);
            candidates
                .extend([moved_only, whole].map(|mended| (BindCause::UnitScale, in_units(factor), mended)));
        }
        candidates.extend(evidence.reordered(stored, misfit).map(|mended| {
            (BindCause::Permuted, "are in a different order from its bones".to_owned(), mended)
        }));
        candidates.retain(|(cause, _, mended)| {
            // Where the rest pose moves many joints, some misfit stays; but no bones come to fit exactly by chance.
            let many_fit =
                || evidence.fitting(mended) >= evidence.fitting(stored) + (evidence.bone_count() / 3).max(4);
            (evidence.misfit(mended) < CONVINCING * misfit || (*cause != BindCause::Permuted && many_fit()))
                && evidence.remoteness(mended) <= remoteness * 1.001
        });
    }
    if candidates.is_empty()
        && evidence.territory_count() >= 4
        && 3 * evidence.fitting(stored) >= evidence.bone_count()
    {
        // Here the bones agree with one another, and only the mesh is of another size.
        candidates.extend(factors().filter(|factor| factor.ln().abs() > 2.0).map(|factor| {
            (
                BindCause::UnitScale,
                in_units(factor),
                mapped(&|matrix| matrix * Mat4::from_scale(Vec3::splat(factor.recip()))),
            )
        }));
        candidates.retain(|(_, _, mended)| {
            evidence.remoteness(mended) < (0.5 * remoteness).min(0.6 * evidence.spread())
        });
    }
    // With few joints some order may fit by chance, so a cause that has no such freedom comes first.
    let (cause, explanation, mended) = candidates.into_iter().min_by_key(|(cause, _, mended)| {
        (*cause == BindCause::Permuted, evidence.remoteness(mended).to_bits())
    })?;
    mended_by(cause, &explanation, mended)
}
