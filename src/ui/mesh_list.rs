//! The meshes, to hide or solo.

use egui::{Align2, Id, Panel, Ui};

use super::theme;
use super::widgets::{self, Icon, VirtualList, cut_left, cut_right};
use crate::editor::{Command, Editor, Outbox};
use crate::scene::grouped;

const MOST_ROWS: usize = 4;

#[derive(Default)]
pub struct MeshList {
    list: VirtualList,
}

impl MeshList {
    /// Takes the bottom of `ui`.
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let (rig, visible) = (&editor.character.scene.rig, &editor.character.visible);
        if rig.parts.is_empty() {
            return;
        }
        let height = (rig.parts.len().min(MOST_ROWS) + 1) as f32 * theme::ROW_HEIGHT + theme::GAP;
        let frame = egui::Frame::new().inner_margin(egui::Margin { top: 4, ..Default::default() });
        Panel::bottom(("meshes", height as u32))
            .frame(frame)
            .resizable(true)
            .default_size(height)
            .size_range(height.min(66.0)..=ui.available_height() * 0.7)
            .show(ui, |ui| {
                widgets::heading(ui, "Meshes");
                self.list.show(ui, theme::ROW_HEIGHT, rig.parts.len(), |ui, part, mut rect| {
                    let (id, name) = (Id::unique(("mesh", part)), rig.part_label(part));
                    let alone: Vec<bool> = (0..visible.len()).map(|other| other == part).collect();
                    let is_alone = visible.len() > 1 && **visible == *alone;
                    let kind = if rig.parts[part].skin.is_some() { "skinned" } else { "rigid" };
                    let row = widgets::row(
                        ui,
                        rect,
                        id,
                        &format!("Solo {name}"),
                        is_alone.then_some(theme::selected_faint()),
                    );
                    if row
                        .on_hover_text(format!(
                            "{name} (mesh {}, {kind})\nClick to show it alone, and again to show all",
                            rig.surface_of(part).mesh
                        ))
                        .clicked()
                    {
                        outbox.send(Command::ShowParts(if is_alone {
                            rig.default_visibility()
                        } else {
                            alone
                        }));
                    }
                    let (icon, verb) =
                        if visible[part] { (Icon::Shown, "Hide") } else { (Icon::Hidden, "Show") };
                    if icon
                        .in_row(ui, cut_left(&mut rect, 22.0), id.with("eye"), &format!("{verb} {name}"))
                        .clicked()
                    {
                        outbox.send(Command::ShowParts(
                            visible
                                .iter()
                                .enumerate()
                                .map(|(other, &shown)| shown ^ (other == part))
                                .collect(),
                        ));
                    }
                    cut_right(&mut rect, 13.0);
                    let count = grouped(rig.surface_of(part).vertex_count());
                    let number = ui.painter().text(
                        rect.right_center(),
                        Align2::RIGHT_CENTER,
                        count,
                        theme::SMALL,
                        theme::weak(),
                    );
                    cut_right(&mut rect, number.width() + 4.0);
                    widgets::elided(
                        ui.painter(),
                        rect,
                        Align2::LEFT_CENTER,
                        &name,
                        theme::BODY,
                        if visible[part] { theme::text() } else { theme::weak() },
                    );
                });
            });
    }
}
