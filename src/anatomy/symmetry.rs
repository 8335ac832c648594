//! The plane between a character's sides, and the bones that face each other across it.

use glam::Vec3;

use super::body::Anatomy;
use super::role::Role;
use crate::animation::{BindPose, Sides};
use crate::model::{NodeId, Rig};

/// Places and directions are those of the bind pose.
pub struct Symmetry {
    /// By node index.
    twins: Vec<Option<NodeId>>,
    /// The direction of the character's own left.
    pub left: Vec3,
    middle: Vec3,
}

impl Symmetry {
    /// The shape of the body tells the twins of the limbs, and names tell the rest.
    pub fn new(rig: &Rig, bind: &BindPose, anatomy: Option<&Anatomy>) -> Self {
        let sides = Sides::new(rig, bind);
        let has_names = sides.partners.iter().any(Option::is_some);
        let sign = if sides.left_is_positive { 1.0 } else { -1.0 };
        let mut symmetry = Self {
            left: sign * Vec3::AXES[sides.axis],
            middle: sides.middle,
            twins: sides.partners,
        };
        if let Some(anatomy) = anatomy {
            for (role, bone) in &anatomy.roles {
                let opposite = role
                    .side
                    .and_then(|side| anatomy.roles.get(&Role::on(side.other(), role.part)));
                let twin = &mut symmetry.twins[bone.index()];
                *twin = opposite.copied().or(*twin);
            }
            if !has_names {
                symmetry.left = anatomy.facing * Vec3::X;
                symmetry.middle = anatomy.origin(anatomy.hips);
            }
        }
        symmetry
    }

    /// Whether any bones say where the middle is.
    pub fn has_twins(&self) -> bool {
        self.twins.iter().any(Option::is_some)
    }

    pub fn through(self, middle: Vec3) -> Self {
        Self { middle, ..self }
    }

    pub fn twin_of(&self, bone: NodeId) -> Option<NodeId> {
        self.twins[bone.index()]
    }

    /// How far a place lies to the left of the middle. It is negative on the right.
    pub fn leftward(&self, place: Vec3) -> f32 {
        (place - self.middle).dot(self.left)
    }

    pub fn reflected(&self, place: Vec3) -> Vec3 {
        place - 2.0 * self.leftward(place) * self.left
    }
}
