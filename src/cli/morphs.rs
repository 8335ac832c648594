//! `rigscope morphs` lists the morphs, and makes the edits of the window's Shapes menu.

use std::path::PathBuf;

use serde::Serialize;

use super::edit_flags::{EditFlags, GROUP, HasSubject};
use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::status::Status;
use super::{files, lookup, output};
use crate::inspect::MorphFacts;
use crate::model::Rig;
use crate::ops::{Subject, Value};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// The morph to list or edit, on every mesh that has it; may be repeated
    #[arg(long, value_name = "NAME")]
    morph: Vec<String>,
    /// The only mesh whose normals or tangents are worked out
    #[arg(long, value_name = "M", conflicts_with = "transfer-to")]
    mesh: Option<String>,
    #[command(flatten)]
    edits: EditFlags<Self>,
}

impl HasSubject for Arguments {
    const SUBJECT: Subject = Subject::Shapes;
}

/// Without an edit the command only lists, so it needs neither one nor a file to write.
pub fn allow_listing(command: clap::Command) -> clap::Command {
    let output = clap::Arg::new("output")
        .short('o')
        .long("output")
        .value_name("OUT")
        .value_parser(clap::value_parser!(PathBuf));
    let writing = clap::ArgGroup::new("writing")
        .args(["output", "dry_run"])
        .multiple(true)
        .requires(GROUP);
    command
        .mut_arg("output", |old| {
            output.help(old.get_help().cloned().unwrap_or_default())
        })
        .mut_group(GROUP, |edits| edits.required(false).requires("writing"))
        .group(writing)
}

#[derive(Serialize)]
struct Listing {
    morphs: Vec<Morph>,
}

#[derive(Serialize)]
struct Morph {
    name: String,
    meshes: Vec<String>,
    vertices: usize,
    furthest_mm: f32,
    default: f32,
    clips: Vec<String>,
    expressions: Vec<String>,
    bytes: usize,
}

impl Listing {
    fn new(all: Vec<MorphFacts>) -> Self {
        let morph = |facts: MorphFacts| Morph {
            name: facts.control.name,
            meshes: facts.meshes,
            vertices: facts.vertices,
            furthest_mm: facts.furthest_metres * 1000.0,
            default: facts.default_weight,
            clips: facts.clips,
            expressions: facts.expressions,
            bytes: facts.bytes,
        };
        Self {
            morphs: all.into_iter().map(morph).collect(),
        }
    }
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let rig = &*opened.scene.rig;
    let names = arguments
        .morph
        .iter()
        .map(|name| Ok(lookup::morph(rig, name)?.name));
    let names = names.collect::<Result<Vec<String>, lookup::LookupError>>()?;
    let edits = arguments.edits.edits(rig)?;
    if edits.is_empty() {
        list(rig, &names, arguments.destination.json)?;
        return Ok(Status::Done);
    }
    let mesh = arguments
        .mesh
        .as_ref()
        .map(|name| lookup::mesh_nodes(rig, name))
        .transpose()?;
    let mut run = Run::new(&arguments.file, &opened);
    for mut edit in edits {
        for parameter in edit.parameters() {
            match parameter.value {
                Value::Morphs(own) => own.clone_from(&names),
                Value::Mesh { node, .. } if node.is_none() => {
                    *node = mesh.as_ref().map(|nodes| nodes[0])
                }
                _ => {}
            }
        }
        run.make(&edit)?;
    }
    let listing = Listing::new(MorphFacts::all(&run.scene().rig));
    run.finish(&arguments.destination, listing)
}

fn list(rig: &Rig, names: &[String], as_json: bool) -> Outcome {
    let mut all = MorphFacts::all(rig);
    all.retain(|facts| names.is_empty() || names.contains(&facts.control.name));
    if as_json {
        return output::json(Listing::new(all));
    }
    let mut lines: Vec<String> = all
        .iter()
        .map(|facts| format!("{}: {}", facts.control.name, facts.sentences()))
        .collect();
    if lines.is_empty() {
        lines.push("The file has no morph targets.".to_owned());
    }
    output::lines(lines)
}
