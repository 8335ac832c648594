//! `rigscope place` puts a prop or a socket where it belongs.

use std::path::PathBuf;

use glam::Vec3;
use serde::Serialize;

use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::status::Status;
use super::{files, lookup, values};
use crate::model::{NodeId, Rig};
use crate::ops::Edit;
use crate::ops::binding::{BindScope, Binding};
use crate::ops::props::{Place, Prop, Unbind};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("prop").required(true))]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// The rigid mesh or the socket to place
    #[arg(long, value_name = "NAME", group = "prop")]
    node: Option<String>,
    /// Bring in the meshes of this file as one prop, with their materials
    #[arg(long, value_name = "FILE", group = "prop")]
    add: Option<PathBuf>,
    /// Hang it from this bone. A node stays where it rests, and an added prop goes into the bone's
    /// grip
    #[arg(long, value_name = "BONE")]
    on: Option<String>,
    /// Put its origin at this place of the rest pose, in metres
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    at: Option<Vec3>,
    /// Turn it about its origin by these degrees, about the world's X, then Y, then Z
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    turn: Option<Vec3>,
    /// Make it this many times as large
    #[arg(long, value_name = "S", value_parser = values::finite, default_value_t = 1.0)]
    scale: f32,
    /// First take the weights off a skinned mesh, and hang it from one bone
    #[arg(long, requires = "node", conflicts_with = "skinned")]
    rigid: bool,
    /// Afterwards give it a skin, with all its weight on its bone
    #[arg(long)]
    skinned: bool,
}

#[derive(Serialize)]
struct Placed {
    /// Its origin in the rest pose.
    at: Option<[f32; 3]>,
    on: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let rig = &*opened.scene.rig;
    let bone = arguments
        .on
        .as_ref()
        .map(|name| lookup::node(rig, name))
        .transpose()?;
    let mut run = Run::new(&arguments.file, &opened);
    let prop = match (&arguments.add, &arguments.node) {
        (Some(path), _) => Prop::Added(files::garment(path)?),
        (None, name) => {
            let mut node = named_node(rig, name.as_deref().unwrap_or_default())?;
            if arguments.rigid {
                run.make(&Unbind { node, bone }.into())?;
                // The mesh may have got a node of its own.
                node = added_nodes(rig, &run.scene().rig).last().unwrap_or(node);
            }
            Prop::Node(node)
        }
    };
    let place = Place {
        place: arguments.at,
        turn_degrees: arguments.turn.unwrap_or_default(),
        scale: arguments.scale,
        ..Place::of(prop.clone(), bone)
    };
    let only_converts = place == Place::of(prop, None)
        && (arguments.rigid || arguments.skinned)
        && arguments.add.is_none();
    if !only_converts {
        run.make(&place.clone().into())?;
    }
    let placed = run.scene().rig.clone();
    let anchor = place.anchor(rig, &placed);
    let carrier = anchor.and_then(|anchor| anchor.carrier);
    if arguments.skinned {
        let nodes = match place.prop {
            Prop::Node(top) => placed
                .present_nodes()
                .filter(|&node| placed.nodes.lineage(node).any(|above| above == top))
                .collect(),
            Prop::Added(_) => added_nodes(rig, &placed).collect(),
        };
        let bones = carrier
            .and_then(|node| placed.bone_carrying(node))
            .map(|bone| [bone].into());
        run.make(
            &Binding {
                bones,
                ..Binding::of(BindScope::Meshes(nodes))
            }
            .into(),
        )?;
    }
    let report = Placed {
        at: anchor.map(|anchor| anchor.place.into()),
        on: carrier.map(|node| placed.nodes.label(node).to_owned()),
    };
    run.finish(&arguments.destination, report)
}

/// A node by its own name, or else by that of its mesh.
fn named_node(rig: &Rig, name: &str) -> Result<NodeId, lookup::LookupError> {
    lookup::node(rig, name).or_else(|_| Ok(lookup::mesh_nodes(rig, name)?[0]))
}

fn added_nodes(before: &Rig, after: &Rig) -> impl Iterator<Item = NodeId> + use<> {
    NodeId::all(after.nodes.len()).skip(before.nodes.len())
}
