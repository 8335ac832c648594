//! The edit that has a save write the clips which were only borrowed.

use super::each_clip::{EditedClip, edit_each};
use crate::model::{Clip, Scene};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeepBorrowed;

impl Edit for KeepBorrowed {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::BorrowedClips),
        applies_to: |rig| rig.clips.iter().any(|clip| clip.is_borrowed),
        is_previewed: false,
        takes_all_clips: true,
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Keep Borrowed Clips",
            "Have a save write the clips that came from another file",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        edit_each(scene, context, "No clip is only borrowed.", |_, clip| {
            let line = format!("{} is now saved with the file.", clip.label());
            Ok(Some(EditedClip {
                clip: Clip {
                    is_borrowed: false,
                    ..clip.clone()
                },
                line,
            }))
        })
    }
}
