//! Carries weights from one mesh to another, after "Robust Skin Weights Transfer via Weight
//! Inpainting" (Abdrashitov et al. 2023): copied where the surfaces agree in place and direction,
//! and inpainted elsewhere.

mod bones;
mod report;
#[cfg(test)]
mod tests;

use glam::Vec3;
use rayon::prelude::*;

use super::fill::inpainted_rows;
use super::sample::{Sampler, inward_points};
use super::{NamedRow, Rules, SlotMap, SolveError, Targets, named_row};
use crate::animation::Posed;
use crate::model::{Rig, Row, Scene, VertexId};
use crate::ops::pairing::match_parts;
use crate::progress::Progress;
use bones::BoneMatches;
pub use report::TransferReport;

#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    /// For each part of the source, whether to read it.
    pub from_parts: Vec<bool>,
    /// As a share of the source's size.
    pub max_distance: f32,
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

/// What the source offers one vertex.
enum Found {
    /// Its whole mesh is the same in both files, faults and all.
    Same,
    Row(Row),
    Ambiguous(Row),
    Nothing,
}

impl Transfer {
    pub const DISTANCE: f32 = 0.05;
    pub const ANGLE_DEGREES: f32 = 35.0;

    /// `source` may be the scene itself.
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
        let found = self
            .find(source, scene, targets, &bones, progress)
            .ok_or(TransferError::Cancelled)?;
        let those = |is_meant: fn(&Found) -> bool| -> Vec<VertexId> {
            targets
                .vertices
                .iter()
                .zip(&found)
                .filter(|(_, found)| is_meant(found))
                .map(|(&vertex, _)| vertex)
                .collect()
        };
        let unmatched = those(|found| matches!(found, Found::Nothing));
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
        let same = those(|found| matches!(found, Found::Same));
        let goal = |vertex| {
            let goal = same
                .binary_search(&vertex)
                .is_err()
                .then(|| inpainted.tidy_row(vertex))?;
            (scene.has_bad_sum(vertex) || goal.distance(&scene.row(vertex)) > 1e-6).then_some(goal)
        };
        let result = targets.blend(scene, goal, |vertex, row| {
            rules.settle_spread(scene, vertex, row)
        });

        let ambiguous = those(|found| matches!(found, Found::Ambiguous(_)));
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

    /// For each target. `None` if cancelled.
    fn find(
        &self,
        source: &Scene,
        scene: &Scene,
        targets: &Targets,
        bones: &BoneMatches,
        progress: &Progress,
    ) -> Option<Vec<Found>> {
        const VERTICES_PER_STEP: usize = 32_768;
        let (from, rig) = (&source.rig, &scene.rig);
        let is_same_scene = from.file == rig.file;
        let is_source = |corner: &VertexId| {
            self.from_parts[corner.part()]
                && !source.tidy_row(*corner).is_empty()
                && !(is_same_scene && targets.strength_of(*corner) > 0.0)
        };
        let sampler = Sampler::new(from, |corners| corners.iter().all(is_source));
        progress.is_wanted()?;
        let bind = Posed::unskinned(rig);
        let (their_normals, own_normals) = (normals(from, &sampler.bind), normals(rig, &bind));
        let inward = inward_points(rig, &bind);
        let slots = SlotMap::new(rig);
        let counterparts = if is_same_scene {
            vec![None; rig.parts.len()]
        } else {
            match_parts(rig, from, &self.from_parts)
        };
        let is_twin = |(part, theirs): (usize, &Option<usize>)| {
            theirs.is_some_and(|theirs| bones.are_twins((source, theirs), (scene, part)))
        };
        let twins: Vec<bool> = counterparts.iter().enumerate().map(is_twin).collect();
        let inherited = |vertex, named: NamedRow| {
            let named: NamedRow = named
                .into_iter()
                .filter_map(|(bone, weight)| Some((bones.heir(from, bone)?, weight)))
                .collect();
            Some(slots.row(rig, vertex, &named)).filter(|row| !row.is_empty())
        };
        let by_index = |vertex: VertexId| {
            let part = counterparts[vertex.part()]?;
            let place = *sampler.bind.parts[part].get(vertex.index())?;
            sampler
                .is_same_place(place, bind.at(vertex))
                .then_some(())?;
            inherited(
                vertex,
                named_row(source, VertexId::new(part, vertex.index())),
            )
            .map(Found::Row)
        };
        let by_place = |vertex: VertexId| {
            let sample = sampler.sample(
                source,
                bind.at(vertex),
                inward.at(vertex),
                counterparts[vertex.part()],
            )?;
            let (own, theirs) = (own_normals.at(vertex), sample.closest.point(&their_normals));
            let turns_away = own.dot(theirs)
                < self.max_angle_degrees.to_radians().cos() * theirs.length() * own.length();
            if sample.closest.distance > self.max_distance * sampler.size
                || (turns_away && !sample.is_vertex)
            {
                return None;
            }
            inherited(vertex, sample.weights).map(if sample.is_ambiguous {
                Found::Ambiguous
            } else {
                Found::Row
            })
        };
        let find = |&vertex: &VertexId| match twins[vertex.part()] {
            true => Found::Same,
            false => by_index(vertex)
                .or_else(|| by_place(vertex))
                .unwrap_or(Found::Nothing),
        };
        let mut found = Vec::with_capacity(targets.vertices.len());
        for vertices in targets.vertices.chunks(VERTICES_PER_STEP) {
            progress.reached(found.len(), targets.vertices.len())?;
            found.par_extend(vertices.par_iter().map(find));
        }
        Some(found)
    }
}

/// By vertex.
fn normals(rig: &Rig, posed: &Posed) -> Posed {
    let (weld, sums) = (rig.weld(), posed.facets(rig));
    let of_part = |part| {
        rig.vertices_of(part)
            .map(|vertex| {
                weld.point(vertex)
                    .map_or(Vec3::ZERO, |point| sums[point.index()].normalize_or_zero())
            })
            .collect()
    };
    Posed {
        parts: (0..rig.parts.len()).map(of_part).collect(),
    }
}
