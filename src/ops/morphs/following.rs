//! What lies on the skin that morphs move: finding the pieces that stay behind, and making them
//! follow.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::curves::{curve_of, set_curve};
use super::list::MorphList;
use crate::animation::{BindPose, Posed, character_size};
use crate::geometry::{Bounds, Groups};
use crate::model::{
    MorphBinding, MorphControl, MorphDelta, NodeId, PartId, Rig, Scene, VertexId, dominant_bone,
    sorted_set,
};
use crate::spatial::{Closest, PosedTree};

// These lengths are shares of the character's size.
/// A piece lies on the skin within this.
const LIES_ON: f32 = 0.008;
/// A movement under this is not missed.
const LEAST_MOVE: f32 = 0.0025;
/// What follows the skin does so in full within the first distance, and not at all beyond the
/// second.
const FADE: [f32; 2] = [0.03, 0.1];
/// A piece is judged by about this many of its vertices.
const SAMPLED_VERTICES: usize = 200;
/// A piece over the skin stays behind if the skin passes through it, or leaves it, at this share of
/// its vertices.
const LEFT_SHARE: f32 = 0.4;
/// One under the skin, as teeth and eyes are, only if this share of what is round it moves, and all
/// one way.
const CARRIED_SHARE: f32 = 0.9;
/// Two morphs move the same way if the cosine between them is above this.
const SAME_WAY: f32 = 0.7;

/// The character in its bind pose, with its morphs in the world.
pub struct Underlay<'s> {
    pub(super) scene: &'s Scene,
    pub(super) posed: Posed,
    pub controls: Vec<MorphControl>,
    /// For each node with morphs and each of its targets, its place in `controls`.
    control_of: FxHashMap<NodeId, Vec<usize>>,
    world_from_part: Vec<Mat4>,
    pub(super) size: f32,
}

/// A piece that one morph leaves still, while the skin that it lies on moves.
pub struct LeftBehind {
    pub control: usize,
    /// They are sorted.
    pub vertices: Vec<VertexId>,
    pub metres: f32,
}

impl<'s> Underlay<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        let rig = &*scene.rig;
        let bind = BindPose::new(rig);
        let controls = MorphControl::by_name(rig);
        let mut control_of = FxHashMap::<NodeId, Vec<usize>>::default();
        for (at, control) in controls.iter().enumerate() {
            for each in &control.bindings {
                control_of
                    .entry(each.node)
                    .or_insert_with(|| vec![0; rig.nodes[each.node].morph_weights.len()])
                    [each.target] = at;
            }
        }
        Self {
            scene,
            posed: Posed::unskinned(rig),
            controls,
            control_of,
            world_from_part: rig
                .parts
                .iter()
                .map(|part| bind.world_from_part(part))
                .collect(),
            size: character_size(rig, &bind),
        }
    }

    fn rig(&self) -> &'s Rig {
        &self.scene.rig
    }

    /// Each control that moves a vertex, with how far in the world.
    pub(super) fn moves(&self, vertex: VertexId) -> impl Iterator<Item = (usize, Vec3)> {
        let controls = self.control_of.get(&self.rig().parts[vertex.part()].node);
        let deltas = self
            .rig()
            .surface_of(vertex.part())
            .morphs
            .of(vertex.in_surface())
            .iter();
        deltas
            .filter(|delta| delta.position != Vec3::ZERO)
            .filter_map(move |delta| {
                Some((
                    controls?[delta.target as usize],
                    self.world_from_part[vertex.part()].transform_vector3(delta.position),
                ))
            })
    }

    fn moves_at(&self, met: &Closest) -> BTreeMap<usize, Vec3> {
        let mut sums = BTreeMap::new();
        for (corner, share) in met.corners.into_iter().zip(met.shares.to_array()) {
            for (control, offset) in self.moves(corner) {
                *sums.entry(control).or_default() += offset * share;
            }
        }
        sums
    }

    /// The connected pieces of the shown parts that come near anything which a morph moves.
    fn pieces(&self) -> Vec<Vec<VertexId>> {
        let rig = self.rig();
        let moved = Bounds::of(
            rig.vertices()
                .filter(|&vertex| self.moves(vertex).next().is_some())
                .map(|vertex| self.posed.at(vertex)),
        );
        let is_shown = rig.default_visibility();
        let is_near = |&part: &PartId| {
            is_shown[part]
                && self.posed.parts[part]
                    .iter()
                    .any(|&place| moved.distance_squared(place) <= (LIES_ON * self.size).powi(2))
        };
        let parts: Vec<PartId> = rig.part_ids().filter(is_near).collect();
        let vertices: Vec<VertexId> = parts
            .iter()
            .flat_map(|&part| rig.vertices_of(part))
            .collect();
        let mut groups = Groups::new(vertices.len());
        let mut first_at = FxHashMap::default();
        for (at, &vertex) in vertices.iter().enumerate() {
            groups.join(
                at,
                *first_at
                    .entry(self.posed.at(vertex).to_array().map(f32::to_bits))
                    .or_insert(at),
            );
        }
        for &part in &parts {
            let first = vertices.partition_point(|vertex| vertex.part() < part);
            for [a, b, c] in rig
                .surface_of(part)
                .triangles()
                .map(|corners| corners.map(|corner| first + corner as usize))
            {
                groups.join(a, b);
                groups.join(a, c);
            }
        }
        let mut pieces = BTreeMap::<usize, Vec<VertexId>>::new();
        for (at, &vertex) in vertices.iter().enumerate() {
            pieces.entry(groups.leader(at)).or_default().push(vertex);
        }
        pieces.into_values().collect()
    }

    pub fn left_behind(&self) -> Vec<LeftBehind> {
        let pieces = self.pieces();
        if pieces.len() < 2 {
            return Vec::new();
        }
        let extent = |piece: &Vec<VertexId>| {
            Bounds::of(piece.iter().map(|&vertex| self.posed.at(vertex))).diagonal()
        };
        // For each vertex of a piece that some morph moves, that piece's place and extent.
        let mut morphed = FxHashMap::default();
        for (at, piece) in pieces.iter().enumerate().filter(|(_, piece)| {
            piece
                .iter()
                .any(|&vertex| self.moves(vertex).next().is_some())
        }) {
            let own = (at, extent(piece));
            morphed.extend(piece.iter().map(|&vertex| (vertex, own)));
        }
        let tree = PosedTree::of(self.rig(), &self.posed, |corners| {
            morphed.contains_key(&corners[0])
        });
        let of_piece = |(at, piece): (usize, &Vec<VertexId>)| {
            let own_extent = extent(piece);
            let is_beneath = |met: &Closest| {
                let (other, extent) = morphed[&met.corners[0]];
                other != at && extent > own_extent
            };
            let sample = piece.iter().step_by(piece.len().div_ceil(SAMPLED_VERTICES));
            let under = |&vertex: &VertexId| {
                Some((
                    vertex,
                    tree.closest_where(
                        &self.posed,
                        self.posed.at(vertex),
                        LIES_ON * self.size,
                        is_beneath,
                    )?,
                ))
            };
            self.judge(
                piece,
                sample.len(),
                &Vec::from_iter(sample.filter_map(under)),
            )
        };
        pieces
            .par_iter()
            .enumerate()
            .flat_map_iter(of_piece)
            .collect()
    }

    /// `contacts` are those of the piece's `sampled` vertices that lie on other skin, each with its
    /// place there.
    fn judge(
        &self,
        piece: &[VertexId],
        sampled: usize,
        contacts: &[(VertexId, Closest)],
    ) -> Vec<LeftBehind> {
        let is_over = |(vertex, met): &&(VertexId, Closest)| {
            (self.posed.at(*vertex) - met.point(&self.posed)).dot(met.normal(&self.posed)) >= 0.0
        };
        let shares_bone = |(vertex, met): &&(VertexId, Closest)| {
            dominant_bone(self.scene, *vertex) == dominant_bone(self.scene, met.nearest_corner())
        };
        let lies_over = 2 * contacts.iter().filter(is_over).count() > contacts.len();
        let mut by_control = BTreeMap::<usize, Vec<Vec3>>::new();
        // A piece with a bone of its own, as an eye has, is not meant to go with the skin.
        for (_, met) in contacts.iter().filter(shares_bone) {
            for (control, offset) in self.moves_at(met) {
                if offset.length() > (LEAST_MOVE * self.size).max(met.distance) {
                    by_control.entry(control).or_default().push(offset);
                }
            }
        }
        if by_control.is_empty() {
            return Vec::new();
        }
        let mut own = BTreeMap::<usize, Vec3>::new();
        for (control, offset) in piece.iter().flat_map(|&vertex| self.moves(vertex)) {
            *own.entry(control).or_default() += offset;
        }
        // Teeth often have morphs of their own, which an expression sets beside those of the mouth.
        let own_ways: Vec<Vec3> = own
            .iter()
            .filter(|(control, _)| !by_control.contains_key(control))
            .map(|(_, sum)| sum.normalize_or_zero())
            .collect();
        let left = |(control, offsets): (usize, Vec<Vec3>)| {
            let lengths = || offsets.iter().map(|offset| offset.length());
            let share = offsets.len() as f32 / sampled as f32;
            let (way, sum) = offsets.iter().sum::<Vec3>().normalize_and_length();
            let agreement = sum / lengths().sum::<f32>();
            let can_follow =
                own.contains_key(&control) || own_ways.iter().any(|own| own.dot(way) > SAME_WAY);
            let is_left = if lies_over {
                share > LEFT_SHARE
            } else {
                share.min(agreement) > CARRIED_SHARE
            };
            (is_left && !can_follow).then(|| LeftBehind {
                control,
                vertices: piece.to_vec(),
                metres: lengths().fold(0.0, f32::max),
            })
        };
        by_control.into_iter().filter_map(left).collect()
    }

    /// Has these sorted vertices move with the nearest skin that has each of these controls.
    /// Returns the controls that reach them.
    pub fn make_follow(
        &self,
        edited: &mut Rig,
        vertices: &[VertexId],
        controls: &[usize],
    ) -> Vec<usize> {
        let rig = self.rig();
        let holders = sorted_set(
            controls
                .iter()
                .flat_map(|&control| &self.controls[control].bindings)
                .map(|each| each.node)
                .collect(),
        );
        let is_source = |[corner, ..]: [VertexId; 3]| {
            holders.contains(&rig.parts[corner.part()].node)
                && vertices.binary_search(&corner).is_err()
        };
        let tree = PosedTree::of(rig, &self.posed, is_source);
        let [full, none] = FADE.map(|share| share * self.size);
        let followed = |&vertex: &VertexId| -> Vec<(usize, VertexId, Vec3)> {
            let Some(met) = tree.closest_where(&self.posed, self.posed.at(vertex), none, |_| true)
            else {
                return Vec::new();
            };
            let strength = ((none - met.distance) / (none - full)).min(1.0);
            let wanted = self
                .moves_at(&met)
                .into_iter()
                .filter(|(control, _)| controls.contains(control));
            wanted
                .map(|(control, offset)| (control, vertex, offset * strength))
                .collect()
        };
        let offsets: Vec<_> = vertices.par_iter().flat_map_iter(followed).collect();
        self.set_offsets(edited, &offsets);
        sorted_set(offsets.iter().map(|&(control, ..)| control).collect())
    }

    /// Each entry is a control, a vertex, and its new offset in the world. A mesh that lacks the
    /// control gets a target, which plays as the control does.
    pub(super) fn set_offsets(&self, edited: &mut Rig, offsets: &[(usize, VertexId, Vec3)]) {
        let rig = self.rig();
        let mut by_node = BTreeMap::<NodeId, Vec<_>>::new();
        for entry in offsets {
            by_node
                .entry(rig.parts[entry.1.part()].node)
                .or_default()
                .push(entry);
        }
        for (node, entries) in by_node {
            let Some(mesh) = rig.nodes[node].mesh else {
                continue;
            };
            let mut list = MorphList::of(edited, mesh);
            let old_count = list.targets.len();
            let controls = sorted_set(entries.iter().map(|entry| entry.0).collect());
            let targets: Vec<usize> = controls
                .iter()
                .map(|&control| self.target_in(&mut list, node, control))
                .collect();
            for &&(control, vertex, offset) in &entries {
                let place = list
                    .surfaces
                    .partition_point(|&surface| surface < rig.parts[vertex.part()].surface);
                let position = self.world_from_part[vertex.part()]
                    .inverse()
                    .transform_vector3(offset);
                let shape = &mut list.targets
                    [targets[controls.partition_point(|&each| each < control)]]
                .shapes[place];
                if position.is_finite() {
                    shape.insert(
                        vertex.in_surface(),
                        MorphDelta {
                            position,
                            ..MorphDelta::default()
                        },
                    );
                }
            }
            let lit: Vec<usize> = targets
                .iter()
                .copied()
                .filter(|&target| target >= old_count || list.targets[target].has_normals())
                .collect();
            list.renew_normals(edited, &lit);
            list.store(edited);
            for (control, target) in controls
                .into_iter()
                .zip(targets)
                .filter(|&(_, target)| target >= old_count)
            {
                drive_like(edited, self.controls[control].bindings[0], node, target);
            }
        }
    }

    /// The target of a control in a node's list, which is added if need be.
    fn target_in(&self, list: &mut MorphList, node: NodeId, control: usize) -> usize {
        let rig = self.rig();
        let MorphControl { name, bindings } = &self.controls[control];
        let own = bindings
            .iter()
            .find(|each| each.node == node)
            .map(|each| each.target);
        own.or(list.place_of(name)).unwrap_or_else(|| {
            let added = list.add(name.clone());
            let leader = bindings[0];
            list.targets[added].source = rig.nodes[leader.node]
                .mesh
                .and_then(|mesh| rig.meshes[mesh].morph_source(mesh, leader.target));
            added
        })
    }
}

/// Gives a target the weights of another, at rest and in every clip.
fn drive_like(rig: &mut Rig, leader: MorphBinding, node: NodeId, target: usize) {
    let at_rest = rig.nodes[leader.node].morph_weights[leader.target];
    rig.edit_nodes(|nodes| nodes[node.index()].morph_weights[target] = at_rest);
    for clip in 0..rig.clips.len() {
        if let Some(curve) = curve_of(rig, clip, leader.node, leader.target) {
            set_curve(rig, clip, node, target, &curve);
        }
    }
}
