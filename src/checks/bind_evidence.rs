//! Measures how well a list of bind matrices fits a skeleton and its skin.

use glam::{Mat4, Vec3, Vec4};

use crate::animation::{MeshSkeleton, Pose};
use crate::model::{PartId, Scene, Skin};

/// A cause is named only if undoing it leaves at most this share of the misfit.
pub const MOST_MISFIT_LEFT: f32 = 0.25;
/// Bones that miss by less than this share of their length, on average, are only rounded.
pub const LEAST_MISFIT: f32 = 0.005;
/// A single bone that misses by less than this share of its length counts as exact.
const EXACT_BONE_MISFIT: f32 = 4.0 * LEAST_MISFIT;
/// No bone counts as shorter than this share of the mean bone length.
const SHORTEST_BONE_SHARE: f32 = 0.05;
/// About this many vertices of each part go into the centres of the territories.
const SAMPLES_PER_PART: usize = 20_000;
const MOST_JOINTS_TO_REORDER: usize = 1024;
/// In a search for the right order, these costs are added to a matrix's misfit. Joints at one place
/// are thus told apart by their rotation, and failing that keep their slots.
const ROTATION_MISFIT_COST: f32 = 0.01;
const OTHER_SLOT_COST: f32 = 1e-4;

/// The facts that hold even where the rest pose is unlike the bind pose. Posing only turns joints,
/// so each still lies where it did in its parent's space, and skin is bound near its bones.
pub struct BindEvidence {
    /// Every joint but the root, with parents before their children.
    bones: Vec<RestBone>,
    root_slot: usize,
    territories: Vec<Territory>,
    /// Differences are measured against at least this length.
    shortest_length: f32,
}

/// A joint as it lies in its parent's space at rest.
struct RestBone {
    slot: usize,
    parent_slot: usize,
    parent_from_joint: Mat4,
}

/// The skin that one joint has weight on.
struct Territory {
    slot: usize,
    /// Its weighted mean position, in mesh space.
    centre: Vec3,
}

/// A way to deal the stored matrices out to the joints.
struct MatrixOrder {
    /// For each joint, the slot in which its matrix is stored.
    stored_slots: Vec<usize>,
    total_misfit: f32,
}

impl BindEvidence {
    pub fn new(scene: &Scene, skin: &Skin, rest: &Pose, parts: &[PartId]) -> Self {
        let rig = &scene.rig;
        let parents = MeshSkeleton::new(rig, skin).parents;
        let mut slots: Vec<usize> = (0..skin.joints.len()).collect();
        slots.sort_by_key(|&slot| {
            (
                parents[slot].is_some(),
                rig.nodes.depth(skin.joints[slot]),
                rig.nodes.children(skin.joints[slot]).is_empty(),
            )
        });
        // Further roots count as children of the first.
        let root_slot = slots.first().copied().unwrap_or(0);
        let rest_bone = |&slot: &usize| {
            let parent_slot = parents[slot].map_or(root_slot, |parent| parent.index());
            let parent_from_world = rest.world(skin.joints[parent_slot]).inverse();
            RestBone {
                slot,
                parent_slot,
                parent_from_joint: parent_from_world * rest.world(skin.joints[slot]),
            }
        };
        let bones: Vec<RestBone> = slots
            .iter()
            .skip(1)
            .map(rest_bone)
            .filter(|bone| bone.parent_from_joint.is_finite())
            .collect();
        let total_length: f32 = bones.iter().map(|bone| bone.offset().length()).sum();
        let shortest_length = SHORTEST_BONE_SHARE * total_length / bones.len().max(1) as f32;
        Self {
            bones,
            root_slot,
            territories: territories(scene, skin, parts),
            shortest_length: shortest_length.max(f32::MIN_POSITIVE),
        }
    }

    pub fn bone_count(&self) -> usize {
        self.bones.len()
    }

    pub fn territory_count(&self) -> usize {
        self.territories.len()
    }

    /// How far a bone's offset from its parent at bind time is from that at rest, from 0 to 1.
    fn bone_misfit(&self, bone: &RestBone, bind_offset: Vec3) -> f32 {
        let rest_offset = bone.offset();
        let length = bind_offset
            .length()
            .max(rest_offset.length())
            .max(self.shortest_length);
        (bind_offset.distance(rest_offset) / length).min(1.0)
    }

    fn misfits(&self, joint_from_mesh: &[Mat4]) -> impl Iterator<Item = f32> {
        self.bones.iter().map(|bone| {
            let origin = joint_from_mesh[bone.slot].inverse().w_axis;
            self.bone_misfit(
                bone,
                (joint_from_mesh[bone.parent_slot] * origin).truncate(),
            )
        })
    }

    /// The mean misfit of the bones.
    pub fn misfit(&self, joint_from_mesh: &[Mat4]) -> f32 {
        self.misfits(joint_from_mesh).sum::<f32>() / self.bones.len().max(1) as f32
    }

    pub fn exact_bone_count(&self, joint_from_mesh: &[Mat4]) -> usize {
        self.misfits(joint_from_mesh)
            .filter(|&misfit| misfit < EXACT_BONE_MISFIT)
            .count()
    }

    /// The sum of the distances from the joints to the centres of their territories.
    pub fn distance_from_skin(&self, joint_from_mesh: &[Mat4]) -> f32 {
        let mut total = 0.0;
        for territory in &self.territories {
            let origin = joint_from_mesh[territory.slot].inverse().w_axis.truncate();
            total += origin.distance(territory.centre);
        }
        total
    }

    /// What [`Self::distance_from_skin`] would be with every joint in the middle of the mesh.
    pub fn spread(&self) -> f32 {
        let centres = || self.territories.iter().map(|territory| territory.centre);
        let middle = centres().sum::<Vec3>() / self.territories.len() as f32;
        centres().map(|centre| centre.distance(middle)).sum()
    }

    /// The stored matrices in the order that fits best, if any order removes most of their misfit.
    /// Each matrix is tried on the root in turn.
    pub fn reordered(&self, stored: &[Mat4], misfit: f32) -> Option<Vec<Mat4>> {
        if stored.len() > MOST_JOINTS_TO_REORDER {
            return None;
        }
        let mesh_from_joint: Vec<Mat4> = stored.iter().map(Mat4::inverse).collect();
        let mut to_beat = MOST_MISFIT_LEFT * misfit * self.bones.len() as f32;
        let mut best = None;
        for on_root in 0..stored.len() {
            if let Some(found) = self.greedy_order(stored, &mesh_from_joint, on_root, to_beat) {
                to_beat = found.total_misfit;
                best = Some(found.stored_slots);
            }
        }
        Some(best?.into_iter().map(|slot| stored[slot]).collect())
    }

    /// Puts the matrix in slot `on_root` on the root, and gives every child the free one that fits
    /// it best. It gives up once the total misfit reaches `to_beat`.
    fn greedy_order(
        &self,
        stored: &[Mat4],
        mesh_from_joint: &[Mat4],
        on_root: usize,
        to_beat: f32,
    ) -> Option<MatrixOrder> {
        let mut stored_slots: Vec<usize> = (0..stored.len()).collect();
        let mut free: Vec<usize> = (0..stored.len()).filter(|&slot| slot != on_root).collect();
        let mut total_misfit = 0.0;
        stored_slots[self.root_slot] = on_root;
        for bone in &self.bones {
            let parent_from_mesh = stored[stored_slots[bone.parent_slot]];
            let misfit = |slot: usize| {
                self.bone_misfit(
                    bone,
                    (parent_from_mesh * mesh_from_joint[slot].w_axis).truncate(),
                )
            };
            let cost = |slot: usize| {
                let rotation_misfit =
                    bone.rotation_misfit(&parent_from_mesh, &mesh_from_joint[slot]);
                misfit(slot)
                    + ROTATION_MISFIT_COST * rotation_misfit
                    + OTHER_SLOT_COST * f32::from(slot != bone.slot)
            };
            let cheapest = (0..free.len()).min_by_key(|&at| cost(free[at]).to_bits())?;
            stored_slots[bone.slot] = free.swap_remove(cheapest);
            total_misfit += misfit(stored_slots[bone.slot]);
            let can_still_win = total_misfit < to_beat;
            if !can_still_win {
                return None;
            }
        }
        Some(MatrixOrder {
            stored_slots,
            total_misfit,
        })
    }
}

impl RestBone {
    fn offset(&self) -> Vec3 {
        self.parent_from_joint.w_axis.truncate()
    }

    /// How far its x and y axes at bind time point from those at rest.
    fn rotation_misfit(&self, parent_from_mesh: &Mat4, mesh_from_joint: &Mat4) -> f32 {
        let axis_misfit = |axis: usize| {
            let at_bind = (*parent_from_mesh * mesh_from_joint.col(axis)).normalize_or_zero();
            at_bind.distance(self.parent_from_joint.col(axis).normalize_or_zero())
        };
        axis_misfit(0) + axis_misfit(1)
    }
}

/// The territory of each joint that has weight on these parts.
fn territories(scene: &Scene, skin: &Skin, parts: &[PartId]) -> Vec<Territory> {
    let rig = &scene.rig;
    let mut sums = vec![Vec4::ZERO; skin.joints.len()];
    for &part in parts {
        let stride = (rig.surface_of(part).vertex_count() / SAMPLES_PER_PART) | 1;
        for vertex in rig.vertices_of(part).step_by(stride) {
            for each in scene.tidy_row(vertex).used() {
                sums[each.joint.index()] +=
                    rig.position(vertex).extend(1.0) * each.weight * each.weight;
            }
        }
    }
    sums.iter()
        .enumerate()
        .map(|(slot, sum)| Territory {
            slot,
            centre: sum.truncate() / sum.w,
        })
        .filter(|territory| territory.centre.is_finite())
        .collect()
}
