//! Turns the names and numbers of arguments into things in the file.

use clap::{Args, ValueEnum};

use clap::builder::PossibleValuesParser;

use super::{Outcome, output};
use crate::animation::{EngineView, Method, Pose, PoseSource};
use crate::checks::{CHECKS, Finding};
use crate::engines::{ENGINES, Engine};
use crate::model::{NodeId, Rig, Scene};

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Linear blend skinning, as glTF defines it
    Lbs,
    /// Dual-quaternion skinning
    Dqs,
}

#[derive(Args)]
#[command(next_help_heading = "Pose")]
pub struct PoseArguments {
    /// The clip to play; without one, the nodes' own transforms
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// On the clip's own time axis, clamped at both ends [default: its start]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = finite)]
    time: Option<f32>,
    /// The pose that the bind matrices describe
    #[arg(long, conflicts_with = "clip")]
    bind: bool,
    /// How bones are blended
    #[arg(long, value_enum, default_value = "lbs")]
    method: MethodName,
    #[command(flatten)]
    pub engine: EngineArgument,
}

#[derive(Args)]
pub struct EngineArgument {
    /// Read the skin as this engine does: gltf, threejs, babylon, playcanvas, filament, bevy,
    /// godot, unity, unreal, roblox, directxtk-1, directxtk-2, directxtk-4, or
    /// custom:COUNT[,largest][,rescale]
    #[arg(long = "engine", value_name = "E", default_value = "gltf", value_parser = engine)]
    pub profile: Engine,
}

pub fn engine(text: &str) -> Result<Engine, String> {
    Engine::parse(text).ok_or_else(|| {
        format!(
            "expected {}, or one like custom:4,largest,rescale",
            ENGINES.map(|engine| engine.name).join(", ")
        )
    })
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    finite(text)
        .ok()
        .filter(|&number| number >= 0.0)
        .ok_or("expected a number that is not negative")
}

/// For each part, whether it is one of the meshes with these names or indices. Without any, all
/// are.
pub fn parts(rig: &Rig, wanted: &[String]) -> Outcome<Vec<bool>> {
    let names = |part: usize| {
        [
            rig.meshes[rig.surface_of(part).mesh].name.as_str(),
            rig.nodes.label(rig.parts[part].node),
        ]
    };
    let is_named = |part: usize, wanted: &str| {
        names(part).contains(&wanted) || wanted.parse() == Ok(rig.surface_of(part).mesh)
    };
    if let Some(absent) = wanted
        .iter()
        .find(|wanted| !(0..rig.parts.len()).any(|part| is_named(part, wanted)))
    {
        let known = (0..rig.parts.len()).map(|part| {
            (
                names(part)[1],
                format!("\"{}\" ({})", names(part)[1], rig.surface_of(part).mesh),
            )
        });
        return Err(not_found("mesh", absent, known).into());
    }
    Ok((0..rig.parts.len())
        .map(|part| wanted.is_empty() || wanted.iter().any(|wanted| is_named(part, wanted)))
        .collect())
}

pub fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or("expected a number, such as 0.5")
}

impl PoseArguments {
    pub fn method(&self) -> Method {
        match self.method {
            MethodName::Lbs => Method::Lbs,
            MethodName::Dqs => Method::Dqs,
        }
    }

    /// With the weights that the chosen engine reads.
    pub fn as_read(&self, scene: &Scene) -> Scene {
        EngineView::new(self.engine.profile, scene).scene
    }

    pub fn pose(&self, rig: &Rig) -> Outcome<Pose> {
        let Some(wanted) = &self.clip else {
            if self.time.is_some() {
                output::remark("warning", "--time has no effect without --clip");
            }
            return Ok(Pose::in_engine(
                rig,
                if self.bind {
                    PoseSource::Bind
                } else {
                    PoseSource::Rest
                },
                self.engine.profile,
            ));
        };
        let clip = clip(rig, wanted)?;
        let time_secs = rig.clips[clip].clamp(self.time.unwrap_or(f32::MIN));
        Ok(Pose::in_engine(
            rig,
            PoseSource::Clip { clip, time_secs },
            self.engine.profile,
        ))
    }
}

/// Its place in the rig, by its index in the file or else by its name.
pub fn clip(rig: &Rig, wanted: &str) -> Outcome<usize> {
    let by_index = rig
        .clips
        .iter()
        .position(|clip| wanted.parse() == Ok(clip.id.number()));
    let found = by_index.or_else(|| rig.clips.iter().position(|clip| clip.name == wanted));
    let labels = rig.clips.iter().map(|clip| {
        (
            clip.name.as_str(),
            format!("\"{}\" ({})", clip.name, clip.id.number()),
        )
    });
    Ok(found.ok_or_else(|| not_found("clip", wanted, labels))?)
}

/// The nodes that hold a mesh, by a node's name, or else by the mesh's index in the file or its
/// name.
pub fn mesh_nodes(rig: &Rig, wanted: &str) -> Outcome<Vec<NodeId>> {
    let holders = || {
        rig.nodes
            .iter()
            .filter_map(|(id, node)| Some((id, node.mesh?)))
    };
    let by_node: Vec<NodeId> = holders()
        .filter(|&(id, _)| rig.mesh_label(id) == wanted || rig.nodes[id].name == wanted)
        .map(|(id, _)| id)
        .collect();
    let by_mesh = holders()
        .filter(|&(_, mesh)| wanted.parse() == Ok(mesh) || rig.meshes[mesh].name == wanted)
        .map(|(id, _)| id);
    let found = if by_node.is_empty() {
        by_mesh.collect()
    } else {
        by_node
    };
    if found.is_empty() {
        let labels = holders().map(|(id, mesh)| {
            (
                rig.mesh_label(id),
                format!("\"{}\" ({mesh})", rig.mesh_label(id)),
            )
        });
        return Err(not_found("mesh", wanted, labels).into());
    }
    Ok(found)
}

/// By label, which tells same-named bones apart, or else by name.
pub fn bone(rig: &Rig, wanted: &str) -> Outcome<NodeId> {
    node_among(rig, &Vec::from_iter(rig.bones()), wanted)
}

/// The same, among some nodes.
pub fn node_among(rig: &Rig, nodes: &[NodeId], wanted: &str) -> Outcome<NodeId> {
    let labels = nodes.iter().map(|&node| {
        (
            rig.nodes.label(node),
            format!("\"{}\"", rig.nodes.label(node)),
        )
    });
    let is_named =
        |&node: &NodeId| rig.nodes.label(node) == wanted || rig.nodes[node].name == wanted;
    let named: Vec<_> = nodes.iter().copied().filter(is_named).collect();
    match named[..] {
        [] => Err(not_found("bone", wanted, labels).into()),
        [bone] => Ok(bone),
        [first, second, ..] => {
            let (first, second) = (rig.nodes.label(first), rig.nodes.label(second));
            Err(format!(
                "{} bones are called \"{wanted}\". Name one, such as \"{first}\" or \"{second}\"",
                named.len()
            )
            .into())
        }
    }
}

fn not_found<'a>(
    kind: &str,
    wanted: &str,
    known: impl Iterator<Item = (&'a str, String)>,
) -> String {
    let lower = wanted.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&name, &lower)
            + f64::from(u8::from(name.contains(&lower)))
    };
    let mut known: Vec<(f64, String)> =
        known.map(|(name, shown)| (likeness(name), shown)).collect();
    if known.is_empty() {
        return format!("there is no {kind} \"{wanted}\": the file has none");
    }
    known.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<String> = known.into_iter().take(3).map(|(_, shown)| shown).collect();
    format!(
        "there is no {kind} \"{wanted}\". The nearest: {}. `rigscope info` lists them all",
        nearest.join(", ")
    )
}

#[derive(Clone, clap::Args)]
pub struct Ignored {
    /// Accept the findings with these codes, so that they do not count
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true, value_parser = finding_code())]
    ignore: Vec<String>,
}

impl Ignored {
    pub fn covers(&self, finding: &Finding) -> bool {
        self.ignore.iter().any(|code| code == finding.check.code)
    }
}

pub fn finding_code() -> PossibleValuesParser {
    PossibleValuesParser::new(CHECKS.map(|check| check.code))
}
