//! Groups the skins of a file by the skeleton that they share, since a file can hold a crowd.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::animation::Pose;
use crate::geometry::Bounds;
use crate::model::{NodeId, PartId, Rig, SkinId};

/// The skins that share a skeleton, and so make up one character.
pub struct Family {
    pub skins: Vec<SkinId>,
    /// The topmost bones above their joints.
    roots: BTreeSet<NodeId>,
}

fn root_above(rig: &Rig, node: NodeId) -> Option<NodeId> {
    rig.nodes
        .lineage(node)
        .filter(|&above| rig.is_bone(above))
        .last()
}

impl Family {
    pub fn all(rig: &Rig) -> Vec<Self> {
        let mut families: Vec<Self> = Vec::new();
        for (id, skin) in SkinId::enumerate(rig.skins.iter()) {
            if skin.joints.is_empty() {
                continue;
            }
            let roots = skin
                .joints
                .iter()
                .filter_map(|&joint| root_above(rig, joint));
            let mut family = Self {
                skins: vec![id],
                roots: roots.collect(),
            };
            let relatives: Vec<Self> = families
                .extract_if(.., |other| !other.roots.is_disjoint(&family.roots))
                .collect();
            for relative in relatives {
                family.skins.splice(..0, relative.skins);
                family.roots.extend(relative.roots);
            }
            families.push(family);
        }
        families
    }

    /// The family whose bones lie nearest to the points.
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

    /// The joints of its skins, each once and in the order of the skins.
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
        root_above(rig, bone).is_some_and(|root| self.roots.contains(&root))
    }

    /// Whether the part is skinned to its bones, or hangs from one.
    pub fn moves(&self, rig: &Rig, part: PartId) -> bool {
        match rig.parts[part].skin {
            Some(skin) => self.skins.contains(&skin),
            None => self.has_bone(rig, rig.parts[part].node),
        }
    }
}
