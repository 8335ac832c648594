//! Lays out the panels, and carries their commands to the editor between frames.

use egui::{CentralPanel, Panel, Ui, ViewportCommand};

use super::bone_tree::BoneTree;
use super::curves::Curves;
use super::dialogs::{Chooser, Dialogs, Purpose};
use super::frame_time::FrameTime;
use super::inspector::{Inspector, Surroundings};
use super::mesh_list::MeshList;
use super::palette::Palette;
use super::preferences::{Folders, Preferences};
use super::rescue::Rescue;
use super::tour::Tour;
use super::viewport::Viewport;
use super::{actions, menu, palette, prompts, status_bar, theme, timeline, widgets};
use crate::editor::{Command, Editor, FileCommand, Origin, Outbox, PoseCommand, Request};
use crate::pose::{CurveForm, Engine};
use crate::scene::Revision;

/// After a stall, playback carries on from where it was instead of leaping ahead.
const LONGEST_FRAME_SECS: f32 = 0.25;

pub struct Start {
    /// `None` for a sample.
    pub origin: Option<Origin>,
    pub chooser: Chooser,
    pub folders: Folders,
    pub preferences: Preferences,
    pub rescue: Rescue,
}

pub struct App {
    pub editor: Editor,
    pub outbox: Outbox,
    pub viewport: Viewport,
    pub dialogs: Dialogs,
    pub panels: Panels,
    pub palette: Palette,
    pub frame_time: FrameTime,
    pub tour: Option<Tour>,
    pub preferences: Preferences,
    /// As they are on disk, and as the window shows them.
    stored: Preferences,
    folders: Folders,
    rescue: Rescue,
    title: String,
    may_close: bool,
}

/// What the panels remember about one file.
#[derive(Default)]
pub struct Panels {
    rig: Revision,
    bones: BoneTree,
    meshes: MeshList,
    curves: Curves,
    pub inspector: Inspector,
}

impl App {
    pub fn new(
        context: &eframe::CreationContext,
        Start { origin, chooser, folders, preferences, rescue }: Start,
    ) -> Result<Self, String> {
        let (ctx, gpu) =
            (&context.egui_ctx, context.wgpu_render_state.as_ref().ok_or("the window has no wgpu device")?);
        theme::install(ctx, preferences.light_theme);
        ctx.set_zoom_factor(preferences.zoom);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        rescue.watch(&gpu.device, ctx.clone());
        let waker = ctx.clone();
        let mut editor = Editor::new(folders.recovery.clone(), move || waker.request_repaint());
        editor.settings.engine = Engine::parse(&preferences.engine).unwrap_or(Engine::GLTF);
        let tour = (origin.is_none() && !preferences.has_seen_tour).then(Tour::default);
        editor.apply(FileCommand::Open(origin.unwrap_or(if tour.is_some() {
            Origin::FaultySample
        } else {
            Origin::Sample
        })));
        Ok(Self {
            editor,
            outbox: Outbox::default(),
            viewport: Viewport::new(gpu, preferences.view.clone()),
            dialogs: Dialogs::new(chooser, ctx.clone()),
            panels: Panels::default(),
            palette: Palette::default(),
            frame_time: FrameTime::default(),
            tour,
            stored: preferences.clone(),
            preferences,
            folders,
            rescue,
            title: String::new(),
            may_close: false,
        })
    }

    /// The inspector, and all that its tabs act on.
    pub fn inspector(&mut self) -> (&mut Inspector, Surroundings<'_>) {
        let Self { editor, viewport, dialogs, outbox, panels, .. } = self;
        (&mut panels.inspector, Surroundings { editor, viewport, dialogs, outbox })
    }

    fn follow_window(&mut self, ctx: &egui::Context) {
        // The title is empty in the first frame only.
        let screen = ctx.input(|input| input.viewport().monitor_size).filter(|_| self.title.is_empty());
        if screen.is_some_and(|screen| self.preferences.overflows(screen.y * ctx.zoom_factor())) {
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
        if let Some(path) =
            ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            self.editor.apply(FileCommand::Open(Origin::File(path)));
        }
        let is_broken = self.rescue.cause().is_some();
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close && !is_broken {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.editor.apply(FileCommand::Quit);
        }
        match self.editor.take_request() {
            Some(Request::AskWhereToSave) => self.dialogs.ask(Purpose::SaveAs, &self.editor),
            Some(Request::AskWhereModelIs) => self.dialogs.ask(Purpose::Locate, &self.editor),
            Some(Request::Close) => self.may_close = true,
            None => {}
        }
        *self.rescue.unsaved() = self.editor.unsaved().filter(|_| !self.may_close);
        if self.may_close || is_broken {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        let character = &self.editor.character;
        let title = format!(
            "{}{} - Rigscope",
            if character.has_unsaved_edits() { "*" } else { "" },
            character.document.file_name()
        );
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn follow_preferences(&mut self, ctx: &egui::Context) {
        let preferences = &mut self.preferences;
        preferences.view.clone_from(&self.viewport.options);
        preferences.view.look = self.viewport.own_look();
        preferences.view.look.error_range_metres = None;
        preferences.engine = self.editor.settings.engine.argument();
        preferences.has_seen_tour |= self.tour.is_some();
        self.editor.character.document.path().into_iter().for_each(|path| preferences.note_opened(path));
        preferences.maximized = ctx.input(|input| input.viewport().maximized).unwrap_or(false);
        if !preferences.maximized && preferences.zoom == ctx.zoom_factor() {
            preferences.window_size = (ctx.viewport_rect().size() * ctx.zoom_factor()).round().into();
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

    fn show_panels(&mut self, ui: &mut Ui) {
        Panel::top("menu").frame(theme::bar_frame()).show(ui, |ui| menu::show(ui, self));
        let Self { editor, outbox, viewport, panels, .. } = self;
        Panel::bottom("status")
            .frame(theme::bar_frame())
            .show(ui, |ui| status_bar::show(ui, editor, &viewport.under_pointer, outbox));
        let size = ui.available_size();
        let fitting = [
            theme::OUTLINER_WIDTH.max(size.x * 0.15),
            theme::INSPECTOR_WIDTH.max(size.x * 0.25),
            theme::TIMELINE_HEIGHT.max(size.y * 0.22),
        ];
        let [left, right, bottom] = self.preferences.panel_sizes.unwrap_or(fitting);
        let up_to = |least: f32, most: f32| least..=most.max(least);
        let rig = &editor.character.scene.rig;
        // While the first file opens, the layout is that of most files.
        let has_curves = !rig.clips.is_empty() || rig.nodes.len() == 0;
        let timeline = match has_curves {
            true => Panel::bottom("timeline").default_size(bottom).size_range(up_to(90.0, size.y * 0.6)),
            false => Panel::bottom("transport"),
        };
        let timeline = timeline.frame(theme::panel_frame()).resizable(has_curves).show(ui, |ui| {
            timeline::show(ui, editor, outbox);
            if has_curves {
                panels.curves.form =
                    if self.preferences.raw_curves { CurveForm::AsStored } else { CurveForm::Euler };
                panels.curves.show(ui, editor, outbox);
                self.preferences.raw_curves = panels.curves.form == CurveForm::AsStored;
            }
        });
        let outliner = Panel::left("outliner").frame(theme::panel_frame());
        let outliner = outliner.default_size(left).size_range(up_to(170.0, size.x * 0.3)).show(ui, |ui| {
            panels.meshes.show(ui, editor, outbox);
            panels.bones.show(ui, editor, outbox);
        });
        let inspector = Panel::right("inspector").frame(theme::panel_frame());
        let inspector = inspector
            .default_size(right)
            .size_range(up_to(theme::INSPECTOR_WIDTH - 20.0, size.x * 0.5))
            .show(ui, |ui| {
                let (inspector, mut surroundings) = self.inspector();
                inspector.show(ui, &mut surroundings);
            });
        CentralPanel::no_frame().show(ui, |ui| {
            self.viewport.show(ui, &self.editor, self.panels.inspector.working(), &mut self.outbox)
        });
        // Only sizes that the user chose, so that the defaults can go on suiting the window.
        let sizes = [
            outliner.response.rect.width(),
            inspector.response.rect.width(),
            if has_curves { timeline.response.rect.height() } else { bottom },
        ]
        .map(f32::round);
        if ui.ctx().dragged_id().is_some()
            && sizes.iter().zip([left, right, bottom]).any(|(size, before)| (size - before).abs() > 2.0)
        {
            self.preferences.panel_sizes = Some(sizes);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.frame_time.begin();
        self.editor.settings.isolates = self.viewport.options.look.hide_others;
        // Before a finished load can replace the scene that these commands name parts of.
        self.outbox.take().into_iter().for_each(|command| self.editor.apply(command));
        self.dialogs.poll(&mut self.editor);
        self.editor.poll();
        self.viewport
            .snapshot
            .poll(ctx)
            .into_iter()
            .for_each(|export| self.dialogs.ask(export, &self.editor));
        self.follow_window(ctx);
        if self.editor.character.playback.playing {
            self.editor
                .apply(PoseCommand::Advance(ctx.input(|input| input.stable_dt).min(LONGEST_FRAME_SECS)));
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let rig = self.editor.character.scene.rig.revision;
        if self.panels.rig != rig {
            self.panels =
                Panels { rig, inspector: self.panels.inspector.for_next_file(), ..Panels::default() };
        }
        let keys_are_taken = actions::keys_are_taken(ui.ctx(), self);
        self.show_panels(ui);
        self.tour.take_if(|tour| !tour.show(ui, self.viewport.rect, &self.editor, &self.panels.inspector));
        palette::show(ui.ctx(), self);
        self.dialogs.show(ui.ctx());
        prompts::show(ui.ctx(), &self.editor, &mut self.outbox);
        actions::run_shortcuts(ui.ctx(), self, keys_are_taken);
        // A dragged widget may have scrolled away, so the button says when a gesture is over.
        if self.editor.character.history.in_gesture() && !ui.input(|input| input.pointer.any_down()) {
            self.outbox.send(Command::EndGesture);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            ui.painter().rect_filled(ui.max_rect(), 0.0, theme::plate());
            widgets::advice(ui, ui.max_rect(), "Drop the file to open it");
        }
        self.follow_preferences(ui.ctx());
        if !self.outbox.is_empty() || self.editor.character.playback.playing {
            ui.ctx().request_repaint();
        }
        self.frame_time.end(ui, &self.viewport, frame.info().cpu_usage);
    }
}
