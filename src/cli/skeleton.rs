//! `rigscope skeleton` makes the edits of the window's Skeleton menu.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::edit_flags::{EditFlags, HasSubject};
use super::edit_run::{Destination, Run};
use super::error::{CommandError, Outcome};
use super::status::Status;
use super::{files, lookup};
use crate::model::{NodeId, Rig};
use crate::ops::MoveJoint;
use crate::ops::skeleton::edits::RemoveBones;
use crate::ops::{AnyEdit, Subject, Value};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Bones that --drop-unused and --max-joints must leave
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    keep: Vec<String>,
    /// With --move-joint: put each joint's twin at the mirror image of its place
    #[arg(long, requires = "move-joint")]
    mirror: bool,
    /// With --move-joint: keep each joint in the middle of its limb's cross-section
    #[arg(long, requires = "move-joint")]
    snap: bool,
    /// With --move-joint: give the skin round each joint new weights
    #[arg(long, requires = "move-joint")]
    rebind: bool,
    #[command(flatten)]
    edits: EditFlags<Self>,
}

impl HasSubject for Arguments {
    const SUBJECT: Subject = Subject::Skeleton;
}

#[derive(Serialize)]
struct Bones {
    bones_before: usize,
    bones_after: usize,
    removed: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let rig = &opened.scene.rig;
    let kept = lookup::bones(rig, &arguments.keep)?;
    let mut run = Run::new(&arguments.file, &opened);
    for given in arguments.edits.given() {
        // A name that the input lacks may be that of a bone which was just added.
        let mut edit = given.edit(rig).or_else(|_| given.edit(&run.scene().rig))?;
        keep_bones(&mut edit, &kept, rig)?;
        if let Some(moved) = edit.get_mut::<MoveJoint>() {
            moved.mirrors = arguments.mirror;
            moved.snaps = arguments.snap;
            moved.rebinds = arguments.rebind;
        }
        run.make(&edit)?;
    }
    let after = &run.scene().rig;
    let removed = rig.bones().filter(|&bone| !after.is_bone(bone));
    let bones = Bones {
        bones_before: rig.bones().count(),
        bones_after: after.bones().count(),
        removed: removed
            .map(|bone| rig.nodes.label(bone).to_owned())
            .collect(),
    };
    run.finish(&arguments.destination, bones)
}

fn keep_bones(edit: &mut AnyEdit, kept: &BTreeSet<NodeId>, rig: &Rig) -> Result<(), CommandError> {
    if let Some(RemoveBones { bones }) = edit.get()
        && let Some(&both) = bones.iter().find(|bone| kept.contains(bone))
    {
        return Err(CommandError::KeptAndRemoved {
            bone: rig.nodes.label(both).to_owned(),
        });
    }
    for parameter in edit.parameters() {
        if let Value::KeptBones(bones) = parameter.value {
            bones.clone_from(kept);
        }
    }
    Ok(())
}
