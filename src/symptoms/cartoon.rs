//! Tells a stretch that an animator keyed from one that is a fault.

use super::examiner::Examiner;
use super::symptom::{Symptom, SymptomKind};
use crate::animation::{EngineView, PoseSource, PoseSpec};
use crate::model::Property;
use crate::progress::Progress;

/// No animator means more than this many times what a person sees at once.
const MOST_MEANT_SEVERITY: f32 = 4.0;

/// Whether the clip squashes or stretches its bones for a while, and lets them go again. Keys in a
/// wrong unit, or from another rig, hold the bones wrong from the first frame to the last.
pub fn is_keyed_stretch(symptom: &Symptom, view: &EngineView) -> bool {
    let Some(clip) = symptom.moment.played_clip() else {
        return false;
    };
    if symptom.kind <= SymptomKind::ShootsOut || symptom.severity() > MOST_MEANT_SEVERITY {
        return false;
    }
    let is_sound = |view: &EngineView, moments: &[PoseSpec]| {
        Examiner::new(view).is_some_and(|examiner| {
            let readings = moments
                .chunks(1)
                .filter_map(|moment| examiner.read(moment, &Progress::default()));
            !readings.flatten().any(|reading| reading.is_visible())
        })
    };
    let played = &view.scene.rig.clips[clip];
    let ends = [played.start_secs, played.end_secs]
        .map(|time_secs| PoseSource::Clip { clip, time_secs }.into());
    let only_turned = view.stored().with_rig(|rig| {
        rig.clips[clip]
            .channels
            .retain(|channel| channel.property == Property::Rotation);
    });
    is_sound(view, &ends)
        && is_sound(
            &view.followed(&only_turned),
            std::slice::from_ref(&symptom.moment),
        )
}
