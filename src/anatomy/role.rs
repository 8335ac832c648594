//! The parts of a body that a bone can be.

use crate::animation::BodySide;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyPart {
    Hips,
    /// The lowest bone of the spine.
    Spine,
    /// A bone from the middle of the spine.
    Chest,
    /// The highest bone of the spine.
    UpperChest,
    Neck,
    Head,
    Jaw,
    Eye,
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
    /// Fingers are counted from the thumb, and joints from the palm outward.
    Finger {
        finger: usize,
        joint: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub part: BodyPart,
    pub side: Option<BodySide>,
}

impl BodyPart {
    /// Whether its direction differs between an A pose and a T pose, and is the same in any two
    /// people who stand alike.
    pub fn is_limb(self) -> bool {
        matches!(
            self,
            Self::UpperArm
                | Self::LowerArm
                | Self::Hand
                | Self::UpperLeg
                | Self::LowerLeg
                | Self::Finger { .. }
        )
    }
}

impl Role {
    pub fn middle(part: BodyPart) -> Self {
        Self { part, side: None }
    }

    pub fn on(side: BodySide, part: BodyPart) -> Self {
        Self {
            part,
            side: Some(side),
        }
    }
}
