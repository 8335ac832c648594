//! The flags that rename, as `OLD=NEW`.

use serde::Serialize;

use super::error::Outcome;
use super::lookup;
use super::values::{Pair, pair};
use crate::model::Rig;
use crate::ops::Named;

#[derive(clap::Args)]
pub struct Renames {
    /// Give a bone another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename_bone: Vec<Pair>,
    /// Give a mesh another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename_mesh: Vec<Pair>,
    /// Give a clip another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    rename_clip: Vec<Pair>,
}

impl Renames {
    pub fn look_up(&self, rig: &Rig) -> Outcome<Vec<(Named, String)>> {
        let mut names = Vec::new();
        for Pair { old, new } in &self.rename_bone {
            names.push((Named::Bone(lookup::bone(rig, old)?), new.clone()));
        }
        for Pair { old, new } in &self.rename_mesh {
            names.extend(
                lookup::mesh_nodes(rig, old)?
                    .into_iter()
                    .map(|node| (Named::Mesh(node), new.clone())),
            );
        }
        for Pair { old, new } in &self.rename_clip {
            names.push((
                Named::Clip(rig.clips[lookup::clip(rig, old)?].id),
                new.clone(),
            ));
        }
        Ok(names)
    }
}

#[derive(Serialize)]
pub struct Renamed {
    kind: &'static str,
    old: String,
    new: String,
}

impl Renamed {
    pub fn new(rig: &Rig, (named, new): &(Named, String)) -> Self {
        let kind = match named {
            Named::Bone(_) => "bone",
            Named::Mesh(_) => "mesh",
            Named::Clip(_) => "clip",
        };
        Self {
            kind,
            old: named.label(rig),
            new: new.trim().to_owned(),
        }
    }

    pub fn sentence(&self) -> String {
        format!("The {} {} is now {}.", self.kind, self.old, self.new)
    }
}
