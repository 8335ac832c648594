//! The animation curves of the selected bones: what to show, and the list of channels.

mod key_table;
mod plot;
mod strain_strip;
mod tracks;

use std::collections::BTreeSet;

use egui::{Align2, Id, Panel, Ui, vec2};
use key_table::KeyTable;
use plot::Plot;
use tracks::{Kind, Source, Track, Wanted};

use super::theme;
use super::widgets::{self, VirtualList, cut_left, cut_right};
use crate::editor::{Cached, Editor, Outbox};
use crate::pose::CurveForm;

const CHANNEL_HEIGHT: f32 = 16.0;
const KINDS: [(Kind, &str, &str); 5] = [
    (Kind::Translation, "T", "Plot translation"),
    (Kind::Rotation, "R", "Plot rotation"),
    (Kind::Scale, "S", "Plot scale"),
    (Kind::Morph, "Morph", "Plot the morph weights that the clip animates"),
    (Kind::Path, "Path", "Plot where the picked vertex is in the world over the clip"),
];

pub struct Curves {
    kinds: BTreeSet<Kind>,
    /// The preferences keep it.
    pub form: CurveForm,
    hidden: BTreeSet<Source>,
    solo: Option<Source>,
    as_table: bool,
    tracks: Cached<Wanted, Vec<Track>>,
    list: VirtualList,
    plot: Plot,
    table: KeyTable,
}

impl Default for Curves {
    fn default() -> Self {
        Self {
            kinds: [Kind::Translation, Kind::Rotation, Kind::Scale].into(),
            form: CurveForm::Euler,
            hidden: BTreeSet::new(),
            solo: None,
            as_table: false,
            tracks: Cached::default(),
            list: VirtualList::default(),
            plot: Plot::default(),
            table: KeyTable::default(),
        }
    }
}

impl Curves {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let character = &editor.character;
        let Some(clip) = character.scene.rig.clips.get(character.playback.clip) else {
            ui.allocate_space(ui.available_size());
            return;
        };
        let wanted = Wanted::new(editor, &self.kinds, self.form);
        let tracks = self.tracks.get(wanted.clone(), || wanted.tracks(editor));
        self.solo.take_if(|solo| tracks.iter().all(|track| track.source != *solo));
        let frame = egui::Frame::new().inner_margin(egui::Margin { right: 6, ..Default::default() });
        Panel::left("channels")
            .frame(frame)
            .exact_size(theme::OUTLINER_WIDTH + 28.0)
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| {
                self.options(ui);
                if self.kinds.contains(&Kind::Path) && character.selection.picked.is_none() {
                    widgets::note(ui, "Click the mesh for a vertex's path.");
                }
                self.channels(ui, &tracks, character.playback.time_secs);
            });
        let shown: Vec<&Track> = tracks.iter().filter(|track| self.is_shown(track.source)).collect();
        let space = ui.available_rect_before_wrap();
        if self.as_table {
            self.table.show(ui, editor, &shown, outbox);
        } else {
            self.plot.show(ui, editor, clip, &shown, outbox);
        }
        if shown.is_empty() {
            let advice = match character.selection.bone {
                _ if !tracks.is_empty() => {
                    "Every channel is hidden. Click one in the list to show it.".to_owned()
                }
                _ if self.kinds.contains(&Kind::Path) => {
                    "Click the mesh to plot the path of a vertex.".to_owned()
                }
                Some(bone) => format!(
                    "{} has no such keys in {}. Bones with keys have a diamond in the tree.",
                    character.scene.rig.nodes.label(bone),
                    clip.label()
                ),
                None => "Select a bone to plot its curves. Ctrl-click adds more bones.".to_owned(),
            };
            super::viewport::plate(
                &ui.painter_at(space),
                space.center(),
                Align2::CENTER_CENTER,
                &advice,
                theme::weak(),
            );
        }
    }

    fn is_shown(&self, source: Source) -> bool {
        self.solo.map_or(!self.hidden.contains(&source), |solo| solo == source)
    }

    fn options(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for (kind, label, tip) in KINDS {
                if widgets::chip(ui, self.kinds.contains(&kind), label, tip) && !self.kinds.remove(&kind) {
                    self.kinds.insert(kind);
                    ui.ctx().request_repaint();
                }
            }
            ui.add_space(theme::GAP);
            let menu = ui.menu_button("Options", |ui| {
                ui.radio_value(&mut self.form, CurveForm::AsStored, "Rotation as quaternion")
                    .on_hover_text("The four numbers that the file stores");
                let euler = ui.radio_value(&mut self.form, CurveForm::Euler, "Rotation as Euler degrees");
                // On an axis of degrees, the other channels would be one flat line.
                if euler.on_hover_text("About x, then y, then z, counted on past a full turn").clicked() {
                    self.kinds = [Kind::Rotation].into();
                }
                ui.separator();
                widgets::check(
                    ui,
                    &mut self.plot.normalized,
                    "Normalized",
                    "Stretch every curve to the full height, to compare shapes",
                );
                widgets::check(
                    ui,
                    &mut self.plot.tangents,
                    "Cubic tangents",
                    "Draw the in- and out-tangents of CUBICSPLINE keys, as stored",
                );
                widgets::check(
                    ui,
                    &mut self.as_table,
                    "Table of keys",
                    "List the keys instead of plotting them",
                );
            });
            menu.response.on_hover_text("How the curves are shown");
        });
    }

    fn channels(&mut self, ui: &mut Ui, tracks: &[Track], time_secs: f32) {
        let shown: Vec<bool> = tracks.iter().map(|track| self.is_shown(track.source)).collect();
        self.list.show(ui, CHANNEL_HEIGHT, tracks.len(), |ui, at, mut rect| {
            let Track { source, name, colour, curve, .. } = &tracks[at];
            let id = Id::unique(("channel", source));
            let row = widgets::row(
                ui,
                rect,
                id,
                &format!("Channel {name}"),
                (self.solo == Some(*source)).then_some(theme::selected_faint()),
            );
            let is_hovered = row.contains_pointer();
            if row
                .on_hover_text(format!("{name}, {}\nClick to hide or show it", tracks[at].interpolation))
                .clicked()
                && self.solo.take().is_none()
                && !self.hidden.remove(source)
            {
                self.hidden.insert(*source);
            }
            let solo = cut_right(&mut rect, 30.0);
            if widgets::row(ui, solo, id.with("solo"), &format!("Solo {name}"), None)
                .on_hover_text("Show this channel alone")
                .clicked()
            {
                self.solo = Some(*source).filter(|_| self.solo != Some(*source));
            }
            if is_hovered || self.solo == Some(*source) {
                ui.painter().text(
                    solo.center(),
                    Align2::CENTER_CENTER,
                    "solo",
                    theme::SMALL,
                    theme::accent(),
                );
            }
            let (fade, text) =
                if shown[at] { (1.0, theme::text()) } else { (0.2, theme::weak().gamma_multiply(0.6)) };
            ui.painter().rect_filled(
                cut_left(&mut rect, 18.0).shrink2(vec2(3.0, 6.5)),
                1.0,
                colour.gamma_multiply(fade),
            );
            let value = curve
                .value_at(f64::from(time_secs))
                .map(|value| crate::pose::format_numbers(&[value as f32]))
                .unwrap_or_default();
            ui.painter().text(
                cut_right(&mut rect, 64.0).right_center(),
                Align2::RIGHT_CENTER,
                value,
                theme::NUMBERS,
                text,
            );
            widgets::elided(ui.painter(), rect, Align2::LEFT_CENTER, name, theme::SMALL, text);
        });
    }
}
