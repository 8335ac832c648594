//! What the window's thread pays, apart from drawing: the real app, stepped without a renderer.

use std::time::Duration;

use egui::Key;
use rigscope::animation::Method;
use rigscope::editor::{
    Command, CutawayCommand, EditCommand, FileCommand, PoseCommand, Scope, SelectCommand, Settings,
    Touch,
};
use rigscope::engines::ENGINES;
use rigscope::model::NodeId;
use rigscope::ops::Brush;
use rigscope::render::{Bones, Mode};
use rigscope::spatial::Plane;

use crate::driver::User;
use crate::measure::{header, median, secs, time_text, work_folder};
use crate::rig::Rig;
use rigscope::ops::weights::edits::Smooth;

const RUNS: usize = 41;
const PLAYBACK_FRAMES: usize = 301;
/// The brush covers this many vertices.
const DAB_VERTICES: usize = 1000;
/// The edits that [`small_edits`] times, in its order.
const SMALL_EDITS: [&str; 4] = [
    "A dab over 1,000 vertices",
    "Its undo",
    "A typed weight",
    "A pick",
];

pub fn run() {
    compare_sizes();
    println!();
    header(&["At 1,000,000 vertices, while", "Longest frame"]);
    let user = &mut opened(Rig::LARGE);
    user.press(Key::Escape);
    while_working(user);
    while_playing(user);
    while_selecting(user);
}

fn opened(rig: Rig) -> User {
    let mut user = User::open(rig.file());
    user.click("joint3");
    user
}

/// Prints the costs that should not grow with the number of vertices. The two rigs take turns, so
/// that a busy moment of the machine falls on both.
fn compare_sizes() {
    header(&[
        "On the window's thread",
        "Smaller rig",
        "1,000,000 vertices",
        "Ratio",
    ]);
    let row = |name: &str, size: &str, small: f64, large: f64| {
        println!(
            "| {name} | {} at {size} | {} | {:.2} |",
            time_text(small),
            time_text(large),
            large / small
        )
    };
    let [small, large] = playback();
    row("A frame of playback", "10,000", small, large);

    let mut rigs = [Rig::MEDIUM, Rig::LARGE].map(small_edits);
    let runs: Vec<[[f64; 4]; 2]> = (0..RUNS)
        .map(|run| rigs.each_mut().map(|once| once(run)))
        .collect();
    drop(rigs);
    for (edit, name) in SMALL_EDITS.into_iter().enumerate() {
        let [medium, large] =
            [0, 1].map(|rig| median(runs.iter().map(|run| run[rig][edit]).collect()));
        row(name, "100,000", medium, large);
    }
}

/// The median time of a frame of playback, on the small and on the large rig.
fn playback() -> [f64; 2] {
    let mut users = [Rig::SMALL, Rig::LARGE].map(opened);
    for user in &mut users {
        user.press(Key::Space);
    }
    let frames: Vec<[f64; 2]> = (0..PLAYBACK_FRAMES)
        .map(|_| users.each_mut().map(one_frame))
        .collect();
    [0, 1].map(|rig| median(frames.iter().map(|pair| pair[rig]).collect()))
}

/// Opens a paused rig, and returns a closure that times each of [`SMALL_EDITS`] once. The pointer
/// rests on the mesh meanwhile, as a user's would.
fn small_edits(rig: Rig) -> impl FnMut(usize) -> [f64; 4] {
    let mut user = opened(rig);
    user.send(PoseCommand::Seek(0.5));
    user.wait();
    user.press(Key::Home);

    let middle = user.character().pose().origin(user.bone("joint128"));
    let ray = user.workspace().viewport.camera.ray_to(middle);
    let hit = user
        .character()
        .pick(Method::Lbs, ray, false, |_| 0.0)
        .unwrap();
    let mut distances: Vec<f32> = user.workspace().editor.posed().parts[0]
        .iter()
        .map(|point| point.distance(hit.point))
        .collect();
    let (_, &mut radius, _) = distances.select_nth_unstable_by(DAB_VERTICES, f32::total_cmp);
    let place = user.on_screen(hit.point);
    let joint = user.character().scene.row(hit.vertex).slots()[0].joint;
    user.workspace_mut().viewport.options.look.bones = Bones::Hidden;
    user.send(SelectCommand::Bone(Some(NodeId(joint.0.into()))));
    user.wait();
    user.harness.hover_at(place);

    move |run| {
        let touch = Touch {
            ray,
            radius,
            brush: Brush::default(),
            method: Method::Lbs,
            isolated: false,
            only_selection: false,
        };
        let dab = frames_after(&mut user, Command::Paint(touch));
        assert_eq!(user.character().history.done(), 1);
        let undo = frames_after(&mut user, Command::Step(-1));
        let set_weight = EditCommand::SetWeight {
            vertex: hit.vertex,
            joint,
            weight: 0.25,
        };
        let typed = frames_after(&mut user, set_weight);
        frames_after(&mut user, Command::Step(-1));
        let pick = click_secs(&mut user, place + egui::vec2((run % 2) as f32 * 9.0, 0.0));
        assert!(user.character().view.selection.picked.is_some());
        [dab, undo, typed, pick]
    }
}

fn while_working(user: &mut User) {
    let sorting = longest_frame(user, |user| {
        for pressed in [true, false] {
            user.button(user.place_of("Sort by the weight of bone 1"), pressed);
        }
    });
    print_row("Sorting the table", sorting);
    print_row(
        "Fix All, and the diagnosis after it",
        longest_after(user, EditCommand::FixAll),
    );
    let smooth = Smooth {
        amount: 1.0,
        rounds: 2,
    };
    print_row(
        "Smoothing everything, likewise",
        longest_after(user, EditCommand::Operate(smooth.into(), Scope::Visible)),
    );
    let save = FileCommand::SaveAs(Some(work_folder().join("out.glb")));
    print_row("Saving", longest_after(user, save));
}

fn while_playing(user: &mut User) {
    let settings = user.workspace().editor.settings;
    let bevy = ENGINES.into_iter().find(|engine| engine.name == "bevy");
    let in_bevy = Settings {
        engine: bevy.unwrap(),
        ..settings
    };
    print_row(
        "Changing the engine",
        longest_after(user, Command::Configure(in_bevy)),
    );
    user.workspace_mut().viewport.options.look.mode = Mode::Error;
    print_row(
        "Playing in Error mode, against an engine",
        longest_in_playback(user),
    );

    longest_after(user, Command::Configure(settings));
    longest_after(user, Command::CompareWith(Some(Rig::LARGE.file())));
    print_row("The same against a file", longest_in_playback(user));
    longest_after(user, Command::CompareWith(None));

    user.workspace_mut().viewport.options.look.mode = Mode::Territory;
    user.click("Overlays");
    user.click("Current box");
    user.press(Key::Escape);
    print_row("Playing with the current box", longest_in_playback(user));

    let section = Plane {
        normal: glam::Vec3::Z,
        offset: 0.0,
    };
    longest_after(user, CutawayCommand::Section(Some(section)));
    user.click("Operations tab");
    user.click("Prune");
    print_row(
        "Playing under a section plane, with an operation's scope shown",
        longest_in_playback(user),
    );
    longest_after(user, CutawayCommand::Section(None));
    user.click("Weights tab");
}

fn while_selecting(user: &mut User) {
    user.press(Key::Home);
    let view = user.workspace().viewport.rect.shrink(60.0);
    user.button(view.min, true);
    for corner in [view.center(), view.max] {
        user.harness.hover_at(corner);
        user.wait();
    }
    print_row(
        "A marquee round everything",
        longest_frame(user, |user| user.button(view.max, false)),
    );
    assert!(user.character().view.selection.vertices.len() > 100_000);

    user.click("Sheet");
    let vertex = user.character().view.selection.vertices[0];
    let typed = EditCommand::SetWeight {
        vertex,
        joint: user.character().scene.row(vertex).slots()[0].joint,
        weight: 0.25,
    };
    print_row(
        "An edit, with that selection in the sheet",
        longest_after(user, typed),
    );
    let soft = Settings {
        softness: Some(0.05),
        ..user.workspace().editor.settings
    };
    print_row(
        "Softening that selection",
        longest_after(user, Command::Configure(soft)),
    );
}

fn print_row(name: &str, longest_secs: f64) {
    println!("| {name} | {} |", time_text(longest_secs));
}

fn one_frame(user: &mut User) -> f64 {
    secs(1, || user.harness.step())
}

/// Times the frame in which a command is applied, and the one after it.
fn frames_after(user: &mut User, command: impl Into<Command>) -> f64 {
    user.send(command);
    secs(1, || user.harness.run_steps(2))
}

/// Times the frame in which the button is released, and the one after it.
fn click_secs(user: &mut User, place: egui::Pos2) -> f64 {
    user.button(place, true);
    secs(1, || {
        user.button(place, false);
        user.harness.step();
    })
}

/// The longest frame from an action until all the work that follows from it is done.
fn longest_frame(user: &mut User, action: impl FnOnce(&mut User)) -> f64 {
    const CALM_FRAMES: usize = 4;
    action(user);
    let mut longest = 0.0f64;
    let mut calm_frames = 0;
    while calm_frames < CALM_FRAMES {
        longest = longest.max(one_frame(user));
        calm_frames = if user.is_busy() { 0 } else { calm_frames + 1 };
        std::thread::sleep(Duration::from_millis(8));
    }
    longest
}

fn longest_after(user: &mut User, command: impl Into<Command>) -> f64 {
    longest_frame(user, |user| user.send(command))
}

/// The longest frame in two seconds of playback at 60 frames a second.
fn longest_in_playback(user: &mut User) -> f64 {
    user.wait();
    user.send(PoseCommand::TogglePlay);
    let mut longest = 0.0f64;
    for _ in 0..120 {
        std::thread::sleep(Duration::from_millis(15));
        longest = longest.max(one_frame(user));
    }
    user.send(PoseCommand::TogglePlay);
    user.wait();
    longest
}
