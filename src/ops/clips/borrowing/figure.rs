//! One of the two rigs of a retargeting, with all that is read from its shape.

use std::collections::BTreeMap;

use glam::{Mat4, Quat};

use crate::anatomy::{Anatomy, Carriers};
use crate::animation::{BindPose, character_size};
use crate::model::{NodeId, Rig, Scene};

/// For each node of the character, the one of the other file that drives it.
pub type Pairs = BTreeMap<NodeId, NodeId>;

pub(super) struct Figure {
    pub scene: Scene,
    pub bind: BindPose,
    /// `None` for a rig that has no body of two or four legs.
    pub anatomy: Option<Anatomy>,
    pub size: f32,
}

impl Figure {
    pub fn new(scene: &Scene) -> Self {
        let bind = BindPose::new(&scene.rig);
        Self {
            size: character_size(&scene.rig, &bind),
            anatomy: Anatomy::of(scene),
            bind,
            scene: scene.clone(),
        }
    }

    pub fn rig(&self) -> &Rig {
        &self.scene.rig
    }

    /// The world matrix of each node in the pose that its anatomy was read from.
    pub fn stance(&self) -> &[Mat4] {
        self.anatomy
            .as_ref()
            .map_or(&self.bind.world_from_node, |anatomy| &anatomy.stance)
    }

    pub fn carriers(&self) -> Carriers {
        match &self.anatomy {
            Some(anatomy) => anatomy.carriers.clone(),
            None => Carriers::of_hierarchy(self.rig()),
        }
    }

    /// The turn about the vertical that makes it face as another does.
    pub fn facing_of(&self, other: &Self) -> Quat {
        match (&self.anatomy, &other.anatomy) {
            (Some(own), Some(other)) => other.facing * own.facing.inverse(),
            _ if self.rig().faces_backward != other.rig().faces_backward => {
                Quat::from_rotation_y(std::f32::consts::PI)
            }
            _ => Quat::IDENTITY,
        }
    }
}
