//! The edit that adds copies of clips.

use super::each_clip::clips_in_scope;
use crate::model::Scene;
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DuplicateClip;

impl Edit for DuplicateClip {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipList),
        flags: &[Flag::switch("duplicate")],
        is_previewed: false,
        keeps_poses: true,
        ..Declaration::new(
            Subject::Clips,
            "Duplicate Clip",
            "Add a copy of the chosen clip",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let places = clips_in_scope(scene, context)?;
        let mut lines = Vec::new();
        let edited = scene.with_rig(|rig| {
            for place in places {
                let mut copy = rig.clips[place].clone();
                let label = copy.label();
                copy.name = format!("{label} copy");
                // A save takes what Rigscope does not read, such as extras, from the clip of the
                // file.
                if copy.copy_of.is_none() && copy.id.number() < rig.clips_in_file {
                    copy.copy_of = Some(copy.id);
                }
                lines.push(format!("Copied {label} to {}.", rig.add_clip(copy)));
            }
        });
        Ok(Edited::new(edited, lines))
    }
}
