//! What stands above the findings: whether the file is fine, and what the last Fix All repaired.

use egui::{Label, RichText, Ui};

use crate::checks::{Finding, Severity, Summary, Tier, grouped_by};
use crate::editor::{EditCommand, Editor, RepairList};
use crate::engines::Engine;
use crate::text::{count_vertices, counted, listed};
use crate::ui::context::PanelContext;
use crate::ui::{theme, widgets};

pub const FIX_FOR_ENGINE_TIP: &str = "Make the file right for the chosen engine: repair its \
    errors, fit the influences to the limit, and undo compression that the engine lacks";
const MOST_SENTENCES_IN_TIP: usize = 8;

pub fn summary(
    ui: &mut Ui,
    findings: &[Finding],
    played: Option<&str>,
    is_current: bool,
    cx: &mut PanelContext,
) {
    let editor = cx.editor;
    let engine = cx.editor.settings.engine;
    let Summary { severity, sentence } =
        Summary::of(findings, engine).with_what_was_played(played, findings);
    let colour = if severity == Severity::Info {
        theme::strong()
    } else {
        theme::severity(severity)
    };
    ui.add_space(2.0);
    ui.add(Label::new(RichText::new(sentence).color(colour)).wrap());
    let is_for_engine =
        |finding: &Finding| finding.tier == Some(Tier::Engine) && !editor.is_muted(finding);
    if engine != Engine::GLTF && findings.iter().any(is_for_engine) {
        let label = format!("Fix for {}", engine.label);
        if widgets::button(
            ui,
            is_current && !editor.is_working_on_edit(),
            &label,
            FIX_FOR_ENGINE_TIP,
        ) {
            cx.send(EditCommand::FixForEngine);
        }
    }
    ui.add_space(2.0);
}

pub fn repairs(ui: &mut Ui, editor: &Editor, list: &RepairList) {
    let rig = &editor.character.scene.rig;
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.label(RichText::new(format!("{} repaired:", list.title)).color(theme::strong()));
        let groups = grouped_by(&list.findings, |finding| {
            (finding.check.title, finding.is_judgement())
        });
        for ((title, is_judgement), group) in &groups {
            let line = describe_repairs(title, group);
            let sentences: Vec<String> = group
                .iter()
                .take(MOST_SENTENCES_IN_TIP)
                .map(|finding| finding.sentence(rig))
                .collect();
            ui.horizontal_wrapped(|ui| {
                ui.label(format!("• {line}"))
                    .on_hover_text(sentences.join("\n"));
                if *is_judgement {
                    ui.label(RichText::new("judgement").small().color(theme::warning()));
                }
            });
        }
        if groups.iter().any(|((_, is_judgement), _)| *is_judgement) {
            widgets::note(
                ui,
                "A judgement is a guess at what was meant. Press B to compare with before.",
            );
        }
    });
}

fn describe_repairs(title: &str, group: &[&Finding]) -> String {
    if !group[0].features.is_empty() {
        let features = group.iter().flat_map(|each| &each.features);
        let names: Vec<_> = features.map(|each| each.describe()).collect();
        return format!("Plain glTF in place of {}", listed(names.into_iter()));
    }
    let sites = group.iter().filter_map(|each| each.site.as_ref());
    match sites.map(|site| site.indices.len()).sum() {
        0 => format!("{title} ({})", counted(group.len(), "place", "places")),
        vertices => format!("{title} ({})", count_vertices(vertices)),
    }
}
