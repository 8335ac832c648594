//! Copies weights from one side of the body to the other, also where the mesh is only nearly
//! symmetric.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;

use super::sample::{Sample, Sampler, inward_points};
use super::{Rules, SAME_WEIGHT, SlotMap, Targets};
use crate::animation::{BindPose, Sides};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Row, Scene, VertexId};

/// How far the two sides may differ, as a share of the character's size.
const LIKENESS: f32 = 0.02;
/// A vertex this near to the plane, as a share of the character's size, is in the middle.
const MIDDLE: f32 = 1e-4;

/// A mirror plane square to one axis of the bind pose.
pub struct Symmetry {
    axis: usize,
    /// Where the plane crosses the axis.
    plane: f32,
    /// The partner of each node. A bone in the middle, or without a partner, is its own.
    partners: Vec<NodeId>,
    /// The bones off the middle for which no partner was found.
    pub unpaired: Vec<NodeId>,
    sampler: Sampler,
}

/// Where a node stands in the bind pose.
#[derive(Clone, Copy)]
struct BonePlace {
    head: Vec3,
    /// The mean of the node and its children. It tells apart bones that start at one place, as two
    /// collarbones do.
    tail: Vec3,
}

impl BonePlace {
    fn new(rig: &Rig, bind: &BindPose, node: NodeId) -> Self {
        let origin = |node: NodeId| bind.world_from_node[node.index()].w_axis.truncate();
        let head = origin(node);
        let children = rig.nodes.children(node);
        let sum = children
            .iter()
            .fold(head, |sum, &child| sum + origin(child));
        Self {
            head,
            tail: sum / (children.len() + 1) as f32,
        }
    }
}

impl Symmetry {
    pub fn new(rig: &Rig, axis: usize) -> Self {
        let sampler = Sampler::new(rig, |_| true);
        let bind = BindPose::new(rig);
        let known_partners = Sides::new(rig, &bind).partners;
        let places: Vec<BonePlace> = rig
            .nodes
            .iter()
            .map(|(node, _)| BonePlace::new(rig, &bind, node))
            .collect();

        // The plane is at the median of the pairs' midpoints or, without pairs, halves the mesh.
        let head = |bone: NodeId| places[bone.index()].head;
        let mut middles: Vec<f32> = rig
            .bones()
            .filter_map(|bone| Some(head(bone).midpoint(head(known_partners[bone.index()]?))[axis]))
            .collect();
        middles.sort_by(f32::total_cmp);
        let plane = middles.get(middles.len() / 2).copied().unwrap_or_else(|| {
            Bounds::of(rig.skinned_vertices().map(|vertex| sampler.bind.at(vertex))).centre()[axis]
        });
        let mut symmetry = Self {
            axis,
            plane,
            partners: rig.nodes.iter().map(|(node, _)| node).collect(),
            unpaired: Vec::new(),
            sampler,
        };

        let candidates: Vec<NodeId> = rig
            .bones()
            .filter(|bone| known_partners[bone.index()].is_none())
            .collect();
        for bone in rig.bones() {
            let by_place = || symmetry.partner_by_place(rig, &places, bone, &candidates);
            match known_partners[bone.index()].or_else(by_place) {
                Some(partner) => symmetry.partners[bone.index()] = partner,
                None => symmetry.unpaired.push(bone),
            }
        }
        symmetry
    }

    /// The candidate that lies nearest to the mirror image of `bone`, if it is near enough.
    /// `places` has an entry for each node.
    fn partner_by_place(
        &self,
        rig: &Rig,
        places: &[BonePlace],
        bone: NodeId,
        candidates: &[NodeId],
    ) -> Option<NodeId> {
        let size = self.sampler.size;
        let head = self.reflect(places[bone.index()].head);
        let tail = self.reflect(places[bone.index()].tail);
        let misfit = |other: NodeId| {
            let place = places[other.index()];
            let distance = head.distance(place.head).max(tail.distance(place.tail));
            // Among bones in one place, that at the same depth in the skeleton wins.
            let levels_apart = rig.nodes.depth(bone).abs_diff(rig.nodes.depth(other));
            distance + levels_apart as f32 * MIDDLE * size
        };
        let nearest = candidates
            .iter()
            .copied()
            .min_by_key(|&other| (misfit(other).to_bits(), other != bone))?;
        (misfit(nearest) <= LIKENESS * size).then_some(nearest)
    }

    pub fn partner(&self, bone: NodeId) -> NodeId {
        self.partners[bone.index()]
    }

    fn reflect(&self, mut point: Vec3) -> Vec3 {
        point[self.axis] = 2.0 * self.plane - point[self.axis];
        point
    }

    /// The vertex across from this one, if the other side has skin there.
    pub fn opposite(&self, vertex: VertexId) -> Option<VertexId> {
        let across = self.reflect(self.sampler.bind.at(vertex));
        let closest = self.sampler.closest(across)?;
        (closest.distance <= LIKENESS * self.sampler.size).then(|| closest.nearest_corner())
    }

    /// Writes every vertex of the receiving side that is a target or lies across from one. The
    /// middle is made symmetric in itself. Also returns how many targets have no skin across from
    /// them.
    pub fn mirror(
        &self,
        scene: &Scene,
        rules: &Rules,
        targets: &Targets,
        to_negative: bool,
    ) -> (Scene, usize) {
        let rig = &scene.rig;
        let Sampler { bind, size, .. } = &self.sampler;
        let slots = SlotMap::new(rig);
        let inward = inward_points(rig, bind);
        let receiving_sign = if to_negative { -1.0 } else { 1.0 };
        let alone = AtomicUsize::new(0);
        let mirrored = scene.with_rows(&Targets::everything(scene).vertices, |_, vertex| {
            let depth = (bind.at(vertex)[self.axis] - self.plane) * receiving_sign;
            let receives = depth >= -MIDDLE * size;
            if !receives {
                return None;
            }
            let Some(mut across) = self.sample_across(scene, vertex, inward.at(vertex)) else {
                if targets.strength_of(vertex) > 0.0 {
                    alone.fetch_add(1, Ordering::Relaxed);
                }
                return None;
            };
            let source = across.closest.nearest_corner();
            let mut strength = targets.strength_of(vertex).max(targets.strength_of(source));
            if depth <= MIDDLE * size {
                // A vertex in the middle gets the mean of its own weights and their mirror image.
                strength *= 0.5;
            }
            for (bone, _) in &mut across.weights {
                *bone = self.partner(*bone);
            }
            let own = scene.tidy_row(vertex);
            let theirs = slots.row(rig, vertex, &across.weights);
            let differs =
                strength > 0.0 && !theirs.is_empty() && own.distance(&theirs) > SAME_WEIGHT;
            if !differs {
                return None;
            }
            let blended = Row::mix([(&own, 1.0 - strength), (&theirs, strength)]);
            rules.settle_spread(scene, vertex, blended)
        });
        (mirrored, alone.into_inner())
    }

    /// The weights at the mirror image of a vertex, if there is skin there. `inward` is a point
    /// just inside one of the vertex's own triangles.
    fn sample_across(&self, scene: &Scene, vertex: VertexId, inward: Vec3) -> Option<Sample> {
        let point = self.reflect(self.sampler.bind.at(vertex));
        let sample =
            self.sampler
                .sample(scene, point, self.reflect(inward), Some(vertex.part()))?;
        (sample.closest.distance <= LIKENESS * self.sampler.size).then_some(sample)
    }
}

#[cfg(test)]
mod tests {
    use glam::Mat4;

    use super::*;
    use crate::model::fixtures::{row, set_row, tube_vertex, tube_with};
    use crate::model::{Hierarchy, Local};

    /// Bones 1 and 2 stand either side of the tube, whose right half is `swell` times as thick.
    fn body(names: [&str; 2], swell: f32) -> Scene {
        tube_with(3, |rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            for (at, x) in [(1, 0.2), (2, -0.2)] {
                let place = Mat4::from_translation(Vec3::new(x, 1.0, 0.0));
                nodes[at].name = names[at - 1].to_owned();
                nodes[at].parent = Some(NodeId(0));
                nodes[at].rest = Local::Matrix(place);
                rig.skins[0].joint_from_mesh[at] = place.inverse();
            }
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
            for point in &mut rig.surfaces[0].positions {
                if point.x < 0.0 {
                    point.x *= swell;
                }
            }
        })
    }

    #[test]
    fn bones_pair_by_name_or_place_on_a_mesh_that_is_only_nearly_symmetric() {
        for (names, swell) in [
            (["arm.L", "arm.R"], 1.0),
            (["a", "b"], 1.0),
            (["arm_l", "arm_r"], 1.1),
        ] {
            let mut scene = body(names, swell);
            set_row(&mut scene, tube_vertex(1, 2), &[(1, 0.75), (0, 0.25)]);
            set_row(&mut scene, tube_vertex(1, 4), &[(1, 0.5), (0, 0.5)]);
            let (mirrored, alone) = Symmetry::new(&scene.rig, 0).mirror(
                &scene,
                &Rules::default(),
                &Targets::everything(&scene),
                true,
            );
            assert!(
                mirrored
                    .row(tube_vertex(1, 6))
                    .distance(&row(&[(2, 0.75), (0, 0.25)]))
                    < (swell - 1.0) + 1e-6,
                "{names:?}"
            );
            assert_eq!(
                (mirrored.row(tube_vertex(1, 4)), alone),
                (row(&[(0, 0.5), (1, 0.25), (2, 0.25)]), 0)
            );
            assert_eq!(
                mirrored.row(tube_vertex(1, 2)),
                scene.row(tube_vertex(1, 2))
            );
        }
    }
}
