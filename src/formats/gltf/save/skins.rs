//! Writes changed and new skins.

use super::draft::Draft;
use super::numbers::{Numbers, Replacements};
use crate::formats::changes::RigChanges;
use crate::formats::gltf::json;
use crate::model::{Rig, SkeletonRoot, Skin};

pub fn patch(draft: &mut Draft, numbers: &mut Replacements, stored: &Rig, changes: &RigChanges) {
    let blank = Skin::default();
    for (&id, skin) in &changes.skins {
        let before = stored.skins.get(id.index()).unwrap_or(&blank);
        let Skin {
            name,
            joints,
            joint_from_mesh,
            skeleton_root,
            has_strided_matrices,
            is_removed,
        } = skin;
        let declared = json::entry_mut(&mut draft.json, "skins", id.index());
        if *is_removed {
            if let Some(matrices) = json::index(&std::mem::take(declared)["inverseBindMatrices"]) {
                draft.release_accessor(matrices, 1);
            }
            continue;
        }
        json::set_name(declared, name);
        if *joints != before.joints {
            json::set_list(
                declared,
                "joints",
                joints.iter().map(|joint| joint.index()).collect(),
            );
        }
        if *skeleton_root != before.skeleton_root {
            let root = if let SkeletonRoot::Node(root) = skeleton_root {
                Some(root.index().into())
            } else {
                None
            };
            json::set(declared, "skeleton", root);
        }
        let loses_stride = before.has_strided_matrices && !has_strided_matrices;
        if *joint_from_mesh != before.joint_from_mesh || loses_stride {
            let matrices = Numbers::matrices(joint_from_mesh);
            numbers.add(
                draft,
                format!("/skins/{id}"),
                "inverseBindMatrices",
                matrices,
                loses_stride,
            );
        }
    }
}
