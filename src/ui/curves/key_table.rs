//! The keys of the shown channels as numbers.

use egui::{Align2, Id, Ui, vec2};

use super::tracks::Track;
use crate::editor::{Editor, Outbox, PoseCommand};
use crate::inspect::format_numbers;
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{VirtualList, cut_left};

const ROW_HEIGHT: f32 = 17.0;
const COLUMN_WIDTH: f32 = 112.0;

#[derive(Default)]
pub struct KeyTable {
    list: VirtualList,
}

impl KeyTable {
    /// The components of one channel share their times, so each key of a channel is one row.
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, tracks: &[&Track], outbox: &mut Outbox) {
        let same_channel = |a: &&Track, b: &&Track| {
            (a.source.node, a.source.kind) == (b.source.node, b.source.kind)
        };
        let channels: Vec<&[&Track]> = tracks
            .chunk_by(same_channel)
            .filter(|channel| !channel[0].curve.keys.is_empty())
            .collect();
        let rows_of = |channel: &[&Track]| channel[0].curve.keys.len() + 1;
        let count = channels.iter().map(|channel| rows_of(channel)).sum();
        let now = editor.character.playback.time_secs;
        self.list.show(ui, ROW_HEIGHT, count, |ui, row, mut rect| {
            let mut within = row;
            let Some(channel) = channels.iter().find(|channel| {
                within
                    .checked_sub(rows_of(channel))
                    .map(|rest| within = rest)
                    .is_none()
            }) else {
                return;
            };
            let Some(key) = within.checked_sub(1) else {
                ui.painter().rect_filled(rect, theme::RADIUS, theme::well());
                let titles = [
                    (channel[0].interpolation, theme::weak()),
                    ("time, s", theme::weak()),
                ]
                .into_iter()
                .chain(
                    channel
                        .iter()
                        .map(|track| (&track.name[..], track.colour())),
                );
                return titles.for_each(|(title, colour)| {
                    widgets::elided(
                        ui.painter(),
                        cut_left(&mut rect, COLUMN_WIDTH).shrink2(vec2(3.0, 0.0)),
                        Align2::RIGHT_CENTER,
                        title,
                        theme::SMALL,
                        colour,
                    )
                });
            };
            let time_secs = channel[0].curve.keys[key][0] as f32;
            let response = widgets::row(
                ui,
                rect,
                Id::unique(("key", row)),
                &format!("Key {key} of {}", channel[0].name),
                (time_secs == now).then_some(theme::selected()),
            );
            if response.on_hover_text("Click to go to this key").clicked() {
                outbox.send(PoseCommand::Seek(time_secs));
            }
            let numbers = std::iter::once(time_secs).chain(
                channel
                    .iter()
                    .filter_map(|track| Some(track.curve.keys.get(key)?[1] as f32)),
            );
            for text in std::iter::once(format!("key {key}"))
                .chain(numbers.map(|number| format_numbers(&[number])))
            {
                ui.painter().text(
                    cut_left(&mut rect, COLUMN_WIDTH).right_center() - vec2(3.0, 0.0),
                    Align2::RIGHT_CENTER,
                    text,
                    theme::NUMBERS,
                    theme::text(),
                );
            }
        });
    }
}
