//! Gives a rigid mesh a skin that leaves it where it is. Its vertices keep their bytes: the bind
//! matrices take up its transform.

use std::sync::Arc;

use glam::Mat4;

use super::family::Family;
use super::garment::{add_mesh, primitive_indices};
use super::{BindError, BindScope, Binding, WeightSource, holders};
use crate::animation::{BindPose, Pose, PoseSource, affine};
use crate::model::{
    Influences, Local, MeshId, MeshOrigin, NodeId, PartId, Rig, SET_WIDTH, Scene, Skin, SkinId,
    Surface, Transform, VertexId,
};
use crate::ops::Edited;
use crate::ops::facing::turn_triangles;

/// Bind matrices that place a mesh alike within this share of their size are the same.
const ROUNDING: f32 = 2e-5;

/// Gives the meshes of the `vertices` a skin, room for weights and the chosen bones, where they
/// lack them. It takes out of `vertices` those whose own weights only lacked a skin. Parts keep
/// their numbers.
pub fn attach(
    changed: &mut Edited,
    vertices: &mut Vec<VertexId>,
    binding: &Binding,
) -> Result<(), BindError> {
    let rig = changed.scene.rig.clone();
    let source = if binding.fits_bind_pose {
        PoseSource::Bind
    } else {
        PoseSource::Rest
    };
    let pose = Pose::new(&rig, source);
    let may_keep_weights = binding.scope == BindScope::Unbound
        && binding.source == WeightSource::Auto
        && binding.bones.is_none();
    let families = Family::all(&rig);
    let mut rigid_nodes = Vec::new();
    for node in holders(&rig, vertices) {
        let parts: Vec<PartId> = rig
            .part_ids()
            .filter(|&part| rig.parts[part].node == node)
            .collect();
        let scene = &mut changed.scene;
        if parts.iter().all(|&part| rig.parts[part].skin.is_none()) {
            let family =
                family_for(&rig, &families, &pose, &parts, binding).ok_or(BindError::NoSkeleton)?;
            if may_keep_weights && let Some(skin) = skin_for_own_weights(scene, family, &parts) {
                *scene = scene
                    .with_rig(|rig| rig.edit_nodes(|nodes| nodes[node.index()].skin = Some(skin)));
                vertices.retain(|vertex| !parts.contains(&vertex.part()));
                changed.lines.push(format!(
                    "{} has weights of its own, and only lacked the skin.",
                    rig.mesh_label(node)
                ));
                continue;
            }
            *scene =
                with_skin(scene, node, family, &pose).ok_or_else(|| BindError::NoBoneFrames {
                    subject: rig.mesh_label(node).to_owned(),
                })?;
            rigid_nodes.push(node);
        }
        *scene = with_room_for_weights(scene, &parts);
        *scene = with_bones(scene, node, binding);
    }
    if !rigid_nodes.is_empty() && !binding.fits_bind_pose && BindPose::new(&rig).differs_from_rest {
        changed.lines.push(format!(
            "The rest pose is not the bind pose. {} stays where it stands in the rest pose. If \
             it was modelled round the bind pose, bind it in that.",
            rig.mesh_label(rigid_nodes[0])
        ));
    }
    Ok(())
}

/// The skeleton to bind a mesh to: that of a chosen bone, that which its node hangs from, or else
/// the nearest.
fn family_for<'f>(
    rig: &Rig,
    families: &'f [Family],
    pose: &Pose,
    parts: &[PartId],
    binding: &Binding,
) -> Option<&'f Family> {
    let node = rig.parts[parts[0]].node;
    let mut hints = binding.bones.iter().flatten().copied().chain([node]);
    let hinted = hints.find_map(|bone| families.iter().find(|family| family.has_bone(rig, bone)));
    hinted.or_else(|| {
        let world_from_mesh = pose.world(node);
        let points: Vec<_> = parts
            .iter()
            .flat_map(|&part| &rig.surface_of(part).positions)
            .map(|&position| world_from_mesh.transform_point3(position))
            .collect();
        Family::nearest(families, rig, pose, &points)
    })
}

/// The character's only skin, if the mesh has weights that fit it.
fn skin_for_own_weights(scene: &Scene, family: &Family, parts: &[PartId]) -> Option<SkinId> {
    let &[skin] = &family.skins[..] else {
        return None;
    };
    let joint_count = scene.rig.skins[skin].joints.len();
    let fits = |&part: &PartId| {
        let weights = scene.influences(part);
        let is_unfit = |row| {
            weights.used_count(row) == 0
                || weights
                    .slots(row)
                    .any(|each| each.joint.index() >= joint_count)
        };
        weights.width() > 0 && weights.rows_where(is_unfit).is_empty()
    };
    parts.iter().all(fits).then_some(skin)
}

/// Gives the node a skin on the family's bones. Returns `None` if no bone has a frame to bind to.
fn with_skin(scene: &Scene, node: NodeId, family: &Family, pose: &Pose) -> Option<Scene> {
    let world_from_mesh = pose.world(node);
    let bound = |bone: NodeId| {
        let joint_from_mesh = affine(pose.world(bone).inverse() * world_from_mesh);
        joint_from_mesh
            .is_finite()
            .then_some((bone, joint_from_mesh))
    };
    let (joints, joint_from_mesh): (Vec<NodeId>, Vec<Mat4>) = family
        .bones(&scene.rig)
        .into_iter()
        .filter_map(bound)
        .unzip();
    if joints.is_empty() {
        return None;
    }
    let wanted = Skin {
        name: scene.rig.mesh_label(node).to_owned(),
        joints,
        joint_from_mesh,
        ..Skin::default()
    };
    Some(scene.with_rig_and_weights(|rig, weights| {
        let skin = find_or_add_skin(rig, wanted);
        let mesh = own_mesh(rig, weights, node);
        let is_freed = world_from_mesh != Mat4::IDENTITY && is_loose(rig, node);
        rig.edit_nodes(|nodes| {
            let holder = &mut nodes[node.index()];
            holder.mesh = mesh;
            holder.skin = Some(skin);
            // glTF ignores the transform of a skinned node, and its validator warns of one.
            if is_freed {
                holder.parent = None;
                holder.rest = Local::Parts(Transform::IDENTITY);
                holder.raw_rotation = None;
            }
        });
        // It was the node's mirroring that turned the triangles round.
        if is_freed && world_from_mesh.determinant() < 0.0 {
            for surface in rig.surfaces.iter_mut() {
                if Some(surface.mesh) == mesh {
                    let everywhere = vec![true; surface.vertex_count()];
                    turn_triangles(surface, &everywhere);
                }
            }
        }
    }))
}

fn find_or_add_skin(rig: &mut Rig, wanted: Skin) -> SkinId {
    if let Some(skin) = rig
        .skin_ids()
        .find(|&skin| is_alike(&rig.skins[skin], &wanted))
    {
        return skin;
    }
    rig.skins.push(wanted);
    SkinId::new(rig.skins.len() - 1)
}

/// Whether two skins have the same joints and, but for rounding, the same bind matrices.
fn is_alike(skin: &Skin, wanted: &Skin) -> bool {
    let size = wanted
        .joint_from_mesh
        .iter()
        .map(|matrix| matrix.w_axis.truncate().length())
        .fold(0.0, f32::max);
    let is_near = |(one, other): (&Mat4, &Mat4)| {
        (0..3).all(|axis| {
            one.col(axis).distance(other.col(axis)) <= ROUNDING * other.col(axis).length()
        }) && one.w_axis.distance(other.w_axis) <= ROUNDING * size
    };
    skin.joints == wanted.joints
        && skin
            .joint_from_mesh
            .iter()
            .zip(&wanted.joint_from_mesh)
            .all(is_near)
}

/// Whether nothing but its mesh depends on where the node is, and nothing hides it from above.
fn is_loose(rig: &Rig, node: NodeId) -> bool {
    let is_keyed = rig
        .clips
        .iter()
        .flat_map(|clip| &clip.channels)
        .any(|channel| channel.node == node && channel.property.is_transform());
    let is_shown = rig
        .nodes
        .lineage(node)
        .all(|above| rig.nodes[above].is_visible);
    let may_carry_more = rig.pins.depends_on_place_of(node) || rig.pins.unknown_extension.is_some();
    rig.nodes.children(node).is_empty()
        && !rig.is_bone(node)
        && !is_keyed
        && is_shown
        && !may_carry_more
}

/// The node's mesh or, if other nodes show it too, a copy: each needs weights of its own.
fn own_mesh(rig: &mut Rig, weights: &mut Vec<Arc<Influences>>, node: NodeId) -> Option<MeshId> {
    let mesh = rig.nodes[node].mesh?;
    if !rig
        .nodes
        .iter()
        .any(|(other, holder)| other != node && holder.mesh == Some(mesh))
    {
        return Some(mesh);
    }
    let surfaces: Vec<Surface> = rig
        .surfaces
        .iter()
        .filter(|surface| surface.mesh == mesh)
        .map(|surface| Surface::clone(surface))
        .collect();
    let mut copy = rig.meshes[mesh].clone();
    copy.origin.get_or_insert(MeshOrigin {
        pack: None,
        mesh,
        node: None,
        primitives: primitive_indices(&surfaces),
    });
    Some(add_mesh(rig, weights, copy, surfaces))
}

/// Gives one blank set of weights to each of the parts that has none.
fn with_room_for_weights(scene: &Scene, parts: &[PartId]) -> Scene {
    scene.with_rig_and_weights(|_, weights| {
        for &part in parts {
            if scene.influences(part).width() > 0 {
                continue;
            }
            let blank = Influences::blank(
                scene.rig.surface_of(part).vertex_count(),
                SET_WIDTH,
                Default::default(),
            );
            weights[scene.rig.parts[part].surface] = blank.into();
        }
    })
}

/// Adds to the node's skin the chosen bones that it lacks.
fn with_bones(scene: &Scene, node: NodeId, binding: &Binding) -> Scene {
    let Some(skin) = scene.rig.nodes[node].skin else {
        return scene.clone();
    };
    let lacking: Vec<NodeId> = binding
        .bones
        .iter()
        .flatten()
        .copied()
        .filter(|&bone| scene.rig.skins[skin].slot(bone).is_none())
        .collect();
    if lacking.is_empty() {
        return scene.clone();
    }
    let bind = BindPose::new(&scene.rig);
    scene.with_rig(|rig| {
        for bone in lacking {
            let joint_from_mesh = bind.joint_from_mesh(bone, skin);
            if joint_from_mesh.is_finite() {
                rig.skins[skin].add_joint(bone, joint_from_mesh);
            }
        }
    })
}
