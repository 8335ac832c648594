use std::path::PathBuf;

use serde::Serialize;

use super::{Outcome, output};
use crate::animation::BindPose;
use crate::formats::Opened;
use crate::model::{Influences, Rig, SET_WIDTH, Scene};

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
    mesh: usize,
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
    skin: usize,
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
    } = &super::open(&arguments.file)?;
    let rig = &scene.rig;
    let joint = |&node: &crate::model::NodeId| Joint {
        node: node.0,
        name: &rig.nodes[node].name,
        parent: rig.nodes[node].parent.map(|parent| parent.0),
    };
    let skins = rig.skins.iter().enumerate().map(|(at, skin)| Skin {
        skin: at,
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
    let described = scene.rig.meshes.iter().enumerate();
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
    meshes
        .iter_mut()
        .for_each(|mesh| mesh.primitives.sort_by_key(|primitive| primitive.primitive));
    meshes
}

fn weights(influences: &Influences) -> Weights {
    let vertices = || 0..influences.vertex_count();
    let mut influence_counts = vec![0; influences.width() + 1];
    vertices().for_each(|vertex| influence_counts[influences.used_count(vertex)] += 1);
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
        bad_sums: vertices()
            .filter(|&vertex| !influences.sums_to_one(vertex))
            .count(),
    }
}

fn text(info: &Info, rig: &Rig) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(
        info.generator
            .map(|generator| format!("Generator: {generator}")),
    );
    lines.extend(
        (!info.extensions.is_empty())
            .then(|| format!("Extensions: {}", info.extensions.join(", "))),
    );
    lines.push(format!("Meshes: {}", info.meshes.len()));
    for mesh in &info.meshes {
        let targets = if mesh.morph_targets.is_empty() {
            String::new()
        } else {
            format!(" ({} morph targets)", mesh.morph_targets.len())
        };
        lines.push(format!("  mesh {} {}{targets}", mesh.mesh, mesh.name));
        for Primitive {
            primitive,
            vertices,
            triangles,
            weights,
        } in &mesh.primitives
        {
            let skinning = weights.weight_type.map_or("no weights".to_owned(), |kind| {
                format!(
                    "{} slots of {kind} weights, {} bad sums",
                    weights.sets * SET_WIDTH,
                    weights.bad_sums
                )
            });
            lines.push(format!(
                "    primitive {primitive}: {vertices} vertices, {triangles} triangles, {skinning}"
            ));
            let counts = weights
                .influence_counts
                .iter()
                .enumerate()
                .filter(|&(_, &vertices)| vertices > 0);
            let counts: Vec<String> = counts
                .map(|(influences, vertices)| format!("{influences} on {vertices}"))
                .collect();
            lines.extend(
                (!counts.is_empty())
                    .then(|| format!("      influences on vertices: {}", counts.join(", "))),
            );
        }
    }
    lines.push(format!(
        "Skins: {}{}",
        info.skins.len(),
        if info.bind_pose_differs {
            " (the rest pose is not the bind pose)"
        } else {
            ""
        }
    ));
    for (at, skin) in rig.skins.iter().enumerate() {
        lines.push(
            format!("  skin {at} {} ({} bones)", skin.name, skin.joints.len()).replace("  (", " ("),
        );
        let top = skin
            .joints
            .iter()
            .map(|&joint| rig.nodes.depth(joint))
            .min()
            .unwrap_or(0);
        for (slot, &joint) in skin.joints.iter().enumerate() {
            let indent = " ".repeat((rig.nodes.depth(joint) - top).min(32) as usize);
            lines.push(format!("    {slot:>4} {indent}{}", rig.nodes.label(joint)));
        }
    }
    lines.push(format!("Clips: {}", info.clips.len()));
    let clip = |clip: &Clip| {
        format!(
            "  clip {} {}: {:.3} to {:.3} s, {} channels",
            clip.clip, clip.name, clip.start, clip.end, clip.channels
        )
    };
    lines.extend(info.clips.iter().map(clip));
    lines
}
