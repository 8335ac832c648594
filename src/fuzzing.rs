//! What the fuzzer and the mutation tests do with a file: open, pose, diagnose, repair, edit, save
//! and reopen it.

use std::path::Path;

use crate::animation;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::engines;
use crate::formats;
use crate::formats::{Opened, Overwrite};
use crate::inspect;
use crate::inspect::BlendBreakdown;
use crate::inspect::Hues;
use crate::model::{JointSlot, Territories};
use crate::progress::Progress;
use crate::{checks, ops};

/// Bigger claims are within the limits and only make a run slow.
const MAX_EXERCISED_VERTICES: usize = 20_000;

/// Panics if anything does, or if a save fails or loses an edit. `folder` must be empty.
pub fn exercise(bytes: &[u8], folder: &Path) {
    let Ok(Opened {
        document,
        mut scene,
        ..
    }) = formats::open_bytes("input.glb", bytes.to_vec())
    else {
        return;
    };
    let rig = scene.rig.clone();
    if (0..rig.parts.len())
        .map(|part| rig.surface_of(part).vertex_count())
        .sum::<usize>()
        > MAX_EXERCISED_VERTICES
    {
        return;
    }
    Hues::assign(&scene.rig);
    Territories::count(&scene);
    let clips = rig
        .clips
        .iter()
        .enumerate()
        .take(2)
        .map(|(at, clip)| PoseSource::Clip {
            clip: at,
            time_secs: clip.start_secs.midpoint(clip.end_secs),
        });
    let first = rig.skinned_vertices().next();
    for base in [PoseSource::Bind, PoseSource::Rest]
        .into_iter()
        .chain(clips)
    {
        let pose = Pose::new(&rig, base);
        animation::bone_segments(&rig, &pose.world_from_node);
        for method in [Method::Lbs, Method::Dqs] {
            Posed::new(&scene, &pose, method);
        }
        if let Some(vertex) = first {
            inspect::working_text(
                &rig,
                &pose,
                &BlendBreakdown::new(&scene, &pose, vertex, &scene.row(vertex), Method::Lbs),
                true,
            );
        }
    }
    for channel in rig.clips.iter().flat_map(|clip| &clip.channels).take(3) {
        inspect::Curve::of_channel(channel, inspect::CurveForm::Euler);
    }

    // The input's length chooses the edit and the container, so that the fuzzer reaches each.
    let rules = ops::Rules::default();
    checks::diagnose(
        &scene,
        engines::ENGINES[bytes.len() % engines::ENGINES.len()],
        &Progress::default(),
    );
    scene = checks::fix(
        &scene,
        &rules,
        &checks::repairable(checks::Tier::All),
        &Progress::default(),
    )
    .expect("not cancelled")
    .scene;
    for joint in 0..bytes.len() % 7 {
        scene = ops::set_weight(
            &scene,
            &rules,
            first.as_slice(),
            JointSlot(joint as u16),
            0.3,
        );
    }
    let path = folder.join(if bytes.len().is_multiple_of(2) {
        "out.glb"
    } else {
        "out.gltf"
    });
    document
        .save(&scene, &path, Overwrite::Always)
        .expect("what opens can be repaired and saved");
    let saved = formats::open(&path).expect("a saved file opens").scene;
    if *rig.storage == Default::default() {
        assert_eq!(
            *saved.rig.storage, *rig.storage,
            "a strict loader took the input and not the saved file"
        );
    }
    // A save can complete a buffer whose padding was missing, and so bring back a part that was
    // left out.
    if let Some(vertex) = first.filter(|_| saved.rig.surfaces.len() == rig.surfaces.len()) {
        let (edited, reopened) = (scene.row(vertex), saved.row(vertex));
        let close = edited.used().all(|each| {
            (reopened.weight_of(each.joint) - edited.weight_of(each.joint)).abs() < 0.02
        });
        assert!(close, "saved {edited:?} and read back {reopened:?}");
    }
}
