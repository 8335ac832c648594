//! `rigscope clips` makes the edits of the window's Clip menu, and adds the clips of other files.

use std::path::PathBuf;

use serde::Serialize;

use super::borrowing::PairEntry;
use super::edit_flags::{EditFlags, HasSubject};
use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::status::Status;
use super::{borrowing, files, lookup};
use crate::model::{Clip, ClipId, Rig};
use crate::ops::clips::edits::DuplicateClip;
use crate::ops::{AnyEdit, Subject};
use crate::symptoms::Verdict;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm, .vrma, .fbx or .bvh file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Edit just this clip, which may be one that --add brings; may be repeated [default: all].
    /// After --duplicate, the other edits are made to the copies
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Vec<String>,
    #[command(flatten)]
    borrowing: borrowing::Arguments,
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
    /// `None` for a clip that was not borrowed.
    verdict: Option<Verdict>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let rig = &opened.scene.rig;
    let mut run = Run::new(&arguments.file, &opened);
    let mut pairs = Vec::new();
    let borrowed = arguments.borrowing.edit(&opened.scene)?;
    if let Some(borrowed) = &borrowed {
        pairs = borrowing::pair_entries(borrowed, rig);
        run.make(&borrowed.clone().into())?;
        arguments
            .borrowing
            .save_pairs(borrowed, &opened, &mut run)?;
    }
    let chosen = chosen_clips(&run.scene().rig, &arguments.clip)?;
    make_edits(&mut run, arguments.edits.edits(rig)?, chosen)?;
    let clips = run
        .scene()
        .rig
        .clips
        .iter()
        .map(|clip| ClipEntry::new(clip, run.verdicts()))
        .collect();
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

impl ClipEntry {
    fn new(clip: &Clip, verdicts: &[Verdict]) -> Self {
        Self {
            verdict: verdicts
                .iter()
                .find(|verdict| verdict.clip == clip.id)
                .cloned(),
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
