//! `rigscope report` writes the findings as an HTML page.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::options::{EngineArgument, Ignored};
use super::{files, output, progress};
use crate::formats::{Opened, write_whole};
use crate::report::{Request, Subject};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "OUT.html")]
    output: PathBuf,
    #[command(flatten)]
    engine: EngineArgument,
    /// Show this later version of the file beside it, in place of what `fix --all` would make
    #[arg(long, value_name = "FILE")]
    after: Option<PathBuf>,
    #[command(flatten)]
    ignored: Ignored,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Written {
    output: String,
    summary: String,
    pictures: usize,
    notes: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let output = arguments.output.display().to_string();
    let subject = |path: &Path| -> Outcome<Subject> {
        let Opened {
            document,
            scene,
            warnings,
        } = files::open(path)?;
        document
            .check_export(&arguments.output, "html")
            .map_err(|cause| CommandError::writing(&arguments.output, cause))?;
        Ok(Subject {
            name: document.file_name(),
            scene,
            warnings,
        })
    };
    let ignored = arguments.ignored.clone();
    let request = Request {
        subject: subject(&arguments.file)?,
        after: arguments.after.as_deref().map(subject).transpose()?,
        engine: arguments.engine.profile,
        is_accepted: Arc::new(move |finding| ignored.covers(finding)),
    };
    let page = progress::during("Making the report", |progress| request.page(progress))
        .ok_or(CommandError::Cancelled)?;
    write_whole(&arguments.output, page.html.as_bytes())
        .map_err(|cause| CommandError::writing(&arguments.output, cause))?;
    let written = Written {
        output,
        summary: page.verdict,
        pictures: page.picture_count,
        notes: page.notes,
    };
    if arguments.json {
        return output::json(written);
    }
    let notes = written.notes.iter().map(|note| format!("  {note}"));
    output::lines(
        [written.summary, format!("Wrote {}", written.output)]
            .into_iter()
            .chain(notes),
    )
}
