//! Posing by typed numbers, test motions and morph sliders.

use egui::Ui;
use glam::{EulerRot, Quat, Vec3};

use super::theme;
use super::viewport::{Handle, Viewport};
use super::widgets::{self, Number};
use crate::editor::{Editor, Outbox, PoseCommand};
use crate::pose::{Motion, MotionKind};
use crate::render::AXIS_COLOURS;
use crate::scene::{NodeId, Transform};

const LABEL_WIDTH: f32 = 56.0;

#[derive(Default)]
pub struct PosePanel {
    /// The angles as typed. Read back from the rotation, those past 90 degrees would jump.
    typed: (Quat, Vec3),
}

impl PosePanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, viewport: &mut Viewport, outbox: &mut Outbox) {
        let character = &editor.character;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match character.selection.bone {
                Some(bone) => self.joint(ui, editor, bone, viewport, outbox),
                None => _ = ui.label("Select a bone, in the tree or the viewport, to pose or test it."),
            }
            ui.horizontal(|ui| {
                let posed = character
                    .selection
                    .bone
                    .filter(|bone| character.playback.spec.offsets.contains_key(bone));
                if let Some(bone) =
                    widgets::button(ui, posed.is_some(), "Reset joint", "Take back the posing of this joint")
                        .then_some(posed)
                        .flatten()
                {
                    outbox.send(PoseCommand::Offset(bone, Transform::IDENTITY));
                }
                if widgets::button(
                    ui,
                    character.playback.is_posed_by_hand(),
                    "Reset all",
                    "Take back all posing, morph sliders and the test motion",
                ) {
                    outbox.send(PoseCommand::ResetAll);
                }
                widgets::note(ui, "Posing is never saved to the file.");
            });
            ui.separator();
            motions(ui, editor, viewport, outbox);
            morphs(ui, editor, outbox);
        });
    }

    fn joint(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        bone: NodeId,
        viewport: &mut Viewport,
        outbox: &mut Outbox,
    ) {
        let character = &editor.character;
        let rig = &character.scene.rig;
        ui.horizontal(|ui| {
            widgets::swatch(ui, widgets::bone_colour(character, Some(bone)));
            widgets::name(ui, rig.nodes.label(bone), ui.available_width(), theme::strong());
        });
        let before = character.playback.spec.offsets.get(&bone).copied().unwrap_or(Transform::IDENTITY);
        if self.typed.0 != before.rotation {
            self.typed =
                (before.rotation, Vec3::from(before.rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees));
        }
        let parent_scale = rig.nodes[bone]
            .parent
            .map_or(1.0, |parent| character.pose().world(parent).x_axis.length().max(1e-6));
        let (mut offset, mut degrees) = (before, self.typed.1);
        for (handle, label, tip, values, per_point, decimals, suffix) in [
            (
                Handle::Rotate,
                "Rotate",
                "Show the rings that turn the joint about its own axes",
                &mut degrees,
                0.5,
                1,
                "°",
            ),
            (
                Handle::Move,
                "Move",
                "Show the arrows that move the joint. The numbers are in its parent's space",
                &mut offset.translation,
                character.size / parent_scale * 1e-3,
                3,
                "",
            ),
            (
                Handle::Scale,
                "Scale",
                "Show the handles that scale the joint along its own axes",
                &mut offset.scale,
                0.005,
                3,
                "",
            ),
        ] {
            ui.horizontal(|ui| {
                let button = egui::Button::new(label)
                    .selected(viewport.gizmo.handle == handle)
                    .min_size(egui::vec2(LABEL_WIDTH + 6.0, 0.0));
                if ui.add(button).on_hover_text(tip).clicked() {
                    viewport.gizmo.handle = handle;
                }
                let width = (ui.available_width() - 3.0 * theme::GAP) / 3.0;
                for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                    let corner = ui.cursor().left_top();
                    Number::new(&format!("{label} {name}"), values[axis])
                        .steps(per_point, decimals)
                        .suffix(suffix)
                        .width(width)
                        .edit(ui, &mut values[axis]);
                    let (at, colour) = (
                        corner + egui::vec2(5.0, theme::ROW_HEIGHT / 2.0),
                        theme::colour(AXIS_COLOURS[axis]),
                    );
                    ui.painter().text(at, egui::Align2::LEFT_CENTER, name, theme::SMALL, colour);
                }
            });
        }
        if degrees != self.typed.1 {
            let [x, y, z] = degrees.to_array().map(f32::to_radians);
            offset.rotation = Quat::from_euler(EulerRot::XYZEx, x, y, z);
            self.typed = (offset.rotation, degrees);
        }
        if offset != before {
            outbox.send(PoseCommand::Offset(bone, offset));
        }
    }
}

fn motions(ui: &mut Ui, editor: &Editor, viewport: &mut Viewport, outbox: &mut Outbox) {
    let character = &editor.character;
    let (bone, running) = (character.selection.bone, character.playback.spec.motion);
    widgets::heading(ui, "Test motions");
    ui.horizontal(|ui| {
        for (kind, label, tip) in [
            (bone.map(MotionKind::Bend), "Bend", "Fold the selected joint about its hinge, like an elbow"),
            (bone.map(MotionKind::Twist), "Twist", "Turn the selected bone about its length, like a forearm"),
            (
                bone.map(MotionKind::Sweep),
                "Sweep",
                "Swing the selected joint both ways about each of its axes",
            ),
            (
                Some(MotionKind::Travel { radius: character.size * 2.0 }),
                "Root motion",
                "Carry the whole character round a circle. Sums that miss 1 show as it leaves the origin",
            ),
        ] {
            let is_running = kind.is_some() && kind == running.map(|motion| motion.kind);
            if ui.add_enabled_ui(kind.is_some(), |ui| widgets::chip(ui, is_running, label, tip)).inner {
                outbox.send(PoseCommand::Motion(kind.filter(|_| !is_running).map(Motion::new)));
            }
        }
    });
    ui.horizontal(|ui| {
        widgets::check(
            ui,
            &mut viewport.options.follows,
            "Camera follows",
            "Keep the character in view while it travels, in a clip or a test motion",
        );
        if let Some(motion) = running.filter(|motion| !matches!(motion.kind, MotionKind::Travel { .. })) {
            ui.label("Reach");
            if let Some(change) = Number::new("How far the joint turns", motion.reach_degrees)
                .range(-180.0..=180.0)
                .steps(0.5, 0)
                .suffix("°")
                .show(ui)
            {
                outbox.send(PoseCommand::Motion(Some(Motion { reach_degrees: change.value, ..motion })));
            }
        }
    });
}

fn morphs(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let (rig, pose) = (&editor.character.scene.rig, editor.character.pose());
    let holders: Vec<(NodeId, usize)> = rig
        .nodes
        .iter()
        .filter_map(|(id, node)| Some((id, node.mesh.filter(|_| !node.morph_weights.is_empty())?)))
        .collect();
    if holders.is_empty() {
        return;
    }
    ui.separator();
    widgets::heading(ui, "Morph targets");
    for &(node, mesh) in &holders {
        let header =
            egui::CollapsingHeader::new(rig.nodes.label(node)).id_salt(node).default_open(holders.len() == 1);
        header
            .show(ui, |ui| {
                for (target, &weight) in pose.morph_weights[node.index()].iter().enumerate() {
                    let name = rig.meshes[mesh]
                        .morph_names
                        .get(target)
                        .cloned()
                        .unwrap_or_else(|| format!("target {target}"));
                    ui.horizontal(|ui| {
                        let free = ui.available_width() - 84.0;
                        widgets::name(ui, &name, free * 0.5, theme::text());
                        ui.spacing_mut().slider_width = free * 0.5;
                        let mut changed = weight;
                        let slider = egui::Slider::new(&mut changed, 0.0..=1.0)
                            .show_value(false)
                            .clamping(egui::SliderClamping::Edits);
                        ui.add(slider)
                            .accessible_name(format!("Slide {name}"))
                            .on_hover_text("How much of this shape to add");
                        Number::new(&format!("Morph {name}"), changed)
                            .range(-10.0..=10.0)
                            .edit(ui, &mut changed);
                        if changed != weight {
                            outbox.send(PoseCommand::MorphWeight { node, target, weight: changed });
                        }
                    });
                }
            })
            .header_response
            .on_hover_text("The morph targets of this mesh");
    }
}
