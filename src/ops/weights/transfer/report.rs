//! What a transfer tells the user.

use crate::text::{count_vertices, listed};

/// A warning is given if more than one in this many vertices is inpainted.
const WARN_FROM_ONE_IN: usize = 3;

#[derive(Debug, Default, serde::Serialize)]
pub struct TransferReport {
    pub copied: usize,
    pub inpainted: usize,
    /// The number of copied vertices at which pieces of the source with different weights lie on
    /// one another.
    pub ambiguous: usize,
    /// The meshes of the target that have them.
    pub ambiguous_meshes: Vec<String>,
    /// Weighted joints of the source that the target lacks, and the joint above that took their
    /// weight.
    pub unmatched_source_joints: Vec<UnmatchedJoint>,
    /// Joints of the target that the source lacks, and that so get no weight.
    pub unmatched_target_joints: Vec<String>,
    /// Matched joints of the target that moved some vertex before, and now move none.
    pub emptied_joints: Vec<String>,
}

#[derive(Debug, serde::Serialize)]
pub struct UnmatchedJoint {
    pub joint: String,
    pub given_to: Option<String>,
}

impl TransferReport {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "Copied the weights of {} and filled in {}",
            count_vertices(self.copied),
            count_vertices(self.inpainted)
        )];
        if self.inpainted * WARN_FROM_ONE_IN > self.copied + self.inpainted {
            lines.push(format!(
                "{}% of the target does not lie on the source, and its weights are guessed. \
                 Check that both have the same shape and bind pose",
                self.inpainted * 100 / (self.copied + self.inpainted)
            ));
        }
        if self.ambiguous > 0 {
            lines.push(format!(
                "At {} of {}, pieces of the source lie on one another with different weights, \
                 and one of them was taken",
                count_vertices(self.ambiguous),
                listed(self.ambiguous_meshes.iter().map(String::as_str))
            ));
        }
        if !self.emptied_joints.is_empty() {
            lines.push(format!(
                "No weight is left on {}",
                listed(self.emptied_joints.iter().map(String::as_str))
            ));
        }
        for UnmatchedJoint { joint, given_to } in &self.unmatched_source_joints {
            lines.push(match given_to {
                Some(other) => format!("{joint} is only in the source; its weight went to {other}"),
                None => format!("{joint} is only in the source; its weight was dropped"),
            });
        }
        for joint in &self.unmatched_target_joints {
            lines.push(format!("{joint} is only in the target, and got no weight"));
        }
        lines
    }
}
