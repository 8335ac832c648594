//! Chooses a further bone for a vertex.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Ui};

use crate::editor::Character;
use crate::model::{JointSlot, Skin, VertexId};
use crate::ui::theme;

pub fn influence_menu(
    ui: &mut Ui,
    character: &Character,
    vertex: VertexId,
    skin: &Skin,
    filter: &mut String,
) -> Option<JointSlot> {
    let config = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    let (response, menu) = MenuButton::new("Add influence")
        .config(config)
        .ui(ui, |ui| {
            ui.set_width(220.0);
            ui.add(egui::TextEdit::singleline(filter).hint_text("Filter"))
                .accessible_name("Filter influences")
                .request_focus();
            let chosen = list(
                ui,
                character,
                vertex,
                &offered(character, vertex, skin, &filter.to_lowercase()),
            );
            if chosen.is_some() {
                filter.clear();
                ui.close();
            }
            chosen
        });
    response.on_hover_text("Let another bone move this vertex. The nearest bones are listed first");
    menu?.inner
}

/// The bones that the vertex lacks, nearest first.
fn offered(character: &Character, vertex: VertexId, skin: &Skin, wanted: &str) -> Vec<JointSlot> {
    let row = character.scene.row(vertex);
    let position = character.scene.rig.position(vertex);
    let mut slots: Vec<JointSlot> = (0..skin.joints.len())
        .map(|slot| JointSlot(slot as u16))
        .collect();
    slots.retain(|&slot| {
        row.weight_of(slot) == 0.0
            && character
                .slot_name(vertex.part(), slot)
                .to_lowercase()
                .contains(wanted)
    });
    slots.sort_by_cached_key(|slot| {
        let head = skin.joint_from_mesh[slot.index()]
            .inverse()
            .w_axis
            .truncate();
        // The bits of a float that is not negative sort as the float does.
        head.distance(position).abs().to_bits()
    });
    slots
}

fn list(
    ui: &mut Ui,
    character: &Character,
    vertex: VertexId,
    offered: &[JointSlot],
) -> Option<JointSlot> {
    let is_confirmed = ui.input(|input| input.key_pressed(egui::Key::Enter));
    let mut chosen = if is_confirmed {
        offered.first().copied()
    } else {
        None
    };
    egui::ScrollArea::vertical().max_height(240.0).show_rows(
        ui,
        theme::ROW_HEIGHT,
        offered.len(),
        |ui, shown| {
            for &slot in &offered[shown] {
                let name = character.slot_name(vertex.part(), slot);
                if ui
                    .add(Button::new(&name).truncate())
                    .accessible_name(format!("Add {name}"))
                    .clicked()
                {
                    chosen = Some(slot);
                }
            }
        },
    );
    chosen
}
