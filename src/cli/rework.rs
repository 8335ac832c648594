//! What the commands that rework a whole rig share: where they write, and what they say.

use std::path::PathBuf;

use serde::Serialize;

use super::report::Moment;
use super::{Outcome, output};
use crate::document::{Opened, Overwrite};
use crate::edit::Changed;
use crate::pose::Juxtaposition;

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

impl Destination {
    /// Saves the result and reports on it. `own` has the command's further JSON fields.
    pub fn finish(&self, opened: &Opened, Changed { scene, lines }: Changed, own: impl Serialize) -> Outcome {
        let movement = Juxtaposition::new(&opened.scene, &scene).movement();
        let destination = self.output.as_ref().filter(|_| !self.dry_run);
        let notes = match destination {
            Some(path) => opened.document.save(&scene, path, Overwrite::IfUnchanged)?.notes,
            None => Vec::new(),
        };
        let written = destination.map(|path| path.display().to_string());
        if self.json {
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
        let ending =
            written.map_or("Dry run: nothing was written.".to_owned(), |path| format!("Wrote {path}"));
        let notes = notes.into_iter().map(|note| format!("  {note}"));
        output::lines(lines.into_iter().chain([movement.sentence(), ending]).chain(notes))
    }
}
