use std::path::PathBuf;

use serde::Serialize;

use super::{Outcome, output};
use crate::document::{Opened, Overwrite};
use crate::edit;
use crate::scene::Rig;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file
    file: PathBuf,
    /// The file to write; its extension chooses between .glb and .gltf
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Make just these repairs
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = ["weight-sum"])]
    only: Vec<String>,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `None` in a dry run.
    output: Option<String>,
    repaired: Vec<Entry>,
    unrepaired: Vec<Entry>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    code: &'static str,
    mesh: usize,
    primitive: usize,
    vertices: Vec<usize>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Opened { document, mut scene, .. } = super::open(&arguments.file)?;
    let (delta, beyond_scaling) = edit::rescale_sums(&scene);
    delta.apply(&mut scene);
    let destination = arguments.output.as_ref().filter(|_| !arguments.dry_run);
    let saved = destination.map(|path| document.save(&scene, path, Overwrite::IfUnchanged)).transpose()?;
    let report = Report {
        output: destination.map(|path| path.display().to_string()),
        repaired: entries(&scene.rig, &delta.places().collect::<Vec<_>>()),
        unrepaired: entries(&scene.rig, &beyond_scaling),
        notes: saved.map_or_else(Vec::new, |saved| saved.notes),
    };
    if arguments.json {
        return output::json(report);
    }
    let line = |entry: &Entry, what: &str| {
        format!(
            "{}: mesh {}, primitive {}: {} vertices {what}",
            entry.code,
            entry.mesh,
            entry.primitive,
            entry.vertices.len()
        )
    };
    let mut lines: Vec<String> =
        report.repaired.iter().map(|entry| line(entry, "rescaled to total 1")).collect();
    lines.extend(
        report
            .unrepaired
            .iter()
            .map(|entry| line(entry, "not repaired: their weights are zero, negative or not finite")),
    );
    lines.extend(lines.is_empty().then(|| "Nothing to repair.".to_owned()));
    lines.push(
        report.output.map_or("Dry run: nothing was written.".to_owned(), |path| format!("Wrote {path}")),
    );
    output::lines(lines.into_iter().chain(report.notes.into_iter().map(|note| format!("  {note}"))))
}

fn entries(rig: &Rig, places: &[(usize, usize)]) -> Vec<Entry> {
    let entry = |same: &[(usize, usize)]| {
        let surface = &rig.surfaces[same[0].0];
        let vertices = same.iter().map(|&(_, vertex)| vertex).collect();
        Entry {
            code: "weight-sum",
            mesh: surface.mesh,
            primitive: surface.primitives[0].file_index,
            vertices,
        }
    };
    places.chunk_by(|a, b| a.0 == b.0).map(entry).collect()
}
