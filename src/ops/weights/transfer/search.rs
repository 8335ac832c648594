//! Finds, for each vertex of a transfer's target, the weights that the source has in its place.

use glam::Vec3;
use rayon::prelude::*;

use super::Transfer;
use super::bones::BoneMatches;
use crate::animation::Posed;
use crate::model::{PartId, Rig, Row, Scene, VertexId};
use crate::ops::pairing::match_parts;
use crate::ops::weights::sample::{Sampler, inward_points};
use crate::ops::weights::{NamedRow, SlotMap, Targets, named_row};
use crate::progress::Progress;

/// Progress is reported, and cancelling is noticed, after this many vertices.
const VERTICES_PER_STEP: usize = 32_768;

/// What the source offers one vertex.
pub(super) enum Found {
    /// Its whole mesh is the same in both files, faults and all.
    Same,
    Row(Row),
    /// Pieces with different weights lie on one another there, and this is the row of one.
    Ambiguous(Row),
    Nothing,
}

/// What the source offers each target. Returns `None` if cancelled.
pub(super) fn find_all(
    transfer: &Transfer,
    source: &Scene,
    scene: &Scene,
    targets: &Targets,
    bones: &BoneMatches,
    progress: &Progress,
) -> Option<Vec<Found>> {
    let is_same_scene = source.rig.file == scene.rig.file;
    let is_source = |corner: &VertexId| {
        transfer.from_parts[corner.part()]
            && !source.tidy_row(*corner).is_empty()
            && !(is_same_scene && targets.strength_of(*corner) > 0.0)
    };
    let sampler = Sampler::new(&source.rig, |corners| corners.iter().all(is_source));
    progress.is_wanted()?;
    let search = Search::new(transfer, source, scene, bones, sampler);
    let mut found = Vec::with_capacity(targets.vertices.len());
    for vertices in targets.vertices.chunks(VERTICES_PER_STEP) {
        progress.reached(found.len(), targets.vertices.len())?;
        found.par_extend(vertices.par_iter().map(|&vertex| search.find(vertex)));
    }
    Some(found)
}

/// The source and the target in their bind shapes, ready for looking up one vertex at a time.
struct Search<'a> {
    transfer: &'a Transfer,
    source: &'a Scene,
    target: &'a Rig,
    bones: &'a BoneMatches,
    sampler: Sampler,
    source_normals: Posed,
    target_places: Posed,
    target_normals: Posed,
    target_inward: Posed,
    target_slots: SlotMap,
    /// For each part of the target, the part of the source with its name.
    counterparts: Vec<Option<PartId>>,
    /// For each part of the target, whether its counterpart has the same vertices and weights.
    is_twin: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(
        transfer: &'a Transfer,
        source: &'a Scene,
        scene: &'a Scene,
        bones: &'a BoneMatches,
        sampler: Sampler,
    ) -> Self {
        let target = &*scene.rig;
        let target_places = Posed::unskinned(target);
        let counterparts = if source.rig.file == target.file {
            vec![None; target.parts.len()]
        } else {
            match_parts(target, &source.rig, &transfer.from_parts)
        };
        let is_twin = |part: PartId| {
            counterparts[part]
                .is_some_and(|theirs| bones.are_twins((source, theirs), (scene, part)))
        };
        Self {
            transfer,
            source,
            target,
            bones,
            source_normals: normals(&source.rig, &sampler.bind),
            sampler,
            target_normals: normals(target, &target_places),
            target_inward: inward_points(target, &target_places),
            target_places,
            target_slots: SlotMap::new(target),
            is_twin: target.part_ids().map(is_twin).collect(),
            counterparts,
        }
    }

    fn find(&self, vertex: VertexId) -> Found {
        if self.is_twin[vertex.part()] {
            return Found::Same;
        }
        self.by_index(vertex)
            .or_else(|| self.by_place(vertex))
            .unwrap_or(Found::Nothing)
    }

    /// Copies the vertex with the same index in the part's counterpart, if that is in the same
    /// place.
    fn by_index(&self, vertex: VertexId) -> Option<Found> {
        let part = self.counterparts[vertex.part()]?;
        let place = *self.sampler.bind.parts[part].get(vertex.index())?;
        if !self
            .sampler
            .is_same_place(place, self.target_places.at(vertex))
        {
            return None;
        }
        let weights = named_row(self.source, VertexId::new(part, vertex.in_surface()));
        self.on_target_bones(vertex, weights).map(Found::Row)
    }

    /// Copies the nearest place on the source, if that is near enough and faces the same way.
    fn by_place(&self, vertex: VertexId) -> Option<Found> {
        let sample = self.sampler.sample(
            self.source,
            self.target_places.at(vertex),
            self.target_inward.at(vertex),
            self.counterparts[vertex.part()],
        )?;
        let own = self.target_normals.at(vertex);
        let theirs = sample.closest.point(&self.source_normals);
        let least_cosine = self.transfer.max_angle_degrees.to_radians().cos();
        let turns_away = own.dot(theirs) < least_cosine * theirs.length() * own.length();
        let is_too_far = sample.closest.distance > self.transfer.max_distance * self.sampler.size;
        if is_too_far || (turns_away && !sample.is_vertex) {
            return None;
        }
        let row = self.on_target_bones(vertex, sample.weights)?;
        Some(if sample.is_ambiguous {
            Found::Ambiguous(row)
        } else {
            Found::Row(row)
        })
    }

    /// Turns weights on the source's bones into a row for a vertex of the target, if any weight is
    /// left.
    fn on_target_bones(&self, vertex: VertexId, weights: NamedRow) -> Option<Row> {
        let from = &self.source.rig;
        let weights: NamedRow = weights
            .into_iter()
            .filter_map(|(bone, weight)| Some((self.bones.receiver_of(from, bone)?, weight)))
            .collect();
        let row = self.target_slots.row(self.target, vertex, &weights);
        (!row.is_empty()).then_some(row)
    }
}

/// The normal of the welded surface at each vertex. They are held as a [`Posed`], so that they can
/// be blended across a triangle as places are.
fn normals(rig: &Rig, posed: &Posed) -> Posed {
    let weld = rig.weld();
    let sums = posed.facets(rig);
    let normal = |vertex| {
        weld.point(vertex)
            .map_or(Vec3::ZERO, |point| sums[point.index()].normalize_or_zero())
    };
    let of_part = |part| rig.vertices_of(part).map(normal).collect();
    Posed {
        parts: rig.part_ids().map(of_part).collect(),
    }
}
