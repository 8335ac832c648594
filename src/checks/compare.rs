//! What an exporter or optimizer did to a skin: two files, vertex against vertex.

use rayon::prelude::*;

use super::damage::UNSEEN_METRES;
use crate::animation::{
    Method, Motion, MotionKind, Pose, PoseSource, PoseSpec, Posed, clip_times, most_moments,
    sweeps, worst_of,
};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Scene, VertexId, sorted_set};
use crate::ops::match_by_name;
use crate::progress::Progress;
use crate::spatial::PosedTree;

/// As shares of the size: how far a vertex may have moved and still be the same one, and how near
/// two must be to count as copies.
const SAME_VERTEX: f32 = 5e-3;
const COPIES: f32 = 1e-4;
const MOST_MOMENTS: usize = 400;
/// Vertices times moments that go into the mean.
const MEAN_BUDGET: usize = 4_000_000;

/// The second file, and what in it stands for each thing of the first.
pub struct Comparison {
    pub other: Scene,
    joints: Vec<Option<NodeId>>,
    clips: Vec<Option<usize>>,
    /// For each part and vertex.
    vertices: Vec<Vec<Option<VertexId>>>,
    pub by_position: bool,
}

pub struct Differences {
    /// In the first file, then in the second.
    pub lone_joints: [Vec<String>; 2],
    pub lone_clips: [Vec<String>; 2],
    pub lone_vertices: [usize; 2],
    pub matched_vertices: usize,
    pub shared_clips: usize,
    /// Of the first file.
    pub changed: Vec<VertexId>,
    pub largest_weight_change: f32,
    pub worst_metres: f32,
    pub mean_metres: f32,
    pub worst: PoseSpec,
}

impl Comparison {
    pub fn new(scene: &Scene, other: &Scene) -> Self {
        let (rig, theirs) = (&scene.rig, &other.rig);
        let clip = |(at, clip): (usize, &crate::model::Clip)| {
            let same_place = theirs
                .clips
                .get(at)
                .filter(|other| other.name == clip.name)
                .map(|_| at);
            same_place.or_else(|| {
                theirs
                    .clips
                    .iter()
                    .position(|other| other.name == clip.name && !clip.name.is_empty())
            })
        };
        let in_order: Vec<bool> = (0..rig.parts.len())
            .map(|part| has_same_order(rig, theirs, part))
            .collect();
        let (joints, clips) = (
            match_by_name(rig, theirs),
            rig.clips.iter().enumerate().map(clip).collect(),
        );
        let mut comparison = Self {
            other: other.clone(),
            joints,
            clips,
            vertices: Vec::new(),
            by_position: in_order.contains(&false),
        };
        let shapes = comparison.by_position.then(|| {
            let (own, bind) = (Posed::unskinned(rig), Posed::unskinned(theirs));
            (
                Bounds::of(own.parts.iter().flatten().copied()).size(),
                PosedTree::of(theirs, &bind, |_| true),
                own,
                bind,
            )
        });
        let counterpart = |vertex: VertexId| {
            let Some((size, probe, own, bind)) =
                shapes.as_ref().filter(|_| !in_order[vertex.part()])
            else {
                return Some(vertex);
            };
            let away = |other: VertexId| bind.at(other).distance(own.at(vertex));
            let nearest = probe
                .closest(bind, own.at(vertex))?
                .corners
                .into_iter()
                .map(away)
                .reduce(f32::min)
                .filter(|&distance| distance <= SAME_VERTEX * size)?;
            let near = probe.within(bind, own.at(vertex), nearest + COPIES * size);
            near.into_iter().min_by_key(|&other| {
                (
                    comparison.weight_change(scene, vertex, other).to_bits(),
                    away(other).to_bits(),
                )
            })
        };
        let of_part = |part| {
            (0..rig.surface_of(part).vertex_count())
                .into_par_iter()
                .map(|index| counterpart(VertexId::new(part, index)))
                .collect()
        };
        comparison.vertices = (0..rig.parts.len()).map(of_part).collect();
        comparison
    }

    /// The most that one bone's weight differs by, as stored. A rigid mesh has all of it on the
    /// bone that carries it.
    fn weight_change(&self, scene: &Scene, vertex: VertexId, other: VertexId) -> f32 {
        let weights =
            |scene: &Scene, vertex: VertexId| -> smallvec::SmallVec<[(Option<NodeId>, f32); 8]> {
                match scene.rig.skin_of(vertex.part()) {
                    Some(skin) => scene
                        .row(vertex)
                        .used()
                        .map(|each| {
                            (
                                skin.node(each.joint),
                                if each.weight.is_finite() {
                                    each.weight
                                } else {
                                    2.0
                                },
                            )
                        })
                        .collect(),
                    None => [(
                        scene.rig.bone_carrying(scene.rig.parts[vertex.part()].node),
                        1.0,
                    )]
                    .into_iter()
                    .collect(),
                }
            };
        let mut net = weights(&self.other, other);
        net.extend(
            weights(scene, vertex)
                .into_iter()
                .map(|(bone, weight)| (bone.and_then(|bone| self.joints[bone.index()]), -weight)),
        );
        net.iter()
            .map(|(bone, _)| {
                net.iter()
                    .filter(|each| each.0 == *bone)
                    .map(|each| each.1)
                    .sum::<f32>()
                    .abs()
            })
            .fold(0.0, f32::max)
    }

    /// The second file's bone for one of the first's.
    pub fn bone(&self, bone: NodeId) -> Option<NodeId> {
        self.joints[bone.index()]
    }

    /// The second file's clip for one of the first's.
    pub fn clip(&self, clip: usize) -> Option<usize> {
        *self.clips.get(clip)?
    }

    /// The same pose in the second file; `None` in a clip that it lacks. Posing by hand is carried
    /// over by joint.
    pub fn counterpart(&self, spec: &PoseSpec) -> Option<PoseSpec> {
        let joint = |joint: NodeId| self.joints[joint.index()];
        let base = match spec.base {
            PoseSource::Clip { clip, time_secs } => PoseSource::Clip {
                clip: self.clips[clip]?,
                time_secs,
            },
            base => base,
        };
        let motion = spec.motion.and_then(|motion| {
            let kind = match motion.kind {
                MotionKind::Bend(bone) => MotionKind::Bend(joint(bone)?),
                MotionKind::Twist(bone) => MotionKind::Twist(joint(bone)?),
                MotionKind::Sweep(bone) => MotionKind::Sweep(joint(bone)?),
                travel => travel,
            };
            Some(Motion { kind, ..motion })
        });
        let offsets = spec
            .offsets
            .iter()
            .filter_map(|(&bone, &offset)| Some((joint(bone)?, offset)))
            .collect();
        Some(PoseSpec {
            base,
            motion,
            offsets,
            morph_weights: Default::default(),
            away_metres: spec.away_metres,
        })
    }

    /// The second file's positions, in the first one's order. A vertex without a counterpart stays
    /// where `posed` has it.
    pub fn posed_like(&self, posed: &Posed, spec: &PoseSpec, method: Method) -> Option<Posed> {
        let theirs = Posed::new(
            &self.other,
            &Pose::new(&self.other.rig, self.counterpart(spec)?),
            method,
        );
        let part = |(others, own): (&Vec<Option<VertexId>>, &Vec<glam::Vec3>)| {
            others
                .iter()
                .zip(own)
                .map(|(other, &own)| other.map_or(own, |other| theirs.at(other)))
                .collect()
        };
        Some(Posed {
            parts: self.vertices.iter().zip(&posed.parts).map(part).collect(),
        })
    }

    /// Distances are over the shared clips or, where none shows the changed weights, over sweeps of
    /// the shared joints. `None` if cancelled.
    pub fn differences(&self, scene: &Scene, progress: &Progress) -> Option<Differences> {
        let (rig, theirs) = (&scene.rig, &self.other.rig);
        let pairs: Vec<(VertexId, VertexId)> = (0..rig.parts.len())
            .flat_map(|part| {
                rig.vertices_of(part)
                    .zip(&self.vertices[part])
                    .filter_map(|(own, other)| Some((own, (*other)?)))
            })
            .collect();
        let change = |&(own, other): &(VertexId, VertexId)| {
            // Storing weights in fewer bits is no change to them.
            let [own_format, other_format] = [
                scene.influences(own.part()),
                self.other.influences(other.part()),
            ]
            .map(|each| each.format());
            let rounding = own_format
                .max(other_format)
                .steps()
                .filter(|_| own_format != other_format)
                .map_or(1e-6, |steps| 2.5 / steps);
            Some((own, self.weight_change(scene, own, other)))
                .filter(|&(_, change)| change > rounding)
        };
        let changed: Vec<(VertexId, f32)> = pairs.par_iter().filter_map(change).collect();
        progress.reached(1, 3)?;

        let shared: Vec<usize> = (0..rig.clips.len())
            .filter(|&clip| self.clips[clip].is_some())
            .collect();
        let most = MOST_MOMENTS
            .min(most_moments(rig))
            .min(most_moments(theirs));
        let played = shared.iter().flat_map(|&clip| {
            // Either clip may be the longer, or have keys that the other lacks.
            let pair = [
                Some(&rig.clips[clip]),
                self.clips[clip].map(|other| &theirs.clips[other]),
            ];
            let times = pair
                .into_iter()
                .flatten()
                .flat_map(|each| clip_times(each, (most / shared.len()).max(2)));
            let times = sorted_set(times.map(f32::to_bits).collect());
            times.into_iter().map(move |bits| {
                PoseSource::Clip {
                    clip,
                    time_secs: f32::from_bits(bits),
                }
                .into()
            })
        });
        let both = |spec: PoseSpec| {
            self.counterpart(&spec)
                .filter(|other| other.motion.is_some() == spec.motion.is_some())
                .map(|other| [Pose::new(rig, spec), Pose::new(theirs, other)])
        };
        let swept = || {
            [PoseSpec::default()]
                .into_iter()
                .chain(sweeps(rig, most))
                .filter_map(both)
                .collect()
        };
        let poses: Vec<[Pose; 2]> = if shared.is_empty() {
            swept()
        } else {
            played.filter_map(both).collect()
        };
        let apart = |[own, other]: &[Pose; 2], at: usize| {
            own.place(scene, pairs[at].0)
                .distance(other.place(&self.other, pairs[at].1))
        };
        let suspects: Vec<usize> = changed
            .iter()
            .filter_map(|(vertex, _)| pairs.binary_search_by_key(vertex, |pair| pair.0).ok())
            .collect();
        let worst_in =
            |poses: &[[Pose; 2]], count: usize, item: &(dyn Fn(usize) -> usize + Sync)| {
                let (metres, moment) = worst_of(poses.len(), count, |moment, at| {
                    apart(&poses[moment], item(at))
                });
                (metres, poses[moment][0].spec.clone())
            };
        let of_all = worst_in(&poses, pairs.len(), &|at| at);
        let mut of_changed = worst_in(&poses, suspects.len(), &|at| suspects[at]);
        if !suspects.is_empty() && !shared.is_empty() && of_changed.0 < UNSEEN_METRES {
            of_changed = worst_in(&swept(), suspects.len(), &|at| suspects[at]);
        }
        let (worst_metres, worst) = if of_changed.0 > of_all.0 {
            of_changed
        } else {
            of_all
        };
        progress.reached(2, 3)?;
        let sample = (0..pairs.len()).step_by(pairs.len() * poses.len() / MEAN_BUDGET + 1);
        let sums: Vec<f64> = (0..poses.len())
            .into_par_iter()
            .map(|moment| {
                sample
                    .clone()
                    .map(|at| f64::from(apart(&poses[moment], at)))
                    .filter(|each| each.is_finite())
                    .sum()
            })
            .collect();

        let back = Self::new(&self.other, scene);
        let each_way = [(self, rig), (&back, theirs)];
        Some(Differences {
            lone_joints: each_way.map(|(way, rig)| {
                rig.bones()
                    .filter(|bone| way.joints[bone.index()].is_none())
                    .map(|bone| rig.nodes.label(bone).to_owned())
                    .collect()
            }),
            lone_clips: each_way.map(|(way, rig)| {
                rig.clips
                    .iter()
                    .zip(&way.clips)
                    .filter(|(_, other)| other.is_none())
                    .map(|(clip, _)| clip.label())
                    .collect()
            }),
            lone_vertices: each_way.map(|(way, _)| {
                way.vertices
                    .iter()
                    .flatten()
                    .filter(|other| other.is_none())
                    .count()
            }),
            matched_vertices: pairs.len(),
            shared_clips: shared.len(),
            largest_weight_change: changed.iter().map(|each| each.1).fold(0.0, f32::max),
            changed: changed.into_iter().map(|(vertex, _)| vertex).collect(),
            worst_metres,
            mean_metres: (sums.iter().sum::<f64>() / (poses.len() * sample.len()).max(1) as f64)
                as f32,
            worst,
        })
    }
}

/// The same positions, or else the same triangles, unless those merely count the vertices off.
fn has_same_order(rig: &Rig, theirs: &Rig, part: usize) -> bool {
    let Some((own, other)) =
        (part < theirs.parts.len()).then(|| (rig.surface_of(part), theirs.surface_of(part)))
    else {
        return false;
    };
    let shares_vertices = own.triangles().count() * 3 > own.vertex_count();
    own.vertex_count() == other.vertex_count()
        && (own.positions == other.positions
            || (shares_vertices && own.triangles().eq(other.triangles())))
}

impl Differences {
    pub fn lines(&self, rig: &Rig, by_position: bool, names: [&str; 2]) -> Vec<String> {
        use crate::text::{count_vertices, counted, length_text, listed};
        let mut lines = vec![format!(
            "Matched {} by {}",
            count_vertices(self.matched_vertices),
            if by_position { "position" } else { "index" }
        )];
        for (side, name) in names.into_iter().enumerate() {
            lines.extend((self.lone_vertices[side] > 0).then(|| {
                format!(
                    "Only in {name}: {}",
                    count_vertices(self.lone_vertices[side])
                )
            }));
            for (kind, lone) in [
                ("Bones", &self.lone_joints[side]),
                ("Clips", &self.lone_clips[side]),
            ]
            .into_iter()
            .filter(|(_, lone)| !lone.is_empty())
            {
                lines.push(format!(
                    "{kind} only in {name}: {}",
                    listed(lone.iter().map(String::as_str))
                ));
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
