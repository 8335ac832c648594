//! Gives a rigid mesh a skin that leaves it where it is. Its vertices keep their bytes: the bind
//! matrices take up its transform.

use glam::Mat4;

use super::family::Family;
use super::garment::{add_mesh, primitive_indices};
use super::{BindError, BindScope, Binding, WeightSource, holders};
use crate::animation::{BindPose, Pose, PoseSource, affine};
use crate::model::{
    Influences, Local, MeshOrigin, NodeId, Rig, SET_WIDTH, Scene, Skin, Surface, Transform,
    VertexId,
};
use crate::ops::changed::Changed;
use crate::ops::facing::turn_triangles;

/// Bind matrices that place a mesh alike within this share of their size are the same.
const ROUNDING: f32 = 2e-5;

/// Takes out of `vertices` those whose own weights only lacked a skin. Parts keep their numbers.
pub fn attach(
    changed: &mut Changed,
    vertices: &mut Vec<VertexId>,
    binding: &Binding,
) -> Result<(), BindError> {
    let rig = changed.scene.rig.clone();
    let pose = Pose::new(
        &rig,
        if binding.fits_bind_pose {
            PoseSource::Bind
        } else {
            PoseSource::Rest
        },
    );
    let families = Family::all(&rig);
    let mut rigid_nodes = Vec::new();
    for node in holders(&rig, vertices) {
        let parts: Vec<usize> = (0..rig.parts.len())
            .filter(|&part| rig.parts[part].node == node)
            .collect();
        let scene = &mut changed.scene;
        if parts.iter().all(|&part| rig.parts[part].skin.is_none()) {
            let family =
                family_for(&rig, &families, &pose, &parts, binding).ok_or(BindError::NoSkeleton)?;
            let may_keep_weights = binding.scope == BindScope::Unbound
                && binding.source == WeightSource::Auto
                && binding.bones.is_none();
            if let Some(skin) =
                skin_for_own_weights(scene, family, &parts).filter(|_| may_keep_weights)
            {
                *scene = scene
                    .with_rig(|rig| rig.edit_nodes(|nodes| nodes[node.index()].skin = Some(skin)));
                vertices.retain(|vertex| !parts.contains(&vertex.part()));
                changed.lines.push(format!(
                    "{} has weights of its own, and only lacked the skin.",
                    rig.mesh_label(node)
                ));
                continue;
            }
            *scene = with_skin(scene, node, family, &pose)
                .ok_or_else(|| BindError::NoBoneFrames(rig.mesh_label(node).to_owned()))?;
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

fn family_for<'f>(
    rig: &Rig,
    families: &'f [Family],
    pose: &Pose,
    parts: &[usize],
    binding: &Binding,
) -> Option<&'f Family> {
    let node = rig.parts[parts[0]].node;
    let named = binding.bones.iter().flatten().copied().chain([node]);
    let by_name = named
        .into_iter()
        .find_map(|bone| families.iter().find(|family| family.has_bone(rig, bone)));
    by_name.or_else(|| {
        let positions = parts
            .iter()
            .flat_map(|&part| &rig.surface_of(part).positions);
        Family::nearest(
            families,
            rig,
            pose,
            &Vec::from_iter(positions.map(|&position| pose.world(node).transform_point3(position))),
        )
    })
}

/// The character's only skin, if the mesh has weights that fit it.
fn skin_for_own_weights(scene: &Scene, family: &Family, parts: &[usize]) -> Option<usize> {
    let &[skin] = &family.skins[..] else {
        return None;
    };
    let joint_count = scene.rig.skins[skin].joints.len();
    let fits = |&part: &usize| {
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

/// `None` if no bone has a frame to bind to.
fn with_skin(scene: &Scene, node: NodeId, family: &Family, pose: &Pose) -> Option<Scene> {
    let world_from_mesh = pose.world(node);
    let bound = |bone: NodeId| {
        Some((bone, affine(pose.world(bone).inverse() * world_from_mesh)))
            .filter(|(_, matrix)| matrix.is_finite())
    };
    let (joints, joint_from_mesh): (Vec<NodeId>, Vec<Mat4>) = family
        .bones(&scene.rig)
        .into_iter()
        .filter_map(bound)
        .unzip();
    joints.first()?;
    let wanted = Skin {
        name: scene.rig.mesh_label(node).to_owned(),
        joints,
        joint_from_mesh,
        ..Skin::default()
    };
    Some(scene.with_rig_and_weights(|rig, weights| {
        let skin = rig
            .skins
            .iter()
            .position(|skin| is_alike(skin, &wanted))
            .unwrap_or_else(|| {
                rig.skins.push(wanted);
                rig.skins.len() - 1
            });
        let mesh = own_mesh(rig, weights, node);
        let is_freed = world_from_mesh != Mat4::IDENTITY && is_loose(rig, node);
        rig.edit_nodes(|nodes| {
            let holder = &mut nodes[node.index()];
            (holder.mesh, holder.skin) = (mesh, Some(skin));
            // glTF ignores the transform of a skinned node, and its validator warns of one.
            if is_freed {
                (holder.parent, holder.rest, holder.raw_rotation) =
                    (None, Local::Parts(Transform::IDENTITY), None);
            }
        });
        // It was the node's mirroring that turned the triangles round.
        if is_freed && world_from_mesh.determinant() < 0.0 {
            for surface in rig
                .surfaces
                .iter_mut()
                .filter(|surface| Some(surface.mesh) == mesh)
            {
                let everywhere = vec![true; surface.vertex_count()];
                turn_triangles(surface, &everywhere);
            }
        }
    }))
}

fn is_alike(skin: &Skin, wanted: &Skin) -> bool {
    let reach = wanted
        .joint_from_mesh
        .iter()
        .map(|matrix| matrix.w_axis.truncate().length())
        .fold(0.0, f32::max);
    let is_near = |(one, other): (&Mat4, &Mat4)| {
        (0..3).all(|axis| {
            one.col(axis).distance(other.col(axis)) <= ROUNDING * other.col(axis).length()
        }) && one.w_axis.distance(other.w_axis) <= ROUNDING * reach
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
fn own_mesh(
    rig: &mut Rig,
    weights: &mut Vec<std::sync::Arc<Influences>>,
    node: NodeId,
) -> Option<usize> {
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

fn with_room_for_weights(scene: &Scene, parts: &[usize]) -> Scene {
    scene.with_rig_and_weights(|_, weights| {
        for &part in parts
            .iter()
            .filter(|&&part| scene.influences(part).width() == 0)
        {
            let blank = Influences::blank(
                scene.rig.surface_of(part).vertex_count(),
                SET_WIDTH,
                Default::default(),
            );
            weights[scene.rig.parts[part].surface] = blank.into();
        }
    })
}

/// With the chosen bones that the node's skin lacks.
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
        for bone in lacking
            .into_iter()
            .filter(|&bone| bind.joint_from_mesh(bone, skin).is_finite())
        {
            rig.skins[skin].add_joint(bone, bind.joint_from_mesh(bone, skin));
        }
    })
}
