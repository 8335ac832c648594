//! `rigscope transfer` carries weights from one file or mesh to another.

use std::path::PathBuf;

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::status::Status;
use super::symptoms::{REFUSED, Symptoms};
use super::{files, lookup, output, progress, values};
use crate::formats::Opened;
use crate::ops::{Rules, Targets, Transfer, TransferError, TransferReport};
use crate::symptoms::SymptomChange;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file with the good weights
    source: PathBuf,
    /// The file whose skinned meshes get them; it may be the source itself
    target: PathBuf,
    /// The file to write: the target, with only its weights changed
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Read only this mesh of the source; may be repeated
    #[arg(long, value_name = "NAME|INDEX")]
    from_mesh: Vec<String>,
    /// Write only this mesh of the target; may be repeated
    #[arg(long, value_name = "NAME|INDEX")]
    to_mesh: Vec<String>,
    /// Inpaint vertices further than this from the source, as a percentage of its size
    #[arg(long, value_name = "PERCENT", default_value_t = Transfer::DISTANCE * 100.0)]
    #[arg(value_parser = values::not_negative)]
    max_distance: f32,
    /// Inpaint vertices that face another way than the source by more than this
    #[arg(long, value_name = "DEGREES", default_value_t = Transfer::ANGLE_DEGREES)]
    #[arg(value_parser = values::not_negative)]
    max_angle: f32,
    /// Write the result even if it makes the skin tear, crumple or explode
    #[arg(long)]
    force: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `None` if nothing was written.
    output: Option<String>,
    #[serde(flatten)]
    transfer: TransferReport,
    symptoms: Symptoms,
    notes: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let source = files::open(&arguments.source)?.scene;
    let Opened {
        document, scene, ..
    } = files::open(&arguments.target)?;
    let mut from_parts = lookup::parts(&source.rig, &arguments.from_mesh)?;
    let to_parts = lookup::parts(&scene.rig, &arguments.to_mesh)?;
    // Within one file, a mesh would only find itself.
    let is_same_file = arguments.source.canonicalize().ok() == arguments.target.canonicalize().ok();
    if is_same_file && arguments.from_mesh.is_empty() && !arguments.to_mesh.is_empty() {
        from_parts = to_parts.iter().map(|is_target| !is_target).collect();
    }
    let targets = Targets::from(
        scene
            .rig
            .skinned_vertices()
            .filter(|vertex| to_parts[vertex.part()])
            .collect::<Vec<_>>(),
    );
    let transfer = Transfer {
        from_parts,
        max_distance: arguments.max_distance / 100.0,
        max_angle_degrees: arguments.max_angle.min(180.0),
    };
    let failed = |cause: TransferError| CommandError::Transfer {
        from: arguments.source.clone(),
        to: arguments.target.clone(),
        cause: cause.into(),
    };
    let (result, transfer) = progress::during("Transferring", |progress| {
        transfer.run(&source, &scene, &Rules::default(), &targets, progress)
    })
    .map_err(failed)?;
    let change = progress::during("Playing the result", |progress| {
        SymptomChange::between(&scene, &result, progress)
    })
    .ok_or(CommandError::Cancelled)?;
    let is_refused = !change.caused.is_empty() && !arguments.force;
    let mut report = Report {
        output: None,
        transfer,
        symptoms: Symptoms::new(&change, &scene.rig, &result.rig),
        notes: Vec::new(),
    };
    if !is_refused {
        report.notes = files::save(&document, &result, &arguments.output)?;
        report.output = Some(arguments.output.display().to_string());
    }
    if arguments.json {
        output::json(report)?;
    } else {
        let mut lines = Vec::from_iter(change.warning(&result.rig));
        lines.extend(report.transfer.lines());
        lines.extend(change.remarks(&scene.rig));
        lines.push(match report.output {
            Some(path) => format!("Wrote {path}"),
            None => REFUSED.to_owned(),
        });
        lines.extend(report.notes.iter().map(|note| format!("  {note}")));
        output::lines(lines)?;
    }
    Ok(if is_refused {
        Status::Found
    } else {
        Status::Done
    })
}
