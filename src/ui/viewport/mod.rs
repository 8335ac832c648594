//! The 3D view: one or two panes under one camera.

mod annotations;
mod callback;
mod frame;
mod gizmo;
mod handles;
mod labels;
mod legend;
mod marquee;
mod navigate;
mod notices;
mod paint_options;
mod painting;
mod picking;
mod placing;
mod section;
mod select_options;
mod snapshot;
mod source_skeleton;
mod tool;
mod tool_bar;
mod view_bar;
mod view_override;

use egui::{Panel, Pos2, Rect, Response, Sense, Ui};
use frame::{BOXES, ShownBox};
use glam::{Vec2, Vec3};
use labels::Labels;
pub use paint_options::SYMMETRY_TIP;
pub use select_options::THROUGH_TIP;
pub use tool::{Shape, Tool, ToolKind};
pub use tool_bar::MIRROR_POSING_TIP;
pub use view_bar::X_RAY_TIP;
pub use view_override::OverrideOwner;

use super::calculator::Drawing;
use super::{edit_form, theme, widgets};
use crate::animation::Method;
use crate::editor::{Command, Editor, Outbox};
use crate::geometry::Bounds;
use crate::model::Revision;
use crate::render::{Camera, Look, Mode, Work};

/// What is remembered between starts.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ViewOptions {
    pub look: Look,
    bone_names: bool,
    /// The camera keeps up with a character that travels.
    pub follows: bool,
    pub tool: Tool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hides_trail: bool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            bone_names: false,
            follows: true,
            tool: Tool::default(),
            hides_trail: false,
        }
    }
}

pub struct Viewport {
    pub options: ViewOptions,
    pub camera: Camera,
    pub gizmo: gizmo::Gizmo,
    pub snapshot: snapshot::Snapshot,
    pub under_pointer: String,
    /// Whether a drag was under way in the last frame. Escape then cancels it, and leaves the
    /// selection.
    pub was_dragging: bool,
    /// The first pane, as last drawn.
    pub rect: Rect,
    pub side_by_side: bool,
    /// Whether the boxes of the bind pose, the current pose and the whole clip are shown.
    pub boxes: [bool; 3],
    /// Turn to the selection and frame it, once the size of the pane is known.
    will_inspect: bool,
    view_override: Option<view_override::ViewOverride>,
    /// Whether a file was being compared in the last frame.
    was_comparing: bool,
    /// The morph that was selected in the last frame.
    last_morph: Option<String>,
    last_tool: ToolKind,
    select_options: select_options::SelectOptions,
    /// The box that the section plane slides through.
    section_bounds: Bounds,
    /// What lay over the picture in the last frame, for labels to keep clear of.
    covered: Vec<Rect>,
    placing: placing::Placing,
    marquee: marquee::Marquee,
    painter: painting::Painter,
    feedback: callback::Feedback,
    /// The file and size that the camera was set up for.
    framed: Option<(Revision, f32)>,
    /// Where the character stood when the camera last went with it.
    followed: Option<Vec3>,
}

/// One picture on screen, with the camera that maps the world onto it.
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

    /// The function gives `None` for a point behind the eye.
    pub fn projector(&self) -> impl Fn(Vec3) -> Option<Pos2> + Sync + use<> {
        let project = self.camera.projector(self.size());
        let corner = self.rect.min;
        move |point| project(point).map(|at| corner + egui::vec2(at.x, at.y))
    }
}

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
            view_override: None,
            was_comparing: false,
            last_morph: None,
            last_tool: ToolKind::Select,
            select_options: Default::default(),
            section_bounds: Bounds::EMPTY,
            covered: Vec::new(),
            placing: Default::default(),
            marquee: Default::default(),
            painter: Default::default(),
            feedback: callback::install(state),
            framed: None,
            followed: None,
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        drawing: Option<&Drawing>,
        outbox: &mut Outbox,
    ) {
        Panel::top("toolbar")
            .frame(theme::panel_frame().inner_margin(4))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 5.0;
                view_bar::show(ui, self, editor, outbox);
                tool_bar::options(ui, self, editor, outbox);
            });
        let (_, whole) = ui.allocate_space(ui.available_size());
        let (left, right) = whole.split_left_right_at_x(whole.center().x.round());
        let halves = [(left, Method::Lbs), (right, Method::Dqs)];
        let layout = if self.side_by_side {
            &halves[..]
        } else {
            &[(whole, editor.settings.method)]
        };
        self.rect = layout[0].0;
        self.snapshot.area = whole;
        self.follow_editor(editor, outbox);

        let under_pointer = std::mem::take(&mut self.under_pointer);
        self.was_dragging = self.gizmo.is_dragging()
            || self.placing.is_dragging()
            || self.marquee.is_dragging()
            || self.painter.is_painting();
        // Both panes share the camera, so it must have moved before either is drawn.
        let mut responses = Vec::new();
        for (index, &(rect, method)) in layout.iter().enumerate() {
            let response = ui.interact(
                rect,
                egui::Id::unique(("pane", index)),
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
            responses.push(response);
        }
        let boxes = self.shown_boxes(editor);
        for (index, (&(rect, method), response)) in layout.iter().zip(responses).enumerate() {
            let pane = Pane {
                rect,
                camera: self.camera,
                method,
            };
            let painter = ui.painter_at(rect);
            painter.add(callback::shape(
                rect,
                index,
                self.frame(editor, &pane, &boxes, ui.pixels_per_point()),
            ));
            self.annotate(&painter, &pane, editor, drawing);
            let is_taken = source_skeleton::show(ui, &response, &pane, editor, outbox)
                || self
                    .placing
                    .show(ui, &response, &pane, editor, &self.options.look, outbox);
            if !is_taken {
                self.use_tool(ui, &response, &pane, editor, outbox);
            }
        }
        if self.side_by_side {
            ui.painter().vline(
                right.left(),
                whole.y_range(),
                egui::Stroke::new(2.0, theme::bar()),
            );
        }
        self.overlays(ui, whole, editor, &boxes);
        if self.under_pointer != under_pointer {
            ui.ctx().request_repaint();
        }
    }

    pub fn gpu_work(&self) -> Work {
        self.feedback.read().work
    }

    /// Keeps the camera and the view mode in step with the file, the comparison and the tool.
    fn follow_editor(&mut self, editor: &Editor, outbox: &mut Outbox) {
        self.track_character(editor);
        let is_comparing = editor.character.derived.analysis.compared.is_some();
        if is_comparing && !self.was_comparing {
            self.override_mode(OverrideOwner::Comparison, Mode::Error);
        } else if self.was_comparing && !is_comparing {
            self.end_override_of(OverrideOwner::Comparison);
        }
        self.was_comparing = is_comparing;
        let morph = &editor.character.view.selection.morph;
        if *morph != self.last_morph {
            self.last_morph.clone_from(morph);
            match morph {
                Some(_) if matches!(self.options.look.mode, Mode::Morph | Mode::Normals) => {}
                Some(_) => self.override_mode(OverrideOwner::Morph, Mode::Morph),
                None => self.end_override_of(OverrideOwner::Morph),
            }
        }
        let tool = self.options.tool.kind;
        if self.last_tool != tool {
            self.last_tool = tool;
            let shows_weights = matches!(
                self.options.look.mode,
                Mode::Blend | Mode::Strain | Mode::Joint
            );
            match tool {
                ToolKind::Paint if !shows_weights => {
                    self.override_mode(OverrideOwner::Painting, Mode::Joint)
                }
                ToolKind::Paint => {}
                ToolKind::Pose => self.gizmo.stays_while_painting = true,
                ToolKind::Select => self.end_override_of(OverrideOwner::Painting),
            }
        }
        if std::mem::take(&mut self.will_inspect) {
            self.inspect_selection(editor);
        }
        if self.options.look.mode == Mode::Shaded && editor.character.needs_textures() {
            outbox.send(Command::DecodeTextures);
        }
    }

    fn annotate(
        &self,
        painter: &egui::Painter,
        pane: &Pane,
        editor: &Editor,
        drawing: Option<&Drawing>,
    ) {
        let mut labels = Labels::new(painter, self.covered.clone());
        if self.side_by_side {
            let at = pane.rect.center_top() + egui::vec2(0.0, 8.0);
            labels.reserve(widgets::plate(
                painter,
                at,
                egui::Align2::CENTER_TOP,
                pane.method.label(),
                theme::strong(),
            ));
        }
        if !self.options.hides_trail {
            annotations::trail(painter, pane, editor);
        }
        match drawing {
            Some(drawing) => {
                annotations::blend_breakdown(painter, &mut labels, pane, editor, drawing)
            }
            None => annotations::rings(painter, pane, editor),
        }
        if self.options.bone_names {
            annotations::bone_names(&mut labels, pane, editor);
        }
    }

    fn overlays(&mut self, ui: &mut Ui, whole: Rect, editor: &Editor, boxes: &[ShownBox]) {
        self.covered.clear();
        self.covered.extend(legend::show(
            ui,
            whole,
            &mut self.options.look,
            editor,
            boxes,
        ));
        self.covered
            .push(annotations::axes(ui, whole, &mut self.camera));
        if !self.snapshot.is_pending() {
            self.covered
                .push(tool_bar::icons(ui, whole, &mut self.options.tool.kind));
        }
        let notices = self.notices(editor);
        if !notices.is_empty() {
            let at =
                whole.center_top() + egui::vec2(0.0, if self.side_by_side { 32.0 } else { 8.0 });
            let text = editor.character.derived.names.within(&notices.join("\n"));
            self.covered.push(widgets::plate(
                &ui.painter_at(whole),
                at,
                egui::Align2::CENTER_TOP,
                &text,
                theme::warning(),
            ));
        }
        if editor.is_opening() {
            ui.painter().rect_filled(whole, 0.0, theme::plate());
            widgets::advice(ui, whole, "Opening…");
        }
    }

    fn use_tool(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        outbox: &mut Outbox,
    ) {
        let options = &self.options;
        if !self.gizmo.is_shown(options.tool.kind) {
            self.gizmo.let_go();
        } else if self.gizmo.show(ui, response, pane, editor, outbox) && !self.painter.is_painting()
        {
            return;
        }
        let picks_bone = options.tool.kind == ToolKind::Pose
            || editor.shown_verdict().is_some()
            || editor
                .edit_preview()
                .is_some_and(|preview| preview.edits.iter().any(edit_form::takes_clicked_bones))
            || ui.input(|input| input.key_down(egui::Key::S));
        let description = match options.tool.kind {
            ToolKind::Paint if !picks_bone => self
                .painter
                .show(ui, response, pane, editor, options, outbox),
            ToolKind::Select
                if self
                    .marquee
                    .show(ui, response, pane, editor, options, outbox) =>
            {
                None
            }
            _ => picking::show(
                ui,
                response,
                pane,
                editor,
                &options.look,
                picks_bone,
                outbox,
            ),
        };
        self.under_pointer.extend(description);
    }
}
