//! The edit that keys bones as they were posed by hand.

use super::each_clip::clips_in_scope;
use crate::model::{Rig, Scene};
use crate::ops::clips::{Keyed, set_keys};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::text::counted;

#[derive(Clone, Debug, PartialEq)]
pub struct SetKeys {
    pub time_secs: f32,
    pub keys: Vec<Keyed>,
}

impl Edit for SetKeys {
    const DECLARATION: Declaration = Declaration {
        is_previewed: false,
        ..Declaration::new(
            Subject::Clips,
            "Set Key",
            "Key the posed bones at the playhead",
        )
    };

    fn label(&self, _: &Rig) -> String {
        format!("Set {}", counted(self.keys.len(), "key", "keys"))
    }

    fn fits_any_clip(&self) -> bool {
        false
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let mut keyed = scene.clone();
        if !self.keys.is_empty() {
            for place in clips_in_scope(scene, context)? {
                keyed = set_keys(
                    &keyed,
                    scene.rig.clips[place].id,
                    self.time_secs,
                    &self.keys,
                )?;
            }
        }
        Ok(keyed.into())
    }
}
