//! One character, standing in the pose that a skin's meshes were modelled round.

use glam::Mat4;

use super::family::Family;
use crate::animation::{Deformer, Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{JointSlot, Rig, Scene, Skin};

pub struct PosedCharacter<'s> {
    pub rig: &'s Rig,
    pub skin: &'s Skin,
    /// Empty for the parts of other characters.
    pub posed: Posed,
    /// The character's own.
    pub parts: Vec<usize>,
    /// By joint slot.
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
pub fn is_bound_at_rest(rest: &Pose, skin: usize) -> bool {
    common_matrix(&rest.palettes[skin]).is_some()
}

impl<'s> PosedCharacter<'s> {
    /// The `own` parts stand as they were modelled, whatever their weights.
    pub fn new(scene: &'s Scene, skin: usize, own: &[usize]) -> Self {
        let rig = &*scene.rig;
        let mut pose = Pose::new(rig, PoseSource::Rest);
        if !is_bound_at_rest(&pose, skin) {
            pose = Pose::new(rig, PoseSource::Bind);
        }
        let placement = |skin: usize| {
            pose.palettes[skin]
                .iter()
                .copied()
                .find(Mat4::is_finite)
                .unwrap_or(Mat4::IDENTITY)
        };
        let family = Family::all(rig)
            .into_iter()
            .find(|family| family.skins.contains(&skin));
        let is_shown = |part: usize| {
            own.contains(&part)
                || rig.nodes[rig.parts[part].node].in_default_scene
                    && family
                        .as_ref()
                        .is_some_and(|family| family.moves(rig, part))
        };
        let points = |part: usize| {
            let undeformed = match rig.parts[part].skin {
                _ if !is_shown(part) => return Vec::new(),
                Some(skin) if own.contains(&part) => Some(placement(skin)),
                Some(skin) => common_matrix(&pose.palettes[skin]),
                None => None,
            };
            match undeformed {
                Some(matrix) => rig
                    .surface_of(part)
                    .positions
                    .iter()
                    .map(|&position| matrix.transform_point3(position))
                    .collect(),
                None => Deformer::new(scene, &pose, part, Method::Lbs).positions(),
            }
        };
        let posed = Posed {
            parts: (0..rig.parts.len()).map(points).collect(),
        };
        let world_from_mesh = placement(skin);
        Self {
            rig,
            skin: &rig.skins[skin],
            parts: (0..rig.parts.len())
                .filter(|&part| is_shown(part))
                .collect(),
            world_from_joint: rig.skins[skin]
                .joint_from_mesh
                .iter()
                .map(|matrix| world_from_mesh * matrix.inverse())
                .collect(),
            bounds: Bounds::of(posed.parts.iter().flatten().copied()),
            posed,
        }
    }

    /// Those that have a place, each bone once.
    pub fn joints(&self) -> impl Iterator<Item = JointSlot> {
        let mut seen = rustc_hash::FxHashSet::default();
        let slots = (0..self.skin.joints.len()).filter(move |&slot| {
            self.world_from_joint[slot].is_finite() && seen.insert(self.skin.joints[slot])
        });
        slots.map(|slot| JointSlot(slot as u16))
    }

    pub fn origin(&self, joint: JointSlot) -> glam::Vec3 {
        self.world_from_joint[joint.index()].w_axis.truncate()
    }

    pub fn size(&self) -> f32 {
        self.bounds.size()
    }

    pub fn triangles(&self, part: usize) -> impl Iterator<Item = [glam::Vec3; 3]> {
        self.rig
            .surface_of(part)
            .triangles()
            .map(move |corners| corners.map(|corner| self.posed.parts[part][corner as usize]))
    }
}
