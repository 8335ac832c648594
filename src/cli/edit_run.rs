//! What the commands that make edits share: where they write, and what they say.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::findings::Moment;
use super::{files, output, progress};
use crate::formats::Opened;
use crate::inspect::SideBySide;
use crate::model::{Feature, Scene};
use crate::ops::{AnyEdit, Context, ResolvedScope, Rules, Series};

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write; its extension chooses between .glb and .gltf
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<Own> {
    /// `None` in a dry run.
    output: Option<String>,
    changes: Vec<String>,
    #[serde(flatten)]
    own: Own,
    worst_mm: f32,
    rms_mm: f32,
    worst: Moment,
    notes: Vec<String>,
}

/// The edits that a command has made so far.
pub struct Run<'a> {
    file: &'a Path,
    opened: &'a Opened,
    series: Series,
    pub rules: Rules,
    /// The scope of edits of weights. `None` stands for every vertex.
    pub vertices: Option<ResolvedScope>,
}

impl<'a> Run<'a> {
    pub fn new(file: &'a Path, opened: &'a Opened) -> Self {
        Self {
            file,
            opened,
            series: Series::new(&opened.scene),
            rules: Rules::default(),
            vertices: None,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.series.scene
    }

    pub fn make(&mut self, edit: &AnyEdit) -> Outcome {
        let document = &self.opened.document;
        let file_size = |scene: &Scene| document.saved_size(scene);
        let made = progress::during("Working", |progress| {
            let context = Context {
                vertices: self.vertices.as_ref(),
                file_size: &file_size,
                ..Context::new(&self.rules, progress)
            };
            self.series.make(edit, &context)
        });
        Ok(made.map_err(|error| CommandError::in_file(self.file, error))?)
    }

    pub fn say(&mut self, line: String) {
        self.series.lines.push(line);
    }

    pub fn store_plainly(&mut self, features: &[Feature]) {
        self.series.scene = self.scene().with_rig(|rig| rig.store_plainly(features));
        for feature in features {
            self.say(format!("Took out {}.", feature.describe()));
        }
    }

    /// Saves the result and reports on it. `own` has the command's further JSON fields.
    pub fn finish(self, destination: &Destination, own: impl Serialize) -> Outcome {
        let Series {
            scene,
            mut lines,
            baseline,
            saves_room,
            ..
        } = self.series;
        let Opened {
            document,
            scene: original,
            ..
        } = self.opened;
        let movement = progress::during("Measuring", |_| {
            SideBySide::new(&baseline, &scene).movement()
        });
        if saves_room {
            lines.extend(document.size_change(original, &scene));
        }
        let path = if destination.dry_run {
            None
        } else {
            destination.output.as_ref()
        };
        let notes = match path {
            Some(path) => files::save(document, &scene, path)?,
            None => Vec::new(),
        };
        let written = path.map(|path| path.display().to_string());
        if destination.json {
            return output::json(Report {
                output: written,
                changes: lines,
                own,
                worst_mm: movement.worst_metres * 1000.0,
                rms_mm: movement.rms_metres * 1000.0,
                worst: Moment::new(&scene.rig, &movement.worst).described(&movement.moment),
                notes,
            });
        }
        let ending = written.map_or("Dry run: nothing was written.".to_owned(), |path| {
            format!("Wrote {path}")
        });
        let notes = notes.into_iter().map(|note| format!("  {note}"));
        output::lines(
            lines
                .into_iter()
                .chain([movement.sentence(), ending])
                .chain(notes),
        )
    }
}
