//! Fixes many files, a few at a time, and goes on past those that fail.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::Arguments;
use super::claims;
use super::claims::Job;
use super::one_file::{Repaired, Report};
use crate::cli::error::{CommandError, Outcome};
use crate::cli::output::Line;
use crate::cli::status::Status;
use crate::cli::{output, progress};
use crate::formats;
use crate::formats::search;
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// With the rule that large files take turns, this bounds the memory however many files there are.
const MOST_OPEN_FILES: usize = 8;
/// A file with more vertices keeps every core busy by itself.
const LARGE_VERTICES: usize = 200_000;

#[derive(Serialize)]
struct Batch {
    files: Vec<File>,
    summary: Summary,
}

#[derive(Default, Serialize)]
struct File {
    path: String,
    #[serde(flatten)]
    report: Option<Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Summary {
    changed: usize,
    unchanged: usize,
    failed: usize,
    /// How many files were not written, because the result harms the skin.
    refused: usize,
    /// How many of the changed and the unchanged files still have findings.
    with_faults_left: usize,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let folder = arguments.out_dir.as_deref();
    let jobs = claims::assign(
        search::models(&arguments.paths, folder),
        folder.unwrap_or(Path::new("DIR")),
    );
    let files = progress::over_files("Repairing", jobs.len(), |progress, one_done| {
        Workers {
            arguments,
            progress,
            large: Mutex::new(()),
            disk: Mutex::new(()),
        }
        .fix_all(&jobs, one_done)
    });
    for file in &files {
        for warning in &file.warnings {
            output::warn(Path::new(&file.path), warning);
        }
        if let Some(error) = &file.error {
            output::remark("error", error);
        }
    }
    let summary = Summary::of(&files);
    let status = if summary.failed > 0 {
        Status::Failed
    } else if summary.refused > 0 {
        Status::Found
    } else {
        Status::Done
    };
    if arguments.json {
        return output::json(Batch { files, summary }).map(|()| status);
    }
    let lines = files
        .into_iter()
        .flat_map(File::lines)
        .chain([summary.sentence(arguments.dry_run).into()]);
    output::lines(lines).map(|()| status)
}

struct Workers<'a> {
    arguments: &'a Arguments,
    progress: &'a Progress,
    large: Mutex<()>,
    /// Two models may carry the same texture into one folder.
    disk: Mutex<()>,
}

impl Workers<'_> {
    /// The files get threads of their own, because one of rayon's that waits for a lock may be
    /// holding it further up its stack.
    fn fix_all(&self, jobs: &[Job], one_done: &(dyn Fn() + Sync)) -> Vec<File> {
        let mut files: Vec<File> = jobs
            .iter()
            .map(|job| File {
                path: job.input.display().to_string(),
                ..File::default()
            })
            .collect();
        let waiting = Mutex::new(jobs.iter().zip(&mut files));
        let next = || lock(&waiting).next();
        let work = || {
            while let Some((job, file)) = next() {
                match self.fix(job, &mut file.warnings) {
                    Ok(report) => file.report = Some(report),
                    Err(error) => file.error = Some(error.to_string()),
                }
                one_done();
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..rayon::current_num_threads().min(MOST_OPEN_FILES) {
                scope.spawn(work);
            }
        });
        files
    }

    fn fix(&self, job: &Job, warnings: &mut Vec<String>) -> Outcome<Report> {
        let output = job.output.clone().map_err(|cause| cause.of(&job.input))?;
        let opened = formats::open(&job.input)?;
        warnings.clone_from(&opened.warnings);
        let _turn = (opened.scene.rig.vertex_count() > LARGE_VERTICES).then(|| lock(&self.large));
        let repaired = Repaired::new(opened, self.arguments, self.progress)
            .map_err(|error| CommandError::fixing(&job.input, error))?;
        let _disk = lock(&self.disk);
        if !self.arguments.dry_run
            && let Some(folder) = output.parent()
        {
            std::fs::create_dir_all(folder).map_err(|cause| CommandError::MakeFolder {
                folder: folder.to_owned(),
                cause,
            })?;
        }
        repaired.save(Some(&output))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl File {
    fn lines(self) -> Vec<Line> {
        let Some(report) = self.report else {
            return Vec::new();
        };
        let indented = report.text.into_iter().map(|line| Line {
            text: format!("  {}", line.text),
            ..line
        });
        [format!("{}:", self.path).into()]
            .into_iter()
            .chain(indented)
            .collect()
    }
}

impl Summary {
    fn of(files: &[File]) -> Self {
        let opened = || files.iter().filter_map(|file| file.report.as_ref());
        let reports = || opened().filter(|report| !report.is_refused);
        let changed = reports().filter(|report| report.has_changes()).count();
        Self {
            changed,
            unchanged: reports().count() - changed,
            failed: files.len() - opened().count(),
            refused: opened().count() - reports().count(),
            with_faults_left: reports()
                .filter(|report| !report.unrepaired.is_empty())
                .count(),
        }
    }

    fn sentence(&self, is_dry_run: bool) -> String {
        let mut sentence = format!(
            "{}: {} {}, {} unchanged, {} failed.",
            counted(
                self.changed + self.unchanged + self.failed + self.refused,
                "file",
                "files"
            ),
            grouped(self.changed),
            if is_dry_run {
                "would be repaired"
            } else {
                "repaired"
            },
            grouped(self.unchanged),
            grouped(self.failed),
        );
        if self.refused > 0 {
            let refused = counted(self.refused, "result harms", "results harm");
            sentence += &format!(" {refused} the skin, and would need --force.");
        }
        if self.with_faults_left > 0 {
            sentence += &format!(
                " Findings are left in {}.",
                counted(self.with_faults_left, "file", "files")
            );
        }
        sentence
    }
}
