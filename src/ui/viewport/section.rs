//! Places the section plane, which cuts the character open.

use egui::{Button, Ui};
use glam::Vec3;

use super::Viewport;
use crate::editor::{CutawayCommand, Editor, Outbox};
use crate::geometry::Bounds;
use crate::spatial::Plane;
use crate::ui::widgets;
use crate::ui::widgets::Number;

/// The plane starts this far in front of the selection, as a share of the character's size.
const CLEARANCE_SHARE: f32 = 1e-3;
/// Two normals whose dot product is above this point the same way.
const PARALLEL_COSINE: f32 = 0.9999;
/// Dragging the depth field this many points cuts through the whole character.
const DRAG_POINTS_THROUGH: f32 = 600.0;

impl Viewport {
    pub fn toggle_section(&mut self, editor: &Editor, outbox: &mut Outbox) {
        let is_off = editor.character.view.cutaway.section.is_none();
        let plane = is_off.then(|| self.plane_facing(self.camera.backward(), editor));
        outbox.send(CutawayCommand::Section(plane));
    }

    /// Places a plane just in front of the selection or, without one, through the middle.
    fn plane_facing(&mut self, normal: Vec3, editor: &Editor) -> Plane {
        let character = &editor.character;
        let posed = editor.posed();
        self.section_bounds = Bounds::of(character.framing_points(&posed));
        let selected = character
            .view
            .selection
            .vertices
            .iter()
            .map(|&vertex| normal.dot(posed.at(vertex)));
        let in_front = selected
            .reduce(f32::max)
            .map(|nearest| nearest + character.derived.size * CLEARANCE_SHARE);
        let at_bone = character
            .view
            .selection
            .bone
            .map(|bone| normal.dot(character.pose().origin(bone)));
        Plane {
            normal,
            offset: in_front
                .or(at_bone)
                .unwrap_or(normal.dot(self.section_bounds.centre())),
        }
    }

    pub(super) fn section_menu(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let before = editor.character.view.cutaway.section;
        let mut section = before;
        let button = Button::new("Section").selected(before.is_some());
        widgets::options_menu(
            ui,
            button,
            "Cut the character open with a plane (C)",
            |ui| {
                ui.set_width(340.0);
                widgets::labelled(ui, "Cut from", |ui| {
                    self.direction(ui, &mut section, editor)
                });
                if let Some(plane) = &mut section {
                    widgets::labelled(ui, "Depth", |ui| depth(ui, plane, &self.section_bounds));
                }
            },
        );
        if section != before {
            outbox.send(CutawayCommand::Section(section));
        }
    }

    fn direction(&mut self, ui: &mut Ui, section: &mut Option<Plane>, editor: &Editor) {
        let front = editor.character.derived.sides.front;
        ui.spacing_mut().item_spacing.x = 1.0;
        if widgets::chip(ui, section.is_none(), "Off", "Show the whole character") {
            *section = None;
        }
        for (label, normal, tip) in [
            ("Front", front, "Cut away the character's front"),
            (
                "Side",
                Vec3::Y.cross(front),
                "Cut away the character's left side",
            ),
            ("Top", Vec3::Y, "Cut away the top"),
            (
                "View",
                self.camera.backward(),
                "Cut away what is nearest to you",
            ),
        ] {
            let is_chosen =
                section.is_some_and(|plane| plane.normal.dot(normal).abs() > PARALLEL_COSINE);
            if widgets::chip(ui, is_chosen, label, tip) {
                *section = Some(self.plane_facing(normal, editor));
            }
        }
        ui.add_space(6.0);
        if widgets::button(ui, section.is_some(), "Flip", "Cut away the other side") {
            *section = section.map(|plane| Plane {
                normal: -plane.normal,
                offset: -plane.offset,
            });
        }
    }
}

/// Edits the depth of the cut, counted from where the plane first touches the box round the
/// character.
fn depth(ui: &mut Ui, plane: &mut Plane, bounds: &Bounds) {
    let offsets = bounds.corners().map(|corner| plane.normal.dot(corner));
    let nearest = offsets.into_iter().fold(f32::MIN, f32::max);
    let whole_mm = (nearest - offsets.into_iter().fold(f32::MAX, f32::min)) * 1000.0;
    if !whole_mm.is_finite() {
        return;
    }
    let before_mm = (nearest - plane.offset) * 1000.0;
    let mut depth_mm = before_mm;
    let number = Number::new("How deep the plane cuts", before_mm)
        .range(0.0..=whole_mm)
        .steps(whole_mm / DRAG_POINTS_THROUGH, 0)
        .suffix(" mm");
    widgets::slide(ui, number, &mut depth_mm, false);
    if depth_mm != before_mm {
        plane.offset = nearest - depth_mm / 1000.0;
    }
}
