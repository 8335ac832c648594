//! The skins that make up one character. A file can hold a crowd.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::animation::Pose;
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig};

pub struct Family {
    pub skins: Vec<usize>,
    /// The topmost bones above their joints.
    tops: BTreeSet<NodeId>,
}

fn top_above(rig: &Rig, node: NodeId) -> Option<NodeId> {
    rig.nodes
        .lineage(node)
        .filter(|&above| rig.is_bone(above))
        .last()
}

impl Family {
    pub fn all(rig: &Rig) -> Vec<Self> {
        let mut families: Vec<Self> = Vec::new();
        for (at, skin) in rig
            .skins
            .iter()
            .enumerate()
            .filter(|(_, skin)| !skin.joints.is_empty())
        {
            let mut family = Self {
                skins: vec![at],
                tops: skin
                    .joints
                    .iter()
                    .filter_map(|&joint| top_above(rig, joint))
                    .collect(),
            };
            let relatives: Vec<Self> = families
                .extract_if(.., |other| !other.tops.is_disjoint(&family.tops))
                .collect();
            for relative in relatives {
                family.skins.splice(..0, relative.skins);
                family.tops.extend(relative.tops);
            }
            families.push(family);
        }
        families
    }

    /// The one whose bones lie nearest to the points.
    pub fn nearest<'f>(
        families: &'f [Self],
        rig: &Rig,
        pose: &Pose,
        points: &[Vec3],
    ) -> Option<&'f Self> {
        let centre = Bounds::of(points.iter().copied()).centre();
        let distance = |family: &&Self| {
            family
                .bones(rig)
                .iter()
                .map(|&bone| pose.origin(bone).distance(centre).abs().to_bits())
                .min()
        };
        families.iter().min_by_key(distance)
    }

    /// Each once, in the order of the skins.
    pub fn bones(&self, rig: &Rig) -> Vec<NodeId> {
        let mut seen = BTreeSet::new();
        self.skins
            .iter()
            .flat_map(|&skin| &rig.skins[skin].joints)
            .copied()
            .filter(|&bone| seen.insert(bone))
            .collect()
    }

    pub fn has_bone(&self, rig: &Rig, bone: NodeId) -> bool {
        top_above(rig, bone).is_some_and(|top| self.tops.contains(&top))
    }

    /// Whether the part is skinned to its bones, or hangs from one.
    pub fn moves(&self, rig: &Rig, part: usize) -> bool {
        match rig.parts[part].skin {
            Some(skin) => self.skins.contains(&skin),
            None => self.has_bone(rig, rig.parts[part].node),
        }
    }
}
