use std::path::PathBuf;

use glam::{Mat4, Vec3};
use serde::Serialize;

use super::lookup::PoseArguments;
use super::{Outcome, output};
use crate::animation::Posed;
use crate::checks::{Blame, diagnose, verdict};
use crate::inspect::{BlendBreakdown, working_text};
use crate::model::{Rig, VertexId};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// The vertex's index in its primitive
    #[arg(long, value_name = "V")]
    vertex: usize,
    /// The mesh's index [default: the first skinned mesh]
    #[arg(long, value_name = "M")]
    mesh: Option<usize>,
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
    mesh: usize,
    primitive: usize,
    vertex: usize,
    position: Vec3,
    morph_offset: Vec3,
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
    let scene = super::open(&arguments.file)?.scene;
    let rig = &scene.rig;
    let vertex = find_vertex(rig, arguments)
        .map_err(|cause| format!("{}: {cause}", arguments.file.display()))?;
    let pose = arguments.pose.pose(rig)?;
    let engine = arguments.pose.engine.profile;
    let row = engine.read(&scene.row(vertex), scene.influences(vertex.part()).format());
    let working = BlendBreakdown::new(&scene, &pose, vertex, &row, arguments.pose.method());
    let findings =
        super::progress::during("Checking", |progress| diagnose(&scene, engine, progress))
            .unwrap_or_default();
    let size = Posed::unskinned(rig)
        .bounds(&rig.default_visibility())
        .size();
    let (blame, verdict) = verdict(&scene, &findings, &pose, vertex, size);
    if !arguments.json {
        return output::lines(
            working_text(rig, &pose, &working, arguments.chain)
                .into_iter()
                .chain([String::new(), verdict]),
        );
    }
    let influences = working.terms.iter().map(|term| Influence {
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
        mesh: surface.mesh,
        primitive: arguments
            .primitive
            .unwrap_or_else(|| surface.primitive_of(vertex.index())),
        vertex: vertex.index(),
        position: working.stored_position,
        morph_offset: working.morph_offset,
        influences: influences.collect(),
        ignored: &working.ignored,
        total: working.total,
        method: working.method.label().to_lowercase(),
        result: working.result(),
        normal: working.normal,
        lbs: working.lbs,
        dqs: working.dqs,
        engine: engine.name,
        blame,
        verdict,
    })
}

fn find_vertex(
    rig: &Rig,
    Arguments {
        vertex,
        mesh,
        primitive,
        node,
        ..
    }: &Arguments,
) -> Result<VertexId, String> {
    let matching = (0..rig.parts.len()).filter(|&part| {
        let surface = rig.surface_of(part);
        mesh.is_none_or(|mesh| mesh == surface.mesh)
            && node.is_none_or(|node| node == rig.parts[part].node.0)
            && primitive.is_none_or(|wanted| {
                surface
                    .primitives
                    .iter()
                    .any(|each| each.file_index == wanted)
            })
    });
    let preference = |&part: &usize| {
        (
            !rig.nodes[rig.parts[part].node].in_default_scene,
            rig.parts[part].skin.is_none(),
            rig.surface_of(part).mesh,
        )
    };
    let part = matching.min_by_key(preference).ok_or(
        "no node places such a mesh and primitive. `rigscope pose` lists those that exist",
    )?;
    let surface = rig.surface_of(part);
    if *vertex >= surface.vertex_count() {
        let (mesh, primitive, last) = (
            surface.mesh,
            primitive.unwrap_or(surface.primitives[0].file_index),
            surface.vertex_count() - 1,
        );
        return Err(format!(
            "mesh {mesh}, primitive {primitive} has vertices 0 to {last}, so there is no vertex \
             {vertex}"
        ));
    }
    Ok(VertexId::new(part, *vertex))
}
