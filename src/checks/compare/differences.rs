//! Measures and describes how two matched files differ, in their weights and in their motion.

use rayon::prelude::*;

use super::Comparison;
use crate::animation::{Pose, PoseSource, PoseSpec, clip_times, pose_budget, sweeps, worst_of};
use crate::checks::damage::{UNSEEN_METRES, WorstDistance};
use crate::model::{Rig, Scene, VertexId, sorted_set};
use crate::progress::Progress;
use crate::text::{count_vertices, counted, length_text, listed};

const MOST_MOMENTS: usize = 400;
/// At most this many distances, counted as vertices times moments, go into the mean.
const MEAN_BUDGET: usize = 4_000_000;
/// A weight that is stored in the same format in both files has changed if it differs by more.
const SAME_FORMAT_TOLERANCE: f32 = 1e-6;
/// Between two formats, rounding can move a weight by this many steps of the coarser one.
const ROUNDING_STEPS: f32 = 2.5;

/// Each `lone_` field holds what only the first file has, and then what only the second has.
pub struct Differences {
    pub lone_joints: [Vec<String>; 2],
    pub lone_clips: [Vec<String>; 2],
    pub lone_vertices: [usize; 2],
    pub matched_vertices: usize,
    pub shared_clips: usize,
    /// The vertices of the first file whose weights differ in the second.
    pub changed: Vec<VertexId>,
    pub largest_weight_change: f32,
    pub worst_metres: f32,
    pub mean_metres: f32,
    pub worst: PoseSpec,
}

/// One thing in the first file, and its counterpart in the second.
#[derive(Clone, Copy)]
struct Pair<T> {
    own: T,
    other: T,
}

impl Comparison {
    /// Distances are measured over the shared clips or, where none shows the changed weights, over
    /// sweeps of the shared joints. It returns `None` if cancelled.
    pub fn differences(&self, scene: &Scene, progress: &Progress) -> Option<Differences> {
        let rig = &scene.rig;
        let theirs = &self.other.rig;
        let matched = self.matched_vertices(rig);
        let (changed, weight_changes): (Vec<Pair<VertexId>>, Vec<f32>) = matched
            .par_iter()
            .filter_map(|&pair| Some((pair, self.change_beyond_rounding(scene, pair)?)))
            .unzip();
        progress.reached(1, 3)?;

        let shared_clips = self.clips.iter().flatten().count();
        let moment_budget = MOST_MOMENTS.min(pose_budget(rig)).min(pose_budget(theirs));
        let poses = match shared_clips {
            0 => self.swept_poses(rig, moment_budget),
            _ => self.played_poses(rig, (moment_budget / shared_clips).max(2)),
        };
        let of_all = self.worst_distance(scene, &poses, &matched);
        let mut of_changed = self.worst_distance(scene, &poses, &changed);
        if !changed.is_empty() && shared_clips > 0 && of_changed.metres < UNSEEN_METRES {
            of_changed =
                self.worst_distance(scene, &self.swept_poses(rig, moment_budget), &changed);
        }
        let worst = of_all.max(of_changed);
        progress.reached(2, 3)?;
        let mean_metres = self.mean_distance(scene, &poses, &matched);

        let back = Self::new(&self.other, scene);
        Some(Differences {
            lone_joints: [self.unmatched_bones(rig), back.unmatched_bones(theirs)],
            lone_clips: [self.unmatched_clips(rig), back.unmatched_clips(theirs)],
            lone_vertices: [self.unmatched_vertex_count(), back.unmatched_vertex_count()],
            matched_vertices: matched.len(),
            shared_clips,
            largest_weight_change: weight_changes.into_iter().fold(0.0, f32::max),
            changed: changed.into_iter().map(|pair| pair.own).collect(),
            worst_metres: worst.metres,
            mean_metres,
            worst: worst.pose,
        })
    }

    fn matched_vertices(&self, rig: &Rig) -> Vec<Pair<VertexId>> {
        rig.part_ids()
            .flat_map(|part| rig.vertices_of(part).zip(&self.vertices[part]))
            .filter_map(|(own, &other)| Some(Pair { own, other: other? }))
            .collect()
    }

    /// How much the weights of a vertex changed, if that is more than storing them in fewer bits
    /// does.
    fn change_beyond_rounding(&self, scene: &Scene, vertex: Pair<VertexId>) -> Option<f32> {
        let own_format = scene.influences(vertex.own.part()).format();
        let other_format = self.other.influences(vertex.other.part()).format();
        let tolerance = match own_format.max(other_format).steps() {
            Some(steps) if own_format != other_format => ROUNDING_STEPS / steps,
            _ => SAME_FORMAT_TOLERANCE,
        };
        let change = self.weight_change(scene, vertex.own, vertex.other);
        (change > tolerance).then_some(change)
    }

    /// The same pose of both files, unless the second lacks its clip or its moving bone.
    fn pose_of_both(&self, rig: &Rig, spec: PoseSpec) -> Option<Pair<Pose>> {
        let other = self.counterpart(&spec)?;
        if other.motion.is_some() != spec.motion.is_some() {
            return None;
        }
        Some(Pair {
            own: Pose::new(rig, spec),
            other: Pose::new(&self.other.rig, other),
        })
    }

    fn played_poses(&self, rig: &Rig, moments_per_clip: usize) -> Vec<Pair<Pose>> {
        let mut poses = Vec::new();
        for (clip, &their_clip) in self.clips.iter().enumerate() {
            let Some(their_clip) = their_clip else {
                continue;
            };
            // Either clip may be the longer, or have keys that the other lacks.
            let times = [&rig.clips[clip], &self.other.rig.clips[their_clip]]
                .into_iter()
                .flat_map(|played| clip_times(played, moments_per_clip));
            for bits in sorted_set(times.map(f32::to_bits).collect()) {
                let time_secs = f32::from_bits(bits);
                poses.extend(self.pose_of_both(rig, PoseSource::Clip { clip, time_secs }.into()));
            }
        }
        poses
    }

    fn swept_poses(&self, rig: &Rig, moment_budget: usize) -> Vec<Pair<Pose>> {
        std::iter::once(PoseSpec::default())
            .chain(sweeps(rig, moment_budget))
            .filter_map(|spec| self.pose_of_both(rig, spec))
            .collect()
    }

    fn distance(&self, scene: &Scene, pose: &Pair<Pose>, vertex: Pair<VertexId>) -> f32 {
        let own = pose.own.place(scene, vertex.own);
        own.distance(pose.other.place(&self.other, vertex.other))
    }

    fn worst_distance(
        &self,
        scene: &Scene,
        poses: &[Pair<Pose>],
        vertices: &[Pair<VertexId>],
    ) -> WorstDistance {
        let (metres, moment) = worst_of(poses.len(), vertices.len(), |moment, at| {
            self.distance(scene, &poses[moment], vertices[at])
        });
        WorstDistance {
            metres,
            pose: poses[moment].own.spec.clone(),
        }
    }

    fn mean_distance(
        &self,
        scene: &Scene,
        poses: &[Pair<Pose>],
        vertices: &[Pair<VertexId>],
    ) -> f32 {
        let sample = vertices
            .iter()
            .step_by(vertices.len() * poses.len() / MEAN_BUDGET + 1);
        let total_in = |pose: &Pair<Pose>| {
            sample
                .clone()
                .map(|&vertex| f64::from(self.distance(scene, pose, vertex)))
                .filter(|distance| distance.is_finite())
                .sum()
        };
        // The totals are added in order, so that the mean does not depend on the threads.
        let totals: Vec<f64> = poses.par_iter().map(total_in).collect();
        (totals.iter().sum::<f64>() / (poses.len() * sample.len()).max(1) as f64) as f32
    }

    fn unmatched_bones(&self, rig: &Rig) -> Vec<String> {
        rig.bones()
            .filter(|&bone| self.bone(bone).is_none())
            .map(|bone| rig.nodes.label(bone).to_owned())
            .collect()
    }

    fn unmatched_clips(&self, rig: &Rig) -> Vec<String> {
        rig.clips
            .iter()
            .zip(&self.clips)
            .filter(|(_, other)| other.is_none())
            .map(|(clip, _)| clip.label())
            .collect()
    }

    fn unmatched_vertex_count(&self) -> usize {
        self.vertices
            .iter()
            .flatten()
            .filter(|other| other.is_none())
            .count()
    }
}

impl Differences {
    pub fn lines(&self, rig: &Rig, by_position: bool, names: [&str; 2]) -> Vec<String> {
        let mut lines = vec![format!(
            "Matched {} by {}",
            count_vertices(self.matched_vertices),
            if by_position { "position" } else { "index" }
        )];
        for (side, name) in names.into_iter().enumerate() {
            if self.lone_vertices[side] > 0 {
                let vertices = count_vertices(self.lone_vertices[side]);
                lines.push(format!("Only in {name}: {vertices}"));
            }
            for (kind, lone) in [
                ("Bones", &self.lone_joints[side]),
                ("Clips", &self.lone_clips[side]),
            ] {
                if !lone.is_empty() {
                    let list = listed(lone.iter().map(String::as_str));
                    lines.push(format!("{kind} only in {name}: {list}"));
                }
            }
        }
        lines.push(match self.changed.len() {
            0 => "No weight changed".to_owned(),
            count => format!(
                "The weights of {} changed, by up to {:.4}",
                count_vertices(count),
                self.largest_weight_change
            ),
        });
        let over = if self.shared_clips > 0 {
            counted(self.shared_clips, "shared clip", "shared clips")
        } else {
            "test poses, as the files share no clip".to_owned()
        };
        lines.push(format!(
            "Over {over}: {} apart on average, and {} {}",
            length_text(self.mean_metres),
            length_text(self.worst_metres),
            self.worst.describe(rig)
        ));
        lines
    }
}
