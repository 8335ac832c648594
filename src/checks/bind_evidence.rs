//! How well a list of bind matrices fits a skeleton and its skin.

use glam::{Mat4, Vec3, Vec4};

use crate::animation::{MeshSkeleton, Pose};
use crate::model::{Scene, Skin};

/// A cause is named only if undoing it leaves at most this share of the misfit.
pub const CONVINCING: f32 = 0.25;
/// Bones that miss by less than this share of their length, on average, are only rounded.
pub const LEAST_MISFIT: f32 = 0.005;
const MOST_JOINTS_TO_REORDER: usize = 1024;

/// What a rest pose unlike the bind pose leaves unchanged: posing turns joints, so each still lies
/// where it did in its parent's space; and skin is bound near its bones.
pub struct Evidence {
    /// Parents first: a slot, its parent's, and its frame in that parent at rest.
    bones: Vec<(usize, usize, Mat4)>,
    root: usize,
    /// The middle of each weighted joint's territory, in mesh space.
    centres: Vec<(usize, Vec3)>,
    /// Differences are measured against at least this length.
    short: f32,
}

impl Evidence {
    pub fn new(scene: &Scene, skin: &Skin, rest: &Pose, parts: &[usize]) -> Self {
        const SAMPLES: usize = 20_000;
        let (rig, parents) = (&scene.rig, MeshSkeleton::new(&scene.rig, skin).parents);
        let mut slots: Vec<usize> = (0..skin.joints.len()).collect();
        slots.sort_by_key(|&slot| {
            (
                parents[slot].is_some(),
                rig.nodes.depth(skin.joints[slot]),
                rig.nodes.children(skin.joints[slot]).is_empty(),
            )
        });
        // Further roots count as children of the first.
        let root = slots.first().copied().unwrap_or(0);
        let bone = |&slot: &usize| {
            let parent = parents[slot].map_or(root, |parent| parent.index());
            (
                slot,
                parent,
                rest.world(skin.joints[parent]).inverse() * rest.world(skin.joints[slot]),
            )
        };
        let bones: Vec<_> = slots
            .iter()
            .skip(1)
            .map(bone)
            .filter(|bone| bone.2.is_finite())
            .collect();
        let mut sums = vec![Vec4::ZERO; skin.joints.len()];
        for vertex in parts.iter().flat_map(|&part| {
            rig.vertices_of(part)
                .step_by((rig.surface_of(part).vertex_count() / SAMPLES) | 1)
        }) {
            scene.tidy_row(vertex).used().for_each(|each| {
                sums[each.joint.index()] +=
                    rig.position(vertex).extend(1.0) * each.weight * each.weight
            });
        }
        let centres = sums
            .iter()
            .map(|sum| sum.truncate() / sum.w)
            .enumerate()
            .filter(|(_, centre)| centre.is_finite())
            .collect();
        let short = 0.05
            * bones
                .iter()
                .map(|bone| bone.2.w_axis.truncate().length())
                .sum::<f32>()
            / bones.len().max(1) as f32;
        Self {
            bones,
            root,
            centres,
            short: short.max(f32::MIN_POSITIVE),
        }
    }

    pub fn bone_count(&self) -> usize {
        self.bones.len()
    }

    pub fn territory_count(&self) -> usize {
        self.centres.len()
    }

    /// From 0 to 1.
    fn bone_misfit(&self, bound: Vec3, at_rest: &Mat4) -> f32 {
        let at_rest = at_rest.w_axis.truncate();
        (bound.distance(at_rest) / bound.length().max(at_rest.length()).max(self.short)).min(1.0)
    }

    fn misfits(&self, joint_from_mesh: &[Mat4]) -> impl Iterator<Item = f32> {
        self.bones.iter().map(|(slot, parent, at_rest)| {
            self.bone_misfit(
                (joint_from_mesh[*parent] * joint_from_mesh[*slot].inverse().w_axis).truncate(),
                at_rest,
            )
        })
    }

    pub fn misfit(&self, joint_from_mesh: &[Mat4]) -> f32 {
        self.misfits(joint_from_mesh).sum::<f32>() / self.bones.len().max(1) as f32
    }

    /// How many bones are as good as exact.
    pub fn fitting(&self, joint_from_mesh: &[Mat4]) -> usize {
        self.misfits(joint_from_mesh)
            .filter(|&misfit| misfit < 4.0 * LEAST_MISFIT)
            .count()
    }

    /// How far the joints lie from their territories, in all.
    pub fn remoteness(&self, joint_from_mesh: &[Mat4]) -> f32 {
        self.centres.iter().fold(0.0, |total, &(slot, centre)| {
            total
                + joint_from_mesh[slot]
                    .inverse()
                    .w_axis
                    .truncate()
                    .distance(centre)
        })
    }

    /// What the remoteness would be with every joint in the middle of the mesh.
    pub fn spread(&self) -> f32 {
        let middle =
            self.centres.iter().map(|each| each.1).sum::<Vec3>() / self.centres.len() as f32;
        self.centres
            .iter()
            .map(|each| each.1.distance(middle))
            .sum()
    }

    /// Tries each matrix on the root, and from there gives every child the free one that fits it
    /// best.
    pub fn reordered(&self, stored: &[Mat4], misfit: f32) -> Option<Vec<Mat4>> {
        let frames: Vec<Mat4> = stored
            .iter()
            .take(MOST_JOINTS_TO_REORDER)
            .map(Mat4::inverse)
            .collect();
        let mut to_beat = CONVINCING * misfit * self.bones.len() as f32;
        let mut attempt = |first: usize| {
            let (mut order, mut total): (Vec<usize>, _) = ((0..stored.len()).collect(), 0.0);
            let mut free: Vec<usize> = (0..stored.len()).filter(|&each| each != first).collect();
            order[self.root] = first;
            for (slot, parent, at_rest) in &self.bones {
                let parent = stored[order[*parent]];
                let place = |each: usize| {
                    self.bone_misfit((parent * frames[each].w_axis).truncate(), at_rest)
                };
                let turn = |each: usize| {
                    [0, 1]
                        .map(|axis| {
                            (parent * frames[each].col(axis))
                                .normalize_or_zero()
                                .distance(at_rest.col(axis).normalize_or_zero())
                        })
                        .iter()
                        .sum::<f32>()
                };
                // Joints at one place are told apart by their turn, and failing that stay as they
                // are.
                let at = (0..free.len()).min_by_key(|&at| {
                    (place(free[at]) + 0.01 * turn(free[at]) + 1e-4 * f32::from(free[at] != *slot))
                        .to_bits()
                })?;
                order[*slot] = free.swap_remove(at);
                total = Some(total + place(order[*slot])).filter(|&total| total < to_beat)?;
            }
            to_beat = total;
            Some(order.into_iter().map(|each| stored[each]).collect())
        };
        (0..stored.len())
            .filter(|_| frames.len() == stored.len())
            .filter_map(&mut attempt)
            .last()
    }
}
