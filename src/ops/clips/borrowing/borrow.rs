//! Clips from another file, and which of its bones stands for which of the character's.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::retarget::Retargeting;
use crate::inspect::without_prefixes;
use crate::model::{Clip, Local, NodeId, Rig, Scene};
use crate::ops::changed::Changed;
use crate::ops::clips::ClipError;
use crate::ops::clips::roles::roles_of;
use crate::ops::pairing::essence;
use crate::progress::Progress;
use crate::text::{counted, listed};

/// Where names pair less than this share of the parts of the body, they may mislead, as Rigify's
/// `spine` does for the hips.
const NAMES_AGREE: f32 = 0.8;

/// For each node of the character, the one of the other file that drives it.
pub type Pairs = BTreeMap<NodeId, NodeId>;

#[derive(Clone)]
pub struct Borrowing {
    /// The other file's name.
    pub name: String,
    pub source: Arc<Rig>,
    pub pairs: Pairs,
    /// For each of its clips.
    pub is_chosen: Vec<bool>,
    /// A save writes the clips. Otherwise they are only there to test the skin with.
    pub is_kept: bool,
}

impl PartialEq for Borrowing {
    fn eq(&self, other: &Self) -> bool {
        (
            self.source.revision,
            &self.pairs,
            &self.is_chosen,
            self.is_kept,
        ) == (
            other.source.revision,
            &other.pairs,
            &other.is_chosen,
            other.is_kept,
        )
    }
}

impl std::fmt::Debug for Borrowing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Borrowing from {}", self.name)
    }
}

/// The bones and, since a file of clips alone has no skin to say which those are, there every node.
/// Parents come first.
pub fn pairable_nodes(rig: &Rig) -> Vec<NodeId> {
    let is_pairable = |node: &NodeId| {
        !rig.nodes[*node].is_removed && (rig.skins.is_empty() || rig.is_bone(*node))
    };
    rig.nodes
        .parents_first()
        .iter()
        .copied()
        .filter(is_pairable)
        .collect()
}

impl Borrowing {
    pub fn new(name: String, source: Arc<Rig>, target: &Rig, is_kept: bool) -> Self {
        Self {
            name,
            pairs: pair_bones(&source, target),
            is_chosen: vec![true; source.clips.len()],
            source,
            is_kept,
        }
    }

    /// Each node of the other file drives at most one.
    pub fn pair(&mut self, own: NodeId, other: Option<NodeId>) {
        self.pairs
            .retain(|&bone, &mut driver| bone != own && Some(driver) != other);
        self.pairs.extend(other.map(|other| (own, other)));
    }

    pub(in crate::ops) fn run(
        &self,
        scene: &Scene,
        progress: &Progress,
    ) -> Result<Changed, ClipError> {
        let source = &*self.source;
        if source.clips.is_empty() {
            return Err(ClipError::NothingToBorrow(self.name.clone()));
        }
        let chosen: Vec<usize> = (0..source.clips.len())
            .filter(|&clip| self.is_chosen[clip])
            .collect();
        if chosen.is_empty() {
            return Ok(Changed::nothing(scene, "No clip is chosen."));
        }
        let retargeting = Retargeting::new(source, &scene.rig, &self.pairs);
        let channels = chosen
            .par_iter()
            .map(|&clip| progress.is_wanted().map(|()| retargeting.channels(clip)));
        let channels: Vec<_> = channels
            .collect::<Option<_>>()
            .ok_or(ClipError::Cancelled)?;
        if channels.iter().all(Vec::is_empty) {
            return Err(ClipError::NoBoneInCommon(self.name.clone()));
        }
        let mut added = Vec::new();
        let mut empty = Vec::new();
        let scene = scene.with_rig(|rig| {
            for (&at, channels) in chosen.iter().zip(channels) {
                let original = &source.clips[at];
                if channels.is_empty() {
                    empty.push(original.label());
                    continue;
                }
                make_keyable(
                    rig,
                    channels
                        .iter()
                        .filter(|each| each.property.is_transform())
                        .map(|each| each.node),
                );
                added.push(rig.add_clip(Clip {
                    is_borrowed: !self.is_kept,
                    ..Clip::new(0, original.name.clone(), channels)
                }));
            }
        });
        let how = if retargeting.is_same_rig() {
            "with their keys as they are"
        } else {
            "retargeted through the bind poses"
        };
        let mut lines = vec![format!(
            "Added {} from {}, {how}.",
            listed(added.iter().map(String::as_str)),
            self.name
        )];
        if !empty.is_empty() {
            lines.push(format!(
                "Left out {}, in which no paired bone has keys.",
                listed(empty.iter().map(String::as_str))
            ));
        }
        lines.push(self.pairs_sentence(&scene.rig));
        Ok(Changed { scene, lines })
    }

    fn pairs_sentence(&self, rig: &Rig) -> String {
        let unpaired: Vec<NodeId> = rig
            .bones()
            .filter(|bone| !self.pairs.contains_key(bone))
            .collect();
        if unpaired.is_empty() {
            return "Every bone is paired.".to_owned();
        }
        let paired = counted(rig.bones().count() - unpaired.len(), "bone is", "bones are");
        format!(
            "{paired} paired. These only follow their parents: {}.",
            rig.listed(&unpaired)
        )
    }
}

/// glTF forbids keys on a node that is given by a matrix.
pub(in crate::ops::clips) fn make_keyable(rig: &mut Rig, keyed: impl Iterator<Item = NodeId>) {
    rig.edit_nodes(|nodes| {
        for node in keyed {
            let node = &mut nodes[node.index()];
            node.rest = Local::Parts(node.rest.parts());
            node.has_idle_matrix = false;
        }
    });
}

fn pair_bones(source: &Rig, target: &Rig) -> Pairs {
    let (theirs, ours) = (pairable_nodes(source), pairable_nodes(target));
    let by_name = pair_by_name(source, &theirs, target, &ours);
    let their_roles = roles_of(source, &theirs);
    let by_role: Pairs = roles_of(target, &ours)
        .into_iter()
        .filter_map(|(role, own)| Some((own, *their_roles.get(&role)?)))
        .collect();

    let agreeing = by_role
        .iter()
        .filter(|(own, other)| by_name.get(own) == Some(other))
        .count();
    let (mut pairs, others) = if agreeing as f32 >= NAMES_AGREE * by_role.len() as f32 {
        (by_name, by_role)
    } else {
        (by_role, by_name)
    };
    let mut taken: FxHashSet<NodeId> = pairs.values().copied().collect();
    for (own, other) in others {
        if !pairs.contains_key(&own) && taken.insert(other) {
            pairs.insert(own, other);
        }
    }
    pairs
}

/// By the whole name, then without namespace, case and separators, and then without a prefix that
/// many share.
fn pair_by_name(source: &Rig, theirs: &[NodeId], target: &Rig, ours: &[NodeId]) -> Pairs {
    let spellings = |rig: &Rig, nodes: &[NodeId]| {
        let names: Vec<&str> = nodes
            .iter()
            .map(|&node| rig.nodes[node].name.as_str())
            .collect();
        let whole: Vec<String> = names.iter().copied().map(str::to_owned).collect();
        [
            whole,
            names.iter().copied().map(essence).collect(),
            without_prefixes(&names).into_iter().map(essence).collect(),
        ]
    };
    // Bones without names can only be those of the same rig.
    let pairs_unnamed = theirs.len() == ours.len();
    let mut pairs = Pairs::new();
    for (their_names, our_names) in spellings(source, theirs)
        .into_iter()
        .zip(spellings(target, ours))
    {
        let taken: FxHashSet<NodeId> = pairs.values().copied().collect();
        let mut free = FxHashMap::<String, VecDeque<NodeId>>::default();
        for (name, &node) in their_names
            .into_iter()
            .zip(theirs)
            .filter(|(name, node)| !taken.contains(node) && (pairs_unnamed || !name.is_empty()))
        {
            free.entry(name).or_default().push_back(node);
        }
        for (name, &own) in our_names.iter().zip(ours) {
            if !pairs.contains_key(&own)
                && let Some(other) = free.get_mut(name).and_then(VecDeque::pop_front)
            {
                pairs.insert(own, other);
            }
        }
    }
    pairs
}
