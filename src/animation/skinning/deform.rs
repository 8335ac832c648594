//! Morphs and skins vertices on the CPU. This is the reference that the GPU is tested against.

use glam::{Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use crate::animation::{BindPose, DualJoint, Pose};
use crate::engines::Engine;
use crate::geometry::Bounds;
use crate::model::{
    BLOCK_ROWS, Influence, Influences, MorphDelta, Part, Revision, Rig, Scene, Surface, VertexId,
};

/// Below this many vertices a task is not worth handing to another core.
const PARALLEL_GRAIN: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Method {
    /// Linear blend skinning, as glTF defines it.
    #[default]
    Lbs,
    /// Dual-quaternion skinning.
    Dqs,
}

impl Method {
    pub fn label(self) -> &'static str {
        match self {
            Self::Lbs => "LBS",
            Self::Dqs => "DQS",
        }
    }
}

enum Blend<'a> {
    Rigid(Mat4),
    Linear(&'a [Mat4]),
    Dual(&'a [DualJoint]),
}

/// One part in one pose.
pub struct Deformer<'a> {
    surface: &'a Surface,
    influences: &'a Influences,
    morph_weights: &'a [f32],
    blend: Blend<'a>,
    engine: &'a Engine,
    /// Where missing weight pulls to.
    anchor: Vec3,
}

impl<'a> Deformer<'a> {
    pub fn new(scene: &'a Scene, pose: &'a Pose, part: usize, method: Method) -> Self {
        let placed = scene.rig.parts[part];
        // A skinned mesh ignores its own node's transform: the joints alone place it.
        let blend = match (placed.skin, method) {
            (None, _) => Blend::Rigid(pose.world(placed.node)),
            (Some(skin), Method::Lbs) => Blend::Linear(&pose.palettes[skin]),
            (Some(skin), Method::Dqs) => Blend::Dual(pose.dual_palette(&scene.rig, skin)),
        };
        let morph_weights = &pose.morph_weights[placed.node.index()][..];
        let morph_weights = if morph_weights.iter().any(|&weight| weight != 0.0) {
            morph_weights
        } else {
            &[]
        };
        Self {
            surface: scene.rig.surface_of(part),
            influences: scene.influences(part),
            morph_weights,
            blend,
            engine: &pose.engine,
            anchor: pose.anchor(&scene.rig, part),
        }
    }

    /// The sum of the morph targets at their weights, in mesh space.
    #[inline]
    pub fn morph(&self, vertex: usize) -> MorphDelta {
        let mut sum = MorphDelta::default();
        if !self.morph_weights.is_empty() {
            for delta in self.surface.morphs.of(vertex) {
                let weight = self.morph_weights[delta.target as usize];
                sum.position += delta.position * weight;
                sum.normal += delta.normal * weight;
                sum.tangent += delta.tangent * weight;
            }
        }
        sum
    }

    /// `world_from_mesh` for a vertex with these weights. NaN if the engine does not draw it.
    #[inline]
    pub fn blend(&self, influences: impl Iterator<Item = Influence> + Clone) -> Mat4 {
        let mut blended = match self.blend {
            Blend::Rigid(world_from_mesh) => return world_from_mesh,
            _ if self.engine.loses(influences.clone()) => return Mat4::NAN,
            Blend::Linear(palette) => influences
                .filter(|each| each.takes_effect(palette.len()))
                .fold(Mat4::ZERO, |sum, each| {
                    sum + palette[each.joint.index()] * each.weight
                }),
            Blend::Dual(palette) => DualJoint::blend(
                palette,
                influences.filter(|each| each.takes_effect(palette.len())),
            ),
        };
        if self.anchor != Vec3::ZERO {
            // The corner of the blended matrix is the total of the weights.
            blended.w_axis += self.anchor.extend(0.0) * (1.0 - blended.w_axis.w);
        }
        blended
    }

    #[inline]
    pub fn position_with(
        &self,
        vertex: usize,
        influences: impl Iterator<Item = Influence> + Clone,
    ) -> Vec3 {
        apply(
            &self.blend(influences),
            self.surface.positions[vertex] + self.morph(vertex).position,
        )
    }

    #[inline]
    pub fn position(&self, vertex: usize) -> Vec3 {
        self.position_with(vertex, self.influences.slots(vertex))
    }

    /// As if its weights had a total of 1. NaN if it has none.
    pub fn rescaled_position(&self, vertex: usize) -> Vec3 {
        let point = self.surface.positions[vertex] + self.morph(vertex).position;
        let moved = self.blend(self.influences.slots(vertex)) * point.extend(1.0);
        moved.truncate() / moved.w
    }

    /// `None` where the file has no normals.
    pub fn normal_with(
        &self,
        vertex: usize,
        influences: impl Iterator<Item = Influence> + Clone,
    ) -> Option<Vec3> {
        let normal = *self.surface.normals.get(vertex)? + self.morph(vertex).normal;
        Some(transform_normal(
            Mat3::from_mat4(self.blend(influences)),
            normal,
        ))
    }

    pub fn positions(&self) -> Vec<Vec3> {
        let count = self.surface.vertex_count();
        // Collected block by block, since clearing one long list first would take a single thread.
        let skinned = |block: usize| {
            let mut places = [Vec3::ZERO; BLOCK_ROWS];
            self.skin_block(
                block,
                &mut places[..BLOCK_ROWS.min(count - block * BLOCK_ROWS)],
            );
            places
        };
        let blocks = (0..count.div_ceil(BLOCK_ROWS))
            .into_par_iter()
            .with_min_len(PARALLEL_GRAIN / BLOCK_ROWS);
        let mut positions = blocks.map(skinned).collect::<Vec<_>>().into_flattened();
        positions.truncate(count);
        positions
    }

    pub(in crate::animation) fn skin_block(&self, block: usize, out: &mut [Vec3]) {
        if self.skin_plain_block(block, out).is_none() {
            for (row, out) in out.iter_mut().enumerate() {
                *out = self.position(block * BLOCK_ROWS + row);
            }
        }
    }

    /// The usual case, unrolled: four slots, blended linearly, without morphs. `None` for any
    /// other, or for a faulty row.
    fn skin_plain_block(&self, block: usize, out: &mut [Vec3]) -> Option<()> {
        let (Blend::Linear(palette), []) = (&self.blend, self.morph_weights) else {
            return None;
        };
        let sets = self.influences.blocks().get(block)?.single_sets()?;
        let positions = &self.surface.positions[block * BLOCK_ROWS..];
        let anchor = (self.anchor != Vec3::ZERO).then(|| self.anchor.extend(0.0));
        // One NaN spoils the total, so a single test at the end serves every row.
        let mut total = Vec4::ZERO;
        for ((out, position), (joints, weights)) in out.iter_mut().zip(positions).zip(sets) {
            let share = |slot: usize| Some(*palette.get(joints[slot].index())? * weights[slot]);
            let blended = share(0)? + share(1)? + share(2)? + share(3)?;
            let mut moved = blended * position.extend(1.0);
            if let Some(anchor) = anchor {
                moved += anchor * (1.0 - blended.w_axis.w);
            }
            total += moved;
            *out = moved.truncate();
        }
        total.is_finite().then_some(())
    }
}

impl Pose {
    /// Where linear blending puts one vertex.
    #[inline]
    pub fn place(&self, scene: &Scene, vertex: VertexId) -> Vec3 {
        Deformer::new(scene, self, vertex.part(), Method::Lbs).position(vertex.index())
    }
}

/// Ignores the last row. An engine that divides by it has its weights rescaled instead.
#[inline]
pub fn apply(matrix: &Mat4, point: Vec3) -> Vec3 {
    (*matrix * point.extend(1.0)).truncate()
}

/// The inverse transpose up to scale, which keeps normals square to a stretched surface.
fn transform_normal(linear: Mat3, normal: Vec3) -> Vec3 {
    // Quantized files have scales whose square would underflow.
    let size = linear
        .x_axis
        .abs()
        .max(linear.y_axis.abs())
        .max(linear.z_axis.abs())
        .max_element();
    let Mat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = linear * size.recip();
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    (cofactors * normal * if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 }).normalize_or_zero()
}

/// The world position of every vertex of every part.
#[derive(Clone)]
pub struct Posed {
    pub parts: Vec<Vec<Vec3>>,
}

impl Posed {
    pub fn new(scene: &Scene, pose: &Pose, method: Method) -> Self {
        let parts = (0..scene.rig.parts.len())
            .into_par_iter()
            .map(|part| Deformer::new(scene, pose, part, method).positions());
        Self {
            parts: parts.collect(),
        }
    }

    /// The meshes where the bind matrices put them, whatever their weights.
    pub fn unskinned(rig: &Rig) -> Self {
        let bind = BindPose::new(rig);
        let place = |part: &Part| {
            let world_from_mesh = part
                .skin
                .map_or(bind.world_from_node[part.node.index()], |skin| {
                    bind.world_from_mesh[skin]
                });
            rig.surfaces[part.surface]
                .positions
                .iter()
                .map(|&position| apply(&world_from_mesh, position))
                .collect()
        };
        Self {
            parts: rig.parts.iter().map(place).collect(),
        }
    }

    /// Skins again just the blocks whose weights differ from `before`, and returns them with their
    /// parts.
    pub fn follow(
        &mut self,
        before: &Scene,
        scene: &Scene,
        pose: &Pose,
        method: Method,
    ) -> Vec<(usize, usize)> {
        let mut changed = Vec::new();
        for part in scene.rig.skinned_parts() {
            let (influences, deformer) = (
                scene.influences(part),
                Deformer::new(scene, pose, part, method),
            );
            for block in influences.blocks_unlike(before.influences(part)) {
                deformer.skin_block(
                    block,
                    &mut self.parts[part][influences.rows_of_block(block)],
                );
                changed.push((part, block));
            }
        }
        changed
    }

    #[inline]
    pub fn at(&self, vertex: VertexId) -> Vec3 {
        self.parts[vertex.part()][vertex.index()]
    }

    /// For each welded point, its normal times a measure of the area round it. Hard edges and
    /// missing normals make no difference.
    pub fn facets(&self, rig: &Rig) -> Vec<Vec3> {
        let weld = rig.weld();
        let mut sums = vec![Vec3::ZERO; weld.len()];
        for part in rig.skinned_parts() {
            for corners in rig.surface_of(part).triangles() {
                let corners = corners.map(|corner| VertexId::new(part, corner as usize));
                let [a, b, c] = corners.map(|corner| self.at(corner));
                for point in corners.into_iter().filter_map(|corner| weld.point(corner)) {
                    sums[point.index()] += (b - a).cross(c - a);
                }
            }
        }
        sums
    }

    pub fn points<'a>(&'a self, visible: &'a [bool]) -> impl Iterator<Item = Vec3> + 'a {
        self.parts
            .iter()
            .zip(visible)
            .filter(|&(_, &visible)| visible)
            .flat_map(|(points, _)| points.iter().copied())
    }

    pub fn bounds(&self, visible: &[bool]) -> Bounds {
        Bounds::of(self.points(visible))
    }
}

/// For each part and vertex, the metres between two results.
pub struct Distances {
    pub revision: Revision,
    pub parts: Vec<Vec<f32>>,
}

impl Distances {
    pub fn between(one: &Posed, other: &Posed) -> Self {
        let part = |(one, other): (&Vec<Vec3>, &Vec<Vec3>)| {
            // A vertex that is not drawn has no distance, and a GPU cannot be trusted with NaN.
            one.iter()
                .zip(other)
                .map(|(one, other)| one.distance(*other).max(0.0))
                .collect()
        };
        Self {
            revision: Revision::next(),
            parts: one.parts.iter().zip(&other.parts).map(part).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_PI_2, PI};

    use glam::{Quat, Vec3Swizzles};
    use proptest::prelude::*;

    use super::*;
    use crate::animation::PoseSpec;
    use crate::model::fixtures::*;
    use crate::model::{Hierarchy, Local, Morphs, NodeId, Transform};

    fn posed(scene: &Scene, offsets: &[(u32, Transform)]) -> Pose {
        let offsets = offsets
            .iter()
            .map(|&(node, offset)| (NodeId(node), offset))
            .collect();
        Pose::new(
            &scene.rig,
            PoseSpec {
                offsets,
                ..PoseSpec::default()
            },
        )
    }

    fn turn(rotation: Quat) -> Transform {
        Transform {
            rotation,
            ..Transform::IDENTITY
        }
    }

    fn position(scene: &Scene, pose: &Pose, method: Method, vertex: VertexId) -> Vec3 {
        Deformer::new(scene, pose, 0, method).position(vertex.index())
    }

    #[test]
    fn a_bent_elbow_matches_worked_numbers_and_ignores_the_mesh_node() {
        let scene = tube_with(2, |rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            nodes[2].rest = Local::Matrix(Mat4::from_translation(Vec3::splat(9.0)));
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
        });
        let pose = posed(&scene, &[(1, turn(Quat::from_rotation_z(FRAC_PI_2)))]);
        // Halfway between (0.25, 1, 0) and (0, 1.25, 0).
        assert_near(
            position(&scene, &pose, Method::Lbs, tube_vertex(4, 0)),
            [0.125, 1.125, 0.0],
        );
        assert_near(
            position(&scene, &pose, Method::Lbs, tube_vertex(8, 0)),
            [-1.0, 1.25, 0.0],
        );
        assert_near(
            position(&scene, &pose, Method::Dqs, tube_vertex(4, 0)),
            [0.17678, 1.17678, 0.0],
        );
    }

    #[test]
    fn weights_count_as_stored_and_faulty_slots_move_nothing() {
        let mut scene = tube(2);
        set_row(
            &mut scene,
            tube_vertex(8, 0),
            &[(1, 0.5), (7, 0.25), (0, f32::NAN)],
        );
        assert_near(
            position(&scene, &posed(&scene, &[]), Method::Lbs, tube_vertex(8, 0)),
            [0.125, 1.0, 0.0],
        );
    }

    #[test]
    fn morphs_apply_before_the_skin() {
        let scene = tube_with(2, |rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            nodes[2].morph_weights = vec![0.5];
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
            let delta = MorphDelta {
                position: Vec3::X,
                ..MorphDelta::default()
            };
            rig.surfaces[0].morphs = Morphs::new(9 * RING, vec![(8 * RING as u32, delta)]);
        });
        let pose = posed(&scene, &[(1, turn(Quat::from_rotation_z(FRAC_PI_2)))]);
        assert_near(
            position(&scene, &pose, Method::Lbs, tube_vertex(8, 0)),
            [-1.0, 1.75, 0.0],
        );
    }

    #[test]
    fn a_half_twist_collapses_under_lbs_and_keeps_its_radius_under_dqs() {
        let scene = tube(2);
        let pose = posed(&scene, &[(1, turn(Quat::from_rotation_y(PI)))]);
        for side in 0..RING {
            let radius = |method, ring| {
                position(&scene, &pose, method, tube_vertex(ring, side))
                    .xz()
                    .length()
            };
            assert!(radius(Method::Lbs, 4) < 1e-6);
            assert!((radius(Method::Lbs, 3) - TUBE_RADIUS / 2.0).abs() < 1e-6);
            assert!((0..9).all(|ring| (radius(Method::Dqs, ring) - TUBE_RADIUS).abs() < 1e-6));
        }
    }

    #[test]
    fn normals_stay_square_to_a_stretched_surface() {
        let scene = tube(1);
        let pose = posed(
            &scene,
            &[(
                0,
                Transform {
                    scale: Vec3::new(-3.0, 1.0, 1.0),
                    ..Transform::IDENTITY
                },
            )],
        );
        for method in [Method::Lbs, Method::Dqs] {
            let normal = Deformer::new(&scene, &pose, 0, method)
                .normal_with(2, scene.influences(0).slots(2));
            assert_near(normal.unwrap(), Vec3::new(-1.0, 0.0, 3.0).normalize());
        }
    }

    #[test]
    fn only_scale_within_the_skin_spoils_the_comparison() {
        let scene = tube(3);
        let doubled = Transform {
            scale: Vec3::splat(2.0),
            ..Transform::IDENTITY
        };
        assert_eq!(
            posed(&scene, &[(0, doubled)]).oddly_scaled_joint(&scene.rig),
            None
        );
        assert_eq!(
            posed(&scene, &[(2, doubled)]).oddly_scaled_joint(&scene.rig),
            Some(NodeId(2))
        );
    }

    fn any_rotation() -> impl Strategy<Value = Quat> {
        prop_oneof![
            Just(Quat::from_rotation_y(PI)),
            prop::array::uniform3(-3.0f32..3.0)
                .prop_map(|axis| Quat::from_scaled_axis(axis.into())),
        ]
    }

    proptest! {
        #![proptest_config(seeded(64))]
        #[test]
        fn negating_a_quaternion_changes_nothing(rotations in prop::array::uniform3(any_rotation()), negated in 0..3usize) {
            let scene = tube(3);
            let mut offsets = [0, 1, 2].map(|bone| (bone, turn(rotations[bone as usize])));
            let before = posed(&scene, &offsets);
            offsets[negated].1.rotation = -rotations[negated];
            for method in [Method::Lbs, Method::Dqs] {
                prop_assert_eq!(Posed::new(&scene, &before, method).parts, Posed::new(&scene, &posed(&scene, &offsets), method).parts);
            }
        }

        #[test]
        fn the_methods_agree_on_one_influence_under_any_scale(
            rotations in prop::array::uniform2(any_rotation()),
            scale in prop::array::uniform3(prop_oneof![-2.0f32..2.0, Just(0.0)]),
        ) {
            let scene = tube(2);
            let pose = posed(&scene, &[(0, Transform { scale: scale.into(), ..turn(rotations[0]) }), (1, turn(rotations[1]))]);
            for vertex in [tube_vertex(0, 3), tube_vertex(8, 5)] {
                assert_near(position(&scene, &pose, Method::Dqs, vertex), position(&scene, &pose, Method::Lbs, vertex));
            }
        }

        #[test]
        fn scaling_the_whole_character_scales_the_dqs_result(rotation in any_rotation(), scale in 0.01f32..3.0) {
            let scene = tube(2);
            let plain = posed(&scene, &[(1, turn(rotation))]);
            let scaled = posed(&scene, &[(0, Transform { scale: Vec3::splat(scale), ..Transform::IDENTITY }), (1, turn(rotation))]);
            let vertex = tube_vertex(3, 1);
            assert_near(position(&scene, &scaled, Method::Dqs, vertex), position(&scene, &plain, Method::Dqs, vertex) * scale);
        }
    }
}
