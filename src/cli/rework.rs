//! What the commands that rework a whole rig share: where they write, and what they say.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::findings::Moment;
use super::{files, output, progress};
use crate::formats::Opened;
use crate::inspect::SideBySide;
use crate::model::{Feature, Scene};
use crate::ops::{Rework, Reworked};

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
    reworked: Reworked,
}

impl<'a> Run<'a> {
    pub fn new(file: &'a Path, opened: &'a Opened) -> Self {
        Self {
            file,
            opened,
            reworked: Reworked::new(&opened.scene),
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.reworked.scene
    }

    pub fn make(&mut self, reworks: &[Rework]) -> Outcome {
        let file_size = |scene: &Scene| self.opened.document.saved_size(scene);
        let made = progress::during("Working", |progress| {
            self.reworked
                .make(reworks, &Default::default(), file_size, progress)
        });
        Ok(made.map_err(|error| CommandError::in_file(self.file, error))?)
    }

    pub fn say(&mut self, line: String) {
        self.reworked.lines.push(line);
    }

    pub fn store_plainly(&mut self, features: &[Feature]) {
        self.reworked.scene = self.scene().with_rig(|rig| rig.store_plainly(features));
        for feature in features {
            self.say(format!("Took out {}.", feature.describe()));
        }
    }

    /// Saves the result and reports on it. `own` has the command's further JSON fields.
    pub fn finish(self, destination: &Destination, own: impl Serialize) -> Outcome {
        let Reworked {
            scene,
            mut lines,
            baseline,
            saves_room,
            ..
        } = self.reworked;
        let Opened {
            document,
            scene: original,
            ..
        } = self.opened;
        let movement = progress::during("Measuring", |_| {
            SideBySide::new(&baseline, &scene).movement()
        });
        lines.extend(
            saves_room
                .then(|| document.size_change(original, &scene))
                .flatten(),
        );
        let path = destination.output.as_ref().filter(|_| !destination.dry_run);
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
