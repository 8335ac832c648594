//! Parses arguments and formats results. Pipelines script against these names and shapes.

mod bind;
mod borrowing;
mod check;
mod clips;
mod convert;
mod diff;
mod edit_flags;
mod edit_run;
mod error;
mod explain;
mod files;
mod findings;
mod fix;
mod flag_values;
mod info;
mod lookup;
mod morphs;
mod options;
mod output;
mod place;
mod pose;
mod progress;
mod renames;
#[cfg(feature = "gui")]
mod render;
mod report;
#[cfg(feature = "gui")]
mod sheet;
mod skeleton;
mod status;
mod symptoms;
mod transfer;
mod values;
mod weights;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

#[cfg(not(feature = "gui"))]
pub use error::CommandError;
use error::Outcome;
use status::Status;

/// Shows why a skinned glTF character deforms wrongly, and fixes it without a re-export.
#[derive(Parser)]
#[command(
    name = "rigscope",
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 100
)]
#[command(after_help = "Examples:
  rigscope hero.glb                          Open the window
  rigscope check models --engine bevy        Find what will go wrong in Bevy
  rigscope fix hero.glb -o fixed.glb --all   Repair it

Exit status: 0 done; 1 `check` or `diff` found something, or an edit would harm the skin; 2 bad \
usage, or a file that could not be read or written.")]
struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file to open in the window; without one, the built-in sample
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List a file's meshes, skins, bones, influence counts and clips
    #[command(after_help = "Example:
  rigscope info hero.glb --json")]
    Info(info::Arguments),
    /// Print posed world positions, or their bounds
    #[command(after_help = "Example:
  rigscope pose hero.glb --clip Run --time 0.4 --engine threejs --json")]
    Pose(pose::Arguments),
    /// Follow the skinning arithmetic of one vertex
    #[command(after_help = "Example:
  rigscope explain hero.glb --vertex 412 --clip Run --time 0.4")]
    Explain(explain::Arguments),
    /// Draw a view of the character to a PNG file
    #[cfg(feature = "gui")]
    #[command(after_help = "Example:
  rigscope render hero.glb -o thigh.png --mode joint --joint Thigh.R")]
    Render(render::Arguments),
    /// Find faults, worst first
    #[command(after_help = "Examples:
  rigscope check hero.glb
  rigscope check models --engine bevy --fail-on warning --json")]
    Check(check::Arguments),
    /// Make repairs, and write a file in which only they changed
    #[command(after_help = "Examples:
  rigscope fix hero.glb -o fixed.glb --all
  rigscope fix hero.glb -o game.glb --engine bevy
  rigscope fix hero.glb --only stray-weight --dry-run
  rigscope fix models --out-dir fixed --all")]
    Fix(fix::Arguments),
    /// Write an FBX, glTF or GLB file as glTF or GLB
    #[command(after_help = "Examples:
  rigscope convert hero.fbx -o hero.glb
  rigscope convert packed.glb -o plain.gltf --decompress")]
    Convert(convert::Arguments),
    /// Write the findings, with pictures, as one HTML page
    #[command(after_help = "Examples:
  rigscope report hero.glb -o hero.html --engine unity
  rigscope report first.glb -o review.html --after second.glb")]
    Report(report::Arguments),
    /// Normalize, smooth, prune, mirror or move weights
    #[command(after_help = "Examples:
  rigscope weights hero.glb -o out.glb --joint Thigh.L --smooth 2 --prune 0.01
  rigscope weights hero.glb -o out.glb --mesh Body --lock Head,Neck --mirror left")]
    Weights(weights::Arguments),
    /// Move, add, drop or rename bones, change the rest pose, or apply an armature's scale
    #[command(after_help = "Examples:
  rigscope skeleton hero.glb -o metres.glb --apply-scale --strip-prefix
  rigscope skeleton hero.glb -o mobile.glb --max-joints 24 --keep Head")]
    Skeleton(skeleton::Arguments),
    /// Move a prop or a socket, hang it from a bone, or bring one in
    #[command(after_help = "Examples:
  rigscope place hero.glb -o armed.glb --add sword.glb --on Hand.R --turn 90,0,0
  rigscope place hero.glb -o out.glb --node Hat --at 0,1.8,0 --scale 1.1")]
    Place(place::Arguments),
    /// Mend, trim, simplify or delete clips, or add those of another file
    #[command(after_help = "Examples:
  rigscope clips hero.glb -o out.glb --clip Walk --in-place --close-loop
  rigscope clips avatar.vrm -o out.vrm --add dance.vrma --simplify 1")]
    Clips(clips::Arguments),
    /// List, change or transfer morph targets, or work out normals and tangents
    #[command(after_help = "Examples:
  rigscope morphs face.glb
  rigscope morphs face.glb -o out.glb --morph Smile --split
  rigscope morphs hero.glb -o out.glb --transfer-to Shirt")]
    Morphs(morphs::Arguments),
    /// Give a mesh weights: from the bones, from the body under it, or all on one bone
    #[command(after_help = "Examples:
  rigscope bind hero.glb -o bound.glb
  rigscope bind hero.glb -o dressed.glb --add coat.glb
  rigscope bind hero.glb -o armed.glb --mesh Sword --joints Hand.R")]
    Bind(bind::Arguments),
    /// Say what changed in the skin between two files
    #[command(after_help = "Example:
  rigscope diff hero.glb hero-optimized.glb --tolerance 2")]
    Diff(diff::Arguments),
    /// Carry weights from one file or mesh to another
    #[command(after_help = "Examples:
  rigscope transfer fixed.glb export.glb -o out.glb
  rigscope transfer hero.glb hero.glb --from-mesh Body --to-mesh Coat -o out.glb")]
    Transfer(transfer::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:
  source <(rigscope completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn program() -> clap::Command {
    Arguments::command().mut_subcommand("morphs", morphs::allow_listing)
}

/// `open_window` runs when no command is given.
pub fn run<E>(
    words: impl Iterator<Item = OsString>,
    open_window: impl FnOnce(Option<PathBuf>) -> Result<(), E>,
) -> ExitCode
where
    E: std::error::Error,
{
    let parsed = program()
        .try_get_matches_from(words)
        .and_then(|matches| Arguments::from_arg_matches(&matches));
    let arguments = match parsed {
        Ok(arguments) => arguments,
        Err(error) => {
            if error.use_stderr()
                && let Some(mistake) = mistaken_command()
            {
                return fail(&mistake);
            }
            error.exit()
        }
    };
    let done = |outcome: Outcome| outcome.map(|()| Status::Done);
    let outcome = match arguments.command {
        None => match open_window(arguments.file) {
            Ok(()) => Ok(Status::Done),
            Err(error) => return fail(&error),
        },
        Some(Command::Info(arguments)) => done(info::run(&arguments)),
        Some(Command::Pose(arguments)) => done(pose::run(&arguments)),
        Some(Command::Explain(arguments)) => done(explain::run(&arguments)),
        #[cfg(feature = "gui")]
        Some(Command::Render(arguments)) => done(render::run(&arguments)),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Fix(arguments)) => fix::run(&arguments),
        Some(Command::Convert(arguments)) => convert::run(&arguments),
        Some(Command::Report(arguments)) => done(report::run(&arguments)),
        Some(Command::Weights(arguments)) => weights::run(&arguments),
        Some(Command::Skeleton(arguments)) => skeleton::run(&arguments),
        Some(Command::Place(arguments)) => place::run(&arguments),
        Some(Command::Morphs(arguments)) => morphs::run(&arguments),
        Some(Command::Clips(arguments)) => clips::run(&arguments),
        Some(Command::Bind(arguments)) => bind::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Transfer(arguments)) => transfer::run(&arguments),
        Some(Command::Completions { shell }) => done(completions(shell)),
    };
    match outcome {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => fail(&error),
    }
}

fn fail(error: &dyn std::fmt::Display) -> ExitCode {
    output::remark("error", &error.to_string());
    ExitCode::from(Status::Failed as u8)
}

/// A first word that is no command is parsed as the window's file, so clap would blame the word
/// after it.
fn mistaken_command() -> Option<String> {
    let mut words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let first = words.next()?;
    let program = program();
    let names = || {
        program
            .get_subcommands()
            .map(clap::Command::get_name)
            .chain(["help"])
    };
    if first.starts_with('-') || names().any(|name| name == first) {
        return None;
    }
    let nearest = names()
        .map(|name| (name, strsim::damerau_levenshtein(name, &first)))
        .min_by_key(|&(_, edits)| edits);
    let mistake = match nearest {
        _ if first == "render" => {
            "this build has no `render`: that needs the `gui` feature".to_owned()
        }
        _ if Path::new(&first).exists() => {
            format!(
                "the window takes one file and no options. A command comes first: `rigscope \
                 check {first}`"
            )
        }
        Some((name, ..=2)) => format!("`{first}` is not a command. Did you mean `{name}`?"),
        _ => format!("`{first}` is not a command. `rigscope --help` lists them"),
    };
    Some(mistake)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program(), "rigscope", &mut script);
    output::to_stdout(|out| std::io::Write::write_all(out, &script))
}
