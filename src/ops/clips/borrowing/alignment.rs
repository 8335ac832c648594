//! Finds the turn that makes a bone of the character point as its source does.

use glam::{Quat, Vec3};

/// The way from a paired bone to one just below it, in the world and in the poses that both rigs
/// share.
pub struct Segment {
    /// The way in the character.
    pub ours: Vec3,
    /// The way in the source, once that faces as the character does.
    pub theirs: Vec3,
}

/// The least turn from `start` that best lays each of the character's segments along the source's.
pub fn aligned(start: Quat, segments: &[Segment]) -> Quat {
    const ROUNDS: usize = 40;
    if let [Segment { ours, theirs }] = segments
        && let Some((ours, theirs)) = (start * *ours).try_normalize().zip(theirs.try_normalize())
    {
        return Quat::from_rotation_arc(ours, theirs) * start;
    }
    let mut turn = start;
    for _ in 0..ROUNDS {
        // Each counts by its length, so that a bone which lies on its parent's joint says nothing.
        let mut torque = Vec3::ZERO;
        let mut total = 0.0;
        for segment in segments {
            let turned = turn * segment.ours;
            torque += turned.cross(segment.theirs.normalize_or_zero());
            total += turned.length();
        }
        if total <= 0.0 {
            break;
        }
        turn = (Quat::from_scaled_axis(torque / total) * turn).normalize();
    }
    turn
}
