//! The settings of Add Clips From File: which clips, and which bone follows which.

use egui::{Button, CollapsingHeader, RichText, ScrollArea, Ui};

use crate::anatomy::pairable_nodes;
use crate::editor::{Character, write_whole};
use crate::model::{NodeId, Rig};
use crate::ops::clips::{Borrowing, Lender, PairMap};
use crate::text::counted;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::dialogs::Purpose;
use crate::ui::{theme, widgets};

pub const BORROW_TIP: &str = "Play the clips of .glb, .gltf, .vrm, .vrma, .fbx or .bvh files \
    on this character, \
 retargeted where the rigs differ";

const LIST_HEIGHT: f32 = 170.0;

pub fn settings(ui: &mut Ui, borrowing: &mut Borrowing, cx: &mut PanelContext) {
    let mut is_only_tried = !borrowing.is_kept;
    widgets::check(
        ui,
        &mut is_only_tried,
        "Only try them",
        "They serve to test the skin, and a save leaves them out",
    );
    borrowing.is_kept = !is_only_tried;
    let choices = || {
        borrowing
            .lenders
            .iter()
            .flat_map(|lender| &lender.is_chosen)
    };
    let chosen = choices().filter(|&&is_chosen| is_chosen).count();
    let title = format!(
        "{chosen} of {}",
        counted(choices().count(), "clip", "clips")
    );
    CollapsingHeader::new(title)
        .id_salt("clips")
        .show(ui, |ui| clips(ui, &mut borrowing.lenders));
    let shown = cx
        .editor
        .shown_verdict()
        .map_or(0, |verdict| verdict.source.0);
    if let Some(lender) = borrowing.lenders.get(shown).cloned() {
        pairs(ui, borrowing, &lender, cx);
    }
}

fn clips(ui: &mut Ui, lenders: &mut [Lender]) {
    ui.horizontal(|ui| {
        for (label, is_chosen) in [("All", true), ("None", false)] {
            if widgets::button(ui, true, label, "Choose all the clips, or none") {
                for lender in lenders.iter_mut() {
                    lender.is_chosen.fill(is_chosen);
                }
            }
        }
    });
    ScrollArea::vertical()
        .id_salt("clips")
        .max_height(LIST_HEIGHT)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for lender in lenders {
                let tip = format!("Add this clip of {}", lender.name);
                for clip in 0..lender.is_chosen.len() {
                    let name = lender.clip_name(clip);
                    widgets::check(ui, &mut lender.is_chosen[clip], &name, &tip);
                }
            }
        });
}

fn pairs(ui: &mut Ui, borrowing: &mut Borrowing, lender: &Lender, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let rig = &*character.scene.rig;
    let pairs = lender.pairs(rig, &borrowing.given);
    let bones: Vec<NodeId> = rig.bones().collect();
    let paired = bones.iter().filter(|bone| pairs.contains_key(bone)).count();
    let title = format!(
        "{paired} of {} paired",
        counted(bones.len(), "bone", "bones")
    );
    CollapsingHeader::new(title)
        .id_salt("pairs")
        .default_open(true)
        .show(ui, |ui| {
            widgets::note(
                ui,
                "To correct a pair, click a bone of the character, and then a joint of the \
         skeleton beside it.",
            );
            let list = ScrollArea::vertical()
                .id_salt("pairs")
                .max_height(LIST_HEIGHT)
                .auto_shrink([false, true]);
            list.show_rows(ui, theme::ROW_HEIGHT, bones.len(), |ui, rows| {
                for &bone in &bones[rows] {
                    let driver = pairs.get(&bone).copied();
                    ui.horizontal(|ui| {
                        pair(
                            ui,
                            &mut borrowing.given,
                            (bone, driver),
                            lender.rig(),
                            character,
                        )
                    });
                }
            });
            ui.horizontal(|ui| map_buttons(ui, borrowing, cx));
        });
}

fn map_buttons(ui: &mut Ui, borrowing: &mut Borrowing, cx: &mut PanelContext) {
    if widgets::button(
        ui,
        true,
        "Save Pairs…",
        "Write these pairs to a file, to use them again",
    ) {
        let text = borrowing
            .whole_map(&cx.editor.character.scene.rig)
            .to_json();
        cx.view(ViewCommand::OpenDialog(Purpose::Export {
            extension: "json",
            write: Box::new(move |path| Ok(write_whole(path, text.as_bytes())?)),
        }));
    }
    if widgets::button(ui, true, "Load Pairs…", "Use pairs that were saved") {
        cx.view(ViewCommand::OpenDialog(Purpose::Pairs));
    }
    if widgets::button(
        ui,
        !borrowing.given.0.is_empty(),
        "Reset",
        "Go back to the pairs that Rigscope found",
    ) {
        borrowing.given = PairMap::default();
    }
}

/// Shows a bone, and the menu that chooses which bone of the other file it follows.
fn pair(
    ui: &mut Ui,
    given: &mut PairMap,
    (bone, driver): (NodeId, Option<NodeId>),
    source: &Rig,
    character: &Character,
) {
    let half = (ui.available_width() - theme::GAP * 3.0) / 2.0;
    ui.scope(|ui| {
        ui.set_width(half);
        widgets::bone(ui, character, bone, half - 16.0, theme::text());
    });
    let name = |driver: Option<NodeId>| driver.map_or("None", |driver| source.nodes.label(driver));
    let colour = if driver.is_some() {
        theme::text()
    } else {
        theme::weak()
    };
    let button = Button::new(RichText::new(name(driver)).color(colour))
        .truncate()
        .min_size(egui::vec2(half, 0.0))
        .right_text("…");
    let menu = egui::containers::menu::MenuButton::from_button(button);
    let (response, _) = menu.ui(ui, |ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            let nodes = pairable_nodes(source).into_iter().map(Some);
            for option in std::iter::once(None).chain(nodes) {
                let item = ui
                    .add(Button::selectable(option == driver, name(option)))
                    .accessible_name(format!("Follow {}", name(option)));
                if item.clicked() {
                    given.pair((&character.scene.rig, bone), (source, option));
                }
            }
        });
    });
    response
        .accessible_name(format!("Pair of {}", character.derived.names.of(bone)))
        .on_hover_text("The bone of the other file that this one follows");
}
