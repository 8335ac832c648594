//! What the window's thread pays, apart from drawing: the real app, stepped without a renderer.

use egui::{Key, Modifiers};

use crate::measure::{header, median, secs, time_text};
use crate::rig::Rig;
use rigscope::animation::Method;
use rigscope::editor::{
    Command, CutawayCommand, Edit, Origin, PoseCommand, Scope, Settings, Touch,
};
use rigscope::engines::ENGINES;
use rigscope::ops::Brush;
use rigscope::render::Mode;
use rigscope::spatial::Plane;
use rigscope::ui::tests::driver::User;

const RUNS: usize = 41;

fn opened(rig: Rig) -> User {
    let mut user = User::start_at(Origin::File(rig.file()), [1920.0, 1080.0]);
    user.click("joint3");
    user
}

/// The frame in which a command is applied, and the one after it. The pointer rests on the mesh
/// meanwhile, as it would.
fn frames_after(user: &mut User, command: impl Into<Command>) -> f64 {
    user.harness.state_mut().workspace.outbox.send(command);
    secs(1, || user.harness.run_steps(2))
}

fn playback() -> [f64; 2] {
    let mut users = [Rig::SMALL, Rig::LARGE].map(opened);
    users
        .iter_mut()
        .for_each(|user| user.press(Modifiers::NONE, Key::Space));
    let frames: Vec<[f64; 2]> = (0..301)
        .map(|_| users.each_mut().map(|user| secs(1, || user.harness.step())))
        .collect();
    [0, 1].map(|rig| median(frames.iter().map(|pair| pair[rig]).collect()))
}

/// Gives the times of one dab, its undo, a typed weight and a pick on each call.
fn paused(rig: Rig) -> impl FnMut(usize) -> [f64; 4] {
    let mut user = opened(rig);
    user.harness
        .state_mut()
        .workspace
        .outbox
        .send(PoseCommand::Seek(0.5));
    user.wait();
    user.press(Modifiers::NONE, Key::Home);
    let (camera, middle) = (
        user.app().viewport.camera,
        user.character().pose().origin(user.bone("joint128")),
    );
    let hit = user
        .character()
        .pick(Method::Lbs, camera.ray_to(middle), false, |_| 0.0)
        .unwrap();
    let mut distances: Vec<f32> = user.app().editor.posed().parts[0]
        .iter()
        .map(|point| point.distance(hit.point))
        .collect();
    let radius = *distances.select_nth_unstable_by(1000, f32::total_cmp).1;
    let (place, slot) = (
        user.on_screen(hit.point),
        user.character().scene.row(hit.vertex).slots()[0].joint,
    );
    user.harness
        .state_mut()
        .workspace
        .viewport
        .options
        .look
        .bones = rigscope::render::Bones::Hidden;
    user.harness
        .state_mut()
        .workspace
        .outbox
        .send(rigscope::editor::SelectCommand::Bone(Some(
            rigscope::model::NodeId(slot.0.into()),
        )));
    user.wait();
    user.harness.hover_at(place);
    move |run| {
        let touch = Touch {
            ray: camera.ray_to(middle),
            radius,
            brush: Brush::default(),
            method: Method::Lbs,
            isolated: false,
            only_selection: false,
        };
        let dab = frames_after(&mut user, Command::Paint(touch));
        assert_eq!(user.character().history.done(), 1);
        let undo = frames_after(&mut user, Command::Step(-1));
        let typed = frames_after(
            &mut user,
            Edit::SetWeight {
                vertex: hit.vertex,
                joint: slot,
                weight: 0.25,
            },
        );
        frames_after(&mut user, Command::Step(-1));
        let at = place + egui::vec2((run % 2) as f32 * 9.0, 0.0);
        user.button(at, true);
        let pick = secs(1, || {
            user.button(at, false);
            user.harness.step();
        });
        assert!(user.character().selection.picked.is_some());
        [dab, undo, typed, pick]
    }
}

/// The longest frame from a command until all the work that follows from it is done.
fn longest_frame(user: &mut User, start: impl FnOnce(&mut User)) -> f64 {
    start(user);
    let (mut longest, mut calm) = (0.0f64, 0);
    while calm < 4 {
        longest = longest.max(secs(1, || user.harness.step()));
        calm = if user.app().editor.workers.running().is_empty() {
            calm + 1
        } else {
            0
        };
        std::thread::sleep(std::time::Duration::from_millis(8));
    }
    longest
}

pub fn run() {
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
    // The two rigs take turns, so that a busy moment of the machine falls on both.
    let [small, large] = playback();
    row("A frame of playback", "10,000", small, large);
    let mut rigs = [Rig::MEDIUM, Rig::LARGE].map(paused);
    let runs: Vec<[[f64; 4]; 2]> = (0..RUNS)
        .map(|run| rigs.each_mut().map(|once| once(run)))
        .collect();
    drop(rigs);
    for (at, name) in [
        "A dab over 1,000 vertices",
        "Its undo",
        "A typed weight",
        "A pick",
    ]
    .into_iter()
    .enumerate()
    {
        let [medium, large] =
            [0, 1].map(|rig| median(runs.iter().map(|run| run[rig][at]).collect()));
        row(name, "100,000", medium, large);
    }

    println!();
    header(&["At 1,000,000 vertices, while", "Longest frame"]);
    let user = &mut opened(Rig::LARGE);
    user.press(Modifiers::NONE, Key::Escape);
    let send = |command: Command| {
        move |user: &mut User| user.harness.state_mut().workspace.outbox.send(command)
    };
    let sort = |user: &mut User| {
        [true, false]
            .into_iter()
            .for_each(|pressed| user.button(user.place_of("Sort by the weight of bone 1"), pressed))
    };
    let save =
        rigscope::editor::FileCommand::SaveAs(Some(crate::measure::work_folder().join("out.glb")));
    let smooth = Edit::Operate(
        rigscope::ops::Operation::Smooth {
            amount: 1.0,
            rounds: 2,
        },
        Scope::Visible,
    );
    let row = |name: &str, secs: f64| println!("| {name} | {} |", time_text(secs));
    row("Sorting the table", longest_frame(user, sort));
    row(
        "Fix All, and the diagnosis after it",
        longest_frame(user, send(Edit::FixAll.into())),
    );
    row(
        "Smoothing everything, likewise",
        longest_frame(user, send(smooth.into())),
    );
    row("Saving", longest_frame(user, send(save.into())));

    let settings = user.app().editor.settings;
    let in_bevy = Settings {
        engine: ENGINES
            .into_iter()
            .find(|engine| engine.name == "bevy")
            .unwrap(),
        ..settings
    };
    row(
        "Changing the engine",
        longest_frame(user, send(Command::Configure(in_bevy))),
    );
    user.harness
        .state_mut()
        .workspace
        .viewport
        .options
        .look
        .mode = Mode::Error;
    row(
        "Playing in Error mode, against an engine",
        longest_while_playing(user),
    );
    longest_frame(user, send(Command::Configure(settings)));
    longest_frame(user, send(Command::CompareWith(Some(Rig::LARGE.file()))));
    row("The same against a file", longest_while_playing(user));
    longest_frame(user, send(Command::CompareWith(None)));
    user.harness
        .state_mut()
        .workspace
        .viewport
        .options
        .look
        .mode = Mode::Territory;
    user.click("Overlays");
    user.click("Current box");
    user.press(Modifiers::NONE, Key::Escape);
    row("Playing with the current box", longest_while_playing(user));
    let section = Plane {
        normal: glam::Vec3::Z,
        offset: 0.0,
    };
    longest_frame(user, send(CutawayCommand::Section(Some(section)).into()));
    user.click("Operations tab");
    user.click("Prune");
    row(
        "Playing under a section plane, with an operation's scope shown",
        longest_while_playing(user),
    );
    longest_frame(user, send(CutawayCommand::Section(None).into()));
    user.click("Weights tab");

    user.press(Modifiers::NONE, Key::Home);
    let view = user.app().viewport.rect.shrink(60.0);
    user.button(view.min, true);
    for corner in [view.center(), view.max] {
        user.harness.hover_at(corner);
        user.wait();
    }
    row(
        "A marquee round everything",
        longest_frame(user, |user| user.button(view.max, false)),
    );
    assert!(user.character().selection.vertices.len() > 100_000);
    user.click("Sheet");
    let vertex = user.character().selection.vertices[0];
    let typed = Edit::SetWeight {
        vertex,
        joint: user.character().scene.row(vertex).slots()[0].joint,
        weight: 0.25,
    };
    row(
        "An edit, with that selection in the sheet",
        longest_frame(user, send(typed.into())),
    );
    let soft = Settings {
        softness: Some(0.05),
        ..settings
    };
    row(
        "Softening that selection",
        longest_frame(user, send(Command::Configure(soft))),
    );
}

/// Of two seconds at 60 frames a second.
fn longest_while_playing(user: &mut User) -> f64 {
    user.wait();
    user.harness
        .state_mut()
        .workspace
        .outbox
        .send(PoseCommand::TogglePlay);
    let frame = |_| {
        std::thread::sleep(std::time::Duration::from_millis(15));
        secs(1, || user.harness.step())
    };
    let longest = (0..120).map(frame).fold(0.0, f64::max);
    user.harness
        .state_mut()
        .workspace
        .outbox
        .send(PoseCommand::TogglePlay);
    user.wait();
    longest
}
