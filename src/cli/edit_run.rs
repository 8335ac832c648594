//! What the commands that make edits share: where they write, and what they say.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::findings::Moment;
use super::status::Status;
use super::symptoms::{REFUSED, Symptoms};
use super::{files, output, progress};
use crate::formats::Opened;
use crate::model::{Feature, Scene};
use crate::ops::{AnyEdit, Context, Judged, ResolvedScope, Rules, Series};
use crate::symptoms::Verdict;

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write; its extension chooses between .glb and .gltf
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write the result even if the edits make the skin tear, crumple or explode
    #[arg(long)]
    force: bool,
    /// Print one JSON value
    #[arg(long)]
    pub json: bool,
}

#[derive(Serialize)]
struct Report<Own> {
    /// `None` if nothing was written.
    output: Option<String>,
    changes: Vec<String>,
    #[serde(flatten)]
    own: Own,
    worst_mm: f32,
    rms_mm: f32,
    worst: Moment,
    symptoms: Symptoms,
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
        self.series.so_far()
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

    pub fn verdicts(&self) -> &[Verdict] {
        self.series.verdicts()
    }

    pub fn say(&mut self, line: String) {
        self.series.say(line);
    }

    pub fn store_plainly(&mut self, features: &[Feature]) {
        if features.is_empty() {
            return;
        }
        let plain = self.scene().with_rig(|rig| rig.store_plainly(features));
        self.series.go_on_from(plain.into(), false);
        for feature in features {
            self.say(format!("Took out {}.", feature.describe()));
        }
    }

    /// Saves the result, unless it harms the skin, and reports on it. `own` has the command's
    /// further JSON fields.
    pub fn finish(self, destination: &Destination, own: impl Serialize) -> Outcome<Status> {
        let Judged {
            scene,
            mut lines,
            symptoms: change,
            movement,
            is_movement_measured,
            saves_room,
            ..
        } = progress::during("Playing the result", |progress| self.series.judge(progress))
            .map_err(|error| CommandError::in_file(self.file, error))?;
        let Opened {
            document,
            scene: original,
            ..
        } = self.opened;
        if saves_room {
            lines.extend(document.size_change(original, &scene));
        }
        lines.splice(..0, change.warning(&scene.rig));
        let is_refused = !change.caused.is_empty() && !destination.force;
        let status = if is_refused {
            Status::Found
        } else {
            Status::Done
        };
        let path = if destination.dry_run || is_refused {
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
            output::json(Report {
                output: written,
                changes: lines,
                own,
                worst_mm: movement.worst_metres * 1000.0,
                rms_mm: movement.rms_metres * 1000.0,
                worst: Moment::new(&scene.rig, &movement.worst).described(&movement.moment),
                symptoms: Symptoms::new(&change, &original.rig, &scene.rig),
                notes,
            })?;
            return Ok(status);
        }
        let ending = match written {
            Some(path) => format!("Wrote {path}"),
            None if destination.dry_run => "Dry run: nothing was written.".to_owned(),
            None => REFUSED.to_owned(),
        };
        if is_movement_measured {
            lines.push(movement.sentence());
        }
        lines.push(ending);
        lines.extend(notes.into_iter().map(|note| format!("  {note}")));
        output::lines(lines)?;
        Ok(status)
    }
}
