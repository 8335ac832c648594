//! `rigscope diff` says what changed in the skin between two files.

use std::path::PathBuf;

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::findings::{Moment, Place};
use super::status::Status;
use super::{files, output, progress, values};
use crate::checks::Comparison;

#[derive(clap::Args)]
pub struct Arguments {
    /// The original
    a: PathBuf,
    /// The file to compare it with
    b: PathBuf,
    /// Exit with status 1 if a vertex is further from its counterpart than this, or has none
    #[arg(long, value_name = "MM", default_value_t = 1.0, value_parser = values::not_negative)]
    tolerance: f32,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    matched_by: &'static str,
    matched_vertices: usize,
    only_in_a: Lone,
    only_in_b: Lone,
    /// The vertices whose weights differ, in A's numbering.
    changed: Vec<Place>,
    largest_weight_change: f32,
    shared_clips: usize,
    worst_mm: f32,
    mean_mm: f32,
    worst: Moment,
    tolerance_mm: f32,
    within_tolerance: bool,
}

#[derive(Serialize)]
struct Lone {
    joints: Vec<String>,
    clips: Vec<String>,
    vertices: usize,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let scene = as_gltf(&arguments.a)?;
    let other = as_gltf(&arguments.b)?;
    let rig = &scene.rig;
    let comparison = progress::during("Matching", |_| Comparison::new(&scene, &other));
    let found = progress::during("Comparing", |progress| {
        comparison.differences(&scene, progress)
    })
    .ok_or(CommandError::Cancelled)?;
    let is_within =
        found.worst_metres * 1000.0 <= arguments.tolerance && found.lone_vertices == [0, 0];
    let status = if is_within {
        Status::Done
    } else {
        Status::Found
    };
    if !arguments.json {
        let names = [&arguments.a, &arguments.b].map(|path| path.display().to_string());
        let conclusion = format!(
            "{} the tolerance of {} mm",
            if is_within { "Within" } else { "Not within" },
            arguments.tolerance
        );
        return output::lines(
            found
                .lines(rig, comparison.by_position, [&names[0], &names[1]])
                .into_iter()
                .chain([conclusion]),
        )
        .map(|()| status);
    }
    let lone = |side: usize| Lone {
        joints: found.lone_joints[side].clone(),
        clips: found.lone_clips[side].clone(),
        vertices: found.lone_vertices[side],
    };
    let parts = found.changed.chunk_by(|a, b| a.part() == b.part());
    let report = Report {
        matched_by: if comparison.by_position {
            "position"
        } else {
            "index"
        },
        matched_vertices: found.matched_vertices,
        only_in_a: lone(0),
        only_in_b: lone(1),
        changed: parts
            .map(|same| {
                Place::new(
                    rig,
                    rig.parts[same[0].part()].surface,
                    same.iter().map(|vertex| vertex.in_surface()),
                )
            })
            .collect(),
        largest_weight_change: found.largest_weight_change,
        shared_clips: found.shared_clips,
        worst_mm: found.worst_metres * 1000.0,
        mean_mm: found.mean_metres * 1000.0,
        worst: Moment::new(rig, &found.worst),
        tolerance_mm: arguments.tolerance,
        within_tolerance: is_within,
    };
    output::json(report).map(|()| status)
}

/// An FBX is compared as it would be converted, since the programs that read it normalize its
/// weights too.
fn as_gltf(path: &std::path::Path) -> Outcome<crate::model::Scene> {
    let opened = files::open(path)?;
    Ok(opened
        .document
        .normalized_for_gltf(&opened.scene)
        .map_or(opened.scene, |(normalized, _)| normalized))
}
