//! The keys of the shown channels as numbers.

use egui::{Align2, Id, Rect, Ui, vec2};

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
        let count = channels.iter().map(|channel| row_count(channel)).sum();
        let now_secs = editor.character.view.playback.time_secs;
        self.list.show(ui, ROW_HEIGHT, count, |ui, row, rect| {
            let Some((channel, within)) = channel_at(&channels, row) else {
                return;
            };
            match within.checked_sub(1) {
                None => title_row(ui, rect, channel),
                Some(key) => key_row(ui, rect, row, channel, key, now_secs, outbox),
            }
        });
    }
}

/// A channel has a row of titles, and then a row for each key.
fn row_count(channel: &[&Track]) -> usize {
    channel[0].curve.keys.len() + 1
}

/// The channel that a row of the table belongs to, and the row's place within it.
fn channel_at<'a>(channels: &[&'a [&'a Track]], row: usize) -> Option<(&'a [&'a Track], usize)> {
    let mut within = row;
    for &channel in channels {
        if within < row_count(channel) {
            return Some((channel, within));
        }
        within -= row_count(channel);
    }
    None
}

fn title_row(ui: &Ui, mut rect: Rect, channel: &[&Track]) {
    ui.painter().rect_filled(rect, theme::RADIUS, theme::well());
    let leading = [
        (channel[0].interpolation, theme::weak()),
        ("time, s", theme::weak()),
    ];
    let components = channel
        .iter()
        .map(|track| (&track.name[..], track.colour()));
    for (title, colour) in leading.into_iter().chain(components) {
        let cell = cut_left(&mut rect, COLUMN_WIDTH).shrink2(vec2(3.0, 0.0));
        widgets::elided(
            ui.painter(),
            cell,
            Align2::RIGHT_CENTER,
            title,
            theme::SMALL,
            colour,
        );
    }
}

fn key_row(
    ui: &Ui,
    mut rect: Rect,
    row: usize,
    channel: &[&Track],
    key: usize,
    now_secs: f32,
    outbox: &mut Outbox,
) {
    let time_secs = channel[0].curve.keys[key][0] as f32;
    let label = format!("Key {key} of {}", channel[0].name);
    let fill = (time_secs == now_secs).then_some(theme::selected());
    let response = widgets::row(ui, rect, Id::unique(("key", row)), &label, fill);
    if response.on_hover_text("Click to go to this key").clicked() {
        outbox.send(PoseCommand::Seek(time_secs));
    }
    let mut texts = vec![format!("key {key}"), format_numbers(&[time_secs])];
    for track in channel {
        if let Some(&[_, value]) = track.curve.keys.get(key) {
            texts.push(format_numbers(&[value as f32]));
        }
    }
    for text in texts {
        let at = cut_left(&mut rect, COLUMN_WIDTH).right_center() - vec2(3.0, 0.0);
        ui.painter().text(
            at,
            Align2::RIGHT_CENTER,
            text,
            theme::NUMBERS,
            theme::text(),
        );
    }
}
