//! A joint of an arm or a leg that is not where the skin says it should be.
//!
//! Two things say so: the ring on which its bone takes the skin over, and the mirror image of its
//! twin. Proportions never do, since a stylized character may have any.

use glam::Vec3;

use crate::anatomy::{Anatomy, Symmetry};
use crate::animation::{BindPose, Pose, PoseSource, character_size};
use crate::checks::limb_skin::{LimbJoint, LimbSkin};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::geometry::Bounds;
use crate::model::NodeId;
use crate::ops::MoveJoint;

pub static CHECK: Check = Check {
    code: "joint-misplaced",
    title: "A joint is in the wrong place",
    severity: Severity::Warning,
    why: "The limb bends about that point, and not where the body does. Automatic riggers \
     often miss a joint.",
    cure: "Move the joint. The skin at rest and the bones below it stay where they are.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::Offered, "Move the joint", by_their_edits),
};

// These lengths are shares of the character's size.
/// A joint is far from its ring if it lies beyond it along the limb by this much.
const FAR_ALONG: f32 = 0.035;
/// It is outside its limb if it lies beside its ring by this much.
const FAR_ASIDE: f32 = 0.015;
/// It is far from its twin's mirror image at this distance.
const FAR_FROM_IMAGE: f32 = 0.025;
/// The skin of two limbs is symmetric if their boxes mirror each other within this.
const SYMMETRIC_SKIN: f32 = 0.015;
/// A ring of fewer points may be a few stray weights.
const FEWEST_RING_POINTS: usize = 8;

/// How a joint lies to its ring.
struct RingOffset {
    middle: Vec3,
    /// The metres by which it lies beyond the ends of the blend, and outside the ring's rim.
    along: f32,
    aside: f32,
}

struct Judge<'a> {
    anatomy: &'a Anatomy,
    skin: LimbSkin,
    symmetry: Symmetry,
    size: f32,
}

/// What is wrong with a joint, as the end of a sentence, and where it belongs.
struct Misplacement {
    reason: String,
    place: Vec3,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    // Wrong bind matrices put the joints anywhere, and have a finding of their own.
    let Some(anatomy) = context
        .anatomy()
        .filter(|_| context.bind_faults().iter().all(Option::is_none))
    else {
        return Vec::new();
    };
    let bind = BindPose::new(rig);
    let judge = Judge {
        anatomy,
        skin: LimbSkin::new(context, anatomy, &bind),
        symmetry: Symmetry::new(rig, &bind, Some(anatomy)),
        size: character_size(rig, &bind),
    };
    let rest = Pose::new(rig, PoseSource::Rest);
    // A bone that is longer at rest than it was bound has a wrong node or matrix, and no wrong
    // joint.
    let rests_as_bound = |bone: NodeId| {
        rig.parent_bone(bone).is_none_or(|parent| {
            let bound = anatomy.origin(bone).distance(anatomy.origin(parent));
            (rest.origin(bone).distance(rest.origin(parent)) - bound).abs()
                < FAR_FROM_IMAGE * judge.size
        })
    };
    if !judge
        .skin
        .joints
        .iter()
        .all(|joint| rests_as_bound(joint.bone))
    {
        return Vec::new();
    }
    let finding = |joint: &LimbJoint| {
        let Misplacement { reason, place } = judge
            .by_twin(context, joint)
            .or_else(|| judge.by_ring(joint))?;
        let edit = MoveJoint {
            bone: Some(joint.bone),
            place: Some(anatomy.carried(place, joint.bone, &rest.world_from_node)),
            rebinds: judge.ring_error(joint, place) > 1.0,
            ..MoveJoint::default()
        };
        Some(Finding {
            joints: vec![joint.bone],
            damage: Some(place.distance(anatomy.origin(joint.bone))),
            worst: Some(PoseSource::Rest.into()),
            edit: Some(edit.into()),
            ..CHECK.finding(format!(
                "The joint of {} {reason}",
                rig.nodes.label(joint.bone)
            ))
        })
    };
    let findings: Vec<Finding> = judge.skin.joints.iter().filter_map(finding).collect();
    // Where most joints are off, it is the mesh that stands beside them.
    if 2 * findings.len() > judge.skin.joints.len() {
        Vec::new()
    } else {
        findings
    }
}

impl Judge<'_> {
    fn ring_offset(&self, joint: &LimbJoint, place: Vec3) -> Option<RingOffset> {
        if joint.ring.len() < FEWEST_RING_POINTS {
            return None;
        }
        let origin = self.anatomy.origin(joint.bone);
        let way =
            (joint.after.unwrap_or(origin) - joint.before.unwrap_or(origin)).try_normalize()?;
        let (across, up) = way.any_orthonormal_pair();
        let in_limb = |point: Vec3| Vec3::new(point.dot(across), point.dot(up), point.dot(way));
        let bounds = Bounds::of(joint.ring.iter().map(|&point| in_limb(point - place)));
        // A rubber-hose limb blends all the way from its joint.
        let blend = bounds.union(Bounds::of(
            joint.blend.iter().map(|&point| in_limb(point - place)),
        ));
        let outside = |bounds: Bounds| bounds.min.max(-bounds.max).max(Vec3::ZERO);
        let centre = bounds.centre();
        Some(RingOffset {
            middle: place + across * centre.x + up * centre.y + way * centre.z,
            along: outside(blend).z,
            aside: outside(bounds).truncate().length(),
        })
    }

    /// How far a place is from the joint's ring, in units of what counts as far.
    fn ring_error(&self, joint: &LimbJoint, place: Vec3) -> f32 {
        self.ring_offset(joint, place).map_or(0.0, |offset| {
            (offset.along / FAR_ALONG).max(offset.aside / FAR_ASIDE) / self.size
        })
    }

    fn by_ring(&self, joint: &LimbJoint) -> Option<Misplacement> {
        let origin = self.anatomy.origin(joint.bone);
        let offset = self
            .ring_offset(joint, origin)
            .filter(|_| self.ring_error(joint, origin) > 1.0)?;
        // Where the twin agrees with the joint and with its own ring, it is the weights that are
        // off.
        if let Some(twin) = self.twin_of(joint) {
            let image = self.symmetry.reflected(self.anatomy.origin(twin.bone));
            if image.distance(origin) < FAR_FROM_IMAGE * self.size
                && self.ring_error(twin, self.anatomy.origin(twin.bone)) <= 1.0
            {
                return None;
            }
        }
        let reason = if offset.aside > FAR_ASIDE * self.size {
            "lies outside its limb"
        } else {
            "lies far from where its weights change hands"
        };
        Some(Misplacement {
            reason: reason.to_owned(),
            place: offset.middle,
        })
    }

    fn twin_of(&self, joint: &LimbJoint) -> Option<&LimbJoint> {
        let twin = self.symmetry.twin_of(joint.bone)?;
        self.skin.joints.iter().find(|other| other.bone == twin)
    }

    fn by_twin(&self, context: &CheckContext, joint: &LimbJoint) -> Option<Misplacement> {
        let twin = self.twin_of(joint)?;
        let image = self.symmetry.reflected(self.anatomy.origin(twin.bone));
        let is_far = image.distance(self.anatomy.origin(joint.bone)) > FAR_FROM_IMAGE * self.size;
        (is_far && self.has_symmetric_skin(joint, twin) && self.oddness(joint) > self.oddness(twin))
            .then(|| Misplacement {
                reason: format!(
                    "lies far from the mirror image of {}",
                    context.rig.nodes.label(twin.bone)
                ),
                place: image,
            })
    }

    /// The end of a limb at the trunk moves with its top joint, so only the far corner is compared.
    fn has_symmetric_skin(&self, joint: &LimbJoint, twin: &LimbJoint) -> bool {
        let own = self.skin.boxes[joint.limb];
        let other = self.skin.boxes[twin.limb];
        let image =
            Bounds::of([other.min, other.max].map(|corner| self.symmetry.reflected(corner)));
        let limb = &self.anatomy.limbs[joint.limb];
        let outward = (limb.end_place - self.anatomy.origin(limb.upper)).cmpgt(Vec3::ZERO);
        let far_corner = |bounds: Bounds| Vec3::select(outward, bounds.max, bounds.min);
        !own.is_empty()
            && !other.is_empty()
            && far_corner(own).distance(far_corner(image)) < SYMMETRIC_SKIN * self.size
    }

    /// Of two twins that disagree, the wrong one is further from its ring, and parts its limb less
    /// evenly.
    fn oddness(&self, joint: &LimbJoint) -> f32 {
        let origin = self.anatomy.origin(joint.bone);
        let mut of_limb = self
            .skin
            .joints
            .iter()
            .filter(|other| other.limb == joint.limb);
        let halves = of_limb.find_map(|middle| {
            let place = self.anatomy.origin(middle.bone);
            Some([middle.before?, middle.after?].map(|end| end.distance(place)))
        });
        let unevenness = halves.map_or(0.0, |[upper, lower]| {
            (upper - lower).abs() / (upper + lower)
        });
        let from_middle = self
            .ring_offset(joint, origin)
            .map_or(0.0, |offset| offset.middle.distance(origin));
        self.ring_error(joint, origin) + unevenness + from_middle / self.size
    }
}
