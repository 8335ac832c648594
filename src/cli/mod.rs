//! Parses arguments and formats results. Pipelines script against these names and shapes.

mod bind;
mod check;
mod clips;
mod convert;
mod diff;
mod explain;
mod findings;
mod fix;
mod info;
mod lookup;
mod output;
mod pose;
mod progress;
mod renames;
#[cfg(feature = "gui")]
mod render;
mod report;
mod rework;
mod search;
mod skeleton;
mod transfer;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::formats;
use crate::formats::{Document, Opened, Overwrite};
use crate::model::Scene;

/// A message for the user. Every failure exits with status 2.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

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

Exit status: 0 done; 1 `check` or `diff` found something; 2 bad usage, or a file that could not be read or written.")]
struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file to open in the window; without one, the built-in sample
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List a file's meshes, skins, bones, influence counts and clips
    #[command(after_help = "Example:\n  rigscope info hero.glb --json")]
    Info(info::Arguments),
    /// Print posed world positions, or their bounds
    #[command(
        after_help = "Example:\n  rigscope pose hero.glb --clip Run --time 0.4 --engine threejs --json"
    )]
    Pose(pose::Arguments),
    /// Follow the skinning arithmetic of one vertex
    #[command(
        after_help = "Example:\n  rigscope explain hero.glb --vertex 412 --clip Run --time 0.4"
    )]
    Explain(explain::Arguments),
    /// Draw a view of the character to a PNG file
    #[cfg(feature = "gui")]
    #[command(
        after_help = "Example:\n  rigscope render hero.glb -o thigh.png --mode joint --joint Thigh.R"
    )]
    Render(render::Arguments),
    /// Find faults, worst first
    #[command(
        after_help = "Examples:\n  rigscope check hero.glb\n  rigscope check models --engine bevy \
             --fail-on warning --json"
    )]
    Check(check::Arguments),
    /// Make repairs, and write a file in which only they changed
    #[command(
        after_help = "Examples:\n  rigscope fix hero.glb -o fixed.glb --all\n  rigscope fix hero.glb \
             -o game.glb --engine bevy\n  rigscope fix hero.glb --only stray-weight \
             --dry-run\n  rigscope fix models --out-dir fixed --all"
    )]
    Fix(fix::Arguments),
    /// Write an FBX, glTF or GLB file as glTF or GLB
    #[command(
        after_help = "Examples:\n  rigscope convert hero.fbx -o hero.glb\n  rigscope convert \
             packed.glb -o plain.gltf --decompress"
    )]
    Convert(convert::Arguments),
    /// Write the findings, with pictures, as one HTML page
    #[command(
        after_help = "Examples:\n  rigscope report hero.glb -o hero.html --engine unity\n  rigscope \
             report first.glb -o review.html --after second.glb"
    )]
    Report(report::Arguments),
    /// Apply an armature's scale, or merge, drop, reduce and rename bones
    #[command(
        after_help = "Examples:\n  rigscope skeleton hero.glb -o metres.glb --apply-scale \
             --strip-prefix\n  rigscope skeleton hero.glb -o mobile.glb --max-joints 24 \
             --keep Head"
    )]
    Skeleton(skeleton::Arguments),
    /// Mend, trim, simplify or delete clips, or add those of another file
    #[command(
        after_help = "Examples:\n  rigscope clips hero.glb -o out.glb --clip Walk --in-place \
             --close-loop\n  rigscope clips avatar.vrm -o out.vrm --add dance.vrma \
             --simplify 1"
    )]
    Clips(clips::Arguments),
    /// Give a mesh weights: from the bones, from the body under it, or all on one bone
    #[command(
        after_help = "Examples:\n  rigscope bind hero.glb -o bound.glb\n  rigscope bind hero.glb -o \
             dressed.glb --add coat.glb\n  rigscope bind hero.glb -o armed.glb --mesh Sword \
             --joints Hand.R"
    )]
    Bind(bind::Arguments),
    /// Say what changed in the skin between two files
    #[command(after_help = "Example:\n  rigscope diff hero.glb hero-optimized.glb --tolerance 2")]
    Diff(diff::Arguments),
    /// Carry weights from one file or mesh to another
    #[command(
        after_help = "Examples:\n  rigscope transfer fixed.glb export.glb -o out.glb\n  rigscope \
             transfer hero.glb hero.glb --from-mesh Body --to-mesh Coat -o out.glb"
    )]
    Transfer(transfer::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(rigscope completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// How a command that could run ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    Found = 1,
    Failed = 2,
}

/// `open_window` runs when no command is given.
pub fn run(open_window: impl FnOnce(Option<PathBuf>) -> Result<(), String>) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            let Some(mistake) = mistaken_command().filter(|_| error.use_stderr()) else {
                error.exit()
            };
            output::remark("error", &mistake);
            return ExitCode::from(Status::Failed as u8);
        }
    };
    let done = |outcome: Outcome| outcome.map(|()| Status::Done);
    let outcome = match arguments.command {
        None => done(open_window(arguments.file).map_err(Into::into)),
        Some(Command::Info(arguments)) => done(info::run(&arguments)),
        Some(Command::Pose(arguments)) => done(pose::run(&arguments)),
        Some(Command::Explain(arguments)) => done(explain::run(&arguments)),
        #[cfg(feature = "gui")]
        Some(Command::Render(arguments)) => done(render::run(&arguments)),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Fix(arguments)) => fix::run(&arguments),
        Some(Command::Convert(arguments)) => done(convert::run(&arguments)),
        Some(Command::Report(arguments)) => done(report::run(&arguments)),
        Some(Command::Skeleton(arguments)) => done(skeleton::run(&arguments)),
        Some(Command::Clips(arguments)) => done(clips::run(&arguments)),
        Some(Command::Bind(arguments)) => done(bind::run(&arguments)),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Transfer(arguments)) => done(transfer::run(&arguments)),
        Some(Command::Completions { shell }) => done(completions(shell)),
    };
    let status = outcome.unwrap_or_else(|error| {
        output::remark("error", &error.to_string());
        Status::Failed
    });
    ExitCode::from(status as u8)
}

/// A first word that is no command is parsed as the window's file, so clap would blame the word
/// after it.
fn mistaken_command() -> Option<String> {
    let mut words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let (first, program) = (words.next()?, Arguments::command());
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
    clap_complete::generate(shell, &mut Arguments::command(), "rigscope", &mut script);
    output::to_stdout(|out| std::io::Write::write_all(out, &script))
}

fn open(path: &Path) -> Outcome<Opened> {
    let opened = progress::during("Opening", |_| formats::open(path))?;
    opened
        .warnings
        .iter()
        .for_each(|warning| output::warn(path, warning));
    Ok(opened)
}

/// Gives the notes on what else was written.
fn save(document: &Document, scene: &Scene, path: &Path) -> Outcome<Vec<String>> {
    Ok(progress::during("Saving", |_| {
        document.save(scene, path, Overwrite::IfUnchanged)
    })?
    .notes)
}
