//! The list of meshes, where each can be hidden or shown alone.

use egui::{Id, Rect, Ui, vec2};

use super::renaming;
use super::renaming::Renaming;
use crate::editor::{Cached, Combine, Command, SelectCommand};
use crate::model::{PartId, Revision, Rig};
use crate::ops::Edit;
use crate::ops::Named;
use crate::ops::binding::{BindScope, Binding};
use crate::ops::props::{Place, Prop, Unbind};
use crate::render::mesh_colour;
use crate::text::grouped;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, VirtualList, button, cut_left};

#[derive(Default)]
pub struct MeshList {
    list: VirtualList,
    names: Cached<Revision, Vec<String>>,
}

impl MeshList {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        wanted: &str,
        renaming: &mut Renaming,
        cx: &mut PanelContext,
    ) {
        let rig = &cx.editor.character.scene.rig;
        let names = self.names.get(rig.revision, || {
            rig.part_ids().map(|part| rig.part_label(part)).collect()
        });
        let listed: Vec<PartId> = PartId::all(names.len())
            .filter(|&part| wanted.is_empty() || names[part].to_lowercase().contains(wanted))
            .collect();
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, listed.len(), |ui, at, rect| {
                row(ui, rect, &names, listed[at], renaming, cx)
            });
        if listed.is_empty() {
            widgets::advice(
                ui,
                space,
                if names.is_empty() {
                    "This file has no mesh."
                } else {
                    "No mesh has that in its name."
                },
            );
        }
    }
}

fn row(
    ui: &mut Ui,
    mut rect: Rect,
    names: &[String],
    part: PartId,
    renaming: &mut Renaming,
    cx: &mut PanelContext,
) {
    let parts = &cx.editor.character.scene.rig.parts;
    let named = Named::Mesh(parts[part].node);
    // The parts of one node share its name, so the first of them holds the field.
    let is_first = part.index() == 0 || parts[part.index() - 1].node != parts[part].node;
    if is_first && renaming.show(ui, rect, named, cx) {
        return;
    }
    let character = &cx.editor.character;
    let rig = &character.scene.rig;
    let visible = &character.view.visible;
    let id = Id::unique(("mesh", part));
    let name = &names[part];
    let is_alone = visible.len() > 1
        && PartId::enumerate(visible.iter()).all(|(other, &shown)| shown == (other == part));
    let response = widgets::row(
        ui,
        rect,
        id,
        &format!("Solo {name}"),
        is_alone.then_some(theme::selected_faint()),
    );
    response.context_menu(|ui| {
        menu(ui, part, cx);
        if button(ui, true, "Rename It", renaming::TIP) {
            renaming.begin(named, &character.scene.rig);
        }
    });
    if response.double_clicked() {
        renaming.begin(named, &character.scene.rig);
    }
    if response.clicked() {
        cx.send(if is_alone {
            Command::ShowParts(rig.default_visibility())
        } else {
            solo(part, visible)
        });
    }
    response.on_hover_ui(|ui| {
        ui.label(describe(rig, part, name));
    });
    if eye(ui, cut_left(&mut rect, 20.0), id, name, visible[part]) {
        cx.send(toggle(part, visible));
    }
    ui.painter().rect_filled(
        cut_left(&mut rect, 9.0).shrink2(vec2(3.0, 4.0)),
        1.0,
        theme::colour(mesh_colour(part)),
    );
    widgets::trailing_figure(ui, &mut rect, grouped(rig.surface_of(part).vertex_count()));
    widgets::elided_among(
        ui.painter(),
        rect,
        names,
        part.index(),
        if visible[part] {
            theme::text()
        } else {
            theme::weak()
        },
    );
}

fn describe(rig: &Rig, part: PartId, name: &str) -> String {
    let kind = if rig.parts[part].skin.is_some() {
        "skinned"
    } else {
        "rigid"
    };
    let mesh = rig.surface_of(part).mesh;
    format!("{name} (mesh {mesh}, {kind})\nClick to show it alone, and click again to show all.")
}

/// The button that hides or shows a mesh. Returns whether it was clicked.
fn eye(ui: &Ui, rect: Rect, row_id: Id, name: &str, is_visible: bool) -> bool {
    let (icon, verb) = if is_visible {
        (Icon::Shown, "Hide")
    } else {
        (Icon::Hidden, "Show")
    };
    let label = format!("{verb} {name}");
    icon.in_row(ui, rect, row_id.with("eye"), &label).clicked()
}

fn solo(part: PartId, visible: &[bool]) -> Command {
    Command::ShowParts(
        PartId::all(visible.len())
            .map(|other| other == part)
            .collect(),
    )
}

fn toggle(part: PartId, visible: &[bool]) -> Command {
    let mut visible = visible.to_vec();
    visible[part] ^= true;
    Command::ShowParts(visible)
}

fn menu(ui: &mut Ui, part: PartId, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let rig = &character.scene.rig;
    let visible = &character.view.visible;
    if button(
        ui,
        true,
        if visible[part] { "Hide It" } else { "Show It" },
        "No operation changes a hidden mesh",
    ) {
        cx.send(toggle(part, visible));
    }
    if button(ui, true, "Show It Alone", "Hide every other mesh") {
        cx.send(solo(part, visible));
    }
    if button(
        ui,
        visible.contains(&false),
        "Show All Meshes",
        "Show every mesh of the file",
    ) {
        cx.send(Command::ShowParts(vec![true; visible.len()]));
    }
    ui.separator();
    if button(
        ui,
        visible[part],
        "Select and Frame It",
        "Select every vertex of this mesh, and fill the view with it",
    ) {
        cx.send(SelectCommand::Vertices(
            rig.vertices_of(part).collect(),
            Combine::Replace,
        ));
        cx.view(ViewCommand::FrameSelection);
    }
    if button(
        ui,
        true,
        "Bind It…",
        "Give this mesh new weights: from the bones, from the body under it, or all on one bone",
    ) {
        cx.propose(Binding::of(BindScope::Meshes(vec![rig.parts[part].node])));
    }
    prop_items(ui, part, cx);
    if button(
        ui,
        true,
        "Copy Its Name",
        "Copy the name as the file has it",
    ) {
        ui.ctx()
            .copy_text(rig.nodes[rig.parts[part].node].name.clone());
    }
}

fn prop_items(ui: &mut Ui, part: PartId, cx: &mut PanelContext) {
    let rig = &cx.editor.character.scene.rig;
    let node = rig.parts[part].node;
    if rig.parts[part].skin.is_some() {
        if button(
            ui,
            true,
            "Make It a Rigid Prop…",
            Unbind::DECLARATION.sentence,
        ) {
            cx.propose(Unbind { node, bone: None });
        }
        return;
    }
    if button(ui, true, "Place It…", Place::DECLARATION.sentence) {
        cx.propose(Place::of(Prop::Node(node), rig.nodes[node].parent));
    }
    let bone = rig.bone_carrying(node).filter(|_| !rig.skins.is_empty());
    if button(
        ui,
        bone.is_some(),
        "Make It Skinned…",
        "Give it a skin, with all its weight on the bone that it hangs from",
    ) {
        let bones = bone.map(|bone| [bone].into());
        cx.propose(Binding {
            bones,
            ..Binding::of(BindScope::Meshes(vec![node]))
        });
    }
}
