//! The edit that keys at rest, in each clip, whatever only other clips move.

use super::each_clip::{EditedClip, edit_each};
use crate::model::Scene;
use crate::ops::clips::leaks::leaks;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompleteClips;

impl Edit for CompleteClips {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipList),
        flags: &[Flag::switch("complete")],
        takes_all_clips: true,
        ..Declaration::new(
            Subject::Clips,
            "Key What Others Move",
            "Give the clip a key at rest for everything that only other clips move, so that no \
             pose of theirs is left over",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let leaks = leaks(rig);
        edit_each(
            scene,
            context,
            "No other clip moves anything that is left without keys.",
            |place, clip| {
                let mut complete = clip.clone();
                complete
                    .channels
                    .extend(leaks[place].iter().map(|leak| leak.at_rest(rig, clip)));
                let line = format!(
                    "Added {} at rest to {}.",
                    counted(leaks[place].len(), "key", "keys"),
                    clip.label()
                );
                Ok(Some(EditedClip {
                    clip: complete,
                    line,
                }))
            },
        )
    }
}
