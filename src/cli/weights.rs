//! `rigscope weights` makes the edits of the window's Weights menu.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;

use super::edit_flags::{EditFlags, HasSubject};
use super::edit_run::{Destination, Run};
use super::error::{CommandError, Outcome};
use super::status::Status;
use super::{files, lookup, values};
use crate::model::{NodeId, Scene, VertexId, bone_weight};
use crate::ops::weights::edits::Limit;
use crate::ops::{Delta, ResolvedScope, Subject};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Change only this mesh, by name or index; may be repeated
    #[arg(long, value_name = "M")]
    mesh: Vec<String>,
    /// Change only the vertices that have weight on this bone; may be repeated
    #[arg(long, value_name = "NAME")]
    joint: Vec<String>,
    /// Change only these vertices of the mesh, such as 0-120,300
    #[arg(long, value_name = "RANGE", value_delimiter = ',', requires = "mesh")]
    #[arg(value_parser = values::range)]
    vertices: Vec<RangeInclusive<usize>>,
    /// Bones whose weights must stay as they are
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    lock: Vec<String>,
    #[command(flatten)]
    edits: EditFlags<Self>,
}

impl HasSubject for Arguments {
    const SUBJECT: Subject = Subject::Weights;
}

#[derive(Serialize)]
struct Counts {
    vertices_in_scope: usize,
    vertices_changed: usize,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let scene = &opened.scene;
    if scene.rig.skinned_parts().next().is_none() {
        return Err(CommandError::in_file(&arguments.file, CommandError::NoSkinnedMesh).into());
    }
    let edits = arguments.edits.edits(&scene.rig)?;
    let is_narrowed = !arguments.mesh.is_empty() || !arguments.joint.is_empty();
    if !is_narrowed && let Some(edit) = edits.iter().find(|edit| edit.declaration().needs_selection)
    {
        return Err(CommandError::NeedsScope {
            edit: edit.declaration().name,
        }
        .into());
    }
    let scope = scope(arguments, scene)?;
    let vertices_in_scope = scope.targets.vertices.len();

    let widest = scene
        .weights
        .iter()
        .map(|weights| weights.width())
        .max()
        .unwrap_or(0);
    let mut run = Run::new(&arguments.file, &opened);
    run.rules.locked = lookup::bones(&scene.rig, &arguments.lock)?;
    run.vertices = Some(scope);
    for edit in &edits {
        run.make(edit)?;
        // The edits after it blend rows, which must not bring the influences back.
        if let Some(Limit { count, .. }) = edit.get()
            && *count < widest
        {
            run.rules.cap = Some(*count);
        }
    }
    let vertices_changed = Delta::between(scene, run.scene()).vertex_count();
    run.finish(
        &arguments.destination,
        Counts {
            vertices_in_scope,
            vertices_changed,
        },
    )
}

/// The meshes that were not named are protected, as hidden ones are in the window.
fn scope(arguments: &Arguments, scene: &Scene) -> Outcome<ResolvedScope> {
    let rig = &scene.rig;
    let is_open = lookup::parts(rig, &arguments.mesh)?;
    let mut vertices: Vec<VertexId> = if arguments.vertices.is_empty() {
        rig.skinned_vertices()
            .filter(|vertex| is_open[vertex.part()])
            .collect()
    } else {
        let nodes = lookup::all_mesh_nodes(rig, &arguments.mesh)?;
        lookup::vertices(rig, &nodes, &arguments.vertices)?
    };
    let bones: Vec<NodeId> = lookup::bones(rig, &arguments.joint)?;
    if !bones.is_empty() {
        vertices.retain(|&vertex| {
            bones
                .iter()
                .any(|&bone| bone_weight(scene, bone, vertex) != 0.0)
        });
    }
    // The copies of a vertex at a seam change together, or the seam would tear.
    if !bones.is_empty() || !arguments.vertices.is_empty() {
        vertices = rig.weld().with_copies(&vertices);
        vertices.retain(|vertex| is_open[vertex.part()]);
    }
    Ok(ResolvedScope::new(rig, vertices.into(), &is_open))
}
