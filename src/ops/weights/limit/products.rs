//! Sums over poses for pairs of joints. They are made once, so fitting a vertex costs the same for
//! any number of poses.

use glam::{DMat4, DVec3, DVec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::animation::Pose;
use crate::model::{JointSlot, PartId, Rig, Scene, SkinId, VertexId, sorted_set};
use crate::ops::weights::PoseSamples;
use crate::progress::Progress;

/// Two joint slots, the lower first, in each skin of a group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    group: u32,
    joints: [JointSlot; 2],
}

/// The products of pairs of skinning matrices, summed over the poses. The instances of a mesh share
/// its weights, so the motions of all their skins are summed as one group.
pub(super) struct Products {
    group_of_part: Vec<u32>,
    /// The sum of `Aᵀ B`, where `A` and `B` are the matrices of the two joints.
    sums: FxHashMap<Pair, DMat4>,
}

impl Products {
    /// Makes the sums for the joints that share one of these vertices. Returns `None` if cancelled.
    pub fn new(scene: &Scene, vertices: &[VertexId], progress: &Progress) -> Option<Self> {
        let (groups, group_of_part) = skin_groups(&scene.rig);
        let mut products = Self {
            group_of_part,
            sums: FxHashMap::default(),
        };
        let mut sums: Vec<(Pair, DMat4)> = products
            .pairs(scene, vertices)
            .into_iter()
            .map(|pair| (pair, DMat4::ZERO))
            .collect();
        for poses in PoseSamples::to_fit(&scene.rig).batches() {
            progress.is_wanted()?;
            sums.par_iter_mut().for_each(|(pair, sum)| {
                for (pose, share) in &poses {
                    for &skin in &groups[pair.group as usize] {
                        *sum += product(pose, skin, pair.joints)
                            .map_or(DMat4::ZERO, |product| product * *share);
                    }
                }
            });
        }
        products.sums.extend(sums);
        Some(products)
    }

    /// The mean dot product of a part's `position` as each of the two joints carries it.
    #[inline]
    pub fn of(
        &self,
        part: PartId,
        position: DVec4,
        one: JointSlot,
        other: JointSlot,
    ) -> Option<f64> {
        Some(position.dot(*self.sums.get(&self.pair(part, one, other))? * position))
    }

    #[inline]
    fn pair(&self, part: PartId, one: JointSlot, other: JointSlot) -> Pair {
        Pair {
            group: self.group_of_part[part],
            joints: [one.min(other), one.max(other)],
        }
    }

    fn pairs(&self, scene: &Scene, vertices: &[VertexId]) -> FxHashSet<Pair> {
        let add = |mut pairs: FxHashSet<Pair>, &vertex: &VertexId| {
            let row = scene.tidy_row(vertex);
            for (at, one) in row.slots().iter().enumerate() {
                for other in &row.slots()[..=at] {
                    pairs.insert(self.pair(vertex.part(), one.joint, other.joint));
                }
            }
            pairs
        };
        vertices
            .par_iter()
            .fold(FxHashSet::default, add)
            .flatten_iter()
            .collect()
    }
}

/// The different sets of skins that move a surface, and for each part the place of its set.
fn skin_groups(rig: &Rig) -> (Vec<Vec<SkinId>>, Vec<u32>) {
    let mut skins_of_surface = vec![Vec::new(); rig.surfaces.len()];
    for part in rig.parts.iter() {
        skins_of_surface[part.surface].extend(part.skin);
    }
    let skins_of_surface: Vec<Vec<SkinId>> = skins_of_surface.into_iter().map(sorted_set).collect();
    let groups = sorted_set(skins_of_surface.clone());
    let place = |skins: &Vec<SkinId>| groups.partition_point(|group| group < skins) as u32;
    let group_of_surface: Vec<u32> = skins_of_surface.iter().map(place).collect();
    let group_of_part = rig
        .parts
        .iter()
        .map(|part| group_of_surface[part.surface])
        .collect();
    (groups, group_of_part)
}

/// `Aᵀ B` in one pose. It is `None` if the skin lacks a joint, or the result is not finite.
fn product(pose: &Pose, skin: SkinId, joints: [JointSlot; 2]) -> Option<DMat4> {
    let [one, other] = joints.map(|joint| pose.palettes[skin].get(joint.index()));
    let without_last_row = DMat4::from_diagonal(DVec3::ONE.extend(0.0));
    let product = one?.as_dmat4().transpose() * (without_last_row * other?.as_dmat4());
    product.is_finite().then_some(product)
}
