//! A VRM's map of bones, on a figure that faces the user.

use egui::{Align2, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::node_menu;
use crate::anatomy::{BodyPart, Role, vrm};
use crate::animation::BodySide;
use crate::editor::Character;
use crate::model::{Humanoid, NodeId};
use crate::ops::RoleChanges;
use crate::ui::{theme, widgets};

/// The figure is drawn on a grid of this size, whose origin is at the top of its middle.
const GRID: Vec2 = vec2(28.0, 17.0);
const WIDEST: f32 = 300.0;

/// `clicked` is a bone that the user has just selected. It gets the chosen role.
pub fn show(
    ui: &mut Ui,
    changes: &mut RoleChanges,
    clicked: Option<NodeId>,
    character: &Character,
) {
    let rig = &character.scene.rig;
    let Some(map) = &*rig.humanoid else { return };
    widgets::check(
        ui,
        &mut changes.fills_in,
        "Fill in from the shape of the body",
        "Give a bone to each part that lacks one, or has a wrong one",
    );
    let id = ui.scope_id().with("role");
    let mut chosen = ui.data(|data| data.get_temp::<Role>(id));
    figure(ui, map, &mut chosen, character);
    let Some(role) = chosen else {
        widgets::note(ui, "Click a part of the figure, and then its bone.");
        return;
    };
    ui.data_mut(|data| data.insert_temp(id, role));
    let name = vrm::spelled(role, map.is_version_0);
    let mapped = changes
        .given
        .get(&name)
        .copied()
        .unwrap_or(map.node_of(&name));
    let mut node = clicked.or(mapped);
    ui.horizontal(|ui| {
        widgets::heading(ui, &name);
        if widgets::button(
            ui,
            node.is_some(),
            "Clear",
            "Leave this part without a bone",
        ) {
            node = None;
        }
        node_menu(
            ui,
            "The bone of this part",
            &mut node,
            ("Click its bone", rig.present_nodes().collect()),
            character,
        );
    });
    if node != mapped {
        changes.given.insert(name, node);
    }
}

fn figure(ui: &mut Ui, map: &Humanoid, chosen: &mut Option<Role>, character: &Character) {
    let unit = ui.available_width().min(WIDEST) / GRID.x;
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), GRID.y * unit));
    let on_screen = |role: Role| -> Pos2 {
        let sign = if role.side == Some(BodySide::Right) {
            -1.0
        } else {
            1.0
        };
        rect.center_top() + spot(role.part) * vec2(sign, 1.0) * unit
    };
    let painter = ui.painter();
    let roles = vrm::all_roles();
    for &role in &roles {
        if let Some(above) = drawn_from(role) {
            painter.line_segment(
                [on_screen(above), on_screen(role)],
                Stroke::new(2.0, theme::control_hover()),
            );
        }
    }
    for (anchor, label) in [
        (Align2::LEFT_TOP, "Its right"),
        (Align2::RIGHT_TOP, "Its left"),
    ] {
        painter.text(
            anchor.pos_in_rect(&rect),
            anchor,
            label,
            theme::SMALL,
            theme::weak(),
        );
    }
    let required = vrm::required(map);
    let faults = vrm::conflicts(map, &character.scene.rig.nodes);
    for role in roles {
        let name = vrm::spelled(role, map.is_version_0);
        let node = map.node_of(&name);
        let is_small = matches!(
            role.part,
            BodyPart::Finger { .. } | BodyPart::Eye | BodyPart::Jaw
        );
        let radius = unit * if is_small { 0.3 } else { 0.45 };
        let at = on_screen(role);
        match node {
            Some(node) if faults.iter().any(|fault| fault.nodes.contains(&node)) => {
                painter.circle_filled(at, radius, theme::error())
            }
            Some(_) => painter.circle_filled(at, radius, theme::accent()),
            None if required.contains(&name) => {
                painter.circle(at, radius, theme::plate(), Stroke::new(1.5, theme::error()))
            }
            None => painter.circle(at, radius, theme::plate(), Stroke::new(1.0, theme::weak())),
        };
        if *chosen == Some(role) {
            painter.circle_stroke(at, radius + 2.5, Stroke::new(1.5, theme::strong()));
        }
        let response = ui.interact(
            Rect::from_center_size(at, Vec2::splat(2.6 * radius)),
            ui.scope_id().with(&name),
            Sense::CLICK,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let bone = node.map_or("no bone", |node| character.derived.names.of(node));
        if response.on_hover_text(format!("{name}: {bone}")).clicked() {
            *chosen = Some(role);
        }
    }
}

/// Where a part of the left side is on the grid.
fn spot(part: BodyPart) -> Vec2 {
    match part {
        BodyPart::Eye => vec2(0.8, 0.6),
        BodyPart::Head => vec2(0.0, 1.4),
        BodyPart::Jaw => vec2(1.1, 2.1),
        BodyPart::Neck => vec2(0.0, 2.9),
        BodyPart::UpperChest => vec2(0.0, 4.3),
        BodyPart::Chest => vec2(0.0, 5.7),
        BodyPart::Spine => vec2(0.0, 7.1),
        BodyPart::Hips => vec2(0.0, 8.5),
        BodyPart::Shoulder => vec2(1.4, 3.9),
        BodyPart::UpperArm => vec2(2.9, 4.1),
        BodyPart::LowerArm => vec2(5.9, 4.3),
        BodyPart::Hand => vec2(8.9, 4.5),
        BodyPart::UpperLeg => vec2(1.3, 9.5),
        BodyPart::LowerLeg => vec2(1.5, 12.5),
        BodyPart::Foot => vec2(1.6, 15.4),
        BodyPart::Toes => vec2(2.7, 16.3),
        BodyPart::Finger { finger, joint } => vec2(10.9 + joint as f32, 2.5 + finger as f32),
    }
}

/// The role from which a line leads to this one.
fn drawn_from(role: Role) -> Option<Role> {
    let on_side = |part| Some(Role { part, ..role });
    let in_middle = |part| Some(Role::middle(part));
    match role.part {
        BodyPart::Hips => None,
        BodyPart::Spine | BodyPart::UpperLeg => in_middle(BodyPart::Hips),
        BodyPart::Chest => in_middle(BodyPart::Spine),
        BodyPart::UpperChest => in_middle(BodyPart::Chest),
        BodyPart::Neck | BodyPart::Shoulder => in_middle(BodyPart::UpperChest),
        BodyPart::Head => in_middle(BodyPart::Neck),
        BodyPart::Eye | BodyPart::Jaw => in_middle(BodyPart::Head),
        BodyPart::UpperArm => on_side(BodyPart::Shoulder),
        BodyPart::LowerArm => on_side(BodyPart::UpperArm),
        BodyPart::Hand => on_side(BodyPart::LowerArm),
        BodyPart::LowerLeg => on_side(BodyPart::UpperLeg),
        BodyPart::Foot => on_side(BodyPart::LowerLeg),
        BodyPart::Toes => on_side(BodyPart::Foot),
        BodyPart::Finger { joint: 0, .. } => on_side(BodyPart::Hand),
        BodyPart::Finger { finger, joint } => on_side(BodyPart::Finger {
            finger,
            joint: joint - 1,
        }),
    }
}
