//! Lays the page out. `maud` escapes every text that goes into it.

use base64::Engine as _;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Request;
use super::contents::{After, Contents, Illustrated};
use super::picture::Picture;
use crate::checks::{Finding, Severity, Summary, grouped_by_code};
use crate::engines::{ENGINES, Engine};
use crate::model::Scene;
use crate::text::{counted, grouped, length_text};

/// This policy keeps a browser from running or fetching anything.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn html(request: &Request, contents: &Contents) -> Markup {
    let subject = &request.subject;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (subject.name) ": rig report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                p.kicker {
                    "Rig report for " (request.engine.title())
                    ", made by Rigscope " (env!("CARGO_PKG_VERSION"))
                }
                h1 { (subject.name) }
                (verdict(&contents.verdict))
                (numbers(&subject.scene, contents))
                @for note in contents.picture_notes.iter().chain(&subject.warnings) {
                    p.note { (note) }
                }
                (findings(&subject.scene, contents))
                @if let Some(after) = &contents.after { (comparison(request, contents, after)) }
                @if !contents.territories.is_empty() { (territories(&contents.territories)) }
                (engines(request.engine, contents))
            }
        }
    }
}

fn territories(pictures: &[Picture]) -> Markup {
    html! {
        section.whole {
            h2 { "Territories" }
            (labelled_pair(pictures, ["Front", "Back"]))
        }
    }
}

fn labelled_pair(pictures: &[Picture], labels: [&str; 2]) -> Markup {
    html! {
        .pair {
            @for (picture, label) in pictures.iter().zip(labels) { (figure(picture, Some(label))) }
        }
    }
}

fn verdict(summary: &Summary) -> Markup {
    let class = if summary.is_fine() {
        "fine"
    } else {
        summary.severity.name()
    };
    html! { p.verdict.(class) { (summary.sentence) } }
}

fn numbers(scene: &Scene, contents: &Contents) -> Markup {
    let rig = &scene.rig;
    let primitives = rig
        .part_ids()
        .flat_map(|part| &rig.surface_of(part).primitives);
    let influences = rig.skinned_vertices().map(|vertex| {
        scene
            .influences(vertex.part())
            .used_count(vertex.in_surface())
    });
    let height = (contents.bounds.max.y - contents.bounds.min.y).max(0.0);
    let numbers = [
        ("Height", length_text(height)),
        ("Vertices", grouped(rig.vertex_count())),
        (
            "Triangles",
            grouped(primitives.map(|primitive| primitive.triangle_count()).sum()),
        ),
        ("Meshes", grouped(rig.meshes.len())),
        ("Bones", grouped(rig.bones().count())),
        ("Most influences", grouped(influences.max().unwrap_or(0))),
        (
            "Morph targets",
            grouped(rig.meshes.iter().map(|mesh| mesh.morph_names.len()).sum()),
        ),
        ("Clips", grouped(rig.clips.len())),
    ];
    html! {
        dl.numbers {
            @for (name, value) in numbers { div { dt { (name) } dd { (value) } } }
        }
    }
}

fn findings(scene: &Scene, contents: &Contents) -> Markup {
    let (faults, notes): (Vec<&Illustrated>, Vec<&Illustrated>) = contents
        .findings
        .iter()
        .partition(|shown| shown.finding.severity > Severity::Info);
    html! {
        @if !faults.is_empty() {
            section {
                h2 { "Findings, worst first" }
                @for shown in faults { (card(scene, shown)) }
            }
        }
        @if !notes.is_empty() {
            section {
                h2 { "Notes" }
                @for kind in alike_together(notes) {
                    (card(scene, kind[0]))
                    @if kind.len() > 1 { (more_of_a_kind(scene, &kind[1..])) }
                }
            }
        }
        @for group in grouped_by_code(&contents.accepted) {
            p.note {
                "Accepted and left out: " (group[0].check.title)
                " (" (counted(group.len(), "finding", "findings")) ")."
            }
        }
    }
}

fn card(scene: &Scene, Illustrated { finding, pictures }: &Illustrated) -> Markup {
    let damage = if finding.moves_nothing() {
        None
    } else {
        finding.damage
    };
    html! {
        article.pair[!pictures.is_empty()] {
            @for picture in pictures { (figure(picture, None)) }
            div {
                (heading(finding))
                p { (finding.sentence(&scene.rig)) }
                dl.facts {
                    @if let Some(metres) = damage { dt { "Damage" } dd { (length_text(metres)) } }
                    dt { "Cause" } dd { (finding.why) }
                    dt { "Cure" } dd { (finding.cure) }
                }
            }
        }
    }
}

/// Groups the notes that have the same cause and cure, which need saying only once.
fn alike_together(notes: Vec<&Illustrated>) -> Vec<Vec<&Illustrated>> {
    let is_alike = |one: &Finding, other: &Finding| one.why == other.why && one.cure == other.cure;
    let mut kinds: Vec<Vec<&Illustrated>> = Vec::new();
    for note in notes {
        match kinds
            .iter_mut()
            .find(|kind| is_alike(&kind[0].finding, &note.finding))
        {
            Some(kind) => kind.push(note),
            None => kinds.push(vec![note]),
        }
    }
    kinds
}

fn more_of_a_kind(scene: &Scene, notes: &[&Illustrated]) -> Markup {
    html! {
        p.more { (grouped(notes.len())) " more of this kind:" }
        .gallery {
            @for Illustrated { finding, pictures } in notes {
                figure {
                    @for picture in pictures { (image(picture, None)) }
                    figcaption { (finding.sentence(&scene.rig)) }
                }
            }
        }
    }
}

fn heading(finding: &Finding) -> Markup {
    let severity = finding.severity.name();
    let word = if finding.severity == Severity::Info {
        "note"
    } else {
        severity
    };
    html! {
        h3 {
            span.badge.(severity) { (word) }
            " " (finding.check.title) " "
            code { (finding.check.code) }
        }
    }
}

fn comparison(request: &Request, contents: &Contents, after: &After) -> Markup {
    let repair = if request.engine == Engine::GLTF {
        "Fix All".to_owned()
    } else {
        format!("Fix All and Fix for {}", request.engine.label)
    };
    let later = request
        .after
        .as_ref()
        .map_or(repair.as_str(), |after| &after.name);
    let rig = &request.subject.scene.rig;
    html! {
        section {
            .whole {
                h2 { "Before and after" }
                p {
                    @if request.after.is_some() {
                        "The verdict on " (later) ":"
                    } @else {
                        "What " (later) " would make of it:"
                    }
                }
                (verdict(&after.verdict))
            }
            @for line in &after.differences { p { (line) } }
            @for Illustrated { finding, pictures } in &after.pairs {
                article {
                    (heading(finding))
                    p { (finding.sentence(rig)) " " strong { (outcome(finding, contents, after)) } }
                    (labelled_pair(pictures, ["Before", "After"]))
                }
            }
            @for finding in after.findings.iter().filter(|finding| is_new(finding, contents)) {
                p.note { "New afterwards: " (finding.message) "." }
            }
        }
    }
}

/// Says how many findings of the same kind are left afterwards.
fn outcome(finding: &Finding, contents: &Contents, after: &After) -> String {
    let is_alike = |other: &&Finding| other.check.code == finding.check.code;
    let findings_before = contents.findings.iter().map(|shown| &shown.finding);
    let count_before = findings_before.filter(is_alike).count();
    let count_after = after.findings.iter().filter(is_alike).count();
    match (count_before, count_after) {
        (1, 0) => "It is gone afterwards.".to_owned(),
        (_, 0) => format!(
            "All {} findings of this kind are gone afterwards.",
            grouped(count_before)
        ),
        _ => format!(
            "{} left afterwards.",
            counted(
                count_after,
                "finding of this kind is",
                "findings of this kind are"
            )
        ),
    }
}

fn is_new(finding: &Finding, contents: &Contents) -> bool {
    finding.severity > Severity::Info
        && contents
            .findings
            .iter()
            .all(|shown| shown.finding.check.code != finding.check.code)
}

fn image(picture: &Picture, label: Option<&str>) -> Markup {
    let data = base64::engine::general_purpose::STANDARD.encode(&picture.jpeg);
    let description = label.unwrap_or("The character at the worst moment");
    html! { img src={ "data:image/jpeg;base64," (data) } alt=(description); }
}

fn figure(picture: &Picture, label: Option<&str>) -> Markup {
    let legend = &picture.legend;
    html! {
        figure {
            (image(picture, label))
            figcaption {
                @if let Some(label) = label { strong { (label) ". " } }
                (legend.title)
                @for (colour, meaning) in &legend.keys {
                    @let [red, green, blue] = (*colour * 255.0).round().to_array();
                    " "
                    span.key {
                        i style={ "background: rgb(" (red) "," (green) "," (blue) ")" } {}
                        (meaning)
                    }
                }
            }
        }
    }
}

fn engines(chosen: Engine, contents: &Contents) -> Markup {
    html! {
        section.whole {
            h2 { "Engines" }
            table {
                tr { th { "Engine" } th { "Vertices with other weights" } th { "Worst error" } }
                @for (engine, error) in ENGINES.iter().zip(&contents.engines) {
                    tr.chosen[*engine == chosen] {
                        td { (engine.title()) @if engine.unconfirmed.is_some() { " *" } }
                        td { (grouped(error.vertex_count)) }
                        td.visible[error.is_visible(contents.bounds.size())] { (error.describe()) }
                    }
                }
            }
            p.small { "The error is the distance from what a modelling tool shows. Without other \
                 weights, it comes from how the engine plays the keys. A * marks an engine \
                 whose behaviour is partly assumed." }
        }
    }
}
