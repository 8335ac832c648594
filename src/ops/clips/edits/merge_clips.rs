//! The edit that makes one clip of those that are parts of one animation.

use super::each_clip::clips_in_scope;
use crate::model::Scene;
use crate::ops::clips::splits::{merged, split_clips};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::text::listed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MergeClips;

impl Edit for MergeClips {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ClipList),
        flags: &[Flag::switch("merge")],
        takes_all_clips: true,
        ..Declaration::new(
            Subject::Clips,
            "Merge Clips",
            "Merge the chosen clips into the first of them. Of all the clips, it merges those \
             that run for the same time and key different things",
        )
    };

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let chosen = clips_in_scope(scene, context)?;
        let groups: Vec<Vec<usize>> = if context.clips.is_some() && chosen.len() > 1 {
            vec![chosen]
        } else {
            let all = split_clips(rig).into_iter().map(|split| split.clips);
            all.filter(|group| group.iter().any(|clip| chosen.contains(clip)))
                .collect()
        };
        if groups.is_empty() {
            return Ok(Edited::nothing(
                scene,
                "No two clips run for the same time and key different things.",
            ));
        }
        let mut clips: Vec<_> = rig.clips.iter().cloned().map(Some).collect();
        let mut lines = Vec::new();
        for group in groups {
            let parts: Vec<String> = group[1..]
                .iter()
                .filter_map(|&place| clips[place].take())
                .map(|clip| clip.label())
                .collect();
            lines.push(format!(
                "Merged {} into {}.",
                listed(parts.iter().map(String::as_str)),
                rig.clips[group[0]].label()
            ));
            clips[group[0]] = Some(merged(rig, &group)?);
        }
        Ok(Edited::new(
            scene.with_rig(|rig| rig.clips = clips.into_iter().flatten().collect()),
            lines,
        ))
    }
}
