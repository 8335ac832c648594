//! What the edits of a character's footing share: its body and its soles.

use super::each_clip::{EditedClip, edit_each};
use crate::anatomy::Anatomy;
use crate::model::{Scene, sorted_set};
use crate::ops::clips::ClipError;
use crate::ops::clips::footwork::Legs;
use crate::ops::clips::playthrough::Playthrough;
use crate::ops::clips::pose_keys::with_keyable_nodes;
use crate::ops::contract::{Context, EditError, Edited};
use crate::symptoms::Footing;

pub(super) struct Walker<'a> {
    pub anatomy: &'a Anatomy,
    pub footing: Footing,
    pub legs: Legs<'a>,
}

/// Has `change` move the frames of each clip in scope, and keys the result. It gets the clip's
/// label, and returns a sentence on what it did, or `None` to leave the clip.
pub(super) fn edit_motion(
    scene: &Scene,
    context: &Context,
    if_needless: &str,
    change: impl Fn(&Walker, &mut Playthrough, &str) -> Option<String> + Sync,
) -> Result<Edited, EditError> {
    let rig = &*scene.rig;
    let anatomy = &Anatomy::of(scene).ok_or(ClipError::NoLegs)?;
    let walker = Walker {
        anatomy,
        footing: Footing::of_skin(scene, anatomy).ok_or(ClipError::NoLegs)?,
        legs: Legs::new(anatomy, &anatomy.carriers),
    };
    // The travel may be on a root above the body.
    let keyed = sorted_set(
        anatomy
            .bones
            .iter()
            .copied()
            .chain(rig.nodes.lineage(anatomy.hips))
            .collect(),
    );
    let edited = edit_each(scene, context, if_needless, |place, clip| {
        let mut played = Playthrough::of(rig, place);
        let line = change(&walker, &mut played, &clip.label());
        Ok(line.map(|line| EditedClip {
            clip: played.keyed(rig, clip, &keyed, walker.footing.height),
            line,
        }))
    })?;
    Ok(with_keyable_nodes(edited))
}
