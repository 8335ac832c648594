//! `rigscope info` lists what a file holds.

use std::path::PathBuf;

use serde::Serialize;

use super::error::Outcome;
use super::{files, output};
use crate::animation::BindPose;
use crate::formats::Opened;
use crate::model::{Influences, NodeId, Rig, SET_WIDTH, Scene};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Info<'a> {
    generator: Option<&'a str>,
    extensions: Vec<&'a str>,
    meshes: Vec<Mesh<'a>>,
    skins: Vec<Skin<'a>>,
    bind_pose_differs: bool,
    clips: Vec<Clip<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Mesh<'a> {
    mesh: u32,
    name: &'a str,
    morph_targets: &'a [String],
    primitives: Vec<Primitive>,
}

#[derive(Serialize)]
struct Primitive {
    primitive: usize,
    vertices: usize,
    triangles: usize,
    #[serde(flatten)]
    weights: Weights,
}

#[derive(Clone, Serialize)]
struct Weights {
    sets: usize,
    weight_type: Option<&'static str>,
    /// Entry `n` counts the vertices with `n` weights that are not zero.
    influence_counts: Vec<usize>,
    bad_sums: usize,
}

#[derive(Serialize)]
struct Skin<'a> {
    skin: u32,
    name: &'a str,
    joints: Vec<Joint<'a>>,
}

#[derive(Serialize)]
struct Joint<'a> {
    node: u32,
    name: &'a str,
    parent: Option<u32>,
}

#[derive(Serialize)]
struct Clip<'a> {
    clip: usize,
    name: &'a str,
    start: f32,
    end: f32,
    channels: usize,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Opened {
        document,
        scene,
        warnings,
    } = &files::open(&arguments.file)?;
    let rig = &scene.rig;
    let joint = |&node: &NodeId| Joint {
        node: node.0,
        name: &rig.nodes[node].name,
        parent: rig.nodes[node].parent.map(|parent| parent.0),
    };
    let skins = (0..).zip(&rig.skins).map(|(index, skin)| Skin {
        skin: index,
        name: &skin.name,
        joints: skin.joints.iter().map(joint).collect(),
    });
    let clips = rig.clips.iter().map(|clip| Clip {
        clip: clip.id.number(),
        name: &clip.name,
        start: clip.start_secs,
        end: clip.end_secs,
        channels: clip.channels.len(),
    });
    let info = Info {
        generator: document.generator(),
        extensions: document.extensions().collect(),
        meshes: meshes(scene),
        skins: skins.collect(),
        bind_pose_differs: BindPose::new(rig).differs_from_rest,
        clips: clips.collect(),
        warnings,
    };
    if arguments.json {
        output::json(info)
    } else {
        output::lines(text(&info, rig))
    }
}

fn meshes(scene: &Scene) -> Vec<Mesh<'_>> {
    let described = (0..).zip(&scene.rig.meshes);
    let mut meshes: Vec<Mesh> = described
        .map(|(at, mesh)| Mesh {
            mesh: at,
            name: &mesh.name,
            morph_targets: &mesh.morph_names,
            primitives: Vec::new(),
        })
        .collect();
    for (surface, influences) in scene.rig.surfaces.iter().zip(&scene.weights) {
        let weights = weights(influences);
        meshes[surface.mesh]
            .primitives
            .extend(surface.primitives.iter().map(|primitive| Primitive {
                primitive: primitive.file_index,
                vertices: surface.vertex_count(),
                triangles: primitive.triangle_count(),
                weights: weights.clone(),
            }));
    }
    for mesh in &mut meshes {
        mesh.primitives.sort_by_key(|primitive| primitive.primitive);
    }
    meshes
}

fn weights(influences: &Influences) -> Weights {
    let mut influence_counts = vec![0; influences.width() + 1];
    for vertex in influences.vertices() {
        influence_counts[influences.used_count(vertex)] += 1;
    }
    influence_counts.truncate(
        influence_counts
            .iter()
            .rposition(|&count| count > 0)
            .map_or(0, |last| last + 1),
    );
    Weights {
        sets: influences.width() / SET_WIDTH,
        weight_type: (influences.width() > 0).then(|| influences.format().name()),
        influence_counts,
        bad_sums: influences
            .vertices()
            .filter(|&vertex| !influences.sums_to_one(vertex))
            .count(),
    }
}

fn text(info: &Info, rig: &Rig) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(generator) = info.generator {
        lines.push(format!("Generator: {generator}"));
    }
    if !info.extensions.is_empty() {
        lines.push(format!("Extensions: {}", info.extensions.join(", ")));
    }
    lines.push(format!("Meshes: {}", info.meshes.len()));
    for mesh in &info.meshes {
        let targets = if mesh.morph_targets.is_empty() {
            String::new()
        } else {
            format!(" ({} morph targets)", mesh.morph_targets.len())
        };
        lines.push(format!("  mesh {} {}{targets}", mesh.mesh, mesh.name));
        lines.extend(mesh.primitives.iter().flat_map(primitive_text));
    }
    let bind_note = if info.bind_pose_differs {
        " (the rest pose is not the bind pose)"
    } else {
        ""
    };
    lines.push(format!("Skins: {}{bind_note}", info.skins.len()));
    for (index, skin) in rig.skins.iter().enumerate() {
        let heading = format!("  skin {index} {} ({} bones)", skin.name, skin.joints.len());
        lines.push(heading.replace("  (", " ("));
        lines.extend(bone_tree(rig, &skin.joints));
    }
    lines.push(format!("Clips: {}", info.clips.len()));
    for clip in &info.clips {
        lines.push(format!(
            "  clip {} {}: {:.3} to {:.3} s, {} channels",
            clip.clip, clip.name, clip.start, clip.end, clip.channels
        ));
    }
    lines
}

fn primitive_text(primitive: &Primitive) -> Vec<String> {
    let Primitive {
        primitive,
        vertices,
        triangles,
        weights,
    } = primitive;
    let skinning = match weights.weight_type {
        Some(kind) => format!(
            "{} slots of {kind} weights, {} bad sums",
            weights.sets * SET_WIDTH,
            weights.bad_sums
        ),
        None => "no weights".to_owned(),
    };
    let mut lines = vec![format!(
        "    primitive {primitive}: {vertices} vertices, {triangles} triangles, {skinning}"
    )];
    let counts: Vec<String> = weights
        .influence_counts
        .iter()
        .enumerate()
        .filter(|&(_, &vertices)| vertices > 0)
        .map(|(influences, vertices)| format!("{influences} on {vertices}"))
        .collect();
    if !counts.is_empty() {
        lines.push(format!(
            "      influences on vertices: {}",
            counts.join(", ")
        ));
    }
    lines
}

/// A line for each joint of a skin, indented by its depth.
fn bone_tree(rig: &Rig, joints: &[NodeId]) -> Vec<String> {
    const DEEPEST_INDENT: u32 = 32;
    let top = joints
        .iter()
        .map(|&joint| rig.nodes.depth(joint))
        .min()
        .unwrap_or(0);
    let line = |(slot, &joint): (usize, &NodeId)| {
        let indent = " ".repeat((rig.nodes.depth(joint) - top).min(DEEPEST_INDENT) as usize);
        format!("    {slot:>4} {indent}{}", rig.nodes.label(joint))
    };
    joints.iter().enumerate().map(line).collect()
}
