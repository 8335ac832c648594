//! The eframe app: it carries commands to the editor between frames, and follows the window and the
//! preferences.

use egui::{Ui, ViewportCommand};

use super::dialogs::{Chooser, Dialogs, Purpose};
use super::palette::Palette;
use super::preferences::{Folders, Preferences};
use super::rescue::Rescue;
use super::tour::Tour;
use super::viewport::Viewport;
use super::workspace::Workspace;
use super::{WindowError, actions, dropping, layout, prompts, theme};
use crate::editor::{Command, Editor, FileCommand, Origin, PoseCommand, Request};
use crate::engines::Engine;

/// After a stall, playback carries on from where it was instead of leaping ahead.
const LONGEST_FRAME_SECS: f32 = 0.25;

/// All that the window takes from outside, so that tests and benchmarks can supply their own.
pub struct Start {
    /// The file to open. Without one, a sample opens.
    pub origin: Option<Origin>,
    pub chooser: Chooser,
    pub folders: Folders,
    pub preferences: Preferences,
    pub rescue: Rescue,
}

pub struct App {
    pub workspace: Workspace,
    palette: Palette,
    /// The preferences as they are on disk, and as the window shows them.
    stored: Preferences,
    folders: Folders,
    rescue: Rescue,
    title: String,
    may_close: bool,
}

impl App {
    pub fn new(context: &eframe::CreationContext, start: Start) -> Result<Self, WindowError> {
        let Start {
            origin,
            chooser,
            folders,
            preferences,
            rescue,
        } = start;
        let ctx = &context.egui_ctx;
        let gpu = context
            .wgpu_render_state
            .as_ref()
            .ok_or(WindowError::NoDevice)?;
        theme::install(ctx, preferences.light_theme);
        ctx.set_zoom_factor(preferences.zoom);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        rescue.watch(&gpu.device, ctx.clone());
        let waker = ctx.clone();
        let mut editor = Editor::new(folders.recovery.clone(), move || waker.request_repaint());
        editor.settings.engine = Engine::parse(&preferences.engine).unwrap_or(Engine::GLTF);
        let tour = (origin.is_none() && !preferences.has_seen_tour).then(Tour::default);
        let sample = if tour.is_some() {
            Origin::FaultySample
        } else {
            Origin::Sample
        };
        editor.apply(FileCommand::Open(origin.unwrap_or(sample)));
        let workspace = Workspace {
            editor,
            outbox: Default::default(),
            view_commands: Vec::new(),
            viewport: Viewport::new(gpu, preferences.view.clone()),
            dialogs: Dialogs::new(chooser, ctx.clone()),
            panels: Default::default(),
            overlay: None,
            frame_time: Default::default(),
            tour,
            preferences: preferences.clone(),
        };
        Ok(Self {
            workspace,
            palette: Palette::default(),
            stored: preferences,
            folders,
            rescue,
            title: String::new(),
            may_close: false,
        })
    }

    fn follow_window(&mut self, ctx: &egui::Context) {
        dropping::take(ctx, &mut self.workspace);
        let Workspace {
            editor,
            dialogs,
            preferences,
            ..
        } = &mut self.workspace;
        let is_first_frame = self.title.is_empty();
        if is_first_frame
            && let Some(screen) = ctx.input(|input| input.viewport().monitor_size)
            && preferences.overflows(screen.y * ctx.zoom_factor())
        {
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
        let is_broken = self.rescue.cause().is_some();
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close && !is_broken {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            editor.apply(FileCommand::Quit);
        }
        match editor.take_request() {
            Some(Request::AskWhereToSave) => dialogs.ask(Purpose::SaveAs, editor),
            Some(Request::AskWhereModelIs) => dialogs.ask(Purpose::Locate, editor),
            Some(Request::Close) => self.may_close = true,
            None => {}
        }
        *self.rescue.unsaved() = if self.may_close {
            None
        } else {
            editor.unsaved()
        };
        if self.may_close || is_broken {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        let character = &editor.character;
        let mark = if character.has_unsaved_edits() {
            "*"
        } else {
            ""
        };
        let title = format!("{mark}{} - Rigscope", character.file.handle().name());
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn follow_preferences(&mut self, ctx: &egui::Context) {
        let Workspace {
            editor,
            viewport,
            tour,
            preferences,
            ..
        } = &mut self.workspace;
        preferences.view.clone_from(&viewport.options);
        preferences.view.look = viewport.user_look();
        preferences.view.look.error_range_metres = None;
        preferences.engine = editor.settings.engine.argument();
        preferences.has_seen_tour |= tour.is_some();
        if let Some(path) = editor.character.file.handle().path() {
            preferences.note_opened(path);
        }
        preferences.maximized = ctx
            .input(|input| input.viewport().maximized)
            .unwrap_or(false);
        if !preferences.maximized && preferences.zoom == ctx.zoom_factor() {
            preferences.window_size = (ctx.viewport_rect().size() * ctx.zoom_factor())
                .round()
                .into();
        }
        if *preferences == self.stored || ctx.input(|input| input.pointer.any_down()) {
            return;
        }
        if preferences.light_theme != self.stored.light_theme {
            theme::install(ctx, preferences.light_theme);
        }
        ctx.set_zoom_factor(preferences.zoom);
        preferences.store(&self.folders);
        self.stored.clone_from(preferences);
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        let workspace = &mut self.workspace;
        workspace.frame_time.begin();
        workspace.editor.settings.isolates = workspace.viewport.options.look.hide_others;
        // Commands name parts of the scene, so they run before a finished load can replace it.
        workspace.apply_commands();
        workspace.dialogs.poll(&mut workspace.editor);
        workspace.editor.poll();
        if let Some(export) = workspace.viewport.snapshot.poll(ctx) {
            workspace.dialogs.ask(export, &workspace.editor);
        }
        if workspace.editor.character.view.playback.playing {
            let elapsed_secs = ctx.input(|input| input.stable_dt).min(LONGEST_FRAME_SECS);
            workspace.editor.apply(PoseCommand::Advance(elapsed_secs));
        }
        self.follow_window(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let workspace = &mut self.workspace;
        workspace.follow_file();
        let keys_are_taken = actions::keys_are_taken(ui.ctx(), workspace);
        layout::show(ui, workspace);
        if let Some(tour) = &mut workspace.tour {
            let inspector = &workspace.panels.inspector;
            let goes_on = tour.show(ui, workspace.viewport.rect, &workspace.editor, inspector);
            if !goes_on {
                workspace.tour = None;
            }
        }
        self.palette.show(ui.ctx(), workspace);
        workspace.dialogs.show(ui.ctx());
        prompts::show(ui.ctx(), &workspace.editor, &mut workspace.outbox);
        let typed_ahead = actions::run_shortcuts(ui.ctx(), workspace, keys_are_taken);
        self.palette.type_ahead(typed_ahead, workspace);
        // A dragged widget may have scrolled away, so the button says when a gesture is over.
        let character = &workspace.editor.character;
        let is_in_gesture =
            character.history.in_gesture() || character.view.pose_history.in_gesture();
        if is_in_gesture && !ui.input(|input| input.pointer.any_down()) {
            workspace.outbox.send(Command::EndGesture);
        }
        dropping::show_hint(ui);
        if workspace.has_commands() || character.view.playback.playing {
            ui.ctx().request_repaint();
        }
        self.follow_preferences(ui.ctx());
        self.workspace
            .frame_time
            .end(ui, &self.workspace.viewport, frame.info().cpu_usage);
    }
}
