//! Selecting keys in the plot, and dragging them or their tangents.

use egui::{PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::axis::TimeAxis;
use super::lane::{Lanes, Near, PlottedKey, REACH};
use crate::editor::{Command, EditCommand, PoseCommand};
use crate::model::ClipId;
use crate::ops::clips::{KeyAddress, KeyChange, KeyEdit};
use crate::ui::context::PanelContext;
use crate::ui::theme;

/// The length of a tangent's handle, in points.
const HANDLE_LENGTH: f32 = 30.0;
/// With more keys selected, their handles would hide the curves.
const MOST_HANDLES: usize = 6;
/// With more keys selected, only an even sample of them is marked.
const MOST_MARKS: usize = 4000;
/// A dragged handle stays this many points beside its key, so that the slope stays finite.
const LEAST_HANDLE_RUN: f32 = 2.0;

#[derive(Default)]
pub struct KeySelection {
    clip: Option<ClipId>,
    is_raw: bool,
    pub keys: Vec<KeyAddress>,
    drag: Option<Drag>,
}

struct Drag {
    kind: DragKind,
    start: Pos2,
    view: HeldView,
}

/// The plot as it was when a drag began.
#[derive(Clone)]
pub struct HeldView {
    pub times: [f64; 2],
    pub ranges: Vec<[f64; 2]>,
}

enum DragKind {
    Box,
    Keys {
        grabbed: KeyAddress,
        value_per_point: f64,
        moved_secs: f32,
    },
    Tangent {
        address: KeyAddress,
        is_leaving: bool,
    },
}

impl KeySelection {
    pub fn follow(&mut self, clip: ClipId, is_raw: bool) {
        if self.clip != Some(clip) || self.is_raw != is_raw {
            *self = Self {
                clip: Some(clip),
                is_raw,
                ..Self::default()
            };
        }
    }

    pub fn held_view(&self) -> Option<&HeldView> {
        self.drag.as_ref().map(|drag| &drag.view)
    }

    pub fn edit(&self, change: KeyChange) -> Option<EditCommand> {
        self.edit_of(self.keys.clone(), change)
    }

    fn edit_of(&self, keys: Vec<KeyAddress>, change: KeyChange) -> Option<EditCommand> {
        if keys.is_empty() {
            return None;
        }
        let clip = self.clip?;
        Some(EditCommand::Make(
            KeyEdit {
                clip,
                keys,
                is_raw: self.is_raw,
                change,
            }
            .into(),
        ))
    }

    /// Where the keys are now, which during a drag is not where they began.
    pub fn shown(&self) -> impl Iterator<Item = KeyAddress> {
        let secs = match self.drag {
            Some(Drag {
                kind: DragKind::Keys { moved_secs, .. },
                ..
            }) => moved_secs,
            _ => 0.0,
        };
        self.keys.iter().map(move |key| KeyAddress {
            time_secs: key.time_secs + secs,
            ..*key
        })
    }

    /// Limits a move in time so that no key ends up before time zero.
    pub fn room_to_move(&self, secs: f32) -> f32 {
        self.keys
            .iter()
            .map(|key| -key.time_secs)
            .fold(secs, f32::max)
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        lanes: &Lanes,
        axis: &TimeAxis,
        cx: &mut PanelContext,
    ) {
        let modifiers = ui.input(|input| input.modifiers);
        if self.drag.is_none() && !cx.editor.character.history.in_gesture() {
            self.keys.retain(|key| lanes.find(key).is_some());
        }
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.drag = None;
        }
        if response.drag_started_by(PointerButton::Primary)
            && let Some(start) = ui.input(|input| input.pointer.press_origin())
        {
            let view = HeldView {
                times: [axis.from_secs, axis.to_secs],
                ranges: lanes.ranges(),
            };
            self.drag = Some(Drag {
                kind: self.grab(start, lanes, axis),
                start,
                view,
            });
        }
        if let Some(pointer) = response.interact_pointer_pos() {
            if response.double_clicked() {
                self.add_key(lanes.nearest(pointer), axis, cx);
            } else if response.clicked() {
                self.click(
                    lanes.nearest(pointer),
                    axis.snapped_time_at(pointer.x),
                    modifiers.shift,
                    cx,
                );
            } else if response.dragged_by(PointerButton::Primary) {
                self.drag_to(pointer, modifiers, lanes, axis, cx);
            }
        }
        self.draw(ui, response.rect, lanes, axis);
        if !response.dragged() {
            self.release(
                ui.input(|input| input.pointer.latest_pos()),
                modifiers.shift,
                lanes,
            );
        }
    }

    fn grab(&mut self, at: Pos2, lanes: &Lanes, axis: &TimeAxis) -> DragKind {
        for (address, key) in self.with_handles(lanes) {
            if let Some((is_leaving, _)) =
                handles_of(&key, axis).find(|(_, end)| end.distance(at) <= REACH)
            {
                return DragKind::Tangent {
                    address,
                    is_leaving,
                };
            }
        }
        let Some(grabbed) = lanes.nearest(at).and_then(|near| key_address(&near)) else {
            return DragKind::Box;
        };
        if !self.keys.contains(&grabbed) {
            self.keys = vec![grabbed];
        }
        DragKind::Keys {
            grabbed,
            value_per_point: lanes.find(&grabbed).map_or(0.0, |key| key.value_per_point),
            moved_secs: 0.0,
        }
    }

    fn click(&mut self, near: Option<Near>, time_secs: f64, adds: bool, cx: &mut PanelContext) {
        let clicked = near.as_ref().and_then(key_address);
        let was_selected = clicked.is_some_and(|key| self.keys.contains(&key));
        if !adds {
            self.keys.clear();
        }
        if adds && was_selected {
            self.keys.retain(|&key| Some(key) != clicked);
        } else {
            self.keys.extend(clicked);
        }
        cx.send(PoseCommand::Seek(
            clicked.map_or(time_secs as f32, |key| key.time_secs),
        ));
    }

    fn add_key(&mut self, near: Option<Near>, axis: &TimeAxis, cx: &mut PanelContext) {
        let Some(near) = near else { return };
        let on_frame = near.track.address(axis.snapped_time_at(near.at.x).max(0.0));
        self.keys = Vec::from_iter(key_address(&near).or(on_frame));
        if let Some(edit) = self.edit(KeyChange::Add) {
            cx.send(edit);
        }
    }

    fn drag_to(
        &mut self,
        pointer: Pos2,
        modifiers: egui::Modifiers,
        lanes: &Lanes,
        axis: &TimeAxis,
        cx: &mut PanelContext,
    ) {
        let Some(drag) = &self.drag else { return };
        let edit = match drag.kind {
            DragKind::Box => None,
            DragKind::Keys {
                grabbed,
                value_per_point,
                ..
            } => {
                let offset = constrained(pointer - drag.start, modifiers.shift);
                let secs = self.dragged_secs(grabbed, offset.x, !modifiers.command, axis);
                if let Some(Drag {
                    kind: DragKind::Keys { moved_secs, .. },
                    ..
                }) = &mut self.drag
                {
                    *moved_secs = secs;
                }
                let by = (f64::from(-offset.y) * value_per_point) as f32;
                cx.send(PoseCommand::Seek(grabbed.time_secs + secs));
                self.edit(KeyChange::Move {
                    secs,
                    property: grabbed.property,
                    by,
                })
            }
            DragKind::Tangent {
                address,
                is_leaving,
            } => lanes.find(&address).and_then(|key| {
                let change = dragged_tangent(&key, is_leaving, pointer, modifiers.alt, axis);
                self.edit_of(vec![address], change)
            }),
        };
        if let Some(edit) = edit {
            cx.send(Command::Preview(edit));
        }
    }

    /// How far in time a drag of so many points moves the keys.
    fn dragged_secs(&self, grabbed: KeyAddress, points: f32, snaps: bool, axis: &TimeAxis) -> f32 {
        // A key that lies between two frames stays there until the pointer clearly leaves it.
        if points.abs() < REACH {
            return self.room_to_move(0.0);
        }
        let x = axis.x(f64::from(grabbed.time_secs)) + points;
        let time_secs = if snaps {
            axis.snapped_time_at(x)
        } else {
            axis.time_at(x)
        };
        self.room_to_move(time_secs as f32 - grabbed.time_secs)
    }

    fn release(&mut self, pointer: Option<Pos2>, adds: bool, lanes: &Lanes) {
        if self.drag.is_none() {
            return;
        }
        self.keys = self.shown().collect();
        if let Some(area) = self.dragged_box(pointer) {
            let boxed = lanes.keys_in(area);
            self.keys.retain(|key| adds && !boxed.contains(key));
            self.keys.extend(boxed);
        }
        self.drag = None;
    }

    fn dragged_box(&self, pointer: Option<Pos2>) -> Option<Rect> {
        let drag = self.drag.as_ref()?;
        match drag.kind {
            DragKind::Box => Some(Rect::from_two_pos(drag.start, pointer?)),
            _ => None,
        }
    }

    /// The selected keys whose tangents are drawn and can be dragged.
    fn with_handles<'a>(
        &self,
        lanes: &Lanes<'a>,
    ) -> impl Iterator<Item = (KeyAddress, PlottedKey<'a>)> {
        let count = if self.keys.len() <= MOST_HANDLES {
            self.keys.len()
        } else {
            0
        };
        self.shown()
            .take(count)
            .filter_map(|address| Some((address, lanes.find(&address)?)))
    }

    fn draw(&self, ui: &Ui, frame: Rect, lanes: &Lanes, axis: &TimeAxis) {
        let painter = ui.painter_at(frame);
        for (_, key) in self.with_handles(lanes) {
            for (_, end) in handles_of(&key, axis) {
                painter.line_segment([key.at, end], (1.0, theme::text()));
                painter.circle(end, 3.0, theme::well(), (1.2, theme::strong()));
            }
        }
        let marked = self.shown().step_by(self.keys.len() / MOST_MARKS + 1);
        for key in marked.filter_map(|address| lanes.find(&address)) {
            painter.circle(key.at, 3.8, theme::strong(), (1.2, key.track.colour()));
        }
        if let Some(area) = self.dragged_box(ui.input(|input| input.pointer.latest_pos())) {
            painter.rect(
                area,
                0.0,
                theme::accent().gamma_multiply(0.12),
                (1.0, theme::accent()),
                egui::StrokeKind::Inside,
            );
        }
    }
}

fn key_address(near: &Near) -> Option<KeyAddress> {
    near.key.and(near.track.address(near.time_secs))
}

fn constrained(offset: Vec2, to_one_axis: bool) -> Vec2 {
    if !to_one_axis {
        offset
    } else if offset.x.abs() > offset.y.abs() {
        vec2(offset.x, 0.0)
    } else {
        vec2(0.0, offset.y)
    }
}

/// The slopes that point one handle at the pointer. The other side follows unless `is_broken`.
fn dragged_tangent(
    key: &PlottedKey,
    is_leaving: bool,
    pointer: Pos2,
    is_broken: bool,
    axis: &TimeAxis,
) -> KeyChange {
    let forward = (pointer - key.at) * if is_leaving { 1.0 } else { -1.0 };
    let secs = axis.time_at(key.at.x + forward.x.max(LEAST_HANDLE_RUN)) - axis.time_at(key.at.x);
    let slope = (f64::from(-forward.y) * key.value_per_point / secs) as f32;
    let side = |is_dragged: bool| (is_dragged || !is_broken).then_some(slope);
    KeyChange::Slopes {
        arriving: side(!is_leaving),
        leaving: side(is_leaving),
    }
}

/// Gives, for each side of a cubic key, whether it is the leaving side and where its handle ends.
fn handles_of(key: &PlottedKey, axis: &TimeAxis) -> impl Iterator<Item = (bool, Pos2)> + use<> {
    let secs_per_point = axis.time_at(1.0) - axis.time_at(0.0);
    let at = key.at;
    let value_per_point = key.value_per_point;
    let slopes = if value_per_point > 0.0 {
        key.track.curve.slopes.get(key.key).copied()
    } else {
        None
    };
    slopes.into_iter().flat_map(move |slopes| {
        [false, true].map(|is_leaving| {
            let rise = slopes[usize::from(is_leaving)] * secs_per_point / value_per_point;
            let offset = vec2(1.0, -rise as f32).normalized() * HANDLE_LENGTH;
            (
                is_leaving,
                if is_leaving { at + offset } else { at - offset },
            )
        })
    })
}
