//! `rigscope clips` makes the edits of the window's Clip menu, and adds the clips of other files.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::edit_flags::{EditFlags, GROUP, HEADING, HasSubject};
use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::status::Status;
use super::values::{Pair, pair};
use super::{files, lookup};
use crate::model::{Clip, ClipId, Rig};
use crate::ops::clips::edits::DuplicateClip;
use crate::ops::clips::{Borrowing, pairable_nodes};
use crate::ops::{AnyEdit, Subject};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm, .vrma or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Edit just this clip, which may be one that --add brings; may be repeated [default: all].
    /// After --duplicate, the other edits are made to the copies
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Vec<String>,
    /// For --add: have a bone follow this one of the other file, or none; may be repeated
    #[arg(long, value_name = "BONE=OTHER", value_parser = pair, requires = "add")]
    pair: Vec<Pair>,
    /// Add the clips of a .glb, .gltf, .vrm, .vrma or .fbx file, retargeted where the rigs differ.
    /// May be repeated
    #[arg(long, value_name = "FILE", group = GROUP, help_heading = HEADING)]
    add: Vec<PathBuf>,
    #[command(flatten)]
    edits: EditFlags<Self>,
}

impl HasSubject for Arguments {
    const SUBJECT: Subject = Subject::Clips;
}

#[derive(Serialize)]
struct Clips {
    /// The clips of the result.
    clips: Vec<ClipEntry>,
    pairs: Vec<PairEntry>,
}

#[derive(Serialize)]
struct ClipEntry {
    name: String,
    start: f32,
    end: f32,
    keys: usize,
}

#[derive(Serialize)]
struct PairEntry {
    file: String,
    bone: String,
    follows: String,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let rig = &opened.scene.rig;
    let mut run = Run::new(&arguments.file, &opened);
    let mut pairs = Vec::new();
    for path in &arguments.add {
        let borrowing = borrowing(path, rig, &arguments.pair)?;
        pairs.extend(borrowing.pairs.iter().map(|(&bone, &other)| PairEntry {
            file: borrowing.name.clone(),
            bone: rig.nodes.label(bone).to_owned(),
            follows: borrowing.source.nodes.label(other).to_owned(),
        }));
        run.make(&borrowing.into())?;
    }
    let chosen = chosen_clips(&run.scene().rig, &arguments.clip)?;
    make_edits(&mut run, arguments.edits.edits(rig)?, chosen)?;
    let clips = run.scene().rig.clips.iter().map(ClipEntry::new).collect();
    run.finish(&arguments.destination, Clips { clips, pairs })
}

/// `None` stands for all.
fn chosen_clips(rig: &Rig, names: &[String]) -> Outcome<Option<Vec<ClipId>>> {
    if names.is_empty() {
        return Ok(None);
    }
    let mut ids = Vec::new();
    for name in names {
        ids.push(rig.clips[lookup::clip(rig, name)?].id);
    }
    Ok(Some(ids))
}

fn make_edits(run: &mut Run, edits: Vec<AnyEdit>, mut clips: Option<Vec<ClipId>>) -> Outcome {
    for mut edit in edits {
        let count_before = run.scene().rig.clips.len();
        edit.clips.clone_from(&clips);
        run.make(&edit)?;
        if edit.is::<DuplicateClip>() {
            let copies = &run.scene().rig.clips[count_before..];
            clips = Some(copies.iter().map(|clip| clip.id).collect());
        }
    }
    Ok(())
}

fn borrowing(path: &Path, rig: &Rig, corrections: &[Pair]) -> Outcome<Borrowing> {
    let other = files::open(path)?;
    let source = &other.scene.rig;
    let mut borrowing = Borrowing::new(other.document.file_name(), source.clone(), rig, true);
    for Pair {
        old: bone,
        new: driver,
    } in corrections
    {
        let bone = lookup::bone(rig, bone)?;
        let driver = match driver.as_str() {
            "" => None,
            name => Some(lookup::node_among(source, &pairable_nodes(source), name)?),
        };
        borrowing.pair(bone, driver);
    }
    Ok(borrowing)
}

impl ClipEntry {
    fn new(clip: &Clip) -> Self {
        Self {
            name: clip.name.clone(),
            start: clip.start_secs,
            end: clip.end_secs,
            keys: clip
                .channels
                .iter()
                .map(|channel| channel.times_secs.len())
                .sum(),
        }
    }
}
