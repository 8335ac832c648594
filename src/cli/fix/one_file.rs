//! Repairs and saves one file, and says what was done to it.

use std::path::Path;

use serde::Serialize;

use super::Arguments;
use crate::checks;
use crate::checks::{Finding, FixRequest, Fixed, Limited, Unmet};
use crate::cli::error::{CommandError, Outcome};
use crate::cli::findings;
use crate::cli::findings::Entry;
use crate::cli::output::Line;
use crate::cli::renames::Renamed;
use crate::cli::symptoms::{REFUSED, Symptoms};
use crate::formats::{Document, Opened, Overwrite};
use crate::model::Scene;
use crate::ops;
use crate::ops::Rules;
use crate::progress::Progress;
use crate::symptoms::SymptomChange;
use crate::text::count_vertices;

#[derive(Serialize)]
pub struct Report {
    /// `None` if nothing was written.
    pub output: Option<String>,
    engine: &'static str,
    pub repaired: Vec<Entry>,
    pub unrepaired: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limited>,
    renamed: Vec<Renamed>,
    symptoms: Symptoms,
    notes: Vec<String>,
    /// The result harms the skin, so it is not written.
    #[serde(skip)]
    pub is_refused: bool,
    #[serde(skip)]
    pub text: Vec<Line>,
}

impl Report {
    pub fn has_changes(&self) -> bool {
        !self.repaired.is_empty()
            || !self.renamed.is_empty()
            || self.limit.is_some_and(|limit| limit.vertices_changed > 0)
    }
}

/// A file that is repaired but not saved yet.
pub struct Repaired {
    document: Document,
    scene: Scene,
    report: Report,
    is_dry_run: bool,
}

impl Repaired {
    pub fn new(
        Opened {
            document, scene, ..
        }: Opened,
        arguments: &Arguments,
        progress: &Progress,
    ) -> Outcome<Self> {
        let new_names = arguments.renames.look_up(&scene.rig)?;
        let renamed: Vec<Renamed> = new_names
            .iter()
            .map(|each| Renamed::new(&scene.rig, each))
            .collect();
        let scene = ops::rename(&scene, &new_names)?;
        let request = FixRequest {
            only: &arguments.only,
            all: arguments.all,
            engine: arguments.engine,
            limit: arguments
                .limit
                .map(|count| (count.into(), arguments.limit_method)),
        };
        let plan = request.plan();
        let fixed = checks::fix(&scene, &Rules::default(), &plan, progress)
            .ok_or(CommandError::Cancelled)?;
        let left = plan.left_in(&fixed);
        let rig = &fixed.scene.rig;
        let change = SymptomChange::between(&scene, &fixed.scene, progress)
            .ok_or(CommandError::Cancelled)?;
        let mut text = Vec::from_iter(change.warning(rig).map(Line::from));
        text.extend(describe(arguments, &fixed, &left));
        text.extend(change.remarks(&scene.rig).into_iter().map(Line::from));
        text.extend(renamed.iter().map(|each| each.sentence().into()));
        let mut notes = Vec::from_iter(request.unmet_code().map(advise));
        notes.extend(fixed.refusals.iter().map(ToString::to_string));
        let report = Report {
            output: None,
            engine: arguments.engine.name,
            repaired: fixed
                .repaired
                .iter()
                .map(|finding| Entry::repaired(rig, finding))
                .collect(),
            unrepaired: left
                .iter()
                .map(|finding| Entry::new(rig, finding))
                .collect(),
            limit: fixed.limited,
            renamed,
            symptoms: Symptoms::new(&change, &scene.rig, rig),
            notes,
            is_refused: !change.caused.is_empty() && !arguments.force,
            text,
        };
        Ok(Self {
            document,
            scene: fixed.scene,
            report,
            is_dry_run: arguments.dry_run,
        })
    }

    pub fn save(self, destination: Option<&Path>) -> Outcome<Report> {
        let Self {
            document,
            scene,
            mut report,
            is_dry_run,
        } = self;
        let mut ending = "Dry run: nothing was written.".to_owned();
        if report.is_refused && !is_dry_run {
            ending = REFUSED.to_owned();
        } else if !is_dry_run && let Some(path) = destination {
            report.notes = [
                document.save(&scene, path, Overwrite::IfUnchanged)?.notes,
                report.notes,
            ]
            .concat();
            report.output = Some(path.display().to_string());
            ending = format!("Wrote {}", path.display());
        }
        report.text.push(ending.into());
        report
            .text
            .extend(report.notes.iter().map(|note| format!("  {note}").into()));
        Ok(report)
    }
}

fn advise(unmet: Unmet) -> String {
    let advice = "depends on the engine: name it with --engine E";
    match unmet {
        Unmet::InfluenceLimit => {
            format!("influence-limit {advice}, or say how many it reads with --limit N")
        }
        Unmet::Engine(code) => format!("{code} {advice}"),
    }
}

fn describe(arguments: &Arguments, fixed: &Fixed, left: &[Finding]) -> Vec<Line> {
    let rig = &fixed.scene.rig;
    let heading = match (fixed.repaired.is_empty(), left.is_empty()) {
        (true, true) => "Nothing to repair.",
        (true, false) => "No repair to make.",
        _ if arguments.dry_run => "Would repair:",
        _ => "Repaired:",
    };
    let mut lines = vec![Line::from(heading.to_owned())];
    lines.extend(findings::text(rig, &fixed.repaired, |finding| {
        Vec::from_iter(
            finding
                .is_judgement()
                .then(|| "This repair is a judgement, so look at the result.".to_owned()),
        )
    }));
    if let Some(Limited {
        influences,
        vertices_changed,
        fit,
        top,
        ..
    }) = fixed.limited
    {
        let vertices = count_vertices(vertices_changed);
        lines.push(
            format!(
                "Limited {vertices} to {influences} influences. Their distance from the \
                 true motion:"
            )
            .into(),
        );
        lines.extend(fit.map(|fit| format!("  by best fit: {fit}").into()));
        lines.push(format!("  by the largest {influences}: {top}").into());
    }
    if !left.is_empty() {
        lines.push("Not repaired:".to_owned().into());
    }
    lines.extend(findings::text(rig, left, |finding| {
        vec![findings::cure(finding, arguments.engine)]
    }));
    lines
}
