//! Changes a skin's list of joints, and the weights that name its slots.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::scene::{Influence, JointSlot, Rig, Row, Scene, Skin, sorted_set};

/// For each slot, the first with the same joint.
fn first_slots(skin: &Skin) -> Vec<usize> {
    let mut first_of = FxHashMap::default();
    skin.joints.iter().enumerate().map(|(slot, joint)| *first_of.entry(joint).or_insert(slot)).collect()
}

fn surfaces_of(rig: &Rig, skin: usize) -> Vec<usize> {
    sorted_set(rig.parts.iter().filter(|part| part.skin == Some(skin)).map(|part| part.surface).collect())
}

/// Whether each joint that is listed twice has one bind matrix, and no other skin reads the same weights.
pub fn has_mergeable_twins(rig: &Rig, skin: usize) -> bool {
    let matrices = &rig.skins[skin].joint_from_mesh;
    let surfaces = surfaces_of(rig, skin);
    let is_shared = rig
        .parts
        .iter()
        .any(|part| part.skin.is_some_and(|other| other != skin) && surfaces.contains(&part.surface));
    !is_shared
        && first_slots(&rig.skins[skin])
            .into_iter()
            .enumerate()
            .all(|(slot, first)| matrices[slot] == matrices[first])
}

/// Lists each joint of a skin once.
pub fn merge_twin_slots(scene: &Scene, skin: usize) -> Scene {
    let firsts = first_slots(&scene.rig.skins[skin]);
    let kept = sorted_set(firsts.clone());
    let new_slots: Vec<JointSlot> =
        firsts.iter().map(|&first| JointSlot(kept.partition_point(|&slot| slot < first) as u16)).collect();
    scene.with_rig_and_weights(|rig, weights| {
        for surface in surfaces_of(rig, skin) {
            let before = &scene.weights[surface];
            let renumbered = |&vertex: &usize| {
                let moved = before.slots(vertex).map(|each| Influence {
                    joint: new_slots.get(each.joint.index()).copied().unwrap_or(each.joint),
                    ..each
                });
                Some(moved.collect::<Row>().tidied(usize::MAX))
            };
            Arc::make_mut(&mut weights[surface]).rewrite(
                &Vec::from_iter(0..before.vertex_count()),
                |&vertex| vertex,
                renumbered,
            );
        }
        let own = &mut rig.skins[skin];
        own.joints = kept.iter().map(|&slot| own.joints[slot]).collect();
        own.joint_from_mesh = kept.iter().map(|&slot| own.joint_from_mesh[slot]).collect();
    })
}
