//! Damages good characters in ways that no check was written for, and counts how often `check`
//! speaks up.

use glam::{Mat4, Quat, Vec3Swizzles};

use super::corpus::open;
use super::*;
use crate::animation::{Method, Pose, Posed, damage_moments};
use crate::model::{Channel, JointSlot, Local, NodeId, Property, Row, SkinId};
use crate::ops::fixtures::pick;
use crate::ops::skeleton::weighted_bones;

const CHARACTERS: [&str; 5] = ["cesium-man", "fox", "horse", "human-male", "kaykit-knight"];
const SEEDS: [usize; 3] = [7, 112, 905];
/// A person sees the damage at once if it moves a vertex by this share of the character's size.
const OBVIOUS_DISTANCE: f32 = 0.2;

/// Takes a seed. It returns `None` where the scene has nothing that it could damage.
type Damage = fn(&Scene, usize) -> Option<Scene>;

const DAMAGES: [(&str, Damage); 12] = [
    ("two joints swapped in the skin", swap_joints),
    ("joint numbers off by one", shift_slots),
    ("weights read from other vertices", shift_rows),
    ("one bind matrix lost", lose_bind_matrix),
    ("a bone under another parent", reparent),
    ("one bone's place in another unit", misplace_bone),
    ("one channel's scale or place multiplied", multiply_keys),
    ("one rotation channel in other axes", turn_channel),
    ("a channel aimed at another bone", misdirect_channel),
    ("quaternions written with w first", reorder_quaternions),
    ("positions with y and z swapped", swap_axes),
    ("triangles' indices shifted", shift_indices),
];

fn any_bone(scene: &Scene, seed: usize) -> Option<NodeId> {
    let rig = &scene.rig;
    let weighted = weighted_bones(scene);
    pick(
        rig.bones()
            .filter(|bone| weighted[bone.index()] && rig.parent_bone(*bone).is_some()),
        seed,
    )
}

fn any_slot(scene: &Scene, seed: usize) -> Option<usize> {
    Some(scene.rig.skins[0].slot(any_bone(scene, seed)?)?.index())
}

/// A twentieth of the vertices, in a row.
fn any_run(scene: &Scene, seed: usize) -> Vec<VertexId> {
    let all = Vec::from_iter(scene.rig.skinned_vertices());
    let length = all.len() / 20;
    all[seed * 97 % (all.len() - length)..][..length].to_vec()
}

fn swap_joints(scene: &Scene, seed: usize) -> Option<Scene> {
    let one = any_slot(scene, seed)?;
    let other = any_slot(scene, seed / 3)?;
    Some(scene.with_rig(|rig| rig.skins[SkinId(0)].joints.swap(one, other)))
}

fn shift_slots(scene: &Scene, seed: usize) -> Option<Scene> {
    Some(scene.with_rows(&any_run(scene, seed), |_, vertex| {
        let count = scene.rig.skin_of(vertex.part())?.joints.len();
        let mut shifted = Row::default();
        for each in scene.row(vertex).used() {
            shifted.add(
                JointSlot(((each.joint.index() + 1) % count) as u16),
                each.weight,
            );
        }
        Some(shifted)
    }))
}

fn shift_rows(scene: &Scene, seed: usize) -> Option<Scene> {
    Some(scene.with_rows(&any_run(scene, seed), |_, vertex| {
        let count = scene.rig.surface_of(vertex.part()).vertex_count();
        let other = VertexIndex::new((vertex.index() + count / 3) % count);
        Some(scene.row(VertexId::new(vertex.part(), other)))
    }))
}

fn lose_bind_matrix(scene: &Scene, seed: usize) -> Option<Scene> {
    let slot = any_slot(scene, seed)?;
    Some(scene.with_rig(|rig| rig.skins[SkinId(0)].joint_from_mesh[slot] = Mat4::IDENTITY))
}

fn reparent(scene: &Scene, seed: usize) -> Option<Scene> {
    let bone = any_bone(scene, seed)?;
    let rig = &scene.rig;
    let is_outside = |&other: &NodeId| rig.nodes.lineage(other).all(|above| above != bone);
    let parent = pick(rig.bones().filter(is_outside), seed / 2)?;
    Some(scene.with_rig(|rig| rig.edit_nodes(|nodes| nodes[bone.index()].parent = Some(parent))))
}

fn misplace_bone(scene: &Scene, seed: usize) -> Option<Scene> {
    let bone = any_bone(scene, seed)?;
    let mut rest = scene.rig.nodes[bone].rest.parts();
    rest.translation *= 10.0;
    Some(
        scene.with_rig(|rig| rig.edit_nodes(|nodes| nodes[bone.index()].rest = Local::Parts(rest))),
    )
}

/// Changes one channel of the first clip, among those of a weighted bone that `is_wanted`.
fn with_channel(
    scene: &Scene,
    seed: usize,
    is_wanted: fn(Property) -> bool,
    change: impl FnOnce(&Channel) -> Channel,
) -> Option<Scene> {
    let weighted = weighted_bones(scene);
    let mut channels = scene.rig.clips.first()?.channels.clone();
    let candidates = channels
        .iter_mut()
        .filter(|each| is_wanted(each.property) && weighted[each.node.index()]);
    let channel = pick(candidates, seed)?;
    *channel = change(channel);
    Some(scene.with_rig(|rig| rig.clips[0].set_channels(channels)))
}

fn multiply_keys(scene: &Scene, seed: usize) -> Option<Scene> {
    let is_length = |property| matches!(property, Property::Translation | Property::Scale);
    with_channel(scene, seed, is_length, |channel| {
        let values = Vec::from_iter(channel.values.iter().map(|value| value * 10.0));
        channel.with_keys(channel.times_secs.clone(), values)
    })
}

fn turn_channel(scene: &Scene, seed: usize) -> Option<Scene> {
    with_channel(
        scene,
        seed,
        |property| property == Property::Rotation,
        |channel| {
            let turned =
                |key: &[f32]| (Quat::from_slice(key) * Quat::from_rotation_x(2.5)).to_array();
            let values = Vec::from_iter(channel.values.chunks(4).flat_map(turned));
            channel.with_keys(channel.times_secs.clone(), values)
        },
    )
}

fn misdirect_channel(scene: &Scene, seed: usize) -> Option<Scene> {
    let node = any_bone(scene, seed / 3)?;
    with_channel(scene, seed, Property::is_transform, |channel| Channel {
        node,
        ..channel.clone()
    })
}

fn reorder_quaternions(scene: &Scene, seed: usize) -> Option<Scene> {
    let is_rotation = |property| property == Property::Rotation;
    with_channel(scene, seed, is_rotation, |channel| {
        channel.with_numbers(|numbers, _| numbers.rotate_right(1))
    })
}

fn swap_axes(scene: &Scene, seed: usize) -> Option<Scene> {
    let surface = scene.rig.parts[pick(scene.rig.skinned_parts(), seed)?].surface;
    let swapped = scene.rig.surfaces[surface]
        .positions
        .iter()
        .map(|place| place.xzy())
        .collect();
    Some(scene.with_rig(|rig| rig.surfaces[surface].positions = swapped))
}

/// The vertices are stored in another order than the triangles and the weights expect.
fn shift_indices(scene: &Scene, seed: usize) -> Option<Scene> {
    let surface = scene.rig.parts[pick(scene.rig.skinned_parts(), seed)?].surface;
    let mut positions = scene.rig.surfaces[surface].positions.to_vec();
    let steps = positions.len() / 3;
    positions.rotate_left(steps);
    Some(scene.with_rig(|rig| rig.surfaces[surface].positions = positions))
}

/// Judged against the clean file, which `check` never sees.
fn is_obvious(clean: &Scene, damaged: &Scene) -> bool {
    let shown = clean.rig.default_visibility();
    let posed = |scene: &Scene, pose| Posed::new(scene, &Pose::new(&scene.rig, pose), Method::Lbs);
    let size = posed(clean, Default::default()).bounds(&shown).diagonal();
    let moments = damage_moments(&clean.rig);
    moments
        .iter()
        .step_by(moments.len().div_ceil(12))
        .any(|moment| {
            let [right, wrong] = [clean, damaged].map(|scene| posed(scene, moment.clone()));
            let mut pairs = right.points(&shown).zip(wrong.points(&shown));
            pairs.any(|(right, wrong)| right.distance(wrong) > OBVIOUS_DISTANCE * size)
        })
}

#[test]
#[ignore = "needs the corpus"]
fn most_obvious_damage_of_unlisted_kinds_gets_a_warning() {
    let characters = CHARACTERS.map(|name| open(&format!("characters/{name}.glb")));
    let known = characters.each_ref().map(faults);
    let mut obvious = 0;
    let mut by_any = 0;
    let mut by_causes = 0;
    for (name, damage) in DAMAGES {
        let mut missed = 0;
        let before = obvious;
        for (clean, known) in characters.iter().zip(&known) {
            let all = SEEDS.into_iter().filter_map(|seed| damage(clean, seed));
            for damaged in all.filter(|damaged| is_obvious(clean, damaged)) {
                let mut codes = faults(&damaged);
                codes.retain(|code| !known.contains(code));
                obvious += 1;
                by_any += usize::from(!codes.is_empty());
                by_causes += usize::from(codes.iter().any(|&code| code != "distortion"));
                missed += usize::from(codes.is_empty());
            }
        }
        println!("{name}: {missed} missed of {}", obvious - before);
    }
    println!("{by_any} of {obvious} get a warning, and {by_causes} would without `distortion`");
    assert!(by_any * 72 >= obvious * 53);
}
