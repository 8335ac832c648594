//! Bends a limb of two bones so that its end reaches a place.

use glam::{Mat4, Quat, Vec3};

use super::playthrough::carry;
use crate::anatomy::{Anatomy, Carriers, Limb, LimbKind, origin_in, turned_about};
use crate::model::NodeId;

/// A limb is straight if its knee lies off the line by less than this share of its length. Its
/// usual way of bending counts for that much, so that it does not flip as it passes through.
const STRAIGHT: f32 = 0.02;

pub(super) struct LimbSolver {
    upper: NodeId,
    lower: NodeId,
    /// The bone that carries the end, and the end's place in it.
    last: NodeId,
    end_in_last: Vec3,
    /// The way that the knee or the elbow points when it bends, in the upper bone's space.
    bend_in_upper: Vec3,
    below_upper: Vec<NodeId>,
    below_lower: Vec<NodeId>,
    /// These keep their rotation in the world.
    below_end: Vec<NodeId>,
}

impl LimbSolver {
    /// `None` for a limb of one bone.
    pub fn of_limb(anatomy: &Anatomy, carriers: &Carriers, limb: &Limb) -> Option<Self> {
        let way = if limb.kind == LimbKind::Leg {
            anatomy.forward()
        } else {
            -anatomy.forward()
        };
        let mut solver = Self::new(
            carriers,
            &anatomy.stance,
            [limb.upper, limb.lower?, limb.last()],
            way,
        );
        if limb.end.is_none() {
            solver.end_in_last = anatomy.stance[solver.last.index()]
                .inverse()
                .transform_point3(limb.end_place);
            solver.below_end.clear();
        }
        Some(solver)
    }

    /// The limb that ends at the joint of `end`. In the `stance`, its knee points this way.
    pub fn new(
        carriers: &Carriers,
        stance: &[Mat4],
        [upper, lower, end]: [NodeId; 3],
        way: Vec3,
    ) -> Self {
        Self {
            upper,
            lower,
            last: end,
            end_in_last: Vec3::ZERO,
            bend_in_upper: stance[upper.index()].inverse().transform_vector3(way),
            below_upper: carriers.below(upper),
            below_lower: carriers.below(lower),
            below_end: carriers.below(end),
        }
    }

    /// Every node that it moves.
    pub fn nodes(&self) -> &[NodeId] {
        &self.below_upper
    }

    pub fn end(&self, pose: &[Mat4]) -> Vec3 {
        pose[self.last.index()].transform_point3(self.end_in_last)
    }

    /// How far its top has to come down for the end to reach a place.
    pub fn drop_needed(&self, pose: &[Mat4], goal: Vec3) -> f32 {
        let [top, knee] = [self.upper, self.lower].map(|bone| origin_in(pose, bone));
        let length = top.distance(knee) + knee.distance(self.end(pose));
        let level = (goal - top).with_y(0.0).length();
        if level < length {
            (top.y - goal.y - (length * length - level * level).sqrt()).max(0.0)
        } else {
            0.0
        }
    }

    /// Brings the end as near to the goal as it gets. The knee goes on pointing as it does.
    pub fn reach(&self, pose: &mut [Mat4], goal: Vec3) {
        let [top, knee] = [self.upper, self.lower].map(|bone| origin_in(pose, bone));
        let end = self.end(pose);
        let [thigh, shin] = [top.distance(knee), knee.distance(end)];
        let (Some(line), Some(new_line)) =
            ((end - top).try_normalize(), (goal - top).try_normalize())
        else {
            return;
        };
        let usual = pose[self.upper.index()]
            .transform_vector3(self.bend_in_upper)
            .normalize_or_zero();
        let bulge = (knee - top).reject_from_normalized(line);
        let lack = (STRAIGHT * (thigh + shin) - bulge.length()).max(0.0);
        let bulge = bulge + 2.0 * lack * usual.reject_from_normalized(line);
        let swing = Quat::from_rotation_arc(line, new_line);
        let distance = top
            .distance(goal)
            .max((thigh - shin).abs())
            .min(thigh + shin);
        let along = (thigh * thigh - shin * shin + distance * distance) / (2.0 * distance);
        let out = (thigh * thigh - along * along).max(0.0).sqrt();
        let new_knee = top + new_line * along + (swing * bulge).normalize_or_zero() * out;
        let new_end = top + new_line * distance;

        let arc = |from: Vec3, to: Vec3| {
            Some(Quat::from_rotation_arc(
                from.try_normalize()?,
                to.try_normalize()?,
            ))
        };
        let Some(of_thigh) = arc(knee - top, new_knee - top) else {
            return;
        };
        let of_shin = arc(of_thigh * (end - knee), new_end - new_knee).unwrap_or_default();
        carry(pose, &self.below_upper, turned_about(top, of_thigh));
        carry(pose, &self.below_lower, turned_about(new_knee, of_shin));
        carry(
            pose,
            &self.below_end,
            turned_about(new_end, (of_shin * of_thigh).inverse()),
        );
    }
}
