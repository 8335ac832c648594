//! `rigscope check` finds the faults of files and folders.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::error::Outcome;
use super::findings::Entry;
use super::options::{EngineArgument, Ignored};
use super::output::Line;
use super::status::Status;
use super::{findings, output, progress};
use crate::checks::{Finding, Severity, Summary, diagnose, grouped_by_code};
use crate::formats;
use crate::formats::search;
use crate::formats::search::Input;
use crate::progress::Progress;
use crate::symptoms::what_is_played;
use crate::text::counted;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, or folders to search for .glb, .gltf, .vrm and .fbx files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineArgument,
    /// Exit with status 1 on a finding this severe or worse
    #[arg(long, value_enum, default_value = "error", value_name = "SEVERITY")]
    fail_on: Severity,
    #[command(flatten)]
    ignored: Ignored,
    /// Print the notes in full, and not just their titles
    #[arg(long)]
    notes: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    engine: &'static str,
    files: Vec<File>,
}

#[derive(Default, Serialize)]
struct File {
    path: String,
    /// Whether it has no error or warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    fine: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<Entry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    /// The findings that `--ignore` names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<Entry>,
    #[serde(skip)]
    text: Vec<Line>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let inputs = search::models(&arguments.paths, None);
    let files: Vec<File> = progress::over_files("Checking", inputs.len(), |progress, one_done| {
        let check_one = |input| {
            let file = File::checked(input, arguments, progress);
            one_done();
            file
        };
        inputs
            .into_par_iter()
            .with_max_len(1)
            .map(check_one)
            .collect()
    });
    for file in &files {
        for warning in &file.warnings {
            output::warn(Path::new(&file.path), warning);
        }
        if let Some(cause) = &file.error {
            output::remark("error", &format!("cannot open {}: {cause}", file.path));
        }
    }
    let status = if files.iter().any(|file| file.error.is_some()) {
        Status::Failed
    } else if severities(&files).any(|severity| severity >= arguments.fail_on) {
        Status::Found
    } else {
        Status::Done
    };
    if arguments.json {
        output::json(Report {
            engine: arguments.engine.profile.name,
            files,
        })?;
    } else {
        let totals = totals(&files);
        output::lines(
            files
                .into_iter()
                .flat_map(|file| file.text)
                .chain([totals.into()]),
        )?;
    }
    Ok(status)
}

fn severities(files: &[File]) -> impl Iterator<Item = Severity> {
    files
        .iter()
        .flat_map(|file| file.findings.iter().flatten())
        .map(|entry| entry.severity)
}

fn totals(files: &[File]) -> String {
    let count = |severity| severities(files).filter(|&each| each == severity).count();
    let unread = files.iter().filter(|file| file.error.is_some()).count();
    let failures = if unread > 0 {
        format!("; {unread} could not be read")
    } else {
        String::new()
    };
    format!(
        "Checked {}: {}, {}, {}{failures}.",
        counted(files.len() - unread, "file", "files"),
        counted(count(Severity::Error), "error", "errors"),
        counted(count(Severity::Warning), "warning", "warnings"),
        counted(count(Severity::Info), "note", "notes"),
    )
}

impl File {
    fn checked(input: Input, arguments: &Arguments, progress: &Progress) -> Self {
        let checked = match input.failure {
            Some(cause) => Err(cause.into()),
            None => check(&input.path, arguments, progress),
        };
        let mut file = checked.unwrap_or_else(|cause| Self {
            error: Some(cause.to_string()),
            ..Self::default()
        });
        file.path = input.path.display().to_string();
        file
    }
}

fn check(path: &Path, arguments: &Arguments, progress: &Progress) -> Outcome<File> {
    let formats::Opened {
        scene, warnings, ..
    } = formats::open(path).map_err(|error| error.cause)?;
    let engine = arguments.engine.profile;
    let (ignored, findings): (Vec<Finding>, Vec<Finding>) = diagnose(&scene, engine, progress)
        .unwrap_or_default()
        .into_iter()
        .partition(|finding| arguments.ignored.covers(finding));
    let mut summary = Summary::of(&findings, engine);
    if ignored.is_empty() {
        summary = summary.with_what_was_played(what_is_played(&scene.rig).as_deref(), &findings);
    }
    let shows_notes = arguments.notes || arguments.fail_on == Severity::Info;
    let (shown, folded): (Vec<&Finding>, Vec<&Finding>) = findings
        .iter()
        .partition(|finding| shows_notes || finding.severity > Severity::Info);
    let mut text = vec![Line::from(format!(
        "{}: {}",
        path.display(),
        summary.sentence
    ))];
    text.extend(findings::text(&scene.rig, shown, |finding| {
        vec![
            format!("Why: {}", finding.why),
            findings::cure(finding, engine),
        ]
    }));
    text.extend(folded_notes(folded));
    if !ignored.is_empty() {
        let codes: Vec<&str> = grouped_by_code(&ignored)
            .iter()
            .map(|group| group[0].check.code)
            .collect();
        text.push(
            format!(
                "  {} ignored: {}.",
                counted(ignored.len(), "finding", "findings"),
                codes.join(", ")
            )
            .into(),
        );
    }
    Ok(File {
        fine: Some(summary.is_fine()),
        summary: Some(summary.sentence),
        findings: Some(
            findings
                .iter()
                .map(|finding| Entry::new(&scene.rig, finding))
                .collect(),
        ),
        ignored: ignored
            .iter()
            .map(|finding| Entry::new(&scene.rig, finding))
            .collect(),
        warnings,
        text,
        ..File::default()
    })
}

fn folded_notes(notes: Vec<&Finding>) -> Option<Line> {
    let count = counted(notes.len(), "note", "notes");
    let title =
        |group: Vec<&Finding>| format!("{} ({})", group[0].check.title, group[0].check.code);
    let titles: Vec<String> = grouped_by_code(notes).into_iter().map(title).collect();
    (!titles.is_empty())
        .then(|| format!("  {count}, which --notes unfolds: {}.", titles.join("; ")).into())
}
