//! The 3D view: one or two panes under one camera.

mod annotations;
mod callback;
mod gizmo;
mod legend;
mod loan;
mod marquee;
mod navigate;
mod painting;
mod picking;
mod snapshot;
mod tool;
mod toolbar;

pub use annotations::plate;
use egui::{Panel, Pos2, Rect, Sense, Ui};
pub use gizmo::Handle;
use glam::{Vec2, Vec3};
pub use loan::Borrower;
pub use tool::{Shape, Tool};

use super::calculator::Drawing;
use super::{theme, widgets};
use crate::editor::{Command, Editor, ErrorSource, Outbox};
use crate::pose::Method;
use crate::render::{Camera, Frame, Highlight, Look, Mode, Work};
use crate::scene::{Bounds, Revision, listed};

/// What is remembered between starts.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ViewOptions {
    pub look: Look,
    bone_names: bool,
    /// The camera keeps up with a character that travels.
    pub follows: bool,
    pub tool: Tool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { look: Look::default(), bone_names: false, follows: true, tool: Tool::default() }
    }
}

pub struct Viewport {
    pub options: ViewOptions,
    pub camera: Camera,
    pub gizmo: gizmo::Gizmo,
    pub snapshot: snapshot::Snapshot,
    pub under_pointer: String,
    /// Escape then cancels the drag, and leaves the selection.
    pub was_dragging: bool,
    /// The first pane, as last drawn.
    pub rect: Rect,
    pub side_by_side: bool,
    /// Those of the bind pose, the current pose and the whole clip.
    pub boxes: [bool; 3],
    /// Turn to the selection and frame it, once the commands now in the outbox have been applied.
    pub will_inspect: bool,
    loan: Option<loan::Loan>,
    /// Whether a file was being compared in the last frame.
    was_comparing: bool,
    marquee: marquee::Marquee,
    painter: painting::Painter,
    feedback: callback::Feedback,
    /// The file and size that the camera was set up for.
    framed: Option<(Revision, f32)>,
    followed: Option<Vec3>,
}

/// One picture on screen, and the way between its points and the world.
#[derive(Clone, Copy)]
pub struct Pane {
    pub rect: Rect,
    pub camera: Camera,
    pub method: Method,
}

impl Pane {
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.rect.width(), self.rect.height()).max(Vec2::ONE)
    }

    pub fn local(&self, at: Pos2) -> Vec2 {
        Vec2::new(at.x - self.rect.left(), at.y - self.rect.top())
    }

    /// `None` behind the eye.
    pub fn projector(&self) -> impl Fn(Vec3) -> Option<Pos2> + Sync + use<> {
        let (project, corner) = (self.camera.projector(self.size()), self.rect.min);
        move |point| project(point).map(|at| corner + egui::vec2(at.x, at.y))
    }
}

const BOXES: [(&str, &str, Vec3); 3] = [
    ("Bind-pose box", "The box that some engines cull by, unless told otherwise", Vec3::new(0.45, 0.8, 1.0)),
    ("Current box", "The box round the posed mesh", Vec3::new(0.5, 0.85, 0.4)),
    ("Clip box", "The box that holds the whole of the chosen clip", Vec3::new(0.96, 0.55, 0.75)),
];

impl Viewport {
    pub fn new(state: &egui_wgpu::RenderState, options: ViewOptions) -> Self {
        Self {
            options,
            camera: Camera::default(),
            gizmo: gizmo::Gizmo::default(),
            snapshot: snapshot::Snapshot::default(),
            under_pointer: String::new(),
            was_dragging: false,
            rect: Rect::from_min_size(Pos2::ZERO, egui::Vec2::splat(1.0)),
            side_by_side: false,
            boxes: [false; 3],
            will_inspect: false,
            loan: None,
            was_comparing: false,
            marquee: Default::default(),
            painter: Default::default(),
            feedback: callback::install(state),
            framed: None,
            followed: None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, drawing: Option<&Drawing>, outbox: &mut Outbox) {
        Panel::top("toolbar")
            .frame(theme::panel_frame().inner_margin(4))
            .show(ui, |ui| toolbar::show(ui, self, editor, outbox));
        let (_, whole) = ui.allocate_space(ui.available_size());
        let (left, right) = whole.split_left_right_at_x(whole.center().x.round());
        let halves = [(left, Method::Lbs), (right, Method::Dqs)];
        let layout = if self.side_by_side { &halves[..] } else { &[(whole, editor.settings.method)] };
        self.rect = layout[0].0;
        self.track_character(editor);
        let is_comparing = editor.character.analysis.compared.is_some();
        match (std::mem::replace(&mut self.was_comparing, is_comparing), is_comparing) {
            (false, true) => self.lend(Borrower::Comparison, Mode::Error),
            (true, false) => self.take_back(Borrower::Comparison),
            _ => {}
        }
        if outbox.is_empty() && std::mem::take(&mut self.will_inspect) {
            self.inspect_selection(editor);
        }
        if self.options.look.mode == Mode::Shaded && editor.character.needs_textures() {
            outbox.send(Command::DecodeTextures);
        }
        let under_pointer = std::mem::take(&mut self.under_pointer);
        self.was_dragging =
            self.gizmo.is_dragging() || self.marquee.is_dragging() || self.painter.is_painting();
        let responses: Vec<_> = layout
            .iter()
            .map(|&(rect, method)| {
                let response = ui.interact(
                    rect,
                    egui::Id::unique(("pane", method == layout[0].1)),
                    Sense::CLICK | Sense::DRAG,
                );
                response.widget_info(|| {
                    egui::WidgetInfo::labeled(
                        egui::Role::Canvas,
                        true,
                        format!("{} viewport", method.label()),
                    )
                });
                self.navigate(ui, &response, editor, method);
                response
            })
            .collect();
        let boxes = self.boxes(editor);
        for (index, (&(rect, method), response)) in layout.iter().zip(responses).enumerate() {
            let (pane, painter) = (Pane { rect, camera: self.camera, method }, ui.painter_at(rect));
            painter.add(callback::shape(
                rect,
                index,
                self.frame(editor, &pane, &boxes, ui.pixels_per_point()),
            ));
            if self.options.bone_names {
                annotations::bone_names(&painter, &pane, editor);
            }
            if drawing.is_none() {
                annotations::rings(&painter, &pane, editor);
            }
            drawing.into_iter().for_each(|drawing| annotations::working(&painter, &pane, editor, drawing));
            if !self.gizmo.show(ui, &response, &pane, editor, outbox) {
                self.use_tool(ui, &response, &pane, editor, outbox);
            }
            if self.side_by_side {
                annotations::plate(
                    &painter,
                    rect.center_top() + egui::vec2(0.0, 8.0),
                    egui::Align2::CENTER_TOP,
                    method.label(),
                    theme::strong(),
                );
                painter.vline(right.left(), rect.y_range(), egui::Stroke::new(2.0, theme::bar()));
            }
        }
        legend::show(ui, whole, &mut self.options.look, editor, &boxes);
        annotations::axes(ui, whole, &mut self.camera);
        annotations::notices(ui, whole, self.notices(editor));
        if editor.is_opening() {
            ui.painter().rect_filled(whole, 0.0, theme::plate());
            widgets::advice(ui, whole, "Opening…");
        }
        self.snapshot.area = whole;
        if self.under_pointer != under_pointer {
            ui.ctx().request_repaint();
        }
    }

    pub fn gpu_work(&self) -> Work {
        self.feedback.read().1
    }

    fn use_tool(
        &mut self,
        ui: &Ui,
        response: &egui::Response,
        pane: &Pane,
        editor: &Editor,
        outbox: &mut Outbox,
    ) {
        let options = &self.options;
        let paints = options.tool.paints && !ui.input(|input| input.key_down(egui::Key::S));
        if paints {
            self.under_pointer.extend(self.painter.show(ui, response, pane, editor, options, outbox));
        } else if !self.marquee.show(ui, response, pane, editor, options, outbox) {
            self.under_pointer.extend(picking::show(ui, response, pane, editor, &options.look, outbox));
        }
    }

    fn boxes(&self, editor: &Editor) -> Vec<(&'static str, Bounds, Vec3)> {
        let character = &editor.character;
        let measure: [&dyn Fn() -> Option<Bounds>; 3] = [
            &|| Some(character.bind_bounds()),
            &|| Some(editor.posed().bounds(&character.shown_parts())),
            &|| character.clip_bounds(&editor.workers, editor.settings.method),
        ];
        let wanted = BOXES.into_iter().zip(measure).zip(self.boxes).filter(|&(_, shown)| shown);
        wanted
            .filter_map(|(((name, _, colour), measure), _)| {
                Some((name, measure().filter(|bounds| !bounds.is_empty())?, colour))
            })
            .collect()
    }

    fn frame(
        &self,
        editor: &Editor,
        pane: &Pane,
        boxes: &[(&str, Bounds, Vec3)],
        px_per_point: f32,
    ) -> Frame {
        let character = &editor.character;
        let selection = &character.selection;
        Frame {
            scene: character.view.scene.clone(),
            distances: (self.options.look.mode == Mode::Error)
                .then(|| editor.distances(pane.method))
                .flatten(),
            pose: character.pose(),
            bind: character.bind.clone(),
            hues: character.hues.clone(),
            textures: character.textures.clone(),
            method: pane.method,
            visible: character.shown_parts(),
            bone: selection.bone,
            selected: match editor.soft_selection() {
                Some(soft) => Highlight {
                    revision: soft.revision,
                    vertices: soft.marks.0.clone(),
                    strengths: soft.marks.1.clone(),
                },
                None => Highlight {
                    revision: selection.revision,
                    vertices: selection.vertices.clone(),
                    strengths: Default::default(),
                },
            },
            boxes: boxes.iter().map(|&(_, bounds, colour)| (bounds, colour)).collect(),
            look: self.options.look.clone(),
            camera: pane.camera,
            model_size: character.size,
            size_px: (pane.size() * px_per_point).round().as_uvec2().to_array(),
            px_per_point,
        }
    }

    fn notices(&self, editor: &Editor) -> Vec<String> {
        let character = &editor.character;
        let mut notices = self.feedback.read().0;
        notices.extend(
            character
                .history
                .undo_label()
                .filter(|_| character.shows_before)
                .map(|label| format!("Before: {label}")),
        );
        if self.options.look.mode == Mode::Joint
            && character.selection.bone.is_none()
            && character.vertex_count > 0
        {
            notices.push("Choose a bone to see its weights: in the tree, or hold S and click.".to_owned());
        }
        notices.extend(self.loan_notice());
        let shown = character.shown_parts();
        let hidden = (0..shown.len()).filter(|&part| character.visible[part] && !shown[part]);
        let hidden: Vec<String> = hidden.map(|part| character.scene.rig.part_label(part)).collect();
        if !hidden.is_empty() {
            let names = listed(hidden.iter().map(String::as_str));
            notices.push(format!("The file hides {names} in this pose. The bind pose shows every mesh."));
        }
        let spec = &character.playback.spec;
        if !spec.offsets.is_empty() {
            let posed = listed(spec.offsets.keys().map(|&bone| character.scene.rig.nodes.label(bone)));
            notices.push(format!("Posed by hand: {posed}. Pose > Reset Posing takes it back."));
        }
        let shows_error = self.options.look.mode == Mode::Error;
        if let Some(compared) = character.analysis.compared.as_ref().filter(|compared| {
            shows_error && compared.comparison.counterpart(&character.playback.spec).is_none()
        }) {
            notices.push(format!("{} has no clip of this name.", compared.name));
        }
        let uses_dqs = self.side_by_side
            || editor.settings.method == Method::Dqs
            || (shows_error && matches!(editor.error_source(), ErrorSource::OtherMethod));
        if let Some(joint) =
            uses_dqs.then(|| character.pose().oddly_scaled_joint(&character.scene.rig)).flatten()
        {
            let name = character.scene.rig.nodes.label(joint);
            notices.push(format!("{name} is scaled unlike the other joints. Engines differ on scale under DQS, so this comparison is unreliable near it."));
        }
        notices
    }
}
