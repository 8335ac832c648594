//! `rigscope pose` prints where the vertices are in a pose.

use std::path::PathBuf;

use glam::Vec3;
use serde::Serialize;

use super::error::Outcome;
use super::options::PoseArguments;
use super::{files, output};
use crate::animation::Posed;
use crate::geometry::Bounds;
use crate::inspect::format_numbers;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// Print every position as JSON, not just the bounds
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pose: PoseArguments,
}

#[derive(Serialize)]
struct Report<'a> {
    primitives: Vec<Primitive<'a>>,
}

#[derive(Serialize)]
struct Primitive<'a> {
    node: u32,
    mesh: u32,
    primitive: usize,
    /// False where `KHR_node_visibility` hides it.
    visible: bool,
    #[serde(serialize_with = "drawn_points")]
    positions: &'a [Vec3],
}

/// A vertex that the engine does not draw is `null`.
fn drawn_points<S: serde::Serializer>(points: &[Vec3], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        points
            .iter()
            .map(|point| (!point.is_nan_mask().all()).then_some(point)),
    )
}

pub fn run(arguments: &Arguments) -> Outcome {
    let scene = arguments.pose.as_read(&files::open(&arguments.file)?.scene);
    let rig = &scene.rig;
    let pose = arguments.pose.pose(rig)?;
    let posed = Posed::new(&scene, &pose, arguments.pose.method());
    let mut primitives = Vec::new();
    for (part, positions) in rig
        .parts
        .iter()
        .zip(&posed.parts)
        .filter(|(part, _)| rig.nodes[part.node].in_default_scene)
    {
        let surface = &rig.surfaces[part.surface];
        let indices = surface
            .primitives
            .iter()
            .map(|primitive| primitive.file_index);
        primitives.extend(indices.map(|primitive| Primitive {
            node: part.node.0,
            mesh: surface.mesh.0,
            primitive,
            visible: pose.is_visible[part.node.index()],
            positions,
        }));
    }
    primitives.sort_by_key(|each| (each.node, each.primitive));
    if arguments.json {
        return output::json(Report { primitives });
    }
    let shown = pose.shown_parts(rig, &rig.default_visibility());
    let all = bounds_row("all", posed.bounds(&shown));
    output::lines(primitives.iter().map(Primitive::row).chain([all]))
}

impl Primitive<'_> {
    fn row(&self) -> String {
        let label = format!(
            "node {} mesh {} primitive {}",
            self.node, self.mesh, self.primitive
        );
        if self.visible {
            bounds_row(&label, Bounds::of(self.positions.iter().copied()))
        } else {
            format!("{label:<28} hidden")
        }
    }
}

fn bounds_row(label: &str, bounds: Bounds) -> String {
    if bounds.is_empty() {
        return format!("{label:<28} nothing to measure");
    }
    format!(
        "{label:<28} min {}   max {}",
        format_numbers(&bounds.min.to_array()),
        format_numbers(&bounds.max.to_array())
    )
}
