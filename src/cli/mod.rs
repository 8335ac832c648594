//! Parses arguments and formats results. Pipelines script against these names and shapes.

mod explain;
mod fix;
mod info;
mod lookup;
mod output;
mod pose;
#[cfg(feature = "gui")]
mod render;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::document::{self, Opened};

/// A message for the user. Every failure exits with status 2.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Shows why a skinned glTF character deforms wrongly, and fixes it without a re-export.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Arguments {
    /// A .glb, .gltf or .vrm file to open in the window; without one, the built-in sample
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List a file's meshes, skins, joints, influence counts and clips
    Info(info::Arguments),
    /// Print posed world positions, or their bounds
    Pose(pose::Arguments),
    /// Follow the skinning arithmetic of one vertex
    Explain(explain::Arguments),
    /// Draw a view of the character to a PNG file
    #[cfg(feature = "gui")]
    Render(render::Arguments),
    /// Repair weights and write a file in which only they changed
    Fix(fix::Arguments),
}

/// `open_window` runs when no command is given.
pub fn run(open_window: impl FnOnce(Option<PathBuf>) -> Result<(), String>) -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None => open_window(arguments.file).map_err(Into::into),
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Pose(arguments)) => pose::run(&arguments),
        Some(Command::Explain(arguments)) => explain::run(&arguments),
        #[cfg(feature = "gui")]
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Fix(arguments)) => fix::run(&arguments),
    };
    outcome.map_or_else(
        |error| {
            output::remark("error", &error.to_string());
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn open(path: &Path) -> Outcome<Opened> {
    let opened = document::open(path)?;
    opened.warnings.iter().for_each(|warning| output::warn(path, warning));
    Ok(opened)
}
