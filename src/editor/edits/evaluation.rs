//! Makes the edits of a preview, and measures what they do.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::animation::{Distances, PoseSpec};
use crate::formats::Document;
use crate::inspect::{Movement, SideBySide};
use crate::model::{NodeId, Scene};
use crate::ops::binding::{Binding, bones_given_weight};
use crate::ops::{AnyEdit, Context, EditError, Judged, Rules, Series};
use crate::progress::Progress;
use crate::symptoms::Verdict;

/// What the previewed edits do.
pub struct PreviewResult {
    pub lines: Vec<String>,
    pub movement: Movement,
    /// A sentence on the worst harm that they do to the skin, and the moment of it.
    pub harm: Option<(String, PoseSpec)>,
    /// How each borrowed clip came out.
    pub verdicts: Vec<Verdict>,
    /// The bones that a binding gave weight to.
    pub bones: BTreeSet<NodeId>,
    /// `None` where nothing moves.
    pub distances: Option<Arc<Distances>>,
}

pub(super) fn is_binding(edits: &[AnyEdit]) -> bool {
    matches!(edits, [only] if only.is::<Binding>())
}

/// Makes the edits, and measures what they do to the skin and to the file.
pub(super) fn evaluate(
    edits: &[AnyEdit],
    before: &Scene,
    rules: &Rules,
    document: &Document,
    progress: &Progress,
) -> Result<(Scene, PreviewResult), EditError> {
    let file_size = |scene: &Scene| document.saved_size(scene);
    let context = Context {
        file_size: &file_size,
        ..Context::new(rules, progress)
    };
    let mut series = Series::new(before);
    for edit in edits {
        series.make(edit, &context)?;
    }
    let Judged {
        scene,
        mut lines,
        symptoms,
        verdicts,
        movement,
        baseline,
        saves_room,
        ..
    } = series.judge(progress)?;
    if saves_room && scene.rig.revision != before.rig.revision {
        lines.splice(..0, document.size_change(before, &scene));
    }
    let moment = symptoms.caused.first().map(|worst| worst.moment.clone());
    let harm = symptoms.warning(&scene.rig).zip(moment);
    let distances =
        (!movement.is_nothing()).then(|| Arc::new(SideBySide::new(&baseline, &scene).distances()));
    let bones = if is_binding(edits) {
        bones_given_weight(before, &scene)
    } else {
        BTreeSet::new()
    };
    Ok((
        scene,
        PreviewResult {
            lines,
            movement,
            harm,
            verdicts,
            bones,
            distances,
        },
    ))
}
