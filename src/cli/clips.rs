//! `rigscope clips` edits clips, and adds those of other files.

use std::path::{Path, PathBuf};

use glam::{EulerRot, Quat};
use serde::Serialize;

use super::error::Outcome;
use super::rework::{Destination, Run};
use super::values::{Expected, Pair, pair};
use super::{files, lookup, values};
use crate::model::{Clip, ClipId, Rig};
use crate::ops::Rework;
use crate::ops::clips::{Borrowing, ClipChange, ClipEdit, pairable_nodes};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm, .vrma or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Edit just this clip, which may be one that --add brings; may be repeated [default: all]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Vec<String>,
    /// For --add: have a bone follow this one of the other file, or none; may be repeated
    #[arg(long, value_name = "BONE=OTHER", value_parser = pair, requires = "add")]
    pair: Vec<Pair>,
    #[command(flatten)]
    edits: Edits,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
#[command(next_help_heading = "Edits, in the order in which they are made")]
struct Edits {
    /// Add the clips of a .glb, .gltf, .vrm, .vrma or .fbx file, retargeted where the rigs differ;
    /// may be repeated
    #[arg(long, value_name = "FILE")]
    add: Vec<PathBuf>,
    /// Copy the clips, and make the other edits to the copies
    #[arg(long)]
    duplicate: bool,
    /// Keep what lies between two times in seconds, and start it at zero. Either may be left out
    #[arg(long, value_name = "FROM:TO", value_parser = trim, allow_hyphen_values = true)]
    trim: Option<ClipChange>,
    /// Move the keys so that the first is at zero
    #[arg(long)]
    start_at_zero: bool,
    /// Play this many times as fast
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    speed: Option<f32>,
    /// Key a bone's rotation, in degrees from its rest pose about x, y and z; may be repeated
    #[arg(long, value_name = "BONE@SECONDS=X,Y,Z", value_parser = rotation_key)]
    set_key: Vec<RotationKey>,
    /// Rescale translation keys that are in the wrong unit
    #[arg(long)]
    rescale_keys: bool,
    /// Replace keys that jump out of their curve
    #[arg(long)]
    replace_spikes: bool,
    /// Take out the steady travel, and keep the sway and the bounce
    #[arg(long)]
    in_place: bool,
    /// Make the last pose the first, by spreading the difference over the clip
    #[arg(long)]
    close_loop: bool,
    /// Drop keys while no vertex moves by more than this
    #[arg(long, value_name = "MM", value_parser = positive)]
    simplify: Option<f32>,
    /// Give one clip another name
    #[arg(long, value_name = "NEW")]
    rename: Option<String>,
    /// Delete the clips
    #[arg(long, conflicts_with_all = ["rename", "duplicate"])]
    delete: bool,
}

#[derive(Clone)]
struct RotationKey {
    bone: String,
    time_secs: f32,
    turn: Quat,
}

fn positive(text: &str) -> Result<f32, Expected> {
    values::finite(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or(Expected::Positive)
}

fn trim(text: &str) -> Result<ClipChange, Expected> {
    let (from, to) = text.split_once(':').ok_or(Expected::Number)?;
    let time = |text: &str| {
        Some(text)
            .filter(|text| !text.is_empty())
            .map(values::finite)
            .transpose()
    };
    Ok(ClipChange::Trim {
        from_secs: time(from)?.unwrap_or(0.0),
        to_secs: time(to)?,
    })
}

fn rotation_key(text: &str) -> Result<RotationKey, Expected> {
    const EXPECTED: Expected = Expected::Number;
    let (bone, rest) = text.rsplit_once('@').ok_or(EXPECTED)?;
    let (time, angles) = rest.split_once('=').ok_or(EXPECTED)?;
    let radians = angles
        .split(',')
        .map(|angle| values::finite(angle).map(f32::to_radians));
    let [x, y, z] = radians
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| EXPECTED)?;
    Ok(RotationKey {
        bone: bone.to_owned(),
        time_secs: values::not_negative(time)?,
        turn: Quat::from_euler(EulerRot::XYZEx, x, y, z),
    })
}

#[derive(Serialize)]
struct Clips {
    /// Those of the result.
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

pub fn run(arguments: &Arguments) -> Outcome {
    let opened = files::open(&arguments.file)?;
    let rig = &opened.scene.rig;
    let mut first = Vec::new();
    let mut pairs = Vec::new();
    for path in &arguments.edits.add {
        let borrowing = borrowing(path, rig, &arguments.pair)?;
        pairs.extend(borrowing.pairs.iter().map(|(&bone, &other)| PairEntry {
            file: borrowing.name.clone(),
            bone: rig.nodes.label(bone).to_owned(),
            follows: borrowing.source.nodes.label(other).to_owned(),
        }));
        first.push(Rework::Borrow(borrowing));
    }
    let mut run = Run::new(&arguments.file, &opened);
    run.make(&first)?;
    let chosen = arguments
        .clip
        .iter()
        .map(|name| Ok(run.scene().rig.clips[lookup::clip(&run.scene().rig, name)?].id));
    let mut clips = Some(chosen.collect::<Outcome<Vec<ClipId>>>()?).filter(|ids| !ids.is_empty());
    if arguments.edits.duplicate {
        let originals = run.scene().rig.clips.len();
        run.make(&[ClipEdit {
            clips,
            change: ClipChange::Duplicate,
        }
        .into()])?;
        clips = Some(
            run.scene().rig.clips[originals..]
                .iter()
                .map(|clip| clip.id)
                .collect(),
        );
    }
    let changes = changes(&arguments.edits, rig)?.into_iter().map(|change| {
        ClipEdit {
            clips: clips.clone(),
            change,
        }
        .into()
    });
    run.make(&Vec::from_iter(changes))?;

    let entry = |clip: &Clip| ClipEntry {
        name: clip.name.clone(),
        start: clip.start_secs,
        end: clip.end_secs,
        keys: clip
            .channels
            .iter()
            .map(|channel| channel.times_secs.len())
            .sum(),
    };
    let clips = run.scene().rig.clips.iter().map(entry).collect();
    run.finish(&arguments.destination, Clips { clips, pairs })
}

fn borrowing(path: &Path, rig: &Rig, corrections: &[Pair]) -> Outcome<Borrowing> {
    let other = files::open(path)?;
    let mut borrowing = Borrowing::new(
        other.document.file_name(),
        other.scene.rig.clone(),
        rig,
        true,
    );
    let source = &other.scene.rig;
    for Pair {
        old: bone,
        new: driver,
    } in corrections
    {
        let driver = (!driver.is_empty())
            .then(|| lookup::node_among(source, &pairable_nodes(source), driver));
        borrowing.pair(lookup::bone(rig, bone)?, driver.transpose()?);
    }
    Ok(borrowing)
}

fn changes(edits: &Edits, rig: &Rig) -> Outcome<Vec<ClipChange>> {
    let mut changes = Vec::from_iter(edits.trim.clone());
    changes.extend(edits.start_at_zero.then_some(ClipChange::StartAtZero));
    changes.extend(edits.speed.map(ClipChange::Speed));
    for RotationKey {
        bone,
        time_secs,
        turn,
    } in &edits.set_key
    {
        changes.push(ClipChange::Turn {
            bone: lookup::bone(rig, bone)?,
            time_secs: *time_secs,
            from_rest: *turn,
        });
    }
    let later = [
        edits.rescale_keys.then_some(ClipChange::RescaleKeys),
        edits
            .replace_spikes
            .then_some(ClipChange::ReplaceSpikes(None)),
        edits.in_place.then_some(ClipChange::InPlace),
        edits.close_loop.then_some(ClipChange::CloseLoop),
        edits.simplify.map(|mm| ClipChange::Simplify {
            metres: mm / 1000.0,
        }),
        edits.rename.clone().map(ClipChange::Rename),
        edits.delete.then_some(ClipChange::Delete),
    ];
    changes.extend(later.into_iter().flatten());
    Ok(changes)
}
