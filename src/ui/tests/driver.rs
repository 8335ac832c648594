//! Drives the real app in a user's verbs: click, drag, type and look.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use crate::checks::Severity;
use crate::editor::Command;
use crate::editor::{Character, Origin, SelectCommand};
use crate::model::{NodeId, VertexId};
use crate::ui::app::{App, Start};
use crate::ui::dialogs::Chooser;
use crate::ui::preferences::{Folders, Preferences};
use crate::ui::rescue::Rescue;
use crate::ui::viewport::Pane;
use crate::ui::workspace::Workspace;

/// A wait that lasts longer than this is taken to be stuck.
const PATIENCE: Duration = Duration::from_secs(120);
/// How long to sleep between two frames while something works in the background.
const BUSY_PAUSE: Duration = Duration::from_millis(5);
/// A result may take this many frames to be taken in, acted on and drawn.
const CALM_FRAMES: usize = 3;

/// Someone who sits at the app.
pub struct User {
    pub harness: Harness<'static, App>,
    pub folder: tempfile::TempDir,
    pub rescue: Rescue,
    pub chooser: Chooser,
    /// What the next file dialog answers.
    chosen: Arc<Mutex<Option<PathBuf>>>,
}

impl User {
    pub fn start(origin: Origin) -> Self {
        Self::start_at(origin, [1280.0, 720.0])
    }

    pub fn start_on_corpus(file: &str) -> Self {
        Self::start(Origin::File(
            PathBuf::from(env!("CARGO_MANIFEST_DIR"))
                .join("../shared/corpus")
                .join(file),
        ))
    }

    pub fn start_at(origin: Origin, size: [f32; 2]) -> Self {
        Self::start_with(Some(origin), size, Folders::default())
    }

    pub fn start_with(origin: Option<Origin>, size: [f32; 2], folders: Folders) -> Self {
        let chosen = Arc::new(Mutex::new(None));
        let folder = tempfile::tempdir().unwrap();
        let rescue = Rescue::default();
        let answer = chosen.clone();
        let chooser: Chooser = Arc::new(move |_| Ok(Vec::from_iter(answer.lock().unwrap().take())));
        let start = Start {
            origin,
            chooser: chooser.clone(),
            preferences: Preferences::load(&folders),
            folders,
            rescue: rescue.clone(),
        };
        let builder = Harness::builder()
            .with_size(size)
            .with_step_dt(1.0 / 60.0)
            .with_render_cursor(false);
        let harness = builder
            .with_accessibility_check(true)
            .wgpu_setup(crate::ui::wgpu_setup())
            .build_eframe(|context| App::new(context, start).unwrap());
        let mut user = Self {
            harness,
            folder,
            rescue,
            chooser,
            chosen,
        };
        user.wait();
        user
    }

    /// The codes of the errors and warnings that the window lists.
    pub fn faults(&self) -> Vec<&'static str> {
        let (findings, is_current) = self.app().editor.findings();
        assert!(is_current);
        findings
            .unwrap()
            .iter()
            .filter(|finding| finding.severity > Severity::Info)
            .map(|finding| finding.check.code)
            .collect()
    }

    pub fn app(&self) -> &Workspace {
        &self.harness.state().workspace
    }

    /// Sends the editor a command that no click can give with these very parameters.
    pub fn send(&mut self, command: impl Into<Command>) {
        self.harness.state_mut().workspace.editor.apply(command);
        self.wait();
    }

    pub fn character(&self) -> &Character {
        &self.app().editor.character
    }

    /// Waits until nothing works in the background, and what finished has been drawn.
    #[track_caller]
    pub fn wait(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        let mut calm_frames = 0;
        while calm_frames < CALM_FRAMES {
            self.harness.step();
            let running = self.running();
            if running.is_empty() {
                calm_frames += 1;
                continue;
            }
            assert!(
                Instant::now() < deadline,
                "gave up waiting after {PATIENCE:?}. Still running: {running:?}"
            );
            calm_frames = 0;
            std::thread::sleep(BUSY_PAUSE);
        }
    }

    /// The names of all that works in the background.
    fn running(&self) -> Vec<String> {
        let jobs = self.app().editor.workers.running();
        let mut names: Vec<String> = jobs.iter().map(|job| job.label.clone()).collect();
        if self.app().dialogs.is_busy() {
            names.push("a dialog".to_owned());
        }
        names
    }

    pub fn sees(&self, text: &str) -> bool {
        self.harness
            .query_all_by_label_contains(text)
            .next()
            .is_some()
    }

    #[track_caller]
    pub fn place_of(&self, label: &str) -> Pos2 {
        let last = self.harness.query_all_by_label(label).last();
        last.unwrap_or_else(|| panic!("nothing is labelled {label:?}"))
            .rect()
            .center()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_at(self.place_of(label));
    }

    #[track_caller]
    pub fn choose(&mut self, menu: &str, item: &str) {
        let first = self
            .harness
            .query_all_by_label(menu)
            .map(|node| node.rect().center())
            .min_by(|a, b| a.y.total_cmp(&b.y));
        self.click_at(first.unwrap());
        self.click(item);
    }

    /// Selects a bone through the filter, since the bone may be scrolled out of the tree.
    #[track_caller]
    pub fn select_bone(&mut self, name: &str) {
        self.type_into("Filter bones", name);
        self.click(name);
        self.click("Filter bones");
        self.press(Modifiers::COMMAND, Key::A);
        self.press(Modifiers::NONE, Key::Backspace);
        self.press(Modifiers::NONE, Key::Enter);
        // The tree scrolls to a bone when it becomes the selected one.
        let bone = self.character().view.selection.bone;
        for selected in [None, bone] {
            self.harness
                .state_mut()
                .workspace
                .outbox
                .send(SelectCommand::Bone(selected));
            self.wait();
        }
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) {
        let pos = self.place_of(label);
        self.harness.hover_at(pos);
        for pressed in [true, false] {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Secondary,
                pressed,
                modifiers: Modifiers::NONE,
            });
            self.harness.step();
        }
        self.wait();
    }

    #[track_caller]
    pub fn area_of(&self, label: &str) -> egui::Rect {
        self.harness.get_by_label(label).rect()
    }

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

    pub fn click_at(&mut self, at: Pos2) {
        self.drag(&[at]);
    }

    pub fn drag(&mut self, path: &[Pos2]) {
        self.button(path[0], true);
        for &at in &path[1..] {
            self.harness.hover_at(at);
        }
        self.button(path[path.len() - 1], false);
        self.harness.remove_cursor();
        self.wait();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait();
    }

    #[track_caller]
    pub fn type_into(&mut self, label: &str, text: &str) {
        self.click(label);
        self.type_text(text);
    }

    /// Types into the field that has the keyboard, and presses Enter.
    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Has the next file dialog answer with this name in the test's folder, and gives that path.
    pub fn will_choose(&self, name: &str) -> PathBuf {
        self.chosen
            .lock()
            .unwrap()
            .insert(self.folder.path().join(name))
            .clone()
    }

    pub fn bone(&self, name: &str) -> NodeId {
        self.character()
            .scene
            .rig
            .nodes
            .iter()
            .find(|(_, node)| node.name == name)
            .unwrap()
            .0
    }

    pub fn on_screen(&self, point: Vec3) -> Pos2 {
        let viewport = &self.app().viewport;
        Pane {
            rect: viewport.rect,
            camera: viewport.camera,
            method: Default::default(),
        }
        .projector()(point)
        .unwrap()
    }

    /// The vertex that faces the camera beside a joint, clear of the bone that is drawn over the
    /// mesh.
    pub fn vertex_beside(&self, bone: &str) -> (VertexId, Pos2) {
        let editor = &self.app().editor;
        let camera = self.app().viewport.camera;
        let aside = camera.rotation() * Vec3::new(0.7, 0.0, 0.7);
        let posed = editor.posed();
        let aim = editor.character.pose().origin(self.bone(bone)) + aside * 0.06;
        let nearest = editor
            .character
            .scene
            .rig
            .skinned_vertices()
            .min_by_key(|&vertex| posed.at(vertex).distance(aim).to_bits())
            .unwrap();
        (nearest, self.on_screen(posed.at(nearest)))
    }

    pub fn picture(&mut self) -> image::RgbaImage {
        self.harness.render().unwrap()
    }

    pub fn crop(&mut self, area: egui::Rect) -> image::RgbaImage {
        let [left, top, width, height] =
            [area.left(), area.top(), area.width(), area.height()].map(|side| side as u32);
        image::imageops::crop_imm(&self.picture(), left, top, width, height).to_image()
    }

    pub fn colour_at(&mut self, at: Pos2) -> Vec3 {
        Vec3::from_slice(
            &self
                .picture()
                .get_pixel(at.x as u32, at.y as u32)
                .0
                .map(f32::from),
        ) / 255.0
    }
}

/// Lighting changes a colour's brightness and little else.
pub fn is_like(found: Vec3, expected: Vec3) -> bool {
    found.normalize().dot(expected.normalize()) > 0.99
}
