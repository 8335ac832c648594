//! `rigscope fix` repairs one file or many.

mod batch;
mod claims;
mod one_file;

use std::path::PathBuf;

use super::renames::Renames;
use crate::checks::LimitMethod;
use crate::cli::error::{CommandError, Outcome};
use crate::cli::status::Status;
use crate::cli::{files, options, output, progress, values};
use crate::engines::Engine;
use one_file::Repaired;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file; with --out-dir, any number of files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write; its extension chooses between .glb and .gltf
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["dry_run", "out_dir"])]
    output: Option<PathBuf>,
    /// Write each file into this folder, in the layout that it had
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// Make just these repairs
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = options::finding_code())]
    only: Vec<String>,
    /// Also repair stray weights, split seams, bind matrices, flipped or unordered keys, mesh
    /// transforms, duplicate skeletons, meshes beside their bones and inside-out pieces
    #[arg(long, conflicts_with = "only")]
    all: bool,
    /// Also make the file right for this engine: fit the influences and bones to its limits, and
    /// undo compression that it lacks
    #[arg(
        long,
        value_name = "E",
        default_value = "gltf",
        hide_default_value = true
    )]
    #[arg(value_parser = values::engine)]
    engine: Engine,
    /// Leave at most this many influences on a vertex
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    limit: Option<u16>,
    /// How --limit chooses them
    #[arg(
        long,
        value_enum,
        value_name = "METHOD",
        default_value = "fit",
        requires = "limit"
    )]
    limit_method: LimitMethod,
    #[command(flatten)]
    renames: Renames,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write the result even if it makes the skin tear, crumple or explode
    #[arg(long)]
    force: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let file = match &arguments.paths[..] {
        [file] if arguments.out_dir.is_none() && !file.is_dir() => file,
        _ if arguments.output.is_some() => {
            return Err(CommandError::OneOutputForMany.into());
        }
        _ => return batch::run(arguments),
    };
    let opened = files::open(file)?;
    let report = progress::during("Repairing", |progress| {
        Repaired::new(opened, arguments, progress)?.save(arguments.output.as_deref())
    })?;
    let status = if report.is_refused {
        Status::Found
    } else {
        Status::Done
    };
    if arguments.json {
        output::json(report)?;
    } else {
        output::lines(report.text)?;
    }
    Ok(status)
}
