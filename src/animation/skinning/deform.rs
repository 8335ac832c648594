//! Morphs and skins vertices on the CPU. This is the reference that the GPU is tested against.

use glam::{Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use crate::animation::{DualJoint, Pose, apply};
use crate::engines::Engine;
use crate::model::{
    BLOCK_ROWS, Influence, Influences, JointSlot, MorphDelta, PartId, SET_WIDTH, Scene, Surface,
    VertexId, VertexIndex,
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

/// How a part's vertices are moved: by one matrix, or by blending a palette.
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
    pub fn new(scene: &'a Scene, pose: &'a Pose, part: PartId, method: Method) -> Self {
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
    pub fn morph(&self, vertex: VertexIndex) -> MorphDelta {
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

    /// Where a vertex would be if it had these weights.
    #[inline]
    pub fn position_with(
        &self,
        vertex: VertexIndex,
        influences: impl Iterator<Item = Influence> + Clone,
    ) -> Vec3 {
        apply(
            &self.blend(influences),
            self.surface.positions[vertex] + self.morph(vertex).position,
        )
    }

    #[inline]
    pub fn position(&self, vertex: VertexIndex) -> Vec3 {
        self.plain_position(vertex)
            .unwrap_or_else(|| self.position_with(vertex, self.influences.slots(vertex)))
    }

    /// The usual case of [`Self::skin_plain_block`], for one vertex.
    #[inline]
    fn plain_position(&self, vertex: VertexIndex) -> Option<Vec3> {
        let (Blend::Linear(palette), []) = (&self.blend, self.morph_weights) else {
            return None;
        };
        let set = self.influences.single_set(vertex)?;
        let moved = self.moved_by_set(palette, set, self.surface.positions[vertex])?;
        moved.is_finite().then_some(moved.truncate())
    }

    /// `None` if the palette lacks one of the joints.
    #[inline]
    fn moved_by_set(
        &self,
        palette: &[Mat4],
        (joints, weights): (&[JointSlot; SET_WIDTH], &[f32; SET_WIDTH]),
        position: Vec3,
    ) -> Option<Vec4> {
        let share = |slot: usize| Some(*palette.get(joints[slot].index())? * weights[slot]);
        let blended = share(0)? + share(1)? + share(2)? + share(3)?;
        let moved = blended * position.extend(1.0);
        Some(moved + self.anchor.extend(0.0) * (1.0 - blended.w_axis.w))
    }

    /// Where a vertex would be if its weights had a total of 1. That is NaN if it has none.
    pub fn rescaled_position(&self, vertex: VertexIndex) -> Vec3 {
        let point = self.surface.positions[vertex] + self.morph(vertex).position;
        let moved = self.blend(self.influences.slots(vertex)) * point.extend(1.0);
        moved.truncate() / moved.w
    }

    /// The normal that a vertex would have with these weights. `None` where the file has no
    /// normals.
    pub fn normal_with(
        &self,
        vertex: VertexIndex,
        influences: impl Iterator<Item = Influence> + Clone,
    ) -> Option<Vec3> {
        let normal = *self.surface.normals.get(vertex.index())? + self.morph(vertex).normal;
        Some(transform_normal(
            Mat3::from_mat4(self.blend(influences)),
            normal,
        ))
    }

    pub fn positions(&self) -> Vec<Vec3> {
        let count = self.surface.vertex_count();
        // The positions are collected block by block, since clearing one long list first would take
        // a single thread.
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

    /// Skins one block of [`BLOCK_ROWS`] vertices. `out` has one entry for each vertex of the
    /// block.
    pub(super) fn skin_block(&self, block: usize, out: &mut [Vec3]) {
        if self.skin_plain_block(block, out).is_none() {
            for (row, out) in out.iter_mut().enumerate() {
                *out = self.position(VertexIndex::new(block * BLOCK_ROWS + row));
            }
        }
    }

    /// Skins the usual case, unrolled: four slots, blended linearly, without morphs. Returns `None`
    /// in any other case, and for a faulty row.
    fn skin_plain_block(&self, block: usize, out: &mut [Vec3]) -> Option<()> {
        let (Blend::Linear(palette), []) = (&self.blend, self.morph_weights) else {
            return None;
        };
        let sets = self.influences.blocks().get(block)?.single_sets()?;
        let positions = &self.surface.positions[block * BLOCK_ROWS..];
        // One NaN spoils the total, so a single test at the end serves every row.
        let mut total = Vec4::ZERO;
        for ((out, &position), set) in out.iter_mut().zip(positions).zip(sets) {
            let moved = self.moved_by_set(palette, set, position)?;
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
        Deformer::new(scene, self, vertex.part(), Method::Lbs).position(vertex.in_surface())
    }

    /// The same for many vertices, which is quickest if those of each part come together.
    pub fn places(&self, scene: &Scene, vertices: &[VertexId]) -> Vec<Vec3> {
        let mut places = Vec::with_capacity(vertices.len());
        for of_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
            let deformer = Deformer::new(scene, self, of_part[0].part(), Method::Lbs);
            places.extend(
                of_part
                    .iter()
                    .map(|vertex| deformer.position(vertex.in_surface())),
            );
        }
        places
    }
}

/// Transforms by the inverse transpose up to scale, which keeps normals square to a stretched
/// surface.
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
    let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
    (cofactors * normal * handedness).normalize_or_zero()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_PI_2, PI};

    use glam::{Quat, Vec3Swizzles};
    use proptest::prelude::*;

    use super::*;
    use crate::animation::{PoseSpec, Posed};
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
        Deformer::new(scene, pose, PartId(0), method).position(vertex.in_surface())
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
            rig.surfaces[0].morphs =
                Morphs::new(9 * RING, vec![(tube_vertex(8, 0).in_surface(), delta)]);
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
            let vertex = VertexIndex(2);
            let influences = scene.influences(PartId(0)).slots(vertex);
            let normal =
                Deformer::new(&scene, &pose, PartId(0), method).normal_with(vertex, influences);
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
        fn negating_a_quaternion_changes_nothing(
            rotations in prop::array::uniform3(any_rotation()),
            negated in 0..3usize,
        ) {
            let scene = tube(3);
            let mut offsets = [0, 1, 2].map(|bone| (bone, turn(rotations[bone as usize])));
            let before = posed(&scene, &offsets);
            offsets[negated].1.rotation = -rotations[negated];
            let after = posed(&scene, &offsets);
            for method in [Method::Lbs, Method::Dqs] {
                prop_assert_eq!(
                    Posed::new(&scene, &before, method).parts,
                    Posed::new(&scene, &after, method).parts
                );
            }
        }

        #[test]
        fn the_methods_agree_on_one_influence_under_any_scale(
            rotations in prop::array::uniform2(any_rotation()),
            scale in prop::array::uniform3(prop_oneof![-2.0f32..2.0, Just(0.0)]),
        ) {
            let scene = tube(2);
            let root = Transform { scale: scale.into(), ..turn(rotations[0]) };
            let pose = posed(&scene, &[(0, root), (1, turn(rotations[1]))]);
            for vertex in [tube_vertex(0, 3), tube_vertex(8, 5)] {
                let by = |method| position(&scene, &pose, method, vertex);
                assert_near(by(Method::Dqs), by(Method::Lbs));
            }
        }

        #[test]
        fn scaling_the_whole_character_scales_the_dqs_result(
            rotation in any_rotation(),
            scale in 0.01f32..3.0,
        ) {
            let scene = tube(2);
            let plain = posed(&scene, &[(1, turn(rotation))]);
            let root = Transform { scale: Vec3::splat(scale), ..Transform::IDENTITY };
            let scaled = posed(&scene, &[(0, root), (1, turn(rotation))]);
            let in_pose = |pose| position(&scene, pose, Method::Dqs, tube_vertex(3, 1));
            assert_near(in_pose(&scaled), in_pose(&plain) * scale);
        }
    }
}
