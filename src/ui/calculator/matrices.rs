//! Where each bone's point comes from, folded away beneath the sum.

use egui::{CollapsingHeader, RichText, Ui};

use super::figures::{card, line, matrix, vector};
use crate::editor::Editor;
use crate::inspect;
use crate::inspect::{BlendBreakdown, Term};
use crate::model::NodeId;
use crate::text::length_text;
use crate::ui::theme;

pub fn show(ui: &mut Ui, editor: &Editor, breakdown: &BlendBreakdown) {
    folded_card(
        ui,
        "The vertex as stored, and its normal",
        "The position and normal before and after skinning",
        |ui| stored(ui, editor, breakdown),
    );
    for (at, term) in breakdown.terms.iter().enumerate() {
        let title = format!(
            "Matrices of {}",
            editor.character.derived.names.of(term.node)
        );
        ui.push_id((at, term.node), |ui| {
            folded_card(
                ui,
                &title,
                "How this bone takes the vertex to its point",
                |ui| steps(ui, editor, term),
            )
        });
    }
}

fn folded_card(ui: &mut Ui, title: &str, tip: &str, contents: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        CollapsingHeader::new(title)
            .show_unindented(ui, |ui| card(ui, contents))
            .header_response
            .on_hover_text(tip);
    });
}

fn stored(ui: &mut Ui, editor: &Editor, breakdown: &BlendBreakdown) {
    vector(
        ui,
        "Position, mesh space",
        breakdown.stored_position,
        theme::text(),
    );
    let surface = editor
        .character
        .scene
        .rig
        .surface_of(breakdown.vertex.part());
    if !surface.morphs.deltas.is_empty() {
        vector(ui, "+ morph offset", breakdown.morph_offset, theme::text());
    }
    for share in breakdown.morphs.iter().filter(|share| share.weight != 0.0) {
        vector(
            ui,
            &format!("   {:.2} × {}", share.weight, share.name),
            share.offset * share.weight,
            theme::weak(),
        );
    }
    vector(ui, "LBS, world space", breakdown.lbs, theme::text());
    vector(ui, "DQS, world space", breakdown.dqs, theme::text());
    line(
        ui,
        "From LBS to DQS",
        &length_text(breakdown.lbs.distance(breakdown.dqs)),
        theme::text(),
    );
    if let Some((stored, skinned)) = breakdown.stored_normal.zip(breakdown.normal) {
        vector(ui, "Normal, mesh space", stored, theme::text());
        vector(ui, "Normal, world space", skinned, theme::text());
    }
}

fn steps(ui: &mut Ui, editor: &Editor, term: &Term) {
    matrix(
        ui,
        "Inverse bind matrix: mesh space → bone space",
        &term.joint_from_mesh,
    );
    matrix(
        ui,
        "Bone's world matrix: bone space → world space",
        &term.world_from_joint,
    );
    let unfolded = CollapsingHeader::new(RichText::new("as a chain of local transforms").small())
        .show(ui, |ui| chain(ui, editor, term.node));
    unfolded
        .header_response
        .on_hover_text("Show the matrices that multiply to this one, from the root down");
    matrix(
        ui,
        "Their product: mesh space → world space",
        &term.world_from_mesh,
    );
    vector(ui, "Its point, world space", term.point, theme::strong());
}

fn chain(ui: &mut Ui, editor: &Editor, joint: NodeId) {
    let rig = &editor.character.scene.rig;
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for link in inspect::chain(rig, &editor.character.pose(), joint) {
            let name = editor.character.derived.names.of(link.node);
            let parent = rig.nodes[link.node]
                .parent
                .map_or("world", |parent| editor.character.derived.names.of(parent));
            ui.label(
                RichText::new(format!("{name} space → {parent} space"))
                    .small()
                    .color(theme::accent()),
            );
            ui.monospace(link.lines().join("\n"));
            for blend in &link.played {
                let title =
                    RichText::new(format!("keys of {name}'s {}", blend.property.name())).small();
                let keys = CollapsingHeader::new(title).show_unindented(ui, |ui| {
                    ui.label(
                        RichText::new(blend.lines().join("\n")).font(egui::FontId::monospace(9.5)),
                    )
                });
                keys.header_response
                    .on_hover_text("The two keys and the factor that gave this value");
            }
        }
    });
}
