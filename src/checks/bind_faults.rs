//! Names the cause of a skin's wrong bind matrices, and works out the ones that were meant.
//!
//! Transposed matrices have a last column of 0, 0, 0, 1 and another last row. A malformed one is
//! repaired only where that row is all zeros, or off by under 1e-4.
//!
//! Any other cause is accepted if undoing it leaves under a quarter of the misfit or, but for a
//! wrong order, makes a further third of the bones fit exactly. It must also move no bone further
//! from its skin on the whole. The misfit compares where each bone lies in its parent's space at
//! bind time and at rest, which posing and quantization leave unchanged. Units are factors of 10,
//! 100, 1000, 2.54, 3.28 and 39.37, either way.

use glam::{Mat4, Vec3, Vec4};

use super::bind_evidence::{BindEvidence, LEAST_MISFIT, MOST_MISFIT_LEFT};
use crate::animation::{Pose, PoseSource, affine};
use crate::model::{NodeId, PartId, Scene, Skin};

/// What is wrong with the bind matrices of a skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BindCause {
    Transposed,
    NotInverted,
    Permuted,
    UnitScale,
    Singular,
    Malformed,
}

/// How far rounding can take a last row from 0, 0, 0, 1.
pub const LAST_ROW_TOLERANCE: f32 = 1e-4;
/// These are centimetres, millimetres, decimetres, inches and feet against metres, and inches
/// against centimetres.
const UNIT_FACTORS: [f32; 6] = [100.0, 1000.0, 10.0, 39.370_08, 3.280_84, 2.54];
/// The least factor that is blamed on units where one bone alone shows it. A bone may be stretched
/// tenfold on purpose.
const LEAST_FACTOR_OF_ONE_BONE: f32 = 20.0;
/// The least factor that is blamed on units where only the size of the mesh shows it.
const LEAST_FACTOR_OF_MESH: f32 = 7.0;
/// Fewer bones, or territories, than this can come to fit by chance.
const LEAST_BONES_AS_PROOF: usize = 4;
/// A mesh of the right size lies nearer to its bones than this share of their spread.
const MOST_SHARE_OF_SPREAD: f32 = 0.6;
/// Resizing the mesh must leave less than this share of its distance from the bones.
const MOST_DISTANCE_LEFT: f32 = 0.5;
/// Undoing a cause may take the bones this many times as far from their skin, through rounding.
const MOST_DISTANCE_GROWTH: f32 = 1.001;
/// It is enough as evidence if one bone in this many fits exactly.
const BONES_PER_EXACT_BONE: usize = 3;
/// A matrix is singular if its axes, at unit length, span less than this volume.
const LEAST_AXIS_VOLUME: f64 = 1e-5;

pub struct BindFault {
    pub cause: BindCause,
    /// Ends a sentence that starts with "The bind matrices".
    pub explanation: String,
    pub joints: Vec<NodeId>,
    /// The matrices that were meant, or `None` where they cannot be worked out.
    pub corrected: Option<Vec<Mat4>>,
}

/// A cause that may be the true one, and the matrices with it undone.
struct Candidate {
    cause: BindCause,
    explanation: String,
    corrected: Vec<Mat4>,
}

/// The fault of each skin, if it has one.
pub fn faults(scene: &Scene) -> Vec<Option<BindFault>> {
    let rig = &scene.rig;
    let rest = Pose::new(rig, PoseSource::Rest);
    let mut parts_by_skin: Vec<Vec<PartId>> = vec![Vec::new(); rig.skins.len()];
    for part in rig.part_ids() {
        if let Some(skin) = rig.parts[part].skin {
            parts_by_skin[skin].push(part);
        }
    }
    rig.skins
        .iter()
        .zip(parts_by_skin)
        .map(|(skin, parts)| fault_of(skin, || BindEvidence::new(scene, skin, &rest, &parts)))
        .collect()
}

fn fault_of(skin: &Skin, evidence: impl FnOnce() -> BindEvidence) -> Option<BindFault> {
    let stored = &skin.joint_from_mesh;
    if !stored.iter().all(is_affine) {
        return Some(last_row_fault(skin));
    }
    if stored.iter().any(is_singular) {
        return Some(BindFault {
            cause: BindCause::Singular,
            explanation: "flatten the mesh: some have no inverse".to_owned(),
            joints: joints_where(skin, |slot| is_singular(&stored[slot])),
            corrected: None,
        });
    }
    let evidence = evidence();
    let mut candidates = against_the_skeleton(stored, &evidence);
    if candidates.is_empty() {
        candidates = against_the_mesh(stored, &evidence);
    }
    // With few joints some order may fit by chance, so a cause that has no such freedom comes
    // first.
    let rank = |each: &Candidate| {
        (
            each.cause == BindCause::Permuted,
            evidence.distance_from_skin(&each.corrected).to_bits(),
        )
    };
    Some(candidates.into_iter().min_by_key(rank)?.into_fault(skin))
}

fn last_row_fault(skin: &Skin) -> BindFault {
    let stored = &skin.joint_from_mesh;
    if !stored.iter().all(is_nearly_affine) {
        let all_transposed = mapped(stored, |matrix| matrix.transpose());
        let some_transposed = mapped(stored, |matrix| {
            if is_nearly_affine(&matrix) {
                matrix
            } else {
                matrix.transpose()
            }
        });
        let corrected = made_affine(&all_transposed).or_else(|| made_affine(&some_transposed));
        if let Some(corrected) = corrected {
            let explanation = "are transposed: they were written row by row".to_owned();
            return Candidate {
                cause: BindCause::Transposed,
                explanation,
                corrected,
            }
            .into_fault(skin);
        }
    }
    BindFault {
        cause: BindCause::Malformed,
        explanation: "have a last row that is not 0, 0, 0, 1".to_owned(),
        joints: joints_where(skin, |slot| !is_affine(&stored[slot])),
        corrected: made_affine(stored),
    }
}

/// Sets each last row to 0, 0, 0, 1, unless that would lose data or a matrix is singular.
fn made_affine(matrices: &[Mat4]) -> Option<Vec<Mat4>> {
    let is_sound = |matrix: &Mat4| is_nearly_affine(matrix) && !is_singular(matrix);
    matrices
        .iter()
        .all(is_sound)
        .then(|| mapped(matrices, affine))
}

/// The causes whose undoing makes the matrices agree with the bones, without taking the mesh
/// further from them.
fn against_the_skeleton(stored: &[Mat4], evidence: &BindEvidence) -> Vec<Candidate> {
    let misfit = evidence.misfit(stored);
    if misfit <= LEAST_MISFIT {
        return Vec::new();
    }
    let mut candidates = vec![Candidate {
        cause: BindCause::NotInverted,
        explanation: "are not inverted: they hold where the bones were".to_owned(),
        corrected: mapped(stored, |matrix| affine(matrix.inverse())),
    }];
    let least_factor = if evidence.bone_count() > 1 {
        1.0
    } else {
        LEAST_FACTOR_OF_ONE_BONE
    };
    for factor in unit_factors(least_factor) {
        let moved = |matrix: Mat4| Mat4 {
            w_axis: (matrix.w_axis.truncate() / factor).extend(1.0),
            ..matrix
        };
        candidates.push(Candidate::in_units(factor, mapped(stored, moved)));
        candidates.push(Candidate::in_units(
            factor,
            mapped(stored, |matrix| shrinking(factor) * matrix),
        ));
    }
    if let Some(corrected) = evidence.reordered(stored, misfit) {
        let explanation = "are in a different order from its bones".to_owned();
        candidates.push(Candidate {
            cause: BindCause::Permuted,
            explanation,
            corrected,
        });
    }
    // Where the rest pose moves many joints, some misfit stays; but no bones come to fit exactly by
    // chance.
    let further_exact = (evidence.bone_count() / BONES_PER_EXACT_BONE).max(LEAST_BONES_AS_PROOF);
    let enough_exact = evidence.exact_bone_count(stored) + further_exact;
    let most_distance = evidence.distance_from_skin(stored) * MOST_DISTANCE_GROWTH;
    candidates.retain(|candidate| {
        let corrected = &candidate.corrected;
        let fits = evidence.misfit(corrected) < MOST_MISFIT_LEFT * misfit
            || (candidate.cause != BindCause::Permuted
                && evidence.exact_bone_count(corrected) >= enough_exact);
        fits && evidence.distance_from_skin(corrected) <= most_distance
    });
    candidates
}

/// The causes that fit where the bones agree with one another, and only the mesh is of another
/// size.
fn against_the_mesh(stored: &[Mat4], evidence: &BindEvidence) -> Vec<Candidate> {
    if evidence.territory_count() < LEAST_BONES_AS_PROOF
        || BONES_PER_EXACT_BONE * evidence.exact_bone_count(stored) < evidence.bone_count()
    {
        return Vec::new();
    }
    let most_distance = (evidence.distance_from_skin(stored) * MOST_DISTANCE_LEFT)
        .min(MOST_SHARE_OF_SPREAD * evidence.spread());
    unit_factors(LEAST_FACTOR_OF_MESH)
        .map(|factor| {
            Candidate::in_units(factor, mapped(stored, |matrix| matrix * shrinking(factor)))
        })
        .filter(|candidate| evidence.distance_from_skin(&candidate.corrected) < most_distance)
        .collect()
}

impl Candidate {
    fn in_units(factor: f32, corrected: Vec<Mat4>) -> Self {
        // The message gives the factor to four decimals.
        let rounded = (factor * 1e4).round() / 1e4;
        let explanation =
            format!("are in other units than the skeleton or the mesh, by a factor of {rounded}");
        Self {
            cause: BindCause::UnitScale,
            explanation,
            corrected,
        }
    }

    fn into_fault(self, skin: &Skin) -> BindFault {
        let Self {
            cause,
            explanation,
            corrected,
        } = self;
        let joints = joints_where(skin, |slot| corrected[slot] != skin.joint_from_mesh[slot]);
        BindFault {
            cause,
            explanation,
            joints,
            corrected: Some(corrected),
        }
    }
}

/// The unit factors of at least `least`, and their reciprocals.
fn unit_factors(least: f32) -> impl Iterator<Item = f32> {
    UNIT_FACTORS
        .into_iter()
        .filter(move |&unit| unit >= least)
        .flat_map(|unit| [unit, unit.recip()])
}

fn joints_where(skin: &Skin, is_wrong: impl Fn(usize) -> bool) -> Vec<NodeId> {
    (0..skin.joints.len())
        .filter(|&slot| is_wrong(slot))
        .map(|slot| skin.joints[slot])
        .collect()
}

fn mapped(matrices: &[Mat4], change: impl Fn(Mat4) -> Mat4) -> Vec<Mat4> {
    matrices.iter().copied().map(change).collect()
}

fn shrinking(factor: f32) -> Mat4 {
    Mat4::from_scale(Vec3::splat(factor.recip()))
}

fn is_affine(matrix: &Mat4) -> bool {
    matrix.row(3) == Vec4::W
}

/// Whether the last row was only rounded or left blank, so that setting it to 0, 0, 0, 1 loses
/// nothing.
fn is_nearly_affine(matrix: &Mat4) -> bool {
    [Vec4::W, Vec4::ZERO]
        .iter()
        .any(|&row| matrix.row(3).abs_diff_eq(row, LAST_ROW_TOLERANCE))
}

fn is_singular(matrix: &Mat4) -> bool {
    let [x, y, z] =
        [0, 1, 2].map(|axis| matrix.col(axis).truncate().as_dvec3().normalize_or_zero());
    x.dot(y.cross(z)).abs() < LEAST_AXIS_VOLUME
}
