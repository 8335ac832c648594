//! A rig seen as a body: which bones are its trunk and limbs, and which carries which.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};

use super::by_shape;
use super::carriers::{Carriers, origin_in};
use super::fingers::fingers;
use super::layout::Layout;
use super::limb::{Limb, LimbKind};
use super::names::roles_of;
use super::role::{BodyPart, Role};
use super::tree::BodyTree;
use crate::animation::{BindPose, BodySide, Pose, PoseSource};
use crate::model::{NodeId, Rig, Scene};

pub struct Anatomy {
    pub is_four_legged: bool,
    pub hips: NodeId,
    /// From above the hips to the bone that carries the arms.
    pub spine: Vec<NodeId>,
    pub neck: Vec<NodeId>,
    pub head: Option<NodeId>,
    /// Only an animal's is looked for.
    pub tail: Vec<NodeId>,
    /// The left and the right leg, and then the arms.
    pub limbs: Vec<Limb>,
    pub roles: BTreeMap<Role, NodeId>,
    /// Every bone of the body, from its top one outward.
    pub bones: Vec<NodeId>,
    pub carriers: Carriers,
    /// The world matrix of each node in the pose that all this was read from. That is the bind
    /// pose, unless a file without a mesh does not stand in it.
    pub stance: Vec<Mat4>,
    /// Turns a character that faces +z, as glTF asks, to face as this one does.
    pub facing: Quat,
    /// By node index, where each bone of the body ends in the stance if it has no child.
    pub tails: Vec<Vec3>,
}

/// The bones, with parents first. A file of clips alone has no skin to say which nodes are bones,
/// so there every node counts.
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

impl Anatomy {
    /// `None` if the rig has no body of two or four legs. A VRM's own map is taken as it is.
    pub fn of(scene: &Scene) -> Option<Self> {
        let rig = &*scene.rig;
        let bind = BindPose::new(rig);
        let named = roles_of(rig, &pairable_nodes(rig));
        let in_stance = |stance: &[Mat4], goes_by_shape: bool| {
            let tree = BodyTree::new(scene, &bind, stance)?;
            let layout = if goes_by_shape {
                by_shape::layout(rig, &tree)?
            } else {
                by_roles(&tree, &named)?
            };
            Some(Self::new(rig, tree, layout, stance, &named, goes_by_shape))
        };
        let stance = &bind.world_from_node;
        // Captured motion may rest with every bone along one axis.
        let in_first_frame = || {
            let time_secs = rig
                .clips
                .first()
                .filter(|_| rig.parts.is_empty())?
                .start_secs;
            in_stance(
                &Pose::new(rig, PoseSource::Clip { clip: 0, time_secs }).world_from_node,
                true,
            )
        };
        let mapped = rig.humanoid.as_ref().and_then(|_| in_stance(stance, false));
        mapped
            .or_else(|| in_stance(stance, true))
            .or_else(in_first_frame)
            .or_else(|| in_stance(stance, false))
    }

    fn new(
        rig: &Rig,
        tree: BodyTree,
        layout: Layout,
        stance: &[Mat4],
        named: &BTreeMap<Role, NodeId>,
        goes_by_shape: bool,
    ) -> Self {
        let roles = if goes_by_shape {
            roles_in(&tree, &layout, named)
        } else {
            named.clone()
        };
        let hung = tree
            .bones
            .iter()
            .filter_map(|&bone| Some((bone, tree.parents[bone.index()]?)));
        let radians = f32::atan2(-layout.left.z, layout.left.x);
        Self {
            is_four_legged: layout.is_four_legged,
            hips: layout.hips,
            spine: layout.spine,
            neck: layout.neck,
            head: layout.head,
            tail: layout.tail,
            limbs: layout.limbs,
            roles,
            carriers: Carriers::of_hierarchy(rig).with(hung),
            stance: stance.to_vec(),
            facing: Quat::from_rotation_y((radians / FRAC_PI_2).round() * FRAC_PI_2),
            bones: tree.bones,
            tails: tree.tails,
        }
    }

    /// The limbs that it stands on.
    pub fn legs(&self) -> &[Limb] {
        if self.is_four_legged {
            &self.limbs
        } else {
            &self.limbs[..2]
        }
    }

    pub fn role_of(&self, bone: NodeId) -> Option<Role> {
        self.roles
            .iter()
            .find(|&(_, &own)| own == bone)
            .map(|(&role, _)| role)
    }

    pub fn origin(&self, bone: NodeId) -> Vec3 {
        origin_in(&self.stance, bone)
    }

    pub fn forward(&self) -> Vec3 {
        self.facing * Vec3::Z
    }

    /// Where a place of the stance is in another pose, if this bone carries it.
    pub fn carried(&self, place: Vec3, bone: NodeId, pose: &[Mat4]) -> Vec3 {
        let in_bone = self.stance[bone.index()].inverse().transform_point3(place);
        pose[bone.index()].transform_point3(in_bone)
    }

    /// Where the wrist or the ankle is in a pose.
    pub fn end_in(&self, limb: &Limb, pose: &[Mat4]) -> Vec3 {
        match limb.end {
            Some(end) => origin_in(pose, end),
            None => self.carried(limb.end_place, limb.last(), pose),
        }
    }

    /// The place between the tops of the thighs, which rigs agree on better than on the hips'
    /// joint.
    pub fn pelvis_in(&self, pose: &[Mat4]) -> Vec3 {
        origin_in(pose, self.limbs[0].upper).midpoint(origin_in(pose, self.limbs[1].upper))
    }

    /// The way from the pelvis to the place between the shoulders.
    pub fn trunk_in(&self, pose: &[Mat4]) -> Vec3 {
        origin_in(pose, self.limbs[2].upper).midpoint(origin_in(pose, self.limbs[3].upper))
            - self.pelvis_in(pose)
    }

    /// The mean length from the hip joint to the ankle, along the bones.
    pub fn leg_length(&self) -> f32 {
        let length = |leg: &Limb| {
            let knee = self.origin(leg.lower.unwrap_or(leg.upper));
            self.origin(leg.upper).distance(knee) + knee.distance(leg.end_place)
        };
        self.legs().iter().map(length).sum::<f32>() / self.legs().len() as f32
    }
}

/// The layout that a VRM's map, or the names, give.
fn by_roles(tree: &BodyTree, roles: &BTreeMap<Role, NodeId>) -> Option<Layout> {
    let bone = |role: Role| {
        roles
            .get(&role)
            .copied()
            .filter(|bone| tree.bones.contains(bone))
    };
    let middle = |part| bone(Role::middle(part));
    let limb = |kind: LimbKind, side| {
        let [upper, lower, end] = kind.parts().map(|part| bone(Role::on(side, part)));
        let last = end.or(lower).or(upper)?;
        let mut bones = vec![upper?];
        bones.extend(tree.between(upper?, last));
        Some(Limb {
            kind,
            side,
            bones,
            upper: upper?,
            lower,
            end: end.filter(|_| lower.is_some()),
            end_place: end.map_or(tree.tails[last.index()], |end| tree.origin(end)),
        })
    };
    let mut limbs = Vec::new();
    for kind in [LimbKind::Leg, LimbKind::Arm] {
        limbs.extend([limb(kind, BodySide::Left)?, limb(kind, BodySide::Right)?]);
    }
    let hips = middle(BodyPart::Hips)?;
    let chest = [BodyPart::UpperChest, BodyPart::Chest, BodyPart::Spine]
        .into_iter()
        .find_map(middle);
    let is_on_hips = |chest: &NodeId| tree.lineage(*chest).any(|above| above == hips);
    Some(Layout {
        is_four_legged: false,
        hips,
        spine: chest
            .filter(is_on_hips)
            .map_or(Vec::new(), |chest| tree.between(hips, chest)),
        neck: Vec::from_iter(middle(BodyPart::Neck)),
        head: middle(BodyPart::Head),
        tail: Vec::new(),
        left: (tree.origin(limbs[0].upper) - tree.origin(limbs[1].upper))
            .with_y(0.0)
            .normalize_or(Vec3::X),
        limbs,
    })
}

/// The roles that a layout gives. Names add the face, and tell the fingers and toes where they can.
fn roles_in(
    tree: &BodyTree,
    layout: &Layout,
    named: &BTreeMap<Role, NodeId>,
) -> BTreeMap<Role, NodeId> {
    let spine = &layout.spine;
    let trunk = [
        (BodyPart::Hips, Some(&layout.hips)),
        (BodyPart::Spine, spine.first()),
        (
            BodyPart::Chest,
            spine.get(spine.len() / 2).filter(|_| spine.len() > 1),
        ),
        (
            BodyPart::UpperChest,
            spine.last().filter(|_| spine.len() > 2),
        ),
        (BodyPart::Neck, layout.neck.first()),
        (BodyPart::Head, layout.head.as_ref()),
    ];
    let mut roles: BTreeMap<Role, NodeId> = trunk
        .into_iter()
        .filter_map(|(part, bone)| Some((Role::middle(part), *bone?)))
        .collect();
    let is_of_face = |role: &Role| matches!(role.part, BodyPart::Jaw | BodyPart::Eye);
    roles.extend(named.iter().filter(|(role, _)| is_of_face(role)));
    for limb in &layout.limbs {
        let parts = parts_of(tree, limb, named).into_iter();
        roles.extend(parts.map(|(part, bone)| (Role::on(limb.side, part), bone)));
    }
    roles
}

fn parts_of(
    tree: &BodyTree,
    limb: &Limb,
    named: &BTreeMap<Role, NodeId>,
) -> Vec<(BodyPart, NodeId)> {
    let main = limb
        .kind
        .parts()
        .into_iter()
        .zip([Some(limb.upper), limb.lower, limb.end]);
    let mut parts: Vec<_> = main
        .filter_map(|(part, bone)| Some((part, bone?)))
        .collect();
    let last = limb.last();
    let is_beyond = |bone: NodeId| tree.lineage(bone).skip(1).any(|above| above == last);
    let beyond = named
        .iter()
        .filter(|&(_, &bone)| is_beyond(bone))
        .map(|(role, &bone)| (role.part, bone));
    if limb.kind == LimbKind::Leg {
        let next = limb
            .end
            .and_then(|_| limb.bones.iter().copied().find(|&bone| is_beyond(bone)));
        let named_toes = beyond
            .filter(|&(part, _)| part == BodyPart::Toes)
            .map(|(_, bone)| bone);
        parts.extend(
            named_toes
                .chain(next)
                .next()
                .map(|toes| (BodyPart::Toes, toes)),
        );
        return parts;
    }
    let collar = limb
        .bones
        .iter()
        .take_while(|&&bone| bone != limb.upper)
        .last();
    parts.extend(collar.map(|&bone| (BodyPart::Shoulder, bone)));
    let named_fingers: Vec<_> = beyond
        .filter(|(part, _)| matches!(part, BodyPart::Finger { .. }))
        .collect();
    parts.extend(if named_fingers.is_empty() {
        fingers(tree, last)
    } else {
        named_fingers
    });
    parts
}
