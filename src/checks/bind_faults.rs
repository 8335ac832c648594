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

use super::BindCause;
use super::bind_evidence::{CONVINCING, Evidence, LEAST_MISFIT};
use crate::animation::{Pose, PoseSource, affine};
use crate::model::{NodeId, Scene, Skin};

/// How far rounding can take a last row from 0, 0, 0, 1.
pub const ROUNDED_ROW: f32 = 1e-4;
/// Centimetres, millimetres, decimetres, inches and feet against metres, and inches against
/// centimetres.
const UNITS: [f32; 6] = [100.0, 1000.0, 10.0, 39.370_08, 3.280_84, 2.54];
/// The least factor that is blamed on units where one bone alone shows it. A bone may be stretched
/// tenfold on purpose.
const LEAST_FACTOR_OF_ONE_BONE: f32 = 20.0;
/// The least factor that is blamed on units where only the size of the mesh shows it.
const LEAST_FACTOR_OF_MESH: f32 = 7.0;
/// Fewer bones, or territories, than this can come to fit by chance.
const LEAST_WITNESSES: usize = 4;
/// A mesh of the right size lies nearer to its bones than this share of their spread.
const NEAR_THE_BONES: f32 = 0.6;

pub struct Fault {
    pub cause: BindCause,
    /// Ends a sentence that starts with "The bind matrices".
    pub explanation: String,
    pub joints: Vec<NodeId>,
    /// `None` where the right matrices are gone.
    pub mended: Option<Vec<Mat4>>,
}

/// A cause that may be the true one, and the matrices with it undone.
struct Candidate {
    cause: BindCause,
    explanation: String,
    mended: Vec<Mat4>,
}

/// For each skin.
pub fn faults(scene: &Scene) -> Vec<Option<Fault>> {
    let rig = &scene.rig;
    let rest = Pose::new(rig, PoseSource::Rest);
    let mut parts = vec![Vec::new(); rig.skins.len()];
    for (at, part) in rig.parts.iter().enumerate() {
        if let Some(skin) = part.skin {
            parts[skin].push(at);
        }
    }
    let fault = |(skin, parts): (_, Vec<usize>)| {
        fault_of(skin, || Evidence::new(scene, skin, &rest, &parts))
    };
    rig.skins.iter().zip(parts).map(fault).collect()
}

fn fault_of(skin: &Skin, evidence: impl FnOnce() -> Evidence) -> Option<Fault> {
    let stored = &skin.joint_from_mesh;
    if !stored.iter().all(is_affine) {
        return Some(last_row_fault(skin));
    }
    if stored.iter().any(is_singular) {
        return Some(Fault {
            cause: BindCause::Singular,
            explanation: "flatten the mesh: some have no inverse".to_owned(),
            joints: joints_where(skin, |slot| is_singular(&stored[slot])),
            mended: None,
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
            evidence.remoteness(&each.mended).to_bits(),
        )
    };
    Some(candidates.into_iter().min_by_key(rank)?.into_fault(skin))
}

fn last_row_fault(skin: &Skin) -> Fault {
    let stored = &skin.joint_from_mesh;
    let squared = |matrices: &[Mat4]| {
        let is_sound = matrices
            .iter()
            .all(|each| is_nearly_affine(each) && !is_singular(each));
        is_sound.then(|| mapped(matrices, affine))
    };
    if !stored.iter().all(is_nearly_affine) {
        let all = mapped(stored, |matrix| matrix.transpose());
        let some = mapped(stored, |matrix| {
            if is_nearly_affine(&matrix) {
                matrix
            } else {
                matrix.transpose()
            }
        });
        if let Some(mended) = squared(&all).or_else(|| squared(&some)) {
            let explanation = "are transposed: they were written row by row".to_owned();
            return Candidate {
                cause: BindCause::Transposed,
                explanation,
                mended,
            }
            .into_fault(skin);
        }
    }
    Fault {
        cause: BindCause::Malformed,
        explanation: "have a last row that is not 0, 0, 0, 1".to_owned(),
        joints: joints_where(skin, |slot| !is_affine(&stored[slot])),
        mended: squared(stored),
    }
}

/// The causes whose undoing makes the matrices agree with the bones, without taking the mesh
/// further from them.
fn against_the_skeleton(stored: &[Mat4], evidence: &Evidence) -> Vec<Candidate> {
    let misfit = evidence.misfit(stored);
    if misfit <= LEAST_MISFIT {
        return Vec::new();
    }
    let mut candidates = vec![Candidate {
        cause: BindCause::NotInverted,
        explanation: "are not inverted: they hold where the bones were".to_owned(),
        mended: mapped(stored, |matrix| affine(matrix.inverse())),
    }];
    for factor in unit_factors(if evidence.bone_count() > 1 {
        1.0
    } else {
        LEAST_FACTOR_OF_ONE_BONE
    }) {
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
    if let Some(mended) = evidence.reordered(stored, misfit) {
        let explanation = "are in a different order from its bones".to_owned();
        candidates.push(Candidate {
            cause: BindCause::Permuted,
            explanation,
            mended,
        });
    }
    // Where the rest pose moves many joints, some misfit stays; but no bones come to fit exactly by
    // chance.
    let many = evidence.fitting(stored) + (evidence.bone_count() / 3).max(LEAST_WITNESSES);
    let remoteness = evidence.remoteness(stored);
    candidates.retain(|Candidate { cause, mended, .. }| {
        let fits = evidence.misfit(mended) < CONVINCING * misfit
            || (*cause != BindCause::Permuted && evidence.fitting(mended) >= many);
        fits && evidence.remoteness(mended) <= remoteness * 1.001
    });
    candidates
}

/// Where the bones agree with one another, and only the mesh is of another size.
fn against_the_mesh(stored: &[Mat4], evidence: &Evidence) -> Vec<Candidate> {
    if evidence.territory_count() < LEAST_WITNESSES
        || 3 * evidence.fitting(stored) < evidence.bone_count()
    {
        return Vec::new();
    }
    let near = (evidence.remoteness(stored) / 2.0).min(NEAR_THE_BONES * evidence.spread());
    unit_factors(LEAST_FACTOR_OF_MESH)
        .map(|factor| {
            Candidate::in_units(factor, mapped(stored, |matrix| matrix * shrinking(factor)))
        })
        .filter(|candidate| evidence.remoteness(&candidate.mended) < near)
        .collect()
}

impl Candidate {
    fn in_units(factor: f32, mended: Vec<Mat4>) -> Self {
        let rounded = (factor * 1e4).round() / 1e4;
        let explanation =
            format!("are in other units than the skeleton or the mesh, by a factor of {rounded}");
        Self {
            cause: BindCause::UnitScale,
            explanation,
            mended,
        }
    }

    fn into_fault(self, skin: &Skin) -> Fault {
        let Self {
            cause,
            explanation,
            mended,
        } = self;
        let joints = joints_where(skin, |slot| mended[slot] != skin.joint_from_mesh[slot]);
        Fault {
            cause,
            explanation,
            joints,
            mended: Some(mended),
        }
    }
}

/// Those of at least `least`, and their reciprocals.
fn unit_factors(least: f32) -> impl Iterator<Item = f32> {
    UNITS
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

/// Its last row was only rounded, or left blank, and holds nothing that squaring it off would lose.
fn is_nearly_affine(matrix: &Mat4) -> bool {
    [Vec4::W, Vec4::ZERO]
        .iter()
        .any(|&row| matrix.row(3).abs_diff_eq(row, ROUNDED_ROW))
}

fn is_singular(matrix: &Mat4) -> bool {
    let [x, y, z] =
        [0, 1, 2].map(|axis| matrix.col(axis).truncate().as_dvec3().normalize_or_zero());
    x.dot(y.cross(z)).abs() < 1e-5
}
