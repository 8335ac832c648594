//! The worst strain at each moment of the clip, measured against what is usual in that clip.

use egui::{Align2, Id, Rect, Sense, Ui, pos2, vec2};

use super::axis::TimeAxis;
use crate::editor::{Combine, PoseCommand, SelectCommand};
use crate::inspect::Strain;
use crate::render::{Look, Mode, Ramp};
use crate::ui::context::PanelContext;
use crate::ui::theme;
use crate::ui::widgets::{cut_left, cut_right};

pub const HEIGHT: f32 = 21.0;
/// The scale spans at least this change of length, so that a clip which hardly strains stays flat.
const LEAST_SPAN: f32 = 0.25;
/// From this change of length on, the legend writes a factor in place of a percentage.
const LARGEST_PERCENTAGE: f32 = 9.0;

/// Every skin strains somewhere all the time, so the strip shows only what rises above the clip's
/// median.
#[derive(Debug, PartialEq)]
struct Scale {
    usual: f32,
    top: f32,
}

impl Scale {
    fn of(mut changes: Vec<f32>) -> Option<Self> {
        changes.sort_by(f32::total_cmp);
        let usual = *changes.get(changes.len() / 2)?;
        Some(Self {
            usual,
            top: changes.last()?.max(usual + (usual / 2.0).max(LEAST_SPAN)),
        })
    }

    fn share(&self, change: f32) -> f32 {
        ((change - self.usual) / (self.top - self.usual)).clamp(0.0, 1.0)
    }
}

pub fn show(ui: &Ui, mut row: Rect, axis: &TimeAxis, cx: &mut PanelContext) {
    row.min.y += 3.0;
    let rect = Rect::from_x_y_ranges(axis.x_range, row.y_range());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::well());
    let Some(measured) = cx.editor.strain() else {
        return;
    };
    let strains = &measured.1;
    let Some(scale) = Scale::of(strains.iter().map(Strain::change).collect()) else {
        return;
    };
    let look = Look {
        mode: Mode::Error,
        ..Look::default()
    };
    let Some(ramp) = look.ramp() else {
        return;
    };
    legend(ui, row.with_max_x(rect.left() - 6.0), &scale, ramp);

    let x = |strain: &Strain| axis.x(f64::from(strain.time_secs));
    let columns = strains.iter().map(|strain| {
        let share = scale.share(strain.change());
        Column {
            x: x(strain),
            height: (share * rect.height()).max(1.0),
            share,
        }
    });
    painter.add(band(rect.bottom(), ramp, columns));
    let response = ui.interact(rect, Id::unique("strain strip"), Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Button, true, "Worst strain over the clip")
    });
    let Some(pointer) = response.hover_pos() else {
        return;
    };
    let Some(near) = strains
        .iter()
        .min_by_key(|strain| (x(strain) - pointer.x).abs().to_bits())
    else {
        return;
    };
    if response.clicked() {
        cx.send(PoseCommand::Seek(near.time_secs));
        cx.send(SelectCommand::Vertices(vec![near.vertex], Combine::Replace));
    }
    response.on_hover_text_at_pointer(format!(
        "At {}, an edge at vertex {} is {:.0}% {} than in the bind pose.\nClick to go there.",
        axis.describe(f64::from(near.time_secs)),
        near.vertex.index(),
        near.change() * 100.0,
        if near.ratio > 1.0 {
            "longer"
        } else {
            "shorter"
        },
    ));
}

struct Column {
    x: f32,
    height: f32,
    /// Its colour's place on the ramp, from 0 to 1.
    share: f32,
}

/// Joins the columns into one filled shape that stands on `bottom`.
fn band(bottom: f32, ramp: Ramp, columns: impl Iterator<Item = Column>) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for Column { x, height, share } in columns {
        if let Some(before) = (mesh.vertices.len() as u32).checked_sub(2) {
            mesh.indices
                .extend([0, 1, 2, 2, 1, 3].map(|corner| before + corner));
        }
        let colour = theme::colour(ramp.at(share));
        mesh.colored_vertex(pos2(x, bottom - height), colour);
        mesh.colored_vertex(pos2(x, bottom), colour);
    }
    mesh
}

fn legend(ui: &Ui, mut rect: Rect, scale: &Scale, ramp: Ramp) {
    let painter = ui.painter_at(rect);
    let tip = "How far the most stretched or squeezed edge is from its length in the bind pose. \
         The strip is flat at what is usual for this clip, so a peak marks a moment to look \
         at";
    ui.interact(rect, Id::unique("strain legend"), Sense::hover())
        .on_hover_text(tip);
    let percent = |change: f32| {
        if change < LARGEST_PERCENTAGE {
            format!("{:.0}%", change * 100.0)
        } else {
            format!("{:.0}×", change + 1.0)
        }
    };
    painter.text(
        cut_left(&mut rect, 70.0).left_center(),
        Align2::LEFT_CENTER,
        "Worst strain",
        theme::SMALL,
        theme::text(),
    );
    let top = painter.text(
        rect.right_center(),
        Align2::RIGHT_CENTER,
        percent(scale.top),
        theme::SMALL,
        theme::weak(),
    );
    cut_right(&mut rect, top.width() + 4.0);
    let bar = cut_right(&mut rect, 56.0);
    let usual = format!("usual {}", percent(scale.usual));
    painter.text(
        rect.right_center() - vec2(4.0, 0.0),
        Align2::RIGHT_CENTER,
        usual,
        theme::SMALL,
        theme::weak(),
    );
    let columns = (0..5).map(|stop| stop as f32 / 4.0).map(|share| Column {
        x: egui::lerp(bar.x_range(), share),
        height: 1.0 + share * 10.0,
        share,
    });
    painter.add(band(bar.bottom() - 2.0, ramp, columns));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_strain_is_flat_however_large_and_a_spike_fills_the_strip() {
        let steady = Scale::of(vec![1.5, 1.55, 1.6, 1.5, 1.45]).unwrap();
        assert!(steady.share(1.5) == 0.0 && steady.share(1.6) < 0.15);
        let spiked = Scale::of(vec![1.5, 1.55, 6.0, 1.5, 1.45]).unwrap();
        assert!(spiked.share(6.0) == 1.0 && spiked.share(1.55) < 0.02);
    }
}
