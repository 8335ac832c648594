//! One file whose clips are borrowed.

use std::path::Path;
use std::sync::Arc;

use super::figure::{Figure, Pairs};
use super::pair_map::PairMap;
use super::pairs::Pairing;
use crate::anatomy::pairable_nodes;
use crate::model::{NodeId, Rig, Scene};
use crate::ops::pairing::essence;
use crate::text::words_of;

/// A name made of only these words and of numbers says nothing about a clip.
const EMPTY_WORDS: [&str; 17] = [
    "mixamo",
    "com",
    "take",
    "armature",
    "action",
    "layer",
    "base",
    "anim",
    "animation",
    "clip",
    "scene",
    "default",
    "unreal",
    "stack",
    "motion",
    "rig",
    "root",
];

#[derive(Clone)]
pub struct Lender {
    /// The file's name.
    pub name: String,
    /// For each of its clips, whether to add it.
    pub is_chosen: Vec<bool>,
    pub(super) figure: Arc<Figure>,
    /// What its shape and its names pair with the character.
    found: Arc<Pairing>,
}

impl Lender {
    pub(super) fn new(name: String, scene: &Scene, target: &Figure) -> Self {
        let figure = Figure::new(scene);
        Self {
            name,
            is_chosen: vec![true; scene.rig.clips.len()],
            found: Pairing::of(&figure, target).into(),
            figure: figure.into(),
        }
    }

    pub fn rig(&self) -> &Rig {
        self.figure.rig()
    }

    /// The pairs, with those that the user gave in place of those that were found.
    pub fn pairs(&self, target: &Rig, given: &PairMap) -> Pairs {
        self.pairing(target, given).pairs
    }

    pub(super) fn pairing(&self, target: &Rig, given: &PairMap) -> Pairing {
        let mut pairs = self.found.pairs.clone();
        let mut blends = self.found.blends.clone();
        for (bone, driver) in &given.0 {
            let Some(bone) = node_named(target, bone) else {
                continue;
            };
            let driver = match driver {
                Some(name) => match node_named(self.rig(), name) {
                    Some(driver) => Some(driver),
                    // The pair is meant for another of the files.
                    None => continue,
                },
                None => None,
            };
            if pairs.get(&bone).copied() != driver {
                blends.remove(&bone);
                pairs.remove(&bone);
                pairs.extend(driver.map(|driver| (bone, driver)));
            }
        }
        Pairing { pairs, blends }
    }

    /// The name for the clip at this place: its own, or the file's where its own says nothing.
    pub fn clip_name(&self, clip: usize) -> String {
        let own = &self.rig().clips[clip].name;
        let is_empty = |word: &String| {
            word.starts_with(char::is_numeric) || EMPTY_WORDS.contains(&word.as_str())
        };
        match Path::new(&self.name).file_stem() {
            Some(stem) if words_of(own).iter().all(is_empty) => stem.to_string_lossy().into_owned(),
            _ => own.clone(),
        }
    }
}

/// By its label, or else without the namespace, which differs from one download to the next.
fn node_named(rig: &Rig, name: &str) -> Option<NodeId> {
    let nodes = pairable_nodes(rig);
    let exactly = nodes.iter().find(|&&node| rig.nodes.label(node) == name);
    let wanted = essence(name);
    exactly
        .or_else(|| {
            nodes
                .iter()
                .find(|&&node| essence(&rig.nodes[node].name) == wanted)
        })
        .copied()
}
