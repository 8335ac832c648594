//! Matches the bones, clips and vertices of two files, to show what an exporter or an optimizer did
//! to a skin.

mod differences;

use glam::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::animation::{Method, Motion, MotionKind, Pose, PoseSource, PoseSpec, Posed};
use crate::geometry::Bounds;
use crate::model::{Clip, NodeId, PartId, Rig, Scene, VertexId, VertexIndex};
use crate::ops::match_by_name;
use crate::spatial::PosedTree;

pub use differences::Differences;

/// A vertex may have moved by this share of the size and still be the same one.
const SAME_VERTEX_DISTANCE: f32 = 5e-3;
/// Vertices within this share of the size of each other count as copies.
const COPY_DISTANCE: f32 = 1e-4;
/// A NaN or infinite weight is compared as this, which is far from any valid weight.
const NON_FINITE_WEIGHT: f32 = 2.0;

/// The second file, and what in it stands for each thing of the first.
pub struct Comparison {
    pub other: Scene,
    joints: Vec<Option<NodeId>>,
    clips: Vec<Option<usize>>,
    /// The counterpart of each vertex of each part.
    vertices: Vec<Vec<Option<VertexId>>>,
    /// Whether the vertices of some part are in another order, and so were matched by position.
    pub by_position: bool,
}

/// The unskinned meshes of both files, for matching vertices by position.
struct PositionSearch {
    own: Posed,
    theirs: Posed,
    their_tree: PosedTree,
    size: f32,
}

impl PositionSearch {
    fn new(rig: &Rig, their_rig: &Rig) -> Self {
        let own = Posed::unskinned(rig);
        let theirs = Posed::unskinned(their_rig);
        Self {
            size: Bounds::of(own.parts.iter().flatten().copied()).size(),
            their_tree: PosedTree::of(their_rig, &theirs, |_| true),
            own,
            theirs,
        }
    }

    /// The second file's vertex at the same place. Of several copies there, it is the one whose
    /// weights differ least.
    fn counterpart(
        &self,
        vertex: VertexId,
        weight_change: impl Fn(VertexId) -> f32,
    ) -> Option<VertexId> {
        let position = self.own.at(vertex);
        let distance = |other: VertexId| self.theirs.at(other).distance(position);
        let nearest = self
            .their_tree
            .closest(&self.theirs, position)?
            .corners
            .into_iter()
            .map(distance)
            .reduce(f32::min)
            .filter(|&nearest| nearest <= SAME_VERTEX_DISTANCE * self.size)?;
        self.their_tree
            .within(&self.theirs, position, nearest + COPY_DISTANCE * self.size)
            .into_iter()
            .min_by_key(|&other| (weight_change(other).to_bits(), distance(other).to_bits()))
    }
}

impl Comparison {
    pub fn new(scene: &Scene, other: &Scene) -> Self {
        let rig = &scene.rig;
        let theirs = &other.rig;
        let in_order: Vec<bool> = rig
            .part_ids()
            .map(|part| has_same_order(rig, theirs, part))
            .collect();
        let clips = rig
            .clips
            .iter()
            .enumerate()
            .map(|(place, clip)| matching_clip(theirs, place, clip));
        let mut comparison = Self {
            other: other.clone(),
            joints: match_by_name(rig, theirs),
            clips: clips.collect(),
            vertices: Vec::new(),
            by_position: in_order.contains(&false),
        };
        let search = if comparison.by_position {
            Some(PositionSearch::new(rig, theirs))
        } else {
            None
        };
        let counterpart = |vertex: VertexId| match &search {
            Some(search) if !in_order[vertex.part()] => search.counterpart(vertex, |other| {
                comparison.weight_change(scene, vertex, other)
            }),
            _ => Some(vertex),
        };
        let of_part = |part: PartId| {
            (0..rig.surface_of(part).vertex_count())
                .into_par_iter()
                .map(|index| counterpart(VertexId::new(part, VertexIndex::new(index))))
                .collect()
        };
        comparison.vertices = rig.part_ids().map(of_part).collect();
        comparison
    }

    /// The most that one bone's stored weight differs by, between a vertex and one of the second
    /// file.
    fn weight_change(&self, scene: &Scene, vertex: VertexId, other: VertexId) -> f32 {
        let mut signed = stored_weights(&self.other, other);
        for (bone, weight) in stored_weights(scene, vertex) {
            signed.push((bone.and_then(|bone| self.bone(bone)), -weight));
        }
        let change_on = |bone: Option<NodeId>| {
            let on_bone = signed.iter().filter(|&&(each, _)| each == bone);
            on_bone.map(|&(_, weight)| weight).sum::<f32>().abs()
        };
        signed
            .iter()
            .map(|&(bone, _)| change_on(bone))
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

    /// The same pose in the second file, or `None` in a clip that it lacks. Posing by hand is
    /// carried over by joint.
    pub fn counterpart(&self, spec: &PoseSpec) -> Option<PoseSpec> {
        let base = match spec.base {
            PoseSource::Clip { clip, time_secs } => PoseSource::Clip {
                clip: self.clips[clip]?,
                time_secs,
            },
            base => base,
        };
        let motion = spec.motion.and_then(|motion| {
            let kind = match motion.kind {
                MotionKind::Bend(bone) => MotionKind::Bend(self.bone(bone)?),
                MotionKind::Twist(bone) => MotionKind::Twist(self.bone(bone)?),
                MotionKind::Sweep(bone) => MotionKind::Sweep(self.bone(bone)?),
                travel => travel,
            };
            Some(Motion { kind, ..motion })
        });
        let offsets = spec
            .offsets
            .iter()
            .filter_map(|(&bone, &offset)| Some((self.bone(bone)?, offset)))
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
        let part = |(others, own): (&Vec<Option<VertexId>>, &Vec<Vec3>)| {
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
}

/// The place of their clip of the same name. One without a name matches only in the same place.
fn matching_clip(theirs: &Rig, place: usize, clip: &Clip) -> Option<usize> {
    let has_same_name = |other: &Clip| other.name == clip.name;
    if theirs.clips.get(place).is_some_and(has_same_name) {
        Some(place)
    } else if clip.name.is_empty() {
        None
    } else {
        theirs.clips.iter().position(has_same_name)
    }
}

/// The weights of a vertex with their bones. A rigid mesh has all its weight on the bone that
/// carries it.
fn stored_weights(scene: &Scene, vertex: VertexId) -> SmallVec<[(Option<NodeId>, f32); 8]> {
    let rig = &scene.rig;
    let Some(skin) = rig.skin_of(vertex.part()) else {
        let carrier = rig.bone_carrying(rig.parts[vertex.part()].node);
        return SmallVec::from_slice(&[(carrier, 1.0)]);
    };
    let finite = |weight: f32| {
        if weight.is_finite() {
            weight
        } else {
            NON_FINITE_WEIGHT
        }
    };
    scene
        .row(vertex)
        .used()
        .map(|each| (skin.node(each.joint), finite(each.weight)))
        .collect()
}

/// Whether a part has the same positions in both files, or else the same triangles. Triangles that
/// share no vertices only count them off, and so prove nothing.
fn has_same_order(rig: &Rig, theirs: &Rig, part: PartId) -> bool {
    if part.index() >= theirs.parts.len() {
        return false;
    }
    let own = rig.surface_of(part);
    let other = theirs.surface_of(part);
    let shares_vertices = own.triangles().count() * 3 > own.vertex_count();
    own.vertex_count() == other.vertex_count()
        && (own.positions == other.positions
            || (shares_vertices && own.triangles().eq(other.triangles())))
}
