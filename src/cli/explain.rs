//! `rigscope explain` prints the skinning arithmetic of one vertex.

use std::path::PathBuf;

use glam::{Mat4, Vec3};
use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::options::PoseArguments;
use super::{files, output, progress};
use crate::animation::Posed;
use crate::checks::{Blame, diagnose, verdict};
use crate::inspect::MorphShare;
use crate::inspect::{BlendBreakdown, breakdown_text};
use crate::model::{MeshId, PartId, Rig, VertexId, VertexIndex};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// The vertex's index in its primitive
    #[arg(long, value_name = "V")]
    vertex: u32,
    /// The mesh's index [default: the first skinned mesh]
    #[arg(long, value_name = "M")]
    mesh: Option<u32>,
    /// The primitive's index in its mesh [default: the first]
    #[arg(long, value_name = "P")]
    primitive: Option<usize>,
    /// The node that places the mesh, where several do
    #[arg(long, value_name = "N")]
    node: Option<u32>,
    /// Also print each bone's chain of local transforms, and the keys that gave them
    #[arg(long, conflicts_with = "json")]
    chain: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pose: PoseArguments,
}

#[derive(Serialize)]
struct Report<'a> {
    node: u32,
    mesh: u32,
    primitive: usize,
    vertex: u32,
    position: Vec3,
    morph_offset: Vec3,
    morphs: Vec<MorphShare>,
    influences: Vec<Influence<'a>>,
    ignored: &'a [String],
    total: f32,
    method: String,
    result: Vec3,
    normal: Option<Vec3>,
    lbs: Vec3,
    dqs: Vec3,
    engine: &'static str,
    blame: Blame,
    verdict: String,
}

#[derive(Serialize)]
struct Influence<'a> {
    joint: Option<u16>,
    node: u32,
    name: &'a str,
    weight: f32,
    joint_from_mesh: Mat4,
    world_from_joint: Mat4,
    world_from_mesh: Mat4,
    point: Vec3,
    share: Vec3,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let scene = files::open(&arguments.file)?.scene;
    let rig = &scene.rig;
    let vertex = find_vertex(rig, arguments)
        .map_err(|cause| CommandError::in_file(&arguments.file, cause))?;
    let pose = arguments.pose.pose(rig)?;
    let engine = arguments.pose.engine.profile;
    let row = engine.read(&scene.row(vertex), scene.influences(vertex.part()).format());
    let blend = BlendBreakdown::new(&scene, &pose, vertex, &row, arguments.pose.method());
    let findings = progress::during("Checking", |progress| diagnose(&scene, engine, progress))
        .unwrap_or_default();
    let size = Posed::unskinned(rig)
        .bounds(&rig.default_visibility())
        .size();
    let (blame, verdict) = verdict(&scene, &findings, &pose, vertex, size);
    if !arguments.json {
        return output::lines(
            breakdown_text(rig, &pose, &blend, arguments.chain)
                .into_iter()
                .chain([String::new(), verdict]),
        );
    }
    let influences = blend.terms.iter().map(|term| Influence {
        joint: term.slot.map(|slot| slot.0),
        node: term.node.0,
        name: &rig.nodes[term.node].name,
        weight: term.weight,
        joint_from_mesh: term.joint_from_mesh,
        world_from_joint: term.world_from_joint,
        world_from_mesh: term.world_from_mesh,
        point: term.point,
        share: term.share,
    });
    let surface = rig.surface_of(vertex.part());
    output::json(Report {
        node: rig.parts[vertex.part()].node.0,
        mesh: surface.mesh.0,
        primitive: arguments
            .primitive
            .unwrap_or_else(|| surface.primitive_of(vertex.in_surface())),
        vertex: vertex.in_surface().0,
        position: blend.stored_position,
        morph_offset: blend.morph_offset,
        morphs: blend.morphs.clone(),
        influences: influences.collect(),
        ignored: &blend.ignored,
        total: blend.total,
        method: blend.method.label().to_lowercase(),
        result: blend.result(),
        normal: blend.normal,
        lbs: blend.lbs,
        dqs: blend.dqs,
        engine: engine.name,
        blame,
        verdict,
    })
}

#[derive(Debug, thiserror::Error)]
enum NoVertex {
    #[error("no node places such a mesh and primitive. `rigscope pose` lists those that exist")]
    NoPart,
    #[error(
        "mesh {mesh}, primitive {primitive} has vertices 0 to {last}, so there is no vertex \
         {wanted}"
    )]
    Beyond {
        mesh: MeshId,
        primitive: usize,
        last: usize,
        wanted: VertexIndex,
    },
}

fn find_vertex(rig: &Rig, arguments: &Arguments) -> Result<VertexId, NoVertex> {
    let is_match = |&part: &PartId| {
        let surface = rig.surface_of(part);
        let has_primitive = |wanted| {
            surface
                .primitives
                .iter()
                .any(|each| each.file_index == wanted)
        };
        arguments.mesh.is_none_or(|mesh| mesh == surface.mesh.0)
            && arguments
                .node
                .is_none_or(|node| node == rig.parts[part].node.0)
            && arguments.primitive.is_none_or(has_primitive)
    };
    // A skinned mesh of the default scene comes first.
    let preference = |&part: &PartId| {
        (
            !rig.nodes[rig.parts[part].node].in_default_scene,
            rig.parts[part].skin.is_none(),
            rig.surface_of(part).mesh,
        )
    };
    let part = rig
        .part_ids()
        .filter(is_match)
        .min_by_key(preference)
        .ok_or(NoVertex::NoPart)?;
    let surface = rig.surface_of(part);
    let wanted = VertexIndex(arguments.vertex);
    if wanted.index() >= surface.vertex_count() {
        return Err(NoVertex::Beyond {
            mesh: surface.mesh,
            primitive: arguments
                .primitive
                .unwrap_or(surface.primitives[0].file_index),
            last: surface.vertex_count() - 1,
            wanted,
        });
    }
    Ok(VertexId::new(part, wanted))
}
