//! Recognizes the bone that Blender's exporter adds.

use crate::model::{NodeId, Rig};

/// Blender's exporter hangs the vertices that have no weight on a bone of this name, which never
/// moves.
pub fn is_neutral(rig: &Rig, bone: NodeId) -> bool {
    rig.nodes[bone].name.starts_with("neutral_bone")
}
