//! Simplify beside gltfpack and glTF-Transform: the bytes that the clips take, at the error that
//! each peer leaves.

use std::path::Path;

use rigscope::animation::{Method, Pose, PoseSource, Posed};
use rigscope::formats;
use rigscope::formats::Overwrite;
use rigscope::model::{Channel, Scene};
use rigscope::progress::Progress;

use crate::measure::{header, in_corpus, in_project, process, work_folder};
use rigscope::ops::clips::edits::{DeleteClip, Simplify};
use rigscope::ops::{AnyEdit, Context, Rules};

const CHARACTERS: [&str; 7] = [
    "cesium-man",
    "dragon",
    "fox-49-joints",
    "horse",
    "kaykit-knight",
    "mannequin",
    "platformer-player",
];
const TIMES_IN_A_CLIP: usize = 97;

pub fn run() {
    let gltfpack = in_project("benches/peers/node_modules/gltfpack/cli.js");
    let resample = in_project("benches/peers/resample.mjs");
    let out = work_folder().join("peer.glb");
    let corpus = CHARACTERS.map(|name| in_corpus(&format!("characters/{name}.glb")));
    header(&[
        "Character",
        "Its clips",
        "gltfpack",
        "Rigscope",
        "`resample`",
        "Rigscope",
    ]);
    for file in [in_project("assets/sample.glb")]
        .into_iter()
        .chain(corpus)
        .filter(|file| file.exists())
    {
        let mut cells = vec![format!("{:.0} KiB", clips_kib(&file))];
        process(1, &[&"node", &gltfpack, &"-kn", &"-i", &file, &"-o", &out]);
        cells.extend(beside_peer(&file, &out));
        process(1, &[&"node", &resample, &file, &out]);
        cells.extend(beside_peer(&file, &out));
        println!(
            "| {} | {} |",
            file.file_stem().unwrap().display(),
            cells.join(" | ")
        );
    }
}

/// The cells for the peer's result, and for ours when asked for the peer's error.
fn beside_peer(original: &Path, peers: &Path) -> [String; 2] {
    let own = work_folder().join("simplified.glb");
    let metres = worst_error(original, peers);
    save_edited(
        original,
        Simplify {
            millimetres: metres * 1000.0,
        },
        &own,
    );
    [peers, &own].map(|file| {
        format!(
            "{:.0} KiB, {:.2} mm",
            clips_kib(file),
            worst_error(original, file) * 1000.0
        )
    })
}

fn save_edited(file: &Path, edit: impl Into<AnyEdit>, out: &Path) {
    let opened = formats::open(file).unwrap();
    let rules = Rules::default();
    let progress = Progress::default();
    let context = Context::new(&rules, &progress);
    let edited = edit.into().make(&opened.scene, &context).unwrap().scene;
    opened
        .document
        .save(&edited, out, Overwrite::Always)
        .unwrap();
}

/// What the file loses when its clips are deleted, JSON included.
fn clips_kib(file: &Path) -> f64 {
    let bare = work_folder().join("bare.glb");
    save_edited(file, DeleteClip, &bare);
    (file.metadata().unwrap().len() - bare.metadata().unwrap().len()) as f64 / 1024.0
}

/// The scene with the keys of the other's clips. They are matched by name, because gltfpack
/// reorders the nodes.
fn with_clips_of(scene: &Scene, other: &Scene) -> Scene {
    let namesake = |channel: &Channel| {
        let (node, _) = scene
            .rig
            .nodes
            .iter()
            .find(|(_, node)| node.name == other.rig.nodes[channel.node].name)?;
        Some(Channel {
            node,
            ..channel.clone()
        })
    };
    scene.with_rig(|rig| {
        for (at, clip) in rig.clips.iter_mut().enumerate() {
            let same = other
                .rig
                .clips
                .iter()
                .find(|each| each.name == clip.name)
                .or(other.rig.clips.get(at));
            clip.channels = same
                .into_iter()
                .flat_map(|same| &same.channels)
                .filter_map(namesake)
                .collect();
        }
    })
}

/// The furthest that a vertex of the original moves when it plays the other file's clips.
fn worst_error(original: &Path, other: &Path) -> f32 {
    let [scene, other] = [original, other].map(|file| formats::open(file).unwrap().scene);
    let replayed = with_clips_of(&scene, &other);
    let mut worst = 0.0f32;
    for (clip, played) in scene.rig.clips.iter().enumerate() {
        for step in 0..=TIMES_IN_A_CLIP {
            let time_secs =
                played.start_secs + played.length_secs() * step as f32 / TIMES_IN_A_CLIP as f32;
            let points_of = |scene: &Scene| {
                let pose = Pose::new(&scene.rig, PoseSource::Clip { clip, time_secs });
                Posed::new(scene, &pose, Method::Lbs).parts.concat()
            };
            for (one, other) in points_of(&scene).iter().zip(points_of(&replayed)) {
                worst = worst.max(one.distance(other));
            }
        }
    }
    worst
}
