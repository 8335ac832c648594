//! Drives the real window as a user would, without a display.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use glam::{Vec2, Vec3};
use rigscope::editor::{Character, Command, Origin};
use rigscope::model::NodeId;
use rigscope::render::{choose_adapter, device_descriptor};
use rigscope::ui::{App, Folders, Preferences, Rescue, Start, Workspace};

const WINDOW_SIZE: [f32; 2] = [1920.0, 1080.0];
const FRAME_SECS: f32 = 1.0 / 60.0;
/// The window has settled once this many frames in a row find no work running.
const CALM_FRAMES: usize = 3;

pub struct User {
    pub harness: Harness<'static, App>,
}

impl User {
    /// Opens the window on a file, and waits until it has settled.
    pub fn open(file: PathBuf) -> Self {
        let folders = Folders::default();
        let start = Start {
            origin: Some(Origin::File(file)),
            chooser: Arc::new(|_| Ok(Vec::new())),
            preferences: Preferences::load(&folders),
            folders,
            rescue: Rescue::default(),
        };
        let harness = Harness::builder()
            .with_size(WINDOW_SIZE)
            .with_step_dt(FRAME_SECS)
            .with_render_cursor(false)
            .allow_missing_glyphs()
            .with_accessibility_check(true)
            .wgpu_setup(wgpu_setup())
            .build_eframe(|context| App::new(context, start).unwrap());
        let mut user = Self { harness };
        user.wait();
        user
    }

    pub fn workspace(&self) -> &Workspace {
        &self.harness.state().workspace
    }

    pub fn workspace_mut(&mut self) -> &mut Workspace {
        &mut self.harness.state_mut().workspace
    }

    pub fn character(&self) -> &Character {
        &self.workspace().editor.character
    }

    /// Queues a command for the next frame.
    pub fn send(&mut self, command: impl Into<Command>) {
        self.workspace_mut().outbox.send(command);
    }

    /// Whether any work is running in the background.
    pub fn is_busy(&self) -> bool {
        !self.workspace().editor.workers.running().is_empty()
    }

    /// Steps until nothing works in the background, and what finished has been drawn.
    pub fn wait(&mut self) {
        let mut calm_frames = 0;
        while calm_frames < CALM_FRAMES {
            self.harness.step();
            if self.is_busy() {
                calm_frames = 0;
                std::thread::sleep(Duration::from_millis(5));
            } else {
                calm_frames += 1;
            }
        }
    }

    #[track_caller]
    pub fn place_of(&self, label: &str) -> Pos2 {
        let Some(widget) = self.harness.query_all_by_label(label).last() else {
            panic!("nothing is labelled {label:?}");
        };
        widget.rect().center()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let place = self.place_of(label);
        self.button(place, true);
        self.button(place, false);
        self.harness.remove_cursor();
        self.wait();
    }

    /// Presses or releases the primary button, and steps one frame.
    pub fn button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::NONE, key);
        self.wait();
    }

    pub fn bone(&self, name: &str) -> NodeId {
        let nodes = &self.character().scene.rig.nodes;
        let (bone, _) = nodes.iter().find(|(_, node)| node.name == name).unwrap();
        bone
    }

    /// Where the viewport shows a point of the world.
    pub fn on_screen(&self, point: Vec3) -> Pos2 {
        let viewport = &self.workspace().viewport;
        let size = Vec2::new(viewport.rect.width(), viewport.rect.height());
        let in_viewport = viewport.camera.projector(size)(point).unwrap();
        viewport.rect.min + egui::vec2(in_viewport.x, in_viewport.y)
    }
}

/// Asks for the adapter and the device that the program itself would.
fn wgpu_setup() -> WgpuSetup {
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(device_descriptor),
        native_adapter_selector: Some(Arc::new(|adapters, _| {
            choose_adapter(adapters.iter().cloned()).map_err(|error| error.to_string())
        })),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}
