//! While clips are being borrowed, plays their own skeleton beside the character. A click on one of
//! its joints pairs that with the selected bone.

use egui::{Align2, Pos2, Response, Stroke, Ui, vec2};
use glam::Vec3;

use super::Pane;
use crate::anatomy::pairable_nodes;
use crate::animation::{Pose, PoseSource};
use crate::editor::{Command, EditPreview, Editor, Outbox, PreviewCommand};
use crate::model::{NodeId, Rig};
use crate::render::{GHOST_COLOUR, SELECTION_COLOUR};
use crate::ui::{theme, widgets};

/// It stands this share of the character's size to the right.
const DISTANCE: f32 = 0.5;
/// A joint is under the pointer within this many points.
const REACH: f32 = 9.0;

/// Returns whether the pointer is on one of its joints, so that no tool should act.
pub fn show(
    ui: &Ui,
    response: &Response,
    pane: &Pane,
    editor: &Editor,
    outbox: &mut Outbox,
) -> bool {
    let character = &editor.character;
    let (Some(borrowing), Some(verdict), PoseSource::Clip { time_secs, .. }) = (
        editor.edit_preview().and_then(EditPreview::borrowing),
        editor.shown_verdict(),
        character.view.playback.spec.base,
    ) else {
        return false;
    };
    let (lender, clip) = verdict.source;
    let lender = &borrowing.lenders[lender];
    let source = lender.rig();
    let pose = Pose::new(source, PoseSource::Clip { clip, time_secs });
    let aside = (pane.camera.rotation() * Vec3::X).with_y(0.0) * DISTANCE * character.derived.size;
    let project = pane.projector();
    let on_screen = |node: NodeId| {
        project(
            verdict
                .world_from_source
                .transform_point3(pose.origin(node))
                + aside,
        )
    };
    let joints: Vec<(NodeId, Pos2)> = pairable_nodes(source)
        .into_iter()
        .filter_map(|node| Some((node, on_screen(node)?)))
        .collect();
    let pairs = lender.pairs(&character.scene.rig, &borrowing.given);
    let selected = character.view.selection.bone;
    let is_paired = |node: NodeId| pairs.values().any(|&driver| driver == node);
    draw(
        ui,
        pane,
        source,
        &joints,
        is_paired,
        selected.and_then(|bone| pairs.get(&bone).copied()),
    );

    let Some(pointer) = response.hover_pos() else {
        return false;
    };
    let near = joints.iter().filter(|(_, at)| at.distance(pointer) < REACH);
    let Some(&(node, at)) = near.min_by_key(|(_, at)| at.distance(pointer).to_bits()) else {
        return false;
    };
    let painter = ui.painter_at(pane.rect);
    painter.circle_stroke(at, 6.0, Stroke::new(1.5, theme::strong()));
    let name = source.nodes.label(node);
    let label = selected.map_or(name.to_owned(), |bone| {
        format!("Have {} follow {name}", character.derived.names.of(bone))
    });
    widgets::plate(
        &painter,
        at - vec2(0.0, 12.0),
        Align2::CENTER_BOTTOM,
        &label,
        theme::strong(),
    );
    match selected {
        Some(bone) if response.clicked() => {
            let mut revised = borrowing.clone();
            revised
                .given
                .pair((&character.scene.rig, bone), (source, Some(node)));
            outbox.send(PreviewCommand::Revise(vec![revised.into()]));
        }
        None if response.clicked() => {
            outbox.send(Command::Say(format!(
                "First click the bone of the character that is to follow {name}"
            )));
        }
        _ => {}
    }
    true
}

/// What nothing follows is faint, and the joint that the selected bone follows is marked.
fn draw(
    ui: &Ui,
    pane: &Pane,
    source: &Rig,
    joints: &[(NodeId, Pos2)],
    is_paired: impl Fn(NodeId) -> bool,
    marked: Option<NodeId>,
) {
    let painter = ui.painter_at(pane.rect);
    let colour = |node: NodeId| {
        theme::colour(GHOST_COLOUR).gamma_multiply(if is_paired(node) { 1.0 } else { 0.3 })
    };
    let place = |node: NodeId| {
        joints
            .iter()
            .find(|&&(own, _)| own == node)
            .map(|&(_, at)| at)
    };
    for &(node, at) in joints {
        if let Some((parent, from)) = source
            .nodes
            .lineage(node)
            .skip(1)
            .find_map(|above| Some((above, place(above)?)))
        {
            painter.line_segment([from, at], Stroke::new(2.0, colour(parent)));
        }
        painter.circle_filled(at, 3.0, colour(node));
    }
    if let Some(at) = marked.and_then(place) {
        painter.circle(
            at,
            5.0,
            theme::colour(SELECTION_COLOUR),
            Stroke::new(1.5, theme::plate()),
        );
    }
}
