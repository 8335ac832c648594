//! The character's own left and right, from the names of its bones.

use glam::{Mat3, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::{BindPose, Pose, PoseSource};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Transform};

/// A point is on neither side within this share of the skeleton's size from the middle.
const MARGIN: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodySide {
    Left,
    Right,
}

impl BodySide {
    pub fn other(self) -> Self {
        if self == Self::Left {
            Self::Right
        } else {
            Self::Left
        }
    }
}

/// Where the character's left and right lie in the bind pose.
#[derive(Clone, Debug)]
pub struct Sides {
    /// The axis that runs across the body.
    pub axis: usize,
    pub left_is_positive: bool,
    /// For each node, the bone whose name says that it is the same one on the other side.
    pub partners: Vec<Option<NodeId>>,
    /// The level axis of the world that the character faces along.
    pub front: Vec3,
    /// A point on the plane between the sides.
    pub middle: Vec3,
    /// Nearer to that plane than this, a point is on neither side.
    margin: f32,
}

impl Sides {
    /// Without names that tell, the sides are those of a character that faces as its format says.
    pub fn new(rig: &Rig, bind: &BindPose) -> Self {
        let origin = |bone: NodeId| bind.world_from_node[bone.index()].w_axis.truncate();
        let by_name: FxHashMap<&str, NodeId> = rig
            .bones()
            .map(|bone| (rig.nodes[bone].name.as_str(), bone))
            .collect();
        let mut partners = vec![None; rig.nodes.len()];
        let mut leftward = Vec3::ZERO;
        let mut leftward_at_rest = Vec3::ZERO;
        let rest = Pose::new(rig, PoseSource::Rest);
        let mut middles = Vec::new();
        for bone in rig.bones() {
            let mut candidates = opposite_names(&rig.nodes[bone].name).into_iter();
            let Some((partner, side)) =
                candidates.find_map(|each| Some((*by_name.get(each.name.as_str())?, each.side)))
            else {
                continue;
            };
            partners[bone.index()] = Some(partner);
            if side == BodySide::Left {
                leftward += origin(partner) - origin(bone);
                leftward_at_rest += rest.origin(partner) - rest.origin(bone);
                middles.push(origin(bone).midpoint(origin(partner)));
            }
        }
        let skeleton = Bounds::of(rig.bones().map(origin));
        let by_format = if rig.faces_backward {
            Vec3::NEG_X
        } else {
            Vec3::X
        };
        let leftward = leftward.try_normalize().unwrap_or(by_format);
        let axis = leftward.abs().max_position();
        middles.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        // The bones say nothing if their left points up or down, and a VRM must face as its version
        // says.
        let is_level = leftward_at_rest.abs().max_position() != 1;
        let left = if is_level && rig.humanoid.is_none() {
            leftward_at_rest.try_normalize().unwrap_or(by_format)
        } else {
            by_format
        };
        let left_axis = left.abs().max_position();
        Self {
            front: (Vec3::AXES[left_axis] * left[left_axis].signum()).cross(Vec3::Y),
            axis,
            left_is_positive: leftward[axis] > 0.0,
            partners,
            middle: middles
                .get(middles.len() / 2)
                .copied()
                .unwrap_or(skeleton.centre()),
            margin: skeleton.diagonal() * MARGIN,
        }
    }

    /// Whether the left has the greater coordinates on this axis. Across any other axis, "left" is
    /// the positive side.
    pub fn left_is_positive_on(&self, axis: usize) -> bool {
        axis != self.axis || self.left_is_positive
    }

    /// The opposite bone, and the offset that poses it as the mirror image of this one, whatever
    /// the bones' own axes.
    pub fn mirrored(
        &self,
        rig: &Rig,
        bind: &BindPose,
        bone: NodeId,
        offset: &Transform,
    ) -> Option<(NodeId, Transform)> {
        let partner = self.partners[bone.index()]?;
        let reflection = Mat3::from_diagonal(Vec3::ONE - 2.0 * Vec3::AXES[self.axis]);
        let axes = |node: Option<NodeId>| {
            node.map_or(Mat3::IDENTITY, |node| {
                Mat3::from_mat4(bind.world_from_node[node.index()])
            })
        };
        let across = |from, to| axes(to).inverse() * reflection * axes(from);
        let partner_from_bone = across(Some(bone), Some(partner));
        // An axis of rotation reflects as a normal does, and then turns round.
        let axis = (partner_from_bone * offset.rotation.xyz()).normalize_or_zero()
            * partner_from_bone.determinant().signum();
        let nearest_axis = |row: usize| partner_from_bone.row(row).abs().max_position();
        let mirrored = Transform {
            translation: across(rig.nodes[bone].parent, rig.nodes[partner].parent)
                * offset.translation,
            rotation: Quat::from_vec4(
                (axis * offset.rotation.xyz().length()).extend(offset.rotation.w),
            ),
            scale: Vec3::from([0, 1, 2].map(|row| offset.scale[nearest_axis(row)])),
        };
        (mirrored.translation.is_finite() && mirrored.rotation.is_finite())
            .then_some((partner, mirrored))
    }

    /// The side that clearly has the most of these points.
    pub fn side_of_most(&self, points: impl IntoIterator<Item = Vec3>) -> Option<BodySide> {
        const CLEAR_MAJORITY: usize = 2;
        let mut positive = 0;
        let mut negative = 0;
        for point in points {
            let offset = (point - self.middle)[self.axis];
            positive += usize::from(offset > self.margin);
            negative += usize::from(offset < -self.margin);
        }
        let is_positive = positive > negative;
        let side = if is_positive == self.left_is_positive {
            BodySide::Left
        } else {
            BodySide::Right
        };
        (positive.max(negative) > CLEAR_MAJORITY * positive.min(negative)).then_some(side)
    }
}

/// What a bone on the other side might be called.
pub struct OppositeName {
    pub name: String,
    /// The side that the name stands for.
    pub side: BodySide,
}

/// One name for each mark of a side in this name, with that mark swapped.
pub fn opposite_names(name: &str) -> Vec<OppositeName> {
    const MARKS: [[&str; 2]; 6] = [
        ["Left", "Right"],
        ["left", "right"],
        ["LEFT", "RIGHT"],
        ["左", "右"],
        ["L", "R"],
        ["l", "r"],
    ];
    let mut names = Vec::new();
    for [left, right] in MARKS {
        for (own, other, side) in [
            (left, right, BodySide::Right),
            (right, left, BodySide::Left),
        ] {
            for (at, _) in name.match_indices(own) {
                let before = &name[..at];
                let after = &name[at + own.len()..];
                if own.len() > 1 || is_word_of_its_own(before, own, after) {
                    names.push(OppositeName {
                        name: format!("{before}{other}{after}"),
                        side,
                    });
                }
            }
        }
    }
    names
}

/// A single letter marks a side only as a word of its own, as in `arm.L`, `l_hand`, `armL`, `LArm`
/// and `lThigh`.
fn is_word_of_its_own(before: &str, letter: &str, after: &str) -> bool {
    let starts_word = before.chars().next_back().is_none_or(|last| {
        !last.is_alphabetic() || (last.is_lowercase() && letter == letter.to_uppercase())
    });
    let ends_word = after.chars().next().is_none_or(|next| !next.is_lowercase());
    starts_word && ends_word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_mark_of_a_side_is_swapped() {
        for (name, opposite) in [
            ("Hand.L", "Hand.R"),
            ("lowerarm_l", "lowerarm_r"),
            ("mixamorig:LeftUpLeg", "mixamorig:RightUpLeg"),
            ("左ひじ", "右ひじ"),
            ("Bip01 R Calf", "Bip01 L Calf"),
            ("f_index.01.R.001", "f_index.01.L.001"),
            ("lThigh", "rThigh"),
            ("LowerLegL", "LowerLegR"),
        ] {
            assert_eq!(
                opposite_names(name)
                    .into_iter()
                    .map(|each| each.name)
                    .collect::<Vec<_>>(),
                [opposite]
            );
        }
        assert!(
            ["Root", "Lumbar", "tail", "collar"]
                .iter()
                .all(|name| opposite_names(name).is_empty())
        );
    }
}
