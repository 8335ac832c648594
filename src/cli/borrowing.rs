//! The flags with which `rigscope clips` adds the clips of other files.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::edit_flags::{GROUP, HEADING};
use super::edit_run::Run;
use super::error::{CommandError, Outcome};
use super::values::{Pair, pair};
use super::{files, lookup, output, progress};
use crate::anatomy::pairable_nodes;
use crate::formats;
use crate::formats::Opened;
use crate::model::{Rig, Scene};
use crate::ops::clips::{Borrowing, Lender, PairMap};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// For --add: take only this clip of each file; may be repeated
    #[arg(long, value_name = "NAME|INDEX", requires = "add")]
    take: Vec<String>,
    /// For --add: have a bone follow this one of the other file, or none; may be repeated
    #[arg(long, value_name = "BONE=OTHER", value_parser = pair, requires = "add")]
    pair: Vec<Pair>,
    /// For --add: use the pairs of bones in this map. --pair wins over it
    #[arg(long, value_name = "MAP.json", requires = "add")]
    pairs: Option<PathBuf>,
    /// For --add: write the pairs of bones that were used, to edit and use again
    #[arg(long, value_name = "MAP.json", requires = "add")]
    save_pairs: Option<PathBuf>,
    /// For --add: take the bind pose of this file as the one that the clips start from
    #[arg(long, value_name = "FILE", requires = "add")]
    reference_pose: Option<PathBuf>,
    /// Add the clips of a .glb, .gltf, .vrm, .vrma, .fbx or .bvh file, or of all such files in a
    /// folder, retargeted where the rigs differ. May be repeated
    #[arg(long, value_name = "FILE|FOLDER", group = GROUP, help_heading = HEADING)]
    add: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct PairEntry {
    file: String,
    bone: String,
    follows: String,
}

impl Arguments {
    /// `None` without --add.
    pub fn edit(&self, scene: &Scene) -> Outcome<Option<Borrowing>> {
        if self.add.is_empty() {
            return Ok(None);
        }
        let mut sources = Vec::new();
        for (name, opened) in progress::during("Opening", |_| formats::open_all(&self.add))? {
            for warning in &opened.warnings {
                output::warn(Path::new(&name), warning);
            }
            sources.push((name, opened.scene));
        }
        let mut borrowing = Borrowing::new(sources, scene);
        if let Some(path) = &self.reference_pose {
            borrowing.reference = Some(files::open(path)?.scene.rig);
        }
        if let Some(path) = &self.pairs {
            borrowing.given = read_map(path).map_err(|cause| CommandError::Open {
                file: path.clone(),
                cause,
            })?;
        }
        for Pair {
            old: bone,
            new: driver,
        } in &self.pair
        {
            let bone = scene
                .rig
                .nodes
                .label(lookup::bone(&scene.rig, bone)?)
                .to_owned();
            let driver = Some(driver.clone()).filter(|name| !name.is_empty());
            if let Some(name) = &driver {
                in_any(&borrowing.lenders, |lender| {
                    lookup::node_among(lender.rig(), &pairable_nodes(lender.rig()), name)
                })?;
            }
            borrowing.given.0.insert(bone, driver);
        }
        self.choose_takes(&mut borrowing.lenders)?;
        Ok(Some(borrowing))
    }

    fn choose_takes(&self, lenders: &mut [Lender]) -> Outcome {
        let take = |lender: &Lender, name: &str| {
            let renamed = (0..lender.is_chosen.len()).find(|&clip| lender.clip_name(clip) == name);
            renamed.map_or_else(|| lookup::clip(lender.rig(), name), Ok)
        };
        for name in &self.take {
            in_any(lenders, |lender| take(lender, name))?;
        }
        for lender in lenders.iter_mut().filter(|_| !self.take.is_empty()) {
            let taken: Vec<usize> = self
                .take
                .iter()
                .filter_map(|name| take(lender, name).ok())
                .collect();
            lender.is_chosen = (0..lender.is_chosen.len())
                .map(|clip| taken.contains(&clip))
                .collect();
        }
        Ok(())
    }

    pub fn save_pairs(&self, borrowing: &Borrowing, opened: &Opened, run: &mut Run) -> Outcome {
        let Some(path) = &self.save_pairs else {
            return Ok(());
        };
        opened
            .document
            .check_export(path, "json")
            .map_err(|cause| CommandError::writing(path, cause))?;
        let text = borrowing.whole_map(&opened.scene.rig).to_json();
        formats::write_whole(path, text.as_bytes())
            .map_err(|cause| CommandError::writing(path, cause))?;
        run.say(format!("Wrote the pairs of bones to {}.", path.display()));
        Ok(())
    }
}

/// Fails, with the first file's error, only if no file has what is looked up.
fn in_any<T>(
    lenders: &[Lender],
    look_up: impl Fn(&Lender) -> Result<T, lookup::LookupError>,
) -> Outcome {
    let results: Vec<_> = lenders.iter().map(look_up).collect();
    if results.iter().any(Result::is_ok) {
        return Ok(());
    }
    results.into_iter().next().transpose()?;
    Ok(())
}

fn read_map(path: &Path) -> Outcome<PairMap> {
    Ok(PairMap::from_json(&formats::read_file(
        path,
        PairMap::MOST_BYTES,
    )?)?)
}

pub fn pair_entries(borrowing: &Borrowing, rig: &Rig) -> Vec<PairEntry> {
    let mut entries = Vec::new();
    for lender in &borrowing.lenders {
        entries.extend(
            lender
                .pairs(rig, &borrowing.given)
                .into_iter()
                .map(|(bone, other)| PairEntry {
                    file: lender.name.clone(),
                    bone: rig.nodes.label(bone).to_owned(),
                    follows: lender.rig().nodes.label(other).to_owned(),
                }),
        );
    }
    entries
}
