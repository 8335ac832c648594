//! Carries weights from one mesh to another, after "Robust Skin Weights Transfer via Weight
//! Inpainting" (Abdrashitov et al. 2023): copied where the surfaces agree in place and direction,
//! and inpainted elsewhere.

mod bones;
mod report;
mod search;
#[cfg(test)]
mod tests;

use super::fill::inpainted_rows;
use super::{Rules, SAME_WEIGHT, SolveError, Targets};
use crate::model::{Scene, VertexId};
use crate::progress::Progress;
use bones::BoneMatches;
pub use report::TransferReport;
use search::Found;

/// The settings of a transfer.
#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    /// For each part of the source, whether to read it.
    pub from_parts: Vec<bool>,
    /// How far a vertex may lie from the place that it copies, as a share of the source's size.
    pub max_distance: f32,
    /// How far its normal may turn from the normal there.
    pub max_angle_degrees: f32,
}

#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    #[error("the source has no skinned mesh to take weights from")]
    NoSource,
    #[error(
        "the target has no skinned mesh. Bind it first, with Bind in the window or `rigscope bind`"
    )]
    NoTarget,
    #[error(
        "no bone has the same name in both files. The source has {source_bones}; the target has \
         {target_bones}"
    )]
    NoSharedJoint {
        source_bones: String,
        target_bones: String,
    },
    #[error(
        "no part of the target lies on the source. Both must stand in the same place in their \
         bind poses, or allow a greater distance"
    )]
    TooFar,
    #[error("it was cancelled")]
    Cancelled,
    #[error("Rigscope {0}")]
    Unsolved(#[from] SolveError),
}

impl Transfer {
    pub const DISTANCE: f32 = 0.05;
    pub const ANGLE_DEGREES: f32 = 35.0;

    /// Gives the targets the weights of `source`, which may be the scene itself.
    pub fn run(
        &self,
        source: &Scene,
        scene: &Scene,
        rules: &Rules,
        targets: &Targets,
        progress: &Progress,
    ) -> Result<(Scene, TransferReport), TransferError> {
        if !source.rig.skinned_parts().any(|part| self.from_parts[part]) {
            return Err(TransferError::NoSource);
        }
        if targets.vertices.is_empty() {
            return Err(TransferError::NoTarget);
        }
        let bones = BoneMatches::new(&source.rig, &scene.rig)?;
        let found = search::find_all(self, source, scene, targets, &bones, progress)
            .ok_or(TransferError::Cancelled)?;
        let targets_where = |is_meant: fn(&Found) -> bool| -> Vec<VertexId> {
            targets
                .vertices
                .iter()
                .zip(&found)
                .filter(|(_, found)| is_meant(found))
                .map(|(&vertex, _)| vertex)
                .collect()
        };
        let unmatched = targets_where(|found| matches!(found, Found::Nothing));
        if unmatched.len() == found.len() {
            return Err(TransferError::TooFar);
        }
        let copied = scene.with_rows(&targets.vertices, |at, _| match &found[at] {
            Found::Row(row) | Found::Ambiguous(row) => Some(row.clone()),
            Found::Same | Found::Nothing => None,
        });
        let filling = inpainted_rows(&copied, &unmatched, progress)?;
        progress.is_wanted().ok_or(TransferError::Cancelled)?;
        let inpainted = copied.with_rows(&unmatched, |at, _| Some(filling[at].clone()));
        let rules = rules.normalizing();
        let same = targets_where(|found| matches!(found, Found::Same));
        let goal = |vertex| {
            if same.binary_search(&vertex).is_ok() {
                return None;
            }
            let goal = inpainted.tidy_row(vertex);
            let differs =
                scene.has_bad_sum(vertex) || goal.distance(&scene.row(vertex)) > SAME_WEIGHT;
            differs.then_some(goal)
        };
        let result = targets.blend(scene, goal, |vertex, row| {
            rules.settle_spread(scene, vertex, row)
        });

        let ambiguous = targets_where(|found| matches!(found, Found::Ambiguous(_)));
        let meshes = ambiguous
            .chunk_by(|a, b| a.part() == b.part())
            .map(|same| scene.rig.part_label(same[0].part()));
        let report = TransferReport {
            copied: found.len() - unmatched.len(),
            inpainted: unmatched.len(),
            ambiguous: ambiguous.len(),
            ambiguous_meshes: meshes.collect(),
            ..bones.report(source, scene, &result)
        };
        Ok((result, report))
    }
}
