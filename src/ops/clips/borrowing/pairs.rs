//! Decides which bone of another file stands for which of the character's.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::figure::{Figure, Pairs};
use super::same_build::has_same_build;
use crate::anatomy::{Anatomy, BodyPart, Limb, pairable_nodes, roles_of};
use crate::inspect::without_prefixes;
use crate::model::{NodeId, Rig};
use crate::ops::pairing::essence;

/// A bone of a spine or a neck turns as something between two bones of the source does.
#[derive(Clone, Copy)]
pub(super) struct Blend {
    pub drivers: [NodeId; 2],
    /// How much of the turn is the second one's.
    pub share: f32,
}

#[derive(Default)]
pub(super) struct Pairing {
    pub pairs: Pairs,
    /// The bone that `pairs` gives for each of these is the nearer of its two.
    pub blends: BTreeMap<NodeId, Blend>,
}

impl Pairing {
    /// Two bodies pair by their shape. Names pair the same rig, rigs without a body, and what the
    /// shape leaves over.
    pub fn of(source: &Figure, target: &Figure) -> Self {
        let theirs = pairable_nodes(source.rig());
        let ours = pairable_nodes(target.rig());
        let by_name = pair_by_name(source.rig(), &theirs, target.rig(), &ours);
        let Some((other, own)) = source.anatomy.as_ref().zip(target.anatomy.as_ref()) else {
            return Self {
                pairs: with_roles(by_name, source, target),
                ..Self::default()
            };
        };
        if other.is_four_legged != own.is_four_legged {
            return Self::default();
        }
        let mut pairing = Self::by_shape(other, own);
        let is_same_rig = own
            .limbs
            .iter()
            .all(|limb| by_name.get(&limb.upper) == pairing.pairs.get(&limb.upper))
            && has_same_build(source, target, &by_name);
        if is_same_rig {
            return Self {
                pairs: with_roles(by_name, source, target),
                ..Self::default()
            };
        }
        let taken: FxHashSet<NodeId> = pairing.pairs.values().copied().collect();
        for (bone, driver) in by_name {
            // It has to hang from the same part of the body in both, or its name misleads.
            let above = own
                .carriers
                .lineage(bone)
                .find_map(|above| pairing.pairs.get(&above));
            let is_alike = above
                .is_some_and(|&above| other.carriers.lineage(driver).any(|each| each == above));
            if is_alike && own.bones.contains(&bone) && !taken.contains(&driver) {
                pairing.pairs.entry(bone).or_insert(driver);
            }
        }
        pairing
    }

    fn by_shape(other: &Anatomy, own: &Anatomy) -> Self {
        let mut pairing = Self::default();
        let is_of_chain = |part| {
            matches!(
                part,
                BodyPart::Spine | BodyPart::Chest | BodyPart::UpperChest | BodyPart::Neck
            )
        };
        for (role, &bone) in own.roles.iter().filter(|(role, _)| !is_of_chain(role.part)) {
            pairing
                .pairs
                .extend(other.roles.get(role).map(|&driver| (bone, driver)));
        }
        pairing.share_bend(&own.spine, other.hips, &other.spine);
        let chest = other.spine.last().copied().unwrap_or(other.hips);
        match (other.neck.is_empty(), other.head) {
            (true, Some(head)) => pairing.share_bend_before(&own.neck, chest, head),
            _ => pairing.share_bend(&own.neck, chest, &other.neck),
        }
        if !other.tail.is_empty() {
            pairing.share_bend(&own.tail, other.hips, &other.tail);
        }
        if own.is_four_legged {
            for (leg, other_leg) in own.limbs.iter().zip(&other.limbs) {
                pairing.pair_by_height((own, leg), (other, other_leg));
            }
        }
        pairing
    }

    /// Spreads the bones of a chain evenly over those of the source's, which hangs from `base`.
    fn share_bend(&mut self, bones: &[NodeId], base: NodeId, drivers: &[NodeId]) {
        let stations = [&[base], drivers].concat();
        for (at, &bone) in bones.iter().enumerate() {
            let place = ((at + 1) * drivers.len()) as f32 / bones.len() as f32;
            let before = (place as usize).min(drivers.len());
            let after = (before + 1).min(drivers.len());
            self.blend(bone, [stations[before], stations[after]], place.fract());
        }
    }

    /// Spreads a neck over the turn from the chest to the head, where the source has none.
    fn share_bend_before(&mut self, neck: &[NodeId], chest: NodeId, head: NodeId) {
        for (at, &bone) in neck.iter().enumerate() {
            self.blend(
                bone,
                [chest, head],
                (at + 1) as f32 / (neck.len() + 1) as f32,
            );
        }
    }

    fn blend(&mut self, bone: NodeId, drivers: [NodeId; 2], share: f32) {
        self.pairs.insert(bone, drivers[usize::from(share > 0.5)]);
        if share > 0.0 {
            self.blends.insert(bone, Blend { drivers, share });
        }
    }

    /// Each bone of an animal's leg follows the one of the other's that lies at the same height.
    fn pair_by_height(&mut self, own: (&Anatomy, &Limb), other: (&Anatomy, &Limb)) {
        let heights = |(anatomy, leg): (&Anatomy, &Limb)| -> Vec<(NodeId, f32)> {
            let mut joints: Vec<f32> = leg
                .bones
                .iter()
                .map(|&bone| anatomy.origin(bone).y)
                .collect();
            joints.extend(leg.bones.last().map(|last| anatomy.tails[last.index()].y));
            let top = anatomy.origin(leg.upper).y;
            let share = |ends: &[f32]| (top - ends[0].midpoint(ends[1])) / (top - leg.end_place.y);
            leg.bones
                .iter()
                .copied()
                .zip(joints.windows(2).map(share))
                .collect()
        };
        let theirs = heights(other);
        for (bone, height) in heights(own) {
            let nearest = theirs
                .iter()
                .min_by_key(|(_, other)| (other - height).abs().to_bits());
            self.pairs
                .extend(nearest.map(|&(driver, _)| (bone, driver)));
        }
    }
}

/// Adds the bones that are the same part of the body in both, where neither has a pair yet.
fn with_roles(mut pairs: Pairs, source: &Figure, target: &Figure) -> Pairs {
    let [theirs, ours] = [source, target].map(|figure| match &figure.anatomy {
        Some(anatomy) => anatomy.roles.clone(),
        None => roles_of(figure.rig(), &pairable_nodes(figure.rig())),
    });
    for (role, bone) in ours {
        if let Some(driver) = theirs
            .get(&role)
            .filter(|driver| pairs.values().all(|taken| taken != *driver))
        {
            pairs.entry(bone).or_insert(*driver);
        }
    }
    pairs
}

/// The names of the nodes in three ways: whole, without namespace, case and separators, and also
/// without a prefix that many share.
fn spellings(rig: &Rig, nodes: &[NodeId]) -> [Vec<String>; 3] {
    let names: Vec<&str> = nodes
        .iter()
        .map(|&node| rig.nodes[node].name.as_str())
        .collect();
    [
        names.iter().copied().map(str::to_owned).collect(),
        names.iter().copied().map(essence).collect(),
        without_prefixes(&names).into_iter().map(essence).collect(),
    ]
}

/// Pairs namesakes by each of the [`spellings`] in turn, the strictest first.
fn pair_by_name(source: &Rig, theirs: &[NodeId], target: &Rig, ours: &[NodeId]) -> Pairs {
    // Bones without names can only be those of the same rig.
    let pairs_unnamed = theirs.len() == ours.len();
    let their_spellings = spellings(source, theirs);
    let our_spellings = spellings(target, ours);
    let mut pairs = Pairs::new();
    for (their_names, our_names) in their_spellings.into_iter().zip(our_spellings) {
        let taken: FxHashSet<NodeId> = pairs.values().copied().collect();
        let mut free = FxHashMap::<String, VecDeque<NodeId>>::default();
        for (name, &node) in their_names.into_iter().zip(theirs) {
            if !taken.contains(&node) && (pairs_unnamed || !name.is_empty()) {
                free.entry(name).or_default().push_back(node);
            }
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
