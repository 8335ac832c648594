//! What the fuzzer and the mutation tests do with a file: open, pose, diagnose, repair, edit, save
//! and reopen it.

use std::path::Path;
use std::sync::LazyLock;

use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::engines::ENGINES;
use crate::formats::{Opened, Overwrite};
use crate::inspect::{BlendBreakdown, Hues};
use crate::model::{JointSlot, Scene, Storage, Territories, VertexId};
use crate::ops::clips::{Borrowing, PairMap};
use crate::progress::Progress;
use crate::{animation, checks, formats, inspect, ops};

/// Bigger files are within the limits and only make a run slow.
const MAX_EXERCISED_VERTICES: usize = 20_000;
const MAX_EXERCISED_CLIPS: usize = 2;
const MAX_BORROWED_SECS: f32 = 60.0;
const MAX_EXERCISED_CHANNELS: usize = 3;
/// An edit sets the weights of up to this many joints, which takes a second influence set.
const MAX_EDITED_JOINTS: usize = 6;
const EDITED_WEIGHT: f32 = 0.3;
/// How far a weight may move in a save, which can round and rescale it.
const SAVED_WEIGHT_TOLERANCE: f32 = 0.02;

/// A small figure with one clip, which lends and borrows.
static CAPTURE: LazyLock<Scene> = LazyLock::new(|| {
    let bytes = include_bytes!("../tests/fixtures/figure.bvh");
    formats::open_bytes("figure.bvh", bytes.to_vec())
        .expect("the fixture opens")
        .scene
});

/// Panics if anything does, or if a save fails or loses an edit. `folder` must be empty.
/// The bytes may be a glTF, an FBX, a BVH or a map of bones.
pub fn exercise(bytes: &[u8], folder: &Path) {
    if let Ok(pairs) = PairMap::from_json(bytes) {
        assert_eq!(
            PairMap::from_json(pairs.to_json().as_bytes()).ok().as_ref(),
            Some(&pairs)
        );
        borrow(&CAPTURE, &CAPTURE, pairs);
        return;
    }
    let Ok(Opened {
        document, scene, ..
    }) = formats::open_bytes("input.glb", bytes.to_vec())
    else {
        return;
    };
    let rig = &scene.rig;
    let vertex_counts = rig
        .part_ids()
        .map(|part| rig.surface_of(part).vertex_count());
    if vertex_counts.sum::<usize>() > MAX_EXERCISED_VERTICES {
        return;
    }
    let vertex = rig.skinned_vertices().next();
    pose_and_inspect(&scene, vertex);
    if rig
        .clips
        .iter()
        .all(|clip| clip.end_secs - clip.start_secs < MAX_BORROWED_SECS)
    {
        borrow(&scene, &CAPTURE, PairMap::default());
    }

    // The input's length chooses the engine, the edit and the container, so that the fuzzer reaches
    // each.
    let choice = bytes.len();
    let edited = repair_and_edit(&scene, vertex, choice);
    let file_name = if choice.is_multiple_of(2) {
        "out.glb"
    } else {
        "out.gltf"
    };
    let path = folder.join(file_name);
    document
        .save(&edited, &path, Overwrite::Always)
        .expect("what opens can be repaired and saved");
    let saved = formats::open(&path).expect("a saved file opens").scene;
    if suits_strict_loaders(&rig.storage) {
        assert!(
            suits_strict_loaders(&saved.rig.storage),
            "a strict loader took the input and not the saved file: {:?}",
            saved.rig.storage
        );
    }
    // A save can complete a buffer whose padding was missing, and so bring back a part that was
    // left out.
    if let Some(vertex) = vertex
        && saved.rig.surfaces.len() == rig.surfaces.len()
    {
        assert_row_survived(&edited, &saved, vertex);
    }
}

fn suits_strict_loaders(storage: &Storage) -> bool {
    let without_sizes = Storage {
        morph_bytes: Vec::new(),
        morphs_more: Vec::new(),
        ..storage.clone()
    };
    without_sizes == Storage::default()
}

/// Puts the clips of one scene on another, as `clips --add` does. It may refuse, but not panic.
fn borrow(lender: &Scene, onto: &Scene, pairs: PairMap) {
    let mut borrowing = Borrowing::new(vec![("input".to_owned(), lender.clone())], onto);
    borrowing.given = pairs;
    let rules = ops::Rules::default();
    _ = ops::AnyEdit::from(borrowing).make(onto, &ops::Context::new(&rules, &Progress::default()));
}

fn pose_and_inspect(scene: &Scene, vertex: Option<VertexId>) {
    let rig = &scene.rig;
    Hues::assign(rig);
    Territories::count(scene);
    let mut sources = vec![PoseSource::Bind, PoseSource::Rest];
    for (at, clip) in rig.clips.iter().enumerate().take(MAX_EXERCISED_CLIPS) {
        sources.push(PoseSource::Clip {
            clip: at,
            time_secs: clip.start_secs.midpoint(clip.end_secs),
        });
    }
    for source in sources {
        let pose = Pose::new(rig, source);
        animation::bone_segments(rig, &pose.world_from_node);
        for method in [Method::Lbs, Method::Dqs] {
            Posed::new(scene, &pose, method);
        }
        if let Some(vertex) = vertex {
            let row = scene.row(vertex);
            let breakdown = BlendBreakdown::new(scene, &pose, vertex, &row, Method::Lbs);
            inspect::breakdown_text(rig, &pose, &breakdown, true);
        }
    }
    let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    for channel in channels.take(MAX_EXERCISED_CHANNELS) {
        inspect::Curve::of_channel(channel, inspect::CurveForm::Euler);
    }
}

fn repair_and_edit(scene: &Scene, vertex: Option<VertexId>, choice: usize) -> Scene {
    let rules = ops::Rules::default();
    checks::diagnose(scene, ENGINES[choice % ENGINES.len()], &Progress::default());
    let plan = checks::repairable(checks::Tier::All);
    let fixed = checks::fix(scene, &rules, &plan, &Progress::default());
    let mut scene = fixed.expect("not cancelled").scene;
    for joint in 0..choice % (MAX_EDITED_JOINTS + 1) {
        let joint = JointSlot(joint as u16);
        scene = ops::set_weight(&scene, &rules, vertex.as_slice(), joint, EDITED_WEIGHT);
    }
    scene
}

fn assert_row_survived(edited: &Scene, saved: &Scene, vertex: VertexId) {
    let edited = edited.row(vertex);
    let reopened = saved.row(vertex);
    let is_close = edited.used().all(|each| {
        (reopened.weight_of(each.joint) - edited.weight_of(each.joint)).abs()
            < SAVED_WEIGHT_TOLERANCE
    });
    assert!(is_close, "saved {edited:?} and read back {reopened:?}");
}
