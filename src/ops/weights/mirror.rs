//! Copies weights from one side of the body to the other, also where the mesh is only nearly
//! symmetric.

use glam::Vec3;

use super::sample::{Sample, Sampler, inward_points};
use super::{Rules, SlotMap, Targets};
use crate::animation::{BindPose, Sides};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Row, Scene, VertexId};

/// As shares of the character's size: how far the two sides may differ, and how thick the middle
/// is.
const LIKENESS: f32 = 0.02;
const MIDDLE: f32 = 1e-4;

/// A mirror plane square to one axis of the bind pose.
pub struct Symmetry {
    axis: usize,
    plane: f32,
    /// By node. A bone in the middle, or without a partner, is its own.
    partners: Vec<NodeId>,
    /// The bones off the middle for which no partner was found.
    pub unpaired: Vec<NodeId>,
    sampler: Sampler,
}

impl Symmetry {
    pub fn new(rig: &Rig, axis: usize) -> Self {
        let (sampler, bind) = (Sampler::new(rig, |_| true), BindPose::new(rig));
        let origin = |bone: NodeId| bind.world_from_node[bone.index()].w_axis.truncate();
        let partners = Sides::new(rig, &bind).partners;
        let mut middles: Vec<f32> = rig
            .bones()
            .filter_map(|bone| Some(origin(bone).midpoint(origin(partners[bone.index()]?))[axis]))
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

        // Bones often start at one place, as two collarbones do, so where their children lie counts
        // too.
        let tail = |bone: NodeId| {
            rig.nodes
                .children(bone)
                .iter()
                .map(|&child| origin(child))
                .fold(origin(bone), |sum, child| sum + child)
                / (rig.nodes.children(bone).len() + 1) as f32
        };
        let (mut by_place, places): (Vec<NodeId>, Vec<[Vec3; 2]>) = (
            rig.bones().collect(),
            rig.nodes
                .iter()
                .map(|(node, _)| [origin(node), tail(node)])
                .collect(),
        );
        by_place.retain(|bone| partners[bone.index()].is_none());
        for bone in rig.bones() {
            let misfit = |other: NodeId| {
                let [head, tail] = [0, 1].map(|end| {
                    symmetry
                        .reflect(places[bone.index()][end])
                        .distance(places[other.index()][end])
                });
                head.max(tail)
                    + rig.nodes.depth(bone).abs_diff(rig.nodes.depth(other)) as f32
                        * MIDDLE
                        * symmetry.sampler.size
            };
            let nearest = || {
                by_place
                    .iter()
                    .copied()
                    .min_by_key(|&other| (misfit(other).to_bits(), other != bone))
                    .filter(|&other| misfit(other) <= LIKENESS * symmetry.sampler.size)
            };
            match partners[bone.index()].or_else(nearest) {
                Some(partner) => symmetry.partners[bone.index()] = partner,
                None => symmetry.unpaired.push(bone),
            }
        }
        symmetry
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
        let closest = self
            .sampler
            .closest(self.reflect(self.sampler.bind.at(vertex)))?;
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
        let (rig, bind, size) = (&scene.rig, &self.sampler.bind, self.sampler.size);
        let (slots, inward, alone) = (
            SlotMap::new(rig),
            inward_points(rig, bind),
            std::sync::atomic::AtomicUsize::new(0),
        );
        let mirrored = scene.with_rows(&Targets::everything(scene).vertices, |_, vertex| {
            let depth = Some(
                (bind.at(vertex)[self.axis] - self.plane) * if to_negative { -1.0 } else { 1.0 },
            )
            .filter(|&depth| depth >= -MIDDLE * size)?;
            let across = self.reflect(bind.at(vertex));
            let found = self.sampler.sample(
                scene,
                across,
                self.reflect(inward.at(vertex)),
                Some(vertex.part()),
            );
            let Some(Sample {
                closest,
                weights: mut named,
                ..
            }) = found.filter(|found| found.closest.distance <= LIKENESS * size)
            else {
                alone.fetch_add(
                    usize::from(targets.strength_of(vertex) > 0.0),
                    std::sync::atomic::Ordering::Relaxed,
                );
                return None;
            };
            let strength = targets
                .strength_of(vertex)
                .max(targets.strength_of(closest.nearest_corner()))
                * if depth <= MIDDLE * size { 0.5 } else { 1.0 };
            named
                .iter_mut()
                .for_each(|(bone, _)| *bone = self.partner(*bone));
            let (own, theirs) = (scene.tidy_row(vertex), slots.row(rig, vertex, &named));
            let differs = strength > 0.0 && !theirs.is_empty() && own.distance(&theirs) > 1e-6;
            differs.then(|| {
                rules.settle_spread(
                    scene,
                    vertex,
                    Row::mix([(&own, 1.0 - strength), (&theirs, strength)]),
                )
            })?
        });
        (mirrored, alone.into_inner())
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
                (nodes[at].name, nodes[at].parent, nodes[at].rest) = (
                    names[at - 1].to_owned(),
                    Some(NodeId(0)),
                    Local::Matrix(place),
                );
                rig.skins[0].joint_from_mesh[at] = place.inverse();
            }
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
            rig.surfaces[0]
                .positions
                .iter_mut()
                .filter(|point| point.x < 0.0)
                .for_each(|point| point.x *= swell);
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
