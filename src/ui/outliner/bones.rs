//! The bone tree.

use egui::{Id, Key, Modifiers, Rect, Response, Stroke, Ui, pos2, vec2};
use rustc_hash::FxHashSet;

use super::bone_menu;
use super::lines::{Line, outline};
use super::renaming::Renaming;
use crate::editor::{Cached, Character, SelectCommand};
use crate::model::{NodeId, Revision, Rig, Territories};
use crate::ops::Named;
use crate::text::{count_vertices, grouped};
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, VirtualList, cut_left, cut_right};

const INDENT: f32 = 10.0;
/// All the levels share at most this much of the width.
const MOST_INDENT: f32 = 0.22;
/// About how wide one digit of a vertex count is, in points.
const DIGIT_WIDTH: f32 = 6.5;

#[derive(Default)]
pub struct BoneTree {
    filter: String,
    folded: FxHashSet<NodeId>,
    /// This changes whenever `folded` does.
    folding: Revision,
    lines: Cached<LinesKey, Vec<Line>>,
    /// The bones that have keys in the chosen clip.
    keyed: Cached<(Revision, usize), FxHashSet<NodeId>>,
    list: VirtualList,
    seen: Option<NodeId>,
}

/// All that the lines of the tree depend on.
#[derive(PartialEq)]
struct LinesKey {
    filter: String,
    folding: Revision,
    rig: Revision,
}

/// What all rows of one frame share.
struct Rows<'a> {
    focus: &'a Response,
    indent: f32,
    territories: Option<&'a Territories>,
    keyed: &'a FxHashSet<NodeId>,
    folded: &'a FxHashSet<NodeId>,
}

impl BoneTree {
    pub fn reveal_selected(&mut self) {
        self.filter.clear();
        self.seen = None;
    }

    pub fn show(&mut self, ui: &mut Ui, renaming: &mut Renaming, cx: &mut PanelContext) {
        let editor = cx.editor;
        let character = &editor.character;
        let rig = &character.scene.rig;
        let heading = ui.horizontal(|ui| {
            widgets::heading(ui, "Bones");
            widgets::filter(ui, &mut self.filter, "Filter bones")
        });
        let wanted = heading.inner;
        let newly_selected = widgets::newly(&mut self.seen, character.view.selection.bone);
        if let Some(bone) = newly_selected {
            for above in rig.nodes.lineage(bone).skip(1) {
                self.fold(above, false);
            }
        }
        let key = LinesKey {
            filter: wanted.clone(),
            folding: self.folding,
            rig: rig.revision,
        };
        let lines = self.lines.get(key, || self.lines(character, &wanted));
        let at = lines
            .iter()
            .position(|line| Some(line.bone) == character.view.selection.bone);
        self.list.reveal(newly_selected.and(at));

        let focus = take_focus(ui);
        if focus.has_focus()
            && let Some(bone) = self.follow_keys(ui, rig, &lines, at)
        {
            cx.send(SelectCommand::Bone(Some(bone)));
        }
        let clip = character.view.playback.clip;
        let keyed = self
            .keyed
            .get((rig.revision, clip), || keyed_bones(rig, clip));
        let deepest = lines.iter().map(|line| line.level).fold(1, u32::max);
        let territories = character.territories(&editor.workers);
        let rows = Rows {
            focus: &focus,
            indent: INDENT.min(ui.available_width() * MOST_INDENT / deepest as f32),
            territories: territories.as_deref(),
            keyed: &keyed,
            folded: &self.folded,
        };
        let mut toggled = None;
        let space = self
            .list
            .show(ui, theme::ROW_HEIGHT, lines.len(), |ui, row, rect| {
                let line = lines[row];
                if !renaming.show(ui, rect, Named::Bone(line.bone), cx)
                    && rows.show(ui, rect, line, renaming, cx)
                {
                    toggled = Some(line.bone);
                }
            });
        if let Some(bone) = toggled {
            self.fold(bone, !self.folded.contains(&bone));
        }
        if lines.is_empty() && !editor.is_opening() {
            let advice = if wanted.is_empty() {
                "This file has no skeleton."
            } else {
                "No bone has that in its name."
            };
            widgets::advice(ui, space, advice);
        }
    }

    fn fold(&mut self, bone: NodeId, folded: bool) {
        let has_changed = if folded {
            self.folded.insert(bone)
        } else {
            self.folded.remove(&bone)
        };
        if has_changed {
            self.folding = Revision::next();
        }
    }

    /// Gives the tree or, with a filter, a flat list of the bones that match.
    fn lines(&self, character: &Character, wanted: &str) -> Vec<Line> {
        let rig = &character.scene.rig;
        if wanted.is_empty() {
            return outline(rig, &self.folded);
        }
        let matching = |name_of: &dyn Fn(NodeId) -> String| -> Vec<Line> {
            rig.bones()
                .filter(|&bone| name_of(bone).contains(wanted))
                .map(Line::alone)
                .collect()
        };
        // "rig" is in every name that starts with `mixamorig:`, but a pasted full name must be
        // found too.
        let by_short_name = matching(&|bone| character.derived.names.of(bone).to_lowercase());
        if by_short_name.is_empty() {
            matching(&|bone| rig.nodes.label(bone).to_lowercase())
        } else {
            by_short_name
        }
    }

    /// The bone that the arrow keys move to.
    fn follow_keys(
        &mut self,
        ui: &Ui,
        rig: &Rig,
        lines: &[Line],
        at: Option<usize>,
    ) -> Option<NodeId> {
        let keys = [
            Key::ArrowUp,
            Key::ArrowDown,
            Key::ArrowLeft,
            Key::ArrowRight,
        ];
        let key = keys
            .into_iter()
            .find(|&key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)))?;
        let Some(at) = at else {
            return lines.first().map(|line| line.bone);
        };
        let bone = lines[at].bone;
        let has_children = lines[at].child_count > 0;
        match (key, self.folded.contains(&bone)) {
            (Key::ArrowUp, _) => Some(lines[at.checked_sub(1)?].bone),
            (Key::ArrowLeft, false) | (Key::ArrowRight, true) if has_children => {
                self.fold(bone, key == Key::ArrowLeft);
                None
            }
            (Key::ArrowLeft, _) => rig.parent_bone(bone),
            (Key::ArrowRight, _) if !has_children => None,
            _ => lines.get(at + 1).map(|line| line.bone),
        }
    }
}

fn keyed_bones(rig: &Rig, clip: usize) -> FxHashSet<NodeId> {
    let Some(clip) = rig.clips.get(clip) else {
        return FxHashSet::default();
    };
    clip.channels.iter().map(|channel| channel.node).collect()
}

/// While the tree has the focus, the arrow keys are its own.
fn take_focus(ui: &Ui) -> Response {
    let focus = ui.interact(
        ui.available_rect_before_wrap(),
        Id::unique("bone tree"),
        egui::Sense::focusable_noninteractive(),
    );
    focus.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tree, true, "Bone tree"));
    if focus.has_focus() {
        let arrows = egui::EventFilter {
            horizontal_arrows: true,
            vertical_arrows: true,
            ..Default::default()
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(focus.id, arrows));
    }
    focus
}

impl Rows<'_> {
    /// Returns whether the bone is to be folded or unfolded.
    fn show(
        &self,
        ui: &Ui,
        mut rect: Rect,
        line: Line,
        renaming: &mut Renaming,
        cx: &mut PanelContext,
    ) -> bool {
        let character = &cx.editor.character;
        let bone = line.bone;
        let id = self.focus.id.with(bone);
        let is_hovered = self.background(ui, rect, bone, renaming, cx);

        let is_toggled =
            self.fold_arrow(ui, cut_left(&mut rect, 12.0), line, is_hovered, character);
        self.guides(
            ui,
            cut_left(&mut rect, line.level as f32 * self.indent + 15.0),
            line,
            character,
        );

        let mark = cut_right(&mut rect, 12.0);
        if self.keyed.contains(&bone) {
            Icon::Key.paint(
                ui.painter(),
                mark.center(),
                theme::weak().gamma_multiply(0.7),
            );
        }
        let count = self
            .territories
            .map(|territories| territories.moved[bone.index()] as usize);
        if is_hovered || character.locked.contains(&bone) {
            if let Some(command) = widgets::lock(
                ui,
                cut_right(&mut rect, 16.0),
                id,
                character,
                bone,
                is_hovered,
            ) {
                cx.send(command);
            }
        } else if let Some(count) = count.filter(|&count| count > 0) {
            // The name comes first, and the tooltip has the count too.
            let name = ui.painter().layout_no_wrap(
                character.derived.names.of(bone).to_owned(),
                theme::BODY,
                theme::text(),
            );
            let figure = grouped(count);
            if name.size().x + figure.len() as f32 * DIGIT_WIDTH + 4.0 <= rect.width() {
                widgets::trailing_figure(ui, &mut rect, figure);
            }
        }
        let colour = if count == Some(0) {
            theme::weak()
        } else {
            theme::text()
        };
        widgets::bone_name(ui.painter(), rect, character, bone, theme::BODY, colour);
        is_toggled
    }

    /// Returns whether the arrow was clicked. Within a chain, it shows only under the pointer.
    fn fold_arrow(
        &self,
        ui: &Ui,
        rect: Rect,
        line: Line,
        is_hovered: bool,
        character: &Character,
    ) -> bool {
        let is_folded = self.folded.contains(&line.bone);
        let starts_chain = line.parent_level != Some(line.level);
        let has_arrow = line.child_count > 0
            && (line.child_count > 1 || starts_chain || is_folded || is_hovered);
        if !has_arrow {
            return false;
        }
        let (icon, verb) = if is_folded {
            (Icon::Folded, "Unfold")
        } else {
            (Icon::Unfolded, "Fold")
        };
        let id = self.focus.id.with(line.bone).with("fold");
        let label = format!("{verb} {}", character.derived.names.of(line.bone));
        icon.in_row(ui, rect, id, &label).clicked()
    }

    /// Takes the clicks. Returns whether the pointer is on the row.
    fn background(
        &self,
        ui: &Ui,
        rect: Rect,
        bone: NodeId,
        renaming: &mut Renaming,
        cx: &mut PanelContext,
    ) -> bool {
        let character = &cx.editor.character;
        let is_selected = character.view.selection.bone == Some(bone);
        let fill = if is_selected {
            Some(theme::selected())
        } else if character.view.selection.companions.contains(&bone) {
            Some(theme::selected_faint())
        } else {
            None
        };
        let response = widgets::row(
            ui,
            rect,
            self.focus.id.with(bone),
            character.derived.names.of(bone),
            fill,
        );
        if response.double_clicked() {
            cx.send(SelectCommand::Bone(Some(bone)));
            renaming.begin(Named::Bone(bone), &character.scene.rig);
        } else if response.clicked() {
            self.focus.request_focus();
            if ui.input(|input| input.modifiers.command || input.modifiers.shift) {
                cx.send(SelectCommand::ToggleCompanion(bone));
            } else {
                cx.send(SelectCommand::Bone((!is_selected).then_some(bone)));
            }
        }
        if response.secondary_clicked() && !is_selected {
            cx.send(SelectCommand::Bone(Some(bone)));
        }
        response.context_menu(|ui| bone_menu::show(ui, bone, renaming, cx));
        let is_hovered = response.contains_pointer();
        response.on_hover_ui(|ui| {
            ui.label(self.describe(&character.scene.rig, bone));
        });
        is_hovered
    }

    /// Draws the bone's colour, and the lines that join it to the bone above.
    fn guides(&self, ui: &Ui, rect: Rect, line: Line, character: &Character) {
        let x = |level: u32| (rect.left() + 6.0 + level as f32 * self.indent).floor() + 0.5;
        let middle = rect.center().y.floor() + 0.5;
        let stroke = Stroke::new(1.0, theme::weak().gamma_multiply(0.45));
        for level in (0..=line.level).filter(|level| line.guides_below & 1 << level != 0) {
            let top = if level == line.level || Some(level) == line.parent_level {
                middle
            } else {
                rect.top()
            };
            ui.painter().vline(x(level), top..=rect.bottom(), stroke);
        }
        if let Some(level) = line.parent_level {
            ui.painter().vline(x(level), rect.top()..=middle, stroke);
            ui.painter().hline(x(level)..=x(line.level), middle, stroke);
        }
        let swatch = Rect::from_center_size(pos2(x(line.level), middle), vec2(9.0, 9.0));
        ui.painter().rect_filled(
            swatch,
            2.0,
            widgets::bone_colour(character, Some(line.bone)),
        );
    }

    fn describe(&self, rig: &Rig, bone: NodeId) -> String {
        let mut lines = vec![format!("{} (node {})", rig.nodes.label(bone), bone.0)];
        if let Some(territories) = self.territories {
            let moved = count_vertices(territories.moved[bone.index()] as usize);
            let dominated = grouped(territories.dominated[bone.index()] as usize);
            lines.push(format!(
                "It moves {moved}, and has the largest weight on {dominated}."
            ));
        }
        if self.keyed.contains(&bone) {
            lines.push("It has keys in this clip.".to_owned());
        }
        lines.push(
            "Click to see its territory, Ctrl+click to add its curves, or right-click for more."
                .to_owned(),
        );
        lines.join("\n")
    }
}
