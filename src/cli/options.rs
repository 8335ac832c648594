//! The groups of flags that several commands share.

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use super::error::Outcome;
use super::{lookup, output, values};
use crate::animation::{EngineView, Method, Pose, PoseSource};
use crate::checks::{CHECKS, Finding};
use crate::engines::Engine;
use crate::model::{Rig, Scene};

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
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    #[arg(value_parser = values::finite)]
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
    #[arg(long = "engine", value_name = "E", default_value = "gltf", value_parser = values::engine)]
    pub profile: Engine,
}

impl PoseArguments {
    pub fn method(&self) -> Method {
        match self.method {
            MethodName::Lbs => Method::Lbs,
            MethodName::Dqs => Method::Dqs,
        }
    }

    /// The scene with the weights that the chosen engine reads.
    pub fn as_read(&self, scene: &Scene) -> Scene {
        EngineView::new(self.engine.profile, scene).scene
    }

    pub fn pose(&self, rig: &Rig) -> Outcome<Pose> {
        let Some(wanted) = &self.clip else {
            if self.time.is_some() {
                output::remark("warning", "--time has no effect without --clip");
            }
            let source = if self.bind {
                PoseSource::Bind
            } else {
                PoseSource::Rest
            };
            return Ok(Pose::in_engine(rig, source, self.engine.profile));
        };
        let clip = lookup::clip(rig, wanted)?;
        let time_secs = rig.clips[clip].clamp(self.time.unwrap_or(f32::MIN));
        Ok(Pose::in_engine(
            rig,
            PoseSource::Clip { clip, time_secs },
            self.engine.profile,
        ))
    }
}

#[derive(Clone, clap::Args)]
pub struct Ignored {
    /// Accept the findings with these codes, so that they do not count
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    #[arg(value_parser = finding_code())]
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
