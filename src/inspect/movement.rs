//! How far an edit of the rig moves the skin.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::animation::{
    Distances, Method, Pose, PoseSource, PoseSpec, Posed, clip_times, damage_moments, worst_of,
};
use crate::model::{Clip, PartId, Revision, Rig, Scene, VertexId};
use crate::text::length_text;

/// The mean is taken over at most this many vertices and moments.
const SAMPLED_VERTICES: usize = 4000;
const SAMPLED_MOMENTS: usize = 240;
/// A limit on the vertices times the moments that are skinned to colour the mesh.
const COLOURING_BUDGET: usize = 16_000_000;

#[derive(Clone)]
pub struct Movement {
    pub worst_metres: f32,
    /// The root of the mean square.
    pub rms_metres: f32,
    /// The moment of the worst movement, as a pose of the edited rig.
    pub worst: PoseSpec,
    /// That moment in words.
    pub moment: String,
}

/// Two states of a scene, in the same poses: those of the clips that both have or, if none moves,
/// sweeps of each bone.
pub struct SideBySide<'s> {
    before: &'s Scene,
    after: &'s Scene,
    moments: Vec<Moment>,
    /// For each part of `after`, the part of `before` that it was.
    parts_before: Vec<Option<PartId>>,
}

struct Moment {
    before: Pose,
    after: Pose,
}

impl<'s> SideBySide<'s> {
    pub fn new(before: &'s Scene, after: &'s Scene) -> Self {
        let old = &*before.rig;
        let new = &*after.rig;
        let rest = Pose::new(old, PoseSource::Rest);
        let moment = |spec: PoseSpec| {
            let before = Pose::new(old, spec.clone());
            let after = match spec.motion {
                Some(_) => following(new, &before, &rest),
                None => Pose::new(new, spec.carried(old, new)?),
            };
            Some(Moment { before, after })
        };
        let mut specs = on_and_between_keys(moments_that_may_differ(before, after));
        specs.extend(moments_gained(old, new));
        let moments = specs.into_par_iter().filter_map(moment).collect();

        Self {
            before,
            after,
            moments,
            parts_before: matching_parts(old, new),
        }
    }

    fn distance(&self, moment: &Moment, vertex: VertexId) -> f32 {
        // A vertex that an edit split off is measured by the one that it is a copy of.
        let had_it =
            |&part: &PartId| vertex.index() < self.before.rig.surface_of(part).vertex_count();
        let Some(part) = self.parts_before[vertex.part()].filter(had_it) else {
            return 0.0;
        };
        let was = moment
            .before
            .place(self.before, VertexId::new(part, vertex.in_surface()));
        // A vertex that is not drawn has no distance.
        was.distance(moment.after.place(self.after, vertex))
            .max(0.0)
    }

    pub fn movement(&self) -> Movement {
        let vertices: Vec<VertexId> = self.after.rig.vertices().collect();
        let (worst_metres, at) = worst_of(self.moments.len(), vertices.len(), |moment, at| {
            self.distance(&self.moments[moment], vertices[at])
        });

        let sample = evenly(&vertices, SAMPLED_VERTICES);
        let squares = |moment: &&Moment| {
            sample
                .iter()
                .map(|&&vertex| self.distance(moment, vertex).powi(2))
                .sum::<f32>()
        };
        let sums: Vec<f32> = evenly(&self.moments, SAMPLED_MOMENTS)
            .par_iter()
            .map(squares)
            .collect();
        let rms_metres =
            (sums.iter().sum::<f32>() / (sums.len() * sample.len()).max(1) as f32).sqrt();

        let worst = self.moments.get(at);
        Movement {
            worst_metres,
            rms_metres,
            worst: worst
                .map(|moment| moment.after.spec.clone())
                .unwrap_or_default(),
            moment: worst
                .map(|moment| moment.before.spec.describe(&self.before.rig))
                .unwrap_or_default(),
        }
    }

    /// For each vertex, the furthest that it moves in an even sample of the moments.
    pub fn distances(&self) -> Distances {
        let rig = &self.after.rig;
        let mut parts: Vec<Vec<f32>> = rig
            .part_ids()
            .map(|part| vec![0.0; rig.surface_of(part).vertex_count()])
            .collect();
        let affordable = (COLOURING_BUDGET / rig.vertex_count().max(1)).clamp(1, SAMPLED_MOMENTS);
        for moment in evenly(&self.moments, affordable) {
            let before = Posed::new(self.before, &moment.before, Method::Lbs);
            let after = Posed::new(self.after, &moment.after, Method::Lbs);
            for part in rig.part_ids() {
                let Some(old_part) = self.parts_before[part] else {
                    continue;
                };
                let moves = before.parts[old_part].iter().zip(&after.parts[part]);
                for (furthest, (from, to)) in parts[part].iter_mut().zip(moves) {
                    *furthest = furthest.max(from.distance(*to));
                }
            }
        }
        Distances {
            revision: Revision::next(),
            parts,
        }
    }
}

impl Movement {
    /// Below this, a distance is only the rounding of floats.
    const NOTHING_METRES: f32 = 1e-5;

    pub fn is_nothing(&self) -> bool {
        self.worst_metres < Self::NOTHING_METRES
    }

    pub fn sentence(&self) -> String {
        if self.is_nothing() {
            // The margin keeps rounding from making it read "under 0.01 mm".
            return format!(
                "No vertex moves by as much as {}.",
                length_text(Self::NOTHING_METRES * 1.001)
            );
        }
        let worst = length_text(self.worst_metres);
        let rms = length_text(self.rms_metres);
        format!(
            "The worst vertex moves {worst}, {}. The skin as a whole moves {rms} (RMS).",
            self.moment
        )
    }
}

/// For each part of the new rig, the part of the old one that it was.
fn matching_parts(old: &Rig, new: &Rig) -> Vec<Option<PartId>> {
    let old_parts: FxHashMap<_, _> = PartId::enumerate(&old.parts)
        .map(|(id, part)| ((part.node, part.surface), id))
        .collect();
    new.parts
        .iter()
        .map(|part| {
            // A mesh may have moved from a bone to a new node below it.
            let mut node_and_parent = new.nodes.lineage(part.node).take(2);
            node_and_parent.find_map(|node| old_parts.get(&(node, part.surface)).copied())
        })
        .collect()
}

/// At most `most` of the items, evenly spaced.
fn evenly<T>(items: &[T], most: usize) -> Vec<&T> {
    items
        .iter()
        .step_by(items.len().div_ceil(most).max(1))
        .collect()
}

/// The moments to compare at. Where only keys were edited, all of them go to the clips that were
/// edited.
fn moments_that_may_differ(before: &Scene, after: &Scene) -> Vec<PoseSpec> {
    let old = &*before.rig;
    let new = &*after.rig;
    if before.weights_revision() != after.weights_revision() || !old.nodes.is_same(&new.nodes) {
        return damage_moments(old);
    }
    let is_edited = |clip: &&Clip| {
        new.clip_place(clip.id)
            .is_some_and(|at| new.clips[at].channels != clip.channels)
    };
    let edited = Rig {
        clips: old.clips.iter().filter(is_edited).cloned().collect(),
        ..old.clone()
    };
    let played = damage_moments(&edited)
        .into_iter()
        .filter(|spec| spec.motion.is_none());
    played
        .filter_map(|spec| spec.carried(&edited, old))
        .collect()
}

/// The moments, as poses of the old rig, at which a clip now has keys before its old start or after
/// its old end.
fn moments_gained(old: &Rig, new: &Rig) -> Vec<PoseSpec> {
    let mut moments = Vec::new();
    for (clip, before) in old.clips.iter().enumerate() {
        let Some(after) = new.clip_place(before.id).map(|at| &new.clips[at]) else {
            continue;
        };
        if after.start_secs < before.start_secs || after.end_secs > before.end_secs {
            let times = clip_times(after, SAMPLED_MOMENTS).into_iter();
            let outside = times.filter(|&secs| before.clamp(secs) != secs);
            moments.extend(
                outside.map(|time_secs| PoseSpec::from(PoseSource::Clip { clip, time_secs })),
            );
        }
    }
    moments
}

/// Adds a moment halfway between each two of a clip, since baked keys are exact on the old ones.
fn on_and_between_keys(mut specs: Vec<PoseSpec>) -> Vec<PoseSpec> {
    let between: Vec<PoseSpec> = specs
        .windows(2)
        .filter_map(|pair| halfway(pair[0].base, pair[1].base))
        .map(PoseSpec::from)
        .collect();
    specs.extend(between);
    specs
}

/// `None` unless both are moments of one clip.
fn halfway(one: PoseSource, other: PoseSource) -> Option<PoseSource> {
    let PoseSource::Clip { clip, time_secs } = one else {
        return None;
    };
    match other {
        PoseSource::Clip {
            clip: other_clip,
            time_secs: other_secs,
        } if other_clip == clip => Some(PoseSource::Clip {
            clip,
            time_secs: time_secs.midpoint(other_secs),
        }),
        _ => None,
    }
}

/// The edited rig with each node moved as `pose` moves it from `rest`. A sweep may turn a bone that
/// it no longer has.
fn following(rig: &Rig, pose: &Pose, rest: &Pose) -> Pose {
    let mut followed = Pose::new(rig, PoseSource::Rest);
    for (id, _) in rig.nodes.iter() {
        let Some(known) = rig
            .nodes
            .lineage(id)
            .find(|node| node.index() < rest.world_from_node.len())
        else {
            continue;
        };
        if pose.world(known) != rest.world(known) {
            followed.world_from_node[id.index()] =
                pose.world(known) * rest.world(known).inverse() * followed.world(id);
        }
    }
    for (skin, palette) in rig.skins.iter().zip(&mut followed.palettes) {
        for ((matrix, joint), joint_from_mesh) in palette
            .iter_mut()
            .zip(&skin.joints)
            .zip(&skin.joint_from_mesh)
        {
            *matrix = followed.world_from_node[joint.index()] * *joint_from_mesh;
        }
    }
    followed
}
