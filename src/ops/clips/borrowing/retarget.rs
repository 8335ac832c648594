//! Carries a motion to a body of other proportions.
//!
//! Each paired bone turns in the world as its source turns away from the reference pose, once it
//! points as that does. So the bones' own axes and units do not matter, and nor does an A pose or a
//! T pose. No bone changes its length or its scale: each stays on the one that carries it.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};

use super::alignment::{Segment, aligned};
use super::figure::Figure;
use super::helpers::{Helpers, root_bone};
use super::pairs::{Blend, Pairing};
use super::same_build::ratio_of_lengths;
use crate::anatomy::{
    Anatomy, BodyPart, Carriers, Limb, Role, origin_in, pairable_nodes, rotation_in, turned_about,
};
use crate::model::NodeId;
use crate::ops::clips::playthrough::carry;

/// A clip that starts further than this many leg lengths from its origin was captured on a stage.
const FURTHEST_START: f32 = 1.0;
/// A clip that ends further than this many leg lengths from its start travels.
const LEAST_TRAVEL: f32 = 0.3;

pub(super) struct Retargeting<'r> {
    source: &'r Figure,
    target: &'r Figure,
    reference: &'r [Mat4],
    /// Turns the source to face as the character does.
    facing: Quat,
    /// The character's legs over the source's.
    pub ratio: f32,
    /// Those of the anatomy, and each IK target, pole and weapon bone on its limb.
    pub carriers: Carriers,
    /// The pose that the character is turned from.
    stance: Vec<Mat4>,
    links: BTreeMap<NodeId, Link>,
    /// The character's root bone, which takes the travel.
    root: Option<NodeId>,
}

struct Link {
    drivers: Blend,
    /// Turns the bone's bind pose to point as its driver's reference pose does.
    alignment: Quat,
}

impl<'r> Retargeting<'r> {
    pub fn new(
        source: &'r Figure,
        reference: &'r [Mat4],
        target: &'r Figure,
        pairing: &Pairing,
    ) -> Self {
        let ratio = match (&source.anatomy, &target.anatomy) {
            (Some(other), Some(own)) => own.leg_length() / other.leg_length(),
            _ => ratio_of_lengths(source, target, &pairing.pairs),
        };
        let helpers = Helpers::of(target);
        let mut retargeting = Self {
            source,
            target,
            reference,
            facing: source.facing_of(target),
            ratio: if ratio.is_normal() { ratio } else { 1.0 },
            carriers: target.carriers().with(helpers.carriers),
            stance: helpers.stance,
            links: BTreeMap::new(),
            root: root_bone(target),
        };
        for bone in retargeting.carriers.order().to_vec() {
            if let Some(&driver) = pairing.pairs.get(&bone) {
                let alone = Blend {
                    drivers: [driver; 2],
                    share: 0.0,
                };
                let link = Link {
                    drivers: pairing.blends.get(&bone).copied().unwrap_or(alone),
                    alignment: retargeting.alignment(bone, driver, pairing),
                };
                retargeting.links.insert(bone, link);
            }
        }
        retargeting
    }

    /// The nodes of the character that may need keys.
    pub fn keyed_nodes(&self) -> Vec<NodeId> {
        pairable_nodes(self.target.rig())
    }

    /// Both characters stand flat on their feet and hold their heads level, however their bones
    /// lie. Every other bone is turned to point as its source does.
    fn alignment(&self, bone: NodeId, driver: NodeId, pairing: &Pairing) -> Quat {
        let above = self
            .carriers
            .lineage(bone)
            .find_map(|above| self.links.get(&above));
        let inherited = above.map_or(Quat::IDENTITY, |link| link.alignment);
        if let Some(own) = &self.target.anatomy {
            let is_of_trunk = own.spine.contains(&bone) || own.neck.contains(&bone);
            if own.is_four_legged
                || is_of_trunk
                || own.role_of(bone).is_some_and(|role| !role.part.is_limb())
            {
                return Quat::IDENTITY;
            }
        }
        let by_anatomy = || {
            let ours = way_of(self.target.anatomy.as_ref()?, bone, self.target.stance())?;
            let theirs =
                self.facing * way_of(self.source.anatomy.as_ref()?, driver, self.reference)?;
            Some(vec![Segment { ours, theirs }])
        };
        aligned(
            inherited,
            &by_anatomy().unwrap_or_else(|| self.segments(bone, driver, pairing)),
        )
    }

    /// The ways to the paired bones just below a bone, whose drivers hang from its driver.
    fn segments(&self, bone: NodeId, driver: NodeId, pairing: &Pairing) -> Vec<Segment> {
        let their_carriers = self.source.carriers();
        let stance = self.target.stance();
        let segment = |(&below, &its_driver): (&NodeId, &NodeId)| {
            let above = self
                .carriers
                .lineage(below)
                .skip(1)
                .find(|above| pairing.pairs.contains_key(above));
            let hangs_alike = above == Some(bone)
                && their_carriers
                    .lineage(its_driver)
                    .skip(1)
                    .any(|each| each == driver);
            hangs_alike.then(|| Segment {
                ours: origin_in(stance, below) - origin_in(stance, bone),
                theirs: self.facing
                    * (origin_in(self.reference, its_driver) - origin_in(self.reference, driver)),
            })
        };
        pairing.pairs.iter().filter_map(segment).collect()
    }

    /// The character's poses for those of the source. There is at least one.
    pub fn poses(&self, played: &[Vec<Mat4>]) -> Vec<Vec<Mat4>> {
        let Some((top, driver)) = self.top() else {
            return played.iter().map(|pose| self.turned(pose)).collect();
        };
        let body = self.carriers.below(top);
        let stage: Vec<NodeId> = self
            .root
            .iter()
            .flat_map(|&root| self.carriers.below(root))
            .filter(|node| !body.contains(node))
            .collect();
        let from = self.source_origin(played, driver);
        let travel_to = |pose: &[Mat4]| {
            self.facing * (centre_of(self.source, pose, driver) - from) * self.ratio
        };
        let start = centre_of(self.target, self.target.stance(), top);
        let root_path = self.root_path(played, &travel_to);
        let pose = |(pose, of_root): (&Vec<Mat4>, Vec3)| {
            let mut own = self.turned(pose);
            let shift = start + travel_to(pose) - centre_of(self.target, &own, top);
            carry(&mut own, &body, Mat4::from_translation(shift));
            carry(&mut own, &stage, Mat4::from_translation(of_root));
            own
        };
        played.iter().zip(root_path).map(pose).collect()
    }

    /// Takes the source's world onto the character's, for a clip with these poses.
    pub fn world_from_source(&self, played: &[Vec<Mat4>]) -> Mat4 {
        let Some((top, driver)) = self.top() else {
            return Mat4::IDENTITY;
        };
        let start = centre_of(self.target, self.target.stance(), top);
        Mat4::from_scale_rotation_translation(Vec3::splat(self.ratio), self.facing, start)
            * Mat4::from_translation(-self.source_origin(played, driver))
    }

    /// The bone that carries the whole character, and the bone of the source whose place it takes.
    fn top(&self) -> Option<(NodeId, NodeId)> {
        let driver_of = |bone: NodeId| Some(self.links.get(&bone)?.drivers.drivers[0]);
        match &self.target.anatomy {
            Some(own) => Some((own.bones[0], driver_of(own.hips)?)),
            None => self
                .carriers
                .order()
                .iter()
                .find_map(|&bone| Some((bone, driver_of(bone)?))),
        }
    }

    /// The place in the source that stands for the character's pelvis in its bind pose.
    fn source_origin(&self, played: &[Vec<Mat4>], driver: NodeId) -> Vec3 {
        let standing = centre_of(self.source, self.reference, driver);
        let first = centre_of(self.source, &played[0], driver).with_y(standing.y);
        let is_far =
            |other: &Anatomy| first.distance(standing) > FURTHEST_START * other.leg_length();
        let was_captured =
            self.source.rig().parts.is_empty() && self.source.anatomy.as_ref().is_some_and(is_far);
        if was_captured { first } else { standing }
    }

    /// Where the root bone is in each frame. It follows the source's root if that moves, and else
    /// keeps up with the pelvis along the line from the clip's start to its end.
    fn root_path(&self, played: &[Vec<Mat4>], travel_to: &impl Fn(&[Mat4]) -> Vec3) -> Vec<Vec3> {
        let last = played.len() - 1;
        let travel = (travel_to(&played[last]) - travel_to(&played[0])).with_y(0.0);
        let leg_length = self
            .target
            .anatomy
            .as_ref()
            .map_or(f32::INFINITY, Anatomy::leg_length);
        let by_root = |root: NodeId| -> Vec<Vec3> {
            let shift = |pose: &Vec<Mat4>| {
                self.facing * (origin_in(pose, root) - origin_in(&played[0], root)) * self.ratio
            };
            played.iter().map(|pose| shift(pose).with_y(0.0)).collect()
        };
        let is_travel = |way: &Vec3| way.length() > LEAST_TRAVEL * leg_length;
        let of_source = root_bone(self.source)
            .map(by_root)
            .filter(|path| path.iter().any(is_travel));
        of_source.unwrap_or_else(|| {
            let travel = if is_travel(&travel) {
                travel
            } else {
                Vec3::ZERO
            };
            let mut gone = vec![0.0];
            for pair in played.windows(2) {
                let step = (travel_to(&pair[1]) - travel_to(&pair[0])).dot(travel);
                gone.push(gone[gone.len() - 1] + step);
            }
            gone.into_iter()
                .map(|gone| travel * gone / travel.length_squared().max(f32::MIN_POSITIVE))
                .collect()
        })
    }

    /// The character on the spot, with each bone turned as its source is.
    fn turned(&self, pose: &[Mat4]) -> Vec<Mat4> {
        let turn_of =
            |driver| rotation_in(pose, driver) * rotation_in(self.reference, driver).inverse();
        let mut own = self.carriers.turned(&self.stance, |bone, inherited| {
            let Some(Link {
                drivers: Blend { drivers, share },
                alignment,
            }) = self.links.get(&bone)
            else {
                return inherited;
            };
            let mut turn = turn_of(drivers[0]);
            if *share > 0.0 {
                turn = turn.slerp(turn_of(drivers[1]), *share);
            }
            self.facing * turn * self.facing.inverse() * *alignment
        });
        if let Some((other, anatomy)) = self
            .source
            .anatomy
            .as_ref()
            .zip(self.target.anatomy.as_ref())
        {
            for limb in anatomy.limbs.iter().filter(|limb| limb.lower.is_none()) {
                self.aim_stiff_limb(anatomy, limb, other, pose, &mut own);
            }
        }
        own
    }

    /// A limb of one bone points at the source's hand or foot, and not at its elbow or knee.
    fn aim_stiff_limb(
        &self,
        anatomy: &Anatomy,
        limb: &Limb,
        other: &Anatomy,
        pose: &[Mat4],
        own: &mut [Mat4],
    ) {
        let driver = self
            .links
            .get(&limb.upper)
            .map(|link| link.drivers.drivers[0]);
        let Some(theirs) = other
            .limbs
            .iter()
            .find(|theirs| Some(theirs.upper) == driver)
        else {
            return;
        };
        let top = origin_in(own, limb.upper);
        let way = self.facing * (other.end_in(theirs, pose) - origin_in(pose, theirs.upper));
        if let Some((from, to)) = (anatomy.end_in(limb, own) - top)
            .try_normalize()
            .zip(way.try_normalize())
        {
            carry(
                own,
                &self.carriers.below(limb.upper),
                turned_about(top, Quat::from_rotation_arc(from, to)),
            );
        }
    }
}

/// The pelvis of a body, and else the joint of `top`.
fn centre_of(figure: &Figure, pose: &[Mat4], top: NodeId) -> Vec3 {
    figure
        .anatomy
        .as_ref()
        .map_or(origin_in(pose, top), |anatomy| anatomy.pelvis_in(pose))
}

/// The way from the joint of a limb's or a finger's bone to the next joint, in a pose.
fn way_of(anatomy: &Anatomy, bone: NodeId, pose: &[Mat4]) -> Option<Vec3> {
    let from = origin_in(pose, bone);
    if let Some(limb) = anatomy
        .limbs
        .iter()
        .find(|limb| limb.upper == bone || limb.lower == Some(bone))
    {
        let middle = limb.lower.filter(|&lower| lower != bone);
        return Some(
            middle.map_or_else(
                || anatomy.end_in(limb, pose),
                |lower| origin_in(pose, lower),
            ) - from,
        );
    }
    let role = anatomy.role_of(bone)?;
    let BodyPart::Finger { finger, joint } = role.part else {
        return None;
    };
    let next = Role {
        part: BodyPart::Finger {
            finger,
            joint: joint + 1,
        },
        ..role
    };
    Some(origin_in(pose, *anatomy.roles.get(&next)?) - from)
}
