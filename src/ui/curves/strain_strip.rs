//! The worst strain at each moment of the clip, on the curves' own time axis.

use egui::{Align2, Id, Rect, Sense, Ui, vec2};
use egui_plot::PlotTransform;

use crate::editor::{Combine, Editor, Outbox, PoseCommand, SelectCommand};
use crate::pose::Strain;
use crate::render::{Look, Mode};
use crate::ui::theme;

pub const HEIGHT: f32 = 13.0;
/// The change of length that ends the colour ramp. Sound skins reach 1 or 2 at a hard bend.
const FULL_CHANGE: f32 = 7.0;

pub fn show(ui: &Ui, row: Rect, transform: &PlotTransform, editor: &Editor, outbox: &mut Outbox) {
    let rect = Rect::from_x_y_ranges(transform.frame().x_range(), row.y_range());
    ui.painter().text(
        rect.left_center() - vec2(4.0, 0.0),
        Align2::RIGHT_CENTER,
        "strain",
        theme::SMALL,
        theme::weak(),
    );
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0.0, theme::well());
    let (Some(strains), Some(ramp)) = (editor.strain(), Look { mode: Mode::Error, ..Look::default() }.ramp())
    else {
        return;
    };
    let x = |strain: &Strain| transform.position_from_point_x(f64::from(strain.time_secs));
    // The colour and the peak say how bad it is, and the outline when it is worst.
    let badness = |change: f32| (change.ln_1p() / FULL_CHANGE.ln_1p()).min(1.0);
    let worst = strains.1.iter().map(Strain::change).fold(0.1, f32::max);
    let mut mesh = egui::Mesh::default();
    for (at, strain) in strains.1.iter().enumerate() {
        let share = badness(strain.change());
        let stop = ((share * 4.0) as usize).min(3);
        let colour = theme::colour(ramp.0[stop].lerp(ramp.0[stop + 1], share * 4.0 - stop as f32));
        [
            rect.bottom() - (badness(worst) * (strain.change() / worst).sqrt() * HEIGHT).max(1.0),
            rect.bottom(),
        ]
        .into_iter()
        .for_each(|y| mesh.colored_vertex(egui::pos2(x(strain), y), colour));
        mesh.indices.extend(
            at.checked_sub(1)
                .into_iter()
                .flat_map(|before| [0, 1, 2, 2, 1, 3].map(|corner| before as u32 * 2 + corner)),
        );
    }
    painter.add(mesh);
    let response = ui.interact(rect, Id::unique("strain strip"), Sense::CLICK);
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Worst strain over the clip"));
    let Some(near) = response
        .hover_pos()
        .and_then(|pointer| strains.1.iter().min_by_key(|strain| (x(strain) - pointer.x).abs().to_bits()))
    else {
        return;
    };
    if response.clicked() {
        outbox.send(PoseCommand::Seek(near.time_secs));
        outbox.send(SelectCommand::Vertices(vec![near.vertex], Combine::Replace));
    }
    response.on_hover_text_at_pointer(format!(
        "At {:.2} s, an edge at vertex {} has {:.0}% of its bind length\nClick to go there",
        near.time_secs,
        near.vertex.index(),
        near.ratio * 100.0
    ));
}
