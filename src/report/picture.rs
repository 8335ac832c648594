//! Describes what a picture of the page shows, and the picture once it is taken.

use glam::Vec3;

use crate::animation::PoseSpec;
use crate::checks::Finding;
use crate::model::{NodeId, Scene};

pub struct Picture {
    pub jpeg: Vec<u8>,
    pub legend: Legend,
}

pub struct Legend {
    pub title: String,
    /// Each sRGB colour with what it means.
    pub keys: Vec<(Vec3, String)>,
}

/// The same moment in a later state of the character.
pub struct LaterState<'a> {
    pub scene: &'a Scene,
    pub pose: PoseSpec,
    pub bone: Option<NodeId>,
}

/// Whether there is anything to look at.
pub fn can_show(finding: &Finding) -> bool {
    finding.worst.is_some() && !finding.moves_nothing()
        || finding.vertices().next().is_some()
        || !finding.joints.is_empty()
        || finding.bounds.is_some()
}
