//! One character, standing in the pose that a skin's meshes were modelled round.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashSet;

use super::family::Family;
use crate::animation::{Deformer, Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{JointSlot, NodeId, PartId, Rig, Scene, Skin, SkinId};

/// The vertices and joints of one character in world space, as binding sees them.
pub struct PosedCharacter<'s> {
    pub rig: &'s Rig,
    pub skin: &'s Skin,
    /// The parts of other characters have no points in this.
    pub posed: Posed,
    /// The parts that belong to this character.
    pub parts: Vec<PartId>,
    /// There is one for each joint slot of the skin.
    pub world_from_joint: Vec<Mat4>,
    pub bounds: Bounds,
}

/// The one matrix by which a palette moves every vertex, if it has only one.
fn common_matrix(palette: &[Mat4]) -> Option<Mat4> {
    const ROUNDING: f32 = 1e-3;
    let first = *palette.iter().find(|matrix| matrix.is_finite())?;
    let tolerance = ROUNDING * first.x_axis.length().max(first.w_axis.truncate().length());
    palette
        .iter()
        .all(|matrix| !matrix.is_finite() || matrix.abs_diff_eq(first, tolerance))
        .then_some(first)
}

/// Whether a skin leaves its meshes undeformed in the rest pose.
pub fn is_bound_at_rest(rest: &Pose, skin: SkinId) -> bool {
    common_matrix(&rest.palettes[skin]).is_some()
}

/// Where a skin puts its meshes, in a pose that leaves them undeformed.
fn placement(pose: &Pose, skin: SkinId) -> Mat4 {
    let mut matrices = pose.palettes[skin].iter().copied();
    matrices.find(Mat4::is_finite).unwrap_or(Mat4::IDENTITY)
}

/// The places of a part's vertices. One that `is_own` stands as it was modelled.
fn world_positions(scene: &Scene, pose: &Pose, part: PartId, is_own: bool) -> Vec<Vec3> {
    let undeformed = match scene.rig.parts[part].skin {
        Some(skin) if is_own => Some(placement(pose, skin)),
        Some(skin) => common_matrix(&pose.palettes[skin]),
        None => None,
    };
    let Some(world_from_mesh) = undeformed else {
        return Deformer::new(scene, pose, part, Method::Lbs).positions();
    };
    let positions = scene.rig.surface_of(part).positions.iter();
    positions
        .map(|&position| world_from_mesh.transform_point3(position))
        .collect()
}

impl<'s> PosedCharacter<'s> {
    /// The `own` parts stand as they were modelled, whatever their weights.
    pub fn new(scene: &'s Scene, skin: SkinId, own: &[PartId]) -> Self {
        let rig = &*scene.rig;
        let mut pose = Pose::new(rig, PoseSource::Rest);
        if !is_bound_at_rest(&pose, skin) {
            pose = Pose::new(rig, PoseSource::Bind);
        }
        let family = Family::all(rig)
            .into_iter()
            .find(|family| family.skins.contains(&skin));
        let belongs = |part: &PartId| {
            let is_shown = rig.nodes[rig.parts[*part].node].in_default_scene;
            own.contains(part)
                || is_shown
                    && family
                        .as_ref()
                        .is_some_and(|family| family.moves(rig, *part))
        };
        let parts: Vec<PartId> = rig.part_ids().filter(belongs).collect();
        let mut posed = Posed {
            parts: vec![Vec::new(); rig.parts.len()],
        };
        for &part in &parts {
            posed.parts[part] = world_positions(scene, &pose, part, own.contains(&part));
        }
        let world_from_mesh = placement(&pose, skin);
        Self {
            rig,
            skin: &rig.skins[skin],
            parts,
            world_from_joint: rig.skins[skin]
                .joint_from_mesh
                .iter()
                .map(|matrix| world_from_mesh * matrix.inverse())
                .collect(),
            bounds: Bounds::of(posed.parts.iter().flatten().copied()),
            posed,
        }
    }

    /// The joints that have a finite place. A bone that the skin lists twice is given once.
    pub fn joints(&self) -> impl Iterator<Item = JointSlot> {
        let mut seen = FxHashSet::default();
        let slots = (0..self.skin.joints.len()).filter(move |&slot| {
            self.world_from_joint[slot].is_finite() && seen.insert(self.skin.joints[slot])
        });
        slots.map(|slot| JointSlot(slot as u16))
    }

    /// The node of a joint.
    pub fn bone(&self, joint: JointSlot) -> NodeId {
        self.skin.joints[joint.index()]
    }

    pub fn label(&self, joint: JointSlot) -> &'s str {
        self.rig.nodes.label(self.bone(joint))
    }

    pub fn origin(&self, joint: JointSlot) -> Vec3 {
        self.world_from_joint[joint.index()].w_axis.truncate()
    }

    pub fn size(&self) -> f32 {
        self.bounds.size()
    }

    pub fn triangles(&self, part: PartId) -> impl Iterator<Item = [Vec3; 3]> {
        self.rig
            .surface_of(part)
            .triangles()
            .map(move |corners| corners.map(|corner| self.posed.parts[part][corner as usize]))
    }
}
