//! Bakes the scale of an armature, and a quarter turn that comes with it, into all that lies below.
//!
//! Each node gives up a fixed part of its transform, and its children and its bind matrices take
//! that part over. So no product of matrices changes, at any time and under any interpolation.

use glam::{Mat3, Mat4, Quat, Vec3};
use rustc_hash::FxHashSet;

use super::SkeletonError;
use super::mesh_space::{EVEN, MeshSpace, ROUNDING, convert_meshes, is_quarter_turns};
use super::regroup::give_mesh_its_own_node;
use super::slots::{require_whole_skins, surfaces_of};
use crate::animation::BindPose;
use crate::model::{Channel, Local, Node, NodeId, Pin, Property, Rig, Scene, SkinId, Transform};
use crate::ops::Edited;
use crate::ops::clips::behind;
use crate::text::counted;

/// What a node gives up.
#[derive(Clone, Copy, PartialEq)]
struct Baked {
    /// The factors by which its scale is divided.
    axes: Vec3,
    /// Its whole rotation, if it gives that up too.
    rotation: Option<Quat>,
}

impl Baked {
    const NOTHING: Self = Self {
        axes: Vec3::ONE,
        rotation: None,
    };

    fn new_from_old(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(
            self.axes,
            self.rotation.unwrap_or(Quat::IDENTITY),
            Vec3::ZERO,
        )
    }

    /// The transform that its children take over. Its scale is even, and negative for a mirror,
    /// since only a node without children has uneven axes.
    fn passed_down(&self) -> Transform {
        let signs = self.axes.signum();
        let mirror = signs.element_product();
        let half_turn = Quat::from_mat3(&Mat3::from_diagonal(signs * mirror));
        Transform {
            translation: Vec3::ZERO,
            rotation: self
                .rotation
                .map_or(half_turn, |rotation| rotation * half_turn),
            scale: Vec3::splat(self.axes.x.abs() * mirror),
        }
    }
}

/// Whether `apply_scale` would succeed.
pub fn can_apply_scale(rig: &Rig) -> Result<(), SkeletonError> {
    require_whole_skins(rig)?;
    plan(rig, &scaled_skeletons(rig), &FxHashSet::default()).map(|_| ())
}

pub(super) fn apply_scale(scene: &Scene) -> Result<Edited, SkeletonError> {
    require_whole_skins(&scene.rig)?;
    if !scaled_skeletons(&scene.rig).contains(&true) {
        return Ok(Edited::nothing(scene, "Every bone is already at scale 1."));
    }
    let scene = scene.with_rig(give_meshes_their_own_nodes);
    let rig = &scene.rig;
    let is_in_skeleton = scaled_skeletons(rig);
    let bind = BindPose::new(rig);
    let scaled_skins = rig.skin_ids().filter(|&skin| {
        rig.skins[skin]
            .joints
            .iter()
            .any(|joint| is_in_skeleton[joint.index()])
    });
    let spaces: Vec<(SkinId, MeshSpace)> = scaled_skins
        .map(|skin| (skin, MeshSpace::of(rig, skin, &bind)))
        .collect();
    let in_metres: FxHashSet<SkinId> = spaces
        .iter()
        .filter(|(_, space)| *space != MeshSpace::Kept)
        .map(|&(skin, _)| skin)
        .collect();
    let baked = plan(rig, &is_in_skeleton, &in_metres)?;

    let mut lines = vec![summary(rig, &baked)];
    let scene = scene.with_rig(|edited| {
        bake_rig(edited, rig, &baked);
        let mut converted = 0;
        for &(skin, space) in &spaces {
            if let MeshSpace::Converted(metres_from_mesh) = space {
                convert_meshes(edited, skin, metres_from_mesh);
                converted += surfaces_of(rig, skin).len();
            }
        }
        if converted > 0 {
            lines.push(format!(
                "The vertices of {} now in metres too.",
                counted(converted, "skinned primitive are", "skinned primitives are")
            ));
        }
    });
    Ok(Edited::new(scene, lines))
}

/// Applies the plan to the nodes, the keys and the bind matrices.
fn bake_rig(edited: &mut Rig, before: &Rig, baked: &[Baked]) {
    edited.edit_nodes(|nodes| {
        for (id, _) in before.nodes.iter() {
            let outer = inherited(before, baked, id);
            bake_node(&mut nodes[id.index()], &outer, &baked[id.index()]);
        }
    });
    for channel in edited.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        let outer = inherited(before, baked, channel.node);
        *channel = baked_channel(channel, &outer, &baked[channel.node.index()]);
    }
    for skin in edited.skins.iter_mut() {
        for (joint, joint_from_mesh) in skin.joints.iter().zip(&mut skin.joint_from_mesh) {
            *joint_from_mesh = baked[joint.index()].new_from_old() * *joint_from_mesh;
        }
    }
}

/// By node: whether it is a bone, or lies above one, in a tree where some such node is scaled.
fn scaled_skeletons(rig: &Rig) -> Vec<bool> {
    let mut is_in_skeleton = vec![false; rig.nodes.len()];
    let mut is_scaled = vec![false; rig.nodes.len()];
    for &id in rig.nodes.parents_first().iter().rev() {
        is_in_skeleton[id.index()] |= rig.is_bone(id);
        is_scaled[id.index()] |=
            is_in_skeleton[id.index()] && has_scale(rig.nodes[id].rest.parts().scale);
        if let Some(parent) = rig.nodes[id].parent {
            is_in_skeleton[parent.index()] |= is_in_skeleton[id.index()];
            is_scaled[parent.index()] |= is_scaled[id.index()];
        }
    }
    for &id in rig.nodes.parents_first() {
        if let Some(parent) = rig.nodes[id].parent {
            is_scaled[id.index()] = is_scaled[parent.index()];
        }
    }
    is_in_skeleton
        .iter()
        .zip(is_scaled)
        .map(|(is_in, is_scaled)| *is_in && is_scaled)
        .collect()
}

/// Whether there is a scale to bake. A scale of zero hides a bone, and cannot be divided out.
fn has_scale(scale: Vec3) -> bool {
    !scale.abs_diff_eq(Vec3::ONE, ROUNDING) && scale.recip().is_finite()
}

/// A rigid mesh must keep its scale, so it cannot stay on a node that gives that up.
fn give_meshes_their_own_nodes(rig: &mut Rig) {
    let is_in_skeleton = scaled_skeletons(rig);
    let holds_rigid_mesh = |(id, node): (NodeId, &Node)| {
        (is_in_skeleton[id.index()] && node.mesh.is_some() && node.skin.is_none()).then_some(id)
    };
    for holder in Vec::from_iter(rig.nodes.iter().filter_map(holds_rigid_mesh)) {
        give_mesh_its_own_node(rig, holder);
    }
}

/// The transform that a node takes over from its parent.
fn inherited(rig: &Rig, baked: &[Baked], node: NodeId) -> Transform {
    rig.nodes[node]
        .parent
        .map_or(Transform::IDENTITY, |parent| {
            baked[parent.index()].passed_down()
        })
}

/// Decides what each node gives up. `in_metres` are the skins whose meshes will need no scale on
/// their nodes.
fn plan(
    rig: &Rig,
    is_in_skeleton: &[bool],
    in_metres: &FxHashSet<SkinId>,
) -> Result<Vec<Baked>, SkeletonError> {
    let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    let turning: FxHashSet<NodeId> = channels
        .filter(|each| matches!(each.property, Property::Rotation | Property::Scale))
        .map(|each| each.node)
        .collect();
    let mut baked = vec![Baked::NOTHING; rig.nodes.len()];
    for &id in rig.nodes.parents_first() {
        let node = &rig.nodes[id];
        let outer = inherited(rig, &baked, id);
        let own = outer.then(&node.rest.parts());
        let is_leaf = rig.nodes.children(id).is_empty();
        let is_free =
            !rig.is_bone(id) && !turning.contains(&id) && !rig.pins.by_node.contains_key(&id);
        let is_cleared_holder =
            is_leaf && is_free && node.skin.is_some_and(|skin| in_metres.contains(&skin));

        baked[id.index()] = if is_in_skeleton[id.index()] {
            let axes = if has_scale(node.rest.parts().scale) {
                own.scale
            } else {
                outer.scale
            };
            let mean = axes.abs().element_sum() / 3.0;
            let is_even = axes.abs().abs_diff_eq(Vec3::splat(mean), EVEN * mean);
            if !node.rest.has_parts() || !(is_even || is_leaf) {
                return Err(SkeletonError::UnevenScale(rig.nodes.label(id).to_owned()));
            }
            let is_exact = axes.abs() == Vec3::splat(axes.x.abs());
            Baked {
                axes: if is_leaf || is_exact {
                    axes
                } else {
                    axes.signum() * mean
                },
                rotation: (is_free && is_quarter_turns(own.rotation)).then_some(own.rotation),
            }
        } else if is_cleared_holder
            && node.rest.has_parts()
            && own.scale.recip().is_finite()
            && own.scale.min_element() > 0.0
        {
            Baked {
                axes: own.scale,
                rotation: Some(own.rotation),
            }
        } else if node.mesh.is_none() && rig.pins.by_node.get(&id) != Some(&Pin::Device) {
            // A socket keeps its own scale, and so comes out in metres like its bone.
            Baked {
                axes: outer.scale,
                rotation: None,
            }
        } else {
            Baked::NOTHING
        };
    }
    Ok(baked)
}

fn bake_node(node: &mut Node, outer: &Transform, baked: &Baked) {
    if *outer == Transform::IDENTITY && *baked == Baked::NOTHING {
        return;
    }
    node.has_idle_matrix = false;
    if baked.axes != Vec3::ONE {
        node.baked_scale = Some(node.baked_scale.unwrap_or(Vec3::ONE) * baked.axes);
        node.pivot_shift *= baked.axes;
    }
    if !node.rest.has_parts() {
        node.rest = Local::Matrix(
            outer.matrix() * node.rest.parent_from_node() * baked.new_from_old().inverse(),
        );
        return;
    }
    let own = outer.then(&node.rest.parts());
    let scale = own.scale / baked.axes;
    node.raw_rotation = if baked.rotation.is_some() {
        None
    } else {
        node.raw_rotation.map(|raw| outer.rotation * raw)
    };
    node.rest = Local::Parts(Transform {
        translation: own.translation,
        rotation: if baked.rotation.is_some() {
            Quat::IDENTITY
        } else {
            own.rotation
        },
        scale: if scale.abs_diff_eq(Vec3::ONE, f32::EPSILON * 2.0) {
            Vec3::ONE
        } else {
            scale
        },
    });
}

fn baked_channel(channel: &Channel, outer: &Transform, baked: &Baked) -> Channel {
    match channel.property {
        Property::Scale => behind(
            &Transform {
                scale: outer.scale / baked.axes,
                ..*outer
            },
            channel,
        ),
        _ => behind(outer, channel),
    }
}

fn summary(rig: &Rig, baked: &[Baked]) -> String {
    let is_in_skeleton = scaled_skeletons(rig);
    let skeleton = || {
        rig.nodes
            .parents_first()
            .iter()
            .copied()
            .filter(|node| is_in_skeleton[node.index()])
    };
    let scaled: Vec<NodeId> = skeleton()
        .filter(|&node| has_scale(rig.nodes[node].rest.parts().scale))
        .collect();
    let is_turned = skeleton().any(|node| {
        baked[node.index()]
            .rotation
            .is_some_and(|turn| !turn.is_near_identity())
    });
    let turn = if is_turned {
        ", and the armature's quarter turn,"
    } else {
        ""
    };
    format!(
        "Baked the scale of {}{turn} into the bones, their keys and their bind matrices.",
        rig.listed(&scaled)
    )
}
