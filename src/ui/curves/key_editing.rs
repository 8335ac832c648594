//! Selecting keys in the plot, and dragging them or their tangents.

use egui::{PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::axis::TimeAxis;
use super::lane::{Lanes, Near, PlottedKey, REACH};
use crate::editor::{Command, Edit, PoseCommand};
use crate::model::ClipId;
use crate::ops::clips::{KeyAddress, KeyChange, KeyEdit};
use crate::ui::context::PanelContext;
use crate::ui::theme;

/// In points.
const HANDLE_LENGTH: f32 = 30.0;
/// With more keys selected, their handles would hide the curves.
const MOST_HANDLES: usize = 6;
const MOST_MARKS: usize = 4000;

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
        if (self.clip, self.is_raw) != (Some(clip), is_raw) {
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

    pub fn edit(&self, change: KeyChange) -> Option<Edit> {
        self.edit_of(self.keys.clone(), change)
    }

    fn edit_of(&self, keys: Vec<KeyAddress>, change: KeyChange) -> Option<Edit> {
        let clip = self.clip.filter(|_| !keys.is_empty())?;
        Some(Edit::Keys(KeyEdit {
            clip,
            keys,
            is_raw: self.is_raw,
            change,
        }))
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

    /// As far as asked, unless a key would then lie before time zero.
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
        if let Some(start) = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| response.drag_started_by(PointerButton::Primary))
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
        self.keys.retain(|&key| adds && Some(key) != clicked);
        self.keys
            .extend(clicked.filter(|_| !(adds && was_selected)));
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
                let way = constrained(pointer - drag.start, modifiers.shift);
                let x = axis.x(f64::from(grabbed.time_secs)) + way.x;
                let time_secs = if modifiers.command {
                    axis.time_at(x)
                } else {
                    axis.snapped_time_at(x)
                } as f32;
                // A key that lies between two frames stays there until the pointer clearly leaves
                // it.
                let secs = self.room_to_move(if way.x.abs() < REACH {
                    0.0
                } else {
                    time_secs - grabbed.time_secs
                });
                if let Some(Drag {
                    kind: DragKind::Keys { moved_secs, .. },
                    ..
                }) = &mut self.drag
                {
                    *moved_secs = secs;
                }
                let by = (f64::from(-way.y) * value_per_point) as f32;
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
                let way = (pointer - key.at) * if is_leaving { 1.0 } else { -1.0 };
                let secs = axis.time_at(key.at.x + way.x.max(2.0)) - axis.time_at(key.at.x);
                let slope = (f64::from(-way.y) * key.value_per_point / secs) as f32;
                // Alt breaks the tangent, and moves this side alone.
                let side = |is_this: bool| (is_this || !modifiers.alt).then_some(slope);
                self.edit_of(
                    vec![address],
                    KeyChange::Slopes {
                        arriving: side(!is_leaving),
                        leaving: side(is_leaving),
                    },
                )
            }),
        };
        if let Some(edit) = edit {
            cx.send(Command::Preview(edit));
        }
    }

    fn release(&mut self, pointer: Option<Pos2>, adds: bool, lanes: &Lanes) {
        if self.drag.is_none() {
            return;
        }
        self.keys = self.shown().collect();
        if let Some((
            Drag {
                kind: DragKind::Box,
                start,
                ..
            },
            pointer,
        )) = self.drag.take().zip(pointer)
        {
            let boxed = lanes.keys_in(Rect::from_two_pos(start, pointer));
            self.keys.retain(|key| adds && !boxed.contains(key));
            self.keys.extend(boxed);
        }
    }

    fn with_handles<'a>(
        &self,
        lanes: &Lanes<'a>,
    ) -> impl Iterator<Item = (KeyAddress, PlottedKey<'a>)> {
        self.shown()
            .filter(|_| self.keys.len() <= MOST_HANDLES)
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
        if let (
            Some(Drag {
                kind: DragKind::Box,
                start,
                ..
            }),
            Some(pointer),
        ) = (&self.drag, ui.input(|input| input.pointer.latest_pos()))
        {
            let area = Rect::from_two_pos(*start, pointer);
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

fn constrained(way: Vec2, to_one_axis: bool) -> Vec2 {
    match (to_one_axis, way.x.abs() > way.y.abs()) {
        (false, _) => way,
        (true, true) => vec2(way.x, 0.0),
        (true, false) => vec2(0.0, way.y),
    }
}

/// For each side of a cubic key: whether it is the leaving one, and where its handle ends.
fn handles_of(key: &PlottedKey, axis: &TimeAxis) -> impl Iterator<Item = (bool, Pos2)> + use<> {
    let secs_per_point = axis.time_at(1.0) - axis.time_at(0.0);
    let (at, value_per_point) = (key.at, key.value_per_point);
    let slopes = key
        .track
        .curve
        .slopes
        .get(key.key)
        .copied()
        .filter(|_| value_per_point > 0.0);
    slopes.into_iter().flat_map(move |slopes| {
        [false, true].map(|is_leaving| {
            let rise = slopes[usize::from(is_leaving)] * secs_per_point / value_per_point;
            let way = vec2(1.0, -rise as f32).normalized() * HANDLE_LENGTH;
            (is_leaving, if is_leaving { at + way } else { at - way })
        })
    })
}
