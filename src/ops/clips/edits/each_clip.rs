//! What the edits of whole clips share: finding the clips in scope, and putting the results back.

use rayon::prelude::*;

use crate::model::{Clip, Scene};
use crate::ops::clips::error::ClipError;
use crate::ops::contract::{Context, EditError, Edited};

/// An edited clip, and a sentence about it.
pub struct EditedClip {
    pub clip: Clip,
    pub line: String,
}

/// The places in the rig of the clips in scope. There is at least one.
pub fn clips_in_scope(scene: &Scene, context: &Context) -> Result<Vec<usize>, EditError> {
    let clips = &scene.rig.clips;
    let is_in_scope = |&place: &usize| {
        context
            .clips
            .is_none_or(|ids| ids.contains(&clips[place].id))
    };
    let places: Vec<usize> = (0..clips.len()).filter(is_in_scope).collect();
    if places.is_empty() {
        return Err(ClipError::NoClips.into());
    }
    Ok(places)
}

/// Edits the clips in scope in parallel. `edit` gets a clip with its place, and returns `None` to
/// leave it. `if_needless` is the sentence for when no clip changes.
pub fn edit_each(
    scene: &Scene,
    context: &Context,
    if_needless: &str,
    edit: impl Fn(usize, &Clip) -> Result<Option<EditedClip>, ClipError> + Sync,
) -> Result<Edited, EditError> {
    let places = clips_in_scope(scene, context)?;
    let results: Result<Vec<_>, ClipError> = places
        .par_iter()
        .map(|&place| edit(place, &scene.rig.clips[place]))
        .collect();
    Ok(with_clips(
        scene,
        places.into_iter().zip(results?),
        if_needless,
    ))
}

/// Puts edited clips in their places.
pub fn with_clips(
    scene: &Scene,
    results: impl IntoIterator<Item = (usize, Option<EditedClip>)>,
    if_needless: &str,
) -> Edited {
    let mut lines = Vec::new();
    let edited = scene.with_rig(|rig| {
        for (place, result) in results {
            if let Some(EditedClip { clip, line }) = result
                && clip != rig.clips[place]
            {
                rig.clips[place] = clip;
                lines.push(line);
            }
        }
    });
    if lines.is_empty() {
        Edited::nothing(&edited, if_needless)
    } else {
        Edited::new(edited, lines)
    }
}
