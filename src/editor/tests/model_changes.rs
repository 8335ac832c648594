//! Changes that the model allows and no single edit makes. Saving and recovery must keep them too.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use crate::model::fixtures::{channel, row};
use crate::model::{
    Channel, Interpolation, Local, Mesh, MeshId, Node, NodeId, Property, Scene, SkinId, Surface,
    Transform, VertexIndex,
};
use crate::ops::fixtures::{any_bone, make, pick};
use crate::ops::skeleton::edits::MergeDuplicates;

/// Takes a seed. It returns `None` where the scene has nothing that it could change.
type Change = fn(&Scene, usize) -> Option<Scene>;

pub const MODEL_CHANGES: &[Change] = &[
    move_bone,
    add_node,
    move_bind_matrix,
    change_key,
    drop_key,
    add_channel,
    drop_channel,
    move_vertex,
    turn_triangle,
    add_mesh,
    copy_and_merge_skeleton,
];

pub fn move_bone(scene: &Scene, seed: usize) -> Option<Scene> {
    let bone = any_bone(&scene.rig, seed)?;
    let old = scene.rig.nodes[bone].rest.parts();
    let rest = Transform {
        translation: old.translation * 1.25,
        rotation: Quat::from_rotation_x(0.5),
        ..old
    };
    Some(
        scene.with_rig(|rig| rig.edit_nodes(|nodes| nodes[bone.index()].rest = Local::Parts(rest))),
    )
}

/// Between a bone and its parent.
fn add_node(scene: &Scene, seed: usize) -> Option<Scene> {
    let bone = any_bone(&scene.rig, seed)?;
    Some(scene.with_rig(|rig| {
        rig.edit_nodes(|nodes| {
            let added = NodeId(nodes.len() as u32);
            let parent = nodes[bone.index()].parent.replace(added);
            nodes.push(Node {
                parent,
                ..Node::named(format!("added {}", added.0))
            });
        })
    }))
}

fn move_bind_matrix(scene: &Scene, seed: usize) -> Option<Scene> {
    let skin = pick(0..scene.rig.skins.len(), seed)?;
    let slot = pick(0..scene.rig.skins[skin].joints.len(), seed)?;
    Some(scene.with_rig(|rig| {
        rig.skins[skin].joint_from_mesh[slot] *= Mat4::from_translation(Vec3::X / 8.0)
    }))
}

fn with_channels(
    scene: &Scene,
    seed: usize,
    change: impl FnOnce(&mut Vec<Channel>) -> Option<()>,
) -> Option<Scene> {
    let clip = pick(0..scene.rig.clips.len(), seed / 7)?;
    let mut channels = scene.rig.clips[clip].channels.clone();
    change(&mut channels)?;
    Some(scene.with_rig(|rig| rig.clips[clip].set_channels(channels)))
}

fn change_key(scene: &Scene, seed: usize) -> Option<Scene> {
    with_channels(scene, seed, |channels| {
        let channel = pick(channels, seed)?;
        let mut values = channel.values.to_vec();
        // Which leaves a rotation of unit length.
        values[..channel.width].rotate_left(1);
        *channel = channel.with_keys(channel.times_secs.clone(), values);
        Some(())
    })
}

fn drop_key(scene: &Scene, seed: usize) -> Option<Scene> {
    with_channels(scene, seed, |channels| {
        let channel = pick(channels, seed).filter(|channel| channel.times_secs.len() > 2)?;
        *channel = channel.with_keys(
            &channel.times_secs[1..],
            &channel.values[channel.whole_key(0).len()..],
        );
        Some(())
    })
}

fn add_channel(scene: &Scene, seed: usize) -> Option<Scene> {
    let node = any_bone(&scene.rig, seed)
        .filter(|&bone| matches!(scene.rig.nodes[bone].rest, Local::Parts(_)))?;
    let keys = channel(
        Property::Scale,
        Interpolation::Step,
        &[0.0, 0.75],
        &[1.0, 1.0, 1.0, 1.5, 1.5, 1.5],
    );
    with_channels(scene, seed, |channels| {
        let is_new = !channels
            .iter()
            .any(|each| (each.node, each.property) == (node, Property::Scale));
        is_new.then(|| channels.push(Channel { node, ..keys }))
    })
}

fn drop_channel(scene: &Scene, seed: usize) -> Option<Scene> {
    with_channels(scene, seed, |channels| {
        channels.remove(pick(1..channels.len(), seed)?);
        Some(())
    })
}

fn move_vertex(scene: &Scene, seed: usize) -> Option<Scene> {
    let vertex = pick(scene.rig.vertices(), seed)?;
    let surface = scene.rig.parts[vertex.part()].surface;
    Some(scene.with_rig(|rig| rig.surfaces[surface].positions[vertex.index()].z += 1.5))
}

fn turn_triangle(scene: &Scene, seed: usize) -> Option<Scene> {
    let surface = pick(0..scene.rig.surfaces.len(), seed)?;
    let mut indices = scene.rig.surfaces[surface].primitives[0].indices.to_vec();
    indices.swap(0, 1);
    Some(scene.with_rig(|rig| rig.surfaces[surface].primitives[0].indices = indices.into()))
}

/// A copy of the first skinned one, with sound weights.
fn add_mesh(scene: &Scene, _: usize) -> Option<Scene> {
    let first = scene.rig.skinned_parts().next()?;
    let part = scene.rig.parts[first];
    let mut copy = Surface {
        mesh: MeshId::new(scene.rig.meshes.len()),
        was_draco: false,
        ..scene.rig.surface_of(first).clone()
    };
    for (file_index, primitive) in copy.primitives.iter_mut().enumerate() {
        primitive.file_index = file_index;
    }
    let mut own =
        crate::model::Influences::blank(copy.vertex_count(), 4, crate::model::WeightFormat::Float);
    for vertex in VertexIndex::all(copy.vertex_count()) {
        own.set_row(vertex, &row(&[(0, 1.0)]));
    }
    let name = format!("mesh {}", copy.mesh);
    let morph_names = scene.rig.meshes[scene.rig.surface_of(first).mesh]
        .morph_names
        .clone();
    let morph_weights = vec![0.0; morph_names.len()];
    let holder = Node {
        mesh: Some(copy.mesh),
        skin: part.skin,
        morph_weights,
        ..Node::named(&name)
    };
    Some(scene.with_rig_and_weights(|rig, weights| {
        rig.edit_nodes(|nodes| nodes.push(holder));
        rig.meshes.push(Mesh {
            name,
            morph_names,
            ..Mesh::default()
        });
        rig.surfaces.push(copy.into());
        weights.push(Arc::new(own));
    }))
}

/// Puts a new mesh on a copy of the first skeleton, and merges the two.
fn copy_and_merge_skeleton(scene: &Scene, seed: usize) -> Option<Scene> {
    let copied = add_mesh(scene, seed)?.with_rig(|rig| {
        let holder = rig.nodes.len() - 1;
        let mut skin = rig.skins[rig.nodes.as_slice()[holder].skin.unwrap_or_default()].clone();
        let copy_of = |node: NodeId| {
            skin.slot(node)
                .map_or(node, |slot| NodeId((holder + 1 + slot.index()) as u32))
        };
        let copy = |&joint: &NodeId| Node {
            parent: rig.nodes[joint].parent.map(copy_of),
            rest: rig.nodes[joint].rest,
            ..Node::named(&rig.nodes[joint].name)
        };
        let copies: Vec<Node> = skin.joints.iter().map(copy).collect();
        skin.joints = skin.joints.iter().copied().map(copy_of).collect();
        skin.skeleton_root = Default::default();
        let added = SkinId::new(rig.skins.len());
        rig.skins.push(skin);
        rig.edit_nodes(|nodes| {
            nodes[holder].skin = Some(added);
            nodes.extend(copies);
        });
        let last = rig.surfaces.len() - 1;
        rig.surfaces[last].positions[0].x += 1.0;
    });
    Some(make(&copied, MergeDuplicates).unwrap().scene)
}
