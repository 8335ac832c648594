//! `rigscope bind` gives meshes their weights.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;

use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::status::Status;
use super::{files, lookup, values};
use crate::model::{NodeId, Scene};
use crate::ops::binding::{
    BindScope, Binding, Garment, USUAL_INFLUENCES, WeightSource, bones_given_weight,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file with a skeleton
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Add the meshes of this file, with their materials, and bind them
    #[arg(long, value_name = "FILE")]
    add: Option<PathBuf>,
    /// Replace the weights of this mesh, by name or index; may be repeated. Without it, every mesh
    /// that follows nothing is bound
    #[arg(long, value_name = "M")]
    mesh: Vec<String>,
    /// Only these vertices of the mesh, such as 0-120,300. They blend into the weights round them
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = values::range)]
    #[arg(requires = "mesh", conflicts_with = "add")]
    vertices: Vec<RangeInclusive<usize>>,
    /// The bones that may get weight; one alone makes a rigid prop. Without it, all but the helper
    /// bones
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    joints: Vec<String>,
    /// Where the weights come from
    #[arg(long, value_enum, default_value_t)]
    from: WeightSource,
    /// The most bones on one vertex
    #[arg(long, value_name = "N", default_value_t = USUAL_INFLUENCES as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    limit: u8,
    /// A mesh without a skin was modelled round the bind pose, and not round the rest pose
    #[arg(long)]
    in_bind_pose: bool,
}

#[derive(Serialize)]
struct Bound {
    /// The bones that move the vertices whose weights changed.
    joints: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let garment = arguments.add.as_deref().map(files::garment).transpose()?;
    let bones: BTreeSet<NodeId> = lookup::bones(&opened.scene.rig, &arguments.joints)?;
    let binding = Binding {
        source: arguments.from,
        bones: (!bones.is_empty()).then_some(bones),
        influences: arguments.limit.into(),
        fits_bind_pose: arguments.in_bind_pose,
        ..Binding::of(scope(arguments, &opened.scene, garment.as_ref())?)
    };
    let mut run = Run::new(&arguments.file, &opened);
    run.make(&Binding { garment, ..binding }.into())?;
    let joints = bones_given_weight(&opened.scene, run.scene())
        .into_iter()
        .map(|bone| run.scene().rig.nodes.label(bone).to_owned());
    let bound = Bound {
        joints: joints.collect(),
    };
    run.finish(&arguments.destination, bound)
}

fn scope(arguments: &Arguments, scene: &Scene, garment: Option<&Garment>) -> Outcome<BindScope> {
    if arguments.mesh.is_empty() {
        return Ok(BindScope::Unbound);
    }
    let with_garment = garment.and_then(|garment| garment.added_to(scene).ok());
    let rig = with_garment
        .as_ref()
        .map_or(&scene.rig, |changed| &changed.scene.rig);
    let nodes = lookup::all_mesh_nodes(rig, &arguments.mesh)?;
    if arguments.vertices.is_empty() {
        return Ok(BindScope::Meshes(nodes));
    }
    Ok(BindScope::Vertices(
        lookup::vertices(rig, &nodes, &arguments.vertices)?.into(),
    ))
}
