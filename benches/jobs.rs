//! Each job on the large rig, beside the peer that does the same.

use std::path::Path;

use crate::measure::{
    blender, blender_figures, header, process, rigscope, secs, time_text, work_folder,
};
use crate::rig::Rig;
use rigscope::animation::{Method, Pose, PoseSource, Posed};
use rigscope::editor::{Editor, FileCommand, Origin};
use rigscope::ops::{Delta, Operation, Rules, Targets};
use rigscope::progress::Progress;

pub fn run() {
    let (file, out, peers) = (
        Rig::LARGE.file(),
        work_folder().join("peer.glb"),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers"),
    );
    let round_trip = blender("round-trip", &file, &out);
    let blender = blender_figures("operators", &file);
    let transform = process(3, &[&"node", &peers.join("renormalize.mjs"), &file, &out]);
    let validator = process(
        3,
        &[
            &"node",
            &peers.join("../../tests/peers/validate.mjs"),
            &file,
        ],
    );
    let copy = secs(5, || {
        std::fs::copy(&file, &out)
            .and_then(|_| std::fs::File::open(&out)?.sync_all())
            .unwrap()
    });

    println!(
        "The file has {:.0} MiB. A plain copy with fsync takes {}.\n",
        file.metadata().unwrap().len() as f64 / 1048576.0,
        time_text(copy)
    );
    header(&["Job", "Rigscope", "Peer", "Times as fast"]);
    let [fix, check] =
        ["fix IN -o OUT --only weight-sum", "check IN"].map(|words| rigscope(7, words, &file));
    for (job, own, name, peer) in [
        ("`fix --only weight-sum`", &fix, "Blender", round_trip),
        ("The same", &fix, "glTF-Transform", transform),
        ("`check`", &check, "Khronos validator", validator),
    ] {
        println!(
            "| {job} | {own} | {name}: {peer} | {:.1} |",
            peer.secs / own.secs
        );
    }
    let scene = rigscope::formats::open(&file).unwrap().scene;
    scene.rig.weld();
    let operate = |operation: Operation| {
        secs(9, || {
            let edited = operation
                .run(
                    &scene,
                    &Rules::default(),
                    &Targets::everything(&scene),
                    &Progress::default(),
                )
                .unwrap()
                .scene;
            Delta::between(&scene, &edited)
        })
    };
    let in_process = [
        (
            "Pose and skin a frame on the CPU",
            "frame",
            secs(31, || {
                Posed::new(
                    &scene,
                    &Pose::new(
                        &scene.rig,
                        PoseSource::Clip {
                            clip: 0,
                            time_secs: 0.7,
                        },
                    ),
                    Method::Lbs,
                )
            }),
        ),
        (
            "Normalize all, with its undo record",
            "normalize",
            operate(Operation::Normalize),
        ),
        (
            "Smooth all, likewise",
            "smooth",
            operate(Operation::Smooth {
                amount: 1.0,
                rounds: 1,
            }),
        ),
        (
            "Limit to the largest 3, likewise",
            "limit",
            operate(Operation::Limit {
                count: 3,
                fit: false,
            }),
        ),
        (
            "Open to the first frame's data on the GPU",
            "import",
            first_frame(&file),
        ),
    ];
    for (job, key, own) in in_process {
        let peer = blender[key].as_f64().unwrap();
        println!(
            "| {job} | {} | Blender: {} | {:.1} |",
            time_text(own),
            time_text(peer),
            peer / own
        );
    }
}

/// As the window opens it. The mesh is hidden, so that its buffers are filled but nothing is drawn
/// in software.
fn first_frame(file: &Path) -> f64 {
    let mut offscreen = rigscope::render::Offscreen::new().unwrap();
    let blank = rigscope::formats::empty().scene;
    let template = rigscope::render::Frame::presenting(
        &blank,
        Pose::new(&blank.rig, PoseSource::Rest),
        Method::Lbs,
        [8, 8],
    );
    offscreen.render(&template).unwrap();
    let once = |_| {
        let mut editor = Editor::new(None, || ());
        let time = secs(1, || {
            editor.apply(FileCommand::Open(Origin::File(file.to_owned())));
            while editor.is_opening() {
                std::thread::sleep(std::time::Duration::from_millis(1));
                editor.poll();
            }
            let character = &editor.character;
            let camera = rigscope::render::Camera::presenting(
                &character.framing_points(&editor.posed()),
                character.sides.front,
                1.5,
            );
            let (scene, pose, bind, hues) = (
                character.view.scene.clone(),
                character.pose(),
                character.bind.clone(),
                character.hues.clone(),
            );
            offscreen
                .render(&rigscope::render::Frame {
                    scene,
                    pose,
                    bind,
                    hues,
                    camera,
                    visible: [false].into(),
                    ..template.clone()
                })
                .unwrap()
        });
        while !editor.workers.running().is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        time
    };
    crate::measure::median((0..5).map(once).collect())
}
