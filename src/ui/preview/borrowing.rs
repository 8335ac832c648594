//! The settings of Add Clips From File: which clips, and which bone follows which.

use egui::{Button, CollapsingHeader, ScrollArea, Ui};

use crate::editor::Character;
use crate::model::NodeId;
use crate::ops::clips::{Borrowing, pairable_nodes};
use crate::text::counted;
use crate::ui::{theme, widgets};

pub const BORROW_TIP: &str = "Play the clips of a .glb, .gltf, .vrm, .vrma or .fbx file on this \
    character, retargeted where the rigs differ";

const LIST_HEIGHT: f32 = 170.0;

pub fn settings(ui: &mut Ui, borrowing: &mut Borrowing, character: &Character) {
    let mut is_only_tried = !borrowing.is_kept;
    widgets::check(
        ui,
        &mut is_only_tried,
        "Only try them",
        "They serve to test the skin, and a save leaves them out",
    );
    borrowing.is_kept = !is_only_tried;
    let chosen = borrowing
        .is_chosen
        .iter()
        .filter(|&&is_chosen| is_chosen)
        .count();
    let title = format!(
        "{chosen} of {}",
        counted(borrowing.is_chosen.len(), "clip", "clips")
    );
    CollapsingHeader::new(title)
        .id_salt("clips")
        .show(ui, |ui| clips(ui, borrowing));

    let bones: Vec<NodeId> = character.scene.rig.bones().collect();
    let paired = bones
        .iter()
        .filter(|bone| borrowing.pairs.contains_key(bone))
        .count();
    let title = format!(
        "{paired} of {} paired",
        counted(bones.len(), "bone", "bones")
    );
    CollapsingHeader::new(title)
        .id_salt("pairs")
        .default_open(true)
        .show(ui, |ui| {
            let list = ScrollArea::vertical()
                .id_salt("pairs")
                .max_height(LIST_HEIGHT)
                .auto_shrink([false, true]);
            list.show_rows(ui, theme::ROW_HEIGHT, bones.len(), |ui, rows| {
                for &bone in &bones[rows] {
                    ui.horizontal(|ui| pair(ui, borrowing, bone, character));
                }
            });
        });
}

fn clips(ui: &mut Ui, borrowing: &mut Borrowing) {
    ui.horizontal(|ui| {
        for (label, is_chosen) in [("All", true), ("None", false)] {
            if widgets::button(ui, true, label, "Choose all the clips, or none") {
                borrowing.is_chosen.fill(is_chosen);
            }
        }
    });
    ScrollArea::vertical()
        .id_salt("clips")
        .max_height(LIST_HEIGHT)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for (clip, is_chosen) in borrowing.source.clips.iter().zip(&mut borrowing.is_chosen) {
                widgets::check(ui, is_chosen, &clip.label(), "Add this clip");
            }
        });
}

/// Shows a bone, and the menu that chooses which bone of the other file it follows.
fn pair(ui: &mut Ui, borrowing: &mut Borrowing, bone: NodeId, character: &Character) {
    let half = (ui.available_width() - theme::GAP * 3.0) / 2.0;
    ui.scope(|ui| {
        ui.set_width(half);
        widgets::bone(ui, character, bone, half - 16.0, theme::text());
    });
    let source = borrowing.source.clone();
    let driver = borrowing.pairs.get(&bone).copied();
    let name = |driver: Option<NodeId>| driver.map_or("None", |driver| source.nodes.label(driver));
    let colour = if driver.is_some() {
        theme::text()
    } else {
        theme::weak()
    };
    let button = Button::new(egui::RichText::new(name(driver)).color(colour))
        .truncate()
        .min_size(egui::vec2(half, 0.0))
        .right_text("…");
    let menu = egui::containers::menu::MenuButton::from_button(button);
    let (response, _) = menu.ui(ui, |ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            let nodes = pairable_nodes(&source).into_iter().map(Some);
            for option in std::iter::once(None).chain(nodes) {
                let item = ui
                    .add(Button::selectable(option == driver, name(option)))
                    .accessible_name(format!("Follow {}", name(option)));
                if item.clicked() {
                    borrowing.pair(bone, option);
                }
            }
        });
    });
    response
        .accessible_name(format!("Pair of {}", character.derived.names.of(bone)))
        .on_hover_text("The bone of the other file that this one follows");
}
