//! The handles of a previewed edit that moves a joint, a new bone or a prop. They ride on the
//! playing clip.

use egui::{Response, Ui};
use glam::{Mat4, Quat, Vec3};

use super::handles::{Grip, Handle, RADIUS, Shape, grip, starts_drag};
use super::{Pane, picking};
use crate::animation::{Pose, PoseSource};
use crate::editor::{Editor, Outbox, PreviewCommand};
use crate::model::{NodeId, dominant_bone};
use crate::ops::props::{degrees_of, turn_of};
use crate::ops::{Anchor, AnyEdit, Picking, Value};
use crate::render::Look;

/// Beside rings, the arrows are this many times as long as their radius, so that both can be
/// gripped.
const ARROWS_PAST_RINGS: f32 = 1.45;
/// The knob that scales points this way from the middle, clear of the arrows.
const KNOB_WAY: Vec3 = Vec3::new(-1.0, 1.0, 0.0);

#[derive(Default)]
pub struct Placing {
    drag: Option<Drag>,
}

struct Drag {
    pane: egui::Id,
    grip: Grip,
    /// The edit, its place and the length of an arrow as they were when the drag began.
    edit: AnyEdit,
    place: Vec3,
    arrow_metres: f32,
}

impl Placing {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns whether an edit is being placed, so that no tool should act.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        look: &Look,
        outbox: &mut Outbox,
    ) -> bool {
        let character = &editor.character;
        let placed = editor.edit_preview().and_then(|preview| {
            Some((
                preview.edits.first()?,
                preview.anchor(&character.scene.rig)?,
            ))
        });
        let Some((edit, Anchor { place, carrier })) = placed else {
            self.drag = None;
            return false;
        };
        let rest = Pose::new(&character.scene.rig, PoseSource::Rest);
        let posed_from_rest = |node: Option<NodeId>| {
            node.map_or(Mat4::IDENTITY, |node| {
                character.pose().world(node) * rest.world(node).inverse()
            })
        };
        let (shapes, arrow_metres) = shapes(
            edit,
            pane,
            posed_from_rest(carrier) * Mat4::from_translation(place),
        );
        let hovered = grip(ui, response, pane, &shapes);
        if starts_drag(ui, response)
            && let Some(grip) = hovered
        {
            self.drag = Some(Drag {
                pane: response.id,
                grip,
                edit: edit.clone(),
                place,
                arrow_metres,
            });
        }
        for shape in &shapes {
            shape.draw(
                ui,
                pane,
                self.drag.as_ref().map(|drag| drag.grip).or(hovered),
            );
        }
        let mut revised = None;
        if let Some(drag) = self.drag.as_ref().filter(|drag| drag.pane == response.id) {
            let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
            let amount = response
                .interact_pointer_pos()
                .map(|pointer| drag.grip.amount(pointer));
            revised = if is_given_up {
                Some(drag.edit.clone())
            } else {
                amount.map(|amount| drag.edit_at(amount))
            };
            if is_given_up || !response.dragged() {
                self.drag = None;
            }
        } else if response.clicked()
            && hovered.is_none()
            && let Some(hit) = response
                .hover_pos()
                .and_then(|pointer| picking::surface_under(pane, editor, look, pointer))
            && let Some(bone) = dominant_bone(&character.scene, hit.vertex)
        {
            let from_vertex = hit.point - character.posed(pane.method).at(hit.vertex);
            let clicked = rest.place(&character.scene, hit.vertex)
                + posed_from_rest(Some(bone))
                    .inverse()
                    .transform_vector3(from_vertex);
            revised = Some(at_click(edit, clicked, bone));
        }
        if let Some(revised) = revised.filter(|revised| revised != edit) {
            outbox.send(PreviewCommand::Revise(vec![revised]));
        }
        true
    }
}

/// The handles that the edit has parameters for, and the length of an arrow in metres.
fn shapes(edit: &AnyEdit, pane: &Pane, frame: Mat4) -> (Vec<Shape>, f32) {
    let origin = frame.w_axis.truncate();
    let radius = pane.camera.scale_at(origin, pane.size()) * RADIUS;
    let mut edit = edit.clone();
    let parameters = edit.parameters();
    let turns = parameters
        .iter()
        .any(|each| matches!(each.value, Value::Turn(_)));
    let arrow = if turns {
        ARROWS_PAST_RINGS * radius
    } else {
        radius
    };
    let three =
        |handle, length| [0, 1, 2].map(|axis| Shape::new(handle, axis, pane, &frame, length));
    let mut shapes = Vec::new();
    for parameter in parameters {
        match parameter.value {
            Value::Place(_) => shapes.extend(three(Handle::Move, arrow)),
            Value::Turn(_) => shapes.extend(three(Handle::Rotate, radius)),
            Value::Size(_) => {
                let way =
                    pane.camera.rotation() * Quat::from_rotation_arc(Vec3::X, KNOB_WAY.normalize());
                shapes.push(Shape::knob(
                    pane,
                    &Mat4::from_rotation_translation(way, origin),
                    arrow,
                ));
            }
            _ => {}
        }
    }
    (shapes, arrow)
}

/// The edit with its place on the skin that was clicked. A prop also hangs from the bone there.
fn at_click(edit: &AnyEdit, clicked: Vec3, bone: NodeId) -> AnyEdit {
    let mut edit = edit.clone();
    for parameter in edit.parameters() {
        match parameter.value {
            Value::Place(place) => *place = Some(clicked),
            Value::Node(node) if parameter.picking == Picking::ByClick => *node = Some(bone),
            _ => {}
        }
    }
    edit
}

impl Drag {
    fn edit_at(&self, amount: f32) -> AnyEdit {
        let axis = Vec3::AXES[self.grip.axis];
        let mut edit = self.edit.clone();
        for parameter in edit.parameters() {
            match (parameter.value, self.grip.handle) {
                (Value::Place(place), Handle::Move) => {
                    *place = Some(self.place + axis * amount * self.arrow_metres)
                }
                (Value::Turn(degrees), Handle::Rotate) => {
                    *degrees = degrees_of(Quat::from_axis_angle(axis, amount) * turn_of(*degrees))
                }
                (Value::Size(factor), Handle::Scale) => *factor *= amount.exp(),
                _ => {}
            }
        }
        edit
    }
}
