//! Every kind of edit, made on any scene from one random number.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use crate::checks;
use crate::checks::Tier;
use crate::model::fixtures::{channel, row};
use crate::model::{
    Channel, Interpolation, Local, Mesh, MeshId, Node, NodeId, Property, Rig, Scene, SkinId,
    Surface, Transform, VertexIndex,
};
use crate::ops;
use crate::ops::binding::{BindScope, Binding, Garment, WeightSource};
use crate::ops::clips::{Borrowing, ClipChange, KeyAddress, KeyChange, KeyEdit};
use crate::ops::skeleton::{NameRule, SkeletonEdit};
use crate::ops::{Named, Rework, Rules};
use crate::progress::Progress;

/// Gives `None` where the scene has nothing that it could change.
type AnyEdit = fn(&Scene, usize) -> Option<Scene>;

pub const EDITS: &[AnyEdit] = &[
    set_weights,
    rename_bone,
    rename_mesh,
    rename_clip,
    move_bone,
    add_node,
    move_bind_matrix,
    change_key,
    drop_key,
    add_channel,
    drop_channel,
    copy_clip,
    delete_clip,
    move_vertex,
    turn_triangle,
    add_mesh,
    fix_all,
    apply_scale,
    drop_unused,
    remove_bone,
    reduce,
    rename_by_rule,
    copy_and_merge_skeleton,
    retime_clip,
    mend_clip,
    edit_keys,
    borrow_clip,
    bind,
    add_garment,
];

fn pick<T>(items: impl IntoIterator<Item = T>, seed: usize) -> Option<T> {
    let mut items = Vec::from_iter(items);
    (!items.is_empty()).then(|| items.swap_remove(seed % items.len()))
}

fn any_bone(rig: &Rig, seed: usize) -> Option<NodeId> {
    pick(rig.bones(), seed)
}

fn set_weights(scene: &Scene, seed: usize) -> Option<Scene> {
    let vertex = pick(scene.rig.skinned_vertices(), seed)?;
    let joints = scene.rig.skin_of(vertex.part())?.joints.len();
    let slots: Vec<_> = (0..=seed % 6)
        .map(|step| (((seed + step) % joints) as u16, 1.0 + step as f32))
        .collect();
    let row = row(&slots)
        .tidied(joints)
        .normalized(scene.influences(vertex.part()).format());
    Some(scene.with_rows(&[vertex], |_, _| row.clone()))
}

fn renamed(scene: &Scene, named: Named, seed: usize) -> Option<Scene> {
    ops::rename(scene, &[(named, format!("\"腕\" {seed}"))]).ok()
}

fn rename_bone(scene: &Scene, seed: usize) -> Option<Scene> {
    renamed(scene, Named::Bone(any_bone(&scene.rig, seed)?), seed)
}

fn rename_mesh(scene: &Scene, seed: usize) -> Option<Scene> {
    renamed(scene, Named::Mesh(pick(&scene.rig.parts, seed)?.node), seed)
}

fn rename_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    renamed(scene, Named::Clip(pick(&scene.rig.clips, seed)?.id), seed)
}

fn move_bone(scene: &Scene, seed: usize) -> Option<Scene> {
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

fn of_clip(scene: &Scene, seed: usize, change: ClipChange) -> Option<Scene> {
    Some(
        change
            .of(pick(&scene.rig.clips, seed / 7)?.id)
            .run(scene, &Progress::default())
            .ok()?
            .scene,
    )
}

fn copy_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    of_clip(scene, seed, ClipChange::Duplicate)
}

fn delete_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    of_clip(scene, seed, ClipChange::Delete)
}

fn retime_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    let changes = [
        ClipChange::StartAtZero,
        ClipChange::Speed(1.5),
        ClipChange::Trim {
            from_secs: 0.1,
            to_secs: Some(0.45),
        },
    ];
    of_clip(scene, seed, pick(changes, seed)?)
}

fn mend_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    use ClipChange::*;
    let turn = Turn {
        bone: any_bone(&scene.rig, seed)?,
        time_secs: 0.3,
        from_rest: Quat::from_rotation_y(2.0),
    };
    of_clip(
        scene,
        seed,
        pick(
            [
                RescaleKeys,
                ReplaceSpikes(None),
                InPlace,
                CloseLoop,
                Simplify { metres: 0.02 },
                turn,
            ],
            seed,
        )?,
    )
}

fn edit_keys(scene: &Scene, seed: usize) -> Option<Scene> {
    let clip = pick(&scene.rig.clips, seed / 7)?;
    let channel = pick(&clip.channels, seed / 3)?;
    let (node, property) = (channel.node, channel.property);
    let changes = [
        KeyChange::Move {
            secs: 0.2,
            property,
            by: 0.4,
        },
        KeyChange::SetValue(0.5),
        KeyChange::Add,
        KeyChange::Delete,
        KeyChange::Smooth,
        KeyChange::Flatten,
        KeyChange::Interpolate(Interpolation::CubicSpline),
        KeyChange::Interpolate(Interpolation::Step),
        KeyChange::Slopes {
            arriving: Some(1.0),
            leaving: None,
        },
    ];
    let change = pick(changes, seed)?;
    let time_secs = pick(channel.times_secs.iter(), seed / 11)?
        + if change == KeyChange::Add { 0.01 } else { 0.0 };
    let keys = vec![KeyAddress {
        node,
        property,
        component: 0,
        time_secs,
    }];
    KeyEdit {
        clip: clip.id,
        keys,
        is_raw: seed.is_multiple_of(2),
        change,
    }
    .run(scene)
    .ok()
}

/// From the same rig, or from one with a bone that rests elsewhere.
fn borrow_clip(scene: &Scene, seed: usize) -> Option<Scene> {
    let lender = if seed.is_multiple_of(2) {
        scene.clone()
    } else {
        move_bone(scene, seed)?
    };
    let mut borrowing = Borrowing::new("other.glb".to_owned(), lender.rig, &scene.rig, true);
    borrowing
        .is_chosen
        .iter_mut()
        .skip(1)
        .for_each(|is_chosen| *is_chosen = false);
    Some(
        Rework::Borrow(borrowing)
            .run(scene, &Default::default(), &Progress::default())
            .ok()?
            .scene,
    )
}

fn bind(scene: &Scene, seed: usize) -> Option<Scene> {
    let vertex = pick(scene.rig.vertices(), seed)?;
    let scopes = [
        BindScope::Meshes(vec![scene.rig.parts[vertex.part()].node]),
        BindScope::Vertices([vertex].into()),
    ];
    let binding = Binding {
        source: pick(
            [WeightSource::Auto, WeightSource::Bones, WeightSource::Body],
            seed / 2,
        )?,
        bones: any_bone(&scene.rig, seed)
            .filter(|_| seed.is_multiple_of(5))
            .map(|bone| [bone].into()),
        ..Binding::of(pick(scopes, seed)?)
    };
    Some(
        binding
            .run(scene, &Default::default(), &Progress::default())
            .ok()?
            .scene,
    )
}

fn add_garment(scene: &Scene, _: usize) -> Option<Scene> {
    let other = crate::formats::open_bytes("badge.gltf", crate::formats::tests::badge()).ok()?;
    let garment = Garment {
        name: "badge.gltf".to_owned(),
        rig: other.scene.rig,
        pack: other.document.asset_pack().into(),
    };
    Some(
        Binding {
            garment: Some(garment),
            ..Binding::of(BindScope::Meshes(Vec::new()))
        }
        .run(scene, &Default::default(), &Progress::default())
        .ok()?
        .scene,
    )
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
            origin: None,
        });
        rig.surfaces.push(copy.into());
        weights.push(Arc::new(own));
    }))
}

fn fix_all(scene: &Scene, _: usize) -> Option<Scene> {
    let plan = checks::repairable(Tier::All);
    Some(checks::fix(scene, &Rules::default(), &plan, &Progress::default())?.scene)
}

fn of_skeleton(scene: &Scene, edit: SkeletonEdit) -> Option<Scene> {
    Some(
        edit.run(scene, &Default::default(), &Progress::default())
            .ok()?
            .scene,
    )
}

fn apply_scale(scene: &Scene, _: usize) -> Option<Scene> {
    of_skeleton(scene, SkeletonEdit::ApplyScale)
}

fn drop_unused(scene: &Scene, _: usize) -> Option<Scene> {
    of_skeleton(
        scene,
        SkeletonEdit::DropUnused {
            keep: Default::default(),
        },
    )
}

fn remove_bone(scene: &Scene, seed: usize) -> Option<Scene> {
    of_skeleton(
        scene,
        SkeletonEdit::Remove(vec![any_bone(&scene.rig, seed)?]),
    )
}

fn reduce(scene: &Scene, seed: usize) -> Option<Scene> {
    of_skeleton(
        scene,
        SkeletonEdit::Reduce {
            count: pick(1..scene.rig.bones().count(), seed)?,
            keep: Default::default(),
        },
    )
}

fn rename_by_rule(scene: &Scene, _: usize) -> Option<Scene> {
    let rule = NameRule {
        strips_prefix: true,
        find: "o".to_owned(),
        replacement: "ö".to_owned(),
    };
    of_skeleton(scene, SkeletonEdit::RenameByRule(rule))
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
    of_skeleton(&copied, SkeletonEdit::MergeDuplicates)
}
