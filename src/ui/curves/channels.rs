//! The list of channels with their values at the playhead. The constant ones are folded away.

use std::collections::BTreeSet;

use egui::{Align2, Id, Rect, Ui, vec2};

use super::tracks::{Source, Track};
use crate::text::counted;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, VirtualList, cut_left, cut_right};

const ROW_HEIGHT: f32 = 17.0;
const HIDDEN_OPACITY: f32 = 0.35;

#[derive(Default)]
pub struct ChannelList {
    hidden: BTreeSet<Source>,
    solo: Option<Source>,
    shows_constant: bool,
    list: VirtualList,
}

impl ChannelList {
    pub fn is_plotted(&self, track: &Track) -> bool {
        match self.solo {
            Some(solo) => solo == track.source,
            None => {
                (self.shows_constant || !track.is_constant) && !self.hidden.contains(&track.source)
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, tracks: &[Track], time_secs: f32) {
        self.solo
            .take_if(|solo| tracks.iter().all(|track| track.source != *solo));
        let (constant, changing): (Vec<&Track>, Vec<&Track>) =
            tracks.iter().partition(|track| track.is_constant);
        // `None` stands for the line that folds.
        let mut rows: Vec<Option<&Track>> = changing.into_iter().map(Some).collect();
        if !constant.is_empty() {
            rows.push(None);
        }
        if self.shows_constant {
            rows.extend(constant.iter().copied().map(Some));
        }
        let mut list = std::mem::take(&mut self.list);
        list.show(ui, ROW_HEIGHT, rows.len(), |ui, at, rect| match rows[at] {
            Some(track) => self.channel(ui, rect, track, time_secs),
            None => self.fold(ui, rect, constant.len()),
        });
        self.list = list;
    }

    fn fold(&mut self, ui: &Ui, mut rect: Rect, count: usize) {
        let label = counted(count, "constant channel", "constant channels");
        let row = widgets::row(ui, rect, Id::unique("constant channels"), &label, None);
        self.shows_constant ^= row
            .on_hover_text("Show or fold away the channels that never change in this clip")
            .clicked();
        let icon = if self.shows_constant {
            Icon::Unfolded
        } else {
            Icon::Folded
        };
        icon.paint(
            ui.painter(),
            cut_left(&mut rect, 18.0).center(),
            theme::weak(),
        );
        ui.painter().text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            label,
            theme::SMALL,
            theme::weak(),
        );
    }

    fn channel(&mut self, ui: &Ui, mut rect: Rect, track: &Track, time_secs: f32) {
        let Track {
            source,
            name,
            interpolation,
            ..
        } = track;
        let is_solo = self.solo == Some(*source);
        let row = widgets::row(
            ui,
            rect,
            Id::unique(("channel", source)),
            &format!("Channel {name}"),
            is_solo.then_some(theme::selected_faint()),
        );
        let toggles_solo = is_solo || ui.input(|input| input.modifiers.command);
        if row.secondary_clicked() || (row.clicked() && toggles_solo) {
            self.solo = if is_solo { None } else { Some(*source) };
        } else if row.clicked() {
            if self.solo.is_some() {
                self.solo = None;
            } else if !self.hidden.remove(source) {
                self.hidden.insert(*source);
            }
        }
        row.on_hover_ui(|ui| {
            ui.label(format!(
                "{name}, {interpolation}\nClick to hide or show it. Ctrl+click or right-click \
                 shows it alone."
            ));
        });
        let fade = if self.is_plotted(track) {
            1.0
        } else {
            HIDDEN_OPACITY
        };
        let text = theme::text().gamma_multiply(fade);
        ui.painter().rect_filled(
            cut_left(&mut rect, 18.0).shrink2(vec2(3.0, 7.0)),
            1.0,
            track.colour().gamma_multiply(fade),
        );
        if let Some(value) = track.curve.value_at(f64::from(time_secs)) {
            widgets::elided(
                ui.painter(),
                cut_right(&mut rect, 66.0),
                Align2::RIGHT_CENTER,
                &track.format(value),
                theme::NUMBERS,
                text,
            );
        }
        widgets::elided(
            ui.painter(),
            rect,
            Align2::LEFT_CENTER,
            name,
            theme::SMALL,
            text,
        );
    }
}
