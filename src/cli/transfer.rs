//! `rigscope transfer` carries weights from one file or mesh to another.

use std::path::PathBuf;

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::{files, lookup, output, progress, values};
use crate::formats::Opened;
use crate::ops::{Rules, Targets, Transfer, TransferError, TransferReport};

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
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    output: String,
    #[serde(flatten)]
    transfer: TransferReport,
    notes: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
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
    let notes = files::save(&document, &result, &arguments.output)?;
    let written = arguments.output.display().to_string();
    if arguments.json {
        return output::json(Report {
            output: written,
            transfer,
            notes,
        });
    }
    output::lines(
        transfer
            .lines()
            .into_iter()
            .chain([format!("Wrote {written}")])
            .chain(notes.into_iter().map(|note| format!("  {note}"))),
    )
}
