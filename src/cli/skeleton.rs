//! `rigscope skeleton` edits the bones.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::error::{CommandError, Outcome};
use super::rework::{Destination, Run};
use super::values::{Pair, pair};
use super::{files, lookup};
use crate::model::{NodeId, Rig};
use crate::ops::Rework;
use crate::ops::skeleton::{NameRule, SkeletonEdit};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Bones that --drop-unused and --max-joints must leave
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    keep: Vec<String>,
    #[command(flatten)]
    edits: Edits,
}

/// They are made in this order. Every name is one that the input has.
#[derive(clap::Args)]
#[group(required = true, multiple = true)]
#[command(next_help_heading = "Edits, in the order in which they are made")]
struct Edits {
    /// Turn the skinned pieces that are inside out
    #[arg(long)]
    right_side_out: bool,
    /// Move meshes from an idle copy of the skeleton to the one that the clips move
    #[arg(long)]
    merge: bool,
    /// Bake the armature's scale and quarter turn into bones, keys and bind matrices
    #[arg(long)]
    apply_scale: bool,
    /// Remove these bones: their weights go to the bone above, and their children keep their motion
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    remove: Vec<String>,
    /// Drop the bones that have no weight and no other use
    #[arg(long)]
    drop_unused: bool,
    /// Leave at most this many bones, giving up those whose loss shows least
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_joints: Option<u32>,
    /// Give a bone another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename: Vec<Pair>,
    /// Take a prefix such as `mixamorig:` or `DEF-` off the bones' names
    #[arg(long)]
    strip_prefix: bool,
    /// Replace text in every bone's name; may be repeated
    #[arg(long, value_name = "FIND=NEW", value_parser = pair)]
    replace: Vec<Pair>,
}

#[derive(Serialize)]
struct Bones {
    bones_before: usize,
    bones_after: usize,
    removed: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let opened = files::open(&arguments.file)?;
    let rig = &opened.scene.rig;
    let mut run = Run::new(&arguments.file, &opened);
    run.make(&reworks(arguments, rig)?)?;
    let after = &run.scene().rig;
    let removed = rig
        .bones()
        .filter(|&bone| !after.is_bone(bone))
        .map(|bone| rig.nodes.label(bone).to_owned());
    let bones = Bones {
        bones_before: rig.bones().count(),
        bones_after: after.bones().count(),
        removed: removed.collect(),
    };
    run.finish(&arguments.destination, bones)
}

fn reworks(Arguments { keep, edits, .. }: &Arguments, rig: &Rig) -> Outcome<Vec<Rework>> {
    let keep: BTreeSet<NodeId> = lookup::bones(rig, keep)?;
    let removed: BTreeSet<NodeId> = lookup::bones(rig, &edits.remove)?;
    if let Some(&both) = keep.intersection(&removed).next() {
        return Err(CommandError::KeptAndRemoved {
            bone: rig.nodes.label(both).to_owned(),
        }
        .into());
    }
    let new_names = edits
        .rename
        .iter()
        .map(|Pair { old, new }| Ok((lookup::bone(rig, old)?, new.clone())));
    let new_names: Vec<_> = new_names.collect::<Outcome<_>>()?;
    let replacements = edits.replace.iter().map(|Pair { old, new }| NameRule {
        strips_prefix: false,
        find: old.clone(),
        replacement: new.clone(),
    });
    let rules = edits
        .strip_prefix
        .then(|| NameRule {
            strips_prefix: true,
            ..NameRule::default()
        })
        .into_iter()
        .chain(replacements);

    let chosen = [
        edits.merge.then_some(SkeletonEdit::MergeDuplicates),
        edits.apply_scale.then_some(SkeletonEdit::ApplyScale),
        (!removed.is_empty()).then(|| SkeletonEdit::Remove(Vec::from_iter(removed))),
        edits
            .drop_unused
            .then(|| SkeletonEdit::DropUnused { keep: keep.clone() }),
        edits.max_joints.map(|count| SkeletonEdit::Reduce {
            count: count as usize,
            keep,
        }),
        (!new_names.is_empty()).then_some(SkeletonEdit::Rename(new_names)),
    ];
    let of_skeleton = chosen
        .into_iter()
        .flatten()
        .chain(rules.map(SkeletonEdit::RenameByRule))
        .map(Rework::from);
    Ok(edits
        .right_side_out
        .then_some(Rework::TurnRightSideOut)
        .into_iter()
        .chain(of_skeleton)
        .collect())
}
