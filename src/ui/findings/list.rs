//! The findings, one entry for each code, and going to one.

use std::collections::BTreeSet;

use egui::{Align2, Id, Rect, RichText, Sense, Ui, vec2};

use super::outcome;
use crate::checks::{Finding, Severity, Tier, View, edits_of, grouped_by_code};
use crate::editor::Cached;
use crate::editor::{
    Combine, Command, EditCommand, Editor, Mute, PoseCommand, PreviewCommand, SelectCommand, State,
};
use crate::model::Revision;
use crate::symptoms::what_is_played;
use crate::text::{counted, grouped, length_text};
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, cut_left, cut_right};

/// The rest of a long group is reached by stepping.
const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct List {
    /// Working it out sorts the keys of every clip, which is too much for each frame.
    played: Cached<Revision, Option<String>>,
    /// The finding that the user went to last, named so that the next diagnosis still has it.
    current: Option<(Mute, String)>,
    unfolded: BTreeSet<&'static str>,
    shows_notes: bool,
    scroll_to_current: bool,
}

fn identity(finding: &Finding) -> (Mute, String) {
    (Mute::one(finding), finding.message.clone())
}

pub fn has_fixable(editor: &Editor) -> bool {
    let (findings, is_current) = editor.findings();
    is_current
        && findings.unwrap_or_default().iter().any(|finding| {
            finding.tier.is_some_and(|tier| tier <= Tier::All) && !editor.is_muted(finding)
        })
}

impl List {
    pub fn has_current(&self) -> bool {
        self.current.is_some()
    }

    fn is_current(&self, finding: &Finding) -> bool {
        self.current
            .as_ref()
            .is_some_and(|current| current.1 == finding.message && *current == identity(finding))
    }

    pub fn step(&mut self, forward: bool, cx: &mut PanelContext) {
        let findings = cx.editor.findings().0.unwrap_or_default();
        let mut order: Vec<&Finding> = grouped_by_code(findings.iter()).concat();
        order.retain(|finding| !cx.editor.is_muted(finding));
        // The notes come last, as in the list.
        order.sort_by_key(|finding| finding.severity == Severity::Info);
        if !forward {
            order.reverse();
        }
        let next = order
            .iter()
            .position(|finding| self.is_current(finding))
            .map_or(0, |at| (at + 1) % order.len());
        match order.get(next) {
            Some(finding) => self.visit(finding, cx),
            None => cx.send(Command::Say("There is no finding to go to".to_owned())),
        }
        self.scroll_to_current = true;
    }

    pub fn visit(&mut self, finding: &Finding, cx: &mut PanelContext) {
        self.current = Some(identity(finding));
        self.unfolded = [finding.check.code].into();
        self.shows_notes |= finding.severity == Severity::Info;
        let view = finding.check.view;
        let character = &cx.editor.character;
        // A stray bone's territory greys all else, and the curves of a bone with bad keys come up.
        let shows_bone =
            matches!(view, View::Territory | View::Skeletons) || finding.clip.is_some();
        let bone = if shows_bone {
            finding.joints.first().copied()
        } else {
            None
        };
        cx.send(SelectCommand::Bone(bone));
        cx.send(SelectCommand::Morph(
            finding
                .worst
                .as_ref()
                .and_then(|worst| worst.morph_name(&character.scene.rig)),
        ));
        cx.send(SelectCommand::Vertices(
            finding.vertices().collect(),
            Combine::Replace,
        ));
        cx.send(match &finding.worst {
            Some(worst) => PoseCommand::Visit(worst.clone()),
            None if view == View::Boxes => PoseCommand::Show(State::Clip),
            None => PoseCommand::Show(State::Rest),
        });
        if let Some(site) = &finding.site
            && let Some(part) = site.part
            && !character.view.visible[part]
        {
            let mut visible = character.view.visible.to_vec();
            visible[part] = true;
            cx.send(Command::ShowParts(visible));
        }
        cx.view(ViewCommand::ShowFault {
            view,
            damage_metres: finding.damage,
        });
    }

    pub fn show(&mut self, ui: &mut Ui, space: Rect, cx: &mut PanelContext) {
        let (Some(findings), is_current) = cx.editor.findings() else {
            return widgets::advice(ui, space, "Looking for faults…");
        };
        if !is_current {
            ui.multiply_opacity(theme::STALE_OPACITY);
        }
        let rig = &cx.editor.character.scene.rig;
        let played = self.played.get(rig.revision, || what_is_played(rig));
        outcome::summary(ui, &findings, played.as_deref(), is_current, cx);
        if rig.skinned_parts().next().is_none() {
            widgets::note(
                ui,
                "This file has no skinned mesh, so there are no weights to check.",
            );
        }
        if let Some(list) = cx.editor.repair_list() {
            outcome::repairs(ui, cx.editor, list);
        }
        // A code with any error or warning is listed whole, with its notes.
        let (notes, faults): (Vec<_>, Vec<_>) = grouped_by_code(findings.iter())
            .into_iter()
            .partition(|group| {
                group
                    .iter()
                    .all(|finding| finding.severity == Severity::Info)
            });
        self.groups(ui, &faults, is_current, cx);
        if !notes.is_empty() {
            let count = counted(notes.len(), "note", "notes");
            let label = format!("{} {count}", if self.shows_notes { "Hide" } else { "Show" });
            ui.add_space(2.0);
            self.shows_notes ^= widgets::button(
                ui,
                true,
                &label,
                "Notes are things that may well be meant, or that move nothing",
            );
        }
        if self.shows_notes {
            self.groups(ui, &notes, is_current, cx);
        }
    }

    fn groups(
        &mut self,
        ui: &mut Ui,
        groups: &[Vec<&Finding>],
        is_current: bool,
        cx: &mut PanelContext,
    ) {
        for group in groups {
            self.header(ui, group, cx);
            if self.unfolded.contains(group[0].check.code) {
                theme::card().show(ui, |ui| self.details(ui, group, is_current, cx));
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, group: &[&Finding], cx: &mut PanelContext) {
        let check = group[0].check;
        let editor = cx.editor;
        let id = Id::unique(("finding", check.code));
        let is_unfolded = self.unfolded.contains(check.code);
        let unmuted: Vec<&Finding> = group
            .iter()
            .copied()
            .filter(|finding| !editor.is_muted(finding))
            .collect();
        let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), 24.0));
        let fill = if is_unfolded {
            theme::selected_faint()
        } else {
            theme::stripe()
        };
        let tip = format!(
            "{} {}\nClick to go to the worst of these",
            group[0].severity.name(),
            check.code
        );
        let row = widgets::row(ui, rect, id, check.title, Some(fill));
        if row.on_hover_text(tip).clicked() {
            if self.unfolded.remove(check.code) {
                cx.view(ViewCommand::RestoreView);
            } else {
                self.visit(unmuted.first().unwrap_or(&group[0]), cx);
            }
        }
        let severity = unmuted.iter().map(|finding| finding.severity).max();
        ui.painter().circle_filled(
            cut_left(&mut rect, 20.0).center(),
            4.0,
            severity.map_or(theme::control_hover(), theme::severity),
        );
        mute_button(ui, cut_right(&mut rect, 26.0), id, group[0], cx);
        let damage = unmuted
            .first()
            .map_or(String::new(), |worst| damage_text(worst));
        let figure = ui.painter().text(
            rect.right_center(),
            Align2::RIGHT_CENTER,
            damage,
            theme::NUMBERS,
            theme::text(),
        );
        cut_right(&mut rect, figure.width() + 6.0);
        let title = if group.len() > 1 {
            format!("{} ({})", check.title, grouped(group.len()))
        } else {
            check.title.to_owned()
        };
        widgets::elided(
            ui.painter(),
            rect,
            Align2::LEFT_CENTER,
            &title,
            theme::BODY,
            if severity.is_some() {
                theme::text()
            } else {
                theme::weak()
            },
        );
    }

    fn details(
        &mut self,
        ui: &mut Ui,
        group: &[&Finding],
        is_current: bool,
        cx: &mut PanelContext,
    ) {
        let editor = cx.editor;
        ui.set_width(ui.available_width());
        let current = group.iter().position(|finding| self.is_current(finding));
        buttons(ui, group, current, is_current, cx);
        let first = current.map_or(0, |at| at / MOST_SHOWN * MOST_SHOWN);
        for (at, finding) in group.iter().enumerate().skip(first).take(MOST_SHOWN) {
            let sentence = finding.sentence(&editor.character.scene.rig);
            let colour = if editor.is_muted(finding) {
                theme::weak()
            } else {
                theme::text()
            };
            let text =
                RichText::new(editor.character.derived.names.within(&sentence)).color(colour);
            let line = egui::Button::selectable(current == Some(at), text)
                .wrap()
                .min_size(vec2(ui.available_width(), 0.0))
                .right_text("")
                .sense(Sense::click());
            let response = ui
                .add(line)
                .on_hover_text("Select it, frame it and go to its worst moment");
            if current == Some(at) && std::mem::take(&mut self.scroll_to_current) {
                response.scroll_to_me(None);
            }
            if response.clicked() {
                self.visit(finding, cx);
            }
        }
        if group.len() > MOST_SHOWN {
            widgets::note(
                ui,
                format!(
                    "{} in all. The period key goes to the next one.",
                    grouped(group.len())
                ),
            );
        }
        let explained = group[current.unwrap_or(0)];
        let explanation = format!("{} {}", explained.why, explained.cure);
        widgets::note(ui, editor.character.derived.names.within(&explanation));
    }
}

/// Mutes or unmutes all the findings that have the code of this one.
fn mute_button(ui: &Ui, rect: Rect, row_id: Id, finding: &Finding, cx: &mut PanelContext) {
    let mute = Mute::all_like(finding);
    let (icon, verb) = if cx.editor.character.derived.analysis.muted.contains(&mute) {
        (Icon::Hidden, "Unmute")
    } else {
        (Icon::Shown, "Mute")
    };
    let label = format!("{verb} all of these: {}", finding.check.title);
    if icon.in_row(ui, rect, row_id.with("mute"), &label).clicked() {
        cx.send(Command::ToggleMute(mute));
    }
}

fn damage_text(finding: &Finding) -> String {
    if finding.vanishes {
        "not drawn".to_owned()
    } else if finding.moves_nothing() {
        String::new()
    } else {
        finding.damage.map(length_text).unwrap_or_default()
    }
}

/// Shows the buttons that repair the findings of one code, and that mute the chosen one.
fn buttons(
    ui: &mut Ui,
    group: &[&Finding],
    current: Option<usize>,
    is_current: bool,
    cx: &mut PanelContext,
) {
    let chosen = current.map(|at| group[at]);
    ui.horizontal_wrapped(|ui| {
        repair_buttons(ui, group, chosen, is_current, cx);
        if let Some(mute) = chosen.map(Mute::one) {
            let is_muted = cx.editor.character.derived.analysis.muted.contains(&mute);
            let tip = "Leave this one out of stepping and of Fix All, until the file is closed";
            if widgets::chip(ui, is_muted, "Mute", tip) {
                cx.send(Command::ToggleMute(mute));
            }
        }
    });
}

/// One button repairs the chosen finding. If several can be repaired, a second repairs them all.
fn repair_buttons(
    ui: &mut Ui,
    group: &[&Finding],
    chosen: Option<&Finding>,
    is_current: bool,
    cx: &mut PanelContext,
) {
    let check = group[0].check;
    let editor = cx.editor;
    let Some(repair) = &check.repair else { return };
    if group.iter().all(|finding| finding.tier.is_none()) {
        return;
    }
    let is_repairable = |finding: &&Finding| finding.tier.is_some() && !editor.is_muted(finding);
    let all: Vec<&Finding> = group.iter().copied().filter(is_repairable).collect();
    let one = if group.len() == 1 {
        all.clone()
    } else {
        chosen.into_iter().filter(is_repairable).collect()
    };
    let is_ready = is_current && !editor.is_working_on_edit();
    let verb = one.first().and_then(|finding| finding.verb.as_deref());
    let tip = one.first().map_or(check.cure, |finding| &finding.cure);
    if widgets::button(
        ui,
        is_ready && !one.is_empty(),
        verb.unwrap_or(repair.verb),
        tip,
    ) {
        repair_or_preview(&one, cx);
    }
    if all.len() > 1 {
        let label = format!("All {}", grouped(all.len()));
        if widgets::button(ui, is_ready, &label, check.cure) {
            repair_or_preview(&all, cx);
        }
    }
}

fn repair_or_preview(findings: &[&Finding], cx: &mut PanelContext) {
    let edits = edits_of(findings);
    if edits.is_empty() {
        cx.send(EditCommand::Repair(
            findings.iter().copied().cloned().collect(),
        ));
    } else {
        cx.view(ViewCommand::RestoreView);
        cx.send(PreviewCommand::Open(edits));
    }
}
