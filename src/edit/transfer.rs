//! Carries weights from one mesh to another, after "Robust Skin Weights Transfer via Weight Inpainting"
//! (Abdrashitov et al. 2023): copied where the surfaces agree in place and direction, and inpainted elsewhere.

use glam::Vec3;
use rayon::prelude::*;

use super::sample::{Sampler, inward_points};
use super::{Rules, SlotMap, Targets, match_by_name, surrounding_rows};
use crate::pose::Posed;
use crate::scene::{NodeId, Rig, Row, Scene, Territories, VertexId, count_vertices, listed};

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
            "Copied the weights of {} and inpainted {}",
            count_vertices(self.copied),
            count_vertices(self.inpainted)
        )];
        if self.inpainted * 3 > self.copied + self.inpainted {
            lines.push(format!(
                "{}% of the target does not lie on the source, and its weights are guessed. Check that both have the same shape and bind pose",
                self.inpainted * 100 / (self.copied + self.inpainted)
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

impl Transfer {
    pub const DISTANCE: f32 = 0.05;
    pub const ANGLE_DEGREES: f32 = 35.0;

    /// `source` may be the scene itself. Fails with advice for the user.
    pub fn run(
        &self,
        source: &Scene,
        scene: &Scene,
        rules: &Rules,
        targets: &Targets,
    ) -> Result<(Scene, TransferReport), String> {
        let (from, rig) = (&source.rig, &scene.rig);
        let is_same_file = from.revision == rig.revision;
        if !from.skinned_parts().any(|part| self.from_parts[part]) {
            return Err("the source has no skinned mesh to take weights from".to_owned());
        }
        if targets.vertices.is_empty() {
            return Err("the target has no skinned mesh. Bind it to the skeleton, with any weights, and export it again".to_owned());
        }
        let matches = if is_same_file {
            rig.nodes.iter().map(|(node, _)| Some(node)).collect()
        } else {
            match_by_name(from, rig)
        };
        if matches.iter().all(Option::is_none) {
            let names = |rig: &Rig| {
                listed(rig.bones().map(|bone| rig.nodes.label(bone)).collect::<Vec<_>>().into_iter())
            };
            return Err(format!(
                "no joint has the same name in both files. The source has {}; the target has {}",
                names(from),
                names(rig)
            ));
        }
        let heir = |bone: NodeId| from.nodes.lineage(bone).find_map(|above| matches[above.index()]);

        let is_source = |corner: &VertexId| {
            self.from_parts[corner.part()]
                && !source.tidy_row(*corner).is_empty()
                && !(is_same_file && targets.strength_of(*corner) > 0.0)
        };
        let (sampler, bind) =
            (Sampler::new(from, |corners| corners.iter().all(is_source)), Posed::unskinned(rig));
        let (their_normals, normals, inward, slots) =
            (normals(from, &sampler.bind), normals(rig, &bind), inward_points(rig, &bind), SlotMap::new(rig));
        let copy = |&vertex: &VertexId| {
            let point = bind.at(vertex);
            let closest = sampler
                .closest(point)
                .filter(|closest| closest.distance <= self.max_distance * sampler.size)?;
            let theirs: Vec3 = closest.point(&their_normals);
            let turns_away = normals.at(vertex).dot(theirs)
                < self.max_angle_degrees.to_radians().cos() * theirs.length() * normals.at(vertex).length();
            let named = (!turns_away || sampler.is_vertex(&closest, point))
                .then(|| sampler.weights(source, &closest, point, inward.at(vertex)))?;
            let named: Vec<_> =
                named.into_iter().filter_map(|(bone, weight)| Some((heir(bone)?, weight))).collect();
            Some(slots.row(rig, vertex, &named)).filter(|row| !row.is_empty())
        };
        let copies: Vec<Option<Row>> = targets.vertices.par_iter().map(copy).collect();
        let unmatched: Vec<VertexId> = targets
            .vertices
            .iter()
            .zip(&copies)
            .filter(|(_, row)| row.is_none())
            .map(|(&vertex, _)| vertex)
            .collect();
        if unmatched.len() == copies.len() {
            return Err("no part of the target lies on the source. Both must stand in the same place in their bind poses, or allow a greater distance".to_owned());
        }
        let copied = scene.with_rows(&targets.vertices, |at, _| copies[at].clone());
        let filling = surrounding_rows(&copied, &unmatched);
        let inpainted = copied.with_rows(&unmatched, |at, _| Some(filling[at].clone()));
        let rules = rules.normalizing();
        let goal = |vertex| {
            Some(inpainted.tidy_row(vertex))
                .filter(|goal| scene.has_bad_sum(vertex) || goal.distance(&scene.row(vertex)) > 1e-6)
        };
        let result = targets.blend(scene, goal, |vertex, row| rules.settle_spread(scene, vertex, row));

        let (weighted, label) = (Territories::count(source).moved, |bone| rig.nodes.label(bone).to_owned());
        let lost = from.bones().filter(|bone| matches[bone.index()].is_none() && weighted[bone.index()] > 0);
        let reached: rustc_hash::FxHashSet<NodeId> = matches.iter().flatten().copied().collect();
        let [before, after] = [scene, &result].map(|scene| Territories::count(scene).moved);
        let is_emptied =
            |bone: &NodeId| reached.contains(bone) && before[bone.index()] > 0 && after[bone.index()] == 0;
        let report = TransferReport {
            emptied_joints: rig.bones().filter(is_emptied).map(label).collect(),
            copied: copies.len() - unmatched.len(),
            inpainted: unmatched.len(),
            unmatched_source_joints: lost
                .map(|bone| UnmatchedJoint {
                    joint: from.nodes.label(bone).to_owned(),
                    given_to: heir(bone).map(label),
                })
                .collect(),
            unmatched_target_joints: rig.bones().filter(|bone| !reached.contains(bone)).map(label).collect(),
        };
        Ok((result, report))
    }
}

/// From the triangles round each welded point, so that hard edges and missing normals make no difference.
fn normals(rig: &Rig, posed: &Posed) -> Posed {
    let weld = rig.weld();
    let mut sums = vec![Vec3::ZERO; weld.len()];
    for (part, corners) in rig
        .skinned_parts()
        .flat_map(|part| rig.surface_of(part).triangles().map(move |corners| (part, corners)))
    {
        let corners = corners.map(|corner| VertexId::new(part, corner as usize));
        let [a, b, c] = corners.map(|corner| posed.at(corner));
        corners
            .into_iter()
            .filter_map(|corner| weld.point(corner))
            .for_each(|point| sums[point.index()] += (b - a).cross(c - a));
    }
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
    use crate::scene::Hierarchy;
    use crate::scene::fixtures::{RING, row, tube, tube_vertex, tube_with};

    fn transferred(change: impl FnOnce(&mut Rig)) -> Result<(Scene, TransferReport), String> {
        let sleeve = tube_with(3, change);
        let sleeve = sleeve.with_rows(&Targets::everything(&sleeve).vertices, |_, _| Some(row(&[(0, 1.0)])));
        let transfer = Transfer {
            from_parts: vec![true],
            max_distance: Transfer::DISTANCE,
            max_angle_degrees: Transfer::ANGLE_DEGREES,
        };
        transfer.run(&tube(3), &sleeve, &Rules::default(), &Targets::everything(&sleeve))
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
            rig.nodes = Hierarchy::new(nodes).unwrap();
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
        assert!(far_away.is_err_and(|advice| advice.contains("no part of the target")));
    }
}
