//! Weights for vertices that have none.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Delta;
use crate::scene::{Influence, JointSlot, Rig, Row, SET_WIDTH, Scene, Skin, VertexId};

/// Fills inward from the weighted surface, each ring of vertices with the mean of the ring before. A piece
/// with no weight anywhere goes to the nearest bone. Returns how many were filled from the surface.
pub fn fill(scene: &Scene, vertices: &[VertexId], delta: &mut Delta) -> usize {
    if vertices.is_empty() {
        return 0;
    }
    let rig = &scene.rig;
    let mut filled: FxHashMap<VertexId, Row> = FxHashMap::default();
    let neighbours = neighbours_of_unweighted(scene);
    let known = |filled: &FxHashMap<VertexId, Row>, vertex: VertexId| {
        filled.get(&vertex).cloned().or_else(|| usable_row(scene, vertex))
    };
    let mut frontier: BTreeSet<VertexId> = neighbours.keys().copied().collect();
    while !frontier.is_empty() {
        let mean_around = |vertex: VertexId| {
            let copies = || rig.seams().copies(vertex);
            // A weighted copy at a seam is better than any mean.
            let around: BTreeSet<VertexId> = copies()
                .flat_map(|copy| neighbours.get(&copy).into_iter().flatten())
                .map(|&each| first_copy(rig, each))
                .collect();
            let rows = around
                .into_iter()
                .filter_map(|each| rig.seams().copies(each).find_map(|copy| known(&filled, copy)));
            let row = copies().find_map(|copy| known(&filled, copy)).or_else(|| mean(rows))?;
            Some((vertex, row))
        };
        let ring: Vec<(VertexId, Row)> = frontier.iter().copied().filter_map(mean_around).collect();
        filled.extend(ring.iter().cloned());
        let touched = ring
            .iter()
            .flat_map(|(vertex, _)| &neighbours[vertex])
            .flat_map(|&each| rig.seams().copies(each));
        frontier =
            touched.filter(|each| neighbours.contains_key(each) && !filled.contains_key(each)).collect();
    }
    let mut bones = FxHashMap::default();
    for &vertex in vertices {
        let Some(skin) = rig.parts[vertex.part()].skin else { continue };
        let row = filled.get(&vertex).cloned().unwrap_or_else(|| {
            let segments = bones.entry(skin).or_insert_with(|| segments_in_mesh(rig, &rig.skins[skin]));
            let joint = nearest(segments, rig.surface_of(vertex.part()).positions[vertex.index()]);
            [Influence { joint, weight: 1.0 }].into_iter().collect()
        });
        row.normalized(scene.influences(vertex.part()).format(), None)
            .into_iter()
            .for_each(|row| delta.set(scene, vertex, &row));
    }
    vertices.iter().filter(|vertex| filled.contains_key(vertex)).count()
}

fn first_copy(rig: &Rig, vertex: VertexId) -> VertexId {
    rig.seams().copies(vertex).min().unwrap_or(vertex)
}

fn usable_row(scene: &Scene, vertex: VertexId) -> Option<Row> {
    scene
        .row(vertex)
        .tidied(scene.rig.skin_of(vertex.part())?.joints.len())
        .normalized(Default::default(), None)
}

fn neighbours_of_unweighted(scene: &Scene) -> BTreeMap<VertexId, Vec<VertexId>> {
    let mut neighbours = BTreeMap::<_, Vec<_>>::new();
    for part in 0..scene.rig.parts.len() {
        let Some(skin) = scene.rig.skin_of(part) else { continue };
        let is_bare =
            |vertex: VertexId| scene.influences(part).dominant(vertex.index(), skin.joints.len()).is_none();
        let bare: Vec<bool> = scene.rig.vertices_of(part).map(is_bare).collect();
        for triangle in scene.rig.surface_of(part).triangles() {
            let corners = triangle.map(|corner| VertexId::new(part, corner as usize));
            for corner in corners.into_iter().filter(|corner| bare[corner.index()]) {
                neighbours
                    .entry(corner)
                    .or_default()
                    .extend(corners.into_iter().filter(|&other| other != corner));
            }
        }
    }
    neighbours
}

/// Kept to one set's worth of joints, or as many as a neighbour has, so that filling never adds a set.
fn mean(rows: impl Iterator<Item = Row>) -> Option<Row> {
    let rows: Vec<Row> = rows.collect();
    let width = rows.iter().map(|row| row.slots().len()).fold(SET_WIDTH, usize::max);
    let sum = rows.iter().flat_map(Row::used).collect::<Row>().tidied(usize::MAX);
    sum.used().take(width).collect::<Row>().normalized(Default::default(), None)
}

/// Each joint to its children at bind time. A last joint reaches on as far as the bone before it is long.
fn segments_in_mesh(rig: &Rig, skin: &Skin) -> Vec<(JointSlot, Vec3, Vec3)> {
    let origins: Vec<Vec3> =
        skin.joint_from_mesh.iter().map(|matrix| matrix.inverse().w_axis.truncate()).collect();
    let slot_of: FxHashMap<_, _> = skin.joints.iter().enumerate().map(|(slot, &node)| (node, slot)).collect();
    let mut segments = Vec::new();
    for (slot, &node) in skin.joints.iter().enumerate() {
        let parent = rig.parent_bone(node).and_then(|parent| slot_of.get(&parent).copied());
        segments.extend(parent.map(|parent| (JointSlot(parent as u16), origins[parent], origins[slot])));
        let is_last = !rig.nodes.children(node).iter().any(|child| slot_of.contains_key(child));
        let onward = parent.filter(|_| is_last).map_or(Vec3::ZERO, |parent| origins[slot] - origins[parent]);
        segments.push((JointSlot(slot as u16), origins[slot], origins[slot] + onward));
    }
    segments
}

fn nearest(segments: &[(JointSlot, Vec3, Vec3)], point: Vec3) -> JointSlot {
    let distance = |&&(_, from, to): &&(JointSlot, Vec3, Vec3)| {
        let along = ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        point.distance_squared(from.lerp(to, along))
    };
    let measurable = segments.iter().filter(|segment| distance(segment).is_finite());
    measurable.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(JointSlot(0), |&(joint, _, _)| joint)
}
