//! Carries weights from one mesh to another, after "Robust Skin Weights Transfer via Weight Inpainting"
//! (Abdrashitov et al. 2023): copied where the surfaces agree in place and direction, and inpainted elsewhere.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::fill::inpainted_rows;
use super::sample::{Sampler, inward_points};
use super::{NamedRow, Rules, SlotMap, SolveError, Targets, named_row};
use crate::edit::pairing::{match_by_name, match_parts};
use crate::pose::Posed;
use crate::scene::{NodeId, Progress, Rig, Row, Scene, Territories, VertexId, count_vertices, listed};

#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    /// For each part of the source, whether to read it.
    pub from_parts: Vec<bool>,
    /// As a share of the source's size.
    pub max_distance: f32,
    pub max_angle_degrees: f32,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct TransferReport {
    pub copied: usize,
    pub inpainted: usize,
    /// Of the copied, those at which pieces of the source with different weights lie on one another.
    pub ambiguous: usize,
    /// The meshes of the target that have them.
    pub ambiguous_meshes: Vec<String>,
    /// Weighted joints of the source that the target lacks, and the joint above that took their weight.
    pub unmatched_source_joints: Vec<UnmatchedJoint>,
    /// Joints of the target that the source lacks, and that so get no weight.
    pub unmatched_target_joints: Vec<String>,
    /// Matched joints of the target that moved some vertex before, and now move none.
    pub emptied_joints: Vec<String>,
}

#[derive(Debug, serde::Serialize)]
pub struct UnmatchedJoint {
    pub joint: String,
    pub given_to: Option<String>,
}

impl TransferReport {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Copied the weights of {} and filled in {}",
            count_vertices(self.copied),
            count_vertices(self.inpainted)
        )];
        if self.inpainted * 3 > self.copied + self.inpainted {
            lines.push(format!(
                "{}% of the target does not lie on the source, and its weights are guessed. Check that both have the same shape and bind pose",
                self.inpainted * 100 / (self.copied + self.inpainted)
            ));
        }
        if self.ambiguous > 0 {
            lines.push(format!(
                "At {} of {}, pieces of the source lie on one another with different weights, and one of them was taken",
                count_vertices(self.ambiguous),
                listed(self.ambiguous_meshes.iter().map(String::as_str))
            ));
        }
        if !self.emptied_joints.is_empty() {
            lines.push(format!(
                "No weight is left on {}",
                listed(self.emptied_joints.iter().map(String::as_str))
            ));
        }
        lines.extend(self.unmatched_source_joints.iter().map(|UnmatchedJoint { joint, given_to }| {
            match given_to {
                Some(other) => format!("{joint} is only in the source; its weight went to {other}"),
                None => format!("{joint} is only in the source; its weight was dropped"),
            }
        }));
        lines.extend(
            self.unmatched_target_joints
                .iter()
                .map(|joint| format!("{joint} is only in the target, and got no weight")),
        );
        lines
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    #[error("the source has no skinned mesh to take weights from")]
    NoSource,
    #[error("the target has no skinned mesh. Bind it first, with Bind in the window or `rigscope bind`")]
    NoTarget,
    #[error(
        "no bone has the same name in both files. The source has {source_bones}; the target has {target_bones}"
    )]
    NoSharedJoint { source_bones: String, target_bones: String },
    #[error(
        "no part of the target lies on the source. Both must stand in the same place in their bind poses, or allow a greater distance"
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
        let found = self.find(source, scene, targets, &bones, progress).ok_or(TransferError::Cancelled)?;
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
            let goal = same.binary_search(&vertex).is_err().then(|| inpainted.tidy_row(vertex))?;
            (scene.has_bad_sum(vertex) || goal.distance(&scene.row(vertex)) > 1e-6).then_some(goal)
        };
        let result = targets.blend(scene, goal, |vertex, row| rules.settle_spread(scene, vertex, row));

        let ambiguous = those(|found| matches!(found, Found::Ambiguous(_)));
        let meshes =
            ambiguous.chunk_by(|a, b| a.part() == b.part()).map(|same| scene.rig.part_label(same[0].part()));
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
            sampler.is_same_place(place, bind.at(vertex)).then_some(())?;
            inherited(vertex, named_row(source, VertexId::new(part, vertex.index()))).map(Found::Row)
        };
        let by_place = |vertex: VertexId| {
            let sample =
                sampler.sample(source, bind.at(vertex), inward.at(vertex), counterparts[vertex.part()])?;
            let (own, theirs) = (own_normals.at(vertex), sample.closest.point(&their_normals));
            let turns_away =
                own.dot(theirs) < self.max_angle_degrees.to_radians().cos() * theirs.length() * own.length();
            if sample.closest.distance > self.max_distance * sampler.size || (turns_away && !sample.is_vertex)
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
            false => by_index(vertex).or_else(|| by_place(vertex)).unwrap_or(Found::Nothing),
        };
        let mut found = Vec::with_capacity(targets.vertices.len());
        for vertices in targets.vertices.chunks(VERTICES_PER_STEP) {
            progress.reached(found.len(), targets.vertices.len())?;
            found.par_extend(vertices.par_iter().map(find));
        }
        Some(found)
    }
}

/// For each node of the source, the bone of the target that it is.
struct BoneMatches(Vec<Option<NodeId>>);

impl BoneMatches {
    fn new(from: &Rig, to: &Rig) -> Result<Self, TransferError> {
        let matches = match from.file == to.file {
            true => to.nodes.iter().map(|(node, _)| Some(node)).collect(),
            false => match_by_name(from, to),
        };
        if matches.iter().all(Option::is_none) {
            let names = |rig: &Rig| {
                listed(rig.bones().map(|bone| rig.nodes.label(bone)).collect::<Vec<_>>().into_iter())
            };
            return Err(TransferError::NoSharedJoint { source_bones: names(from), target_bones: names(to) });
        }
        Ok(Self(matches))
    }

    /// The target's bone that takes a source bone's weight: its match, or that of the nearest bone above.
    fn heir(&self, from: &Rig, bone: NodeId) -> Option<NodeId> {
        from.nodes.lineage(bone).find_map(|above| self.0[above.index()])
    }

    /// Whether two parts have the same vertices, with the same weights on the same bones.
    fn are_twins(&self, (source, theirs): (&Scene, usize), (scene, own): (&Scene, usize)) -> bool {
        let Some((their_skin, own_skin)) = source.rig.skin_of(theirs).zip(scene.rig.skin_of(own)) else {
            return false;
        };
        let [their_positions, own_positions] = [(source, theirs), (scene, own)]
            .map(|(scene, part)| bytemuck::cast_slice::<_, u32>(&scene.rig.surface_of(part).positions));
        their_skin.joints.iter().map(|joint| self.0[joint.index()]).eq(own_skin
            .joints
            .iter()
            .copied()
            .map(Some))
            && their_positions == own_positions
            && source.influences(theirs).rows_unlike(scene.influences(own)).is_empty()
    }

    fn report(&self, source: &Scene, before: &Scene, after: &Scene) -> TransferReport {
        let (from, rig) = (&source.rig, &before.rig);
        let label = |bone| rig.nodes.label(bone).to_owned();
        let [in_source, before, after] = [source, before, after].map(|scene| Territories::count(scene).moved);
        let lost = from.bones().filter(|bone| self.0[bone.index()].is_none() && in_source[bone.index()] > 0);
        let reached: FxHashSet<NodeId> = self.0.iter().flatten().copied().collect();
        let is_emptied =
            |bone: &NodeId| reached.contains(bone) && before[bone.index()] > 0 && after[bone.index()] == 0;
        TransferReport {
            emptied_joints: rig.bones().filter(is_emptied).map(label).collect(),
            unmatched_source_joints: lost
                .map(|bone| UnmatchedJoint {
                    joint: from.nodes.label(bone).to_owned(),
                    given_to: self.heir(from, bone).map(label),
                })
                .collect(),
            unmatched_target_joints: rig.bones().filter(|bone| !reached.contains(bone)).map(label).collect(),
            ..TransferReport::default()
        }
    }
}

/// By vertex.
fn normals(rig: &Rig, posed: &Posed) -> Posed {
    let (weld, sums) = (rig.weld(), posed.facets(rig));
    let of_part = |part| {
        rig.vertices_of(part)
            .map(|vertex| {
                weld.point(vertex).map_or(Vec3::ZERO, |point| sums[point.index()].normalize_or_zero())
            })
            .collect()
    };
    Posed { parts: (0..rig.parts.len()).map(of_part).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{RING, row, tube, tube_vertex, tube_with};
    use crate::scene::{Hierarchy, Mesh, Part, Surface};

    fn transferred(change: impl FnOnce(&mut Rig)) -> Result<(Scene, TransferReport), TransferError> {
        let sleeve = tube_with(3, change);
        let sleeve = sleeve.with_rows(&Targets::everything(&sleeve).vertices, |_, _| Some(row(&[(0, 1.0)])));
        let transfer = Transfer {
            from_parts: vec![true],
            max_distance: Transfer::DISTANCE,
            max_angle_degrees: Transfer::ANGLE_DEGREES,
        };
        transfer.run(
            &tube(3),
            &sleeve,
            &Rules::default(),
            &Targets::everything(&sleeve),
            &Progress::default(),
        )
    }

    #[test]
    fn a_loose_sleeve_copies_where_it_fits_and_is_inpainted_where_it_billows() {
        let (sleeve, report) = transferred(|rig| {
            for (index, point) in rig.surfaces[0].positions.iter_mut().enumerate() {
                *point *= Vec3::new(1.0, 0.0, 1.0) * if index / RING == 4 { 2.2 } else { 1.1 } + Vec3::Y;
            }
        })
        .unwrap();
        assert!(report.inpainted >= RING && report.copied >= 10 * RING, "{report:?}");
        let body = tube(3);
        assert!(
            [1, 4, 7, 9]
                .iter()
                .all(
                    |&ring| sleeve.row(tube_vertex(ring, 5)).distance(&body.row(tube_vertex(ring, 5))) < 0.01
                )
        );
    }

    /// Two tubes in one place: "inner" on bone 0 and "outer" on bone 2. `shift` moves them along their length.
    fn stacked(names: [&str; 2], shift: f32) -> Scene {
        let mut scene = tube_with(3, |rig| {
            rig.surfaces[0].positions.iter_mut().for_each(|point| point.y += shift);
            let second = Surface { mesh: 1, ..Surface::clone(&rig.surfaces[0]) };
            rig.surfaces.push(second.into());
            rig.meshes =
                names.map(|name| Mesh { name: name.to_owned(), morph_names: Vec::new() }).to_vec().into();
            let part = Part { surface: 1, ..rig.parts[0] };
            rig.parts.push(part);
        });
        scene.weights.push(scene.weights[0].clone());
        let bone = |vertex: VertexId| if names[vertex.part()] == "inner" { 0 } else { 2 };
        scene.with_rows(&Targets::everything(&scene).vertices, |_, vertex| Some(row(&[(bone(vertex), 1.0)])))
    }

    #[test]
    fn stacked_pieces_take_the_mesh_of_their_name_and_the_rest_is_reported() {
        let transfer = Transfer {
            from_parts: vec![true; 2],
            max_distance: Transfer::DISTANCE,
            max_angle_degrees: 180.0,
        };
        let run = |target: &Scene| {
            let source = stacked(["inner", "outer"], 0.0);
            transfer
                .run(&source, target, &Rules::default(), &Targets::everything(target), &Progress::default())
                .unwrap()
        };
        for shift in [0.0, 0.03] {
            let swapped = stacked(["outer", "inner"], shift);
            let (result, report) = run(&swapped);
            assert!(
                crate::edit::Delta::between(&swapped, &result).is_empty() && report.ambiguous == 0,
                "{report:?}"
            );
        }
        let stranger = tube_with(3, |rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            nodes[3].name = "sleeve".to_owned();
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
        });
        let (_, report) = run(&stranger);
        assert_eq!((report.ambiguous, &report.ambiguous_meshes[..]), (13 * RING, &["sleeve".to_owned()][..]));
    }

    #[test]
    fn a_cancelled_transfer_stops() {
        let (scene, progress) = (tube(3), Progress::default());
        progress.cancel();
        let transfer = Transfer { from_parts: vec![true], max_distance: 1.0, max_angle_degrees: 180.0 };
        let outcome =
            transfer.run(&tube(3), &scene, &Rules::default(), &Targets::everything(&scene), &progress);
        assert!(matches!(outcome, Err(TransferError::Cancelled)));
    }

    #[test]
    fn a_target_that_mostly_misses_the_source_is_warned_of() {
        let (_, report) = transferred(|rig| {
            rig.surfaces[0].positions.iter_mut().take(7 * RING).for_each(|point| point.x += 9.0)
        })
        .unwrap();
        assert!(report.lines()[1].contains("% of the target does not lie on the source"), "{report:?}");
        assert_eq!(report.emptied_joints, ["bone0"]);
    }

    #[test]
    fn joints_match_by_name_and_those_that_do_not_are_listed() {
        let (sleeve, report) = transferred(|rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            (nodes[1].name, nodes[2].name) = ("rig:Bone_1".to_owned(), "cuff".to_owned());
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
        })
        .unwrap();
        assert_eq!(
            report.lines()[1..],
            [
                "bone2 is only in the source; its weight went to rig:Bone_1",
                "cuff is only in the target, and got no weight"
            ]
        );
        assert_eq!(sleeve.row(tube_vertex(12, 0)), row(&[(1, 1.0)]));
        let far_away =
            transferred(|rig| rig.surfaces[0].positions.iter_mut().for_each(|point| point.x += 9.0));
        assert!(matches!(far_away, Err(TransferError::TooFar)));
    }
}
