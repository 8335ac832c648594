//! The skeleton as an outline.

use egui::{Align2, Id, Key, Modifiers, Rect, Ui, vec2};
use rustc_hash::FxHashSet;

use super::theme;
use super::widgets::{self, Icon, VirtualList, cut_left, cut_right};
use crate::editor::{Cached, Editor, Outbox, SelectCommand};
use crate::scene::{NodeId, Revision, Rig, Territories, grouped};

const INDENT: f32 = 11.0;
/// Deep chains share this much of the width, so that a fingertip's name still fits.
const MOST_INDENT: f32 = 0.3;

#[derive(Clone, Copy)]
struct Line {
    bone: NodeId,
    depth: u32,
    has_children: bool,
}

#[derive(Default)]
pub struct BoneTree {
    filter: String,
    folded: FxHashSet<NodeId>,
    folding: Revision,
    lines: Cached<(String, Revision), Vec<Line>>,
    animated: Cached<usize, FxHashSet<NodeId>>,
    list: VirtualList,
    seen: Option<NodeId>,
}

impl BoneTree {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let (rig, selected) = (&character.scene.rig, character.selection.bone);
        ui.horizontal(|ui| {
            widgets::heading(ui, "Bones");
            let field = egui::TextEdit::singleline(&mut self.filter)
                .hint_text("Filter by name")
                .desired_width(f32::INFINITY);
            ui.add(field)
                .accessible_name("Filter bones")
                .on_hover_text("Show only the bones whose name contains this");
        });
        let fresh = widgets::newly(&mut self.seen, selected);
        fresh
            .into_iter()
            .flat_map(|bone| rig.nodes.lineage(bone).skip(1))
            .for_each(|above| self.fold(above, false));
        let lines = self.lines.get((self.filter.clone(), self.folding), || self.lines(rig));
        let at = lines.iter().position(|line| Some(line.bone) == selected);
        self.list.reveal(fresh.and(at));

        let focus = ui.interact(
            ui.available_rect_before_wrap(),
            Id::unique("bone tree"),
            egui::Sense::focusable_noninteractive(),
        );
        focus.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tree, true, "Bone tree"));
        if focus.has_focus() {
            let arrows =
                egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(focus.id, arrows));
            self.follow_keys(ui, rig, &lines, at)
                .into_iter()
                .for_each(|bone| outbox.send(SelectCommand::Bone(Some(bone))));
        }
        let clip = character.playback.clip;
        let animated = self.animated.get(clip, || {
            rig.clips.get(clip).iter().flat_map(|clip| &clip.channels).map(|channel| channel.node).collect()
        });
        let deepest = lines.iter().map(|line| line.depth).fold(1, u32::max);
        let indent = INDENT.min(ui.available_width() * MOST_INDENT / deepest as f32);
        let territories = character.territories(&editor.workers);
        let mut toggled = None;
        let space = self.list.show(ui, theme::ROW_HEIGHT, lines.len(), |ui, row, mut rect| {
            let Line { bone, depth, has_children } = lines[row];
            let (id, name) = (focus.id.with(bone), rig.nodes.label(bone));
            let companion = character.selection.companions.contains(&bone).then_some(theme::selected_faint());
            let response = widgets::row(
                ui,
                rect,
                id,
                name,
                (selected == Some(bone)).then_some(theme::selected()).or(companion),
            );
            if response.clicked() {
                focus.request_focus();
                outbox.send(match ui.input(|input| input.modifiers.command || input.modifiers.shift) {
                    true => SelectCommand::ToggleCompanion(bone),
                    false => SelectCommand::Bone(Some(bone).filter(|_| selected != Some(bone))),
                });
            }
            let is_hovered = response.contains_pointer();
            response.on_hover_ui(|ui| {
                _ = ui.label(describe(name, bone, territories.as_deref(), animated.contains(&bone)))
            });
            cut_left(&mut rect, depth as f32 * indent);
            let (arrow, is_folded) = (cut_left(&mut rect, 14.0), self.folded.contains(&bone));
            let (icon, verb) = if is_folded { (Icon::Folded, "Unfold") } else { (Icon::Unfolded, "Fold") };
            if has_children && icon.in_row(ui, arrow, id.with("fold"), &format!("{verb} {name}")).clicked() {
                toggled = Some((bone, !is_folded));
            }
            let swatch = Rect::from_center_size(
                cut_left(&mut rect, 15.0).left_center() + vec2(5.0, 0.0),
                vec2(10.0, 10.0),
            );
            ui.painter().rect_filled(swatch, 2.0, widgets::bone_colour(character, Some(bone)));
            let mark = cut_right(&mut rect, 13.0);
            if animated.contains(&bone) {
                Icon::Key.paint(ui.painter(), mark.center(), theme::warning().gamma_multiply(0.8));
            }
            let count = territories.as_ref().map(|territories| territories.moved[bone.index()] as usize);
            let number = ui.painter().text(
                rect.right_center(),
                Align2::RIGHT_CENTER,
                count.map(grouped).unwrap_or_default(),
                theme::SMALL,
                theme::weak(),
            );
            cut_right(&mut rect, number.width() + 4.0);
            if is_hovered || character.locked.contains(&bone) {
                widgets::lock(ui, cut_right(&mut rect, 16.0), id, character, bone, is_hovered)
                    .into_iter()
                    .for_each(|command| outbox.send(command));
            }
            widgets::elided(
                ui.painter(),
                rect,
                Align2::LEFT_CENTER,
                name,
                theme::BODY,
                if count == Some(0) { theme::weak() } else { theme::text() },
            );
        });
        toggled.into_iter().for_each(|(bone, folded)| self.fold(bone, folded));
        if lines.is_empty() && !editor.is_opening() {
            widgets::advice(
                ui,
                space,
                if self.filter.is_empty() {
                    "No skeleton here. Open a skinned character."
                } else {
                    "No bone has that in its name."
                },
            );
        }
    }

    fn fold(&mut self, bone: NodeId, folded: bool) {
        if if folded { self.folded.insert(bone) } else { self.folded.remove(&bone) } {
            self.folding = Revision::next();
        }
    }

    /// With a filter, a flat list of the bones that match.
    fn lines(&self, rig: &Rig) -> Vec<Line> {
        let wanted = self.filter.trim().to_lowercase();
        if !wanted.is_empty() {
            let matching = rig.bones().filter(|&bone| rig.nodes.label(bone).to_lowercase().contains(&wanted));
            return matching.map(|bone| Line { bone, depth: 0, has_children: false }).collect();
        }
        let mut lines: Vec<Line> = Vec::new();
        let mut line_of: Vec<Option<usize>> = vec![None; rig.nodes.len()];
        for bone in rig.bones() {
            let mut depth = 0;
            if let Some(parent) = rig.parent_bone(bone) {
                let Some(above) = line_of[parent.index()] else { continue };
                (lines[above].has_children, depth) = (true, lines[above].depth + 1);
                if self.folded.contains(&parent) {
                    continue;
                }
            }
            line_of[bone.index()] = Some(lines.len());
            lines.push(Line { bone, depth, has_children: false });
        }
        lines
    }

    /// The bone that the arrow keys move to.
    fn follow_keys(&mut self, ui: &Ui, rig: &Rig, lines: &[Line], at: Option<usize>) -> Option<NodeId> {
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight];
        let key =
            keys.into_iter().find(|&key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)))?;
        let Some(at) = at else { return lines.first().map(|line| line.bone) };
        let Line { bone, has_children, .. } = lines[at];
        match (key, self.folded.contains(&bone)) {
            (Key::ArrowUp, _) => Some(lines[at.checked_sub(1)?].bone),
            (Key::ArrowLeft, false) | (Key::ArrowRight, true) if has_children => {
                self.fold(bone, key == Key::ArrowLeft);
                None
            }
            (Key::ArrowLeft, _) => rig.parent_bone(bone),
            _ => lines.get(at + 1).filter(|_| key == Key::ArrowDown || has_children).map(|line| line.bone),
        }
    }
}

fn describe(name: &str, bone: NodeId, territories: Option<&Territories>, animated: bool) -> String {
    let counts = territories
        .map(|each| [&each.moved, &each.dominated].map(|counts| grouped(counts[bone.index()] as usize)));
    let counts = counts
        .map(|[moved, led]| format!("\nMoves {moved} vertices, and leads on {led}"))
        .unwrap_or_default();
    let keyed = if animated { "\nHas keys in this clip" } else { "" };
    format!(
        "{name} (node {}){counts}{keyed}\nClick to isolate its territory; Ctrl-click to add its curves",
        bone.0
    )
}
