//! Lays out the panels, and carries their commands to the editor between frames.

use egui::{CentralPanel, Panel, Ui, ViewportCommand};

use super::bone_tree::BoneTree;
use super::curves::Curves;
use super::dialogs::{Chooser, Dialogs, Purpose};
use super::inspector::Inspector;
use super::mesh_list::MeshList;
use super::viewport::Viewport;
use super::{actions, menu, prompts, status_bar, theme, timeline, widgets};
use crate::editor::{Command, Editor, FileCommand, Origin, Outbox, PoseCommand, Request};
use crate::scene::Revision;

/// After a stall, playback carries on from where it was instead of leaping ahead.
const LONGEST_FRAME_SECS: f32 = 0.25;

pub struct App {
    pub editor: Editor,
    pub outbox: Outbox,
    pub viewport: Viewport,
    pub dialogs: Dialogs,
    pub panels: Panels,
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
    pub fn new(context: &eframe::CreationContext, origin: Origin, chooser: Chooser) -> Result<Self, String> {
        theme::install(&context.egui_ctx);
        let ctx = context.egui_ctx.clone();
        let mut editor = Editor::new(move || ctx.request_repaint());
        editor.apply(FileCommand::Open(origin));
        Ok(Self {
            editor,
            outbox: Outbox::default(),
            viewport: Viewport::new(
                context.wgpu_render_state.as_ref().ok_or("the window has no wgpu device")?,
            ),
            dialogs: Dialogs::new(chooser, context.egui_ctx.clone()),
            panels: Panels::default(),
            title: String::new(),
            may_close: false,
        })
    }

    fn follow_window(&mut self, ctx: &egui::Context) {
        if let Some(path) =
            ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            self.editor.apply(FileCommand::Open(Origin::File(path)));
        }
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.editor.apply(FileCommand::Quit);
        }
        match self.editor.take_request() {
            Some(Request::AskWhereToSave) => self.dialogs.ask(Purpose::SaveAs, &self.editor),
            Some(Request::Close) => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            None => {}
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

    fn show_panels(&mut self, ui: &mut Ui) {
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| menu::show(ui, self));
        let Self { editor, outbox, viewport, panels, .. } = self;
        Panel::bottom("status")
            .frame(theme::bar())
            .show(ui, |ui| status_bar::show(ui, editor, &viewport.under_pointer));
        let size = ui.available_size();
        let timeline = Panel::bottom("timeline").frame(theme::panel()).resizable(true);
        timeline
            .default_size(theme::TIMELINE_HEIGHT.max(size.y * 0.22))
            .size_range(90.0..=size.y * 0.6)
            .show(ui, |ui| {
                timeline::show(ui, editor, outbox);
                panels.curves.show(ui, editor, outbox);
            });
        let outliner = Panel::left("outliner").frame(theme::panel());
        outliner
            .default_size(theme::OUTLINER_WIDTH.max(size.x * 0.15))
            .size_range(170.0..=size.x * 0.3)
            .show(ui, |ui| {
                panels.meshes.show(ui, editor, outbox);
                panels.bones.show(ui, editor, outbox);
            });
        let inspector = Panel::right("inspector").frame(theme::panel());
        inspector
            .default_size(theme::INSPECTOR_WIDTH.max(size.x * 0.25))
            .size_range(theme::INSPECTOR_WIDTH - 20.0..=size.x * 0.5)
            .show(ui, |ui| {
                panels.inspector.show(ui, editor, viewport, outbox);
            });
        CentralPanel::no_frame().show(ui, |ui| viewport.show(ui, editor, panels.inspector.working(), outbox));
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        // Before a finished load can replace the scene that these commands name parts of.
        self.outbox.take().into_iter().for_each(|command| self.editor.apply(command));
        self.editor.poll();
        self.dialogs.poll(&mut self.editor);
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

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let rig = self.editor.character.scene.rig.revision;
        if self.panels.rig != rig {
            let inspector = Inspector::on_tab(self.panels.inspector.tab);
            self.panels = Panels { rig, inspector, ..Panels::default() };
        }
        let keys_are_taken = actions::keys_are_taken(ui.ctx(), &self.editor);
        self.show_panels(ui);
        prompts::show(ui.ctx(), &self.editor, &mut self.outbox);
        actions::run_shortcuts(ui.ctx(), self, keys_are_taken);
        // A dragged widget may have scrolled away, so the button says when a gesture is over.
        if self.editor.character.history.in_gesture() && !ui.input(|input| input.pointer.any_down()) {
            self.outbox.send(Command::EndGesture);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            ui.painter().rect_filled(ui.max_rect(), 0.0, theme::PLATE);
            widgets::advice(ui, ui.max_rect(), "Drop the file to open it");
        }
        if !self.outbox.is_empty() || self.editor.character.playback.playing {
            ui.ctx().request_repaint();
        }
    }
}
