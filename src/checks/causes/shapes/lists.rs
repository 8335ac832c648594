//! What the checks of morph targets share.

use crate::animation::PoseSpec;
use crate::checks::Finding;
use crate::model::{MorphControl, NodeId, Rig, Scene};
use crate::ops::Edited;
use crate::ops::morphs::MorphList;

/// The list of each shown mesh that has morphs, with the first node that shows it.
pub(super) fn morph_lists(rig: &Rig) -> impl Iterator<Item = (NodeId, MorphList)> {
    let morphed = rig
        .mesh_ids()
        .filter(|&mesh| !rig.meshes[mesh].morph_names.is_empty());
    morphed.filter_map(|mesh| Some((rig.holders_of(mesh).next()?, MorphList::of(rig, mesh))))
}

/// The rest pose with the morph of this target on.
pub(super) fn with_target_on(rig: &Rig, node: NodeId, target: usize) -> Option<PoseSpec> {
    let has_it = |control: &&MorphControl| {
        control
            .bindings
            .iter()
            .any(|each| each.node == node && each.target == target)
    };
    MorphControl::by_name(rig)
        .iter()
        .find(has_it)
        .map(PoseSpec::of_morph)
}

/// Has `mend` change the list of each finding's mesh.
pub(super) fn mend_lists(
    scene: &Scene,
    findings: &[&Finding],
    mend: impl Fn(&mut MorphList),
) -> Edited {
    let mended = scene.with_rig(|rig| {
        for (node, mut list) in morph_lists(&scene.rig) {
            if findings.iter().any(|finding| finding.node == Some(node)) {
                mend(&mut list);
                list.store(rig);
            }
        }
    });
    mended.into()
}
