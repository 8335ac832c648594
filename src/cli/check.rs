use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::lookup::EngineArgument;
use super::output::Line;
use super::report::{self, Entry};
use super::{Outcome, Status, output};
use crate::diagnostics::{Finding, Severity, Summary, diagnose, grouped_by_code};
use crate::document;
use crate::scene::{Progress, counted};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, or folders to search for .glb, .gltf and .vrm files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineArgument,
    /// Exit with status 1 on a finding this severe or worse
    #[arg(long, value_enum, default_value = "error", value_name = "SEVERITY")]
    fail_on: Severity,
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
    #[serde(skip)]
    text: Vec<Line>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let mut paths = Vec::new();
    for path in &arguments.paths {
        let before = paths.len();
        collect(path, &mut paths);
        paths.extend(
            (paths.len() == before)
                .then(|| (path.clone(), Some("the folder has no .glb, .gltf or .vrm file".to_owned()))),
        );
    }
    let bar = output::progress_bar(paths.len());
    let checked = paths.into_par_iter().with_max_len(1).map(|(path, failure)| {
        let file = failure
            .map_or_else(|| check(&path, arguments), Err)
            .unwrap_or_else(|cause| File { error: Some(cause), ..File::default() });
        bar.inc(1);
        File { path: path.display().to_string(), ..file }
    });
    let files: Vec<File> = checked.collect();
    drop(bar);

    for file in &files {
        file.warnings.iter().for_each(|warning| output::warn(Path::new(&file.path), warning));
        file.error
            .iter()
            .for_each(|cause| output::remark("error", &format!("cannot open {}: {cause}", file.path)));
    }
    let severities =
        || files.iter().flat_map(|file| file.findings.iter().flatten()).map(|entry| entry.severity);
    let unread = files.iter().filter(|file| file.error.is_some()).count();
    let status = if unread > 0 {
        Status::Failed
    } else if severities().any(|severity| severity >= arguments.fail_on) {
        Status::Found
    } else {
        Status::Done
    };
    if arguments.json {
        return output::json(Report { engine: arguments.engine.profile.name, files }).map(|()| status);
    }
    let count = |severity, singular, plural| {
        counted(severities().filter(|&each| each == severity).count(), singular, plural)
    };
    let counts = [
        count(Severity::Error, "error", "errors"),
        count(Severity::Warning, "warning", "warnings"),
        count(Severity::Info, "note", "notes"),
    ]
    .join(", ");
    let failures = if unread > 0 { format!("; {unread} could not be read") } else { String::new() };
    let summary = format!("Checked {}: {counts}{failures}.", counted(files.len() - unread, "file", "files"));
    output::lines(files.into_iter().flat_map(|file| file.text).chain([summary.into()])).map(|()| status)
}

fn check(path: &Path, arguments: &Arguments) -> Result<File, String> {
    let document::Opened { scene, warnings, .. } = document::open(path).map_err(|error| error.cause)?;
    let engine = arguments.engine.profile;
    let findings = diagnose(&scene, engine, &Progress::default()).unwrap_or_default();
    let summary = Summary::of(&findings, engine);
    let shows_notes = arguments.notes || arguments.fail_on == Severity::Info;
    let (shown, folded): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().partition(|finding| shows_notes || finding.severity > Severity::Info);
    let mut text = vec![Line::from(format!("{}: {}", path.display(), summary.sentence))];
    text.extend(report::text(&scene.rig, shown, |finding| {
        vec![format!("Why: {}", finding.why), report::cure(finding, engine)]
    }));
    text.extend(folded_notes(folded));
    Ok(File {
        fine: Some(summary.is_fine()),
        summary: Some(summary.sentence),
        findings: Some(findings.iter().map(|finding| Entry::new(&scene.rig, finding)).collect()),
        warnings,
        text,
        ..File::default()
    })
}

fn folded_notes(notes: Vec<&Finding>) -> Option<Line> {
    let count = counted(notes.len(), "note", "notes");
    let title = |group: Vec<&Finding>| format!("{} ({})", group[0].check.title, group[0].check.code);
    let titles: Vec<String> = grouped_by_code(notes).into_iter().map(title).collect();
    (!titles.is_empty()).then(|| format!("  {count}, which --notes unfolds: {}.", titles.join("; ")).into())
}

/// In order of name. Links to folders are not followed, since they may lead round in a circle, nor are hidden names.
fn collect(path: &Path, found: &mut Vec<(PathBuf, Option<String>)>) {
    if !path.is_dir() {
        return found.push((path.to_owned(), None));
    }
    let mut entries: Vec<_> = match path.read_dir() {
        Ok(entries) => entries
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .collect(),
        Err(error) => return found.push((path.to_owned(), Some(error.to_string()))),
    };
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let is_model = entry.path().extension().is_some_and(|extension| {
            document::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) || (is_model && !entry.path().is_dir()) {
            collect(&entry.path(), found);
        }
    }
}
