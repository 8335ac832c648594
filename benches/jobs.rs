//! Each job on the large rig, beside the peer that does the same.

use std::path::Path;
use std::time::Duration;

use rigscope::animation::{Method, Pose, PoseSource, Posed};
use rigscope::editor::{Editor, FileCommand, Origin};
use rigscope::formats;
use rigscope::model::Scene;
use rigscope::ops::{Delta, Rules};
use rigscope::progress::Progress;
use rigscope::render::{Camera, Frame, Offscreen};

use crate::measure::{
    Cost, blender, blender_figures, header, in_project, median, process, rigscope, secs, time_text,
    work_folder,
};
use crate::rig::Rig;
use rigscope::ops::weights::edits::{Limit, Normalize, Smooth};
use rigscope::ops::{AnyEdit, Context, Edit};

const MIB: f64 = 1024.0 * 1024.0;

pub fn run() {
    let file = Rig::LARGE.file();
    let out = work_folder().join("peer.glb");
    let round_trip = blender("round-trip", &file, &out);
    let blender_secs = blender_figures("operators", &file);
    let renormalize = in_project("benches/peers/renormalize.mjs");
    let transform = process(3, &[&"node", &renormalize, &file, &out]);
    let validate = in_project("tests/peers/validate.mjs");
    let validator = process(3, &[&"node", &validate, &file]);
    let copy = secs(5, || {
        std::fs::copy(&file, &out).unwrap();
        std::fs::File::open(&out).unwrap().sync_all().unwrap();
    });

    println!(
        "The file has {:.0} MiB. A plain copy with fsync takes {}.\n",
        file.metadata().unwrap().len() as f64 / MIB,
        time_text(copy)
    );
    header(&["Job", "Rigscope", "Peer", "Times as fast"]);
    let fix = rigscope(7, "fix IN -o OUT --only weight-sum", &file);
    let check = rigscope(7, "check IN", &file);
    print_processes("`fix --only weight-sum`", &fix, "Blender", &round_trip);
    print_processes("The same", &fix, "glTF-Transform", &transform);
    print_processes("`check`", &check, "Khronos validator", &validator);
    print_in_process(&file, &blender_secs);
}

fn print_processes(job: &str, own: &Cost, peer_name: &str, peer: &Cost) {
    let ratio = peer.secs / own.secs;
    println!("| {job} | {own} | {peer_name}: {peer} | {ratio:.1} |");
}

/// Times the jobs on a file that is already open, beside Blender's times for them.
fn print_in_process(file: &Path, blender_secs: &serde_json::Value) {
    let print = |job: &str, key: &str, own: f64| {
        let peer = blender_secs[key].as_f64().unwrap();
        println!(
            "| {job} | {} | Blender: {} | {:.1} |",
            time_text(own),
            time_text(peer),
            peer / own
        );
    };
    let scene = formats::open(file).unwrap().scene;
    scene.rig.weld();

    let frame = secs(31, || {
        let source = PoseSource::Clip {
            clip: 0,
            time_secs: 0.7,
        };
        Posed::new(&scene, &Pose::new(&scene.rig, source), Method::Lbs)
    });
    print("Pose and skin a frame on the CPU", "frame", frame);
    let normalize = operation_secs(&scene, Normalize);
    print(
        "Normalize all, with its undo record",
        "normalize",
        normalize,
    );
    let smooth = operation_secs(
        &scene,
        Smooth {
            amount: 1.0,
            rounds: 1,
        },
    );
    print("Smooth all, likewise", "smooth", smooth);
    let limit = operation_secs(
        &scene,
        Limit {
            count: 3,
            fit: false,
        },
    );
    print("Limit to the largest 3, likewise", "limit", limit);
    let open = first_frame_secs(file);
    print("Open to the first frame's data on the GPU", "import", open);
}

/// Times an operation on every vertex, with the making of its undo record.
fn operation_secs(scene: &Scene, operation: impl Edit) -> f64 {
    let operation = AnyEdit::from(operation);
    let rules = Rules::default();
    secs(9, || {
        let edited = operation.make(scene, &Context::new(&rules, &Progress::default()));
        Delta::between(scene, &edited.unwrap().scene)
    })
}

/// Times the opening of a file as the window does it, up to its first frame.
fn first_frame_secs(file: &Path) -> f64 {
    let mut offscreen = Offscreen::new().unwrap();
    let blank = formats::empty().scene;
    let rest = Pose::new(&blank.rig, PoseSource::Rest);
    let template = Frame::presenting(&blank, rest, Method::Lbs, [8, 8]);
    offscreen.render(&template).unwrap();
    let mut times = Vec::new();
    for _ in 0..5 {
        let mut editor = Editor::new(None, || ());
        times.push(secs(1, || {
            editor.apply(FileCommand::Open(Origin::File(file.to_owned())));
            while editor.is_opening() {
                std::thread::sleep(Duration::from_millis(1));
                editor.poll();
            }
            offscreen.render(&hidden_frame(&editor, &template)).unwrap()
        }));
        while !editor.workers.running().is_empty() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    median(times)
}

/// The character with its mesh hidden, so that its buffers are filled but nothing is drawn in
/// software.
fn hidden_frame(editor: &Editor, template: &Frame) -> Frame {
    let character = &editor.character;
    let derived = &character.derived;
    let points = character.framing_points(&editor.posed());
    Frame {
        scene: derived.engine_view.scene.clone(),
        pose: character.pose(),
        bind: derived.bind.clone(),
        hues: derived.hues.clone(),
        camera: Camera::presenting(&points, derived.sides.front, 1.5),
        visible: [false].into(),
        ..template.clone()
    }
}
